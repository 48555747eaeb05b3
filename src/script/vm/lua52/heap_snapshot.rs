//! The web's VM cannot be copied, so there is no `Heap`, and a game is simulated from its start.

use mlua::Lua;

pub enum Heap {}

pub enum Image {}

impl Image {
    pub fn bytes(&self) -> usize {
        match *self {}
    }
}

pub fn limit_memory(lua: &Lua, bytes: Option<usize>) {
    _ = lua.set_memory_limit(bytes.unwrap_or(0));
}

impl Heap {
    /// # Safety
    /// As for the desktop's.
    pub(super) unsafe fn new() -> Option<(Heap, Lua)> {
        None
    }

    pub fn seal(&mut self, _: &Lua) -> mlua::Result<()> {
        match *self {}
    }

    pub fn prepare_for_image(&self) {
        match *self {}
    }

    pub fn spare_bytes(&self) -> usize {
        match *self {}
    }

    pub fn capacity(&self) -> usize {
        match *self {}
    }

    pub fn image(&self) -> Option<Image> {
        match *self {}
    }

    pub fn put_back(&self, _: &Image) -> bool {
        match *self {}
    }
}

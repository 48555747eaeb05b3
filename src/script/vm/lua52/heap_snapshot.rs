//! The web's VM cannot be snapshotted, so there is no `Heap`, and a game is simulated from its start.

use mlua::Lua;

pub enum Heap {}

pub enum HeapSnapshot {}

impl HeapSnapshot {
    pub fn bytes(&self) -> usize {
        match *self {}
    }
}

/// # Safety
/// The VM must belong to a `Heap`, which none does.
pub unsafe fn limit_arena(_: &Lua, _: Option<usize>) {}

impl Heap {
    /// # Safety
    /// As for the desktop's.
    pub(super) unsafe fn new() -> Option<(Heap, Lua)> {
        None
    }

    pub fn seal(&mut self, _: &Lua) -> mlua::Result<()> {
        match *self {}
    }

    pub fn prepare_for_snapshot(&self) {
        match *self {}
    }

    pub fn spare_bytes(&self) -> usize {
        match *self {}
    }

    pub fn capacity(&self) -> usize {
        match *self {}
    }

    pub fn snapshot(&self) -> Option<HeapSnapshot> {
        match *self {}
    }

    pub fn restore(&self, _: &HeapSnapshot) -> bool {
        match *self {}
    }
}

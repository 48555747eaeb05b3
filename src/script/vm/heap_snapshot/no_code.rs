//! Stands for `code.rs` on the web, whose VM compiles no machine code.

use std::rc::Rc;

use mlua::ffi::lua_State;

pub enum AreaSnapshot {}

#[derive(Default)]
pub struct Code;

pub fn bytes_of(_: &[Rc<AreaSnapshot>]) -> usize {
    0
}

/// Each function is unsafe only to have the signature of the desktop's.
#[allow(clippy::missing_safety_doc)]
impl Code {
    pub unsafe fn snapshot(&mut self, _: *mut lua_State) -> Vec<Rc<AreaSnapshot>> {
        Vec::new()
    }

    pub unsafe fn restore(&mut self, _: *mut lua_State, _: &[Rc<AreaSnapshot>], restore_arena: impl FnOnce()) {
        restore_arena();
    }

    pub unsafe fn free_unlinked(&mut self, _: *mut lua_State) {}
}

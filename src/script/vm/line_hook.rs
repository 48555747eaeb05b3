//! Tells an observer of each line that a VM is about to run, for the debugger and for coverage. Only LuaJIT has this.
//!
//! A VM has one hook. The watchdog takes it only to stop the script, and then no more lines are of interest.

use std::{
    cell::Cell,
    ffi::{CStr, c_char, c_int},
};

use mlua::ffi::{self, lua_State};

/// As in `build/luajit/source/lj_carom_debug.c`.
#[repr(C)]
struct Location {
    file: *const c_char,
    file_length: u32,
    function_line: u32,
    instruction: u32,
    depth: u32,
    is_top_level: c_int,
}

unsafe extern "C-unwind" {
    fn carom_locate(thread: *mut lua_State, line: c_int, location: *mut Location);
    fn carom_set_jit(thread: *mut lua_State, is_on: c_int) -> c_int;
    fn carom_call_from_hook(thread: *mut lua_State, argument_count: c_int, result_count: c_int) -> c_int;
}

/// A coroutine. It names the same one only for as long as that lives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ThreadId(*mut lua_State);

/// A line that is about to run. The hook is also called when a call has returned to a line.
pub struct Line<'a> {
    /// One of the game's files. Carom's own Lua, and text that was given to `load`, have none.
    pub file: Option<&'a [u8]>,
    pub number: u32,
    /// The line on which its function is defined.
    pub function_line: u32,
    /// The index of the instruction in that function, from 1.
    pub instruction: u32,
    /// Is higher for a call that is deeper in the same thread.
    pub depth: u32,
    pub is_top_level: bool,
    pub thread: ThreadId,
    /// Whether it is in the VM's main thread, where only Carom's own Lua runs, and the limits do not apply.
    pub is_unguarded: bool,
}

/// A coroutine that is kept alive, so that it can be asked about.
pub struct PinnedThread(pub ThreadId);

type Observer<'a> = &'a mut dyn FnMut(&Line);

thread_local! {
    /// The observer of the innermost VM that is running, and that VM's main thread.
    static ACTIVE: Cell<Option<(*mut Observer<'static>, *mut lua_State)>> = const { Cell::new(None) };
}

unsafe extern "C-unwind" fn hook(thread: *mut lua_State, record: *mut ffi::lua_Debug) {
    // It is taken, so that Lua code that the observer calls is not observed.
    let Some((observer, main_thread)) = ACTIVE.take() else { return };
    // SAFETY: Lua calls a line hook from a Lua function, whose name outlives the call. `observe` keeps the observer
    // alive for as long as it is active.
    unsafe {
        let mut location: Location = std::mem::zeroed();
        carom_locate(thread, (*record).currentline, &mut location);
        let Location { file, file_length, function_line, instruction, depth, is_top_level } = location;
        (*observer)(&Line {
            file: (!file.is_null()).then(|| std::slice::from_raw_parts(file.cast(), file_length as usize)),
            number: (*record).currentline as u32,
            function_line,
            instruction,
            depth,
            is_top_level: is_top_level != 0,
            thread: ThreadId(thread),
            is_unguarded: thread == main_thread,
        });
    }
    ACTIVE.set(Some((observer, main_thread)));
}

/// Runs work that calls into a VM, with the JIT off and the observer told of each line.
pub fn observe<R>(lua: &mlua::Lua, mut observer: Observer, work: impl FnOnce() -> R) -> R {
    struct Restore {
        main_thread: *mut lua_State,
        outer: Option<(*mut Observer<'static>, *mut lua_State)>,
        was_jit_on: c_int,
    }

    impl Drop for Restore {
        fn drop(&mut self) {
            ACTIVE.set(self.outer);
            // SAFETY: the VM outlives `observe`.
            unsafe {
                ffi::lua_sethook(self.main_thread, None, 0, 0);
                carom_set_jit(self.main_thread, self.was_jit_on);
            }
        }
    }

    let main_thread = lua.state();
    let outer = ACTIVE.replace(Some(((&raw mut observer).cast(), main_thread)));
    // SAFETY: the VM is alive, and is not running compiled code, since Rust is running.
    let _restore = unsafe {
        ffi::lua_sethook(main_thread, Some(hook), ffi::LUA_MASKLINE, 0);
        Restore { main_thread, outer, was_jit_on: carom_set_jit(main_thread, 0) }
    };
    work()
}

/// # Safety
/// The index must be valid.
unsafe fn text_at(thread: *mut lua_State, index: c_int) -> String {
    let mut length = 0;
    // SAFETY: as the caller promises. A string stays where it is while it is on the stack.
    unsafe {
        let start = ffi::lua_tolstring(thread, index, &mut length);
        let bytes = if start.is_null() { &[] } else { std::slice::from_raw_parts(start.cast(), length) };
        String::from_utf8_lossy(bytes).into_owned()
    }
}

impl Line<'_> {
    /// Calls a function of one of Carom's own Lua modules on top of this line's stack. That takes strings, and returns
    /// a list of them.
    pub fn call(&self, module: &CStr, function: &CStr, arguments: &[&str]) -> Result<Vec<String>, String> {
        let thread = self.thread.0;
        // SAFETY: a `Line` exists only within the hook, where the thread can be used. Its stack is left as it was.
        unsafe {
            let top = ffi::lua_gettop(thread);
            if ffi::lua_checkstack(thread, arguments.len() as c_int + 4) == 0 {
                return Err("stack overflow".into());
            }
            ffi::lua_getfield(thread, ffi::LUA_GLOBALSINDEX, c"require".as_ptr());
            ffi::lua_pushstring(thread, module.as_ptr());
            let mut status = carom_call_from_hook(thread, 1, 1);
            if status == 0 {
                ffi::lua_getfield(thread, -1, function.as_ptr());
                for argument in arguments {
                    ffi::lua_pushlstring(thread, argument.as_ptr().cast(), argument.len());
                }
                status = carom_call_from_hook(thread, arguments.len() as c_int, 1);
            }
            let item = |index: usize| {
                ffi::lua_rawgeti(thread, -1, index as _);
                let text = text_at(thread, -1);
                ffi::lua_pop(thread, 1);
                text
            };
            let is_list = status == 0 && ffi::lua_type(thread, -1) == ffi::LUA_TTABLE;
            let outcome = if is_list {
                Ok((1..=ffi::lua_rawlen(thread, -1)).map(item).collect())
            } else {
                Err(text_at(thread, -1))
            };
            ffi::lua_settop(thread, top);
            outcome
        }
    }

    /// Keeps this line's coroutine alive until the VM is restored or closed.
    pub fn pin_thread(&self) -> PinnedThread {
        // SAFETY: as in `call`. A hook has room for a few values.
        unsafe {
            ffi::lua_pushthread(self.thread.0);
            ffi::lua_setfield(self.thread.0, ffi::LUA_REGISTRYINDEX, c"carom.pinned_thread".as_ptr());
        }
        PinnedThread(self.thread)
    }

    /// Whether a coroutine has returned or failed. One that was pinned in another VM, as before a restart, has.
    pub fn has_ended(&self, pinned: &PinnedThread) -> bool {
        let thread = self.thread.0;
        // SAFETY: as in `pin_thread`. The other coroutine is only looked at if this VM holds it.
        unsafe {
            ffi::lua_getfield(thread, ffi::LUA_REGISTRYINDEX, c"carom.pinned_thread".as_ptr());
            let other = ffi::lua_tothread(thread, -1);
            ffi::lua_pop(thread, 1);
            let mut frame: ffi::lua_Debug = std::mem::zeroed();
            other != pinned.0.0
                || ffi::lua_status(other) > ffi::LUA_YIELD
                || ffi::lua_getstack(other, 0, &mut frame) == 0
        }
    }
}

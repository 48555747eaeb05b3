//! The watchdog of the web, which has no second thread. Lua 5.2 counts down its "fuel" at each loop and call, as
//! Wasmtime does, and calls here to check the limits when that reaches zero.

use std::{cell::Cell, ffi::c_int};

use mlua::ffi::lua_State;

use super::{raise, tick_armed};

/// Loops and calls between two looks at the clock.
const FUEL: c_int = 400;
/// A longer gap means that the page was suspended, which is not the script's doing.
const MAX_GAP_SECONDS: f64 = 2.0;

unsafe extern "C" {
    static mut carom_fuel: c_int;
}

thread_local! {
    static CHECKED_AT: Cell<f64> = const { Cell::new(0.0) };
}

fn set_fuel(fuel: c_int) {
    // SAFETY: there is one thread.
    unsafe { carom_fuel = fuel };
}

/// Notes that a script begins to run, by the machine's clock.
pub fn begin(now: f64) {
    CHECKED_AT.set(now);
}

/// Makes the VM call `carom_check_limits` at its next loop or call.
pub fn drain() {
    set_fuel(0);
}

/// Checks the limits by the clock. Returns whether the script has to stop.
pub fn tick() -> bool {
    tick_armed(|now| (now - CHECKED_AT.replace(now)).min(MAX_GAP_SECONDS))
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn carom_check_limits(thread: *mut lua_State) {
    set_fuel(FUEL);
    if tick() {
        drain();
        // SAFETY: the VM called with a live thread, at a point where it can raise an error.
        unsafe { raise(thread, std::ptr::null_mut()) };
    }
}

//! Calls from Lua 5.2, through `build/lua52/source/natives.c`. That gives each native its arguments in a row of slots.

use std::{
    cell::RefCell,
    ffi::c_int,
    sync::atomic::{AtomicBool, Ordering},
};

use mlua::ffi::lua_State;

use super::{
    arguments::{Argument, NativeReturn},
    native::{
        FfiFunction, Signature, WithHost, WithoutHost, call_with_host, call_without_host, for_each_arity,
        function_of_type,
    },
};

#[unsafe(export_name = "carom_has_failed")]
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

unsafe extern "C-unwind" {
    pub fn carom_open_library(state: *mut lua_State) -> c_int;
}

/// The arguments that are yet to be taken.
#[repr(transparent)]
struct Slots(*const u64);

impl Slots {
    #[inline(always)]
    fn take<A: Argument>(&mut self) -> A {
        // SAFETY: C has filled a slot for each letter of the native's signature, with a value of that letter's type.
        unsafe {
            self.0 = self.0.add(1);
            self.0.sub(1).cast::<A>().read()
        }
    }
}

macro_rules! entry_points {
    ($($A:ident)*) => {
        #[allow(unused_mut, unused_variables)]
        impl<Host, Function: Fn($($A),*) -> R + Copy, R: NativeReturn, $($A: Argument),*>
            FfiFunction<Host, (WithoutHost, $($A,)*)> for Function
        {
            fn signature() -> Signature {
                extern "C" fn call<Function: Fn($($A),*) -> R + Copy, R: NativeReturn, $($A: Argument),*>(
                    _: *const (),
                    mut slots: Slots,
                ) -> f64 {
                    call_without_host(|| function_of_type::<Function>()($(slots.take::<$A>()),*))
                }
                Signature::new::<R>(call::<Function, R, $($A),*> as *const (), false, vec![$($A::types()),*])
            }
        }

        #[allow(unused_mut, unused_variables)]
        impl<Host, Function, R: NativeReturn, $($A: Argument),*> FfiFunction<Host, (WithHost, $($A,)*)> for Function
        where
            Function: Fn(&mut Host, $($A),*) -> R + Copy,
        {
            fn signature() -> Signature {
                extern "C" fn call<Host, Function: Fn(&mut Host, $($A),*) -> R + Copy, R: NativeReturn, $($A: Argument),*>(
                    shared: &RefCell<Host>,
                    mut slots: Slots,
                ) -> f64 {
                    call_with_host(shared, |host| function_of_type::<Function>()(host, $(slots.take::<$A>()),*))
                }
                Signature::new::<R>(call::<Host, Function, R, $($A),*> as *const (), true, vec![$($A::types()),*])
            }
        }
    };
}

for_each_arity!(entry_points);

/// The native's name and the letters of its signature, for `dialect.lua` to read.
pub fn binding(name: &str, signature: &Signature) -> String {
    let reply = match signature.reply[0] {
        "nil" => '-',
        "boolean" => 'b',
        _ => 'd',
    };
    let letter = |[c_type, _]: &[String; 2]| match c_type.as_str() {
        "double" => 'd',
        "uint32_t" => 'u',
        "bool" => 'b',
        "const char *" => 's',
        _ => 'p',
    };
    let arguments: String = signature.arguments.iter().map(letter).collect();
    format!("{name} {reply}{}{arguments}\n", if signature.can_fail { '!' } else { '.' })
}

/// # Safety
/// The VM must be alive.
pub unsafe fn bytes_in_use(state: *mut lua_State) -> usize {
    // SAFETY: a page has one thread.
    1024 * unsafe { mlua::ffi::lua_gc(state, mlua::ffi::LUA_GCCOUNT, 0) } as usize
}

pub fn set_has_failed(has_failed: bool) {
    HAS_FAILED.store(has_failed, Ordering::Relaxed);
}

//! Calls from LuaJIT, through its FFI. Each native gets a C entry point with its own arguments, and a Lua wrapper.

use std::{
    cell::RefCell,
    ffi::c_int,
    sync::atomic::{AtomicUsize, Ordering},
};

use mlua::ffi::lua_State;

use super::{
    arguments::{Argument, NativeReturn},
    native::{
        FfiFunction, Signature, WithHost, WithoutHost, call_with_host, call_without_host, for_each_arity,
        function_of_type,
    },
};

macro_rules! entry_points {
    ($($A:ident)*) => {
        #[allow(non_snake_case)]
        impl<Host, Function: Fn($($A),*) -> R + Copy, R: NativeReturn, $($A: Argument),*>
            FfiFunction<Host, (WithoutHost, $($A,)*)> for Function
        {
            fn signature() -> Signature {
                extern "C" fn call<Function: Fn($($A),*) -> R + Copy, R: NativeReturn, $($A),*>($($A: $A),*) -> f64 {
                    call_without_host(|| function_of_type::<Function>()($($A),*))
                }
                Signature::new::<R>(call::<Function, R, $($A),*> as *const (), false, vec![$($A::types()),*])
            }
        }

        #[allow(non_snake_case)]
        impl<Host, Function, R: NativeReturn, $($A: Argument),*> FfiFunction<Host, (WithHost, $($A,)*)> for Function
        where
            Function: Fn(&mut Host, $($A),*) -> R + Copy,
        {
            fn signature() -> Signature {
                extern "C" fn call<Host, Function: Fn(&mut Host, $($A),*) -> R + Copy, R: NativeReturn, $($A),*>(
                    shared: &RefCell<Host>,
                    $($A: $A),*
                ) -> f64 {
                    call_with_host(shared, |host| function_of_type::<Function>()(host, $($A),*))
                }
                Signature::new::<R>(call::<Host, Function, R, $($A),*> as *const (), true, vec![$($A::types()),*])
            }
        }
    };
}

for_each_arity!(entry_points);

/// Lua code that wraps the call, for `dialect.lua` to run.
pub fn binding(name: &str, signature: &Signature) -> String {
    let Signature { takes_host, can_fail, reply: [_, reply], .. } = *signature;
    let c_types = signature.list(takes_host.then_some("void *"), |_, [c_type, _]| c_type.clone());
    let parameters = signature.list(can_fail.then_some("name"), |letter, _| letter.into());
    let passed = signature.list(takes_host.then_some("host"), |letter, _| letter.into());
    let caller = if can_fail { "name" } else { "'carom'" };
    format!(
        "do local call = cast('double (*)({c_types})', native.{name}) function native.{name}({parameters}) \
         local result = call({passed}) if result ~= result then raise({caller}) end return {reply} end end\n"
    )
}

// In `build/luajit/source/lj_carom_debug.c`.
unsafe extern "C-unwind" {
    pub fn carom_open_library(state: *mut lua_State) -> c_int;
    fn carom_shared_total(state: *mut lua_State) -> *mut usize;
}

/// The bytes that a VM has in use. Any thread may ask.
///
/// # Safety
/// The VM must be alive, and its heap not being restored.
pub unsafe fn bytes_in_use(state: *mut lua_State) -> usize {
    // SAFETY: the count lies within the VM, which writes it only atomically.
    unsafe { AtomicUsize::from_ptr(carom_shared_total(state)).load(Ordering::Relaxed) }
}

/// The wrapper asks for a message whenever a call returns NaN.
pub fn set_has_failed(_: bool) {}

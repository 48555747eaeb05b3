//! The boundary with Lua. Calls made once per entity go through LuaJIT's FFI: each is an ordinary Rust function,
//! and both its C entry point and its C declaration are derived from its type.
//!
//! Only the prelude holds these pointers. It passes the buffers that it owns; every id and length is checked here.

use std::{
    any::Any,
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
};

use mlua::{FromLuaMulti, IntoLua, LightUserData, Lua, Table};

use crate::script::Host;

pub type Outcome<T = ()> = Result<T, String>;

/// A buffer whose first number counts the numbers after it.
#[repr(transparent)]
pub struct Numbers(*mut f64);

/// The prelude's buffer for a few results.
#[repr(transparent)]
pub struct Out(*mut [f64; 16]);

/// The bytes of a Lua string.
#[repr(transparent)]
pub struct Text(*const u8);

impl Text {
    pub fn bytes(&self, length: u32) -> &[u8] {
        // SAFETY: the prelude passes the string's own length, and holds the string during the call.
        unsafe { std::slice::from_raw_parts(self.0, length as usize) }
    }

    /// Invalid UTF-8 becomes the replacement character.
    pub fn get(&self, length: u32) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(length))
    }
}

impl Numbers {
    pub fn get(&self) -> &[f64] {
        // SAFETY: the prelude sets the count, within the buffer's size, and no Lua code runs during the call.
        unsafe { std::slice::from_raw_parts(self.0.add(1), *self.0 as usize) }
    }

    pub fn get_mut(&mut self) -> &mut [f64] {
        // SAFETY: as in `get`.
        unsafe { std::slice::from_raw_parts_mut(self.0.add(1), *self.0 as usize) }
    }
}

impl Out {
    #[inline]
    pub fn put<const N: usize>(&self, numbers: [f64; N]) {
        // SAFETY: the prelude's buffer has this size, and no Lua code runs during the call.
        let slots = unsafe { &mut *self.0 };
        slots[..N].copy_from_slice(&numbers);
    }
}

pub trait Argument {
    const C_TYPE: &str;
}

macro_rules! arguments {
    ($($rust:ty => $c:literal),*) => { $(impl Argument for $rust { const C_TYPE: &str = $c; })* };
}

arguments!(f64 => "double", u32 => "uint32_t", i32 => "int32_t", bool => "bool");
arguments!(Numbers => "double *", Out => "double *", Text => "const char *");

/// Every native call returns one number.
pub trait Reply {
    fn number(self) -> Outcome<f64>;
}

macro_rules! replies {
    ($($rust:ty => $convert:expr),*) => {
        $(impl Reply for $rust {
            #[inline]
            fn number(self) -> Outcome<f64> {
                Ok($convert(self))
            }
        })*
    };
}

replies!(() => |()| 0.0, f64 => |number| number, bool => f64::from, usize => |count| count as f64);

impl<R: Reply> Reply for Outcome<R> {
    #[inline]
    fn number(self) -> Outcome<f64> {
        self?.number()
    }
}

#[cold]
fn panic_message(payload: Box<dyn Any + Send>) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    format!("internal error: {}", text.unwrap_or("a panic"))
}

#[inline(always)]
fn without_panics<R>(work: impl FnOnce() -> Outcome<R>) -> Outcome<R> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(panic_message(payload)))
}

/// The one value of a function's own type.
#[inline(always)]
fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a native function cannot capture anything") };
    // SAFETY: the type has no bytes, and a value of it was given when the function was registered.
    unsafe { std::mem::zeroed() }
}

/// A function of numbers alone.
pub trait Pure<Arguments> {
    fn entry() -> (*const (), Vec<&'static str>);
}

/// A function that also takes the host. On failure it returns NaN, and leaves the message in the host.
pub trait Hosted<Arguments> {
    fn entry() -> (*const (), Vec<&'static str>);
}

macro_rules! arities {
    () => { arities!(@one); };
    ($first:ident $($rest:ident)*) => { arities!(@one $first $($rest)*); arities!($($rest)*); };
    (@one $($A:ident)*) => {
        #[allow(non_snake_case)]
        impl<Function: Fn($($A),*) -> R + Copy, R: Reply, $($A: Argument),*> Pure<($($A,)*)> for Function {
            fn entry() -> (*const (), Vec<&'static str>) {
                extern "C" fn call<Function: Fn($($A),*) -> R + Copy, R: Reply, $($A),*>($($A: $A),*) -> f64 {
                    without_panics(|| conjure::<Function>()($($A),*).number()).unwrap_or(f64::NAN)
                }
                (call::<Function, R, $($A),*> as *const (), vec![$($A::C_TYPE),*])
            }
        }

        #[allow(non_snake_case)]
        impl<Function: Fn(&mut Host, $($A),*) -> R + Copy, R: Reply, $($A: Argument),*> Hosted<($($A,)*)> for Function {
            fn entry() -> (*const (), Vec<&'static str>) {
                extern "C" fn call<Function: Fn(&mut Host, $($A),*) -> R + Copy, R: Reply, $($A),*>(
                    shared: &RefCell<Host>,
                    $($A: $A),*
                ) -> f64 {
                    let Ok(mut host) = shared.try_borrow_mut() else { return f64::NAN };
                    without_panics(|| conjure::<Function>()(&mut host, $($A),*).number()).unwrap_or_else(|message| {
                        host.scratch.error = message;
                        f64::NAN
                    })
                }
                (call::<Function, R, $($A),*> as *const (), vec!["void *", $($A::C_TYPE),*])
            }
        }
    };
}

arities!(A B C D E F G H I J K L M);

/// Fills the table that the prelude knows as `script.native`.
pub struct Natives<'a> {
    pub lua: &'a Lua,
    pub host: &'a Rc<RefCell<Host>>,
    pub table: Table,
    /// The first failure to register, which can only be a lack of memory.
    pub outcome: mlua::Result<()>,
}

impl Natives<'_> {
    pub fn set(&mut self, name: &str, value: impl IntoLua) {
        if self.outcome.is_ok() {
            self.outcome = self.table.raw_set(name, value);
        }
    }

    fn declare(&mut self, name: &str, (pointer, types): (*const (), Vec<&str>)) {
        let entry = self.lua.create_table().and_then(|entry| {
            entry.raw_set("pointer", LightUserData(pointer as *mut _))?;
            entry.raw_set("declaration", format!("double (*)({})", types.join(", ")))?;
            Ok(entry)
        });
        match entry {
            Ok(entry) => self.set(name, entry),
            Err(error) => self.outcome = Err(error),
        }
    }

    pub fn pure<Arguments, Function: Pure<Arguments>>(&mut self, name: &str, _: Function) {
        self.declare(name, Function::entry());
    }

    pub fn hosted<Arguments, Function: Hosted<Arguments>>(&mut self, name: &str, _: Function) {
        self.declare(name, Function::entry());
    }

    /// A call made rarely, which may take and give any Lua values. On failure it returns `nil` and the message.
    pub fn rare<Arguments: FromLuaMulti, R: IntoLua>(
        &mut self,
        name: &str,
        function: impl Fn(&mut Host, &Lua, Arguments) -> Outcome<R> + 'static,
    ) {
        let host = self.host.clone();
        let created = self.lua.create_function(move |lua, arguments| {
            Ok(without_panics(|| function(&mut host.borrow_mut(), lua, arguments)))
        });
        match created {
            Ok(function) => self.set(name, function),
            Err(error) => self.outcome = Err(error),
        }
    }
}

/// For mlua's own failures inside a rare call.
pub fn message(error: mlua::Error) -> String {
    error.to_string()
}

//! The boundary with Lua. Calls made once per entity go through LuaJIT's FFI. Each is an ordinary Rust function, and its
//! C entry point, its C declaration, its Lua wrapper and its annotation are all derived from its type.
//!
//! A call that fails or panics returns NaN, and its wrapper raises the error, so none can go unchecked. One that can
//! fail takes, in Lua, the name of the API function to blame.

use std::{
    cell::{Cell, RefCell},
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
};

use mlua::{FromLuaMulti, IntoLua, IntoLuaMulti, LightUserData, Lua, Table};

use super::{
    arguments::{Argument, Choice, Record, Reply},
    error::{NativeError, NativeResult},
};
use crate::script::host::Host;

thread_local! {
    /// The message of the FFI call that has just failed, until its wrapper takes it.
    static FAILURE: Cell<Option<String>> = const { Cell::new(None) };
}

#[inline(always)]
fn without_panics<R>(work: impl FnOnce() -> NativeResult<R>) -> NativeResult<R> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(format!("internal error: {}", text.unwrap_or("a panic")).into())
    })
}

/// A lack of memory is remembered, so that the error that Lua makes of it can be told from others.
fn message_of(error: NativeError, host: Option<&mut Host>) -> String {
    match (error, host) {
        (NativeError::OutOfMemory(message), Some(host)) => host.scratch.memory_error.insert(message).clone(),
        (NativeError::OutOfMemory(message) | NativeError::Other(message), _) => message,
    }
}

#[cold]
fn fail(error: NativeError, host: Option<&mut Host>) -> f64 {
    FAILURE.set(Some(message_of(error, host)));
    f64::NAN
}

/// The one value of a function's own type.
#[inline(always)]
fn function_of_type<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a native function cannot capture anything") };
    // SAFETY: the type has no bytes, and a value of it was given when the function was registered.
    unsafe { std::mem::zeroed() }
}

pub struct Signature {
    entry: *const (),
    takes_host: bool,
    arguments: Vec<[String; 2]>,
    reply: [&'static str; 2],
    can_fail: bool,
}

/// A function whose arguments can cross the FFI, but for a first `&mut Host`.
pub trait FfiFunction<Arguments> {
    fn signature() -> Signature;
}

fn signature<R: Reply>(entry: *const (), takes_host: bool, arguments: Vec<[String; 2]>) -> Signature {
    Signature { entry, takes_host, arguments, reply: R::IN_LUA, can_fail: R::CAN_FAIL }
}

macro_rules! arities {
    () => { arities!(@one); };
    ($first:ident $($rest:ident)*) => { arities!(@one $first $($rest)*); arities!($($rest)*); };
    (@one $($A:ident)*) => {
        #[allow(non_snake_case)]
        impl<Function: Fn($($A),*) -> R + Copy, R: Reply, $($A: Argument),*> FfiFunction<((), $($A,)*)> for Function {
            fn signature() -> Signature {
                extern "C" fn call<Function: Fn($($A),*) -> R + Copy, R: Reply, $($A),*>($($A: $A),*) -> f64 {
                    without_panics(|| function_of_type::<Function>()($($A),*).number())
                        .unwrap_or_else(|error| fail(error, None))
                }
                signature::<R>(call::<Function, R, $($A),*> as *const (), false, vec![$($A::types()),*])
            }
        }

        #[allow(non_snake_case)]
        impl<Function, R: Reply, $($A: Argument),*> FfiFunction<(Host, $($A,)*)> for Function
        where
            Function: Fn(&mut Host, $($A),*) -> R + Copy,
        {
            fn signature() -> Signature {
                extern "C" fn call<Function: Fn(&mut Host, $($A),*) -> R + Copy, R: Reply, $($A),*>(
                    shared: &RefCell<Host>,
                    $($A: $A),*
                ) -> f64 {
                    let Ok(mut host) = shared.try_borrow_mut() else {
                        return fail("internal error: a native call was made inside another".into(), None);
                    };
                    without_panics(|| function_of_type::<Function>()(&mut host, $($A),*).number())
                        .unwrap_or_else(|error| fail(error, Some(&mut host)))
                }
                signature::<R>(call::<Function, R, $($A),*> as *const (), true, vec![$($A::types()),*])
            }
        }
    };
}

arities!(A B C D E F G H I J K L M);

/// Gathers what `vm/native.lua` gives to the rest of Carom's Lua.
pub struct Natives<'a> {
    lua: &'a Lua,
    host: &'a Rc<RefCell<Host>>,
    table: mlua::Result<Table>,
    /// Lua code that declares the records, and wraps the FFI calls.
    setup: String,
    /// For the Lua language server: the fields of the table, and the classes that they use.
    fields: String,
    classes: String,
}

impl<'a> Natives<'a> {
    pub fn new(lua: &'a Lua, host: &'a Rc<RefCell<Host>>) -> Natives<'a> {
        let [setup, fields, classes] = Default::default();
        let mut natives = Natives { lua, host, table: lua.create_table(), setup, fields, classes };
        natives.set("host", Ok(LightUserData(Rc::as_ptr(host) as *mut _)));
        natives.value("NONE", "number", |_| f64::NAN);
        natives.function("take_failure", |_, ()| FAILURE.take());
        natives
    }

    /// Adds a field. Only a lack of memory can make that fail, and `finish` tells of that.
    fn set(&mut self, name: &str, value: mlua::Result<impl IntoLua>) {
        if let Ok(table) = &self.table
            && let Err(error) = value.and_then(|value| table.raw_set(name, value))
        {
            self.table = Err(error);
        }
    }

    fn annotate(&mut self, name: &str, lua_type: &str) {
        self.fields += &format!("---@field {name} {lua_type}\n");
    }

    pub fn value<V: IntoLua>(&mut self, name: &str, lua_type: &str, value_of: impl FnOnce(&Host) -> V) {
        self.set(name, Ok(value_of(&self.host.borrow())));
        self.annotate(name, lua_type);
    }

    /// A table of numbers by name.
    pub fn constants(&mut self, name: &str, constants: impl IntoIterator<Item = (impl IntoLua, f64)>) {
        self.set(name, self.lua.create_table_from(constants));
        self.annotate(name, "table<string, integer>");
    }

    /// A table of each name's index, from 0.
    pub fn numbered(&mut self, name: &str, names: impl IntoIterator<Item = impl IntoLua>) {
        self.constants(name, names.into_iter().zip((0_u32..).map(f64::from)));
    }

    pub fn choice<C: Choice>(&mut self) {
        self.numbered(C::NAME, C::OPTIONS.iter().map(|(name, _)| *name));
    }

    pub fn record<R: Record>(&mut self) {
        let name = R::NAME;
        self.setup += &format!("declare_record('{name}', {{ '{}' }})\n", R::FIELDS.join("', '"));
        let fields = R::FIELDS.iter().map(|field| format!("{field}: number")).collect::<Vec<_>>().join(", ");
        self.classes += &format!("---@alias native.{name} {{ {fields} }}\n");
        let methods = format!("size: integer, new: (fun(fields: table?): native.{name}), text: fun(record): string");
        self.annotate(name, &format!("{{ {}, {methods} }}", fields.replace("number", "integer")));
    }

    /// A call that is made once per entity, and so takes only what can cross the FFI.
    pub fn ffi<Arguments, Function: FfiFunction<Arguments>>(&mut self, name: &str, _: Function) {
        let Signature { entry, takes_host, arguments, reply: [reply_type, reply], can_fail } = Function::signature();
        let list = |first: Option<&str>, item: fn(char, &[String; 2]) -> String| {
            let rest = ('a'..).zip(&arguments).map(|(letter, types)| item(letter, types));
            first.map(String::from).into_iter().chain(rest).collect::<Vec<_>>().join(", ")
        };
        let c_types = list(takes_host.then_some("void *"), |_, [c_type, _]| c_type.clone());
        let parameters = list(can_fail.then_some("name"), |letter, _| letter.into());
        let passed = list(takes_host.then_some("host"), |letter, _| letter.into());
        let blamed = if can_fail { "name" } else { "'carom'" };
        self.set(name, Ok(LightUserData(entry as *mut _)));
        self.setup += &format!(
            "do local call = cast('double (*)({c_types})', native.{name}) function native.{name}({parameters}) \
             local result = call({passed}) if result ~= result then raise({blamed}) end return {reply} end end\n"
        );
        let typed = list(can_fail.then_some("name: string"), |letter, [_, lua_type]| format!("{letter}: {lua_type}"));
        self.annotate(name, &format!("fun({typed}): {reply_type}"));
    }

    /// An ordinary mlua function, for a call that is made rarely and cannot fail.
    pub fn function<Arguments: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        name: &str,
        function: impl Fn(&mut Host, Arguments) -> R + 'static,
    ) {
        let host = self.host.clone();
        let call = move |_: &Lua, arguments| {
            let outcome = without_panics(|| Ok(function(&mut host.borrow_mut(), arguments)));
            outcome.map_err(|error| mlua::Error::runtime(message_of(error, None)))
        };
        self.set(name, self.lua.create_function(call));
        self.annotate(name, "fun(...): any");
    }

    /// As `function`, for one that returns `nil` and a message on failure.
    pub fn attempt<Arguments: FromLuaMulti, R: IntoLua>(
        &mut self,
        name: &str,
        function: impl Fn(&mut Host, &Lua, Arguments) -> NativeResult<R> + 'static,
    ) {
        let host = self.host.clone();
        let call = move |lua: &Lua, arguments| {
            let host = &mut *host.borrow_mut();
            Ok(without_panics(|| function(host, lua, arguments)).map_err(|error| message_of(error, Some(host))))
        };
        self.set(name, self.lua.create_function(call));
        self.annotate(name, "fun(...): any, string?");
    }

    /// The text of `vm/native.meta.lua`.
    #[cfg(test)]
    pub fn annotations(&self) -> String {
        let opening = "-- What Rust registers. `CAROM_UPDATE=1 cargo test --lib describe` writes this file.";
        format!("---@meta\n{opening}\n\n{}\n---@class Native\n{}", self.classes, self.fields)
    }

    pub fn finish(self) -> mlua::Result<Table> {
        let table = self.table?;
        table.raw_set("setup", self.setup).map(|()| table)
    }
}

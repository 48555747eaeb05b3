//! Registers native functions with Lua.
//!
//! A call that is made once per entity goes through LuaJIT's FFI, or through `natives.c` on Lua 5.2. It is an ordinary
//! Rust function, and its C entry point, C declaration, Lua wrapper and annotation are all derived from its type. If it
//! fails or panics, it returns NaN and its wrapper raises the error, so no failure goes unchecked. In Lua, a function
//! that can fail takes the name of the API function to blame as its first argument.
//!
//! A function may take a `&mut Host` first, where `Host` is any type that the VM's owner chooses.

use std::{
    cell::{Cell, RefCell},
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
};

use mlua::{FromLuaMulti, IntoLua, IntoLuaMulti, LightUserData, Lua, MultiValue, Table};

use super::{
    arguments::{Choice, NativeReturn, Record},
    dialect,
    error::{NativeError, NativeResult},
    state_hash,
    values::ValueFactory,
};

thread_local! {
    /// The message of the FFI call that has just failed, until its wrapper takes it.
    static FAILURE: Cell<Option<String>> = const { Cell::new(None) };
/// Whether the last native failure was for lack of memory.
static IS_OUT_OF_MEMORY: Cell<bool> = const { Cell::new(false) };
}

#[inline(always)]
fn catch_panic<R>(work: impl FnOnce() -> NativeResult<R>) -> NativeResult<R> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(format!("internal error: {}", text.unwrap_or("a panic")).into())
    })
}

fn message_of(error: NativeError) -> String {
    IS_OUT_OF_MEMORY.set(matches!(error, NativeError::OutOfMemory(_)));
    error.to_string()
}

#[cold]
fn fail(error: NativeError) -> f64 {
    FAILURE.set(Some(message_of(error)));
    dialect::set_has_failed(true);
    f64::NAN
}

/// The one value of a function's own type.
#[inline(always)]
pub(super) fn function_of_type<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a native function cannot capture anything") };
    // SAFETY: the type has no bytes, and a value of it was given when the function was registered.
    unsafe { std::mem::zeroed() }
}

#[inline(always)]
pub(super) fn call_without_host<R: NativeReturn>(function: impl FnOnce() -> R) -> f64 {
    catch_panic(|| function().number()).unwrap_or_else(fail)
}

#[inline(always)]
pub(super) fn call_with_host<Host, R: NativeReturn>(
    shared: &RefCell<Host>,
    function: impl FnOnce(&mut Host) -> R,
) -> f64 {
    let Ok(mut host) = shared.try_borrow_mut() else {
        return fail("internal error: a native call was made inside another".into());
    };
    catch_panic(|| function(&mut host).number()).unwrap_or_else(fail)
}

pub struct Signature {
    entry: *const (),
    pub(super) takes_host: bool,
    pub(super) arguments: Vec<[String; 2]>,
    pub(super) reply: [&'static str; 2],
    pub(super) can_fail: bool,
}

impl Signature {
    pub(super) fn new<R: NativeReturn>(entry: *const (), takes_host: bool, arguments: Vec<[String; 2]>) -> Signature {
        Signature { entry, takes_host, arguments, reply: R::IN_LUA, can_fail: R::CAN_FAIL }
    }

    /// A list with an item for each argument, made from a letter that names it and its types.
    pub(super) fn list(&self, first: Option<&str>, item: fn(char, &[String; 2]) -> String) -> String {
        let rest = ('a'..).zip(&self.arguments).map(|(letter, types)| item(letter, types));
        first.map(String::from).into_iter().chain(rest).collect::<Vec<_>>().join(", ")
    }
}

/// A function whose arguments can cross the FFI, but for a first `&mut Host`. Each VM's file implements it.
pub trait FfiFunction<Host, Arguments> {
    fn signature() -> Signature;
}

/// These come first in the `Arguments` of an `FfiFunction`, and tell its two implementations apart.
pub struct WithHost;
pub struct WithoutHost;

/// Calls a macro with each number of type parameters that a native may have.
macro_rules! for_each_arity {
    ($each:ident) => { for_each_arity!($each: A B C D E F G H I J K L M); };
    ($each:ident:) => { $each!(); };
    ($each:ident: $first:ident $($rest:ident)*) => { $each!($first $($rest)*); for_each_arity!($each: $($rest)*); };
}
pub(super) use for_each_arity;

type Callback<Host> = Box<dyn Fn(&mut Host, &Lua, MultiValue) -> mlua::Result<MultiValue>>;

/// Gathers what `vm/native.lua` gives to the rest of Carom's Lua.
pub struct Natives<'a, Host> {
    lua: &'a Lua,
    host: &'a Rc<RefCell<Host>>,
    table: mlua::Result<Table>,
    /// A line for each record, with its name and its fields.
    records: String,
    /// What makes the FFI calls callable.
    bindings: String,
    /// For the Lua language server: the fields of the table, and the classes that they use.
    fields: String,
    classes: String,
}

impl<'a, Host: 'static> Natives<'a, Host> {
    pub fn new(lua: &'a Lua, host: &'a Rc<RefCell<Host>>) -> Self {
        let mut natives = Natives {
            lua,
            host,
            table: lua.create_table(),
            records: String::new(),
            bindings: String::new(),
            fields: String::new(),
            classes: String::new(),
        };
        natives.set("host", Ok(LightUserData(Rc::as_ptr(host) as *mut _)));
        natives.value("NONE", "number", |_| f64::NAN);
        natives.function("take_failure", |_, ()| {
            dialect::set_has_failed(false);
            FAILURE.take()
        });
        natives.function("is_out_of_memory", |_, ()| IS_OUT_OF_MEMORY.get());
        natives.c_function("open_library", "fun(): table", dialect::carom_open_library);
        natives.c_function("hash_state", "fun(roots: table, hidden_fields: table): number", state_hash::hash_state);
        natives
    }

    /// Adds a field. Only a lack of memory can make that fail, and `finish` tells of that.
    pub(super) fn set(&mut self, name: &str, value: mlua::Result<impl IntoLua>) {
        if let Ok(table) = &self.table
            && let Err(error) = value.and_then(|value| table.raw_set(name, value))
        {
            self.table = Err(error);
        }
    }

    fn c_function(&mut self, name: &str, lua_type: &str, function: mlua::lua_CFunction) {
        // SAFETY: each is an ordinary C function of Lua's.
        self.set(name, unsafe { self.lua.create_c_function(function) });
        self.annotate(name, lua_type);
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
        self.records += &format!("{name} {}\n", R::FIELDS.join(" "));
        let fields = R::FIELDS.iter().map(|field| format!("{field}: number")).collect::<Vec<_>>().join(", ");
        self.classes += &format!("---@alias native.{name} {{ {fields} }}\n");
        let methods = format!("size: integer, new: (fun(fields: table?): native.{name}), text: fun(record): string");
        self.annotate(name, &format!("{{ {}, {methods} }}", fields.replace("number", "integer")));
    }

    /// A call that is made once per entity, and so takes only what can cross the FFI.
    pub fn ffi<Arguments, Function: FfiFunction<Host, Arguments>>(&mut self, name: &str, _: Function) {
        self.add_ffi(name, Function::signature());
    }

    fn add_ffi(&mut self, name: &str, signature: Signature) {
        self.set(name, Ok(LightUserData(signature.entry as *mut _)));
        self.bindings += &dialect::binding(name, &signature);
        let caller = signature.can_fail.then_some("name: string");
        let typed = signature.list(caller, |letter, [_, lua_type]| format!("{letter}: {lua_type}"));
        self.annotate(name, &format!("fun({typed}): {}", signature.reply[0]));
    }

    /// All are of one type, so that mlua's large wrapper is compiled once.
    fn set_callback(&mut self, name: &str, call: Callback<Host>) {
        let host = self.host.clone();
        self.set(name, self.lua.create_function(move |lua, given| call(&mut host.borrow_mut(), lua, given)));
    }

    /// An ordinary mlua function, for a call that is made rarely and cannot fail.
    pub fn function<Arguments: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        name: &str,
        function: impl Fn(&mut Host, Arguments) -> R + 'static,
    ) {
        let call = move |host: &mut Host, lua: &Lua, given| {
            let arguments = Arguments::from_lua_multi(given, lua)?;
            let outcome = catch_panic(|| Ok(function(host, arguments)));
            outcome.map_err(|error| mlua::Error::runtime(message_of(error)))?.into_lua_multi(lua)
        };
        self.set_callback(name, Box::new(call));
        self.annotate(name, "fun(...): any");
    }

    /// As `function`, for one that returns `nil` and a message on failure.
    pub fn fallible<Arguments: FromLuaMulti, R: IntoLua>(
        &mut self,
        name: &str,
        function: impl Fn(&mut Host, ValueFactory, Arguments) -> NativeResult<R> + 'static,
    ) {
        let call = move |host: &mut Host, lua: &Lua, given| {
            let arguments = Arguments::from_lua_multi(given, lua)?;
            let outcome = catch_panic(|| Ok(function(host, ValueFactory::new(lua), arguments)?.into_lua(lua)?));
            outcome.map_err(message_of).into_lua_multi(lua)
        };
        self.set_callback(name, Box::new(call));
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
        table.raw_set("records", self.records)?;
        table.raw_set("bindings", self.bindings)?;
        Ok(table)
    }
}

//! What a native call may make in its VM: strings and tables. A Rust function or userdata that was made after the VM
//! was set up would be freed twice when a checkpoint is restored, so a native never gets the `Lua` itself.

use mlua::{BString, Lua, LuaString, Result, Table};

#[derive(Clone, Copy)]
pub struct ValueFactory<'a>(&'a Lua);

impl<'a> ValueFactory<'a> {
    pub(super) fn new(lua: &'a Lua) -> ValueFactory<'a> {
        ValueFactory(lua)
    }

    pub fn create_string(self, bytes: impl AsRef<[u8]>) -> Result<LuaString> {
        self.0.create_string(bytes)
    }

    /// With room for that many items.
    pub fn create_table(self, items: usize) -> Result<Table> {
        self.0.create_table_with_capacity(items, 0)
    }

    pub fn create_list(self, texts: impl IntoIterator<Item = impl Into<BString>>) -> Result<Table> {
        self.0.create_sequence_from(texts.into_iter().map(Into::into))
    }
}

//! JSON, to and from Lua's values.

use mlua::{BString, IntoLua, Lua};
use serde_json::Value;

use crate::{script::vm::native::Natives, storage::plain_text};

pub fn register(natives: &mut Natives) {
    natives.attempt("from_json", |host, lua, text: BString| {
        // A text of empty lists takes this many times its length.
        const MOST_GROWTH: usize = 16;
        host.check_room(text.len().saturating_mul(MOST_GROWTH))?;
        let value = serde_json::from_slice(&plain_text(&text)).map_err(|error| error.to_string())?;
        to_lua(lua, &value).map_err(|_| host.out_of_memory())
    });
    natives.attempt("json_string", |_, _, text: BString| {
        Ok(Value::from(std::str::from_utf8(&text).map_err(|_| "is not UTF-8")?).to_string())
    });
    // The fewest digits that give the number back.
    natives.function("shortest", |_, number: f64| Value::from(number).to_string().trim_end_matches(".0").to_owned());
}

/// `null` is `nil`, and keeps its place in a list.
pub fn to_lua(lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
    match value {
        Value::Null => Ok(mlua::Nil),
        Value::Bool(flag) => flag.into_lua(lua),
        Value::Number(number) => number.as_f64().into_lua(lua),
        Value::String(text) => text.as_str().into_lua(lua),
        Value::Array(items) => {
            let table = lua.create_table_with_capacity(items.len(), 0)?;
            items.iter().zip(1_u32..).try_for_each(|(item, index)| table.raw_set(index, to_lua(lua, item)?))?;
            table.into_lua(lua)
        }
        Value::Object(fields) => {
            let table = lua.create_table()?;
            fields.iter().try_for_each(|(name, field)| table.raw_set(name.as_str(), to_lua(lua, field)?))?;
            table.into_lua(lua)
        }
    }
}

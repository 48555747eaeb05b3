//! JSON, to and from Lua's values. A text is measured first, and then read straight into Lua's tables.

use std::fmt;

use mlua::BString;
use serde_core::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::{
    core::{
        storage::plain_text,
        util::json::{self, Counts},
    },
    script::{host::Natives, vm::values::ValueFactory},
};

pub fn register(natives: &mut Natives) {
    natives.fallible("from_json", |host, lua, text: mlua::LuaString| {
        host.check_memory(text.as_bytes().len())?;
        let text = plain_text(&text.as_bytes());
        let counts = json::count(&text, host.settings.limits.max_depth).map_err(|error| error.to_string())?;
        host.check_memory(text.len().saturating_add(lua_bytes(&counts)))?;
        let builder = Builder { lua, array_lengths: &mut counts.array_lengths.iter() };
        json::read(&text, builder).map_err(|_| host.out_of_memory())
    });
    natives.fallible("json_string", |_, _, text: BString| {
        Ok(Value::from(std::str::from_utf8(&text).map_err(|_| "is not UTF-8")?).to_string())
    });
    // The fewest digits that give the number back.
    natives.function("shortest", |_, number: f64| Value::from(number).to_string().trim_end_matches(".0").to_owned());
}

/// Roughly what the values take in LuaJIT, whose hash parts are a power of two long.
fn lua_bytes(counts: &Counts) -> usize {
    const TABLE_BYTES: usize = 64;
    const FIELD_BYTES: usize = 32;
    const ITEM_BYTES: usize = 8;
    const STRING_BYTES: usize = 16;
    let tables = counts.objects + counts.array_lengths.len();
    let parts = [
        (tables, TABLE_BYTES),
        (counts.fields, FIELD_BYTES),
        (counts.items, ITEM_BYTES),
        (counts.strings, STRING_BYTES),
    ];
    parts.into_iter().fold(0, |sum, (count, bytes)| count.saturating_mul(bytes).saturating_add(sum))
}

/// For the descriptions that Carom's own loaders make.
pub fn to_lua(lua: ValueFactory, value: &Value) -> mlua::Result<mlua::Value> {
    Builder { lua, array_lengths: &mut [].iter() }.deserialize(value).map_err(mlua::Error::runtime)
}

/// Makes a Lua value. `null` is `nil`, and keeps its place in a list.
struct Builder<'a, 'lengths> {
    lua: ValueFactory<'a>,
    /// Of the arrays to come, where they are known.
    array_lengths: &'a mut std::slice::Iter<'lengths, u32>,
}

impl<'lengths> Builder<'_, 'lengths> {
    fn inner(&mut self) -> Builder<'_, 'lengths> {
        Builder { lua: self.lua, array_lengths: self.array_lengths }
    }
}

impl<'text> DeserializeSeed<'text> for Builder<'_, '_> {
    type Value = mlua::Value;

    fn deserialize<D: Deserializer<'text>>(self, deserializer: D) -> Result<mlua::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'text> Visitor<'text> for Builder<'_, '_> {
    type Value = mlua::Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<mlua::Value, E> {
        Ok(mlua::Nil)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<mlua::Value, E> {
        Ok(mlua::Value::Boolean(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<mlua::Value, E> {
        Ok(mlua::Value::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<mlua::Value, E> {
        Ok(mlua::Value::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<mlua::Value, E> {
        Ok(mlua::Value::Number(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<mlua::Value, E> {
        self.lua.create_string(text).map(mlua::Value::String).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'text>>(mut self, mut items: A) -> Result<mlua::Value, A::Error> {
        let length = self.array_lengths.next().map(|&length| length as usize).or(items.size_hint());
        let table = self.lua.create_table(length.unwrap_or(0)).map_err(Error::custom)?;
        let mut index = 0_u32;
        while let Some(item) = items.next_element_seed(self.inner())? {
            index += 1;
            table.raw_set(index, item).map_err(Error::custom)?;
        }
        Ok(mlua::Value::Table(table))
    }

    fn visit_map<A: MapAccess<'text>>(mut self, mut fields: A) -> Result<mlua::Value, A::Error> {
        let table = self.lua.create_table(0).map_err(Error::custom)?;
        while let Some(key) = fields.next_key_seed(self.inner())? {
            table.raw_set(key, fields.next_value_seed(self.inner())?).map_err(Error::custom)?;
        }
        Ok(mlua::Value::Table(table))
    }
}

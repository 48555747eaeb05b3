//! What the bot asks of a script: the native half of `questions.lua`.

use std::collections::BTreeMap;

use mlua::{BString, FromLua, Lua, Value, Variadic};

use crate::script::{
    Fault, Instance,
    lua_modules::{Source, sources},
};

pub const MODULES: &[Source] = sources!(["bot"] "expressions");
const MODULE: &str = "bot.expressions";

#[derive(Clone, Copy, PartialEq)]
pub enum Tracked {
    Number(f64),
    /// The hash of any other value.
    Other(u64),
}

impl FromLua for Tracked {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Tracked> {
        Ok(match value {
            Value::String(text) => Tracked::Other(xxhash_rust::xxh3::xxh3_64(&text.as_bytes())),
            _ => Tracked::Number(f64::from_lua(value, lua)?),
        })
    }
}

pub struct Answers {
    /// The index of the first check that has failed.
    pub failed_check: Option<usize>,
    pub is_goal_reached: bool,
    pub tracked: Option<Vec<Tracked>>,
    /// By the index of each expression that could not be worked out, why not.
    pub problems: BTreeMap<usize, String>,
}

impl Instance {
    /// Fails unless the text is an expression.
    pub fn compile(&self, text: &str) -> Result<(), Fault> {
        self.ask(MODULE, "compile", text)
    }

    /// Takes the checks, and then the goal and what is tracked, which may be empty.
    pub fn answer(&self, expressions: &[String]) -> Result<Answers, Fault> {
        let (failed, is_goal_reached, tracked, problems): (usize, _, _, Option<BTreeMap<usize, BString>>) =
            self.ask(MODULE, "answer", expressions.iter().map(String::as_str).collect::<Variadic<_>>())?;
        let problems = problems.into_iter().flatten().map(|(number, why)| (number - 1, why.to_string())).collect();
        Ok(Answers { failed_check: failed.checked_sub(1), is_goal_reached, tracked, problems })
    }

    pub fn collect_garbage(&self) {
        _ = self.ask::<()>(MODULE, "collect_garbage", ());
    }

    /// Has the JIT compile sooner than usual, or only run what it has.
    pub fn set_compiling(&self, is_on: bool) {
        _ = self.ask::<()>(MODULE, "set_compiling", is_on);
    }
}

//! Which lines of a script have code, and where its functions are, by what LuaJIT compiles it to.

use std::collections::BTreeSet;

use mlua::{BString, Lua};

use crate::script::syntax::source::cleaned;

pub struct CodeLines {
    pub lines: BTreeSet<u32>,
    /// The lines on which functions are defined.
    pub functions: BTreeSet<u32>,
}

impl CodeLines {
    /// `None` if the script does not compile. None of it is run.
    pub fn of(script: &[u8]) -> Option<CodeLines> {
        // SAFETY: the script is only compiled, and as text.
        let lua = unsafe { Lua::unsafe_new() };
        let list = lua.load(include_str!("code_lines.lua")).call(BString::from(cleaned(script).ok()?));
        let (lines, functions): (Vec<u32>, Vec<u32>) = list.ok()?;
        Some(CodeLines { lines: lines.into_iter().collect(), functions: functions.into_iter().collect() })
    }
}

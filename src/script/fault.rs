//! A script's error, as it is shown to people.

use std::fmt;

use crate::storage::{Files, plain_text};

/// An error in a script, or a file that cannot be read. It displays as `file:line: message`, then the script's stack.
#[derive(Clone, Debug, Default)]
pub struct Fault {
    /// Starts with `file:line: ` where there is a place.
    pub(crate) message: String,
    pub(crate) source_line: Option<(usize, String)>,
    pub(crate) stack: Vec<String>,
    /// What else may explain it.
    pub(crate) note: Option<&'static str>,
    pub(crate) is_out_of_memory: bool,
}

impl Fault {
    pub(crate) fn plain(message: impl fmt::Display) -> Fault {
        Fault { message: message.to_string(), ..Fault::default() }
    }

    /// Lua knows files by their names from the game's folder, cut short when long. People get the whole path.
    pub(crate) fn locate(mut self, files: &Files) -> Fault {
        if let Some((name, line)) = files.line_of(&self.message) {
            let contents = files.try_read(&name).unwrap_or_default();
            let text = plain_text(&contents);
            let source = text.split(|&byte| byte == b'\n').nth(line.wrapping_sub(1));
            self.source_line =
                source.map(|source| (line, String::from_utf8_lossy(source).trim().chars().take(300).collect()));
        }
        for text in std::iter::once(&mut self.message).chain(&mut self.stack) {
            *text = files.with_whole_path(text);
        }
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.message)?;
        self.stack.iter().try_for_each(|frame| write!(out, "\n    {frame}"))?;
        self.note.map_or(Ok(()), |note| write!(out, "\nnote: {note}"))
    }
}

impl std::error::Error for Fault {}

/// A fault as the prelude reports it. A type of its own keeps mlua out of the library's public interface.
pub struct Reported(pub Fault);

impl mlua::FromLua for Reported {
    fn from_lua(value: mlua::Value, lua: &mlua::Lua) -> mlua::Result<Reported> {
        let table = mlua::Table::from_lua(value, lua)?;
        let stack: Vec<mlua::BString> = table.get::<Option<_>>("stack")?.unwrap_or_default();
        Ok(Reported(Fault {
            message: table.get::<mlua::BString>("message")?.to_string(),
            source_line: None,
            note: None,
            stack: stack.iter().map(ToString::to_string).collect(),
            is_out_of_memory: table.get("out_of_memory")?,
        }))
    }
}

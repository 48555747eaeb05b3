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
    pub(crate) is_out_of_memory: bool,
}

impl Fault {
    pub(crate) fn plain(message: impl fmt::Display) -> Fault {
        Fault { message: message.to_string(), ..Fault::default() }
    }

    /// Lua knows files by their names from the game's folder, cut short when long. People get the whole path.
    pub(crate) fn locate(mut self, files: &Files) -> Fault {
        let held = files.held();
        let find = |text: &str| {
            let starts_line = |(at, _): &(usize, &str)| text[at + 1..].starts_with(|next: char| next.is_ascii_digit());
            let (file, rest) = text.split_at(text.match_indices(':').find(starts_line)?.0);
            let tail = file.strip_prefix("...");
            let name = held.keys().find(|name| *name == file || tail.is_some_and(|tail| name.ends_with(tail)))?;
            Some((
                name,
                format!("{}{rest}", files.path_of(name).display()),
                rest[1..].split(':').next()?.parse::<usize>().ok()?,
            ))
        };
        if let Some((name, message, line)) = find(&self.message) {
            let text = held[name].as_deref().map(plain_text).unwrap_or_default();
            let source = text.split(|&byte| byte == b'\n').nth(line.wrapping_sub(1));
            self.source_line =
                source.map(|source| (line, String::from_utf8_lossy(source).trim().chars().take(300).collect()));
            self.message = message;
        }
        self.stack.iter_mut().for_each(|frame| *frame = find(frame).map_or_else(|| frame.clone(), |found| found.1));
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.message)?;
        self.stack.iter().try_for_each(|frame| write!(out, "\n    {frame}"))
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
            stack: stack.iter().map(ToString::to_string).collect(),
            is_out_of_memory: table.get("out_of_memory")?,
        }))
    }
}

//! An error, as it is shown to people and to Rust callers.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use crate::{
    core::storage::{Files, plain_text},
    script::vm::arguments::Choice,
};

/// A longer line is cut short on the error screen.
const MAX_SOURCE_CHARACTERS: usize = 300;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// A script does not compile, or has raised an error.
    #[default]
    Script,
    /// A script has passed the memory limit.
    OutOfMemory,
    /// A script has passed the time limit.
    TimedOut,
    /// An edit or the user stopped something that was still running.
    Interrupted,
    /// A file cannot be read or written.
    File,
    /// No key or button has the name that was given.
    Input,
    /// The past cannot be simulated again as it was.
    History,
    /// Carom itself has failed. This is a bug in Carom, and not in the script.
    Internal,
}

/// An error in a script, or a file that cannot be read. It displays as `file:line: message`, then the script's stack.
#[derive(Clone, Debug, Default)]
pub struct Fault {
    kind: FaultKind,
    location: Option<Box<Location>>,
    /// Starts with `file:line: ` where there is a location.
    pub(crate) message: String,
    pub(crate) stack: Vec<String>,
    /// Those of the function that failed, as `name = value`, if there are tools to show them.
    pub(crate) locals: Vec<String>,
    /// What else may explain it.
    pub(crate) note: Option<&'static str>,
    /// The text of its line, if that is in code that a reload could not update.
    old_line: Option<Box<str>>,
}

#[derive(Clone, Debug)]
struct Location {
    file: PathBuf,
    line: usize,
    /// The line's text, if the file has that line.
    source: Option<String>,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, message: impl fmt::Display) -> Fault {
        Fault { kind, message: message.to_string(), ..Fault::default() }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> FaultKind {
        self.kind
    }

    /// The script's file in which it happened, if it has one.
    pub fn file(&self) -> Option<&Path> {
        Some(&self.location.as_ref()?.file)
    }

    /// The line in that file, from 1.
    pub fn line(&self) -> Option<usize> {
        Some(self.location.as_ref()?.line)
    }

    /// Whether the script was stopped for running too long, at a point that another run would not stop at.
    pub(crate) fn is_hang(&self) -> bool {
        matches!(self.kind, FaultKind::TimedOut | FaultKind::Interrupted)
    }

    pub(crate) fn source_line(&self) -> Option<&str> {
        self.location.as_ref()?.source.as_deref()
    }

    /// Takes the location from the `file:line: ` that Lua starts an error with. Lua knows files by their names from the
    /// game's folder, cut short when long; people get the whole path.
    pub(crate) fn locate(mut self, files: &Files) -> Fault {
        if let Some((name, line)) = files.line_of(&self.message) {
            let text = plain_text(&files.try_read(&name).unwrap_or_default());
            let current = text.split(|&byte| byte == b'\n').nth(line.wrapping_sub(1));
            let source = self.old_line.as_deref().map(str::as_bytes).or(current);
            let source = source
                .map(|source| String::from_utf8_lossy(source).trim().chars().take(MAX_SOURCE_CHARACTERS).collect());
            self.location = Some(Box::new(Location { file: files.path_of(&name), line, source }));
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
        for frame in &self.stack {
            write!(out, "\n    {frame}")?;
        }
        if let Some(note) = self.note {
            write!(out, "\nnote: {note}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}

/// Scripts run under `guard.lua`, which reports their errors itself. So mlua sees only a failure of Carom's own code.
pub fn from_mlua(error: mlua::Error) -> Fault {
    match error {
        mlua::Error::MemoryError(_) => Fault::new(FaultKind::OutOfMemory, error),
        _ => Fault::new(FaultKind::Internal, format_args!("internal error: {error}")),
    }
}

/// A fault as `support/guard.lua` reports it. A type of its own keeps mlua out of the library's public interface.
pub struct LuaFault(pub Fault);

/// The kinds that a script can cause.
impl Choice for FaultKind {
    const NAME: &str = "FaultKind";
    const OPTIONS: &[(&str, FaultKind)] = &[
        ("script", FaultKind::Script),
        ("out_of_memory", FaultKind::OutOfMemory),
        ("timed_out", FaultKind::TimedOut),
        ("interrupted", FaultKind::Interrupted),
    ];
}

impl mlua::FromLua for LuaFault {
    fn from_lua(value: mlua::Value, lua: &mlua::Lua) -> mlua::Result<LuaFault> {
        let table = mlua::Table::from_lua(value, lua)?;
        let lines = |key: &str| {
            let lines: Option<Vec<mlua::BString>> = table.get(key)?;
            mlua::Result::Ok(lines.iter().flatten().map(ToString::to_string).collect())
        };
        let fault = Fault::new(FaultKind::of(table.get("kind")?), table.get::<mlua::BString>("message")?);
        let old_line = table.get::<Option<mlua::BString>>("old_line")?.map(|line| line.to_string().into());
        Ok(LuaFault(Fault { stack: lines("stack")?, locals: lines("locals")?, old_line, ..fault }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_of_carom_s_own_lua_is_not_a_lack_of_memory() {
        let lua = mlua::Lua::new();
        let bug = lua.load("local absent; return absent.field").exec().unwrap_err();
        assert_eq!(from_mlua(bug).kind(), FaultKind::Internal);
        assert_eq!(from_mlua(mlua::Error::MemoryError("full".into())).kind(), FaultKind::OutOfMemory);
    }
}

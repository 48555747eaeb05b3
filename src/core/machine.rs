//! The interface to the system that Carom runs on. Only `desktop` and `web` touch a disk, a thread, the clock or the
//! process. Everything below them is given a `Machine`.

use std::{
    borrow::Cow,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    sync::Weak,
};

use crate::core::util::{limits::Limits, printable::printable, threads::Threads};

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Errors,
}

/// A script that may have to be stopped while it runs.
pub trait Supervised: Send + Sync {
    /// Is told, from another thread, of the real seconds that have passed.
    fn tick(&self, seconds: f64);
}

pub trait Machine: Sync {
    /// Real seconds, from any start.
    fn clock(&self) -> f64;
    /// The name of the SIMD routines to use, if the user has chosen some.
    fn requested_simd_level(&self) -> Option<String> {
        None
    }
    fn threads(&self) -> Threads {
        Threads::ONE
    }
    /// Ticks the script many times a second, for as long as it lives.
    fn supervise(&self, script: Weak<dyn Supervised>);

    /// A stream that cannot be written is no reason to stop.
    fn write(&self, stream: Stream, bytes: &[u8]);
    fn flush(&self);
    /// Whether a terminal would obey the control codes that are written to a stream.
    fn is_terminal(&self, _stream: Stream) -> bool {
        false
    }

    /// Refuses what could hang or fill the memory: devices, pipes and files past the limit.
    fn read_file(&self, path: &Path, limits: &Limits) -> io::Result<Vec<u8>>;
    /// Leaves the old contents or the new, whenever the process is killed.
    fn write_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// As `write_file`, for a person's own file: it keeps its permissions, and a link to it stays one. Returns false,
    /// and leaves the file alone, unless it holds what is expected.
    fn rewrite_file(&self, _path: &Path, _expected: &[u8], _bytes: &[u8]) -> io::Result<bool> {
        Err(io::ErrorKind::Unsupported.into())
    }
    fn remove_file(&self, path: &Path);
    /// The names in a folder, or `None` if it is not one.
    fn list_folder(&self, path: &Path) -> Option<Vec<OsString>>;
    /// The absolute path, with no links in it.
    fn real_path(&self, path: &Path) -> Option<PathBuf>;
    fn home_folder(&self) -> Option<PathBuf> {
        None
    }

    /// The text of a module of Carom's own Lua. The web's player has none built in, so that it is rebuilt less often.
    fn own_lua(&self, _name: &str, built_in: &'static str) -> Cow<'static, [u8]> {
        built_in.as_bytes().into()
    }

    /// Writes a line for the user. It may quote a game, so its control codes are made harmless.
    fn tell(&self, text: &str) {
        self.write(Stream::Errors, format!("{}\n", printable(text)).as_bytes());
    }
}

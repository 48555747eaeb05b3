//! Keeps `--screenshot`, `--gif`, `--record` and `--map` from overwriting a file that was not meant.

use std::{fs::File, io::Read, path::Path};

use super::error::CommandError;
use crate::{
    core::storage::Files,
    runtime::RECORDING_MAGIC,
    script::syntax::references::{self, Reference},
};

#[derive(Clone, Copy)]
pub enum Format {
    Png,
    Gif,
    Recording,
}

impl Format {
    fn name(self) -> &'static str {
        match self {
            Format::Png => "a PNG",
            Format::Gif => "a GIF",
            Format::Recording => "a recording",
        }
    }

    fn magic(self) -> &'static [u8] {
        match self {
            Format::Png => b"\x89PNG",
            Format::Gif => b"GIF8",
            Format::Recording => &RECORDING_MAGIC,
        }
    }
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first == second || first.canonicalize().is_ok_and(|real| second.canonicalize().is_ok_and(|other| other == real))
}

pub fn refusal(path: &Path, why: &str) -> CommandError {
    CommandError::Usage(format!("{} would be overwritten, and {why}; name another file", path.display()))
}

/// Whether the game has read the file, or one of its scripts names it and may read it later.
fn is_used_by_game(path: &Path, files: &Files) -> bool {
    let is_the_file = |name: &str| is_same_file(path, &files.path_of(name));
    let names_it = |reference: Reference| reference.names.iter().any(|name| is_the_file(name));
    files.held().into_iter().any(|(name, contents)| {
        let script = contents.filter(|_| name.ends_with(".lua")).unwrap_or_default();
        is_the_file(&name) || references::in_script(&script).into_iter().any(names_it)
    })
}

/// Fails if the path has a file that the game uses, or one in another format.
pub fn check(path: &Path, format: Format, files: &Files) -> Result<(), CommandError> {
    let Ok(metadata) = path.metadata() else { return Ok(()) };
    if !metadata.is_file() {
        return Err(refusal(path, "it is not an ordinary file"));
    }
    if is_used_by_game(path, files) {
        return Err(refusal(path, "the game reads it"));
    }
    let mut start = Vec::new();
    let was_read = File::open(path).and_then(|file| file.take(format.magic().len() as u64).read_to_end(&mut start));
    let has_format = was_read.is_ok() && (start.is_empty() || start == format.magic());
    if has_format { Ok(()) } else { Err(refusal(path, &format!("it is not {}", format.name()))) }
}

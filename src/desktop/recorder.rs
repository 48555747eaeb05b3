//! A game's timeline, copied to a file as it grows, so that a crash loses nothing.

use std::{
    fs::File,
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};

use super::error::CommandError;
use crate::{
    core::storage::{FileError, folder_of},
    runtime::{END, Game},
};

pub struct Recorder {
    path: PathBuf,
    file: File,
    written: usize,
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Recorder, CommandError> {
        let file = std::fs::create_dir_all(folder_of(path)).and_then(|()| File::create(path));
        Ok(Recorder { file: file.map_err(|error| FileError::write(path, error))?, path: path.into(), written: 0 })
    }

    fn with_file(&mut self, work: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), CommandError> {
        Ok(work(&mut self.file).map_err(|error| FileError::write(&self.path, error))?)
    }

    pub fn follow(&mut self, game: &Game) -> Result<(), CommandError> {
        let bytes = game.timeline_bytes()?;
        let added = &bytes[self.written..];
        self.written = bytes.len();
        self.with_file(|file| file.write_all(added))
    }

    /// Empties the file, for a game that has another timeline.
    pub fn start_over(&mut self) -> Result<(), CommandError> {
        self.written = 0;
        self.with_file(|file| file.set_len(0).and_then(|()| file.rewind()))
    }

    pub fn finish(mut self, game: &Game) -> Result<(), CommandError> {
        self.follow(game)?;
        self.with_file(|file| file.write_all(&[END]))
    }
}

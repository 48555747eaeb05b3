//! A game's timeline, copied to a file as it grows, so that a crash loses nothing.

use std::{
    fs::File,
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};

use crate::{
    core::storage::{cannot_write, folder_of},
    runtime::{END, Game},
};

pub struct Recorder {
    path: PathBuf,
    file: File,
    written: usize,
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Recorder, String> {
        let file = std::fs::create_dir_all(folder_of(path)).and_then(|()| File::create(path));
        Ok(Recorder { file: file.map_err(|error| cannot_write(path, &error))?, path: path.into(), written: 0 })
    }

    fn attempt(&mut self, work: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), String> {
        work(&mut self.file).map_err(|error| cannot_write(&self.path, &error))
    }

    pub fn follow(&mut self, game: &Game) -> Result<(), String> {
        let bytes = game.timeline_bytes().map_err(|fault| fault.to_string())?;
        let added = &bytes[std::mem::replace(&mut self.written, bytes.len())..];
        self.attempt(|file| file.write_all(added))
    }

    /// Empties the file, for a game that has another timeline.
    pub fn start_over(&mut self) -> Result<(), String> {
        self.written = 0;
        self.attempt(|file| file.set_len(0).and_then(|()| file.rewind()))
    }

    pub fn finish(mut self, game: &Game) -> Result<(), String> {
        self.follow(game)?;
        self.attempt(|file| file.write_all(&[END]))
    }
}

//! The error of a file that cannot be read or written.

use std::{
    io,
    path::{Path, PathBuf},
};

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot read {}: {}", .0.display(), reason(.1))]
    Read(PathBuf, io::Error),
    #[error("cannot write {}: {}", .0.display(), reason(.1))]
    Write(PathBuf, io::Error),
    #[error("{}:{line}: {problem}", path.display())]
    BadLine { path: PathBuf, line: usize, problem: String },
}

impl FileError {
    pub fn read(path: &Path, error: io::Error) -> FileError {
        FileError::Read(path.into(), error)
    }

    pub fn write(path: &Path, error: io::Error) -> FileError {
        FileError::Write(path.into(), error)
    }
}

/// An error as the end of a sentence. One from the system loses its capital and its code.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    let Some(code) = error.raw_os_error() else { return text };
    text.trim_end_matches(&format!(" (os error {code})")).to_lowercase()
}

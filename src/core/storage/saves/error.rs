//! Why saved data could not be read or written.

use std::path::PathBuf;

use crate::core::storage::FileError;

/// What most file systems allow for one part of a path, less some room for a suffix such as `.damaged-1`.
pub const MAX_NAME_BYTES: usize = 230;

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} was saved by a newer version of Carom", .0.display())]
    NewerFormat(PathBuf),
    #[error("it would be past the limit of {mebibytes} MiB (--max-file-size)")]
    TooLarge { mebibytes: usize },
    #[error("its name differs from {0:?} only in letter case, which Windows and macOS ignore")]
    CaseConflict(String),
    #[error("a file's name is at most {MAX_NAME_BYTES} bytes long")]
    LongName,
    #[error("a file's name cannot have {0:?} in it, since Windows forbids that")]
    ForbiddenCharacter(char),
    #[error("a file's name cannot end in a dot or a space, since Windows forbids that")]
    ForbiddenEnding,
    #[error("a file cannot be named {0:?}, since Windows takes that for a device")]
    DeviceName(String),
}

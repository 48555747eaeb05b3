//! Why a command could not do its work, and the exit status that this leads to.

use crate::{
    core::{
        storage::{FileError, pack::DamagedPack},
        util::limits::ImageTooLarge,
    },
    script::Fault,
};

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// The arguments ask for something that cannot be done, or that would destroy a file.
    #[error("{0}")]
    Usage(String),
    /// The system has no display, thread or folder to give.
    #[error("{0}")]
    System(String),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    ImageTooLarge(#[from] ImageTooLarge),
    #[error(transparent)]
    DamagedPack(#[from] DamagedPack),
    /// The game could not be launched or recorded.
    #[error(transparent)]
    Launch(#[from] Fault),
    /// A script has an error, which has its own file and line in front.
    #[error("{0}")]
    Script(String),
    /// The game works, but cannot be packed as it is.
    #[error("{0}")]
    Unpackable(String),
}

/// The exit status of a command that has run to its end, or else why it has not.
pub type CommandResult = Result<u8, CommandError>;

impl CommandError {
    /// 1 if the game is at fault, and otherwise 2.
    pub fn exit_status(&self) -> u8 {
        match self {
            CommandError::Script(_) | CommandError::Unpackable(_) => 1,
            _ => 2,
        }
    }
}

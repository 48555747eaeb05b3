//! Reads and creates the file that holds a game's id.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    disk::{read_limited, temporary_builder},
    terminal,
};
use crate::core::{
    storage::{FileError, folder_of, id::GameId},
    util::limits::Limits,
};

pub struct IdFile {
    path: PathBuf,
    /// The real path of the game's main file.
    main: PathBuf,
}

/// It is good enough for a secret.
pub fn random_number() -> u128 {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system gives random numbers");
    u128::from_le_bytes(bytes)
}

pub fn random_id() -> GameId {
    GameId::from_number(random_number())
}

impl IdFile {
    pub fn beside(main: &Path) -> IdFile {
        let name = GameId::file_name(&main.file_name().unwrap_or_default().to_string_lossy());
        IdFile { path: main.with_file_name(name), main: main.canonicalize().unwrap_or_else(|_| main.into()) }
    }

    /// `None` if there is no such file.
    pub fn read(&self) -> Result<Option<GameId>, FileError> {
        let unreadable = |error| FileError::read(&self.path, error);
        // It goes into packs, and so must not lead to some other file.
        if self.path.is_symlink() {
            return Err(unreadable(io::Error::other("it is a link")));
        }
        match read_limited(&self.path, &Limits::default()) {
            Ok(bytes) => GameId::parse(&bytes).map(Some).map_err(|invalid| unreadable(io::Error::other(invalid))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(unreadable(error)),
        }
    }

    /// The id of a game whose folder is read-only.
    pub fn id_from_path(&self) -> GameId {
        GameId::from_hash_of(self.main.as_os_str().as_encoded_bytes())
    }

    /// Gives the game an id, unless it has one.
    pub fn read_or_create(&self) -> Result<GameId, FileError> {
        if let Some(id) = self.read()? {
            return Ok(id);
        }
        if self.create().is_ok() {
            let path = self.path.display();
            terminal::tell(format_args!(
                "wrote {path}, which the game's saved data is kept under; commit it with the game"
            ));
        }
        // Another copy of the game may have been quicker.
        Ok(self.read()?.unwrap_or_else(|| self.id_from_path()))
    }

    fn create(&self) -> io::Result<()> {
        let folder = folder_of(&self.path);
        // An administrator could write there all the same. On Windows a folder's flag means something else.
        if cfg!(unix) && folder.metadata()?.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let mut file = temporary_builder().tempfile_in(folder)?;
        file.write_all(random_id().to_file().as_bytes())?;
        file.as_file().sync_data()?;
        file.persist_noclobber(&self.path)?;
        Ok(())
    }
}

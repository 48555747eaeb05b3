//! Which folder holds a game's saved data.
//!
//! Reading creates nothing. The first write gives the game an id if it has none, and makes the id's folder. Until then
//! the data is read from the folders that it will be copied from.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::migration;
use crate::{
    core::storage::{FileError, id::GameId},
    desktop::{CommandError, id_file::IdFile},
};

/// How a game is told from others.
pub enum Identity {
    /// `--save-dir`.
    Folder(PathBuf),
    Packed(GameId),
    IdFile(IdFile),
}

pub struct Location {
    identity: Identity,
    /// Holds the folders of all games.
    root: PathBuf,
    /// Set once the folder is known to exist.
    folder: Option<PathBuf>,
    /// The folders of the game's titles in earlier releases, once they have been asked for.
    title_folders: Option<Vec<PathBuf>>,
}

fn user_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("CAROM_DATA_DIR").filter(|path| !path.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(directories::BaseDirs::new()?.data_dir().join("carom")))
}

impl Location {
    pub fn new(identity: Identity) -> Result<Location, CommandError> {
        let folder = if let Identity::Folder(folder) = &identity { Some(folder.clone()) } else { None };
        let root = folder.clone().or_else(user_folder);
        let root = root.ok_or_else(|| {
            CommandError::System("there is no home folder to keep saved data in; name a folder with --save-dir".into())
        })?;
        let mut location = Location { identity, root, folder, title_folders: None };
        location.existing_folder()?;
        Ok(location)
    }

    /// The folder that the game's id leads to now.
    pub fn planned_folder(&self) -> Result<PathBuf, FileError> {
        if let Some(folder) = &self.folder {
            return Ok(folder.clone());
        }
        Ok(match &self.identity {
            Identity::Folder(folder) => folder.clone(),
            Identity::Packed(id) => self.root.join(id.folder_name()),
            Identity::IdFile(file) => self.root.join(file.read()?.unwrap_or_else(|| file.id_from_path()).folder_name()),
        })
    }

    fn existing_folder(&mut self) -> Result<Option<PathBuf>, FileError> {
        if self.folder.is_none() && !matches!(&self.identity, Identity::IdFile(file) if file.read()?.is_none()) {
            self.folder = Some(self.planned_folder()?).filter(|folder| folder.is_dir());
        }
        Ok(self.folder.clone())
    }

    /// The folders that the game's data will start from.
    fn sources(&self) -> Vec<PathBuf> {
        if let Identity::IdFile(file) = &self.identity {
            // The game has saved while its folder was read-only.
            let folder = self.root.join(file.id_from_path().folder_name());
            if folder.is_dir() {
                return vec![folder];
            }
        }
        self.title_folders.clone().unwrap_or_default()
    }

    /// The folder to read a file from, if any.
    pub fn folder_for_reading(&mut self, name: &str) -> io::Result<Option<PathBuf>> {
        let existing = self.existing_folder().map_err(io::Error::other)?;
        Ok(existing.or_else(|| self.sources().into_iter().find(|source| source.join(name).exists())))
    }

    pub fn folder_for_writing(&mut self) -> io::Result<PathBuf> {
        if let Some(folder) = &self.folder {
            return Ok(folder.clone());
        }
        let folder = match &self.identity {
            Identity::IdFile(file) => self.root.join(file.read_or_create().map_err(io::Error::other)?.folder_name()),
            _ => self.planned_folder().map_err(io::Error::other)?,
        };
        if !folder.is_dir() {
            fs::create_dir_all(&self.root)?;
            migration::create_from_copies(&folder, &self.sources())?;
        }
        self.folder = Some(folder.clone());
        Ok(folder)
    }

    pub fn take_migration_request(&mut self) -> bool {
        if self.title_folders.is_some() {
            return false;
        }
        self.title_folders = Some(Vec::new());
        matches!(self.existing_folder(), Ok(None))
            && self.sources().is_empty()
            && migration::has_title_folders(&self.root)
    }

    pub fn set_titles(&mut self, titles: &[String]) {
        self.title_folders = Some(migration::title_folders(&self.root, titles));
    }
}

/// A link within the save folder could lead anywhere.
pub fn path_inside(folder: &Path, name: &str) -> io::Result<PathBuf> {
    let path = folder.join(name);
    if path.ancestors().take_while(|&inner| inner != folder).any(Path::is_symlink) {
        return Err(io::Error::other("it leads out of the save folder"));
    }
    Ok(path)
}

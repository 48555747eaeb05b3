//! Copies what earlier releases saved under a game's title into the folder of its id. The old folder stays as it is,
//! since other games may have had the same title.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use super::TEMPORARY_PREFIX;
use crate::core::storage::{folder_of, safe_name};

/// Only a title's folder has no dot in its name.
pub fn has_title_folders(root: &Path) -> bool {
    root.read_dir().into_iter().flatten().flatten().any(|entry| !entry.file_name().as_encoded_bytes().contains(&b'.'))
}

pub fn title_folders(root: &Path, titles: &[String]) -> Vec<PathBuf> {
    titles.iter().map(|title| root.join(safe_name(title.as_bytes()))).filter(|folder| folder.is_dir()).collect()
}

/// Makes a folder whole or not at all. Each file comes from the first source that has it.
pub fn create_from_copies(folder: &Path, sources: &[PathBuf]) -> io::Result<()> {
    let temporary = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempdir_in(folder_of(folder))?;
    let copy = temporary.path().join("copy");
    fs::create_dir(&copy)?;
    for source in sources {
        for entry in WalkDir::new(source) {
            let entry = entry?;
            let target = copy.join(entry.path().strip_prefix(source).map_err(io::Error::other)?);
            if entry.file_type().is_file() && !target.exists() {
                fs::create_dir_all(folder_of(&target))?;
                let mut file = File::create(&target)?;
                io::copy(&mut File::open(entry.path())?, &mut file)?;
                file.sync_data()?;
            }
        }
    }
    match fs::rename(&copy, folder) {
        // Another copy of the game was quicker.
        Err(_) if folder.is_dir() => Ok(()),
        outcome => outcome,
    }
}

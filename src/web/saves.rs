//! Saved data in the browser's storage, under the paths that it has on a disk.

use std::{io, path::PathBuf};

use super::host;
use crate::storage::{SaveFile, SaveStore, safe_name};

/// When the storage is refused or full, the page tells the player. The game plays on, with what it saved in memory.
pub struct BrowserSaves;

impl SaveStore for BrowserSaves {
    fn folder(&self, title: &str) -> PathBuf {
        PathBuf::from("carom").join(safe_name(title.as_bytes()))
    }

    fn read(&self, file: &SaveFile) -> io::Result<Vec<u8>> {
        host::ask("load", &file.path.to_string_lossy(), &[])
    }

    fn prepare(&self, file: &SaveFile) -> io::Result<bool> {
        Ok(self.read(file).is_ok_and(|contents| !contents.is_empty()))
    }

    fn replace(&self, file: &SaveFile, contents: &[u8]) -> io::Result<()> {
        host::tell("save", &file.path.to_string_lossy(), contents);
        Ok(())
    }

    fn append(&self, _: &SaveFile, _: usize, _: &[u8]) -> io::Result<bool> {
        Ok(false)
    }

    fn remove(&self, file: &SaveFile) -> io::Result<()> {
        host::tell("forget", &file.path.to_string_lossy(), &[]);
        Ok(())
    }

    fn set_aside(&self, file: &SaveFile) -> io::Result<PathBuf> {
        let numbered = |number| SaveFile {
            folder: file.folder.clone(),
            path: format!("{}.damaged-{number}", file.path.display()).into(),
        };
        let aside = (1..).map(numbered).find(|aside| self.read(aside).is_err()).expect("numbers do not run out");
        self.replace(&aside, &self.read(file)?)?;
        self.read(&aside).map_err(|_| io::Error::other("there is no room for a copy"))?;
        self.remove(file).map(|()| aside.path)
    }
}

//! Saved data on the disk. New contents go into a temporary file at once, so that a full disk is an error at the
//! script's line, and `queue` then puts that file in place. Appends go straight to the end of the file.

mod location;
mod migration;
mod queue;

use std::{
    cell::{Cell, RefCell},
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

pub use location::Identity;
use location::{Location, path_inside};
use queue::{Queue, Temporary};

use super::{
    disk::{read_limited, temporary_builder},
    error::CommandError,
};
use crate::core::{
    storage::{SaveBackend, folder_of},
    util::limits::Limits,
};

const TEMPORARY_PREFIX: &str = ".carom-unfinished-";

pub struct DiskSaves {
    location: RefCell<Location>,
    limits: Limits,
    queue: Queue,
    has_cleaned_up: Cell<bool>,
}

/// Removes the temporary files of runs that were killed. A live run holds a lock on each of its own.
fn remove_stale_temporaries(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_temporary = entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX);
        if is_temporary && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// Adds all of the bytes or none, at the end of the file as it is then, whoever else is appending.
fn append_whole(path: &Path, added: &[u8]) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(path)?;
    let mut written = 0;
    while written < added.len() {
        match file.write(&added[written..]) {
            Ok(count) => written += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => {
                let length = file.metadata()?.len().saturating_sub(written as u64);
                File::options().write(true).open(path)?.set_len(length)?;
                return Err(error);
            }
        }
    }
    Ok(())
}

impl DiskSaves {
    pub fn new(identity: Identity, limits: Limits) -> Result<DiskSaves, CommandError> {
        let location = Location::new(identity)?.into();
        Ok(DiskSaves { location, limits, queue: Queue::new(), has_cleaned_up: Cell::new(false) })
    }

    /// Makes the folders that a file needs.
    fn path_for_writing(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.location.borrow_mut().folder_for_writing()?;
        let path = path_inside(&folder, name)?;
        if path.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        fs::create_dir_all(folder_of(&path))?;
        if !self.has_cleaned_up.replace(true) {
            remove_stale_temporaries(&folder);
        }
        Ok(path)
    }

    fn temporary_with(&self, contents: &[u8]) -> io::Result<Temporary> {
        let folder = self.location.borrow_mut().folder_for_writing()?;
        let (mut file, path) = temporary_builder().prefix(TEMPORARY_PREFIX).tempfile_in(folder)?.into_parts();
        _ = file.try_lock();
        file.write_all(contents)?;
        Ok(Temporary { file: file.into(), path })
    }
}

impl SaveBackend for DiskSaves {
    fn path_of(&self, name: &str) -> PathBuf {
        self.location.borrow().planned_folder().unwrap_or_default().join(name)
    }

    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let Some(folder) = self.location.borrow_mut().folder_for_reading(name)? else { return Ok(None) };
        let path = path_inside(&folder, name)?;
        let read_pending = |new: Option<&Temporary>| new.map(Temporary::read).transpose();
        if let Some(pending) = self.queue.with_pending(&path, read_pending) {
            return pending;
        }
        match read_limited(&path, &self.limits) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) if error.kind() == ErrorKind::InvalidFilename => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn check_writable(&self, name: &str) -> io::Result<()> {
        self.path_for_writing(name)?;
        self.temporary_with(&[]).map(drop)
    }

    fn replace(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let path = self.path_for_writing(name)?;
        // Reading is far cheaper than writing, and some games save on every frame.
        if self.read(name).is_ok_and(|stored| stored.as_deref() == Some(contents)) {
            return Ok(());
        }
        self.queue.push(path, Some(self.temporary_with(contents)?))
    }

    fn append(&self, name: &str, added: &[u8]) -> io::Result<()> {
        let path = self.path_for_writing(name)?;
        match self.queue.with_pending(&path, |new| new.map(|new| new.append(added))) {
            Some(Some(outcome)) => outcome,
            Some(None) => self.replace(name, added),
            None => append_whole(&path, added),
        }
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        if self.read(name).is_ok_and(|stored| stored.is_none()) {
            return Ok(());
        }
        self.check_writable(name)?;
        self.queue.push(self.path_for_writing(name)?, None)
    }

    fn failure(&self) -> Option<String> {
        self.queue.problem()
    }

    fn take_migration_request(&self) -> bool {
        self.location.borrow_mut().take_migration_request()
    }

    fn migrate(&self, titles: &[String]) {
        self.location.borrow_mut().set_titles(titles);
    }
}

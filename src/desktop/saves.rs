//! Saved data on the disk. New contents go into a temporary file at once, so that a full disk is an error at the
//! script's line. A thread then waits for them to reach the disk, which takes milliseconds, and renames the file.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread::JoinHandle,
};

use tempfile::TempPath;

use super::{
    disk::{read_limited, temporary_builder},
    terminal,
};
use crate::{
    limits::Limits,
    storage::{SaveFile, SaveStore, cannot_write, folder_of, safe_name},
};

const TEMPORARY_PREFIX: &str = ".carom-unfinished-";
/// Saving waits for the disk once this many files are on their way, since each holds a file descriptor.
const MAX_QUEUED: usize = 48;

/// A change that has yet to take effect.
struct Change {
    path: PathBuf,
    /// The new contents, or `None` to remove the file.
    temporary: Option<(Arc<File>, TempPath)>,
}

#[derive(Default)]
struct Queue {
    /// The changes that the thread is working on, and then those that came since.
    changes: Vec<Change>,
    begun: usize,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    has_changed: Condvar,
}

pub struct DiskSaves {
    /// With none, each game has a folder named after its title, in the user's data folder.
    folder: Option<PathBuf>,
    user_folder: PathBuf,
    limits: Limits,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    swept_folders: RefCell<BTreeSet<PathBuf>>,
}

impl Change {
    fn apply(self) -> io::Result<()> {
        match self.temporary {
            Some((_lock, temporary)) => Ok(temporary.persist(&self.path)?),
            None => fs::remove_file(&self.path).or_else(|error| match error.kind() {
                io::ErrorKind::NotFound => Ok(()),
                _ => Err(error),
            }),
        }
    }
}

impl Shared {
    fn wait_while(&self, must_wait: impl FnMut(&mut Queue) -> bool) -> MutexGuard<'_, Queue> {
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        self.has_changed.wait_while(queue, must_wait).unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.wait_while(|_| false)
    }

    fn apply_changes(&self) {
        loop {
            let mut queue = self.wait_while(|queue| queue.changes.is_empty() && !queue.is_closed);
            if queue.changes.is_empty() {
                return;
            }
            queue.begun = queue.changes.len();
            let files: Vec<_> = queue.changes.iter().map(|it| Some(it.temporary.as_ref()?.0.clone())).collect();
            drop(queue);
            for file in files {
                let synced = file.map_or(Ok(()), |file| file.sync_data());
                let mut queue = self.lock();
                let change = queue.changes.remove(0);
                queue.begun -= 1;
                let path = change.path.clone();
                if let Err(error) = synced.and_then(|()| change.apply()) {
                    terminal::warn(cannot_write(&path, &error));
                }
                self.has_changed.notify_all();
            }
        }
    }
}

/// Removes the temporary files of runs that were killed. A live run holds a lock on its own.
fn sweep(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_temporary = entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX);
        if is_temporary && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// A link within the save folder could lead anywhere.
fn refuse_links(file: &SaveFile) -> io::Result<()> {
    let has_link = file.path.ancestors().skip(1).take_while(|&inner| inner != file.folder).any(Path::is_symlink);
    if has_link { Err(io::Error::other("it leads out of the save folder")) } else { Ok(()) }
}

fn append_whole(mut file: &File, length: usize, added: &[u8]) -> io::Result<bool> {
    if file.seek(SeekFrom::End(0))? != length as u64 {
        return Ok(false);
    }
    file.write_all(added).inspect_err(|_| _ = file.set_len(length as u64))?;
    Ok(true)
}

impl DiskSaves {
    /// A store in the folder, or in the user's own. `None` if there is neither.
    pub fn new(folder: Option<PathBuf>, limits: Limits) -> Option<DiskSaves> {
        let user_folder = directories::BaseDirs::new().map(|folders| folders.data_dir().join("carom"));
        let user_folder = user_folder.or(folder.clone())?;
        let shared = Arc::new(Shared::default());
        let theirs = shared.clone();
        let thread = Some(std::thread::spawn(move || theirs.apply_changes()));
        Some(DiskSaves { folder, user_folder, limits, shared, thread, swept_folders: RefCell::default() })
    }

    fn temporary_for(&self, file: &SaveFile) -> io::Result<(File, TempPath)> {
        refuse_links(file)?;
        if file.path.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        fs::create_dir_all(folder_of(&file.path))?;
        if self.swept_folders.borrow_mut().insert(file.folder.clone()) {
            sweep(&file.folder);
        }
        let temporary = temporary_builder().prefix(TEMPORARY_PREFIX).tempfile_in(&file.folder)?;
        _ = temporary.as_file().try_lock();
        Ok(temporary.into_parts())
    }

    /// An earlier change to the same file is dropped, unless it has begun.
    fn enqueue(&self, change: Change) {
        let mut queue = self.shared.wait_while(|queue| queue.changes.len() >= MAX_QUEUED);
        let begun = queue.begun;
        let outdated: Vec<_> = queue.changes.extract_if(begun.., |earlier| earlier.path == change.path).collect();
        queue.changes.push(change);
        drop(queue);
        self.shared.has_changed.notify_all();
        drop(outdated);
    }

    fn wait_for(&self, file: &SaveFile) {
        drop(self.shared.wait_while(|queue| queue.changes.iter().any(|change| change.path == file.path)));
    }
}

impl SaveStore for DiskSaves {
    fn folder(&self, title: &str) -> PathBuf {
        self.folder.clone().unwrap_or_else(|| self.user_folder.join(safe_name(title.as_bytes())))
    }

    fn read(&self, file: &SaveFile) -> io::Result<Vec<u8>> {
        self.wait_for(file);
        read_limited(&file.path, &self.limits)
    }

    fn prepare(&self, file: &SaveFile) -> io::Result<bool> {
        self.temporary_for(file)?;
        self.wait_for(file);
        Ok(file.path.metadata().is_ok_and(|metadata| metadata.len() > 0))
    }

    fn replace(&self, file: &SaveFile, contents: &[u8]) -> io::Result<()> {
        let (mut temporary, temporary_path) = self.temporary_for(file)?;
        temporary.write_all(contents)?;
        self.enqueue(Change { path: file.path.clone(), temporary: Some((Arc::new(temporary), temporary_path)) });
        Ok(())
    }

    fn append(&self, file: &SaveFile, length: usize, added: &[u8]) -> io::Result<bool> {
        let queue = self.shared.lock();
        if let Some(change) = queue.changes.iter().rfind(|change| change.path == file.path) {
            return change.temporary.as_ref().map_or(Ok(false), |(file, _)| append_whole(file, length, added));
        }
        drop(queue);
        refuse_links(file)?;
        if !file.path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            return Ok(false);
        }
        append_whole(&File::options().write(true).open(&file.path)?, length, added)
    }

    fn remove(&self, file: &SaveFile) -> io::Result<()> {
        refuse_links(file)?;
        if file.path.exists() {
            self.temporary_for(file)?;
        }
        self.enqueue(Change { path: file.path.clone(), temporary: None });
        Ok(())
    }

    fn set_aside(&self, file: &SaveFile) -> io::Result<PathBuf> {
        self.wait_for(file);
        let mut names = (1..).map(|number| file.path.with_extension(format!("damaged-{number}")));
        let aside = names.find(|name| !name.exists()).unwrap_or_default();
        fs::rename(&file.path, &aside).map(|()| aside)
    }
}

impl Drop for DiskSaves {
    /// Waits for every change to take effect.
    fn drop(&mut self) {
        self.shared.lock().is_closed = true;
        self.shared.has_changed.notify_all();
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

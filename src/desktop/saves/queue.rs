//! Changes to saved data that are on their way to the disk.
//!
//! New contents are already in a temporary file. A thread waits for that to reach the disk, which takes milliseconds,
//! and renames it. A change that fails stays in the queue and is tried again: on Windows, a virus scanner often has the
//! file open for a moment. A removal waits until the writes before it have succeeded.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use tempfile::TempPath;

use crate::{core::storage::reason, desktop::terminal};

/// Saving waits for the disk once this many changes are queued, since each holds a file descriptor.
const MAX_QUEUED: usize = 48;
const RETRY_INTERVAL: Duration = Duration::from_millis(100);
/// A change that has failed for this long is reported, and no longer holds up the end of the program.
const FAILURE_TIMEOUT: Duration = Duration::from_secs(1);

/// The new contents of a file.
pub struct Temporary {
    pub file: Arc<File>,
    pub path: TempPath,
}

struct Change {
    number: u64,
    /// The number of the earliest write that this one stands for.
    position: u64,
    path: PathBuf,
    /// `None` to remove the file.
    temporary: Option<Temporary>,
    first_failure: Option<Instant>,
    /// Set once it has failed for `FAILURE_TIMEOUT`.
    problem: Option<String>,
}

#[derive(Default)]
struct State {
    changes: Vec<Change>,
    next_number: u64,
    /// The change that the thread is waiting for the disk to take.
    syncing: Option<u64>,
    is_closed: bool,
}

#[derive(Default)]
struct SharedCell {
    state: Mutex<State>,
    has_changed: Condvar,
}

pub struct Queue {
    shared: Arc<SharedCell>,
    thread: Option<JoinHandle<()>>,
}

/// Both go through the handle that holds the lock, since on Windows a lock keeps every other handle out.
impl Temporary {
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut file = &*self.file;
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Adds all of the bytes or none.
    pub fn append(&self, added: &[u8]) -> io::Result<()> {
        let mut file = &*self.file;
        let length = file.seek(SeekFrom::End(0))?;
        file.write_all(added).inspect_err(|_| _ = file.set_len(length))
    }
}

impl Change {
    fn apply(&mut self) -> io::Result<()> {
        let Some(temporary) = &mut self.temporary else {
            return match fs::remove_file(&self.path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                outcome => outcome,
            };
        };
        fs::rename(&temporary.path, &self.path)?;
        temporary.path.disable_cleanup(true);
        Ok(())
    }

    fn note_failure(&mut self, error: &io::Error) {
        let first_failure = self.first_failure.get_or_insert_with(Instant::now);
        if first_failure.elapsed() > FAILURE_TIMEOUT && self.problem.is_none() {
            let problem = format!("cannot write {}: {}", self.path.display(), reason(error));
            terminal::warn(format_args!("{problem}; Carom will keep trying"));
            self.problem = Some(problem);
        }
    }

    /// Keeps contents that could not be put in place under another name.
    fn abandon(self) {
        let Some(temporary) = self.temporary else { return };
        let mut names = (1..).map(|number| self.path.with_added_extension(format!("unsaved-{number}")));
        let kept = names.find(|name| !name.exists()).unwrap_or_default();
        let path = self.path.display();
        match temporary.path.persist(&kept) {
            Ok(()) => terminal::warn(format_args!("{path} was not saved; its new contents are in {}", kept.display())),
            Err(_) => terminal::warn(format_args!("{path} was not saved")),
        }
    }
}

impl State {
    fn problem(&self) -> Option<&String> {
        self.changes.iter().find_map(|change| change.problem.as_ref())
    }
}

impl SharedCell {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(&self, must_wait: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        self.has_changed.wait_while(self.lock(), must_wait).unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self) {
        loop {
            let state = self.wait_while(|state| state.changes.is_empty() && !state.is_closed);
            if state.changes.is_empty() {
                return;
            }
            let due: Vec<u64> = state.changes.iter().map(|change| change.number).collect();
            // Only a round that began after the closing is the last, so that everything gets one more try.
            let is_closed = state.is_closed;
            drop(state);
            let mut has_failed = false;
            for number in due {
                has_failed |= !self.attempt(number);
                self.has_changed.notify_all();
            }
            if !has_failed {
                continue;
            }
            let state = self.lock();
            let may_succeed = |change: &Change| change.temporary.is_some() && change.problem.is_none();
            if is_closed && state.problem().is_some() && !state.changes.iter().any(may_succeed) {
                return;
            }
            drop(state);
            std::thread::sleep(RETRY_INTERVAL);
        }
    }

    /// Returns false if it failed.
    fn attempt(&self, number: u64) -> bool {
        let index_in = |state: &State| state.changes.iter().position(|change| change.number == number);
        let mut state = self.lock();
        let Some(index) = index_in(&state) else { return true };
        let file = state.changes[index].temporary.as_ref().map(|temporary| temporary.file.clone());
        if file.is_none() && state.changes.iter().any(|write| write.temporary.is_some() && write.position < number) {
            return true;
        }
        state.syncing = Some(number);
        drop(state);
        let synced = file.map_or(Ok(()), |file| file.sync_data());

        let mut state = self.lock();
        state.syncing = None;
        let Some(index) = index_in(&state) else { return true };
        let Err(error) = synced.and_then(|()| state.changes[index].apply()) else {
            state.changes.remove(index);
            return true;
        };
        // Trying it again later would undo a newer change to the same file.
        if state.changes[index + 1..].iter().any(|later| later.path == state.changes[index].path) {
            state.changes.remove(index);
        } else {
            state.changes[index].note_failure(&error);
        }
        false
    }
}

impl Queue {
    pub fn new() -> Queue {
        let shared = Arc::new(SharedCell::default());
        let theirs = shared.clone();
        Queue { shared, thread: Some(std::thread::spawn(move || theirs.run())) }
    }

    /// Replaces a file, or with `None` removes it. This takes the place of earlier changes to the same file.
    pub fn push(&self, path: PathBuf, temporary: Option<Temporary>) -> io::Result<()> {
        let is_full = |state: &State| state.changes.iter().filter(|change| change.path != path).count() >= MAX_QUEUED;
        let mut state = self.shared.wait_while(|state| is_full(state) && state.problem().is_none());
        if let Some(problem) = state.problem().filter(|_| is_full(&state)) {
            return Err(io::Error::other(format!("earlier saves are still waiting ({problem})")));
        }
        let number = state.next_number;
        let mut change = Change { number, position: number, path, temporary, first_failure: None, problem: None };
        state.next_number += 1;
        // One that has begun may finish, or a game that saves on every frame would never get a save through.
        let syncing = state.syncing;
        let is_outdated = |earlier: &mut Change| {
            earlier.path == change.path && (Some(earlier.number) != syncing || earlier.first_failure.is_some())
        };
        let outdated: Vec<Change> = state.changes.extract_if(.., is_outdated).collect();
        if let Some(earlier) = outdated.iter().find(|earlier| earlier.temporary.is_some()) {
            change.position = earlier.position;
        }
        if let Some(failed) = outdated.iter().find(|earlier| earlier.first_failure.is_some()) {
            change.first_failure = failed.first_failure;
            change.problem.clone_from(&failed.problem);
        }
        state.changes.push(change);
        drop(state);
        self.shared.has_changed.notify_all();
        Ok(())
    }

    /// Calls `work` with the last queued change to a file, if there is one. It is not applied meanwhile.
    pub fn with_pending<R>(&self, path: &Path, work: impl FnOnce(Option<&Temporary>) -> R) -> Option<R> {
        let state = self.shared.lock();
        let change = state.changes.iter().rfind(|change| change.path == path)?;
        Some(work(change.temporary.as_ref()))
    }

    pub fn problem(&self) -> Option<String> {
        self.shared.lock().problem().cloned()
    }
}

impl Drop for Queue {
    /// Waits for every change to take effect, or to time out.
    fn drop(&mut self) {
        self.shared.lock().is_closed = true;
        self.shared.has_changed.notify_all();
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
        for change in self.shared.lock().changes.drain(..) {
            change.abandon();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Queues a write of `new` that a folder is in the way of, and then the removal of `old`.
    fn blocked_rename(folder: &Path) -> Queue {
        fs::create_dir(folder.join("new")).unwrap();
        fs::write(folder.join("old"), "data").unwrap();
        let (mut file, path) = tempfile::NamedTempFile::new_in(folder).unwrap().into_parts();
        file.write_all(b"data").unwrap();
        let queue = Queue::new();
        queue.push(folder.join("new"), Some(Temporary { file: file.into(), path })).unwrap();
        queue.push(folder.join("old"), None).unwrap();
        queue
    }

    #[test]
    fn a_failed_write_is_reported_holds_up_removals_and_is_tried_again() {
        let folder = tempfile::tempdir().unwrap();
        let queue = blocked_rename(folder.path());
        drop(queue.shared.wait_while(|state| state.problem().is_none()));
        assert!(folder.path().join("old").exists());
        fs::remove_dir(folder.path().join("new")).unwrap();
        drop(queue);
        assert_eq!(fs::read(folder.path().join("new")).unwrap(), b"data");
        assert!(!folder.path().join("old").exists());
    }

    #[test]
    fn a_write_that_never_succeeds_is_kept_under_another_name() {
        let folder = tempfile::tempdir().unwrap();
        drop(blocked_rename(folder.path()));
        assert_eq!(["old", "new.unsaved-1"].map(|name| fs::read(folder.path().join(name)).unwrap()), [b"data"; 2]);
    }
}

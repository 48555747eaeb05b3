//! A game's saved data: the values of `carom.save` and the files of `io`.
//!
//! How it works:
//! 1. A run has its own view of the data, which is part of its state, and so goes back in time with it.
//! 2. While the run is live, each change is passed on to a `SaveBackend`, and each load looks there again.
//! 3. What a load finds that the run did not put there is noted in `LoadLog`. A simulation takes it from there, and so
//!    sees the same as the live run did.
//! 4. When a run goes on from the past, `resume` makes the backend match its view.

mod backend;
mod blob;
mod error;
mod session;
mod slot;
#[cfg(test)]
mod tests;

use std::{
    cell::{Ref, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

pub use backend::SaveBackend;
pub use blob::Blob;
pub use error::SaveError;
pub use session::{ExternalChange, LoadLog};
use session::{Replay, Session};
pub use slot::Slot;

use super::FileError;
use crate::core::util::{footprint::Footprint, limits::Limits};

/// Roughly what an entry takes in memory, beyond its contents.
const ENTRY_BYTES: usize = 256;
/// A file that is being rewritten keeps its old contents until it is closed or flushed, or for this many frames.
const REWRITE_FRAMES: u32 = 300;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Live,
    /// Only this run sees a change, and it sees no new ones from outside.
    Simulated,
}

/// A file with changes that the backend has yet to be given.
#[derive(Clone, Copy)]
struct Unflushed {
    frames_to_wait: u32,
    /// Where the changes start, if all are appends.
    appended_from: Option<usize>,
}

/// A clone has its own view, and the same session.
#[derive(Clone)]
pub struct Store {
    session: Rc<RefCell<Session>>,
    limits: Limits,
    /// Each slot that the run has used. `None` if it is empty.
    view: BTreeMap<Slot, Option<Blob>>,
    view_bytes: usize,
    unflushed: BTreeMap<Slot, Unflushed>,
    /// The names of the files that the run has written, by their lower case.
    spellings: BTreeMap<String, String>,
    /// How many loads and writes there have been, which tells a simulation when an external change was noticed.
    operations: u64,
}

fn entry_bytes(contents: &Option<Blob>) -> usize {
    ENTRY_BYTES + contents.as_ref().map_or(0, Blob::len)
}

impl Store {
    pub fn new(backend: Option<Rc<dyn SaveBackend>>, limits: Limits) -> Store {
        Store::of_session(Rc::new(Session { backend, ..Session::default() }.into()), limits)
    }

    fn of_session(session: Rc<RefCell<Session>>, limits: Limits) -> Store {
        Store {
            session,
            limits,
            view: BTreeMap::new(),
            view_bytes: 0,
            unflushed: BTreeMap::new(),
            spellings: BTreeMap::new(),
            operations: 0,
        }
    }

    /// A store that gives what a recording loaded, and leaves the backend alone until `end_replay`.
    pub fn replaying(&self, loads: LoadLog) -> Store {
        let session = Session { backend: self.backend(), replay: Replay::Playing, loads, ..Session::default() };
        Store::of_session(Rc::new(session.into()), self.limits)
    }

    /// From now on the game loads and saves the player's own data.
    pub fn end_replay(&self) {
        let mut session = self.session.borrow_mut();
        if session.replay == Replay::Playing {
            session.replay = Replay::Ended(Default::default());
            session.loads.forget_changes_from(self.operations);
        }
    }

    /// A store for a new run, which has loaded and written nothing.
    pub fn fresh(&self) -> Store {
        Store::new(self.backend(), self.limits)
    }

    /// The store as it was before this run used it.
    pub fn at_start(&self) -> Store {
        Store::of_session(self.session.clone(), self.limits)
    }

    fn backend(&self) -> Option<Rc<dyn SaveBackend>> {
        self.session.borrow().backend.clone()
    }

    /// There is none while a recording plays.
    pub fn active_backend(&self) -> Option<Rc<dyn SaveBackend>> {
        self.session.borrow().active_backend()
    }

    pub fn loads(&self) -> Ref<'_, LoadLog> {
        Ref::map(self.session.borrow(), |session| &session.loads)
    }

    pub fn operations(&self) -> u64 {
        self.operations
    }

    /// For a run that will never be simulated again. A replay keeps those of its recording.
    pub fn forget_external_changes(&self) {
        let mut session = self.session.borrow_mut();
        if session.replay != Replay::Playing {
            session.loads.forget_changes_from(0);
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.session.borrow_mut().warnings)
    }

    /// What the run's view takes, for the memory limit.
    pub fn bytes(&self) -> usize {
        self.view_bytes
    }

    pub fn add_to(&self, footprint: &mut Footprint) {
        footprint.add(ENTRY_BYTES * self.view.len());
        for contents in self.view.values().flatten() {
            contents.add_to(footprint);
        }
    }

    /// Whether a file has changes that the backend has yet to be given.
    pub fn has_open_files(&self) -> bool {
        !self.unflushed.is_empty()
    }

    fn set(&mut self, slot: &Slot, contents: Option<Blob>) {
        self.view_bytes += entry_bytes(&contents);
        if let Some(replaced) = self.view.insert(slot.clone(), contents) {
            self.view_bytes -= entry_bytes(&replaced);
        }
    }

    /// What the run has in a slot, without looking for external changes.
    pub fn peek(&mut self, slot: &Slot) -> Result<Option<Blob>, SaveError> {
        if let Some(contents) = self.view.get(slot) {
            return Ok(contents.clone());
        }
        let mut session = self.session.borrow_mut();
        if session.loads.initial(slot).is_none() && session.backend.is_some() {
            let contents = session.read(slot)?;
            if session.active_backend().is_some() {
                session.note_stored(slot, contents.clone());
            }
            session.loads.add_initial(slot.clone(), contents);
        }
        let contents = session.loads.initial(slot).cloned().flatten();
        drop(session);
        self.set(slot, contents.clone());
        Ok(contents)
    }

    /// What is saved in a slot, by this run or by another copy of the game.
    pub fn load(&mut self, access: Access, slot: &Slot) -> Result<Option<Blob>, SaveError> {
        let operation = self.operations;
        self.operations += 1;
        let was_read_before = self.loads().initial(slot).is_some();
        let mut contents = self.peek(slot)?;
        if let Some(&Unflushed { appended_from, .. }) = self.unflushed.get(slot) {
            // Changes that cannot be passed on yet must not be dropped for the backend's contents.
            if appended_from.is_none() || self.store_file(access, slot).is_err() {
                return Ok(contents);
            }
        }
        let mut session = self.session.borrow_mut();
        if access == Access::Live && was_read_before && session.active_backend().is_some() {
            let latest = session.read(slot)?;
            if latest != contents {
                session.loads.add_change(operation, ExternalChange::between(slot, contents.as_ref(), latest.as_ref()));
                session.note_external(slot, operation, latest);
            }
        }
        if let Some(change) = session.loads.changes().get(&operation).filter(|change| change.slot == *slot) {
            contents = change.apply_to(contents);
            drop(session);
            self.set(slot, contents.clone());
        }
        Ok(contents)
    }

    /// Sets aside a value whose file is whole but whose contents make no sense.
    pub fn discard(&mut self, access: Access, slot: &Slot) {
        if access == Access::Live {
            self.session.borrow_mut().set_aside(slot);
        }
        self.set(slot, None);
    }

    fn check_length(&self, length: usize) -> Result<(), SaveError> {
        if length > self.limits.file_bytes() {
            return Err(SaveError::TooLarge { mebibytes: self.limits.max_file_size });
        }
        Ok(())
    }

    /// Refuses a name that would not be a file of its own on every system.
    fn claim_name(&mut self, slot: &Slot) -> Result<(), SaveError> {
        slot.check_portable()?;
        let Slot::File(name) = slot else { return Ok(()) };
        let other = self.spellings.get(&name.to_lowercase()).filter(|other| *other != name);
        if let Some(other) = other.filter(|other| matches!(self.view.get(&Slot::File((*other).clone())), Some(Some(_))))
        {
            return Err(SaveError::CaseConflict(other.clone()));
        }
        self.spellings.insert(name.to_lowercase(), name.clone());
        Ok(())
    }

    /// Gives the backend a change.
    fn write_to_backend(
        &mut self,
        access: Access,
        slot: &Slot,
        new: Option<&Blob>,
        appended_from: Option<usize>,
    ) -> Result<(), SaveError> {
        let operation = self.operations;
        self.operations += 1;
        if access == Access::Simulated {
            return Ok(());
        }
        let mut session = self.session.borrow_mut();
        session.back_up_after_replay(slot, operation, new)?;
        session.write(slot, new, appended_from)
    }

    /// Replaces what is in the slot, or with `None` removes it. On failure it is as it was.
    pub fn save(&mut self, access: Access, slot: &Slot, contents: Option<&[u8]>) -> Result<(), SaveError> {
        if let Some(contents) = contents {
            self.check_length(contents.len() + backend::HEADER_BYTES)?;
            self.claim_name(slot)?;
        }
        // A rewind may have to bring the old contents back.
        self.peek(slot)?;
        let contents = contents.map(Blob::from);
        self.write_to_backend(access, slot, contents.as_ref(), None)?;
        self.unflushed.remove(slot);
        self.set(slot, contents);
        Ok(())
    }

    /// Gets a file ready for `write`. It starts as `contents`, or with `None` as it is.
    pub fn open(&mut self, access: Access, slot: &Slot, contents: Option<&[u8]>) -> Result<(), SaveError> {
        self.claim_name(slot)?;
        let is_first_use = !self.view.contains_key(slot);
        let old = self.peek(slot)?;
        if old.is_some() && contents.is_none() {
            return Ok(());
        }
        if let Some(backend) =
            self.active_backend().filter(|_| access == Access::Live && (is_first_use || old.is_none()))
        {
            let name = slot.file_name();
            backend.check_writable(&name).map_err(|error| FileError::write(&backend.path_of(&name), error))?;
        }
        let is_rewrite = old.is_some_and(|old| old.len() > 0);
        let frames_to_wait = if is_rewrite { REWRITE_FRAMES } else { 0 };
        let unflushed = self.unflushed.entry(slot.clone()).or_insert(Unflushed { frames_to_wait, appended_from: None });
        unflushed.appended_from = if contents.is_none() { Some(0) } else { None };
        self.set(slot, Some(contents.unwrap_or_default().into()));
        Ok(())
    }

    /// Writes into a file at a position, or with `None` at its end. Returns the position after that.
    pub fn write(&mut self, access: Access, slot: &Slot, at: Option<usize>, bytes: &[u8]) -> Result<usize, SaveError> {
        let is_open = self.peek(slot)?.is_some();
        if !is_open {
            self.open(access, slot, None)?;
        }
        let length = self.peek(slot)?.map_or(0, |contents| contents.len());
        let start = at.filter(|_| is_open).unwrap_or(length);
        let end = start.saturating_add(bytes.len());
        self.check_length(end)?;
        if let Some(Some(contents)) = self.view.get_mut(slot) {
            contents.write(start, bytes);
        }
        self.view_bytes += end.saturating_sub(length);
        let appends = Unflushed { frames_to_wait: 0, appended_from: Some(length) };
        let unflushed = self.unflushed.entry(slot.clone()).or_insert(appends);
        unflushed.appended_from.take_if(|offset| start < *offset);
        Ok(end)
    }

    /// Gives the backend what was appended to a file. A file that is being rewritten follows when the frame ends.
    pub fn flush(&mut self, access: Access, slot: &Slot) -> Result<(), SaveError> {
        let Some(unflushed) = self.unflushed.get_mut(slot) else { return Ok(()) };
        unflushed.frames_to_wait = 0;
        if unflushed.appended_from.is_some() { self.store_file(access, slot) } else { Ok(()) }
    }

    /// Gives the backend a file as it is now. If that fails the script is told, and the file is as it was before.
    pub fn close(&mut self, access: Access, slot: &Slot) -> Result<(), SaveError> {
        let outcome = self.store_file(access, slot);
        if outcome.is_err() {
            self.unflushed.remove(slot);
            let stored = self.session.borrow().stored.get(slot).and_then(|stored| stored.contents.clone());
            self.set(slot, stored);
        }
        outcome
    }

    /// Gives the backend a file's changes. If that fails they stay, to be tried again.
    fn store_file(&mut self, access: Access, slot: &Slot) -> Result<(), SaveError> {
        let Some(&Unflushed { appended_from, .. }) = self.unflushed.get(slot) else { return Ok(()) };
        let contents = self.peek(slot)?;
        self.write_to_backend(access, slot, contents.as_ref(), appended_from)?;
        self.unflushed.remove(slot);
        Ok(())
    }

    /// Gives the backend the files that are due. If the frame failed, a rewrite that it began is probably cut short,
    /// and is dropped.
    pub fn end_frame(&mut self, access: Access, has_failed: bool) -> Result<(), SaveError> {
        if has_failed {
            self.unflushed.retain(|_, unflushed| unflushed.frames_to_wait < REWRITE_FRAMES);
        }
        let mut due = Vec::new();
        for (slot, unflushed) in &mut self.unflushed {
            match unflushed.frames_to_wait.checked_sub(1) {
                Some(fewer) => unflushed.frames_to_wait = fewer,
                None => due.push(slot.clone()),
            }
        }
        let mut outcome = Ok(());
        for slot in &due {
            outcome = outcome.and(self.store_file(access, slot));
        }
        outcome
    }

    /// Gives the backend every file that is still open.
    pub fn close_all(&mut self, access: Access) -> Result<(), SaveError> {
        for unflushed in self.unflushed.values_mut() {
            unflushed.frames_to_wait = 0;
        }
        self.end_frame(access, false)
    }

    /// For a run that goes on from here after it has been further: takes back what it stored in that future. What
    /// another copy of the game has stored stays.
    pub fn resume(&self) {
        let mut session = self.session.borrow_mut();
        if session.replay == Replay::Playing {
            return;
        }
        session.loads.forget_changes_from(self.operations);
        let mut outdated = Vec::new();
        let Session { stored, loads, .. } = &mut *session;
        for (slot, stored) in stored.iter_mut().filter(|(slot, _)| !self.unflushed.contains_key(slot)) {
            let wanted = match &mut stored.external {
                Some((operation, contents)) if *operation >= self.operations => {
                    *operation = self.operations;
                    contents.clone()
                }
                _ => self.view.get(slot).or(loads.initial(slot)).cloned().flatten(),
            };
            if wanted != stored.contents {
                outdated.push((slot.clone(), stored.contents.clone(), wanted));
            }
        }
        // Removals come last, so that a file that was renamed is never under neither name.
        outdated.sort_by_key(|(_, _, wanted)| wanted.is_none());
        for (slot, expected, wanted) in outdated {
            let outcome = match session.read(&slot) {
                Ok(latest) if latest == expected => session.write(&slot, wanted.as_ref(), None),
                other => other.map(drop),
            };
            if let Err(problem) = outcome {
                session.warnings.push(problem.to_string());
                return;
            }
        }
    }
}

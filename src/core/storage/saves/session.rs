//! A run's dealings with its backend. Checkpoints do not copy this, since a rewind cannot take back what was read or
//! stored: every branch of time shares one session.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    rc::Rc,
};

use super::{
    backend::{SaveBackend, VERSION, decode_value, encode_value},
    blob::Blob,
    error::SaveError,
    slot::Slot,
};
use crate::core::storage::{FileError, reason};

/// What another copy of the game did to a slot, as a difference from what this run had in it.
#[derive(Clone, PartialEq, Debug)]
pub struct ExternalChange {
    pub slot: Slot,
    /// How many bytes at the start stay.
    pub kept: usize,
    /// What follows them, or `None` if the file was removed.
    pub added: Option<Vec<u8>>,
}

/// All that came into a run's saved data from outside. A recording holds it.
#[derive(Default)]
pub struct LoadLog {
    /// What each slot held when the run first used it.
    initial: BTreeMap<Slot, Option<Blob>>,
    /// The keys of `initial`, in the order that they were added.
    order: Vec<Slot>,
    /// By the number of the operation that noticed each.
    changes: BTreeMap<u64, ExternalChange>,
    changed_bytes: usize,
}

/// What the backend holds in a slot, as far as this run knows.
#[derive(Default)]
pub struct StoredSlot {
    pub contents: Option<Blob>,
    /// The last contents that someone else put there, with the number of the operation that found them.
    pub external: Option<(u64, Option<Blob>)>,
}

#[derive(Default, PartialEq)]
pub enum Replay {
    #[default]
    None,
    /// The backend is neither read nor written.
    Playing,
    /// The player has taken over. These slots have been backed up.
    Ended(BTreeSet<Slot>),
}

#[derive(Default)]
pub struct Session {
    /// With none, saved data starts empty and lasts as long as the run.
    pub backend: Option<Rc<dyn SaveBackend>>,
    pub replay: Replay,
    pub loads: LoadLog,
    pub stored: BTreeMap<Slot, StoredSlot>,
    /// For the user, who has yet to be shown them.
    pub warnings: Vec<String>,
}

impl ExternalChange {
    pub fn between(slot: &Slot, old: Option<&Blob>, new: Option<&Blob>) -> ExternalChange {
        // Part of a value is of no use to a replay whose own value differs.
        let kept = match (slot, old, new) {
            (Slot::File(_), Some(old), Some(new)) => old.common_prefix(new),
            _ => 0,
        };
        ExternalChange { slot: slot.clone(), kept, added: new.map(|new| new.bytes_from(kept)) }
    }

    pub fn apply_to(&self, old: Option<Blob>) -> Option<Blob> {
        let added = self.added.as_ref()?;
        let mut contents = old.unwrap_or_default();
        contents.resize(self.kept.min(contents.len()));
        contents.write(contents.len(), added);
        Some(contents)
    }
}

impl LoadLog {
    pub fn add_initial(&mut self, slot: Slot, contents: Option<Blob>) {
        if !self.initial.contains_key(&slot) {
            self.order.push(slot.clone());
            self.initial.insert(slot, contents);
        }
    }

    pub fn add_change(&mut self, operation: u64, change: ExternalChange) {
        self.changed_bytes += size_of::<ExternalChange>() + change.added.as_ref().map_or(0, Vec::len);
        self.changes.insert(operation, change);
    }

    pub fn initial(&self, slot: &Slot) -> Option<&Option<Blob>> {
        self.initial.get(slot)
    }

    /// The initial contents of slots, but for the first few.
    pub fn initial_after(&self, count: usize) -> impl Iterator<Item = (&Slot, &Option<Blob>)> {
        self.order.iter().skip(count).map(|slot| (slot, &self.initial[slot]))
    }

    pub fn changes(&self) -> &BTreeMap<u64, ExternalChange> {
        &self.changes
    }

    /// What the changes have taken, in all branches of time.
    pub fn changed_bytes(&self) -> usize {
        self.changed_bytes
    }

    pub fn forget_changes_from(&mut self, operation: u64) {
        self.changes.split_off(&operation);
    }
}

/// Keeps a copy of a slot's file under a name that is free, such as `best.damaged-1`.
fn keep_copy(backend: &dyn SaveBackend, slot: &Slot, label: &str, bytes: &[u8]) -> io::Result<String> {
    let name = slot.file_name();
    let stem = name.strip_suffix(".save").unwrap_or(&name);
    let mut number = 1;
    while backend.read(&format!("{stem}.{label}-{number}"))?.is_some() {
        number += 1;
    }
    let copy = format!("{stem}.{label}-{number}");
    backend.replace(&copy, bytes)?;
    Ok(backend.path_of(&copy).display().to_string())
}

impl Session {
    pub fn active_backend(&self) -> Option<Rc<dyn SaveBackend>> {
        self.backend.clone().filter(|_| self.replay != Replay::Playing)
    }

    /// What the backend holds now. A damaged value is set aside, and one from a newer release is an error.
    pub fn read(&mut self, slot: &Slot) -> Result<Option<Blob>, SaveError> {
        let Some(backend) = self.active_backend() else { return Ok(None) };
        let name = slot.file_name();
        let bytes = backend.read(&name).map_err(|error| FileError::read(&backend.path_of(&name), error))?;
        let Some(bytes) = bytes else { return Ok(None) };
        if let Slot::File(_) = slot {
            return Ok(Some(bytes[..].into()));
        }
        match decode_value(&bytes) {
            Some((VERSION, value)) => Ok(Some(value.into())),
            Some(_) => Err(SaveError::NewerFormat(backend.path_of(&name))),
            None => {
                self.set_aside(slot);
                Ok(None)
            }
        }
    }

    /// Moves a damaged file out of the way.
    pub fn set_aside(&mut self, slot: &Slot) {
        let Some(backend) = self.active_backend() else { return };
        let name = slot.file_name();
        let Ok(Some(bytes)) = backend.read(&name) else { return };
        let moved = keep_copy(&*backend, slot, "damaged", &bytes).and_then(|copy| backend.remove(&name).map(|()| copy));
        let outcome = match moved {
            Ok(copy) => format!("it is kept as {copy}"),
            Err(error) => format!("it is left where it is ({})", reason(&error)),
        };
        self.warnings.push(format!("the save {} is damaged; {outcome}", backend.path_of(&name).display()));
        self.note_stored(slot, None);
    }

    pub fn note_stored(&mut self, slot: &Slot, contents: Option<Blob>) {
        self.stored.entry(slot.clone()).or_default().contents = contents;
    }

    pub fn note_external(&mut self, slot: &Slot, operation: u64, contents: Option<Blob>) {
        self.stored
            .insert(slot.clone(), StoredSlot { contents: contents.clone(), external: Some((operation, contents)) });
    }

    /// Play that goes on from a recording knows nothing of the player's own progress, so what it replaces is kept.
    pub fn back_up_after_replay(&mut self, slot: &Slot, operation: u64, new: Option<&Blob>) -> Result<(), SaveError> {
        let Some(backend) = self.active_backend() else { return Ok(()) };
        if !matches!(&self.replay, Replay::Ended(backed_up) if !backed_up.contains(slot)) {
            return Ok(());
        }
        let old = self.read(slot)?;
        if let Some(old) = old.as_ref().filter(|&old| Some(old) != new) {
            let path = backend.path_of(&slot.file_name());
            let copy = keep_copy(&*backend, slot, "before-replay", &file_bytes(slot, old));
            let copy = copy.map_err(|error| FileError::write(&path, error))?;
            self.warnings.push(format!("play after a replay has changed a save; the old one is kept as {copy}"));
        }
        self.note_external(slot, operation, old);
        if let Replay::Ended(backed_up) = &mut self.replay {
            backed_up.insert(slot.clone());
        }
        Ok(())
    }

    /// Replaces a slot's file, or with `None` removes it. With `appended_from`, only adds the bytes from that offset
    /// on.
    pub fn write(
        &mut self,
        slot: &Slot,
        contents: Option<&Blob>,
        appended_from: Option<usize>,
    ) -> Result<(), SaveError> {
        let Some(backend) = self.active_backend() else { return Ok(()) };
        let name = slot.file_name();
        let outcome = match (contents, appended_from) {
            (None, _) => backend.remove(&name),
            (Some(contents), None) => backend.replace(&name, &file_bytes(slot, contents)),
            (Some(contents), Some(offset)) => backend.append(&name, &contents.bytes_from(offset)),
        };
        outcome.map_err(|error| FileError::write(&backend.path_of(&name), error))?;
        self.note_stored(slot, contents.cloned());
        Ok(())
    }
}

fn file_bytes(slot: &Slot, contents: &Blob) -> Vec<u8> {
    match slot {
        Slot::Value(_) => encode_value(&contents.to_vec()),
        Slot::File(_) => contents.to_vec(),
    }
}

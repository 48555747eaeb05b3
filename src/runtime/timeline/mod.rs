//! The timeline: a run's seeds, and then everything that came into it from outside, in order. Written to a file, it is
//! a recording. Each entry starts with one of the tags below or in `events`, and docs/formats.md has the layout.

mod playback;
mod reader;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, rc::Rc};

pub use playback::Playback;
pub use reader::EntryReader;

use super::events::put_event;
use crate::core::{
    input::{Event, Locale},
    storage::{
        Blob, ExternalChange, FileContents, LoadLog, Slot,
        bytes::{put_bytes, put_compressed, put_count},
    },
};

pub const MAGIC: [u8; 8] = *b"CAROMREC";
const VERSION: u8 = 3;

const CHECKED_FRAME: u8 = 1;
const FRAME: u8 = 2;
const FAILED_FRAME: u8 = 3;
const LOADED_VALUE: u8 = 10;
const LOADED_FILE: u8 = 11;
const RELOAD: u8 = 12;
const EVAL: u8 = 13;
pub const END: u8 = 14;
const REDRAW: u8 = 17;
const EXTERNAL_CHANGE: u8 = 18;
const CONSOLE_LINE: u8 = 19;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Seeds {
    pub seed: u32,
    pub reseeds: bool,
    pub start_time: i64,
    pub locale: Locale,
}

/// How a frame came out, to compare a replay with.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum FrameCheck {
    Checked(u16),
    Unchecked,
    Failed,
}

/// Code that a test ran in its game. With `resumes`, it also ends a pause that an error began.
#[derive(Clone, PartialEq, Debug)]
pub struct Eval {
    pub code: Vec<u8>,
    pub argument: Vec<u8>,
    pub resumes: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Entry {
    Frame(Vec<Event>, FrameCheck),
    Loaded(Slot, Option<Blob>),
    /// With the number of the operation on saved data that noticed it.
    ExternalChange(u64, ExternalChange),
    Reload(FileContents),
    Eval(Eval),
    ConsoleLine(Vec<u8>),
    /// `draw` ran again, with no frame.
    Redraw,
}

pub struct Timeline {
    pub bytes: Vec<u8>,
    /// Tells it from any other timeline. While this is the same, bytes have only been added.
    pub identity: Rc<()>,
    written: WriterState,
}

/// What a timeline holds already, and so does not add again.
#[derive(Clone, Default)]
struct WriterState {
    /// The files whose first version is in.
    known_files: BTreeSet<String>,
    /// How many slots of saved data have their initial contents in.
    loads: usize,
    /// The external changes before this operation are in.
    operations: u64,
}

/// A position in a timeline, between two entries.
#[derive(Clone)]
pub struct Position {
    pub offset: usize,
    written: WriterState,
}

impl Timeline {
    pub fn new(seeds: Seeds) -> Timeline {
        let Seeds { seed, reseeds, start_time, locale } = seeds;
        let bytes = [&MAGIC[..], &[VERSION, reseeds.into()], &seed.to_le_bytes(), &start_time.to_le_bytes(), &locale.0]
            .concat();
        Timeline { bytes, identity: Rc::default(), written: WriterState::default() }
    }

    pub fn end(&self) -> Position {
        Position { offset: self.bytes.len(), written: self.written.clone() }
    }

    /// All that comes before the position.
    pub fn until(&self, position: &Position) -> Timeline {
        Timeline {
            bytes: self.bytes[..position.offset].into(),
            identity: Rc::default(),
            written: position.written.clone(),
        }
    }

    pub fn is_frame_at(&self, position: &Position) -> bool {
        starts_frame(&self.bytes[position.offset..])
    }

    /// Plays from a position up to an offset, which lie that many frames apart. `files` are the game's at the first
    /// position.
    pub fn playback(
        &self,
        seeds: Seeds,
        from: &Position,
        end: usize,
        frames: u64,
        mut files: FileContents,
    ) -> Playback {
        files.retain(|name, _| from.written.known_files.contains(name));
        let bytes = self.bytes[from.offset..end].into();
        Playback::with_reader(seeds, frames, bytes, EntryReader::after_edits(files))
    }

    pub fn add_frame(&mut self, events: &[Event], outcome: FrameCheck) {
        let out = &mut self.bytes;
        for &event in events {
            put_event(out, event);
        }
        match outcome {
            FrameCheck::Checked(checksum) => out.extend([CHECKED_FRAME, checksum as u8, (checksum >> 8) as u8]),
            FrameCheck::Unchecked => out.push(FRAME),
            FrameCheck::Failed => out.push(FAILED_FRAME),
        }
    }

    /// Adds the loads that are not in yet, for a run that has made that many operations on its saved data.
    pub fn add_loads(&mut self, loads: &LoadLog, operations: u64) {
        let out = &mut self.bytes;
        for (slot, contents) in loads.initial_after(self.written.loads) {
            put_slot(out, slot);
            put_compressed(out, contents.as_ref().map(Blob::to_vec).as_deref());
            self.written.loads += 1;
        }
        for (&operation, change) in loads.changes().range(self.written.operations.min(operations)..operations) {
            out.push(EXTERNAL_CHANGE);
            put_count(out, operation);
            put_slot(out, &change.slot);
            put_count(out, change.kept as u64);
            put_compressed(out, change.added.as_deref());
        }
        self.written.operations = operations;
    }

    /// Adds a reload: of each file, only the range that the edit changed.
    pub fn add_reload(&mut self, before: &FileContents, after: &FileContents) {
        let out = &mut self.bytes;
        out.push(RELOAD);
        put_count(out, after.len() as u64);
        for (name, new) in after {
            let old = before.get(name).and_then(Option::as_deref);
            put_bytes(out, name.as_bytes());
            if self.written.known_files.insert(name.clone()) {
                put_compressed(out, old);
            }
            let old = old.unwrap_or_default();
            let new = new.as_deref().unwrap_or_default();
            let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
            put_count(out, head as u64);
            put_count(out, tail as u64);
            put_compressed(out, Some(&new[head..new.len() - tail]));
        }
    }

    pub fn add_redraw(&mut self) {
        self.bytes.push(REDRAW);
    }

    pub fn add_console_line(&mut self, line: &[u8]) {
        self.bytes.push(CONSOLE_LINE);
        put_bytes(&mut self.bytes, line);
    }

    pub fn add_eval(&mut self, eval: &Eval) {
        self.bytes.extend([EVAL, eval.resumes.into()]);
        put_bytes(&mut self.bytes, &eval.code);
        put_bytes(&mut self.bytes, &eval.argument);
    }
}

fn starts_frame(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|tag| {
        !(LOADED_VALUE..=END).contains(tag) && ![REDRAW, EXTERNAL_CHANGE, CONSOLE_LINE].contains(tag)
    })
}

fn put_slot(out: &mut Vec<u8>, slot: &Slot) {
    let (tag, name) = match slot {
        Slot::Value(name) => (LOADED_VALUE, &name[..]),
        Slot::File(name) => (LOADED_FILE, name.as_bytes()),
    };
    out.push(tag);
    put_bytes(out, name);
}

//! The timeline: a run's seeds, and then everything that came into it from outside, in order. Written to a file, it is
//! a recording. Each entry starts with one of the tags below or in `events`, and docs/formats.md has the layout.

use std::{collections::BTreeSet, rc::Rc};

use super::events::{put_event, read_event};
use crate::core::{
    input::{Event, Locale},
    storage::{
        Blob, Contents, ExternalChange, FileContents, LoadLog, Slot,
        bytes::{Reader, put_bytes, put_compressed, put_count},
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
/// In versions 1 and 2, the argument that makes an `EVAL` entry with no code a redraw.
const REDRAW_ARGUMENT: &[u8] = b"draw";
/// In versions 1 and 2, the argument that makes an `EVAL` entry a line of the console.
const CONSOLE_ARGUMENT: &[u8] = b"console";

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
        let reader = EntryReader { latest: files, ..EntryReader::default() };
        Playback { seeds, plays_edits: true, checks_frames: true, frames_left: frames, bytes, reader }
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

/// What a whole timeline holds.
#[derive(Default)]
pub struct Summary {
    pub frames: u64,
    pub loads: LoadLog,
    /// The files that were edited during the run, as they began and as they ended.
    pub first: FileContents,
    pub last: FileContents,
    /// Whether it has edits or console lines.
    pub has_code: bool,
    /// False if it was cut short.
    pub is_whole: bool,
}

/// Reads a timeline for as far as it makes sense.
#[derive(Clone)]
pub struct Playback {
    pub seeds: Seeds,
    /// Whether reloads and a test's code are played, or only the inputs.
    pub plays_edits: bool,
    /// Whether its frames are expected to come out as they were recorded.
    pub checks_frames: bool,
    pub frames_left: u64,
    bytes: Rc<[u8]>,
    reader: EntryReader,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RecordingError {
    #[error("it is not a Carom recording")]
    NotARecording,
    #[error("it was made by a newer version of Carom (format {0}; this one reads up to {VERSION})")]
    Newer(u8),
    #[error("it is cut short before the end of its header")]
    TruncatedHeader,
}

impl Playback {
    pub fn new(bytes: &[u8]) -> Result<Playback, RecordingError> {
        let (seeds, reader) = EntryReader::new(bytes)?;
        let mut playback =
            Playback { seeds, plays_edits: true, checks_frames: true, frames_left: 0, bytes: bytes.into(), reader };
        playback.frames_left = playback.summary().frames;
        Ok(playback)
    }

    pub fn summary(&self) -> Summary {
        let mut rest = self.clone();
        let mut summary = Summary::default();
        while let Some(entry) = rest.next_entry() {
            match entry {
                Entry::Frame(..) => summary.frames += 1,
                Entry::Loaded(slot, contents) => summary.loads.add_initial(slot, contents),
                Entry::ExternalChange(operation, change) => summary.loads.add_change(operation, change),
                Entry::Reload(_) | Entry::Eval(_) | Entry::ConsoleLine(_) => summary.has_code = true,
                Entry::Redraw => {}
            }
        }
        let EntryReader { offset, first, latest } = rest.reader;
        Summary { is_whole: rest.bytes[offset..] == [END], first, last: latest, ..summary }
    }

    /// At the start of the next frame, once that many have been skipped.
    pub fn after(mut self, frames: u64) -> Playback {
        let left = self.frames_left.saturating_sub(frames);
        while self.frames_left > left || !self.is_at_frame() {
            match self.next_entry() {
                Some(Entry::Frame(..)) => self.frames_left -= 1,
                Some(_) => {}
                None => break,
            }
        }
        self
    }

    pub fn is_at_frame(&self) -> bool {
        starts_frame(&self.bytes[self.reader.offset..])
    }

    pub fn next_entry(&mut self) -> Option<Entry> {
        self.reader.next_entry(&self.bytes)
    }
}

/// A place in a timeline's bytes, with what is needed to read on from there.
#[derive(Clone, Default)]
pub struct EntryReader {
    pub offset: usize,
    /// The files that have been edited so far, as they began and as they are now.
    first: FileContents,
    latest: FileContents,
}

impl EntryReader {
    /// Reads a timeline's header.
    pub fn new(bytes: &[u8]) -> Result<(Seeds, EntryReader), RecordingError> {
        let mut reader = Reader(bytes);
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(RecordingError::NotARecording);
        }
        let version = reader.array::<8>().and_then(|_| reader.byte()).ok_or(RecordingError::TruncatedHeader)?;
        match version {
            0 => return Err(RecordingError::NotARecording),
            1..=VERSION => {}
            newer => return Err(RecordingError::Newer(newer)),
        }
        let mut read_seeds = || {
            let reseeds = reader.byte()? != 0;
            let seed = u32::from_le_bytes(reader.array()?);
            let start_time = i64::from_le_bytes(reader.array()?);
            let locale = if version >= 3 { Locale::new(&Locale(reader.array()?).tag()) } else { Locale::default() };
            Some(Seeds { seed, reseeds, start_time, locale })
        };
        let seeds = read_seeds().ok_or(RecordingError::TruncatedHeader)?;
        Ok((seeds, EntryReader { offset: bytes.len() - reader.0.len(), ..EntryReader::default() }))
    }

    /// If the bytes have no whole entry at its place, it stays there.
    pub fn next_entry(&mut self, bytes: &[u8]) -> Option<Entry> {
        let mut reader = Reader(&bytes[self.offset..]);
        let events: Vec<Event> = std::iter::from_fn(|| read_event(&mut reader)).collect();
        let entry = match reader.byte()? {
            CHECKED_FRAME => Entry::Frame(events, FrameCheck::Checked(u16::from_le_bytes(reader.array()?))),
            FRAME => Entry::Frame(events, FrameCheck::Unchecked),
            FAILED_FRAME => Entry::Frame(events, FrameCheck::Failed),
            _ if !events.is_empty() => return None,
            tag @ (LOADED_VALUE | LOADED_FILE) => {
                let slot = read_slot(tag, &mut reader)?;
                Entry::Loaded(slot, reader.compressed()?.as_deref().map(Blob::from))
            }
            EXTERNAL_CHANGE => {
                let operation = reader.count()?;
                let slot = read_slot(reader.byte()?, &mut reader)?;
                let kept = reader.count()?.try_into().ok()?;
                Entry::ExternalChange(operation, ExternalChange { slot, kept, added: reader.compressed()? })
            }
            REDRAW => Entry::Redraw,
            CONSOLE_LINE => Entry::ConsoleLine(reader.bytes()?.into()),
            RELOAD => Entry::Reload(self.read_reload(&mut reader)?),
            EVAL => read_eval(&mut reader)?,
            _ => return None,
        };
        self.offset = bytes.len() - reader.0.len();
        Some(entry)
    }

    fn read_reload(&mut self, reader: &mut Reader) -> Option<FileContents> {
        let mut first = FileContents::new();
        let mut changes = FileContents::new();
        for _ in 0..reader.count()? {
            let name = reader.text()?;
            if !self.latest.contains_key(&name) {
                first.insert(name.clone(), contents(reader)?);
            }
            let old = self.latest.get(&name).or(first.get(&name))?.as_deref().unwrap_or_default();
            let (head, rest) = old.split_at_checked(reader.count()?.try_into().ok()?)?;
            let tail = &rest[rest.len().checked_sub(reader.count()?.try_into().ok()?)?..];
            changes.insert(name, Some([head, &reader.compressed()??, tail].concat().into()));
        }
        self.first.extend(first);
        self.latest.extend(changes.clone());
        Some(changes)
    }
}

fn read_eval(reader: &mut Reader) -> Option<Entry> {
    let resumes = reader.byte()? != 0;
    let code = reader.bytes()?.into();
    let eval = Eval { resumes, code, argument: reader.bytes()?.into() };
    Some(if eval.code.is_empty() && eval.argument == REDRAW_ARGUMENT {
        Entry::Redraw
    } else if eval.argument == CONSOLE_ARGUMENT {
        Entry::ConsoleLine(eval.code)
    } else {
        Entry::Eval(eval)
    })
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

fn read_slot(tag: u8, reader: &mut Reader) -> Option<Slot> {
    match tag {
        LOADED_VALUE => Some(Slot::Value(reader.bytes()?.into())),
        LOADED_FILE => Some(Slot::File(reader.text()?)),
        _ => None,
    }
}

fn contents(reader: &mut Reader) -> Option<Option<Contents>> {
    Some(reader.compressed()?.map(Contents::from))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::input::Device;
    use crate::core::math::rng::Generator;

    const SEEDS: Seeds =
        Seeds { seed: 7, reseeds: true, start_time: -5, locale: Locale(*b"pt-BR\0\0\0\0\0\0\0\0\0\0\0") };

    fn version(text: &str) -> FileContents {
        [("a.lua".to_owned(), Some(text.as_bytes().into()))].into()
    }

    fn sample() -> (Vec<u8>, Vec<Entry>) {
        let mut events = vec![Event::Button(3, true), Event::Mouse(-4.0, 0.25), Event::Text('é'), Event::Axis(1, -0.3)];
        events.extend([
            Event::Touch(700, 1.0, 2.0),
            Event::TouchEnd(700),
            Event::Device(Device::Touch),
            Event::Pad(1, true),
        ]);
        let slot = Slot::Value(b"best".into());
        let value = Some(Blob::from(&b"42"[..]));
        let change = ExternalChange { slot: Slot::File("log".into()), kept: 300, added: Some(b"more".into()) };
        let mut loads = LoadLog::default();
        loads.add_initial(slot.clone(), value.clone());
        loads.add_change(4, change.clone());
        let eval = Eval { code: b"x = 1".into(), argument: Vec::new(), resumes: true };
        let mut timeline = Timeline::new(SEEDS);
        timeline.add_loads(&loads, 4);
        timeline.add_loads(&loads, 5);
        timeline.add_frame(&events, FrameCheck::Checked(0xbeef));
        timeline.add_reload(&version("speed = 1 + 1"), &version("speed = 1 + 1 + 1"));
        timeline.add_frame(&[Event::Wheel(1.0)], FrameCheck::Failed);
        timeline.add_reload(&version("speed = 1 + 1 + 1"), &version("s = 1"));
        timeline.add_eval(&eval);
        timeline.add_redraw();
        timeline.add_console_line(b"hero.x");
        let entries = vec![
            Entry::Loaded(slot, value),
            Entry::ExternalChange(4, change),
            Entry::Frame(events, FrameCheck::Checked(0xbeef)),
            Entry::Reload(version("speed = 1 + 1 + 1")),
            Entry::Frame(vec![Event::Wheel(1.0)], FrameCheck::Failed),
            Entry::Reload(version("s = 1")),
            Entry::Eval(eval),
            Entry::Redraw,
            Entry::ConsoleLine(b"hero.x".into()),
        ];
        ([timeline.bytes, vec![END]].concat(), entries)
    }

    fn entries_of(mut playback: Playback) -> Vec<Entry> {
        std::iter::from_fn(|| playback.next_entry()).collect()
    }

    #[test]
    fn every_kind_of_entry_comes_back() {
        let (bytes, entries) = sample();
        let playback = Playback::new(&bytes).unwrap();
        let summary = playback.summary();
        assert_eq!((playback.seeds, summary.frames, summary.is_whole), (SEEDS, 2, true));
        assert_eq!((summary.first, summary.last), (version("speed = 1 + 1"), version("s = 1")));
        assert_eq!(entries_of(playback), entries);
    }

    #[test]
    fn a_recording_cut_anywhere_gives_its_first_entries() {
        let (bytes, entries) = sample();
        for length in 0..bytes.len() {
            match Playback::new(&bytes[..length]) {
                Ok(playback) => assert!(!playback.summary().is_whole && entries.starts_with(&entries_of(playback))),
                Err(error) => assert_eq!((error, length < 38), (RecordingError::TruncatedHeader, true)),
            }
        }
    }

    #[test]
    fn a_damaged_recording_is_refused_or_read_in_part() {
        let (bytes, _) = sample();
        let mut random = Generator::sfc32(1);
        let mut refused = 0;
        for _ in 0..50_000 {
            let mut damaged = bytes.clone();
            for _ in 0..3 {
                damaged[random.int(0.0, bytes.len() as f64 - 1.0) as usize] = random.int(0.0, 255.0) as u8;
            }
            match Playback::new(&damaged) {
                Ok(playback) => {
                    // What lies wholly before the first damaged byte is read as it was.
                    let first_damage = bytes.iter().zip(&damaged).take_while(|(a, b)| a == b).count();
                    let intact = Playback::new(&bytes[..first_damage]).map(entries_of).unwrap_or_default();
                    assert!(entries_of(playback).starts_with(&intact));
                }
                Err(_) => refused += 1,
            }
        }
        assert!((1..25_000).contains(&refused));
    }

    #[test]
    fn an_hour_of_busy_keyboard_play_takes_under_a_megabyte() {
        let mut timeline = Timeline::new(SEEDS);
        for frame in 0..60 * 3600 {
            let events = [Event::Button(3, frame % 6 == 0), Event::Text('d')];
            timeline.add_frame(if frame % 3 == 0 { &events } else { &[] }, FrameCheck::Checked(frame as u16));
        }
        assert!(timeline.bytes.len() < 1_000_000, "{}", timeline.bytes.len());
    }
}

//! A timeline that is being played, with the frames that are left of it.

use std::rc::Rc;

use super::{END, Entry, EntryReader, Seeds, reader::RecordingError, starts_frame};
use crate::core::storage::{FileContents, LoadLog};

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

impl Playback {
    pub fn new(bytes: &[u8]) -> Result<Playback, RecordingError> {
        let (seeds, reader) = EntryReader::new(bytes)?;
        let mut playback = Playback::with_reader(seeds, 0, bytes.into(), reader);
        playback.frames_left = playback.summary().frames;
        Ok(playback)
    }

    pub(super) fn with_reader(seeds: Seeds, frames_left: u64, bytes: Rc<[u8]>, reader: EntryReader) -> Playback {
        Playback { seeds, plays_edits: true, checks_frames: true, frames_left, bytes, reader }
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

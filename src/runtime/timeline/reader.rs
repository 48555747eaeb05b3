//! Decodes a timeline's header and entries, in every version of the format.

use super::{
    CHECKED_FRAME, CONSOLE_LINE, EVAL, EXTERNAL_CHANGE, Entry, Eval, FAILED_FRAME, FRAME, FrameCheck, LOADED_FILE,
    LOADED_VALUE, MAGIC, REDRAW, RELOAD, Seeds, VERSION,
};
use crate::{
    core::{
        input::{Event, Locale},
        storage::{Blob, Contents, ExternalChange, FileContents, Slot, bytes::Reader},
    },
    runtime::events::read_event,
};

/// In versions 1 and 2, the argument that makes an `EVAL` entry with no code a redraw.
const REDRAW_ARGUMENT: &[u8] = b"draw";
/// In versions 1 and 2, the argument that makes an `EVAL` entry a line of the console.
const CONSOLE_ARGUMENT: &[u8] = b"console";

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RecordingError {
    #[error("it is not a Carom recording")]
    NotARecording,
    #[error("it was made by a newer version of Carom (format {0}; this one reads up to {VERSION})")]
    Newer(u8),
    #[error("it is cut short before the end of its header")]
    TruncatedHeader,
}

/// A place in a timeline's bytes, with what is needed to read on from there.
#[derive(Clone, Default)]
pub struct EntryReader {
    pub offset: usize,
    /// The files that have been edited so far, as they began and as they are now.
    pub(super) first: FileContents,
    pub(super) latest: FileContents,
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

    /// For bytes with no header, that follow edits to these files.
    pub(super) fn after_edits(latest: FileContents) -> EntryReader {
        EntryReader { latest, ..EntryReader::default() }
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

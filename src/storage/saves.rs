//! A game's saved data: the values of `carom.save` and the files of `io`. A run keeps its own copy in memory, and
//! passes each change on to a `SaveStore`, if it has one.
//!
//! A value's file is `CAROMSAV`, a version byte, an XXH3 hash of the rest, and the value's bytes.

use std::{
    cell::{Ref, RefCell},
    collections::BTreeMap,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    rc::Rc,
};

use xxhash_rust::xxh3::xxh3_64;

use super::{Contents, bytes::Reader, cannot_write, normalized, reason, safe_name};
use crate::limits::Limits;

const MAGIC: [u8; 8] = *b"CAROMSAV";
const VERSION: u8 = 1;
const HEADER_BYTES: usize = 17;
/// Roughly what an entry takes in memory, beyond its contents.
const ENTRY_BYTES: usize = 256;
/// A file that is being rewritten keeps its old contents until it is closed or flushed, or for this many frames.
const REWRITE_FRAMES: u32 = 300;

/// The name that something is saved under.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Slot {
    /// Written by `carom.save`.
    Value(Vec<u8>),
    /// Written through `io`, as it is.
    File(String),
}

/// One file of a game's saved data.
pub struct SaveFile {
    /// The folder of all that game's saved data.
    pub folder: PathBuf,
    pub path: PathBuf,
}

/// Where saved data lasts between runs. Each change is whole or nothing, and changes take effect in order.
pub trait SaveStore {
    fn folder(&self, title: &str) -> PathBuf;
    fn read(&self, file: &SaveFile) -> io::Result<Vec<u8>>;
    /// Fails if the file could not be written. Returns whether it has contents now.
    fn prepare(&self, file: &SaveFile) -> io::Result<bool>;
    fn replace(&self, file: &SaveFile, contents: &[u8]) -> io::Result<()>;
    /// Returns false, and does nothing, unless the file is `length` bytes long.
    fn append(&self, file: &SaveFile, length: usize, added: &[u8]) -> io::Result<bool>;
    fn remove(&self, file: &SaveFile) -> io::Result<()>;
    /// Moves a damaged file out of the way, and returns where to.
    fn set_aside(&self, file: &SaveFile) -> io::Result<PathBuf>;
}

/// What came from outside the run, in the order that it was first asked for.
pub type Loaded = Vec<(Slot, Option<Contents>)>;

#[derive(Clone, Default)]
struct Entry {
    /// `None` if it was removed.
    contents: Option<Rc<Vec<u8>>>,
    /// How much of the start of `contents` the store is known to hold, with nothing after it.
    stored: Option<usize>,
}

/// What a run has saved.
#[derive(Clone, Default)]
struct Written {
    entries: BTreeMap<Slot, Entry>,
    /// The files that the store has yet to be given, each with the frames that it may still wait.
    waiting: BTreeMap<Slot, u32>,
    bytes: usize,
}

/// How a run may use its store at some moment.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub title: &'a str,
    /// Where else to look for what is not under `title`.
    pub earlier_title: Option<&'a str>,
    /// If not, only this run sees a change.
    pub may_write: bool,
}

/// A clone has its own copy of what the run has written.
#[derive(Clone)]
pub struct Store {
    /// With none, saved data starts empty and lasts as long as the run.
    lasting: Option<Rc<dyn SaveStore>>,
    limits: Limits,
    /// Re-simulation shares it, to load what the run loaded.
    loaded: Rc<RefCell<Loaded>>,
    written: Written,
    /// For the user, who has yet to be shown them.
    warnings: Vec<String>,
}

fn sealed(value: &[u8]) -> Vec<u8> {
    [&MAGIC[..], &[VERSION], &xxh3_64(value).to_le_bytes(), value].concat()
}

/// The version and the value, unless the file is damaged.
fn unsealed(file: &[u8]) -> Option<(u8, &[u8])> {
    let mut reader = Reader(file);
    let version = reader.array().filter(|magic| *magic == MAGIC).and_then(|_| reader.byte())?;
    let is_whole = reader.array() == Some(xxh3_64(reader.0).to_le_bytes());
    (is_whole && version > 0).then_some((version, reader.0))
}

fn file_of(store: &dyn SaveStore, title: &str, slot: &Slot) -> SaveFile {
    let folder = store.folder(title);
    let path = match slot {
        Slot::Value(name) => folder.join(safe_name(name) + ".save"),
        Slot::File(name) => folder.join(name),
    };
    SaveFile { folder, path }
}

impl Entry {
    fn length(&self) -> usize {
        self.contents.as_ref().map_or(0, |contents| contents.len())
    }
}

impl Written {
    fn insert(&mut self, slot: Slot, contents: Option<Vec<u8>>, stored: Option<usize>) {
        let entry = Entry { contents: contents.map(Rc::new), stored };
        self.bytes += ENTRY_BYTES + entry.length();
        if let Some(replaced) = self.entries.insert(slot, entry) {
            self.bytes -= ENTRY_BYTES + replaced.length();
        }
    }
}

impl Store {
    pub fn new(lasting: Option<Rc<dyn SaveStore>>, limits: Limits) -> Store {
        Store { lasting, limits, loaded: Rc::default(), written: Written::default(), warnings: Vec::new() }
    }

    /// A store that gives what a recording loaded, and nothing else.
    pub fn of_recording(loaded: Loaded, limits: Limits) -> Store {
        Store { loaded: Rc::new(loaded.into()), ..Store::new(None, limits) }
    }

    /// A store for a new run, which has loaded and written nothing.
    pub fn afresh(&self) -> Store {
        Store::new(self.lasting.clone(), self.limits)
    }

    /// The store as it was before this run wrote anything. What either loads, both have loaded.
    pub fn at_start(&self) -> Store {
        Store { loaded: self.loaded.clone(), ..self.afresh() }
    }

    /// For a run that has gone back in time, whose store may hold what it wrote later.
    pub fn forget_what_is_stored(&mut self) {
        self.written.entries.values_mut().for_each(|entry| entry.stored = None);
    }

    pub fn loaded(&self) -> Ref<'_, Loaded> {
        self.loaded.borrow()
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Whether games of these two titles have their data in different places.
    pub fn keeps_apart(&self, title: &str, other: &str) -> bool {
        self.lasting.as_ref().is_some_and(|store| store.folder(title) != store.folder(other))
    }

    /// What the run's own copy takes, for the memory limit.
    pub fn bytes(&self) -> usize {
        self.written.bytes
    }

    /// Whether a file has changes that the store has yet to be given.
    pub fn has_open_files(&self) -> bool {
        !self.written.waiting.is_empty()
    }

    /// The slot for a path that `io` was given, if it lies in the save folder.
    pub fn file_slot(&self, title: &str, path: &str) -> Option<Slot> {
        let folder = self.lasting.as_ref().map(|store| store.folder(title));
        let inside = folder.and_then(|folder| Path::new(path).strip_prefix(folder).ok()?.to_str());
        let name = normalized(inside.unwrap_or(path));
        let is_inside = name.split('/').all(|part| !["", ".."].contains(&part)) && !name.contains([':', '\0']);
        is_inside.then_some(Slot::File(name))
    }

    /// Calls `take` with what is saved in the slot, if anything is.
    pub fn load<R>(&mut self, access: Access, slot: &Slot, take: impl FnOnce(&[u8]) -> R) -> Result<Option<R>, String> {
        if let Some(entry) = self.written.entries.get(slot) {
            return Ok(entry.contents.as_ref().map(|contents| take(contents)));
        }
        if let Some((_, contents)) = self.loaded.borrow().iter().find(|(known, _)| known == slot) {
            return Ok(contents.as_deref().map(take));
        }
        let Some(store) = self.lasting.clone() else { return Ok(None) };
        let mut contents = self.read(&*store, access.title, slot)?;
        if let (None, Some(title)) = (&contents, access.earlier_title) {
            contents = self.read(&*store, title, slot)?;
        }
        let taken = contents.as_deref().map(take);
        self.loaded.borrow_mut().push((slot.clone(), contents));
        Ok(taken)
    }

    fn read(&mut self, store: &dyn SaveStore, title: &str, slot: &Slot) -> Result<Option<Contents>, String> {
        let file = file_of(store, title, slot);
        let bytes = match store.read(&file) {
            Ok(bytes) => bytes,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            Err(error) => return Err(format!("cannot read {}: {}", file.path.display(), reason(&error))),
        };
        match (slot, unsealed(&bytes)) {
            (Slot::File(_), _) => Ok(Some(bytes.into())),
            (_, Some((VERSION, value))) => Ok(Some(value.into())),
            (_, Some(_)) => Err(format!("{} was saved by a newer version of Carom", file.path.display())),
            (_, None) => {
                self.set_aside(store, &file);
                Ok(None)
            }
        }
    }

    fn set_aside(&mut self, store: &dyn SaveStore, file: &SaveFile) {
        let fate = match store.set_aside(file) {
            Ok(aside) => format!("it is kept as {}", aside.display()),
            Err(error) if error.kind() == ErrorKind::NotFound => return,
            Err(error) => format!("it is left where it is ({})", reason(&error)),
        };
        self.warnings.push(format!("the save {} is damaged; {fate}", file.path.display()));
    }

    /// Sets aside a value whose file is whole but whose contents make no sense.
    pub fn discard(&mut self, access: Access, slot: Slot) {
        if let Some(store) = self.lasting.clone().filter(|_| access.may_write) {
            self.set_aside(&*store, &file_of(&*store, access.title, &slot));
        }
        self.written.insert(slot, None, None);
    }

    fn check_length(&self, length: usize) -> Result<(), String> {
        if length > self.limits.file_bytes() {
            return Err(format!("it would be past the limit of {} MiB (--max-file-size)", self.limits.max_file_size));
        }
        Ok(())
    }

    /// Replaces what is in the slot, or with `None` removes it. On failure it is as it was.
    pub fn save(&mut self, access: Access, slot: Slot, contents: Option<Vec<u8>>) -> Result<(), String> {
        let length = contents.as_ref().map(Vec::len);
        self.check_length(length.unwrap_or(0) + HEADER_BYTES)?;
        let store = self.lasting.clone().filter(|_| access.may_write);
        if let Some(store) = &store {
            let known = self.written.entries.get(&slot);
            if known.is_some_and(|known| known.stored == length && known.contents.as_deref() == contents.as_ref())
                && length.is_some()
            {
                return Ok(());
            }
            // Reading refuses a newer version's value, and sets a damaged one aside.
            if known.is_none() && matches!(slot, Slot::Value(_)) {
                self.read(&**store, access.title, &slot)?;
            }
            let file = file_of(&**store, access.title, &slot);
            let outcome = match (&slot, &contents) {
                (_, None) => store.remove(&file),
                (Slot::File(_), Some(contents)) => store.replace(&file, contents),
                (Slot::Value(_), Some(value)) => store.replace(&file, &sealed(value)),
            };
            outcome.map_err(|error| cannot_write(&file.path, &error))?;
        }
        self.written.waiting.remove(&slot);
        self.written.insert(slot, contents, store.and(length));
        Ok(())
    }

    /// Gets a file ready for `write`. It starts as `contents`, or with `None` as the run has it or else empty.
    pub fn open(&mut self, access: Access, slot: Slot, contents: Option<Vec<u8>>) -> Result<(), String> {
        let known = self.written.entries.get(&slot).filter(|entry| entry.contents.is_some());
        let mut has_contents = known.is_some_and(|entry| entry.length() > 0);
        if known.is_some() && contents.is_none() {
            return Ok(());
        }
        if let (None, Some(store)) = (known, self.lasting.as_ref().filter(|_| access.may_write)) {
            let file = file_of(&**store, access.title, &slot);
            has_contents = store.prepare(&file).map_err(|error| cannot_write(&file.path, &error))?;
        }
        let is_rewrite = contents.is_some() && has_contents;
        let loaded = if contents.is_none() { self.load(access, &slot, <[u8]>::to_vec)? } else { None };
        let stored = loaded.as_ref().map(Vec::len).filter(|_| access.may_write);
        self.written.waiting.entry(slot.clone()).or_insert(if is_rewrite { REWRITE_FRAMES } else { 0 });
        self.written.insert(slot, Some(contents.or(loaded).unwrap_or_default()), stored);
        Ok(())
    }

    /// Writes into a file at a position, or with `None` at its end. Returns the position after that.
    pub fn write(&mut self, access: Access, slot: Slot, at: Option<usize>, bytes: &[u8]) -> Result<usize, String> {
        let is_open = self.written.entries.get(&slot).is_some_and(|entry| entry.contents.is_some());
        if !is_open {
            self.open(access, slot.clone(), None)?;
        }
        let length = self.written.entries[&slot].length();
        let start = at.filter(|_| is_open).unwrap_or(length);
        let end = start.saturating_add(bytes.len());
        self.check_length(end)?;
        let entry = self.written.entries.get_mut(&slot).expect("it was opened");
        let contents = Rc::make_mut(entry.contents.get_or_insert_default());
        contents.resize(length.max(end), 0);
        contents[start..end].copy_from_slice(bytes);
        entry.stored.take_if(|stored| start < *stored);
        self.written.bytes += end.saturating_sub(length);
        self.written.waiting.entry(slot).or_insert(0);
        Ok(end)
    }

    /// Gives the store what was appended to a file. A file that is being rewritten follows when the frame ends.
    pub fn flush(&mut self, access: Access, slot: &Slot) -> Result<(), String> {
        if self.written.entries.get(slot).is_some_and(|entry| entry.stored.is_some()) {
            return self.close(access, slot);
        }
        if let Some(frames) = self.written.waiting.get_mut(slot) {
            *frames = 0;
        }
        Ok(())
    }

    /// Gives the store a file as it is now.
    pub fn close(&mut self, access: Access, slot: &Slot) -> Result<(), String> {
        let entry = self.written.waiting.remove(slot).and_then(|_| self.written.entries.get_mut(slot));
        let Some(Entry { contents: Some(contents), stored }) = entry else { return Ok(()) };
        let Some(store) = self.lasting.as_ref().filter(|_| access.may_write) else {
            *stored = None;
            return Ok(());
        };
        let file = file_of(&**store, access.title, slot);
        let appended = stored.map_or(Ok(false), |length| store.append(&file, length, &contents[length..]));
        let outcome = appended.and_then(|is_done| if is_done { Ok(()) } else { store.replace(&file, contents) });
        outcome.map_err(|error| cannot_write(&file.path, &error))?;
        *stored = Some(contents.len());
        Ok(())
    }

    /// Gives the store the files that are due. If the frame failed, a rewrite that it began is probably cut short, and
    /// is dropped.
    pub fn end_frame(&mut self, access: Access, has_failed: bool) -> Result<(), String> {
        self.written.waiting.retain(|_, frames| !has_failed || *frames < REWRITE_FRAMES);
        let mut due = Vec::new();
        for (slot, frames) in &mut self.written.waiting {
            match frames.checked_sub(1) {
                Some(fewer) => *frames = fewer,
                None => due.push(slot.clone()),
            }
        }
        due.iter().map(|slot| self.close(access, slot)).fold(Ok(()), Result::and)
    }

    /// Gives the store every file that is still open.
    pub fn close_all(&mut self, access: Access) -> Result<(), String> {
        self.written.waiting.values_mut().for_each(|frames| *frames = 0);
        self.end_frame(access, false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Holds a damaged file, and lets nothing be changed.
    struct ReadOnly;

    fn refusal<T>() -> io::Result<T> {
        Err(ErrorKind::PermissionDenied.into())
    }

    impl SaveStore for ReadOnly {
        fn folder(&self, title: &str) -> PathBuf {
            title.into()
        }
        fn read(&self, _: &SaveFile) -> io::Result<Vec<u8>> {
            Ok(b"damaged".into())
        }
        fn prepare(&self, _: &SaveFile) -> io::Result<bool> {
            refusal()
        }
        fn replace(&self, _: &SaveFile, _: &[u8]) -> io::Result<()> {
            refusal()
        }
        fn append(&self, _: &SaveFile, _: usize, _: &[u8]) -> io::Result<bool> {
            refusal()
        }
        fn remove(&self, _: &SaveFile) -> io::Result<()> {
            refusal()
        }
        fn set_aside(&self, _: &SaveFile) -> io::Result<PathBuf> {
            refusal()
        }
    }

    #[test]
    fn a_damaged_value_that_cannot_be_moved_is_a_warning_and_no_value() {
        let mut store = Store::new(Some(Rc::new(ReadOnly)), Limits::default());
        let access = Access { title: "game", earlier_title: None, may_write: true };
        assert_eq!(store.load(access, &Slot::Value(b"best".into()), <[u8]>::len), Ok(None));
        assert!(store.warnings[0].ends_with("is damaged; it is left where it is (permission denied)"));
    }
}

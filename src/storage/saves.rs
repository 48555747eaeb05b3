//! What a game saves. A save file is `CAROMSAV`, a version byte, an XXH3 hash of the rest, and the value's bytes.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    io::ErrorKind,
    path::{Path, PathBuf},
    rc::Rc,
};

use xxhash_rust::xxh3::xxh3_64;

use super::{
    Contents, bytes::Reader, cannot_write, files::weight, normalized, read_limited, reason, safe_name, write_atomically,
};
use crate::limits::Limits;

const MAGIC: [u8; 8] = *b"CAROMSAV";
const VERSION: u8 = 1;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Slot {
    /// Written by `carom.save`.
    Value(Vec<u8>),
    /// Written through `io`, as it is.
    File(String),
}

/// Where saves are kept.
#[derive(Clone, Default)]
pub enum Vault {
    #[default]
    Memory,
    /// The user's data folder, under the game's title.
    User,
    Folder(PathBuf),
}

/// What came from outside the run, in the order that it was first asked for.
pub type Loaded = Vec<(Slot, Option<Contents>)>;

#[derive(Clone)]
pub struct Store {
    pub vault: Vault,
    limits: Limits,
    pub loaded: Rc<RefCell<Loaded>>,
    /// What this run has saved.
    pub written: BTreeMap<Slot, Option<Contents>>,
    /// What `written` takes, for the memory limit.
    pub bytes: usize,
}

impl Vault {
    pub fn folder(&self, title: &str) -> Option<PathBuf> {
        match self {
            Vault::Memory => None,
            Vault::User => {
                Some(directories::BaseDirs::new()?.data_dir().join("carom").join(safe_name(title.as_bytes())))
            }
            Vault::Folder(folder) => Some(folder.clone()),
        }
    }
}

impl Slot {
    fn path_in(&self, folder: &Path) -> PathBuf {
        match self {
            Slot::Value(name) => folder.join(safe_name(name) + ".save"),
            Slot::File(name) => folder.join(name),
        }
    }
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

impl Store {
    pub fn new(vault: Vault, limits: Limits) -> Store {
        Store { vault, limits, loaded: Rc::default(), written: BTreeMap::new(), bytes: 0 }
    }

    /// The slot for a path that `io` was given, if it lies in the save folder.
    pub fn file_slot(&self, title: &str, path: &str) -> Option<Slot> {
        let inside = self.vault.folder(title).and_then(|folder| Path::new(path).strip_prefix(folder).ok()?.to_str());
        let name = normalized(inside.unwrap_or(path));
        let is_inside = name.split('/').all(|part| !["", ".."].contains(&part)) && !name.contains([':', '\0']);
        is_inside.then_some(Slot::File(name))
    }

    pub fn load(&self, title: &str, slot: &Slot) -> Result<Option<Contents>, String> {
        let known = || self.loaded.borrow().iter().find(|(known, _)| known == slot).map(|(_, value)| value.clone());
        if let Some(value) = self.written.get(slot).cloned().or_else(known) {
            return Ok(value);
        }
        let Some(folder) = self.vault.folder(title) else { return Ok(None) };
        let value = self.read(slot, &slot.path_in(&folder))?;
        self.loaded.borrow_mut().push((slot.clone(), value.clone()));
        Ok(value)
    }

    fn read(&self, slot: &Slot, path: &Path) -> Result<Option<Contents>, String> {
        let file = match read_limited(path, &self.limits) {
            Ok(file) => file,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            Err(error) => return Err(format!("cannot read {}: {}", path.display(), reason(&error))),
        };
        match (slot, unsealed(&file)) {
            (Slot::File(_), _) => Ok(Some(file.into())),
            (_, Some((VERSION, value))) => Ok(Some(value.into())),
            (_, Some(_)) => Err(format!("{} was saved by a newer version of Carom", path.display())),
            (_, None) => set_aside(path).map(|()| None),
        }
    }

    /// For a value whose file is whole but whose contents make no sense.
    pub fn discard(&mut self, title: &str, slot: Slot) -> Result<(), String> {
        let path = self.vault.folder(title).map(|folder| slot.path_in(&folder));
        self.written.insert(slot, None);
        path.filter(|path| path.exists()).map_or(Ok(()), |path| set_aside(&path))
    }

    /// `None` removes the slot. Without `to_disk`, only this run sees the change.
    pub fn save(&mut self, title: &str, slot: Slot, value: Option<&[u8]>, to_disk: bool) -> Result<(), String> {
        if value.is_some_and(|value| value.len() + sealed(&[]).len() > self.limits.file_bytes()) {
            return Err(format!("the value is past the limit of {} MiB (--max-file-size)", self.limits.max_file_size));
        }
        if let Some(folder) = self.vault.folder(title).filter(|_| to_disk) {
            let path = slot.path_in(&folder);
            if path.ancestors().skip(1).take_while(|&inner| inner != folder).any(Path::is_symlink) {
                return Err(format!("{} leads out of the save folder", path.display()));
            }
            let outcome = match (value, self.read(&slot, &path)?) {
                (value, stored) if value == stored.as_deref() => Ok(()),
                (None, _) => std::fs::remove_file(&path),
                (Some(value), _) if matches!(slot, Slot::File(_)) => write_atomically(&path, value),
                (Some(value), _) => write_atomically(&path, &sealed(value)),
            };
            outcome.map_err(|error| cannot_write(&path, &error))?;
        }
        let value = value.map(Contents::from);
        let added = weight(&value);
        self.bytes = (self.bytes + added).saturating_sub(self.written.insert(slot, value).as_ref().map_or(0, weight));
        Ok(())
    }
}

fn set_aside(path: &Path) -> Result<(), String> {
    let mut names = (1..).map(|number| path.with_extension(format!("damaged-{number}")));
    let aside = names.find(|name| !name.exists()).unwrap_or_default();
    std::fs::rename(path, &aside)
        .map_err(|error| format!("{} is damaged, and cannot be moved: {}", path.display(), reason(&error)))?;
    eprintln!("warning: the save {} is damaged; it is kept as {}", path.display(), aside.display());
    Ok(())
}

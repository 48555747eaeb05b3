//! A game's files. Each is read once and then held, so that the game sees it change only through a reload. The list of
//! a folder's names is held in the same way, as a file whose name ends in a slash.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    ffi::{OsStr, OsString},
    io,
    path::{Component, Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use super::{Project, project::is_hidden, reason};
use crate::core::{
    machine::Machine,
    util::{limits::Limits, suggest::did_you_mean},
};

pub type Contents = Arc<[u8]>;

/// Files by their names from the game's folder; `None` for one that was asked for and not there.
pub type FileContents = BTreeMap<String, Option<Contents>>;

#[derive(Clone)]
pub enum Origin {
    Folder(PathBuf, Project),
    Pack(Arc<FileContents>),
}

/// A clone has its own copy of the reloads so far.
#[derive(Clone)]
pub struct Files {
    origin: Origin,
    machine: &'static dyn Machine,
    limits: Limits,
    /// What each file held when first read. Re-simulation shares it, to start from the same files.
    first: Rc<RefCell<FileContents>>,
    first_bytes: Rc<Cell<usize>>,
    /// What reloads have changed since.
    changed: FileContents,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read {name:?}: {why}")]
pub struct Missing {
    pub name: String,
    pub why: String,
}

/// The path with forward slashes, and without `.` or needless `..`.
pub fn normalized(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for (index, part) in path.split(['/', '\\']).enumerate() {
        match part {
            "." => {}
            "" if index > 0 => {}
            ".." if parts.last().is_some_and(|last| !["", ".."].contains(last)) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Whether a held name stands for the list of a folder's names.
pub fn is_listing(name: &str) -> bool {
    name.ends_with('/')
}

/// The contents of such a list: the names in order, each followed by a slash. What editors leave behind is left out.
pub fn listing_of(names: impl IntoIterator<Item = OsString>) -> Vec<u8> {
    let names = names.into_iter().map(|name| name.to_string_lossy().into_owned());
    let listed: BTreeSet<String> = names.filter(|name| !is_hidden(name.as_ref()) && !is_backup(name)).collect();
    listed.into_iter().flat_map(|name| (name + "/").into_bytes()).collect()
}

pub fn is_backup(name: &str) -> bool {
    ["~", ".bak", ".orig", ".swp", ".swo", ".tmp", "#"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

/// Roughly what an entry takes, with its name.
fn weight(contents: &Option<Contents>) -> usize {
    256 + contents.as_ref().map_or(0, |contents| contents.len())
}

/// Splits a text before its first colon that a digit follows.
fn split_at_line(text: &str) -> Option<(&str, &str)> {
    let starts_line = |(at, _): &(usize, &str)| text[at + 1..].starts_with(|next: char| next.is_ascii_digit());
    Some(text.split_at(text.match_indices(':').find(starts_line)?.0))
}

impl Files {
    pub fn new(origin: Origin, machine: &'static dyn Machine, limits: Limits) -> Files {
        Files {
            origin,
            machine,
            limits,
            first: Rc::default(),
            first_bytes: Rc::default(),
            changed: FileContents::new(),
        }
    }

    /// The same files as they were before any reload. What either reads for the first time, both then hold.
    pub fn at_start(&self) -> Files {
        let fresh = Files::new(self.origin.clone(), self.machine, self.limits);
        Files { first: self.first.clone(), first_bytes: self.first_bytes.clone(), ..fresh }
    }

    /// A clone that has these changes too.
    pub fn with_changes(&self, changes: &FileContents) -> Files {
        let mut files = self.clone();
        files.changed.extend(changes.clone());
        files
    }

    /// Files that share nothing with these, and start as these are after the changes.
    pub fn fresh(&self, changes: &FileContents) -> Files {
        let files = Files::new(self.origin.clone(), self.machine, self.limits);
        let versions: FileContents = self.held().into_iter().chain(changes.clone()).collect();
        for (name, contents) in versions.into_iter().filter(|(_, contents)| contents.is_some()) {
            files.preset(&name, contents);
        }
        files
    }

    /// Makes `name` read as this from the start.
    pub fn preset(&self, name: &str, contents: Option<Contents>) {
        let added = weight(&contents);
        let replaced = self.first.borrow_mut().insert(name.to_owned(), contents);
        self.first_bytes.set(self.bytes() + added - replaced.as_ref().map_or(0, weight));
    }

    /// What is held, for the memory limit.
    pub fn bytes(&self) -> usize {
        self.first_bytes.get()
    }

    /// A packed game has none.
    pub fn project(&self) -> Option<&Project> {
        match &self.origin {
            Origin::Folder(_, project) => Some(project),
            Origin::Pack(_) => None,
        }
    }

    /// Where a file is, as the user would write it from where the command was started.
    pub fn path_of(&self, name: &str) -> PathBuf {
        match &self.origin {
            Origin::Folder(folder, _) if folder != Path::new(".") => folder.join(name),
            _ => name.into(),
        }
    }

    /// The held file and the line that a text such as `lib.lua:3: oops` starts with. Lua cuts a long name short.
    pub fn line_of(&self, text: &str) -> Option<(String, usize)> {
        let (file, rest) = split_at_line(text)?;
        let tail = file.strip_prefix("...");
        let name = self.held().into_keys().find(|name| name == file || tail.is_some_and(|it| name.ends_with(it)))?;
        Some((name, rest[1..].split(':').next()?.parse().ok()?))
    }

    /// Such a text, with the file's whole path in place of the name that Lua knows it by.
    pub fn with_whole_path(&self, text: &str) -> String {
        match self.line_of(text).zip(split_at_line(text)) {
            Some(((name, _), (_, rest))) => format!("{}{rest}", self.path_of(&name).display()),
            None => text.into(),
        }
    }

    /// The file as it is now, whatever is held.
    pub fn fetch(&self, name: &str) -> io::Result<Contents> {
        match &self.origin {
            Origin::Folder(_, project) => {
                let path = self.path_of(name);
                project.check(&path).map_err(io::Error::other)?;
                if self.is_in_wrong_case(name) {
                    return Err(io::ErrorKind::NotFound.into());
                }
                if is_listing(name) {
                    return Ok(listing_of(self.machine.list_folder(&path).ok_or(io::ErrorKind::NotFound)?).into());
                }
                self.machine.read_file(&path, &self.limits).map(Contents::from)
            }
            Origin::Pack(files) if is_listing(name) => {
                let within = files.keys().filter_map(|file| file.strip_prefix(name.trim_start_matches("./")));
                let names: Vec<OsString> = within.filter_map(|rest| rest.split('/').next()).map(Into::into).collect();
                if names.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(listing_of(names).into()) }
            }
            Origin::Pack(files) => files.get(name).cloned().flatten().ok_or(io::ErrorKind::NotFound.into()),
        }
    }

    /// Whether the name leads to a file only because this disk ignores letter case, as a pack and other systems do not.
    pub fn is_in_wrong_case(&self, name: &str) -> bool {
        let other = if name == name.to_uppercase() { name.to_lowercase() } else { name.to_uppercase() };
        // Most such disks tell the true spelling here, which saves listing the folders.
        let is_in_doubt = self.machine.real_path(&self.path_of(&other)).is_some_and(|real| !real.ends_with(name));
        let is_misspelt = |path: &Path| {
            let Some((folder, part)) = path.parent().zip(path.file_name()) else { return false };
            let names = self.listing(folder);
            let lowered = |name: &OsStr| name.to_string_lossy().to_lowercase();
            !names.iter().any(|name| name == part) && names.iter().any(|name| lowered(name) == lowered(part))
        };
        is_in_doubt && Path::new(name).ancestors().any(is_misspelt)
    }

    /// The names in one of the game's folders.
    fn listing(&self, folder: &Path) -> Vec<OsString> {
        self.machine.list_folder(&self.path_of(&folder.join(".").to_string_lossy())).unwrap_or_default()
    }

    pub fn try_read(&self, name: &str) -> Option<Contents> {
        if let Some(changed) = self.changed.get(name) {
            return changed.clone();
        }
        if !self.first.borrow().contains_key(name) {
            self.preset(name, self.fetch(name).ok());
        }
        self.first.borrow()[name].clone()
    }

    pub fn read(&self, path: &str) -> Result<Contents, Missing> {
        let name = normalized(path);
        self.try_read(&name).ok_or_else(|| Missing { why: self.why_missing(&name), name: path.to_owned() })
    }

    /// The sorted names of the files and the folders in a folder.
    pub fn read_folder(&self, path: &str) -> Result<Vec<String>, Missing> {
        let folder = normalized(path);
        let name = if folder.is_empty() { "./".into() } else { format!("{}/", folder.trim_end_matches('/')) };
        let Some(listing) = self.try_read(&name) else {
            let error = self.fetch(&name).err().filter(|error| error.kind() != io::ErrorKind::NotFound);
            return Err(Missing { name: path.into(), why: error.as_ref().map_or("no such folder".into(), reason) });
        };
        Ok(String::from_utf8_lossy(&listing).split_terminator('/').map(String::from).collect())
    }

    pub fn why_missing(&self, name: &str) -> String {
        match self.fetch(name) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => reason(&error),
            _ => format!("no such file{}", self.advice_for_absent(name)),
        }
    }

    /// If a file does not exist, what to add to the message, which may be nothing. `None` if it exists but cannot be
    /// read.
    pub fn absent_file_hint(&self, name: &str) -> Option<String> {
        match self.fetch(name) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => None,
            _ => Some(self.advice_for_absent(name)),
        }
    }

    fn advice_for_absent(&self, name: &str) -> String {
        let suggestion = did_you_mean(name, self.names_near(name));
        if self.project().is_some() {
            return suggestion;
        }
        format!(" in the packed game (to pack it, add the line !{name} to .caromignore){suggestion}")
    }

    /// The files in a folder. Each name is from the game's folder.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let name_in_folder = |name: &str| normalized(&Path::new(folder).join(name).to_string_lossy());
        let mut names = self.names_near(&name_in_folder("file"));
        names.retain(|name| *name == name_in_folder(name.rsplit('/').next().unwrap_or_default()));
        names
    }

    /// The files in the folder that `name` points into, found whatever the letter case.
    fn names_near(&self, name: &str) -> Vec<String> {
        if let Origin::Pack(files) = &self.origin {
            return files.keys().cloned().collect();
        }
        let mut folder = PathBuf::new();
        for part in Path::new(name).parent().into_iter().flat_map(Path::components) {
            let names = if matches!(part, Component::Normal(_)) { self.listing(&folder) } else { Vec::new() };
            let alike = names.into_iter().find(|name| name.eq_ignore_ascii_case(part));
            folder.push(alike.as_deref().unwrap_or(part.as_os_str()));
        }
        if self.project().is_some_and(|project| project.check(&self.path_of(&folder.to_string_lossy())).is_err()) {
            return Vec::new();
        }
        let visible = self.listing(&folder).into_iter().filter(|name| !is_hidden(name.as_ref()));
        visible.map(|name| normalized(&folder.join(name).to_string_lossy())).collect()
    }

    /// Every file that the game has asked for, as the game has it.
    pub fn held(&self) -> FileContents {
        let mut held = self.first.borrow().clone();
        held.extend(self.changed.clone());
        held
    }

    pub fn count(&self) -> usize {
        self.first.borrow().len()
    }

    /// How many of the held files a reload has changed.
    pub fn edited_count(&self) -> usize {
        self.changed.len()
    }

    /// The held files that now differ. One that has gone is no change: it is most likely on its way back.
    pub fn changes(&self) -> FileContents {
        let differing = |(name, held): (String, Option<Contents>)| {
            let now = self.fetch(&name).ok().filter(|now| Some(now) != held.as_ref())?;
            Some((name, Some(now)))
        };
        self.held().into_iter().filter_map(differing).collect()
    }
}

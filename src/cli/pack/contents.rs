//! Which files are packed.
//!
//! 1. A game that is a folder's `main.lua` starts from that folder's files, and any other game from its one file.
//! 2. `.caromignore` can add more, and the game is started once, to see what it reads.
//! 3. Each packed script, map and font is searched for the names of other files, until no more turn up.
//!
//! Steps 2 and 3 never bring in a file that is hidden or ignored. If the game asks for one by name, packing stops.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use walkdir::WalkDir;

use super::{
    page::is_page,
    rules::{Decision, IGNORE_FILE, Rules},
};
use crate::{
    core::{
        storage::{Contents, FileContents, FileError, Files, Project, is_absolute, is_backup, is_listing, normalized},
        tilemap::tiled::find_project,
        util::limits::Limits,
    },
    desktop::{
        disk::read_limited,
        packed::{is_bundle, is_packed_executable},
    },
    script::syntax::references::{self, Reference},
    testing::is_suite,
};

pub struct Selection {
    pub included: FileContents,
    /// Each with the reason. A folder's name ends in a slash.
    pub left_out: BTreeMap<String, &'static str>,
}

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error(transparent)]
    Unreadable(#[from] FileError),
    #[error(
        "{asker} {name}, which is {why}, so it cannot be packed. If everyone who gets the game may see that file, add \
         the line !{name} to {IGNORE_FILE}"
    )]
    Excluded { asker: String, name: String, why: &'static str },
    #[error(
        "the game reads {0} by its absolute path, which no player has, so it cannot be packed. Copy the file into the \
         game's folder, and read it from there"
    )]
    Absolute(String),
}

/// Which of a folder's files a walk takes.
#[derive(Clone, Copy, PartialEq)]
enum Walk<'a> {
    /// Those whose path from the folder starts with the text.
    StartingWith(&'a str),
    OnlyAdded,
}

struct Selector<'a> {
    files: &'a Files,
    /// What the game could read without `--trust`.
    project: &'a Project,
    main: &'a str,
    limits: Limits,
    rules: Rules,
    selection: Selection,
    /// Included files that have yet to be searched for names.
    unsearched: Vec<String>,
    followed: BTreeSet<Reference>,
}

/// Whether `carom pack` wrote this file or bundle.
pub fn is_packed(path: &Path) -> bool {
    if path.is_dir() { is_bundle(path) } else { path.is_file() && (is_page(path) || is_packed_executable(path)) }
}

/// Why a file or a folder is no part of a game, unless the game asks for it.
fn why_not_part_of_a_game(path: &Path, is_folder: bool) -> Option<&'static str> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_test = if is_folder { name == "snapshots" } else { is_suite(path) };
    if is_packed(path) {
        Some("a packed game")
    } else if is_folder && path.join("CACHEDIR.TAG").exists() {
        Some("a build folder")
    } else if is_test {
        Some("a test")
    } else if !is_folder && name.ends_with(".rec") {
        Some("a recording")
    } else {
        is_backup(&name).then_some("a backup")
    }
}

/// `files` are those of the game once it has started.
pub fn select(files: &Files, project: &Project, main: &str, limits: Limits) -> Result<Selection, SelectionError> {
    let mut selector = Selector {
        files,
        project,
        main,
        limits,
        rules: Rules::read(&files.path_of("."))?,
        selection: Selection { included: FileContents::new(), left_out: BTreeMap::new() },
        unsearched: Vec::new(),
        followed: BTreeSet::new(),
    };
    for (name, contents) in files.held() {
        let Some(contents) = contents else { continue };
        if is_absolute(&name) {
            return Err(SelectionError::Absolute(name));
        }
        if is_listing(&name) {
            // Listing the game's own folder, or one above it, is no reason to publish all that is in there.
            if !references::is_too_broad(&normalized(&name)) {
                selector.walk(&normalized(&name), Walk::StartingWith(""))?;
            }
            continue;
        }
        if name != main {
            selector.refuse_if_excluded(&name, "as it starts, the game reads")?;
        }
        selector.include(name, contents);
    }
    selector.walk("", if main == "main.lua" { Walk::StartingWith("") } else { Walk::OnlyAdded })?;
    while let Some(name) = selector.unsearched.pop() {
        selector.search(&name)?;
    }
    let Selection { included, left_out } = &mut selector.selection;
    left_out.retain(|name, _| !included.contains_key(name));
    for (name, why) in left_out.iter_mut().filter(|(name, _)| name.ends_with('/')) {
        if included.range(name.clone()..).next().is_some_and(|(file, _)| file.starts_with(name)) {
            *why = "all but the files above";
        }
    }
    Ok(selector.selection)
}

impl Selector<'_> {
    fn include(&mut self, name: String, contents: Contents) {
        if !self.selection.included.contains_key(&name) {
            self.unsearched.push(name.clone());
            self.selection.included.insert(name, Some(contents));
        }
    }

    fn read_and_include(&mut self, name: String) -> Result<(), FileError> {
        if !self.selection.included.contains_key(&name) {
            let path = self.files.path_of(&name);
            let bytes = read_limited(&path, &self.limits);
            self.include(name, bytes.map_err(|error| FileError::read(&path, error))?.into());
        }
        Ok(())
    }

    fn refuse_if_excluded(&self, name: &str, asker: &str) -> Result<(), SelectionError> {
        match self.rules.decide(name, false)? {
            Decision::Excluded(why) => Err(SelectionError::Excluded { asker: asker.into(), name: name.into(), why }),
            _ => Ok(()),
        }
    }

    fn is_outside(&self, name: &str) -> bool {
        self.project.is_outside(&self.files.path_of(name))
    }

    fn is_file(&self, name: &str) -> bool {
        self.exists(name) && self.files.path_of(name).is_file()
    }

    fn search(&mut self, name: &str) -> Result<(), SelectionError> {
        let contents = self.selection.included[name].clone().unwrap_or_default();
        if name.ends_with(".lua") || name == self.main {
            for reference in references::in_script(&contents) {
                if !self.followed.contains(&reference) {
                    self.follow(&reference, name)?;
                    self.followed.insert(reference);
                }
            }
        }
        let is_map = [".tmx", ".tmj", ".json"].iter().any(|extension| name.to_lowercase().ends_with(extension));
        let tiled_project = if is_map { find_project(name, self.files) } else { None };
        for other in references::in_asset(name, &contents).into_iter().chain(tiled_project) {
            if self.is_file(&other)
                && !self.is_outside(&other)
                && !matches!(self.rules.decide(&other, false)?, Decision::Excluded(_))
            {
                self.read_and_include(other)?;
            }
        }
        Ok(())
    }

    /// The letter case must be right, even on a disk that ignores it.
    fn exists(&self, name: &str) -> bool {
        self.files.path_of(name).exists() && !self.files.is_in_wrong_case(name)
    }

    fn follow(&mut self, reference: &Reference, script: &str) -> Result<(), SelectionError> {
        let names: Vec<&String> = reference.names.iter().filter(|name| self.exists(name)).collect();
        if names.is_empty() {
            for (folder, start) in &reference.prefixes {
                if self.exists(folder) && self.files.path_of(folder).is_dir() && !self.is_outside(folder) {
                    self.walk(folder, Walk::StartingWith(start))?;
                }
            }
        }
        for name in names {
            let path = self.files.path_of(name);
            if self.selection.included.contains_key(name) {
                continue;
            }
            if self.is_outside(name) {
                self.selection.left_out.insert(name.clone(), "outside the project; --allow adds it");
            } else if path.is_dir() {
                self.walk(name, Walk::StartingWith(""))?;
            } else if path.is_file() && !is_packed(&path) {
                self.refuse_if_excluded(name, &format!("{script} names"))?;
                self.read_and_include(name.clone())?;
            }
        }
        Ok(())
    }

    fn why_left_out(
        &self,
        name: &str,
        is_folder: bool,
        depth: usize,
        walk: Walk,
    ) -> Result<Option<&'static str>, FileError> {
        if self.is_outside(name) {
            return Ok(Some("a link out of the project"));
        }
        let path = self.files.path_of(name);
        Ok(match self.rules.decide(name, is_folder)? {
            Decision::Excluded(why) => Some(why),
            Decision::Added => is_packed(&path).then_some("a packed game"),
            Decision::Neutral if walk == Walk::OnlyAdded => Some("not named by the game"),
            Decision::Neutral if depth == 0 => None,
            Decision::Neutral => why_not_part_of_a_game(&path, is_folder),
        })
    }

    fn walk(&mut self, folder: &str, walk: Walk) -> Result<(), FileError> {
        let top = self.files.path_of(&format!("./{folder}"));
        let mut entries = WalkDir::new(&top).follow_links(true).min_depth(usize::from(folder.is_empty())).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                // A link that leads nowhere or in a circle, or a folder that the game has no need of.
                Err(error) if error.path().is_some_and(Path::is_symlink) || walk == Walk::OnlyAdded => continue,
                Err(error) => {
                    let path = error.path().unwrap_or(&top).to_owned();
                    return Err(FileError::Read(path, error.into()));
                }
            };
            let below = entry.path().strip_prefix(&top).unwrap_or(entry.path()).to_string_lossy();
            let name = normalized(&format!("./{folder}/{below}"));
            let is_folder = entry.file_type().is_dir();
            let is_wanted =
                !matches!(walk, Walk::StartingWith(start) if entry.depth() > 0 && !below.starts_with(start));
            let why = if is_wanted { self.why_left_out(&name, is_folder, entry.depth(), walk)? } else { None };
            if is_folder && (!is_wanted || why.is_some()) {
                entries.skip_current_dir();
            }
            if let Some(why) = why {
                self.leave_out(name, is_folder, why)?;
            } else if is_wanted && entry.file_type().is_file() {
                self.read_and_include(name)?;
            }
        }
        Ok(())
    }

    fn leave_out(&mut self, name: String, is_folder: bool, why: &'static str) -> Result<(), FileError> {
        if !is_folder {
            self.selection.left_out.insert(name, why);
            return Ok(());
        }
        if self.rules.can_add_files() && !self.is_outside(&name) && !name.ends_with(".git") {
            self.add_files_below(&name)?;
        }
        self.selection.left_out.insert(name + "/", why);
        Ok(())
    }

    /// Finds what `.caromignore` adds within a folder that is left out.
    fn add_files_below(&mut self, folder: &str) -> Result<(), FileError> {
        let top = self.files.path_of(folder);
        for entry in WalkDir::new(&top).into_iter().flatten().filter(|entry| entry.path().is_file()) {
            let below = entry.path().strip_prefix(&top).unwrap_or(entry.path());
            let name = normalized(&format!("{folder}/{}", below.display()));
            if self.rules.decide(&name, false)? == Decision::Added
                && !self.is_outside(&name)
                && !is_packed(entry.path())
            {
                self.read_and_include(name)?;
            }
        }
        Ok(())
    }
}

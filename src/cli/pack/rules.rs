//! What `.gitignore` and `.caromignore` say about a game's files.
//!
//! Both have git's patterns. `.caromignore` lies in the game's folder and has the last word, and its `!pattern` lines
//! add files. A `.gitignore` counts in any folder from the root of the project down, whether or not there is a
//! repository.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    rc::Rc,
};

use ignore::{
    Match,
    gitignore::{Gitignore, GitignoreBuilder},
};

use crate::{
    core::{
        storage::{FileError, is_hidden, normalized, plain_text, repository_of},
        util::limits::Limits,
    },
    desktop::{Desktop, disk::read_limited},
};

pub const IGNORE_FILE: &str = ".caromignore";

#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    /// No rule names it.
    Neutral,
    /// A `!pattern` in `.caromignore` names it.
    Added,
    /// With the reason.
    Excluded(&'static str),
}

pub struct Rules {
    /// The real paths of the game's folder and of its project.
    folder: PathBuf,
    root: PathBuf,
    caromignore: Gitignore,
    /// By the folder that each lies in.
    gitignores: RefCell<BTreeMap<PathBuf, Rc<Gitignore>>>,
}

fn read_patterns(path: &Path) -> Result<Gitignore, FileError> {
    let text = match read_limited(path, &Limits::default()) {
        Ok(bytes) => plain_text(&bytes),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
        Err(error) => return Err(FileError::read(path, error)),
    };
    let mut patterns = GitignoreBuilder::new(".");
    for (line, number) in String::from_utf8_lossy(&text).lines().zip(1..) {
        patterns.add_line(None, line).map_err(|error| FileError::BadLine {
            path: path.into(),
            line: number,
            problem: error.to_string(),
        })?;
    }
    patterns.build().map_err(|error| FileError::read(path, io::Error::other(error)))
}

/// The folders on the way to a name, and then the name, each with whether it is a folder.
fn steps_to(name: &str, is_folder: bool) -> impl Iterator<Item = (&str, bool)> {
    let folders = name.match_indices('/').map(|(end, _)| &name[..end]).filter(|folder| !folder.ends_with(".."));
    folders.map(|folder| (folder, true)).chain([(name, is_folder)])
}

impl Rules {
    pub fn read(folder: &Path) -> Result<Rules, FileError> {
        let caromignore = read_patterns(&folder.join(IGNORE_FILE))?;
        let folder = folder.canonicalize().map_err(|error| FileError::read(folder, error))?;
        let root = repository_of(&Desktop, &folder).unwrap_or_else(|| folder.clone());
        Ok(Rules { folder, root, caromignore, gitignores: RefCell::default() })
    }

    pub fn can_add_files(&self) -> bool {
        self.caromignore.num_whitelists() > 0
    }

    /// Judges a name from the game's folder. A link is judged by its target too.
    pub fn decide(&self, name: &str, is_folder: bool) -> Result<Decision, FileError> {
        let decision = self.decide_name(name, is_folder)?;
        let real = self.folder.join(name).canonicalize().ok();
        match real.and_then(|real| self.name_in_project(&real)).filter(|target| target != name) {
            Some(target) if !matches!(decision, Decision::Excluded(_)) => match self.decide_name(&target, is_folder)? {
                Decision::Neutral => Ok(decision),
                of_target => Ok(of_target),
            },
            _ => Ok(decision),
        }
    }

    /// The name from the game's folder of a real path in the project.
    fn name_in_project(&self, real: &Path) -> Option<String> {
        let mut ancestors = self.folder.ancestors().take_while(|ancestor| ancestor.starts_with(&self.root)).enumerate();
        let (levels, below) =
            ancestors.find_map(|(levels, ancestor)| Some((levels, real.strip_prefix(ancestor).ok()?)))?;
        Some(normalized(&format!("{}{}", "../".repeat(levels), below.display())))
    }

    fn decide_name(&self, name: &str, is_folder: bool) -> Result<Decision, FileError> {
        let mut is_added = false;
        let mut is_still_hidden = false;
        for (step, is_folder) in steps_to(name, is_folder) {
            is_still_hidden |= step.rsplit('/').next().is_some_and(|part| is_hidden(part.as_ref()));
            match self.caromignore.matched(step, is_folder) {
                // As in git, nothing brings back a file whose folder is left out.
                Match::Ignore(_) => return Ok(Decision::Excluded("named in .caromignore")),
                Match::Whitelist(pattern) => {
                    is_added = true;
                    // A pattern such as `!*` does not mean `.env`.
                    is_still_hidden &= !is_hidden(pattern.original().trim_start_matches('!').as_ref());
                }
                Match::None => {}
            }
        }
        if is_still_hidden {
            Ok(Decision::Excluded("hidden"))
        } else if is_added {
            Ok(Decision::Added)
        } else if self.is_ignored_by_git(name, is_folder)? {
            Ok(Decision::Excluded("named in .gitignore"))
        } else {
            Ok(Decision::Neutral)
        }
    }

    /// Only the part of the way that the name spells out is matched, so a game in an ignored folder can be packed.
    fn is_ignored_by_git(&self, name: &str, is_folder: bool) -> Result<bool, FileError> {
        for (step, is_folder) in steps_to(name, is_folder) {
            let levels_up = step.split('/').take_while(|part| *part == "..").count();
            let Some(start) = self.folder.ancestors().nth(levels_up) else { continue };
            let path = start.join(step.trim_start_matches("../"));
            // The nearest file that has a pattern for it decides.
            for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root)) {
                match self.gitignore_in(folder)?.matched(path.strip_prefix(folder).unwrap_or(&path), is_folder) {
                    Match::Ignore(_) => return Ok(true),
                    Match::Whitelist(_) => break,
                    Match::None => {}
                }
            }
        }
        Ok(false)
    }

    fn gitignore_in(&self, folder: &Path) -> Result<Rc<Gitignore>, FileError> {
        if let Some(known) = self.gitignores.borrow().get(folder) {
            return Ok(known.clone());
        }
        let patterns = Rc::new(read_patterns(&folder.join(".gitignore"))?);
        self.gitignores.borrow_mut().insert(folder.into(), patterns.clone());
        Ok(patterns)
    }
}

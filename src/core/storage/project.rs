//! Which files a game may read: those of its project, and those that the user has allowed.
//!
//! The project is the game's folder, or the git repository that holds it. A path is judged by where it really leads,
//! so a link cannot reach outside. The answer does not depend on whether the file exists.

use std::path::{Component, Path, PathBuf};

use crate::core::machine::Machine;

/// What the user has granted on the command line.
#[derive(Clone, Default)]
pub struct Permissions {
    /// Lifts the whole sandbox.
    pub trust: bool,
    /// Files and folders that may be read besides the project.
    pub allowed: Vec<PathBuf>,
    /// Lets a trusted game run the edits and console lines of a recording.
    pub runs_recorded_code: bool,
}

#[derive(Clone)]
pub struct Project {
    machine: &'static dyn Machine,
    /// Real paths. Each may be read, with everything below it that is not hidden.
    roots: Vec<PathBuf>,
    is_unrestricted: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum AccessDenied {
    #[error("it is outside the game's project; to let the game read it, add --allow {}", .0.display())]
    Outside(PathBuf),
    #[error("it is a hidden file; to let the game read it, add --allow {}", .0.display())]
    Hidden(PathBuf),
}

/// Whether the name of the file, or of a folder on the way to it, starts with a dot.
pub fn is_hidden(path: &Path) -> bool {
    path.components().any(|part| matches!(part, Component::Normal(name) if name.as_encoded_bytes().starts_with(b".")))
}

/// The git repository that holds a real path. A repository of the whole home folder is nobody's game.
pub fn repository_of(machine: &dyn Machine, folder: &Path) -> Option<PathBuf> {
    let repository = folder.ancestors().find(|ancestor| machine.real_path(&ancestor.join(".git")).is_some())?;
    let home = machine.home_folder().and_then(|home| machine.real_path(&home));
    let holds_home = home.is_some_and(|home| home.starts_with(repository));
    if holds_home { None } else { Some(repository.into()) }
}

impl Project {
    /// The project of a game in this folder.
    pub fn new(machine: &'static dyn Machine, folder: &Path, permissions: &Permissions) -> Project {
        let mut project = Project { machine, roots: Vec::new(), is_unrestricted: permissions.trust };
        if let Some(folder) = machine.real_path(folder) {
            project.roots.extend(repository_of(machine, &folder));
            project.roots.push(folder);
        }
        for path in &permissions.allowed {
            project.allow(path);
        }
        project
    }

    pub fn allow(&mut self, path: &Path) {
        self.roots.extend(self.machine.real_path(path));
    }

    /// Where a path leads. The part of it that does not exist is taken as it is written.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        for ancestor in path.ancestors() {
            let existing = if ancestor.as_os_str().is_empty() { Path::new(".") } else { ancestor };
            let Some(mut real) = self.machine.real_path(existing) else { continue };
            for part in path.strip_prefix(ancestor).ok()?.components() {
                match part {
                    Component::ParentDir => _ = real.pop(),
                    _ => real.push(part),
                }
            }
            return Some(real);
        }
        None
    }

    pub fn is_outside(&self, path: &Path) -> bool {
        matches!(self.check(path), Err(AccessDenied::Outside(_)))
    }

    pub fn check(&self, path: &Path) -> Result<(), AccessDenied> {
        if self.is_unrestricted {
            return Ok(());
        }
        let real = self.resolve(path).unwrap_or_default();
        let below_roots: Vec<&Path> = self.roots.iter().filter_map(|root| real.strip_prefix(root).ok()).collect();
        if below_roots.is_empty() {
            return Err(AccessDenied::Outside(path.into()));
        }
        if below_roots.into_iter().all(is_hidden) {
            return Err(AccessDenied::Hidden(path.into()));
        }
        Ok(())
    }
}

//! Which of a game's files are packed.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::page::is_page;
use crate::{
    cli::test::is_suite,
    desktop::{
        Desktop,
        disk::files_below,
        packed::{is_bundle, is_packed_executable},
        terminal,
    },
    runtime::{Game, Launch},
    storage::{Files, Origin, Versions, normalized, pack::Pack, plain_text, reason},
};

const IGNORE_FILE: &str = ".caromignore";

/// Whether `carom pack` wrote this, or the bundle that it lies in.
pub fn is_packed(path: &Path) -> bool {
    let is_in_bundle = path.ancestors().any(|folder| folder.extension().is_some() && is_bundle(folder));
    is_in_bundle || path.is_file() && (is_page(path) || is_packed_executable(path))
}

/// The patterns of the game's `.caromignore`, which are git's.
fn read_ignored(files: &Files) -> Result<Gitignore, String> {
    let path = files.path_of(IGNORE_FILE);
    let text = match files.fetch(IGNORE_FILE) {
        Ok(bytes) => plain_text(&bytes),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(format!("cannot read {}: {}", path.display(), reason(&error))),
    };
    let mut patterns = GitignoreBuilder::new(".");
    for (line, number) in String::from_utf8_lossy(&text).lines().zip(1..) {
        patterns.add_line(None, line).map_err(|error| format!("{}:{number}: {error}", path.display()))?;
    }
    patterns.build().map_err(|error| format!("{}: {error}", path.display()))
}

/// As in git, nothing brings back a file whose folder is left out.
fn is_ignored(ignored: &Gitignore, name: &str) -> bool {
    let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]).filter(|folder| !folder.ends_with(".."));
    folders.any(|folder| ignored.matched(folder, true).is_ignore()) || ignored.matched(name, false).is_ignore()
}

/// The game's whole folder, since a script may load any of it later; but no tests, snapshots, recordings or packed games.
fn folder_contents(files: &Files, ignored: &Gitignore) -> Result<Versions, String> {
    let (folder, mut contents) = (files.path_of("."), Versions::new());
    for path in files_below(&folder)? {
        let name = normalized(&path.strip_prefix(&folder).unwrap_or(&path).to_string_lossy());
        let is_for_testing =
            is_suite(&path) || name.ends_with(".rec") || name.split('/').any(|part| part == "snapshots");
        if !is_for_testing && !is_ignored(ignored, &name) && !is_packed(&path) {
            let bytes =
                files.fetch(&name).map_err(|error| format!("cannot read {}: {}", path.display(), reason(&error)))?;
            contents.insert(name, Some(bytes));
        }
    }
    Ok(contents)
}

/// Starts a game in silence, and tells of its error if it has one.
fn try_out(mut launch: Launch, trust: bool) -> Option<Game> {
    launch.settings.trust = trust;
    launch.is_silent = true;
    Game::ready(launch).inspect_err(|fault| terminal::tell(fault)).ok()
}

pub fn listing(files: &Versions) -> String {
    let sizes = || files.iter().map(|(name, contents)| (name, contents.as_ref().map_or(0, |bytes| bytes.len())));
    let lines: String =
        sizes().map(|(name, size)| format!("{size:>10}  {}\n", name.replace(char::is_control, "?"))).collect();
    format!("{lines}{:>10}  bytes in {} files\n", sizes().map(|(_, size)| size).sum::<usize>(), files.len())
}

/// The pack, and the title that the game sets. `None` if the game does not start, which has then been told.
pub fn gather(launch: Launch, trust: bool) -> Result<Option<(Pack, String)>, String> {
    let (ignored, limits) = (read_ignored(&launch.files)?, launch.settings.limits);
    // Starting the game finds a broken script, and the files that it loads from outside its folder.
    let Some(game) = try_out(launch, trust) else { return Ok(None) };
    let loaded = game.files().held().into_iter().filter(|(_, contents)| contents.is_some());
    let (left_out, kept): (Versions, Versions) = loaded.partition(|(name, _)| is_ignored(&ignored, name));
    let mut files = folder_contents(&game.files(), &ignored)?;
    files.extend(kept);
    let pack = Pack { main: game.settings().main.clone(), title: game.settings().title.clone(), files };
    let packed = Launch::new(&Desktop, Origin::Pack(pack.files.clone().into()), &pack.main, pack.title.clone(), limits);
    if !left_out.is_empty() && try_out(packed, trust).is_none() {
        let names = left_out.into_keys().collect::<Vec<_>>().join(", ");
        terminal::tell(format_args!("carom: the game does not start without what {IGNORE_FILE} leaves out: {names}"));
        return Ok(None);
    }
    Ok(Some((pack, game.config().title.clone())))
}

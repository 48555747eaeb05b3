//! `carom pack`: a copy of this executable, with a game's files on its end.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{limits::LimitFlags, test::is_suite};
use crate::{
    desktop::{
        Desktop,
        disk::{files_below, pack_inside, write_atomically},
        terminal,
    },
    runtime::{Game, Launch},
    storage::{Files, Origin, Versions, cannot_write, normalized, pack::Pack, plain_text, reason},
};

const IGNORE_FILE: &str = ".caromignore";

#[derive(clap::Args)]
pub struct Options {
    /// The game's file, or a folder with a main.lua
    #[arg(value_name = "FILE|DIR")]
    game: PathBuf,
    /// The executable to write
    #[arg(short, long, value_name = "OUT", required_unless_present = "list")]
    output: Option<PathBuf>,
    /// List the files that are packed, and their sizes; a .caromignore leaves files out
    #[arg(long)]
    list: bool,
    /// Lift the sandbox while the game is started once, to check it
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    limits: LimitFlags,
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
        if !is_for_testing && !is_ignored(ignored, &name) && matches!(pack_inside(&path), Ok(None)) {
            let bytes =
                files.fetch(&name).map_err(|error| format!("cannot read {}: {}", path.display(), reason(&error)))?;
            contents.insert(name, Some(bytes));
        }
    }
    Ok(contents)
}

fn write_executable(path: &Path, pack: &Pack) -> std::io::Result<()> {
    let mut bytes = std::fs::read(std::env::current_exe()?)?;
    pack.append_to(&mut bytes);
    write_atomically(path, &bytes)?;
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

/// Starts a game in silence, and tells of its error if it has one.
fn try_out(mut launch: Launch, trust: bool) -> Option<Game> {
    launch.settings.trust = trust;
    launch.is_silent = true;
    Game::ready(launch).inspect_err(|fault| terminal::tell(fault)).ok()
}

fn listing(files: &Versions) -> String {
    let sizes = || files.iter().map(|(name, contents)| (name, contents.as_ref().map_or(0, |bytes| bytes.len())));
    let lines: String =
        sizes().map(|(name, size)| format!("{size:>10}  {}\n", name.replace(char::is_control, "?"))).collect();
    format!("{lines}{:>10}  bytes in {} files\n", sizes().map(|(_, size)| size).sum::<usize>(), files.len())
}

pub fn run(Options { game, mut output, list, trust, limits }: Options) -> Result<u8, String> {
    let limits = limits.limits();
    let launch = Launch::of_path(&Desktop, &game, limits).map_err(|fault| fault.to_string())?;
    if let Some(output) = &mut output {
        if cfg!(windows) && output.extension().is_none() {
            output.set_extension("exe");
        }
        if output.metadata().is_ok_and(|it| it.len() > 0) && matches!(pack_inside(output), Ok(None)) {
            return Err(format!(
                "{} is not a packed game, and would be overwritten; name another file",
                output.display()
            ));
        }
    }
    let ignored = read_ignored(&launch.files)?;
    // Starting the game finds a broken script, and the files that it loads from outside its folder.
    let Some(game) = try_out(launch, trust) else { return Ok(1) };
    let loaded = game.files().held().into_iter().filter(|(_, contents)| contents.is_some());
    let (left_out, kept): (Versions, Versions) = loaded.partition(|(name, _)| is_ignored(&ignored, name));
    let mut files = folder_contents(&game.files(), &ignored)?;
    files.extend(kept);
    let pack = Pack { main: game.settings().main.clone(), title: game.settings().title.clone(), files };
    let packed = Launch::new(&Desktop, Origin::Pack(pack.files.clone().into()), &pack.main, pack.title.clone(), limits);
    if !left_out.is_empty() && try_out(packed, trust).is_none() {
        let names = left_out.into_keys().collect::<Vec<_>>().join(", ");
        terminal::tell(format_args!("carom: the game does not start without what {IGNORE_FILE} leaves out: {names}"));
        return Ok(1);
    }
    if list {
        _ = write!(std::io::stdout(), "{}", listing(&pack.files));
    }
    if let Some(output) = output {
        write_executable(&output, &pack).map_err(|error| cannot_write(&output, &error))?;
        _ = writeln!(std::io::stdout(), "Packed {} files into {}", pack.files.len(), output.display());
    }
    Ok(0)
}

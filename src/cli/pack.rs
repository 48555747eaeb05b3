//! `carom pack`: a copy of this executable, with a game's files on its end.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::{limits::LimitFlags, test::is_suite};
use crate::{
    desktop::{
        Desktop,
        disk::{files_below, pack_inside, write_atomically},
        terminal,
    },
    runtime::{Game, Launch},
    storage::{Files, Versions, cannot_write, normalized, pack::Pack, reason},
};

#[derive(clap::Args)]
pub struct Options {
    /// The game's file, or a folder with a main.lua
    #[arg(value_name = "FILE|DIR")]
    game: PathBuf,
    /// The executable to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Lift the sandbox while the game is started once, to check it
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

/// The game's whole folder, since a script may load any of it later; but no tests, snapshots, recordings or packed games.
fn folder_contents(files: &Files) -> Result<Versions, String> {
    let (folder, mut contents) = (files.path_of("."), Versions::new());
    for path in files_below(&folder)? {
        let name = normalized(&path.strip_prefix(&folder).unwrap_or(&path).to_string_lossy());
        let is_for_testing =
            is_suite(&path) || name.ends_with(".rec") || name.split('/').any(|part| part == "snapshots");
        if !is_for_testing && matches!(pack_inside(&path), Ok(None)) {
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

pub fn run(Options { game, mut output, trust, limits }: Options) -> Result<u8, String> {
    if cfg!(windows) && output.extension().is_none() {
        output.set_extension("exe");
    }
    let mut launch = Launch::of_path(&Desktop, &game, limits.limits()).map_err(|fault| fault.to_string())?;
    if output.metadata().is_ok_and(|it| it.len() > 0) && matches!(pack_inside(&output), Ok(None)) {
        return Err(format!("{} is not a packed game, and would be overwritten; name another file", output.display()));
    }
    launch.settings.trust = trust;
    launch.is_silent = true;
    // Starting the game finds a broken script, and the files that it loads from outside its folder.
    let Ok(game) = Game::ready(launch).inspect_err(|fault| terminal::tell(fault)) else { return Ok(1) };
    let mut files = folder_contents(&game.files())?;
    files.extend(game.files().held().into_iter().filter(|(_, contents)| contents.is_some()));
    let pack = Pack { main: game.settings().main.clone(), title: game.settings().title.clone(), files };
    write_executable(&output, &pack).map_err(|error| cannot_write(&output, &error))?;
    _ = writeln!(std::io::stdout(), "Packed {} files into {}", pack.files.len(), output.display());
    Ok(0)
}

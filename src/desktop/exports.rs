//! The files that the function keys write, and the recording that an error leaves.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::Sender,
    thread::JoinHandle,
};

use super::{
    disk::write_atomically,
    error::CommandError,
    gif::Gif,
    link::{Export, Message},
    machine::Desktop,
    terminal::{self, shell_word},
};
use crate::{
    core::storage::FileError,
    runtime::{
        Game,
        player::{Command, FrontEnd, Player},
        write_png,
    },
};

const GIF_SECONDS: f64 = 6.0;

/// A path in the current folder that is named after the game, and is no other file's.
fn unused_path(game: &Game, extension: &str) -> PathBuf {
    let stem = game.file_stem();
    let mut paths = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

fn write_recording(game: &Game, path: &Path) -> Result<(), CommandError> {
    let bytes = game.to_recording()?;
    Ok(write_atomically(path, &bytes).map_err(|error| FileError::write(path, error))?)
}

fn report(path: &Path, outcome: Result<(), impl std::error::Error>) -> String {
    match outcome {
        Ok(()) => format!("saved {}", path.display()),
        Err(error) => error.to_string(),
    }
}

/// A GIF takes seconds, so it is written by a thread, which is returned.
pub fn write(
    export: Export,
    player: &mut Player,
    front: &mut dyn FrontEnd,
    sender: Sender<Message>,
) -> Option<JoinHandle<()>> {
    let text = match export {
        Export::Recording => {
            let path = unused_path(player.game(), "rec");
            report(&path, write_recording(player.game(), &path))
        }
        Export::Screenshot => {
            let path = unused_path(player.game(), "png");
            report(&path, write_png(&Desktop, &path, &player.view().picture))
        }
        Export::Gif => match start_gif(player, front, sender) {
            Ok(writer) => return Some(writer),
            Err(problem) => problem.to_string(),
        },
    };
    player.announce(text);
    None
}

fn start_gif(
    player: &mut Player,
    front: &mut dyn FrontEnd,
    sender: Sender<Message>,
) -> Result<JoinHandle<()>, CommandError> {
    let path = unused_path(player.game(), "gif");
    let (width, height) = player.game().size();
    let rate = player.game().config().rate;
    let mut pictures = player
        .last_pictures(GIF_SECONDS, front)
        .map_err(|fault| CommandError::System(format!("cannot make a GIF: {fault}")))?;
    let mut gif = Gif::create(&path, width, height)?;
    player.notify(format!("writing {}", path.display()));
    Ok(std::thread::spawn(move || {
        let added = pictures.try_for_each(|(picture, frames)| gif.add(&picture, 1, frames as f64 / rate));
        let text = report(&path, added.and_then(|()| gif.finish()));
        terminal::tell(&text);
        _ = sender.send(Message::Player(Command::Notice(text)));
    }))
}

/// Returns where it is. `command` starts the game again.
pub fn leave_recording(game: &Game, command: &str) -> Option<PathBuf> {
    let hash = xxhash_rust::xxh3::xxh3_64(game.timeline_bytes().unwrap_or_default());
    let path = std::env::temp_dir().join(format!("carom-error-{:08x}.rec", hash as u32));
    write_recording(game, &path).inspect_err(|problem| terminal::warn(problem)).ok()?;
    let flag = if game.settings().trust && game.has_recorded_code() { " --run-recorded-code" } else { "" };
    terminal::tell(format_args!("To see it again: {command}{flag} --replay {}", shell_word(&path)));
    Some(path)
}

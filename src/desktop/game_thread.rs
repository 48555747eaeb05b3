//! The game's thread: starts the game with its watcher, its console and its debugger, has `Driver` play it, and ends it.

use super::{
    capture::{Capture, CaptureFiles},
    console, dap,
    driver::{Driver, RunMode},
    error::CommandResult,
    guests::{Guests, Sharing},
    link::{Link, Message},
    terminal,
    watcher::Watcher,
};
use crate::{
    runtime::{
        Game, Launch,
        player::{self, Command, Player},
    },
    script::Purpose,
    tools::Workbench,
};

pub struct Options {
    pub purpose: Purpose,
    pub player: player::Options,
    pub capture: CaptureFiles,
    /// Whether a replay that differs is a failure.
    pub verifies: bool,
    /// Whether to have a console even with no terminal.
    pub wants_console: bool,
    /// How to start this game again, for the line that tells how to replay it.
    pub command: String,
    pub run_mode: RunMode,
    pub debug_client: Option<dap::DebugConnection>,
    pub sharing: Option<Sharing>,
}

/// Returns the exit status.
pub fn run(mut options: Options, mut launch: Launch, link: Link) -> CommandResult {
    launch.settings.purpose = options.purpose;
    launch.settings.interrupt = link.interrupt.clone();
    let mut session = options.debug_client.take().map(|connection| {
        let sender = link.sender.clone();
        dap::Session::new(connection, &mut launch, link.interrupt.clone(), move || _ = sender.send(Message::Wake))
    });
    let outcome = play(options, launch, link, session.as_mut());
    if let Some(session) = session {
        let status = outcome.as_ref().map_or_else(|error| error.exit_status(), |status| *status);
        session.finish(status, outcome.as_ref().err().map(ToString::to_string));
    }
    outcome
}

fn play(options: Options, launch: Launch, link: Link, session: Option<&mut dap::Session>) -> CommandResult {
    let has_tools = launch.settings.has_tools();
    let watcher = has_tools.then(|| {
        let sender = link.sender.clone();
        let interrupt = link.interrupt.clone();
        let watcher = Watcher::new(launch.settings.limits, move |changes| {
            _ = sender.send(Message::Player(Command::Edited(changes)));
            interrupt.set(true);
        });
        watcher.watch_game(&launch.files);
        watcher
    });
    let game = Game::start(launch)?;
    let mut capture = Capture::new(options.capture, &game)?;
    match game.fault() {
        Some(fault) => terminal::tell(fault),
        None if session.is_none() && (game.exit_code().is_some() || !game.has_frames()) => {
            capture.start(&game)?;
            return finish(game, capture, options.verifies);
        }
        None => {}
    }
    let has_console = has_tools && session.is_none() && (options.wants_console || console::has_terminal());
    if has_console && !console::is_input_taken(&game) {
        console::listen(link.sender.clone(), link.interrupt.clone());
    } else if options.wants_console {
        terminal::warn(console::INPUT_IS_TAKEN);
    }
    let mut bench = Workbench::new(Player::new(game, options.player));
    let guests = options.sharing.map(Guests::new);
    let mut driver = Driver::new(options.run_mode, link, options.command, capture, watcher, guests, session);
    driver.play(&mut bench);
    let capture = driver.close(&mut bench.player);
    finish(bench.player.into_game(), capture, options.verifies)
}

fn finish(mut game: Game, capture: Capture, verifies: bool) -> CommandResult {
    let had_failed = game.fault().is_some();
    game.run_quit_handlers();
    game.close_files();
    if let Some(fault) = game.fault().filter(|_| !had_failed) {
        terminal::tell(fault);
    }
    capture.finish(&game)?;
    Ok(game.status(verifies))
}

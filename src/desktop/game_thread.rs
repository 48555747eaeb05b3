//! The game's thread: drives a player with what the window, the watcher and the pads send.

use std::{thread::JoinHandle, time::Duration};

use super::{
    capture::{Capture, CaptureFiles},
    exports,
    link::{Link, Message},
    pads,
    speaker::Speaker,
    terminal,
    watcher::Watcher,
};
use crate::runtime::{
    Game, Launch,
    player::{self, Command, FrontEnd, Player, View},
};

pub struct Options {
    pub player: player::Options,
    pub capture: CaptureFiles,
    /// Whether a replay that differs is a failure.
    pub verifies: bool,
    /// How to start this game again, for the line that tells how to replay it.
    pub command: String,
}

struct Driver {
    link: Link,
    command: String,
    speaker: Speaker,
    capture: Capture,
    watcher: Option<Watcher>,
    /// How many of the game's files the watcher has been told of.
    watched_count: usize,
    /// Threads that are still writing files.
    writers: Vec<JoinHandle<()>>,
}

/// Returns the exit status.
pub fn run(options: Options, mut launch: Launch, link: Link) -> Result<u8, String> {
    launch.keeps_history = true;
    launch.settings.interrupt = link.interrupt.clone();
    launch.settings.is_reloadable |= options.player.has_tools;
    let watcher = options.player.has_tools.then(|| {
        let (sender, interrupt) = (link.sender.clone(), link.interrupt.clone());
        let watcher = Watcher::new(launch.settings.limits, move |changes| {
            _ = sender.send(Message::Player(Command::Edited(changes)));
            interrupt.set(true);
        });
        watcher.watch_game(&launch.files);
        watcher
    });
    let game = Game::start(launch).map_err(|fault| fault.to_string())?;
    let capture = Capture::new(options.capture, &game)?;
    match game.fault() {
        Some(fault) => terminal::tell(fault),
        None if game.exit_code().is_some() || !game.has_frames() => return finish(game, capture, options.verifies),
        None => {}
    }
    let mut player = Player::new(game, options.player);
    let (command, speaker) = (options.command, Speaker::default());
    let mut driver = Driver { link, command, speaker, capture, watcher, watched_count: 0, writers: Vec::new() };
    driver.play(&mut player);
    drop(driver.link);
    driver.writers.into_iter().for_each(|writer| _ = writer.join());
    finish(player.into_game(), driver.capture, options.verifies)
}

fn finish(mut game: Game, capture: Capture, verifies: bool) -> Result<u8, String> {
    let had_failed = game.fault().is_some();
    game.say_goodbye();
    game.close_files();
    if let Some(fault) = game.fault().filter(|_| !had_failed) {
        terminal::tell(fault);
    }
    capture.finish(&game).map(|()| game.status(verifies))
}

impl Driver {
    fn play(&mut self, player: &mut Player) {
        while !player.is_over() {
            self.watch_new_files(player.game());
            player.present(|view| self.link.show(view));
            while let Some(message) = self.link.next_within(Duration::from_secs_f64(player.seconds_to_wait())) {
                let is_edit = matches!(message, Message::Player(Command::Edited(_)));
                match message {
                    Message::Close => return,
                    Message::Opened => {
                        let sender = self.link.sender.clone();
                        pads::listen(move |event| sender.send(Message::Player(Command::Event(event))).is_ok());
                        player.handle(Command::Begin, self);
                    }
                    Message::Player(command) => player.handle(command, self),
                    Message::Export(export) => self.writers.extend(exports::write(export, player, &self.link.sender)),
                }
                // A flood of edits must not keep the game from running.
                if is_edit && player.seconds_to_wait() == 0.0 {
                    break;
                }
            }
            player.advance(self);
        }
    }

    fn watch_new_files(&mut self, game: &Game) {
        let count = game.files().count();
        if let Some(watcher) = self.watcher.as_ref().filter(|_| self.watched_count != count) {
            watcher.watch_game(&game.files());
        }
        self.watched_count = count;
    }
}

impl FrontEnd for Driver {
    fn after_step(&mut self, game: &Game) -> Result<(), String> {
        self.speaker.follow(&game.audio());
        self.capture.after_step(game).inspect_err(|problem| self.capture.give_up(problem))
    }

    fn after_new_timeline(&mut self, game: &Game) -> Result<(), String> {
        self.watched_count = 0;
        self.capture.new_timeline(game).inspect_err(|problem| self.capture.give_up(problem))
    }

    fn after_error(&mut self, game: &Game) -> Option<String> {
        let path = exports::leave_recording(game, &self.command)?;
        Some(format!("To show its author what happened, send this recording:\n{}", path.display()))
    }

    fn silence(&mut self) {
        self.speaker.silence();
    }

    fn progress(&mut self, view: View) -> Box<dyn FnMut(u64, u64) -> bool + '_> {
        Box::new(self.link.progress(view))
    }
}

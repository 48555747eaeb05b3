//! The game's thread: drives a player with what the window, the watcher and the pads send.

use std::{thread::JoinHandle, time::Duration};

use super::{
    capture::{Capture, CaptureFiles},
    console,
    error::CommandResult,
    exports,
    link::{Link, Message},
    pads, prompt_printer,
    speaker::Speaker,
    terminal,
    watcher::Watcher,
};
use crate::{
    runtime::{
        Game, Launch,
        player::{self, Command, FrontEnd, FrontEndResult, Player, View},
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
pub fn run(options: Options, mut launch: Launch, link: Link) -> CommandResult {
    launch.settings.purpose = options.purpose;
    launch.settings.interrupt = link.interrupt.clone();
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
        None if game.exit_code().is_some() || !game.has_frames() => {
            capture.start(&game)?;
            return finish(game, capture, options.verifies);
        }
        None => {}
    }
    let has_console = has_tools && (options.wants_console || console::has_terminal());
    if has_console && !console::is_input_taken(&game) {
        console::listen(link.sender.clone(), link.interrupt.clone());
    } else if options.wants_console {
        terminal::warn(console::INPUT_IS_TAKEN);
    }
    let mut bench = Workbench::new(Player::new(game, options.player));
    let command = options.command;
    let speaker = Speaker::default();
    let mut driver = Driver { link, command, speaker, capture, watcher, watched_count: 0, writers: Vec::new() };
    driver.play(&mut bench);
    prompt_printer::close();
    drop(driver.link);
    for writer in driver.writers {
        _ = writer.join();
    }
    finish(bench.player.into_game(), driver.capture, options.verifies)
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

impl Driver {
    fn play(&mut self, bench: &mut Workbench) {
        let screen = self.link.screen();
        while !bench.player.is_over() {
            self.watch_new_files(bench.player.game());
            bench.present(self, &screen);
            if std::mem::take(&mut self.link.has_shown_progress) {
                bench.force_present();
            }
            while let Some(message) = self.link.next_within(Duration::from_secs_f64(bench.player.seconds_to_wait())) {
                let is_slow = matches!(message, Message::Player(Command::Edited(_)) | Message::Line(..));
                if matches!(message, Message::Close) {
                    return;
                }
                self.take(message, bench);
                // A flood of edits must not keep the game from running.
                if is_slow && bench.player.seconds_to_wait() == 0.0 {
                    break;
                }
            }
            bench.player.advance(self);
        }
    }

    fn take(&mut self, message: Message, bench: &mut Workbench) {
        let sender = self.link.sender.clone();
        match message {
            Message::Opened => {
                pads::listen(move |event| sender.send(Message::Player(Command::Event(event))).is_ok());
                bench.handle(Command::Begin, self);
                if let Err(problem) = self.capture.start(bench.player.game()) {
                    bench.player.announce(self.capture.give_up(problem));
                }
            }
            Message::Player(command) => bench.handle(command, self),
            Message::Pointer(pointer, letterbox) => bench.move_pointer(pointer, letterbox),
            Message::ToggleTuner => bench.toggle_tuner(self),
            Message::Export(export) => {
                if let Some(writer) = exports::write(export, &mut bench.player, self, sender) {
                    self.writers.push(writer);
                }
            }
            Message::Line(line, _done) => {
                let outcome = bench.player.run_line(&line);
                console::answer(outcome);
            }
            Message::Complete(text, reply) => _ = reply.send(bench.player.game().inspector().completions(&text)),
            Message::Close => {}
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
    fn after_step(&mut self, game: &Game) -> FrontEndResult {
        self.speaker.follow(&game.audio());
        self.capture.after_step(game).map_err(|problem| self.capture.give_up(problem).into())
    }

    fn after_new_timeline(&mut self, game: &Game) -> FrontEndResult {
        self.watched_count = 0;
        self.capture.new_timeline(game).map_err(|problem| self.capture.give_up(problem).into())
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

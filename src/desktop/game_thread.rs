//! The game's thread: drives a player with what the window, the watcher and the pads send.

use std::{thread::JoinHandle, time::Duration};

use super::{
    capture::{Capture, CaptureFiles},
    console, dap,
    error::CommandResult,
    exports,
    guests::{Guests, Sharing},
    link::{Link, Message},
    pads, prompt_printer,
    speaker::Speaker,
    terminal,
    watcher::Watcher,
};
use crate::{
    debugger::{self, Console},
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
    pub run_mode: RunMode,
    pub debug_client: Option<dap::DebugConnection>,
    pub sharing: Option<Sharing>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RunMode {
    Window,
    /// With no window and no sound.
    RealTime,
    /// The same, as fast as possible, and only until the end of a replay or an error.
    AsFastAsPossible,
}

struct Driver {
    run_mode: RunMode,
    /// Edits, function keys and console lines that came while the debugger had stopped the game.
    held_messages: Vec<Message>,
    link: Link,
    command: String,
    speaker: Speaker,
    capture: Capture,
    guests: Option<Guests>,
    watcher: Option<Watcher>,
    /// How many of the game's files the watcher has been told of.
    watched_count: usize,
    /// Threads that are still writing files.
    writers: Vec<JoinHandle<()>>,
}

/// Returns the exit status.
pub fn run(mut options: Options, mut launch: Launch, link: Link) -> CommandResult {
    launch.settings.purpose = options.purpose;
    launch.settings.interrupt = link.interrupt.clone();
    let mut session = options.debug_client.take().map(|connection| {
        let sender = link.sender.clone();
        dap::Session::new(connection, &mut launch, link.interrupt.clone(), move || _ = sender.send(Message::Wake))
    });
    let outcome = play(options, launch, link, &mut session);
    if let Some(session) = session {
        let status = outcome.as_ref().map_or_else(|error| error.exit_status(), |status| *status);
        session.finish(status, outcome.as_ref().err().map(ToString::to_string));
    }
    outcome
}

fn play(options: Options, launch: Launch, link: Link, session: &mut Option<dap::Session>) -> CommandResult {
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
    let mut driver = Driver {
        run_mode: options.run_mode,
        held_messages: Vec::new(),
        link,
        command: options.command,
        speaker: Speaker::default(),
        capture,
        guests: options.sharing.map(Guests::new),
        watcher,
        watched_count: 0,
        writers: Vec::new(),
    };
    driver.play(&mut bench, session);
    if let Some(guests) = driver.guests.take() {
        guests.close(&mut bench.player);
    }
    if let Some((session, fault)) = session.as_mut().zip(bench.player.game().fault()) {
        session.say(&fault.to_string());
    }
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
    fn play(&mut self, bench: &mut Workbench, session: &mut Option<dap::Session>) {
        let screen = self.link.screen();
        let mut console = Console::default();
        let ends_with_replay = self.run_mode == RunMode::AsFastAsPossible && bench.player.game().is_replaying();
        let has_frames = bench.player.game().has_frames() || bench.player.game().fault().is_some();
        if self.run_mode != RunMode::Window {
            self.take(Message::Opened, bench, &mut console);
        }
        if let Some(session) = session {
            session.after_frame(&mut bench.player);
        }
        loop {
            let is_stopped = session.as_ref().is_some_and(|session| session.debugger.is_stopped());
            let game = bench.player.game();
            let has_run_out = self.run_mode == RunMode::AsFastAsPossible && game.fault().is_some()
                || ends_with_replay && !game.is_replaying();
            if !is_stopped && (bench.player.is_over() || has_run_out || !has_frames) {
                return;
            }
            self.watch_new_files(bench.player.game());
            if self.run_mode == RunMode::Window {
                bench.present(self, &screen);
            }
            if std::mem::take(&mut self.link.has_shown_progress) {
                bench.force_present();
            }
            if !self.take_messages(bench, &mut console, is_stopped) {
                return;
            }
            if let Some(session) = session {
                session.serve(&mut bench.player, &mut console);
                if session.has_ended() {
                    return;
                } else if is_stopped && !session.debugger.is_stopped() {
                    continue;
                }
            }
            if let Some(guests) = &mut self.guests {
                guests.before_frame(&mut bench.player);
            }
            self.advance(&mut bench.player, &mut console, session);
            if let Some(guests) = &mut self.guests {
                guests.after_frame(&mut bench.player);
            }
        }
    }

    /// Takes messages until a frame is due. Returns false if the game is to end.
    fn take_messages(&mut self, bench: &mut Workbench, console: &mut Console, is_stopped: bool) -> bool {
        if !is_stopped {
            for message in std::mem::take(&mut self.held_messages) {
                self.take(message, bench, console);
            }
        }
        let skips_waiting = self.run_mode == RunMode::AsFastAsPossible && !is_stopped;
        let wait =
            |player: &Player| Duration::from_secs_f64(if skips_waiting { 0.0 } else { player.seconds_to_wait() });
        while let Some(message) = self.link.next_within(wait(&bench.player)) {
            let is_slow = matches!(message, Message::Player(Command::Edited(_)) | Message::Line(..));
            match message {
                Message::Close => return false,
                Message::Wake => break,
                Message::Player(Command::Edited(_) | Command::Tool(_)) | Message::ToggleTuner if is_stopped => {
                    self.held_messages.push(message);
                }
                _ => self.take(message, bench, console),
            }
            // A flood of edits must not keep the game from running.
            if is_slow && bench.player.seconds_to_wait() == 0.0 {
                break;
            }
        }
        true
    }

    /// Runs the frames that are due. The debugger, `:when` and guests need them one at a time.
    fn advance(&mut self, player: &mut Player, console: &mut Console, session: &mut Option<dap::Session>) {
        if session.is_none() && !console.is_waiting() && self.guests.is_none() {
            return player.advance(self);
        }
        let steps = player.game().steps();
        let is_stopped = session.as_ref().is_some_and(|session| session.debugger.is_stopped());
        if let Some(session) = session {
            session.debugger.before_frame(player);
        }
        if self.run_mode == RunMode::AsFastAsPossible && !is_stopped {
            player.tick(self);
        } else {
            player.advance_by(1, self);
        }
        if let Some(session) = session {
            session.after_frame(player);
        }
        let Some(text) = (player.game().steps() > steps).then(|| console.check_condition(player.game_mut())).flatten()
        else {
            return;
        };
        if let Some(session) = session {
            session.say(&text);
            session.pause(player);
        } else {
            player.pause();
            player.announce(text);
        }
    }

    fn take(&mut self, message: Message, bench: &mut Workbench, commands: &mut Console) {
        let sender = self.link.sender.clone();
        match message {
            Message::Opened => {
                if self.run_mode == RunMode::Window {
                    pads::listen(move |event| sender.send(Message::Player(Command::Event(event))).is_ok());
                }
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
            Message::Line(line, _done) if self.guests.is_some() && line.trim().starts_with(":kick") => {
                if let Some(guests) = &mut self.guests {
                    guests.kick(line.trim().trim_start_matches(":kick"), &mut bench.player);
                }
            }
            Message::Line(line, _done) if debugger::is_command(&line) => {
                let progress = &mut self.link.progress(bench.player.view());
                let game = bench.player.game_mut();
                let outcome = commands.run(game, &line, game.steps(), progress, &mut terminal::say);
                console::answer(outcome.map(|()| Vec::new()));
            }
            Message::Line(line, _done) => {
                let outcome = bench.player.run_line(&line);
                console::answer(outcome);
            }
            Message::Complete(text, reply) => _ = reply.send(bench.player.game().inspector().completions(&text)),
            Message::Wake | Message::Close => {}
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
        if self.run_mode == RunMode::Window {
            self.speaker.follow(&game.audio());
        }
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

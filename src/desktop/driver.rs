//! The loop of the game's thread: drives a player with what the window, the watcher, the debugger and guests send.

use std::{thread::JoinHandle, time::Duration};

use super::{
    capture::Capture,
    console, dap, exports,
    guests::Guests,
    link::{Link, Message},
    pads, prompt_printer,
    speaker::Speaker,
    terminal,
    watcher::Watcher,
};
use crate::{
    debugger::{self, Console},
    runtime::{
        Game,
        player::{Command, FrontEnd, FrontEndResult, Player, View},
    },
    tools::Workbench,
};

#[derive(Clone, Copy, PartialEq)]
pub enum RunMode {
    Window,
    /// With no window and no sound.
    RealTime,
    /// The same, as fast as possible, and only until the end of a replay or an error.
    AsFastAsPossible,
}

pub struct Driver<'a> {
    run_mode: RunMode,
    /// Edits, function keys and console lines that came while the debugger had stopped the game.
    held_messages: Vec<Message>,
    link: Link,
    command: String,
    speaker: Speaker,
    capture: Capture,
    console: Console,
    session: Option<&'a mut dap::Session>,
    guests: Option<Guests>,
    watcher: Option<Watcher>,
    /// How many of the game's files the watcher has been told of.
    watched_count: usize,
    /// Threads that are still writing files.
    writers: Vec<JoinHandle<()>>,
}

impl<'a> Driver<'a> {
    pub fn new(
        run_mode: RunMode,
        link: Link,
        command: String,
        capture: Capture,
        watcher: Option<Watcher>,
        guests: Option<Guests>,
        session: Option<&'a mut dap::Session>,
    ) -> Driver<'a> {
        Driver {
            run_mode,
            held_messages: Vec::new(),
            link,
            command,
            speaker: Speaker::default(),
            capture,
            console: Console::default(),
            session,
            guests,
            watcher,
            watched_count: 0,
            writers: Vec::new(),
        }
    }

    /// Whether the debugger has stopped the game.
    fn is_stopped(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.debugger.is_stopped())
    }

    fn skips_waiting(&self) -> bool {
        self.run_mode == RunMode::AsFastAsPossible && !self.is_stopped()
    }

    /// Returns when the game is to end.
    pub fn play(&mut self, bench: &mut Workbench) {
        let screen = self.link.screen();
        let ends_with_error = self.run_mode == RunMode::AsFastAsPossible;
        let ends_with_replay = ends_with_error && bench.player.game().is_replaying();
        let has_frames = bench.player.game().has_frames() || bench.player.game().fault().is_some();
        if self.run_mode != RunMode::Window {
            self.take(Message::Opened, bench);
        }
        if let Some(session) = &mut self.session {
            session.after_frame(&mut bench.player);
        }
        loop {
            let was_stopped = self.is_stopped();
            let game = bench.player.game();
            let has_run_out = ends_with_error && game.fault().is_some() || ends_with_replay && !game.is_replaying();
            if !was_stopped && (bench.player.is_over() || has_run_out || !has_frames) {
                return;
            }
            self.watch_new_files(bench.player.game());
            if self.run_mode == RunMode::Window {
                bench.present(self, &screen);
            }
            if std::mem::take(&mut self.link.has_shown_progress) {
                bench.force_present();
            }
            if !self.take_messages(bench) || !self.serve_debugger(&mut bench.player) {
                return;
            }
            // What was held while the game was stopped goes before its next frame.
            if was_stopped && !self.is_stopped() {
                continue;
            }
            self.advance(&mut bench.player);
        }
    }

    /// Says goodbye to guests and to the debugger, and waits for the files that are being written.
    pub fn close(self, player: &mut Player) -> Capture {
        if let Some(guests) = self.guests {
            guests.close(player);
        }
        if let Some((session, fault)) = self.session.zip(player.game().fault()) {
            session.say(&fault.to_string());
        }
        prompt_printer::close();
        drop(self.link);
        for writer in self.writers {
            _ = writer.join();
        }
        self.capture
    }

    /// Takes messages until a frame is due. Returns false if the game is to end.
    fn take_messages(&mut self, bench: &mut Workbench) -> bool {
        let is_stopped = self.is_stopped();
        if !is_stopped {
            for message in std::mem::take(&mut self.held_messages) {
                self.take(message, bench);
            }
        }
        let skips_waiting = self.skips_waiting();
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
                _ => self.take(message, bench),
            }
            // A flood of edits must not keep the game from running.
            if is_slow && bench.player.seconds_to_wait() == 0.0 {
                break;
            }
        }
        true
    }

    /// Answers the debugger's requests. Returns false if the game is to end.
    fn serve_debugger(&mut self, player: &mut Player) -> bool {
        let Some(session) = &mut self.session else { return true };
        session.serve(player, &mut self.console);
        !session.has_ended()
    }

    /// Runs the frames that are due. The debugger, `:when` and guests need them one at a time.
    fn advance(&mut self, player: &mut Player) {
        if self.session.is_none() && !self.console.is_waiting() && self.guests.is_none() {
            return player.advance(self);
        }
        if let Some(guests) = &mut self.guests {
            guests.before_frame(player);
        }
        let steps = player.game().steps();
        self.run_one_frame(player);
        if player.game().steps() > steps {
            self.pause_on_condition(player);
        }
        if let Some(guests) = &mut self.guests {
            guests.after_frame(player);
        }
    }

    fn run_one_frame(&mut self, player: &mut Player) {
        let skips_waiting = self.skips_waiting();
        if let Some(session) = &mut self.session {
            session.debugger.before_frame(player);
        }
        if skips_waiting {
            player.tick(self);
        } else {
            player.advance_by(1, self);
        }
        if let Some(session) = &mut self.session {
            session.after_frame(player);
        }
    }

    /// Pauses the game if the condition of `:when` has come true.
    fn pause_on_condition(&mut self, player: &mut Player) {
        let Some(text) = self.console.check_condition(player.game_mut()) else { return };
        if let Some(session) = &mut self.session {
            session.say(&text);
            session.pause(player);
        } else {
            player.pause();
            player.announce(text);
        }
    }

    fn take(&mut self, message: Message, bench: &mut Workbench) {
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
                let outcome = self.console.run(game, &line, game.steps(), progress, &mut terminal::say);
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

impl FrontEnd for Driver<'_> {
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

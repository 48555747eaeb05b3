//! Plays a game in real time: pacing, pause, slow motion, rewind, and what an edit does. It has no thread. A front end
//! hands it commands, calls `advance` when a frame is due, and shows its `view`.

mod interface;
mod reloading;
mod rewinding;
#[cfg(test)]
pub mod tests;
mod viewing;

use std::{collections::VecDeque, sync::Arc};

pub use interface::{Command, ErrorScreen, FrontEnd, Options, ReloadMode, Tool, View};

use rewinding::Past;

use super::game::Game;
use crate::{
    core::{
        input::{Controls, Event, Input},
        raster::Bitmap,
        storage::Versions,
    },
    script::{Fault, Manner},
};

/// When the machine falls further behind than this many frames, the game slows down instead.
const MAX_CATCH_UP: u32 = 4;
const NOTICE_SECONDS: f64 = 2.5;
const SLOW_MOTION: f64 = 4.0;

pub struct Player {
    game: Game,
    options: Options,
    /// When the next frame is due, by the machine's clock.
    due: f64,
    has_begun: bool,
    is_paused: bool,
    is_slow: bool,
    past: Past,
    /// While paused by a rewind, the input that had followed, a frame at a time.
    future: Option<VecDeque<Input>>,
    /// Counts the changes to the game, for tools that show something of it.
    revision: u64,

    input: Input,
    /// The devices as they really are, which a pause, a replay or a rewind takes the game away from.
    devices: Controls,
    has_devices_in_step: bool,
    /// Whether the window fills the screen, if the game has yet to be told.
    fullscreen_news: Option<bool>,
    /// What the script last asked for, until a view has taken that to the window.
    fullscreen_request: Option<bool>,

    /// Edits that the game has not taken, and why not.
    unapplied: Versions,
    failed_reload: Option<Fault>,
    /// Where the recording of the last error is, as a sentence.
    error_recording: Option<String>,

    shows_hitboxes: bool,
    /// Milliseconds of update and of draw, smoothed, while they are shown.
    timings: Option<[f64; 2]>,
    /// With the time at which it goes.
    notice: Option<(String, f64)>,
    /// The last picture that was shown of a frame that did not fail.
    picture: Arc<Bitmap>,
    has_new_view: bool,
}

impl Player {
    pub fn new(game: Game, options: Options) -> Player {
        Player {
            due: game.settings().machine.clock(),
            fullscreen_request: game.take_fullscreen_request(),
            fullscreen_news: None,
            game,
            options,
            has_begun: false,
            is_paused: false,
            is_slow: false,
            past: Past::default(),
            future: None,
            revision: 0,
            input: Input::default(),
            devices: Controls::default(),
            has_devices_in_step: false,
            unapplied: Versions::new(),
            failed_reload: None,
            error_recording: None,
            shows_hitboxes: false,
            timings: None,
            notice: None,
            picture: Arc::default(),
            has_new_view: true,
        }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Runs the script's last words, and stores the files that it has left open.
    #[cfg(target_family = "wasm")]
    pub fn close(&mut self) {
        self.game.say_goodbye();
        self.game.close_files();
    }

    /// For a front end that shows the game without `present`.
    #[cfg(target_family = "wasm")]
    pub fn take_fullscreen_request(&mut self) -> Option<bool> {
        self.fullscreen_request.take()
    }

    pub fn into_game(self) -> Game {
        self.game
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn shows_hitboxes(&self) -> bool {
        self.shows_hitboxes
    }

    pub fn is_over(&self) -> bool {
        self.game.exit_code().is_some() || self.options.frames.is_some_and(|frames| self.game.steps() >= frames)
    }

    fn now(&self) -> f64 {
        self.game.settings().machine.clock()
    }

    /// How long it is until `advance` has something to do.
    pub fn seconds_to_wait(&self) -> f64 {
        (self.due - self.now()).max(0.0)
    }

    /// Runs the frames that are due.
    pub fn advance(&mut self, front: &mut dyn FrontEnd) {
        let period = if self.is_slow { SLOW_MOTION } else { 1.0 } / self.game.config().rate;
        for _ in 0..MAX_CATCH_UP {
            if self.due <= self.now() && !self.is_over() {
                self.tick(front);
                self.due += period;
            }
        }
        if let Some(notice) = self.game.take_save_notice() {
            self.notify(notice);
        }
        let now = self.now();
        self.due = self.due.max(now - period);
        self.has_new_view |= self.notice.take_if(|(_, until)| now > *until).is_some();
    }

    pub fn handle(&mut self, command: Command, front: &mut dyn FrontEnd) {
        match command {
            Command::Begin => {
                self.has_begun = true;
                self.bring_devices_in_step();
            }
            Command::Event(event) if self.future.is_some() && rewinding::is_game_key(event) => {
                self.set_paused(false);
                self.bring_devices_in_step();
                self.take_event(event);
            }
            Command::Event(event) => return self.take_event(event),
            Command::FocusLost => {
                for event in self.devices.releases().into_iter().chain([Event::Focus(false)]) {
                    self.take_event(event);
                }
            }
            Command::Tool(tool) => self.use_tool(tool, front),
            Command::Edited(changes) => self.take_edits(changes, front),
            Command::Notice(text) => self.notify(text),
        }
        self.has_new_view = true;
    }

    fn take_event(&mut self, event: Event) {
        self.devices.begin_frame(&[event]);
        if let Event::Fullscreen(is_on) = event {
            self.fullscreen_news = Some(is_on);
        } else if self.has_devices_in_step {
            self.input.add(event);
        }
    }

    /// Makes the next frame's input take the game to where the devices are.
    fn bring_devices_in_step(&mut self) {
        if !std::mem::replace(&mut self.has_devices_in_step, true) {
            self.input.events = self.game.controls().events_toward(&self.devices);
        }
    }

    fn use_tool(&mut self, tool: Tool, front: &mut dyn FrontEnd) {
        match tool {
            Tool::Timings => self.timings = self.timings.xor(Some([0.0; 2])),
            Tool::Hitboxes => {
                self.shows_hitboxes ^= true;
                self.set_manner();
                self.probe_still_frame(front);
            }
            Tool::Pause => self.set_paused(!self.is_paused),
            Tool::SlowMotion => self.is_slow ^= true,
            Tool::Step => {
                self.is_paused = true;
                if self.game.fault().is_none() && self.past.shown.is_none() {
                    self.step(front);
                }
            }
            Tool::Rewind { is_held: true } => self.past.begin(self.game.steps()),
            Tool::Rewind { is_held: false } => self.end_rewind(front),
            Tool::Restart => self.restart(front),
            Tool::Replay => self.replay(front),
        }
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.future.take_if(|_| !is_paused);
        self.revision += 1;
    }

    fn set_manner(&mut self) {
        self.game.set_manner(Manner { is_probing: self.shows_hitboxes, ..Manner::default() });
    }

    /// Runs a line of the console. A paused game is drawn again, to show what that did.
    pub fn run_line(&mut self, line: &str) -> Result<Vec<u8>, Fault> {
        let outcome = self.game.run_line(line);
        if self.is_paused && self.game.steps() > 0 {
            self.game.redraw();
        }
        self.revision += 1;
        self.has_new_view = true;
        outcome
    }

    /// Lets one frame's time pass, whatever the clock says.
    pub fn tick(&mut self, front: &mut dyn FrontEnd) {
        if self.has_begun && self.game.fault().is_none() && !self.is_paused && self.past.shown.is_none() {
            return self.step(front);
        }
        self.show_earlier_frame(front);
        self.has_devices_in_step = false;
        front.silence();
    }

    fn step(&mut self, front: &mut dyn FrontEnd) {
        self.bring_devices_in_step();
        let recorded = self.future.as_mut().map(|future| future.pop_front().unwrap_or_default());
        self.input = recorded.unwrap_or(std::mem::take(&mut self.input));
        self.input.events.extend(self.fullscreen_news.take().map(Event::Fullscreen));
        let was_replaying = self.game.is_replaying();
        let had_differed = self.game.first_difference().is_some();
        let began = self.now();
        let outcome = self.game.step(&std::mem::take(&mut self.input));
        self.has_devices_in_step = !was_replaying && self.future.is_none();
        self.revision += 1;
        self.fullscreen_request = self.game.take_fullscreen_request().or(self.fullscreen_request);
        self.has_new_view = true;
        if let Err(problem) = front.after_step(&self.game) {
            self.notify(problem);
        }
        if self.options.has_tools {
            self.keep_frame(self.now() - began);
        }
        if !had_differed && let Some(difference) = self.game.difference() {
            self.announce(difference);
        } else if was_replaying && !self.game.is_replaying() {
            self.notify("the replay is over; you have the controls, and the game saves from here on".into());
        }
        if let Err(fault) = outcome {
            self.game.settings().machine.tell(&fault.to_string());
            self.error_recording = front.after_error(&self.game);
        }
    }

    /// Keeps what the tools need of a frame that took that many seconds.
    fn keep_frame(&mut self, seconds: f64) {
        self.past.keep_picture(&self.game, seconds);
        let latest = self.game.timings();
        for (smoothed, time) in self.timings.iter_mut().flatten().zip([latest.update, latest.draw]) {
            *smoothed += (time.as_secs_f64() * 1000.0 - *smoothed) * 0.1;
        }
    }

    /// Follows a restart, a rewind or a replay on new code, each of which replaces the game.
    fn begin_timeline(&mut self, front: &mut dyn FrontEnd) {
        self.has_devices_in_step = false;
        self.set_manner();
        self.revision += 1;
        self.game.take_fullscreen_request();
        self.fullscreen_news = Some(self.devices.is_fullscreen);
        front.silence();
        if let Err(problem) = front.after_new_timeline(&self.game) {
            self.notify(problem);
        }
    }

    /// Shows a text over the game for a moment.
    pub fn notify(&mut self, text: String) {
        self.notice = Some((text, self.now() + NOTICE_SECONDS));
        self.has_new_view = true;
    }

    /// As `notify`, and writes the text to the terminal too.
    pub fn announce(&mut self, text: String) {
        self.game.settings().machine.tell(&text);
        self.notify(text);
    }
}

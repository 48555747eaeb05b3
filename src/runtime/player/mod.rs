//! Plays a game in real time: pacing, pause, slow motion, rewind, and what an edit does. It has no thread. A front end
//! hands it commands, calls `advance` when a frame is due, and shows its `view`.

mod interface;
mod mode;
mod reloading;
mod rewinding;
#[cfg(test)]
pub mod tests;
mod viewing;

use std::sync::Arc;

pub use interface::{Command, ErrorScreen, FrontEnd, FrontEndResult, Options, ReloadMode, Tool, View};

use mode::Mode;
use rewinding::PastPictures;

use super::game::Game;
use crate::{
    core::{
        input::{Controls, Event, Input},
        raster::Bitmap,
        storage::FileContents,
    },
    script::{Fault, FrameOptions},
};

/// When the machine falls further behind than this many frames, the game slows down instead.
const MAX_CATCH_UP: u32 = 4;
/// The weight of the latest frame in F1's moving average.
const TIMING_SMOOTHING: f64 = 0.1;
const NOTICE_SECONDS: f64 = 2.5;
const SLOW_MOTION_FACTOR: f64 = 4.0;

pub struct Player {
    game: Game,
    options: Options,
    /// When the next frame is due, by the machine's clock.
    due: f64,
    has_begun: bool,
    mode: Mode,
    /// While the debugger has stopped the game: the frame so far, and the status line.
    debugger_view: Option<(Arc<Bitmap>, String)>,
    is_slow: bool,
    past_pictures: PastPictures,

    /// Counts the changes to the game, for tools that show something of it.
    revision: u64,

    input: Input,
    /// The real state of the devices. The game's differs from it after a pause, a replay or a rewind.
    devices: Controls,
    is_input_synced: bool,
    /// What guests are holding, which is also in `devices`.
    guest_devices: Controls,
    /// The list of a shared game's guests, while there are any.
    guest_list: Option<String>,
    /// Whether the window fills the screen, if the game has yet to be told.
    pending_fullscreen: Option<bool>,
    /// What the script last asked for, until a view has taken that to the window.
    fullscreen_request: Option<bool>,

    /// Edits that the game has not taken, and why not.
    unapplied: FileContents,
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
            pending_fullscreen: None,
            game,
            options,
            has_begun: false,
            mode: Mode::Playing,
            debugger_view: None,
            is_slow: false,
            past_pictures: PastPictures::default(),

            revision: 0,
            input: Input::default(),
            devices: Controls::default(),
            is_input_synced: false,
            guest_devices: Controls::default(),
            guest_list: None,
            unapplied: FileContents::new(),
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

    /// For a tool that leaves the game as it finds it.
    pub fn game_mut(&mut self) -> &mut Game {
        &mut self.game
    }

    /// Holds the game, and shows this picture and status in its place. `None` lets it go on.
    pub fn hold_for_debugger(&mut self, view: Option<(Arc<Bitmap>, String)>) {
        self.debugger_view = view;
        self.has_new_view = true;
    }

    pub fn pause(&mut self) {
        self.set_mode(Mode::Paused);
        self.has_new_view = true;
    }

    /// Runs the script's quit handlers, and stores the files that it has left open.
    #[cfg(target_family = "wasm")]
    pub fn close(&mut self) {
        self.game.run_quit_handlers();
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
        self.advance_by(MAX_CATCH_UP, front);
    }

    /// As `advance`, but runs no more than that many frames.
    pub fn advance_by(&mut self, frames: u32, front: &mut dyn FrontEnd) {
        let period = if self.is_slow { SLOW_MOTION_FACTOR } else { 1.0 } / self.game.config().rate;
        for _ in 0..frames {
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
        if self.notice.as_ref().is_some_and(|(_, until)| now > *until) {
            self.notice = None;
            self.has_new_view = true;
        }
    }

    pub fn handle(&mut self, command: Command, front: &mut dyn FrontEnd) {
        match command {
            Command::Begin => {
                self.has_begun = true;
                self.sync_input();
            }
            Command::Event(event) if matches!(self.mode, Mode::Rewound { .. }) && self.is_game_key(event) => {
                self.resume();
                self.handle_event(event);
            }
            Command::Event(event) => return self.handle_event(event),
            Command::FocusLost => {
                let held_by_guests = self.guest_devices.releases();
                for event in self.devices.releases().into_iter().filter(|event| !held_by_guests.contains(event)) {
                    self.handle_event(event);
                }
                // Guests play on while the host is in an editor.
                self.handle_event(Event::Focus(self.guest_list.is_some()));
            }
            Command::Tool(tool) => self.use_tool(tool, front),
            Command::Edited(changes) => self.apply_edits(changes, front),
            Command::Notice(text) => self.notify(text),
        }
        self.has_new_view = true;
    }

    /// Unlike the player's own events, a guest's never ends a pause.
    pub fn add_guest_event(&mut self, event: Event) {
        self.guest_devices.begin_frame(&[event]);
        self.handle_event(event);
    }

    pub fn set_guest_list(&mut self, list: Option<String>) {
        if list.is_some() && self.devices.lacks_focus {
            self.handle_event(Event::Focus(true));
        }
        self.has_new_view |= list != self.guest_list;
        self.guest_list = list;
    }

    /// How fast the game's time passes: 1 as usual, and 0 while it is stopped.
    pub fn speed(&self) -> f64 {
        let is_playing = matches!(self.mode, Mode::Playing) && self.debugger_view.is_none();
        if !self.has_begun || !is_playing || self.game.fault().is_some() {
            0.0
        } else if self.is_slow {
            1.0 / SLOW_MOTION_FACTOR
        } else {
            1.0
        }
    }

    fn handle_event(&mut self, event: Event) {
        self.devices.begin_frame(&[event]);
        if let Event::Fullscreen(is_on) = event {
            self.pending_fullscreen = Some(is_on);
        } else if self.is_input_synced {
            self.input.add(event);
        }
    }

    /// Gives the next frame the events that bring the game's controls to the devices' real state.
    fn sync_input(&mut self) {
        if !self.is_input_synced {
            self.is_input_synced = true;
            self.input.events = self.game.controls().events_toward(&self.devices);
        }
    }

    fn use_tool(&mut self, tool: Tool, front: &mut dyn FrontEnd) {
        match tool {
            Tool::Timings => self.timings = if self.timings.is_some() { None } else { Some([0.0; 2]) },
            Tool::Hitboxes => {
                self.shows_hitboxes = !self.shows_hitboxes;
                self.set_frame_options();
                self.rerun_still_frame(front);
            }
            Tool::Pause | Tool::Step if self.is_rewinding() => {}
            Tool::Pause if self.game.has_failed_frame() => self.retry_failed_frame(front),
            Tool::Pause if self.mode.is_paused() => self.resume(),
            Tool::Pause => self.set_mode(Mode::Paused),
            Tool::SlowMotion => self.is_slow = !self.is_slow,
            Tool::Step => {
                if !self.mode.is_paused() {
                    self.mode = Mode::Paused;
                }
                if self.game.fault().is_none() {
                    self.step(front);
                }
            }
            Tool::Rewind { is_held: true } => self.begin_rewind(),
            Tool::Rewind { is_held: false } => self.end_rewind(front),
            Tool::Restart => self.restart(front),
            Tool::Replay => self.replay(front),
        }
    }

    /// A tap that comes before the next frame counts.
    fn resume(&mut self) {
        self.set_mode(Mode::Playing);
        self.sync_input();
    }

    fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
        self.revision += 1;
    }

    fn set_frame_options(&mut self) {
        self.game.set_frame_options(FrameOptions { debug_draw: self.shows_hitboxes, ..FrameOptions::default() });
    }

    /// Runs a line of the console. A paused game is drawn again, to show what that did.
    pub fn run_line(&mut self, line: &str) -> Result<Vec<u8>, Fault> {
        let outcome = self.game.run_line(line.as_bytes());
        if self.mode.is_paused() && self.game.steps() > 0 {
            self.game.redraw();
        }
        self.revision += 1;
        self.has_new_view = true;
        outcome
    }

    /// Lets one frame's time pass, whatever the clock says.
    pub fn tick(&mut self, front: &mut dyn FrontEnd) {
        if self.speed() > 0.0 {
            return self.step(front);
        }
        self.show_earlier_frame(front);
        self.is_input_synced = false;
        front.silence();
    }

    fn step(&mut self, front: &mut dyn FrontEnd) {
        self.sync_input();
        if let Mode::Rewound { future } = &mut self.mode {
            self.input = future.pop_front().unwrap_or_default();
        }
        if let Some(is_on) = self.pending_fullscreen.take() {
            self.input.events.push(Event::Fullscreen(is_on));
        }
        let was_replaying = self.game.is_replaying();
        let had_differed = self.game.first_difference().is_some();
        let began = self.now();
        let outcome = self.game.step(&std::mem::take(&mut self.input));
        self.is_input_synced = !was_replaying && !matches!(self.mode, Mode::Rewound { .. });
        self.revision += 1;
        self.fullscreen_request = self.game.take_fullscreen_request().or(self.fullscreen_request);
        self.has_new_view = true;
        if let Err(problem) = front.after_step(&self.game) {
            self.notify(problem.to_string());
        }
        if self.game.settings().has_tools() {
            self.keep_frame(self.now() - began);
        }
        if !had_differed && let Some(difference) = self.game.difference() {
            self.announce(difference);
        } else if was_replaying && !self.game.is_replaying() {
            self.notify("the replay is over; you have the controls, and the game saves from here on".into());
        }
        self.show_edit_notices();
        if let Err(fault) = outcome {
            self.game.settings().machine.tell(&fault.to_string());
            self.error_recording = front.after_error(&self.game);
        }
    }

    /// Keeps what the tools need of a frame that took that many seconds.
    fn keep_frame(&mut self, seconds: f64) {
        self.past_pictures.cache_picture(&self.game, seconds);
        let latest = self.game.timings();
        for (smoothed, time) in self.timings.iter_mut().flatten().zip([latest.update, latest.draw]) {
            *smoothed += (time.as_secs_f64() * 1000.0 - *smoothed) * TIMING_SMOOTHING;
        }
    }

    /// Follows a restart, a rewind or a replay on new code, each of which replaces the game.
    fn begin_timeline(&mut self, front: &mut dyn FrontEnd) {
        self.is_input_synced = false;
        self.set_frame_options();
        self.revision += 1;
        self.game.take_fullscreen_request();
        self.pending_fullscreen = Some(self.devices.is_fullscreen);
        front.silence();
        if let Err(problem) = front.after_new_timeline(&self.game) {
            self.notify(problem.to_string());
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

//! Plays a game in real time: pacing, pause, slow motion, rewind, and what an edit does. It has no thread. A front end
//! hands it commands, calls `advance` when a frame is due, and shows its `view`.

mod interface;
mod reloading;
#[cfg(test)]
mod tests;

pub use interface::{Command, FrontEnd, Options, ReloadMode, Tool, View};

use super::{frame_cache::FrameCache, game::Game};
use crate::{
    input::{Controls, Event, Input},
    raster::Bitmap,
    script::Fault,
    storage::Versions,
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
    frames: FrameCache,
    /// While rewinding, the step that is shown.
    rewound_to: Option<u64>,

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
            frames: FrameCache::default(),
            rewound_to: None,
            input: Input::default(),
            devices: Controls::default(),
            has_devices_in_step: false,
            unapplied: Versions::new(),
            failed_reload: None,
            error_recording: None,
            shows_hitboxes: false,
            timings: None,
            notice: None,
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

    /// The latest pictures, the oldest first.
    pub fn last_frames(&self, count: usize) -> impl Iterator<Item = Bitmap> + Send + use<> {
        self.frames.last(count)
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
            Command::Event(event) => return self.take_event(event),
            Command::FocusLost => {
                self.devices
                    .releases()
                    .into_iter()
                    .chain([Event::Focus(false)])
                    .for_each(|event| self.take_event(event));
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
                self.game.set_probing(self.shows_hitboxes);
            }
            Tool::Pause => self.is_paused ^= true,
            Tool::SlowMotion => self.is_slow ^= true,
            Tool::Step => {
                self.is_paused = true;
                if self.game.fault().is_none() && self.rewound_to.is_none() {
                    self.step(front);
                }
            }
            Tool::Rewind { is_held: true } => self.rewound_to = Some(self.game.steps()),
            Tool::Rewind { is_held: false } => self.resume_from_rewind(front),
            Tool::Restart => self.restart(front),
        }
    }

    /// Lets one frame's time pass, whatever the clock says.
    pub fn tick(&mut self, front: &mut dyn FrontEnd) {
        if self.has_begun && self.game.fault().is_none() && !self.is_paused && self.rewound_to.is_none() {
            return self.step(front);
        }
        if let Some(step) = self.rewound_to.filter(|&step| Some(step) > self.frames.first_step()) {
            self.rewound_to = Some(step.saturating_sub(1));
            self.has_new_view = true;
        }
        self.has_devices_in_step = false;
        front.silence();
    }

    fn step(&mut self, front: &mut dyn FrontEnd) {
        self.bring_devices_in_step();
        self.input.events.extend(self.fullscreen_news.take().map(Event::Fullscreen));
        let was_replaying = self.game.is_replaying();
        let had_differed = self.game.first_difference().is_some();
        self.game.set_probing(self.shows_hitboxes);
        let outcome = self.game.step(&std::mem::take(&mut self.input));
        self.has_devices_in_step = !was_replaying;
        self.fullscreen_request = self.game.take_fullscreen_request().or(self.fullscreen_request);
        self.has_new_view = true;
        if let Err(problem) = front.after_step(&self.game) {
            self.notify(problem);
        }
        if self.options.has_tools {
            self.keep_frame();
        }
        if !had_differed && let Some(difference) = self.game.difference() {
            self.announce(difference);
        } else if was_replaying && !self.game.is_replaying() {
            self.notify("the replay is over; you have the controls".into());
        }
        if let Err(fault) = outcome {
            self.game.settings().machine.tell(&fault.to_string());
            self.error_recording = front.after_error(&self.game);
        }
    }

    /// Keeps the picture for rewinding, and the time that it took.
    fn keep_frame(&mut self) {
        self.game.with_screen(|screen| self.frames.add(self.game.steps(), screen));
        let latest = self.game.timings();
        for (smoothed, time) in self.timings.iter_mut().flatten().zip([latest.update, latest.draw]) {
            *smoothed += (time.as_secs_f64() * 1000.0 - *smoothed) * 0.1;
        }
    }

    fn resume_from_rewind(&mut self, front: &mut dyn FrontEnd) {
        let view = self.view();
        let Some(step) = self.rewound_to.take().filter(|&step| step < self.game.steps()) else { return };
        let outcome = self.game.rewind_to(step, &mut front.progress(view));
        match outcome {
            Ok(()) => self.begin_timeline(front),
            Err(fault) => self.announce(format!("cannot rewind: {fault}")),
        }
    }

    /// Follows a restart, a rewind or a replay on new code, each of which replaces the game.
    fn begin_timeline(&mut self, front: &mut dyn FrontEnd) {
        self.has_devices_in_step = false;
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

    /// Offers the view to `show` if it has changed. `show` returns whether it took it.
    pub fn present(&mut self, show: impl FnOnce(View) -> bool) {
        if self.has_new_view && show(View { fullscreen_request: self.fullscreen_request, ..self.view() }) {
            self.has_new_view = false;
            self.fullscreen_request = None;
        }
    }

    fn status(&self) -> Option<String> {
        match self.rewound_to {
            Some(step) => Some(format!("rewinding: frame {step}")),
            None if self.is_paused => Some(format!("paused at frame {}; F8 steps, F6 goes on", self.game.steps())),
            None if self.is_slow => Some("slow motion".into()),
            None => self.game.is_replaying().then(|| "replay".into()),
        }
    }

    pub fn view(&self) -> View {
        let stopping = self.game.fault().filter(|_| self.rewound_to.is_none());
        let advice = match (self.options.has_tools, stopping) {
            (false, _) => format!("The game has stopped. {}", self.error_recording.as_deref().unwrap_or_default()),
            (true, Some(_)) => "Save a fix to go on, or press F5 to restart.".into(),
            (true, None) => "This save was not taken. The game plays on as it was.".into(),
        };
        let past = self.rewound_to.and_then(|step| self.frames.at(step));
        let memory = self.game.lua_bytes() as f64 / f64::from(1 << 20);
        let timings =
            |[update, draw]: [f64; 2]| format!("update {update:6.2} ms\ndraw   {draw:6.2} ms\nLua    {memory:6.1} MiB");
        View {
            picture: past.unwrap_or_else(|| self.game.with_screen(Bitmap::clone)),
            title: self.game.config().title.clone(),
            scale: self.options.scale.or(self.game.config().scale),
            icon: self.game.config().icon.clone(),
            hides_cursor: !self.game.shows_cursor() && stopping.is_none(),
            fullscreen_request: None,
            marks: if self.rewound_to.is_none() { self.game.marks() } else { Vec::new() },
            timings: self.timings.map(timings),
            status: self.status(),
            notice: self.notice.as_ref().map(|(text, _)| text.clone()),
            fault: self.failed_reload.as_ref().or(stopping).map(|fault| (fault.clone(), advice)),
            is_stopped: stopping.is_some(),
        }
    }
}

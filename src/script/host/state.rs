//! Everything outside Lua that a frame can change.

use std::sync::Arc;

use super::{objects::Objects, settings::Settings, watches::Watches};
use crate::core::{
    audio::Audio,
    input::{Controls, Event, Locale},
    math::rng::Generator,
    raster::{Bitmap, Fit, Graphics, Level},
    storage::{Files, Store},
};

/// Makes the seed of the random stream for `draw` differ from the game's. Any other value would do as well.
const DRAW_SEED_MASK: u32 = 0x5bd1_e995;

/// What `carom.config` sets.
#[derive(Clone, PartialEq, Debug)]
pub struct Config {
    pub title: String,
    pub width: usize,
    pub height: usize,
    pub rate: f64,
    pub scale: Option<usize>,
    pub fit: Fit,
    pub icon: Option<Arc<Bitmap>>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Request {
    Quit(u8),
    Restart,
}

/// What one run of a script starts from.
pub struct Start {
    pub seed: u32,
    /// What `os.time` gives on the first frame.
    pub time: i64,
    pub locale: Locale,
    pub files: Files,
    pub store: Store,
    /// While simulating again, nothing is printed or written.
    pub is_silent: bool,
    /// Finds the titles that earlier releases kept the game's saved data under.
    pub old_titles: fn(&Settings, Start, &State) -> Vec<String>,
}

/// `clone` is shallow. `StateSnapshot` also copies canvases, maps and worlds.
#[derive(Clone)]
pub struct State {
    pub objects: Objects,
    pub files: Files,
    pub store: Store,
    pub config: Config,
    pub graphics: Graphics,
    pub controls: Controls,
    pub audio: Audio,
    pub frame: u64,
    /// The frame and the time at which the rate last changed.
    pub epoch: (u64, f64),
    pub frozen: bool,
    /// Under the pause menu, no game time passes.
    pub is_paused: bool,
    pub is_drawing: bool,
    /// The game's stream, and the one for `draw`.
    pub generators: [Generator; 2],
    /// For particles and camera shake.
    pub effects: Generator,
    /// The direction and the share of the camera's shake in this frame, once it has been asked for.
    pub shake: Option<(f64, f64)>,
    /// The first title that the script has set, for `Start::old_titles`.
    pub first_title: Option<String>,
    pub request: Option<Request>,
    /// For the window, until that has taken it.
    pub fullscreen_request: Option<bool>,
    pub shows_cursor: bool,
    pub watches: Watches,
}

impl State {
    pub fn new(settings: &Settings, seed: u32, files: Files, store: Store) -> State {
        let config = Config {
            title: settings.title.clone(),
            width: 640,
            height: 360,
            rate: 60.0,
            scale: None,
            fit: Fit::default(),
            icon: None,
        };
        State {
            objects: Objects::default(),
            files,
            store,
            graphics: Graphics::new(
                config.width,
                config.height,
                Level::choose(settings.machine.requested_simd_level().as_deref()),
                settings.machine.threads(),
            ),
            config,
            controls: Controls::default(),
            audio: Audio::default(),
            frame: 0,
            epoch: (0, 0.0),
            frozen: false,
            is_paused: false,
            is_drawing: false,
            generators: [Generator::sfc32(seed), Generator::sfc32(seed ^ DRAW_SEED_MASK)],
            effects: Generator::sfc32(!seed),
            shake: None,
            first_title: None,
            request: None,
            fullscreen_request: None,
            shows_cursor: true,
            watches: Watches::default(),
        }
    }

    pub fn begin_frame(&mut self, events: &[Event]) {
        self.controls.begin_frame(events);
        self.graphics.begin_frame();
        self.shake = None;
        self.audio.step(1.0 / self.config.rate);
        if !self.frozen && !self.is_paused {
            self.objects.step_emitters(1.0 / self.config.rate);
        }
    }

    /// Roughly what it takes, for the memory limit.
    pub fn bytes(&self) -> usize {
        self.objects.bytes + self.files.bytes() + self.store.bytes() + 4 * self.config.width * self.config.height
    }

    pub fn time(&self) -> f64 {
        self.epoch.1 + (self.frame - self.epoch.0) as f64 / self.config.rate
    }

    pub fn configure(&mut self, config: Config) {
        if config.rate != self.config.rate {
            self.epoch = (self.frame, self.time());
        }
        if (config.width, config.height) != (self.config.width, self.config.height) {
            let pen = self.graphics.pen;
            self.graphics = Graphics::new(config.width, config.height, pen.level, pen.threads);
            self.graphics.pen.smooth = pen.smooth;
        }
        self.config = config;
    }
}

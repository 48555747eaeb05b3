//! Everything outside Lua that a frame can change.

use std::{rc::Rc, sync::Arc};

use super::{objects::Objects, settings::Settings, watches::Watches};
use crate::core::{
    audio::{self, Audio, Sound},
    input::{Controls, Event},
    math::rng::Generator,
    raster::{Bitmap, Graphics},
    storage::{Files, Store},
};

#[derive(Clone, PartialEq, Debug)]
pub struct Config {
    pub title: String,
    pub width: usize,
    pub height: usize,
    pub rate: f64,
    pub scale: Option<usize>,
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
    pub files: Files,
    pub store: Store,
    /// While simulating again, nothing is printed or written.
    pub is_silent: bool,
    /// Finds the titles that earlier releases kept the game's saved data under.
    pub old_titles: fn(&Settings, Start, &State) -> Vec<String>,
}

/// A clone shares all that `StateCopy` copies besides.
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

/// What a top level asked of the host. A reload applies only the part that differs.
#[derive(Clone)]
pub struct Declared {
    config: Config,
    smooth: bool,
    frozen: bool,
    shows_cursor: bool,
    volumes: [f64; 3],
    music: Option<(Rc<Sound>, audio::Settings)>,
    watches: Watches,
}

impl State {
    pub fn new(settings: &Settings, seed: u32, files: Files, store: Store) -> State {
        let config =
            Config { title: settings.title.clone(), width: 640, height: 360, rate: 60.0, scale: None, icon: None };
        State {
            objects: Objects::default(),
            files,
            store,
            graphics: Graphics::new(config.width, config.height, settings.machine.simd_level()),
            config,
            controls: Controls::default(),
            audio: Audio::default(),
            frame: 0,
            epoch: (0, 0.0),
            frozen: false,
            is_drawing: false,
            generators: [Generator::sfc32(seed), Generator::sfc32(seed ^ 0x5bd1_e995)],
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
        if !self.frozen {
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
            self.graphics = Graphics::new(config.width, config.height, pen.level);
            self.graphics.pen.smooth = pen.smooth;
        }
        self.config = config;
    }

    pub fn declared(&self) -> Declared {
        Declared {
            config: self.config.clone(),
            smooth: self.graphics.pen.smooth,
            frozen: self.frozen,
            shows_cursor: self.shows_cursor,
            volumes: self.audio.volumes,
            music: self.audio.current_music(),
            watches: self.watches.clone(),
        }
    }

    pub fn take_edits(&mut self, before: &Declared, after: &Declared) {
        fn edited<T: PartialEq + Clone>(live: &T, before: &T, after: &T) -> T {
            if before == after { live.clone() } else { after.clone() }
        }
        let live = &self.config;
        let old = &before.config;
        let new = &after.config;
        self.configure(Config {
            title: edited(&live.title, &old.title, &new.title),
            width: edited(&live.width, &old.width, &new.width),
            height: edited(&live.height, &old.height, &new.height),
            rate: edited(&live.rate, &old.rate, &new.rate),
            scale: edited(&live.scale, &old.scale, &new.scale),
            icon: edited(&live.icon, &old.icon, &new.icon),
        });
        self.graphics.pen.smooth = edited(&self.graphics.pen.smooth, &before.smooth, &after.smooth);
        self.frozen = edited(&self.frozen, &before.frozen, &after.frozen);
        self.shows_cursor = edited(&self.shows_cursor, &before.shows_cursor, &after.shows_cursor);
        for (group, volume) in self.audio.volumes.iter_mut().enumerate() {
            *volume = edited(volume, &before.volumes[group], &after.volumes[group]);
        }
        self.watches.reload(&after.watches);
        let track = |declared: &Declared| declared.music.as_ref().map(|(sound, with)| (sound.name.clone(), *with));
        if track(before) != track(after) {
            self.audio.set_music(after.music.clone(), 0.0, self.frame);
        }
    }
}

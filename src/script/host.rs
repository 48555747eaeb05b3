//! Everything native that one game's script can reach.

use std::{cell::RefCell, collections::BTreeSet, io::Write, rc::Rc};

use mlua::WeakLua;

use super::{
    api::Queries,
    native::Outcome,
    objects::Objects,
    probe::Probe,
    vm::Vm,
    watchdog::{Interrupt, OnStuck, Watch},
};
use crate::{
    audio::Audio,
    input::{Controls, names::Buttons},
    limits::Limits,
    math::rng::Generator,
    raster::{Font, Graphics, Level},
    storage::{Access, Contents, Files, Store, Written},
    terminal,
};

/// Voices that a reload's top level starts are never heard, and are numbered from here so as not to be taken for others.
pub(super) const FIRST_UNHEARD_VOICE: u64 = 1 << 52;

#[derive(Clone, PartialEq, Debug)]
pub struct Config {
    pub title: String,
    pub width: usize,
    pub height: usize,
    pub rate: f64,
    pub scale: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Request {
    Quit(u8),
    Restart,
}

/// Where `print` goes.
#[derive(Clone, Default)]
pub enum Output {
    #[default]
    Standard,
    Captured(Rc<RefCell<Vec<u8>>>),
}

/// What a script starts from.
#[derive(Clone)]
pub struct Setup {
    pub files: Files,
    pub main: String,
    /// What the game is called until it says otherwise.
    pub title: String,
    pub store: Store,
    pub seed: u32,
    /// What `os.time` gives on the first frame.
    pub start_time: i64,
    pub limits: Limits,
    pub trust: bool,
    /// Whether to keep what a save is compared with.
    pub is_reloadable: bool,
    pub output: Output,
    /// While simulating again, nothing is printed or written.
    pub quiet: bool,
    pub interrupt: Interrupt,
    pub on_stuck: Option<OnStuck>,
}

/// The state that a reload sets aside while the top level runs again.
pub struct Live {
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
    /// The first title that the script has set.
    pub first_title: Option<String>,
    pub request: Option<Request>,
}

/// What a top level asked of the host. A reload applies only the part that differs.
#[derive(Clone)]
struct Declared {
    config: Config,
    smooth: bool,
    frozen: bool,
    volume: f64,
    music: Option<(Rc<crate::audio::Sound>, crate::audio::Settings)>,
}

pub struct Host {
    pub live: Live,
    pub setup: Setup,
    pub objects: Objects,
    pub probe: Probe,
    /// Where `pairs` first met a key that has no fixed order.
    pub unordered_pairs: Option<String>,
    pub(super) pixel_font: Font,
    pub(super) queries: Queries,
    pub(super) button_sets: Vec<Buttons>,
    pub(super) results: Vec<f64>,
    pub(super) error: String,
    pub(super) watch: Watch,
    lua: WeakLua,
    declared: Declared,
    written_at_start: Written,
    set_aside: Option<(Live, Written)>,
    /// What the top level of a reload has asked for, until the reload is sure to succeed.
    declared_again: Option<Declared>,
    /// The title that the script is about to set, once someone has asked.
    coming_title: Option<String>,
    pub(super) has_loaded_value: bool,
    warned: BTreeSet<String>,
}

impl Live {
    fn new(setup: &Setup) -> Live {
        let config = Config { title: setup.title.clone(), width: 640, height: 360, rate: 60.0, scale: None };
        let level = Level::choose(std::env::var("CAROM_SIMD").ok().as_deref());
        Live {
            graphics: Graphics::new(config.width, config.height, level),
            config,
            controls: Controls::default(),
            audio: Audio::default(),
            frame: 0,
            epoch: (0, 0.0),
            frozen: false,
            is_drawing: false,
            generators: [Generator::sfc32(setup.seed), Generator::sfc32(setup.seed ^ 0x5bd1_e995)],
            effects: Generator::sfc32(!setup.seed),
            shake: None,
            first_title: None,
            request: None,
        }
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

    fn declared(&self) -> Declared {
        Declared {
            config: self.config.clone(),
            smooth: self.graphics.pen.smooth,
            frozen: self.frozen,
            volume: self.audio.volume,
            music: self.audio.current_music(),
        }
    }

    fn take_edits(&mut self, before: &Declared, after: &Declared) {
        fn edited<T: PartialEq + Clone>(live: &T, before: &T, after: &T) -> T {
            if before == after { live.clone() } else { after.clone() }
        }
        let (live, old, new) = (&self.config, &before.config, &after.config);
        self.configure(Config {
            title: edited(&live.title, &old.title, &new.title),
            width: edited(&live.width, &old.width, &new.width),
            height: edited(&live.height, &old.height, &new.height),
            rate: edited(&live.rate, &old.rate, &new.rate),
            scale: edited(&live.scale, &old.scale, &new.scale),
        });
        self.graphics.pen.smooth = edited(&self.graphics.pen.smooth, &before.smooth, &after.smooth);
        self.frozen = edited(&self.frozen, &before.frozen, &after.frozen);
        self.audio.volume = edited(&self.audio.volume, &before.volume, &after.volume);
        let track = |declared: &Declared| declared.music.as_ref().map(|(sound, with)| (sound.name.clone(), *with));
        if track(before) != track(after) {
            self.audio.set_music(after.music.clone(), self.frame);
        }
    }
}

impl Host {
    pub(super) fn new(setup: Setup, lua: WeakLua, watch: Watch) -> Host {
        let live = Live::new(&setup);
        Host {
            declared: live.declared(),
            written_at_start: setup.store.written.clone(),
            live,
            setup,
            objects: Objects::default(),
            probe: Probe::default(),
            unordered_pairs: None,
            pixel_font: Font::default(),
            queries: Queries::default(),
            button_sets: Vec::new(),
            results: Vec::new(),
            error: String::new(),
            watch,
            lua,
            set_aside: None,
            declared_again: None,
            coming_title: None,
            has_loaded_value: false,
            warned: BTreeSet::new(),
        }
    }

    /// What outlasts `carom.restart`: the keys that are held, and the sounds played, with their numbering.
    pub fn take_over_from(&mut self, old: &mut Host) {
        self.live.controls = std::mem::take(&mut old.live.controls);
        self.live.audio.played = std::mem::take(&mut old.live.audio.played);
        self.live.audio.last_voice = old.live.audio.last_voice;
    }

    /// Notes what the first top level asked for.
    pub(super) fn end_first_run(&mut self) {
        self.declared = self.live.declared();
    }

    pub(super) fn begin_rerun(&mut self) {
        let mut fresh = Live::new(&self.setup);
        fresh.audio.last_voice = FIRST_UNHEARD_VOICE;
        let written = std::mem::replace(&mut self.setup.store.written, self.written_at_start.clone());
        self.set_aside = Some((std::mem::replace(&mut self.live, fresh), written));
    }

    pub(super) fn end_rerun(&mut self) {
        let Some((live, written)) = self.set_aside.take() else { return };
        self.declared_again = Some(std::mem::replace(&mut self.live, live).declared());
        self.setup.store.written = written;
    }

    /// Applies what the last rerun asked for differently.
    pub(super) fn commit_rerun(&mut self) {
        if let Some(declared) = self.declared_again.take() {
            self.live.take_edits(&self.declared, &declared);
            self.declared = declared;
        }
    }

    /// Saved data is kept under the title, so a script that loads before it has set one needs to know which it will
    /// set. A silent trial of the top level and `init`, in the sandbox and with no saved data, tells.
    fn foresee_title(&self) -> String {
        let store = Store::new(None, self.setup.limits);
        let trial = Setup { store, quiet: true, trust: false, is_reloadable: false, ..self.setup.clone() };
        let title = self.watch.delegating(|| {
            let vm = Vm::new(trial).ok()?;
            _ = vm.start();
            vm.host().live.first_title.clone()
        });
        title.unwrap_or_else(|| self.setup.title.clone())
    }

    /// Notes a title that the script sets, and warns if that parts what it saves from what it has loaded.
    pub(super) fn set_title(&mut self, title: &str) {
        let before = self.coming_title.as_ref().filter(|_| self.live.first_title.is_none());
        let before = before.unwrap_or(&self.live.config.title);
        let store = &self.setup.store;
        let is_moved = store.lasting.as_ref().is_some_and(|it| it.folder(before) != it.folder(title));
        if is_moved && self.has_loaded_value && self.set_aside.is_none() {
            self.warn("saved data is kept under the title, which has changed since carom.load was called".into());
        }
        self.live.first_title.get_or_insert_with(|| title.into());
    }

    /// Runs work on the saved data, and shows the warnings that it leads to.
    pub fn with_store<R>(&mut self, work: impl FnOnce(&mut Store, Access) -> R) -> R {
        let is_untitled = self.live.first_title.is_none() && self.live.config.title == self.setup.title;
        let depends_on_title = self.setup.store.lasting.as_ref().is_some_and(|it| it.folder("a") != it.folder("b"));
        if is_untitled && depends_on_title && self.live.frame == 0 && self.coming_title.is_none() {
            self.coming_title = Some(self.foresee_title());
        }
        let title = &self.live.config.title;
        let coming_title = self.coming_title.as_ref().filter(|coming| is_untitled && *coming != title);
        let access = Access {
            title: coming_title.unwrap_or(title),
            earlier_title: coming_title.map(|_| title.as_str()),
            may_write: !self.setup.quiet && self.set_aside.is_none(),
        };
        let result = work(&mut self.setup.store, access);
        std::mem::take(&mut self.setup.store.warnings).into_iter().for_each(|warning| self.warn(warning));
        result
    }

    /// Shows a warning, unless this run has shown it before.
    pub(super) fn warn(&mut self, text: String) {
        const MAX_REMEMBERED: usize = 10_000;
        if !self.setup.quiet && !self.warned.contains(&text) {
            terminal::warn(&text);
        }
        if self.warned.len() < MAX_REMEMBERED {
            self.warned.insert(text);
        }
    }

    pub fn lua_bytes(&self) -> usize {
        self.lua.try_upgrade().map_or(0, |lua| lua.used_memory())
    }

    fn native_bytes(&self) -> usize {
        self.objects.bytes
            + self.setup.files.bytes()
            + self.setup.store.bytes()
            + 4 * self.live.config.width * self.live.config.height
    }

    /// Refuses to grow by this much past the memory limit.
    pub(super) fn admit(&self, bytes: usize) -> Outcome {
        let total = bytes.saturating_add(self.native_bytes() + self.lua_bytes());
        if total > self.setup.limits.memory_bytes() { Err(self.setup.limits.out_of_memory()) } else { Ok(()) }
    }

    pub(super) fn read(&self, path: &str) -> Outcome<Contents> {
        self.admit(0)?;
        self.setup.files.read(path).map_err(|missing| missing.to_string())
    }

    pub(super) fn admit_image(&self, width: usize, height: usize) -> Outcome {
        self.setup.limits.check_image(width, height)?;
        self.admit(width * height * 4)
    }

    /// Lua may use what the native side leaves of the limit.
    pub(super) fn lua_room(&self) -> usize {
        self.setup.limits.memory_bytes().saturating_sub(self.native_bytes())
    }

    /// A little past its room, so that the watchdog usually comes first: a failed allocation often has no line.
    pub(super) fn limit_lua(&self, is_limited: bool) {
        const SLACK: usize = 32 << 20;
        let room = self.lua_room() + SLACK;
        self.lua.try_upgrade().map(|lua| lua.set_memory_limit(if is_limited { room } else { 0 }));
    }

    /// A closed pipe is no reason to stop a game.
    pub(super) fn print(&self, text: &[u8], is_error: bool) {
        const MAX_CAPTURED: usize = 1 << 20;
        match &self.setup.output {
            _ if self.setup.quiet => {}
            _ if is_error => _ = std::io::stderr().write_all(text),
            Output::Standard => _ = std::io::stdout().write_all(text),
            Output::Captured(captured) => {
                let room = MAX_CAPTURED.saturating_sub(captured.borrow().len());
                captured.borrow_mut().extend(&text[..text.len().min(room)]);
            }
        }
    }
}

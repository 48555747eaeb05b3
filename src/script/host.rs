//! Everything native that one script can reach.

use std::{collections::BTreeSet, rc::Rc};

use mlua::WeakLua;

use super::{
    probe::Probe,
    scratch::{Movers, Scratch},
    settings::{Output, Settings},
    state::{Declared, Start, State},
    state_copy::StateCopy,
    vm::{
        error::{NativeError, NativeResult},
        image::limit_memory,
        watchdog::Watchdog,
    },
};
use crate::{
    input::Asked,
    machine::Stream,
    storage::{Access, Contents, Store},
};

/// Voices that a reload's top level starts are never heard, and are numbered from here so as not to be taken for others.
pub const FIRST_UNHEARD_VOICE: u64 = 1 << 52;

/// Runs a script's top level and `init`, and returns the first title that it sets.
pub type Trial = fn(Settings, Start) -> Option<String>;

pub struct Host {
    pub settings: Rc<Settings>,
    pub state: State,
    pub scratch: Scratch,
    pub probe: Probe,
    /// All that the script has asked about, in any branch of time.
    pub asked: Asked,
    pub watchdog: Watchdog,
    /// Where `pairs` first met a key that has no fixed order.
    pub unordered_pairs: Option<String>,
    lua: WeakLua,
    /// What the script started from, which a reload's top level starts from again.
    start: Start,
    rerun: Rerun,
    title: Title,
    warned: BTreeSet<String>,
}

/// All of a host that can differ from one frame to another, but for caches and what the user has been told.
pub struct HostCopy {
    pub state: StateCopy,
    movers: Movers,
    probe: Probe,
    declared: Declared,
    title: Title,
}

/// What is needed to run the top level again.
struct Rerun {
    /// What the last top level asked for.
    declared: Declared,
    /// The game's own state, while the top level runs on a fresh one.
    set_aside: Option<State>,
    /// What the new top level has asked for, until the reload is sure to succeed.
    proposed: Option<Declared>,
}

/// Saved data is kept under the title, so a script that loads before it has set one needs to know which it will set.
#[derive(Clone)]
struct Title {
    trial: Trial,
    /// What the trial found.
    coming: Option<String>,
    has_loaded_value: bool,
}

impl Host {
    pub fn new(settings: Rc<Settings>, start: Start, lua: WeakLua, watchdog: Watchdog, trial: Trial) -> Host {
        let state = State::new(&settings, start.seed, start.files.clone(), start.store.clone());
        Host {
            rerun: Rerun { declared: state.declared(), set_aside: None, proposed: None },
            title: Title { trial, coming: None, has_loaded_value: false },
            settings,
            state,
            scratch: Scratch::default(),
            probe: Probe::default(),
            asked: Asked::default(),
            watchdog,
            unordered_pairs: None,
            lua,
            start,
            warned: BTreeSet::new(),
        }
    }

    pub fn start_time(&self) -> i64 {
        self.start.time
    }

    pub fn is_silent(&self) -> bool {
        self.start.is_silent
    }

    pub fn set_silent(&mut self, is_silent: bool) {
        self.start.is_silent = is_silent;
    }

    pub fn copy(&self, with_picture: bool) -> HostCopy {
        HostCopy {
            state: StateCopy::of(&self.state, with_picture),
            movers: self.scratch.movers.clone(),
            probe: self.probe.clone(),
            declared: self.rerun.declared.clone(),
            title: self.title.clone(),
        }
    }

    pub fn put_back(&mut self, copy: &HostCopy) {
        copy.state.put_back(&mut self.state);
        self.scratch.movers.clone_from(&copy.movers);
        self.probe.clone_from(&copy.probe);
        self.rerun.declared.clone_from(&copy.declared);
        self.title.clone_from(&copy.title);
    }

    /// A start from the files and the saved data as they are now.
    pub fn start_from_here(&self) -> Start {
        Start { files: self.state.files.clone(), store: self.state.store.clone(), ..self.start }
    }

    /// Notes what the first top level asked for.
    pub fn end_first_run(&mut self) {
        self.rerun.declared = self.state.declared();
    }

    /// Sets the game's state aside, but for its objects, to which the new top level adds.
    pub fn begin_rerun(&mut self) {
        let files = self.state.files.clone();
        let mut fresh = State::new(&self.settings, self.start.seed, files, self.start.store.clone());
        fresh.audio.last_voice = FIRST_UNHEARD_VOICE;
        fresh.objects = std::mem::take(&mut self.state.objects);
        self.rerun.set_aside = Some(std::mem::replace(&mut self.state, fresh));
    }

    pub fn end_rerun(&mut self) {
        let Some(live) = self.rerun.set_aside.take() else { return };
        let fresh = std::mem::replace(&mut self.state, live);
        self.rerun.proposed = Some(fresh.declared());
        self.state.objects = fresh.objects;
    }

    /// Applies what the last rerun asked for differently.
    pub fn commit_rerun(&mut self) {
        if let Some(proposed) = self.rerun.proposed.take() {
            self.state.take_edits(&self.rerun.declared, &proposed);
            self.rerun.declared = proposed;
        }
    }

    /// A silent trial, in the sandbox and with no saved data, tells which title the script will set.
    fn foresee_title(&self) -> String {
        let settings =
            Settings { trust: false, is_reloadable: false, takes_checkpoints: false, ..(*self.settings).clone() };
        let start = Start { store: Store::new(None, settings.limits), is_silent: true, ..self.start_from_here() };
        self.watchdog.delegating(|| (self.title.trial)(settings, start)).unwrap_or_else(|| self.settings.title.clone())
    }

    pub fn note_loaded_value(&mut self) {
        self.title.has_loaded_value = true;
    }

    /// Notes a title that the script sets, and warns if that parts what it saves from what it has loaded.
    pub fn set_title(&mut self, title: &str) {
        let before = self.title.coming.as_ref().filter(|_| self.state.first_title.is_none());
        let is_moved = self.state.store.keeps_apart(before.unwrap_or(&self.state.config.title), title);
        if is_moved && self.title.has_loaded_value && self.rerun.set_aside.is_none() {
            self.warn("saved data is kept under the title, which has changed since carom.load was called".into());
        }
        self.state.first_title.get_or_insert_with(|| title.into());
    }

    /// Runs work on the saved data, and shows the warnings that it leads to.
    pub fn with_store<R>(&mut self, work: impl FnOnce(&mut Store, Access) -> R) -> R {
        let is_untitled = self.state.first_title.is_none() && self.state.config.title == self.settings.title;
        let is_unknown = is_untitled && self.state.frame == 0 && self.title.coming.is_none();
        let depends_on_title = || self.state.store.keeps_apart("a", "b");
        if is_unknown && depends_on_title() {
            self.title.coming = Some(self.foresee_title());
        }
        let title = &self.state.config.title;
        let coming_title = self.title.coming.as_ref().filter(|coming| is_untitled && *coming != title);
        let access = Access {
            title: coming_title.unwrap_or(title),
            earlier_title: coming_title.map(|_| title.as_str()),
            may_write: !self.start.is_silent && self.rerun.set_aside.is_none(),
        };
        let result = work(&mut self.state.store, access);
        for warning in self.state.store.take_warnings() {
            self.warn(warning);
        }
        result
    }

    /// Shows a warning, unless this run has shown it before.
    pub fn warn(&mut self, text: String) {
        const MAX_REMEMBERED: usize = 10_000;
        if !self.warned.contains(&text) {
            self.print(format!("warning: {text}\n").as_bytes(), Stream::Errors);
        }
        if self.warned.len() < MAX_REMEMBERED {
            self.warned.insert(text);
        }
    }

    pub fn print(&self, text: &[u8], stream: Stream) {
        const MAX_CAPTURED: usize = 1 << 20;
        match &self.settings.output {
            _ if self.start.is_silent => {}
            Output::Captured(captured) if stream == Stream::Output => {
                let room = MAX_CAPTURED.saturating_sub(captured.borrow().len());
                captured.borrow_mut().extend(&text[..text.len().min(room)]);
            }
            _ => self.settings.machine.write(stream, text),
        }
    }

    pub fn lua_bytes(&self) -> usize {
        self.lua.try_upgrade().map_or(0, |lua| lua.used_memory())
    }

    /// Refuses to grow by this much past the memory limit.
    pub fn check_room(&self, bytes: usize) -> NativeResult {
        let total = bytes.saturating_add(self.state.bytes() + self.lua_bytes());
        if total > self.settings.limits.memory_bytes() { Err(self.out_of_memory()) } else { Ok(()) }
    }

    pub fn check_room_for_image(&self, width: usize, height: usize) -> NativeResult {
        self.settings.limits.check_image(width, height)?;
        self.check_room(width * height * 4)
    }

    pub fn out_of_memory(&self) -> NativeError {
        NativeError::OutOfMemory(self.settings.limits.out_of_memory())
    }

    pub fn read(&self, path: &str) -> NativeResult<Contents> {
        self.check_room(0)?;
        Ok(self.state.files.read(path).map_err(|missing| missing.to_string())?)
    }

    /// Puts the script under the limits. Lua may use what the native side leaves of the memory.
    pub fn arm(&self) {
        /// The allocator's limit is a little higher, so that the watchdog comes first: a failed allocation has no line.
        const SLACK: usize = 32 << 20;
        let room = self.settings.limits.memory_bytes().saturating_sub(self.state.bytes());
        self.lua.try_upgrade().inspect(|lua| limit_memory(lua, Some(room.saturating_add(SLACK))));
        self.watchdog.arm(room);
    }

    pub fn disarm(&self) {
        self.lua.try_upgrade().inspect(|lua| limit_memory(lua, None));
        self.watchdog.disarm();
    }
}

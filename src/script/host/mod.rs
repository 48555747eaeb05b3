//! Everything native that one script can reach.

pub mod assets;
pub mod debug_draw;
pub mod fault;
pub mod objects;
pub mod scratch;
pub mod settings;
pub mod snapshot;
pub mod state;
pub mod watches;

use std::{collections::BTreeSet, rc::Rc};

use mlua::WeakLua;

use super::vm::{
    error::{NativeError, NativeResult},
    heap_snapshot::limit_memory,
    watchdog::Watchdog,
};
use crate::core::{
    input::Asked,
    machine::Stream,
    storage::{Access, Contents, Store},
    util::printable::{printable, printable_with_colors},
};
use debug_draw::Probe;
use scratch::{Movers, Scratch};
use settings::{Output, Settings};
use snapshot::StateCopy;
use state::{Declared, Start, State};

/// Voices that a reload's top level starts are never heard, and are numbered from here so as not to be taken for others.
pub const FIRST_UNHEARD_VOICE: u64 = 1 << 52;

pub struct Host {
    pub settings: Rc<Settings>,
    pub state: State,
    pub scratch: Scratch,
    pub probe: Probe,
    /// All that the script has asked about, in any branch of time.
    pub asked: Asked,
    pub watchdog: Watchdog,
    /// `file:line: reason`, for the first call of each function whose result differs from run to run.
    pub unrepeatable_calls: BTreeSet<String>,
    /// The last warning about saved data, until the window has shown it.
    pub save_notice: Option<String>,
    lua: WeakLua,
    /// What the script started from, which a reload's top level starts from again.
    start: Start,
    rerun: Rerun,
    warned: BTreeSet<String>,
}

/// All of a host that can differ from one frame to another, but for caches and what the user has been told.
pub struct HostCopy {
    pub state: StateCopy,
    movers: Movers,
    probe: Probe,
    declared: Declared,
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

impl Host {
    pub fn new(settings: Rc<Settings>, start: Start, lua: WeakLua, watchdog: Watchdog) -> Host {
        let state = State::new(&settings, start.seed, start.files.clone(), start.store.clone());
        Host {
            rerun: Rerun { declared: state.declared(), set_aside: None, proposed: None },
            settings,
            state,
            scratch: Scratch::default(),
            probe: Probe::default(),
            asked: Asked::default(),
            watchdog,
            unrepeatable_calls: BTreeSet::new(),
            save_notice: None,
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
        }
    }

    pub fn put_back(&mut self, copy: &HostCopy) {
        copy.state.put_back(&mut self.state);
        self.scratch.movers.clone_from(&copy.movers);
        self.probe.clone_from(&copy.probe);
        self.rerun.declared.clone_from(&copy.declared);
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

    /// Runs work on the saved data, and shows the warnings that it leads to.
    pub fn with_store<R>(&mut self, work: impl FnOnce(&mut Store, Access) -> R) -> R {
        if let Some(backend) = self.state.store.active_backend().filter(|backend| backend.take_migration_request()) {
            let start = self.start_from_here();
            backend.migrate(&self.watchdog.delegating(|| (start.old_titles)(&self.settings, start, &self.state)));
        }
        let is_live = !self.start.is_silent && self.rerun.set_aside.is_none();
        let result = work(&mut self.state.store, if is_live { Access::Live } else { Access::Simulated });
        self.show_save_warnings();
        result
    }

    pub fn show_save_warnings(&mut self) {
        if self.start.is_silent {
            return;
        }
        for warning in self.state.store.take_warnings() {
            self.warn(warning.clone());
            self.save_notice = Some(warning);
        }
    }

    /// Shows a warning, unless this run has shown it before.
    pub fn warn(&mut self, text: String) {
        const MAX_REMEMBERED: usize = 10_000;
        if !self.warned.contains(&text) {
            self.print(format!("warning: {}\n", printable(&text)).as_bytes(), Stream::Errors);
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
            _ if !self.settings.trust && self.settings.machine.is_terminal(stream) => {
                let text = printable_with_colors(&String::from_utf8_lossy(text));
                self.settings.machine.write(stream, text.as_bytes());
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

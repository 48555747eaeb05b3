//! Everything native that one script can reach. `Settings` are fixed at launch, `State` is what a frame can change, and
//! `Scratch` holds buffers and caches.

pub mod assets;
pub mod debug_draw;
pub mod fault;
pub mod objects;
#[cfg(not(target_family = "wasm"))]
pub mod observer;
pub mod reload;
pub mod scratch;
pub mod settings;
pub mod snapshot;
pub mod state;
pub mod watches;

use std::{collections::BTreeSet, rc::Rc};

use super::vm::{
    VmMemory,
    error::{NativeError, NativeResult},
    watchdog::Watchdog,
};
use crate::core::{
    input::UsedControls,
    machine::Stream,
    storage::{Access, Contents, Store},
    util::printable::{printable, printable_with_colors},
};
use debug_draw::DebugDraw;
use reload::{Declared, ReloadPhase};
use scratch::{Movers, Scratch};
use settings::{Output, Settings};
use snapshot::StateSnapshot;
use state::{Start, State};

pub type Natives<'a> = super::vm::native::Natives<'a, Host>;

pub struct Host {
    pub settings: Rc<Settings>,
    pub state: State,
    pub scratch: Scratch,
    pub debug_draw: DebugDraw,
    /// The controls that the script has asked about. A restore does not take any back.
    pub used_controls: UsedControls,
    pub watchdog: Watchdog,
    /// `file:line: reason`, for the first call of each function whose result differs from run to run.
    pub unrepeatable_calls: BTreeSet<String>,
    /// The last warning about saved data, until the window has shown it.
    pub save_notice: Option<String>,
    /// What the user is to be told about edits, until a front end has taken it.
    pub notices: Vec<String>,
    memory: VmMemory,
    /// What the script started from, which a reload's top level starts from again.
    start: Start,
    /// The settings that the last good top level made.
    declared: Declared,
    reload: ReloadPhase,
    warned: BTreeSet<String>,
}

/// All of a host that can differ from one frame to another, but for caches and what the user has been told.
pub struct HostSnapshot {
    pub state: StateSnapshot,
    movers: Movers,
    debug_draw: DebugDraw,
    declared: Declared,
}

#[cfg(not(target_family = "wasm"))]
impl observer::RunningScript for std::cell::RefCell<Host> {
    fn screen(&self) -> crate::core::raster::Bitmap {
        self.borrow().state.graphics.screen().clone()
    }

    fn files(&self) -> crate::core::storage::Files {
        self.borrow().state.files.clone()
    }

    fn abort(&self) {
        self.borrow().watchdog.exit();
    }
}

impl Host {
    pub fn new(settings: Rc<Settings>, start: Start, memory: VmMemory, watchdog: Watchdog) -> Host {
        let state = State::new(&settings, start.seed, start.files.clone(), start.store.clone());
        Host {
            declared: Declared::of(&state),
            reload: ReloadPhase::Idle,
            settings,
            state,
            scratch: Scratch::default(),
            debug_draw: DebugDraw::default(),
            used_controls: UsedControls::default(),
            watchdog,
            unrepeatable_calls: BTreeSet::new(),
            save_notice: None,
            notices: Vec::new(),
            memory,
            start,
            warned: BTreeSet::new(),
        }
    }

    pub fn start_time(&self) -> i64 {
        self.start.time
    }

    pub fn locale(&self) -> String {
        self.start.locale.tag()
    }

    pub fn is_silent(&self) -> bool {
        self.start.is_silent
    }

    pub fn set_silent(&mut self, is_silent: bool) {
        self.start.is_silent = is_silent;
    }

    pub fn snapshot(&self, with_picture: bool) -> HostSnapshot {
        HostSnapshot {
            state: StateSnapshot::of(&self.state, with_picture),
            movers: self.scratch.movers.clone(),
            debug_draw: self.debug_draw.clone(),
            declared: self.declared.clone(),
        }
    }

    pub fn restore(&mut self, snapshot: &HostSnapshot) {
        snapshot.state.restore(&mut self.state);
        self.scratch.movers.clone_from(&snapshot.movers);
        self.debug_draw.clone_from(&snapshot.debug_draw);
        self.declared.clone_from(&snapshot.declared);
    }

    /// A start from the files and the saved data as they are now.
    pub fn start_from_here(&self) -> Start {
        Start { files: self.state.files.clone(), store: self.state.store.clone(), ..self.start }
    }

    /// Runs work on the saved data, and shows the warnings that it leads to.
    pub fn with_store<R>(&mut self, work: impl FnOnce(&mut Store, Access) -> R) -> R {
        if let Some(backend) = self.state.store.active_backend().filter(|backend| backend.take_migration_request()) {
            let start = self.start_from_here();
            backend.migrate(&self.watchdog.run_nested(|| (start.old_titles)(&self.settings, start, &self.state)));
        }
        let is_live = !self.start.is_silent && !matches!(self.reload, ReloadPhase::Running(_));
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

    /// Adds a notice, unless the game is only being simulated.
    pub fn notify(&mut self, text: &str) {
        const MAX_UNTAKEN: usize = 1000;
        if !self.start.is_silent && self.notices.len() < MAX_UNTAKEN {
            self.notices.push(text.into());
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
        self.memory.used_bytes()
    }

    /// Refuses to grow by this much past the memory limit.
    pub fn check_memory(&self, bytes: usize) -> NativeResult {
        let total = bytes.saturating_add(self.state.bytes() + self.lua_bytes());
        if total > self.settings.limits.memory_bytes() { Err(self.out_of_memory()) } else { Ok(()) }
    }

    pub fn check_memory_for_image(&self, width: usize, height: usize) -> NativeResult {
        self.settings.limits.check_image(width, height)?;
        self.check_memory(width * height * 4)
    }

    pub fn out_of_memory(&self) -> NativeError {
        NativeError::OutOfMemory(self.settings.limits.out_of_memory())
    }

    pub fn read(&self, path: &str) -> NativeResult<Contents> {
        self.check_memory(0)?;
        Ok(self.state.files.read(path).map_err(|missing| missing.to_string())?)
    }

    /// Puts the script under the limits. Lua may use what the native side leaves of the memory.
    pub fn arm(&self) {
        /// The allocator's limit is a little higher, so that the watchdog comes first: a failed allocation has no line.
        const SLACK: usize = 32 << 20;
        let room = self.settings.limits.memory_bytes().saturating_sub(self.state.bytes());
        self.memory.set_limit(Some(room.saturating_add(SLACK)));
        self.watchdog.arm(room);
    }

    pub fn disarm(&self) {
        self.memory.set_limit(None);
        self.watchdog.disarm();
    }
}

//! `Instance`: one Lua state with its host. Each method that runs Lua calls a function of `boot.lua`.

use std::{
    cell::{Ref, RefCell, RefMut},
    rc::Rc,
    time::Duration,
};

use mlua::{BString, FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Table};

use super::{
    api,
    host::{
        Host, HostSnapshot, Natives,
        fault::{Fault, FaultKind, LuaFault, from_mlua},
        settings::Settings,
        state::{Request, Start, State},
    },
    inspect::{Inspector, ToolCaller},
    lua_modules::{RUNTIME, Source, TOOLS},
    vm::{
        Vm,
        heap_snapshot::{Heap, HeapSnapshot},
        watchdog::Watchdog,
    },
};
use crate::core::{input::Event, machine::Machine, storage::FileContents, util::footprint::SeenAllocations};

pub struct Instance {
    settings: Rc<Settings>,
    entries: Table,
    vm: Vm,
    /// Lua holds a pointer to it, so it is dropped after the state is closed.
    host: Rc<RefCell<Host>>,
}

/// A whole instance, as it was between two frames.
pub struct InstanceSnapshot {
    heap: HeapSnapshot,
    host: HostSnapshot,
}

impl InstanceSnapshot {
    /// The bytes that it adds to a sum of copies.
    pub fn count_bytes(&self, seen: &mut SeenAllocations) -> usize {
        self.heap.bytes() + self.host.state.footprint.count(seen)
    }

    pub fn has_picture(&self) -> bool {
        self.host.state.picture.is_some()
    }
}

/// How a frame is to be run, which changes nothing that the script can see.
#[derive(Clone, Copy, Default)]
pub struct FrameOptions {
    /// Whether to leave the screen unpainted, unless the script is known to read it.
    pub skip_render: bool,
    /// Whether to collect the shapes of collision queries.
    pub debug_draw: bool,
    /// The seconds after which to stop the script, if that is sooner than the limit.
    pub timeout_seconds: Option<f64>,
}

#[derive(Clone, Copy, Default, Debug)]
pub struct Timings {
    pub update: Duration,
    pub draw: Duration,
}

pub struct Patched {
    pub init_changed: bool,
    /// An error in `reloaded()`, which runs once the new code is in place.
    pub fault: Option<Fault>,
}

/// The watchdog may touch a VM only while that runs, so it is disarmed however a call into the VM ends.
struct DisarmOnDrop<'a>(&'a RefCell<Host>);

impl Drop for DisarmOnDrop<'_> {
    fn drop(&mut self) {
        self.0.borrow().disarm();
    }
}

pub(super) fn new_host(vm: &Vm, settings: Rc<Settings>, start: Start) -> Rc<RefCell<Host>> {
    let name = start.files.path_of(&settings.main).display().to_string();
    let Settings { machine, limits, interrupt, on_stuck, .. } = (*settings).clone();
    let watchdog = Watchdog::new(vm.lua().state(), machine, name, limits.max_seconds, interrupt, on_stuck);
    Rc::new(RefCell::new(Host::new(settings, start, vm.memory(), watchdog)))
}

pub(super) fn register_api<'a>(lua: &'a Lua, host: &'a Rc<RefCell<Host>>) -> Natives<'a> {
    let mut natives = Natives::new(lua, host);
    let built = || api::MANIFEST.iter().filter(|module| module.natives.is_some());
    natives.value("api_files", "string[]", |_| built().flat_map(|it| it.lua).map(|file| file.0).collect::<Vec<_>>());
    for register in built().flat_map(|module| module.natives.unwrap_or_default()) {
        register(&mut natives);
    }
    natives
}

impl Instance {
    pub fn new(settings: Rc<Settings>, start: Start) -> Result<Instance, Fault> {
        let mut vm = Vm::new(settings.takes_checkpoints());
        let lua = vm.lua();
        let host = new_host(&vm, settings.clone(), start);
        let boot = || {
            lua.register_module("script.registered", register_api(lua, &host).finish()?)?;
            for source in own_sources().chain(TOOLS.iter().copied().flatten()).chain(settings.extra_modules) {
                preload(lua, settings.machine, source)?;
            }
            lua.globals().get::<Function>("require")?.call::<Table>("script.entry.boot")
        };
        let entries = boot().map_err(from_mlua)?;
        vm.seal().map_err(from_mlua)?;
        Ok(Instance { entries, vm, host, settings })
    }

    pub fn supports_snapshots(&self) -> bool {
        self.vm.heap().is_some()
    }

    pub fn prepare_for_snapshot(&self) {
        if let Some(heap) = self.vm.heap() {
            heap.prepare_for_snapshot();
        }
    }

    pub fn snapshot(&self, with_picture: bool) -> Option<InstanceSnapshot> {
        Some(InstanceSnapshot { heap: self.vm.heap()?.snapshot()?, host: self.host().snapshot(with_picture) })
    }

    /// Restores one of its own snapshots. Returns false, and does nothing, if it cannot.
    pub fn restore(&self, snapshot: &InstanceSnapshot) -> bool {
        let is_done = self.vm.heap().is_some_and(|heap| heap.restore(&snapshot.heap));
        if is_done {
            self.host_mut().restore(&snapshot.host);
        }
        is_done
    }

    /// The instance that takes over after `carom.restart`, not yet started. It has the saved data, the keys that are
    /// held, and the sounds played, with their numbering.
    pub fn successor(&self, reseeds: bool) -> Result<Instance, Fault> {
        let mut start = self.host().start_from_here();
        start.seed = start.seed.wrapping_add(reseeds.into());
        let successor = Instance::new(self.settings.clone(), start)?;
        {
            let old = &mut self.host_mut().state;
            let new = &mut successor.host_mut().state;
            new.controls = std::mem::take(&mut old.controls);
            new.audio.played = std::mem::take(&mut old.audio.played);
            new.audio.last_voice = old.audio.last_voice;
        }
        successor.host_mut().used_controls = self.host().used_controls;
        Ok(successor)
    }

    pub fn show_picture_of(&self, other: &Instance) {
        self.host_mut().state.graphics.show(&other.state().graphics.screen());
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn state(&self) -> Ref<'_, State> {
        Ref::map(self.host(), |host| &host.state)
    }

    pub fn take_request(&self) -> Option<Request> {
        self.host_mut().state.request.take()
    }

    pub fn is_silent(&self) -> bool {
        self.host().is_silent()
    }

    pub fn set_silent(&self, is_silent: bool) {
        self.host_mut().set_silent(is_silent);
    }

    /// For a run that goes on from an earlier time: takes back what it has saved since.
    pub fn resume_saving(&self) {
        let mut host = self.host_mut();
        host.state.store.resume();
        host.show_save_warnings();
    }

    /// What the player should be told about saved data.
    pub fn take_save_notice(&self) -> Option<String> {
        let mut host = self.host_mut();
        let failure = host.state.store.active_backend().and_then(|backend| backend.failure());
        failure.map(|failure| format!("not saved yet: {failure}")).or(host.save_notice.take())
    }

    pub fn notify(&self, text: &str) {
        self.host_mut().notify(text);
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.host_mut().notices)
    }

    /// Returns whether the screen will be painted.
    pub fn set_frame_options(&self, frame_options: FrameOptions) -> bool {
        let host = &mut *self.host_mut();
        host.debug_draw.is_on = frame_options.debug_draw;
        host.watchdog.set_timeout(frame_options.timeout_seconds);
        host.state.graphics.skips_screen = frame_options.skip_render && !self.settings.reads_screen.get();
        !host.state.graphics.skips_screen
    }

    pub fn inspector(&self) -> Inspector<'_> {
        Inspector::new(&self.host, self)
    }

    pub fn lua_bytes(&self) -> usize {
        self.host().lua_bytes()
    }

    /// The memory that the VM keeps ready for its next snapshot.
    pub fn spare_bytes(&self) -> usize {
        self.vm.heap().map_or(0, Heap::spare_bytes)
    }

    /// The memory that it takes itself, apart from its snapshots.
    pub fn bytes(&self) -> usize {
        let state = self.state();
        let screen_bytes = 4 * state.config.width * state.config.height;
        self.vm.heap().map_or(0, Heap::capacity) + state.objects.bytes + screen_bytes
    }

    /// Stores the files that the script has left open.
    pub fn close_files(&self) -> Result<(), Fault> {
        if !self.state().store.has_open_files() {
            return Ok(());
        }
        self.host_mut()
            .with_store(|store, access| store.close_all(access))
            .map_err(|why| Fault::new(FaultKind::File, why))
    }

    fn host(&self) -> Ref<'_, Host> {
        self.host.borrow()
    }

    fn host_mut(&self) -> RefMut<'_, Host> {
        self.host.borrow_mut()
    }

    /// Calls an entry of `boot.lua`, which returns a fault or `nil`, and then its results.
    fn enter<R: FromLuaMulti>(&self, entries: &Table, name: &str, arguments: impl IntoLuaMulti) -> Result<R, Fault> {
        let disarm = DisarmOnDrop(&self.host);
        let call = || entries.get::<Function>(name)?.call::<(Option<LuaFault>, MultiValue)>(arguments);
        let outcome = self.with_line_observer(name, call);
        drop(disarm);
        match outcome.map_err(from_mlua)? {
            (Some(LuaFault(fault)), _) => Err(self.locate(fault)),
            (None, results) => self.vm.lua().unpack_multi(results).map_err(from_mlua),
        }
    }

    /// Runs an entry, and tells the game's line observer of its lines if there is one.
    #[cfg(not(target_family = "wasm"))]
    fn with_line_observer<R>(&self, entry: &str, call: impl FnOnce() -> R) -> R {
        let observer = self.settings.line_observer.borrow().clone();
        let is_seen = |observer: &super::SharedObserver| match entry {
            "start" | "frame" => true,
            "main" | "reload" | "redraw" | "quit" | "eval" | "run_line" => observer.borrow().sees_all_code(),
            _ => false,
        };
        let Some(observer) = observer.filter(is_seen) else { return call() };
        let on_line = &mut |line: &super::Line| observer.borrow_mut().on_line(line, &*self.host);
        super::vm::line_hook::observe(self.vm.lua(), on_line, call)
    }

    #[cfg(target_family = "wasm")]
    fn with_line_observer<R>(&self, _: &str, call: impl FnOnce() -> R) -> R {
        call()
    }

    fn locate(&self, fault: Fault) -> Fault {
        fault.locate(&self.host().state.files)
    }

    /// Has the JIT compile sooner than usual, or only run what it has compiled.
    pub fn set_compiling(&self, is_on: bool) {
        _ = self.enter::<()>(&self.entries, "set_compiling", is_on);
    }

    pub fn collect_garbage(&self) {
        _ = self.enter::<()>(&self.entries, "collect_garbage", ());
    }

    /// Runs the top level and `init`.
    pub fn start(&self) -> Result<(), Fault> {
        self.store_files(self.enter(&self.entries, "start", ()))
    }

    /// Passes on what the script wrote through `io` on its way to this outcome.
    fn store_files<R>(&self, outcome: Result<R, Fault>) -> Result<R, Fault> {
        let mut host = self.host_mut();
        if !host.state.store.has_open_files() {
            return outcome;
        }
        let stored = host.with_store(|store, access| store.end_frame(access, outcome.is_err()));
        let main = host.state.files.path_of(&host.settings.main);
        let stored =
            stored.map_err(|problem| Fault::new(FaultKind::File, format!("{}: file:write: {problem}", main.display())));
        let result = outcome?;
        stored?;
        Ok(result)
    }

    /// Runs what the script gave to `carom.on_quit`.
    pub fn quit(&self) -> Result<(), Fault> {
        self.store_files(self.enter(&self.entries, "quit", ()))
    }

    /// Whether the script has asked to fill the screen, or to stop that, since the last call.
    pub fn take_fullscreen_request(&self) -> Option<bool> {
        self.host_mut().state.fullscreen_request.take()
    }

    /// Whether there is an `update` or a `draw`.
    pub fn has_frames(&self) -> bool {
        self.enter(&self.entries, "has_frames", ()).unwrap_or(false)
    }

    pub fn frame(&self, events: &[Event]) -> Result<Timings, Fault> {
        self.host_mut().state.begin_frame(events);
        self.host_mut().debug_draw.clear();
        self.host_mut().scratch.outlines.begin_frame();
        let generators = self.state().generators;
        let effects = self.state().effects;
        let outcome = self.store_files(self.enter::<(f64, f64)>(&self.entries, "frame", ()));
        let state = &mut self.host_mut().state;
        state.is_drawing = false;
        let [update, draw] = <[f64; 2]>::from(outcome?).map(|seconds| Duration::from_secs_f64(seconds.max(0.0)));
        if state.is_paused {
            // The picture under the menu must not flicker.
            state.generators = generators;
            state.effects = effects;
        } else {
            state.frame += 1;
        }
        state.watches.end_frame();
        Ok(Timings { update, draw })
    }

    /// Runs `draw` for the last frame again. No time passes, no key is newly pressed, and no random stream moves on.
    pub fn redraw(&self) -> Result<(), Fault> {
        let mut host = self.host_mut();
        let state = &mut host.state;
        let controls = state.controls.clone();
        let generators = state.generators;
        let effects = state.effects;
        let frame = state.frame;
        state.frame = frame.saturating_sub(1).max(state.epoch.0);
        state.controls.begin_frame(&[]);
        drop(host);
        let outcome = self.enter(&self.entries, "redraw", ());
        let state = &mut self.host_mut().state;
        state.controls = controls;
        state.generators = generators;
        state.effects = effects;
        state.frame = frame;
        state.is_drawing = false;
        outcome
    }

    /// A hash of all that the script can reach, which is equal for games in the same state.
    pub fn state_hash(&self) -> Result<f64, Fault> {
        self.enter(&self.entries, "state_hash", ())
    }

    /// The path and the text of each plain value that the script can reach, to find where two states differ.
    pub fn state_listing(&self) -> Vec<(String, String)> {
        let texts: Vec<BString> = self.enter(&self.entries, "state_listing", ()).unwrap_or_default();
        texts.as_chunks().0.iter().map(|[path, value]| (path.to_string(), value.to_string())).collect()
    }

    /// Takes up edited files. On failure the game, and its view of its files, is as it was.
    pub fn reload(&self, changes: &FileContents) -> Result<Patched, Fault> {
        let edited = self.state().files.with_changes(changes);
        let before = std::mem::replace(&mut self.host_mut().state.files, edited);
        let names =
            self.vm.lua().create_table_from(changes.keys().map(|name| (name.as_str(), true))).map_err(from_mlua)?;
        let outcome = self.enter::<(Table, Option<LuaFault>)>(&self.entries, "reload", names);
        self.host_mut().end_reload_run();
        let (report, fault) = outcome.inspect_err(|_| self.host_mut().state.files = before)?;
        let init_changed = report.raw_get("init_changed").map_err(from_mlua)?;
        Ok(Patched { init_changed, fault: fault.map(|fault| self.locate(fault.0)) })
    }

    /// Runs code that sees the game's file-level locals. Its argument and results are in the format of saved data.
    pub fn eval(&self, code: &[u8], argument: &[u8]) -> Result<Vec<u8>, Fault> {
        self.enter::<BString>(&self.entries, "eval", (BString::from(code), BString::from(argument))).map(Into::into)
    }

    /// As `eval`, for a line of the console. Returns its results as text.
    pub fn run_line(&self, line: &[u8]) -> Result<Vec<u8>, Fault> {
        self.enter::<BString>(&self.entries, "run_line", BString::from(line)).map(Into::into)
    }

    /// The first key that an action is bound to.
    pub fn first_bound(&self, action: &str) -> Option<String> {
        self.enter(&self.entries, "first_bound", action).ok().flatten()
    }

    /// Adds private modules to Carom's own Lua, and calls the function `main` of the first.
    pub fn extend<R: FromLuaMulti>(
        &self,
        modules: &[Source],
        arguments: impl FnOnce(&Lua) -> mlua::Result<Table>,
    ) -> Result<R, Fault> {
        assert!(!self.supports_snapshots(), "a VM that can be snapshotted takes no more Rust functions");
        let load = || {
            for source in modules {
                preload(self.vm.lua(), self.settings.machine, source)?;
            }
            Ok((
                self.vm.lua().globals().get::<Function>("require")?.call::<Table>(modules[0].0)?,
                arguments(self.vm.lua())?,
            ))
        };
        let (entries, arguments) = load().map_err(from_mlua)?;
        self.enter(&entries, "main", arguments)
    }

    /// Returns a way to run other games from inside this one's script without using up its time.
    pub fn delegate(&self) -> impl Fn(&mut dyn FnMut()) + use<> {
        let watchdog = self.host().watchdog.clone();
        move |work| watchdog.run_nested(work)
    }
}

impl ToolCaller for Instance {
    fn lua(&self) -> &Lua {
        self.vm.lua()
    }

    fn call_tool(&self, module: &str, name: &str, arguments: MultiValue) -> Result<MultiValue, Fault> {
        // The tool's own collision queries are no part of the frame.
        let was_debug_drawing = std::mem::take(&mut self.host_mut().debug_draw.is_on);
        let outcome = self.enter(&self.entries, "call_tool", (module, name, arguments));
        self.host_mut().debug_draw.is_on = was_debug_drawing;
        outcome
    }
}

/// All of Carom's own Lua that a game needs.
pub fn own_sources() -> impl Iterator<Item = &'static Source> {
    api::MANIFEST.iter().map(|module| module.lua).chain(RUNTIME.iter().copied()).flatten()
}

/// A module is compiled only when first required.
fn preload(lua: &Lua, machine: &'static dyn Machine, &(name, text): &Source) -> mlua::Result<()> {
    let run = move |lua: &Lua, ()| {
        lua.load(&*machine.own_lua(name, text)).set_name(format!("=[carom {name}]")).call::<mlua::Value>(())
    };
    lua.preload_module(name, lua.create_function(run)?)
}

//! One Lua state with its host, and the few ways into it.

use std::{
    cell::{Ref, RefCell, RefMut},
    rc::Rc,
    time::Duration,
};

use mlua::{BString, FromLuaMulti, Function, IntoLuaMulti, LightUserData, Lua, Table};

use super::{Fault, Host, Reported, Setup, api, native::Natives, watchdog::Watch};
use crate::{input::Event, storage::Versions};

macro_rules! lua_modules {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!($path, ".lua")))),*] };
}

/// The prelude, by path from this folder.
pub(super) const MODULES: &[(&str, &str)] = lua_modules![
    "api/types",
    "api/carom",
    "api/timers",
    "api/color",
    "api/gfx",
    "api/image",
    "api/particles",
    "api/input",
    "api/collide",
    "api/movement",
    "api/world",
    "api/collide3",
    "api/vec2",
    "api/vec3",
    "api/math",
    "api/rng",
    "api/audio",
    "api/tilemap",
    "api/tiles",
    "api/physics",
    "api/joints",
    "prelude/boot",
    "prelude/buffers",
    "prelude/check",
    "prelude/contents",
    "prelude/data",
    "prelude/digest",
    "prelude/io",
    "prelude/heap",
    "prelude/hints",
    "prelude/package",
    "prelude/trusted",
    "prelude/eval",
    "prelude/files",
    "prelude/game",
    "prelude/guard",
    "prelude/modules",
    "prelude/objects",
    "prelude/ordered",
    "prelude/sandbox",
    "prelude/session",
    "prelude/shapes",
    "prelude/targets",
    "prelude/core",
    "prelude/grid",
    "prelude/hits",
    "prelude/standard",
    "prelude/vectors",
    "reload/likeness",
    "reload/merge",
    "reload/pairing",
    "reload/rerun",
    "reload/snapshot",
    "reload/swap",
    "reload/undo",
];

pub struct Vm {
    entries: Table,
    lua: Lua,
    /// The prelude holds a pointer to it, so it is dropped after the state is closed.
    host: Rc<RefCell<Host>>,
}

#[derive(Clone, Copy, Default, Debug)]
pub struct Timings {
    pub update: Duration,
    pub draw: Duration,
}

pub struct Reloaded {
    pub init_changed: bool,
    /// From `reloaded()`, which runs once the new code is in place.
    pub fault: Option<Fault>,
}

impl Vm {
    pub fn new(setup: Setup) -> Result<Vm, Fault> {
        // SAFETY: `ffi` and `debug` are for the prelude. Scripts run in an environment without them.
        let lua = unsafe { Lua::unsafe_new() };
        let name = setup.files.path_of(&setup.main).display().to_string();
        let watch =
            Watch::new(lua.state(), name, setup.limits.max_seconds, setup.interrupt.clone(), setup.on_stuck.clone());
        let host = Rc::new(RefCell::new(Host::new(setup, lua.weak(), watch)));
        let boot = || {
            let mut natives = Natives { lua: &lua, host: &host, table: lua.create_table()?, outcome: Ok(()) };
            natives.set("host", LightUserData(Rc::as_ptr(&host) as *mut _));
            api::register(&mut natives);
            natives.outcome?;
            lua.register_module("script.native", natives.table)?;
            for (path, text) in MODULES {
                preload(&lua, &format!("script.{}", path.replace('/', ".")), text)?;
            }
            lua.globals().get::<Function>("require")?.call::<Table>("script.prelude.boot")
        };
        Ok(Vm { entries: boot().map_err(Fault::plain)?, lua, host })
    }

    pub fn host(&self) -> Ref<'_, Host> {
        self.host.borrow()
    }

    pub fn host_mut(&self) -> RefMut<'_, Host> {
        self.host.borrow_mut()
    }

    /// An entry returns a fault or `nil`, and then its results.
    fn enter<R: FromLuaMulti>(&self, entries: &Table, name: &str, arguments: impl IntoLuaMulti) -> Result<R, Fault> {
        let outcome = entries
            .get::<Function>(name)
            .and_then(|entry| entry.call::<(Option<Reported>, mlua::MultiValue)>(arguments));
        self.host().watch.disarm();
        self.host().limit_lua(false);
        match outcome.map_err(Fault::plain)? {
            (Some(Reported(fault)), _) => Err(self.locate(fault)),
            (None, results) => self.lua.unpack_multi(results).map_err(Fault::plain),
        }
    }

    pub fn locate(&self, fault: Fault) -> Fault {
        fault.locate(&self.host().setup.files)
    }

    /// Runs the top level and `init`.
    pub fn start(&self) -> Result<(), Fault> {
        self.store_files(self.enter(&self.entries, "start", ()))
    }

    /// Passes on what the script wrote through `io` on its way to this outcome.
    fn store_files<R>(&self, outcome: Result<R, Fault>) -> Result<R, Fault> {
        let mut host = self.host_mut();
        if !host.setup.store.has_open_files() {
            return outcome;
        }
        let stored = host.with_store(|store, access| store.end_frame(access, outcome.is_err()));
        let main = host.setup.files.path_of(&host.setup.main);
        let stored = stored.map_err(|problem| Fault::plain(format!("{}: file:write: {problem}", main.display())));
        outcome.and_then(|result| stored.map(|()| result))
    }

    /// Whether there is an `update` or a `draw`.
    pub fn has_frames(&self) -> bool {
        self.enter(&self.entries, "has_frames", ()).unwrap_or(false)
    }

    pub fn frame(&self, events: &[Event]) -> Result<Timings, Fault> {
        {
            let Host { live, objects, probe, .. } = &mut *self.host_mut();
            live.controls.begin_frame(events);
            live.graphics.begin_frame();
            live.shake = None;
            live.audio.step(1.0 / live.config.rate);
            if !live.frozen {
                objects.step_emitters(1.0 / live.config.rate);
            }
            probe.clear();
        }
        let outcome = self.store_files(self.enter::<(f64, f64)>(&self.entries, "frame", ()));
        let live = &mut self.host_mut().live;
        live.is_drawing = false;
        let [update, draw] = <[f64; 2]>::from(outcome?).map(|seconds| Duration::from_secs_f64(seconds.max(0.0)));
        live.frame += 1;
        Ok(Timings { update, draw })
    }

    /// Runs `draw` for the last frame again. No time passes, no key is newly pressed, and no random stream moves on.
    pub fn redraw(&self) -> Result<(), Fault> {
        let mut host = self.host_mut();
        let live = &mut host.live;
        let (controls, generators, effects) = (live.controls.clone(), live.generators, live.effects);
        let frame = live.frame;
        live.frame = frame.saturating_sub(1).max(live.epoch.0);
        live.controls.begin_frame(&[]);
        drop(host);
        let outcome = self.enter(&self.entries, "redraw", ());
        let live = &mut self.host_mut().live;
        live.controls = controls;
        live.generators = generators;
        live.effects = effects;
        live.frame = frame;
        live.is_drawing = false;
        outcome
    }

    /// A hash of all that the script can reach, which is equal for games in the same state.
    pub fn state_digest(&self) -> Result<f64, Fault> {
        self.enter(&self.entries, "state_digest", ())
    }

    /// On failure the game, and its view of its files, is as it was.
    pub fn reload(&self, changes: &Versions) -> Result<Reloaded, Fault> {
        let before = self.host().setup.files.changed.clone();
        self.host_mut().setup.files.changed.extend(changes.clone());
        let names =
            self.lua.create_table_from(changes.keys().map(|name| (name.as_str(), true))).map_err(Fault::plain)?;
        let outcome = self.enter::<(bool, Option<Reported>)>(&self.entries, "reload", names);
        self.host_mut().end_rerun();
        let (init_changed, fault) = outcome.inspect_err(|_| self.host_mut().setup.files.changed = before)?;
        Ok(Reloaded { init_changed, fault: fault.map(|fault| self.locate(fault.0)) })
    }

    /// Runs code that sees the game's file-level locals. Its arguments and results are in the format of saves.
    pub fn eval(&self, code: &[u8], arguments: &[u8]) -> Result<Vec<u8>, Fault> {
        self.enter::<BString>(&self.entries, "eval", (BString::from(code), BString::from(arguments))).map(Into::into)
    }

    /// The first key that an action is bound to.
    pub fn first_bound(&self, action: &str) -> Option<String> {
        self.enter(&self.entries, "first_bound", action).ok().flatten()
    }

    /// Adds private modules to the prelude, and calls the function `main` of the first.
    pub fn extend<R: FromLuaMulti>(
        &self,
        modules: &[(&str, &'static str)],
        arguments: impl FnOnce(&Lua) -> mlua::Result<Table>,
    ) -> Result<R, Fault> {
        let load = || {
            modules.iter().try_for_each(|(name, text)| preload(&self.lua, name, text))?;
            Ok((self.lua.globals().get::<Function>("require")?.call::<Table>(modules[0].0)?, arguments(&self.lua)?))
        };
        let (entries, arguments) = load().map_err(|error: mlua::Error| Fault::plain(error))?;
        self.enter(&entries, "main", arguments)
    }

    /// A way to run other games from inside this one's script without using up its time.
    pub fn delegate(&self) -> impl Fn(&mut dyn FnMut()) + use<> {
        let watch = self.host().watch.clone();
        move |work| watch.delegating(work)
    }
}

/// A module is compiled only when first required.
fn preload(lua: &Lua, name: &str, text: &'static str) -> mlua::Result<()> {
    let chunk_name = format!("=[carom {name}]");
    lua.preload_module(
        name,
        lua.create_function(move |lua, ()| lua.load(text).set_name(&chunk_name).call::<mlua::Value>(()))?,
    )
}

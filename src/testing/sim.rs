//! The native half of `sim`. Each call returns its result, or `nil` and a message.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use mlua::{BString, FromLuaMulti, IntoLua, Lua, Table, UserData, UserDataMethods};

use super::{Options, Suite, snapshots, with_current_folder};
use crate::{
    bot::{self, BotOptions},
    core::{
        audio::{Group, Settings},
        input::{Event, Input, names},
        storage::{FileContents, LoadLog, Slot, normalized},
    },
    runtime::{Eval, Game, Launch, Reloaded},
    script::Purpose,
};

/// Runs work outside the test's own time limit.
type Delegate = Rc<dyn Fn(&mut dyn FnMut())>;
/// Values by name, in the format of saved data.
type Saves = BTreeMap<BString, BString>;
type SimResult<T = bool> = Result<T, Box<dyn std::error::Error>>;

struct StartOptions {
    /// Whether the source is a path, and not the game's text.
    is_path: bool,
    seed: u32,
    replay: Option<BString>,
    saves: Saves,
    sync_test: bool,
}

struct Sim {
    game: Game,
    input: Input,
    suite: Rc<Suite>,
    delegate: Delegate,
    /// The files whose text the test has given, which the disk no longer decides.
    edited: BTreeSet<String>,
    /// The input of the last frame, if that failed. A reload undoes the frame, and the next one gets its input.
    failed_input: Input,
    notices: Vec<String>,
}

/// Lua gets the result, or `nil` and a message.
fn delegated<R>(delegate: &Delegate, work: impl FnOnce() -> SimResult<R>) -> Result<R, String> {
    let mut work = Some(work);
    let mut result = None;
    delegate(&mut || result = work.take().map(|work| work()));
    result.expect("the delegate runs its work").map_err(|error| error.to_string())
}

pub(super) fn tools(
    lua: &Lua,
    suite: &Rc<Suite>,
    delegate: impl Fn(&mut dyn FnMut()) + 'static,
) -> mlua::Result<Table> {
    let suite = suite.clone();
    let delegate = Rc::new(delegate) as Delegate;
    let own_suite = suite.clone();
    let own_delegate = delegate.clone();
    let explore = move |lua: &Lua, (path, options): (BString, Table)| {
        let text = |key: &str| options.get::<Option<BString>>(key).map(|text| text.map(|text| text.to_string()));
        let search = BotOptions {
            frames: options.get::<Option<u64>>("frames")?.unwrap_or(bot::DEFAULT_FRAMES),
            seed: options.get("seed")?,
            checks: options.get::<Vec<BString>>("checks")?.iter().map(ToString::to_string).collect(),
            goal: text("goal")?,
            track: text("track")?,
            draws_map: false,
            writes_test: false,
        };
        Ok(delegated(&own_delegate, || Sim::explore(&own_suite, &own_delegate, &path, &search, lua)))
    };
    let start = move |_: &Lua, (source, options): (BString, Table)| {
        let options = StartOptions {
            is_path: options.get("is_path")?,
            seed: options.get("seed")?,
            replay: options.get("replay")?,
            saves: options.get("saves")?,
            sync_test: options.get("sync_test")?,
        };
        Ok(delegated(&delegate, || Sim::start(&suite, &delegate, &source, options)))
    };
    lua.create_table_from([("start", lua.create_function(start)?), ("explore", lua.create_function(explore)?)])
}

impl Sim {
    fn launch(suite: &Suite, source: &BString, is_path: bool) -> SimResult<Launch> {
        let Options { machine, limits, ref permissions, .. } = suite.options;
        let mut launch = if is_path {
            let path = suite.path_of(source)?;
            Launch::of_path(machine, &path, limits, permissions)
                .inspect_err(|_| _ = suite.used.borrow_mut().insert(path, None))?
        } else {
            Launch::of_source(machine, source, suite.folder(), limits, &with_current_folder(machine, permissions))
        };
        launch.settings.purpose = Purpose::Test;
        Ok(suite.attach(launch))
    }

    fn new(game: Game, suite: &Rc<Suite>, delegate: &Delegate) -> Sim {
        Sim {
            game,
            input: Input::default(),
            suite: suite.clone(),
            delegate: delegate.clone(),
            edited: BTreeSet::new(),
            failed_input: Input::default(),
            notices: Vec::new(),
        }
    }

    fn explore(
        suite: &Rc<Suite>,
        delegate: &Delegate,
        path: &BString,
        search: &BotOptions,
        lua: &Lua,
    ) -> SimResult<Table> {
        let launch = Sim::launch(suite, path, true)?;
        let mut outcome = bot::explore(launch, search, &mut |_| true)?;
        outcome.game.end_silence();
        let describe = || {
            let result = lua.create_table()?;
            let found = outcome.found.as_ref();
            result.set("found", found.map(|found| found.finding.name()))?;
            result.set("message", outcome.message(search))?;
            result.set("frames", found.map_or(outcome.frames, |found| found.sequence.frames))?;
            result.set("searched", outcome.frames)?;
            result.set("game", Sim::new(outcome.game, suite, delegate))?;
            mlua::Result::Ok(result)
        };
        Ok(describe()?)
    }

    fn start(suite: &Rc<Suite>, delegate: &Delegate, source: &BString, options: StartOptions) -> SimResult<Sim> {
        let StartOptions { is_path, seed, replay, saves, sync_test } = options;
        let mut launch = Sim::launch(suite, source, is_path)?;
        launch.seeds.seed = seed;
        if sync_test || suite.options.sync_test {
            launch.settings.is_sync_test = true;
        }
        let mut loads = LoadLog::default();
        for (name, bytes) in saves {
            loads.add_initial(Slot::Value(name.into()), Some(bytes[..].into()));
        }
        launch.store = launch.store.replaying(loads);
        if let Some(path) = replay {
            launch = launch.replaying(&suite.path_of(&path)?, &suite.options.permissions)?;
        }
        let sim = Sim::new(Game::start(launch)?, suite, delegate);
        sim.game.check()?;
        Ok(sim)
    }

    fn set_button(&mut self, name: &str, is_down: bool) -> SimResult {
        let bound = names::buttons(name).is_none().then(|| self.game.first_bound(name)).flatten();
        self.input.set_button(bound.as_deref().unwrap_or(name), is_down)?;
        Ok(true)
    }

    fn add(&mut self, events: impl IntoIterator<Item = Event>) -> SimResult {
        for event in events {
            self.input.add(event);
        }
        Ok(true)
    }

    /// Returns whether the game goes on.
    fn step(&mut self) -> SimResult {
        self.game.check()?;
        let input = std::mem::take(&mut self.input);
        let outcome = self.game.step(&input);
        self.notices.extend(self.game.take_notices());
        outcome.inspect_err(|_| self.failed_input = input)?;
        Ok(self.game.exit_code().is_none())
    }

    /// The centre of the topmost widget with that label.
    fn find_widget(&self, label: &str) -> SimResult<[f64; 2]> {
        let widgets = self.game.inspector().widgets();
        if let Some((_, center)) = widgets.iter().rfind(|(known, _)| known == label) {
            return Ok(center.to_array());
        }
        let labels: Vec<_> = widgets.iter().filter(|it| !it.0.is_empty()).map(|it| format!("{:?}", it.0)).collect();
        let known = if labels.is_empty() { "none".into() } else { labels.join(", ") };
        Err(format!("no widget on the screen is labelled {label:?}; there are {known}").into())
    }

    fn reload(&mut self, contents: &[u8], file: Option<BString>) -> SimResult {
        let name = file.map_or_else(|| self.game.settings().main.clone(), |file| normalized(&file.to_string()));
        let mut changes: FileContents = self.game.files().changes();
        changes.retain(|name, _| !self.edited.contains(name));
        self.edited.insert(name.clone());
        changes.insert(name, Some(contents.into()));
        let reloaded = self.game.reload(&changes, &mut |_, _| true)?;
        if matches!(reloaded, Reloaded::Patched { undid_frame: true, .. }) {
            self.input.events.splice(..0, std::mem::take(&mut self.failed_input.events));
        }
        self.notices.push(reloaded.notice(&changes));
        self.notices.extend(self.game.take_notices());
        self.game.check()?;
        Ok(true)
    }

    fn sounds(&self, lua: &Lua) -> mlua::Result<Table> {
        let list = lua.create_table()?;
        for played in &self.game.audio().played {
            let entry = describe_sound(lua, &played.name, played.settings)?;
            entry.set("frame", played.frame as f64)?;
            list.push(entry)?;
        }
        Ok(list)
    }

    fn voices(&self, lua: &Lua) -> mlua::Result<Table> {
        let list = lua.create_table()?;
        for voice in self.game.audio().voices.values().filter(|voice| !voice.stopped) {
            let settings = Settings { volume: voice.settings.volume * voice.fade, ..voice.settings };
            let entry = describe_sound(lua, &voice.sound.name, settings)?;
            entry.set("position", voice.position)?;
            entry.set("music", voice.group == Group::Music)?;
            list.push(entry)?;
        }
        Ok(list)
    }
}

fn describe_sound(lua: &Lua, name: &str, settings: Settings) -> mlua::Result<Table> {
    let entry =
        lua.create_table_from([("volume", settings.volume), ("pitch", settings.pitch), ("pan", settings.pan)])?;
    entry.set("name", name)?;
    entry.set("loop", settings.looping)?;
    Ok(entry)
}

impl Drop for Sim {
    fn drop(&mut self) {
        self.suite.note_used(&self.game.files());
    }
}

fn method<Arguments: FromLuaMulti, R: IntoLua>(
    methods: &mut impl UserDataMethods<Sim>,
    name: &'static str,
    run: impl Fn(&mut Sim, Arguments) -> SimResult<R> + 'static,
) {
    methods.add_method_mut(name, move |_, sim, arguments| Ok(delegated(&sim.delegate.clone(), || run(sim, arguments))));
}

impl UserData for Sim {
    fn add_methods<Methods: UserDataMethods<Sim>>(methods: &mut Methods) {
        method(methods, "step", |sim, ()| sim.step());
        method(methods, "notices", |sim, ()| Ok(sim.notices.clone()));
        method(methods, "is_replaying", |sim, ()| Ok(sim.game.is_replaying() && sim.game.exit_code().is_none()));
        method(methods, "first_difference", |sim, ()| Ok(sim.game.first_difference()));
        method(methods, "button", |sim, (name, is_down): (BString, bool)| sim.set_button(&name.to_string(), is_down));
        method(methods, "mouse", |sim, (x, y): (f64, f64)| sim.add([Event::Mouse(x, y)]));
        method(methods, "touch", |sim, (id, x, y): (u32, Option<f64>, Option<f64>)| {
            sim.add([x.zip(y).map_or(Event::TouchEnd(id), |(x, y)| Event::Touch(id, x, y))])
        });
        method(methods, "find_widget", |sim, label: BString| sim.find_widget(&label.to_string()));
        method(methods, "wheel", |sim, notches: f64| sim.add([Event::Wheel(notches)]));
        method(methods, "type", |sim, typed: BString| sim.add(typed.to_string().chars().map(Event::Text)));
        method(methods, "axis", |sim, (name, value): (BString, f64)| {
            let (axis, pad) = names::axis(&name.to_string())?;
            sim.add(Event::of_axis(pad.unwrap_or(0), axis, value))
        });
        method(methods, "eval", |sim, (code, argument, resumes): (BString, BString, bool)| {
            sim.game
                .eval(&Eval { code: code.into(), argument: argument.into(), resumes })
                .map(BString::from)
                .map_err(Into::into)
        });
        method(methods, "pixel", |sim, (x, y): (f64, f64)| {
            Ok(sim.game.with_screen(|screen| screen.get(screen.whole(), x, y)).map(|color| color.to_number()))
        });
        method(methods, "snapshot", |sim, name: BString| {
            let Suite { path, options, .. } = &*sim.suite;
            sim.game.with_screen(|screen| snapshots::compare(path, &name, screen, options))?;
            Ok(true)
        });
        method(methods, "reload", |sim, (contents, file): (BString, Option<BString>)| sim.reload(&contents, file));
        method(methods, "rewind", |sim, frames: u64| {
            sim.game.rewind_to(sim.game.steps().saturating_sub(frames), &mut |_, _| true)?;
            Ok(true)
        });
        method(methods, "checksum", |sim, ()| Ok(format!("{:016x}", sim.game.checksum())));
        methods.add_method("sounds", |lua, sim, ()| sim.sounds(lua));
        methods.add_method("voices", |lua, sim, ()| sim.voices(lua));
    }
}

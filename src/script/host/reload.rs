//! The native half of a reload. The top level runs again on a fresh `State`, and what it sets differently from the last
//! top level is applied to the live one: a three-way merge, as `reload/merge.lua` does for tables.

use std::rc::Rc;

use super::{
    Host,
    state::{Config, State},
    watches::Watches,
};
use crate::core::audio::{self, Sound};

/// The voices that a reload's top level starts are never heard. Their ids start here, apart from those of real voices.
pub const FIRST_RELOAD_VOICE: u64 = 1 << 52;

/// The settings that a top level has made.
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

/// How far a reload has got.
#[derive(Default)]
pub enum ReloadPhase {
    #[default]
    Idle,
    /// The new top level is running. This is the live game's state.
    Running(Box<State>),
    /// The new top level has made these settings, but the reload may still fail.
    Finished(Box<Declared>),
}

fn merge<T: PartialEq + Clone>(live: &mut T, before: &T, after: &T) {
    if before != after {
        live.clone_from(after);
    }
}

impl Declared {
    pub fn of(state: &State) -> Declared {
        Declared {
            config: state.config.clone(),
            smooth: state.graphics.pen.smooth,
            frozen: state.frozen,
            shows_cursor: state.shows_cursor,
            volumes: state.audio.volumes,
            music: state.audio.current_music(),
            watches: state.watches.clone(),
        }
    }

    /// A streamed file is the same track after an edit, since a reload swaps that by itself.
    fn track(&self) -> Option<(&str, Option<u64>, audio::Settings)> {
        let (sound, settings) = self.music.as_ref()?;
        Some((&sound.name, (!sound.is_streamed()).then_some(sound.checksum), *settings))
    }
}

fn merge_settings(state: &mut State, before: &Declared, after: &Declared) {
    let mut config = state.config.clone();
    merge(&mut config.title, &before.config.title, &after.config.title);
    merge(&mut config.width, &before.config.width, &after.config.width);
    merge(&mut config.height, &before.config.height, &after.config.height);
    merge(&mut config.rate, &before.config.rate, &after.config.rate);
    merge(&mut config.scale, &before.config.scale, &after.config.scale);
    merge(&mut config.fit, &before.config.fit, &after.config.fit);
    merge(&mut config.icon, &before.config.icon, &after.config.icon);
    state.configure(config);
    merge(&mut state.graphics.pen.smooth, &before.smooth, &after.smooth);
    merge(&mut state.frozen, &before.frozen, &after.frozen);
    merge(&mut state.shows_cursor, &before.shows_cursor, &after.shows_cursor);
    for (group, volume) in state.audio.volumes.iter_mut().enumerate() {
        merge(volume, &before.volumes[group], &after.volumes[group]);
    }
    state.watches.reload(&after.watches);
    if before.track() != after.track() {
        state.audio.set_music(after.music.clone(), 0.0, state.frame);
    }
}

impl Host {
    /// Records the settings of the first top level.
    pub fn end_first_run(&mut self) {
        self.declared = Declared::of(&self.state);
    }

    /// Swaps in a fresh state. It keeps the game's objects, to which the new top level adds.
    pub fn begin_reload(&mut self) {
        let files = self.state.files.clone();
        let mut fresh = State::new(&self.settings, self.start.seed, files, self.start.store.clone());
        fresh.audio.last_voice = FIRST_RELOAD_VOICE;
        fresh.objects = std::mem::take(&mut self.state.objects);
        let live = std::mem::replace(&mut self.state, fresh);
        self.reload = ReloadPhase::Running(live.into());
    }

    /// Swaps the live state back in, unless that has been done.
    pub fn end_reload_run(&mut self) {
        let ReloadPhase::Running(live) = &mut self.reload else { return };
        std::mem::swap(&mut self.state, live);
        let fresh = live;
        self.state.objects = std::mem::take(&mut fresh.objects);
        self.reload = ReloadPhase::Finished(Declared::of(fresh).into());
    }

    /// Applies the settings that the edit has changed.
    pub fn commit_reload(&mut self) {
        if let ReloadPhase::Finished(declared) = std::mem::take(&mut self.reload) {
            merge_settings(&mut self.state, &self.declared, &declared);
            self.declared = *declared;
        }
    }
}

//! A running game.

use std::cell::{Ref, RefMut};

use super::{
    History, Launch, Playback,
    timeline::{Entry, Eval, Outcome, Timeline},
};
use crate::{
    input::{Controls, Input},
    raster::Bitmap,
    script::{Fault, Host, Request, Setup, Suspects, Timings, Vm},
    storage::{Store, Versions},
};

/// A timeline that outgrows this is dropped. Only saving large assets many times gets there.
const MAX_TIMELINE_BYTES: usize = 256 << 20;

/// A game, with its own Lua state, screen and saves. Any number can run side by side.
///
/// A script that recurses through C functions without end needs a deep native stack to be stopped cleanly, so run
/// scripts that you do not trust on a thread with a stack of [`Game::STACK_BYTES`].
pub struct Game {
    pub(super) vm: Vm,
    pub(super) launch: Launch,
    pub(super) timeline: Option<Timeline>,
    pub(super) replay: Option<Playback>,
    /// What the game is paused by.
    pub(crate) fault: Option<Fault>,
    pub(super) is_initialized: bool,
    /// Unlike `carom.frame()`, it runs on through `carom.restart()`.
    pub(crate) steps: u64,
    pub(crate) exit: Option<u8>,
    /// The first step of a replay that did not come out as recorded.
    pub(crate) first_difference: Option<u64>,
    /// Whether a reload has changed `init` since it ran.
    is_init_stale: bool,
    pub(crate) timings: Timings,
}

/// What a save did.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Saved {
    Patched { init_changed: bool },
    Restarted,
}

impl Game {
    /// Runs the top level and `init`. If they fail, the game is paused by their error; `Err` is for a lack of memory.
    pub(crate) fn start(launch: Launch) -> Result<Game, Fault> {
        let mut game = Game {
            vm: Vm::new(launch.setup.clone())?,
            timeline: (launch.history != History::None).then(|| Timeline::new(launch.seeds())),
            replay: launch.replay.clone(),
            launch,
            fault: None,
            is_initialized: false,
            steps: 0,
            exit: None,
            first_difference: None,
            is_init_stale: false,
            timings: Timings::default(),
        };
        game.initialize();
        game.record(|_| {});
        game.play_edits();
        Ok(game)
    }

    /// As `start`, but an error in the script is an error here.
    pub(crate) fn ready(launch: Launch) -> Result<Game, Fault> {
        let game = Game::start(launch)?;
        game.check().map(|()| game)
    }

    fn initialize(&mut self) {
        self.fault = self.vm.start().err();
        self.is_initialized = self.fault.is_none();
        self.is_init_stale = false;
        if let Some(Request::Quit(code)) = self.vm.host().live.request {
            self.exit = Some(code);
        }
    }

    fn explained(&self, fault: Fault) -> Fault {
        Fault { note: self.is_init_stale.then_some("init has changed since it ran, and F5 restarts"), ..fault }
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Runs one frame: timers, `update` and `draw`. After an error the game stays paused, and gives that error again.
    /// After it has quit, nothing happens.
    pub fn step(&mut self, input: &Input) -> Result<(), Fault> {
        if self.fault.is_some() || self.exit.is_some() {
            return self.check();
        }
        let recorded = self.replay.as_mut().and_then(|replay| {
            replay.frames_left -= 1;
            if let Entry::Frame(events, outcome) = replay.next_entry()? { Some((events, outcome)) } else { None }
        });
        let events = recorded.as_ref().map_or(&input.events, |(events, _)| events);
        match self.vm.frame(events) {
            Ok(timings) => self.timings = timings,
            Err(fault) => self.fault = Some(self.explained(fault)),
        }
        self.steps += 1;
        let is_checked = self.launch.history == History::Checked || matches!(recorded, Some((_, Outcome::Checked(_))));
        let outcome = match self.fault {
            Some(_) => Outcome::Failed,
            None if is_checked => Outcome::Checked(self.checksum() as u16),
            None => Outcome::Unchecked,
        };
        if recorded.as_ref().is_some_and(|(_, then)| ![outcome, Outcome::Unchecked].contains(then)) {
            self.first_difference.get_or_insert(self.steps);
        }
        self.obey_request();
        self.record(|timeline| timeline.add_frame(events, outcome));
        self.play_edits();
        self.check()
    }

    fn obey_request(&mut self) {
        let request = self.vm.host_mut().live.request.take().filter(|_| self.fault.is_none());
        match request {
            Some(Request::Quit(code)) => self.exit = Some(code),
            Some(Request::Restart) => self.fault = self.restart_script().err(),
            None => {}
        }
    }

    /// What the script has saved, the keys that are held and the last picture all carry over.
    fn restart_script(&mut self) -> Result<(), Fault> {
        let mut setup = self.host().setup.clone();
        setup.seed = setup.seed.wrapping_add(self.launch.reseeds.into());
        let old = std::mem::replace(&mut self.vm, Vm::new(setup)?);
        self.host_mut().take_over_from(&mut old.host_mut());
        self.initialize();
        self.host_mut().live.graphics.show(&old.host().live.graphics.screen());
        self.check()
    }

    /// Loads come first, so that a recording cut short still has those of its last frame.
    fn record(&mut self, add: impl FnOnce(&mut Timeline)) {
        if let Some(timeline) = &mut self.timeline {
            timeline.add_loads(&self.launch.setup.store.loaded.borrow());
            add(timeline);
        }
        self.timeline.take_if(|timeline| timeline.bytes.len() > MAX_TIMELINE_BYTES);
    }

    /// Plays what the replay has before its next frame.
    fn play_edits(&mut self) {
        let Some(mut replay) = self.replay.take() else { return };
        while let Some(entry) = (!replay.is_at_frame()).then(|| replay.next_entry()).flatten() {
            match entry {
                Entry::Reload(changes) if replay.plays_edits && self.is_initialized => {
                    let refused_at = self.patch(&changes).err().map(|_| self.steps);
                    self.first_difference = self.first_difference.or(refused_at);
                }
                Entry::Redraw if replay.plays_edits => self.redraw(),
                Entry::Eval(eval) if replay.plays_edits => _ = self.run_eval(&eval),
                _ => {}
            }
        }
        self.replay = Some(replay).filter(|replay| replay.frames_left > 0);
    }

    /// On failure the game is untouched. An error in `reloaded()` comes too late for that, and pauses it.
    pub(crate) fn reload(&mut self, changes: &Versions) -> Result<Saved, Fault> {
        if self.is_initialized && !self.fault.as_ref().is_some_and(|fault| fault.is_out_of_memory) {
            return self.patch(changes);
        }
        self.restart(changes)
    }

    pub(super) fn patch(&mut self, changes: &Versions) -> Result<Saved, Fault> {
        let before = self.held_files();
        let reloaded = self.vm.reload(changes)?;
        self.is_init_stale |= reloaded.init_changed;
        self.fault = reloaded.fault.map(|fault| self.explained(fault));
        self.record(|timeline| timeline.add_reload(&before, changes));
        Ok(Saved::Patched { init_changed: reloaded.init_changed })
    }

    /// Draws the last frame again, as after a reload of a paused game. An error in that stops the game.
    pub(crate) fn redraw(&mut self) {
        if self.fault.is_none() {
            self.fault = self.vm.redraw().err().map(|fault| self.explained(fault));
            self.record(Timeline::add_redraw);
        }
    }

    /// Stores the files that the script has left open. A failure becomes the game's error, unless it has one.
    pub(crate) fn close_files(&mut self) {
        if self.host().setup.store.has_open_files() {
            let closed = self.host_mut().with_store(|store, access| store.close_all(access));
            self.fault = self.fault.take().or(closed.err().map(Fault::plain));
        }
    }

    /// Starts afresh, with a new timeline. A game that was playing plays on if the new one fails to start.
    pub(crate) fn restart(&mut self, changes: &Versions) -> Result<Saved, Fault> {
        self.close_files();
        let mut launch = self.launch_with(changes);
        let Setup { seed, store, limits, .. } = &mut launch.setup;
        *seed = if launch.reseeds { xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) as u32 } else { *seed };
        *store = Store::new(store.lasting.clone(), *limits);
        let fresh = Game::start(launch)?;
        if self.is_initialized {
            self.adopt_files_of(&fresh);
            fresh.check()?;
        }
        *self = fresh;
        Ok(Saved::Restarted)
    }

    pub(super) fn launch_with(&self, changes: &Versions) -> Launch {
        self.launch.with_files(self.held_files().into_iter().chain(changes.clone()).collect())
    }

    /// So that the files which a failed attempt asked for are watched too.
    pub(super) fn adopt_files_of(&self, attempt: &Game) {
        attempt.held_files().keys().for_each(|name| _ = self.host().setup.files.try_read(name));
    }

    /// The argument and the results are in the format of saves.
    pub(crate) fn eval(&mut self, code: &[u8], argument: &[u8], resumes: bool) -> Result<Vec<u8>, Fault> {
        self.run_eval(&Eval { code: code.into(), argument: argument.into(), resumes })
    }

    fn run_eval(&mut self, eval: &Eval) -> Result<Vec<u8>, Fault> {
        let results = self.vm.eval(&eval.code, &eval.argument);
        self.fault.take_if(|_| eval.resumes && self.is_initialized);
        self.record(|timeline| timeline.add_eval(eval));
        results
    }

    pub(crate) fn host(&self) -> Ref<'_, Host> {
        self.vm.host()
    }

    pub(crate) fn host_mut(&self) -> RefMut<'_, Host> {
        self.vm.host_mut()
    }

    pub(crate) fn screen(&self) -> Bitmap {
        self.host().live.graphics.screen().clone()
    }

    pub(crate) fn checksum(&self) -> u64 {
        self.host().live.graphics.screen().checksum()
    }

    pub(crate) fn controls(&self) -> Controls {
        self.host().live.controls.clone()
    }

    pub(crate) fn held_files(&self) -> Versions {
        self.host().setup.files.held()
    }

    pub(crate) fn has_frames(&self) -> bool {
        self.vm.has_frames()
    }

    pub(crate) fn first_bound(&self, action: &str) -> Option<String> {
        self.vm.first_bound(action)
    }

    pub(crate) fn is_replaying(&self) -> bool {
        self.replay.is_some()
    }

    /// What there is to say about a replay that has differed.
    pub(crate) fn difference(&self) -> Option<String> {
        let step = self.first_difference?;
        Some(format!("the replay first differs from the recording at frame {step}{}", Suspects::of(&self.host())))
    }
}

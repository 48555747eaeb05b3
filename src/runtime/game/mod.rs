//! A running game.
//!
//! | After | The script | The timeline | Saved data | The seed |
//! |---|---|---|---|---|
//! | `patch` | is edited in place | goes on | stays | stays |
//! | `carom.restart` | starts again | goes on | stays | may move on |
//! | `restart` | starts again, on the new files | begins again | is read again | may move on |
//! | `replay_on` | plays the inputs on the new files | begins again | follows the new play | stays |
//! | `rewind_to` | plays the past, and is then patched | is cut short | goes back too | stays |

mod checkpoints;
mod getters;
mod resimulate;
#[cfg(test)]
mod tests;
mod verify;

use std::{collections::BTreeSet, rc::Rc};

use checkpoints::Checkpoints;
pub use checkpoints::{Checkpoint, RECENT_SECONDS};
pub use resimulate::Progress;
use verify::Rollback;

use super::{
    launch::Launch,
    timeline::{Entry, Eval, FrameCheck, Playback, Seeds, Timeline},
};
use crate::{
    core::{
        input::Input,
        storage::{Files, Store, Versions},
    },
    script::{Fault, FaultKind, Instance, Manner, Request, Timings},
};

/// A timeline that outgrows this is dropped. Only editing large assets many times gets there.
const MAX_TIMELINE_BYTES: usize = 256 << 20;
/// The seconds that a simulation gives to code that is known to have hung.
const PATIENCE_WITH_HANGS: f64 = 0.1;

/// A game, with its own Lua state, screen and saved data. Any number can run side by side.
///
/// A script that recurses through C functions without end needs a deep native stack to be stopped cleanly, so run
/// scripts that you do not trust on a thread with a stack of [`Game::STACK_BYTES`].
pub struct Game {
    script: Rc<Instance>,
    standing: Standing,
    seeds: Seeds,
    keeps_history: bool,
    timeline: Option<Timeline>,
    /// A game that is only being looked at keeps none.
    checkpoints: Option<Checkpoints>,
    /// The steps in or after which the script was stopped for running too long.
    hangs: BTreeSet<u64>,
    /// The recording that the game was launched with, and what is left of it to play.
    recording: Option<Playback>,
    replay: Option<Playback>,
    /// The first step of a replay that did not come out as recorded.
    first_difference: Option<u64>,
    /// The first step that failed in the recording, and not in this replay of it.
    recorded_failure: Option<u64>,
    manner: Manner,
    /// Whether the screen shows the last frame.
    is_painted: bool,
    timings: Timings,
    /// For `--sync-test` in a game that has no checkpoints.
    follower: Option<Box<Rollback>>,
}

/// Where a game stands, apart from its script.
#[derive(Clone, Default)]
struct Standing {
    /// What the game is paused by.
    fault: Option<Fault>,
    is_initialized: bool,
    /// Unlike `carom.frame()`, it runs on through `carom.restart()`.
    steps: u64,
    exit: Option<u8>,
    /// Whether a reload has changed `init` since it ran.
    is_init_stale: bool,
}

impl Standing {
    fn has_hung(&self) -> bool {
        self.fault.as_ref().is_some_and(Fault::is_hang)
    }
}

/// What a reload did.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Reloaded {
    Patched { init_changed: bool, has_old_task: bool },
    Restarted,
}

impl Game {
    /// The stack that the `carom` command gives a game's thread. Only the part that is used takes memory.
    pub const STACK_BYTES: usize = crate::script::STACK_BYTES;

    /// Runs the top level and `init`. If they fail, the game is paused by their error; `Err` is for a lack of memory.
    pub(crate) fn start(launch: Launch) -> Result<Game, Fault> {
        let mut game = Game::start_without_edits(launch)?;
        game.play_edits();
        Ok(game)
    }

    fn start_without_edits(launch: Launch) -> Result<Game, Fault> {
        let start = launch.start();
        let Launch { settings, seeds, keeps_history, replay, .. } = launch;
        let began = settings.machine.clock();
        let mut game = Game {
            keeps_history,
            timeline: keeps_history.then(|| Timeline::new(seeds)),
            checkpoints: (keeps_history && settings.takes_checkpoints).then(Checkpoints::default),
            recording: replay.clone(),
            replay,
            ..Game::bare(Instance::new(settings.into(), start)?.into(), Standing::default(), seeds)
        };
        game.initialize();
        game.record(|_| {});
        game.note_play(0, began);
        Ok(game)
    }

    /// With no past, and nothing to replay.
    fn bare(script: Rc<Instance>, standing: Standing, seeds: Seeds) -> Game {
        Game {
            script,
            standing,
            seeds,
            keeps_history: false,
            timeline: None,
            checkpoints: None,
            hangs: BTreeSet::new(),
            recording: None,
            replay: None,
            first_difference: None,
            recorded_failure: None,
            manner: Manner::default(),
            is_painted: true,
            timings: Timings::default(),
            follower: None,
        }
    }

    fn now(&self) -> f64 {
        self.settings().machine.clock()
    }

    /// As `start`, but an error in the script is an error here.
    pub(crate) fn ready(launch: Launch) -> Result<Game, Fault> {
        let game = Game::start(launch)?;
        game.check().map(|()| game)
    }

    fn initialize(&mut self) {
        self.standing.fault = self.script.start().err();
        self.standing.is_initialized = self.standing.fault.is_none();
        self.standing.is_init_stale = false;
        let request = self.script.state().request;
        if let Some(Request::Quit(code)) = request {
            self.standing.exit = Some(code);
            self.say_goodbye();
        }
    }

    fn explained(&self, mut fault: Fault) -> Fault {
        fault.note = self.standing.is_init_stale.then_some("init has changed since it ran, and F5 restarts");
        fault
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        self.standing.fault.clone().map_or(Ok(()), Err)
    }

    /// Runs one frame: timers, `update` and `draw`. After an error the game stays paused, and gives that error again.
    /// After it has quit, nothing happens.
    pub fn step(&mut self, input: &Input) -> Result<(), Fault> {
        if self.standing.fault.is_some() || self.standing.exit.is_some() {
            return self.check();
        }
        if self.replay.is_none() && !self.script.is_silent() {
            self.script.state().store.end_replay();
        }
        let rollback = self.prepare_sync_test();
        let recorded = self.replay.as_mut().and_then(|replay| {
            replay.frames_left -= 1;
            if let Entry::Frame(events, outcome) = replay.next_entry()? { Some((events, outcome)) } else { None }
        });
        let events = recorded.as_ref().map_or(&input.events, |(events, _)| events);
        let began = if self.checkpoints.is_some() { self.now() } else { 0.0 };
        self.standing.steps += 1;
        let has_failed_before = matches!(recorded, Some((_, FrameCheck::Failed)));
        self.is_painted = self.script.set_manner(self.manner_for(has_failed_before));
        match self.script.frame(events) {
            Ok(timings) => self.timings = timings,
            Err(fault) => self.standing.fault = Some(self.explained(fault)),
        }
        self.script.set_manner(self.manner);
        self.hangs.extend(self.standing.has_hung().then_some(self.standing.steps));
        let is_checked = self.keeps_history || matches!(recorded, Some((_, FrameCheck::Checked(_))));
        let outcome = match self.standing.fault {
            Some(_) => FrameCheck::Failed,
            None if !self.is_painted => {
                recorded.as_ref().map(|(_, then)| *then).filter(|_| !has_failed_before).unwrap_or(FrameCheck::Unchecked)
            }
            None if is_checked => FrameCheck::Checked(self.checksum() as u16),
            None => FrameCheck::Unchecked,
        };
        if recorded.as_ref().is_some_and(|(_, then)| ![outcome, FrameCheck::Unchecked].contains(then)) {
            self.first_difference.get_or_insert(self.standing.steps);
            if has_failed_before {
                self.recorded_failure.get_or_insert(self.standing.steps);
            }
        }
        let script = Rc::as_ptr(&self.script);
        self.obey_request();
        self.record(|timeline| timeline.add_frame(events, outcome));
        if script != Rc::as_ptr(&self.script) {
            self.keep_checkpoint(self.standing.has_hung(), true);
        } else if self.checkpoints.is_some() {
            self.note_play(1, began);
        }
        if let Some(Err(difference)) = rollback.map(|rollback| self.run_sync_test(rollback)) {
            self.standing.fault = Some(difference);
        }
        self.play_edits();
        self.check()
    }

    /// A simulation does not sit through a hang again.
    fn manner_for(&self, may_have_hung: bool) -> Manner {
        let has_hung = may_have_hung && self.hangs.contains(&self.standing.steps);
        Manner { patience: has_hung.then_some(PATIENCE_WITH_HANGS).or(self.manner.patience), ..self.manner }
    }

    fn obey_request(&mut self) {
        match self.script.take_request().filter(|_| self.standing.fault.is_none()) {
            Some(Request::Quit(code)) => {
                self.standing.exit = Some(code);
                self.say_goodbye();
            }
            Some(Request::Restart) => self.standing.fault = self.restart_script().err(),
            None => {}
        }
    }

    fn restart_script(&mut self) -> Result<(), Fault> {
        let successor = self.script.successor(self.seeds.reseeds)?;
        let old = std::mem::replace(&mut self.script, successor.into());
        self.script.set_manner(Manner { is_unseen: false, ..self.manner });
        self.initialize();
        self.script.show_picture_of(&old);
        self.check()
    }

    /// Adds to the timeline. Loads come first, so that a recording cut short still has those of its last frame.
    fn record(&mut self, add: impl FnOnce(&mut Timeline)) {
        let store = &self.script.state().store;
        let changed_bytes = store.loads().changed_bytes();
        if let Some(timeline) = &mut self.timeline {
            timeline.add_loads(&store.loads(), store.operations());
            add(timeline);
        } else if changed_bytes > 0 && !self.script.is_silent() {
            store.forget_external_changes();
        }
        self.timeline.take_if(|timeline| timeline.bytes.len() + changed_bytes > MAX_TIMELINE_BYTES);
    }

    /// Plays what the replay has before its next frame.
    fn play_edits(&mut self) {
        let Some(mut replay) = self.replay.take() else { return };
        while let Some(entry) = (!replay.is_at_frame()).then(|| replay.next_entry()).flatten() {
            match entry {
                Entry::Reload(changes) if replay.plays_edits && self.standing.is_initialized => {
                    let refused_at = self.patch(&changes).err().map(|_| self.standing.steps);
                    self.first_difference = self.first_difference.or(refused_at);
                }
                Entry::Redraw if replay.plays_edits => self.redraw(),
                Entry::Eval(eval) if replay.plays_edits => {
                    self.script.set_manner(self.manner_for(true));
                    _ = self.run_eval(&eval);
                    self.script.set_manner(self.manner);
                }
                _ => {}
            }
        }
        self.replay = Some(replay).filter(|replay| replay.frames_left > 0);
    }

    /// Takes up edited files. On failure the game is untouched; an error in `reloaded()` comes too late, and pauses it.
    pub(crate) fn reload(&mut self, changes: &Versions) -> Result<Reloaded, Fault> {
        if self.standing.is_initialized
            && !self.standing.fault.as_ref().is_some_and(|fault| fault.kind() == FaultKind::OutOfMemory)
        {
            return self.patch(changes);
        }
        self.restart(changes)
    }

    fn patch(&mut self, changes: &Versions) -> Result<Reloaded, Fault> {
        let before = self.files().held();
        let reloaded = self.script.reload(changes)?;
        self.standing.is_init_stale |= reloaded.init_changed;
        self.standing.fault = reloaded.fault.map(|fault| self.explained(fault));
        self.record(|timeline| timeline.add_reload(&before, changes));
        // A reload costs as much as many frames, and leaves the JIT cold.
        self.keep_checkpoint(self.standing.has_hung(), true);
        Ok(Reloaded::Patched { init_changed: reloaded.init_changed, has_old_task: reloaded.has_old_task })
    }

    /// Draws the last frame again, as after a reload of a paused game. An error in that stops the game.
    pub(crate) fn redraw(&mut self) {
        if self.standing.fault.is_none() {
            self.standing.fault = self.script.redraw().err().map(|fault| self.explained(fault));
            self.record(Timeline::add_redraw);
        }
    }

    /// Runs what the script gave to `carom.on_quit`, unless that has been done. A failure is as in `close_files`.
    pub(crate) fn say_goodbye(&mut self) {
        let problem = self.standing.is_initialized.then(|| self.script.quit().err()).flatten();
        self.standing.fault = self.standing.fault.take().or(problem);
    }

    /// Stores the files that the script has left open. A failure becomes the game's error, unless it has one.
    pub(crate) fn close_files(&mut self) {
        let problem = self.script.close_files().err();
        self.standing.fault = self.standing.fault.take().or(problem);
    }

    /// Starts afresh, with a new timeline. A game that was playing plays on if the new one fails to start.
    pub(crate) fn restart(&mut self, changes: &Versions) -> Result<Reloaded, Fault> {
        self.close_files();
        let mut launch = self.relaunch(self.files().afresh(changes), self.script.state().store.fresh());
        if self.seeds.reseeds {
            launch.seeds.seed = xxhash_rust::xxh3::xxh3_64(&self.seeds.seed.to_le_bytes()) as u32;
        }
        let fresh = Game::start(launch)?;
        if self.standing.is_initialized {
            self.adopt_files_of(&fresh);
            fresh.check()?;
        }
        *self = fresh;
        Ok(Reloaded::Restarted)
    }

    /// This game from its start.
    fn relaunch(&self, files: Files, store: Store) -> Launch {
        let Game { seeds, keeps_history, .. } = *self;
        let is_silent = self.script.is_silent();
        Launch { settings: self.settings().clone(), seeds, files, store, keeps_history, is_silent, replay: None }
    }

    /// Reads the files that a failed attempt asked for, so that they are watched too.
    fn adopt_files_of(&self, attempt: &Game) {
        for name in attempt.files().held().keys() {
            _ = self.files().try_read(name);
        }
    }

    /// Runs a test's code. The argument and the results are in the format of saved data.
    pub(crate) fn eval(&mut self, code: &[u8], argument: &[u8], resumes: bool) -> Result<Vec<u8>, Fault> {
        self.run_eval(&Eval { code: code.into(), argument: argument.into(), resumes })
    }

    /// Runs a line of the console, and returns what it gives as text.
    pub(crate) fn run_line(&mut self, line: &str) -> Result<Vec<u8>, Fault> {
        self.eval(line.as_bytes(), b"console", false)
    }

    fn run_eval(&mut self, eval: &Eval) -> Result<Vec<u8>, Fault> {
        let results = self.script.eval(&eval.code, &eval.argument);
        self.standing.fault.take_if(|_| eval.resumes && self.standing.is_initialized);
        self.record(|timeline| timeline.add_eval(eval));
        if results.as_ref().is_err_and(Fault::is_hang) {
            self.hangs.insert(self.standing.steps);
            self.keep_checkpoint(true, false);
        }
        results
    }

    /// Changes how frames are run from now on.
    pub(crate) fn set_manner(&mut self, manner: Manner) {
        self.manner = manner;
        self.script.set_manner(manner);
    }
}

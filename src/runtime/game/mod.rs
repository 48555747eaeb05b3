//! A running game.
//!
//! | After | The script | The timeline | Saved data | The seed |
//! |---|---|---|---|---|
//! | `patch` | is edited in place | goes on | stays | stays |
//! | `carom.restart` | starts again | goes on | stays | may move on |
//! | `restart` | starts again, on the new files | begins again | is read again | may move on |
//! | `replay_on` | plays the inputs on the new files | begins again | follows the new play | stays |
//! | `undo_failed_frame` | plays up to the last frame | loses that frame | goes back too | stays |
//! | `rewind_to` | plays the past, and is then patched | is cut short | goes back too | stays |

mod checkpointing;
mod getters;
#[cfg(not(target_family = "wasm"))]
pub mod replay_steps;
mod resimulate;
#[cfg(test)]
mod tests;
mod undo;
mod verify;

use std::{collections::BTreeSet, rc::Rc};

use checkpointing::CheckpointReason;
pub use resimulate::Progress;
use verify::Rollback;

use super::{
    checkpoints::Checkpoints,
    launch::Launch,
    status::Status,
    timeline::{Entry, Eval, FrameCheck, Playback, Seeds, Timeline},
};
use crate::{
    core::{
        input::{Event, Input},
        storage::{FileContents, Files, Store},
    },
    script::{Fault, FrameOptions, Instance, Request, Timings},
};

/// A timeline that outgrows this is dropped. Only editing large assets many times gets there.
const MAX_TIMELINE_BYTES: usize = 256 << 20;
/// The seconds that a simulation gives to code that is known to have hung.
const KNOWN_HANG_TIMEOUT_SECONDS: f64 = 0.1;

/// A game, with its own Lua state, screen and saved data. Any number can run side by side.
///
/// A script that recurses through C functions without end needs a deep native stack to be stopped cleanly, so run
/// scripts that you do not trust on a thread with a stack of [`Game::STACK_BYTES`].
pub struct Game {
    script: Rc<Instance>,
    status: Status,
    seeds: Seeds,
    timeline: Option<Timeline>,
    /// A simulation that is only looked at keeps none.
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
    frame_options: FrameOptions,
    /// Whether the screen shows the last frame.
    is_painted: bool,
    timings: Timings,
    /// For `--sync-test` in a game that has no checkpoints.
    follower: Option<Box<Rollback>>,
}

/// What a reload did.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Reloaded {
    Patched {
        init_changed: bool,
        /// Whether a failed frame was undone first, which cuts the timeline short.
        undid_frame: bool,
    },
    Restarted,
}

impl Reloaded {
    /// What the user is told of a reload of these files.
    pub fn notice(self, changes: &FileContents) -> String {
        let names = changes.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        match self {
            Reloaded::Patched { init_changed: true, .. } => {
                format!("reloaded {names}; init has changed, and F5 restarts")
            }
            Reloaded::Patched { .. } => format!("reloaded {names}"),
            Reloaded::Restarted => format!("restarted with the new {names}"),
        }
    }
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
        let Launch { settings, seeds, replay, .. } = launch;
        let keeps_timeline = settings.keeps_timeline();
        let began = settings.machine.clock();
        let mut game = Game {
            timeline: keeps_timeline.then(|| Timeline::new(seeds)),
            checkpoints: (keeps_timeline && settings.takes_checkpoints()).then(Checkpoints::default),
            recording: replay.clone(),
            replay,
            ..Game::without_history(Instance::new(settings.into(), start)?.into(), Status::default(), seeds)
        };
        game.initialize();
        game.record(|_| {});
        game.count_play(0, began);
        Ok(game)
    }

    /// A game with no timeline, no checkpoints and nothing to replay.
    fn without_history(script: Rc<Instance>, status: Status, seeds: Seeds) -> Game {
        Game {
            script,
            status,
            seeds,

            timeline: None,
            checkpoints: None,
            hangs: BTreeSet::new(),
            recording: None,
            replay: None,
            first_difference: None,
            recorded_failure: None,
            frame_options: FrameOptions::default(),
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
        game.check()?;
        Ok(game)
    }

    fn initialize(&mut self) {
        self.status.fault = self.script.start().err();
        self.status.is_initialized = self.status.fault.is_none();
        self.status.is_init_stale = false;
        let request = self.script.state().request;
        if let Some(Request::Quit(code)) = request {
            self.status.exit_code = Some(code);
            self.run_quit_handlers();
        }
    }

    fn with_stale_init_note(&self, mut fault: Fault) -> Fault {
        fault.note = self.status.is_init_stale.then_some("init has changed since it ran, and F5 restarts");
        fault
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        self.status.fault.clone().map_or(Ok(()), Err)
    }

    /// Runs one frame: timers, `update` and `draw`. After an error the game stays paused, and gives that error again.
    /// After it has quit, nothing happens.
    pub fn step(&mut self, input: &Input) -> Result<(), Fault> {
        if self.status.fault.is_some() || self.status.exit_code.is_some() {
            return self.check();
        }
        if self.replay.is_none() && !self.script.is_silent() {
            self.script.state().store.end_replay();
        }
        let rollback = self.prepare_sync_test();
        match self.next_recorded_frame() {
            Some((events, recorded)) => self.run_frame(&events, Some(recorded)),
            None => self.run_frame(&input.events, None),
        }
        if let Some(rollback) = rollback
            && let Err(difference) = self.run_sync_test(rollback)
        {
            self.status.fault = Some(difference);
        }
        self.play_edits();
        self.check()
    }

    fn next_recorded_frame(&mut self) -> Option<(Vec<Event>, FrameCheck)> {
        let replay = self.replay.as_mut()?;
        replay.frames_left -= 1;
        match replay.next_entry()? {
            Entry::Frame(events, _) if !replay.checks_frames => Some((events, FrameCheck::Unchecked)),
            Entry::Frame(events, outcome) => Some((events, outcome)),
            _ => None,
        }
    }

    /// `recorded` is how the frame came out in the recording that is being replayed.
    fn run_frame(&mut self, events: &[Event], recorded: Option<FrameCheck>) {
        let began = if self.checkpoints.is_some() { self.now() } else { 0.0 };
        self.status.steps += 1;
        let has_failed_before = recorded == Some(FrameCheck::Failed);
        self.is_painted = self.script.set_frame_options(self.frame_options_for(has_failed_before));
        match self.script.frame(events) {
            Ok(timings) => self.timings = timings,
            Err(fault) => self.status.fault = Some(self.with_stale_init_note(fault)),
        }
        self.status.has_failed_frame = self.status.fault.is_some();
        self.script.set_frame_options(self.frame_options);
        if self.status.has_hung() {
            self.hangs.insert(self.status.steps);
        }
        let outcome = self.frame_check(recorded);
        if recorded.is_some_and(|recorded| recorded != outcome && recorded != FrameCheck::Unchecked) {
            self.first_difference.get_or_insert(self.status.steps);
            if has_failed_before {
                self.recorded_failure.get_or_insert(self.status.steps);
            }
        }
        let script_before = Rc::as_ptr(&self.script);
        self.handle_request();
        self.record(|timeline| timeline.add_frame(events, outcome));
        if script_before != Rc::as_ptr(&self.script) {
            self.add_checkpoint(CheckpointReason::NewCode);
        } else if self.checkpoints.is_some() {
            self.count_play(1, began);
        }
    }

    /// How the last frame came out. One that was not painted keeps the checksum that it was recorded with.
    fn frame_check(&self, recorded: Option<FrameCheck>) -> FrameCheck {
        let recorded_checksum = recorded.filter(|check| matches!(check, FrameCheck::Checked(_)));
        if self.status.fault.is_some() {
            FrameCheck::Failed
        } else if !self.is_painted {
            recorded_checksum.unwrap_or(FrameCheck::Unchecked)
        } else if self.timeline.is_some() || recorded_checksum.is_some() {
            FrameCheck::Checked(self.checksum() as u16)
        } else {
            FrameCheck::Unchecked
        }
    }

    /// A simulation does not wait for an endless loop a second time.
    fn frame_options_for(&self, may_have_hung: bool) -> FrameOptions {
        if may_have_hung && self.hangs.contains(&self.status.steps) {
            return FrameOptions { timeout_seconds: Some(KNOWN_HANG_TIMEOUT_SECONDS), ..self.frame_options };
        }
        self.frame_options
    }

    fn handle_request(&mut self) {
        match self.script.take_request().filter(|_| self.status.fault.is_none()) {
            Some(Request::Quit(code)) => {
                self.status.exit_code = Some(code);
                self.run_quit_handlers();
            }
            Some(Request::Restart) => self.status.fault = self.restart_script().err(),
            None => {}
        }
    }

    fn restart_script(&mut self) -> Result<(), Fault> {
        let successor = self.script.successor(self.seeds.reseeds)?;
        let old = std::mem::replace(&mut self.script, successor.into());
        self.script.set_frame_options(FrameOptions { skip_render: false, ..self.frame_options });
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
        if self.timeline.as_ref().is_some_and(|timeline| timeline.bytes.len() + changed_bytes > MAX_TIMELINE_BYTES) {
            self.timeline = None;
        }
    }

    /// Plays an entry of another game's timeline. Returns whether it came out as it did there.
    #[cfg(any(test, target_family = "wasm"))]
    pub(crate) fn play_entry(&mut self, entry: &Entry) -> bool {
        match entry {
            Entry::Frame(..) if self.status.fault.is_some() || self.status.exit_code.is_some() => return false,
            Entry::Frame(events, check) => self.run_frame(events, Some(*check)),
            edit => self.play_edit(edit.clone()),
        }
        self.first_difference.take().is_none()
    }

    /// Plays what the replay has before its next frame.
    fn play_edits(&mut self) {
        let Some(mut replay) = self.replay.take() else { return };
        while !replay.is_at_frame()
            && let Some(entry) = replay.next_entry()
        {
            if replay.plays_edits {
                self.play_edit(entry);
            }
        }
        self.replay = Some(replay).filter(|replay| replay.frames_left > 0);
    }

    fn play_edit(&mut self, entry: Entry) {
        self.script.set_frame_options(self.frame_options_for(matches!(entry, Entry::Eval(_) | Entry::ConsoleLine(_))));
        match entry {
            Entry::Reload(changes) if self.status.is_initialized => {
                let has_failed = self.patch(&changes).is_err();
                if has_failed {
                    self.first_difference.get_or_insert(self.status.steps);
                }
            }
            Entry::Redraw => self.redraw(),
            Entry::Eval(eval) => _ = self.eval(&eval),
            Entry::ConsoleLine(line) => _ = self.run_line(&line),
            _ => {}
        }
        self.script.set_frame_options(self.frame_options);
    }

    /// Applies edited files. On failure the game is untouched; an error in `reloaded()` comes too late, and pauses it.
    pub(crate) fn reload(&mut self, changes: &FileContents, progress: Progress) -> Result<Reloaded, Fault> {
        if !self.status.is_initialized || self.status.is_out_of_memory() {
            self.restart(changes)
        } else if self.status.has_failed_frame {
            self.undo_and_patch(changes, progress)
        } else {
            self.patch(changes)
        }
    }

    fn patch(&mut self, changes: &FileContents) -> Result<Reloaded, Fault> {
        let before = self.files().held();
        let reloaded = self.script.reload(changes)?;
        self.status.has_failed_frame = false;
        self.status.is_init_stale |= reloaded.init_changed;
        self.status.fault = reloaded.fault.map(|fault| self.with_stale_init_note(fault));
        self.record(|timeline| timeline.add_reload(&before, changes));
        self.add_checkpoint(CheckpointReason::NewCode);
        Ok(Reloaded::Patched { init_changed: reloaded.init_changed, undid_frame: false })
    }

    /// Draws the last frame again, as after a reload of a paused game. An error in that stops the game.
    pub(crate) fn redraw(&mut self) {
        if self.status.fault.is_none() {
            self.status.fault = self.script.redraw().err().map(|fault| self.with_stale_init_note(fault));
            self.record(Timeline::add_redraw);
        }
    }

    /// Runs what the script gave to `carom.on_quit`, unless that has been done. A failure is as in `close_files`.
    pub(crate) fn run_quit_handlers(&mut self) {
        if self.status.is_initialized
            && let Err(fault) = self.script.quit()
        {
            self.status.fail_once(fault);
        }
    }

    /// Stores the files that the script has left open. A failure becomes the game's error, unless it has one.
    pub(crate) fn close_files(&mut self) {
        if let Err(fault) = self.script.close_files() {
            self.status.fail_once(fault);
        }
    }

    /// Starts again, with a new timeline. A game that was playing plays on if the new one fails to start.
    pub(crate) fn restart(&mut self, changes: &FileContents) -> Result<Reloaded, Fault> {
        self.close_files();
        let mut launch = self.relaunch(self.files().fresh(changes), self.script.state().store.fresh());
        if self.seeds.reseeds {
            launch.seeds.seed = xxhash_rust::xxh3::xxh3_64(&self.seeds.seed.to_le_bytes()) as u32;
        }
        let fresh = Game::start(launch)?;
        if self.status.is_initialized {
            self.watch_files_of(&fresh);
            fresh.check()?;
        }
        *self = fresh;
        Ok(Reloaded::Restarted)
    }

    /// A launch of this game from its start.
    fn relaunch(&self, files: Files, store: Store) -> Launch {
        let seeds = self.seeds;
        let is_silent = self.script.is_silent();
        Launch { settings: self.settings().clone(), seeds, files, store, is_silent, replay: None }
    }

    /// Reads the files that a failed attempt asked for, so that they are watched too.
    fn watch_files_of(&self, attempt: &Game) {
        for name in attempt.files().held().keys() {
            _ = self.files().try_read(name);
        }
    }

    /// Runs a test's code. The argument and the results are in the format of saved data.
    pub(crate) fn eval(&mut self, eval: &Eval) -> Result<Vec<u8>, Fault> {
        let results = self.script.eval(&eval.code, &eval.argument);
        if eval.resumes && self.status.is_initialized {
            self.status.fault = None;
            self.status.has_failed_frame = false;
        }
        self.record(|timeline| timeline.add_eval(eval));
        results.inspect_err(|fault| self.note_if_hang(fault))
    }

    /// Runs a line of the console, and returns its results as text.
    pub(crate) fn run_line(&mut self, line: &[u8]) -> Result<Vec<u8>, Fault> {
        let results = self.script.run_line(line);
        self.record(|timeline| timeline.add_console_line(line));
        results.inspect_err(|fault| self.note_if_hang(fault))
    }

    fn note_if_hang(&mut self, fault: &Fault) {
        if fault.is_hang() {
            self.hangs.insert(self.status.steps);
            self.add_checkpoint(CheckpointReason::Stopped);
        }
    }

    /// Has the JIT compile sooner than usual, or only run what it has compiled.
    pub(crate) fn set_compiling(&mut self, is_on: bool) {
        self.script.set_compiling(is_on);
    }

    pub(crate) fn collect_garbage(&mut self) {
        self.script.collect_garbage();
    }

    /// Lets a game that was launched in silence print from now on.
    pub(crate) fn end_silence(&mut self) {
        self.script.set_silent(false);
    }

    /// Changes how frames are run from now on.
    pub(crate) fn set_frame_options(&mut self, frame_options: FrameOptions) {
        self.frame_options = frame_options;
        self.script.set_frame_options(frame_options);
    }
}

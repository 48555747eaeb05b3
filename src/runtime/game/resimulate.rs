//! Resimulation: plays a game's timeline again to reach an earlier frame, to try it on new code, or to predict a
//! future.
//!
//! How it works:
//! 1. A second `Game`, the simulation, starts from the nearest checkpoint. With no checkpoint, it starts from the
//!    beginning in a VM of its own.
//! 2. The simulation is silent: it prints nothing, saves nothing, and paints only the frames that someone looks at.
//! 3. A checkpoint fits only the game's own VM, so the simulation borrows that. `preserving_present` gives it back.
//!
//! Limitations: the cost grows with the distance from the checkpoint, and code that the JIT compiles during a
//! simulation is lost.

use std::ops::RangeInclusive;

use super::Game;
use crate::{
    core::{
        input::Input,
        storage::{FileContents, Files},
    },
    runtime::{
        checkpoints::Checkpoint,
        launch::Launch,
        timeline::{Entry, Playback},
    },
    script::{Fault, FaultKind, FrameOptions},
};

/// Is told the steps done and the steps in all, and returns whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> bool;

/// Keeps the JIT off at the start of a simulation. What it compiles there is lost, so only a long simulation gains by it.
#[derive(Default)]
pub(super) struct JitDelay {
    ends_at: Option<f64>,
}

impl JitDelay {
    pub fn start(&mut self, simulation: &mut Game, seconds: f64) {
        simulation.set_compiling(false);
        self.ends_at = Some(simulation.now() + seconds);
    }

    pub fn end_if_due(&mut self, simulation: &mut Game) {
        if self.ends_at.is_some_and(|end| simulation.now() > end) {
            self.ends_at = None;
            simulation.set_compiling(true);
        }
    }
}

pub(super) fn history_fault(message: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::History, message)
}

impl Game {
    /// Goes back to how the game was after that many steps, and keeps the latest code. A replay goes on from there.
    /// If the past does not come out as it was, or on any other failure, the game is untouched.
    pub(crate) fn rewind_to(&mut self, steps: u64, progress: Progress) -> Result<(), Fault> {
        let steps = steps.min(self.steps());
        let files = self.files().held();
        self.close_files();
        let present = self.checkpoint(true);
        let outcome = self.verified_past(steps, present.as_ref(), progress).and_then(|mut past| {
            let then = past.files().held();
            let edits: FileContents = files.into_iter().filter(|(name, now)| then.get(name) != Some(now)).collect();
            if !edits.is_empty() {
                past.reload(&edits, progress)?;
            }
            Ok(past)
        });
        let past = outcome.inspect_err(|_| self.restore_present(present.as_ref()))?;
        self.continue_from(past);
        Ok(())
    }

    /// Makes a simulation of this game's past the game that is played. A replay goes on from there.
    pub(super) fn continue_from(&mut self, past: Game) {
        let recording = self.recording.take().filter(|_| self.is_replaying());
        *self = past.into_live(self.frame_options);
        self.replay = recording.clone().map(|recording| recording.after(self.steps()));
        self.recording = recording;
    }

    /// Shows `visit` the game as it was after each of these steps, which are run with those options.
    pub(crate) fn replay_range(
        &mut self,
        steps: RangeInclusive<u64>,
        frame_options: FrameOptions,
        progress: Progress,
        visit: &mut dyn FnMut(&Game),
    ) -> Result<(), Fault> {
        self.preserving_present(|game, present| {
            let mut simulation = game.simulation_before(*steps.start(), present.is_some())?;
            simulation.checkpoints = None;
            simulation.set_frame_options(frame_options);
            simulation.skip_to(*steps.start(), progress)?;
            for step in steps {
                simulation.play_to(step, progress)?;
                visit(&simulation);
            }
            Ok(())
        })
    }

    /// Shows `visit` each frame that these inputs would lead to, unpainted, for as long as it returns true. Returns the
    /// error that they would end in.
    pub(crate) fn predict(
        &mut self,
        inputs: &mut dyn Iterator<Item = &Input>,
        progress: Progress,
        visit: &mut dyn FnMut(&Game) -> bool,
    ) -> Result<(), Fault> {
        /// A frame that takes longer than this ends the prediction.
        const TIMEOUT_SECONDS: f64 = 0.5;
        const JIT_DELAY_SECONDS: f64 = 0.05;
        self.preserving_present(|game, present| {
            let mut simulation = Game::without_history(game.script.clone(), game.status.clone(), game.seeds);
            if present.is_none() {
                simulation = game.simulation_before(game.steps(), false)?;
                simulation.skip_to(game.steps(), progress)?;
            }
            simulation.script.set_silent(true);
            simulation.set_frame_options(FrameOptions {
                skip_render: true,
                debug_draw: false,
                timeout_seconds: Some(TIMEOUT_SECONDS),
            });
            let mut jit_delay = JitDelay::default();
            jit_delay.start(&mut simulation, JIT_DELAY_SECONDS);
            while simulation.exit_code().is_none()
                && let Some(input) = inputs.next()
            {
                simulation.step(input)?;
                if !visit(&simulation) {
                    break;
                }
                jit_delay.end_if_due(&mut simulation);
            }
            simulation.check()
        })
    }

    pub(super) fn checkpoint_before(&self, steps: u64) -> Option<std::rc::Rc<Checkpoint>> {
        self.checkpoints.as_ref()?.leading_to(steps, self.timeline.as_ref()?)
    }

    /// A simulation that has yet to pass that step, with the rest of the timeline to play.
    pub(super) fn simulation_before(&self, steps: u64, may_use_checkpoint: bool) -> Result<Game, Fault> {
        let end = self.timeline_bytes()?.len();
        let start = self.checkpoint_before(steps).filter(|_| may_use_checkpoint);
        match start.and_then(|start| self.simulation_from(&start, end, self.steps())) {
            Some(simulation) => Ok(simulation),
            None => {
                let files = self.files().at_start();
                self.start_silently(files, self.playback()?)
            }
        }
    }

    /// A simulation at a checkpoint, with the timeline to play up to an offset, which is at that step.
    pub(super) fn simulation_from(&self, checkpoint: &Checkpoint, end: usize, steps: u64) -> Option<Game> {
        let timeline = self.timeline.as_ref()?;
        let position = checkpoint.position.as_ref()?;
        if !checkpoint.restore() {
            return None;
        }
        let mut simulation = Game {
            timeline: Some(timeline.until(position)),
            checkpoints: self.checkpoints.as_ref().map(|checkpoints| checkpoints.until(position.offset)),
            hangs: self.hangs.clone(),
            ..Game::without_history(checkpoint.script.clone(), checkpoint.status.clone(), self.seeds)
        };
        let files = simulation.files().held();
        simulation.replay = Some(timeline.playback(self.seeds, position, end, steps - checkpoint.steps(), files));
        simulation.script.set_silent(true);
        simulation.is_painted = checkpoint.has_picture();
        simulation.set_frame_options(FrameOptions::default());
        simulation.play_edits();
        Some(simulation)
    }

    /// The input of each frame after that step.
    pub(crate) fn inputs_after(&self, steps: u64) -> Vec<Input> {
        let Ok(mut playback) = self.playback().map(|playback| playback.after(steps)) else { return Vec::new() };
        let input_of = |entry| if let Entry::Frame(events, _) = entry { Some(Input { events }) } else { None };
        std::iter::from_fn(|| playback.next_entry()).filter_map(input_of).collect()
    }

    /// Plays the inputs so far on the changed files. On failure the game is untouched.
    pub(crate) fn replay_on(&mut self, changes: &FileContents, progress: Progress) -> Result<(), Fault> {
        let reads_screen = self.settings().reads_screen.clone();
        let did_read_screen = reads_screen.get();
        let mut fresh = self.simulate_on(changes, progress)?;
        // The new code has read a frame that was not painted.
        if reads_screen.get() != did_read_screen {
            fresh = self.simulate_on(changes, progress)?;
        }
        self.watch_files_of(&fresh);
        fresh.check()?;
        self.close_files();
        *self = fresh.into_live(self.frame_options);
        Ok(())
    }

    fn simulate_on(&self, changes: &FileContents, progress: Progress) -> Result<Game, Fault> {
        /// Painting takes most of the time of most frames. One in this many is painted, for the new timeline to have
        /// its checksum.
        const PAINT_INTERVAL: u64 = 60;

        let mut replay = self.playback()?;
        replay.plays_edits = false;
        replay.checks_frames = false;
        let mut fresh = self.start_silently(self.files().fresh(changes), replay)?;
        fresh.hangs.clear();
        fresh.set_frame_options(self.frame_options);
        for steps in (PAINT_INTERVAL..self.steps()).step_by(PAINT_INTERVAL as usize).chain([self.steps()]) {
            fresh.skip_to(steps, progress)?;
        }
        Ok(fresh)
    }

    pub(super) fn playback(&self) -> Result<Playback, Fault> {
        Playback::new(self.timeline_bytes()?).map_err(history_fault)
    }

    fn start_silently(&self, files: Files, replay: Playback) -> Result<Game, Fault> {
        let launch = self.relaunch(files, self.script.state().store.at_start());
        let mut simulation = Game::start_without_edits(Launch { is_silent: true, replay: Some(replay), ..launch })?;
        simulation.hangs.clone_from(&self.hangs);
        simulation.play_edits();
        Ok(simulation)
    }

    /// As `play_to`, but only the last frame is painted, or has debug drawing.
    pub(super) fn skip_to(&mut self, steps: u64, progress: Progress) -> Result<(), Fault> {
        let frame_options = self.frame_options;
        self.set_frame_options(FrameOptions { skip_render: true, debug_draw: false, ..frame_options });
        self.play_to(steps.saturating_sub(1), progress)?;
        self.set_frame_options(frame_options);
        self.play_to(steps, progress)
    }

    /// Plays the replay up to that step, or until the game fails or quits.
    pub(super) fn play_to(&mut self, steps: u64, progress: Progress) -> Result<(), Fault> {
        let should_continue = |game: &Game| game.steps() < steps && game.is_replaying() && game.exit_code().is_none();
        while should_continue(self) && self.step(&Input::default()).is_ok() {
            if !progress(self.steps(), steps) {
                return Err(Fault::new(FaultKind::Interrupted, "cancelled"));
            }
        }
        Ok(())
    }

    /// Makes a simulation the game that is played.
    fn into_live(mut self, frame_options: FrameOptions) -> Game {
        self.script.set_silent(false);
        self.script.resume_saving();
        self.set_frame_options(frame_options);
        self.status.exit_code = None;
        self.hangs.split_off(&(self.steps() + 1));
        Game { recording: None, replay: None, first_difference: None, ..self }
    }
}

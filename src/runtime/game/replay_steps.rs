//! Plays parts of the past again for the debugger. The present is restored afterwards, so nothing that happens there
//! leaves a trace.

use std::ops::RangeInclusive;

use super::{
    Game,
    resimulate::{JitDelay, Progress},
};
use crate::{
    runtime::checkpoints::Checkpoint,
    script::{Fault, FrameOptions, SharedObserver},
};

const JIT_DELAY_SECONDS: f64 = 0.2;

/// How to play the past again. Step 0 is the top level and `init`.
pub struct ReplayOptions<'a> {
    pub steps: RangeInclusive<u64>,
    pub observer: Option<SharedObserver>,
    pub paints: bool,
    /// A checkpoint of this timeline. It is used if it is from just before the first step, and is otherwise replaced by
    /// one that is.
    pub cached_start: &'a mut Option<Checkpoint>,
}

impl Game {
    /// Shows `after_step` the game after each of the steps, for as long as it returns true.
    pub(crate) fn replay_steps(
        &mut self,
        options: ReplayOptions,
        progress: Progress,
        after_step: &mut dyn FnMut(&Game) -> bool,
    ) -> Result<(), Fault> {
        let slot = self.settings().line_observer.clone();
        let outer_observer = slot.take();
        let ReplayOptions { steps, observer, paints, cached_start } = options;
        let frame_options = FrameOptions { skip_render: !paints, ..FrameOptions::default() };
        let outcome = self.preserving_present(|game, present| {
            let mut simulation;
            if let Some(before) = steps.start().checked_sub(1) {
                simulation = game.simulation_at(before, present.is_some(), cached_start, progress)?;
                slot.replace(observer);
            } else {
                slot.replace(observer);
                simulation = game.simulation_before(0, false)?;
            }
            simulation.checkpoints = None;
            simulation.set_frame_options(frame_options);
            let mut jit_delay = JitDelay::default();
            if present.is_some() && slot.borrow().is_none() {
                jit_delay.start(&mut simulation, JIT_DELAY_SECONDS);
            }
            for step in steps {
                jit_delay.end_if_due(&mut simulation);
                simulation.play_to(step, progress)?;
                if simulation.steps() != step || !after_step(&simulation) {
                    break;
                }
            }
            Ok(())
        });
        slot.replace(outer_observer);
        outcome
    }

    fn simulation_at(
        &self,
        step: u64,
        may_use_checkpoint: bool,
        cached_start: &mut Option<Checkpoint>,
        progress: Progress,
    ) -> Result<Game, Fault> {
        let end = self.timeline_bytes()?.len();
        let usable = cached_start.as_ref().filter(|cached_start| cached_start.steps() == step && may_use_checkpoint);
        if let Some(simulation) = usable.and_then(|cached_start| self.simulation_from(cached_start, end, self.steps()))
        {
            return Ok(simulation);
        }
        let mut simulation = self.simulation_before(step, may_use_checkpoint)?;
        simulation.checkpoints = None;
        simulation.skip_to(step, progress)?;
        *cached_start = simulation.checkpoint(false);
        Ok(simulation)
    }

    /// The first step of the range that ends with this one, and that is quick to reach.
    pub(crate) fn range_start(&self, last: u64) -> u64 {
        let checkpoint = last.checked_sub(2).and_then(|step| self.checkpoint_before(step));
        checkpoint.map_or(0, |checkpoint| checkpoint.steps() + 2)
    }

    /// Lends the game as it is now to work that may change it, and takes that back. With no checkpoints it cannot.
    pub(crate) fn peek<R>(&mut self, work: impl FnOnce(&Game) -> R) -> R {
        self.preserving_present(|game, _| {
            game.script.set_silent(true);
            work(game)
        })
    }
}

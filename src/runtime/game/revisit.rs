//! Plays parts of the past again for the debugger. The present is restored afterwards, so nothing that happens there
//! leaves a trace.

use std::ops::RangeInclusive;

use super::{Game, resimulate::Progress};
use crate::{
    runtime::checkpoints::Checkpoint,
    script::{Fault, FrameOptions, SharedObserver},
};

/// What the JIT compiles for the past is lost when the present is restored, so it stays off for this long.
const JIT_DELAY_SECONDS: f64 = 0.2;

/// How to play the past again. Step 0 is the top level and `init`.
pub struct Revisit<'a> {
    pub steps: RangeInclusive<u64>,
    pub observer: Option<SharedObserver>,
    pub paints: bool,
    /// A checkpoint of this timeline. It is used if it is from just before the first step, and is otherwise replaced by
    /// one that is.
    pub shortcut: &'a mut Option<Checkpoint>,
}

impl Game {
    /// Shows `after_step` the game after each of the steps, for as long as it returns true.
    pub(crate) fn revisit(
        &mut self,
        revisit: Revisit,
        progress: Progress,
        after_step: &mut dyn FnMut(&Game) -> bool,
    ) -> Result<(), Fault> {
        let slot = self.settings().line_observer.clone();
        let outer_observer = slot.take();
        let Revisit { steps, observer, paints, shortcut } = revisit;
        let frame_options = FrameOptions { skip_render: !paints, ..FrameOptions::default() };
        let outcome = self.preserving_present(|game, present| {
            let mut simulation;
            if let Some(before) = steps.start().checked_sub(1) {
                simulation = game.simulation_at(before, present.is_some(), shortcut, progress)?;
                slot.replace(observer);
            } else {
                slot.replace(observer);
                simulation = game.simulation_before(0, false)?;
            }
            simulation.checkpoints = None;
            simulation.set_frame_options(frame_options);
            let mut is_jit_delayed = present.is_some() && slot.borrow().is_none();
            if is_jit_delayed {
                simulation.set_compiling(false);
            }
            let began = game.now();
            for step in steps {
                if is_jit_delayed && game.now() > began + JIT_DELAY_SECONDS {
                    is_jit_delayed = false;
                    simulation.set_compiling(true);
                }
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
        shortcut: &mut Option<Checkpoint>,
        progress: Progress,
    ) -> Result<Game, Fault> {
        let end = self.timeline_bytes()?.len();
        let usable = shortcut.as_ref().filter(|shortcut| shortcut.steps() == step && may_use_checkpoint);
        if let Some(simulation) = usable.and_then(|shortcut| self.simulation_from(shortcut, end, self.steps())) {
            return Ok(simulation);
        }
        let mut simulation = self.simulation_before(step, may_use_checkpoint)?;
        simulation.checkpoints = None;
        simulation.skip_to(step, progress)?;
        *shortcut = simulation.checkpoint(false);
        Ok(simulation)
    }

    /// The first step of the stretch that ends with this one, and that is quick to reach.
    pub(crate) fn stretch_start(&self, last: u64) -> u64 {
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

//! Shrinks an input sequence for as long as it still leads to the same finding.
//!
//! This is delta debugging, as in Zeller's ddmin: it tries removing ranges of frames, and then of actions, halving the
//! size of the ranges each time, until nothing more can be removed. Each trial starts from a checkpoint at the last
//! frame that it shares with the best sequence so far.

use std::rc::Rc;

use super::{
    BotError, Finding, PROGRESS_FRAMES, Progress, Stage,
    runner::Runner,
    sequence::{Action, InputSequence},
};
use crate::runtime::Checkpoint;

/// How many checkpoints lie along the sequence, and the fewest frames between two.
const CHECKPOINT_COUNT: u64 = 12;
const MIN_CHECKPOINT_SPACING: u64 = 100;
/// What the JIT compiles is lost at the next return, which is worth it in a trial of more frames than this.
const LONG_TRIAL: u64 = 300;
/// Smaller cuts wait until actions have been dropped, which makes more of them succeed.
const COARSE_CUT_FRAMES: u64 = 8;

pub struct Shrinker<'a> {
    runner: &'a mut Runner,
    finding: &'a Finding,
    progress: Progress<'a>,
    best: InputSequence,
    /// Along the best sequence, in order.
    checkpoints: Vec<Rc<Checkpoint>>,
    /// The frames of all the trials, from where each parts from the best sequence.
    frames_spent: u64,
    is_stopped: bool,
}

/// Halves, down to 1.
fn sizes(total: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(total.max(1)), |&size| (size > 1).then(|| size.div_ceil(2)))
}

impl<'a> Shrinker<'a> {
    pub fn new(
        runner: &'a mut Runner,
        finding: &'a Finding,
        sequence: InputSequence,
        progress: Progress<'a>,
    ) -> Shrinker<'a> {
        Shrinker {
            runner,
            finding,
            progress,
            best: sequence,
            checkpoints: Vec::new(),
            frames_spent: 0,
            is_stopped: false,
        }
    }

    /// Frames are cut until `cut_budget` frames have been spent on trials, and actions are dropped until `total` have.
    /// Returns the sequence, and whether it is known that no action can be dropped.
    pub fn run(mut self, cut_budget: u64, total: u64) -> Result<(InputSequence, bool), BotError> {
        let mut is_minimal = false;
        while !is_minimal && !self.is_out_of_budget(total) {
            let before = self.best.clone();
            self.cut_frames(cut_budget, COARSE_CUT_FRAMES)?;
            self.drop_actions(total)?;
            self.cut_frames(cut_budget, 1)?;
            is_minimal = self.best == before && !self.is_out_of_budget(total);
        }
        self.make_taps(total)?;
        Ok((self.best, is_minimal))
    }

    fn is_out_of_budget(&self, frame_budget: u64) -> bool {
        self.is_stopped || self.frames_spent >= frame_budget
    }

    /// Each pass goes from the end, so that the earlier checkpoints stay valid.
    fn cut_frames(&mut self, frame_budget: u64, least: u64) -> Result<(), BotError> {
        for size in sizes(self.best.frames).filter(|&size| size >= least) {
            let mut end = self.best.frames;
            while end >= size && !self.is_out_of_budget(frame_budget) {
                self.try_sequence(self.best.without_frames(end - size..end))?;
                end = (end - size).min(self.best.frames);
            }
        }
        Ok(())
    }

    /// Tries runs of actions, and then each hold: a press with its release, or a release with the next press.
    fn drop_actions(&mut self, frame_budget: u64) -> Result<(), BotError> {
        let without = |sequence: &InputSequence, is_dropped: &dyn Fn(usize) -> bool| {
            let kept = sequence.actions.iter().enumerate().filter(|(index, _)| !is_dropped(*index));
            InputSequence { actions: kept.map(|(_, action)| *action).collect(), frames: sequence.frames }
        };
        for size in sizes(self.best.actions.len() as u64).map(|size| size as usize) {
            let mut end = self.best.actions.len();
            while end > 0 && !self.is_out_of_budget(frame_budget) {
                let start = end.saturating_sub(size);
                let partner = partner_of(&self.best, start).filter(|_| size == 1);
                let is_pair_dropped = match partner {
                    Some(partner) => {
                        self.try_sequence(without(&self.best, &|index| [start, partner].contains(&index)))?
                    }
                    None => false,
                };
                if !is_pair_dropped {
                    self.try_sequence(without(&self.best, &|index| (start..end).contains(&index)))?;
                }
                end = start.min(self.best.actions.len());
            }
        }
        Ok(())
    }

    /// A key that need not stay down reads better as a tap.
    fn make_taps(&mut self, frame_budget: u64) -> Result<(), BotError> {
        for index in (0..self.best.actions.len()).rev() {
            let Some(&(frame, Action::Press(button))) = self.best.actions.get(index) else { continue };
            let mut sequence = self.best.clone();
            let partner = partner_of(&self.best, index);
            let is_tap = partner.map_or(sequence.frames, |partner| sequence.actions[partner].0) <= frame + 1;
            if !is_tap && !self.is_out_of_budget(frame_budget) {
                if let Some(partner) = partner {
                    sequence.actions.remove(partner);
                }
                sequence.actions.insert(
                    sequence.actions.partition_point(|(at, _)| *at <= frame),
                    (frame + 1, Action::Release(button)),
                );
                self.try_sequence(sequence)?;
            }
        }
        Ok(())
    }

    /// Makes a sequence the best if it finds the same thing, and returns whether it does.
    fn try_sequence(&mut self, mut sequence: InputSequence) -> Result<bool, BotError> {
        let shared = sequence.frames_shared_with(&self.best).min(sequence.frames.saturating_sub(1));
        let below = self.checkpoints.partition_point(|checkpoint| self.runner.played_at(checkpoint) <= shared);
        self.runner.return_to(self.checkpoints[..below].last().map(|checkpoint| &**checkpoint))?;
        let spacing = MIN_CHECKPOINT_SPACING.max(self.best.frames / CHECKPOINT_COUNT);
        let mut finding = None;
        let mut last_checkpoint = self.runner.played();
        let is_long = sequence.frames - last_checkpoint > LONG_TRIAL;
        self.runner.game.set_compiling(is_long || last_checkpoint + spacing <= shared);
        while finding.is_none() && self.runner.played() < sequence.frames && !self.runner.is_over() && !self.is_stopped
        {
            finding = self.runner.step(&sequence.actions)?;
            let steps = self.runner.played();
            if steps > shared {
                self.frames_spent += 1;
            }
            if steps == last_checkpoint + spacing && steps <= shared && finding.is_none() {
                last_checkpoint = steps;
                let index = self.checkpoints.partition_point(|checkpoint| self.runner.played_at(checkpoint) < steps);
                if let Some(checkpoint) = self.runner.checkpoint() {
                    self.checkpoints.insert(index, checkpoint);
                }
                self.runner.game.set_compiling(is_long || last_checkpoint + spacing <= shared);
            }
            if self.runner.frames.is_multiple_of(PROGRESS_FRAMES) {
                self.is_stopped =
                    !(self.progress)(Stage::Shrinking { frames: self.best.frames, inputs: self.best.input_count() });
            }
        }
        let is_same = finding.is_some_and(|finding| finding.has_same_cause(self.finding));
        if is_same {
            sequence.truncate(self.runner.played());
            self.checkpoints.retain(|checkpoint| {
                self.runner.played_at(checkpoint) <= shared.min(sequence.frames.saturating_sub(1))
            });
            self.best = sequence;
        }
        Ok(is_same)
    }
}

/// The index of the next action on the same button, if that undoes this one.
fn partner_of(sequence: &InputSequence, index: usize) -> Option<usize> {
    let (own, undoing) = match sequence.actions[index].1 {
        own @ Action::Press(button) => (own, Action::Release(button)),
        own @ Action::Release(button) => (own, Action::Press(button)),
        _ => return None,
    };
    let next =
        (index + 1..sequence.actions.len()).find(|&later| [own, undoing].contains(&sequence.actions[later].1))?;
    (sequence.actions[next].1 == undoing).then_some(next)
}

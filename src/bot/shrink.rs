//! Makes a play shorter, and takes acts out of it, for as long as it finds the same thing.

use std::rc::Rc;

use super::{
    Finding, Progress, Stage,
    runner::Runner,
    sequence::{Act, Play},
};
use crate::runtime::Checkpoint;

/// How many checkpoints lie along the play, and the fewest frames between two.
const RUNGS: u64 = 12;
const LEAST_RUNG: u64 = 100;
/// What the JIT compiles is lost at the next return, which is worth it in a trial of more frames than this.
const LONG_TRIAL: u64 = 300;

pub struct Shrinker<'a> {
    runner: &'a mut Runner,
    finding: &'a Finding,
    progress: Progress<'a>,
    best: Play,
    /// Along the best play, in order.
    ladder: Vec<Rc<Checkpoint>>,
    /// The frames of all the trials, from where each parts from the best play.
    effort: u64,
    is_stopped: bool,
}

/// Halves, down to 1.
fn sizes(whole: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(whole.max(1)), |&size| (size > 1).then(|| size.div_ceil(2)))
}

impl<'a> Shrinker<'a> {
    pub fn new(runner: &'a mut Runner, finding: &'a Finding, play: Play, progress: Progress<'a>) -> Shrinker<'a> {
        Shrinker { runner, finding, progress, best: play, ladder: Vec::new(), effort: 0, is_stopped: false }
    }

    /// Frames are cut until `cutting` frames have been spent on trials, and acts are dropped until `whole` have.
    /// Returns the play, and whether it is known that no act can be dropped.
    pub fn run(mut self, cutting: u64, whole: u64) -> Result<(Play, bool), String> {
        let mut is_minimal = false;
        while !is_minimal && !self.is_spent(whole) {
            let before = self.best.clone();
            self.cut_frames(cutting, 8)?;
            self.drop_acts(whole)?;
            self.cut_frames(cutting, 1)?;
            is_minimal = self.best == before && !self.is_spent(whole);
        }
        self.make_taps(whole)?;
        Ok((self.best, is_minimal))
    }

    fn is_spent(&self, effort: u64) -> bool {
        self.is_stopped || self.effort >= effort
    }

    /// Each pass goes from the end, so that the ladder below it holds.
    fn cut_frames(&mut self, effort: u64, least: u64) -> Result<(), String> {
        for size in sizes(self.best.frames).filter(|&size| size >= least) {
            let mut end = self.best.frames;
            while end >= size && !self.is_spent(effort) {
                self.try_play(self.best.without_frames(end - size..end))?;
                end = (end - size).min(self.best.frames);
            }
        }
        Ok(())
    }

    /// Tries runs of acts, and then each hold: a press with its release, or a release with the next press.
    fn drop_acts(&mut self, effort: u64) -> Result<(), String> {
        let without = |play: &Play, is_dropped: &dyn Fn(usize) -> bool| {
            let kept = play.acts.iter().enumerate().filter(|(index, _)| !is_dropped(*index));
            Play { acts: kept.map(|(_, act)| *act).collect(), frames: play.frames }
        };
        for size in sizes(self.best.acts.len() as u64).map(|size| size as usize) {
            let mut end = self.best.acts.len();
            while end > 0 && !self.is_spent(effort) {
                let start = end.saturating_sub(size);
                let partner = partner_of(&self.best, start).filter(|_| size == 1);
                let is_pair_dropped = match partner {
                    Some(partner) => self.try_play(without(&self.best, &|index| [start, partner].contains(&index)))?,
                    None => false,
                };
                if !is_pair_dropped {
                    self.try_play(without(&self.best, &|index| (start..end).contains(&index)))?;
                }
                end = start.min(self.best.acts.len());
            }
        }
        Ok(())
    }

    /// A key that need not stay down reads better as a tap.
    fn make_taps(&mut self, effort: u64) -> Result<(), String> {
        for index in (0..self.best.acts.len()).rev() {
            let Some(&(frame, Act::Press(button))) = self.best.acts.get(index) else { continue };
            let mut play = self.best.clone();
            let partner = partner_of(&self.best, index);
            let is_tap = partner.map_or(play.frames, |partner| play.acts[partner].0) <= frame + 1;
            if !is_tap && !self.is_spent(effort) {
                partner.map(|partner| play.acts.remove(partner));
                play.acts.insert(play.acts.partition_point(|(at, _)| *at <= frame), (frame + 1, Act::Release(button)));
                self.try_play(play)?;
            }
        }
        Ok(())
    }

    /// Makes a play the best if it finds the same thing, and returns whether it does.
    fn try_play(&mut self, mut play: Play) -> Result<bool, String> {
        let shared = play.frames_shared_with(&self.best).min(play.frames.saturating_sub(1));
        let below = self.ladder.partition_point(|rung| rung.steps() <= shared);
        self.runner.return_to(self.ladder[..below].last().map(|rung| &**rung))?;
        let spacing = LEAST_RUNG.max(self.best.frames / RUNGS);
        let mut finding = None;
        let mut last_rung = self.runner.game.steps();
        let is_long = play.frames - last_rung > LONG_TRIAL;
        self.runner.game.script().set_compiling(is_long || last_rung + spacing <= shared);
        while finding.is_none() && self.runner.game.steps() < play.frames && !self.runner.is_over() && !self.is_stopped
        {
            finding = self.runner.step(&play.acts)?;
            let steps = self.runner.game.steps();
            self.effort += u64::from(steps > shared);
            if steps == last_rung + spacing && steps <= shared && finding.is_none() {
                last_rung = steps;
                let place = self.ladder.partition_point(|rung| rung.steps() < steps);
                self.ladder.splice(place..place, self.runner.checkpoint());
                self.runner.game.script().set_compiling(is_long || last_rung + spacing <= shared);
            }
            if self.runner.frames.is_multiple_of(16) {
                self.is_stopped =
                    !(self.progress)(Stage::Shrinking { frames: self.best.frames, inputs: self.best.input_count() });
            }
        }
        let is_same = finding.is_some_and(|finding| finding.is_like(self.finding));
        if is_same {
            play.cut_short(self.runner.game.steps());
            self.ladder.retain(|rung| rung.steps() <= shared.min(play.frames.saturating_sub(1)));
            self.best = play;
        }
        Ok(is_same)
    }
}

/// The index of the next act on the same button, if that undoes this one.
fn partner_of(play: &Play, index: usize) -> Option<usize> {
    let (own, undoing) = match play.acts[index].1 {
        own @ Act::Press(button) => (own, Act::Release(button)),
        own @ Act::Release(button) => (own, Act::Press(button)),
        _ => return None,
    };
    let next = (index + 1..play.acts.len()).find(|&later| [own, undoing].contains(&play.acts[later].1))?;
    (play.acts[next].1 == undoing).then_some(next)
}

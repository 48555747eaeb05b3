//! The search, after Go-Explore (Ecoffet and others, 2019): each attempt returns to a state that has seldom been
//! visited, and plays at random from there. With nothing tracked, every attempt begins at the start.

use std::{
    cell::{Ref, RefCell},
    collections::{BTreeMap, VecDeque},
    rc::{Rc, Weak},
};

use super::{
    BotError, BotOptions, Finding, PROGRESS_FRAMES, Progress, Stage,
    archive::Archive,
    expressions::Tracked,
    generator::{InputGenerator, log_uniform},
    runner::Runner,
    sequence::{InputSequence, TimedAction},
};
use crate::{
    core::{math::rng::Generator, util::footprint::SeenAllocations},
    runtime::Checkpoint,
};

/// The least and the most frames of an attempt from a state in the archive, and of one from the start.
const SHORT_ATTEMPT: [f64; 2] = [80.0, 320.0];
const LONG_ATTEMPT: [f64; 2] = [400.0, 12_000.0];
/// The share of the frames that goes to one last attempt from the start, for the faults that take time.
const FINAL_ATTEMPT_SHARE: f64 = 0.2;
/// A state that is this many frames from the last checkpoint gets one of its own.
const MAX_FRAMES_FROM_CHECKPOINT: u64 = 40;
/// An attempt ends after this many frames in well-known states, as when the hero has been sent back to the start.
const MAX_OVERVISITED_FRAMES: u32 = 45;
/// What the JIT compiles is lost when an attempt ends, so it is off in attempts of fewer frames than this.
const MIN_COMPILED_ATTEMPT: u64 = 1000;

/// One attempt, and so a branch of all the play that there has been.
#[derive(Default)]
struct Branch {
    /// Where it began. The first branch began at the start.
    origin: Option<Trajectory>,
    actions: RefCell<Vec<TimedAction>>,
    /// By frame.
    checkpoints: RefCell<BTreeMap<u64, Weak<Checkpoint>>>,
}

/// The input that leads to a state: a branch, up to a frame.
#[derive(Clone, Default)]
pub struct Trajectory {
    branch: Rc<Branch>,
    frames: u64,
}

impl Trajectory {
    /// This one, and then those that it began from.
    fn ancestors(&self) -> impl Iterator<Item = &Trajectory> {
        std::iter::successors(Some(self), |trajectory| trajectory.branch.origin.as_ref())
    }

    fn actions(&self) -> Ref<'_, [TimedAction]> {
        Ref::map(self.branch.actions.borrow(), |actions| {
            &actions[..actions.partition_point(|(frame, _)| *frame < self.frames)]
        })
    }

    /// With no actions before that frame.
    fn sequence_from(&self, first: u64) -> InputSequence {
        let trajectories: Vec<&Trajectory> =
            self.ancestors().take_while(|trajectory| trajectory.frames > first).collect();
        InputSequence {
            actions: trajectories.iter().rev().flat_map(|trajectory| trajectory.actions().to_vec()).collect(),
            frames: self.frames,
        }
    }

    fn last_checkpoint(&self) -> Option<Rc<Checkpoint>> {
        let own = |trajectory: &Trajectory| {
            trajectory.branch.checkpoints.borrow().range(..=trajectory.frames).rev().find_map(|(_, it)| it.upgrade())
        };
        self.ancestors().find_map(own)
    }
}

pub struct Search<'a> {
    pub runner: &'a mut Runner,
    pub archive: Archive<Trajectory>,
    pub generator: InputGenerator,
    random: Generator,
    options: &'a BotOptions,
    /// The frames of new play. Those that lead back to a state do not count, since how many they are depends on memory.
    pub frames: u64,
    /// The oldest first, with their sizes.
    kept: VecDeque<(Rc<Checkpoint>, usize)>,
    /// Is shown the tracked values of each new frame.
    pub note: &'a mut dyn FnMut(&[Tracked]),
}

impl<'a> Search<'a> {
    pub fn new(runner: &'a mut Runner, options: &'a BotOptions, note: &'a mut dyn FnMut(&[Tracked])) -> Search<'a> {
        let generator = InputGenerator::new(options.seed);
        let random = Generator::sfc32(!options.seed);
        Search { runner, archive: Archive::new(), generator, random, options, frames: 0, kept: VecDeque::new(), note }
    }

    /// Goes on until it finds something, its frames run out, or it is told to stop.
    pub fn run(&mut self, progress: Progress) -> Result<Option<(Finding, InputSequence)>, BotError> {
        self.runner.return_to(None)?;
        if let Some(finding) = self.runner.evaluate()? {
            return Ok(Some((finding, InputSequence::default())));
        }
        let can_play = !self.runner.is_over() && self.runner.game.has_frames();
        while can_play && self.frames < self.options.frames {
            let origin = self.archive.choose(&mut self.random);
            let lengths = if origin.is_some() { SHORT_ATTEMPT } else { LONG_ATTEMPT };
            let left = self.options.frames - self.frames;
            let is_last = origin.is_none() && left as f64 <= FINAL_ATTEMPT_SHARE * self.options.frames as f64;
            let length = if is_last { left } else { left.min(log_uniform(&mut self.random, lengths) as u64) };
            let trajectory = Trajectory {
                frames: origin.as_ref().map_or(0, |trajectory| trajectory.frames),
                branch: Branch { origin, ..Branch::default() }.into(),
            };
            self.go_to(&trajectory)?;
            self.runner.game.set_compiling(length > MIN_COMPILED_ATTEMPT);
            let found = self.attempt(trajectory, length, progress)?;
            if found.is_some() || !progress(self.stage()) {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn stage(&self) -> Stage {
        Stage::Searching { frames: self.frames, states: self.archive.len() }
    }

    /// Brings the game to the end of a trajectory.
    pub fn go_to(&mut self, trajectory: &Trajectory) -> Result<(), BotError> {
        self.runner.return_to(trajectory.last_checkpoint().as_deref())?;
        let first = self.runner.played();
        let sequence = trajectory.sequence_from(first);
        let is_far = trajectory.frames - first >= MAX_FRAMES_FROM_CHECKPOINT;
        // What the JIT compiles is lost at the next return, unless a checkpoint keeps it.
        self.runner.game.set_compiling(is_far);
        for _ in first..trajectory.frames {
            self.runner.step(&sequence.actions)?;
        }
        let owner = trajectory.ancestors().take_while(|it| it.frames == trajectory.frames).last().filter(|_| is_far);
        if let Some((owner, checkpoint)) = owner.and_then(|owner| Some((owner, self.runner.checkpoint()?))) {
            owner.branch.checkpoints.borrow_mut().insert(trajectory.frames, Rc::downgrade(&checkpoint));
            let mut seen = SeenAllocations::default();
            if let Some((previous, _)) = self.kept.back() {
                previous.count_bytes(&mut seen);
            }
            self.kept.push_back((checkpoint.clone(), checkpoint.count_bytes(&mut seen)));
            while self.kept.iter().map(|(_, bytes)| bytes).sum::<usize>() > self.runner.game.checkpoint_budget() / 2 {
                self.kept.pop_front();
            }
        }
        Ok(())
    }

    fn attempt(
        &mut self,
        mut trajectory: Trajectory,
        length: u64,
        progress: Progress,
    ) -> Result<Option<(Finding, InputSequence)>, BotError> {
        self.generator.begin_attempt();
        let mut overvisited_frames = 0;
        for _ in 0..length {
            let game = &self.runner.game;
            let actions = self.generator.actions(game);
            let frame_before = game.inspector().frame();
            trajectory
                .branch
                .actions
                .borrow_mut()
                .extend(actions.into_iter().map(|action| (trajectory.frames, action)));
            let finding = self.runner.step(&trajectory.branch.actions.borrow())?;
            trajectory.frames += 1;
            self.frames += 1;
            self.generator.learn(self.runner.game.inspector().used_controls());
            if let Some(values) = &self.runner.tracked {
                (self.note)(values);
            }
            if let Some(finding) = finding {
                return Ok(Some((finding, trajectory.sequence_from(0))));
            }
            if self.runner.is_over() || self.runner.game.inspector().frame() <= frame_before {
                self.generator.note_ending();
            }
            if self.runner.is_over() || self.frames.is_multiple_of(PROGRESS_FRAMES) && !progress(self.stage()) {
                break;
            }
            let is_overvisited = |values| self.archive.visit(values, trajectory.frames, || trajectory.clone());
            overvisited_frames =
                if self.runner.tracked.take().is_some_and(is_overvisited) { overvisited_frames + 1 } else { 0 };
            if overvisited_frames > MAX_OVERVISITED_FRAMES {
                break;
            }
        }
        Ok(None)
    }
}

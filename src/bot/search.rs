//! The search: attempts of random play, from the start or from a state in the archive.

use std::{
    cell::{Ref, RefCell},
    collections::{BTreeMap, VecDeque},
    rc::{Rc, Weak},
};

use super::{
    Finding, Progress, Quest, Stage,
    archive::Archive,
    expressions::Tracked,
    generator::{Hands, of_any_size},
    runner::Runner,
    sequence::{Play, Timed},
};
use crate::{
    core::{math::rng::Generator, util::footprint::Counted},
    runtime::Checkpoint,
};

/// The least and the most frames of an attempt from a state in the archive, and of one from the start.
const SHORT_ATTEMPT: [f64; 2] = [80.0, 320.0];
const LONG_ATTEMPT: [f64; 2] = [400.0, 12_000.0];
/// The share of the frames that goes to one last attempt from the start, for the faults that take time.
const MARATHON_SHARE: f64 = 0.2;
/// A state that is this many frames from the last checkpoint gets one of its own.
const FARTHEST_FROM_CHECKPOINT: u64 = 40;
/// An attempt ends after this many frames in well-known states, as when the hero has been sent back to the start.
const MOST_WORN_FRAMES: u32 = 45;

/// One attempt, and so a branch of all the play that there has been.
#[derive(Default)]
struct Branch {
    /// Where it began. The first branch began at the start.
    origin: Option<Way>,
    acts: RefCell<Vec<Timed>>,
    /// By frame.
    checkpoints: RefCell<BTreeMap<u64, Weak<Checkpoint>>>,
}

/// The way to a state: a branch, up to a frame.
#[derive(Clone, Default)]
pub struct Way {
    branch: Rc<Branch>,
    frames: u64,
}

impl Way {
    /// This one, and then those that it began from.
    fn lineage(&self) -> impl Iterator<Item = &Way> {
        std::iter::successors(Some(self), |way| way.branch.origin.as_ref())
    }

    fn acts(&self) -> Ref<'_, [Timed]> {
        Ref::map(self.branch.acts.borrow(), |acts| &acts[..acts.partition_point(|(frame, _)| *frame < self.frames)])
    }

    /// With no acts before that frame.
    fn play_from(&self, first: u64) -> Play {
        let ways: Vec<&Way> = self.lineage().take_while(|way| way.frames > first).collect();
        Play { acts: ways.iter().rev().flat_map(|way| way.acts().to_vec()).collect(), frames: self.frames }
    }

    fn last_checkpoint(&self) -> Option<Rc<Checkpoint>> {
        let own =
            |way: &Way| way.branch.checkpoints.borrow().range(..=way.frames).rev().find_map(|(_, it)| it.upgrade());
        self.lineage().find_map(own)
    }
}

pub struct Search<'a> {
    pub runner: &'a mut Runner,
    pub archive: Archive<Way>,
    pub hands: Hands,
    random: Generator,
    quest: &'a Quest,
    /// The frames of new play. Those that lead back to a state do not count, since how many they are depends on memory.
    pub frames: u64,
    /// The oldest first, with their sizes.
    kept: VecDeque<(Rc<Checkpoint>, usize)>,
    /// Is shown the tracked values of each new frame.
    pub note: &'a mut dyn FnMut(&[Tracked]),
}

impl<'a> Search<'a> {
    pub fn new(runner: &'a mut Runner, quest: &'a Quest, note: &'a mut dyn FnMut(&[Tracked])) -> Search<'a> {
        let hands = Hands::new(quest.seed);
        let random = Generator::sfc32(!quest.seed);
        Search { runner, archive: Archive::new(), hands, random, quest, frames: 0, kept: VecDeque::new(), note }
    }

    /// Goes on until it finds something, its frames run out, or it is told to stop.
    pub fn run(&mut self, progress: Progress) -> Result<Option<(Finding, Play)>, String> {
        self.runner.return_to(None)?;
        if let Some(finding) = self.runner.judge()? {
            return Ok(Some((finding, Play::default())));
        }
        let can_play = !self.runner.is_over() && self.runner.game.has_frames();
        while can_play && self.frames < self.quest.frames {
            let origin = self.archive.choose(&mut self.random);
            let lengths = if origin.is_some() { SHORT_ATTEMPT } else { LONG_ATTEMPT };
            let left = self.quest.frames - self.frames;
            let is_last = origin.is_none() && left as f64 <= MARATHON_SHARE * self.quest.frames as f64;
            let length = if is_last { left } else { left.min(of_any_size(&mut self.random, lengths) as u64) };
            let way = Way {
                frames: origin.as_ref().map_or(0, |way| way.frames),
                branch: Branch { origin, ..Branch::default() }.into(),
            };
            self.go_to(&way)?;
            self.runner.game.script().set_compiling(length > 1000);
            let found = self.attempt(way, length, progress)?;
            if found.is_some() || !progress(self.stage()) {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn stage(&self) -> Stage {
        Stage::Searching { frames: self.frames, states: self.archive.len() }
    }

    /// Brings the game to the end of a way.
    pub fn go_to(&mut self, way: &Way) -> Result<(), String> {
        self.runner.return_to(way.last_checkpoint().as_deref())?;
        let first = self.runner.game.steps();
        let play = way.play_from(first);
        let is_far = way.frames - first >= FARTHEST_FROM_CHECKPOINT;
        // What the JIT compiles is lost at the next return, unless a checkpoint keeps it.
        self.runner.game.script().set_compiling(is_far);
        for _ in first..way.frames {
            self.runner.step(&play.acts)?;
        }
        let owner = way.lineage().take_while(|it| it.frames == way.frames).last().filter(|_| is_far);
        if let Some((owner, checkpoint)) = owner.and_then(|owner| Some((owner, self.runner.checkpoint()?))) {
            owner.branch.checkpoints.borrow_mut().insert(way.frames, Rc::downgrade(&checkpoint));
            let mut counted = Counted::default();
            if let Some((previous, _)) = self.kept.back() {
                previous.count_bytes(&mut counted);
            }
            self.kept.push_back((checkpoint.clone(), checkpoint.count_bytes(&mut counted)));
            while self.kept.iter().map(|(_, bytes)| bytes).sum::<usize>() > self.runner.game.checkpoint_budget() / 2 {
                self.kept.pop_front();
            }
        }
        Ok(())
    }

    fn attempt(&mut self, mut way: Way, length: u64, progress: Progress) -> Result<Option<(Finding, Play)>, String> {
        self.hands.begin_attempt();
        let mut worn_frames = 0;
        for _ in 0..length {
            let game = &self.runner.game;
            let acts = self.hands.acts(&game.controls(), game.size());
            let frame_before = game.script().state().frame;
            way.branch.acts.borrow_mut().extend(acts.into_iter().map(|act| (way.frames, act)));
            let finding = self.runner.step(&way.branch.acts.borrow())?;
            way.frames += 1;
            self.frames += 1;
            self.hands.learn(self.runner.game.script().asked());
            if let Some(values) = &self.runner.tracked {
                (self.note)(values);
            }
            if let Some(finding) = finding {
                return Ok(Some((finding, way.play_from(0))));
            }
            if self.runner.is_over() || self.runner.game.script().state().frame <= frame_before {
                self.hands.note_ending();
            }
            if self.runner.is_over() || self.frames.is_multiple_of(16) && !progress(self.stage()) {
                break;
            }
            let is_worn = |values| self.archive.visit(values, way.frames, || way.clone());
            worn_frames = if self.runner.tracked.take().is_some_and(is_worn) { worn_frames + 1 } else { 0 };
            if worn_frames > MOST_WORN_FRAMES {
                break;
            }
        }
        Ok(None)
    }
}

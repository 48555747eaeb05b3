//! Copies of a whole game, from which its timeline can be played on. They are only a cache: without one, a game is
//! simulated from its start.

use std::rc::Rc;

use super::{Game, Standing};
use crate::{
    core::util::footprint::Counted,
    runtime::timeline::{Place, Timeline},
    script::{Instance, InstanceCopy},
};

/// How far back the checkpoints lie close together, and F7 reaches.
pub const RECENT_SECONDS: f64 = 60.0;

/// Each `carom.restart` makes a new VM, and checkpoints keep at most this many of the old ones alive.
const MAX_OLD_VMS: usize = 32;

pub struct Checkpoint {
    /// A copy fits only the VM that it came from, so that outlives a `carom.restart`.
    pub(super) script: Rc<Instance>,
    copy: InstanceCopy,
    pub(super) standing: Standing,
    pub(super) place: Option<Place>,
    /// How many more are to follow closely. After a reload or a restart the JIT has yet to compile the game, and would do
    /// that again in each rewind.
    coldness: u8,
}

impl Checkpoint {
    pub fn steps(&self) -> u64 {
        self.standing.steps
    }

    /// The bytes that it adds to a sum of checkpoints.
    pub fn count_bytes(&self, counted: &mut Counted) -> usize {
        self.copy.count_bytes(counted)
    }

    pub(super) fn has_picture(&self) -> bool {
        self.copy.has_picture()
    }

    pub(super) fn offset(&self) -> usize {
        self.place.as_ref().map_or(0, |place| place.offset)
    }

    /// Makes its VM what it was. Returns whether it could.
    pub(super) fn restore(&self) -> bool {
        self.script.put_back(&self.copy)
    }

    /// As `restore`, and gives the VM.
    pub(super) fn restored(&self) -> Option<&Instance> {
        self.restore().then_some(&self.script)
    }
}

/// The checkpoints along one timeline, the oldest first.
#[derive(Clone, Default)]
pub struct Checkpoints {
    list: Vec<Rc<Checkpoint>>,
    /// The play since the last one, and the real time that it took.
    frames: u64,
    seconds: f64,
    /// The least that the Lua heap has held since then.
    least_bytes: Option<usize>,
    /// What taking one costs, in seconds.
    cost: f64,
}

impl Checkpoints {
    /// Those that lie no later in the timeline than this offset.
    pub(super) fn until(&self, offset: usize) -> Checkpoints {
        let list = self.list.iter().take_while(|checkpoint| checkpoint.offset() <= offset).cloned().collect();
        Checkpoints { list, cost: self.cost, ..Checkpoints::default() }
    }

    /// What each one keeps alive that no later one does.
    pub(super) fn sizes(&self, budget: usize) -> Vec<usize> {
        let mut counted = Counted::default();
        let mut sizes = vec![0; self.list.len()];
        for (index, checkpoint) in self.list.iter().enumerate().rev() {
            let script = &checkpoint.script;
            let script_bytes = match self.list.get(index + 1) {
                None => script.spare_bytes(),
                Some(next) if Rc::ptr_eq(&next.script, script) => 0,
                Some(_) => (script.bytes() + script.spare_bytes()).max(budget / MAX_OLD_VMS),
            };
            sizes[index] = checkpoint.count_bytes(&mut counted) + script_bytes;
        }
        sizes
    }

    /// Adds play, and returns whether a checkpoint is due. One is worth its cost only if playing on from the last takes
    /// much longer; but a rewind is to take less than 120 frames or 50 ms, and has copying to do besides.
    fn note_play(&mut self, frames: u64, seconds: f64, lua_bytes: usize) -> bool {
        self.frames += frames;
        self.seconds += seconds;
        let least_bytes = *self.least_bytes.insert(self.least_bytes.unwrap_or(lua_bytes).min(lua_bytes));
        // Garbage is copied too, so the best time is just after a collection.
        let is_lean = lua_bytes <= least_bytes + least_bytes / 4;
        let has_taken = |least: f64, costs: f64| self.seconds >= least.max(costs * self.cost);
        let is_after_cold = self.list.last().is_some_and(|last| last.coldness > 0);
        (self.frames >= 70 && is_lean || frames == 0) && has_taken(0.015, 12.0)
            || (self.frames >= 100 || is_after_cold) && has_taken(0.02, 4.0)
    }

    /// The latest from which a game can get to that step with the picture that it had.
    pub(super) fn leading_to(&self, steps: u64, timeline: &Timeline) -> Option<Rc<Checkpoint>> {
        let leads_there = |checkpoint: &&Rc<Checkpoint>| {
            let is_frame_next = checkpoint.place.as_ref().is_some_and(|place| timeline.is_frame_at(place));
            let needs_picture =
                checkpoint.steps() == steps || checkpoint.script.settings().reads_screen.get() && !is_frame_next;
            checkpoint.steps() <= steps && (checkpoint.has_picture() || !needs_picture)
        };
        self.list.iter().rfind(leads_there).cloned()
    }

    /// The first that is past that step.
    pub(super) fn after(&self, steps: u64) -> Option<Rc<Checkpoint>> {
        self.list.iter().find(|checkpoint| checkpoint.steps() > steps).cloned()
    }

    /// Drops those that are least missed: all but a few of those older than `recent` steps, and then more until the rest
    /// fit the budget.
    fn thin(&mut self, recent: u64, budget: usize) {
        // What a dropped one shared now counts for an earlier one, so the sizes are taken again until none is dropped.
        loop {
            let steps: Vec<u64> = self.list.iter().map(|checkpoint| checkpoint.steps()).collect();
            // One after a hang spares a rewind from sitting through that again.
            let is_precious = |index: usize| self.list[index].standing.has_hung();
            let kept = thinned(&steps, &self.sizes(budget), is_precious, recent, budget);
            if kept.len() == self.list.len() {
                return;
            }
            self.list = kept.into_iter().map(|index| self.list[index].clone()).collect();
        }
    }
}

/// The indices of the checkpoints to keep.
fn thinned(
    steps: &[u64],
    sizes: &[usize],
    is_precious: impl Fn(usize) -> bool,
    recent: u64,
    budget: usize,
) -> Vec<usize> {
    /// Before the recent time, a gap may be this share of its age.
    const WIDEST_GAP: f64 = 0.5;
    let mut kept: Vec<usize> = (0..steps.len()).collect();
    let now = steps.last().copied().unwrap_or(0);
    loop {
        // Without a checkpoint there would be a gap from the one before it to the one after it.
        let loss = |at: usize| {
            let next = steps[kept[at + 1]];
            let gap = next - at.checked_sub(1).map_or(0, |before| steps[kept[before]]);
            let is_needed = now - next < recent || is_precious(kept[at]);
            if is_needed { 1e6 + gap as f64 } else { gap as f64 / (now - next + 1) as f64 }
        };
        let least = (0..kept.len().saturating_sub(1)).map(|at| (at, loss(at))).min_by(|a, b| a.1.total_cmp(&b.1));
        let is_over_budget = kept.iter().map(|&index| sizes[index]).sum::<usize>() > budget;
        match least {
            Some((at, loss)) if is_over_budget || loss <= WIDEST_GAP => _ = kept.remove(at),
            None if is_over_budget => return Vec::new(),
            _ => return kept,
        }
    }
}

impl Game {
    /// Whether going back in time is quick. If not, it takes a simulation from the start.
    pub(crate) fn takes_checkpoints(&self) -> bool {
        self.script.is_copyable()
    }

    /// What all the checkpoints of a game may take.
    pub(crate) fn checkpoint_budget(&self) -> usize {
        self.settings().limits.memory_bytes()
    }

    pub(crate) fn checkpoint(&self, with_picture: bool) -> Option<Checkpoint> {
        let copy = self.script.copy(with_picture || self.settings().reads_screen.get())?;
        let place = self.timeline.as_ref().map(Timeline::end);
        Some(Checkpoint { script: self.script.clone(), copy, standing: self.standing.clone(), place, coldness: 0 })
    }

    /// Makes the game what it was at a checkpoint, with the code that it had then. Returns whether it could.
    /// A game that keeps a timeline can return only to its own past.
    pub(crate) fn return_to(&mut self, checkpoint: &Checkpoint) -> bool {
        let is_silent = self.script.is_silent();
        if !checkpoint.restore() {
            return false;
        }
        self.script = checkpoint.script.clone();
        self.script.set_silent(is_silent);
        if !is_silent {
            self.script.resume_saving();
        }
        self.standing.clone_from(&checkpoint.standing);
        self.timeline = self.timeline.as_ref().zip(checkpoint.place.as_ref()).map(|(all, place)| all.until(place));
        self.checkpoints = self.checkpoints.take().map(|checkpoints| checkpoints.until(checkpoint.offset()));
        true
    }

    /// Counts the frames that have been played since a time, and keeps a checkpoint if one is due.
    pub(super) fn note_play(&mut self, frames: u64, since: f64) {
        let seconds = self.now() - since;
        let lua_bytes = self.lua_bytes();
        let has_hung = self.standing.has_hung();
        self.script.prepare_for_copy();
        if self.checkpoints.as_mut().is_some_and(|it| it.note_play(frames, seconds, lua_bytes)) || has_hung {
            self.keep_checkpoint(frames == 0 || has_hung, false);
        }
    }

    pub(super) fn keep_checkpoint(&mut self, with_picture: bool, is_cold: bool) {
        if self.checkpoints.is_none() || self.timeline.is_none() {
            return;
        }
        let start = self.now();
        let checkpoint = self.checkpoint(with_picture && self.is_painted);
        let cost = self.now() - start;
        let budget = self.checkpoint_budget();
        let recent = (RECENT_SECONDS * self.config().rate) as u64;
        let Some(checkpoints) = &mut self.checkpoints else { return };
        let coldness =
            if is_cold { 3 } else { checkpoints.list.last().map_or(0, |last| last.coldness.saturating_sub(1)) };
        checkpoints.list.extend(checkpoint.map(|checkpoint| Checkpoint { coldness, ..checkpoint }.into()));
        checkpoints.thin(recent, budget);
        *checkpoints = Checkpoints { list: std::mem::take(&mut checkpoints.list), cost, ..Checkpoints::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps that are left after half an hour with a checkpoint of one byte each second.
    fn left_with(budget: usize) -> Vec<u64> {
        (1..=1800).fold(Vec::new(), |mut steps, second| {
            steps.push(60 * second);
            let kept = thinned(&steps, &vec![1; steps.len()], |index| steps[index] == 600, 3600, budget);
            kept.into_iter().map(|index| steps[index]).collect()
        })
    }

    #[test]
    fn the_last_minute_stays_whole_and_what_is_older_thins_out() {
        let steps = left_with(1000);
        assert!((1740..=1800).all(|second| steps.contains(&(60 * second))) && steps.contains(&600));
        assert!((70..85).contains(&steps.len()), "{steps:?}");
    }

    #[test]
    fn the_budget_always_holds_and_the_newest_goes_last() {
        assert_eq!([30, 1, 0].map(|budget| left_with(budget).len()), [30, 1, 0]);
        assert_eq!(left_with(1), [60 * 1800]);
    }
}

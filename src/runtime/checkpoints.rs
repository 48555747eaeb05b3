//! Checkpoints: snapshots of a whole game, from which its timeline can be replayed. They are only a cache. Without one,
//! a game is simulated again from its start.
//!
//! `Checkpoints` decides when the next one is due, and which old ones to drop. Those of the last minute all stay, and
//! the gaps between older ones grow with their age.

use std::rc::Rc;

use super::{
    status::Status,
    timeline::{Position, Timeline},
};
use crate::{
    core::util::footprint::SeenAllocations,
    script::{Instance, InstanceSnapshot},
};

/// How far back F7 reaches. No checkpoint this recent is dropped, unless memory is short.
pub const REWIND_SECONDS: f64 = 60.0;
/// Each `carom.restart` makes a new VM, and checkpoints keep at most this many of the old ones alive.
const MAX_OLD_VMS: usize = 32;
/// After a reload or a restart the JIT has to compile the game again, and a rewind to that point would repeat the work.
/// So this many checkpoints follow as soon as they are cheap.
const WARMUP_CHECKPOINTS: u8 = 3;

/// A checkpoint is due once the play since the last one has reached all of these.
struct Threshold {
    frames: u64,
    seconds: f64,
    /// The time of that play, as a multiple of what a checkpoint costs.
    cost_multiple: f64,
}

/// For when the heap has just been collected, which is the cheapest time, since garbage is copied too.
const AFTER_COLLECTION: Threshold = Threshold { frames: 70, seconds: 0.015, cost_multiple: 12.0 };
/// For any other time. It keeps a rewind shorter than 120 frames of play or 50 ms, with time left for copying.
const AT_LATEST: Threshold = Threshold { frames: 100, seconds: 0.02, cost_multiple: 4.0 };

pub struct Checkpoint {
    /// A snapshot fits only the VM that it came from, so that VM outlives a `carom.restart`.
    pub(super) script: Rc<Instance>,
    snapshot: InstanceSnapshot,
    pub(super) status: Status,
    pub(super) position: Option<Position>,
    /// Extra checkpoints still to take while the JIT warms up.
    warmup_checkpoints: u8,
}

impl Checkpoint {
    pub(super) fn take(
        script: &Rc<Instance>,
        status: &Status,
        timeline: Option<&Timeline>,
        with_picture: bool,
    ) -> Option<Checkpoint> {
        Some(Checkpoint {
            snapshot: script.snapshot(with_picture || script.settings().reads_screen.get())?,
            script: script.clone(),
            status: status.clone(),
            position: timeline.map(Timeline::end),
            warmup_checkpoints: 0,
        })
    }

    pub fn steps(&self) -> u64 {
        self.status.steps
    }

    /// The bytes that it adds to a sum of checkpoints.
    pub fn count_bytes(&self, seen: &mut SeenAllocations) -> usize {
        self.snapshot.count_bytes(seen)
    }

    pub(super) fn has_picture(&self) -> bool {
        self.snapshot.has_picture()
    }

    pub(super) fn offset(&self) -> usize {
        self.position.as_ref().map_or(0, |position| position.offset)
    }

    /// Restores its VM. Returns whether it could.
    pub(super) fn restore(&self) -> bool {
        self.script.restore(&self.snapshot)
    }

    /// As `restore`, and returns the VM.
    pub(super) fn restored(&self) -> Option<&Instance> {
        self.restore().then_some(&self.script)
    }
}

/// The checkpoints along one timeline, the oldest first.
#[derive(Clone, Default)]
pub struct Checkpoints {
    list: Vec<Rc<Checkpoint>>,
    /// The frames played since the last checkpoint, and the real time that they took.
    frames: u64,
    seconds: f64,
    /// The least that the Lua heap has held since then.
    least_bytes: Option<usize>,
    /// How long the last checkpoint took.
    cost_seconds: f64,
}

impl Checkpoints {
    /// Those that lie no later in the timeline than this offset.
    pub(super) fn until(&self, offset: usize) -> Checkpoints {
        let list = self.list.iter().take_while(|checkpoint| checkpoint.offset() <= offset).cloned().collect();
        Checkpoints { list, cost_seconds: self.cost_seconds, ..Checkpoints::default() }
    }

    /// For each checkpoint, the bytes that it keeps alive and that no later one does.
    pub(super) fn sizes(&self, budget: usize) -> Vec<usize> {
        let mut seen = SeenAllocations::default();
        let mut sizes = vec![0; self.list.len()];
        for (index, checkpoint) in self.list.iter().enumerate().rev() {
            let script = &checkpoint.script;
            let script_bytes = match self.list.get(index + 1) {
                None => script.spare_bytes(),
                Some(next) if Rc::ptr_eq(&next.script, script) => 0,
                Some(_) => (script.bytes() + script.spare_bytes()).max(budget / MAX_OLD_VMS),
            };
            sizes[index] = checkpoint.count_bytes(&mut seen) + script_bytes;
        }
        sizes
    }

    /// Counts more play, and returns whether a checkpoint is due. Play of no frames is the game's start.
    pub(super) fn count_play(&mut self, frames: u64, seconds: f64, lua_bytes: usize) -> bool {
        self.frames += frames;
        self.seconds += seconds;
        let least_bytes = self.least_bytes.unwrap_or(lua_bytes).min(lua_bytes);
        self.least_bytes = Some(least_bytes);
        let has_little_garbage = lua_bytes <= least_bytes + least_bytes / 4;
        let is_warming_up = self.list.last().is_some_and(|last| last.warmup_checkpoints > 0);
        let is_good_time = frames == 0 || has_little_garbage && self.frames >= AFTER_COLLECTION.frames;
        let is_overdue = is_warming_up || self.frames >= AT_LATEST.frames;
        is_good_time && self.has_played_for(&AFTER_COLLECTION) || is_overdue && self.has_played_for(&AT_LATEST)
    }

    fn has_played_for(&self, threshold: &Threshold) -> bool {
        self.seconds >= threshold.seconds.max(threshold.cost_multiple * self.cost_seconds)
    }

    /// Adds the newest checkpoint, and starts counting play again.
    pub(super) fn push(&mut self, mut checkpoint: Checkpoint, is_jit_cold: bool, cost_seconds: f64) {
        let still_to_take = self.list.last().map_or(0, |last| last.warmup_checkpoints.saturating_sub(1));
        checkpoint.warmup_checkpoints = if is_jit_cold { WARMUP_CHECKPOINTS } else { still_to_take };
        let mut list = std::mem::take(&mut self.list);
        list.push(checkpoint.into());
        *self = Checkpoints { list, cost_seconds, ..Checkpoints::default() };
    }

    /// The latest one from which a game can reach that step with the picture that it had.
    pub(super) fn leading_to(&self, steps: u64, timeline: &Timeline) -> Option<Rc<Checkpoint>> {
        let leads_there = |checkpoint: &&Rc<Checkpoint>| {
            let is_frame_next = checkpoint.position.as_ref().is_some_and(|position| timeline.is_frame_at(position));
            let needs_picture =
                checkpoint.steps() == steps || checkpoint.script.settings().reads_screen.get() && !is_frame_next;
            checkpoint.steps() <= steps && (checkpoint.has_picture() || !needs_picture)
        };
        self.list.iter().rfind(leads_there).cloned()
    }

    /// The first one that is past that step.
    pub(super) fn after(&self, steps: u64) -> Option<Rc<Checkpoint>> {
        self.list.iter().find(|checkpoint| checkpoint.steps() > steps).cloned()
    }

    /// Drops all but a few of those that are older than `recent` steps, and then more until the rest fit the budget.
    pub(super) fn prune(&mut self, recent: u64, budget: usize) {
        // What a dropped one shared now counts for an earlier one, so the sizes are taken again until none is dropped.
        loop {
            let steps: Vec<u64> = self.list.iter().map(|checkpoint| checkpoint.steps()).collect();
            // A checkpoint just after a hang saves a rewind from waiting for that hang again.
            let is_pinned = |index: usize| self.list[index].status.has_hung();
            let kept = indices_to_keep(&steps, &self.sizes(budget), is_pinned, recent, budget);
            if kept.len() == self.list.len() {
                return;
            }
            self.list = kept.into_iter().map(|index| self.list[index].clone()).collect();
        }
    }
}

/// Greedily drops the checkpoint whose loss leaves the smallest gap for its age.
fn indices_to_keep(
    steps: &[u64],
    sizes: &[usize],
    is_pinned: impl Fn(usize) -> bool,
    recent: u64,
    budget: usize,
) -> Vec<usize> {
    /// Before the recent time, a gap may be this share of its age.
    const MAX_RELATIVE_GAP: f64 = 0.5;
    /// Makes a needed checkpoint go only after all the others.
    const NEEDED_PENALTY: f64 = 1e6;
    let mut kept: Vec<usize> = (0..steps.len()).collect();
    let now = steps.last().copied().unwrap_or(0);
    loop {
        let loss = |at: usize| {
            let next = steps[kept[at + 1]];
            let gap = next - at.checked_sub(1).map_or(0, |before| steps[kept[before]]);
            let is_needed = now - next < recent || is_pinned(kept[at]);
            if is_needed { NEEDED_PENALTY + gap as f64 } else { gap as f64 / (now - next + 1) as f64 }
        };
        let least = (0..kept.len().saturating_sub(1)).map(|at| (at, loss(at))).min_by(|a, b| a.1.total_cmp(&b.1));
        let is_over_budget = kept.iter().map(|&index| sizes[index]).sum::<usize>() > budget;
        match least {
            Some((at, loss)) if is_over_budget || loss <= MAX_RELATIVE_GAP => {
                kept.remove(at);
            }
            None if is_over_budget => return Vec::new(),
            _ => return kept,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps that are left after half an hour with a checkpoint of one byte each second.
    fn left_with(budget: usize) -> Vec<u64> {
        let mut steps = Vec::new();
        for second in 1..=1800 {
            steps.push(60 * second);
            let kept = indices_to_keep(&steps, &vec![1; steps.len()], |index| steps[index] == 600, 3600, budget);
            steps = kept.into_iter().map(|index| steps[index]).collect();
        }
        steps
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

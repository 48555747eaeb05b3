//! How a game takes checkpoints and restores them. `runtime::checkpoints` decides when, and which to keep.

use super::Game;
use crate::{
    runtime::checkpoints::{Checkpoint, REWIND_SECONDS},
    script::{Fault, FaultKind},
};

/// Why a checkpoint is added to the game's list.
#[derive(Clone, Copy, PartialEq)]
pub enum CheckpointReason {
    /// Enough frames have been played.
    Due,
    /// The next frame may never come, so the screen is saved too.
    Stopped,
    /// A reload or a restart, which is slow to repeat and leaves the JIT cold.
    NewCode,
}

impl Game {
    /// Whether going back in time is quick. If not, it takes a simulation from the start.
    pub(crate) fn takes_checkpoints(&self) -> bool {
        self.script.supports_snapshots()
    }

    /// The bytes that all the checkpoints of a game may take.
    pub(crate) fn checkpoint_budget(&self) -> usize {
        self.settings().limits.memory_bytes()
    }

    pub(crate) fn checkpoint(&self, with_picture: bool) -> Option<Checkpoint> {
        Checkpoint::take(&self.script, &self.status, self.timeline.as_ref(), with_picture)
    }

    /// Goes back to a checkpoint, with the code that the game had then. Returns whether it could. A game that keeps a
    /// timeline can return only to its own past.
    pub(crate) fn restore_checkpoint(&mut self, checkpoint: &Checkpoint) -> bool {
        let is_silent = self.script.is_silent();
        if !checkpoint.restore() {
            return false;
        }
        self.script = checkpoint.script.clone();
        self.script.set_silent(is_silent);
        if !is_silent {
            self.script.resume_saving();
        }
        self.status.clone_from(&checkpoint.status);
        self.is_painted = checkpoint.has_picture();
        self.timeline = self.timeline.as_ref().zip(checkpoint.position.as_ref()).map(|(all, end)| all.until(end));
        self.checkpoints = self.checkpoints.take().map(|checkpoints| checkpoints.until(checkpoint.offset()));
        true
    }

    /// Lends the VM to work that restores other checkpoints in it, and restores the present afterwards. The work is
    /// given the checkpoint of the present, if the game can have one.
    pub(super) fn preserving_present<R>(&mut self, work: impl FnOnce(&Game, Option<&Checkpoint>) -> R) -> R {
        let present = self.checkpoint(true);
        let result = work(self, present.as_ref());
        self.restore_present(present.as_ref());
        result
    }

    /// Takes the VM back from a simulation.
    pub(super) fn restore_present(&mut self, present: Option<&Checkpoint>) {
        if present.is_some_and(|present| !present.restore()) {
            let message = "the game cannot return from another time; F5 or a save restarts";
            self.status.is_initialized = false;
            self.status.fault = Some(Fault::new(FaultKind::History, message));
        }
        self.script.set_silent(false);
        self.script.set_frame_options(self.frame_options);
    }

    /// Counts the frames that have been played since a time, and adds a checkpoint if one is due.
    pub(super) fn count_play(&mut self, frames: u64, since: f64) {
        let seconds = self.now() - since;
        let lua_bytes = self.lua_bytes();
        self.script.prepare_for_snapshot();
        let Some(checkpoints) = &mut self.checkpoints else { return };
        let is_due = checkpoints.count_play(frames, seconds, lua_bytes);
        if self.status.has_hung() || is_due && frames == 0 {
            self.add_checkpoint(CheckpointReason::Stopped);
        } else if is_due {
            self.add_checkpoint(CheckpointReason::Due);
        }
    }

    pub(super) fn add_checkpoint(&mut self, reason: CheckpointReason) {
        if self.checkpoints.is_none() || self.timeline.is_none() {
            return;
        }
        let wants_picture = reason == CheckpointReason::Stopped || self.status.has_hung();
        let start = self.now();
        let Some(checkpoint) = self.checkpoint(wants_picture && self.is_painted) else { return };
        let cost_seconds = self.now() - start;
        let budget = self.checkpoint_budget();
        let recent_steps = (REWIND_SECONDS * self.config().rate) as u64;
        if let Some(checkpoints) = &mut self.checkpoints {
            checkpoints.push(checkpoint, reason == CheckpointReason::NewCode, cost_seconds);
            checkpoints.prune(recent_steps, budget);
        }
    }
}

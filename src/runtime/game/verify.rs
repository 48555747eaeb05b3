//! Checks that a game comes out the same when it is simulated again: on every rewind, and with `--sync-test` on every
//! frame.
//!
//! How it works:
//! 1. Only a checkpoint and the present have a state to compare with. So a simulation goes on past the frame that is
//!    wanted, to the next of those, and the hashes of the two states are compared there.
//! 2. Each frame that is painted on the way is compared with the checksum in the timeline.
//! 3. A game with no checkpoints is simulated a second time from its start, up to the present.
//!
//! Limitations: a script that was stopped by a limit may have got further in one run than in another, so its state is
//! not compared. Native objects show only through what the script has read from them, and through the picture.

use std::collections::BTreeMap;

use super::{
    Game,
    resimulate::{Progress, history_fault},
};
use crate::{
    runtime::{checkpoints::Checkpoint, timeline::Position},
    script::{Fault, FrameOptions, Instance},
};

/// What `--sync-test` runs a frame again from.
pub enum Rollback {
    Checkpoint(Box<Checkpoint>),
    /// A second game that follows one with no checkpoints, and the position in the timeline that it has reached.
    Follower(Box<Game>, Position),
}

/// Names the first value that differs between two listings of a state.
fn first_difference(original: Vec<(String, String)>, simulated: Vec<(String, String)>) -> Option<String> {
    let mut remaining: BTreeMap<String, String> = simulated.into_iter().collect();
    for (path, value) in original {
        let other = remaining.remove(&path).unwrap_or_else(|| "nil".into());
        if other != value {
            return Some(format!("{path} was {value}, and is now {other}"));
        }
    }
    remaining.pop_first().map(|(path, value)| format!("{path} was nil, and is now {value}"))
}

impl Game {
    fn difference_fault(&self, what: String) -> Fault {
        history_fault(format!("simulated again, {what}{}", self.inspector().unrepeatable_calls()))
    }

    /// Fails unless this simulation has got that far, with every frame as it was recorded.
    pub(super) fn check_pictures(&self, steps: u64) -> Result<(), Fault> {
        let Some(step) = self.first_difference.or((self.steps() < steps).then_some(self.steps())) else {
            return Ok(());
        };
        Err(self.difference_fault(match self.fault() {
            Some(fault) => format!("the game fails at frame {step}: {}", fault.message),
            None => format!("the game comes out differently at frame {step}"),
        }))
    }

    /// Fails unless this simulation's state has the hash of the original's. `original` gives that state back, and is
    /// called only to say what differs.
    fn check_state<'a>(&self, hash: f64, original: impl FnOnce() -> Option<&'a Instance>) -> Result<(), Fault> {
        if self.script.state_hash()? == hash {
            return Ok(());
        }
        let simulated = self.script.state_listing();
        let detail = original().and_then(|original| first_difference(original.state_listing(), simulated));
        let detail = detail.map(|detail| format!(": {detail}")).unwrap_or_default();
        Err(self
            .difference_fault(format!("the game's variables come out differently by frame {}{detail}", self.steps())))
    }

    /// A simulation of the game as it was after that many steps. `present` is a checkpoint of the game as it is.
    pub(super) fn verified_past(
        &self,
        steps: u64,
        present: Option<&Checkpoint>,
        progress: Progress,
    ) -> Result<Game, Fault> {
        let (Some(present), Some(start)) = (present, self.checkpoint_before(steps)) else {
            return self.verified_past_from_start(steps, progress);
        };
        let next = self.checkpoints.as_ref().and_then(|checkpoints| checkpoints.after(steps));
        let end = next.as_deref().unwrap_or(present);
        let unavailable = || history_fault("a checkpoint cannot be restored");
        let hash = end.restored().ok_or_else(unavailable)?.state_hash()?;

        let mut past = self.simulation_from(&start, end.offset(), end.steps()).ok_or_else(unavailable)?;
        past.set_frame_options(self.frame_options);
        past.skip_to(steps, progress)?;
        past.check_pictures(steps)?;
        if !end.status.is_repeatable() {
            return Ok(past);
        }
        let target_checkpoint = past.checkpoint(true).ok_or_else(unavailable)?;
        let plain = Game::without_history(past.script.clone(), past.status.clone(), self.seeds);
        let mut rest = Game { replay: past.replay.clone(), hangs: self.hangs.clone(), ..plain };
        rest.set_frame_options(FrameOptions { skip_render: true, ..FrameOptions::default() });
        rest.play_to(end.steps(), progress)?;
        rest.check_pictures(end.steps())?;
        rest.check_state(hash, || end.restored())?;
        target_checkpoint.restored().ok_or_else(unavailable)?;
        Ok(past)
    }

    fn verified_past_from_start(&self, steps: u64, progress: Progress) -> Result<Game, Fault> {
        let mut past = self.simulation_before(steps, false)?;
        past.set_frame_options(self.frame_options);
        past.skip_to(steps, progress)?;
        past.check_pictures(steps)?;
        // A second run must agree with the first, and lead to the present.
        let mut second = self.simulation_before(steps, false)?;
        second.checkpoints = None;
        second.set_frame_options(FrameOptions { skip_render: true, ..FrameOptions::default() });
        for game in [&past, self] {
            if game.status.is_repeatable() && self.hangs.first().is_none_or(|&hang| hang > game.steps()) {
                second.play_to(game.steps(), progress)?;
                second.check_pictures(game.steps())?;
                second.check_state(game.script.state_hash()?, || Some(&game.script))?;
            }
        }
        Ok(past)
    }

    /// What the coming frame will be run again from, if the game is being tested for that.
    pub(super) fn prepare_sync_test(&mut self) -> Option<Rollback> {
        if !self.settings().is_sync_test || self.script.is_silent() {
            return None;
        }
        if let Some(checkpoint) = self.checkpoint(false) {
            return Some(Rollback::Checkpoint(checkpoint.into()));
        }
        self.follower.take().map(|follower| *follower).or_else(|| {
            let mut follower = self.simulation_before(self.steps(), false).ok()?;
            follower.play_to(self.steps(), &mut |_, _| true).ok()?;
            Some(Rollback::Follower(follower.into(), self.timeline.as_ref()?.end()))
        })
    }

    /// Runs the last frame again. The game is left as the first run made it.
    pub(super) fn run_sync_test(&mut self, rollback: Rollback) -> Result<(), Fault> {
        let Some(timeline) = self.timeline.as_ref().filter(|_| self.status.is_repeatable()) else { return Ok(()) };
        let end = timeline.end();
        let hash = self.script.state_hash()?;
        let checksum = self.checksum();
        let steps = self.steps();
        let present = self.checkpoint(true);
        let mut simulation = match rollback {
            Rollback::Checkpoint(before) if present.is_some() => match self.simulation_from(&before, end.offset, steps)
            {
                Some(simulation) => Game { checkpoints: None, ..simulation },
                None => return Ok(()),
            },
            Rollback::Checkpoint(_) => return Ok(()),
            Rollback::Follower(mut follower, position) => {
                let files = follower.files().held();
                follower.replay = Some(timeline.playback(self.seeds, &position, end.offset, 1, files));
                follower.play_edits();
                *follower
            }
        };
        let original = || present.as_ref().map_or(Some(&*self.script), Checkpoint::restored);
        let outcome = simulation.play_to(steps, &mut |_, _| true).and_then(|()| {
            let has_same_picture = simulation.checksum() == checksum;
            simulation.check_state(hash, original)?;
            if !has_same_picture {
                simulation.first_difference = Some(steps);
            }
            simulation.check_pictures(steps)
        });
        match &present {
            Some(present) => self.restore_present(Some(present)),
            None => self.follower = Some(Rollback::Follower(simulation.into(), end).into()),
        }
        outcome
    }
}

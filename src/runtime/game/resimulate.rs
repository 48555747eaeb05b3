//! Playing a game's timeline again, in silence: to an earlier frame, on new code, or on into a future that is only tried.
//!
//! The game that does so is a twin. If it starts from a checkpoint it borrows the game's own VM, which is put back
//! afterwards.

use std::ops::RangeInclusive;

use super::{Checkpoint, Game};
use crate::{
    core::{
        input::Input,
        storage::{Files, Versions},
    },
    runtime::{
        launch::Launch,
        timeline::{Entry, Playback},
    },
    script::{Fault, FaultKind, Manner},
};

/// Is told the steps done and the steps in all, and returns whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> bool;

pub(super) fn history_fault(message: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::History, message)
}

impl Game {
    /// Goes back to how the game was after that many steps, and keeps today's code. A replay goes on from there.
    /// If the past does not come out as it was, or on any other failure, the game is untouched.
    pub(crate) fn rewind_to(&mut self, steps: u64, progress: Progress) -> Result<(), Fault> {
        let steps = steps.min(self.steps());
        let files = self.files().held();
        self.close_files();
        let present = self.checkpoint(true);
        let past = self.verified_past(steps, present.as_ref(), progress).and_then(|mut past| {
            let then = past.files().held();
            let edits: Versions = files.into_iter().filter(|(name, now)| then.get(name) != Some(now)).collect();
            if !edits.is_empty() {
                past.reload(&edits)?;
            }
            Ok(past)
        });
        let past = past.inspect_err(|_| self.come_back(present.as_ref()))?;
        let recording = self.recording.take().filter(|_| self.is_replaying());
        *self = past.into_live(self.manner);
        self.replay = recording.clone().map(|recording| recording.after(self.steps()));
        self.recording = recording;
        Ok(())
    }

    /// Shows `look` the game as it was after each of these steps, which are run in that manner.
    pub(crate) fn review(
        &mut self,
        steps: RangeInclusive<u64>,
        manner: Manner,
        progress: Progress,
        look: &mut dyn FnMut(&Game),
    ) -> Result<(), Fault> {
        let present = self.checkpoint(true);
        let outcome = self.twin_before(*steps.start(), present.is_some()).and_then(|mut twin| {
            twin.checkpoints = None;
            twin.set_manner(manner);
            twin.skip_to(*steps.start(), progress)?;
            for step in steps {
                twin.play_to(step, progress)?;
                look(&twin);
            }
            Ok(())
        });
        self.come_back(present.as_ref());
        outcome
    }

    /// Shows `look` each frame that these inputs would lead to, unpainted, for as long as it returns true. Returns the
    /// error that they would end in.
    pub(crate) fn foresee(
        &mut self,
        inputs: &mut dyn Iterator<Item = &Input>,
        progress: Progress,
        look: &mut dyn FnMut(&Game) -> bool,
    ) -> Result<(), Fault> {
        /// A frame that takes longer than this many seconds ends the future.
        const PATIENCE: f64 = 0.5;
        /// What the JIT compiles for a future is lost with it, so it is off unless that takes this many seconds.
        const WORTH_COMPILING: f64 = 0.05;
        let present = self.checkpoint(true);
        let mut twin = Game::bare(self.script.clone(), self.standing.clone(), self.seeds);
        if present.is_none() {
            twin = self.twin_before(self.steps(), false)?;
            twin.skip_to(self.steps(), progress)?;
        }
        twin.script.set_silent(true);
        twin.set_manner(Manner { is_unseen: true, is_probing: false, patience: Some(PATIENCE) });
        twin.script.set_compiling(false);
        let mut compiles_at = Some(self.now() + WORTH_COMPILING);
        while twin.exit_code().is_none() && inputs.next().is_some_and(|input| twin.step(input).is_ok()) && look(&twin) {
            if compiles_at.take_if(|time| self.now() > *time).is_some() {
                twin.script.set_compiling(true);
            }
        }
        self.come_back(present.as_ref());
        twin.check()
    }

    /// Takes the VM back from a twin.
    pub(super) fn come_back(&mut self, present: Option<&Checkpoint>) {
        if present.is_some_and(|present| !present.restore()) {
            self.standing.is_initialized = false;
            self.standing.fault =
                Some(history_fault("the game cannot return from another time; F5 or a save restarts"));
        }
        self.script.set_silent(false);
        self.script.set_manner(self.manner);
    }

    pub(super) fn checkpoint_before(&self, steps: u64) -> Option<std::rc::Rc<Checkpoint>> {
        self.checkpoints.as_ref()?.leading_to(steps, self.timeline.as_ref()?)
    }

    /// A twin that has yet to pass that step, with the rest of the timeline to play.
    pub(super) fn twin_before(&self, steps: u64, may_borrow: bool) -> Result<Game, Fault> {
        let end = self.timeline_bytes()?.len();
        let start = self.checkpoint_before(steps).filter(|_| may_borrow);
        match start.and_then(|start| self.twin_from(&start, end, self.steps())) {
            Some(twin) => Ok(twin),
            None => {
                let files = self.files().at_start();
                self.start_silently(files, self.playback()?)
            }
        }
    }

    /// A twin at a checkpoint, with the timeline to play up to an offset, which is at that step.
    pub(super) fn twin_from(&self, checkpoint: &Checkpoint, end: usize, steps: u64) -> Option<Game> {
        let timeline = self.timeline.as_ref()?;
        let place = checkpoint.place.as_ref()?;
        checkpoint.restore().then_some(())?;
        let mut twin = Game {
            keeps_history: true,
            timeline: Some(timeline.until(place)),
            checkpoints: self.checkpoints.as_ref().map(|checkpoints| checkpoints.until(place.offset)),
            hangs: self.hangs.clone(),
            ..Game::bare(checkpoint.script.clone(), checkpoint.standing.clone(), self.seeds)
        };
        let files = twin.files().held();
        twin.replay = Some(timeline.playback(self.seeds, place, end, steps - checkpoint.steps(), files));
        twin.script.set_silent(true);
        twin.is_painted = checkpoint.has_picture();
        twin.set_manner(Manner::default());
        twin.play_edits();
        Some(twin)
    }

    /// The input of each frame after that step.
    pub(crate) fn inputs_after(&self, steps: u64) -> Vec<Input> {
        let Ok(mut playback) = self.playback().map(|playback| playback.after(steps)) else { return Vec::new() };
        let input_of = |entry| if let Entry::Frame(events, _) = entry { Some(Input { events }) } else { None };
        std::iter::from_fn(|| playback.next_entry()).filter_map(input_of).collect()
    }

    /// Plays the inputs so far on the changed files. On failure the game is untouched.
    pub(crate) fn replay_on(&mut self, changes: &Versions, progress: Progress) -> Result<(), Fault> {
        let mut replay = self.playback()?;
        replay.plays_edits = false;
        let mut fresh = self.start_silently(self.files().afresh(changes), replay)?;
        fresh.hangs.clear();
        fresh.set_manner(self.manner);
        // Each frame is painted, since the new timeline needs its checksum.
        fresh.play_to(self.steps(), progress)?;
        self.adopt_files_of(&fresh);
        fresh.check()?;
        self.close_files();
        *self = fresh.into_live(self.manner);
        Ok(())
    }

    pub(super) fn playback(&self) -> Result<Playback, Fault> {
        Playback::new(self.timeline_bytes()?).map_err(history_fault)
    }

    fn start_silently(&self, files: Files, replay: Playback) -> Result<Game, Fault> {
        let launch = self.relaunch(files, self.script.state().store.at_start());
        let mut twin = Game::start_without_edits(Launch { is_silent: true, replay: Some(replay), ..launch })?;
        twin.hangs.clone_from(&self.hangs);
        twin.play_edits();
        Ok(twin)
    }

    /// As `play_to`, but only the last frame is painted, or probed.
    pub(super) fn skip_to(&mut self, steps: u64, progress: Progress) -> Result<(), Fault> {
        let manner = self.manner;
        self.set_manner(Manner { is_unseen: true, is_probing: false, ..manner });
        self.play_to(steps.saturating_sub(1), progress)?;
        self.set_manner(manner);
        self.play_to(steps, progress)
    }

    /// Plays the replay up to that step, or until the game fails or quits.
    pub(super) fn play_to(&mut self, steps: u64, progress: Progress) -> Result<(), Fault> {
        let goes_on = |game: &Game| game.steps() < steps && game.is_replaying() && game.exit_code().is_none();
        while goes_on(self) && self.step(&Input::default()).is_ok() {
            if !progress(self.steps(), steps) {
                return Err(Fault::new(FaultKind::Interrupted, "cancelled"));
            }
        }
        Ok(())
    }

    /// Makes a twin the game that is played.
    fn into_live(mut self, manner: Manner) -> Game {
        self.script.set_silent(false);
        self.script.resume_saving();
        self.set_manner(manner);
        self.standing.exit = None;
        self.hangs.split_off(&(self.steps() + 1));
        Game { recording: None, replay: None, first_difference: None, ..self }
    }
}

//! Playing a game's timeline again, in silence: to an earlier frame, or on new code.

use super::Game;
use crate::{
    input::Input,
    runtime::{launch::Launch, timeline::Playback},
    script::{Fault, FaultKind, Suspects},
    storage::{Files, Versions},
};

/// Is told the steps done and the steps in all, and returns whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> bool;

impl Game {
    /// Goes back to how the game was after that many steps, and keeps today's code. A replay goes on from there.
    /// If the past does not come out as it was, or on any other failure, the game is untouched.
    pub(crate) fn rewind_to(&mut self, steps: u64, progress: Progress) -> Result<(), Fault> {
        let mut past = self.checked_past(steps.min(self.steps), progress)?;
        let then = past.files().held();
        let edits: Versions =
            self.files().held().into_iter().filter(|(name, now)| then.get(name) != Some(now)).collect();
        if !edits.is_empty() {
            past.reload(&edits)?;
        }
        let recording = self.recording.take().filter(|_| self.is_replaying());
        self.close_files();
        *self = past.into_live();
        self.replay = recording.clone().map(|recording| recording.after(self.steps));
        self.recording = recording;
        Ok(())
    }

    /// The game as it was after that many steps.
    fn checked_past(&self, steps: u64, progress: Progress) -> Result<Game, Fault> {
        let suspects = self.script.suspects();
        let mut past = self.simulate_start()?;
        past.play_to(steps, progress)?;
        past.check_pictures(steps, &suspects)?;
        // A frame that failed may have been stopped at any point, so its state proves nothing.
        if !suspects.are_serious || past.fault.is_some() {
            return Ok(past);
        }

        // Pictures do not show everything. A second run must agree with the first, and lead to the present.
        let mut witness = self.simulate_start()?;
        for (game, steps) in [(&past, steps), (self, self.steps)] {
            if game.fault.is_none() {
                witness.play_to(steps, progress)?;
                witness.check_pictures(steps, &suspects)?;
                if witness.script.state_digest()? != game.script.state_digest()? {
                    let problem = "simulated again, the game's variables come out differently by frame";
                    return Err(Fault::new(FaultKind::History, format!("{problem} {steps}{suspects}")));
                }
            }
        }
        Ok(past)
    }

    /// A silent twin of this game at its start, with all its timeline to play.
    fn simulate_start(&self) -> Result<Game, Fault> {
        self.start_silently(self.files().at_start(), self.playback()?)
    }

    /// Fails unless the simulation has got this far with every frame as it was recorded.
    fn check_pictures(&self, steps: u64, suspects: &Suspects) -> Result<(), Fault> {
        let Some(step) = self.first_difference.or((self.steps < steps).then_some(self.steps)) else { return Ok(()) };
        Err(Fault::new(
            FaultKind::History,
            match &self.fault {
                Some(fault) => format!("simulated again, the game fails at frame {step}: {}{suspects}", fault.message),
                None => format!("simulated again, the game comes out differently at frame {step}{suspects}"),
            },
        ))
    }

    /// Plays the inputs so far on the changed files. On failure the game is untouched.
    pub(crate) fn replay_on(&mut self, changes: &Versions, progress: Progress) -> Result<(), Fault> {
        let mut replay = self.playback()?;
        replay.plays_edits = false;
        let mut fresh = self.start_silently(self.files().afresh(changes), replay)?;
        fresh.play_to(self.steps, progress)?;
        self.adopt_files_of(&fresh);
        fresh.check()?;
        self.close_files();
        *self = fresh.into_live();
        Ok(())
    }

    fn playback(&self) -> Result<Playback, Fault> {
        Playback::new(self.timeline_bytes()?).map_err(|why| Fault::new(FaultKind::History, why))
    }

    fn start_silently(&self, files: Files, replay: Playback) -> Result<Game, Fault> {
        let launch = self.relaunch(files, self.script.state().store.at_start());
        Game::start(Launch { is_silent: true, replay: Some(replay), ..launch })
    }

    /// Plays the replay up to that step, or until the game fails or quits.
    fn play_to(&mut self, steps: u64, progress: Progress) -> Result<(), Fault> {
        while self.steps < steps && self.is_replaying() && self.exit.is_none() && self.step(&Input::default()).is_ok() {
            if !progress(self.steps, steps) {
                return Err(Fault::new(FaultKind::Interrupted, "cancelled"));
            }
        }
        Ok(())
    }

    /// Makes a silent simulation the game that is played.
    fn into_live(self) -> Game {
        self.script.end_silence();
        Game { recording: None, replay: None, exit: None, first_difference: None, ..self }
    }
}

//! Playing a game's timeline again, in silence: to an earlier frame, or on new code.

use super::{Game, Launch, Playback, timeline::END};
use crate::{
    input::Input,
    script::{Fault, Setup},
    storage::Versions,
};

/// Is told the steps done and the steps in all, and returns whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> bool;

impl Game {
    /// Goes back to how the game was after that many steps, and keeps today's code. A replay goes on from there.
    /// On failure it is untouched.
    pub(crate) fn rewind_to(&mut self, steps: u64, progress: Progress) -> Result<(), Fault> {
        let setup = Setup { files: self.launch.setup.files.at_start(), ..self.launch.setup.clone() };
        let mut replay = self.playback()?;
        replay.frames_left = steps.min(self.steps);
        let mut past = Game::simulate(Launch { setup, ..self.launch.clone() }, replay, progress)?;
        let then = past.held_files();
        let edits: Versions = self.held_files().into_iter().filter(|(name, now)| then.get(name) != Some(now)).collect();
        if !edits.is_empty() {
            past.reload(&edits)?;
        }
        let recording = self.launch.replay.take().filter(|_| self.is_replaying());
        *self = past.aloud();
        self.replay = recording.clone().map(|recording| recording.after(self.steps));
        self.launch.replay = recording;
        Ok(())
    }

    /// Plays the inputs so far on the changed files. On failure the game is untouched.
    pub(crate) fn replay_on(&mut self, changes: &Versions, progress: Progress) -> Result<(), Fault> {
        let mut replay = self.playback()?;
        replay.plays_edits = false;
        let fresh = Game::simulate(self.launch_with(changes), replay, progress)?;
        self.adopt_files_of(&fresh);
        fresh.check()?;
        *self = fresh.aloud();
        Ok(())
    }

    fn playback(&self) -> Result<Playback, Fault> {
        Playback::new(self.timeline_bytes().map_err(Fault::plain)?).map_err(Fault::plain)
    }

    pub(crate) fn timeline_bytes(&self) -> Result<&[u8], &'static str> {
        let timeline =
            self.timeline.as_ref().ok_or("this run's history grew too large to keep; a restart begins anew")?;
        Ok(&timeline.bytes)
    }

    pub(crate) fn recording(&self) -> Result<Vec<u8>, &'static str> {
        Ok([self.timeline_bytes()?, &[END]].concat())
    }

    fn simulate(mut launch: Launch, replay: Playback, progress: Progress) -> Result<Game, Fault> {
        let total = replay.frames_left;
        launch.setup.quiet = true;
        let mut game = Game::start(Launch { replay: Some(replay), ..launch })?;
        while game.is_replaying() && game.exit.is_none() && game.step(&Input::default()).is_ok() {
            if !progress(game.steps, total) {
                return Err(Fault::plain("cancelled"));
            }
        }
        Ok(game)
    }

    fn aloud(mut self) -> Game {
        (self.replay, self.exit, self.first_difference, self.launch.setup.quiet) = (None, None, None, false);
        self.launch.replay = None;
        self.host_mut().setup.quiet = false;
        self
    }
}

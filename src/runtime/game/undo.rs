//! Undoes a frame that failed, so that a fix never finds half a frame's changes.
//!
//! The game is simulated up to the frame before, from a checkpoint or else from its start. Unlike a rewind, this does
//! not compare variables. A game that reads the real clock may come out a little differently, and that is still a whole
//! state. With no checkpoint the difference could be of any size, so there the pictures have to agree.

use super::{Game, Reloaded, resimulate::Progress};
use crate::{
    core::storage::FileContents,
    runtime::{checkpoints::Checkpoint, timeline::Entry},
    script::{Fault, FaultKind},
};

impl Game {
    /// A simulation of the game as it was just before its last frame.
    fn before_last_frame(&self, present: Option<&Checkpoint>, progress: Progress) -> Result<Game, Fault> {
        let steps = self.steps() - 1;
        let mut past = self.simulation_before(steps, present.is_some())?;
        past.set_frame_options(self.frame_options);
        past.skip_to(steps, progress)?;
        if present.is_some() && past.fault().is_none() {
            past.first_difference = None;
        }
        past.check_pictures(steps)?;
        past.check()?;
        Ok(past)
    }

    /// Undoes the failed frame, and applies edited files to what is left. If the edit is refused, the game is
    /// untouched. If the frame cannot be undone, the edit is applied all the same, with a notice.
    pub(super) fn undo_and_patch(&mut self, changes: &FileContents, progress: Progress) -> Result<Reloaded, Fault> {
        self.close_files();
        let present = self.checkpoint(true);
        let mut past = match self.before_last_frame(present.as_ref(), progress) {
            Ok(past) => past,
            Err(fault) => {
                self.restore_present(present.as_ref());
                if fault.kind() == FaultKind::Interrupted {
                    return Err(fault);
                }
                let reloaded = self.patch(changes)?;
                self.script.notify(&format!("the frame that failed could not be undone: {}", fault.message));
                return Ok(reloaded);
            }
        };
        past.script.set_silent(false);
        match past.patch(changes) {
            Ok(reloaded) => {
                let init_changed = matches!(reloaded, Reloaded::Patched { init_changed: true, .. });
                self.continue_from(past);
                Ok(Reloaded::Patched { init_changed, undid_frame: true })
            }
            Err(fault) => {
                self.restore_present(present.as_ref());
                self.watch_files_of(&past);
                Err(fault)
            }
        }
    }

    /// Undoes the failed frame, and returns the lines of the console that were run after it. On failure the game is
    /// untouched.
    pub(crate) fn undo_failed_frame(&mut self, progress: Progress) -> Result<Vec<Vec<u8>>, Fault> {
        let mut rest = self.playback()?.after(self.steps() - 1);
        let line_of = |entry| if let Entry::ConsoleLine(line) = entry { Some(line) } else { None };
        let lines = std::iter::from_fn(|| rest.next_entry()).filter_map(line_of).collect();

        self.close_files();
        let present = self.checkpoint(true);
        let past = self.before_last_frame(present.as_ref(), progress);
        let past = past.inspect_err(|_| self.restore_present(present.as_ref()))?;
        self.continue_from(past);
        Ok(lines)
    }
}

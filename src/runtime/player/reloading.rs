//! What an edit does to a running game.

use super::{FrontEnd, Player, ReloadMode};
use crate::{
    core::storage::Versions,
    runtime::game::{Checkpoint, Reloaded},
    script::Fault,
};

impl Player {
    pub(super) fn take_edits(&mut self, changes: Versions, front: &mut dyn FrontEnd) {
        let held = self.game.files().held();
        self.unapplied.extend(changes);
        self.unapplied.retain(|name, contents| held.get(name) != Some(contents));
        if self.unapplied.is_empty() {
            self.failed_reload = None;
            return;
        }
        self.reload(self.options.reload_mode, front);
    }

    pub(super) fn replay(&mut self, front: &mut dyn FrontEnd) {
        self.reload(ReloadMode::Replay, front);
    }

    /// Where a paused game stands, for `take_back_edits`.
    pub fn bookmark(&self) -> Option<Checkpoint> {
        let can_undo = self.is_paused && self.options.reload_mode == ReloadMode::Patch && self.unapplied.is_empty();
        can_undo.then(|| self.game.checkpoint(true)).flatten()
    }

    /// Undoes the reloads since a bookmark, with no trace in the timeline. Nothing else may have happened since.
    pub fn take_back_edits(&mut self, bookmark: &Checkpoint) {
        self.game.return_to(bookmark);
        self.revision += 1;
    }

    fn reload(&mut self, mode: ReloadMode, front: &mut dyn FrontEnd) {
        let names = self.unapplied.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let outcome = match mode {
            ReloadMode::Patch => self.game.reload(&self.unapplied),
            ReloadMode::Restart => self.game.restart(&self.unapplied),
            ReloadMode::Replay => {
                let view = self.view();
                self.game.replay_on(&self.unapplied, &mut front.progress(view)).map(|()| Reloaded::Restarted)
            }
        };
        let notice = match outcome {
            Ok(Reloaded::Patched { init_changed, has_old_task }) => {
                let init = if init_changed { "; init has changed, and F5 restarts" } else { "" };
                let task = if has_old_task { "; a task that is running keeps its old code" } else { "" };
                format!("reloaded {names}{init}{task}")
            }
            Ok(Reloaded::Restarted) if names.is_empty() => "replayed from the start".into(),
            Ok(Reloaded::Restarted) if mode == ReloadMode::Replay => format!("replayed on the new {names}"),
            Ok(Reloaded::Restarted) => format!("restarted with the new {names}"),
            _ => format!("reloaded {names}"),
        };
        self.conclude(outcome, notice, front);
    }

    pub(super) fn restart(&mut self, front: &mut dyn FrontEnd) {
        let outcome = self.game.restart(&self.unapplied);
        self.conclude(outcome, "restarted".into(), front);
    }

    fn conclude(&mut self, outcome: Result<Reloaded, Fault>, notice: String, front: &mut dyn FrontEnd) {
        if let Ok(reloaded) = outcome {
            self.unapplied.clear();
            self.revision += 1;
            if reloaded == Reloaded::Restarted {
                self.past = Default::default();
                self.future.take_if(|_| self.game.steps() == 0);
                self.begin_timeline(front);
            }
            if self.is_paused && !self.is_rewinding() {
                self.show_new_code(reloaded, front);
            }
        }
        self.failed_reload = outcome.err();
        self.notice = None;
        match self.failed_reload.as_ref().or(self.game.fault()) {
            Some(fault) => self.game.settings().machine.tell(&fault.to_string()),
            None => self.notify(notice),
        }
    }

    /// Gives a paused game a picture made by its new code.
    fn show_new_code(&mut self, reloaded: Reloaded, front: &mut dyn FrontEnd) {
        if reloaded != Reloaded::Restarted {
            self.game.redraw();
            self.keep_frame(0.0);
        } else if self.game.steps() == 0 && self.game.fault().is_none() {
            self.step(front);
        }
    }
}

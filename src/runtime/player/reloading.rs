//! Applies edits to a running game in the player's reload mode, and tells the user what happened. An edit that fails is
//! kept, and is tried again with the next one.

use super::{FrontEnd, Player, ReloadMode, mode::Mode};
use crate::{
    core::storage::FileContents,
    runtime::{checkpoints::Checkpoint, game::Reloaded},
    script::Fault,
};

impl Player {
    pub(super) fn apply_edits(&mut self, changes: FileContents, front: &mut dyn FrontEnd) {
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

    /// A checkpoint of a paused game, for `undo_edits`.
    pub fn undo_point(&self) -> Option<Checkpoint> {
        let can_undo =
            self.mode.is_paused() && self.options.reload_mode == ReloadMode::Patch && self.unapplied.is_empty();
        can_undo.then(|| self.game.checkpoint(true)).flatten()
    }

    /// Undoes the reloads since a bookmark, with no trace in the timeline. Nothing else may have happened since.
    pub fn undo_edits(&mut self, undo_point: &Checkpoint) {
        self.game.restore_checkpoint(undo_point);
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
        self.finish_reload(outcome, notice, front);
    }

    pub(super) fn restart(&mut self, front: &mut dyn FrontEnd) {
        let outcome = self.game.restart(&self.unapplied);
        self.finish_reload(outcome, "restarted".into(), front);
    }

    fn finish_reload(&mut self, outcome: Result<Reloaded, Fault>, notice: String, front: &mut dyn FrontEnd) {
        if let Ok(reloaded) = outcome {
            self.unapplied.clear();
            self.revision += 1;
            if reloaded == Reloaded::Restarted {
                self.past_pictures = Default::default();
                self.mode.stop_rewinding();
                if self.mode.is_paused() && self.game.steps() == 0 {
                    self.mode = Mode::Paused;
                }
                self.begin_timeline(front);
            }
            if self.mode.is_paused() {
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

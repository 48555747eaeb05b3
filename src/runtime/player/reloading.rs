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

    /// Undoes the reloads since an undo point, with no trace in the timeline. Nothing else may have happened since.
    pub fn undo_edits(&mut self, undo_point: &Checkpoint) {
        self.game.restore_checkpoint(undo_point);
        self.revision += 1;
    }

    fn reload(&mut self, mode: ReloadMode, front: &mut dyn FrontEnd) {
        let view = self.view();
        let outcome = match mode {
            ReloadMode::Patch => self.game.reload(&self.unapplied, &mut front.progress(view)),
            ReloadMode::Restart => self.game.restart(&self.unapplied),
            ReloadMode::Replay => {
                self.game.replay_on(&self.unapplied, &mut front.progress(view)).map(|()| Reloaded::Restarted)
            }
        };
        let names = self.unapplied.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let notice = match mode {
            ReloadMode::Replay if names.is_empty() => "replayed from the start".into(),
            ReloadMode::Replay => format!("replayed on the new {names}"),
            _ => outcome.as_ref().map(|reloaded| reloaded.notice(&self.unapplied)).unwrap_or_default(),
        };
        self.finish_reload(outcome, notice, front);
    }

    /// F6 on the error screen: goes on from before the frame that failed, with any repairs from the console.
    pub(super) fn retry_failed_frame(&mut self, front: &mut dyn FrontEnd) {
        let view = self.view();
        let outcome = self.game.undo_failed_frame(&mut front.progress(view));
        match outcome {
            Ok(lines) => {
                for line in lines {
                    _ = self.game.run_line(&line);
                }
                self.past_pictures.forget_after(self.game.steps());
                self.begin_timeline(front);
                self.resume();
            }
            Err(fault) => self.announce(format!("cannot undo the frame that failed: {fault}")),
        }
    }

    pub(super) fn restart(&mut self, front: &mut dyn FrontEnd) {
        let outcome = self.game.restart(&self.unapplied);
        if outcome.is_ok() && matches!(self.mode, Mode::Rewound { .. }) {
            self.mode = Mode::Playing;
        }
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
            } else if matches!(reloaded, Reloaded::Patched { undid_frame: true, .. }) {
                self.past_pictures.forget_after(self.game.steps());
                self.mode.stop_rewinding();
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
        self.show_edit_notices();
    }

    /// Shows what the game has to say of edits that have not taken effect, for long enough to read.
    pub(super) fn show_edit_notices(&mut self) {
        const SECONDS: f64 = 8.0;
        let notices = self.game.take_notices();
        if !notices.is_empty() {
            let text = notices.join("\n");
            self.game.settings().machine.tell(&text);
            self.notice = Some((text, self.now() + SECONDS));
            self.has_new_view = true;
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

//! What a save does to a running game.

use super::session::Session;
use crate::{runtime::Saved, script::Fault, storage::Versions};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum OnSave {
    /// Go on from where the game is, with the new code
    Patch,
    /// Start afresh
    Restart,
    /// Play the inputs so far on the new code
    Replay,
}

impl Session {
    pub(super) fn take_save(&mut self, changes: Versions) {
        let held = self.game.held_files();
        self.unapplied.extend(changes);
        self.unapplied.retain(|name, contents| held.get(name) != Some(contents));
        if self.unapplied.is_empty() {
            self.failed_save = None;
            return;
        }
        let names = self.unapplied.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let outcome = match self.options.on_save {
            OnSave::Patch => self.game.reload(&self.unapplied),
            OnSave::Restart => self.game.restart(&self.unapplied),
            OnSave::Replay => {
                let view = self.view();
                self.game.replay_on(&self.unapplied, &mut self.link.progress(view)).map(|()| Saved::Restarted)
            }
        };
        let notice = match outcome {
            Ok(Saved::Patched { init_changed: true }) => format!("reloaded {names}; init has changed, and F5 restarts"),
            Ok(Saved::Restarted) if self.options.on_save == OnSave::Replay => format!("replayed on the new {names}"),
            Ok(Saved::Restarted) => format!("restarted with the new {names}"),
            _ => format!("reloaded {names}"),
        };
        self.conclude(outcome, notice);
    }

    pub(super) fn restart(&mut self) {
        let outcome = self.game.restart(&self.unapplied);
        self.conclude(outcome, "restarted".into());
    }

    /// Gives a paused game a picture made by its new code.
    fn show_new_code(&mut self, is_patched: bool) {
        if is_patched {
            self.game.redraw();
            self.tools.observe(&self.game);
        } else if self.game.steps == 0 && self.game.fault.is_none() {
            self.step();
        }
    }

    fn conclude(&mut self, outcome: Result<Saved, Fault>, notice: String) {
        if outcome.as_ref().is_ok_and(|saved| *saved == Saved::Restarted) {
            self.tools.forget_frames();
            self.begin_timeline();
        }
        if outcome.is_ok() && self.tools.is_paused() {
            self.show_new_code(outcome.as_ref().is_ok_and(|saved| *saved != Saved::Restarted));
        }
        (self.failed_save, self.notice) = (outcome.err(), None);
        if self.failed_save.is_none() {
            self.unapplied.clear();
        }
        match self.failed_save.as_ref().or(self.game.fault.as_ref()) {
            Some(fault) => crate::terminal::tell(fault),
            None => self.notify(notice),
        }
    }
}

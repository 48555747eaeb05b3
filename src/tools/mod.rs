//! The tools for looking inside a game: picking, paths through time, the tuner, and all that is drawn over the picture.
//! They work on a `Player`, and know no window. Depends on `runtime`.

mod layout;
mod literals;
mod overlay;
mod picker;
mod scene;
#[cfg(test)]
pub mod tests;
mod tuner;

use glam::DVec2;
pub use layout::Letterbox;
pub use overlay::Overlay;
use picker::Picker;
pub use scene::Scene;
use tuner::Tuner;

use crate::{
    core::input::{Event, names},
    runtime::player::{Command, FrontEnd, Player, Tool},
};

/// A player with its tools. A front end hands commands to this, and shows its `Scene`.
pub struct Workbench {
    pub player: Player,
    picker: Picker,
    /// While its list is shown.
    tuner: Option<Tuner>,
    /// In the window's pixels.
    pointer: DVec2,
    letterbox: Letterbox,
    /// Whether a tool has taken the click that is under way.
    has_captured_click: bool,
    shown: Option<Scene>,
}

impl Workbench {
    pub fn new(player: Player) -> Workbench {
        Workbench {
            player,
            picker: Picker::default(),
            tuner: None,
            pointer: DVec2::NEG_ONE,
            letterbox: Letterbox::default(),
            has_captured_click: false,
            shown: None,
        }
    }

    /// Shows the list of numbers, or hides it.
    pub fn toggle_tuner(&mut self, front: &mut dyn FrontEnd) {
        match self.tuner.take() {
            Some(mut tuner) => tuner.end_drag(&mut self.player, front),
            None => self.tuner = Some(Tuner::default()),
        }
        self.player.invalidate_view();
    }

    pub fn move_pointer(&mut self, pointer: DVec2, letterbox: Letterbox) {
        self.pointer = pointer;
        self.letterbox = letterbox;
        if let Some(tuner) = &mut self.tuner {
            tuner.move_pointer(pointer, &letterbox);
            self.player.invalidate_view();
        }
    }

    /// Passes a command on to the player, unless it is for a tool.
    pub fn handle(&mut self, mut command: Command, front: &mut dyn FrontEnd) {
        let is_taken = match &mut command {
            &mut Command::Event(Event::Button(button, is_down)) if Some(button) == names::key("mouse_left") => {
                self.click(is_down, front)
            }
            &mut Command::Event(Event::Wheel(notches)) => {
                self.tuner.as_mut().is_some_and(|tuner| tuner.scroll(notches, self.pointer, &self.letterbox))
            }
            Command::Edited(changes) => {
                if let Some(tuner) = &mut self.tuner {
                    tuner.note_edits(changes);
                }
                false
            }
            Command::Tool(Tool::Rewind { is_held: true } | Tool::Replay) => {
                self.picker.prepare_for_time_change(self.player.game());
                false
            }
            Command::Tool(Tool::Rewind { is_held: false }) => {
                self.picker.follow_rewind(&mut self.player, front);
                false
            }
            _ => false,
        };
        if is_taken { self.player.invalidate_view() } else { self.player.handle(command, front) }
    }

    /// Returns whether a tool has taken the click.
    fn click(&mut self, is_down: bool, front: &mut dyn FrontEnd) -> bool {
        if !is_down {
            if let Some(tuner) = &mut self.tuner {
                tuner.end_drag(&mut self.player, front);
            }
            return std::mem::take(&mut self.has_captured_click);
        }
        self.has_captured_click =
            self.tuner.as_mut().is_some_and(|tuner| tuner.begin_drag(self.pointer, &self.letterbox));
        if !self.has_captured_click && self.player.shows_hitboxes() {
            let pixel = DVec2::from(self.letterbox.to_game(self.pointer.x, self.pointer.y));
            self.picker.pick(self.player.game(), pixel + 0.5);
            self.has_captured_click = true;
        }
        self.has_captured_click
    }

    /// For when the window has shown something else.
    pub fn force_present(&mut self) {
        self.shown = None;
        self.player.invalidate_view();
    }

    /// Brings the tools up to date, and offers the scene to `show` if it has changed. `show` returns whether it took
    /// it.
    pub fn present(&mut self, front: &mut dyn FrontEnd, show: impl FnOnce(Scene) -> bool) {
        if let Some(tuner) = &mut self.tuner {
            tuner.update(&mut self.player, front);
        }
        self.picker.update(&mut self.player, front);
        let is_now = !self.player.is_rewinding();
        self.player.present(|game, view| {
            let scene = Scene {
                view,
                watches: if is_now { game.inspector().watches() } else { Vec::new() },
                picked: self.picker.picked(game).filter(|_| is_now),
                numbers: self.tuner.as_ref().map(Tuner::list),
            };
            let is_known = scene.view.fullscreen_request.is_none() && self.shown.as_ref() == Some(&scene);
            let is_shown = is_known || show(scene.clone());
            self.shown = is_shown.then_some(scene);
            is_shown
        });
    }
}

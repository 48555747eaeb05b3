//! Windows and macOS, where minifb already names keys by their place.

use std::sync::mpsc::{self, Receiver, Sender};

use minifb::{InputCallback, Key, MouseButton, Window};

use super::reports::{Action, Monitor};
use crate::input::names::KEYS;

const WHEEL_NOTCH: f64 = if cfg!(windows) { 12.0 } else { 1.0 };
const MOUSE_BUTTONS: [(MouseButton, &str); 3] =
    [(MouseButton::Left, "mouse_left"), (MouseButton::Right, "mouse_right"), (MouseButton::Middle, "mouse_middle")];

/// minifb cannot measure the screen, so this is what a small laptop has.
pub fn monitor() -> Option<Monitor> {
    Some(Monitor { room: [1360, 720], centre: None })
}

pub fn toggle_fullscreen(_: &Window) -> bool {
    false
}

/// minifb's names are ours without the underscores.
fn name_of(key: Key) -> Option<&'static str> {
    let name = format!("{key:?}").to_lowercase();
    KEYS.split(' ').find(|ours| ours.replace('_', "") == name.trim_start_matches("key"))
}

/// Keys come from minifb's callback, because its polled state loses short taps.
struct Callback(Sender<Action>);

impl InputCallback for Callback {
    fn add_char(&mut self, code: u32) {
        if let Some(character) = char::from_u32(code) {
            _ = self.0.send(Action::Text(character));
        }
    }

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        if let Some(name) = name_of(key) {
            _ = self.0.send(Action::Button(name, is_down));
        }
    }
}

pub struct Listener {
    keys: Receiver<Action>,
    buttons: [bool; 3],
    was_active: bool,
}

impl Listener {
    pub fn new(window: &mut Window) -> Option<Listener> {
        let (sender, keys) = mpsc::channel();
        window.set_input_callback(Box::new(Callback(sender)));
        Some(Listener { keys, buttons: [false; 3], was_active: false })
    }

    /// What has happened since the last call.
    pub fn poll(&mut self, window: &mut Window) -> Vec<Action> {
        let mut actions: Vec<Action> = self.keys.try_iter().collect();
        for ((button, name), was_down) in MOUSE_BUTTONS.iter().zip(&mut self.buttons) {
            if std::mem::replace(was_down, window.get_mouse_down(*button)) != *was_down {
                actions.push(Action::Button(name, *was_down));
            }
        }
        let turned = window.get_scroll_wheel().filter(|(_, y)| *y != 0.0);
        actions.extend(turned.map(|(_, y)| Action::Wheel(f64::from(y) / WHEEL_NOTCH)));
        if std::mem::replace(&mut self.was_active, window.is_active()) && !self.was_active {
            actions.push(Action::FocusLost);
        }
        actions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_have_the_names_that_scripts_use() {
        let keys = [Key::K, Key::Key7, Key::PageDown, Key::LeftShift, Key::NumPad3, Key::LeftBracket, Key::F3];
        let names = ["k", "7", "pagedown", "left_shift", "numpad_3", "left_bracket", "f3"];
        assert_eq!(keys.map(name_of), names.map(Some));
        assert_eq!(name_of(Key::Unknown), None);
    }
}

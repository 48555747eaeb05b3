//! Keys, from minifb's callback: its polled state loses short taps.

use std::{cell::RefCell, collections::BTreeSet, rc::Rc, sync::mpsc::Sender};

use minifb::{InputCallback, Key};

use super::link::{Command, Tool};
use crate::input::{Event, names::KEYS};

#[derive(Default)]
pub struct KeyState {
    held: BTreeSet<Key>,
    pub toggles_fullscreen: bool,
}

#[derive(Clone)]
pub struct Keyboard {
    pub state: Rc<RefCell<KeyState>>,
    pub commands: Sender<Command>,
    pub has_tools: bool,
}

/// minifb's names are ours without the underscores.
fn number_of(key: Key) -> Option<u8> {
    let name = format!("{key:?}").to_lowercase();
    KEYS.split(' ').position(|ours| ours.replace('_', "") == name.trim_start_matches("key")).map(|place| place as u8)
}

fn tool_of(key: Key, is_down: bool, has_shift: bool) -> Option<Tool> {
    Some(match key {
        Key::F1 => Tool::Timings,
        Key::F2 => Tool::Hitboxes,
        Key::F5 => Tool::Restart,
        Key::F6 => Tool::Pause,
        Key::F7 => Tool::Rewind { is_held: is_down },
        Key::F8 => Tool::Step,
        Key::F9 => Tool::SlowMotion,
        Key::F10 => Tool::Recording,
        Key::F12 if has_shift => Tool::Gif,
        Key::F12 => Tool::Screenshot,
        _ => return None,
    })
}

impl Keyboard {
    pub fn lose_focus(&mut self) {
        let held = self.state.borrow().held.clone();
        held.into_iter().for_each(|key| self.set_key_state(key, false));
        _ = self.commands.send(Command::FocusLost);
    }
}

impl InputCallback for Keyboard {
    fn add_char(&mut self, code: u32) {
        if let Some(character) = char::from_u32(code).filter(|character| !character.is_control()) {
            _ = self.commands.send(Command::Event(Event::Text(character)));
        }
    }

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        let state = &mut *self.state.borrow_mut();
        let is_news = if is_down { state.held.insert(key) } else { state.held.remove(&key) };
        let has_shift = state.held.contains(&Key::LeftShift) || state.held.contains(&Key::RightShift);
        let command = match tool_of(key, is_down, has_shift).filter(|_| self.has_tools) {
            // Holding F8 steps on with the key's repeat.
            _ if !is_news && key != Key::F8 => None,
            Some(tool) => (is_down || key == Key::F7).then_some(Command::Tool(tool)),
            None if key == Key::F11 => {
                state.toggles_fullscreen ^= is_down;
                None
            }
            None => number_of(key).map(|number| Command::Event(Event::Button(number, is_down))),
        };
        command.into_iter().for_each(|command| _ = self.commands.send(command));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::names::key;

    #[test]
    fn keys_have_the_names_that_scripts_use() {
        let keys = [Key::K, Key::Key7, Key::PageDown, Key::LeftShift, Key::NumPad3, Key::LeftBracket, Key::F3];
        let names = ["k", "7", "pagedown", "left_shift", "numpad_3", "left_bracket", "f3"];
        assert_eq!(keys.map(number_of), names.map(|name| Some(key(name).unwrap())));
        assert_eq!(number_of(Key::Unknown), None);
    }
}

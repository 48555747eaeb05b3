//! Turns what the player does at the window into the game's input and the function keys' commands.

use std::{collections::BTreeSet, sync::mpsc::Sender};

use super::{
    link::{Command, Tool},
    overlay::Letterbox,
    system::Action,
};
use crate::input::{Event, names};

pub struct Controls {
    commands: Sender<Command>,
    has_tools: bool,
    held: BTreeSet<&'static str>,
    /// In the game's pixels.
    pointer: Option<[f64; 2]>,
    toggles_fullscreen: bool,
}

fn tool_of(key: &str, is_down: bool, has_shift: bool) -> Option<Tool> {
    Some(match key {
        "f1" => Tool::Timings,
        "f2" => Tool::Hitboxes,
        "f5" => Tool::Restart,
        "f6" => Tool::Pause,
        "f7" => Tool::Rewind { is_held: is_down },
        "f8" => Tool::Step,
        "f9" => Tool::SlowMotion,
        "f10" => Tool::Recording,
        "f12" if has_shift => Tool::Gif,
        "f12" => Tool::Screenshot,
        _ => return None,
    })
}

impl Controls {
    pub fn new(commands: Sender<Command>, has_tools: bool) -> Controls {
        Controls { commands, has_tools, held: BTreeSet::new(), pointer: None, toggles_fullscreen: false }
    }

    fn send(&self, command: Command) {
        _ = self.commands.send(command);
    }

    fn set_button(&mut self, name: &'static str, is_down: bool) {
        let is_news = if is_down { self.held.insert(name) } else { self.held.remove(name) };
        // Holding F8 steps on with the key's repeat.
        if !is_news && name != "f8" {
            return;
        }
        let has_shift = self.held.contains("left_shift") || self.held.contains("right_shift");
        if let Some(tool) = tool_of(name, is_down, has_shift).filter(|_| self.has_tools) {
            if is_down || name == "f7" {
                self.send(Command::Tool(tool));
            }
        } else if name == "f11" {
            self.toggles_fullscreen ^= is_down;
        } else if let Some(number) = names::key(name) {
            self.send(Command::Event(Event::Button(number, is_down)));
        }
    }

    pub fn apply(&mut self, action: Action, letterbox: &Letterbox) {
        match action {
            Action::Button(name, is_down) => self.set_button(name, is_down),
            Action::Text(character) if character.is_control() => {}
            Action::Text(character) => self.send(Command::Event(Event::Text(character))),
            Action::Pointer(x, y) => {
                let [x, y] = letterbox.to_game(x.into(), y.into());
                if self.pointer.replace([x, y]) != Some([x, y]) {
                    self.send(Command::Event(Event::Mouse(x, y)));
                }
            }
            Action::Wheel(notches) => self.send(Command::Event(Event::Wheel(notches))),
            Action::FocusLost => {
                self.held.clone().into_iter().for_each(|name| self.set_button(name, false));
                self.send(Command::FocusLost);
            }
        }
    }

    /// Whether F11 has been pressed since the last call.
    pub fn take_fullscreen_toggle(&mut self) -> bool {
        std::mem::take(&mut self.toggles_fullscreen)
    }
}

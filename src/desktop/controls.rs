//! Turns what the player does at the window into the game's input and the function keys' commands.

use std::{collections::BTreeSet, sync::mpsc::Sender};

use glam::DVec2;

use super::{
    link::{Export, Message},
    system::Action,
};
use crate::{
    core::input::{Event, names},
    runtime::player::{Command, Tool},
    tools::Letterbox,
};

pub struct Controls {
    commands: Sender<Message>,
    has_tools: bool,
    held: BTreeSet<&'static str>,
    /// In the game's pixels.
    pointer: Option<[f64; 2]>,
    /// The pointer as the tools were last told of it.
    pointer_in_window: Option<(DVec2, Letterbox)>,
    is_fullscreen: bool,
    /// What F11 has asked for.
    fullscreen_request: Option<bool>,
}

/// What a function key asks for.
fn message_of(key: &str, is_down: bool, has_shift: bool) -> Option<Message> {
    let tool = |tool| Message::Player(Command::Tool(tool));
    Some(match key {
        "f1" if has_shift => Message::ToggleTuner,
        "f1" => tool(Tool::Timings),
        "f2" => tool(Tool::Hitboxes),
        "f5" if has_shift => tool(Tool::Replay),
        "f5" => tool(Tool::Restart),
        "f6" => tool(Tool::Pause),
        "f7" => tool(Tool::Rewind { is_held: is_down }),
        "f8" => tool(Tool::Step),
        "f9" => tool(Tool::SlowMotion),
        "f10" => Message::Export(Export::Recording),
        "f12" if has_shift => Message::Export(Export::Gif),
        "f12" => Message::Export(Export::Screenshot),
        _ => return None,
    })
}

impl Controls {
    pub fn new(commands: Sender<Message>, has_tools: bool) -> Controls {
        Controls {
            commands,
            has_tools,
            held: BTreeSet::new(),
            pointer: None,
            pointer_in_window: None,
            is_fullscreen: false,
            fullscreen_request: None,
        }
    }

    fn send(&self, command: Command) {
        _ = self.commands.send(Message::Player(command));
    }

    fn set_button(&mut self, name: &'static str, is_down: bool) {
        let has_changed = if is_down { self.held.insert(name) } else { self.held.remove(name) };
        // Holding F8 steps on with the key's repeat.
        if !has_changed && name != "f8" {
            return;
        }
        let has_shift = self.held.contains("left_shift") || self.held.contains("right_shift");
        if let Some(message) = message_of(name, is_down, has_shift).filter(|_| self.has_tools) {
            if is_down || name == "f7" {
                _ = self.commands.send(message);
            }
        } else if name == "f11" {
            self.fullscreen_request = is_down.then_some(!self.is_fullscreen).or(self.fullscreen_request);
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
                let position = (DVec2::new(x.into(), y.into()), *letterbox);
                if self.has_tools && self.pointer_in_window.replace(position) != Some(position) {
                    _ = self.commands.send(Message::Pointer(position.0, position.1));
                }
                let [x, y] = letterbox.to_game(x.into(), y.into());
                if self.pointer.replace([x, y]) != Some([x, y]) {
                    self.send(Command::Event(Event::Mouse(x, y)));
                }
            }
            Action::Wheel(notches) => self.send(Command::Event(Event::Wheel(notches))),
            #[cfg(target_os = "macos")]
            Action::Close => _ = self.commands.send(Message::Close),
            Action::Fullscreen(is_on) => {
                self.is_fullscreen = is_on;
                self.send(Command::Event(Event::Fullscreen(is_on)));
            }
            Action::FocusGained => self.send(Command::Event(Event::Focus(true))),
            Action::FocusLost => {
                for name in self.held.clone() {
                    self.set_button(name, false);
                }
                self.send(Command::FocusLost);
            }
        }
    }

    /// Whether F11 has asked to fill the screen, or to stop that, since the last call.
    pub fn take_fullscreen_request(&mut self) -> Option<bool> {
        self.fullscreen_request.take()
    }
}

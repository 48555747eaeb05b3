//! What a Rust program can do with a game.

use std::path::Path;

use super::{Game, Launch};
use crate::{input::Input, limits::Limits, script::Fault};

impl Game {
    /// The stack that the `carom` command gives a game's thread. Only the part that is used takes memory.
    pub const STACK_BYTES: usize = crate::script::STACK_BYTES;

    /// Runs the top level and `init` of a file, or of a folder's `main.lua`. As in a headless run, the script is in the
    /// sandbox and its saves stay in memory.
    pub fn load(path: impl AsRef<Path>, seed: u32) -> Result<Game, Fault> {
        Game::seeded(Launch::of_path(path.as_ref(), Limits::default()).map_err(Fault::plain)?, seed)
    }

    /// As [`Game::load`], from text. Its paths start from the current folder.
    pub fn from_source(text: &str, seed: u32) -> Result<Game, Fault> {
        Game::seeded(Launch::of_source(text.as_bytes(), Path::new("."), Limits::default()), seed)
    }

    fn seeded(mut launch: Launch, seed: u32) -> Result<Game, Fault> {
        launch.setup.seed = seed;
        Game::ready(launch)
    }

    /// The screen's width and height.
    pub fn size(&self) -> (usize, usize) {
        let config = &self.host().live.config;
        (config.width, config.height)
    }

    /// The screen, row by row, as `0xRRGGBB`.
    pub fn pixels(&self) -> Vec<u32> {
        self.host().live.graphics.screen().pixels.iter().map(|pixel| pixel & 0xff_ffff).collect()
    }

    /// The code that the script gave to `carom.quit`, once it has quit.
    pub fn exit_code(&self) -> Option<u8> {
        self.exit
    }
}

impl Input {
    /// Presses a key or a button, by the name that scripts use. It stays held until it is released.
    pub fn press(&mut self, name: &str) -> Result<&mut Input, Fault> {
        self.set_button(name, true).map_err(Fault::plain).map(|()| self)
    }

    /// Releases a key or a button.
    pub fn release(&mut self, name: &str) -> Result<&mut Input, Fault> {
        self.set_button(name, false).map_err(Fault::plain).map(|()| self)
    }

    /// Moves the mouse, in the game's pixels.
    pub fn move_mouse(&mut self, x: i32, y: i32) -> &mut Input {
        self.add(crate::input::Event::Mouse(x.into(), y.into()));
        self
    }
}

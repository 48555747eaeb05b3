//! How a Rust program starts a game, and presses its keys.

use std::path::Path;

use super::machine::Desktop;
use crate::{
    core::{input::Input, storage::Permissions, util::limits::Limits},
    runtime::{Game, Launch},
    script::{Fault, FaultKind},
};

impl Game {
    /// Runs the top level and `init` of a file, or of a folder's `main.lua`. As in a headless run, the script is in the
    /// sandbox and its saved data stays in memory.
    pub fn load(path: impl AsRef<Path>, seed: u32) -> Result<Game, Fault> {
        Game::seeded(Launch::of_path(&Desktop, path.as_ref(), Limits::default(), &Permissions::default())?, seed)
    }

    /// As [`Game::load`], from text. Its paths start from the current folder.
    pub fn from_source(text: &str, seed: u32) -> Result<Game, Fault> {
        Game::seeded(
            Launch::of_source(&Desktop, text.as_bytes(), Path::new("."), Limits::default(), &Permissions::default()),
            seed,
        )
    }

    fn seeded(mut launch: Launch, seed: u32) -> Result<Game, Fault> {
        launch.seeds.seed = seed;
        Game::ready(launch)
    }
}

impl Input {
    /// Presses a key or a button, by the name that scripts use. It stays held until it is released.
    pub fn press(&mut self, name: &str) -> Result<&mut Input, Fault> {
        self.set_button(name, true).map_err(|why| Fault::new(FaultKind::Input, why))?;
        Ok(self)
    }

    /// Releases a key or a button.
    pub fn release(&mut self, name: &str) -> Result<&mut Input, Fault> {
        self.set_button(name, false).map_err(|why| Fault::new(FaultKind::Input, why))?;
        Ok(self)
    }

    /// Moves the mouse, in the game's pixels.
    pub fn move_mouse(&mut self, x: i32, y: i32) -> &mut Input {
        self.add(crate::core::input::Event::Mouse(x.into(), y.into()));
        self
    }
}

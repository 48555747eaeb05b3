//! A game's id, which its saved data is kept under. It is a word in a file beside the main file.

use std::{fmt, path::Path};

use xxhash_rust::xxh3::xxh3_128;

use super::plain_text;

const LONGEST: usize = 64;
/// No title's folder from an earlier release has a dot in its name.
const FOLDER_PREFIX: &str = "game.";

#[derive(Clone, PartialEq, Debug)]
pub struct GameId(String);

#[derive(Debug, thiserror::Error)]
#[error("it must hold the game's id alone: one word of letters, digits and dashes. Restore it, to keep the saved data")]
pub struct InvalidId;

impl GameId {
    pub fn from_number(number: u128) -> GameId {
        GameId(format!("{number:032x}"))
    }

    /// For a game that cannot be given a file.
    pub fn from_hash_of(bytes: &[u8]) -> GameId {
        GameId::from_number(xxh3_128(bytes))
    }

    pub fn parse(file: &[u8]) -> Result<GameId, InvalidId> {
        let text = plain_text(file);
        let word = text.trim_ascii();
        let is_valid = word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
        if !is_valid || !(1..=LONGEST).contains(&word.len()) {
            return Err(InvalidId);
        }
        Ok(GameId(String::from_utf8_lossy(word).to_lowercase()))
    }

    /// `snake.id` for `snake.lua`.
    pub fn file_name(main: &str) -> String {
        let is_script = Path::new(main).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"));
        let stem = if is_script { &main[..main.len() - ".lua".len()] } else { main };
        format!("{stem}.id")
    }

    pub fn to_file(&self) -> String {
        format!("{self}\n")
    }

    /// The name of the folder that holds the game's saved data.
    pub fn folder_name(&self) -> String {
        format!("{FOLDER_PREFIX}{self}")
    }
}

impl fmt::Display for GameId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

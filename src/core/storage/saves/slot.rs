//! The names that data is saved under.

use super::error::{MAX_NAME_BYTES, SaveError};
use crate::core::storage::{normalized, safe_name};

/// Windows takes these for devices, with any extension. The last two are followed by a digit.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];
const NUMBERED_DEVICES: [&str; 2] = ["com", "lpt"];

/// The name that something is saved under.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Slot {
    /// Written by `carom.save`.
    Value(Vec<u8>),
    /// Written through `io`, as it is.
    File(String),
}

impl Slot {
    /// The slot for a path that `io` was given, if that lies in the save folder.
    pub fn of_path(path: &str) -> Option<Slot> {
        let name = normalized(path);
        let is_inside = name.split('/').all(|part| !["", ".."].contains(&part));
        (is_inside && !name.contains([':', '\0'])).then_some(Slot::File(name))
    }

    /// Its path from the save folder.
    pub fn file_name(&self) -> String {
        match self {
            Slot::Value(name) => safe_name(name) + ".save",
            Slot::File(name) => name.clone(),
        }
    }

    /// Refuses a name that some system cannot store, so that a game saves everywhere or nowhere.
    pub fn check_portable(&self) -> Result<(), SaveError> {
        let Slot::File(name) = self else { return Ok(()) };
        for part in name.split('/') {
            if part.len() > MAX_NAME_BYTES {
                return Err(SaveError::LongName);
            }
            if let Some(letter) = part.chars().find(|&letter| letter.is_ascii_control() || "<>\"|?*".contains(letter)) {
                return Err(SaveError::ForbiddenCharacter(letter));
            }
            if part.ends_with(['.', ' ']) {
                return Err(SaveError::ForbiddenEnding);
            }
            if is_device(part) {
                return Err(SaveError::DeviceName(part.into()));
            }
        }
        Ok(())
    }
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let before_digit = stem.strip_suffix(char::is_numeric);
    DEVICES.contains(&stem.as_str()) || before_digit.is_some_and(|stem| NUMBERED_DEVICES.contains(&stem))
}

//! Carom's own messages. Unlike `println!`, these do not panic when they cannot be written, and hold no control codes.

use std::{fmt::Display, path::Path};

use super::Desktop;
use crate::core::{
    machine::{Machine, Stream},
    util::printable::printable,
};

/// Writes a line of a command's result to standard output.
pub fn say(text: impl Display) {
    Desktop.write(Stream::Output, format!("{}\n", printable(&text.to_string())).as_bytes());
}

/// Writes a line to standard error.
pub fn tell(text: impl Display) {
    Desktop.tell(&text.to_string());
}

pub fn warn(text: impl Display) {
    tell(format_args!("warning: {text}"));
}

/// A path as one word of a command that is printed for the user to run.
pub fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain =
        |letter: char| letter.is_alphanumeric() || "/._-:".contains(letter) || cfg!(windows) && letter == '\\';
    match text.chars().all(is_plain) {
        true => text,
        false if cfg!(windows) => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

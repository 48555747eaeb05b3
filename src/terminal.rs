//! Messages on standard error. Unlike `eprintln!`, these do not panic when it cannot be written.

use std::{fmt::Display, io::Write};

pub fn tell(text: impl Display) {
    _ = writeln!(std::io::stderr(), "{text}");
}

pub fn warn(text: impl Display) {
    tell(format_args!("warning: {text}"));
}

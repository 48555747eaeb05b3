//! Bytes that outlive a run: a game's files, its saved data, and packed games. Knows nothing of Lua.

pub mod bytes;
mod error;
mod files;
pub mod id;
pub mod pack;
mod project;
mod saves;

use std::{io::Read, path::Path};

pub use error::{FileError, reason};
pub use files::{Contents, FileContents, Files, Origin, is_backup, is_listing, listing_of, normalized};
pub use project::{Permissions, Project, is_hidden, repository_of};
pub use saves::{Access, Blob, ExternalChange, LoadLog, SaveBackend, SaveError, Slot, Store};

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Any text as a file name that is valid everywhere, and different for different texts even where case is ignored.
pub fn safe_name(text: &[u8]) -> String {
    const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];
    let is_plain = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(byte);
    let readable =
        |byte: &u8| if is_plain(&byte.to_ascii_lowercase()) { char::from(byte.to_ascii_lowercase()) } else { '_' };
    let name: String = text.iter().take(64).map(readable).collect();
    if name.as_bytes() == text && !name.is_empty() && !DEVICES.contains(&name.trim_end_matches(char::is_numeric)) {
        return name;
    }
    format!("{name}~{:08x}", xxhash_rust::xxh3::xxh3_64(text) as u32)
}

/// Whether a path is absolute on any system.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.get(1..2) == Some(":")
}

/// A text file without its byte order mark, as UTF-8 if the mark says UTF-16. Any other bytes stay as they are.
pub fn plain_text(bytes: &[u8]) -> Vec<u8> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut text = Vec::with_capacity(bytes.len());
    decoder.read_to_end(&mut text).expect("reading from memory cannot fail");
    text
}

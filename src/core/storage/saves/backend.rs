//! Where saved data lasts between runs, and the format of a value there: `CAROMSAV`, a version byte, an XXH3 hash of
//! the rest, and the value's bytes.

use std::{io, path::PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::core::storage::bytes::Reader;

const MAGIC: [u8; 8] = *b"CAROMSAV";
pub const VERSION: u8 = 1;
pub const HEADER_BYTES: usize = 17;

/// One game's files on a disk or in a browser. Other running copies of the game may change them at any time.
///
/// Each change is whole or nothing. One that fails after its call has returned is tried again, and no file is removed
/// before all earlier writes have been stored.
pub trait SaveBackend {
    /// For messages.
    fn path_of(&self, name: &str) -> PathBuf;
    /// `None` if there is no such file.
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>>;
    /// Fails if the file could not be written.
    fn check_writable(&self, name: &str) -> io::Result<()>;
    fn replace(&self, name: &str, contents: &[u8]) -> io::Result<()>;
    /// Adds to the end of the file as it is now, and creates it if need be.
    fn append(&self, name: &str, added: &[u8]) -> io::Result<()>;
    fn remove(&self, name: &str) -> io::Result<()>;
    /// What to show in the window while a write keeps failing.
    fn failure(&self) -> Option<String> {
        None
    }

    /// Whether the game has no data yet, while earlier releases have stored some under titles. It is true at most once.
    fn take_migration_request(&self) -> bool;
    /// Starts the game's data as a copy of what is stored under these titles. The first that has a file gives it.
    fn migrate(&self, titles: &[String]);
}

pub fn encode_value(value: &[u8]) -> Vec<u8> {
    [&MAGIC[..], &[VERSION], &xxh3_64(value).to_le_bytes(), value].concat()
}

/// The version and the value, unless the file is damaged.
pub fn decode_value(file: &[u8]) -> Option<(u8, &[u8])> {
    let mut reader = Reader(file);
    let version = reader.array().filter(|magic| *magic == MAGIC).and_then(|_| reader.byte())?;
    let is_whole = reader.array() == Some(xxh3_64(reader.0).to_le_bytes());
    (is_whole && version > 0).then_some((version, reader.0))
}

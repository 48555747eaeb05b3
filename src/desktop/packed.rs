//! Finds the game that an executable was packed with: on its end, or in its macOS bundle.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use super::error::CommandError;
use crate::core::storage::pack::Pack;

/// Where a bundle keeps its game and its description, and a key that only a game's description has.
pub const BUNDLE_PACK: &str = "Contents/Resources/game.carom";
pub const BUNDLE_INFO: &str = "Contents/Info.plist";
pub const BUNDLE_KEY: &str = "CaromGame";

/// The last byte of the mark, once a game has been appended.
pub const HAS_GAME: u8 = b'1';

/// `carom pack` finds this in an executable, and changes its last byte. So a game knows that it is one, even after a
/// tool has cut its data off or added a signature behind it.
static MARK: [u8; 30] = *b"\x7fCarom runtime, games inside:0";

/// The mark, read in a way that keeps the compiler from making a second copy of it.
fn mark() -> [u8; 30] {
    // SAFETY: it is a static of plain bytes.
    unsafe { (&raw const MARK).read_volatile() }
}

/// Where the last byte of the mark is in an executable: once, or in a universal one once for each processor.
pub fn marks_in(executable: &[u8]) -> Vec<usize> {
    let mark = mark();
    let start = &mark[..mark.len() - 1];
    memchr::memmem::find_iter(executable, start)
        .map(|at| at + start.len())
        .filter(|&at| at < executable.len())
        .collect()
}

/// A heading, and then the folders that this program was built from, with tabs between. A line break ends it.
const BUILD_FOLDERS: &str = concat!("\x7fCarom build folders\t", env!("CAROM_BUILD_FOLDERS"), "\n");

/// The folders that an executable was built from. `None` for a release that does not list them.
pub fn build_folders_in(executable: &[u8]) -> Option<Vec<Vec<u8>>> {
    // This keeps the compiler from making a second copy of the heading.
    let heading = std::hint::black_box(BUILD_FOLDERS).split_inclusive('\t').next()?;
    let rest = &executable[memchr::memmem::find(executable, heading.as_bytes())? + heading.len()..];
    let list = &rest[..memchr::memchr(b'\n', rest)?];
    Some(list.split(|&byte| byte == b'\t').filter(|folder| !folder.is_empty()).map(Vec::from).collect())
}

/// The game's bundle that an executable lies in.
fn bundle_of(executable: &Path) -> Option<PathBuf> {
    let bundle = executable.parent().filter(|folder| folder.ends_with("Contents/MacOS"))?.ancestors().nth(2)?;
    is_bundle(bundle).then(|| bundle.into())
}

pub fn is_bundle(folder: &Path) -> bool {
    std::fs::read(folder.join(BUNDLE_INFO))
        .is_ok_and(|info| memchr::memmem::find(&info, BUNDLE_KEY.as_bytes()).is_some())
}

/// Whether a file is an executable that `carom pack` made, whole or not.
pub fn is_packed_executable(path: &Path) -> bool {
    let Ok(mut file) = File::open(path) else { return false };
    let mut start = [0; 2];
    let is_executable = file.read_exact(&mut start).is_ok() && [b"MZ", b"\x7fE"].contains(&&start);
    let has_mark = |bytes: Vec<u8>| marks_in(&bytes).iter().any(|&at| bytes[at] == HAS_GAME);
    !matches!(Pack::read(file), Ok(None)) || is_executable && std::fs::read(path).is_ok_and(has_mark)
}

/// The game that this program is, or `None` for plain Carom.
pub fn own_game() -> Result<Option<Pack>, CommandError> {
    let executable = std::env::current_exe().unwrap_or_default();
    let bundled = bundle_of(&executable).map(|bundle| bundle.join(BUNDLE_PACK));
    let is_game = bundled.is_some() || mark().ends_with(&[HAS_GAME]);
    let path = bundled.unwrap_or(executable);
    let on_the_end = File::open(&path).map_or(Ok(None), Pack::read)?;
    if on_the_end.is_some() || !is_game {
        return Ok(on_the_end);
    }
    let anywhere = std::fs::read(&path).ok().and_then(|bytes| Pack::find(&bytes));
    anywhere.map(Some).ok_or_else(|| {
        CommandError::System(format!(
            "this game's data is gone from {}. The file may have been cut short, or changed by a tool such as strip; \
             download or pack it again",
            path.display()
        ))
    })
}

//! The JavaScript around the player: a page, or the runner of the suites. Each question has a name, and takes and gives
//! bytes. `web/page/player.js` lists them.

use std::{
    borrow::Cow,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    sync::Weak,
};

use crate::core::{
    machine::{Machine, Stream, Supervised},
    util::limits::Limits,
};

unsafe extern "C" {
    safe fn emscripten_get_now() -> f64;
    /// Takes the start and length of the question, its subject and its bytes. Returns 0 for no answer, or else one more
    /// than the answer's length, negated if that is the message of a failure.
    fn carom_ask(parts: *const [usize; 6]) -> isize;
    fn carom_copy_answer(to: *mut u8);
}

/// `NotFound` if there is no answer.
pub fn ask(question: &str, subject: &str, bytes: &[u8]) -> io::Result<Vec<u8>> {
    let [a, b, c] = [question.as_bytes(), subject.as_bytes(), bytes].map(|part| (part.as_ptr() as usize, part.len()));
    // SAFETY: the host only reads the three slices.
    let outcome = unsafe { carom_ask(&[a.0, a.1, b.0, b.1, c.0, c.1]) };
    let mut answer = vec![0; outcome.unsigned_abs().checked_sub(1).ok_or(io::ErrorKind::NotFound)?];
    // SAFETY: there is room for the length that the host gave.
    unsafe { carom_copy_answer(answer.as_mut_ptr()) };
    if outcome > 0 { Ok(answer) } else { Err(io::Error::other(String::from_utf8_lossy(&answer))) }
}

pub fn text(question: &str) -> Option<String> {
    String::from_utf8(ask(question, "", &[]).ok()?).ok()
}

/// Gives the host bytes, with no need of an answer.
pub fn tell(question: &str, subject: &str, bytes: &[u8]) {
    _ = ask(question, subject, bytes);
}

fn ask_about(question: &str, path: &Path) -> io::Result<Vec<u8>> {
    ask(question, &path.to_string_lossy(), &[])
}

/// A page has no disk, and answers nothing about files.
pub struct Browser;

impl Machine for Browser {
    fn clock(&self) -> f64 {
        emscripten_get_now() / 1000.0
    }

    fn requested_simd_level(&self) -> Option<String> {
        text("simd")
    }

    /// The VM checks the limits itself.
    fn supervise(&self, _: Weak<dyn Supervised>) {}

    fn write(&self, stream: Stream, bytes: &[u8]) {
        tell("print", if stream == Stream::Output { "output" } else { "errors" }, bytes);
    }

    fn flush(&self) {}

    fn read_file(&self, path: &Path, _: &Limits) -> io::Result<Vec<u8>> {
        ask_about("readFile", path)
    }

    fn write_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        ask("writeFile", &path.to_string_lossy(), bytes).map(drop)
    }

    fn remove_file(&self, path: &Path) {
        _ = ask_about("removeFile", path);
    }

    fn list_folder(&self, path: &Path) -> Option<Vec<OsString>> {
        Some(String::from_utf8(ask_about("listFolder", path).ok()?).ok()?.lines().map(OsString::from).collect())
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        Some(String::from_utf8(ask_about("realPath", path).ok()?).ok()?.into())
    }

    fn own_lua(&self, name: &str, _: &'static str) -> Cow<'static, [u8]> {
        ask("ownLua", name, &[]).expect("the host has all of Carom's Lua").into()
    }
}

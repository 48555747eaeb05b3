//! Calls into the JavaScript around the player, which is a page or the runner of the suites. Each host function has a
//! name, takes a string and bytes, and returns bytes. `web/page/player.js` dispatches the calls.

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
    /// Takes the start and length of the function's name, its subject and its bytes. Returns 0 for no answer, or else
    /// one more than the answer's length, negated if that is the message of a failure.
    fn carom_host_call(parts: *const [usize; 6]) -> isize;
    fn carom_copy_answer(to: *mut u8);
}

/// `NotFound` if there is no answer.
pub fn call(function: &str, subject: &str, bytes: &[u8]) -> io::Result<Vec<u8>> {
    let [a, b, c] = [function.as_bytes(), subject.as_bytes(), bytes].map(|part| (part.as_ptr() as usize, part.len()));
    // SAFETY: the host only reads the three slices.
    let outcome = unsafe { carom_host_call(&[a.0, a.1, b.0, b.1, c.0, c.1]) };
    let mut answer = vec![0; outcome.unsigned_abs().checked_sub(1).ok_or(io::ErrorKind::NotFound)?];
    // SAFETY: there is room for the length that the host gave.
    unsafe { carom_copy_answer(answer.as_mut_ptr()) };
    if outcome > 0 { Ok(answer) } else { Err(io::Error::other(String::from_utf8_lossy(&answer))) }
}

pub fn text(function: &str) -> Option<String> {
    String::from_utf8(call(function, "", &[]).ok()?).ok()
}

/// Gives the host bytes, with no need of an answer.
pub fn send(function: &str, subject: &str, bytes: &[u8]) {
    _ = call(function, subject, bytes);
}

fn call_with_path(function: &str, path: &Path) -> io::Result<Vec<u8>> {
    call(function, &path.to_string_lossy(), &[])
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
        send("print", if stream == Stream::Output { "output" } else { "errors" }, bytes);
    }

    fn flush(&self) {}

    fn read_file(&self, path: &Path, _: &Limits) -> io::Result<Vec<u8>> {
        call_with_path("readFile", path)
    }

    fn write_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        call("writeFile", &path.to_string_lossy(), bytes).map(drop)
    }

    fn remove_file(&self, path: &Path) {
        _ = call_with_path("removeFile", path);
    }

    fn list_folder(&self, path: &Path) -> Option<Vec<OsString>> {
        Some(String::from_utf8(call_with_path("listFolder", path).ok()?).ok()?.lines().map(OsString::from).collect())
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        Some(String::from_utf8(call_with_path("realPath", path).ok()?).ok()?.into())
    }

    fn own_lua(&self, name: &str, _: &'static str) -> Cow<'static, [u8]> {
        call("ownLua", name, &[]).expect("the host has all of Carom's Lua").into()
    }
}

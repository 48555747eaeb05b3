//! Loads an image, a font, a sound or a map from the game's files, within the limits.

use std::cell::Cell;

use super::{
    host::Host,
    vm::error::{NativeError, NativeResult},
};
use crate::{limits::Budget, storage::Contents};

struct Room<'a> {
    host: &'a Host,
    has_run_out: Cell<bool>,
}

impl Budget for Room<'_> {
    fn reserve(&self, bytes: usize) -> Result<(), String> {
        self.has_run_out.set(self.host.check_room(bytes).is_err());
        if self.has_run_out.get() { Err(self.host.settings.limits.out_of_memory()) } else { Ok(()) }
    }

    fn reserve_image(&self, width: usize, height: usize) -> Result<(), String> {
        self.host.settings.limits.check_image(width, height)?;
        self.reserve(width * height * 4)
    }
}

/// `decode` asks the budget before it allocates.
pub fn load<T>(
    host: &Host,
    path: &str,
    decode: impl FnOnce(Contents, &dyn Budget) -> Result<T, String>,
) -> NativeResult<T> {
    let room = Room { host, has_run_out: Cell::new(false) };
    decode(host.read(path)?, &room).map_err(|why| {
        let message = format!("cannot load {path:?}: {why}");
        if room.has_run_out.get() { NativeError::OutOfMemory(message) } else { NativeError::Other(message) }
    })
}

//! Loads an image, a font, a sound or a map from the game's files, within the limits.

use std::{cell::Cell, path::Path};

use serde_json::{Value, json};

use super::Host;
use crate::{
    core::{
        raster::{Image, Texture},
        storage::{Contents, normalized},
        util::limits::Budget,
    },
    script::vm::error::{NativeError, NativeResult},
};

struct Room<'a> {
    host: &'a Host,
    has_run_out: Cell<bool>,
}

impl Budget for Room<'_> {
    fn reserve(&self, bytes: usize) -> Result<(), String> {
        self.has_run_out.set(self.host.check_memory(bytes).is_err());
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

/// The images that a font or a sprite sheet names.
pub struct LinkedImages<'a> {
    host: &'a Host,
    asset: String,
    /// The asset and its images, as a set for a script.
    pub files: Value,
    pub bytes: usize,
}

impl<'a> LinkedImages<'a> {
    pub fn new(host: &'a Host, asset: &str) -> LinkedImages<'a> {
        let asset = normalized(asset);
        LinkedImages { host, files: json!({ &asset: true }), asset, bytes: 0 }
    }

    /// `path` is from the asset's folder.
    pub fn load(&mut self, path: &str, budget: &dyn Budget) -> Result<Image, String> {
        let name = normalized(&Path::new(&self.asset).with_file_name(path).to_string_lossy());
        let contents = self.host.state.files.read(&name).map_err(|missing| missing.to_string())?;
        let texture = Texture::decode(&contents, |width, height| {
            budget.reserve_image(width, height)?;
            self.bytes += 4 * width * height;
            budget.reserve(self.bytes)
        });
        self.files[&name] = true.into();
        let is_unsupported = [".tga", ".dds"].iter().any(|extension| name.to_lowercase().ends_with(extension));
        let hint = if is_unsupported { "; choose PNG when you export it" } else { "" };
        Ok(texture.map_err(|why| format!("cannot load {name:?}: {why}{hint}"))?.into())
    }
}

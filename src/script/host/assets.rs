//! Loads an image, a font, a sound or a map from the game's files, within the limits.

use std::path::Path;

use serde_json::{Value, json};

use super::Host;
use crate::{
    core::{
        raster::{Image, Texture},
        storage::{Contents, normalized},
        util::decode::{Budget, DecodeError},
    },
    script::vm::error::NativeResult,
};

impl Budget for Host {
    fn reserve(&self, bytes: usize) -> Result<(), DecodeError> {
        self.check_memory(bytes).map_err(|error| DecodeError::OutOfMemory(error.to_string()))
    }

    fn reserve_image(&self, width: usize, height: usize) -> Result<(), DecodeError> {
        self.settings.limits.check_image(width, height)?;
        self.reserve(width * height * 4)
    }
}

/// `decode` asks the budget before it allocates.
pub fn load<T>(
    host: &Host,
    path: &str,
    decode: impl FnOnce(Contents, &dyn Budget) -> Result<T, DecodeError>,
) -> NativeResult<T> {
    let decoded = decode(host.read(path)?, host);
    Ok(decoded.map_err(|error| error.map_message(|why| format!("cannot load {path:?}: {why}")))?)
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
    pub fn load(&mut self, path: &str, budget: &dyn Budget) -> Result<Image, DecodeError> {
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
        Ok(texture.map_err(|error| error.map_message(|why| format!("cannot load {name:?}: {why}{hint}")))?.into())
    }
}

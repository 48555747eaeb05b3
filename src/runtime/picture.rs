//! A picture as a file.

use std::path::Path;

use crate::core::{machine::Machine, raster::Bitmap, storage::cannot_write};

pub fn write_png(machine: &dyn Machine, path: &Path, picture: &Bitmap) -> Result<(), String> {
    picture.to_png().and_then(|bytes| machine.write_file(path, &bytes)).map_err(|error| cannot_write(path, &error))
}

//! A picture as a file.

use std::path::Path;

use crate::core::{machine::Machine, raster::Bitmap, storage::FileError};

pub fn write_png(machine: &dyn Machine, path: &Path, picture: &Bitmap) -> Result<(), FileError> {
    picture.to_png().and_then(|bytes| machine.write_file(path, &bytes)).map_err(|error| FileError::write(path, error))
}

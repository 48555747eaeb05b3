//! Compares a game's screen with a stored picture.

use std::path::{Path, PathBuf};

use super::Options;
use crate::{
    core::{
        raster::{Bitmap, Texture},
        storage::{FileError, folder_of, reason, safe_name},
        util::decode::DecodeError,
    },
    runtime::write_png,
};

const RGB: u32 = 0xff_ffff;
const MAGENTA: u32 = 0xff_00ff;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error(
        "{count} pixels differ from the snapshot; --update accepts the new picture\nexpected:   {}\nactual:     {}\ndifference: {}",
        .stored.display(), .actual.display(), .diff.display()
    )]
    Differs { count: usize, stored: PathBuf, actual: PathBuf, diff: PathBuf },
    #[error("cannot read the snapshot {}: {}; --update writes it", .0.display(), .1)]
    Unreadable(PathBuf, DecodeError),
    #[error(transparent)]
    File(#[from] FileError),
}

fn read(path: &Path, Options { machine, limits, .. }: &Options) -> Result<Bitmap, DecodeError> {
    let bytes = machine.read_file(path, limits).map_err(|error| reason(&error))?;
    Ok(Texture::decode(&bytes, |width, height| Ok(limits.check_image(width, height)?))?.bitmap.into_inner())
}

/// Pixels that differ are magenta, over a dim copy of the rest. Also returns how many differ.
fn difference(expected: &Bitmap, actual: &Bitmap) -> (Bitmap, usize) {
    let width = expected.width.max(actual.width);
    let height = expected.height.max(actual.height);
    let at = |picture: &Bitmap, x: usize, y: usize| {
        (x < picture.width && y < picture.height).then(|| picture.pixels[y * picture.width + x] & RGB)
    };
    let shade = |index: usize| match [expected, actual].map(|picture| at(picture, index % width, index / width)) {
        [Some(a), Some(b)] if a == b => a >> 2 & 0x3f_3f3f,
        _ => MAGENTA,
    };
    let pixels: Vec<u32> = (0..width * height).map(shade).collect();
    let count = pixels.iter().filter(|&&pixel| pixel == MAGENTA).count();
    (Bitmap { width, height, pixels }, count)
}

/// The picture is `snapshots/SUITE/NAME.png`, beside the suite.
pub fn compare(suite: &Path, name: &[u8], screen: &Bitmap, options: &Options) -> Result<(), SnapshotError> {
    let folder = folder_of(suite).join("snapshots").join(suite.file_stem().unwrap_or_default());
    let [stored, actual, diff] = [".png", ".actual.png", ".diff.png"].map(|end| folder.join(safe_name(name) + end));
    match read(&stored, options).map(|expected| difference(&expected, screen)) {
        Ok((_, 0)) => {}
        _ if options.update => write_png(options.machine, &stored, screen)?,
        Ok((picture, count)) => {
            write_png(options.machine, &actual, screen)?;
            write_png(options.machine, &diff, &picture)?;
            return Err(SnapshotError::Differs { count, stored, actual, diff });
        }
        Err(error) => return Err(SnapshotError::Unreadable(stored, error)),
    }
    options.machine.remove_file(&actual);
    options.machine.remove_file(&diff);
    Ok(())
}

//! Compares a game's screen with a stored picture.

use std::path::Path;

use super::Options;
use crate::{
    core::{
        raster::{Bitmap, Texture},
        storage::{folder_of, reason, safe_name},
    },
    runtime::write_png,
};

const RGB: u32 = 0xff_ffff;

fn read(path: &Path, Options { machine, limits, .. }: &Options) -> Result<Bitmap, String> {
    let bytes = machine.read_file(path, limits).map_err(|error| reason(&error))?;
    Ok(Texture::decode(&bytes, |width, height| limits.check_image(width, height))?.bitmap.into_inner())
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
        _ => 0xff_00ff,
    };
    let pixels: Vec<u32> = (0..width * height).map(shade).collect();
    let count = pixels.iter().filter(|&&pixel| pixel == 0xff_00ff).count();
    (Bitmap { width, height, pixels }, count)
}

/// The picture is `snapshots/SUITE/NAME.png`, beside the suite.
pub fn compare(suite: &Path, name: &[u8], screen: &Bitmap, options: &Options) -> Result<(), String> {
    let folder = folder_of(suite).join("snapshots").join(suite.file_stem().unwrap_or_default());
    let [stored, actual, diff] = [".png", ".actual.png", ".diff.png"].map(|end| folder.join(safe_name(name) + end));
    match read(&stored, options).map(|expected| difference(&expected, screen)) {
        Ok((_, 0)) => {}
        _ if options.update => write_png(options.machine, &stored, screen)?,
        Ok((picture, count)) => {
            write_png(options.machine, &actual, screen).and_then(|()| write_png(options.machine, &diff, &picture))?;
            let [stored, actual, diff] = [&stored, &actual, &diff].map(|path| path.display());
            return Err(format!(
                "{count} pixels differ from the snapshot; --update accepts the new picture\nexpected:   {stored}\nactual:     {actual}\ndifference: {diff}"
            ));
        }
        Err(why) => return Err(format!("cannot read the snapshot {}: {why}; --update writes it", stored.display())),
    }
    options.machine.remove_file(&actual);
    options.machine.remove_file(&diff);
    Ok(())
}

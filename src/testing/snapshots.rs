//! Compares a game's screen with a stored picture.

use std::path::Path;

use crate::{
    limits::Limits,
    raster::{Bitmap, Texture},
    runtime::pictures::write_png,
    storage::{folder_of, read_limited, reason, safe_name},
};

const RGB: u32 = 0xff_ffff;

fn read(path: &Path, limits: &Limits) -> Result<Bitmap, String> {
    let bytes = read_limited(path, limits).map_err(|error| reason(&error))?;
    Ok(Texture::decode(&bytes, |width, height| limits.check_image(width, height))?.bitmap.into_inner())
}

/// Pixels that differ are magenta, over a dim copy of the rest. Also returns how many differ.
fn difference(expected: &Bitmap, actual: &Bitmap) -> (Bitmap, usize) {
    let (width, height) = (expected.width.max(actual.width), expected.height.max(actual.height));
    let at = |picture: &Bitmap, x: usize, y: usize| {
        (x < picture.width && y < picture.height).then(|| picture.pixels[y * picture.width + x] & RGB)
    };
    let shade = |place: usize| match [expected, actual].map(|picture| at(picture, place % width, place / width)) {
        [Some(a), Some(b)] if a == b => a >> 2 & 0x3f_3f3f,
        _ => 0xff_00ff,
    };
    let pixels: Vec<u32> = (0..width * height).map(shade).collect();
    let count = pixels.iter().filter(|&&pixel| pixel == 0xff_00ff).count();
    (Bitmap { width, height, pixels }, count)
}

/// The picture is `snapshots/SUITE/NAME.png`, beside the suite.
pub fn compare(suite: &Path, name: &[u8], screen: &Bitmap, update: bool, limits: &Limits) -> Result<(), String> {
    let folder = folder_of(suite).join("snapshots").join(suite.file_stem().unwrap_or_default());
    let [stored, actual, diff] = [".png", ".actual.png", ".diff.png"].map(|end| folder.join(safe_name(name) + end));
    match read(&stored, limits).map(|expected| difference(&expected, screen)) {
        Ok((_, 0)) => {}
        _ if update => write_png(&stored, screen)?,
        Ok((picture, count)) => {
            write_png(&actual, screen).and_then(|()| write_png(&diff, &picture))?;
            let [stored, actual, diff] = [&stored, &actual, &diff].map(|path| path.display());
            return Err(format!(
                "{count} pixels differ from the snapshot; --update accepts the new picture\nexpected:   {stored}\nactual:     {actual}\ndifference: {diff}"
            ));
        }
        Err(why) => return Err(format!("cannot read the snapshot {}: {why}; --update writes it", stored.display())),
    }
    _ = [actual, diff].map(std::fs::remove_file);
    Ok(())
}

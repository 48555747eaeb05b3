//! The screen as a GIF file. It is written under a temporary name, and takes its own once it is whole.

use std::{
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::disk::temporary_builder;
use crate::core::{
    raster::{Bitmap, Region},
    storage::{FileError, folder_of},
    util::threads::Threads,
};

/// Viewers slow down any frame shorter than this, in hundredths of a second.
const MIN_DELAY: u64 = 2;

pub struct Gif {
    path: PathBuf,
    encoder: gif::Encoder<BufWriter<NamedTempFile>>,
    /// The picture that waits to learn how long it shows, and the part of it that is new.
    waiting: Option<(Bitmap, Region)>,
    size: [usize; 2],
    seconds: f64,
    hundredths_written: u64,
}

fn changed_region(before: &Bitmap, after: &Bitmap) -> Region {
    let mut region = Region { left: after.width, top: after.height, right: 0, bottom: 0 };
    for (y, (old, new)) in before.rows(before.whole()).zip(after.rows(after.whole())).enumerate() {
        let differs = |x: &usize| old[*x] != new[*x];
        if let (Some(first), Some(last)) = ((0..old.len()).find(differs), (0..old.len()).rfind(differs)) {
            let Region { left, top, right, .. } = region;
            region = Region { left: left.min(first), top: top.min(y), right: right.max(last + 1), bottom: y + 1 };
        }
    }
    region
}

impl Gif {
    pub fn create(path: &Path, width: usize, height: usize) -> Result<Gif, FileError> {
        let open = || {
            let [width, height] =
                [width, height].map(|side| u16::try_from(side).map_err(|_| "it is too large for a GIF"));
            std::fs::create_dir_all(folder_of(path))?;
            let width = width.map_err(io::Error::other)?;
            let height = height.map_err(io::Error::other)?;
            let file = temporary_builder().tempfile_in(folder_of(path))?;
            let encoder = gif::Encoder::new(BufWriter::new(file), width, height, &[]);
            encoder.and_then(|mut it| it.set_repeat(gif::Repeat::Infinite).map(|()| it)).map_err(io::Error::other)
        };
        let encoder = open().map_err(|error| FileError::write(path, error))?;
        Ok(Gif {
            path: path.into(),
            encoder,
            waiting: None,
            size: [width, height],
            seconds: 0.0,
            hundredths_written: 0,
        })
    }

    fn hundredths_waited(&self) -> u64 {
        ((self.seconds * 100.0).round() as u64).saturating_sub(self.hundredths_written)
    }

    /// Adds a frame that shows for `seconds`. Frames that come too fast for a GIF are skipped.
    pub fn add(&mut self, picture: &Bitmap, factor: usize, seconds: f64) -> Result<(), FileError> {
        if self.waiting.is_none() || self.hundredths_waited() >= MIN_DELAY + u64::from(seconds < 0.02) {
            let mut frame = Bitmap::new(self.size[0], self.size[1], 0);
            frame.paste_enlarged(picture, factor, 0, 0, Threads::ONE);
            let region = self.waiting.as_ref().map_or(frame.whole(), |(before, _)| changed_region(before, &frame));
            if !region.is_empty() {
                self.write_waiting()?;
                self.waiting = Some((frame, region));
            }
        }
        self.seconds += seconds;
        Ok(())
    }

    fn write_waiting(&mut self) -> Result<(), FileError> {
        let Some((picture, region)) = self.waiting.take() else { return Ok(()) };
        let width = region.width();
        let height = region.height();
        let part = Bitmap { width, height, pixels: picture.rows(region).flatten().copied().collect() };
        let delay = self.hundredths_waited().max(MIN_DELAY);
        self.hundredths_written += delay;
        let frame = gif::Frame {
            left: region.left as u16,
            top: region.top as u16,
            delay: delay.min(u16::MAX.into()) as u16,
            dispose: gif::DisposalMethod::Keep,
            ..gif::Frame::from_rgb_speed(width as u16, height as u16, &part.to_rgb(), 20)
        };
        self.encoder.write_frame(&frame).map_err(|error| FileError::write(&self.path, io::Error::other(error)))
    }

    pub fn finish(mut self) -> Result<(), FileError> {
        self.write_waiting()?;
        let close = || -> io::Result<()> {
            let file = self.encoder.into_inner().map_err(io::Error::other)?.into_inner()?;
            file.persist(&self.path)?;
            Ok(())
        };
        close().map_err(|error| FileError::write(&self.path, error))
    }
}

//! Pictures of a game, compressed: for GIFs, and for scrubbing back through a game that has no checkpoints.

use std::collections::VecDeque;

use crate::core::raster::Bitmap;

const MAX_FRAMES: usize = 3600;
const MAX_BYTES: usize = 96 << 20;

#[derive(Clone)]
struct Frame {
    step: u64,
    size: [usize; 2],
    packed: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct FrameCache {
    frames: VecDeque<Frame>,
    bytes: usize,
}

impl Frame {
    fn unpacked(&self) -> Bitmap {
        let mut picture = Bitmap::new(self.size[0], self.size[1], 0);
        lz4_flex::decompress_into(&self.packed, bytemuck::cast_slice_mut(&mut picture.pixels)).expect("we packed it");
        picture
    }
}

impl FrameCache {
    pub fn forget_after(&mut self, step: u64) {
        while self.frames.back().is_some_and(|last| last.step > step) {
            self.bytes -= self.frames.pop_back().map_or(0, |frame| frame.packed.len());
        }
    }

    /// Takes the place of any from this step on.
    pub fn add(&mut self, step: u64, picture: &Bitmap) {
        self.forget_after(step.saturating_sub(1));
        let packed = lz4_flex::compress(bytemuck::cast_slice(&picture.pixels)).as_slice().to_vec();
        self.bytes += packed.len();
        self.frames.push_back(Frame { step, size: [picture.width, picture.height], packed });
        while self.frames.len() > MAX_FRAMES || self.bytes > MAX_BYTES {
            self.bytes -= self.frames.pop_front().map_or(0, |frame| frame.packed.len());
        }
    }

    /// The picture of that step, or else the last one before it.
    pub fn latest_by(&self, step: u64) -> Option<Bitmap> {
        Some(self.frames[self.frames.partition_point(|frame| frame.step <= step).checked_sub(1)?].unpacked())
    }

    /// Those from a step on, each with the steps until the next.
    pub fn into_pictures(self, first: u64) -> impl Iterator<Item = (Bitmap, u64)> + Send {
        let mut frames = self.frames.into_iter().filter(move |frame| frame.step >= first).peekable();
        std::iter::from_fn(move || {
            let frame = frames.next()?;
            Some((frame.unpacked(), frames.peek().map_or(1, |next| next.step - frame.step)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_frames_are_kept_and_a_rewind_drops_its_future() {
        let mut cache = FrameCache::default();
        let last = MAX_FRAMES as u64 + 10;
        for step in 1..=last {
            cache.add(step, &Bitmap::new(2, 2, step as u32));
        }
        assert_eq!([10, 11].map(|step| cache.latest_by(step).map(|it| it.pixels[0])), [None, Some(11)]);
        cache.add(20, &Bitmap::new(2, 2, 7));
        assert_eq!(cache.into_pictures(19).map(|(it, _)| it.pixels[0]).collect::<Vec<_>>(), [19, 7]);
    }
}

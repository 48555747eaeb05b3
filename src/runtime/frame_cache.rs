//! The last frames of a game, compressed, for scrubbing back and for GIFs.

use std::collections::VecDeque;

use crate::raster::Bitmap;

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
    /// Drops any frames from this step on, which a rewind has undone.
    pub fn add(&mut self, step: u64, picture: &Bitmap) {
        while self.frames.back().is_some_and(|last| last.step >= step) {
            self.bytes -= self.frames.pop_back().map_or(0, |frame| frame.packed.len());
        }
        let packed = lz4_flex::compress(bytemuck::cast_slice(&picture.pixels)).as_slice().to_vec();
        self.bytes += packed.len();
        self.frames.push_back(Frame { step, size: [picture.width, picture.height], packed });
        while self.frames.len() > MAX_FRAMES || self.bytes > MAX_BYTES {
            self.bytes -= self.frames.pop_front().map_or(0, |frame| frame.packed.len());
        }
    }

    pub fn first_step(&self) -> Option<u64> {
        self.frames.front().map(|frame| frame.step)
    }

    pub fn at(&self, step: u64) -> Option<Bitmap> {
        Some(self.frames[self.frames.binary_search_by_key(&step, |frame| frame.step).ok()?].unpacked())
    }

    pub fn last(&self, count: usize) -> impl Iterator<Item = Bitmap> + Send + use<> {
        let frames: Vec<Frame> = self.frames.iter().skip(self.frames.len().saturating_sub(count)).cloned().collect();
        frames.into_iter().map(|frame| frame.unpacked())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_frames_are_kept_and_a_rewind_drops_its_future() {
        let (mut cache, last) = (FrameCache::default(), MAX_FRAMES as u64 + 10);
        (1..=last).for_each(|step| cache.add(step, &Bitmap::new(2, 2, step as u32)));
        assert_eq!([10, 11].map(|step| cache.at(step).map(|it| it.pixels[0])), [None, Some(11)]);
        cache.add(20, &Bitmap::new(2, 2, 7));
        assert_eq!(cache.last(2).map(|it| it.pixels[0]).collect::<Vec<_>>(), [19, 7]);
    }
}

//! The last frames of a game, compressed, for scrubbing back and for GIFs.

use std::collections::VecDeque;

use crate::raster::Bitmap;

const MAX_FRAMES: usize = 3600;
const MAX_BYTES: usize = 96 << 20;

#[derive(Clone)]
struct Still {
    step: u64,
    size: [usize; 2],
    packed: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Film {
    stills: VecDeque<Still>,
    bytes: usize,
}

impl Still {
    fn unpacked(&self) -> Bitmap {
        let mut picture = Bitmap::new(self.size[0], self.size[1], 0);
        lz4_flex::decompress_into(&self.packed, bytemuck::cast_slice_mut(&mut picture.pixels)).expect("we packed it");
        picture
    }
}

impl Film {
    /// Drops any frames from this step on, which a rewind has undone.
    pub fn add(&mut self, step: u64, picture: &Bitmap) {
        while self.stills.back().is_some_and(|last| last.step >= step) {
            self.bytes -= self.stills.pop_back().map_or(0, |still| still.packed.len());
        }
        let packed = lz4_flex::compress(bytemuck::cast_slice(&picture.pixels)).as_slice().to_vec();
        self.bytes += packed.len();
        self.stills.push_back(Still { step, size: [picture.width, picture.height], packed });
        while self.stills.len() > MAX_FRAMES || self.bytes > MAX_BYTES {
            self.bytes -= self.stills.pop_front().map_or(0, |still| still.packed.len());
        }
    }

    pub fn first_step(&self) -> Option<u64> {
        self.stills.front().map(|still| still.step)
    }

    pub fn at(&self, step: u64) -> Option<Bitmap> {
        Some(self.stills[self.stills.binary_search_by_key(&step, |still| still.step).ok()?].unpacked())
    }

    pub fn last(&self, count: usize) -> impl Iterator<Item = Bitmap> + Send + use<> {
        let stills: Vec<Still> = self.stills.iter().skip(self.stills.len().saturating_sub(count)).cloned().collect();
        stills.into_iter().map(|still| still.unpacked())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_frames_are_kept_and_a_rewind_drops_its_future() {
        let (mut film, last) = (Film::default(), MAX_FRAMES as u64 + 10);
        (1..=last).for_each(|step| film.add(step, &Bitmap::new(2, 2, step as u32)));
        assert_eq!([10, 11].map(|step| film.at(step).map(|it| it.pixels[0])), [None, Some(11)]);
        film.add(20, &Bitmap::new(2, 2, 7));
        assert_eq!(film.last(2).map(|it| it.pixels[0]).collect::<Vec<_>>(), [19, 7]);
    }
}

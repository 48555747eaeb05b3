//! One pixel at a time, on any processor.

use super::{Blend, Job, Lanes, run_blended};
use crate::core::raster::{
    bitmap::Band,
    color::{scale_byte, scale_pixel},
};

#[derive(Clone, Copy)]
pub struct Pixel(pub u32);

#[inline(never)]
pub(super) fn run(job: impl Job, blend: Blend, target: &mut Band) {
    // SAFETY: this level needs no instruction set.
    unsafe { run_blended::<Pixel>(job, blend, target) }
}

// SAFETY, for each block below: callers pass pointers that are valid for one value.
impl Lanes for Pixel {
    const COUNT: usize = 1;

    #[inline(always)]
    unsafe fn splat(pixel: u32) -> Pixel {
        Pixel(pixel)
    }

    #[inline(always)]
    unsafe fn load(from: *const u32, _: usize) -> Pixel {
        Pixel(unsafe { *from })
    }

    #[inline(always)]
    unsafe fn load_coverage(from: *const u8) -> Pixel {
        Pixel(u32::from(unsafe { *from }) * 0x0101_0101)
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u32, _: usize) {
        unsafe { *to = self.0 }
    }

    #[inline(always)]
    unsafe fn spliced(self, rest: Pixel, count: usize) -> Pixel {
        if count > 0 { self } else { rest }
    }

    #[inline(always)]
    unsafe fn scale(self, other: Pixel) -> Pixel {
        let channel = |shift: u32| scale_byte(self.0 >> shift & 255, other.0 >> shift & 255) << shift;
        Pixel(channel(0) | channel(8) | channel(16) | channel(24))
    }

    #[inline(always)]
    unsafe fn fade(self, factor: Pixel) -> Pixel {
        Pixel(scale_pixel(self.0, factor.0 & 255))
    }

    #[inline(always)]
    unsafe fn is_zero(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    unsafe fn plus(self, other: Pixel) -> Pixel {
        let two = |a: u32, b: u32| {
            let sum = (a & 0x00ff_00ff) + (b & 0x00ff_00ff);
            (sum | ((sum >> 8 & 0x0001_0001) * 255)) & 0x00ff_00ff
        };
        Pixel(two(self.0, other.0) | two(self.0 >> 8, other.0 >> 8) << 8)
    }

    #[inline(always)]
    unsafe fn transparency(self) -> Pixel {
        Pixel((!self.0 >> 24) * 0x0101_0101)
    }
}

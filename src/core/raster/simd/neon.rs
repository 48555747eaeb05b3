//! Four pixels at a time with NEON, which every 64-bit ARM processor has.

use std::arch::aarch64::*;

use super::{Blend, Job, Lanes, run_blended};
use crate::core::raster::bitmap::Band;

#[inline(never)]
pub(super) fn run(job: impl Job, blend: Blend, target: &mut Band) {
    // SAFETY: this module is built only where there is NEON.
    unsafe { run_blended::<uint8x16_t>(job, blend, target) }
}

/// Byte shuffles: each of the first four bytes, or each pixel's top byte, to all four channels of a pixel.
const FROM_BYTES: [u8; 16] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];
const FROM_TOP: [u8; 16] = [3, 3, 3, 3, 7, 7, 7, 7, 11, 11, 11, 11, 15, 15, 15, 15];

// SAFETY, for each block below: callers promise pointers that are valid for `count` values.
impl Lanes for uint8x16_t {
    const COUNT: usize = 4;

    #[inline(always)]
    unsafe fn splat(pixel: u32) -> Self {
        unsafe { vreinterpretq_u8_u32(vdupq_n_u32(pixel)) }
    }

    #[inline(always)]
    unsafe fn load(from: *const u32, count: usize) -> Self {
        unsafe {
            if count == 4 {
                return vld1q_u8(from.cast());
            }
            let first = vld1q_dup_u32(from);
            let second = vld1q_lane_u32::<1>(from.add(count / 2), first);
            vreinterpretq_u8_u32(vld1q_lane_u32::<2>(from.add(count - 1), second))
        }
    }

    #[inline(always)]
    unsafe fn load_coverage(from: *const u8) -> Self {
        unsafe { vqtbl1q_u8(vld1q_u8(from), vld1q_u8(FROM_BYTES.as_ptr())) }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u32, count: usize) {
        unsafe { to.copy_from_nonoverlapping((&raw const self).cast(), count) }
    }

    #[inline(always)]
    unsafe fn spliced(self, rest: Self, count: usize) -> Self {
        unsafe { vbslq_u8(vcltq_u8(vld1q_u8(FROM_BYTES.as_ptr()), vdupq_n_u8(count as u8)), self, rest) }
    }

    #[inline(always)]
    unsafe fn scale(self, other: Self) -> Self {
        unsafe {
            let low = vmull_u8(vget_low_u8(self), vget_low_u8(other));
            let high = vmull_high_u8(self, other);
            vraddhn_high_u16(vraddhn_u16(low, vrshrq_n_u16::<8>(low)), high, vrshrq_n_u16::<8>(high))
        }
    }

    #[inline(always)]
    unsafe fn plus(self, other: Self) -> Self {
        unsafe { vqaddq_u8(self, other) }
    }

    #[inline(always)]
    unsafe fn is_zero(self) -> bool {
        unsafe { vmaxvq_u32(vreinterpretq_u32_u8(self)) == 0 }
    }

    #[inline(always)]
    unsafe fn transparency(self) -> Self {
        unsafe { vqtbl1q_u8(vmvnq_u8(self), vld1q_u8(FROM_TOP.as_ptr())) }
    }
}

//! Four pixels at a time with WebAssembly's SIMD, which the web's player is always built with.

use std::arch::wasm32::*;

use super::{Blend, Job, Lanes, run_blended};
use crate::core::raster::bitmap::Band;

#[inline(never)]
pub(super) fn run(job: impl Job, blend: Blend, target: &mut Band) {
    // SAFETY: a browser without this instruction set refuses the whole player.
    unsafe { run_blended::<v128>(job, blend, target) }
}

/// Each 16-bit product divided by 255, rounded, in its high byte.
#[inline(always)]
fn divided(products: v128) -> v128 {
    let rounded = u16x8_add(products, u16x8_splat(128));
    u16x8_add(rounded, u16x8_shr(rounded, 8))
}

// SAFETY, for each block below: callers promise pointers that are valid for `count` values.
impl Lanes for v128 {
    const COUNT: usize = 4;

    #[inline(always)]
    unsafe fn splat(pixel: u32) -> Self {
        u32x4_splat(pixel)
    }

    #[inline(always)]
    unsafe fn load(from: *const u32, count: usize) -> Self {
        unsafe {
            if count == 4 {
                v128_load(from.cast())
            } else {
                u32x4(*from, *from.add(count / 2), *from.add(count - 1), 0)
            }
        }
    }

    #[inline(always)]
    unsafe fn load_coverage(from: *const u8) -> Self {
        let bytes = unsafe { v128_load32_zero(from.cast()) };
        u8x16_shuffle::<0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3>(bytes, bytes)
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u32, count: usize) {
        unsafe { if count == 4 { v128_store(to.cast(), self) } else { to.copy_from((&raw const self).cast(), count) } }
    }

    #[inline(always)]
    unsafe fn spliced(self, rest: Self, count: usize) -> Self {
        v128_bitselect(self, rest, i32x4_lt(i32x4(0, 1, 2, 3), i32x4_splat(count as i32)))
    }

    #[inline(always)]
    unsafe fn scale(self, other: Self) -> Self {
        let low = divided(u16x8_extmul_low_u8x16(self, other));
        let high = divided(u16x8_extmul_high_u8x16(self, other));
        u8x16_shuffle::<1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31>(low, high)
    }

    #[inline(always)]
    unsafe fn fade(self, factor: Self) -> Self {
        let low_bytes = u16x8_splat(255);
        let factor = v128_and(factor, low_bytes);
        let even = divided(u16x8_mul(v128_and(self, low_bytes), factor));
        let odd = divided(u16x8_mul(u16x8_shr(self, 8), factor));
        v128_or(u16x8_shr(even, 8), v128_andnot(odd, low_bytes))
    }

    #[inline(always)]
    unsafe fn plus(self, other: Self) -> Self {
        u8x16_add_sat(self, other)
    }

    #[inline(always)]
    unsafe fn is_zero(self) -> bool {
        !v128_any_true(self)
    }

    #[inline(always)]
    unsafe fn transparency(self) -> Self {
        let inverse = v128_not(self);
        u8x16_shuffle::<3, 3, 3, 3, 7, 7, 7, 7, 11, 11, 11, 11, 15, 15, 15, 15>(inverse, inverse)
    }
}

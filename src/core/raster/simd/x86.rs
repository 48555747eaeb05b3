//! Eight pixels at a time with AVX2, and sixteen with AVX-512.

use std::arch::x86_64::*;

use super::{Blend, Job, Lanes, run_blended};
use crate::core::raster::bitmap::Band;

pub fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2")
}

pub fn has_avx512() -> bool {
    has_avx2() && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw")
}

#[inline(always)]
pub fn prefetch(address: *const u32) {
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is harmless.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

#[inline(always)]
pub fn prefetch_for_writing(address: *const u8) {
    // SAFETY: as in `prefetch`. An x86-64 processor that lacks this instruction ignores it.
    unsafe { std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, preserves_flags, readonly)) }
}

#[target_feature(enable = "avx2,bmi2")]
pub fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx2,bmi2")]
pub(super) fn run_avx2(job: impl Job, blend: Blend, target: &mut Band) {
    // SAFETY: this function has the instruction set.
    unsafe { run_blended::<__m256i>(job, blend, target) }
}

#[target_feature(enable = "avx512f,avx512bw,bmi2")]
pub(super) fn run_avx512(job: impl Job, blend: Blend, target: &mut Band) {
    // SAFETY: this function has the instruction set.
    unsafe { run_blended::<__m512i>(job, blend, target) }
}

/// Byte shuffles that copy each pixel's top, or bottom, byte to all four of its channels.
const FROM_TOP: [i32; 4] = [0x0303_0303, 0x0707_0707, 0x0b0b_0b0b, 0x0f0f_0f0f];
const FROM_BOTTOM: [i32; 4] = [0, 0x0404_0404, 0x0808_0808, 0x0c0c_0c0c];

#[inline(always)]
unsafe fn shuffle([a, b, c, d]: [i32; 4]) -> __m128i {
    // SAFETY: every x86-64 processor has SSE2.
    unsafe { _mm_setr_epi32(a, b, c, d) }
}

#[inline(always)]
unsafe fn first_lanes(count: usize) -> __m256i {
    static MASKS: [i32; 16] = [-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0];
    // SAFETY: callers have AVX2, and their count is at most 8.
    unsafe { _mm256_loadu_si256(MASKS.as_ptr().add(8).sub(count).cast()) }
}

// SAFETY, for each block in both implementations: callers promise the instruction set and valid pointers,
// and masked-off lanes are never touched.
impl Lanes for __m256i {
    const COUNT: usize = 8;

    #[inline(always)]
    unsafe fn splat(pixel: u32) -> Self {
        unsafe { _mm256_set1_epi32(pixel as i32) }
    }

    #[inline(always)]
    unsafe fn load(from: *const u32, count: usize) -> Self {
        unsafe {
            if count == 8 {
                _mm256_loadu_si256(from.cast())
            } else {
                _mm256_maskload_epi32(from.cast(), first_lanes(count))
            }
        }
    }

    #[inline(always)]
    unsafe fn load_coverage(from: *const u8) -> Self {
        unsafe {
            let bytes = _mm256_cvtepu8_epi32(_mm_loadl_epi64(from.cast()));
            _mm256_shuffle_epi8(bytes, _mm256_broadcastsi128_si256(shuffle(FROM_BOTTOM)))
        }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u32, count: usize) {
        unsafe {
            if count == 8 {
                _mm256_storeu_si256(to.cast(), self)
            } else {
                _mm256_maskstore_epi32(to.cast(), first_lanes(count), self)
            }
        }
    }

    #[inline(always)]
    unsafe fn scale(self, other: Self) -> Self {
        unsafe {
            let zero = _mm256_setzero_si256();
            let half = _mm256_set1_epi16(128);
            let by_255 = _mm256_set1_epi16(257);
            let low = _mm256_mullo_epi16(_mm256_unpacklo_epi8(self, zero), _mm256_unpacklo_epi8(other, zero));
            let high = _mm256_mullo_epi16(_mm256_unpackhi_epi8(self, zero), _mm256_unpackhi_epi8(other, zero));
            _mm256_packus_epi16(
                _mm256_mulhi_epu16(_mm256_add_epi16(low, half), by_255),
                _mm256_mulhi_epu16(_mm256_add_epi16(high, half), by_255),
            )
        }
    }

    #[inline(always)]
    unsafe fn fade(self, factor: Self) -> Self {
        unsafe {
            let half = _mm256_set1_epi16(128);
            let by_255 = _mm256_set1_epi16(257);
            let low_bytes = _mm256_set1_epi16(255);
            let factor = _mm256_and_si256(factor, low_bytes);
            let even = _mm256_add_epi16(_mm256_mullo_epi16(_mm256_and_si256(self, low_bytes), factor), half);
            let odd = _mm256_add_epi16(_mm256_mullo_epi16(_mm256_srli_epi16::<8>(self), factor), half);
            _mm256_or_si256(_mm256_mulhi_epu16(even, by_255), _mm256_slli_epi16::<8>(_mm256_mulhi_epu16(odd, by_255)))
        }
    }

    #[inline(always)]
    unsafe fn spliced(self, rest: Self, count: usize) -> Self {
        unsafe { _mm256_blendv_epi8(rest, self, first_lanes(count)) }
    }

    #[inline(always)]
    unsafe fn plus(self, other: Self) -> Self {
        unsafe { _mm256_adds_epu8(self, other) }
    }

    #[inline(always)]
    unsafe fn is_zero(self) -> bool {
        unsafe { _mm256_testz_si256(self, self) == 1 }
    }

    #[inline(always)]
    unsafe fn transparency(self) -> Self {
        unsafe {
            let inverse = _mm256_xor_si256(self, _mm256_set1_epi8(-1));
            _mm256_shuffle_epi8(inverse, _mm256_broadcastsi128_si256(shuffle(FROM_TOP)))
        }
    }
}

impl Lanes for __m512i {
    const COUNT: usize = 16;

    #[inline(always)]
    unsafe fn splat(pixel: u32) -> Self {
        unsafe { _mm512_set1_epi32(pixel as i32) }
    }

    #[inline(always)]
    unsafe fn load(from: *const u32, count: usize) -> Self {
        unsafe { _mm512_maskz_loadu_epi32(((1_u32 << count) - 1) as u16, from.cast()) }
    }

    #[inline(always)]
    unsafe fn load_coverage(from: *const u8) -> Self {
        unsafe {
            let bytes = _mm512_cvtepu8_epi32(_mm_loadu_si128(from.cast()));
            _mm512_shuffle_epi8(bytes, _mm512_broadcast_i32x4(shuffle(FROM_BOTTOM)))
        }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u32, count: usize) {
        unsafe { _mm512_mask_storeu_epi32(to.cast(), ((1_u32 << count) - 1) as u16, self) }
    }

    #[inline(always)]
    unsafe fn scale(self, other: Self) -> Self {
        unsafe {
            let zero = _mm512_setzero_si512();
            let half = _mm512_set1_epi16(128);
            let by_255 = _mm512_set1_epi16(257);
            let low = _mm512_mullo_epi16(_mm512_unpacklo_epi8(self, zero), _mm512_unpacklo_epi8(other, zero));
            let high = _mm512_mullo_epi16(_mm512_unpackhi_epi8(self, zero), _mm512_unpackhi_epi8(other, zero));
            _mm512_packus_epi16(
                _mm512_mulhi_epu16(_mm512_add_epi16(low, half), by_255),
                _mm512_mulhi_epu16(_mm512_add_epi16(high, half), by_255),
            )
        }
    }

    #[inline(always)]
    unsafe fn spliced(self, rest: Self, count: usize) -> Self {
        unsafe { _mm512_mask_blend_epi32(((1_u32 << count) - 1) as u16, rest, self) }
    }

    #[inline(always)]
    unsafe fn plus(self, other: Self) -> Self {
        unsafe { _mm512_adds_epu8(self, other) }
    }

    #[inline(always)]
    unsafe fn is_zero(self) -> bool {
        unsafe { _mm512_test_epi32_mask(self, self) == 0 }
    }

    #[inline(always)]
    unsafe fn transparency(self) -> Self {
        unsafe {
            let inverse = _mm512_xor_si512(self, _mm512_set1_epi8(-1));
            _mm512_shuffle_epi8(inverse, _mm512_broadcast_i32x4(shuffle(FROM_TOP)))
        }
    }
}

//! The SIMD levels: what each has to offer, and running a span routine on one.

mod jobs;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_family = "wasm")]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use jobs::Source;
use jobs::{ADD, Blit, BlitSpans, Fill, FillMask, FillSpans, Job, MULTIPLY, NORMAL, REPLACE, blended};

use super::{Region, bitmap::Band};

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub enum Blend {
    #[default]
    Normal,
    Add,
    Multiply,
    Replace,
}

/// An instruction set that this processor has; only `available` makes one.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Level(Set);

#[derive(Clone, Copy, PartialEq, Debug)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
    #[cfg(target_family = "wasm")]
    Simd128,
}

/// Some pixels in a register.
///
/// # Safety
/// The processor must have the instruction set, and pointers must be valid for `count` values.
trait Lanes: Copy {
    const COUNT: usize;
    unsafe fn splat(pixel: u32) -> Self;
    unsafe fn load(from: *const u32, count: usize) -> Self;
    /// Each coverage byte in all four channels. May read `MASK_PADDING` bytes.
    unsafe fn load_coverage(from: *const u8) -> Self;
    unsafe fn store(self, to: *mut u32, count: usize);
    /// The first `count` pixels of `self`, and then those of `rest`.
    unsafe fn spliced(self, rest: Self, count: usize) -> Self;
    /// Per channel, `self * other / 255`, rounded.
    unsafe fn scale(self, other: Self) -> Self;
    /// Per channel, saturating.
    unsafe fn plus(self, other: Self) -> Self;
    unsafe fn is_zero(self) -> bool;
    /// 255 less the alpha, in every channel.
    unsafe fn transparency(self) -> Self;

    /// `self` times a factor that is the same in all channels of a pixel.
    #[inline(always)]
    unsafe fn fade(self, factor: Self) -> Self {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.scale(factor) }
    }
}

/// Bytes that a coverage mask must have past its end.
pub const MASK_PADDING: usize = 16;

/// A run of pixels: its offset in the bitmap, and its length.
pub type Span = [u32; 2];

/// # Safety
/// The processor must have `L`'s instruction set.
#[inline(always)]
unsafe fn run_blended<L: Lanes>(job: impl Job, blend: Blend, target: &mut Band) {
    // SAFETY: the caller's promise is passed on.
    unsafe {
        match blend {
            Blend::Normal => job.run::<L, NORMAL>(target),
            Blend::Add => job.run::<L, ADD>(target),
            Blend::Multiply => job.run::<L, MULTIPLY>(target),
            Blend::Replace => job.run::<L, REPLACE>(target),
        }
    }
}

impl Level {
    /// This processor's levels, by name, the fastest last.
    pub fn available() -> Vec<(&'static str, Level)> {
        let levels = std::iter::once(("portable", Level(Set::Portable)));
        #[cfg(target_arch = "x86_64")]
        let levels = levels
            .chain(x86::has_avx2().then_some(("avx2", Level(Set::Avx2))))
            .chain(x86::has_avx512().then_some(("avx512", Level(Set::Avx512))));
        #[cfg(target_arch = "aarch64")]
        let levels = levels.chain([("neon", Level(Set::Neon))]);
        #[cfg(target_family = "wasm")]
        let levels = levels.chain([("simd128", Level(Set::Simd128))]);
        levels.collect()
    }

    /// The level of that name if the processor has it, and otherwise the fastest.
    pub fn choose(name: Option<&str>) -> Level {
        let levels = Level::available();
        levels.iter().find(|level| Some(level.0) == name).unwrap_or(&levels[levels.len() - 1]).1
    }

    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_unsafe))]
    fn run(self, job: impl Job, blend: Blend, target: &mut Band) {
        // SAFETY: a level exists only if the processor has its instruction set.
        unsafe {
            match self.0 {
                Set::Portable => portable::run(job, blend, target),
                #[cfg(target_arch = "x86_64")]
                Set::Avx2 => x86::run_avx2(job, blend, target),
                #[cfg(target_arch = "x86_64")]
                Set::Avx512 => x86::run_avx512(job, blend, target),
                #[cfg(target_arch = "aarch64")]
                Set::Neon => neon::run(job, blend, target),
                #[cfg(target_family = "wasm")]
                Set::Simd128 => wasm::run(job, blend, target),
            }
        }
    }

    /// Runs plain code compiled for this level, so that its loops use the wider registers.
    #[inline(always)]
    pub fn widen<R>(self, work: impl FnOnce() -> R) -> R {
        match self.0 {
            // SAFETY: as in `run`; the AVX-512 level includes AVX2.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 | Set::Avx512 => unsafe { x86::with_avx2(work) },
            _ => work(),
        }
    }

    #[inline]
    pub fn fill(self, target: &mut Band, region: Region, pixel: u32, blend: Blend) {
        if !region.is_empty() {
            self.run(Fill(region, pixel), blend.for_solid(pixel), target);
        }
    }

    #[inline]
    pub fn fill_spans(self, target: &mut Band, spans: &[Span], pixel: u32, blend: Blend) {
        self.run(FillSpans(spans, pixel), blend.for_solid(pixel), target);
    }

    /// `mask` holds a row of coverages, `stride` long, for each row of the region, and then `MASK_PADDING` more.
    pub fn fill_mask(self, target: &mut Band, region: Region, mask: &[u8], stride: usize, pixel: u32, blend: Blend) {
        if !region.is_empty() {
            self.run(FillMask(region, mask, stride, pixel), blend, target);
        }
    }

    /// The source has the pixels of each span in turn.
    pub fn blit_spans(self, target: &mut Band, spans: &[Span], source: Source, blend: Blend) {
        self.run(BlitSpans(spans, source), blend, target);
    }

    #[inline]
    pub fn blit(self, target: &mut Band, region: Region, source: Source, blend: Blend) {
        if !region.is_empty() {
            self.run(Blit(region, source), blend, target);
        }
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch_for_writing(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch_for_writing(address);
}

impl Band<'_> {
    /// Has the processor start to fetch a short span. It cannot guess where the next row of a small shape lies.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub(super) fn prefetch(&self, [offset, length]: Span) {
        #[cfg(target_arch = "x86_64")]
        for pixel in [offset, offset.wrapping_add(length)] {
            x86::prefetch(self.pixels.as_ptr().wrapping_add(pixel as usize).wrapping_sub(self.start()));
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_region(&self, region: Region) {
        for y in region.top..region.bottom {
            self.prefetch([y.wrapping_mul(self.width).wrapping_add(region.left) as u32, region.width() as u32]);
        }
    }
}

impl Blend {
    #[inline]
    pub(super) fn for_solid(self, pixel: u32) -> Blend {
        if self == Blend::Normal && pixel >> 24 == 255 { Blend::Replace } else { self }
    }

    /// Blends a single pixel, where a span routine would cost more than it saves.
    #[inline(always)]
    pub(super) fn onto(self, address: &mut u32, pixel: u32) {
        let under = portable::Pixel(*address);
        let source = (portable::Pixel(pixel), None);
        // SAFETY: the portable level needs no instruction set.
        *address = unsafe {
            match self.for_solid(pixel) {
                Blend::Normal => blended::<_, NORMAL>(under, source).0,
                Blend::Add => blended::<_, ADD>(under, source).0,
                Blend::Multiply => blended::<_, MULTIPLY>(under, source).0,
                Blend::Replace => pixel,
            }
        };
    }
}

//! The span routines. Each is written once over `Lanes`, so every SIMD level gives the same bytes.

#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_family = "wasm")]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::{Bitmap, Region};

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

/// Where a routine writes, and where its colours come from.
trait Job {
    /// # Safety
    /// The processor must have `L`'s instruction set.
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Bitmap);
}

const NORMAL: u8 = Blend::Normal as u8;
const ADD: u8 = Blend::Add as u8;
const MULTIPLY: u8 = Blend::Multiply as u8;
const REPLACE: u8 = Blend::Replace as u8;

/// # Safety
/// As for `Lanes`.
#[inline(always)]
unsafe fn blended<L: Lanes, const BLEND: u8>(under: L, (color, coverage): (L, Option<L>)) -> L {
    // SAFETY: the caller's promise is passed on.
    unsafe {
        match (BLEND, coverage) {
            (NORMAL, _) => color.plus(under.fade(color.transparency())),
            (ADD, _) => color.plus(under),
            (MULTIPLY, _) => under.scale(color.plus(color.transparency())),
            (_, Some(coverage)) => color.plus(under.fade(coverage.transparency())),
            (_, None) => color,
        }
    }
}

/// Blends `length` pixels of a bitmap that ends at `end`. `source` gives the colours and the coverage from an offset
/// on, for a count of pixels.
///
/// # Safety
/// As for `Lanes`.
#[inline(always)]
unsafe fn blend_run<L: Lanes, const BLEND: u8>(
    start: *mut u32,
    length: usize,
    end: *const u32,
    source: impl Fn(usize, usize) -> (L, Option<L>),
) {
    let (whole, rest) = (length - length % L::COUNT, length % L::COUNT);
    // SAFETY: only the last step reaches past the run, and no further than the bitmap.
    unsafe {
        let mut offset = 0;
        while offset < whole {
            let address = start.add(offset);
            blended::<L, BLEND>(L::load(address, L::COUNT), source(offset, L::COUNT)).store(address, L::COUNT);
            offset += L::COUNT;
        }
        let address = start.add(whole);
        if rest > 0 && address.wrapping_add(L::COUNT).cast_const() <= end {
            // Writing the next pixels back as they were is far faster than a masked store on AMD processors.
            let under = L::load(address, L::COUNT);
            blended::<L, BLEND>(under, source(whole, rest)).spliced(under, rest).store(address, L::COUNT);
        } else if rest > 0 {
            blended::<L, BLEND>(L::load(address, rest), source(whole, rest)).store(address, rest);
        }
    }
}

/// Blends a region, which must not be empty. `source` takes a row, an offset in it and a count of pixels.
///
/// # Safety
/// As for `Lanes`.
#[inline(always)]
unsafe fn blend_region<L: Lanes, const BLEND: u8>(
    target: &mut Bitmap,
    region: Region,
    source: impl Fn(usize, usize, usize) -> (L, Option<L>),
) {
    /// Up to this size a region goes column by column, which leaves nothing to work out for each row.
    const SMALL: usize = 32;
    assert!(region.right <= target.width && region.bottom * target.width <= target.pixels.len());
    let (stride, width, height, pixels) =
        (target.width, region.width(), region.height(), target.pixels.as_mut_ptr_range());
    let corner = pixels.start.wrapping_add(region.top * stride + region.left);
    let has_room = corner.wrapping_add((height - 1) * stride + width + L::COUNT) <= pixels.end;
    // SAFETY: the region lies in the bitmap, and a step reaches past it only where there is room.
    unsafe {
        if L::COUNT == 1 || width.max(height) > SMALL || !has_room {
            for y in 0..height {
                blend_run::<L, BLEND>(
                    corner.add(y * stride),
                    width,
                    pixels.end,
                    #[inline(always)]
                    |offset, count| source(y, offset, count),
                );
            }
            return;
        }
        let (whole, rest) = (width - width % L::COUNT, width % L::COUNT);
        for offset in (0..whole).step_by(L::COUNT) {
            for y in 0..height {
                let address = corner.add(y * stride + offset);
                blended::<L, BLEND>(L::load(address, L::COUNT), source(y, offset, L::COUNT)).store(address, L::COUNT);
            }
        }
        for y in 0..if rest > 0 { height } else { 0 } {
            let address = corner.add(y * stride + whole);
            let under = L::load(address, L::COUNT);
            blended::<L, BLEND>(under, source(y, whole, rest)).spliced(under, rest).store(address, L::COUNT);
        }
    }
}

struct Fill(Region, u32);

impl Job for Fill {
    #[inline(always)]
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Bitmap) {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            let color = L::splat(self.1);
            blend_region::<L, BLEND>(target, self.0, |_, _, _| (color, None));
        }
    }
}

struct FillSpans<'a>(&'a [Span], u32);

impl Job for FillSpans<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Bitmap) {
        // SAFETY: each span is checked.
        unsafe {
            let (color, size, pixels) = (L::splat(self.1), target.pixels.len(), target.pixels.as_mut_ptr_range());
            for [offset, length] in self.0.iter().map(|span| [span[0] as usize, span[1] as usize]) {
                assert!(offset + length <= size);
                blend_run::<L, BLEND>(pixels.start.add(offset), length, pixels.end, |_, _| (color, None));
            }
        }
    }
}

struct FillMask<'a>(Region, &'a [u8], usize, u32);

impl Job for FillMask<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Bitmap) {
        let FillMask(region, mask, stride, pixel) = self;
        assert!(stride >= region.width() && mask.len() >= stride * region.height() + MASK_PADDING);
        // SAFETY: the mask's length was checked.
        unsafe {
            let color = L::splat(pixel);
            blend_region::<L, BLEND>(
                target,
                region,
                #[inline(always)]
                |y, offset, _| {
                    let coverage = L::load_coverage(mask.as_ptr().add(y * stride + offset));
                    (color.fade(coverage), Some(coverage))
                },
            );
        }
    }
}

/// Rows of pixels, `stride` apart, to be multiplied by `tint`.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub pixels: &'a [u32],
    pub stride: usize,
    pub tint: u32,
}

struct Blit<'a>(Region, Source<'a>);

impl Job for Blit<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Bitmap) {
        let Blit(region, Source { pixels, stride, tint }) = self;
        assert!(pixels.len() >= (region.height() - 1) * stride + region.width());
        let address = |y: usize, offset: usize| pixels.as_ptr().wrapping_add(y * stride + offset);
        // SAFETY: the source's length was checked.
        unsafe {
            if tint == u32::MAX {
                return blend_region::<L, BLEND>(
                    target,
                    region,
                    #[inline(always)]
                    |y, offset, count| (L::load(address(y, offset), count), None),
                );
            }
            let factor = L::splat(tint);
            blend_region::<L, BLEND>(
                target,
                region,
                #[inline(always)]
                |y, offset, count| (L::load(address(y, offset), count).scale(factor), None),
            );
        }
    }
}

/// # Safety
/// The processor must have `L`'s instruction set.
#[inline(always)]
unsafe fn run_blended<L: Lanes>(job: impl Job, blend: Blend, target: &mut Bitmap) {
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
    fn run(self, job: impl Job, blend: Blend, target: &mut Bitmap) {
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
    pub fn fill(self, target: &mut Bitmap, region: Region, pixel: u32, blend: Blend) {
        if !region.is_empty() {
            self.run(Fill(region, pixel), blend.for_solid(pixel), target);
        }
    }

    #[inline]
    pub fn fill_spans(self, target: &mut Bitmap, spans: &[Span], pixel: u32, blend: Blend) {
        self.run(FillSpans(spans, pixel), blend.for_solid(pixel), target);
    }

    /// `mask` holds a row of coverages, `stride` long, for each row of the region, and then `MASK_PADDING` more.
    pub fn fill_mask(self, target: &mut Bitmap, region: Region, mask: &[u8], stride: usize, pixel: u32, blend: Blend) {
        if !region.is_empty() {
            self.run(FillMask(region, mask, stride, pixel), blend, target);
        }
    }

    #[inline]
    pub fn blit(self, target: &mut Bitmap, region: Region, source: Source, blend: Blend) {
        if !region.is_empty() {
            self.run(Blit(region, source), blend, target);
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
        let (under, source) = (portable::Pixel(*address), (portable::Pixel(pixel), None));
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

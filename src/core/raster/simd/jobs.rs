//! The span routines. Each is written once over `Lanes`, so every SIMD level gives the same bytes.

use super::{Blend, Lanes, MASK_PADDING, Span};
use crate::core::raster::{Region, bitmap::Band};

/// Where a routine writes, and where its colours come from.
pub(super) trait Job {
    /// # Safety
    /// The processor must have `L`'s instruction set.
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Band);
}

pub(super) const NORMAL: u8 = Blend::Normal as u8;
pub(super) const ADD: u8 = Blend::Add as u8;
pub(super) const MULTIPLY: u8 = Blend::Multiply as u8;
pub(super) const REPLACE: u8 = Blend::Replace as u8;

/// # Safety
/// As for `Lanes`.
#[inline(always)]
pub(super) unsafe fn blended<L: Lanes, const BLEND: u8>(under: L, (color, coverage): (L, Option<L>)) -> L {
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

/// A pixel's index in rows of that stride. It has no check for overflow, which would cost a multiplication in each step.
#[inline(always)]
fn index_of(x: usize, y: usize, stride: usize) -> usize {
    y.wrapping_mul(stride).wrapping_add(x)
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
    let whole = length - length % L::COUNT;
    let rest = length % L::COUNT;
    // SAFETY: only the last step reaches past the run, and no further than the bitmap.
    unsafe {
        let mut offset = 0;
        while offset < whole {
            let address = start.add(offset);
            let colors = source(offset, L::COUNT);
            // A large sprite has many clear pixels, which change nothing.
            if BLEND == REPLACE || !colors.0.is_zero() {
                blended::<L, BLEND>(L::load(address, L::COUNT), colors).store(address, L::COUNT);
            }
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
    target: &mut Band,
    region: Region,
    source: impl Fn(usize, usize, usize) -> (L, Option<L>),
) {
    /// Up to this size a region goes column by column, which leaves nothing to work out for each row.
    const SMALL: usize = 32;
    assert!(region.right <= target.width && region.top >= target.top);
    assert!((region.bottom - target.top) * target.width <= target.pixels.len());
    let stride = target.width;
    let width = region.width();
    let height = region.height();
    let pixels = target.pixels.as_mut_ptr_range();
    let corner = pixels.start.wrapping_add((region.top - target.top) * stride + region.left);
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
        let whole = width - width % L::COUNT;
        let rest = width % L::COUNT;
        for offset in (0..whole).step_by(L::COUNT) {
            for y in 0..height {
                let address = corner.add(index_of(offset, y, stride));
                blended::<L, BLEND>(L::load(address, L::COUNT), source(y, offset, L::COUNT)).store(address, L::COUNT);
            }
        }
        for y in 0..if rest > 0 { height } else { 0 } {
            let address = corner.add(index_of(whole, y, stride));
            let under = L::load(address, L::COUNT);
            blended::<L, BLEND>(under, source(y, whole, rest)).spliced(under, rest).store(address, L::COUNT);
        }
    }
}

pub struct Fill(pub Region, pub u32);

impl Job for Fill {
    #[inline(always)]
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Band) {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            let color = L::splat(self.1);
            blend_region::<L, BLEND>(target, self.0, |_, _, _| (color, None));
        }
    }
}

/// A multiple of every `Lanes::COUNT`.
const SHORT: usize = 16;

/// Fills each span. A span of up to `steps` registers takes just that many, so the processor has no lengths to guess.
///
/// # Safety
/// As for `Lanes`.
#[inline(always)]
unsafe fn fill_spans<L: Lanes, const BLEND: u8>(target: &mut Band, spans: &[Span], steps: usize, color: L) {
    let size = target.pixels.len();
    let start = target.start();
    let pixels = target.pixels.as_mut_ptr_range();
    // A span above the band gets a huge offset, and so fails the checks.
    for [offset, length] in spans.iter().map(|span| [span[0].wrapping_sub(start as u32) as usize, span[1] as usize]) {
        // SAFETY: each span is checked, and the caller's promise is passed on.
        unsafe {
            if steps == 0 || length > steps * L::COUNT || offset >= size.saturating_sub(steps * L::COUNT) {
                assert!(offset <= size && length <= size - offset);
                blend_run::<L, BLEND>(pixels.start.add(offset), length, pixels.end, |_, _| (color, None));
                continue;
            }
            for first in (0..steps).map(|step| step * L::COUNT) {
                let count = length.saturating_sub(first).min(L::COUNT);
                let address = pixels.start.add(offset).add(first);
                let under = L::load(address, L::COUNT);
                blended::<L, BLEND>(under, (color, None)).spliced(under, count).store(address, L::COUNT);
            }
        }
    }
}

pub struct FillSpans<'a>(pub &'a [Span], pub u32);

impl Job for FillSpans<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Band) {
        let FillSpans(spans, pixel) = self;
        // A shape is mostly at its widest in the middle.
        let typical_length = spans.get(spans.len() / 2).map_or(0, |span| span[1] as usize);
        // SAFETY: the caller's promise is passed on.
        unsafe {
            let color = L::splat(pixel);
            // Each call has a constant, so that the steps along a span are unrolled.
            if L::COUNT == 1 || typical_length > SHORT {
                fill_spans::<L, BLEND>(target, spans, 0, color);
            } else if typical_length > L::COUNT {
                fill_spans::<L, BLEND>(target, spans, SHORT / L::COUNT, color);
            } else {
                fill_spans::<L, BLEND>(target, spans, 1, color);
            }
        }
    }
}

pub struct FillMask<'a>(pub Region, pub &'a [u8], pub usize, pub u32);

impl Job for FillMask<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Band) {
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
                    let coverage = L::load_coverage(mask.as_ptr().add(index_of(offset, y, stride)));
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

pub struct Blit<'a>(pub Region, pub Source<'a>);

impl Job for Blit<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Band) {
        let Blit(region, Source { pixels, stride, tint }) = self;
        assert!(pixels.len() >= (region.height() - 1) * stride + region.width());
        let address = |y: usize, offset: usize| pixels.as_ptr().wrapping_add(index_of(offset, y, stride));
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

/// Spans, whose pixels come one after another from a source. Its stride is not used.
pub struct BlitSpans<'a>(pub &'a [Span], pub Source<'a>);

impl Job for BlitSpans<'_> {
    #[inline(always)]
    unsafe fn run<L: Lanes, const BLEND: u8>(self, target: &mut Band) {
        let BlitSpans(spans, Source { pixels: mut rest, tint, .. }) = self;
        let size = target.pixels.len();
        let start = target.start();
        let pixels = target.pixels.as_mut_ptr_range();
        for [offset, length] in spans.iter().map(|span| [(span[0] as usize).wrapping_sub(start), span[1] as usize]) {
            let colors = rest.split_off(..length).expect("there is a pixel for each of a span's");
            assert!(offset <= size && length <= size - offset);
            // SAFETY: the span and its source were checked.
            unsafe {
                blend_run::<L, BLEND>(
                    pixels.start.add(offset),
                    length,
                    pixels.end,
                    #[inline(always)]
                    |first, count| {
                        let colors = L::load(colors.as_ptr().add(first), count);
                        (if tint == u32::MAX { colors } else { colors.scale(L::splat(tint)) }, None)
                    },
                );
            }
        }
    }
}

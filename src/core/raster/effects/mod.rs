//! Effects on the target's pixels. Each gives what it would over the whole target, but only within the clip and the
//! mask. They are plain loops that compile to vector code, in arithmetic that gives the same bytes at every level.

mod blur;
mod colors;

use glam::DVec2;

use super::{
    Blend, Color, Painter, Region, bitmap::Band, color::saturate, painter::EffectBuffers, pen::Pen, simd::Source,
};

pub enum Effect<'a> {
    Blur { radius: usize },
    Bloom { threshold: f32, radius: usize, strength: f32 },
    Vignette { strength: f32 },
    Scanlines { strength: f64 },
    Pixelate { size: usize },
    Fringe { distance: isize },
    Grade { saturation: f32, contrast: f32, brightness: f32 },
    Palette { colors: &'a [Color], dither: f32 },
}

/// A number from 0 to 255, rounded, by a sum that suits vector code.
#[inline(always)]
fn rounded(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits() & 255
}

impl Painter<'_> {
    pub fn effect(&mut self, effect: &Effect) {
        let region = self.pen.clip;
        if region.is_empty() {
            return;
        }
        match *effect {
            Effect::Vignette { strength } => self.with_blend(Some(Blend::Multiply), |it| it.vignette(strength)),
            Effect::Scanlines { strength } => self.with_blend(Some(Blend::Multiply), |painter| {
                let shadow = Color::BLACK.with_alpha(strength).to_pixel();
                for y in (region.top | 1..region.bottom).step_by(2) {
                    painter.fill_region(Region { top: y, bottom: y + 1, ..region }, shadow);
                }
            }),
            _ => {
                let mut buffers = std::mem::take(&mut self.scratch.effects);
                let target = self.target.pixels();
                buffers.result.resize(target.pixels.len(), 0);
                work_out(effect, target, self.pen, &mut buffers);
                let stride = target.width;
                let first = region.top * target.width + region.left;
                self.blit(region, Source { pixels: &buffers.result[first..], stride, tint: u32::MAX }, Blend::Replace);
                self.scratch.effects = buffers;
            }
        }
    }

    /// Darkens by nothing in the middle, and by `strength` in the corners.
    fn vignette(&mut self, strength: f32) {
        let region = self.pen.clip;
        let half = self.target.pixels().region().to_aabb().center();
        let start = (DVec2::new(region.left as f64, region.top as f64) + 0.5) / half - 1.0;
        self.shade(region, [start, DVec2::X / half.x, DVec2::Y / half.y], Color::BLACK.0, |squared| {
            let share = saturate((squared - 0.2) / 1.8);
            strength * share * (2.0 - share)
        });
    }
}

/// Writes at least the pen's clip of `buffers.result`, which is as large as the target.
fn work_out(effect: &Effect, target: &Band, pen: &Pen, EffectBuffers { result, spare }: &mut EffectBuffers) {
    /// Roughly, in the unit that `Threads` has.
    const COST_OF_A_PIXEL: usize = 3;
    let width = target.width;
    let mut source = &*target.pixels;
    pen.level.widen(
        #[inline(always)]
        || match *effect {
            Effect::Bloom { threshold, radius, strength } => {
                blur::bloom(target, result, spare, threshold, radius, strength);
            }
            Effect::Pixelate { size } => pixelate(target, result, size),
            Effect::Blur { radius } => {
                spare.resize(source.len(), 0);
                blur::down(source, spare, width, radius);
            }
            _ => {}
        },
    );
    match effect {
        Effect::Bloom { .. } | Effect::Pixelate { .. } => return,
        Effect::Blur { .. } => source = spare,
        _ => {}
    }
    let rows = &mut result[pen.clip.top * width..pen.clip.bottom * width];
    pen.threads.for_cost(COST_OF_A_PIXEL * rows.len()).for_rows(rows, width, |first_row, out| {
        let top = pen.clip.top + first_row;
        let source = &source[top * width..][..out.len()];
        pen.level.widen(
            #[inline(always)]
            || work_out_rows(effect, source, out, [width, top]),
        );
    });
}

/// The part of an effect that needs no other rows. These are `width` long, from row `top`.
#[inline(always)]
fn work_out_rows(effect: &Effect, source: &[u32], out: &mut [u32], [width, top]: [usize; 2]) {
    match *effect {
        Effect::Blur { radius } => blur::across(source, out, width, radius),
        Effect::Fringe { distance } => fringe(source, out, width, distance),
        Effect::Grade { saturation, contrast, brightness } => {
            colors::grade(source, out, saturation, contrast, brightness)
        }
        Effect::Palette { colors, dither } => colors::reduce(source, out, [width, top], colors, dither),
        Effect::Bloom { .. } | Effect::Pixelate { .. } | Effect::Vignette { .. } | Effect::Scanlines { .. } => {}
    }
}

/// Gives each block its mean.
#[inline(always)]
fn pixelate(source: &Band, out: &mut [u32], size: usize) {
    let width = source.width;
    let size = size.min(width.max(source.region().height()));
    let mut sums = vec![0_u32; 4 * width];
    for (band, out) in source.pixels.chunks(width * size).zip(out.chunks_mut(width * size)) {
        sums.fill(0);
        for row in band.chunks_exact(width) {
            for (sum, &byte) in sums.iter_mut().zip(bytemuck::cast_slice::<u32, u8>(row)) {
                *sum += u32::from(byte);
            }
        }
        let (first, rest) = out.split_at_mut(width);
        for (columns, block) in sums.as_chunks::<4>().0.chunks(size).zip(first.chunks_mut(size)) {
            let add =
                |total: [f32; 4], column: &[u32; 4]| std::array::from_fn(|it| total[it] + column[it] as i32 as f32);
            let total = columns.iter().fold([0.0; 4], add);
            let count = (block.len() * (band.len() / width)) as i32 as f32;
            block.fill(u32::from_le_bytes(total.map(|channel| rounded(channel / count) as u8)));
        }
        for row in rest.chunks_exact_mut(width) {
            row.copy_from_slice(first);
        }
    }
}

/// Draws red to the left, and blue to the right.
#[inline(always)]
fn fringe(source: &[u32], out: &mut [u32], width: usize, distance: isize) {
    let reach = distance.unsigned_abs().min(width);
    let mut padded = vec![0; width + 2 * reach];
    for (row, out) in source.chunks_exact(width).zip(out.chunks_exact_mut(width)) {
        padded[..reach].fill(row[0]);
        padded[reach..reach + width].copy_from_slice(row);
        padded[reach + width..].fill(row[width - 1]);
        let left = &padded[..width];
        let right = &padded[2 * reach..];
        let (reds, blues) = if distance < 0 { (left, right) } else { (right, left) };
        for (out, ((red, green), blue)) in out.iter_mut().zip(reds.iter().zip(row).zip(blues)) {
            *out = (*red.max(green).max(blue) & 0xff00_0000) | red & 0xff_0000 | green & 0xff00 | blue & 0xff;
        }
    }
}

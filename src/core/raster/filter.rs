//! Texture sampling along a span, by nearest neighbour or with a bilinear filter, in fixed-point coordinates.

use std::ops::Range;

use glam::{DAffine2, DVec2};

use super::{
    Bitmap, Region,
    color::{saturate, scale_pixel, to_byte},
};

/// Coordinates in an image are fixed-point, with this many bits of fraction.
pub const FRACTION_BITS: u32 = 16;

/// An image's pixels, with its corner first.
#[derive(Clone, Copy)]
pub struct Texels<'a> {
    pub pixels: &'a [u32],
    pub stride: usize,
    /// The last column and the last row.
    pub last: [i32; 2],
}

impl<'a> Texels<'a> {
    #[inline]
    pub fn new(bitmap: &'a Bitmap, region: Region) -> Texels<'a> {
        Texels::of_rows(&bitmap.pixels, bitmap.width, region)
    }

    /// The same, for pixels in rows of that width.
    #[inline]
    pub fn of_rows(pixels: &'a [u32], width: usize, region: Region) -> Texels<'a> {
        Texels {
            pixels: &pixels[region.top * width + region.left..],
            stride: width,
            last: [region.width() as i32 - 1, region.height() as i32 - 1],
        }
    }

    #[inline(always)]
    pub(super) fn at(&self, x: i32, y: i32) -> u32 {
        let index = y.max(0).min(self.last[1]) as usize * self.stride + x.max(0).min(self.last[0]) as usize;
        self.pixels.get(index).copied().unwrap_or(0)
    }

    /// Samples `RUN` pixels, from a place on by a step. Each stage is a plain loop, which compiles to vector code.
    /// With a `fringe`, the pixels that lie across a texel, the image's edges fade.
    #[inline(always)]
    pub(super) fn filtered(&self, [u, v]: [i64; 2], [du, dv]: [i64; 2], fringe: Option<[f32; 2]>) -> [u32; RUN] {
        let us = coordinates(u, du);
        let vs = coordinates(v, dv);
        let left = self.offsets(&us, 0, 0);
        let right = self.offsets(&us, 0, 1);
        let top = self.offsets(&vs, 1, 0);
        let bottom = self.offsets(&vs, 1, 1);
        let upper = mix(self.fetch(&left, &top), self.fetch(&right, &top), &us);
        let mixed = mix(upper, mix(self.fetch(&left, &bottom), self.fetch(&right, &bottom), &us), &vs);
        let Some([per_u, per_v]) = fringe else { return mixed };
        let across = self.insides(&us, 0, per_u);
        let down = self.insides(&vs, 1, per_v);
        each(|lane| scale_pixel(mixed[lane], to_byte(across[lane] * down[lane]).into()))
    }

    /// The index of the texel before each position along an axis, or of the one `ahead` of it.
    #[inline(always)]
    fn offsets(&self, coordinates: &[i32; RUN], axis: usize, ahead: i32) -> [i32; RUN] {
        let last = self.last[axis];
        let stride = [1, self.stride as i32][axis];
        each(|lane| (((coordinates[lane] - 0x4000) >> 15) + ahead).max(0).min(last) * stride)
    }

    #[inline(always)]
    fn fetch(&self, columns: &[i32; RUN], rows: &[i32; RUN]) -> [u32; RUN] {
        let offsets = each(|lane| (columns[lane] + rows[lane]) as u32);
        each(|lane| self.pixels[offsets[lane] as usize])
    }

    #[inline(always)]
    fn insides(&self, coordinates: &[i32; RUN], axis: usize, per_texel: f32) -> [f32; RUN] {
        let end = (self.last[axis] + 1) << 15;
        let per_step = per_texel / 32_768.0;
        each(|lane| saturate(coordinates[lane].min(end - coordinates[lane]) as f32 * per_step + 0.5))
    }
}

/// With 15 bits of fraction, so that any place in an image fits 32 bits.
#[inline(always)]
fn coordinates(start: i64, step: i64) -> [i32; RUN] {
    let start = (start >> 1).clamp(-1 << 20, 1 << 30) as i32;
    let step = (step >> 1).clamp(-1 << 26, 1 << 26) as i32;
    each(|lane| start + step * lane as i32)
}

#[inline(always)]
fn mix(a: [u32; RUN], b: [u32; RUN], coordinates: &[i32; RUN]) -> [u32; RUN] {
    let shares = each(|lane| share_at(coordinates[lane]));
    each(|lane| between(a[lane], b[lane], shares[lane]))
}

/// How far a place is from the texel before it to the next, in 256ths.
#[inline(always)]
fn share_at(coordinate: i32) -> u32 {
    (coordinate.wrapping_sub(0x4000) >> 7 & 255) as u32
}

/// Two channels at a time. Nothing here overflows, and a check for that would keep it from being vector code.
#[inline(always)]
pub(super) fn between(a: u32, b: u32, share: u32) -> u32 {
    let two = |a: u32, b: u32| {
        let a = (a & 0x00ff_00ff).wrapping_mul(256_u32.wrapping_sub(share));
        let b = (b & 0x00ff_00ff).wrapping_mul(share);
        a.wrapping_add(b).wrapping_add(0x0080_0080) & 0xff00_ff00
    };
    two(a, b) >> 8 | two(a >> 8, b >> 8)
}

pub(super) const RUN: usize = 8;

#[inline(always)]
fn each<T: Copy + Default>(value_of: impl Fn(usize) -> T) -> [T; RUN] {
    let mut values = [T::default(); RUN];
    for (lane, value) in values.iter_mut().enumerate() {
        *value = value_of(lane);
    }
    values
}

/// Filters an image that is only scaled, to the same pixels as `Texels::filtered`. All its rows cross the same columns,
/// so each row of texels is filtered across once, and a row of pixels only mixes two of those.
#[derive(Default)]
pub struct Upright {
    /// The first place across, and the count of pixels, that the rest is for.
    span: Option<(i64, usize)>,
    /// For each pixel, the columns on its two sides and its share of the second.
    columns: Vec<[u32; 3]>,
    /// Rows of texels that have been filtered across, each with its offset.
    rows: [(Option<i32>, Vec<u32>); 2],
}

impl Upright {
    /// For another image.
    pub fn begin(&mut self) {
        self.span = None;
    }

    /// Appends `count` pixels, from a place on by a step across.
    #[inline(always)]
    pub fn filter(&mut self, texels: &Texels, [u, v]: [i64; 2], du: i64, count: usize, out: &mut Vec<u32>) {
        if self.span.replace((u, count)) != Some((u, count)) {
            for (offset, _) in &mut self.rows {
                *offset = None;
            }
            self.columns.clear();
            for first in (0..count as i64).step_by(RUN) {
                let us = coordinates(u + du * first, du);
                let left = texels.offsets(&us, 0, 0);
                let right = texels.offsets(&us, 0, 1);
                self.columns.extend((0..RUN).map(|lane| [left[lane] as u32, right[lane] as u32, share_at(us[lane])]));
            }
        }
        let vs = coordinates(v, 0);
        let wanted = [0, 1].map(|ahead| texels.offsets(&vs, 1, ahead)[0]);
        if self.rows[1].0 == Some(wanted[0]) || self.rows[0].0 == Some(wanted[1]) && self.rows[0].0 != Some(wanted[0]) {
            self.rows.swap(0, 1);
        }
        for ((offset, row), wanted) in self.rows.iter_mut().zip(wanted) {
            if offset.replace(wanted) != Some(wanted) {
                let source = &texels.pixels[wanted as usize..][..=texels.last[0] as usize];
                let texel = |column: u32| source[(column as usize).min(source.len() - 1)];
                row.resize(self.columns.len(), 0);
                for (pixel, &[left, right, share]) in row.iter_mut().zip(&self.columns) {
                    *pixel = between(texel(left), texel(right), share);
                }
            }
        }
        let share = share_at(vs[0]);
        let [(_, upper), (_, lower)] = &self.rows;
        let first = out.len();
        out.resize(first + count, 0);
        for ((pixel, &upper), &lower) in out[first..].iter_mut().zip(upper).zip(lower) {
            *pixel = between(upper, lower, share);
        }
    }
}

/// Finds the nearest texels for the rows of a turned image. A tile has many short rows, so each stage is done for many at
/// once.
#[derive(Default)]
pub struct Nearest {
    /// Each with its row, its first column and the column after its last.
    pub runs: Vec<[u32; 3]>,
    /// The indices of the texels, and then the texels.
    pixels: Vec<u32>,
}

impl Nearest {
    /// Up to here, a place in an image fits 32 bits in fixed point, and so does the distance between two.
    pub const MAX_COORDINATE: DVec2 = DVec2::splat(16_000.0);

    /// The pixels of some of the runs in turn, which come to that count.
    #[inline(always)]
    pub fn read(&mut self, runs: Range<usize>, pixel_count: usize, texels: Texels, to_image: &DAffine2) -> &[u32] {
        const WIDE: usize = 3 * RUN;
        if self.pixels.len() < pixel_count + WIDE {
            self.pixels.resize(pixel_count + WIDE, 0);
        }
        let fixed = |place: DVec2| (place * f64::from(1 << FRACTION_BITS)).to_array().map(|number| number as i32);
        let step = fixed(to_image.matrix2.x_axis);
        let lane_steps = step.map(|step| std::array::from_fn::<_, WIDE, _>(|lane| step.wrapping_mul(lane as i32)));
        let texel = |start: [i32; 2], axis: usize, lane: usize| {
            (start[axis].wrapping_add(lane_steps[axis][lane]) >> FRACTION_BITS).max(0).min(texels.last[axis])
        };
        let mut offset = 0;
        for &[y, left, right] in &self.runs[runs] {
            let mut start = fixed(to_image.transform_point2(DVec2::new(left.into(), y.into()) + 0.5));
            let length = right.wrapping_sub(left) as usize;
            // The last lanes spill over into the next run, which is written later.
            for first in (0..length).step_by(WIDE) {
                for (lane, index) in self.pixels[offset + first..][..WIDE].iter_mut().enumerate() {
                    let row_start = texel(start, 1, lane).wrapping_mul(texels.stride as i32);
                    *index = row_start.wrapping_add(texel(start, 0, lane)) as u32;
                }
                start = [0, 1].map(|axis| start[axis].wrapping_add(step[axis].wrapping_mul(WIDE as i32)));
            }
            offset += length;
        }
        // Fetching a fixed number at a time unrolls the loop.
        for pixels in self.pixels[..offset.next_multiple_of(RUN)].as_chunks_mut::<RUN>().0 {
            *pixels = each(|lane| texels.pixels.get(pixels[lane] as usize).copied().unwrap_or(0));
        }
        &self.pixels
    }
}

//! A grid of premultiplied `0xAARRGGBB` pixels, and regions of one.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use image::{ExtendedColorType, ImageEncoder, codecs::png};

use super::Color;
use crate::core::{collide::Aabb, util::threads::Threads};

#[derive(Clone, PartialEq, Eq, Default, Debug)]
pub struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u32>,
}

/// Some whole rows of a bitmap, to paint on. Regions and spans are given in the bitmap's own coordinates.
pub struct Band<'a> {
    pub pixels: &'a mut [u32],
    pub width: usize,
    /// The bitmap's row that it starts at.
    pub top: usize,
}

/// The right and bottom edges are left out.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Region {
    pub left: usize,
    pub top: usize,
    pub right: usize,
    pub bottom: usize,
}

/// The first pixel whose centre is at or past `edge`, kept within `low..=high`.
#[inline(always)]
pub fn first_pixel(edge: f64, low: usize, high: usize) -> usize {
    // Adding 2^52 rounds to a whole number in the low bits, which is far faster than `ceil` and a cast.
    const SHIFT: f64 = (1_u64 << 52) as f64;
    let low = f64::from(low as i32);
    let high = f64::from(high as i32);
    let position = edge - 0.5;
    let position = if position > low { position } else { low };
    let position = if position < high { position } else { high };
    let shifted = position + SHIFT;
    (shifted.to_bits() as u32).wrapping_add(u32::from(shifted - SHIFT < position)) as usize
}

impl Region {
    pub fn width(&self) -> usize {
        self.right.saturating_sub(self.left)
    }

    pub fn height(&self) -> usize {
        self.bottom.saturating_sub(self.top)
    }

    pub fn is_empty(&self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    /// The part that lies in both.
    pub fn shared(&self, other: &Region) -> Region {
        let within = |at: usize, low: usize, high: usize| at.clamp(low, high.max(low));
        let left = within(other.left, self.left, self.right);
        let top = within(other.top, self.top, self.bottom);
        Region {
            left,
            top,
            right: within(other.right, left, self.right),
            bottom: within(other.bottom, top, self.bottom),
        }
    }

    pub fn to_aabb(self) -> Aabb {
        Aabb::new(self.left as f64, self.top as f64, self.width() as f64, self.height() as f64)
    }

    /// The pixels of this region whose centres are in the area.
    #[inline(always)]
    pub fn covered_by(&self, area: &Aabb) -> Region {
        Region {
            left: first_pixel(area.min.x, self.left, self.right),
            top: first_pixel(area.min.y, self.top, self.bottom),
            right: first_pixel(area.max.x, self.left, self.right),
            bottom: first_pixel(area.max.y, self.top, self.bottom),
        }
    }

    /// The pixels of this region that the area reaches into.
    pub fn touched_by(&self, area: &Aabb) -> Region {
        self.covered_by(&Aabb { min: area.min - 0.499_999, max: area.max + 0.5 })
    }
}

impl Band<'_> {
    pub fn reborrow(&mut self) -> Band<'_> {
        Band { pixels: self.pixels, width: self.width, top: self.top }
    }

    /// The bitmap's offset of the first pixel.
    #[inline(always)]
    pub fn start(&self) -> usize {
        self.top.wrapping_mul(self.width)
    }

    pub fn region(&self) -> Region {
        Region { left: 0, top: self.top, right: self.width, bottom: self.top + self.pixels.len() / self.width.max(1) }
    }
}

impl Bitmap {
    #[inline]
    pub fn as_band(&mut self) -> Band<'_> {
        Band { pixels: &mut self.pixels, width: self.width, top: 0 }
    }

    pub fn new(width: usize, height: usize, pixel: u32) -> Bitmap {
        Bitmap { width, height, pixels: vec![pixel; width * height] }
    }

    pub fn whole(&self) -> Region {
        Region { left: 0, top: 0, right: self.width, bottom: self.height }
    }

    pub fn rows(&self, region: Region) -> impl Iterator<Item = &[u32]> {
        (region.top..region.bottom).map(move |y| &self.pixels[y * self.width..][region.left..region.right])
    }

    /// The colour at a point measured from the region's corner.
    pub fn get(&self, region: Region, x: f64, y: f64) -> Option<Color> {
        let is_inside = x >= 0.0 && y >= 0.0 && x < region.width() as f64 && y < region.height() as f64;
        is_inside
            .then(|| Color::from_pixel(self.pixels[(region.top + y as usize) * self.width + region.left + x as usize]))
    }

    /// The bytes of a PNG file, as shown over black.
    pub fn to_png(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        png::PngEncoder::new_with_quality(&mut bytes, png::CompressionType::Default, png::FilterType::NoFilter)
            .write_image(&self.to_rgb(), self.width as u32, self.height as u32, ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)?;
        Ok(bytes)
    }

    /// Three bytes a pixel, as shown over black.
    pub fn to_rgb(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|pixel| [16, 8, 0].map(|shift| (pixel >> shift) as u8)).collect()
    }

    /// Four bytes a pixel, not premultiplied.
    #[cfg(any(target_os = "macos", target_family = "wasm"))]
    pub fn to_rgba(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|&pixel| Color::from_pixel(pixel).0.rotate_left(8).to_be_bytes()).collect()
    }

    pub fn enlarged(&self, factor: usize) -> Bitmap {
        let mut large = Bitmap::new(self.width * factor, self.height * factor, 0);
        large.paste_enlarged(self, factor, 0, 0, Threads::ONE);
        large
    }

    /// Takes the nearest pixel. `factor` is below 1.
    pub fn paste_shrunk(&mut self, source: &Bitmap, factor: f64, left: usize, top: usize) {
        let nearest = |side: usize| {
            (0..).map(move |at| ((f64::from(at) + 0.5) / factor) as usize).take_while(move |&at| at < side)
        };
        let columns: Vec<usize> = nearest(source.width).collect();
        for (row, y) in self.pixels.chunks_exact_mut(self.width.max(1)).skip(top).zip(nearest(source.height)) {
            for (pixel, x) in row[left..].iter_mut().zip(&columns) {
                *pixel = source.pixels[y * source.width + x];
            }
        }
    }

    /// Copies `source`, `factor` times as large, with its corner at `left, top`. What does not fit is cut off.
    pub fn paste_enlarged(&mut self, source: &Bitmap, factor: usize, left: usize, top: usize, threads: Threads) {
        let stride = self.width.max(1);
        let width = (source.width * factor).min(self.width - left);
        let height = (source.height * factor).min(self.height - top);
        let rows = &mut self.pixels[top * self.width..][..height * self.width];
        threads.for_cost(rows.len() / 4).for_rows(rows, stride, |first_row, part| {
            for (y, start) in (first_row..).zip((left..part.len()).step_by(stride)) {
                if y % factor > 0 && y > first_row {
                    part.copy_within(start - stride..start - stride + width, start);
                    continue;
                }
                let row = &source.pixels[y / factor * source.width..][..source.width];
                match (&mut part[start..start + width], factor) {
                    (out, 1) => out.copy_from_slice(&row[..width]),
                    (out, _) => {
                        for (run, &pixel) in out.chunks_mut(factor).zip(row) {
                            run.fill(pixel);
                        }
                    }
                }
            }
        });
    }

    pub fn checksum(&self) -> u64 {
        xxh3_64_with_seed(bytemuck::cast_slice(&self.pixels), self.width as u64)
    }
}

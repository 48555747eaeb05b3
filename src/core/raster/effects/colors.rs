//! Effects that change each pixel's colour by itself.

use super::rounded;
use crate::core::raster::{Color, color::scale_pixel};

/// The order in which the pixels of a square of four by four change over, as a shade grows lighter.
const DITHER_ORDER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// All three are ratios. Contrast turns about middle grey.
#[inline(always)]
pub fn grade(source: &[u32], out: &mut [u32], saturation: f32, contrast: f32, brightness: f32) {
    let gain = contrast * brightness;
    let own = saturation * gain;
    let grey = (1.0 - saturation) * gain;
    let lift = (1.0 - contrast) * brightness / 2.0;
    for (out, &pixel) in out.iter_mut().zip(source) {
        let channel = |shift: u32| (pixel >> shift & 255) as i32 as f32;
        let alpha = channel(24);
        let red = channel(16);
        let green = channel(8);
        let blue = channel(0);
        let shared = (0.299 * red + 0.587 * green + 0.114 * blue) * grey + alpha * lift;
        let graded = |channel: f32| {
            let value = channel * own + shared;
            let value = if value > 0.0 { value } else { 0.0 };
            rounded(if value < alpha { value } else { alpha })
        };
        *out = pixel & 0xff00_0000 | graded(red) << 16 | graded(green) << 8 | graded(blue);
    }
}

#[inline(always)]
fn channels(color: u32) -> [i32; 3] {
    [16, 8, 0].map(|shift| (color >> shift & 255) as i32)
}

/// How far a dither has to push a colour to reach the next: the mean gap between each colour and its nearest.
#[inline(always)]
fn spacing(colors: &[Color]) -> f32 {
    let mut total = 0;
    for own in colors {
        let gap = |other: &Color, shift: u32| (own.0 >> shift & 255).abs_diff(other.0 >> shift & 255);
        // One less, so that the gap of an equal colour wraps round to the largest.
        let gaps_minus_one =
            colors.iter().map(|other| gap(other, 16).max(gap(other, 8)).max(gap(other, 0)).wrapping_sub(1));
        total += gaps_minus_one.fold(u32::MAX, u32::min).wrapping_add(1);
    }
    total as f32 / colors.len() as f32
}

/// Gives each pixel the nearest of the colours, and keeps its alpha. The source's rows are `width` long, from row
/// `top`.
#[inline(always)]
pub fn reduce(source: &[u32], out: &mut [u32], [width, top]: [usize; 2], colors: &[Color], dither: f32) {
    let spread = if dither > 0.0 { dither * spacing(colors) } else { 0.0 };
    let mut shades = vec![0_u32; width];
    let mut nearest = Nearest::new(colors);
    for (y, (row, out)) in source.chunks_exact(width).zip(out.chunks_exact_mut(width)).enumerate() {
        let is_opaque = row.iter().fold(u32::MAX, |all, pixel| all & pixel) >> 24 == 255;
        if is_opaque {
            shades.copy_from_slice(row);
        } else {
            for (shade, &pixel) in shades.iter_mut().zip(row) {
                *shade = Color::from_pixel(pixel).0 | 0xff00_0000;
            }
        }
        if spread > 0.0 {
            let pushes = DITHER_ORDER[(top + y) % 4].map(|order| (spread * (7.5 - f32::from(order)) / 16.0) as i16);
            let pushes: [i16; 16] = std::array::from_fn(|byte| if byte % 4 == 3 { 0 } else { pushes[byte / 4] });
            let push = |(byte, push): (&mut u8, &i16)| *byte = i16::from(*byte).wrapping_add(*push).clamp(0, 255) as u8;
            let (fours, rest) = bytemuck::cast_slice_mut::<u32, u8>(&mut shades).as_chunks_mut::<16>();
            for four in fours.iter_mut() {
                for pair in four.iter_mut().zip(&pushes) {
                    push(pair);
                }
            }
            for pair in rest.iter_mut().zip(&pushes) {
                push(pair);
            }
        }
        for (out, &shade) in out.iter_mut().zip(&shades) {
            *out = nearest.to(shade);
        }
        if !is_opaque {
            for (out, pixel) in out.iter_mut().zip(row) {
                *out = scale_pixel(*out, pixel >> 24);
            }
        }
    }
}

/// Finds the nearest of some colours, and remembers its answers, since a picture has far fewer shades than pixels.
struct Nearest {
    colors: Vec<u32>,
    /// Opaque shades with their answers, each in the place that its hash gives.
    known: Box<[[u32; 2]; 1 << Nearest::HASH_BITS]>,
}

impl Nearest {
    const HASH_BITS: u32 = 14;

    fn new(colors: &[Color]) -> Nearest {
        Nearest { colors: colors.iter().map(|color| color.0 | 0xff00_0000).collect(), known: Box::new([[0; 2]; _]) }
    }

    #[inline(always)]
    fn to(&mut self, shade: u32) -> u32 {
        let known = &mut self.known[(shade.wrapping_mul(0x9e37_79b1) >> (32 - Nearest::HASH_BITS)) as usize];
        if known[0] != shade {
            let [red, green, blue] = channels(shade);
            // The distance above the index, so that the least of these is found by vector code.
            let ranked = |(index, &color): (i32, &u32)| {
                let gap = |shift: u32, own: i32| ((color >> shift & 255) as i32).wrapping_sub(own).wrapping_pow(2);
                gap(16, red).wrapping_add(gap(8, green)).wrapping_add(gap(0, blue)) << 8 | index
            };
            let least = (0..self.colors.len() as i32).zip(&self.colors).map(ranked).fold(i32::MAX, i32::min);
            *known = [shade, self.colors[least as usize & 255]];
        }
        known[1]
    }
}

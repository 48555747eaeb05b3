//! Reads an image's pixels for a chunk of texture coordinates, which are clamped to its edges.

use super::operations::{Chunk, LANES};
use crate::core::raster::filter::{Texels, between};

/// Adding this leaves a small number, rounded, in the low bits.
const ROUNDER: f32 = (1 << 23) as f32;
/// A coordinate that is meant to be on the edge of a pixel must not fall short of that by rounding.
const EDGE_BIAS: f32 = 1.0 / 512.0;

/// Where each coordinate is in pixels, moved by `shift` and kept between 0 and `last`. NaN gives 0.
#[inline(always)]
fn positions(coordinates: &Chunk, last: i32, shift: f32) -> [f32; LANES] {
    let size = last as f32 + 1.0;
    let mut positions = [0.0; LANES];
    for lane in 0..LANES {
        let position = f32::from_bits(coordinates[lane]) * size + shift;
        let position = if position > 0.0 { position } else { 0.0 };
        positions[lane] = if position < last as f32 { position } else { last as f32 };
    }
    positions
}

#[inline(always)]
fn whole(number: f32) -> u32 {
    (number + ROUNDER).to_bits() & 0x7f_ffff
}

#[inline(always)]
fn fetch(image: &Texels, indices: &Chunk) -> Chunk {
    let mut pixels = [0; LANES];
    for lane in 0..LANES {
        pixels[lane] = image.pixels[indices[lane] as usize];
    }
    pixels
}

/// The pixel that a coordinate is in, along an axis. NaN gives 0.
#[inline(always)]
fn nearest_pixel(coordinate: u32, last: i32) -> u32 {
    let position = (f32::from_bits(coordinate) * (last as f32 + 1.0) + EDGE_BIAS).floor();
    let position = if position > 0.0 { position } else { 0.0 };
    (position + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).min(last as u32)
}

/// The indices of the nearest pixels. Fetching those has to be a loop of its own, or this one would not be vector code.
#[inline(always)]
pub fn nearest_indices(image: &Texels, u: &Chunk, v: &Chunk) -> Chunk {
    let mut indices = [0; LANES];
    for lane in 0..LANES {
        let row = nearest_pixel(v[lane], image.last[1]);
        indices[lane] = row.wrapping_mul(image.stride as u32).wrapping_add(nearest_pixel(u[lane], image.last[0]));
    }
    indices
}

/// Along one axis: the offsets of the pixels before and after each position, and how far it is between them in 256ths.
#[inline(always)]
fn neighbours(coordinates: &Chunk, last: i32, stride: u32) -> [Chunk; 3] {
    let positions = positions(coordinates, last, -0.5);
    let [mut before, mut after, mut shares] = [[0; LANES]; 3];
    for lane in 0..LANES {
        let first = positions[lane].floor();
        before[lane] = whole(first).wrapping_mul(stride);
        after[lane] = whole(first + 1.0).min(last as u32).wrapping_mul(stride);
        shares[lane] = whole((positions[lane] - first) * 256.0);
    }
    [before, after, shares]
}

#[inline(always)]
fn fetch_at(image: &Texels, columns: &Chunk, rows: &Chunk) -> Chunk {
    let mut indices = [0; LANES];
    for lane in 0..LANES {
        indices[lane] = columns[lane].wrapping_add(rows[lane]);
    }
    fetch(image, &indices)
}

#[inline(always)]
fn mix(a: Chunk, b: Chunk, shares: &Chunk) -> Chunk {
    let mut mixed = [0; LANES];
    for lane in 0..LANES {
        mixed[lane] = between(a[lane], b[lane], shares[lane]);
    }
    mixed
}

#[inline(always)]
pub fn bilinear(image: &Texels, u: &Chunk, v: &Chunk) -> Chunk {
    let [left, right, across] = neighbours(u, image.last[0], 1);
    let [top, bottom, down] = neighbours(v, image.last[1], image.stride as u32);
    let upper = mix(fetch_at(image, &left, &top), fetch_at(image, &right, &top), &across);
    let lower = mix(fetch_at(image, &left, &bottom), fetch_at(image, &right, &bottom), &across);
    mix(upper, lower, &down)
}

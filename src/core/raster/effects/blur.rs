//! A blur whose weights fall off in a straight line to its radius. That is two running sums of second differences, so
//! its cost does not depend on the radius. Beyond an edge, the pixels are those of the edge.

use bytemuck::{cast_slice, cast_slice_mut};

use super::rounded;
use crate::core::raster::bitmap::Band;

/// The sums fit in 32 bits up to this radius. They are made with `wrapping_add` only because a check would stop vector
/// code.
const LARGEST_RADIUS: usize = 2048;

/// How far apart the samples of a second difference are, and the weight that makes the sums a mean.
fn span_and_weight(radius: usize, length: usize) -> (usize, f32) {
    let span = radius.min(length).min(LARGEST_RADIUS) + 1;
    (span, 1.0 / (span * span) as f32)
}

#[inline(always)]
pub fn down(source: &[u32], out: &mut [u32], width: usize, radius: usize) {
    let height = source.len() / width;
    let (span, weight) = span_and_weight(radius, height);
    let row = |y: isize| cast_slice::<u32, u8>(&source[y.clamp(0, height as isize - 1) as usize * width..][..width]);
    let mut sums: Vec<i32> = row(0).iter().map(|&byte| i32::from(byte) * (span * span) as i32).collect();
    let mut slopes = vec![0_i32; 4 * width];
    let span = span as isize;
    // The rows before the first only warm the sums up, and write over it.
    for y in 1 - span..height as isize {
        let out = cast_slice_mut::<u32, u8>(&mut out[y.max(0) as usize * width..][..width]);
        let ahead = row(y - 1 + span);
        let here = row(y - 1);
        let behind = row(y - 1 - span);
        let samples = ahead.iter().zip(here).zip(behind);
        for (((out, sum), slope), ((&ahead, &here), &behind)) in
            out.iter_mut().zip(&mut sums).zip(&mut slopes).zip(samples)
        {
            *slope = slope.wrapping_add(i32::from(ahead) - 2 * i32::from(here) + i32::from(behind));
            *sum = sum.wrapping_add(*slope);
            *out = rounded(*sum as f32 * weight) as u8;
        }
    }
}

#[inline(always)]
pub fn across(source: &[u32], out: &mut [u32], width: usize, radius: usize) {
    let (span, weight) = span_and_weight(radius, width);
    let steps = width + span - 1;
    let mut padded = vec![0; steps + 2 * span];
    let mut sums = vec![[0_i32; 4]; steps];
    for (row, out) in source.chunks_exact(width).zip(out.chunks_exact_mut(width)) {
        padded[..2 * span].fill(row[0]);
        padded[2 * span..2 * span + width].copy_from_slice(row);
        padded[2 * span + width..].fill(row[width - 1]);
        let [behind, here, ahead] = [0, span, 2 * span].map(|from| cast_slice::<u32, u8>(&padded[from..from + steps]));
        for (sum, ((&ahead, &here), &behind)) in
            sums.as_flattened_mut().iter_mut().zip(ahead.iter().zip(here).zip(behind))
        {
            *sum = i32::from(ahead) - 2 * i32::from(here) + i32::from(behind);
        }
        sum_twice(&mut sums, row[0].to_le_bytes().map(|byte| i32::from(byte) * (span * span) as i32));
        for (byte, &sum) in cast_slice_mut::<u32, u8>(out).iter_mut().zip(sums[span - 1..].as_flattened()) {
            *byte = rounded(sum as f32 * weight) as u8;
        }
    }
}

/// Turns second differences into their values.
#[inline(always)]
fn sum_twice(differences: &mut [[i32; 4]], first: [i32; 4]) {
    let mut slope = [0_i32; 4];
    let mut sum = first;
    for channels in differences {
        slope = std::array::from_fn(|channel| slope[channel].wrapping_add(channels[channel]));
        sum = std::array::from_fn(|channel| sum[channel].wrapping_add(slope[channel]));
        *channels = sum;
    }
}

/// Adds a blur of what is brighter than the threshold. That light is worked out at half the size.
#[inline(always)]
pub fn bloom(source: &Band, out: &mut [u32], spare: &mut Vec<u32>, threshold: f32, radius: usize, strength: f32) {
    let width = source.width;
    let half_width = source.width.div_ceil(2);
    let half_length = half_width * source.region().height().div_ceil(2);
    spare.resize(2 * half_length, 0);
    let (light, blurred) = spare.split_at_mut(half_length);
    let floor = rounded(threshold * 255.0) as u8;
    let mut row = vec![0_u32; 2 * half_width];
    for (pair, light) in source.pixels.chunks(2 * width).zip(light.chunks_exact_mut(half_width)) {
        let upper = cast_slice::<u32, u8>(&pair[..width]);
        let lower = cast_slice::<u32, u8>(&pair[pair.len() - width..]);
        for (byte, (upper, lower)) in cast_slice_mut::<u32, u8>(&mut row).iter_mut().zip(upper.iter().zip(lower)) {
            *byte = ((u16::from(upper.saturating_sub(floor)) + u16::from(lower.saturating_sub(floor)) + 1) >> 1) as u8;
        }
        row[2 * half_width - 1] = row[width - 1];
        for (light, &[left, right]) in light.iter_mut().zip(row.as_chunks::<2>().0) {
            *light = mean(left, right);
        }
    }
    down(light, blurred, half_width, radius.div_ceil(2));
    across(blurred, light, half_width, radius.div_ceil(2));

    // In 256ths.
    let gain = (strength * 255.0 / f32::from(255 - floor).max(1.0) * 256.0).min(65_535.0) as u16;
    let bands = source.pixels.chunks(2 * width).zip(out.chunks_mut(2 * width));
    for ((pair, out), light) in bands.zip(light.chunks_exact(half_width)) {
        for (two, &light) in row.as_chunks_mut::<2>().0.iter_mut().zip(light) {
            *two = [light; 2];
        }
        for byte in cast_slice_mut::<u32, u8>(&mut row) {
            *byte = ((u32::from(*byte) * u32::from(gain)) >> 8).min(255) as u8;
        }
        for (under, out) in pair.chunks_exact(width).zip(out.chunks_exact_mut(width)) {
            let sums = cast_slice::<u32, u8>(under).iter().zip(cast_slice::<u32, u8>(&row));
            for (out, (a, &b)) in cast_slice_mut::<u32, u8>(out).iter_mut().zip(sums) {
                *out = a.saturating_add(b);
            }
        }
    }
}

/// Of each channel, rounded up.
#[inline(always)]
fn mean(a: u32, b: u32) -> u32 {
    (a | b) - ((a ^ b) >> 1 & 0x7f7f_7f7f)
}

//! Perlin's gradient noise, with hashed gradients so that it never repeats.

use glam::{DVec2, DVec3};

use super::{rng::mix32, scalar::lerp};

fn hash(x: i64, y: i64, z: i64) -> u32 {
    let spread = |value: i64, factor: u32| (value as u32).wrapping_mul(factor);
    mix32(spread(x, 0x8da6_b343) ^ spread(y, 0xd816_3841) ^ spread(z, 0xcb1a_b31f) ^ 0x9e37_79b9)
}

/// The lattice cell of a coordinate, the offset within it, and the eased offset.
fn cell(x: f64) -> (i64, f64, f64) {
    let t = x - x.floor();
    (x.floor() as i64, t, t * t * t * (t * (t * 6.0 - 15.0) + 10.0))
}

pub fn noise1(x: f64) -> f64 {
    let (ix, tx, ex) = cell(x);
    let corner = |dx: i64| (f64::from(hash(ix.wrapping_add(dx), 0, 0)) / 2_147_483_648.0 - 1.0) * (tx - dx as f64);
    2.0 * lerp(corner(0), corner(1), ex)
}

pub fn noise2(p: DVec2) -> f64 {
    // Of length sqrt(2), which stretches the range to exactly -1 to 1.
    const LONG: f64 = 1.306_562_964_876_376_4;
    const SHORT: f64 = 0.541_196_100_146_197;
    let (ix, tx, ex) = cell(p.x);
    let (iy, ty, ey) = cell(p.y);
    let corner = |dx: i64, dy: i64| {
        let bits = hash(ix.wrapping_add(dx), iy.wrapping_add(dy), 0);
        let u = tx - dx as f64;
        let v = ty - dy as f64;
        let (u, v) = if bits & 4 == 0 { (u, v) } else { (v, u) };
        signed(bits, LONG * u) + signed(bits >> 1, SHORT * v)
    };
    lerp(lerp(corner(0, 0), corner(1, 0), ex), lerp(corner(0, 1), corner(1, 1), ex), ey).clamp(-1.0, 1.0)
}

pub fn noise3(p: DVec3) -> f64 {
    let (ix, tx, ex) = cell(p.x);
    let (iy, ty, ey) = cell(p.y);
    let (iz, tz, ez) = cell(p.z);
    let corner = |dx: i64, dy: i64, dz: i64| {
        let bits = hash(ix.wrapping_add(dx), iy.wrapping_add(dy), iz.wrapping_add(dz));
        let x = tx - dx as f64;
        let y = ty - dy as f64;
        let z = tz - dz as f64;
        let (u, v) = [(x, y), (y, z), (z, x)][(bits >> 2) as usize % 3];
        signed(bits, u) + signed(bits >> 1, v)
    };
    let layer =
        |dz| lerp(lerp(corner(0, 0, dz), corner(1, 0, dz), ex), lerp(corner(0, 1, dz), corner(1, 1, dz), ex), ey);
    lerp(layer(0), layer(1), ez).clamp(-1.0, 1.0)
}

fn signed(bits: u32, value: f64) -> f64 {
    if bits & 1 == 0 { value } else { -value }
}

/// Octaves of doubling frequency, each `gain` times as strong as the last, scaled back to -1 to 1.
pub fn fractal(mut p: DVec2, octaves: u32, gain: f64) -> f64 {
    let mut sum = 0.0;
    let mut total = 0.0;
    let mut weight = 1.0_f64;
    for _ in 0..octaves {
        sum += weight * noise2(p);
        total += weight.abs();
        weight *= gain;
        // The shift keeps the octaves' zero points apart.
        p = p * 2.0 + DVec2::new(17.31, 5.77);
    }
    sum / total
}

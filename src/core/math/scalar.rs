//! Helpers on single numbers and angles.

use std::f64::consts::{PI, TAU};

/// Exact at both ends, and constant when `a == b`.
pub fn lerp(a: f64, b: f64, t: f64) -> f64 {
    if t == 1.0 { b } else { a + (b - a) * t }
}

/// An empty source range maps everything to `c`.
pub fn remap(x: f64, a: f64, b: f64, c: f64, d: f64) -> f64 {
    if a == b { c } else { lerp(c, d, (x - a) / (b - a)) }
}

pub fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

/// To the nearest multiple of `step`; halves round up.
pub fn round(x: f64, step: f64) -> f64 {
    // `floor(x + 0.5)` is wrong for the double just below a half.
    let nearest = |x: f64| x.floor() + if x - x.floor() >= 0.5 { 1.0 } else { 0.0 };
    let per_unit = 1.0 / step;
    // Steps such as 0.1 are inexact, but their inverses are whole: 3 / 10 is 0.3 and 3 * 0.1 is not.
    if per_unit.fract() == 0.0 { nearest(x * per_unit) / per_unit } else { nearest(x / step) * step }
}

/// Into `[lo, hi)`; an empty range gives `lo`.
pub fn wrap(x: f64, lo: f64, hi: f64) -> f64 {
    if (lo..hi).contains(&x) {
        return x;
    }
    let wrapped = lo + (x - lo).rem_euclid(hi - lo);
    if wrapped >= hi || lo == hi { lo } else { wrapped }
}

pub fn approach(x: f64, goal: f64, step: f64) -> f64 {
    if (goal - x).abs() <= step { goal } else { x + step * sign(goal - x) }
}

pub fn damp(x: f64, goal: f64, rate: f64, dt: f64) -> f64 {
    lerp(x, goal, -libm::expm1(-rate * dt))
}

/// The shortest turn, in `(-pi, pi]`.
pub fn angle_diff(from: f64, to: f64) -> f64 {
    0.0 - wrap(from - to, -PI, TAU - PI)
}

pub fn approach_angle(from: f64, to: f64, step: f64) -> f64 {
    let turn = angle_diff(from, to);
    if turn.abs() <= step { to } else { from + step * sign(turn) }
}

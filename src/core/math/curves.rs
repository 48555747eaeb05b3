//! Periodic waves and easing curves.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::scalar::wrap;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Wave {
    Sine,
    Triangle,
    Saw,
    Square,
}

pub const WAVES: [(&str, Wave); 4] =
    [("sine", Wave::Sine), ("triangle", Wave::Triangle), ("saw", Wave::Saw), ("square", Wave::Square)];

impl Wave {
    /// The height, from 0 to 1, with a period of 1.
    pub fn at(self, time: f64) -> f64 {
        let phase = wrap(time, 0.0, 1.0);
        match self {
            Wave::Sine => 0.5 - 0.5 * libm::cos(phase * TAU),
            Wave::Triangle => 1.0 - (2.0 * phase - 1.0).abs(),
            Wave::Saw => phase,
            Wave::Square => f64::from(phase < 0.5),
        }
    }
}

type Curve = fn(f64) -> f64;

/// Each family's "in" curve; "out" and "in_out" are mirrored from it.
const FAMILIES: [(&str, Curve); 7] = [
    ("quad", |t| t * t),
    ("cubic", |t| t * t * t),
    ("sine", |t| 1.0 - libm::cos(t * FRAC_PI_2)),
    ("expo", |t| libm::exp2(10.0 * t - 10.0)),
    ("back", |t| t * t * (2.70158 * t - 1.70158)),
    ("elastic", |t| -libm::exp2(10.0 * t - 10.0) * libm::sin((10.0 * t - 10.75) * TAU / 3.0)),
    ("bounce", |t| 1.0 - falling_ball(1.0 - t)),
];

/// Four parabolas, each a quarter as high as the one before.
fn falling_ball(t: f64) -> f64 {
    let u = t * 2.75;
    let (apex, height) = match u {
        ..1.0 => (0.0, 0.0),
        ..2.0 => (1.5, 0.75),
        ..2.5 => (2.25, 0.9375),
        _ => (2.625, 0.984375),
    };
    (u - apex) * (u - apex) + height
}

/// The names of the curves, in the order that `ease` numbers them.
pub fn ease_names() -> Vec<String> {
    let mirrored =
        FAMILIES.iter().flat_map(|(name, _)| ["in", "out", "in_out"].map(|direction| format!("{direction}_{name}")));
    mirrored.chain(["linear".to_owned()]).collect()
}

/// `t` is clamped to 0 to 1, and both ends are exact.
pub fn ease(curve: usize, t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    match FAMILIES.get(curve / 3) {
        Some((_, ease_in)) if t > 0.0 && t < 1.0 => match curve % 3 {
            0 => ease_in(t),
            1 => 1.0 - ease_in(1.0 - t),
            _ if t == 0.5 => t,
            _ if t < 0.5 => ease_in(2.0 * t) / 2.0,
            _ => 1.0 - ease_in(2.0 - 2.0 * t) / 2.0,
        },
        _ => t,
    }
}

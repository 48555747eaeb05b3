//! What a move reports, and where it leaves a body.

use glam::DVec2;

use crate::core::collide::narrow::Hit;

/// The names of `Moved::sides`.
pub const SIDES: [&str; 4] = ["ground", "ceiling", "left", "right"];

#[derive(Clone)]
pub struct Impact {
    pub obstacle: usize,
    pub t: f64,
    pub hit: Hit,
}

#[derive(Clone, Default)]
pub struct Moved {
    pub offset: DVec2,
    pub velocity: DVec2,
    pub impacts: Vec<Impact>,
    /// The obstacles that are ground, ceiling, left and right.
    pub sides: [Option<usize>; 4],
    pub crushed: bool,
}

/// Rounds away the last bits of error, so that a body lands on a floor at 10 and not at 9.999999999999998.
pub fn snap(position: f64) -> f64 {
    // Adding this leaves ten bits of fraction, which rounds to 1024ths without a call to `round`.
    const SHIFT: f64 = 1.5 * (1_u64 << 42) as f64;
    let snapped = position + SHIFT - SHIFT;
    if (snapped - position).abs() < 1e-11 { snapped } else { position }
}

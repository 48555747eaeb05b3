//! Vector functions with an answer for zero and parallel vectors. They serve two dimensions with `z = 0`.

use glam::{DVec2, DVec3};

/// Slack on a cone's edges, so that a point placed on one by `from_angle` counts.
const EDGE: f64 = 1e-9;

pub fn from_angle(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

pub fn angle(v: DVec2) -> f64 {
    // Adding zero turns -0 into 0, so that a negated vector has the same heading as a typed one.
    libm::atan2(v.y + 0.0, v.x + 0.0)
}

/// The length, which is right even where its square would overflow or vanish.
pub fn length(v: DVec3) -> f64 {
    let squared = v.length_squared();
    if squared.is_normal() { squared.sqrt() } else { libm::hypot(libm::hypot(v.x, v.y), v.z) }
}

pub fn normalize(v: DVec3) -> DVec3 {
    let length = length(v);
    if length == 0.0 { DVec3::ZERO } else { v / length }
}

/// The angle, by `atan2`, which unlike `acos` keeps its precision near 0 and pi.
pub fn angle_between(a: DVec3, b: DVec3) -> Option<f64> {
    let a = normalize(a);
    let b = normalize(b);
    (a != DVec3::ZERO && b != DVec3::ZERO).then(|| libm::atan2(a.cross(b).length(), a.dot(b)))
}

pub fn along(v: DVec3, axis: DVec3) -> f64 {
    v.dot(normalize(axis))
}

pub fn project(v: DVec3, axis: DVec3) -> DVec3 {
    normalize(axis) * along(v, axis)
}

pub fn approach(from: DVec3, to: DVec3, step: f64) -> DVec3 {
    if length(to - from) <= step { to } else { from + normalize(to - from) * step }
}

pub fn limit(v: DVec3, max: f64) -> DVec3 {
    if length(v) <= max { v } else { normalize(v) * max }
}

/// Whether a point at `offset` from the eye lies in the cone.
pub fn in_cone(facing: DVec3, offset: DVec3, half_angle: f64, range: f64) -> bool {
    offset == DVec3::ZERO
        || length(offset) <= range * (1.0 + EDGE)
            && angle_between(facing, offset).is_some_and(|angle| angle <= half_angle + EDGE)
}

/// Of the offsets in the cone, the index of the one best lined up, and its dot product. The first wins a tie.
pub fn aim(facing: DVec3, offsets: impl Iterator<Item = DVec3>, half_angle: f64, range: f64) -> Option<(usize, f64)> {
    let heading = normalize(facing);
    offsets
        .enumerate()
        .filter(|&(_, offset)| in_cone(facing, offset, half_angle, range))
        .map(|(index, offset)| (index, if offset == DVec3::ZERO { 1.0 } else { heading.dot(normalize(offset)) }))
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
}

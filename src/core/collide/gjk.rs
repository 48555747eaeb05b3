//! Quick answers for convex parts that are clearly apart or clearly overlap.
//!
//! It uses the GJK distance algorithm (Gilbert, Johnson and Keerthi, 1988), which needs only each shape's farthest
//! point in a direction. Two boxes get a separating axis test first. Anything near a tolerance is left to the exact
//! `Difference`.

use glam::DVec2;

use super::{Shape, TOLERANCE};

/// Nearer to touching than this, nothing here is sure.
pub const MARGIN: f64 = 100.0 * TOLERANCE;
const MAX_STEPS: u32 = 32;

pub enum GjkResult {
    /// Farther than was asked about.
    Beyond,
    /// The distance, and the normal away from the second shape.
    Apart(f64, DVec2),
    Deep,
    Unsure,
}

/// The point of a segment that is nearest the origin, and the ends that it depends on.
#[inline(always)]
fn nearest_on(old: DVec2, new: DVec2) -> (DVec2, [DVec2; 2]) {
    let edge = old - new;
    if new.dot(edge) >= 0.0 {
        (new, [new; 2])
    } else if old.dot(edge) <= 0.0 {
        (old, [old; 2])
    } else {
        (edge.perp() * (edge.perp_dot(new) / edge.length_squared()), [old, new])
    }
}

/// The widest gap along the sides of two boxes, which is negative by the depth when they overlap.
#[inline(always)]
fn box_gap((a, a_half, a_axis): (DVec2, DVec2, DVec2), (b, b_half, b_axis): (DVec2, DVec2, DVec2)) -> f64 {
    let turn = DVec2::new(a_axis.dot(b_axis), a_axis.perp_dot(b_axis)).abs();
    let gaps = |axis: DVec2, own: DVec2, other: DVec2| {
        DVec2::new(axis.dot(b - a), axis.perp_dot(b - a)).abs()
            - own
            - DVec2::new(turn.dot(other), turn.y * other.x + turn.x * other.y)
    };
    gaps(a_axis, a_half, b_half).max(gaps(b_axis, b_half, a_half)).max_element()
}

/// By the method of Gilbert, Johnson and Keerthi. Distances past `reach` are not worked out.
#[inline]
pub fn classify(a: &Shape, i: usize, b: &Shape, j: usize, reach: f64) -> GjkResult {
    match a.as_box().zip(b.as_box()).map(|(a, b)| box_gap(a, b)) {
        Some(gap) if gap < -MARGIN => GjkResult::Deep,
        Some(gap) if gap > reach + MARGIN => GjkResult::Beyond,
        _ => search(a, i, b, j, reach),
    }
}

fn search(a: &Shape, i: usize, b: &Shape, j: usize, reach: f64) -> GjkResult {
    let radius = a.radius() + b.radius();
    let inner = (radius - MARGIN).max(0.0);
    let outer = radius + reach + MARGIN;
    let inward = b.bounds().center() - a.bounds().center();
    let mut nearest = a.farthest(i, inward) - b.farthest(j, -inward);
    let mut ends = [nearest; 2];
    for _ in 0..MAX_STEPS {
        let squared = nearest.length_squared();
        if squared < inner * inner {
            return GjkResult::Deep;
        } else if squared < MARGIN * MARGIN {
            return GjkResult::Unsure;
        }
        let next = a.farthest(i, -nearest) - b.farthest(j, nearest);
        let clearance = nearest.dot(next);
        if clearance > 0.0 && clearance * clearance > outer * outer * squared {
            return GjkResult::Beyond;
        } else if squared - clearance <= 1e-13 * squared || ends.contains(&next) {
            let length = squared.sqrt();
            return if length > radius + MARGIN {
                GjkResult::Apart(length - radius, nearest / length)
            } else {
                GjkResult::Unsure
            };
        }
        let sides = [(ends[0], ends[1]), (ends[1], next), (next, ends[0])];
        let turns = [0, 1, 2].map(|side| sides[side].0.perp_dot(sides[side].1));
        if turns[0] * turns[1] > 0.0 && turns[0] * turns[2] > 0.0 {
            let is_clear_of = |side: usize| {
                turns[side] * turns[side] > MARGIN * MARGIN * sides[side].0.distance_squared(sides[side].1)
            };
            return if inner > 0.0 || is_clear_of(1) && is_clear_of(2) { GjkResult::Deep } else { GjkResult::Unsure };
        }
        let first = nearest_on(ends[0], next);
        let second = nearest_on(ends[1], next);
        (nearest, ends) = if first.0.length_squared() <= second.0.length_squared() { first } else { second };
    }
    GjkResult::Unsure
}

/// The point of `b` that faces `a`: the middle of the stretch across which both their leading faces lie.
/// `None` if rounding has hidden a face.
#[inline]
pub fn facing_point(a: &Shape, i: usize, b: &Shape, j: usize, normal: DVec2) -> Option<DVec2> {
    let tangent = normal.perp();
    let tilt = normal.perp() * 1e-9;
    let first = b.farthest(j, normal - tilt);
    let last = b.farthest(j, normal + tilt);
    let [low, high] = [-tilt, tilt].map(|tilt| tangent.dot(a.farthest(i, tilt - normal) - first));
    let from = low.max(0.0);
    let to = high.min(tangent.dot(last - first));
    let along = if first == last { 0.0 } else { from.midpoint(to) };
    (from <= to + TOLERANCE).then(|| first + tangent * along + normal * b.radius())
}

//! The visibility polygon of an eye, by ray casting. Rays pass on either side of every corner, and the angle between
//! two rays is subdivided wherever the outline between them is not straight.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::{Shape, TOLERANCE, Target, query::Found};
use crate::core::math::{
    scalar::angle_diff,
    vector::{angle, from_angle},
};

/// How far the outline may stray from the truth, in pixels.
const FLATNESS: f64 = 0.05;
/// The angle by which a ray passes a corner.
const ANGLE_EPSILON: f64 = 1e-5;
const MAX_SUBDIVISIONS: u32 = 9;
/// Evenly spaced rays start the outline off, before those at the corners are added.
const MIN_STEPS_PER_TURN: f64 = 64.0;

pub struct Cone {
    pub eye: DVec2,
    pub facing: f64,
    pub half_angle: f64,
    pub range: f64,
}

pub fn visible(cone: &Cone, blockers: Vec<Shape>) -> Vec<DVec2> {
    let half = cone.half_angle.min(PI);
    let steps = (half / TAU * MIN_STEPS_PER_TURN).ceil().max(1.0) as u32;
    let mut turns: Vec<f64> = (0..=steps).map(|step| half * (2.0 * f64::from(step) / f64::from(steps) - 1.0)).collect();
    for part in blockers.iter().flat_map(|shape| (0..shape.part_count()).map(|index| shape.part(index))) {
        for corner in part.points.iter().map(|&point| point - cone.eye) {
            if corner.length() <= cone.range + part.radius {
                let spread = ANGLE_EPSILON
                    + if part.radius > 0.0 { libm::asin((part.radius / corner.length()).min(1.0)) } else { 0.0 };
                let sides = [-spread, 2.0 * ANGLE_EPSILON - spread, spread - 2.0 * ANGLE_EPSILON, spread];
                turns.extend(sides.map(|side| angle_diff(cone.facing, angle(corner) + side)));
            }
        }
    }
    turns.retain(|turn| turn.abs() <= half);
    turns.sort_unstable_by(f64::total_cmp);
    turns.dedup_by(|a, b| *a - *b < ANGLE_EPSILON / 2.0);

    let mut target: Target = blockers.into_iter().collect();
    target.prepare_for(turns.len());
    let mut tracer = Tracer { cone, target, found: Found::default(), outline: Vec::new() };
    if half < PI {
        tracer.outline.push(cone.eye);
    }
    let mut last = tracer.cast_ray(turns[0]);
    tracer.extend(last.1);
    for &turn in &turns[1..] {
        let next = tracer.cast_ray(turn);
        tracer.subdivide(last, next, MAX_SUBDIVISIONS);
        last = next;
    }
    tracer.outline
}

struct Tracer<'a> {
    cone: &'a Cone,
    target: Target,
    found: Found,
    outline: Vec<DVec2>,
}

/// A turn from the facing, and the farthest point seen that way.
type RayResult = (f64, DVec2);

impl Tracer<'_> {
    fn cast_ray(&mut self, turn: f64) -> RayResult {
        let Cone { eye, facing, range, .. } = *self.cone;
        let direction = from_angle(facing + turn);
        // From just off the eye, so that a wall that it touches hides only its own side.
        self.found.begin(false).between(eye, eye + direction * range, &self.target);
        (turn, self.found.hits.first().map_or(eye + direction * range, |(_, _, hit)| hit.point))
    }

    fn subdivide(&mut self, from: RayResult, to: RayResult, subdivisions: u32) {
        if subdivisions > 0 && to.0 - from.0 > 3.0 * ANGLE_EPSILON {
            let middle = self.cast_ray(from.0.midpoint(to.0));
            if (to.1 - from.1).normalize_or_zero().perp_dot(middle.1 - from.1).abs() > FLATNESS {
                self.subdivide(from, middle, subdivisions - 1);
                return self.subdivide(middle, to, subdivisions - 1);
            }
        }
        self.extend(to.1);
    }

    /// Adds a point, dropping the one before if it was only on the way.
    fn extend(&mut self, point: DVec2) {
        if let [.., before, last] = self.outline[..]
            && (last - before).dot(point - last) >= 0.0
            && (point - before).normalize_or_zero().perp_dot(last - before).abs() <= TOLERANCE
        {
            self.outline.pop();
        }
        self.outline.push(point);
    }
}

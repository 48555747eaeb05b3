//! The visibility polygon of an eye, by ray casting. Rays pass on either side of every corner, and the angle between
//! two rays is subdivided wherever the outline between them is not straight.
//!
//! The rays go round in order, as an angular sweep: each is tested only against the blockers whose angle it is within,
//! the nearest first, and stops at the first that is farther than its hit.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::{Shape, TOLERANCE, query::Found};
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

/// The turns from the facing at which rays go, in no order, and some more than once.
fn ray_turns(cone: &Cone, half_angle: f64, blockers: &[Shape]) -> Vec<f64> {
    const CACHE_BITS: u32 = 8;
    let steps = (half_angle / TAU * MIN_STEPS_PER_TURN).ceil().max(1.0) as u32;
    let even_turn = |step| half_angle * (2.0 * f64::from(step) / f64::from(steps) - 1.0);
    let mut turns: Vec<f64> = (0..=steps).map(even_turn).collect();
    // Tiles share their corners.
    let mut recent_corners = [DVec2::NAN; 1 << CACHE_BITS];
    for part in blockers.iter().flat_map(|shape| (0..shape.part_count()).map(|index| shape.part(index))) {
        for corner in part.points.iter().map(|&point| point - cone.eye) {
            let distance = corner.length();
            if distance > cone.range + part.radius {
                continue;
            }
            if part.radius > 0.0 {
                let spread = ANGLE_EPSILON + libm::asin((part.radius / distance).min(1.0));
                let sides = [-spread, 2.0 * ANGLE_EPSILON - spread, spread - 2.0 * ANGLE_EPSILON, spread];
                let heading = angle(corner);
                turns.extend(sides.map(|side| angle_diff(cone.facing, heading + side)));
                continue;
            }
            let hash = (corner.x + PI * corner.y).to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS);
            if std::mem::replace(&mut recent_corners[hash as usize], corner) != corner {
                let heading = angle(corner);
                turns.extend([-ANGLE_EPSILON, ANGLE_EPSILON].map(|side| angle_diff(cone.facing, heading + side)));
            }
        }
    }
    turns
}

pub fn visible(cone: &Cone, blockers: Vec<Shape>) -> Vec<DVec2> {
    let half = cone.half_angle.min(PI);
    let mut turns = ray_turns(cone, half, &blockers);
    turns.retain(|turn| turn.abs() <= half);
    turns.sort_unstable_by(f64::total_cmp);
    turns.dedup_by(|a, b| *a - *b < ANGLE_EPSILON / 2.0);

    let mut waiting: Vec<Blocker> =
        (0..).zip(&blockers).flat_map(|(index, shape)| Blocker::new(cone, index, shape)).collect();
    waiting.sort_unstable_by(|a, b| b.first_turn.total_cmp(&a.first_turn));
    let mut tracer = Tracer { cone, waiting, active: Vec::new(), found: Found::default(), outline: Vec::new() };
    if half < PI {
        tracer.outline.push(cone.eye);
    }
    tracer.sweep(turns[0], turns[0]);
    let mut last = tracer.cast_ray(turns[0]);
    tracer.extend(last.end);
    for &turn in &turns[1..] {
        tracer.sweep(last.turn, turn);
        let next = tracer.cast_ray(turn);
        tracer.subdivide(last, next, MAX_SUBDIVISIONS);
        last = next;
    }
    tracer.outline
}

/// A shape, with the turns from the facing at which a ray may meet it.
#[derive(Clone, Copy)]
struct Blocker<'a> {
    index: u32,
    shape: &'a Shape,
    first_turn: f64,
    last_turn: f64,
    /// No part of it is nearer to the eye.
    distance: f64,
}

impl<'a> Blocker<'a> {
    /// One that lies across the back of the cone comes twice: at the start of the sweep, and at its end.
    fn new(cone: &Cone, index: u32, shape: &'a Shape) -> impl Iterator<Item = Blocker<'a>> {
        /// Far more than any tolerance of a ray's, in pixels.
        const MARGIN: f64 = 0.01;
        let bounds = shape.bounds().moved(-cone.eye).grown(MARGIN);
        let distance = bounds.min.max(-bounds.max).max(DVec2::ZERO).length();
        let corners = bounds.corners();
        let first = corners.into_iter().reduce(|a, b| if a.perp_dot(b) < 0.0 { b } else { a }).unwrap_or_default();
        let last = corners.into_iter().reduce(|a, b| if a.perp_dot(b) > 0.0 { b } else { a }).unwrap_or_default();
        let heading = angle(first);
        let first_turn = angle_diff(cone.facing, heading) - ANGLE_EPSILON;
        let last_turn = first_turn + angle_diff(heading, angle(last)).abs() + 2.0 * ANGLE_EPSILON;
        // A huge facing leaves a ray's direction too coarse to go by.
        let is_all_round = !(distance > 0.0 && last_turn.is_finite() && cone.facing.abs() < 1e6);
        let turns = if is_all_round { [-PI, PI] } else { [first_turn, last_turn] };
        let shifts = [-TAU, 0.0, TAU].into_iter().filter(move |shift| !is_all_round || *shift == 0.0);
        shifts
            .map(move |shift| Blocker {
                index,
                shape,
                first_turn: turns[0] + shift,
                last_turn: turns[1] + shift,
                distance,
            })
            .filter(|blocker| blocker.first_turn <= PI && blocker.last_turn >= -PI)
    }
}

struct Tracer<'a> {
    cone: &'a Cone,
    /// The blockers that the sweep has yet to reach, the next one last.
    waiting: Vec<Blocker<'a>>,
    /// Those that it is passing, the nearest first.
    active: Vec<Blocker<'a>>,
    found: Found,
    outline: Vec<DVec2>,
}

#[derive(Clone, Copy)]
struct Ray {
    /// From the facing.
    turn: f64,
    /// The farthest point that is seen that way.
    end: DVec2,
    /// The blocker that it has met, with the normal there.
    face: Option<(u32, DVec2)>,
}

impl Tracer<'_> {
    /// Gets ready for rays between two turns.
    fn sweep(&mut self, from: f64, to: f64) {
        while let Some(blocker) = self.waiting.pop_if(|blocker| blocker.first_turn <= to) {
            let index = self.active.partition_point(|other| other.distance < blocker.distance);
            self.active.insert(index, blocker);
        }
        self.active.retain(|blocker| blocker.last_turn >= from);
    }

    fn cast_ray(&mut self, turn: f64) -> Ray {
        let Cone { eye, facing, range, .. } = *self.cone;
        let direction = from_angle(facing + turn);
        // From just off the eye, so that a wall that it touches hides only its own side.
        let shapes = self.active.iter().map(|blocker| (blocker.distance, blocker.index, blocker.shape));
        self.found.first_between(eye, eye + direction * range, shapes);
        let best = self.found.hits.first();
        let end = best.map_or(eye + direction * range, |(_, _, hit)| hit.point);
        Ray { turn, end, face: best.map(|(_, key, hit)| (key.entry, hit.normal)) }
    }

    /// Between two rays that meet one side of a rect, only a curve could stick out, since every corner has its own rays.
    fn is_straight(&self, from: Ray, to: Ray) -> bool {
        let has_only_rects = || self.active.iter().all(|blocker| matches!(blocker.shape, Shape::Rect(_)));
        from.face.is_some() && from.face == to.face && has_only_rects()
    }

    fn subdivide(&mut self, from: Ray, to: Ray, subdivisions: u32) {
        if subdivisions > 0 && to.turn - from.turn > 3.0 * ANGLE_EPSILON && !self.is_straight(from, to) {
            let middle = self.cast_ray(from.turn.midpoint(to.turn));
            if (to.end - from.end).normalize_or_zero().perp_dot(middle.end - from.end).abs() > FLATNESS {
                self.subdivide(from, middle, subdivisions - 1);
                return self.subdivide(middle, to, subdivisions - 1);
            }
        }
        self.extend(to.end);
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

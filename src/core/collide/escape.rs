//! The shortest move that frees a shape from several convex obstacles at once: the minimum translation vector.
//!
//! The forbidden moves are the union of the Minkowski differences of the shape and each obstacle. The answer lies on
//! that union's boundary: at the nearest point of an edge or arc, at a corner, or where two boundaries cross. A
//! best-first search tries those candidates, nearest first. Obstacles are added lazily, each once it has blocked a
//! candidate.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use glam::DVec2;

use super::{
    Shape, TOLERANCE,
    convex::{edges, nearest_on_segment, outward},
    minkowski::Difference,
    parts::{part_gap, part_pairs},
};

/// The search gives up once this many pairs of parts have been in the way.
const MAX_DIFFERENCES: usize = 400;

#[derive(Clone, Copy)]
enum Boundary {
    Edge(DVec2, DVec2),
    Arc(DVec2, f64),
}

/// Squared length, then a preference for up and right among equals, then the move; all as bits.
type Candidate = (u64, bool, bool, [u64; 2]);

#[derive(Clone)]
pub struct Escape {
    limit: f64,
    tolerance: f64,
    known: BTreeSet<[usize; 3]>,
    differences: Vec<(Difference, Vec<Boundary>)>,
    candidates: BinaryHeap<Reverse<Candidate>>,
}

impl Escape {
    /// Looks no farther than `limit`. A depth of up to `tolerance` counts as free.
    pub fn new(limit: f64, tolerance: f64) -> Escape {
        Escape { limit, tolerance, known: BTreeSet::new(), differences: Vec::new(), candidates: BinaryHeap::new() }
    }

    /// Adds the parts of obstacle number `id` that `body` touches when moved by `offset`.
    pub fn avoid(&mut self, body: &Shape, offset: DVec2, id: usize, obstacle: &Shape) {
        let moved = body.moved(offset);
        for (i, j) in part_pairs(&moved, DVec2::ZERO, obstacle) {
            if part_gap(&moved, i, obstacle, j, 0.0).0 <= TOLERANCE {
                self.avoid_parts(body, i, id, obstacle, j);
            }
        }
    }

    pub fn avoid_parts(&mut self, body: &Shape, body_part: usize, id: usize, obstacle: &Shape, part: usize) {
        if self.differences.len() < MAX_DIFFERENCES && self.known.insert([id, body_part, part]) {
            self.add(Difference::of_parts(body, body_part, obstacle, part));
        }
    }

    /// The shortest move not yet offered that clears all that was added.
    pub fn next_move(&mut self) -> Option<DVec2> {
        while self.differences.len() < MAX_DIFFERENCES {
            let Reverse((.., bits)) = self.candidates.pop()?;
            let offset = DVec2::from_array(bits.map(f64::from_bits));
            if self.differences.iter().rev().all(|(difference, _)| !difference.is_penetrated_at(offset, self.tolerance))
            {
                return Some(offset);
            }
        }
        None
    }

    fn add(&mut self, difference: Difference) {
        let mut boundaries = Vec::with_capacity(16);
        let mut candidates = Vec::with_capacity(64);
        for (a, b) in edges(&difference.points) {
            if a != b {
                let lift = if difference.radius > 0.0 { outward(b - a) * difference.radius } else { DVec2::ZERO };
                let nearest = nearest_on_segment(DVec2::ZERO, a + lift, b + lift);
                if nearest.length_squared() <= self.limit * self.limit {
                    boundaries.push(Boundary::Edge(a + lift, b + lift));
                    candidates.extend([nearest, a + lift]);
                }
            }
            if difference.radius > 0.0 {
                boundaries.push(Boundary::Arc(a, difference.radius));
                candidates.push(a + (-a).normalize_or(DVec2::X) * difference.radius);
            }
        }
        let bounds = difference.bounds().grown(TOLERANCE);
        for (_, others) in self.differences.iter().filter(|(other, _)| other.bounds().meets(&bounds)) {
            for &boundary in &boundaries {
                for &other in others.iter() {
                    crossings(boundary, other, &mut candidates);
                }
            }
        }
        for position in candidates.into_iter().filter(|position| position.length_squared() <= self.limit * self.limit) {
            let bits = position.to_array().map(f64::to_bits);
            self.candidates.push(Reverse((
                position.length_squared().to_bits(),
                position.y >= 0.0,
                position.x < 0.0,
                bits,
            )));
        }
        self.differences.push((difference, boundaries));
    }
}

fn crossings(first: Boundary, second: Boundary, candidates: &mut Vec<DVec2>) {
    let on_edge = |t: f64| (-1e-9..=1.0 + 1e-9).contains(&t);
    match (first, second) {
        (Boundary::Edge(a, b), Boundary::Edge(c, d)) => {
            let cross = (b - a).perp_dot(d - c);
            let t = (c - a).perp_dot(d - c);
            let u = (c - a).perp_dot(b - a);
            // Both shares lie from 0 to 1, tested without dividing.
            if (2.0 * t - cross).abs().max((2.0 * u - cross).abs()) < cross.abs() * (1.0 + 2e-9) {
                candidates.push(a + (b - a) * (t / cross));
            }
        }
        (Boundary::Edge(a, b), Boundary::Arc(center, radius))
        | (Boundary::Arc(center, radius), Boundary::Edge(a, b)) => {
            let (direction, length) = (b - a).normalize_and_length();
            let along = direction.dot(center - a);
            let side = direction.perp_dot(center - a);
            if side.abs() <= radius + TOLERANCE {
                let half_chord = (radius * radius - side * side).max(0.0).sqrt();
                let ends = [along - half_chord, along + half_chord];
                candidates.extend(ends.into_iter().filter(|end| on_edge(end / length)).map(|end| a + direction * end));
            }
        }
        (Boundary::Arc(a, a_radius), Boundary::Arc(b, b_radius)) => {
            let (direction, apart) = (b - a).normalize_and_length();
            if apart > (a_radius - b_radius).abs() && apart <= a_radius + b_radius + TOLERANCE {
                let along = (apart * apart + a_radius * a_radius - b_radius * b_radius) / (2.0 * apart);
                let side = direction.perp() * (a_radius * a_radius - along * along).max(0.0).sqrt();
                candidates.extend([a + direction * along + side, a + direction * along - side]);
            }
        }
    }
}

//! The shortest move that frees a shape from several convex obstacles at once.
//!
//! The answer lies on the boundary of the hulls' union: at the nearest point of an edge or arc, at a corner,
//! or where two boundaries cross. Those places are tried nearest first, and a hull joins the search only once
//! it has stood in the way.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use glam::DVec2;

use super::{
    Shape, TOLERANCE,
    convex::{edges, nearest_on_segment, outward},
    hull::Hull,
    narrow::part_pairs,
};

/// The search gives up once this many pairs of parts have been in the way.
const MAX_HULLS: usize = 400;

#[derive(Clone, Copy)]
enum Boundary {
    Edge(DVec2, DVec2),
    Arc(DVec2, f64),
}

pub struct Escape {
    limit: f64,
    tolerance: f64,
    known: BTreeSet<[usize; 3]>,
    hulls: Vec<(Hull, Vec<Boundary>)>,
    /// Squared length, then a preference for up and right among equals, then the move; all as bits.
    candidates: BinaryHeap<Reverse<(u64, bool, bool, [u64; 2])>>,
}

impl Escape {
    /// Looks no farther than `limit`. A depth of up to `tolerance` counts as free.
    pub fn new(limit: f64, tolerance: f64) -> Escape {
        Escape { limit, tolerance, known: BTreeSet::new(), hulls: Vec::new(), candidates: BinaryHeap::new() }
    }

    /// Adds the parts of obstacle number `id` that `body` touches when moved by `offset`.
    pub fn avoid(&mut self, body: &Shape, offset: DVec2, id: usize, obstacle: &Shape) {
        for (body_part, part) in part_pairs(&body.moved(offset), DVec2::ZERO, obstacle) {
            let hull = Hull::of_parts(body, body_part, obstacle, part);
            if self.hulls.len() < MAX_HULLS
                && hull.separation(offset).distance <= TOLERANCE
                && self.known.insert([id, body_part, part])
            {
                self.add(hull);
            }
        }
    }

    /// The shortest move not yet offered that clears all that was added.
    pub fn next_move(&mut self) -> Option<DVec2> {
        while self.hulls.len() < MAX_HULLS {
            let Reverse((.., bits)) = self.candidates.pop()?;
            let offset = DVec2::from_array(bits.map(f64::from_bits));
            if self.hulls.iter().rev().all(|(hull, _)| hull.separation(offset).distance >= -self.tolerance) {
                return Some(offset);
            }
        }
        None
    }

    fn add(&mut self, hull: Hull) {
        let (mut boundaries, mut places) = (Vec::new(), Vec::new());
        for (a, b) in edges(&hull.points) {
            if a != b {
                let lift = outward(b - a) * hull.radius;
                boundaries.push(Boundary::Edge(a + lift, b + lift));
                places.extend([nearest_on_segment(DVec2::ZERO, a + lift, b + lift), a + lift]);
            }
            if hull.radius > 0.0 {
                boundaries.push(Boundary::Arc(a, hull.radius));
                places.push(a + (-a).normalize_or(DVec2::X) * hull.radius);
            }
        }
        let bounds = hull.bounds().grown(TOLERANCE);
        for (_, others) in self.hulls.iter().filter(|(other, _)| other.bounds().meets(&bounds)) {
            for &boundary in &boundaries {
                others.iter().for_each(|&other| crossings(boundary, other, &mut places));
            }
        }
        for place in places.into_iter().filter(|place| place.length() <= self.limit) {
            let bits = place.to_array().map(f64::to_bits);
            self.candidates.push(Reverse((place.length_squared().to_bits(), place.y >= 0.0, place.x < 0.0, bits)));
        }
        self.hulls.push((hull, boundaries));
    }
}

fn crossings(first: Boundary, second: Boundary, places: &mut Vec<DVec2>) {
    let on_edge = |t: f64| (-1e-9..=1.0 + 1e-9).contains(&t);
    match (first, second) {
        (Boundary::Edge(a, b), Boundary::Edge(c, d)) => {
            let cross = (b - a).perp_dot(d - c);
            let (t, u) = ((c - a).perp_dot(d - c) / cross, (c - a).perp_dot(b - a) / cross);
            if on_edge(t) && on_edge(u) {
                places.push(a + (b - a) * t);
            }
        }
        (Boundary::Edge(a, b), Boundary::Arc(center, radius))
        | (Boundary::Arc(center, radius), Boundary::Edge(a, b)) => {
            let (direction, length) = (b - a).normalize_and_length();
            let (along, side) = (direction.dot(center - a), direction.perp_dot(center - a));
            if side.abs() <= radius + TOLERANCE {
                let half_chord = (radius * radius - side * side).max(0.0).sqrt();
                let ends = [along - half_chord, along + half_chord];
                places.extend(ends.into_iter().filter(|end| on_edge(end / length)).map(|end| a + direction * end));
            }
        }
        (Boundary::Arc(a, a_radius), Boundary::Arc(b, b_radius)) => {
            let (direction, apart) = (b - a).normalize_and_length();
            if apart > (a_radius - b_radius).abs() && apart <= a_radius + b_radius + TOLERANCE {
                let along = (apart * apart + a_radius * a_radius - b_radius * b_radius) / (2.0 * apart);
                let side = direction.perp() * (a_radius * a_radius - along * along).max(0.0).sqrt();
                places.extend([a + direction * along + side, a + direction * along - side]);
            }
        }
    }
}

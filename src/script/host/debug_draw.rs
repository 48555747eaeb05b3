//! What `collide` was asked about in a frame, kept only while someone is looking.

use std::f64::consts::{PI, TAU};

use glam::{DAffine2, DVec2};

use crate::core::{
    collide::{Shape, Target},
    math::vector::{angle, from_angle},
};

const MAX_MARKS: usize = 30_000;

#[derive(Clone, PartialEq, Debug)]
pub enum Mark {
    Outline(Vec<DVec2>),
    Ray([DVec2; 2]),
    /// A point, and one a little way along its normal.
    Contact([DVec2; 2]),
}

#[derive(Clone, Default)]
pub struct Probe {
    pub is_on: bool,
    marks: Vec<Mark>,
    /// A wall that a thousand bodies ask about is marked once.
    seen: std::collections::HashSet<[u64; 4]>,
}

fn arc(center: DVec2, radius: f64, from: f64, sweep: f64) -> impl Iterator<Item = DVec2> {
    let steps = (radius.sqrt() * sweep).clamp(4.0, 48.0) as u32;
    (0..=steps).map(move |step| center + from_angle(from + sweep * f64::from(step) / f64::from(steps)) * radius)
}

impl Probe {
    fn add(&mut self, mark: Mark) {
        if self.marks.len() < MAX_MARKS {
            self.marks.push(mark);
        }
    }

    #[cold]
    pub fn shape(&mut self, shape: &Shape) {
        let bounds = shape.bounds();
        if self.marks.len() >= MAX_MARKS
            || !self.seen.insert([bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y].map(f64::to_bits))
        {
            return;
        }
        self.add(Mark::Outline(match *shape {
            Shape::Circle { center, radius } => arc(center, radius, 0.0, TAU).collect(),
            Shape::Capsule { a, b, radius } => {
                let side = angle(b - a) - PI / 2.0;
                arc(b, radius, side, PI).chain(arc(a, radius, side + PI, PI)).collect()
            }
            Shape::Polygon { ref outline, position, axis, .. } => {
                outline.vertices.iter().map(|&at| position + axis.rotate(at)).collect()
            }
            _ => shape.part(0).points.to_vec(),
        }));
    }

    /// Whether the target's items have yet to be marked in this frame.
    pub fn is_new_target(&mut self, target: &Target) -> bool {
        target.identity().is_none_or(|identity| self.seen.insert([identity, 0, 0, u64::MAX]))
    }

    pub fn ray(&mut self, from: DVec2, to: DVec2) {
        if self.is_on {
            self.add(Mark::Ray([from, to]));
        }
    }

    #[inline]
    pub fn contact(&mut self, point: DVec2, normal: DVec2) {
        if self.is_on && normal != DVec2::ZERO {
            self.add(Mark::Contact([point, point + normal * 8.0]));
        }
    }

    pub fn clear(&mut self) {
        self.marks.clear();
        self.seen.clear();
    }

    pub fn marks_through(&self, camera: &DAffine2) -> Vec<Mark> {
        let place = |point: DVec2| camera.transform_point2(point);
        let placed = |mark: &Mark| match mark {
            Mark::Outline(points) => Mark::Outline(points.iter().copied().map(place).collect()),
            Mark::Ray(ends) => Mark::Ray(ends.map(place)),
            Mark::Contact(ends) => Mark::Contact(ends.map(place)),
        };
        self.marks.iter().map(placed).collect()
    }
}

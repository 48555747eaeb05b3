//! Random shapes, for tests and benchmarks.

use std::{f64::consts::TAU, rc::Rc};

use glam::DVec2;

use crate::core::{
    collide::{Outline, Shape},
    math::{rng::Generator, vector::from_angle},
};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Point,
    Segment,
    Capsule,
    Circle,
    Rect,
    Turned,
    Convex,
    Concave,
}

pub const KINDS: [Kind; 8] =
    [Kind::Point, Kind::Segment, Kind::Capsule, Kind::Circle, Kind::Rect, Kind::Turned, Kind::Convex, Kind::Concave];

pub struct Sampler {
    random: Generator,
    /// Small whole numbers, which make every degenerate case common: shared edges, zero sizes, repeated points.
    pub is_coarse: bool,
}

impl Sampler {
    pub fn new(seed: u32, is_coarse: bool) -> Sampler {
        Sampler { random: Generator::sfc32(seed), is_coarse }
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.random.between(low, high)
    }

    pub fn index(&mut self, count: usize) -> usize {
        self.random.int(0.0, count as f64 - 1.0) as usize
    }

    pub fn point(&mut self, reach: f64) -> DVec2 {
        let point = DVec2::new(self.between(-reach, reach), self.between(-reach, reach));
        self.snapped(point)
    }

    fn snapped(&self, point: DVec2) -> DVec2 {
        if self.is_coarse { (point / 4.0).round() * 4.0 } else { point }
    }

    pub fn any(&mut self, reach: f64, size: f64) -> Shape {
        let kind = KINDS[self.index(KINDS.len())];
        self.shape(kind, reach, size)
    }

    /// Placed within `reach` of the origin. A concave polygon is a star about its position, unless it is coarse.
    pub fn shape(&mut self, kind: Kind, reach: f64, size: f64) -> Shape {
        let at = self.point(reach);
        let span = self.point(size);
        let extent = span.abs() + if self.is_coarse { 0.0 } else { size / 10.0 };
        let angle = if self.is_coarse { self.index(8) as f64 * TAU / 8.0 } else { self.between(0.0, TAU) };
        match kind {
            Kind::Point => Shape::point(at),
            Kind::Segment => Shape::Capsule { a: at, b: at + span, radius: 0.0 },
            Kind::Capsule => Shape::Capsule { a: at, b: at + span, radius: extent.y / 2.0 },
            Kind::Circle => Shape::Circle { center: at, radius: extent.x },
            Kind::Rect => Shape::rect(at.x, at.y, extent.x, extent.y, 0.0),
            Kind::Turned => Shape::rect(at.x, at.y, extent.x, extent.y, angle),
            Kind::Convex | Kind::Concave => {
                let count = 5 + self.index(5);
                let winding = [1.0, -1.0][self.index(2)];
                let corner = |index: usize| {
                    let heading = from_angle(winding * (index as f64 + self.between(0.0, 0.7)) / count as f64 * TAU);
                    let radii = if kind == Kind::Convex { extent } else { DVec2::splat(self.between(0.2, 1.0) * size) };
                    self.snapped(heading * radii)
                };
                let outline = Rc::new(Outline::new((0..count).map(corner).collect()));
                Shape::polygon(outline, at, if self.is_coarse { 0.0 } else { angle })
            }
        }
    }
}

//! Collects the shapes, rays and contacts of the collision queries in one frame, for F2 to draw. It costs nothing while
//! it is off.

use std::f64::consts::{PI, TAU};

use glam::{DAffine2, DVec2};

use crate::core::{
    collide::{Aabb, Shape, Target},
    math::vector::{angle, from_angle},
};

const MAX_DEBUG_SHAPES: usize = 30_000;
/// In pixels.
const NORMAL_LENGTH: f64 = 8.0;

#[derive(Clone, PartialEq, Debug)]
pub enum DebugShape {
    Outline(Vec<DVec2>),
    Ray([DVec2; 2]),
    /// A point, and one a little way along its normal.
    Contact([DVec2; 2]),
}

#[derive(Clone, Default)]
pub struct DebugDraw {
    pub is_on: bool,
    debug_shapes: Vec<DebugShape>,
    /// A wall that a thousand bodies ask about is drawn once.
    seen: std::collections::HashSet<[u64; 4]>,
}

fn arc(center: DVec2, radius: f64, from: f64, sweep: f64) -> impl Iterator<Item = DVec2> {
    let steps = (radius.sqrt() * sweep).clamp(4.0, 48.0) as u32;
    (0..=steps).map(move |step| center + from_angle(from + sweep * f64::from(step) / f64::from(steps)) * radius)
}

impl DebugShape {
    pub fn bounds(&self) -> Aabb {
        match self {
            DebugShape::Outline(points) => Aabb::around(points.iter().copied()),
            DebugShape::Ray(ends) | DebugShape::Contact(ends) => Aabb::around(*ends),
        }
    }
}

impl DebugDraw {
    fn add(&mut self, shape: DebugShape) {
        if self.debug_shapes.len() < MAX_DEBUG_SHAPES {
            self.debug_shapes.push(shape);
        }
    }

    #[cold]
    pub fn shape(&mut self, shape: &Shape) {
        let bounds = shape.bounds();
        if self.debug_shapes.len() >= MAX_DEBUG_SHAPES
            || !self.seen.insert([bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y].map(f64::to_bits))
        {
            return;
        }
        self.add(DebugShape::Outline(match *shape {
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

    /// Whether the target's items have yet to be drawn in this frame.
    pub fn is_new_target(&mut self, target: &Target) -> bool {
        target.identity().is_none_or(|identity| self.seen.insert([identity, 0, 0, u64::MAX]))
    }

    pub fn ray(&mut self, from: DVec2, to: DVec2) {
        if self.is_on {
            self.add(DebugShape::Ray([from, to]));
        }
    }

    #[inline]
    pub fn contact(&mut self, point: DVec2, normal: DVec2) {
        if self.is_on && normal != DVec2::ZERO {
            self.add(DebugShape::Contact([point, point + normal * NORMAL_LENGTH]));
        }
    }

    pub fn clear(&mut self) {
        self.debug_shapes.clear();
        self.seen.clear();
    }

    pub fn shapes_on_screen(&self, camera: &DAffine2) -> Vec<DebugShape> {
        let to_screen = |point: DVec2| camera.transform_point2(point);
        let transformed = |shape: &DebugShape| match shape {
            DebugShape::Outline(points) => DebugShape::Outline(points.iter().copied().map(to_screen).collect()),
            DebugShape::Ray(ends) => DebugShape::Ray(ends.map(to_screen)),
            DebugShape::Contact(ends) => DebugShape::Contact(ends.map(to_screen)),
        };
        self.debug_shapes.iter().map(transformed).collect()
    }
}

//! Splits a shape into its pose and its local geometry, so that a body that has only moved keeps its colliders.

use std::rc::Rc;

use glam::DVec2;
use rapier2d::prelude::{self as rapier, ColliderBuilder, RigidBody, Rotation, SharedShape};

use super::body::{State, to_f32, to_f64};
use crate::core::{
    collide::{Aabb, Outline, Shape},
    math::vector::{angle, from_angle},
};

/// Differences below this are rounding, and not the script's doing.
const ROUNDING: f64 = 1e-6;
/// Anything thinner has no mass that f32 can divide by.
const LEAST_SIZE: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq)]
pub struct Pose {
    pub center: DVec2,
    pub axis: DVec2,
}

#[derive(Clone)]
pub enum Geometry {
    Box(DVec2),
    /// Half the length and the radius. A circle has no length.
    Capsule(DVec2),
    Polygon(Rc<Outline>),
}

impl Pose {
    pub const ORIGIN: Pose = Pose { center: DVec2::ZERO, axis: DVec2::X };

    pub fn of(body: &RigidBody) -> Pose {
        let axis = DVec2::new(body.rotation().re.into(), body.rotation().im.into()).normalize_or(DVec2::X);
        Pose { center: to_f64(body.translation()), axis }
    }

    pub fn to_f32(self) -> rapier::Pose {
        rapier::Pose::from_parts(
            to_f32(self.center),
            Rotation::from_cos_sin_unchecked(self.axis.x as f32, self.axis.y as f32),
        )
    }

    pub fn is_near(&self, other: &Pose) -> bool {
        self.center.abs_diff_eq(other.center, ROUNDING) && self.axis.abs_diff_eq(other.axis, ROUNDING)
    }

    pub fn turn_to(&self, other: &Pose) -> f64 {
        if self.axis == other.axis {
            0.0
        } else {
            angle(DVec2::new(self.axis.dot(other.axis), self.axis.perp_dot(other.axis)))
        }
    }
}

pub fn split(state: &State) -> (Pose, Geometry) {
    let (center, axis, geometry) = match state.shape {
        Shape::Rect(bounds) => (bounds.center(), DVec2::X, Geometry::Box(bounds.size() / 2.0)),
        Shape::Turned { center, half, axis } => (center, axis, Geometry::Box(half)),
        Shape::Circle { center, radius } => {
            (center, from_angle(state.angle), Geometry::Capsule(DVec2::new(0.0, radius)))
        }
        Shape::Capsule { a, b, radius } => {
            let axis = (b - a).normalize_or(from_angle(state.angle));
            (a.midpoint(b), axis, Geometry::Capsule(DVec2::new(a.distance(b) / 2.0, radius)))
        }
        Shape::Polygon { ref outline, position, axis, .. } => (position, axis, Geometry::Polygon(outline.clone())),
    };
    (Pose { center, axis }, geometry)
}

fn is_thick(points: &[DVec2]) -> bool {
    let twice_area: f64 = points.windows(2).map(|pair| (pair[0] - points[0]).perp_dot(pair[1] - points[0])).sum();
    twice_area.abs() > LEAST_SIZE * Aabb::around(points.iter().copied()).size().max_element().max(LEAST_SIZE)
}

pub fn has_area(shape: &Shape) -> bool {
    match shape {
        Shape::Rect(bounds) => bounds.size().min_element() >= LEAST_SIZE,
        Shape::Turned { half, .. } => half.min_element() * 2.0 >= LEAST_SIZE,
        Shape::Circle { radius, .. } | Shape::Capsule { radius, .. } => *radius >= LEAST_SIZE,
        Shape::Polygon { outline, .. } => outline.parts().iter().any(|part| is_thick(&part.points)),
    }
}

impl Geometry {
    pub fn is_near(&self, other: &Geometry) -> bool {
        match (self, other) {
            (Geometry::Box(a), Geometry::Box(b)) | (Geometry::Capsule(a), Geometry::Capsule(b)) => {
                a.abs_diff_eq(*b, ROUNDING)
            }
            (Geometry::Polygon(a), Geometry::Polygon(b)) => Rc::ptr_eq(a, b) || a.vertices == b.vertices,
            _ => false,
        }
    }

    /// How far it reaches from its centre.
    pub fn reach(&self) -> f64 {
        match self {
            Geometry::Box(half) => half.length(),
            Geometry::Capsule(size) => size.element_sum(),
            Geometry::Polygon(outline) => outline.vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max),
        }
    }

    pub fn colliders(&self) -> Vec<ColliderBuilder> {
        let shapes = match self {
            Geometry::Box(half) => vec![SharedShape::cuboid(half.x as f32, half.y as f32)],
            Geometry::Capsule(size) if size.x < LEAST_SIZE => vec![SharedShape::ball(size.y.max(LEAST_SIZE) as f32)],
            Geometry::Capsule(size) if size.y == 0.0 => vec![SharedShape::segment(to_f32(-*size), to_f32(*size))],
            Geometry::Capsule(size) => vec![SharedShape::capsule_x(size.x as f32, size.y as f32)],
            Geometry::Polygon(outline) => {
                let convex = |points: &[DVec2]| {
                    let corners: Vec<_> = points.iter().copied().map(to_f32).collect();
                    let first = corners[0];
                    let far = corners[corners.len() / 2];
                    let solid = is_thick(points).then(|| SharedShape::convex_hull(&corners)).flatten();
                    solid.or_else(|| (first != far).then(|| SharedShape::segment(first, far)))
                };
                outline.parts().iter().filter_map(|part| convex(&part.points)).collect()
            }
        };
        shapes.into_iter().map(ColliderBuilder::new).collect()
    }
}

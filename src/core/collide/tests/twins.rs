//! Our shapes as parry2d has them.

use glam::DVec2;
use parry2d_f64::{
    math::{Pose, Vector},
    shape::SharedShape,
};

use super::samples::Kind;
use crate::core::{collide::Shape, math::vector::angle};

pub fn vector(v: DVec2) -> Vector {
    Vector::new(v.x, v.y)
}

/// A concave polygon is a fan of triangles about its position, which owes nothing to our own way of cutting it.
pub fn twin(kind: Kind, shape: &Shape) -> (Pose, SharedShape) {
    let at = |point: DVec2, turn: f64| Pose::new(vector(point), turn);
    match *shape {
        Shape::Rect(bounds) => {
            (at(bounds.center(), 0.0), SharedShape::cuboid(bounds.size().x / 2.0, bounds.size().y / 2.0))
        }
        Shape::Turned { center, half, axis } => (at(center, angle(axis)), SharedShape::cuboid(half.x, half.y)),
        Shape::Circle { center, radius } => (at(center, 0.0), SharedShape::ball(radius)),
        Shape::Capsule { a, b, radius: 0.0 } => (at(a, 0.0), SharedShape::segment(Vector::ZERO, vector(b - a))),
        Shape::Capsule { a, b, radius } => (at(a, 0.0), SharedShape::capsule(Vector::ZERO, vector(b - a), radius)),
        Shape::Polygon { ref outline, position, axis, .. } => {
            let points: Vec<Vector> = outline.vertices.iter().copied().map(vector).collect();
            let slice = |(&a, &b)| (Pose::IDENTITY, SharedShape::convex_hull(&[Vector::ZERO, a, b]).unwrap());
            let fan = || SharedShape::compound(points.iter().zip(points.iter().cycle().skip(1)).map(slice).collect());
            (
                at(position, angle(axis)),
                if kind == Kind::Convex { SharedShape::convex_hull(&points).unwrap() } else { fan() },
            )
        }
    }
}

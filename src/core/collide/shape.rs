//! The shapes that scripts describe, and their convex parts.

use std::rc::Rc;

use glam::DVec2;

use super::{Aabb, Outline, TOLERANCE, convex::Convex};
use crate::core::math::vector::from_angle;

/// Every number is finite and every size is zero or more. A point is a circle, and a segment a capsule,
/// with no radius.
#[derive(Clone, Debug)]
pub enum Shape {
    Rect(Aabb),
    Circle { center: DVec2, radius: f64 },
    Capsule { a: DVec2, b: DVec2, radius: f64 },
    Turned { center: DVec2, half: DVec2, axis: DVec2 },
    Polygon { outline: Rc<Outline>, position: DVec2, axis: DVec2, bounds: Aabb },
}

impl Default for Shape {
    fn default() -> Shape {
        Shape::point(DVec2::ZERO)
    }
}

impl Shape {
    pub fn point(center: DVec2) -> Shape {
        Shape::Circle { center, radius: 0.0 }
    }

    pub fn rect(x: f64, y: f64, w: f64, h: f64, angle: f64) -> Shape {
        if angle == 0.0 {
            return Shape::Rect(Aabb::new(x, y, w, h));
        }
        let half = DVec2::new(w, h) * 0.5;
        Shape::Turned { center: DVec2::new(x, y) + half, half, axis: from_angle(angle) }
    }

    pub fn polygon(outline: Rc<Outline>, position: DVec2, angle: f64) -> Shape {
        let axis = if angle == 0.0 { DVec2::X } else { from_angle(angle) };
        let bounds = Aabb::around(outline.vertices.iter().map(|&vertex| axis.rotate(vertex))).moved(position);
        Shape::Polygon { outline, position, axis, bounds }
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        match *self {
            Shape::Rect(bounds) | Shape::Polygon { bounds, .. } => bounds,
            Shape::Circle { center, radius } => Aabb::point(center).grown(radius),
            Shape::Capsule { a, b, radius } => Aabb { min: a.min(b), max: a.max(b) }.grown(radius),
            Shape::Turned { center, half, axis } => {
                let reach = axis.abs() * half.x + axis.perp().abs() * half.y;
                Aabb { min: center - reach, max: center + reach }
            }
        }
    }

    /// Whether the two are the same shape in the same place.
    pub fn is_same(&self, other: &Shape) -> bool {
        let is_same_part = |index| self.part(index).points == other.part(index).points;
        self.bounds() == other.bounds()
            && self.part_count() == other.part_count()
            && (0..self.part_count()).all(is_same_part)
    }

    pub fn center(&self) -> DVec2 {
        match self {
            Shape::Rect(bounds) => bounds.center(),
            Shape::Circle { center, .. } | Shape::Turned { center, .. } => *center,
            Shape::Capsule { a, b, .. } => a.midpoint(*b),
            Shape::Polygon { outline, position, axis, .. } => *position + axis.rotate(outline.center()),
        }
    }

    /// How far the surface lies from the points of its parts.
    #[inline(always)]
    pub fn radius(&self) -> f64 {
        if let Shape::Circle { radius, .. } | Shape::Capsule { radius, .. } = *self { radius } else { 0.0 }
    }

    /// A rect's centre, half size and axis.
    #[inline(always)]
    pub fn as_box(&self) -> Option<(DVec2, DVec2, DVec2)> {
        match *self {
            Shape::Rect(bounds) => Some((bounds.center(), bounds.size() * 0.5, DVec2::X)),
            Shape::Turned { center, half, axis } => Some((center, half, axis)),
            _ => None,
        }
    }

    /// The point of a part that lies farthest in a direction, before the radius.
    #[inline(always)]
    pub fn farthest(&self, part: usize, toward: DVec2) -> DVec2 {
        match *self {
            Shape::Rect(bounds) => DVec2::select(toward.cmpgt(DVec2::ZERO), bounds.max, bounds.min),
            Shape::Circle { center, .. } => center,
            Shape::Capsule { a, b, .. } => [a, b][usize::from(toward.dot(b - a) > 0.0)],
            Shape::Turned { center, half, axis } => {
                center + axis.rotate(half.copysign(DVec2::new(axis.dot(toward), axis.perp_dot(toward))))
            }
            Shape::Polygon { ref outline, position, axis, .. } => {
                let points = &outline.parts()[part].points[..];
                let toward = DVec2::new(axis.dot(toward), axis.perp_dot(toward));
                let mut best = 0;
                let mut most = f64::MIN;
                for (index, point) in points.iter().enumerate() {
                    let reach = toward.dot(*point);
                    best = std::hint::select_unpredictable(reach > most, index, best);
                    most = if reach > most { reach } else { most };
                }
                position + axis.rotate(points[best])
            }
        }
    }

    #[inline]
    pub fn shift(&mut self, offset: DVec2) {
        match self {
            Shape::Rect(bounds) => *bounds = bounds.moved(offset),
            Shape::Circle { center, .. } | Shape::Turned { center, .. } => *center += offset,
            Shape::Capsule { a, b, .. } => {
                *a += offset;
                *b += offset;
            }
            Shape::Polygon { position, bounds, .. } => {
                *position += offset;
                *bounds = bounds.moved(offset);
            }
        }
    }

    #[inline]
    pub fn moved(&self, offset: DVec2) -> Shape {
        let mut moved = self.clone();
        moved.shift(offset);
        moved
    }

    #[inline]
    pub fn part_count(&self) -> usize {
        if let Shape::Polygon { outline, .. } = self { outline.parts().len() } else { 1 }
    }

    #[inline]
    pub fn part(&self, index: usize) -> Convex {
        match *self {
            Shape::Rect(bounds) => Convex::new(&bounds.corners(), 0.0),
            Shape::Circle { center, radius } => Convex::new(&[center], radius),
            Shape::Capsule { a, b, radius } => Convex::new(&[a, b], radius),
            Shape::Turned { center, half, axis } => {
                let u = axis * half.x;
                let v = axis.perp() * half.y;
                Convex::new(&[center - u - v, center + u - v, center + u + v, center - u + v], 0.0)
            }
            Shape::Polygon { ref outline, position, axis, .. } => {
                let mut part = Convex::new(&outline.parts()[index].points, 0.0);
                for point in part.points.iter_mut() {
                    *point = position + axis.rotate(*point);
                }
                part
            }
        }
    }

    /// A box around one part, which may be loose.
    #[inline]
    pub fn part_bounds(&self, index: usize) -> Aabb {
        match *self {
            Shape::Polygon { ref outline, position, axis, .. } if outline.parts().len() > 1 => {
                let local = outline.parts()[index].bounds;
                Shape::Turned { center: position + axis.rotate(local.center()), half: local.size() * 0.5, axis }
                    .bounds()
            }
            _ => self.bounds(),
        }
    }

    /// The two ends of a shape that has no area to speak of. They are equal for a point.
    pub fn thin_ends(&self) -> Option<(DVec2, DVec2)> {
        let spine = |center: DVec2, half: DVec2, axis: DVec2| {
            let reach = if half.x > half.y { axis * half.x } else { axis.perp() * half.y };
            (half.min_element() <= TOLERANCE).then_some((center - reach, center + reach))
        };
        match *self {
            Shape::Rect(bounds) => spine(bounds.center(), bounds.size() * 0.5, DVec2::X),
            Shape::Turned { center, half, axis } => spine(center, half, axis),
            Shape::Circle { center, radius } => (radius <= TOLERANCE).then_some((center, center)),
            Shape::Capsule { a, b, radius } => (radius <= TOLERANCE).then_some((a, b)),
            Shape::Polygon { ref outline, .. } => {
                matches!(outline.parts(), [only] if only.points.len() <= 2).then(|| {
                    let points = self.part(0).points;
                    (points[0], points[points.len() - 1])
                })
            }
        }
    }

    /// Whether this is a polygon with the point deep inside it.
    pub fn strictly_contains(&self, point: DVec2) -> bool {
        let Shape::Polygon { outline, position, axis, .. } = self else { return false };
        outline.strictly_contains(DVec2::new(axis.x, -axis.y).rotate(point - *position))
    }
}

//! How far apart two convex parts of shapes are.

use glam::DVec2;

use super::{
    Aabb, Shape, TOLERANCE,
    gjk::{self, GjkResult},
    minkowski::{Difference, Separation, around_point},
};

/// The pairs of parts that may meet while `a` moves along `delta`.
#[inline]
pub fn part_pairs<'s>(a: &'s Shape, delta: DVec2, b: &'s Shape) -> impl Iterator<Item = (usize, usize)> + 's {
    let a_parts = if a.bounds().swept(delta).grown(TOLERANCE).meets(&b.bounds()) { a.part_count() } else { 0 };
    (0..a_parts).flat_map(move |i| {
        let reach = a.part_bounds(i).swept(delta).grown(TOLERANCE);
        let b_parts = if reach.meets(&b.bounds()) { b.part_count() } else { 0 };
        (0..b_parts).filter(move |&j| b_parts == 1 || reach.meets(&b.part_bounds(j))).map(move |j| (i, j))
    })
}

#[inline]
pub fn part_separation(a: &Shape, i: usize, b: &Shape, j: usize) -> Separation {
    match (a, b) {
        (Shape::Rect(a), Shape::Rect(b)) => between_boxes(a, b, 0.0),
        (&Shape::Circle { center, radius }, Shape::Rect(b)) => between_boxes(&Aabb::point(center), b, radius),
        (Shape::Rect(a), &Shape::Circle { center, radius }) => between_boxes(a, &Aabb::point(center), radius),
        (Shape::Circle { center: a, radius: a_radius }, Shape::Circle { center: b, radius: b_radius }) => {
            around_point(*a - *b, a_radius + b_radius)
        }
        _ => Difference::new(&a.part(i), &b.part(j)).separation(DVec2::ZERO),
    }
}

/// The distance and the normal. Past `reach` the distance may be infinite, and for a clear overlap minus infinite.
#[inline]
pub fn part_gap(a: &Shape, i: usize, b: &Shape, j: usize, reach: f64) -> (f64, DVec2) {
    let is_simple = |shape: &Shape| matches!(shape, Shape::Rect(_) | Shape::Circle { .. });
    match if is_simple(a) && is_simple(b) { GjkResult::Unsure } else { gjk::classify(a, i, b, j, reach) } {
        GjkResult::Beyond => (f64::INFINITY, DVec2::ZERO),
        GjkResult::Apart(distance, normal) => (distance, normal),
        GjkResult::Deep => (f64::NEG_INFINITY, DVec2::ZERO),
        GjkResult::Unsure => {
            let Separation { distance, normal, .. } = part_separation(a, i, b, j);
            (distance, normal)
        }
    }
}

#[inline]
pub fn between_boxes(a: &Aabb, b: &Aabb, radius: f64) -> Separation {
    let gaps = a.gaps(b);
    let apart = a.center() - b.center();
    let away = DVec2::new(if apart.x < 0.0 { -1.0 } else { 1.0 }, if apart.y > 0.0 { 1.0 } else { -1.0 });
    if gaps.x > 0.0 && gaps.y > 0.0 {
        return around_point(gaps * away, radius);
    }
    let normal = if gaps.x > gaps.y { DVec2::new(away.x, 0.0) } else { DVec2::new(0.0, away.y) };
    Separation { distance: gaps.max_element() - radius, normal, on_face: true }
}

//! The one form that every convex shape, and every part of a concave one, is reduced to.

use glam::DVec2;
use smallvec::SmallVec;

use super::TOLERANCE;

pub type Points = SmallVec<[DVec2; 8]>;

/// One or more points, clockwise on screen, grown by a radius.
#[derive(Clone, Debug)]
pub struct Convex {
    pub points: Points,
    pub radius: f64,
}

/// Each point with the next, and the last with the first.
pub fn edges(points: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> + '_ {
    let mut previous = points.last().copied().unwrap_or_default();
    points.iter().map(move |&point| (std::mem::replace(&mut previous, point), point))
}

/// The unit normal on the outer side of an edge that has a length.
pub fn outward(edge: DVec2) -> DVec2 {
    DVec2::new(edge.y, 0.0 - edge.x) / edge.length()
}

pub fn nearest_on_segment(point: DVec2, a: DVec2, b: DVec2) -> DVec2 {
    let along = (point - a).dot(b - a);
    let squared = (b - a).length_squared();
    match along {
        ..=0.0 => a,
        _ if along >= squared => b,
        _ => a + (b - a) * (along / squared),
    }
}

impl Convex {
    pub fn new(points: &[DVec2], radius: f64) -> Convex {
        Convex { points: Points::from_slice(points), radius }
    }

    /// The point of this surface that faces `other`, given the normal from this shape to it.
    /// Where two faces lie against each other, the middle of the stretch that they share.
    pub fn point_facing(&self, other: &Convex, normal: DVec2) -> DVec2 {
        let origin = self.points[0];
        let tangent = normal.perp();
        let (height, low, high) = self.extreme_face(origin, normal, tangent);
        let (_, other_low, other_high) = other.extreme_face(origin, -normal, tangent);
        let middle = ((low.max(other_low) + high.min(other_high)) * 0.5).max(low).min(high);
        origin + normal * (height + self.radius) + tangent * middle
    }

    /// How far the points reach along `normal`, and the stretch of `tangent` over which they reach that far.
    fn extreme_face(&self, origin: DVec2, normal: DVec2, tangent: DVec2) -> (f64, f64, f64) {
        let offsets = || self.points.iter().map(|&point| point - origin);
        let height = offsets().map(|offset| offset.dot(normal)).fold(f64::MIN, f64::max);
        let face = offsets().filter(|offset| offset.dot(normal) >= height - TOLERANCE / 10.0);
        let (low, high) = face.fold((f64::MAX, f64::MIN), |(low, high), offset| {
            (low.min(offset.dot(tangent)), high.max(offset.dot(tangent)))
        });
        (height, low, high)
    }
}

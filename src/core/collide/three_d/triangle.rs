//! A ray against one triangle, from either side, edges included.

use glam::DVec3;

use super::{Ray, RayHit, TOLERANCE};

pub fn raycast(ray: Ray, corners: [DVec3; 3]) -> Option<RayHit> {
    let [a, b, c] = corners.map(|corner| corner - ray.origin);
    let sides = [(a, b), (b, c), (c, a)];
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let approach = normal.dot(ray.direction);
    let height = normal.dot(a);
    // The slack at the edges is also what keeps a ray from leaking between two triangles.
    let holds = |point: DVec3| {
        let inside = |&(from, to): &(DVec3, DVec3)| {
            (to - from).cross(point - from).dot(normal) >= -TOLERANCE * from.distance(to)
        };
        let near = point.cmpge(a.min(b).min(c) - TOLERANCE).all() && point.cmple(a.max(b).max(c) + TOLERANCE).all();
        near && normal != DVec3::ZERO && sides.iter().all(inside)
    };
    let facing = if approach > 0.0 { -normal } else { normal } + 0.0;
    if height.abs() <= TOLERANCE && holds(DVec3::ZERO) {
        return Some(RayHit { distance: 0.0, normal: facing });
    }
    if approach.abs() > 1e-12 * ray.direction.length() {
        let distance = height / approach;
        return (distance >= 0.0 && holds(ray.direction * distance)).then_some(RayHit { distance, normal: facing });
    }
    // The ray lies in the plane, or the triangle has no area: only its edges can be met.
    let distance = sides.into_iter().filter_map(|(from, to)| meet_edge(ray.direction, from, to)).reduce(f64::min)?;
    Some(RayHit { distance, normal: -ray.direction.normalize() })
}

fn meet_edge(direction: DVec3, from: DVec3, to: DVec3) -> Option<f64> {
    let along = |point: DVec3| point.dot(direction) / direction.length_squared();
    let start = from - direction * along(from);
    let end = to - direction * along(to);
    if start.length().max(end.length()) <= TOLERANCE {
        return (along(from).max(along(to)) >= 0.0).then(|| along(from).min(along(to)).max(0.0));
    }
    let t = (-start.dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
    let distance = along(from.lerp(to, t));
    (start.lerp(end, t).length() <= TOLERANCE && distance >= 0.0).then_some(distance)
}

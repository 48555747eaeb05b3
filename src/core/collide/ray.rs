//! A ray and one shape.

use glam::DVec2;

use super::{
    Aabb, Shape, TOLERANCE,
    crossing::{Crossing, Degenerate, Hit, box_entry, from_inside, into_circle},
    gjk::MARGIN,
    minkowski::Difference,
};

/// Where a ray along the unit `direction` first meets the shape: at once from inside, and also on a graze.
#[inline]
pub fn raycast(origin: DVec2, direction: DVec2, range: f64, shape: &Shape) -> Option<Hit> {
    let plain = match (shape, shape.as_box()) {
        (&Shape::Circle { center, radius }, _) => into_circle(center - origin, radius, direction),
        (&Shape::Capsule { a, b, radius }, _) => into_capsule(a - origin, b - origin, radius, direction),
        (_, Some((center, half, axis))) => into_box(center - origin, half, axis, direction),
        _ => Err(Degenerate),
    };
    let crossing = plain.unwrap_or_else(|Degenerate| into_parts(origin, direction, range, shape));
    let Crossing { distance, normal } = crossing.filter(|crossing| crossing.distance <= range + TOLERANCE)?;
    let distance = distance.min(range);
    Some(Hit { point: origin + direction * distance, normal, distance, depth: 0.0 })
}

/// Where the segment from `start` to `end` first meets `other`, and how far along that is.
pub fn intersection(start: DVec2, end: DVec2, other: &Shape) -> Option<(DVec2, f64)> {
    let (direction, length) = (end - start).normalize_and_length();
    let hit = raycast(start, direction, length, other)?;
    Some((hit.point, if length > 0.0 { hit.distance / length } else { 0.0 }))
}

/// Settles only the misses.
#[inline(always)]
fn into_capsule(a: DVec2, b: DVec2, radius: f64, direction: DVec2) -> Result<Option<Crossing>, Degenerate> {
    let [a, b] = [a, b].map(|end| DVec2::new(direction.dot(end), direction.perp_dot(end)));
    let reach = Aabb { min: a.min(b), max: a.max(b) }.grown(radius + MARGIN);
    if (reach.max.x < 0.0) | (reach.min.y > 0.0) | (reach.max.y < 0.0) { Ok(None) } else { Err(Degenerate) }
}

#[inline(always)]
fn into_box(center: DVec2, half: DVec2, axis: DVec2, direction: DVec2) -> Result<Option<Crossing>, Degenerate> {
    let [center, heading] = [center, direction].map(|v| DVec2::new(axis.dot(v), axis.perp_dot(v)));
    let gaps = center.abs() - half;
    let lateral_overlap = half.dot(heading.perp().abs()) - heading.perp_dot(center).abs();
    if (lateral_overlap < -MARGIN) | (gaps.cmpgt(DVec2::splat(MARGIN)) & (center * heading).cmplt(DVec2::ZERO)).any() {
        Ok(None)
    } else if gaps.max_element() < -MARGIN {
        Ok(from_inside(direction))
    } else if gaps.max_element() > MARGIN && lateral_overlap > MARGIN {
        let Crossing { distance, normal } = box_entry(center - half, center + half, heading);
        Ok(Some(Crossing { distance, normal: axis.rotate(normal) }))
    } else {
        Err(Degenerate)
    }
}

fn into_parts(origin: DVec2, direction: DVec2, range: f64, shape: &Shape) -> Option<Crossing> {
    let start = Aabb::point(origin).grown(TOLERANCE);
    let eye = Shape::point(origin);
    let (to_bounds, _) = start.passage(direction, range, &shape.bounds())?;
    let mut best: Option<Crossing> = None;
    for part in 0..shape.part_count() {
        if shape.part_count() > 1 && start.passage(direction, range, &shape.part_bounds(part)).is_none() {
            continue;
        }
        let difference = Difference::of_parts(&eye, 0, shape, part);
        let entry = difference.entry(direction, TOLERANCE);
        if to_bounds == 0.0 && entry.is_none_or(|entry| entry.distance <= TOLERANCE) {
            let inside = difference.separation(DVec2::ZERO);
            if inside.distance < -TOLERANCE || inside.distance <= TOLERANCE && shape.strictly_contains(origin) {
                return from_inside(direction);
            } else if inside.distance <= TOLERANCE {
                return Some(Crossing { distance: 0.0, normal: inside.normal });
            }
        }
        best = earlier(best, entry.filter(|entry| entry.distance > 0.0), direction);
    }
    best
}

/// Of two crossings at the same place, the one met more squarely counts.
fn earlier(best: Option<Crossing>, next: Option<Crossing>, direction: DVec2) -> Option<Crossing> {
    let (Some(a), Some(b)) = (best, next) else { return best.or(next) };
    let tie = (a.distance - b.distance).abs() <= TOLERANCE;
    let next_wins = if tie { b.normal.dot(direction) < a.normal.dot(direction) } else { b.distance < a.distance };
    if next_wins { next } else { best }
}

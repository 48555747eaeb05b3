//! The narrow phase: overlap, distance, contact and sweep tests between two shapes.
//!
//! Rects and circles have formulas of their own. Any other shape is a list of convex parts, and each pair of parts goes
//! to `gjk` or to `minkowski`. Normals point away from the second shape.

use glam::DVec2;
use smallvec::SmallVec;

use super::{
    Aabb, Shape, TOLERANCE,
    crossing::Crossing,
    escape::Escape,
    gjk,
    minkowski::{self, Difference, Separation, around_point},
    parts::{between_boxes, part_gap, part_pairs, part_separation},
};
pub use super::{
    crossing::Hit,
    ray::{intersection, raycast},
};

#[inline]
fn both_convex(a: &Shape, b: &Shape) -> bool {
    a.part_count() == 1 && b.part_count() == 1
}

#[inline(always)]
pub fn overlaps(a: &Shape, b: &Shape) -> bool {
    deeper_than(a, b, TOLERANCE)
}

#[inline(always)]
pub fn deeper_than(a: &Shape, b: &Shape, depth: f64) -> bool {
    match (a, b) {
        (Shape::Rect(a), Shape::Rect(b)) => a.gaps(b).max_element() < -depth,
        (Shape::Circle { center: a, radius: a_radius }, Shape::Circle { center: b, radius: b_radius }) => {
            let reach = a_radius + b_radius - depth;
            reach > 0.0 && a.distance_squared(*b) < reach * reach
        }
        _ => a.bounds().gaps(&b.bounds()).max_element() < -depth && parts_deeper_than(a, b, depth),
    }
}

fn parts_deeper_than(a: &Shape, b: &Shape, depth: f64) -> bool {
    if both_convex(a, b) {
        return part_gap(a, 0, b, 0, 0.0).0 < -depth;
    }
    overlapping_parts(a, b, depth).is_some()
}

enum Overlap {
    Parts(usize, usize),
    Seam,
}

fn overlapping_parts(a: &Shape, b: &Shape, depth: f64) -> Option<Overlap> {
    let mut touching = false;
    for (i, j) in part_pairs(a, DVec2::ZERO, b) {
        let distance = part_gap(a, i, b, j, 0.0).0;
        if distance < -depth {
            return Some(Overlap::Parts(i, j));
        }
        touching |= distance <= TOLERANCE;
    }
    (touching && (lies_on_seam(a, b) || lies_on_seam(b, a))).then_some(Overlap::Seam)
}

/// A point or segment on the cut between two parts is deep in neither, yet inside the polygon.
fn lies_on_seam(thin: &Shape, polygon: &Shape) -> bool {
    let Some((start, end)) = thin.thin_ends() else { return false };
    let (direction, length) = (end - start).normalize_and_length();
    if length <= TOLERANCE {
        return polygon.strictly_contains(start);
    }
    // Between two corners that lie on it, the segment is wholly inside or wholly not.
    let corners = part_pairs(thin, DVec2::ZERO, polygon).flat_map(|(_, part)| polygon.part(part).points);
    let on_line = corners.filter(|&corner| direction.perp_dot(corner - start).abs() <= 2.0 * TOLERANCE);
    let mut stops: Vec<f64> = on_line.map(|corner| direction.dot(corner - start).clamp(0.0, length)).collect();
    stops.extend([0.0, length]);
    stops.sort_by(f64::total_cmp);
    stops.windows(2).any(|pair| polygon.strictly_contains(start + direction * pair[0].midpoint(pair[1])))
}

#[inline]
pub fn touches(a: &Shape, b: &Shape) -> bool {
    if let (Shape::Circle { .. }, Shape::Circle { .. }) = (a, b) {
        return distance(a, b) == 0.0;
    }
    if a.bounds().gaps(&b.bounds()).max_element() > TOLERANCE {
        return false;
    }
    if both_convex(a, b) {
        return part_gap(a, 0, b, 0, 0.0).0 <= TOLERANCE;
    }
    part_pairs(a, DVec2::ZERO, b).any(|(i, j)| part_gap(a, i, b, j, 0.0).0 <= TOLERANCE)
}

/// The distance, the normal and the parts, as `part_gap` has them. The search ends at the first overlap.
#[inline]
fn nearest_parts(a: &Shape, b: &Shape) -> ((f64, DVec2), usize, usize) {
    if both_convex(a, b) { (part_gap(a, 0, b, 0, f64::INFINITY), 0, 0) } else { nearest_of_many(a, b) }
}

fn nearest_of_many(a: &Shape, b: &Shape) -> ((f64, DVec2), usize, usize) {
    let ordered = |shape: &Shape, other: &Shape| {
        let mut parts: SmallVec<[(usize, Aabb); 16]> =
            (0..shape.part_count()).map(|part| (part, shape.part_bounds(part))).collect();
        let first = (0..parts.len())
            .min_by_key(|&part| parts[part].1.center().distance_squared(other.bounds().center()).to_bits());
        parts.swap(0, first.unwrap_or(0));
        parts
    };
    let others = ordered(b, a);
    let mut best = ((f64::INFINITY, DVec2::ZERO), 0, 0);
    for (i, bounds) in ordered(a, b) {
        for &(j, other_bounds) in &others {
            let ((least, _), ..) = best;
            if least < -TOLERANCE {
                return best;
            } else if bounds.gaps(&other_bounds).max_element() < least {
                let gap = part_gap(a, i, b, j, least.max(0.0));
                best = if gap.0 < least { (gap, i, j) } else { best };
            }
        }
    }
    best
}

#[inline(always)]
fn zero_if_touching(distance: f64) -> f64 {
    if distance > TOLERANCE { distance } else { 0.0 }
}

#[inline]
pub fn distance(a: &Shape, b: &Shape) -> f64 {
    zero_if_touching(match (a, b) {
        (Shape::Circle { center: a, radius: a_radius }, Shape::Circle { center: b, radius: b_radius }) => {
            a.distance(*b) - (a_radius + b_radius)
        }
        _ => nearest_parts(a, b).0.0,
    })
}

/// The point of `b` nearest to `a`; if they overlap, nearest to the centre of `a`.
#[inline]
pub fn closest(a: &Shape, b: &Shape) -> Hit {
    let (&Shape::Circle { center: from, radius: own }, &Shape::Circle { center, radius }) = (a, b) else {
        return closest_parts(a, b);
    };
    let Separation { distance, normal, .. } = around_point(from - center, radius);
    Hit {
        point: center + normal * (radius + distance.min(0.0)),
        normal,
        distance: zero_if_touching(distance - own),
        depth: 0.0,
    }
}

fn closest_parts(a: &Shape, b: &Shape) -> Hit {
    let ((distance, normal), i, j) = nearest_parts(a, b);
    if distance >= -TOLERANCE {
        return Hit {
            point: point_facing(a, i, b, j, normal),
            normal,
            distance: zero_if_touching(distance),
            depth: 0.0,
        };
    }
    let center = Shape::point(a.center());
    let ((distance, normal), _, j) = nearest_parts(&center, b);
    let normal = if distance.is_finite() { normal } else { part_separation(&center, 0, b, j).normal };
    Hit { point: a.center() - normal * distance.max(0.0), normal, ..Hit::default() }
}

/// The point on part `j` of `b` that faces part `i` of `a`.
#[inline]
pub fn point_facing(a: &Shape, i: usize, b: &Shape, j: usize, normal: DVec2) -> DVec2 {
    match (a, b) {
        (_, &Shape::Circle { center, radius }) => center + normal * radius,
        (Shape::Rect(a), Shape::Rect(b)) if normal.x * normal.y == 0.0 => {
            let middle = a.shared(b).center().max(b.min).min(b.max);
            DVec2::select(normal.cmpeq(DVec2::ZERO), middle, DVec2::select(normal.cmpgt(DVec2::ZERO), b.max, b.min))
        }
        _ => gjk::facing_point(a, i, b, j, normal).unwrap_or_else(|| b.part(j).point_facing(&a.part(i), normal)),
    }
}

/// The shortest move of `a` that ends the overlap, and the point of `b` where they then touch.
pub fn contact(a: &Shape, b: &Shape) -> Option<Hit> {
    if a.bounds().gaps(&b.bounds()).max_element() >= -TOLERANCE {
        return None;
    }
    if both_convex(a, b) {
        let Separation { distance, normal, .. } = part_separation(a, 0, b, 0);
        return (distance < -TOLERANCE).then(|| Hit {
            point: point_facing(a, 0, b, 0, normal),
            normal,
            distance: 0.0,
            depth: -distance,
        });
    }
    let mut blocker = Some(overlapping_parts(a, b, TOLERANCE)?);
    // Parting the bounds always works, so nothing longer is worth a look.
    let boxes = between_boxes(&a.bounds(), &b.bounds(), 0.0);
    let mut escape = Escape::new(-boxes.distance, TOLERANCE / 2.0);
    let mut push = DVec2::ZERO;
    while let Some(parts) = blocker {
        match parts {
            Overlap::Parts(i, j) => escape.avoid_parts(a, i, 0, b, j),
            Overlap::Seam => escape.avoid(a, push, 0, b),
        }
        let next = escape.next_move();
        push = next.unwrap_or(boxes.normal * -boxes.distance);
        blocker = next.and_then(|push| overlapping_parts(&a.moved(push), b, TOLERANCE));
    }
    let (normal, depth) = push.normalize_and_length();
    Some(Hit { point: closest(&a.moved(push), b).point, normal, distance: 0.0, depth })
}

/// The first touch as `a` moves by `delta`. Shapes that start in overlap hit at once, with their contact.
pub fn sweep(a: &Shape, delta: DVec2, b: &Shape) -> Option<Hit> {
    let start = a.bounds().grown(TOLERANCE);
    let goal = b.bounds();
    let across = delta.perp_dot(goal.center() - start.center()).abs() * 2.0;
    if (across > delta.perp().abs().dot(start.size() + goal.size())) | !start.swept(delta).meets(&goal) {
        return None;
    } else if overlaps(a, b) {
        return contact(a, b);
    }
    let (direction, length) = delta.normalize_and_length();
    if length == 0.0 {
        return None;
    }
    let (Crossing { distance, normal }, i, j) = if both_convex(a, b) {
        (minkowski::cast(a, 0, b, 0, direction, TOLERANCE)?, 0, 0)
    } else {
        cast_parts(a, direction, length, b)?
    };
    (distance <= length + TOLERANCE / 1000.0).then(|| {
        let distance = distance.min(length);
        Hit { point: point_facing(&a.moved(direction * distance), i, b, j, normal), normal, distance, depth: 0.0 }
    })
}

/// The crossing, and the parts that meet there.
pub fn cast_parts(a: &Shape, direction: DVec2, length: f64, b: &Shape) -> Option<(Crossing, usize, usize)> {
    let thin = a.thin_ends().or(b.thin_ends()).is_some();
    let mut best: Option<(Crossing, usize, usize, bool)> = None;
    for (i, j) in part_pairs(a, direction * length, b) {
        let difference = Difference::of_parts(a, i, b, j);
        // A thin shape can enter along the cut between two parts, grazing both.
        let along_seam = || {
            let entry = difference.entry(direction, TOLERANCE)?;
            let exit = difference.entry(-direction, TOLERANCE)?;
            let from = entry.distance.max(0.0);
            let to = -exit.distance;
            let inside = to > from && overlaps(&a.moved(direction * from.midpoint(to)), b);
            inside.then_some(Crossing { distance: from, ..entry })
        };
        let grazes = || thin && difference.lateral_overlap(direction).abs() <= TOLERANCE;
        let Some(crossing) = difference.cast(direction, TOLERANCE).or_else(|| grazes().then(along_seam)?) else {
            continue;
        };
        // Where two parts meet in a flat surface, the one that is hit on its face has the true normal.
        let position = direction * crossing.distance;
        let on_face = difference.points.iter().all(|corner| corner.distance(position) > difference.radius + TOLERANCE);
        let wins = |best: &(Crossing, usize, usize, bool)| match crossing.distance - best.0.distance {
            lead if lead.abs() <= TOLERANCE => on_face && !best.3,
            lead => lead < 0.0,
        };
        if best.as_ref().is_none_or(wins) {
            best = Some((crossing, i, j, on_face));
        }
    }
    best.map(|(crossing, i, j, _)| (crossing, i, j))
}

/// The move that puts `bounds` back in `area`. On an axis where it does not fit, it is centred.
pub fn push_inside(bounds: &Aabb, area: &Aabb) -> DVec2 {
    let push = (area.min - bounds.min).max(DVec2::ZERO) + (area.max - bounds.max).min(DVec2::ZERO);
    DVec2::select(bounds.size().cmpgt(area.size()), area.center() - bounds.center(), push)
}

/// The area that two boxes share, if they overlap.
pub fn shared_bounds(a: &Aabb, b: &Aabb) -> Option<Aabb> {
    let depth = (a.max - b.min).min(b.max - a.min).min_element();
    (depth > TOLERANCE).then(|| Aabb { min: a.min.max(b.min), max: a.max.min(b.max) })
}

/// The moves of two overlapping shapes that part them. The first takes `share` of the push.
pub fn separate(a: &Shape, b: &Shape, share: f64) -> Option<[DVec2; 2]> {
    let hit = contact(a, b)?;
    let push = (hit.normal + 0.0) * hit.depth;
    Some([push * share, push * (share - 1.0)])
}

//! A polygon's vertices, and the convex parts that fill it by the non-zero rule.
//!
//! A concave polygon is cut by trapezoidal decomposition, with a sweep line from top to bottom. Neighbouring trapezoids
//! are then merged for as long as they stay convex.

use std::{cell::OnceCell, collections::BTreeMap};

use glam::DVec2;

use super::{
    Aabb, TOLERANCE,
    convex::{Points, edges, nearest_on_segment},
};

/// Detail finer than this is rounding noise, such as a level edge turned by pi.
const NOISE: f64 = TOLERANCE / 1000.0;
/// In radians: a full turn, with room for rounding.
const MORE_THAN_ONE_TURN: f64 = 7.0;

#[derive(Debug)]
pub struct Part {
    pub points: Points,
    pub bounds: Aabb,
}

#[derive(Debug)]
pub struct Outline {
    pub vertices: Vec<DVec2>,
    pub bounds: Aabb,
    parts: OnceCell<Vec<Part>>,
    center: OnceCell<DVec2>,
}

impl Outline {
    /// `vertices` must not be empty.
    pub fn new(vertices: Vec<DVec2>) -> Outline {
        Outline {
            bounds: Aabb::around(vertices.iter().copied()),
            vertices,
            parts: OnceCell::new(),
            center: OnceCell::new(),
        }
    }

    /// Made on first use, since most polygons are only ever ruled out by their bounds.
    pub fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| {
            let mut parts = as_convex(&self.vertices).map_or_else(|| trapezoids(&self.vertices), |points| vec![points]);
            if parts.is_empty() {
                parts = edges(&self.vertices).map(|(a, b)| without_repeats(&[a, b])).collect();
            }
            parts.into_iter().map(|points| Part { bounds: Aabb::around(points.iter().copied()), points }).collect()
        })
    }

    /// The centre of the area, or of the bounds if there is no area.
    pub fn center(&self) -> DVec2 {
        *self.center.get_or_init(|| self.centroid())
    }

    fn centroid(&self) -> DVec2 {
        let origin = self.bounds.center();
        let mut area = 0.0;
        let mut moment = DVec2::ZERO;
        for (a, b) in self.parts().iter().flat_map(|part| edges(&part.points)) {
            let a = a - origin;
            let b = b - origin;
            area += a.perp_dot(b);
            moment += (a + b) * a.perp_dot(b);
        }
        if area > NOISE { origin + moment / (3.0 * area) } else { origin }
    }

    fn covers(&self, point: DVec2) -> bool {
        let crossing = |(a, b): (DVec2, DVec2)| {
            let side = (b - a).perp_dot(point - a);
            i32::from(a.y <= point.y && point.y < b.y && side > 0.0)
                - i32::from(b.y <= point.y && point.y < a.y && side < 0.0)
        };
        edges(&self.vertices).map(crossing).sum::<i32>() != 0
    }

    /// Whether the point is inside, and farther than the tolerance from the outside.
    pub fn strictly_contains(&self, point: DVec2) -> bool {
        let is_surface_near = |(a, b): (DVec2, DVec2)| {
            let nearest = nearest_on_segment(point, a, b);
            if a == b || nearest.distance(point) > TOLERANCE {
                return false;
            }
            // An edge of a polygon that crosses itself may have the inside on both sides.
            let on_edge = nearest.lerp(a.midpoint(b), 1e-3);
            let across = (b - a).perp().normalize() * TOLERANCE / 10.0;
            !(self.covers(on_edge + across) && self.covers(on_edge - across))
        };
        self.covers(point) && !edges(&self.vertices).any(is_surface_near)
    }
}

fn without_repeats(vertices: &[DVec2]) -> Points {
    let mut points = Points::from_slice(vertices);
    points.dedup_by(|a, b| a.abs_diff_eq(*b, NOISE));
    if points.len() > 1 && points[0].abs_diff_eq(points[points.len() - 1], NOISE) {
        points.pop();
    }
    points
}

/// The corners in clockwise order, if the polygon is convex. Points all in a row give a segment.
fn as_convex(vertices: &[DVec2]) -> Option<Points> {
    let points = without_repeats(vertices);
    let count = points.len();
    let farthest = |from: DVec2| points.iter().copied().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
    let start = farthest(points[0])?;
    let end = farthest(start)?;
    if points.iter().all(|&point| nearest_on_segment(point, start, end).distance(point) <= NOISE) {
        return Some(without_repeats(&[start, end]));
    }
    let mut corners = Points::new();
    let mut turned = 0.0;
    let mut sense = 0.0;
    for (index, &point) in points.iter().enumerate() {
        let before = point - points[(index + count - 1) % count];
        let after = points[(index + 1) % count] - point;
        let cross = before.perp_dot(after);
        let dot = before.dot(after);
        if cross.abs() <= 1e-13 * dot.abs() {
            if dot < 0.0 {
                return None;
            }
        } else if cross * sense < 0.0 {
            return None;
        } else {
            sense = cross.signum();
            turned += libm::atan2(cross.abs(), dot);
            corners.push(point);
        }
    }
    if sense < 0.0 {
        corners.reverse();
    }
    // A star turns the same way at every corner too, but goes round more than once.
    (turned < MORE_THAN_ONE_TURN && corners.len() >= 3).then_some(corners)
}

struct Side {
    top: DVec2,
    bottom: DVec2,
    winding: i32,
}

impl Side {
    fn at(&self, y: f64) -> DVec2 {
        let t = (y - self.top.y) / (self.bottom.y - self.top.y);
        DVec2::new(if t >= 1.0 { self.bottom.x } else { self.top.x + (self.bottom.x - self.top.x) * t.max(0.0) }, y)
    }
}

/// Cuts the polygon into level slabs in which no two sides cross. Each filled run between two sides is a
/// trapezoid, which goes on through later slabs for as long as the same two sides bound it.
fn trapezoids(vertices: &[DVec2]) -> Vec<Points> {
    let mut sides: Vec<Side> =
        edges(vertices)
            .filter(|(a, b)| a.y != b.y)
            .map(|(a, b)| {
                if a.y < b.y { Side { top: a, bottom: b, winding: 1 } } else { Side { top: b, bottom: a, winding: -1 } }
            })
            .collect();
    sides.sort_by(|a, b| a.top.y.total_cmp(&b.top.y));
    let mut levels: Vec<f64> = vertices.iter().map(|vertex| vertex.y).collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup_by(|later, earlier| *later - *earlier <= NOISE);

    // Left side, right side, top and bottom; and for each left side, its latest trapezoid.
    let mut found: Vec<(usize, usize, f64, f64)> = Vec::new();
    let mut latest = vec![usize::MAX; sides.len()];
    let mut active = Vec::new();
    let mut entered = 0;
    let mut work_left = MAX_WORK;
    for level in levels.windows(2) {
        let middle = level[0].midpoint(level[1]);
        let entering = sides[entered..].iter().take_while(|side| side.top.y < middle).count();
        active.extend(entered..entered + entering);
        entered += entering;
        active.retain(|&side| sides[side].bottom.y > middle);

        let mut slabs = vec![(level[0], level[1])];
        while let Some((top, bottom)) = slabs.pop() {
            let x = |side: usize, y: f64| sides[side].at(y).x;
            active.sort_by(|&a, &b| x(a, top.midpoint(bottom)).total_cmp(&x(b, top.midpoint(bottom))));
            work_left = work_left.saturating_sub(active.len());
            let crossing = active.windows(2).find_map(|pair| {
                let above = x(pair[1], top) - x(pair[0], top);
                let below = x(pair[1], bottom) - x(pair[0], bottom);
                let y = top + (bottom - top) * above / (above - below);
                (above * below < 0.0 && y > top + NOISE && y < bottom - NOISE).then_some(y)
            });
            if let Some(y) = crossing.filter(|_| work_left > 0) {
                slabs.extend([(y, bottom), (top, y)]);
                continue;
            }
            let mut winding = 0;
            let mut left = 0;
            for &side in &active {
                if winding == 0 {
                    left = side;
                }
                winding += sides[side].winding;
                if winding != 0 {
                    continue;
                }
                match found.get_mut(latest[left]) {
                    Some(open) if open.1 == side && open.3 == top => open.3 = bottom,
                    _ => {
                        latest[left] = found.len();
                        found.push((left, side, top, bottom));
                    }
                }
            }
        }
    }
    stacked(&sides, found)
}

/// A convex stack of trapezoids: the corners down each side, and the two sides that it ends on.
struct Stack {
    corners: [Vec<DVec2>; 2],
    sides: [usize; 2],
}

/// Joins each trapezoid to the one above it, where they share a whole edge and stay convex together.
fn stacked(sides: &[Side], trapezoids: Vec<(usize, usize, f64, f64)>) -> Vec<Points> {
    const MAX_CORNERS: usize = 10;
    let lean = |side: usize| (sides[side].bottom.x - sides[side].top.x) / (sides[side].bottom.y - sides[side].top.y);
    let key = |edge: [DVec2; 2]| [edge[0].x, edge[1].x, edge[0].y].map(|number| (number + 0.0).to_bits());
    let mut stacks = Vec::<Stack>::new();
    let mut by_bottom = BTreeMap::<_, usize>::new();
    for (left, right, top, bottom) in trapezoids {
        let [top, bottom] = [top, bottom].map(|y| [sides[left].at(y), sides[right].at(y).max(sides[left].at(y))]);
        let fits = |&above: &usize| {
            let Stack { corners, sides } = &stacks[above];
            lean(left) >= lean(sides[0])
                && lean(right) <= lean(sides[1])
                && corners[0].len() + corners[1].len() < MAX_CORNERS
        };
        let index =
            by_bottom.remove(&key(top)).filter(|_| top[1].x - top[0].x > NOISE).filter(fits).unwrap_or(stacks.len());
        if index == stacks.len() {
            stacks.push(Stack { corners: top.map(|corner| vec![corner]), sides: [left, right] });
        }
        let Stack { corners, sides: ends } = &mut stacks[index];
        for (hand, side) in [left, right].into_iter().enumerate() {
            if corners[hand].len() > 1 && (lean(side) - lean(ends[hand])).abs() < 1e-12 {
                corners[hand].pop();
            }
            corners[hand].push(bottom[hand]);
        }
        *ends = [left, right];
        by_bottom.insert(key(bottom), index);
    }
    let clockwise = |Stack { corners: [left, right], .. }| {
        without_repeats(&left[..1].iter().chain(&right).chain(left[1..].iter().rev()).copied().collect::<Vec<_>>())
    };
    stacks.into_iter().map(clockwise).collect()
}

/// A scribble can cross itself millions of times. Past this many steps, crossings no longer cut slabs.
const MAX_WORK: usize = 20_000_000;

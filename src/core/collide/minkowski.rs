//! The Minkowski difference of two convex shapes: the set of moves of the first that make it meet the
//! second. Every convex query becomes a question about the origin, or about a ray from it.

use glam::DVec2;
use smallvec::SmallVec;

use super::{
    Aabb, Shape, TOLERANCE,
    convex::{Convex, edges, outward},
    crossing::{Crossing, box_entry, into_circle},
};

/// Distances below this have no reliable direction.
const ROUNDING: f64 = TOLERANCE / 100.0;

/// Clockwise on screen, with no point repeated in a row, grown by a radius.
#[derive(Clone, Debug)]
pub struct Difference {
    pub points: SmallVec<[DVec2; 12]>,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// Negative by the depth when the shapes overlap.
    pub distance: f64,
    /// Away from the second shape.
    pub normal: DVec2,
    /// Whether a flat side is nearest, and not a corner.
    pub on_face: bool,
}

impl Difference {
    #[inline]
    pub fn of_parts(a: &Shape, a_part: usize, b: &Shape, b_part: usize) -> Difference {
        match (a, b) {
            (Shape::Rect(a), Shape::Rect(b)) => {
                Difference::of_box(Aabb { min: b.min - a.max, max: b.max - a.min }, 0.0)
            }
            (&Shape::Circle { center, radius }, Shape::Rect(b)) => Difference::of_box(b.moved(-center), radius),
            _ => Difference::new(&a.part(a_part), &b.part(b_part)),
        }
    }

    #[inline]
    fn of_box(bounds: Aabb, radius: f64) -> Difference {
        let mut difference = Difference { points: SmallVec::from_slice(&bounds.corners()), radius };
        if bounds.size().min_element() == 0.0 {
            difference.drop_repeats();
        }
        difference
    }

    /// Walks the edges of `b` and of `a` turned half round together, in order of their direction.
    pub fn new(a: &Convex, b: &Convex) -> Difference {
        let mut difference = Difference { points: SmallVec::new(), radius: a.radius + b.radius };
        match (&a.points[..], &b.points[..]) {
            (&[only], b) => difference.points.extend(b.iter().map(|&point| point - only)),
            (a, &[only]) => difference.points.extend(a.iter().map(|&point| only - point)),
            (a, b) => {
                let next = |index: usize, points: &[DVec2]| if index + 1 == points.len() { 0 } else { index + 1 };
                let mut i = topmost(a, -1.0);
                let mut j = topmost(b, 1.0);
                let mut a_left = a.len();
                let mut b_left = b.len();
                while a_left + b_left > 0 {
                    difference.points.push(b[j] - a[i]);
                    let a_edge = a[i] - a[next(i, a)];
                    let b_edge = b[next(j, b)] - b[j];
                    if b_left == 0 || a_left > 0 && comes_first(a_edge, b_edge) {
                        i = next(i, a);
                        a_left -= 1;
                    } else {
                        j = next(j, b);
                        b_left -= 1;
                    }
                }
            }
        }
        difference.drop_repeats();
        difference
    }

    fn drop_repeats(&mut self) {
        self.points.dedup_by(|a, b| a.abs_diff_eq(*b, ROUNDING));
        if self.points.len() > 1 && self.points[0].abs_diff_eq(self.points[self.points.len() - 1], ROUNDING) {
            self.points.pop();
        }
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.points.iter().copied()).grown(self.radius)
    }

    /// How the shapes lie once the first is moved by `offset`.
    pub fn separation(&self, offset: DVec2) -> Separation {
        if let [only] = self.points[..] {
            return around_point(offset - only, self.radius);
        }
        // The edge whose line is farthest in front of the offset, by signed squared distance.
        let mut farthest = f64::MIN;
        let mut face = DVec2::NEG_Y;
        // The nearest place on the edges: its squared distance, the way from it, and its edge unless it is a corner.
        let mut nearest = f64::MAX;
        let mut away = DVec2::ZERO;
        let mut nearest_edge = DVec2::ZERO;
        for (a, b) in edges(&self.points) {
            let edge = b - a;
            let relative = offset - a;
            let side = relative.perp_dot(edge);
            let along = relative.dot(edge);
            let squared = edge.length_squared();
            let from_line = side * (side.abs() / squared);
            if from_line > farthest {
                farthest = from_line;
                face = edge;
            }
            if along <= 0.0 {
                if relative.length_squared() < nearest {
                    nearest = relative.length_squared();
                    away = relative;
                    nearest_edge = DVec2::ZERO;
                }
            } else if along <= squared && from_line.abs() < nearest {
                nearest = from_line.abs();
                nearest_edge = edge * side.signum();
            }
        }
        if farthest < -ROUNDING * ROUNDING || nearest < ROUNDING * ROUNDING {
            let distance = farthest.abs().sqrt().copysign(farthest) - self.radius;
            Separation { distance, normal: outward(face), on_face: true }
        } else if nearest_edge == DVec2::ZERO {
            around_point(away, self.radius)
        } else {
            Separation { distance: nearest.sqrt() - self.radius, normal: outward(nearest_edge), on_face: true }
        }
    }

    /// Whether the shapes are deeper than `tolerance` once the first is moved by `offset`.
    pub fn is_penetrated_at(&self, offset: DVec2, tolerance: f64) -> bool {
        if self.radius > 0.0 || self.points.len() < 3 {
            return self.separation(offset).distance < -tolerance;
        }
        edges(&self.points).all(|(a, b)| {
            let side = (offset - a).perp_dot(b - a);
            side < 0.0 && side * side > tolerance * tolerance * a.distance_squared(b)
        })
    }

    /// The normals of the two faces, if the origin is on a sharp corner.
    pub fn corner(&self, tolerance: f64) -> Option<[DVec2; 2]> {
        let at_origin = |point: &DVec2| point.abs().max_element() <= tolerance;
        let count = self.points.len();
        let index = self.points.iter().position(at_origin).filter(|_| self.radius <= tolerance && count > 2)?;
        let [before, corner, after] = [index + count - 1, index, index + 1].map(|index| self.points[index % count]);
        let normals = [outward(corner - before), outward(after - corner)];
        (normals[0].dot(normals[1]) < 1.0 - 1e-12).then_some(normals)
    }

    /// How far the difference reaches across the line along `direction`, on the side where it reaches least.
    /// Near zero, the line only grazes it.
    pub fn lateral_overlap(&self, direction: DVec2) -> f64 {
        let mut low = f64::MAX;
        let mut high = f64::MIN;
        for &point in &self.points {
            let side = direction.perp_dot(point);
            low = if side < low { side } else { low };
            high = if side > high { side } else { high };
        }
        high.min(-low) + self.radius
    }

    /// Where the line along the unit `direction` enters, which may be behind the origin. A miss by less than
    /// `slack` counts.
    pub fn entry(&self, direction: DVec2, slack: f64) -> Option<Crossing> {
        let mut distance = f64::MAX;
        let mut face = None;
        for (a, b) in edges(&self.points) {
            let across = direction.perp_dot(a - b);
            if across <= slack {
                continue;
            }
            let lift = if self.radius > 0.0 { outward(b - a) * self.radius } else { DVec2::ZERO };
            let a = a + lift;
            let b = b + lift;
            let a_side = direction.perp_dot(a);
            let b_side = direction.perp_dot(b);
            if a_side >= -slack && b_side <= slack {
                let crossed = direction.dot(a + (b - a) * (a_side / across).clamp(0.0, 1.0));
                if crossed < distance {
                    distance = crossed;
                    face = Some(b - a);
                }
            }
        }
        let mut best = face.map(|edge| Crossing { distance, normal: outward(edge) });
        if self.radius + slack > 0.0 {
            for &point in &self.points {
                let side = direction.perp_dot(point);
                if side.abs() > self.radius + slack {
                    continue;
                }
                let half_chord = ((self.radius - side) * (self.radius + side)).max(0.0).sqrt();
                let crossed = direction.dot(point) - half_chord;
                // A face wins a tie with its own corner.
                if best.is_none_or(|best| crossed < best.distance - slack.max(ROUNDING)) {
                    let rim = (-direction * half_chord - direction.perp() * side).try_normalize();
                    let normal = rim.filter(|_| self.radius > 0.0).unwrap_or(-direction);
                    best = Some(Crossing { distance: crossed, normal });
                }
            }
        }
        best
    }

    /// Where a move along the unit `direction` meets the surface, from a start no deeper than `tolerance`.
    /// Grazing the surface, sliding along it or leaving it is no hit.
    pub fn cast(&self, direction: DVec2, tolerance: f64) -> Option<Crossing> {
        if self.lateral_overlap(direction) <= tolerance {
            return None;
        }
        let entry = self.entry(direction, 0.0)?;
        if entry.distance > 0.0 {
            return Some(entry);
        }
        from_surface(entry, self.entry(-direction, 0.0)?, direction, tolerance)
    }
}

/// A cast whose line has entered before its start. `back` is where the line enters from the other side.
#[inline]
fn from_surface(entry: Crossing, back: Crossing, direction: DVec2, tolerance: f64) -> Option<Crossing> {
    let ahead = -back.distance;
    let behind = -entry.distance;
    // The start is on the surface: on the face where the line leaves, or on the one where it enters.
    let depth_at_exit = ahead * back.normal.dot(direction);
    let leaving = ahead <= 0.0 || depth_at_exit <= tolerance && depth_at_exit <= behind * -entry.normal.dot(direction);
    (!leaving).then_some(Crossing { distance: 0.0, normal: entry.normal })
}

/// `Difference::cast` for one part of each shape. Two circles or two rects need no list of points.
#[inline]
pub fn cast(a: &Shape, a_part: usize, b: &Shape, b_part: usize, direction: DVec2, tolerance: f64) -> Option<Crossing> {
    if let (Shape::Circle { center: from, .. }, Shape::Circle { center, .. }) = (a, b)
        && let Ok(crossing) = into_circle(center - from, a.radius() + b.radius(), direction)
        && crossing.is_none_or(|crossing| crossing.distance > 0.0)
    {
        return crossing;
    }
    let (Shape::Rect(a), Shape::Rect(b)) = (a, b) else {
        return Difference::of_parts(a, a_part, b, b_part).cast(direction, tolerance);
    };
    let min = b.min - a.max;
    let max = b.max - a.min;
    let first = min * direction.perp();
    let second = max * direction.perp();
    if first.max(second).element_sum().min(-first.min(second).element_sum()) <= tolerance {
        return None;
    }
    let entry = box_entry(min, max, direction);
    if entry.distance > 0.0 {
        Some(entry)
    } else {
        from_surface(entry, box_entry(min, max, -direction), direction, tolerance)
    }
}

/// The separation from a disc, given the way from its centre. Concentric circles part along x.
#[inline]
pub fn around_point(away: DVec2, radius: f64) -> Separation {
    let length = away.length();
    Separation {
        distance: length - radius,
        normal: if length > 0.0 { away / length } else { DVec2::X },
        on_face: false,
    }
}

/// The index of the top point, leftmost among equals, once the points are multiplied by `sign`.
fn topmost(points: &[DVec2], sign: f64) -> usize {
    let key = |index: usize| (points[index].y * sign, points[index].x * sign);
    (1..points.len()).fold(0, |best, index| if key(index) < key(best) { index } else { best })
}

/// Whether `a` points no farther round from the x axis than `b`. An edge of no length goes at once.
fn comes_first(a: DVec2, b: DVec2) -> bool {
    let in_second_half = |edge: DVec2| edge.y < 0.0 || edge.y == 0.0 && edge.x < 0.0;
    match (in_second_half(a), in_second_half(b)) {
        (a_later, b_later) if a_later != b_later => b_later,
        _ => b != DVec2::ZERO && a.perp_dot(b) >= 0.0,
    }
}

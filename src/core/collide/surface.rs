//! Finds the surfaces that a body touches, and slides or bounces a move off them.
//!
//! Where two solids lie flush, the corner of one would catch a sliding body (a "ghost collision"). So the normal of
//! each corner is replaced by that of the neighbouring face.

use glam::DVec2;
use smallvec::SmallVec;

use super::{
    Shape, TOLERANCE,
    minkowski::{Difference, Separation},
    parts::{part_pairs, part_separation},
};

/// One part of the body against one part of an obstacle.
#[derive(Clone, Copy)]
pub struct Touch {
    pub obstacle: usize,
    pub parts: (usize, usize),
    /// The normal of the surface, once the neighbours are taken into account.
    pub normal: DVec2,
    /// The normal of this part alone; at a sharp corner, those of both its faces.
    own_normals: [DVec2; 2],
    gap: f64,
    on_face: bool,
}

pub type Touches = SmallVec<[Touch; 4]>;
pub type Normals = SmallVec<[DVec2; 4]>;

impl Touch {
    /// Corner against corner, with no face between them.
    pub fn is_corner(&self) -> bool {
        self.own_normals[0] != self.own_normals[1]
    }
}

/// Adds the places where the body is within `reach` of obstacle number `obstacle`.
#[inline]
pub fn find_touches(body: &Shape, obstacle: usize, shape: &Shape, reach: f64, touches: &mut Touches) {
    // Two rects, away from their corners.
    if let (Shape::Rect(a), Shape::Rect(b)) = (body, shape)
        && a.gaps(b).min_element() < -reach
    {
        let Separation { distance: gap, normal, .. } = part_separation(body, 0, shape, 0);
        if gap <= reach {
            touches.push(Touch { obstacle, parts: (0, 0), normal, own_normals: [normal; 2], gap, on_face: true });
        }
        return;
    }
    let mut consider = |(i, j)| {
        let separation = part_separation(body, i, shape, j);
        if separation.distance > reach {
            return;
        }
        let corner = Difference::of_parts(body, i, shape, j).corner(reach);
        touches.push(Touch {
            obstacle,
            parts: (i, j),
            normal: separation.normal,
            own_normals: corner.unwrap_or([separation.normal; 2]),
            gap: separation.distance,
            on_face: separation.on_face && corner.is_none(),
        });
    };
    if body.part_count() == 1 && shape.part_count() == 1 {
        consider((0, 0));
    } else {
        for pair in part_pairs(body, DVec2::ZERO, shape) {
            consider(pair);
        }
    }
}

/// The least dot product of two normals that count as one.
const SAME: f64 = 1.0 - 1e-9;

/// Two corners that hold a tip between them make one face. Around a gap that the body fits into, they do not.
fn join_corners(touches: &mut [Touch]) {
    for a in 0..touches.len() {
        for b in 0..touches.len() {
            if !touches[a].is_corner() {
                break;
            }
            let [left, shared] = touches[a].own_normals;
            let [also_shared, right] = touches[b].own_normals;
            let holds = left.dot(shared).max(right.dot(shared)) > TOLERANCE;
            if touches[b].is_corner() && shared.dot(also_shared) > SAME && holds {
                for touch in [a, b] {
                    touches[touch] =
                        Touch { normal: shared, own_normals: [shared; 2], on_face: true, ..touches[touch] };
                }
            }
        }
    }
}

/// Gives each touch the normal of the surface that it is part of. A corner that is flush with a neighbour's
/// face is no corner; a true one yields on the side that hinders `heading` least.
#[inline]
pub fn resolve_normals(touches: &mut Touches, heading: DVec2) {
    /// A round body within the tolerance of a seam sees the next tile's corner tilted by less than this.
    const NEARLY_SAME: f64 = 0.999;
    if touches.iter().all(|touch| touch.on_face) {
        return;
    }
    join_corners(touches);
    for index in 0..touches.len() {
        let touch = touches[index];
        if touch.is_corner() {
            let [first, second] = touch.own_normals;
            let is_flush = |normal: DVec2| touches.iter().any(|other| other.on_face && other.normal.dot(normal) > SAME);
            let rank = |normal: DVec2| (is_flush(normal), heading.dot(normal), normal.y.abs());
            touches[index].normal = if rank(first) >= rank(second) { first } else { second };
        } else if !touch.on_face {
            let covers = |other: &&Touch| {
                (other.on_face || other.gap < touch.gap) && other.own_normals[0].dot(touch.normal) > NEARLY_SAME
            };
            touches[index].normal = touches.iter().find(covers).map_or(touch.normal, |other| other.own_normals[0]);
        }
    }
}

/// What is left of `v` along the surface.
fn along_surface(v: DVec2, normal: DVec2) -> DVec2 {
    let tangent = normal.perp();
    tangent * v.dot(tangent) + 0.0
}

/// The longest slide of `v` along one of the surfaces that `is_free` accepts.
fn best_slide(v: DVec2, normals: impl Iterator<Item = DVec2>, is_free: impl Fn(DVec2) -> bool) -> Option<DVec2> {
    let mut best: Option<DVec2> = None;
    let mut previous = DVec2::ZERO;
    // A heap of bodies gives one normal many times over.
    for normal in normals.filter(|normal| std::mem::replace(&mut previous, *normal) != *normal) {
        let slide = along_surface(v, normal);
        if normal.dot(v) < 0.0
            && best.is_none_or(|best| slide.length_squared() >= best.length_squared())
            && is_free(slide)
        {
            best = Some(slide);
        }
    }
    best
}

/// The move nearest to `wanted` that heads into nothing touched. `is_blocked` tells whether a touch stops
/// a move in a direction at once.
pub fn slide(wanted: DVec2, touches: &Touches, is_blocked: impl Fn(&Touch, DVec2) -> bool) -> DVec2 {
    let is_free = |step: DVec2| {
        let could_block = |touch: &&Touch| touch.own_normals.iter().all(|normal| normal.dot(step) < 0.0);
        let blocks = |touch| step.try_normalize().is_some_and(|direction| is_blocked(touch, direction));
        !touches.iter().filter(could_block).any(blocks)
    };
    if touches.iter().all(|touch| touch.normal.dot(wanted) >= 0.0) && is_free(wanted) {
        return wanted;
    }
    let others =
        touches.iter().filter(|touch| touch.own_normals != [touch.normal; 2]).flat_map(|touch| touch.own_normals);
    best_slide(wanted, touches.iter().map(|touch| touch.normal), is_free)
        .or_else(|| best_slide(wanted, others, is_free))
        .unwrap_or_default()
}

/// `velocity` without the part that heads into the surfaces.
pub fn without_inward_part(velocity: DVec2, normals: &[DVec2]) -> DVec2 {
    let is_free = |v: DVec2| normals.iter().all(|normal| normal.dot(v) >= -TOLERANCE * TOLERANCE * v.length());
    if is_free(velocity) {
        velocity
    } else {
        best_slide(velocity, normals.iter().copied(), is_free).unwrap_or_default()
    }
}

/// Reflects once off the surfaces that `v` heads into: off each wall of a square corner, and otherwise off
/// their mean.
pub fn bounce(v: DVec2, normals: &[DVec2]) -> DVec2 {
    let mut distinct = Normals::new();
    for &normal in normals.iter().filter(|normal| normal.dot(v) < 0.0) {
        if distinct.iter().all(|known| known.dot(normal) < 1.0 - TOLERANCE) {
            distinct.push(normal);
        }
    }
    match distinct[..] {
        [] => v,
        [only] => v.reflect(only),
        [first, second] if first.dot(second).abs() < TOLERANCE => -v,
        _ => distinct.iter().sum::<DVec2>().try_normalize().map_or(-v, |mean| v.reflect(mean)),
    }
}

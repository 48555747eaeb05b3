//! What a query finds, and the simplest ways in which a line enters a shape.

use glam::DVec2;

use super::gjk::MARGIN;

/// What a query found. Each query fills the fields that apply to it and leaves the others zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hit {
    pub point: DVec2,
    pub normal: DVec2,
    pub distance: f64,
    pub depth: f64,
}

/// Where a line through the origin crosses the surface.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub distance: f64,
    pub normal: DVec2,
}

/// Where a line through the origin, which is known to cross the box, enters it.
#[inline]
pub fn box_entry(min: DVec2, max: DVec2, direction: DVec2) -> Crossing {
    let near = DVec2::select(direction.cmpgt(DVec2::ZERO), min, max) / direction;
    let near = DVec2::select(direction.cmpeq(DVec2::ZERO), DVec2::NEG_INFINITY, near);
    if near.x > near.y {
        Crossing { distance: near.x, normal: DVec2::new(-direction.x.signum(), 0.0) }
    } else {
        Crossing { distance: near.y, normal: DVec2::new(0.0, -direction.y.signum()) }
    }
}

/// A ray that starts on an edge, or only grazes the shape.
pub struct Degenerate;

pub fn from_inside(direction: DVec2) -> Option<Crossing> {
    Some(Crossing { distance: 0.0, normal: -direction })
}

#[inline(always)]
pub fn into_circle(center: DVec2, radius: f64, direction: DVec2) -> Result<Option<Crossing>, Degenerate> {
    // Measured from the closest approach, which keeps its precision for far, small circles.
    let approach = direction.dot(center);
    let side = direction.perp_dot(center);
    let squared = center.length_squared();
    let inner = (radius - MARGIN).max(0.0);
    let outer = radius + MARGIN;
    let is_outside = squared > outer * outer;
    if (side.abs() > outer) | is_outside & (approach < 0.0) {
        Ok(None)
    } else if squared < inner * inner {
        Ok(from_inside(direction))
    } else if is_outside && side.abs() < inner {
        let half_chord = ((radius - side) * (radius + side)).sqrt();
        Ok(Some(Crossing {
            distance: approach - half_chord,
            normal: (direction * half_chord + direction.perp() * side) / -radius,
        }))
    } else {
        Err(Degenerate)
    }
}

//! What a moving solid does to one body: carries it, pushes it, or crushes it.

use glam::DVec2;

use super::{Shape, TOLERANCE, Target, movement, narrow, surface};

const MAX_PUSHES: usize = 16;

pub struct Carried {
    pub offset: DVec2,
    pub crushed: bool,
}

/// `solid` is where it starts. A body that is already inside it, such as one jumping up through a one-way
/// platform, is left alone.
pub fn carry(solid: &Shape, delta: DVec2, body: &Shape, walls: &Target) -> Carried {
    let mut offset = DVec2::ZERO;
    if narrow::overlaps(body, solid) {
        return Carried { offset, crushed: false };
    }
    // How far the body has yet to go to be clear of the solid's whole path.
    let shortfall = |offset: DVec2| {
        let hit = narrow::sweep(solid, delta, &body.moved(offset))?;
        let depth = hit.depth - (delta - delta.normalize_or_zero() * hit.distance).dot(hit.normal);
        (depth > TOLERANCE).then(|| -hit.normal * depth)
    };
    let rides = stands_on(body, solid);
    if rides {
        offset = movement::slide(body, delta, walls).offset;
    }
    let arrived = solid.moved(delta);
    let needed = |offset: DVec2| match narrow::contact(&body.moved(offset), &arrived) {
        // A rider that followed the solid down is in its path, but behind it.
        contact if rides && delta.y >= 0.0 => contact.map(|hit| hit.normal * hit.depth),
        _ => shortfall(offset),
    };
    for _ in 0..MAX_PUSHES {
        let Some(push) = needed(offset) else { return Carried { offset, crushed: false } };
        let moved = movement::slide(&body.moved(offset), push, walls).offset;
        let gained = moved.dot(push) / push.length_squared();
        if gained < 0.01 {
            break;
        }
        offset += moved;
        if gained < 1.0 - TOLERANCE && moved.perp_dot(push).abs() > TOLERANCE * push.length() {
            // A slope turned part of the push aside; going on along it makes up the rest.
            offset += movement::slide(&body.moved(offset), moved * (1.0 / gained - 1.0), walls).offset;
        }
    }
    Carried { offset, crushed: needed(offset).is_some() }
}

fn stands_on(body: &Shape, solid: &Shape) -> bool {
    let mut touches = surface::Touches::new();
    surface::find_touches(body, 0, solid, TOLERANCE, &mut touches);
    touches.iter().any(|touch| !touch.is_corner() && -touch.normal.y >= touch.normal.x.abs() - TOLERANCE)
}

//! The pile of `frames.lua` in Box2D, on one thread and with its usual four substeps.

use boxdd_sys::ffi::*;

use crate::race;

/// Box2D is tuned for metres. This is the scale that Carom gives its own engine.
const PIXELS_PER_METRE: f32 = 20.0;
const SUBSTEPS: i32 = 4;

/// # Safety
/// The world must be alive.
unsafe fn add_box(world: b2WorldId, area: [f32; 4], kind: b2BodyType) {
    let [left, top, width, height] = area.map(|pixels| pixels / PIXELS_PER_METRE);
    let position = b2Vec2 { x: left + width / 2.0, y: top + height / 2.0 };
    // SAFETY: the definitions come from Box2D's defaults, and last for the calls.
    unsafe {
        let body = b2CreateBody(world, &b2BodyDef { type_: kind, position, ..b2DefaultBodyDef() });
        let mut shape = b2DefaultShapeDef();
        shape.material.friction = 0.5;
        b2CreatePolygonShape(body, &shape, &b2MakeBox(width / 2.0, height / 2.0));
    }
}

/// The milliseconds that each frame takes, after the first few.
pub fn pile(warm_up: usize, frames: usize) -> f64 {
    let gravity = b2Vec2 { x: 0.0, y: 600.0 / PIXELS_PER_METRE };
    // SAFETY: the world is used only between its creation and its destruction.
    unsafe {
        let world = b2CreateWorld(&b2WorldDef { gravity, ..b2DefaultWorldDef() });
        for wall in [[0.0, 700.0, 640.0, 20.0], [-20.0, 0.0, 20.0, 720.0], [640.0, 0.0, 20.0, 720.0]] {
            add_box(world, wall, b2BodyType_b2_staticBody);
        }
        for index in 0..1000_u16 {
            let row = index / 40;
            let left = 10 + index % 40 * 15 + row % 2 * 6;
            add_box(world, [left, 680 - row * 14, 12, 12].map(f32::from), b2BodyType_b2_dynamicBody);
        }
        let play = |frames: usize| (0..frames).for_each(|_| b2World_Step(world, 1.0 / 60.0, SUBSTEPS));
        play(warm_up);
        let [seconds] = race(1, [&mut || play(frames)]);
        b2DestroyWorld(world);
        seconds * 1e3 / frames as f64
    }
}

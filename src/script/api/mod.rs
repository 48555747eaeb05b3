//! The native half of the API. Arguments arrive checked by the `.lua` file of the same name.

// A drawing call takes its numbers one by one, since passing a struct through the FFI is far slower.
#![allow(clippy::too_many_arguments)]

mod audio;
mod carom;
mod collide;
mod collide3;
mod gfx;
mod image;
mod input;
mod math;
mod movement;
#[cfg(feature = "physics")]
mod physics;
mod rng;
mod runtime;
mod shapes;
mod tilemap;
mod world;

use super::vm::native::Natives;

pub fn register(natives: &mut Natives) {
    runtime::register(natives);
    carom::register(natives);
    gfx::register(natives);
    image::register(natives);
    input::register(natives);
    audio::register(natives);
    collide::register(natives);
    world::register(natives);
    movement::register(natives);
    collide3::register(natives);
    math::register(natives);
    rng::register(natives);
    tilemap::register(natives);
    #[cfg(feature = "physics")]
    physics::register(natives);
}

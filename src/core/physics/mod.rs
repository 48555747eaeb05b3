//! Rigid bodies on rapier2d, in pixels, described by `collide`'s shapes.

mod body;
mod contacts;
mod error;
mod geometry;
mod ground;
mod joining;
mod joint;
mod patches;
mod seams;
mod step;
mod world;

pub use body::{BodyType, Material, Motion, State};
pub use error::{MAX_MAGNITUDE, PhysicsError};
pub use joint::{Joint, JointKind};
pub use world::World;

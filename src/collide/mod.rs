//! Collision in f64: shapes, the narrow phase, rays, sweeps, movement and the broad phase.
//! Depends on `math` alone. Ties break by item order, never by address or hash.

mod aabb;
pub mod carry;
mod convex;
mod escape;
mod hull;
pub mod movement;
pub mod narrow;
mod outline;
pub mod pairs;
pub mod query;
mod ray;
mod screening;
mod shape;
pub mod space;
mod surface;
mod target;
mod tree;
pub mod view;
mod world;

#[cfg(test)]
pub mod tests;

pub use aabb::Aabb;
pub use outline::{Outline, OutlineCache};
pub use shape::Shape;
pub use target::{Index, Item, Key, Target};
pub use world::World;

/// Shapes this close touch; shapes deeper than this overlap.
pub const TOLERANCE: f64 = 1e-6;

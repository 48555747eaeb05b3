//! Collision in f64: shapes, the narrow phase, rays, sweeps, movement and the broad phase.
//! Depends on `math` alone. Ties break by item order, never by address or hash.

mod aabb;
pub mod carry;
mod convex;
mod crossing;
mod escape;
mod gjk;
mod minkowski;
pub mod movement;
pub mod narrow;
mod outline;
mod outline_cache;
pub mod pairs;
mod parts;
pub mod query;
mod ray;
mod shape;
mod surface;
mod target;
pub mod three_d;
mod tree;
pub mod view;
mod world;

#[cfg(test)]
pub mod tests;

pub use aabb::Aabb;
pub use outline::Outline;
pub use outline_cache::OutlineCache;
pub use shape::Shape;
pub use target::{Index, Item, Key, Target};
pub use world::World;

/// Shapes this close touch; shapes deeper than this overlap.
pub const TOLERANCE: f64 = 1e-6;

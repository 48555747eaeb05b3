//! Numbers, vectors, noise and generators. Depends on glam and libm alone, so that results agree
//! across machines.

pub mod curves;
pub mod noise;
pub mod rng;
pub mod scalar;
pub mod vector;

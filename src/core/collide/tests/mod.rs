//! Seeded property tests.

mod broad;
mod moves;
mod narrow;
pub mod samples;
mod space;
mod twins;

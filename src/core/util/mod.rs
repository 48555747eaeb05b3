//! Small helpers that depend on nothing else in Carom.

pub mod decode;
pub mod footprint;
pub mod json;
pub mod limits;
pub mod printable;
pub mod snapshot_cache;
pub mod suggest;
pub mod threads;
pub mod xml;

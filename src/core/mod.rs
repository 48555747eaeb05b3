//! The native core: geometry, drawing, sound and storage. It knows nothing of Lua, and reaches the system only through
//! a `Machine`.

pub mod audio;
pub mod collide;
pub mod input;
pub mod machine;
pub mod math;
#[cfg(feature = "physics")]
pub mod physics;
pub mod raster;
pub mod storage;
pub mod tilemap;
pub mod util;

//! What is particular to LuaJIT: the boundary with native code, and stopping a script.

pub mod arguments;
pub mod error;
mod libm;
pub mod native;
pub mod watchdog;

//! What is particular to LuaJIT: the boundary with native code, and stopping a script.

pub mod native;
pub mod watchdog;

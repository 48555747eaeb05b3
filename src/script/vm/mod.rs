//! What is particular to the VM, which is LuaJIT or on the web Lua 5.2: the boundary with native code, stopping a
//! script, and copying all of it.

pub mod arguments;
#[cfg_attr(not(target_family = "wasm"), path = "luajit.rs")]
#[cfg_attr(target_family = "wasm", path = "lua52.rs")]
mod dialect;
pub mod error;
#[cfg(target_family = "wasm")]
mod fuel;
#[cfg_attr(target_family = "wasm", path = "no_image.rs")]
pub mod image;
mod libm;
pub mod native;
pub mod watchdog;

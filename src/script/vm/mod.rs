//! What is particular to the VM, which is LuaJIT or on the web Lua 5.2: the boundary with native code, stopping a
//! script, and copying all of it.

pub mod arguments;
#[cfg_attr(not(target_family = "wasm"), path = "luajit/mod.rs")]
#[cfg_attr(target_family = "wasm", path = "lua52/mod.rs")]
mod dialect;
pub mod error;
#[cfg(target_family = "wasm")]
mod fuel;
#[cfg_attr(target_family = "wasm", path = "lua52/heap_snapshot.rs")]
pub mod heap_snapshot;
mod libm;
pub mod native;
mod state_hash;
pub mod values;
pub mod watchdog;

use heap_snapshot::Heap;
use mlua::Lua;

/// A Lua state, and the allocator that lets it be copied if it has one.
pub struct Vm {
    /// It is dropped first, since the heap closes the state.
    lua: Lua,
    heap: Option<Heap>,
}

impl Vm {
    /// It has all the standard libraries. Scripts run in an environment without `ffi` and `debug`.
    pub fn new(wants_checkpoints: bool) -> Vm {
        // SAFETY: the order of the fields makes the heap outlive the `Lua`.
        match wants_checkpoints.then(|| unsafe { Heap::new() }).flatten() {
            Some((heap, lua)) => Vm { lua, heap: Some(heap) },
            // SAFETY: only Carom's own Lua gets the unsafe libraries.
            None => Vm { lua: unsafe { Lua::unsafe_new() }, heap: None },
        }
    }

    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    pub fn heap(&self) -> Option<&Heap> {
        self.heap.as_ref()
    }

    /// Ends the setting up: see `Heap::seal`.
    pub fn seal(&mut self) -> mlua::Result<()> {
        self.heap.as_mut().map_or(Ok(()), |heap| heap.seal(&self.lua))
    }
}

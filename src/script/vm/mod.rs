//! Everything that depends on the VM, which is LuaJIT on the desktop and Lua 5.2 on the web: calls into native code,
//! the watchdog, and heap snapshots. It knows nothing of the host that native calls work on.

pub mod arguments;
#[cfg_attr(not(target_family = "wasm"), path = "luajit/mod.rs")]
#[cfg_attr(target_family = "wasm", path = "lua52/mod.rs")]
mod dialect;
pub mod error;
pub mod heap_snapshot;
mod libm;
#[cfg(not(target_family = "wasm"))]
pub mod line_hook;
pub mod native;
mod state_hash;
pub mod values;
pub mod watchdog;

use heap_snapshot::Heap;
use mlua::{Lua, WeakLua};

/// A Lua state, and the allocator that lets it be snapshotted if it has one.
pub struct Vm {
    /// It is dropped first, since the heap closes the state.
    lua: Lua,
    heap: Option<Heap>,
}

/// Measures and limits a VM's memory, without keeping the VM alive.
pub struct VmMemory {
    lua: WeakLua,
    has_arena: bool,
}

impl VmMemory {
    pub fn used_bytes(&self) -> usize {
        self.lua.try_upgrade().map_or(0, |lua| lua.used_memory())
    }

    /// Refuses allocations past that many bytes, or with `None` lifts the limit.
    pub fn set_limit(&self, bytes: Option<usize>) {
        let Some(lua) = self.lua.try_upgrade() else { return };
        if self.has_arena {
            // SAFETY: the VM has a heap.
            unsafe { heap_snapshot::limit_arena(&lua, bytes) };
        } else {
            _ = lua.set_memory_limit(bytes.unwrap_or(0));
        }
    }
}

impl Vm {
    /// It has all the standard libraries. Scripts run in an environment without `ffi` and `debug`.
    pub fn new(wants_snapshots: bool) -> Vm {
        // SAFETY: the order of the fields makes the heap outlive the `Lua`.
        let with_heap = if wants_snapshots { unsafe { Heap::new() } } else { None };
        match with_heap {
            Some((heap, lua)) => Vm { lua, heap: Some(heap) },
            // SAFETY: only Carom's own Lua gets the unsafe libraries.
            None => Vm { lua: unsafe { Lua::unsafe_new() }, heap: None },
        }
    }

    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    pub fn memory(&self) -> VmMemory {
        VmMemory { lua: self.lua.weak(), has_arena: self.heap.is_some() }
    }

    pub fn heap(&self) -> Option<&Heap> {
        self.heap.as_ref()
    }

    /// Ends the setting up: see `Heap::seal`.
    pub fn seal(&mut self) -> mlua::Result<()> {
        self.heap.as_mut().map_or(Ok(()), |heap| heap.seal(&self.lua))
    }
}

//! Snapshots of a whole VM. All the unsafe code of checkpoints is in this module.
//!
//! How it works:
//! 1. The VM allocates from an `Arena`, which knows every page that is in use.
//! 2. A snapshot copies those pages, and the machine code that the JIT has compiled.
//! 3. Restoring writes the bytes back to the addresses that they came from. So every pointer stays valid, and suspended
//!    coroutines and compiled traces need no special handling.
//!
//! Limitations: a snapshot fits only the VM that it came from. No Rust value may enter or leave the heap after `seal`.

mod arena;
#[cfg_attr(target_family = "wasm", path = "no_code.rs")]
mod code;
mod pool;

use std::{
    cell::RefCell,
    ffi::{c_int, c_void},
    rc::Rc,
};

use arena::Arena;
use code::{AreaSnapshot, Code};
use mlua::{Function, Lua, ffi};

/// Calls from Lua to Rust and back may nest this deep before mlua takes another handle for itself.
const MAX_CALL_DEPTH: u32 = 24;

/// The owner of a VM that can be snapshotted. It must outlive the VM's `Lua` and every handle.
pub struct Heap {
    state: *mut ffi::lua_State,
    arena: *mut Arena,
    code: RefCell<Code>,
    pool: pool::BufferPool,
    /// The thread on whose stack mlua keeps the values of its handles.
    handle_stack: *mut ffi::lua_State,
    /// The handles that there were once the VM was set up.
    handles: Vec<(c_int, *const c_void)>,
}

pub struct HeapSnapshot {
    arena: *const Arena,
    contents: arena::ArenaSnapshot,
    code: Vec<Rc<AreaSnapshot>>,
}

impl HeapSnapshot {
    pub fn bytes(&self) -> usize {
        self.contents.bytes() + code::bytes_of(&self.code)
    }
}

/// Refuses a VM's allocations past that many bytes, or with `None` lifts the limit.
///
/// # Safety
/// The VM must belong to a `Heap`.
pub unsafe fn limit_arena(lua: &Lua, bytes: Option<usize>) {
    let mut arena = std::ptr::null_mut();
    // SAFETY: the state is alive, and its allocator's data is its arena, which is not allocating while Rust runs.
    unsafe {
        ffi::lua_getallocf(lua.state(), &mut arena);
        (*arena.cast::<Arena>()).limit = bytes.unwrap_or(usize::MAX);
    }
}

impl Heap {
    /// A VM with all the standard libraries. There is none if the system's addresses are too high for LuaJIT.
    ///
    /// # Safety
    /// The heap must outlive the `Lua`.
    pub(super) unsafe fn new() -> Option<(Heap, Lua)> {
        let arena = Box::into_raw(Box::new(Arena::new()));
        // SAFETY: the arena outlives the state. mlua makes one thread, and keeps it in the registry.
        unsafe {
            let state = ffi::lua_newstate(arena::allocate, arena.cast());
            if state.is_null() {
                drop(Box::from_raw(arena));
                return None;
            }
            ffi::luaL_openlibs(state);
            let lua = Lua::get_or_init_from_ptr(state).clone();
            let mut handle_stack = std::ptr::null_mut();
            ffi::lua_pushnil(state);
            while ffi::lua_next(state, ffi::LUA_REGISTRYINDEX) != 0 {
                if ffi::lua_type(state, -1) == ffi::LUA_TTHREAD && ffi::lua_tothread(state, -1) != state {
                    handle_stack = ffi::lua_tothread(state, -1);
                }
                ffi::lua_pop(state, 1);
            }
            assert!(!handle_stack.is_null(), "mlua keeps its handles on a thread");
            let heap = Heap {
                state,
                arena,
                code: RefCell::default(),
                pool: Default::default(),
                handle_stack,
                handles: Vec::new(),
            };
            Some((heap, lua))
        }
    }

    /// Ends the setting up. No Rust function or userdata may be given to the VM after this, nor any dropped from it,
    /// since going back in time would free a Rust value twice.
    pub fn seal(&mut self, lua: &Lua) -> mlua::Result<()> {
        let nest = lua.create_function(|_, (nest, depth): (Function, u32)| match depth {
            0 => Ok(()),
            _ => nest.call::<()>((&nest, depth - 1)),
        })?;
        nest.call::<()>((&nest, MAX_CALL_DEPTH))?;
        lua.set_named_registry_value("carom.nest", nest)?;
        // A Rust value that is garbage already would be finalized again after each restore. One pass runs the
        // finalizers, and the second frees.
        lua.gc_collect()?;
        lua.gc_collect()?;
        self.handles = self.current_handles();
        // Each is kept alive, so that no later value can pass for it by having its address.
        // SAFETY: the stack has these values.
        unsafe {
            for &(index, _) in &self.handles {
                assert!(ffi::lua_checkstack(self.handle_stack, 1) != 0, "a new VM has memory to spare");
                ffi::lua_pushvalue(self.handle_stack, index);
                ffi::lua_xmove(self.handle_stack, self.state, 1);
                ffi::luaL_ref(self.state, ffi::LUA_REGISTRYINDEX);
            }
        }
        Ok(())
    }

    fn current_handles(&self) -> Vec<(c_int, *const c_void)> {
        // SAFETY: this only reads the stack of a live thread.
        unsafe {
            let is_held = |&index: &c_int| ffi::lua_isnil(self.handle_stack, index) == 0;
            let held = (1..=ffi::lua_gettop(self.handle_stack)).filter(is_held);
            held.map(|index| (index, ffi::lua_topointer(self.handle_stack, index))).collect()
        }
    }

    /// Whether nothing is running, and mlua's own records agree with those of every snapshot. They do not while Rust
    /// holds a handle, or ever after a Rust function has raised an error: that puts a Rust value in the heap, and uses
    /// up a handle.
    fn is_idle(&self) -> bool {
        // SAFETY: the state is alive, and the record is plain data.
        let is_running = unsafe { ffi::lua_getstack(self.state, 0, &mut std::mem::zeroed()) != 0 };
        !is_running && self.current_handles() == self.handles
    }

    /// Does a little of the work of the next snapshot, so that no one frame has all of it.
    pub fn prepare_for_snapshot(&self) {
        self.pool.prepare();
    }

    pub fn spare_bytes(&self) -> usize {
        self.pool.spare_bytes()
    }

    /// What the VM has taken from the system.
    pub fn capacity(&self) -> usize {
        // SAFETY: Rust is running, so the allocator is not.
        unsafe { (*self.arena).capacity() }
    }

    /// Returns `None` unless the VM is idle.
    pub fn snapshot(&self) -> Option<HeapSnapshot> {
        // SAFETY: the state is alive and not running, so no one is using the arena.
        self.is_idle().then(|| unsafe {
            HeapSnapshot {
                arena: self.arena,
                contents: (*self.arena).snapshot(&self.pool),
                code: self.code.borrow_mut().snapshot(self.state),
            }
        })
    }

    /// Returns false, and does nothing, unless the VM is idle.
    pub fn restore(&self, snapshot: &HeapSnapshot) -> bool {
        assert!(std::ptr::eq(snapshot.arena, self.arena), "a snapshot belongs to one VM");
        if !self.is_idle() {
            return false;
        }
        // SAFETY: while the VM is idle, nothing outside the heap points into it but the handles that every snapshot has
        // too.
        unsafe {
            let room_for_handles = ffi::lua_gettop(self.handle_stack);
            self.code.borrow_mut().restore(self.state, &snapshot.code, || (*self.arena).restore(&snapshot.contents));
            let missing = (room_for_handles - ffi::lua_gettop(self.handle_stack)).max(0);
            assert!(ffi::lua_checkstack(self.handle_stack, missing) != 0, "the stack had that room before");
            ffi::lua_settop(self.handle_stack, room_for_handles);
        }
        true
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: the VM's `Lua` and its handles are gone, and closing is the arena's last use.
        unsafe {
            self.code.get_mut().free_unlinked(self.state);
            ffi::lua_close(self.state);
            drop(Box::from_raw(self.arena));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::math::rng::Generator;

    /// Each call makes and drops objects of all sizes in hot loops and in coroutines, and returns a hash of the state.
    const CHURN: &str = "
        local rust, kept, threads, hash = ..., {}, {}, 0
        for i = 1, 20 do
          threads[i] = coroutine.wrap(function() for n = i, 1e9 do coroutine.yield(('x'):rep(n * 37 % 5000)) end end)
        end
        return function(seed)
          for i = 1, 60 do
            hash = (hash * 31 + seed + #threads[(hash + i) % 20 + 1]() + #(kept[hash % 300] or '')) % 1000003
            local list = {}
            for j = 1, hash % (seed + 2) * 9 do list[j] = j % 3 == seed % 3 and j or { j } end
            kept[hash % 300] = list
          end
          if seed == 0 then jit.flush() elseif seed == 1 then collectgarbage() end
          return hash + #rust(seed)
        end";

    fn churning() -> (Function, Lua, Heap) {
        // SAFETY: the tuple that is returned drops the heap last.
        let (mut heap, lua) = unsafe { Heap::new() }.unwrap();
        let holds_many = |lua: &Lua, count: usize| {
            lua.create_sequence_from((0..count * 9).map(|_| lua.create_table()).collect::<mlua::Result<Vec<_>>>()?)
        };
        let churn = lua.load(CHURN).call(lua.create_function(holds_many).unwrap()).unwrap();
        heap.seal(&lua).unwrap();
        (churn, lua, heap)
    }

    #[test]
    fn a_restored_snapshot_runs_as_it_did_the_first_time() {
        let vm = churning();
        let mut random = Generator::sfc32(1);
        let (churn, _, heap) = &vm;
        let mut known: Vec<(HeapSnapshot, f64, f64)> = Vec::new();
        for _ in 0..400 {
            let snapshot = heap.snapshot().unwrap();
            let seed = random.int(0.0, 40.0);
            known.push((snapshot, seed, churn.call(seed).unwrap()));
            let (snapshot, seed, hash) = &known[random.int(0.0, known.len() as f64 - 1.0) as usize];
            assert!(heap.restore(snapshot));
            assert_eq!(churn.call::<f64>(*seed).unwrap(), *hash);
            if known.len() > 12 {
                known.swap_remove(random.int(0.0, 12.0) as usize);
            }
        }
    }

    #[test]
    fn a_handle_or_a_rust_error_in_the_heap_prevents_snapshots() {
        let vm = churning();
        let (churn, lua, heap) = &vm;
        let snapshot = heap.snapshot().unwrap();
        let handle = lua.create_table().unwrap();
        assert!(heap.snapshot().is_none() && !heap.restore(&snapshot));
        drop(handle);
        assert!(heap.restore(&snapshot));
        assert!(churn.call::<f64>(-1).is_err());
        assert!(heap.snapshot().is_none() && !heap.restore(&snapshot));
    }
}

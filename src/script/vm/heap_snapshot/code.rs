//! The machine code of a VM's traces, which lies outside its arena, in areas that LuaJIT maps and chains together.

use std::{
    collections::BTreeMap,
    rc::{Rc, Weak},
};

use mlua::ffi::lua_State;

/// LuaJIT's `MCLink`, with which each area starts.
#[repr(C)]
struct Area {
    next: *mut Area,
    bytes: usize,
}

// In `build/luajit/source/lj_carom_code.c`.
unsafe extern "C" {
    fn carom_newest_area(state: *mut lua_State) -> *mut Area;
    fn carom_write_area(state: *mut lua_State, area: *mut Area, bytes: *const u8);
    fn carom_free_area(state: *mut lua_State, area: *mut Area);
    fn carom_forget_traces(state: *mut lua_State);
}

/// A copy of one area. A flush of the traces, as on every reload, unmaps the area even so. It is therefore used only if
/// it is still in the chain or in `unlinked`.
pub struct AreaSnapshot {
    area: *mut Area,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Code {
    /// Areas that are off LuaJIT's chain, since only the snapshots of another history use them.
    unlinked: Vec<*mut Area>,
    copies: BTreeMap<*mut Area, Vec<Weak<AreaSnapshot>>>,
}

pub fn bytes_of(copies: &[Rc<AreaSnapshot>]) -> usize {
    copies.iter().map(|copy| copy.bytes.len() / Rc::strong_count(copy)).sum()
}

/// # Safety
/// Here and below, the state must be alive and not running.
unsafe fn linked_areas(state: *mut lua_State) -> Vec<*mut Area> {
    let present = |area: *mut Area| (!area.is_null()).then_some(area);
    // SAFETY: each area in the chain is mapped.
    unsafe { std::iter::successors(present(carom_newest_area(state)), |&area| present((*area).next)).collect() }
}

/// # Safety
/// The area must be mapped.
unsafe fn contents<'a>(area: *mut Area) -> &'a [u8] {
    // SAFETY: an area knows its own length.
    unsafe { std::slice::from_raw_parts(area.cast(), (*area).bytes) }
}

impl Code {
    /// An area that has not changed since its last copy shares that.
    pub unsafe fn snapshot(&mut self, state: *mut lua_State) -> Vec<Rc<AreaSnapshot>> {
        let copy_of = |area| {
            // SAFETY: it is in the chain.
            let bytes = unsafe { contents(area) };
            let known = self.copies.entry(area).or_default();
            known.last().and_then(Weak::upgrade).filter(|last| last.bytes == bytes).unwrap_or_else(|| {
                let copy = Rc::new(AreaSnapshot { area, bytes: bytes.into() });
                known.retain(|earlier| earlier.strong_count() > 0);
                known.push(Rc::downgrade(&copy));
                copy
            })
        };
        // SAFETY: as the caller promises.
        unsafe { linked_areas(state) }.into_iter().map(copy_of).collect()
    }

    /// Restores the code, and with `restore_heap` the heap that it belongs to. If a flush has unmapped any of the code
    /// since, the heap is told that it has no traces.
    pub unsafe fn restore(&mut self, state: *mut lua_State, copies: &[Rc<AreaSnapshot>], restore_heap: impl FnOnce()) {
        self.copies.retain(|_, known| known.iter().any(|copy| copy.strong_count() > 0));
        // SAFETY: only areas that are in the chain or in `unlinked` are touched, and those are mapped.
        unsafe {
            self.unlinked.extend(linked_areas(state));
            let is_mapped = |copy: &Rc<AreaSnapshot>| self.unlinked.contains(&copy.area);
            let is_all_mapped = copies.iter().all(|copy| is_mapped(copy) && (*copy.area).bytes == copy.bytes.len());
            let restorable = if is_all_mapped { copies } else { &[] };
            for copy in restorable {
                self.unlinked.retain(|&area| area != copy.area);
                if contents(copy.area) != copy.bytes {
                    carom_write_area(state, copy.area, copy.bytes.as_ptr());
                }
            }
            for area in self.unlinked.extract_if(.., |area| !self.copies.contains_key(area)) {
                carom_free_area(state, area);
            }
            restore_heap();
            if !is_all_mapped {
                carom_forget_traces(state);
            }
        }
    }

    /// Frees what closing the state will not.
    pub unsafe fn free_unlinked(&mut self, state: *mut lua_State) {
        for area in self.unlinked.drain(..) {
            // SAFETY: they are mapped, and nothing runs in them.
            unsafe { carom_free_area(state, area) };
        }
    }
}

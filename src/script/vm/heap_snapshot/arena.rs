//! The allocator of a VM that can be snapshotted. It knows every byte that it has allocated, so it can restore them
//! all.
//!
//! It is a slab allocator with size classes: small objects share pages, each page holding one size. A large object has
//! a block of its own.

use std::{
    alloc::{self, Layout},
    collections::BTreeMap,
    ffi::c_void,
    ptr::{self, NonNull},
    rc::Rc,
};

use super::pool::{BufferPool, PooledBytes};

const PAGE_BYTES: usize = 16 << 10;
const PAGES_IN_CHUNK: usize = 16;
const ALIGNMENT: usize = 16;
const SIZES: [usize; 24] = [
    16, 32, 48, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 448, 512, 640, 768, 896, 1024, 1280, 1536, 1792,
    2032,
];
const LARGEST_SMALL: usize = SIZES[SIZES.len() - 1];
/// mlua cannot survive a failure to make the closure for a protected call, so nothing that small is refused.
const ALWAYS_ALLOWED_BYTES: usize = 56;

/// For each number of `ALIGNMENT`s, the first of `SIZES` that holds it.
const CLASSES: [u8; LARGEST_SMALL / ALIGNMENT + 1] = {
    let mut classes = [0; _];
    let mut units = 0;
    let mut class = 0;
    while units < classes.len() {
        if units * ALIGNMENT > SIZES[class] {
            class += 1;
        }
        classes[units] = class as u8;
        units += 1;
    }
    classes
};

/// Memory from the program's own allocator. A copy of the arena keeps it, so that its address stays ours.
struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

impl Block {
    fn new(bytes: usize, alignment: usize) -> Option<Block> {
        let layout = Layout::from_size_align(bytes, alignment).ok()?;
        // SAFETY: no block is empty.
        Some(Block { start: NonNull::new(unsafe { alloc::alloc(layout) })?, layout })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

/// The start of a page.
#[repr(C, align(16))]
struct Page {
    /// The first free slot, which holds the address of the next.
    free: *mut u8,
    /// Its neighbours among the pages of its size that have room.
    next: *mut Page,
    previous: *mut Page,
    objects: u32,
    number: u32,
}

/// Which memory is in use.
#[derive(Clone)]
struct AllocatorState {
    /// For each size, the first page that has room.
    open: [*mut Page; SIZES.len()],
    /// By page number.
    is_used: Vec<bool>,
    large: BTreeMap<usize, Rc<Block>>,
    bytes: usize,
}

pub struct Arena {
    state: AllocatorState,
    /// They last as long as the arena, since any copy may need their pages.
    chunks: Vec<Block>,
    spare_pages: Vec<u32>,
    pub limit: usize,
}

/// All that was in use at one moment.
pub struct ArenaSnapshot {
    state: AllocatorState,
    buffers: PooledBytes,
}

impl ArenaSnapshot {
    /// A large block counts twice, since the copy also keeps it from being freed.
    pub fn bytes(&self) -> usize {
        self.buffers.bytes() + self.state.large.values().map(|block| block.layout.size()).sum::<usize>()
    }
}

#[inline(always)]
fn class_of(bytes: usize) -> usize {
    CLASSES[bytes.div_ceil(ALIGNMENT)].into()
}

impl Arena {
    pub fn new() -> Arena {
        let state =
            AllocatorState { open: [ptr::null_mut(); _], is_used: Vec::new(), large: BTreeMap::new(), bytes: 0 };
        Arena { state, chunks: Vec::new(), spare_pages: Vec::new(), limit: usize::MAX }
    }

    pub fn capacity(&self) -> usize {
        let blocks = self.chunks.iter().chain(self.state.large.values().map(|block| &**block));
        blocks.map(|block| block.layout.size()).sum()
    }

    fn page(&self, number: usize) -> *mut u8 {
        self.chunks[number / PAGES_IN_CHUNK].start.as_ptr().wrapping_add(number % PAGES_IN_CHUNK * PAGE_BYTES)
    }

    /// Opens a page for a size that has none with room.
    #[cold]
    fn open_page(&mut self, class: usize) -> Option<*mut Page> {
        if self.spare_pages.is_empty() {
            self.chunks.push(Block::new(PAGES_IN_CHUNK * PAGE_BYTES, PAGE_BYTES)?);
            let count = self.chunks.len() * PAGES_IN_CHUNK;
            self.spare_pages.extend((count - PAGES_IN_CHUNK..count).rev().map(|number| number as u32));
            self.state.is_used.resize(count, false);
        }
        let number = self.spare_pages.pop()?;
        self.state.is_used[number as usize] = true;
        let start = self.page(number as usize);
        let size = SIZES[class];
        let mut free = ptr::null_mut();
        // SAFETY: the page is ours and unused, and each slot lies within it, after its header.
        unsafe {
            for index in (0..(PAGE_BYTES - size_of::<Page>()) / size).rev() {
                let slot = start.add(size_of::<Page>() + index * size);
                slot.cast::<*mut u8>().write(free);
                free = slot;
            }
            let none = ptr::null_mut();
            start.cast::<Page>().write(Page { free, next: none, previous: none, objects: 0, number });
        }
        self.state.open[class] = start.cast();
        Some(start.cast())
    }

    /// Takes a page out of the list of those with room.
    ///
    /// # Safety
    /// It must be in that list.
    #[inline(always)]
    unsafe fn unlink(&mut self, page: *mut Page, class: usize) {
        // SAFETY: the list holds only pages in use.
        unsafe {
            let Page { next, previous, .. } = *page;
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => self.state.open[class] = next,
            }
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
        }
    }

    #[inline(never)]
    fn alloc_large(&mut self, bytes: usize) -> Option<*mut u8> {
        let block = Block::new(bytes, ALIGNMENT)?;
        let start = block.start.as_ptr();
        self.state.large.insert(start.addr(), block.into());
        Some(start)
    }

    #[inline(never)]
    fn free_large(&mut self, object: *mut u8) {
        self.state.large.remove(&object.addr());
    }

    #[inline(always)]
    fn alloc(&mut self, bytes: usize) -> Option<*mut u8> {
        if bytes > LARGEST_SMALL {
            return self.alloc_large(bytes);
        }
        let class = class_of(bytes);
        let page = if self.state.open[class].is_null() { self.open_page(class)? } else { self.state.open[class] };
        // SAFETY: an open page has a free slot.
        unsafe {
            let slot = (*page).free;
            (*page).free = slot.cast::<*mut u8>().read();
            (*page).objects += 1;
            if (*page).free.is_null() {
                self.unlink(page, class);
            }
            Some(slot)
        }
    }

    /// # Safety
    /// The object must have come from `alloc`, for that many bytes or for others of the same size class.
    #[inline(always)]
    unsafe fn free(&mut self, object: *mut u8, bytes: usize) {
        if bytes > LARGEST_SMALL {
            return self.free_large(object);
        }
        let class = class_of(bytes);
        let page = object.map_addr(|address| address & !(PAGE_BYTES - 1)).cast::<Page>();
        // SAFETY: pages are aligned to their size, so this is the object's page. It is in the list unless it is full.
        unsafe {
            if (*page).free.is_null() {
                (*page).previous = ptr::null_mut();
                (*page).next = std::mem::replace(&mut self.state.open[class], page);
                if let Some(next) = (*page).next.as_mut() {
                    next.previous = page;
                }
            }
            // Valgrind cannot see into a page, so a use after free is made to show.
            #[cfg(test)]
            object.write_bytes(0xdd, SIZES[class]);
            object.cast::<*mut u8>().write((*page).free);
            (*page).free = object;
            (*page).objects -= 1;
            let is_only_one = || (*page).next.is_null() && (*page).previous.is_null();
            if (*page).objects == 0 && !is_only_one() {
                self.unlink(page, class);
                self.state.is_used[(*page).number as usize] = false;
                self.spare_pages.push((*page).number);
            }
        }
    }

    /// The start and the length of each range of memory in use.
    fn used_ranges(&self) -> impl Iterator<Item = (*mut u8, usize)> {
        let used = self.state.is_used.iter().enumerate().filter(|(_, is_used)| **is_used);
        let large = self.state.large.values().map(|block| (block.start.as_ptr(), block.layout.size()));
        used.map(|(number, _)| (self.page(number), PAGE_BYTES)).chain(large)
    }

    pub fn snapshot(&self, pool: &BufferPool) -> ArenaSnapshot {
        // SAFETY: each range is ours, and its bytes need not have been written.
        let read = |(start, length): (*mut u8, usize)| unsafe { std::slice::from_raw_parts(start.cast(), length) };
        ArenaSnapshot { state: self.state.clone(), buffers: pool.copy(self.used_ranges().map(read)) }
    }

    /// # Safety
    /// The contents must be this arena's, and no one may use an object that has been made since.
    pub unsafe fn restore(&mut self, contents: &ArenaSnapshot) {
        self.state.clone_from(&contents.state);
        self.state.is_used.resize(self.chunks.len() * PAGES_IN_CHUNK, false);
        let is_used = &self.state.is_used;
        self.spare_pages = (0..is_used.len() as u32).rev().filter(|&number| !is_used[number as usize]).collect();
        // SAFETY: the snapshot has kept each of its ranges allocated, and they do not overlap.
        let open = |(start, length): (*mut u8, usize)| unsafe { std::slice::from_raw_parts_mut(start.cast(), length) };
        contents.buffers.copy_to(self.used_ranges().map(open));
    }
}

/// Lua's allocation function. LuaJIT gives 0 as the old size of a new object.
///
/// # Safety
/// `arena` must be an `Arena` that no one else is using, and `old` null or one of its objects, of that size.
pub unsafe extern "C" fn allocate(arena: *mut c_void, old: *mut c_void, old_bytes: usize, bytes: usize) -> *mut c_void {
    // SAFETY: as the caller promises.
    let arena = unsafe { &mut *arena.cast::<Arena>() };
    let old = old.cast::<u8>();
    let old_bytes = if old.is_null() { 0 } else { old_bytes };
    let total = (arena.state.bytes - old_bytes).saturating_add(bytes);
    let mut new = ptr::null_mut();
    if bytes > 0 {
        if total > arena.limit && bytes > old_bytes.max(ALWAYS_ALLOWED_BYTES) {
            return ptr::null_mut();
        }
        if !old.is_null() && bytes.max(old_bytes) <= LARGEST_SMALL && class_of(bytes) == class_of(old_bytes) {
            arena.state.bytes = total;
            return old.cast();
        }
        let Some(taken) = arena.alloc(bytes) else { return ptr::null_mut() };
        new = taken;
    }
    if !old.is_null() {
        // SAFETY: both are objects of at least that length, and the old one is Lua's to give back.
        unsafe {
            if bytes > 0 {
                ptr::copy_nonoverlapping(old, new, bytes.min(old_bytes));
            }
            arena.free(old, old_bytes);
        }
    }
    arena.state.bytes = total;
    new.cast()
}

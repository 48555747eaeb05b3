//! The threads that a machine lends for drawing.

use std::sync::{Mutex, PoisonError};

/// Less work than this is not worth waking a thread for. The unit is about the time that blending one pixel takes.
const MIN_PARALLEL_COST: usize = 400_000;

#[derive(Clone, Copy)]
pub struct Threads {
    /// With the caller's own.
    pub count: usize,
    /// Calls the function on each thread, and waits for all.
    pub run: fn(&(dyn Fn() + Sync)),
}

impl Threads {
    pub const ONE: Threads = Threads { count: 1, run: |work| work() };

    /// These threads, or for a small job only the caller's.
    pub fn for_cost(self, cost: usize) -> Threads {
        if cost < MIN_PARALLEL_COST { Threads::ONE } else { self }
    }

    /// The size of the parts to cut a job into. Each thread gets a few, in case one is slow.
    pub fn part_size(self, whole: usize) -> usize {
        whole.div_ceil(if self.count == 1 { 1 } else { 3 * self.count }).max(1)
    }

    /// Each thread takes the next item, until there is none.
    pub fn for_each<Item>(self, items: impl Iterator<Item = Item> + Send, work: impl Fn(Item) + Sync) {
        let queue = Mutex::new(items);
        let take = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        (self.run)(&|| std::iter::from_fn(take).for_each(&work));
    }

    /// Works on parts of some rows of that width. `work` is also given the index of its first row.
    pub fn for_rows<T: Send>(self, rows: &mut [T], width: usize, work: impl Fn(usize, &mut [T]) + Sync) {
        let height = self.part_size(rows.len() / width);
        self.for_each(rows.chunks_mut(height * width).enumerate(), |(index, part)| work(index * height, part));
    }
}

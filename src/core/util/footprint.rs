//! How much memory a checkpoint keeps alive. Checkpoints share what has not changed between them, so each lists its
//! shared allocations by address, and a sum counts each of those once.

use std::{collections::HashSet, rc::Rc};

/// Listing a smaller allocation would cost more than counting it twice.
const SMALLEST_SHARED_BYTES: usize = 1024;

#[derive(Clone, Default)]
pub struct Footprint {
    own_bytes: usize,
    /// The address and the size of each.
    shared: Vec<(usize, usize)>,
}

/// The addresses of the shared allocations that a sum has counted.
#[derive(Default)]
pub struct SeenAllocations(HashSet<usize>);

impl Footprint {
    pub fn add(&mut self, bytes: usize) {
        self.own_bytes += bytes;
    }

    pub fn add_shared<T>(&mut self, allocation: &Rc<T>, bytes: usize) {
        if bytes < SMALLEST_SHARED_BYTES {
            self.add(bytes);
        } else {
            self.shared.push((Rc::as_ptr(allocation).addr(), bytes));
        }
    }

    /// The bytes that this adds to a sum.
    pub fn count(&self, seen: &mut SeenAllocations) -> usize {
        let mut total = self.own_bytes;
        for &(address, bytes) in &self.shared {
            if seen.0.insert(address) {
                total += bytes;
            }
        }
        total
    }
}

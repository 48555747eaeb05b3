//! Lets checkpoints share one copy of something large for as long as that does not change.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

/// The copy that is still equal to its owner, if anyone holds one.
pub struct SnapshotCache<T>(RefCell<Weak<T>>);

impl<T> Default for SnapshotCache<T> {
    fn default() -> SnapshotCache<T> {
        SnapshotCache(Weak::new().into())
    }
}

/// A clone of the owner has no copy yet.
impl<T> Clone for SnapshotCache<T> {
    fn clone(&self) -> SnapshotCache<T> {
        SnapshotCache::default()
    }
}

impl<T> SnapshotCache<T> {
    pub fn get_or_insert_with(&self, copy: impl FnOnce() -> T) -> Rc<T> {
        let last = self.0.borrow().upgrade();
        let copy = last.unwrap_or_else(|| copy().into());
        self.set(&copy);
        copy
    }

    pub fn is(&self, copy: &Rc<T>) -> bool {
        self.0.borrow().as_ptr() == Rc::as_ptr(copy)
    }

    pub fn set(&self, copy: &Rc<T>) {
        self.0.replace(Rc::downgrade(copy));
    }

    /// Call this when the owner is about to change.
    pub fn invalidate(&self) {
        self.0.take();
    }
}

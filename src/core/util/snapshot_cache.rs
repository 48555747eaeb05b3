//! Lets checkpoints share one copy of something large for as long as that does not change.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

/// The copy that is still equal to its owner, if anyone holds one.
pub struct LastCopy<T>(RefCell<Weak<T>>);

impl<T> Default for LastCopy<T> {
    fn default() -> LastCopy<T> {
        LastCopy(Weak::new().into())
    }
}

/// A clone of the owner has no copy yet.
impl<T> Clone for LastCopy<T> {
    fn clone(&self) -> LastCopy<T> {
        LastCopy::default()
    }
}

impl<T> LastCopy<T> {
    pub fn get_or_make(&self, copy: impl FnOnce() -> T) -> Rc<T> {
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

    /// For when the owner is about to change.
    pub fn forget(&self) {
        self.0.take();
    }
}

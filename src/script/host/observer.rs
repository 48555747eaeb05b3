//! The interface for whoever wants to know of each line that a game runs.

use std::{cell::RefCell, rc::Rc};

use crate::{
    core::{raster::Bitmap, storage::Files},
    script::vm::line_hook::Line,
};

pub trait LineObserver {
    fn on_line(&mut self, line: &Line, script: &dyn RunningScript);

    /// Whether it is also told of the lines that run between frames, as in a reload or a line of the console.
    fn sees_all_code(&self) -> bool {
        false
    }
}

/// A script in the middle of a frame.
pub trait RunningScript {
    /// What has been drawn so far.
    fn screen(&self) -> Bitmap;
    fn files(&self) -> Files;
    /// Ends the frame at its next instruction.
    fn abort(&self);
}

pub type SharedObserver = Rc<RefCell<dyn LineObserver>>;

/// All the runs of one game share this, so an observer also sees a restart.
pub type ObserverSlot = Rc<RefCell<Option<SharedObserver>>>;

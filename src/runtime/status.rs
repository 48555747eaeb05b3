//! The part of a game's state that lies outside its script.

use crate::script::{Fault, FaultKind};

#[derive(Clone, Default)]
pub struct Status {
    /// The error that has stopped the game.
    pub fault: Option<Fault>,
    /// Whether that error came in the middle of the last frame.
    pub has_failed_frame: bool,
    /// Whether the top level and `init` have run without an error.
    pub is_initialized: bool,
    /// The frames so far. Unlike `carom.frame()`, this keeps counting through `carom.restart()`.
    pub steps: u64,
    pub exit_code: Option<u8>,
    /// Whether a reload has changed `init` since it ran.
    pub is_init_stale: bool,
}

impl Status {
    pub fn has_hung(&self) -> bool {
        self.fault.as_ref().is_some_and(Fault::is_hang)
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.fault.as_ref().is_some_and(|fault| fault.kind() == FaultKind::OutOfMemory)
    }

    /// A script that was stopped by a limit may get further in one run than in another.
    pub fn is_repeatable(&self) -> bool {
        !self.has_hung() && !self.is_out_of_memory()
    }

    /// Stops the game with this error, unless an earlier one has stopped it.
    pub fn fail_once(&mut self, fault: Fault) {
        self.fault.get_or_insert(fault);
    }
}

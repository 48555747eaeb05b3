//! The debugger, which steps both ways, and the other tools that watch a game's lines.
//!
//! How it works:
//! 1. The live game never stops within a frame. A `Position` is a frame of its timeline and a count of lines in that.
//! 2. To be *stopped* is to hold the live game, and to look at a position in its past.
//! 3. Each question, and each step, plays that frame again in a simulation with a line hook. So looking leaves no trace,
//!    and no time passes for the script while the user thinks.
//!
//! Limitations: a game with no checkpoints is played again from its start for each question.

mod commands;
mod coverage;
mod history;
mod positions;
mod probe;
mod scan;
mod session;

pub use commands::{Console, is_command};
pub use coverage::Coverage;
pub use probe::{Frame, Root, Variable};
pub use scan::{Breakpoints, LineBreakpoint, Reason, StepKind};
pub use session::{Debugger, Notification};

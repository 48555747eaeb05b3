//! Runs a game's scripts. From the bottom up:
//!
//! | Folder | Job |
//! |---|---|
//! | `syntax` | Reads Lua source text |
//! | `vm` | The boundary with native code, the watchdog and heap snapshots |
//! | `host` | The native state that one script can reach |
//! | `support` | Argument checks, objects and shapes, in Lua |
//! | `stdlib` | The sandbox's standard library, in Lua |
//! | `api` | What scripts call |
//! | `reload` | Applies an edit to a running game, in Lua |
//! | `inspect` | Reads a running game for the tools |
//! | `entry` | `Instance`, through which the runtime starts a script and runs its frames |

mod api;
#[cfg(not(target_family = "wasm"))]
pub mod describe;
mod entry;
mod host;
mod inspect;
pub mod lua_modules;
pub mod syntax;
mod vm;

pub use entry::{FrameOptions, Instance, InstanceSnapshot, Timings, own_sources};
pub use host::{
    debug_draw::DebugShape,
    fault::{Fault, FaultKind, LuaFault},
    settings::{Output, Purpose, Settings},
    state::{Config, Request, Start, State},
    watches,
};
pub use inspect::{Inspection, Inspector, Pick};
pub use vm::watchdog::{Interrupt, STACK_BYTES};
#[cfg(not(target_family = "wasm"))]
pub use {
    host::observer::{LineObserver, RunningScript, SharedObserver},
    inspect::code_lines::CodeLines,
    vm::line_hook::{Line, PinnedThread, ThreadId},
};

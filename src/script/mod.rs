//! Runs scripts: the Lua state, the API, the standard library and reloading. Depends on the core and on `storage`.

mod api;
mod assets;
#[cfg(not(target_family = "wasm"))]
pub mod describe;
mod fault;
mod host;
mod instance;
#[cfg(not(target_family = "wasm"))]
mod looking;
mod objects;
mod probe;
mod questions;
#[cfg(not(target_family = "wasm"))]
pub mod references;
mod scopes;
mod scratch;
mod settings;
mod source;
pub mod sources;
mod state;
mod state_copy;
mod vm;
pub mod watches;

pub use fault::{Fault, FaultKind, Reported};
pub use instance::{Instance, InstanceCopy, Manner, Timings, own_sources};
#[cfg(not(target_family = "wasm"))]
pub use looking::{Look, Pick};
pub use probe::Mark;
pub use questions::Tracked;
pub use settings::{Output, Settings};
pub use source::{first_cdata_literal, is_word, tokens};
pub use state::{Config, Request, Start, State};
pub use vm::watchdog::{Interrupt, STACK_BYTES};

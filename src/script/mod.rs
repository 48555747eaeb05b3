//! Runs scripts: the Lua state, the API, the standard library and reloading. Depends on the core and on `storage`.

mod api;
mod assets;
#[cfg(not(target_family = "wasm"))]
pub mod describe;
mod fault;
mod host;
mod instance;
mod objects;
mod probe;
mod scopes;
mod scratch;
mod settings;
mod source;
pub mod sources;
mod state;
mod suspects;
mod vm;

pub use fault::{Fault, FaultKind, Reported};
pub use instance::{Instance, Timings, own_sources};
pub use probe::Mark;
pub use settings::{Output, Settings};
pub use source::first_cdata_literal;
pub use state::{Config, Request, Start};
pub use suspects::Suspects;
pub use vm::watchdog::{Interrupt, STACK_BYTES};

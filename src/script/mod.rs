//! The only code that knows Lua: the VM, the sandbox, reloading, and the API, with a `.rs` and a `.lua` for each module.
//! Depends on the core and on `storage`.

mod api;
pub mod describe;
mod fault;
mod host;
mod native;
mod objects;
mod probe;
mod scopes;
mod source;
mod suspects;
mod vm;
mod watchdog;

pub use fault::{Fault, Reported};
pub use host::{Config, Host, Output, Request, Setup};
pub use probe::Mark;
pub use suspects::Suspects;
pub use vm::{Timings, Vm};
pub use watchdog::{Interrupt, STACK_BYTES};

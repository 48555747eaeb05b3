//! Builds the Lua VM, changed so that a script gives the same results on every machine.
//!
//! Both VMs are made in one way. `source.rs` copies the VM's source from its crate, adds Carom's own C files and applies
//! the patches. `luajit.rs` or `lua52.rs` then builds that copy.

mod folders;
mod lua52;
mod luajit;
mod source;

use std::env;

/// One that Cargo sets for every build script.
fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

fn main() {
    println!("cargo:rerun-if-changed=build");
    folders::record();
    // Type-checking for another system needs no VM, and has no compiler for one.
    println!("cargo:rerun-if-env-changed=CAROM_SKIP_VM");
    if env::var_os("CAROM_SKIP_VM").is_some() {
        return;
    }
    if variable("TARGET").starts_with("wasm") { lua52::build() } else { luajit::build() }
}

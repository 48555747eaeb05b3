//! Builds the Lua VM, changed so that a script gives the same results on every machine.

mod arm;
mod lua52;
mod luajit;
mod patch;

fn main() {
    println!("cargo:rerun-if-changed=build");
    if std::env::args().nth(1).as_deref() == Some(arm::ARGUMENT) {
        return arm::apply_here();
    }
    // Type-checking for another system needs no VM, and has no compiler for one.
    println!("cargo:rerun-if-env-changed=CAROM_SKIP_VM");
    if std::env::var_os("CAROM_SKIP_VM").is_some() {
        return;
    }
    if std::env::var("TARGET").is_ok_and(|target| target.starts_with("wasm")) {
        lua52::build()
    } else {
        luajit::build()
    }
}

//! Builds LuaJIT so that compiled loops notice hooks, and with `luajit.h`, which makes compiled code agree with the
//! interpreter, and gives both the same mathematics on every machine.

use std::{env, fs, path::PathBuf};

const HEADER: &str = "src/script/vm/luajit.h";

fn main() {
    println!("cargo:rerun-if-changed={HEADER}");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::copy(HEADER, out_dir.join("luajit_changes.h")).expect("OUT_DIR is writable");

    // The header's path is from the folder that the compiler runs in, since OUT_DIR may hold spaces.
    if env::var("TARGET").is_ok_and(|target| target.contains("msvc")) {
        append("CL", "/DLUAJIT_ENABLE_CHECKHOOK /FI../../luajit_changes.h");
    } else {
        append("TARGET_CFLAGS", "-DLUAJIT_ENABLE_CHECKHOOK -ffp-contract=off -include ../../luajit_changes.h");
    }
    luajit_src::Build::new().lua52compat(true).debug(false).build().print_cargo_metadata();
}

fn append(variable: &str, flags: &str) {
    let earlier = env::var(variable).unwrap_or_default();
    // SAFETY: a build script has one thread.
    unsafe { env::set_var(variable, format!("{earlier} {flags}")) };
}

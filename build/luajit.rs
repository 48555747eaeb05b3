//! Builds LuaJIT with `luajit.h`, and so that compiled loops notice hooks.

use std::{env, ffi::OsStr, fs, path::PathBuf};

/// The variables that carry `luajit.h` to LuaJIT's own build.
const FLAGS: [&str; 3] = ["CL", "TARGET_CFLAGS", "HOST_CFLAGS"];

pub fn build() {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let target = env::var("TARGET").expect("cargo sets TARGET");
    fs::write(out_dir.join("changes.h"), include_str!("luajit.h")).expect("OUT_DIR is writable");

    let own_flags = FLAGS.map(|variable| env::var_os(variable).unwrap_or_default());
    // The header's path is from the folder that the compiler runs in, since OUT_DIR may hold spaces.
    if target.contains("msvc") {
        append("CL", "/DCAROM_VM /DLUAJIT_ENABLE_CHECKHOOK /FI../../changes.h");
    } else {
        append("TARGET_CFLAGS", "-DCAROM_VM -DLUAJIT_ENABLE_CHECKHOOK -ffp-contract=off -include ../../changes.h");
        append("HOST_CFLAGS", "-include ../../changes.h");
        // The `luajit` program would not link, since its mathematics are in Carom.
        set("TARGET_T", "libluajit.a");
    }
    if target.starts_with("aarch64") {
        assert!(!target.contains("msvc"), "on Windows for ARM, build for x86-64, which it runs too");
        crate::arm::ask_make_to_patch(&out_dir);
    }
    let built = luajit_src::Build::new().lua52compat(true).debug(false).build();
    FLAGS.iter().zip(own_flags).for_each(|(variable, flags)| set(variable, flags));
    cc::Build::new().file("build/luajit_code.c").include(out_dir.join("luajit-build/src")).compile("luajit_code");
    println!("cargo:rustc-link-search=native={}", built.lib_dir().display());
    // GNU ld reads each archive once, and mlua comes after this crate.
    println!("cargo:rustc-link-lib=static:+whole-archive={}", built.libs()[0]);
}

fn append(variable: &str, flags: &str) {
    set(variable, format!("{} {flags}", env::var(variable).unwrap_or_default()));
}

pub fn set(variable: &str, value: impl AsRef<OsStr>) {
    // SAFETY: a build script has one thread.
    unsafe { env::set_var(variable, value) };
}

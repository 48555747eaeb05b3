//! Builds LuaJIT with the two changes that Carom needs: compiled loops that notice hooks, and a
//! `pow` that agrees with compiled code.

use std::{env, fs, path::PathBuf};

/// Compiled `x^2` is `x * x`, which `pow` can miss by a bit, and that would break replays. This header sends
/// LuaJIT's calls to `pow`, from C and from its assembled interpreter, to one that multiplies too.
const RENAME_POW: &str = r#"
#if defined(__ASSEMBLER__) && !defined(_WIN32)
#define pow carom_pow
#define _pow _carom_pow
#elif !defined(_WIN32)
#define CAROM_QUOTE(text) #text
#define CAROM_SYMBOL(prefix, name) CAROM_QUOTE(prefix) name
double carom_system_pow(double, double) __asm__(CAROM_SYMBOL(__USER_LABEL_PREFIX__, "pow"));
double pow(double, double) __asm__(CAROM_SYMBOL(__USER_LABEL_PREFIX__, "carom_pow"));
__attribute__((weak)) double pow(double x, double y) { return y == 2.0 ? x * x : carom_system_pow(x, y); }
#endif
"#;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out_dir.join("rename_pow.h"), RENAME_POW).expect("OUT_DIR is writable");

    if env::var("TARGET").is_ok_and(|target| target.contains("msvc")) {
        append("CL", "/DLUAJIT_ENABLE_CHECKHOOK");
    } else {
        // Relative to the folder that make runs in, since OUT_DIR may hold spaces.
        append("TARGET_CFLAGS", "-DLUAJIT_ENABLE_CHECKHOOK -include ../../rename_pow.h");
    }
    luajit_src::Build::new().lua52compat(true).debug(false).build().print_cargo_metadata();
}

fn append(variable: &str, flags: &str) {
    let earlier = env::var(variable).unwrap_or_default();
    // SAFETY: a build script has one thread.
    unsafe { env::set_var(variable, format!("{earlier} {flags}")) };
}

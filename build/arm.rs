//! Applies `arm.changes` to LuaJIT.

use std::{env, fs, path::Path};

/// Makes this program patch the current folder.
pub const ARGUMENT: &str = "--patch";

/// luajit-src copies the source and builds it in one call, so it is make that has to call back in between.
pub fn ask_make_to_patch(out_dir: &Path) {
    let rule = format!(
        "ifneq ($(lastword $(shell \"$(CAROM_PATCHER)\" {ARGUMENT})),patched)\n$(error LuaJIT was not patched)\nendif\n"
    );
    fs::write(out_dir.join("patch.mk"), rule).expect("OUT_DIR is writable");
    crate::luajit::set("CAROM_PATCHER", env::current_exe().expect("a build script has a path"));
    crate::luajit::set("MAKEFILES", "../../patch.mk");
}

pub fn apply_here() {
    crate::patch::apply(Path::new("."), include_str!("arm.changes"));
    println!("patched");
}

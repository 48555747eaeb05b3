//! Builds the web's VM: Lua 5.2, changed to give LuaJIT's results, with the C in `lua52/`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

/// These go to `src/script/vm/libm.rs`.
const MATHEMATICS: &str = "sin cos tan asin acos atan sinh cosh tanh exp log log10 atan2 pow";

/// The lua-src crate can only build its source as it is, so Cargo is asked where that lies.
fn source_folder() -> PathBuf {
    let mut cargo = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"));
    cargo.args(["metadata", "--locked", "--format-version=1", "--filter-platform=wasm32-unknown-emscripten"]);
    let metadata = String::from_utf8(cargo.output().expect("cargo runs").stdout).expect("JSON is UTF-8");
    let manifest = metadata.split('"').find(|text| text.contains("lua-src-") && text.ends_with("Cargo.toml"));
    Path::new(manifest.expect("lua-src is a dependency")).with_file_name("lua-5.2.4")
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().expect("it is a folder").flatten().map(|entry| entry.path()).collect();
    files.sort();
    files
}

pub fn build() {
    let copy = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("lua52");
    _ = fs::remove_dir_all(&copy);
    fs::create_dir(&copy).expect("OUT_DIR is writable");
    for file in files_in(&source_folder()).into_iter().chain(files_in(Path::new("build/lua52"))) {
        fs::copy(&file, copy.join(file.file_name().expect("it was listed"))).expect("OUT_DIR is writable");
    }
    crate::patch::apply(&copy, include_str!("lua52/language.changes"));
    crate::patch::apply(&copy, include_str!("lua52/running.changes"));

    let mut compiler = cc::Build::new();
    compiler.files(files_in(&copy).into_iter().filter(|file| file.extension() == Some("c".as_ref())));
    for name in MATHEMATICS.split(' ') {
        compiler.define(name, &*format!("carom_{name}"));
    }
    for option in ["LUA_COMPAT_ALL", "LUA_USE_LONGLONG", "LUA_USE_AFORMAT", "LUA_USE_STRTODHEX", "LUA_NANTRICK"] {
        compiler.define(option, None);
    }
    compiler.define("LUA_IEEEENDIAN", "0");
    // As deep as calls through C may nest on a browser's stack.
    compiler.define("LUAI_MAXCCALLS", "900");
    compiler.flags(["-sSUPPORT_LONGJMP=wasm", "-fwasm-exceptions", "-Werror=implicit-function-declaration"]);
    compiler.opt_level(3).warnings(false).compile("lua52");
}

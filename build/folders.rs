//! Tells the program which folders it is built from, so that `carom pack` can take their names out of a game.

use std::{env, path::PathBuf};

/// The root and one more part, as in `/app`, name nobody, and could be mistaken for other text.
const SHORTEST_PATH_PARTS: usize = 3;

pub fn record() {
    let variable = |name: &str| env::var_os(name).map(PathBuf::from);
    // OUT_DIR is PROFILE/build/PACKAGE/out, and other packages' folders lie beside it.
    let build = variable("OUT_DIR").and_then(|out| Some(out.ancestors().nth(3)?.to_owned()));
    let cargo = variable("CARGO_HOME").or_else(|| Some(env::home_dir()?.join(".cargo")));
    let folders = [build, variable("CARGO_MANIFEST_DIR"), cargo, variable("RUSTUP_HOME")];
    let folders = folders.into_iter().flatten().filter(|folder| folder.components().count() >= SHORTEST_PATH_PARTS);
    let list: Vec<String> = folders.map(|folder| folder.display().to_string()).collect();
    println!("cargo:rustc-env=CAROM_BUILD_FOLDERS={}", list.join("\t"));
}

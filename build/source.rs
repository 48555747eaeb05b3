//! Makes the patched copy of a VM's source.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use diffy::patch_set::{FileOperation, ParseOptions, PatchKind, PatchSet};
use walkdir::WalkDir;

use crate::variable;

/// The folder of a crate that Carom depends on. The crates that hold the VMs can only build them unchanged.
pub fn crate_folder(name: &str) -> PathBuf {
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["metadata", "--locked", "--format-version=1", "--filter-platform", &variable("TARGET")]);
    let output = cargo.output().expect("cargo runs");
    assert!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).expect("cargo prints JSON");
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest =
        packages.find(|package| package["name"] == name).and_then(|package| package["manifest_path"].as_str());
    Path::new(manifest.expect("the VM's crate is a dependency")).with_file_name("")
}

/// Every file below a folder, in order.
pub fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries =
        WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.expect("the folder can be read"));
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// The copies can be written, even if the originals are read-only.
fn copy_folder(from: &Path, to: &Path) {
    for file in files_below(from) {
        let copy = to.join(file.strip_prefix(from).expect("it lies below the folder"));
        fs::create_dir_all(copy.with_file_name("")).expect("OUT_DIR is writable");
        fs::write(copy, fs::read(&file).expect("the file can be read")).expect("OUT_DIR is writable");
    }
}

fn apply(patch_file: &Path, folder: &Path) {
    let text = fs::read_to_string(patch_file).expect("a patch is UTF-8");
    let name = patch_file.display();
    for file_patch in PatchSet::parse(&text, ParseOptions::gitdiff()) {
        let file_patch = file_patch.unwrap_or_else(|error| panic!("{name}: {error}"));
        let (FileOperation::Modify { modified, .. }, PatchKind::Text(hunks)) =
            (file_patch.operation().strip_prefix(1), file_patch.patch())
        else {
            panic!("{name} may only change text files");
        };
        let path = folder.join(&*modified);
        let original = fs::read_to_string(&path).expect("the patched file was copied");
        let patched = diffy::apply(&original, hunks).unwrap_or_else(|error| panic!("{name}, in {modified}: {error}"));
        fs::write(path, patched).expect("OUT_DIR is writable");
    }
}

/// Copies a VM's source, and changes it by what `build/NAME` holds. Returns the copy's `c_folder`, which has the C files.
pub fn prepare(name: &str, original: &Path, c_folder: &str) -> PathBuf {
    let copy = Path::new(&variable("OUT_DIR")).join(name);
    let changes = Path::new("build").join(name);
    _ = fs::remove_dir_all(&copy);
    copy_folder(original, &copy);
    copy_folder(Path::new("build/common"), &copy.join(c_folder));
    copy_folder(&changes.join("source"), &copy.join(c_folder));
    for patch_file in files_below(&changes.join("patches")) {
        apply(&patch_file, &copy);
    }
    copy.join(c_folder)
}

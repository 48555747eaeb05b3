//! Builds the desktop's VM with LuaJIT's own Makefile, or for MSVC its own batch file.

use std::{env, ffi::OsString, fs, path::Path, process::Command};

use crate::{source, variable};

/// Makes compiled loops notice the watchdog's hook.
const CHECK_HOOK: &str = "LUAJIT_ENABLE_CHECKHOOK";

pub fn build() {
    let package = source::crate_folder("luajit-src");
    let folder = source::prepare("luajit", &package.join("luajit2"), "src");
    let version = fs::read(package.join("luajit_relver.txt")).expect("the crate has LuaJIT's version");
    fs::write(folder.with_file_name(".relver"), version).expect("OUT_DIR is writable");

    let target = variable("TARGET");
    let (mut command, library) =
        if target.contains("msvc") { (batch_file(&folder, &target), "lua51") } else { (make(&target), "luajit") };
    let status =
        command.current_dir(&folder).status().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(status.success(), "{command:?} failed");
    println!("cargo:rustc-link-search=native={}", folder.display());
    // GNU ld reads each archive once, and mlua comes after this crate.
    println!("cargo:rustc-link-lib=static:+whole-archive={library}");
}

fn batch_file(folder: &Path, target: &str) -> Command {
    assert!(!target.starts_with("aarch64"), "on Windows for ARM, build for x86-64, which it runs too");
    let compiler = cc::windows_registry::find_tool(target, "cl.exe").expect("Visual Studio's C compiler is installed");
    let mut command = Command::new(folder.join("msvcbuild.bat"));
    command.args(["lua52compat", "static"]).envs(compiler.get_envs());
    command.env("CL", format!("{} /D{CHECK_HOOK}", env::var("CL").unwrap_or_default()));
    command
}

/// `NAME=program arguments`, for make's command line.
fn tool_setting(name: &str, program: impl Into<OsString>, arguments: impl Into<OsString>) -> OsString {
    let parts: [OsString; 4] = [format!("{name}=").into(), program.into(), " ".into(), arguments.into()];
    parts.into_iter().collect()
}

fn make(target: &str) -> Command {
    let host = variable("HOST");
    let mut tools = cc::Build::new();
    let compiler = tools.warnings(false).get_compiler();
    let host_compiler = cc::Build::new().target(&host).get_compiler();
    let mut command = Command::new(if host.contains("bsd") || host.contains("dragonfly") { "gmake" } else { "make" });
    command.args(["libluajit.a", "BUILDMODE=static", "TARGET_CFLAGS=-ffp-contract=off"]);
    command.arg(format!("XCFLAGS=-fPIC -DLUAJIT_ENABLE_LUA52COMPAT -D{CHECK_HOOK}"));
    command.arg(tool_setting("HOST_CC", host_compiler.path(), ""));
    command.arg(tool_setting("STATIC_CC", compiler.path(), compiler.cflags_env()));
    command.arg(tool_setting("TARGET_AR", tools.get_archiver().get_program(), "rcus"));
    for (word, system) in [("linux", "Linux"), ("windows", "Windows")] {
        if target.contains(word) {
            command.arg(format!("TARGET_SYS={system}"));
        }
    }
    if target.contains("darwin") && env::var_os("MACOSX_DEPLOYMENT_TARGET").is_none() {
        command.env("MACOSX_DEPLOYMENT_TARGET", "11.0");
    }
    // This lets make use the cores that Cargo has to spare.
    command.env("MAKEFLAGS", env::var_os("CARGO_MAKEFLAGS").unwrap_or_default());
    command
}

//! Runs each of the project's Lua suites as a test of its own, so that they share the cores.

use walkdir::WalkDir;

use crate::support::{CAROM, Folder, Ran, in_repository};

fn run(file: &str) {
    run_with(file, &[]);
}

fn run_with(file: &str, environment: &[(&str, &str)]) {
    let mut command = Folder::with(&[]).command(CAROM, &format!("test {file} --max-seconds 60"));
    let ran = Ran::from(
        command.envs(environment.iter().copied()).current_dir(in_repository("runtime-tests")).output().unwrap(),
    );
    assert!(ran.status == Some(0) && ran.out.contains(" passed, 0 failed"), "{}{}", ran.out, ran.err);
}

macro_rules! suites {
    ($($name:ident)*) => {
        const LISTED: &[&str] = &[$(concat!(stringify!($name), "_test.lua")),*];
        $(
            #[test]
            fn $name() {
                run(concat!(stringify!($name), "_test.lua"));
            }
        )*
    };
}

suites! {
    arguments carry checkpoints collide determinism dungeon edits everywhere examples explore games gfx
    grids ground intent kit live_code live_programs looks math physics reload repeatable runtime shader_programs shaders
    shape_readers text tiled tilemap twenty_one ui walking
}

#[test]
fn live_programs_with_a_sync_test() {
    run("live_programs_test.lua --sync-test");
}

#[test]
fn ui_with_trust() {
    run("ui_test.lua --trust");
}

#[test]
fn shaders_and_grids_with_trust() {
    run("shaders_test.lua grids_test.lua looks_test.lua --trust");
}

#[test]
fn shaders_at_every_simd_level() {
    for level in ["portable", "avx2", "avx512", "neon"] {
        run_with("shader_programs_test.lua shaders_test.lua everywhere_test.lua", &[("CAROM_SIMD", level)]);
    }
}

#[test]
fn every_suite_is_listed() {
    let files = WalkDir::new(in_repository("runtime-tests")).sort_by_file_name().into_iter().map(Result::unwrap);
    let names = files.map(|file| file.file_name().display().to_string());
    let suites: Vec<String> = names.filter(|name| name.ends_with("_test.lua") || name.ends_with("_spec.lua")).collect();
    assert_eq!(suites, LISTED);
}

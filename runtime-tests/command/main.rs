//! Tests that run the `carom` binary, as a user would.

mod console;
mod coverage;
mod docs;
mod explore;
mod files;
mod ids;
mod language;
mod layers;
mod limits;
mod lua_suites;
#[cfg(target_os = "linux")]
mod memory;
mod outputs;
mod pack_contents;
mod packing;
mod projects;
mod reading;
mod replays;
mod running;
mod sandbox;
mod saves;
mod sharing;
#[cfg(target_os = "linux")]
mod sound;
mod structure;
mod suites;
mod support;
#[cfg(target_os = "linux")]
mod tools;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod wine;

//! `cargo run --release --features benchmarks --example benchmarks [-- calls effects flows frames maps narrow paths
//! raster]`
//!
//! Each figure is the best of several rounds, taken in turn with its peer's. docs/performance.md has the results.

// The core is private to the library, so its source is built in here too, and most of it goes unused.
#![allow(dead_code, unused_imports)]

#[path = "../../src/core/tilemap/cave.rs"]
mod cave;
#[path = "../../src/core/mod.rs"]
mod core;
#[path = "../../src/core/collide/tests/samples.rs"]
mod samples;
#[path = "../../src/core/collide/tests/twins.rs"]
mod twins;

mod box2d;
mod drawing;
mod narrow_phase;
mod scripts;
mod searches;

use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The least seconds that each takes.
fn race<const N: usize>(rounds: usize, mut runners: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..rounds {
        for (runner, best) in runners.iter_mut().zip(&mut best) {
            let start = Instant::now();
            runner();
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    best
}

fn main() {
    let groups: [(&str, fn()); 8] = [
        ("calls", scripts::calls),
        ("effects", scripts::effects),
        ("flows", scripts::flows),
        ("frames", scripts::frames),
        ("maps", scripts::maps),
        ("narrow", narrow_phase::run),
        ("paths", searches::run),
        ("raster", drawing::run),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    for (name, run) in groups.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        println!("\n{name}");
        run();
    }
}

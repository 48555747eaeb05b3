//! Paths across a cave, beside the `pathfinding` crate's A*.

use std::hint::black_box;

use crate::{cave::Cave, race, samples::Sampler};

pub fn run() {
    let mut sampler = Sampler::new(1, false);
    let cave = Cave::new(|count| sampler.index(count), 256, &[1.0]);
    let mut terrain = cave.terrain();
    let mut corner = |start: i32| [(); 2].map(|_| start + sampler.index(24) as i32);
    let is_joined = |&[from, to]: &[[i32; 2]; 2]| cave.is_open(from) && cave.peer_cost(from, to, true).is_some();
    let trips: Vec<_> = std::iter::repeat_with(|| [corner(0), corner(232)]).filter(is_joined).take(10).collect();
    let mut ours = || {
        for &[from, to] in &trips {
            black_box(terrain.path(Cave::center(from), Cave::center(to), true));
        }
    };
    let mut theirs = || {
        for &[from, to] in &trips {
            black_box(cave.peer_cost(from, to, true));
        }
    };
    let [ours, theirs] = race(20, [&mut ours, &mut theirs]).map(|time| time * 1e3 / trips.len() as f64);
    println!(
        "  corner to corner of 256 by 256 cells: {ours:.2} ms; pathfinding {theirs:.2} ms ({:.1}x)",
        theirs / ours
    );
}

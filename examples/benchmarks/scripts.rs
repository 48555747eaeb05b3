//! Scripts in a real game, with their own cost included.

use std::{path::Path, process::Command};

use carom::{Game, Input};

use crate::{box2d, race};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/benchmarks");
/// A scene changes as it plays, so Carom and its peers all time the same frames of a fresh one.
const WARM_UP: usize = 10;
const FRAMES: usize = 100;

fn scene(file: &str, name: &str, times: usize) -> Game {
    let source = std::fs::read_to_string(Path::new(FOLDER).join(file)).unwrap();
    let mut game = Game::from_source(&format!("local SCENE, TIMES = {name:?}, {times} {source}"), 1).unwrap();
    play(&mut game, WARM_UP);
    game
}

fn play(game: &mut Game, frames: usize) {
    for _ in 0..frames {
        game.step(&Input::default()).unwrap();
    }
}

pub fn calls() {
    const CALLS: f64 = 200_000.0;
    for name in ["plain", "mixed"] {
        let [mut ours, mut inline] =
            [name.to_owned(), format!("{name} inline")].map(|name| scene("calls.lua", &name, 1));
        let [ours, inline] =
            race(30, [&mut || play(&mut ours, 1), &mut || play(&mut inline, 1)]).map(|time| time * 1e9 / CALLS);
        println!(
            "  collide.overlaps, {name}: {ours:.0} ns; rects tested inline in Lua, with no checks: {inline:.0} ns"
        );
    }
}

fn milliseconds(file: &str, name: &str, times: usize) -> f64 {
    let mut game = scene(file, name, times);
    race(1, [&mut || play(&mut game, FRAMES)])[0] * 1e3 / FRAMES as f64
}

/// A peer prints its milliseconds a frame.
fn peer(program: &str, arguments: &[&str]) -> Option<f64> {
    let output = Command::new(program).args(arguments).current_dir(FOLDER).output().ok()?;
    String::from_utf8_lossy(&output.stdout).split_whitespace().last()?.parse().ok()
}

pub fn frames() {
    let scenes = [
        ("sprites", "SDL", "sprites"),
        ("rects", "SDL", "rects"),
        ("circles", "SDL", "circles"),
        ("particles", "SDL's rects", "rects"),
        ("swarm", "Chipmunk", "swarm"),
        ("movers", "Chipmunk's swarm", "swarm"),
        ("pile", "Chipmunk", "pile"),
    ];
    for (name, peer_name, peer_scene) in scenes {
        let round = || [Some(milliseconds("frames.lua", name, 1)), peer("python3", &["peers.py", peer_scene])];
        let rounds: Vec<_> = (0..5).map(|_| round()).collect();
        let [ours, theirs] = [0, 1].map(|side| rounds.iter().filter_map(|round| round[side]).reduce(f64::min));
        let ours = ours.unwrap();
        let ratio = |theirs: Option<f64>, name| {
            theirs.map_or(format!("{name} is not installed"), |it| format!("{name} {it:.2} ms ({:.1}x)", it / ours))
        };
        print!("  {name}: {ours:.2} ms, {}", ratio(theirs, peer_name));
        match name {
            "sprites" | "rects" | "circles" => {
                print!(", {}", ratio(peer("xvfb-run", &["-a", "love", "love", name]), "LÖVE"))
            }
            "swarm" | "movers" => {
                let larger = (0..3).map(|_| milliseconds("frames.lua", name, 10)).fold(f64::MAX, f64::min);
                print!("; ten times as many take {:.1} times as long", larger / ours)
            }
            "pile" => print!(", {}", ratio((0..5).map(|_| box2d::pile(WARM_UP, FRAMES)).reduce(f64::min), "Box2D")),
            _ => {}
        }
        println!();
    }
    for name in ["ripple", "plasma"] {
        let ours = (0..5).map(|_| milliseconds("frames.lua", name, 1)).fold(f64::MAX, f64::min);
        match peer("xvfb-run", &["-a", "love", "love", name]) {
            Some(theirs) => println!("  {name}: {ours:.2} ms, LÖVE {theirs:.2} ms ({:.1}x)", theirs / ours),
            None => println!("  {name}: {ours:.2} ms, LÖVE is not installed"),
        }
    }
}

pub fn maps() {
    let [mut small, mut large] = [50, 1000].map(|side| scene("frames.lua", "map", side));
    let [small, large] = race(30, [&mut || play(&mut small, 10), &mut || play(&mut large, 10)]);
    println!("  a 1,000 by 1,000 map: {:.2} ms, {:.2} times as long as a 50 by 50 one", large * 100.0, large / small);
}

pub fn flows() {
    let [mut follow, mut moves] = ["follow", "move"].map(|name| scene("crowd.lua", name, 1));
    let [follow, moves] = race(60, [&mut || play(&mut follow, 1), &mut || play(&mut moves, 1)]);
    println!("  5,000 bodies follow a flow in {:.2} ms, {:.2} of the time to move them", follow * 1e3, follow / moves);
}

pub fn effects() {
    let names = "blur wide_blur bloom wide_bloom vignette scanlines pixelate fringe grade palette large_palette glows";
    for name in names.split(' ') {
        let [mut effect, mut blends, mut bare] = [name, "blends", "bare"].map(|name| scene("effects.lua", name, 1));
        let [effect, blends, bare] =
            race(60, [&mut || play(&mut effect, 1), &mut || play(&mut blends, 1), &mut || play(&mut bare, 1)]);
        let effect = effect - bare;
        let blends = blends - bare;
        println!("  {name}: {:.2} ms, as long as {:.1} blends of the screen", effect * 1e3, 20.0 * effect / blends);
    }
}

//! What checkpoints spare a game, counted in the frames that are simulated again.

use std::path::Path;

use super::*;
use crate::{
    core::{storage::Permissions, util::limits::Limits},
    desktop::Desktop,
    script::Purpose,
};

fn start(source: &str, limits: Limits, trust: bool) -> Game {
    let permissions = Permissions { trust, ..Permissions::default() };
    let mut launch = Launch::of_source(&Desktop, source.as_bytes(), Path::new("."), limits, &permissions);
    launch.settings.purpose = Purpose::Test;
    Game::ready(launch).unwrap()
}

fn play(game: &mut Game, frames: usize) {
    for _ in 0..frames {
        game.step(&Input::default()).unwrap();
    }
}

fn edit(game: &mut Game, source: &str) {
    game.reload(&[(game.settings().main.clone(), Some(source.as_bytes().into()))].into(), &mut |_, _| true).unwrap();
}

/// Returns how many frames that took.
fn rewind(game: &mut Game, frames: u64) -> u64 {
    let mut count = 0;
    let mut progress = |_, _| {
        count += 1;
        true
    };
    game.rewind_to(game.steps() - frames, &mut progress).unwrap();
    count
}

fn get(game: &mut Game, line: &str) -> String {
    String::from_utf8(game.run_line(line.as_bytes()).unwrap()).unwrap()
}

#[test]
fn a_rewind_starts_from_a_checkpoint_even_across_a_restart_but_not_with_trust() {
    let source = "n = 0 function update() n = n + 1 if carom.frame() == 20 then carom.restart() end end";
    for (trust, simulated) in [(false, 5 + 6), (true, 15 + 30)] {
        let mut game = start(source, Limits::default(), trust);
        play(&mut game, 10);
        edit(&mut game, &format!("{source} "));
        play(&mut game, 20);
        assert_eq!((rewind(&mut game, 15), get(&mut game, "n").as_str()), (simulated, "15"));
    }
}

#[test]
fn a_hang_that_a_test_went_on_from_is_not_waited_for_again() {
    // The loop counts the tenths of a second that it is given.
    let hang = "local clock = carom.clock local began = clock() while true do tenths = (clock() - began) * 10 end";
    let source = format!("n = 0 function update() n = n + 1 if n == 5 then {hang} end end");
    for trust in [false, true] {
        let mut game = start(&source, Limits { max_seconds: 1.5, ..Limits::default() }, trust);
        play(&mut game, 4);
        assert!(game.step(&Input::default()).unwrap_err().is_hang());
        let mut tenths = vec![get(&mut game, "tenths")];
        game.eval(&Eval { code: Vec::new(), argument: Vec::new(), resumes: true }).unwrap();
        play(&mut game, 5);
        game.replay_range(8..=8, FrameOptions::default(), &mut |_, _| true, &mut |simulation| {
            tenths.push(String::from_utf8(simulation.script.run_line(b"tenths").unwrap()).unwrap());
        })
        .unwrap();
        let [then, again] = [0, 1].map(|index| tenths[index].parse::<f64>().unwrap());
        assert!(if trust { again < then } else { again == then }, "{tenths:?}");
    }
}

#[test]
fn checkpoints_stay_within_the_memory_limit() {
    let source = "local big = {} function init() for i = 1, 5e5 do big[i] = i end end function update() end";
    let mut game = start(source, Limits { max_memory: 64, ..Limits::default() }, false);
    for _ in 0..20 {
        play(&mut game, 1);
        game.add_checkpoint(CheckpointReason::Due);
    }
    let bytes: usize = game.checkpoints.as_ref().unwrap().sizes(64 << 20).iter().sum();
    assert!((40 << 20..=64 << 20).contains(&bytes), "{bytes}");
    rewind(&mut game, 15);
    assert_eq!(get(&mut game, "carom.frame(), #big"), "5\t500000");
}

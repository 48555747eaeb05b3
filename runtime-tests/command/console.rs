//! The console through a pipe, with no window.

use std::{fs::File, process::Stdio};

use crate::support::{CAROM, Folder, Ran};

fn console(source: &str, lines: &str, flags: &str) -> (Ran, Folder) {
    let folder = Folder::with(&[("game.lua", source), ("lines", lines)]);
    let mut command = folder.command(CAROM, &format!("game.lua --headless --console {flags}"));
    (command.stdin(Stdio::from(File::open(folder.path("lines")).unwrap())).output().unwrap().into(), folder)
}

#[test]
fn expressions_print_statements_run_and_both_are_recorded() {
    let source = "local hero = { x = 0 } function update() hero.x = hero.x + 1 end";
    let lines = "\u{feff}hero\r\n\r\nhero.x = 'é'\r\nhero.x, nil, vec2(1, 2)\nprint 'said'";
    let (ran, folder) = console(source, lines, "--frames 3 --record a.rec");
    assert_eq!(ran.succeeds(), "{ x = 3 }\n\"é\"\tnil\tvec2(1, 2)\nsaid\n");
    assert_eq!(folder.carom("game.lua --headless --replay a.rec --verify").ends_with(0, "holds code").out, "said\n");
}

#[test]
fn it_answers_during_an_error_and_outlives_its_own() {
    let source = "local n = 0 function update() n = n + 1 assert(n < 4, 'four') end";
    let (ran, _) = console(source, "n +\nnothing.x\nwhile true do end\nn", "--max-seconds 0.2");
    let ran = ran.ends_with(1, "four").ends_with(1, "[console]:1: attempt to index global 'nothing'");
    assert_eq!(ran.ends_with(1, "stopped after 0.2 seconds").out, "4\n");
}

#[test]
fn a_script_that_reads_standard_input_keeps_it() {
    let (ran, _) = console("print(io.read())", "1 + 1\n2 + 2", "--trust");
    assert_eq!(ran.ends_with(0, "the script reads standard input").out, "1 + 1\n");
}

#[test]
fn why_when_and_tasks_look_at_the_past_the_future_and_the_timers() {
    let game = "local hero = { hp = 9, x = 0 }
        carom.run(function() carom.wait(60) end)
        carom.tween(hero, { x = 1 }, 0.01)
        function update()
          if carom.frame() % 300 == 10 then hero.hp = hero.hp - 1 end
        end";
    let lines = ":why hero.hp\n:why hero.x\n:when hero.hp < 6\n:tasks\nhero.hp = 0\n:why hero.hp\n:why 1 +\n:what\n";
    let (ran, _) = console(game, lines, "--frames 400");
    let expected = "frame 311, game.lua:5: 8 -> 7\nframe 11, game.lua:5: 9 -> 8\nframe 0, game.lua:1: nil -> 9\n\
        frame 1, a tween, a reload or the console: 0 -> 1\nframe 0, game.lua:1: nil -> 0\n\
        hero.hp < 6 is true after frame 911\ntask at game.lua:2: 44.82 s left\n\
        frame 911, a tween, a reload or the console: 5 -> 0\nframe 911, game.lua:5: 6 -> 5\n";
    assert!(ran.out.starts_with(expected), "{}", ran.out);
    assert!(ran.err.contains("`1 +` cannot be worked out") && ran.err.contains("the commands are"), "{}", ran.err);
}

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

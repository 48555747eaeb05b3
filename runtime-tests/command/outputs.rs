//! `--screenshot`, `--gif`, `--record` and `--map` overwrite nothing by accident.

use crate::support::Folder;

const OUTPUTS: &str = "--screenshot a.png --gif a.gif --record a.rec";

#[test]
fn a_file_that_the_game_reads_or_in_another_format_is_refused() {
    let source = "gfx.image('he' .. 'ro.png') x, y = 0, 0
        function update()
          if carom.frame() == 1 then gfx.image('la' .. 'te.png') gfx.image('fl' .. 'ag.gif') end
          if carom.frame() == 1e9 then gfx.image 'boss.png' end
        end";
    let folder = Folder::with(&[("game.lua", source), ("level.json", "{}"), ("notes.txt", "n"), ("text.png", "t")]);
    for name in ["hero.png", "late.png", "boss.png"] {
        folder.copy("scripts/platformer/tiles.png", name);
    }
    folder.copy("runtime-tests/fixtures/images/flag.gif", "flag.gif");
    let cases = "--screenshot hero.png,--screenshot ./late.png,--screenshot boss.png,--gif flag.gif,--record level.json,\
        --gif notes.txt,--screenshot text.png,--record game.lua,--gif hero.png";
    for flag in cases.split(',') {
        let name = flag.split(' ').nth(1).unwrap();
        let before = folder.read(name);
        folder.carom(&format!("game.lua --headless --frames 3 {flag}")).ends_with(2, "would be overwritten");
        if flag.starts_with("--screenshot") {
            let explore = format!("explore game.lua --frames 50 --track x,y --map {name}");
            folder.carom(&explore).ends_with(2, "would be overwritten");
        }
        assert!(folder.read(name) == before, "{flag}");
    }
    folder.carom("game.lua --headless --gif same --record same").ends_with(2, "would be overwritten");
}

#[test]
fn a_run_that_fails_to_start_leaves_the_old_output_and_one_that_starts_replaces_it() {
    let folder = Folder::with(&[("game.lua", "function draw() gfx.clear 'red' end")]);
    let contents = || ["a.png", "a.gif", "a.rec"].map(|name| folder.read(name));
    folder.carom(&format!("game.lua --headless --frames 3 {OUTPUTS}")).succeeds();
    let old = contents();
    for source in ["syntax error", "function init() error 'no' end function draw() end"] {
        folder.write("game.lua", source);
        folder.carom(&format!("game.lua --headless --frames 3 {OUTPUTS}")).ends_with(1, "game.lua:1:");
        assert!(contents() == old);
    }
    folder.write("game.lua", "function draw() gfx.clear 'blue' end");
    if cfg!(target_os = "linux") {
        folder.carom(&format!("game.lua {OUTPUTS}")).ends_with(2, "there is no display");
        assert!(contents() == old);
    }
    folder.carom(&format!("game.lua --headless --frames 3 {OUTPUTS}")).succeeds();
    assert!(contents().iter().zip(&old).all(|(new, old)| new != old));
}

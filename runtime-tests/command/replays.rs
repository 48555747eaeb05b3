//! `--record` and `--replay`.

use crate::support::{CAROM, Folder, wait_until};

const GAME: &str = "local runs, x = carom.load('runs', 0) + 1, 0 carom.save('runs', runs)
    function update() x = x + rng.float() if carom.frame() == 99 then print(runs, x, os.time()) end end
    function draw() gfx.rect(x, runs, 5, 5) end";

fn recorded() -> (Folder, String) {
    let folder = Folder::with(&[("game.lua", GAME)]);
    folder.carom("game.lua --headless --frames 1 --save-dir saves").succeeds();
    let printed =
        folder.carom("game.lua --headless --frames 100 --seed 9 --save-dir saves --record play.rec").succeeds();
    (folder, printed)
}

#[test]
fn a_replay_has_the_seed_and_the_loads_and_leaves_the_saves_alone() {
    let (folder, printed) = recorded();
    let save = folder.read("saves/runs.save");
    assert_eq!(folder.carom("game.lua --headless --replay play.rec --save-dir saves").succeeds(), printed);
    assert!(printed.starts_with("2\t") && folder.read("saves/runs.save") == save);
}

#[test]
fn a_changed_game_still_plays_and_its_first_different_frame_is_told() {
    let (folder, printed) = recorded();
    folder.edit("game.lua", "5, 5)", "5, carom.frame() < 41 and 5 or 6) carom.clock()");
    let ran =
        folder.carom("game.lua --headless --replay play.rec").ends_with(0, "at frame 42\ngame.lua:3: carom.clock");
    assert_eq!(ran.out, printed);
}

#[test]
fn a_recording_that_is_not_whole_is_played_in_part_or_refused() {
    let (folder, _) = recorded();
    let whole = folder.read("play.rec");
    let replay =
        |bytes: &[u8]| (folder.write("other.rec", bytes), folder.carom("game.lua --headless --replay other.rec")).1;
    replay(&whole[..whole.len() - 32]).ends_with(0, "its first 89 frames");
    replay(&whole[..12]).ends_with(2, "header");
    replay(b"PK\x03\x04 something else entirely").ends_with(2, "not a Carom recording");
    replay(&[&whole[..8], &[200], &whole[9..]].concat()).ends_with(2, "newer version");
}

#[test]
fn a_recording_outlives_a_kill() {
    let folder =
        Folder::with(&[("game.lua", "function update() print(carom.frame()) while carom.frame() == 50 do end end")]);
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let mut child = folder.command(CAROM, "game.lua --headless --record play.rec").stdout(log).spawn().unwrap();
    wait_until("frame 50", || folder.text("log").ends_with("\n50\n"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(folder.carom("game.lua --headless --replay play.rec").ends_with(0, "cut short").out.ends_with("\n49\n"));
}

#[test]
fn verify_fails_a_replay_that_differs_or_ends_early() {
    let folder = Folder::with(&[("game.lua", GAME)]);
    folder.carom("game.lua --headless --frames 20 --record a.rec").succeeds();
    folder.carom("game.lua --headless --replay a.rec --verify").succeeds();
    folder.carom("game.lua --headless --verify").ends_with(2, "--replay");
    for (edit, frame) in
        [("if carom.frame() == 4 then x = 50 end", 5), ("if carom.frame() == 7 then carom.quit() end", 9)]
    {
        folder.write("game.lua", GAME.replace("function update()", &format!("function update() {edit}")));
        let message = format!("first differs from the recording at frame {frame}");
        folder.carom("game.lua --headless --replay a.rec").ends_with(0, &message);
        folder.carom("game.lua --headless --replay a.rec --verify").ends_with(1, &message);
    }
}

#[test]
fn a_replay_that_gets_past_a_timeout_says_that_the_recording_stopped_there() {
    let folder = Folder::with(&[("game.lua", "function update() while carom.frame() == 2 do end end")]);
    folder.carom("game.lua --headless --record play.rec --max-seconds 0.2").ends_with(1, "game.lua:1");
    folder.edit("game.lua", "== 2", "< 0");
    folder.carom("game.lua --headless --replay play.rec").ends_with(0, "at frame 3; the recorded game stopped there");
}

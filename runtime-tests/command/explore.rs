//! `carom explore`, and the files that it writes.

use crate::support::{Folder, Ran};

fn with_planted(name: &str) -> Folder {
    let folder = Folder::with(&[]);
    folder.copy(&format!("runtime-tests/fixtures/planted/{name}.lua"), "game.lua");
    folder
}

fn explore(folder: &Folder, flags: &str, status: i32) -> Ran {
    let ran = folder.carom(&format!("explore game.lua {flags}")).ends_with(status, "");
    assert_eq!(ran.err, "");
    ran
}

#[test]
fn an_error_becomes_a_short_test_that_fails_until_it_is_fixed_and_a_recording() {
    let folder = with_planted("chord");
    let report = explore(&folder, "--out a/b", 1).out;
    assert!(report.contains("game.lua:5: the shield") && report.contains("carom game.lua --replay a/b/found.rec"));
    let test = folder.text("a/b/found_test.lua");
    assert!(test.contains(r#"sim.load("../../game.lua", { seed = 0 })"#) && test.lines().count() <= 10, "{test}");
    assert!(folder.carom("test a").ends_with(1, "").out.contains("game.lua:5: the shield"));
    folder.carom("game.lua --headless --replay a/b/found.rec").ends_with(1, "game.lua:5: the shield");

    explore(&folder, "--out a/b", 1);
    assert_eq!((folder.text("a/b/found_test.lua"), folder.text("a/b/found-2_test.lua")), (test.clone(), test));
    folder.edit("game.lua", "error(\"the shield is in the way\")", "");
    folder.carom("test a").succeeds();
    assert!(explore(&folder, "--frames 3000", 0).out.contains("nothing was found in 3000 frames"));
}

#[test]
fn no_input_of_a_false_check_can_be_dropped_and_the_game_neither_prints_nor_saves() {
    let folder = with_planted("shop");
    let report = explore(&folder, r#"--check purse["coins"]>=0"#, 1).out;
    assert!(!report.contains("never seen") && !folder.path("home").exists());
    let test = folder.text("found_test.lua");
    let fails_by_the_check = |test: &str| {
        folder.write("trial.lua", test);
        folder.carom("test trial.lua").out.contains("truthy")
    };
    assert!(fails_by_the_check(&test), "{test}");
    let lines: Vec<&str> = test.lines().collect();
    for index in (0..lines.len()).filter(|&index| ["tap", "press", "mouse("].iter().any(|it| lines[index].contains(it)))
    {
        let stand_in = if lines[index].contains("tap") { "game:step()" } else { "" };
        assert!(
            !fails_by_the_check(&[&lines[..index], &[stand_in], &lines[index + 1..]].concat().join("\n")),
            "{test}"
        );
    }
}

#[test]
fn a_goal_gives_a_test_that_passes_and_the_same_one_with_trust() {
    let folder = with_planted("maze");
    for out in ["plain", "trusted --trust"] {
        explore(&folder, &format!("--track column,row --goal column>9 --out {out}"), 0);
    }
    assert_eq!(folder.text("plain/found_test.lua"), folder.text("trusted/found_test.lua"));
    folder.carom("test plain").succeeds();
    folder.carom("game.lua --headless --replay plain/found.rec --verify").succeeds();
    assert!(explore(&folder, "--goal is_out --frames 500", 1).out.contains("was not reached"));
}

#[test]
fn a_hang_is_an_error_and_a_game_that_cannot_be_played_ends_the_search() {
    let hangs = "function update() if input.down 'a' and input.down 'b' then\nwhile true do end end end";
    for (source, status, text) in [
        (hangs, 1, "game.lua:2: stopped after 0.3 seconds"),
        ("error 'at once'", 1, "It takes 0 frames"),
        ("carom.quit() function update() end", 0, "nothing was found in 0 frames"),
        ("function update() carom.quit() end", 0, "nothing was found in 2000 frames"),
    ] {
        let report = explore(&Folder::with(&[("game.lua", source)]), "--max-seconds 0.3 --frames 2000", status).out;
        assert!(report.contains(text), "{report}");
    }
}

#[test]
fn what_does_not_happen_again_is_not_written() {
    // The clock is read once for each VM, and only the first VM starts before the deadline. On a slow machine even that
    // one is late, so that nothing is found, and the deadline is moved.
    let folder = Folder::with(&[]);
    let explore_until = |deadline: u32| {
        let source = format!(
            "local began = carom.clock()
            function update() while carom.clock() <= {deadline} do end assert(began > {deadline}) end"
        );
        folder.write("game.lua", source);
        folder.carom("explore game.lua --frames 100 --max-seconds 60")
    };
    let found = [1, 4, 16].into_iter().map(explore_until).find(|ran| ran.status != Some(0));
    let report = found.expect("the first VM fails").ends_with(1, "").out;
    assert!(
        report.contains("seen once") && report.contains("carom.clock") && !folder.path("found.rec").exists(),
        "{report}"
    );
}

#[test]
fn a_map_joins_the_screens_of_a_level() {
    let folder = Folder::with(&[]);
    folder.copy("scripts/platformer", "game");
    folder.carom("explore game --track hero --frames 40000 --map map.png").succeeds();
    let map = image::load_from_memory(&folder.read("map.png")).unwrap().to_rgb8();
    let is_visited = |[red, green, _]: [u8; 3]| red > 140 && green < 110;
    let visited = map.enumerate_pixels().filter(|(x, _, pixel)| *x > 320 && is_visited(pixel.0));
    assert!(visited.count() > 100);
    folder.carom("explore game --track hero --map game/main.lua").ends_with(2, ".png");
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_keeps_what_was_found() {
    use crate::support::{CAROM, Process, wait_until};
    // Each try after the first leaves a sign that shrinking has begun, and is slow.
    let source = "function update()
          if carom.frame() == 0 and os.execute 'test -e seen && touch shrinking' then
            local began = carom.clock() repeat until carom.clock() > began + 0.5
          end
          if carom.frame() == 300 then os.execute 'touch seen' error 'found' end
        end";
    let folder = Folder::with(&[("game.lua", source)]);
    let out = std::fs::File::create(folder.path("out")).unwrap();
    let mut bot = Process(folder.command(CAROM, "explore game.lua --trust").stdout(out).spawn().unwrap());
    wait_until("shrinking", || folder.path("shrinking").exists());
    // The signal is ignored for as long as `os.execute` runs.
    std::thread::sleep(std::time::Duration::from_millis(100));
    folder.command("kill", &format!("-INT {}", bot.0.id())).status().unwrap();
    assert_eq!(bot.0.wait().unwrap().code(), Some(1));
    assert!(folder.text("out").contains("fewer may do") && folder.path("found_test.lua").exists());
}

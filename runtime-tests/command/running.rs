//! `carom run`, headless.

use crate::support::{CAROM, Folder, Ran, in_repository, run, wait_until};

#[test]
fn a_file_without_update_or_draw_runs_once_and_needs_no_display() {
    let folder = Folder::with(&[(
        "my/main.lua",
        "print(require 'a.b', (carom.read_file 'note')) function init() print 'init' end",
    )]);
    folder.write("my/a/b.lua", "return 7");
    folder.write("my/note", "\u{feff}hi");
    assert_eq!(folder.carom("run my").succeeds(), "7\thi\ninit\n");
}

#[test]
fn the_exit_status_tells_what_happened() {
    assert_eq!(run("function update() print(carom.frame()) end", "--frames 2").succeeds(), "0\n1\n");
    assert_eq!(
        run("function update() carom.quit(7) end function draw() print 'drawn' end", "").ends_with(7, "").out,
        "drawn\n"
    );
    assert_eq!(run("pcall(os.exit, 3) print 'late'", "").ends_with(3, "").out, "");
    let folder = Folder::with(&[("game.lua", "function draw() end")]);
    folder.carom("gmae.lua").ends_with(2, "cannot read gmae.lua: no such file; did you mean \"game.lua\"?");
    folder.carom("game.lua --frames many").ends_with(2, "--frames");
    folder.carom("game.lua --headless --screenshot game.lua").ends_with(2, "would be overwritten");
    #[cfg(target_os = "linux")]
    folder.carom("game.lua").ends_with(2, "there is no display; --headless");
}

#[test]
fn an_error_has_its_file_its_line_and_the_scripts_own_stack() {
    let folder = Folder::with(&[("g/main.lua", "local lib = require 'lib'\nfunction update()\n  lib.move()\nend")]);
    folder.write("g/lib.lua", "return { move = function()\n  collide.move({ x = 0 / 0, y = 0 }, 1, 1, {})\nend }");
    let expected = "g/lib.lua:2: collide.move: argument 1 has x = nan\n    g/lib.lua:2: in function 'move'\n    g/main.lua:3: in function 'update'\n";
    assert_eq!(folder.carom("g --headless").ends_with(1, "").err.replace('\\', "/"), expected);
}

#[test]
fn the_seed_is_zero_unless_given() {
    assert_eq!(run("print(rng.float())", "").succeeds(), "0.74138372391462\n");
    assert_eq!(run("print(rng.float())", "--seed -1").succeeds(), "0.56250990997069\n");
    assert_eq!(run("print(rng.float())", "--seed dungeon").succeeds(), "0.37779723480344\n");
}

#[test]
fn screenshots_and_gifs_hold_the_frames() {
    let folder = Folder::with(&[(
        "game.lua",
        "carom.config { width = 40, height = 2 } function draw() gfx.pixel(carom.frame(), 1, 'red') end",
    )]);
    folder.carom("game.lua --headless --frames 30 --scale 2 --screenshot out/last.png --gif all.gif").succeeds();
    let picture = image::load_from_memory(&folder.read("out/last.png")).unwrap().to_rgb8();
    assert_eq!(
        (picture.dimensions(), picture.get_pixel(59, 3).0, picture.get_pixel(57, 3).0),
        ((80, 4), [255, 0, 0], [0; 3])
    );
    let decoder = gif::Decoder::new(std::io::Cursor::new(folder.read("all.gif"))).unwrap();
    let delays: Vec<u16> = decoder.into_iter().map(|frame| frame.unwrap().delay).collect();
    assert_eq!((delays.len(), delays.iter().sum::<u16>()), (15, 50));
}

#[test]
fn a_game_is_the_same_in_every_process_at_every_simd_level_with_or_without_the_jit() {
    let source = std::fs::read_to_string(in_repository("scripts/asteroids.lua")).unwrap();
    let folder = Folder::with(&[("game.lua", &source), ("cold.lua", &format!("jit.off() jit.flush() {source}"))]);
    folder.carom("game.lua --headless --frames 900 --seed 4 --record play.rec").succeeds();
    for (file, level) in [("game.lua", "portable"), ("game.lua", "avx2"), ("cold.lua", "avx512")] {
        let mut command = folder.command(CAROM, &format!("{file} --headless --trust --replay play.rec"));
        assert_eq!(Ran::from(command.env("CAROM_SIMD", level).output().unwrap()).succeeds(), "");
    }
}

#[test]
fn many_layouts_and_call_sites_never_flush_the_trace_cache() {
    let scene = std::fs::read_to_string(in_repository("examples/benchmarks/calls.lua")).unwrap();
    let watch = "local SCENE = 'mixed' jit.attach(function(what) if what == 'flush' then print(what) end end, 'trace')";
    assert_eq!(run(&format!("{watch} {scene}"), "--trust --frames 20").succeeds(), "");
}

#[test]
fn a_flush_shows_a_line_that_is_not_finished() {
    let folder = Folder::with(&[("game.lua", "io.write 'name? ' io.stdout:flush() while true do end")]);
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let mut child = folder.command(CAROM, "game.lua --max-seconds 40").stdout(log).spawn().unwrap();
    wait_until("the prompt", || folder.text("log") == "name? ");
    child.kill().unwrap();
    child.wait().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn an_error_that_cannot_be_shown_still_gives_its_status() {
    let folder = Folder::with(&[("game.lua", "error 'no'")]);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    assert_eq!(folder.command(CAROM, "game.lua --headless").stderr(full).status().unwrap().code(), Some(1));
}

//! `carom new` and `carom pack`.

use crate::support::{Folder, Ran};

#[test]
fn a_new_project_runs_passes_its_tests_and_is_never_overwritten() {
    let folder = Folder::with(&[]);
    folder.carom("new jam").succeeds();
    folder.carom("jam --headless --frames 60").succeeds();
    assert!(folder.carom("test jam").succeeds().ends_with("2 passed, 0 failed\n"));
    assert!(folder.text("jam/.carom/api.lua").contains("function collide.move(shape, dx, dy, target, response) end"));
    folder.carom("jam/.carom/api.lua").succeeds();
    folder.write("old/main.lua", "mine");
    folder.carom("new old").ends_with(2, "already exists");
    assert_eq!((folder.text("old/main.lua").as_str(), folder.path("old").read_dir().unwrap().count()), ("mine", 1));
}

#[test]
fn a_packed_game_runs_with_its_sources_gone() {
    let folder = Folder::with(&[("common.lua", "return 'outside'"), ("game/later.txt", "later")]);
    folder.copy("scripts/platformer", "game");
    folder.edit("game/main.lua", "function draw()", "print(require '../common')\nfunction draw() if carom.frame() == 9 then print((carom.read_file 'later.txt')) end");
    folder.carom("game --headless --frames 30 --screenshot before.png").succeeds();
    folder.carom("pack game -o out/play.exe").succeeds();
    folder.carom("pack game -o common.lua").ends_with(2, "would be overwritten");
    std::fs::remove_dir_all(folder.path("game"))
        .and_then(|()| std::fs::remove_file(folder.path("common.lua")))
        .unwrap();
    let mut command = folder.command(folder.path("out/play.exe"), "--headless --frames 30 --screenshot after.png");
    assert_eq!(Ran::from(command.output().unwrap()).succeeds(), "outside\nlater\n");
    assert_eq!(folder.read("before.png"), folder.read("after.png"));
}

#[test]
fn a_broken_game_is_not_packed() {
    let folder = Folder::with(&[("game.lua", "gfx.image 'missing.png'")]);
    folder.carom("pack game.lua -o play.exe").ends_with(1, "game.lua:1: gfx.image: cannot read \"missing.png\"");
    assert!(!folder.path("play.exe").exists());
}

#[test]
fn an_ignore_file_leaves_files_out_unless_the_game_needs_them() {
    let folder = Folder::with(&[
        ("g/main.lua", "pcall(require, 'cheats') require 'lib'"),
        ("g/.caromignore", "\u{feff}*.psd\r\n# Notes\r\n!keep.psd\r\n/raw/\r\ncheats.lua\r\n"),
        ("g/cheats.lua", ""),
        ("g/lib.lua", "--"),
        ("g/art/hero.psd", "1"),
        ("g/art/keep.psd", "123"),
        ("g/art/raw/a.txt", "1"),
        ("g/raw/keep.psd", "1"),
    ]);
    let listed = folder.carom("pack g --list").succeeds();
    let expected = "3 art/keep.psd 1 art/raw/a.txt 2 lib.lua 38 main.lua 44 bytes in 4 files";
    assert_eq!(listed.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    folder.write("g/.caromignore", "lib.lua");
    folder.carom("pack g -o play.exe").ends_with(1, "does not start without what .caromignore leaves out: lib.lua");
    assert!(!folder.path("play.exe").exists());
    folder.write("g/.caromignore", "a\n[z-a]");
    folder.carom("pack g --list").ends_with(2, ".caromignore:2: ");
}

//! Saved data follows a game's id, and what earlier releases kept under its title is still found.

use crate::support::{Folder, Ran};

const COUNTER: &str = "carom.save('runs', carom.load('runs', 0) + 1) print(carom.load('runs'))";

#[test]
fn games_with_one_title_keep_their_own_data_through_a_new_title_and_a_move() {
    let folder = Folder::with(&[("alpha/src/main.lua", COUNTER), ("beta/src/main.lua", COUNTER)]);
    for game in ["alpha/src", "beta/src"] {
        assert_eq!(folder.carom(game).ends_with(0, "commit it").out, "1\n");
    }
    assert_eq!(folder.text("alpha/src/main.id").len(), 33);
    std::fs::rename(folder.path("alpha"), folder.path("moved")).unwrap();
    folder.write("moved/src/main.lua", format!("carom.config {{ title = 'New' }} {COUNTER}"));
    assert_eq!(folder.carom("moved/src").succeeds(), "2\n");
}

#[test]
fn only_a_save_to_the_default_folder_or_a_pack_writes_an_id() {
    let folder = Folder::with(&[("snake.lua", COUNTER), ("reader.lua", "carom.load 'runs' io.open 'notes'")]);
    for command in ["snake.lua --headless", "snake.lua --save-dir here", "reader.lua", "pack snake.lua --list"] {
        folder.carom(command).succeeds();
    }
    assert!(["snake.id", "reader.id", "home"].iter().all(|name| !folder.path(name).exists()));
    folder.carom("pack snake.lua -o play").ends_with(0, "snake.id");
    assert_eq!(folder.carom("snake.lua").succeeds(), "1\n");
    let packed = folder.path(&format!("play{}", std::env::consts::EXE_SUFFIX));
    assert_eq!(Ran::from(folder.command(packed, "").output().unwrap()).succeeds(), "2\n");
}

#[test]
fn an_id_works_as_editors_save_it_and_a_damaged_one_is_an_error() {
    let folder = Folder::with(&[("game.lua", COUNTER)]);
    let ids: [&[u8]; 3] = [b"ab-1", b"\xef\xbb\xbfAB-1 \r\n\r\n", b"\xff\xfea\0b\0-\x001\0\n\0"];
    for (id, expected) in ids.into_iter().zip(["1\n", "2\n", "3\n"]) {
        folder.write("game.id", id);
        assert_eq!(folder.carom("game.lua").succeeds(), expected);
    }
    for id in ["", "../other", "<<<<<<< HEAD\nab\n=======\ncd\n"] {
        folder.write("game.id", id);
        folder.carom("game.lua").ends_with(2, "cannot read game.id: it must hold the game's id");
    }
}

#[cfg(unix)]
#[test]
fn a_game_in_a_read_only_folder_goes_by_its_path_and_keeps_its_data_when_it_gets_an_id() {
    let folder = Folder::with(&[("a/main.lua", COUNTER), ("b/main.lua", COUNTER)]);
    let set_mode = |mode| {
        for game in ["a", "b"] {
            std::fs::set_permissions(folder.path(game), std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
        }
    };
    set_mode(0o555);
    assert_eq!(["a", "a", "b"].map(|game| folder.carom(game).succeeds()).concat(), "1\n2\n1\n");
    set_mode(0o755);
    assert_eq!(folder.carom("a").ends_with(0, "main.id").out, "3\n");
}

#[test]
fn data_from_under_a_title_is_copied_once_wherever_the_title_is_set() {
    let title = "carom.config { title = 'Cave ' .. 'Story' }";
    let play = "print(carom.load('Best score'), (carom.load('note') or {}).text, (carom.read_file 'logs/a.txt'))
        carom.save('Best score', nil) io.open('logs/a.txt', 'a'):write 'new'";
    for source in [
        format!("{title} {play}"),
        format!("{play} function init() {title} end"),
        format!("function init() {play} {title} end"),
    ] {
        let folder = Folder::with(&[("game.lua", &source), ("game.id", "id")]);
        folder.copy("runtime-tests/fixtures/formats/saves-by-title", "home/carom");
        let old = folder.path("home/carom").read_dir().unwrap().next().unwrap().unwrap().file_name();
        let old = format!("home/carom/{}", old.display());
        folder.copy("runtime-tests/fixtures/formats/version-1.save", &format!("{old}/note.save"));
        let run = || folder.carom("game.lua").succeeds();
        assert_eq!(run(), "41\tfrom a save\told\n\n");
        assert_eq!(run(), "nil\tfrom a save\told\nnew\n");
        assert_eq!(folder.text(&format!("{old}/logs/a.txt")), "old\n");
    }
}

#[test]
fn a_game_that_sets_its_title_first_gets_nothing_from_under_its_file_s_name() {
    let source = "carom.config { title = 'Mine' } print(carom.load 'note')";
    let folder = Folder::with(&[("game.lua", source), ("note.lua", "print(carom.load('note').text)")]);
    folder.copy("runtime-tests/fixtures/formats/version-1.save", "home/carom/game/note.save");
    folder.copy("runtime-tests/fixtures/formats/version-1.save", "home/carom/note/note.save");
    assert_eq!(["game.lua", "note.lua"].map(|game| folder.carom(game).succeeds()).concat(), "nil\nfrom a save\n");
}

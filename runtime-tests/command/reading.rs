//! A game reads only its project, and cannot steer the terminal through Carom's messages.

use crate::support::{CAROM, Folder, Ran};

/// Prints, for each path, its text or `-`.
fn reader(paths: &str) -> String {
    format!("for path in ([[{paths}]]):gmatch '%S+' do io.write(carom.read_file(path) or '-') end")
}

#[test]
fn a_game_reads_its_folder_or_its_repository_but_no_hidden_file() {
    let game = reader("a ../b ../../c .env sub/.git/config");
    let folder = Folder::with(&[
        ("repo/g/main.lua", &game),
        ("repo/g/a", "a"),
        ("repo/b", "b"),
        ("c", "c"),
        ("repo/g/.env", "e"),
        ("repo/g/sub/.git/config", "f"),
    ]);
    assert_eq!(folder.carom("repo/g").succeeds(), "a----");
    folder.write("repo/.git/HEAD", "");
    assert_eq!(folder.carom("repo/g").succeeds(), "ab---");
    assert_eq!(folder.carom("repo/g --allow c --allow repo/g/.env").succeeds(), "abce-");
    assert_eq!(folder.carom("repo/g --allow .").succeeds(), "abc--");
    assert_eq!(folder.carom("repo/g --trust").succeeds(), "abcef");
    folder.carom("repo/g --allow nothing").ends_with(2, "--allow");
}

#[test]
fn a_repository_of_the_home_folder_is_no_project() {
    let game = reader("../notes");
    let folder = Folder::with(&[("home/g/main.lua", &game), ("home/notes", "n"), ("home/.git/HEAD", "")]);
    assert_eq!(folder.carom("home/g").succeeds(), "-");
}

#[cfg(unix)]
#[test]
fn a_link_is_judged_by_where_it_leads() {
    let game = reader("inner outer up/secret hidden");
    let folder = Folder::with(&[("g/main.lua", &game), ("g/a", "a"), ("secret", "s"), ("g/.env", "e")]);
    for (link, target) in [("g/inner", "a"), ("g/outer", "../secret"), ("g/up", ".."), ("g/hidden", ".env")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    assert_eq!(folder.carom("g").succeeds(), "a---");
}

#[test]
fn every_way_to_read_names_the_flag_whether_or_not_the_file_exists() {
    let folder = Folder::with(&[("secret.lua", "")]);
    for call in ["assert(io.open(P))", "io.lines(P)", "dofile(P)", "require(P)", "gfx.image(P)", "carom.tilemap(P)"] {
        for path in ["../secret.lua", "../secrez.lua"] {
            folder.write("g/main.lua", format!("local P = '{path}' {call}"));
            let ran =
                folder.carom("g").ends_with(1, "outside the game's project; to let the game read it, add --allow");
            assert!(!ran.err.contains("did you mean"), "{ran:?}");
        }
    }
}

#[test]
fn a_suite_also_reads_below_the_current_folder_and_loads_no_game_beyond() {
    let folder = Folder::with(&[("p/data", "d"), ("p/g/main.lua", ""), ("other/main.lua", "")]);
    folder.write("p/spec/a_test.lua", "it('a', function() assert(io.open '../data') sim.load '../g' end)");
    folder.write("p/spec/b_test.lua", "it('b', function() sim.load '../../other' end)");
    let test = |arguments| Ran::from(folder.command(CAROM, arguments).current_dir(folder.path("p")).output().unwrap());
    let report = test("test").ends_with(1, "").out;
    assert!(report.contains("--allow") && report.contains("1 passed, 1 failed"), "{report}");
    test("test --allow ../other").succeeds();
}

#[test]
fn only_variables_for_carom_are_visible() {
    let folder = Folder::with(&[("game.lua", "print(os.getenv 'TOKEN', os.getenv 'CAROM_LEVEL')")]);
    for (flags, expected) in [("game.lua", "nil\t2\n"), ("game.lua --trust", "1\t2\n")] {
        let output = folder.command(CAROM, flags).env("TOKEN", "1").env("CAROM_LEVEL", "2").output().unwrap();
        assert_eq!(Ran::from(output).succeeds(), expected);
    }
}

#[test]
fn messages_that_quote_a_game_hold_no_control_codes() {
    let folder = Folder::with(&[
        ("game.lua", r"function update() error '\27]0;x\7\u{9b}2J' end"),
        ("a_test.lua", r"it('\27[2J', function() print '\27[2J' error '\27[2J' end)"),
    ]);
    for command in ["game.lua --headless", "explore game.lua", "test a_test.lua", "test a_test.lua --format tap"] {
        let ran = folder.carom(command).ends_with(1, "");
        let text = ran.out + &ran.err;
        assert!(text.contains(r"\027") && !text.contains(['\x1b', '\x07', '\u{9b}']), "{command}: {text}");
    }
}

#[test]
fn a_replay_says_that_it_runs_code_and_with_trust_needs_leave_to() {
    let folder = Folder::with(&[("game.lua", "function update() end"), ("lines", "print 'ran'")]);
    let lines = std::fs::File::open(folder.path("lines")).unwrap();
    folder.command(CAROM, "game.lua --headless --frames 2 --console --record a.rec").stdin(lines).output().unwrap();
    let replay = |flags: &str| folder.carom(&format!("game.lua --headless --replay a.rec {flags}"));
    assert_eq!(replay("").ends_with(0, "holds code").out, "ran\n");
    assert_eq!(replay("--trust").ends_with(2, "--run-recorded-code").out, "");
    assert_eq!(replay("--trust --run-recorded-code").ends_with(0, "holds code").out, "ran\n");
}

//! `carom.save` on a real disk.

use std::time::Duration;

#[cfg(target_os = "linux")]
use crate::support::wait_until;
use crate::support::{CAROM, Folder, Process, Ran};

const COUNTER: &str = "carom.save('runs', carom.load('runs', 0) + 1) print(carom.load('runs'))";

#[test]
fn saves_last_between_runs_but_not_in_headless_ones_or_tests() {
    let folder = Folder::with(&[("game.lua", COUNTER), ("a_test.lua", "it('a', function() sim.load 'game.lua' end)")]);
    folder.write("game.id", "one");
    let runs = ["", "", "--headless", "--headless --save-dir here", "--save-dir here", ""];
    assert!(folder.carom("test").succeeds().contains("\n1\n"));
    assert_eq!(runs.map(|flags| folder.carom(&format!("game.lua {flags}")).succeeds()).concat(), "1\n2\n1\n1\n2\n3\n");
}

#[test]
fn a_save_of_the_first_format_opens() {
    let folder = Folder::with(&[(
        "game.lua",
        "local it = carom.load 'note' print(it.text, it[1], it[2], it.at * 2, it.at == it.again)",
    )]);
    folder.copy("runtime-tests/fixtures/formats/version-1.save", "saves/note.save");
    assert_eq!(folder.carom("game.lua --save-dir saves").succeeds(), "from a save\t0.1\tfalse\t(2, 4)\ttrue\n");
}

#[test]
fn a_damaged_save_is_set_aside_and_a_newer_one_is_left_alone() {
    let folder = Folder::with(&[("game.lua", COUNTER), ("saves/runs.save", "return 5")]);
    assert_eq!(folder.carom("game.lua --save-dir saves").ends_with(0, "is damaged").out, "1\n");
    assert_eq!(folder.text("saves/runs.damaged-1"), "return 5");
    let mut newer = folder.read("saves/runs.save");
    newer[8] = 2;
    folder.write("saves/runs.save", &newer);
    folder.carom("game.lua --save-dir saves").ends_with(1, "newer version");
    assert_eq!(folder.read("saves/runs.save"), newer);
}

/// Each file has a right checksum, so that the damage reaches the parser.
#[test]
fn thousands_of_scrambled_values_load_or_are_set_aside() {
    let folder = Folder::with(&[(
        "game.lua",
        "local n = 0 for i = 0, 2999 do n = n + (carom.load('s' .. i) and 1 or 0) end print(n)",
    )]);
    folder.copy("runtime-tests/fixtures/formats/version-1.save", "whole");
    let whole = folder.read("whole");
    for number in 0_u32..3000 {
        let mut value = whole[17..].to_vec();
        let dice = xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes()).to_le_bytes();
        value[usize::from(dice[0]) % (whole.len() - 17)] =
            [dice[1], b"ntfds{23r}"[usize::from(dice[1]) % 10]][usize::from(dice[2] % 2)];
        value.truncate(usize::from(dice[3]) * 4);
        folder.write(
            &format!("saves/s{number}.save"),
            [&whole[..9], &xxhash_rust::xxh3::xxh3_64(&value).to_le_bytes(), &value].concat(),
        );
    }
    let ran = folder.carom("game.lua --save-dir saves --max-seconds 60").ends_with(0, "is damaged");
    assert_eq!(ran.out.trim().parse::<usize>().unwrap() + ran.err.lines().count(), 3000);
}

#[test]
fn a_kill_in_mid_write_leaves_whole_files_and_no_pile_of_others() {
    let writer = "function update()
        local frame = carom.frame()
        carom.save('big', ('%06d'):format(frame):rep(1e5))
        io.open('quick', 'w'):write(('%06d'):format(frame):rep(1e5)):close()
        if frame % 4 == 0 then slow = io.open('slow', 'w') end
        slow:write(('x'):rep(150000))
        if frame % 4 == 3 then slow:close() end
      end";
    let reader = "for _, it in ipairs { carom.load 'big', (carom.read_file 'quick'), (carom.read_file 'slow') } do
        assert(it == it:sub(1, 6):rep(1e5)) end carom.save('done', true)";
    let folder = Folder::with(&[("write.lua", writer), ("read.lua", reader)]);
    folder.carom("write.lua --headless --save-dir saves --frames 4").succeeds();
    for round in 0..12 {
        let mut child = folder.command(CAROM, "write.lua --headless --save-dir saves").spawn().unwrap();
        std::thread::sleep(Duration::from_millis(60 + 7 * round));
        child.kill().unwrap();
        child.wait().unwrap();
        folder.carom("read.lua --save-dir saves").succeeds();
        assert_eq!(folder.path("saves").read_dir().unwrap().count(), 4);
    }
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_write_that_does_not_fit_is_reported_and_leaves_the_old_contents() {
    let source = "local big = ('x'):rep(1e6)
        print((pcall(carom.save, 'value', big)), carom.load 'value')
        print((io.open('file', 'w'):write(big):close()), (io.open('log', 'a'):write(big):close()))";
    let folder = Folder::with(&[("game.lua", source), ("saves/file", "old"), ("saves/log", "old")]);
    folder.write("first.lua", "carom.save('value', 'old')");
    folder.carom("first.lua --save-dir saves").succeeds();
    folder.write("limited.sh", "trap '' XFSZ; ulimit -f 100; exec \"$1\" game.lua --save-dir saves");
    let ran = Ran::from(folder.command("sh", "limited.sh").arg(CAROM).output().unwrap());
    assert_eq!(ran.succeeds(), "false\told\nnil\tnil\n");
    assert_eq!(["saves/file", "saves/log"].map(|name| folder.text(name)), ["old", "old"]);
    assert_eq!(folder.path("saves").read_dir().unwrap().count(), 3);
}

#[test]
fn a_file_that_is_left_open_is_stored_unless_an_error_cut_it_short() {
    let folder = Folder::with(&[("saves/note", "old")]);
    for (ending, status, expected) in [("error 'no'", 1, "old"), ("", 0, "new")] {
        folder.write("game.lua", format!("io.open('note', 'w'):write 'new' {ending}"));
        folder.carom("game.lua --save-dir saves").ends_with(status, "");
        assert_eq!(folder.text("saves/note"), expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_costs_what_is_appended() {
    let source = "local kept = io.open('kept', 'w')
        function update()
          kept:write(('x'):rep(100))
          io.open('reopened', 'a'):write(('y'):rep(100)):close()
          if carom.frame() == 2000 then print 'done' while true do end end
        end";
    let folder = Folder::with(&[("game.lua", source)]);
    let log = std::fs::File::create(folder.path("out")).unwrap();
    let mut child = folder.command(CAROM, "game.lua --headless --save-dir saves").stdout(log).spawn().unwrap();
    wait_until("the logs", || ["saves/kept", "saves/reopened"].map(|it| folder.text(it).len()) == [200_000, 200_100]);
    let counts = std::fs::read_to_string(format!("/proc/{}/io", child.id())).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    let written: usize = counts.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap();
    assert!(written < 401_000, "{written}");
}

#[test]
fn a_name_that_some_system_cannot_store_is_refused_everywhere() {
    let source = r#"for _, name in ipairs { "a?", "a|b", "NUL", "logs/con.txt", "com1.x", "dot.", "space ", ("n"):rep(300), "LOG" } do
          io.open("log", "w"):close()
          local file, problem = io.open(name, "w")
          assert(not file and problem:find "name" and not os.rename("log", name), name)
        end
        assert(io.open("console.txt", "w")):close()"#;
    let folder = Folder::with(&[("game.lua", source)]);
    folder.carom("game.lua --save-dir saves").succeeds();
    assert_eq!(folder.path("saves").read_dir().unwrap().count(), 2);
}

/// Each copy waits until it has seen the other's save, and then both append at once.
#[test]
fn two_copies_share_their_saved_data() {
    let source = "local me, other = os.getenv('CAROM_NAMES'):match '(.)(.)'
        local kept = io.open('kept', 'a')
        carom.load(other)
        carom.save(me, true)
        repeat until carom.load(other)
        function update()
          kept:write(me, '\\n')
          io.open('reopened', 'a'):write(me, '\\n'):close()
        end";
    let folder = Folder::with(&[("game.lua", source)]);
    let copies = ["ab", "ba"].map(|names| {
        let flags = format!("game.lua --headless --frames 120 --save-dir saves --max-seconds 30 --record {names}.rec");
        Process(folder.command(CAROM, &flags).env("CAROM_NAMES", names).spawn().unwrap())
    });
    for mut copy in copies {
        assert!(copy.0.wait().unwrap().success());
    }
    assert_eq!(["saves/kept", "saves/reopened"].map(|name| folder.text(name).lines().count()), [240, 240]);
    let replay =
        folder.command(CAROM, "game.lua --headless --replay ab.rec --verify").env("CAROM_NAMES", "ab").output();
    Ran::from(replay.unwrap()).succeeds();
}

//! `carom.save` on a real disk.

use std::time::Duration;

use crate::support::{CAROM, Folder, wait_until};

const COUNTER: &str = "carom.save('runs', carom.load('runs', 0) + 1) print(carom.load('runs'))";

#[test]
fn saves_last_between_runs_but_not_in_headless_ones_or_tests() {
    let folder = Folder::with(&[("game.lua", COUNTER), ("a_test.lua", "it('a', function() sim.load 'game.lua' end)")]);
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
        let (mut value, dice) = (whole[17..].to_vec(), xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes()).to_le_bytes());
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
fn a_kill_in_mid_write_leaves_a_whole_value() {
    let writer = "function update() carom.save('big', ('%06d'):format(carom.frame()):rep(1e5)) end";
    let folder = Folder::with(&[
        ("write.lua", writer),
        ("read.lua", "local it = carom.load 'big' print(it == it:sub(1, 6):rep(1e5))"),
    ]);
    for round in 0..12 {
        let mut child = folder.command(CAROM, "write.lua --headless --save-dir saves").spawn().unwrap();
        wait_until("a save", || folder.path("saves/big.save").exists());
        std::thread::sleep(Duration::from_millis(20 + 3 * round));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(folder.carom("read.lua --save-dir saves").succeeds(), "true\n");
    }
}

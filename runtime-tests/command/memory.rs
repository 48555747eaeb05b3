//! The whole process stays within `--max-memory` and the budget for checkpoints.

use crate::support::Folder;

/// The program itself, and the suite's own VM.
const OVERHEAD_MIB: usize = 64;

/// Runs the body of a test, and returns the most MiB that the process has held.
fn peak_mib(body: &str, max_memory: usize) -> usize {
    let peak = "print('peak', carom.read_file('/proc/self/status'):match 'VmHWM:%s*(%d+)')";
    let folder = Folder::with(&[("a_test.lua", &format!("it('a', function() {body} {peak} end)"))]);
    let report = folder.carom(&format!("test --allow /proc --max-seconds 100 --max-memory {max_memory}")).succeeds();
    let kibibytes: usize = report.lines().find_map(|line| line.strip_prefix("peak\t")).unwrap().parse().unwrap();
    kibibytes / 1024
}

/// Plays a game for some frames, each of which takes long enough to earn checkpoints.
fn play(top_level: &str, update: &str, frames: usize) -> String {
    let wait = "local start = carom.clock() repeat until carom.clock() > start + 0.0005";
    format!("sim.source([[{top_level} function update() {update} {wait} end]]):step({frames})")
}

#[test]
fn a_long_log_is_not_copied_into_each_checkpoint() {
    let start = "local log = io.open('log', 'a') for _ = 1, 20 do log:write(('x'):rep(1e6)) end";
    let peak = peak_mib(&play(start, "log:write 'line'", 2000), 128);
    assert!(peak < 2 * 128, "{peak}");
}

#[test]
fn checkpoints_count_the_saves_and_images_that_only_they_hold() {
    for update in ["carom.save('big', tostring(carom.frame() % 10):rep(8e6))", "canvas = gfx.canvas(1000, 1000)"] {
        let peak = peak_mib(&play("", &format!("if carom.frame() % 49 == 0 then {update} end"), 3000), 64);
        assert!(peak < 2 * 64 + 2 * OVERHEAD_MIB, "{update}: {peak}");
    }
}

#[test]
fn restarts_do_not_pile_up() {
    let peak = peak_mib(&play("", "carom.restart()", 150), 1024);
    assert!(peak < 300, "{peak}");
}

#[test]
fn json_that_cannot_fit_is_refused_before_it_is_built() {
    let body = r#"local text = "[" .. ('{"a":1},'):rep(800000) .. "0]"
        assert.error_matches(function() carom.from_json(text) end, "max%-memory")"#;
    let peak = peak_mib(body, 64);
    assert!(peak < 64 + OVERHEAD_MIB / 2, "{peak}");
}

#[test]
fn garbage_does_not_make_a_save_fail() {
    let source = "local text = ('x'):rep(12e6) for digit = 1, 20 do carom.save('big', text .. digit) end";
    crate::support::run(source, "--max-memory 112 --max-seconds 100").succeeds();
}

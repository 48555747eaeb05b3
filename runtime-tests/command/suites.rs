//! `carom test`: the runner, and its reports.

use std::fs::File;

use crate::support::{CAROM, Folder, wait_until};

const MIXED: &str = r#"describe("a <b>", function()
  it("passes # TODO", function() print("not ok 9") end)
  it("fails\nok 7", function()
    assert.same({ a = { 1 } }, { a = { 2 } })
  end)
  pending("later")
end)"#;

#[test]
fn a_failure_shows_its_place_and_both_values_in_each_format() {
    let folder = Folder::with(&[("deep/a_spec.lua", MIXED), ("helper.lua", "error 'not a suite'")]);
    let pretty = folder.carom("test").ends_with(1, "").out.replace('\\', "/");
    for part in [
        "deep/a_spec.lua:4: assert.same",
        "expected: { a = { 1 } }",
        "at .a[1]: expected 1, not 2",
        "1 passed, 1 failed, 1 pending",
    ] {
        assert!(pretty.contains(part), "{pretty}");
    }
    let tap = folder.carom("test deep/a_spec.lua --format tap").ends_with(1, "").out;
    let expected = [
        "TAP version 13",
        r"ok 1 - deep/a_spec.lua: a <b> passes \# TODO",
        "not ok 2 - deep/a_spec.lua: a <b> fails ok 7",
    ];
    let lines: Vec<&str> = tap.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(lines, [&expected[..], &["ok 3 - deep/a_spec.lua: a <b> later # SKIP pending", "1..3"]].concat());
    let junit = folder.carom("test --format junit").ends_with(1, "").out;
    for part in [
        r#"<testsuites tests="3" failures="1" errors="0" skipped="1""#,
        r#"name="a &lt;b&gt; fails&#10;ok 7""#,
        "<system-out>not ok 9",
    ] {
        assert!(junit.contains(part), "{junit}");
    }
}

#[test]
fn a_filter_picks_tests_and_none_is_a_failure() {
    let folder = Folder::with(&[("a_test.lua", MIXED)]);
    assert!(folder.carom("test --filter passes").succeeds().ends_with("1 passed, 0 failed\n"));
    folder.carom("test --filter nothing").ends_with(1, "no tests were found");
    folder.carom("test missing").ends_with(2, "cannot read missing");
}

#[test]
fn hooks_run_in_order_and_each_assertion_can_pass_and_fail() {
    let suite = r#"
        local log = ""
        local function note(text) return function() log = log .. text end end
        describe("outer", function()
          setup(note "S") teardown(note "T") before_each(note "(") after_each(note ")")
          it("one", note "1")
          describe("inner", function() before_each(note "[") after_each(note "]") it("two", function() finally(note "f") end) end)
        end)
        it("order", function() assert.are.equal("S(1)([f])T", log) end)
        it("assertions", function()
          local function fail() error("boom") end
          for name, case in pairs {
            equal = { { 1, 1 }, { {}, {} } }, same = { { { {} }, { {} } }, { { 1 }, { 1, 2 } } }, near = { { 1, 1.1, 0.2 }, { 1, 0 / 0, 9 } },
            ["true"] = { { true }, { 1 } }, ["false"] = { { false }, {} }, ["nil"] = { {}, { false } }, truthy = { { 0 }, { false } },
            falsy = { { false }, { 0 } }, matches = { { "^a.", "ab" }, { "b", 1 } }, has_error = { { fail, "boom" }, { fail, "other" } },
          } do
            assert["is_" .. name](unpack(case[1]))
            assert.is_not[name](unpack(case[2]))
            assert(not pcall(assert[name], unpack(case[2])) and not pcall(assert["not_" .. name], unpack(case[1])), name)
          end
        end)
        it("spies", function()
          local watched, replaced = spy.on(math, "max"), stub(math, "min", 9)
          assert.same({ 2, 9 }, { math.max(1, 2), math.min(1, 2) })
          assert.spy(watched).was.called(1)
          assert.spy(watched).was_called_with(match._, 2)
          assert.stub(replaced).was_not.called_with(2)
          assert.has_error(function() assert.spy(watched).was_not_called() end)
          replaced:revert()
          assert.equal(1, math.min(1, 2))
        end)"#;
    assert!(Folder::with(&[("a_test.lua", suite)]).carom("test").succeeds().ends_with("5 passed, 0 failed\n"));
}

#[test]
fn a_test_that_hangs_exits_or_cannot_load_fails_alone() {
    let suite = "it('a', function() while true do pcall(error) end end)
        it('b', function() sim.source('function update() while true do end end'):step() end)
        it('c', os.exit) it('d', function() end)";
    let out = Folder::with(&[("a_test.lua", suite), ("b_test.lua", "it(")])
        .carom("test --max-seconds 0.5")
        .ends_with(1, "")
        .out;
    assert!(out.contains("a_test.lua:1: stopped after 0.5 seconds") && out.ends_with("1 passed, 4 failed\n"), "{out}");
}

#[test]
fn a_test_that_cannot_be_stopped_leaves_the_report_of_those_before_it() {
    let suite = "it('first', function() end) it('second', function() ('a'):rep(3000):find('.-.-.-.-b') end)";
    let out =
        Folder::with(&[("a_test.lua", suite)]).carom("test --format junit --max-seconds 0.1").ends_with(1, "").out;
    assert!(out.contains(r#"tests="2" failures="1""#) && out.ends_with("</testsuites>\n"), "{out}");
    assert!(out.split_once(r#"name="second""#).unwrap().1.contains("cannot be interrupted"), "{out}");
}

#[test]
fn a_snapshot_is_written_by_update_and_a_failed_one_leaves_two_pictures() {
    let suite = "it('a', function() local game = sim.source 'function draw() gfx.rect(0, 0, 3, 1) end' game:step() game:snapshot 'box' end)";
    let folder = Folder::with(&[("a_test.lua", suite)]);
    assert!(folder.carom("test").ends_with(1, "").out.contains("--update writes it"));
    folder.carom("test --update").succeeds();
    folder.carom("test").succeeds();
    folder.edit("a_test.lua", "3, 1", "5, 1");
    assert!(folder.carom("test").ends_with(1, "").out.contains("2 pixels differ"));
    let pixel = |name| image::load_from_memory(&folder.read(name)).unwrap().to_rgb8().get_pixel(4, 0).0;
    assert_eq!(
        ["snapshots/a_test/box.actual.png", "snapshots/a_test/box.diff.png"].map(pixel),
        [[255; 3], [255, 0, 255]]
    );
}

#[test]
fn watching_runs_again_when_a_game_is_saved_or_a_suite_appears() {
    let folder = Folder::with(&[
        ("a_test.lua", "it('a', function() assert.equal(1, sim.load('game.lua'):get('n')) end)"),
        ("game.lua", "n = 1"),
    ]);
    let log = File::create(folder.path("log")).unwrap();
    let mut child = folder.command(CAROM, "test --watch").stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    let outcome = std::panic::catch_unwind(|| {
        wait_until("the first run", || folder.text("log").contains("1 passed, 0 failed"));
        folder.write("game.lua", "n = 2");
        wait_until("the second", || folder.text("log").contains("0 passed, 1 failed"));
        folder.write("b_test.lua", "it('b', function() end)");
        wait_until("the third", || folder.text("log").contains("1 passed, 1 failed"));
    });
    child.kill().unwrap();
    child.wait().unwrap();
    outcome.unwrap();
}

#[test]
fn a_library_s_busted_suite_runs_from_its_root_with_its_own_folder_first() {
    let folder = Folder::with(&[
        (".busted", "return { default = { lpath = 'lib/?.lua', helper = 'spec/helper.lua' } }"),
        ("lib/extra.lua", "return 'extra'"),
        ("near.lua", "return 'root'"),
        ("spec/helper.lua", "HELPED = true"),
        ("spec/near/init.lua", "return 'own'"),
        (
            "spec/paths_spec.lua",
            "it('a', function() assert.same({ 'own', 'extra', true }, { require 'near', require 'extra', HELPED }) end)",
        ),
    ]);
    folder.copy("runtime-tests/fixtures/library/src/square.lua", "src/square.lua");
    folder.copy("runtime-tests/fixtures/library/spec/square.spec.lua", "spec/square_spec.lua");
    for flags in ["", "--trust"] {
        assert!(folder.carom(&format!("test {flags}")).succeeds().ends_with("10 passed, 0 failed\n"));
    }
}

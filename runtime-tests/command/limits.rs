//! Scripts that would hang, recurse or grow without end.

use crate::support::{Folder, run};

#[test]
fn an_endless_loop_is_an_error_at_its_line_wherever_it_hides() {
    for code in [
        "while true do end",
        "local n = 0 for _ = 1, math.huge do n = n + math.sin(n) end",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(error, function() while true do end end) end",
        "coroutine.wrap(function() while true do end end)()",
        "while true do coroutine.resume(coroutine.create(function() repeat until false end)) end",
        "table.sort({ 1, 2 }, function() while true do end end)",
        "local function again() return again() end again()",
        "while true do collide.overlaps(vec2(), vec2()) gfx.clear() end",
        "gfx.effect(gfx.shader 'void mainImage(out vec4 o, vec2 p) { while (p.x > 0.) o += 1.; }')",
        "error(setmetatable({}, { __tostring = function() while true do end end }))",
    ] {
        for source in [format!("\n{code}"), format!("function update()\n{code} end")] {
            let err = run(&source, "--max-seconds 0.1").ends_with(1, "game.lua:2: ").err;
            assert!(err.contains("stopped after 0.1 seconds") || code.starts_with("error"), "{err}");
        }
    }
}

#[test]
fn a_c_function_that_cannot_be_stopped_ends_the_process_with_the_reason() {
    run("string.find(('a'):rep(300), ('a-'):rep(20) .. 'b')", "--max-seconds 0.1")
        .ends_with(1, "cannot be interrupted");
}

#[test]
fn endless_recursion_is_an_error() {
    for code in [
        "local function down() return 1 + down() end down()",
        "local t = setmetatable({}, { __index = function(t, k) return t[k + 1] + 1 end }) print(t[1])",
        "local function down() return (('a'):gsub('a', down)) end down()",
        "local function down() coroutine.wrap(down)() end down()",
        "local function down() collide.first(vec2(), { x = 0, y = 0, r = 1 }, down) end down()",
    ] {
        assert!(run(&format!("\n{code}"), "").ends_with(1, "game.lua:2: ").err.contains("stack overflow"), "{code}");
    }
}

#[test]
fn memory_past_the_limit_is_an_error_whatever_holds_it() {
    for hoard in [
        "{}",
        "('x'):rep(1e5) .. #all",
        "gfx.canvas(500, 500)",
        "audio.tone { length = 5 }",
        "collide.world { vec2() }",
        "gfx.particles { life = 99 } all[#all]:emit(0, 0, 1e5)",
        "1 carom.save('slot' .. #all, ('x'):rep(1e5))",
    ] {
        let source = format!("local all = {{}}\nfunction init() while true do all[#all + 1] = {hoard} end end");
        run(&source, "--max-memory 64 --max-seconds 60")
            .ends_with(1, "game.lua:2: ")
            .ends_with(1, "the limit is 64 MiB");
    }
    run("for _ = 1, 500 do gfx.canvas(500, 500) end", "--max-memory 64").succeeds();
}

#[test]
fn each_size_has_a_limit_that_its_flag_moves() {
    let nested = "local t = {} for _ = 1, 300 do t = { t } end";
    for (code, flag, raised) in [
        ("gfx.canvas(20000, 1)", "--max-image-size", 20_000),
        ("local v = {} for i = 1, 60000 do v[i] = i end gfx.polygon(v)", "--max-points", 30_000),
        ("gfx.particles():emit(0, 0, 4000001)", "--max-particles", 5_000_000),
        (&format!("{nested} collide.all(vec2(), t)"), "--max-depth", 400),
        (&format!("{nested} carom.save('t', t)"), "--max-depth", 400),
    ] {
        run(code, "").ends_with(1, "game.lua:1: ").ends_with(1, flag);
        run(code, &format!("{flag} {raised} --max-seconds 60")).succeeds();
    }
    let folder = Folder::with(&[("game.lua", "assert(carom.read_file 'big')"), ("big", &"x".repeat(2 << 20))]);
    folder.carom("game.lua --max-file-size 1").ends_with(1, "--max-file-size");
}

#[test]
fn a_reload_is_under_the_limits_and_counts_saved_data_once() {
    let suite = r#"
        it("is refused whole", function()
          local text = "n = %d grid = {} for i = 1, %d do grid[i] = { i } end function update() end"
          local game = sim.source(text:format(1, 1))
          assert.matches("too much data.*max%-memory", select(2, game:reload(text:format(2, 300000))))
          game:step()
          assert.same({ 1, 1 }, game:get "{ n, #grid }")
          assert.is_true(game:reload(text:format(3, 2)))
        end)
        it("does not pile up", function()
          local text = "carom.save('big', ('x'):rep(4e6)) function update() end --"
          local game = sim.source(text)
          for number = 1, 30 do assert.same({ true }, { game:reload(text .. number) }) end
        end)"#;
    Folder::with(&[("a_test.lua", suite)]).carom("test --max-memory 64 --max-seconds 60").succeeds();
}

//! The language, beside plain LuaJIT, and with `--trust`.

// Links LuaJIT.
use carom as _;

use crate::support::{CAROM, Folder, in_repository, run};

#[test]
fn the_standard_library_does_what_luajits_does() {
    let source = std::fs::read_to_string(in_repository("runtime-tests/fixtures/differential.lua")).unwrap();
    for (seed, flags) in [(1, ""), (2, "--save-dir saves"), (3, "--trust")] {
        let main = format!("print(table.concat(loadfile 'differential.lua'('', {seed}), '\\n'))");
        let folder = Folder::with(&[("differential.lua", &source), ("game.lua", &main), ("plain/.keep", "")]);
        // SAFETY: the script is ours, and uses neither the FFI nor the debug library.
        let plain = unsafe { mlua::Lua::unsafe_new() };
        let expected: Vec<mlua::BString> = plain.load(&source).call((folder.path("plain/").to_str(), seed)).unwrap();
        let printed = folder.carom(&format!("game.lua --headless --max-seconds 120 {flags}")).succeeds();
        for (number, (ours, theirs)) in printed.lines().zip(&expected).enumerate() {
            assert_eq!(ours, theirs.to_string(), "line {number} with {flags:?}");
        }
        assert_eq!(printed.lines().count(), expected.len());
    }
}

#[test]
fn the_length_of_a_list_with_holes_is_the_same_compiled_or_not() {
    let source = "
        local function digest()
          local seed, sum = 1, 0
          for _ = 1, 300 do
            local list = {}
            for i = 1, 60 do list[i] = i end
            for _ = 1, 6 do
              seed = seed * 16807 % 2147483647
              list[seed % 60 + 1] = nil
            end
            for i = 1, 100 do list[#list + 1] = i end
            for i = 1, 200 do sum = (sum * 31 + (list[i] or 0)) % 1000003 end
          end
          return sum
        end
        local compiled = digest()
        jit.off() jit.flush()
        print(compiled == digest())";
    assert_eq!(run(source, "--trust").succeeds(), "true\n");
}

#[test]
fn a_trusted_game_reloads_with_c_types_and_stripped_bytecode() {
    let suite = r#"it("reloads", function()
        local text = [[
          local ffi, buffer = require "ffi", require("string.buffer").new()
          ffi.cdef "struct point { double x; };"
          local Point = ffi.metatype("struct point", { __index = { far = function(p) return p.x * %d end } })
          local up = 1
          local stripped = load(string.dump(function() return up, buffer end, true))
          function init() point = Point(3) end
          function update() seen = point:far() end]]
        local game = sim.source(text:format(1))
        for factor = 2, 3 do
          assert.same({ true }, { game:reload(text:format(factor)) })
          game:step()
          assert.equal(3 * factor, game:get "seen")
        end
        game:rewind(1)
    end)"#;
    Folder::with(&[("a_test.lua", suite)]).carom("test --trust").succeeds();
}

#[test]
fn every_way_to_read_a_file_sees_what_the_script_wrote() {
    let source = "for _, text in ipairs { 'return 2', 'return 3' } do
        io.write(dofile 'a.lua', loadfile 'a.lua'(), (carom.read_file 'a.lua'), io.open 'a.lua':read(), ' ')
        io.open('a.lua', 'w'):write(text):close() end";
    for flags in ["", "--trust"] {
        let folder = Folder::with(&[("game.lua", source), ("a.lua", "return 1")]);
        let printed = folder.carom(&format!("game.lua --headless {flags}")).succeeds();
        assert_eq!(printed, "11return 1return 1 22return 2return 2 ");
    }
}

#[test]
fn a_name_that_hides_another_gets_a_warning() {
    let warning = "game.lua:1: input.bind: the action \"up\" hides the key";
    assert_eq!(run("for _ = 1, 2 do input.bind { up = 'w' } end", "").ends_with(0, warning).err.lines().count(), 1);
    run("input.bind { up = { 'w', 'Up' }, jump = 'space' }", "").succeeds();
}

#[test]
fn a_name_that_is_a_local_of_two_modules_must_be_chosen() {
    let suite = r#"it("chooses", function()
        local game = sim.source "require 'a' require 'b'"
        assert.error_matches(function() game:get "SPEED" end, "SPEED is a local of both a.lua and b.lua.*locals%(")
        game:eval "locals('b.lua').SPEED = 5"
        assert.same({ 1, 5, true }, { game:get "locals('a.lua').SPEED, locals('b.lua').SPEED, common == math" })
    end)"#;
    let module = "local SPEED, common = 1, math";
    Folder::with(&[("a.lua", module), ("b.lua", module), ("a_test.lua", suite)]).carom("test").succeeds();
}

#[test]
fn random_programs_and_calls_give_the_same_compiled_and_interpreted() {
    let game = in_repository("runtime-tests/fixtures/random/main.lua");
    let folder = Folder::with(&[]);
    let print = |flags: &[&str], variables: &[(&str, &str)]| {
        let mut command = folder.command(CAROM, "--headless --frames 300 --seed 2");
        let output = command.arg(&game).args(flags).envs(variables.iter().copied()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    let interpreted = print(&["--trust"], &[("CAROM_INTERPRET", "1")]);
    assert!(interpreted.lines().count() >= 3300);
    for compiled in [print(&[], &[]), print(&["--trust"], &[])] {
        for (expected, actual) in interpreted.lines().zip(compiled.lines()) {
            assert_eq!(expected, actual);
        }
        assert_eq!(interpreted.lines().count(), compiled.lines().count());
    }
}

#[test]
fn sync_test_names_the_first_frame_and_variable_that_differ() {
    let repeatable = "n = 0 function update() n = n + rng.int(1, 6) end";
    let source = "n = 0 function update()\nif carom.frame() == 7 then n = { at = carom.clock() } end end";
    for flags in ["--frames 20 --sync-test", "--frames 20 --sync-test --trust"] {
        run(repeatable, flags).succeeds();
        let ran = run(source, flags).ends_with(1, "by frame 8: n.at was");
        assert!(ran.err.contains("game.lua:2: carom.clock"), "{}", ran.err);
    }
}

#[test]
fn mathematics_is_the_libm_crate_s_compiled_or_not() {
    type Case = (&'static str, fn(f64) -> f64);
    let cases: [Case; 15] = [
        ("sin(x * 100)", |x| libm::sin(x * 100.0)),
        ("cos(x * 100)", |x| libm::cos(x * 100.0)),
        ("tan(x * 3)", |x| libm::tan(x * 3.0)),
        ("asin(x)", libm::asin),
        ("acos(x)", libm::acos),
        ("atan(x * 9)", |x| libm::atan(x * 9.0)),
        ("sinh(x)", libm::sinh),
        ("cosh(x)", libm::cosh),
        ("tanh(x)", libm::tanh),
        ("exp(x * 9)", |x| libm::exp(x * 9.0)),
        ("log(x * 9)", |x| libm::log(x * 9.0)),
        ("log10(x * 9)", |x| libm::log10(x * 9.0)),
        ("log(x * 9, 3)", |x| libm::log2(x * 9.0) * (1.0 / libm::log2(3.0))),
        ("atan2(x, 0.3)", |x| libm::atan2(x, 0.3)),
        ("abs(7 ^ x)", |x| libm::pow(7.0, x)),
    ];
    for (call, expected) in cases {
        let source = format!(
            "local all = {{}} for i = 1, 3000 do local x = i / 3001 all[i] = math.{call} end
            for _, value in ipairs(all) do print(('%.17g'):format(value)) end"
        );
        let printed = run(&source, "").succeeds();
        let results = printed.lines().map(|line| line.parse::<f64>().unwrap()).zip(1..);
        let right = results.filter(|&(result, index)| result == expected(f64::from(index) / 3001.0));
        assert_eq!(right.count(), 3000, "{call}");
    }
}

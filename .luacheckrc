std = "luajit"
max_line_length = 120
exclude_files = { "target" }

stds.compat = {
  read_globals = { "rawlen", table = { fields = { "pack", "unpack" } }, package = { fields = { "searchers" } } },
}
stds.carom = {
  globals = { "init", "update", "draw", "reloaded" },
  read_globals = {
    "carom", "gfx", "input", "audio", "collide", "collide3", "physics", "rng", "vec2", "vec3",
    table = { fields = { "remove_if" } },
    math = {
      fields = {
        "tau", "clamp", "lerp", "remap", "sign", "round", "wrap", "approach", "damp", "angle_diff", "approach_angle",
        "wave", "ease", "noise", "fractal",
      },
    },
  },
}

files["src"] = { std = "+compat" }
for _, games in ipairs { "scripts", "examples", "runtime-tests", "src/cli/template" } do
  files[games] = { std = "+compat+carom+busted", read_globals = { "sim" } }
end
files["examples/benchmarks"] = { read_globals = { "SCENE", "TIMES" }, globals = { "love" } }
files["runtime-tests/fixtures/modules"] = { globals = { "MODE" } }
files["src/cli/template/busted.lua"] = { allow_defined_top = true, ignore = { "12[01]", "131" } }

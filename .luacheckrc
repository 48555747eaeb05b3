std = "luajit"
max_line_length = 120
exclude_files = { "target" }

local api = {}
for name in io.open("src/script/api/mod.rs"):read("*a"):gmatch 'module!%("(%w+)"' do
  api[#api + 1] = name ~= "math" and name ~= "table" and name ~= "ui" and name or nil
end

stds.compat = {
  read_globals = { "rawlen", table = { fields = { "pack", "unpack" } }, package = { fields = { "searchers" } } },
}
stds.carom = {
  globals = { "init", "update", "draw", "reloaded" },
  read_globals = {
    table = { fields = { "remove_if", "sort_by" } },
    math = {
      fields = {
        "tau", "clamp", "lerp", "remap", "sign", "round", "wrap", "approach", "damp", "angle_diff", "approach_angle",
        "wave", "ease", "noise", "fractal",
      },
    },
    (table.unpack or unpack)(api),
  },
}

files["src"] = { std = "+compat" }
for _, games in ipairs { "scripts", "examples", "runtime-tests", "src/cli/template" } do
  files[games] = { std = "+compat+carom+busted", read_globals = { "sim" } }
end
files["src/script/vm/native.meta.lua"] = { max_line_length = false }
files["examples/benchmarks"] = { read_globals = { "SCENE", "TIMES" }, globals = { "love" } }
files["runtime-tests/fixtures/modules"] = { globals = { "MODE" } }
files["src/cli/template/busted.lua"] = { allow_defined_top = true, ignore = { "12[01]", "131" } }
files["runtime-tests/fixtures/everywhere/corners.lua"] = { max_line_length = false }

-- Which run of the top level the API is serving: the live one, or a fresh one during a reload.

local prototype_id = require("script.vm.dialect").prototype_id

---@class Run
---@field env table The script's globals.
---@field library table<string, table> The tables that `env` started with.
---@field loaded table<string, any>
---@field locals table<string, table<string, function>> For each file, a closure over each file-level local.
---@field sources table<string, Source> The files that it has compiled, by their keys.
---@field earlier_sources table<string, Source> During a reload, those of the live game.
---@field timers userdata[]
---@field declared_timers userdata[] Those made by a top level.
---@field config { touch: any, menu: any } The settings of `carom.config` that only Lua needs.
---@field theme table<string, any> What `ui.theme` has set.
---@field bindings table<string, string>
---@field buttons table<string, number> The native number of each input name used so far.
---@field is_starting boolean Whether a top level is running.
---@field late_modules { name: string, generator: native.GeneratorState }[] Those first required after the top level.
---@field metatypes table<string, table> The metatables given to `ffi.metatype`, by type.
---@field on_quit { declared: function[], later: function[] } Those that a top level gave, and the others.
---@field streams { input: any, output: any } The files that `io.input` and `io.output` have chosen.
---@field base Snapshot? What the last good top level made, for a reload to compare with.
---@field watch_definitions (fun(run: Run): function)? Lets a module that is loaded during play join the base.

local runs = {
  ---@type Run
  current = nil,
  -- Tables of ours that scripts can reach, which a reload leaves alone.
  ---@type table<table, boolean>
  shared = {},
  -- Each coroutine with its function, or with `true` once it has started, and each function from `coroutine.wrap` with
  -- its coroutine.
  ---@type table<thread|function, function|thread|true>
  coroutines = setmetatable({}, { __mode = "kv" }),
}

local string_metatable = getmetatable ""

---@param run Run
function runs.enter(run)
  runs.current = run
  run.buttons = {}
  string_metatable.__index = run.library.string
end

-- Whether the script defines `update` or `draw`.
---@return boolean
function runs.has_frames()
  return rawget(runs.current.env, "update") ~= nil or rawget(runs.current.env, "draw") ~= nil
end

-- Whether a function is written in Lua, and not by us.
---@param fn function
---@return boolean
function runs.is_script(fn)
  return debug.getfenv(fn) ~= _G and prototype_id(fn) ~= nil
end

return runs

-- Compiling the script's files: `require`, `load` and their kin.

local check = require "script.prelude.check"
local core = require "script.prelude.core"
local session = require "script.prelude.session"
local snapshot = require "script.reload.snapshot"

local format = string.format

local modules = {}

local HARMLESS = check.names "table.new table.clear"
local PRIVILEGED = check.names "ffi jit jit.opt jit.util jit.profile string.buffer"
local HINTS = {
  { "//", "this Lua has no //: write math.floor(a / b), and -- for a comment" },
  { "[-+*/%%^.]=", "this Lua has no += or its like: write x = x + 1" },
  { "[&|]", "this Lua has no & or |: write and, or, bit.band(a, b) or bit.bor(a, b)" },
  { "<<", "this Lua has no <<: write bit.lshift(a, n)" },
  { ">>", "this Lua has no >>: write bit.rshift(a, n)" },
  { "~[^=]", "this Lua has no ~: write bit.bxor(a, b) or bit.bnot(a)" },
  { "!", "write ~= for != and not for !" },
  { "<%s*c[ol][no]s[te]%s*>", "this Lua has no <const> or <close>" },
}

---@param message string
---@param text string
---@return string
local function with_hint(message, text)
  local wanted, number = tonumber(string.match(message, ":(%d+): ")), 0
  for line in string.gmatch(text, "([^\n]*)\n?") do
    number = number + 1
    if number == wanted then
      local code = string.gsub(string.gsub(string.gsub(line, '%b""', ""), "%b''", ""), "%-%-.*", "")
      for _, hint in ipairs(HINTS) do
        if string.find(code, hint[1]) then return message .. "; " .. hint[2] end
      end
    end
  end
  return message
end

-- With `locals`, running the chunk fills that with a closure over each of its file-level locals.
---@param file string
---@param bytes string
---@param locals table<string, function>?
---@return function?
---@return string? message
local function compile(file, bytes, locals)
  local env = session.run.env
  if core.trusted and string.byte(bytes) == 27 then return load(bytes, "@" .. file, "b", env) end
  local text, why = core.cleaned_source(bytes)
  if not text then return nil, format("%s:1: %s", file, why) end
  local chunk, message = load(text, "@" .. file, "t", env)
  if not chunk then
    return nil, with_hint(message --[[@as string]], text)
  end
  local exposing = locals and load(core.exposing_locals(text), "@" .. file, "t", env)
  if not (locals and exposing) then return chunk end
  return exposing(function(closures)
    for name, closure in next, closures do
      locals[name] = closure
    end
  end)
end

---@param file string
---@param bytes string
---@param ... string
---@return any
local function run_file(file, bytes, ...)
  local locals = {}
  local chunk, message = compile(file, bytes, locals)
  if not chunk then error(message, 0) end
  session.run.locals[file] = locals
  return (chunk(...))
end

function modules.run_main()
  run_file(core.main, check.given("carom", core.read_file(core.main, false)))
end

---@param name string
---@return any
local function find_and_run(name)
  local package = session.run.library.package
  local preloaded = type(package.preload) == "table" and package.preload[name]
  if preloaded then return preloaded(name) end
  if HARMLESS[name] or PRIVILEGED[name] and core.trusted then return require(name) end
  if PRIVILEGED[name] then check.fail("require", format("%q needs --trust", name)) end

  local stem = string.gsub(name, "%.lua$", "")
  local path = string.find(stem, "[/\\]") and stem or string.gsub(stem, "%.", "/")
  local first_problem
  for template in string.gmatch(check.type("require", "package.path", package.path, "string"), "[^;]+") do
    local file = core.normalized((string.gsub(template, "%?", function() return path end)))
    local bytes, problem = core.read_file(file, false)
    if bytes then return run_file(file, bytes, name) end
    first_problem = first_problem or problem
  end
  local library = core.trusted and _G.package.searchpath(name, core.path_of "?.so;" .. _G.package.cpath)
  if library then
    local open, problem = _G.package.loadlib(library, "luaopen_" .. string.gsub(name, "%.", "_"))
    return check.given("require", open, problem)(name)
  end
  check.fail("require", format("module %s not found: %s", check.shown(name), first_problem or "package.path is empty"))
end

-- A loop is found on the stack, since a mark would outlast a module that fails.
---@param name string
---@return any
local function load_module(name)
  local run = session.run
  for level = 2, 1000 do
    local frame = debug.getinfo(level, "f")
    if not frame then break end
    if frame.func == load_module and select(2, debug.getlocal(level, 1)) == name then
      check.fail("require", format("module %s requires itself, directly or through another", check.shown(name)))
    end
  end
  local value = find_and_run(name)
  if value ~= nil or run.loaded[name] == nil then run.loaded[name] = value == nil or value end
  return run.loaded[name]
end

---@param name string
---@return any
function modules.require(name)
  local run = session.run
  if run.loaded[check.type("require", 1, name, "string")] ~= nil then return run.loaded[name] end
  if run.is_starting or not run.base then return load_module(name) end

  -- A module that is first needed during play joins what the next save is compared with.
  local out = core.out
  local generator = { core.generator_state(core.host, out, -1), out[0], out[1], out[2], out[3] }
  local extend = snapshot.watch(run)
  run.is_starting = true
  local is_loaded, value = pcall(load_module, name)
  run.is_starting = false
  if not is_loaded then error(value, 0) end
  extend()
  run.late_modules[#run.late_modules + 1] = { name = name, generator = generator }
  return value
end

---@param chunk string|function
---@param name string?
---@param mode string?
---@param env table?
---@return function?, string?
function modules.load(chunk, name, mode, env)
  if type(chunk) ~= "string" then check.type("load", 1, chunk, "function") end
  name = check.optional(check.type, "load", 2, name, nil, "string")
  env = check.optional(check.type, "load", 4, env, session.run.env, "table")
  return load(chunk, name, core.trusted and mode or "t", env)
end

---@param path string
---@param _ string?
---@param env table?
---@return function?, string?
function modules.loadfile(path, _, env)
  local bytes, problem = core.read_file(check.type("loadfile", 1, path, "string"), false)
  env = check.optional(check.type, "loadfile", 3, env, session.run.env, "table")
  if not bytes then return nil, problem end
  local chunk, message = compile(core.normalized(path), bytes)
  return chunk and setfenv(chunk, env), message
end

---@param path string
---@return any ...
function modules.dofile(path)
  local bytes = check.given("dofile", core.read_file(check.type("dofile", 1, path, "string"), false))
  local chunk, message = compile(core.normalized(path), bytes)
  if not chunk then error(message, 0) end
  return chunk()
end

return modules

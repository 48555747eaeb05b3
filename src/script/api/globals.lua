-- Makes the globals for one run of the top level. Each run has its own copy of every library table.

local check = require "script.support.check"
local contents = require "script.support.contents"
local native = require "script.vm.native"
local packages = require "script.stdlib.package"
local random = require "script.api.rng"
local runs = require "script.support.runs"
local standard = require "script.stdlib.standard"

---@param source table
---@param target table
---@return table
local function copy(source, target)
  for key, value in next, source do
    target[key] = value
  end
  return target
end

-- The standard library with what the API adds to it, and the API's own tables.
---@type table<string, table>, table<string, table>
local libraries, api = {}, {}
for name, functions in next, standard.libraries do
  libraries[name] = copy(functions, {})
end
for _, file in ipairs(native.api_files) do
  for name, functions in next, require(file).globals or {} do
    if not libraries[name] then api[name] = api[name] or setmetatable({}, getmetatable(functions)) end
    copy(functions, libraries[name] or api[name])
    -- `rng` wraps its functions, and has named them itself.
    if name ~= "rng" then check.name_all(name .. ".", functions, 0) end
  end
end

---@param prefix string
---@param functions table
local function name_functions(prefix, functions)
  for key, fn in next, functions do
    local name = prefix .. key
    -- A function with two names goes by the first in the alphabet.
    if type(fn) == "function" and name < (contents.names[fn] or "~") then contents.names[fn] = name end
  end
end

name_functions("", standard.globals)
for name, functions in next, libraries do
  name_functions(name .. ".", functions)
end

-- Reading a name that is not there is an error only if it is a slip for one that is, so `if gfx.later then` works.
---@type table<string, table>
local metatables = {}
for name, functions in next, api do
  metatables[name] = copy(getmetatable(functions) or {}, {})
  metatables[name].__index = function(_, key)
    local hint = functions[key] == nil and type(key) == "string" and #key > 2 and check.suggestion(key, functions) or ""
    if hint ~= "" then check.fail(name .. "." .. key, "no such function" .. hint) end
  end
  runs.shared[metatables[name]] = true
end

local globals = {}

---@return Run
function globals.new_run()
  local library = {}
  for name, functions in next, libraries do
    library[name] = copy(functions, {})
  end
  for name, functions in next, api do
    library[name] = setmetatable(copy(functions, {}), metatables[name])
  end
  random.modules[library.rng] = true

  -- The other names stay free for the game's own modules, such as an input.lua.
  local env = copy(standard.globals, {})
  local loaded = { carom = library.carom }
  for name in next, standard.libraries do
    loaded[name] = library[name]
  end
  library.package = packages.new(loaded)
  env._G = env
  loaded._G = env
  loaded.package = library.package
  copy(library, env)
  -- Many games have a `ui` of their own.
  library.carom.ui = library.ui
  env.ui = nil
  return {
    env = env,
    library = library,
    loaded = loaded,
    locals = {},
    sources = {},
    earlier_sources = {},
    timers = {},
    declared_timers = {},
    config = {},
    theme = {},
    bindings = {},
    buttons = {},
    is_starting = true,
    late_modules = {},
    metatypes = {},
    on_quit = { declared = {}, later = {} },
    streams = {},
  }
end

return globals

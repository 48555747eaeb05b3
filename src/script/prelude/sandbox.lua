-- Makes the globals for one run of the top level. Each run has its own copy of every library table.

local check = require "script.prelude.check"
local core = require "script.prelude.core"
local packages = require "script.prelude.package"
local session = require "script.prelude.session"
local standard = require "script.prelude.standard"

for _, name in ipairs { "timers", "tilemap", "image", "particles", "movement", "world" } do
  require("script.api." .. name)
end
local extras, random = require "script.api.math", require "script.api.rng"

---@type table<string, table>
local api = { rng = random.rng }
for _, name in ipairs { "carom", "gfx", "input", "audio", "collide", "collide3", "vec2", "vec3" } do
  api[name] = require("script.api." .. name)
end
if core.physics_world then
  require "script.api.joints"
  api.physics = require("script.api.physics").physics
end

---@param source table
---@param target table
---@return table
local function copy(source, target)
  for key, value in next, source do
    target[key] = value
  end
  return target
end

copy(extras.math, copy(random.math, standard.libraries.math))
copy(extras.table, standard.libraries.table)
check.name_all("math.", standard.libraries.math, 0)
check.name_all("table.", extras.table, 0)

-- Reading a name that is not there is an error only if it is a slip for one that is, so `if gfx.later then` works.
---@type table<string, table>
local metatables = {}
for name, functions in next, api do
  if name ~= "rng" then check.name_all(name .. ".", functions, 0) end
  metatables[name] = copy(getmetatable(functions) or {}, {})
  metatables[name].__index = function(_, key)
    local hint = functions[key] == nil and type(key) == "string" and #key > 2 and check.suggestion(key, functions) or ""
    if hint ~= "" then check.fail(name .. "." .. key, "no such function" .. hint) end
  end
  session.shared[metatables[name]] = true
end

local sandbox = {}

---@return Run
function sandbox.new_run()
  local library = {}
  for name, functions in next, standard.libraries do
    library[name] = copy(functions, {})
  end
  for name, functions in next, api do
    library[name] = setmetatable(copy(functions, {}), metatables[name])
  end
  for name in next, api do
    if name ~= "carom" then library.carom[name] = library[name] end
  end
  random.modules[library.rng] = true

  -- The other names stay free for the game's own modules, such as an input.lua.
  local env, loaded = copy(standard.globals, {}), { carom = library.carom }
  for name in next, standard.libraries do
    loaded[name] = library[name]
  end
  library.package = packages.new(loaded)
  env._G, loaded._G, loaded.package = env, env, library.package
  return {
    env = copy(library, env),
    library = library,
    loaded = loaded,
    locals = {},
    timers = {},
    declared_timers = {},
    timer_counts = {},
    bindings = {},
    buttons = {},
    is_starting = true,
    late_modules = {},
    metatypes = {},
    streams = {},
  }
end

return sandbox

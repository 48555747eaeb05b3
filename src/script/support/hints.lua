-- "Did you mean" for Lua's own errors about a nil value, such as "attempt to call field 'clmap'".

local check = require "script.support.check"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local runs = require "script.support.runs"
local vectors = require "script.support.vectors"
local sources = require "script.support.sources"

local hints = {}

-- How many `__index` tables are followed.
local MAX_PARENTS = 16

-- The tables that indexing a value looks in. Runs no script code.
---@param value any
---@return table[]
local function tables_behind(value)
  local tables = {}
  local library = runs.current.library
  for _ = 1, MAX_PARENTS do
    if type(value) == "table" then tables[#tables + 1] = value end
    local metatable = debug.getmetatable(value)
    local state = objects.states[value]
    value = state and state.kind.methods
      or metatable == vectors.VEC2 and library.vec2
      or metatable == vectors.VEC3 and library.vec3
      or metatable and rawget(metatable, "__index")
    if type(value) ~= "table" then break end
  end
  return tables
end
hints.tables_behind = tables_behind

---@param value any
---@param key string|number
---@return any
local function field_of(value, key)
  for _, t in ipairs(tables_behind(value)) do
    if rawget(t, key) ~= nil then return rawget(t, key) end
  end
end
hints.field_of = field_of

-- The upvalues of a function, over its globals.
---@param fn function
---@return table
local function scope_of(fn)
  local scope = {}
  for index = 1, debug.getinfo(fn, "u").nups do
    local name, value = debug.getupvalue(fn, index)
    scope[name] = value
  end
  return setmetatable(scope, { __index = getfenv(fn) })
end

-- The value that lacks the field, if the line spells it out as a chain of names such as `hero.body.field`.
---@param thread thread
---@param frame debuginfo
---@param field string
---@return any
local function owner_of(thread, frame, field)
  for _, names in ipairs(native.owners(sources.text_of(frame), frame.currentline, field)) do
    local value = field_of(scope_of(frame.func), names[1])
    if names.slot then value = select(2, debug.getlocal(thread, 0, names.slot)) end
    for i = 2, #names do
      value = field_of(value, names[i])
    end
    if value ~= nil and field_of(value, field) == nil then return value end
  end
end

-- A suggestion for the end of the message, from the one table that was indexed; or nothing.
---@param message string
---@param thread thread Where the error was raised.
---@param frame debuginfo? Its innermost frame.
---@return string
function hints.for_nil(message, thread, frame)
  local what, name = string.match(message, "attempt to [%a ]- (%a+) '([%w_]+)' %(a nil value%)$")
  if not (name and frame and check.is_script_frame(frame)) then return "" end
  local tables = {}
  if what == "global" then
    tables = tables_behind(scope_of(frame.func))
    tables[#tables + 1] = runs.current.locals[string.sub(frame.source, 2)]
  elseif what == "field" or what == "method" then
    tables = tables_behind(owner_of(thread, frame, name))
  end
  local known = {}
  for _, source in ipairs(tables) do
    for key in next, source do
      known[key] = true
    end
  end
  return known[name] and "" or check.suggestion(name, known)
end

return hints

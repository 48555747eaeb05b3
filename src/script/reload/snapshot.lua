-- A shallow copy of everything that a top level left behind. Tables, functions, the cells that hold their
-- upvalues, and objects are all nodes, and each node's copy maps its keys to their values.

local objects = require "script.support.objects"
local runs = require "script.support.runs"

local type = type
local next = next

---@class Cell
---@field holder function
---@field index integer
---@field is_mutable boolean? Known not to be taken for a constant by the JIT.

---@class Snapshot
---@field root table
---@field copies table<any, table>
---@field kinds table<any, string> "table", "function", "cell", "coroutine", or an object's kind.
---@field references table<any, integer> In how many places each node is.
---@field cells table<lightuserdata, Cell>

-- Keys for the places that are not fields. They are functions of ours, and so never nodes.
local snapshot = {
  METATABLE = function() end,
  ENVIRONMENT = function() end,
  VALUE = function() end,
  FINGERPRINT = function() end,
}

local ROOTS = {
  "env", "library", "loaded", "locals", "declared_timers", "config", "theme", "bindings", "metatypes", "on_quit",
  "streams",
}

---@param value any
---@return string?
local function kind_of(value)
  local kind = type(value)
  if kind == "table" then return not runs.shared[value] and kind or nil end
  if kind == "thread" or kind == "function" and runs.coroutines[value] then return "coroutine" end
  if kind == "function" then return runs.is_script(value) and kind or nil end
  local state = kind == "userdata" and objects.states[value]
  return state and state.kind.name or nil
end

---@param t table
---@return table
local function shallow_copy(t)
  local copy = {}
  for key, value in next, t do
    copy[key] = value
  end
  return copy
end

---@param version Snapshot
---@param fn function
---@return table
local function copy_function(version, fn)
  local copy = { [snapshot.ENVIRONMENT] = getfenv(fn) }
  for index = 1, debug.getinfo(fn, "u").nups do
    local id = debug.upvalueid(fn, index)
    local cell = version.cells[id] or { holder = fn, index = index }
    local name = debug.getupvalue(fn, index)
    version.cells[id] = cell
    version.kinds[cell] = "cell"
    -- Bytecode may have been stripped of its names.
    copy[name ~= "" and name or "upvalue " .. index] = cell
  end
  return copy
end

---@param version Snapshot
---@param node any
---@return table
local function copy_of(version, node)
  local kind = version.kinds[node]
  if kind == "table" then
    local copy = shallow_copy(node)
    copy[snapshot.METATABLE] = debug.getmetatable(node)
    return copy
  end
  if kind == "function" then return copy_function(version, node) end
  if kind == "cell" then return { [snapshot.VALUE] = select(2, debug.getupvalue(node.holder, node.index)) } end
  if kind == "coroutine" then return {} end
  local state = objects.states[node]
  local copy = state.kind.contents and state.kind.contents(state) or {}
  for field, holding in next, state.kind.holds do
    if holding == "declared" then copy[field] = state[field] end
  end
  copy[snapshot.FINGERPRINT] = state.kind.fingerprint and state.kind.fingerprint(state)
  return copy
end

-- Adds the nodes that the values lead to, short of the `foreign` ones.
---@param version Snapshot
---@param values table
---@param foreign table<any, boolean>
local function explore(version, values, foreign)
  local references = version.references
  local kinds = version.kinds
  local pending = {}
  local count = 0
  local function reach(value)
    local kind = type(value)
    if kind == "number" or kind == "string" or kind == "boolean" then return end
    if references[value] then
      references[value] = references[value] + 1
    elseif not foreign[value] then
      kinds[value] = kinds[value] or kind_of(value)
      if kinds[value] then
        references[value] = 1
        pending[count + 1] = value
        count = count + 1
      end
    end
  end
  for _, value in next, values do
    reach(value)
  end
  while count > 0 do
    local node = pending[count]
    count = count - 1
    local copy = copy_of(version, node)
    version.copies[node] = copy
    for key, value in next, copy do
      reach(key)
      reach(value)
    end
  end
end

---@param run Run
---@param foreign table<any, boolean>? Values of the live game that this run was lent.
---@return Snapshot
function snapshot.take(run, foreign)
  local root = {}
  for _, name in ipairs(ROOTS) do
    root[name] = run[name]
  end
  local version = { root = root, copies = {}, kinds = {}, references = {}, cells = {} }
  explore(version, { root }, foreign or {})
  for _, closures in next, run.locals do
    for _, closure in next, closures do
      version.cells[debug.upvalueid(closure, 1)].is_mutable = true
    end
  end
  return version
end

-- Returns a function that adds to the run's base whatever was defined in between.
---@param run Run
---@return function
function snapshot.watch(run)
  local before = {}
  for _, name in ipairs(ROOTS) do
    before[run[name]] = shallow_copy(run[name])
  end
  return function()
    local base = assert(run.base)
    local added = {}
    for root, earlier in next, before do
      for key, value in next, root do
        if not rawequal(earlier[key], value) then
          base.copies[root][key] = value
          added[#added + 1] = value
        end
      end
    end
    explore(base, added, {})
  end
end

-- How many items from 1 have no gap. `#` may give any border.
---@param t table
---@return integer
function snapshot.length(t)
  local length = 0
  while rawget(t, length + 1) ~= nil do
    length = length + 1
  end
  return length
end

---@param list table
---@return table<any, boolean>
function snapshot.items_of(list)
  local items = {}
  for i = 1, snapshot.length(list) do
    local item = rawget(list, i)
    if item == item then items[item] = true end
  end
  return items
end

-- What is at a node's key now.
---@param kind string
---@param node any
---@param key any
---@return any
function snapshot.current(kind, node, key)
  if kind == "cell" then return (select(2, debug.getupvalue(node.holder, node.index))) end
  if kind == "table" then return rawget(node, key) end
end

return snapshot

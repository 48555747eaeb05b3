-- Images, worlds, timers and the like. A script holds an empty userdata; the state behind it is out of its reach,
-- and a reload can replace that in place.

local check = require "script.support.check"
local contents = require "script.support.contents"
local dialect = require "script.vm.dialect"
local native = require "script.vm.native"
local stack = require "script.vm.stack"

-- `id` is the native object's, and `fields` what a script can read.
---@alias State table<string, any>

-- How a field of a state holds the script's values. A reload swaps old functions for new in all of them.
---@alias Holding
---| "declared" # One value, which is part of how the top level made the object, and so is compared and paired.
---| "value" # One value.
---| "values" # A table of the object's own, whose values are the script's.
---| "keys" # A table of the object's own, whose keys are the script's.

-- A kind of object. docs/contributing.md tells how to add one.
---@class Kind
---@field name string
---@field methods table<string, function>
---@field prototype userdata
---@field holds table<string, Holding> Every field of its state that leads to a script's value.
---@field fingerprint (fun(state: State): any)? Equal for two that were made alike.
---@field contents (fun(state: State): table)? For a container: its members in order, and its settings, for `merge`.
---@field merge (fun(live: State, fresh: State, before: table, after: table, pairing: Pairing))? Replaces adopting.
---@field exchange (fun(live: State, fresh: State))? Called on a reload, before either is dropped: copy caches.
---@field settle (fun(state: State, edited: table<table, boolean>))? Catches up with the tables that a reload edited.
---@field load_again (fun(state: State): any)? For an asset: the same one, from its `files` as they are now.
---@field index (fun(state: State): State)? As a target: a state whose `id` is a native index.
---@field id_of (fun(state: State, item: any): number?)? For such a state.
---@field item (fun(state: State, id: number): any)? For such a state.
---@field is_world boolean? Whether such a state has to be told when one of its items moves.
---@field members (fun(state: State): table)? As a target: a plain list.
---@field area (fun(state: State): table)? The rect that it stands for, where a shape's bounds are wanted.

local objects = {
  ---@type table<string, Kind>
  kinds = {},
}

-- Each userdata keeps its own state alive. A strong value here would leak any world that its items refer to.
---@type table<any, State>
local states = setmetatable({}, { __mode = "kv" })
objects.states = states

-- A finalizer may run in the middle of a native call, so it only leaves a note.
local dead = {}

---@param object userdata
local function finalize(object)
  local state = debug.getfenv(object)
  -- The state lingers in `states` for another collection, and its id will by then be another object's.
  dead[#dead + 1] = state.id
  state.id = nil
end

function objects.free_dead()
  while dead[1] do
    native.free(table.remove(dead))
  end
end

---@param name string
---@param methods table<string, function>
---@param is_native boolean Whether its state has the `id` of a native object, which is freed with it.
---@param holds table<string, Holding>?
---@return Kind
function objects.kind(name, methods, is_native, holds)
  local prototype = dialect.new_userdata(true)
  local metatable = getmetatable(prototype)
  metatable.__metatable = name
  metatable.__gc = is_native and finalize or nil
  function metatable.__index(object, key)
    local fields = states[object].fields
    local found = methods[key] or fields and fields[key]
    local hint = found == nil and type(key) == "string" and #key > 2 and check.suggestion(key, methods) or ""
    if hint ~= "" then check.fail(name .. ":" .. key, "no such method" .. hint) end
    return found
  end
  function metatable.__newindex(_, key)
    check.fail(name, "its fields cannot be set, so neither can " .. check.shown(key))
  end
  function metatable.__tostring()
    return name
  end
  check.name_all(name .. ":", methods, 1)
  objects.kinds[name] = { name = name, methods = methods, prototype = prototype, holds = holds or {} }
  return objects.kinds[name]
end

-- For methods that another file has.
---@param kind Kind
---@param methods table<string, function>
function objects.add_methods(kind, methods)
  check.name_all(kind.name .. ":", methods, 1)
  for name, method in next, methods do
    kind.methods[name] = method
  end
end

---@param kind Kind
---@param state State
---@return any
function objects.new(kind, state)
  local object = contents.note_creation(dialect.new_userdata(kind.prototype))
  state.kind = kind
  states[object] = state
  return debug.setfenv(object, state)
end

local SLACK = 32 * 2 ^ 20
local collect_at = SLACK

local function collect()
  collectgarbage()
  objects.free_dead()
  collect_at = math.min(2 * native.object_bytes(), native.object_bytes() + 4 * SLACK) + SLACK
end

-- Calls a native function that allocates. Lua's collector does not see that memory, so it is run from here.
---@param name string
---@param allocate fun(name: string, ...): any
---@param ... any
---@return any
function objects.allocate(name, allocate, ...)
  objects.free_dead()
  if native.object_bytes() > collect_at then collect() end
  local ok, result = pcall(allocate, name, ...)
  if ok then return result end
  if not stack.is_memory_error(result) then error(result, 0) end
  collect()
  return (allocate(name, ...))
end

-- Calls a native function that returns a problem. If memory ran out, garbage is collected and it is called once more.
---@param call fun(...): any, string?
---@param ... any
---@return any, string?
function objects.call_with_retry(call, ...)
  local result, problem = call(...)
  if not (problem and native.is_out_of_memory()) then return result, problem end
  collect()
  return call(...)
end

-- Loads a file of the game's, and returns the state for it. A reload loads it again if one of its `files` has changed.
---@param name string
---@param load fun(path: string, setting: any): any, string? A native call.
---@param path any
---@param setting any
---@return State
function objects.load_asset(name, load, path, setting)
  check.type(name, 1, path, "string")
  local loaded = objects.allocate(name, function() return check.succeeded(name, load(path, setting)) end)
  local state = type(loaded) == "table" and loaded or { id = loaded, files = { [native.normalized(path)] = true } }
  state.path = native.normalized(path)
  return state
end

---@param name string
---@param arg Argument
---@param object any
---@param kind Kind
---@return State
function objects.check(name, arg, object, kind)
  local state = states[object]
  if not state or state.kind ~= kind then check.wrong(name, arg, check.shown(kind.prototype), object) end
  return state
end

-- For the object that a method was called on.
---@param name string
---@param object any
---@param kind Kind
---@return State
function objects.self(name, object, kind)
  local state = states[object]
  if not state or state.kind ~= kind then
    local wanted = check.shown(kind.prototype)
    local given = check.shown(object)
    check.fail(name, string.format("must be called on %s with a colon, not on %s", wanted, given))
  end
  return state
end

-- Trades the contents of two states, so that whoever holds the first has the second's.
---@param live State
---@param fresh State
function objects.adopt(live, fresh)
  if live.kind.exchange then live.kind.exchange(live, fresh) end
  local keys = {}
  for _, state in ipairs { live, fresh } do
    for key in next, state do
      keys[key] = true
    end
  end
  for key in next, keys do
    live[key], fresh[key] = fresh[key], live[key]
  end
end

return objects

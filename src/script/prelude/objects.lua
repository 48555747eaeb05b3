-- Images, worlds, timers and the like. A script holds an empty userdata; the state behind it is out of its reach,
-- and a reload can replace that in place.

local check = require "script.prelude.check"
local contents = require "script.prelude.contents"
local core = require "script.prelude.core"

local host = core.host

-- `id` is the native object's, and `fields` what a script can read.
---@alias State table<string, any>

-- What a reload needs of a kind is optional.
---@class Kind
---@field name string
---@field methods table<string, function>
---@field prototype userdata
---@field fingerprint (fun(state: State): any)? Equal for two that were made alike.
---@field parts (fun(state: State): table)? The script's values that it holds, to be paired.
---@field merge (fun(live: State, fresh: State, before: table, after: table, pairing: Pairing))? Replaces adopting.
---@field exchange (fun(live: State, fresh: State))? Shares what must last, whichever of the two is kept.
---@field swap (fun(state: State, swap: fun(value: any): any))? Passes each script value that it holds through `swap`.
---@field settle (fun(state: State, edited: table<table, boolean>))? Catches up with the tables that a reload edited.
---@field refreshed (fun(state: State, changed: table<string, boolean>): any)? The same asset from changed files.
---@field index (fun(state: State): State)? As a target: a state whose `id` is a native index.
---@field id_of (fun(state: State, item: any): number?)? For such a state.
---@field item (fun(state: State, id: number): any)? For such a state.
---@field members (fun(state: State): table)? As a target: a plain list.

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
local function bury(object)
  local state = debug.getfenv(object)
  -- The state lingers in `states` for another collection, and its id will by then be another object's.
  dead[#dead + 1], state.id = state.id, nil
end

function objects.free_dead()
  while dead[1] do
    core.free(host, table.remove(dead))
  end
end

---@param name string
---@param methods table<string, function>
---@param is_native boolean
---@return Kind
function objects.kind(name, methods, is_native)
  local prototype = newproxy(true)
  local metatable = getmetatable(prototype)
  metatable.__metatable, metatable.__gc = name, is_native and bury or nil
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
  objects.kinds[name] = { name = name, methods = methods, prototype = prototype }
  return objects.kinds[name]
end

---@param kind Kind
---@param state State
---@return any
function objects.new(kind, state)
  local object = contents.note_birth(newproxy(kind.prototype))
  state.kind, states[object] = kind, state
  return debug.setfenv(object, state)
end

local SLACK = 32 * 2 ^ 20
local collect_at = SLACK

local function collect()
  collectgarbage()
  objects.free_dead()
  collect_at = math.min(2 * core.object_bytes(host), core.object_bytes(host) + 4 * SLACK) + SLACK
end

-- Calls a native function that allocates. Lua's collector does not see that memory, so it is run from here.
---@param name string
---@param allocate fun(...): any, string?
---@param ... any
---@return any
function objects.allocate(name, allocate, ...)
  objects.free_dead()
  if core.object_bytes(host) > collect_at then collect() end
  for attempt = 1, 2 do
    local result, message = allocate(...)
    if result and result == result then return result end
    message = message or core.last_error()
    if attempt == 2 or not string.find(message, core.out_of_memory, 1, true) then check.fail(name, message) end
    collect()
  end
end

---@param name string
---@param place Place
---@param object any
---@param kind Kind
---@return State
function objects.check(name, place, object, kind)
  local state = states[object]
  if not state or state.kind ~= kind then check.wrong(name, place, check.shown(kind.prototype), object) end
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
    local wanted, given = check.shown(kind.prototype), check.shown(object)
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

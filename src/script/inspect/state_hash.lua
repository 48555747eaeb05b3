-- A game's state, for telling whether two runs of it have come out alike: as a hash, and as a list of values for a
-- message. `vm/state_hash.rs` walks tables and functions. This gives it what lies inside objects and coroutines.

local heap = require "script.support.heap"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"
local shown = require("script.support.check").shown

local MAX_LEVEL = require("script.vm.stack").MAX_LEVEL
-- A listing stops after this many tables and functions.
local MAX_LISTED = 100000

local state_hash = {}

---@param thread thread
---@return table
local function thread_fields(thread)
  local frames = {}
  local fields = { status = coroutine.status(thread), frames = frames }
  if heap.is_unstarted(thread) then fields["function"] = runs.coroutines[thread] end
  for level = 0, fields.status == "suspended" and MAX_LEVEL or -1 do
    local frame = debug.getinfo(thread, level, "fl")
    if not frame then break end
    if runs.is_script(frame.func) then
      local locals = { ["(function)"] = frame.func, ["(line)"] = frame.currentline }
      frames[#frames + 1] = locals
      heap.each_local(thread, level, function(name, value, _, _, index) locals[name .. " #" .. index] = value end)
    end
  end
  return fields
end

-- For each object and coroutine, a table of what it holds.
---@return table<any, table>
local function hidden_fields()
  local hidden = {}
  for key, value in next, runs.coroutines do
    hidden[key] = type(key) == "thread" and thread_fields(key) or { coroutine = value }
  end
  for object, state in next, objects.states do
    if next(state.kind.holds) then
      local fields = { remaining = state.remaining }
      for field in next, state.kind.holds do
        fields[field] = state[field]
      end
      hidden[object] = fields
      if type(state.thread) == "thread" then hidden[state.thread] = thread_fields(state.thread) end
    end
  end
  return hidden
end

---@return table
local function roots()
  local run = runs.current
  local generator = native.GeneratorState.new()
  native.generator_state("rewind", generator, native.NONE)
  local timers = {}
  for _, timer in ipairs(run.timers) do
    if not objects.states[timer].is_over then timers[#timers + 1] = timer end
  end
  local rng = { generator.a, generator.d }
  return { env = run.env, loaded = run.loaded, locals = run.locals, timers = timers, rng = rng }
end

---@return number
function state_hash.hash()
  return native.hash_state(roots(), hidden_fields())
end

---@param node any
---@param hidden table<any, table>
---@return table
local function fields_of(node, hidden)
  if type(node) == "table" then return rawget(debug.getmetatable(node) or {}, "__mode") and {} or node end
  if type(node) ~= "function" or not runs.is_script(node) then return hidden[node] or {} end
  local upvalues = {}
  for index = 1, debug.getinfo(node, "u").nups do
    local name, value = debug.getupvalue(node, index)
    upvalues[name] = value
  end
  return upvalues
end

-- The path and then the text of each value, the nearest to the game's variables first.
---@return string[]
function state_hash.listing()
  local hidden = hidden_fields()
  local all = roots()
  local listing = {}
  local paths = { [all.env] = "_G" }
  local pending = {}
  local function add(path, value)
    listing[#listing + 1] = path
    if not heap.IS_REFERENCE[type(value)] then
      listing[#listing + 1] = type(value) == "number" and native.shortest(value) or shown(value)
    elseif paths[value] then
      listing[#listing + 1] = "the same as " .. paths[value]
    else
      listing[#listing + 1] = "a " .. type(value)
      paths[value] = path
      if #pending < MAX_LISTED then pending[#pending + 1] = value end
    end
  end
  for _, file in ipairs(ordered.keys(all.locals)) do
    for _, name in ipairs(ordered.keys(all.locals[file])) do
      local _, value = debug.getupvalue(all.locals[file][name], 1)
      add(file == native.main and name or file .. "'s " .. name, value)
    end
  end
  for _, name in ipairs(ordered.keys(all.env)) do
    add(type(name) == "string" and name or shown(name), rawget(all.env, name))
  end
  add("(timers)", all.timers)
  add("(the state of rng)", all.rng)
  add("(the modules)", all.loaded)
  add("(the files' locals)", all.locals)
  for _, node in ipairs(pending) do
    local fields = fields_of(node, hidden)
    local metatable = type(node) == "table" and debug.getmetatable(node)
    if metatable then add(paths[node] .. " (its metatable)", metatable) end
    for position, key in ipairs(ordered.keys(fields)) do
      local is_reference = heap.IS_REFERENCE[type(key)]
      local label = "[" .. (is_reference and "key " .. position or shown(key)) .. "]"
      if type(key) == "string" then label = "." .. key end
      if is_reference then add(paths[node] .. label .. " (the key)", key) end
      add(paths[node] .. label, rawget(fields, key))
    end
  end
  return listing
end

return state_hash

-- One walk of the live heap, which swaps old functions for new ones and new tables for their live partners.

local objects = require "script.prelude.objects"
local session = require "script.prelude.session"

local type, next, rawequal = type, next, rawequal

local swap = {}

---@param pairing Pairing
---@return table<any, any>
local function replacements_of(pairing)
  local replacements = {}
  for new, old in next, pairing.old_of do
    local kind = pairing.new.kinds[new]
    if kind == "function" then
      replacements[old] = new
    elseif kind ~= "cell" then
      replacements[new] = old
    end
  end
  return replacements
end

-- Returns the states of the objects that it met.
---@param pairing Pairing
---@param joins table<lightuserdata, Cell>
---@param roots table
---@return State[]
function swap.heap(pairing, joins, roots)
  local replacements, seen, pending, count, met = replacements_of(pairing), {}, {}, 0, {}

  local function swapped(value)
    local kind = type(value)
    if kind ~= "table" and kind ~= "function" and kind ~= "userdata" and kind ~= "thread" then return value end
    value = replacements[value] or value
    if not seen[value] then
      seen[value], pending[count + 1], count = true, value, count + 1
    end
    return value
  end

  local function visit_table(t)
    local moved
    for key, value in next, t do
      local now = swapped(value)
      if replacements[value] then rawset(t, key, now) end
      if type(key) ~= "string" and not rawequal(swapped(key), key) then
        moved = moved or {}
        moved[key] = now
      end
    end
    if moved then
      for key, value in next, moved do
        rawset(t, key, nil)
        rawset(t, replacements[key], value)
      end
    end
    local metatable = debug.getmetatable(t)
    if metatable and not rawequal(swapped(metatable), metatable) then debug.setmetatable(t, replacements[metatable]) end
  end

  local function visit_function(fn)
    setfenv(fn, swapped(getfenv(fn)))
    for index = 1, 255 do
      if not debug.getupvalue(fn, index) then break end
      local cell = joins[debug.upvalueid(fn, index)]
      if cell then debug.upvaluejoin(fn, index, cell.holder, cell.index) end
      debug.setupvalue(fn, index, swapped(select(2, debug.getupvalue(fn, index))))
    end
  end

  -- Only named locals are swapped: the function that a frame is running has to stay the one it is.
  local function visit_thread(thread)
    for level = 0, 10000 do
      local frame = debug.getinfo(thread, level, "f")
      if not frame then break end
      if session.is_script(frame.func) then
        visit_function(frame.func)
        for index = 1, 255 do
          local name, value = debug.getlocal(thread, level, index)
          if not name then break end
          local now = swapped(value)
          if string.sub(name, 1, 1) ~= "(" then debug.setlocal(thread, level, index, now) end
        end
      end
    end
  end

  swapped(roots)
  for node, kind in next, pairing.new.kinds do
    if kind ~= "cell" then swapped(node) end
  end
  for thread, fn in next, session.coroutines do
    swapped(thread)
    -- A coroutine that has not started shows no frame.
    if type(fn) == "function" and session.is_script(fn) then visit_function(fn) end
  end
  while count > 0 do
    local value = pending[count]
    local kind = type(value)
    count = count - 1
    if kind == "table" then
      visit_table(value)
    elseif kind == "function" then
      if session.is_script(value) then visit_function(value) end
    elseif kind == "thread" then
      visit_thread(value)
    elseif objects.states[value] then
      local state = objects.states[value]
      met[#met + 1] = state
      if state.kind.swap then state.kind.swap(state, swapped) end
    end
  end
  return met
end

-- The new snapshot with live nodes in place of the new run's, to compare the next save with.
---@param pairing Pairing
---@return Snapshot
function swap.snapshot(pairing)
  local new = pairing.new
  local base = { root = pairing.old.root, copies = {}, kinds = {}, references = {}, cells = {} }
  local function live(value)
    return new.kinds[value] ~= "cell" and pairing:live(value) or value
  end
  for node, copy in next, new.copies do
    local own, translated = live(node), {}
    for key, value in next, copy do
      translated[live(key)] = live(value)
    end
    base.copies[own], base.kinds[own], base.references[own] = translated, new.kinds[node], new.references[node]
    if new.kinds[node] == "cell" then base.cells[debug.upvalueid(node.holder, node.index)] = node end
  end
  return base
end

return swap

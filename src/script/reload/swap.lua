-- Swaps old functions for new ones, and new tables for their live partners, all through the live heap. Waiting
-- coroutines move into the new code too.

local dialect = require "script.vm.dialect"
local frames = require "script.support.frames"
local heap = require "script.support.heap"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"

local type = type
local next = next

---@class SwapPlan
---@field replacements table<any, any>
---@field holders table<any, boolean> The tables, functions and coroutines that may hold something to swap.
---@field states State[] The objects of the game.
---@field moves table<thread, table<function, Move>> For each waiting coroutine, by the closure of a frame.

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

---@param thread thread
---@param plan SwapPlan
---@param edits Edits
local function plan_moves(thread, plan, edits)
  local moves = {}
  for level = 0, math.huge do
    local frame = debug.getinfo(thread, level, "f")
    if not frame then break end
    local fn = frame.func
    if runs.is_script(fn) and not moves[fn] then
      -- A frame that stays in its old closure has to see the game's new locals and functions.
      plan.holders[fn] = true
      moves[fn] = edits:move_of(fn, plan.replacements[fn])
      if moves[fn] then plan.holders[moves[fn].fn] = true end
    end
  end
  if next(moves) and coroutine.status(thread) == "suspended" then plan.moves[thread] = moves end
end

-- Finds what `apply` has to go over, and makes the new versions of closures. Changes nothing in the game.
---@param pairing Pairing
---@param edits Edits
---@param roots any[]
---@return SwapPlan
function swap.plan(pairing, edits, roots)
  local replacements = replacements_of(pairing)
  local holders = {}
  local plan = { replacements = replacements, holders = holders, states = {}, moves = {} }
  local threads = {}
  for node, kind in next, pairing.new.kinds do
    if kind ~= "cell" then roots[#roots + 1] = kind ~= "function" and replacements[node] or node end
    -- An object may take over the contents of its new partner.
    if objects.kinds[kind] then roots[#roots + 1] = node end
  end

  local function is_replaced(value)
    if type(value) == "function" and not replacements[value] then replacements[value] = edits:update(value) end
    return replacements[value]
  end
  local function enter(node)
    local kind = type(node)
    local state = objects.states[node]
    if kind == "function" then holders[replacements[node] or node] = true end
    if kind == "thread" then threads[#threads + 1] = node end
    if state and not replacements[node] then table.insert(plan.states, state) end
    return kind ~= "table" or not replacements[node]
  end
  heap.walk(roots, enter, function(key, value, node)
    local has_replaced_key = is_replaced(key)
    if (is_replaced(value) or has_replaced_key) and type(node) ~= "function" then holders[node] = true end
  end)
  for _, thread in ipairs(threads) do
    plan_moves(thread, plan, edits)
  end
  return plan
end

---@param t table
---@param replacements table<any, any>
local function swap_in_table(t, replacements)
  local moved = {}
  for key, value in next, t do
    if replacements[value] then rawset(t, key, replacements[value]) end
    if replacements[key] then moved[#moved + 1] = key end
  end
  for _, key in ipairs(moved) do
    rawset(t, replacements[key], rawget(t, key))
    rawset(t, key, nil)
    if type(key) == "function" then ordered.transfer_rank(key, replacements[key]) end
  end
end

---@param fn function
---@param replacements table<any, any>
---@param joins table<lightuserdata, Cell>
local function swap_in_function(fn, replacements, joins)
  local environment = replacements[getfenv(fn)]
  if environment then setfenv(fn, environment) end
  for index = 1, math.huge do
    if not debug.getupvalue(fn, index) then break end
    local cell = joins[debug.upvalueid(fn, index)]
    if cell then debug.upvaluejoin(fn, index, cell.holder, cell.index) end
    local _, value = debug.getupvalue(fn, index)
    if replacements[value] then debug.setupvalue(fn, index, replacements[value]) end
  end
end

---@param thread thread
---@param replacements table<any, any>
local function swap_in_thread(thread, replacements)
  local body = heap.is_unstarted(thread) and replacements[runs.coroutines[thread]]
  if body then
    dialect.set_body(thread, body)
    runs.coroutines[thread] = body
  end
  local function swap_local(_, value, _, level, index)
    if replacements[value] then debug.setlocal(thread, level, index, replacements[value]) end
  end
  for level = 0, math.huge do
    local frame = debug.getinfo(thread, level, "f")
    if not frame then break end
    if runs.is_script(frame.func) then heap.each_local(thread, level, swap_local) end
  end
end

---@param plan SwapPlan
---@param merged Merged
function swap.apply(plan, merged)
  local replacements = plan.replacements
  for t in next, merged.tables do
    plan.holders[t] = true
  end
  for node in next, plan.holders do
    local kind = type(node)
    if kind == "table" then
      swap_in_table(node, replacements)
    elseif kind == "function" and runs.is_script(node) then
      swap_in_function(node, replacements, merged.joins)
    elseif kind == "thread" then
      swap_in_thread(node, replacements)
    end
    local metatable = replacements[debug.getmetatable(node)]
    if metatable then debug.setmetatable(node, metatable) end
  end
  for _, state in ipairs(plan.states) do
    for field, holding in next, state.kind.holds do
      if holding == "values" or holding == "keys" then
        swap_in_table(state[field] or {}, replacements)
      else
        state[field] = replacements[state[field]] or state[field]
      end
    end
  end

  for thread in next, frames.pending do
    frames.pending[thread] = nil
  end
  for thread, moves in next, plan.moves do
    frames.move(thread, moves)
  end
end

-- The new snapshot with live nodes in place of the new run's, to compare the next reload with. Its `cells` are left for
-- `index_cells`.
---@param pairing Pairing
---@return Snapshot
function swap.snapshot(pairing)
  local new = pairing.new
  local base = { root = pairing.old.root, copies = {}, kinds = {}, references = {}, cells = {} }
  local function live(value)
    return new.kinds[value] ~= "cell" and pairing:live(value) or value
  end
  local function translated(copy)
    local is_plain = true
    for key, value in next, copy do
      is_plain = is_plain and not (new.kinds[key] or new.kinds[value])
    end
    if is_plain then return copy end
    local translation = {}
    for key, value in next, copy do
      translation[live(key)] = live(value)
    end
    return translation
  end
  for node, copy in next, new.copies do
    local own = live(node)
    base.copies[own] = translated(copy)
    base.kinds[own] = new.kinds[node]
    base.references[own] = new.references[node]
  end
  return base
end

-- A cell has its final identity only once `apply` has joined it.
---@param base Snapshot
---@param new Snapshot
function swap.index_cells(base, new)
  for _, cell in next, new.cells do
    base.cells[debug.upvalueid(cell.holder, cell.index)] = cell
  end
end

return swap

-- Writes into the live game what differs between two saves. Values go in as the new run has them; the swap that
-- follows turns them into their live partners.

local objects = require "script.support.objects"
local snapshot = require "script.reload.snapshot"

local merge = {}

local next = next
local rawget = rawget
local rawset = rawset
local length = snapshot.length
local METATABLE = snapshot.METATABLE
local VALUE = snapshot.VALUE
local FINGERPRINT = snapshot.FINGERPRINT

---@param pairing Pairing
---@param target table
---@param before table
---@param after table
---@return integer covered How many indices from 1 this dealt with.
local function edit_items(pairing, target, before, after)
  local old_length = length(before)
  local new_length = length(after)
  if old_length ~= new_length then
    for i = math.max(length(target), old_length, new_length), 1, -1 do
      rawset(target, i, nil)
    end
    for i = 1, new_length do
      rawset(target, i, after[i])
    end
    return math.max(old_length, new_length)
  end
  local is_held, is_resized
  for i = 1, old_length do
    if not pairing:is_same(before[i], after[i]) then
      if not is_held then
        is_held = snapshot.items_of(target)
        is_resized = length(target) ~= old_length
      end
      local is_removed = pairing.old.kinds[before[i]] == "table" and not is_held[before[i]]
      if rawequal(rawget(target, i), before[i]) or not is_resized and not is_removed then
        rawset(target, i, after[i])
      end
    end
  end
  return old_length
end

---@param pairing Pairing
---@param target table
---@param before table
---@param after table
local function edit_table(pairing, target, before, after)
  local covered = edit_items(pairing, target, before, after)
  local function write(key, value)
    if rawequal(key, METATABLE) then return debug.setmetatable(target, value) end
    if not (type(key) == "number" and key >= 1 and key <= covered and key % 1 == 0) then rawset(target, key, value) end
  end
  for key in next, before do
    if after[pairing.new_of[key] or key] == nil then write(key, nil) end
  end
  for key, value in next, after do
    local old_key = pairing.old_of[key] or key
    if not pairing:is_same(before[old_key], value) then write(old_key, value) end
  end
end

---@return function
local function mutable_cell(value)
  return function() value = value end
end

-- Notes the one cell that old and new closures are to share.
---@param pairing Pairing
---@param old Cell
---@param new Cell
---@param joins table<lightuserdata, Cell>
local function edit_cell(pairing, old, new, joins)
  local shared = old
  -- The JIT takes a local that is never assigned for a constant, and the new code may assign it.
  if not old.is_mutable then
    shared = { holder = mutable_cell(snapshot.current("cell", old)), index = 1 }
    joins[debug.upvalueid(old.holder, old.index)] = shared
  end
  joins[debug.upvalueid(new.holder, new.index)] = shared
  new.is_mutable = true
  local value = pairing.new.copies[new][VALUE]
  if not pairing:is_same(pairing.old.copies[old][VALUE], value) then
    debug.setupvalue(shared.holder, shared.index, value)
  end
end

---@param pairing Pairing
local function clear_removed_locals(pairing)
  local old = pairing.old
  for _, closures in next, old.root.locals do
    for name, closure in next, pairing.new_of[closures] and closures or {} do
      if not pairing.new_of[old.copies[closure][name]] then debug.setupvalue(closure, 1, nil) end
    end
  end
end

---@param pairing Pairing
---@param before table
---@param after table
---@return boolean
local function differs(pairing, before, after)
  local count = 0
  for key, value in next, after do
    if not pairing:is_same(before[pairing.old_of[key] or key], value) then return true end
    count = count + 1
  end
  for _ in next, before do
    count = count - 1
  end
  return count ~= 0
end

-- The pairs that `apply` has to go over: all but the tables that the edit left alone. Changes nothing.
---@param pairing Pairing
---@return Proposal[]
function merge.plan(pairing)
  local pairs_to_merge = {}
  for _, pair in ipairs(pairing.accepted) do
    local before = pairing.old.copies[pair.old]
    local after = pairing.new.copies[pair.new]
    if pairing.old.kinds[pair.old] ~= "table" or differs(pairing, before, after) then
      pairs_to_merge[#pairs_to_merge + 1] = pair
    end
  end
  return pairs_to_merge
end

---@class Merged
---@field tables table<table, boolean> Those that were edited.
---@field joins table<lightuserdata, Cell> For each cell that is to be replaced, the one to share.
---@field object_edits function[] To be made after the swap, since they may run script code.

---@param pairing Pairing
---@param planned Proposal[]
---@return Merged
function merge.apply(pairing, planned)
  local merged = { tables = {}, joins = {}, object_edits = {} }
  clear_removed_locals(pairing)
  for _, pair in ipairs(planned) do
    local kind = pairing.old.kinds[pair.old]
    local before = pairing.old.copies[pair.old]
    local after = pairing.new.copies[pair.new]
    if kind == "table" then
      for _, target in ipairs { pair.old, pair.stand_in } do
        edit_table(pairing, target, before, after)
        merged.tables[target] = true
      end
    elseif kind == "cell" then
      edit_cell(pairing, pair.old, pair.new, merged.joins)
    elseif objects.kinds[kind] then
      local live = objects.states[pair.old]
      local fresh = objects.states[pair.new]
      local edit = objects.kinds[kind].merge
      if edit then
        table.insert(merged.object_edits, function() edit(live, fresh, before, after, pairing) end)
      elseif before[FINGERPRINT] ~= after[FINGERPRINT] then
        objects.adopt(live, fresh)
      elseif live.kind.exchange then
        live.kind.exchange(live, fresh)
      end
    end
  end
  return merged
end

return merge

-- A `pairs` whose order is the same in every run: numbers, then strings, then booleans, each ascending.
-- Other keys come last, in no fixed order.

local check = require "script.prelude.check"
local core = require "script.prelude.core"

local type, next, rawget = type, next, rawget

local ordered = {}

local RANKS = { number = 1, string = 2, boolean = 3 }
-- Up to this many keys, sorting again costs less than remembering.
local FEW = 12

---@type table<table, any[]>
local remembered = setmetatable({}, { __mode = "k" })
local has_noted_unordered = false

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
  local kind = type(a)
  if kind ~= type(b) then return RANKS[kind] < RANKS[type(b)] end
  if kind == "boolean" then return b and not a end
  return a < b
end

---@param keys any[]
local function sort(keys)
  if #keys > FEW then return table.sort(keys, precedes) end
  for i = 2, #keys do
    local key, at = keys[i], i
    while at > 1 and precedes(key, keys[at - 1]) do
      keys[at], at = keys[at - 1], at - 1
    end
    keys[at] = key
  end
end

-- Sorts only the keys that are not among those `known`, which are in order.
---@param t table
---@param known any[]
---@param count integer
---@return any[]
local function updated(t, known, count)
  local kept = 0
  for i = 1, #known do
    if rawget(t, known[i]) ~= nil then kept = kept + 1 end
  end
  if kept == count and kept == #known then return known end
  local is_known, added, keys, at = {}, {}, {}, 1
  for i = 1, kept < count and #known or 0 do
    is_known[known[i]] = true
  end
  for key in next, kept < count and t or is_known do
    if RANKS[type(key)] and not is_known[key] then added[#added + 1] = key end
  end
  sort(added)
  for i = 1, #known do
    local key = known[i]
    while added[at] ~= nil and precedes(added[at], key) do
      keys[#keys + 1], at = added[at], at + 1
    end
    if rawget(t, key) ~= nil then keys[#keys + 1] = key end
  end
  return table.move(added, at, #added, #keys + 1, keys)
end

-- The caller must not change the list.
---@param t table
---@return any[] keys
---@return integer unordered_count
function ordered.keys(t)
  local keys, count, others = {}, 0, nil
  for key in next, t do
    if RANKS[type(key)] then
      count = count + 1
      if count <= FEW then keys[count] = key end
    else
      others = others or {}
      others[#others + 1] = key
    end
  end
  if count <= FEW then
    sort(keys)
  else
    keys = updated(t, remembered[t] or {}, count)
    remembered[t] = keys
  end
  if not others then return keys, 0 end
  return table.move(others, 1, #others, count + 1, table.move(keys, 1, count, 1, {})), #others
end

---@param walk { table: table, keys: any[], at: integer }
---@return any key
---@return any value
local function step(walk)
  local at = walk.at + 1
  local key = walk.keys[at]
  if key == nil then return nil end
  walk.at = at
  local value = rawget(walk.table, key)
  if value == nil then return step(walk) end
  return key, value
end

---@param t table
---@return boolean
local function is_sequence_in_order(t)
  local position = 0
  for key in next, t do
    position = position + 1
    if not rawequal(key, position) then return false end
  end
  return true
end

---@param t table
---@return function, any, any
function ordered.pairs(t)
  local metatable = debug.getmetatable(t)
  if metatable and rawget(metatable, "__pairs") ~= nil then return pairs(t) end
  check.type("pairs", 1, t, "table")
  if is_sequence_in_order(t) then return next, t, nil end
  local keys, unordered_count = ordered.keys(t)
  if unordered_count > 1 and not has_noted_unordered then
    has_noted_unordered = true
    core.note_unordered(check.where())
  end
  return step, { table = t, keys = keys, at = 0 }, nil
end

return ordered

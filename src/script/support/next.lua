-- A `next` whose order is the same in every run.
--
-- The key 1 comes first, so that asking whether a list is empty costs nothing. A small table of plain keys is searched
-- for the key that follows in the order of `pairs`. Any other table gets a list of its keys. `next(t)` gives the first
-- of those that is still present, and new keys are looked for, sorted and appended only when the list runs out.

local check = require "script.support.check"
local contents = require "script.support.contents"
local ordered = require "script.support.ordered"

local RANKS = ordered.RANKS

local type = type
local next = next
local rawget = rawget
local rawequal = rawequal

local WEAK_KEYS = { __mode = "k" }
local WEAK_VALUES = { __mode = "v" }
-- A table with more keys than this gets a list.
local SMALL = 16

---@class KeyList
---@field keys any[] Weak, since a key may refer to its own table.
---@field count integer
---@field first integer The keys before this position were found absent. One that comes back is appended as new.
---@field positions table<any, integer>
---@field dropped table<any, integer>? For each key that the last compaction dropped, the position of the one before it.

---@type table<table, KeyList>
local lists = setmetatable({}, WEAK_KEYS)
-- For each reference that has been a key, when `next` first met it.
---@type table<any, integer>
local first_seen = setmetatable({}, WEAK_KEYS)
local seen_count = 0

local precedes = ordered.comparator(first_seen)

-- Gives the references among some keys their places in the order.
---@param keys any[]
---@param count integer
local function number_references(keys, count)
  local unseen = {}
  for index = 1, count do
    local key = keys[index]
    if not RANKS[type(key)] and not first_seen[key] then unseen[#unseen + 1] = key end
  end
  contents.sort(unseen, first_seen)
  for _, key in ipairs(unseen) do
    seen_count = seen_count + 1
    first_seen[key] = seen_count
  end
end

-- Returns whether the table is small and has only plain keys, and then the least of those that follow `after`.
---@param t table
---@param after any
---@return boolean, any
local function search_small(t, after)
  local count = 0
  local least = nil
  for key in next, t do
    count = count + 1
    if count > SMALL or not RANKS[type(key)] then return false end
    local is_later = not rawequal(key, 1) and (after == nil or precedes(after, key))
    if is_later and (least == nil or precedes(key, least)) then least = key end
  end
  return true, least
end

---@param t table
---@param list KeyList
local function compact(t, list)
  local keys = setmetatable({}, WEAK_VALUES)
  local positions = setmetatable({}, WEAK_KEYS)
  local dropped = setmetatable({}, WEAK_KEYS)
  local count = 0
  for position = 1, list.count do
    local key = list.keys[position]
    if key ~= nil and position >= list.first and rawget(t, key) ~= nil then
      count = count + 1
      keys[count] = key
      positions[key] = count
    elseif key ~= nil then
      dropped[key] = count
    end
  end
  list.keys = keys
  list.positions = positions
  list.dropped = dropped
  list.count = count
  list.first = 1
end

-- Appends the keys that the list lacks, and returns the position of the first, if there are any.
---@param t table
---@param list KeyList
---@param only_least boolean Spares a sort, for a caller that may only want to know whether the table is empty.
---@return integer?
local function extend(t, list, only_least)
  local added = {}
  local count = 0
  local listed = 0
  for key in next, t do
    if (list.positions[key] or 0) >= list.first then
      listed = listed + 1
    elseif not rawequal(key, 1) then
      count = count + 1
      added[count] = key
    end
  end
  if count == 0 then return nil end
  number_references(added, count)
  if only_least then
    for index = 2, count do
      if precedes(added[index], added[1]) then added[1] = added[index] end
    end
    count = 1
  else
    table.sort(added, precedes)
  end
  if list.count > 2 * listed + SMALL then compact(t, list) end
  for index = 1, count do
    list.keys[list.count + index] = added[index]
    list.positions[added[index]] = list.count + index
  end
  list.count = list.count + count
  return list.count - count + 1
end

-- The position that a walk goes on from, after a key.
---@param t table
---@param list KeyList
---@param key any
---@return integer
local function position_after(t, list, key)
  if (list.positions[key] or 0) < list.first and rawget(t, key) ~= nil then extend(t, list, false) end
  local position = list.positions[key] or list.dropped and list.dropped[key]
  if not position then check.fail("next", "the table had no key " .. check.shown(key)) end
  return math.max(position + 1, list.first)
end

---@param t table
---@param list KeyList
---@param after any
---@return any
local function search_list(t, list, after)
  local start = after == nil and list.first or position_after(t, list, after)
  for position = start, list.count do
    local key = list.keys[position]
    if key ~= nil and rawget(t, key) ~= nil then return key end
    if after == nil then list.first = position + 1 end
  end
  local position = extend(t, list, after == nil and list.count == 0)
  return position and list.keys[position]
end

---@param t table
---@param key any
---@return any key
---@return any value
return function(t, key)
  check.type("next", 1, t, "table")
  if key == nil and rawget(t, 1) ~= nil then return 1, rawget(t, 1) end
  if rawequal(key, 1) then key = nil end
  local list = lists[t]
  local is_small = false
  local following = nil
  if not list and (key == nil or RANKS[type(key)]) then
    is_small, following = search_small(t, key)
  end
  if not is_small then
    if not list then
      list = { keys = setmetatable({}, WEAK_VALUES), positions = setmetatable({}, WEAK_KEYS), count = 0, first = 1 }
      lists[t] = list
    end
    following = search_list(t, list, key)
  end
  if following == nil then return nil end
  return following, rawget(t, following)
end

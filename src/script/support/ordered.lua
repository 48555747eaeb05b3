-- A `pairs` whose order is the same in every run: numbers, then strings, then booleans, each ascending. Tables and
-- other references come last: by when `pairs` first met them, and those that it met together by their contents.

local check = require "script.support.check"
local contents = require "script.support.contents"

local new_table = require("script.vm.dialect").new_table

local type = type
local next = next
local rawget = rawget
local rawequal = rawequal

-- The keys that a table had at some time, sorted. It never changes, so a loop that is using it is not disturbed.
---@class KeyOrder
---@field keys any[] Weak, since a key may refer to its own table, and LuaJIT would then never free either.
---@field count integer
---@field members table<any, boolean> The keys as a set. The order that follows this one takes it over.
---@field has_grown_at_end boolean Whether the keys that it gained last were all numbers past its others.
---@field step fun(t: table, key: any): any, any

-- A node in the tree of the key sets of small tables. Records with the same fields share one order.
---@class KeySet
---@field children table<any, KeySet>
---@field order KeyOrder?

local RANKS = { number = 1, string = 2, boolean = 3 }
local ordered = { RANKS = RANKS }

local REFERENCE = 4
local WEAK_KEYS = { __mode = "k" }
local WEAK_VALUES = { __mode = "v" }
-- A table with at most this many keys, all plain, is looked up in the tree.
local FEW = 16
-- The tree starts again at this size, since tables keyed by ids would grow it without end.
local MAX_KEY_SETS = 20000

-- For each reference that has been a key, when `pairs` first met it.
---@type table<any, integer>
local first_seen = setmetatable({}, WEAK_KEYS)
local seen_count = 0
-- The last order of each table that is not in the tree.
---@type table<table, KeyOrder>
local remembered = setmetatable({}, WEAK_KEYS)
---@type KeySet
local key_sets = { children = {} }
local key_set_count = 0
-- The table that `pairs` was just given, until its loop takes the first step.
---@type table|false
local starting = false

-- Makes a comparison of keys: numbers, strings, booleans, and then references by their places.
---@param ranks table<any, integer>
---@return fun(a: any, b: any): boolean
function ordered.comparator(ranks)
  return function(a, b)
    local rank = RANKS[type(a)] or REFERENCE
    local other = RANKS[type(b)] or REFERENCE
    if rank ~= other then return rank < other end
    if rank == REFERENCE then return ranks[a] < ranks[b] end
    if rank == RANKS.boolean then return b and not a end
    return a < b
  end
end

local precedes = ordered.comparator(first_seen)

---@param key any
---@return boolean
local function is_new_reference(key)
  return not RANKS[type(key)] and not first_seen[key]
end

-- The keys that are not in `known`: those that can be compared, in order, and the references that `pairs` has not met.
---@param t table
---@param known table<any, any>
---@return any[] sorted
---@return any[] strangers
---@return integer count Of all the keys.
local function other_keys(t, known)
  local sorted = {}
  local new_keys = {}
  local count = 0
  for key in next, t do
    count = count + 1
    if not known[key] then table.insert(is_new_reference(key) and new_keys or sorted, key) end
  end
  table.sort(sorted, precedes)
  return sorted, new_keys, count
end

local order_of

---@param keys any[]
---@param count integer
---@return table<any, integer>
local function positions_in(keys, count)
  local positions = setmetatable(new_table(0, count), WEAK_KEYS)
  for position = 1, count do
    local key = keys[position]
    if key ~= nil then positions[key] = position end
  end
  return positions
end

-- Like `next`, its `step` works on any table and from any key, although a loop needs neither.
---@param keys any[]
---@param count integer
---@param members table<any, boolean>
---@param has_grown_at_end boolean
---@return KeyOrder
local function new_order(keys, count, members, has_grown_at_end)
  setmetatable(keys, WEAK_VALUES)
  local order = { keys = keys, count = count, members = members, has_grown_at_end = has_grown_at_end }
  local cursor = 0
  local positions = nil
  local other_orders = nil

  local function position_of(key)
    positions = positions or positions_in(keys, count)
    return positions[key] or check.fail("pairs", "the table had no key " .. check.shown(key))
  end

  local function step_from(t, position)
    if position > count then return nil end
    local key = keys[position]
    local value = rawget(t, key)
    if value == nil then return step_from(t, position + 1) end
    cursor = position
    return key, value
  end

  function order.step(t, key)
    if key == nil and not rawequal(t, starting) then
      local own = order_of(check.type("pairs", "the table", t, "table"))
      other_orders = other_orders or setmetatable({}, WEAK_KEYS)
      other_orders[t] = own ~= order and own or nil
    elseif key == nil and other_orders then
      other_orders[t] = nil
    end
    if other_orders and other_orders[t] then return other_orders[t].step(t, key) end
    if key == nil then
      starting = false
      return step_from(t, 1)
    end
    return step_from(t, (rawequal(keys[cursor], key) and cursor or position_of(key)) + 1)
  end

  return order
end

---@param new_keys any[]
local function assign_order(new_keys)
  contents.sort(new_keys, first_seen)
  for _, key in ipairs(new_keys) do
    seen_count = seen_count + 1
    first_seen[key] = seen_count
  end
end

-- The keys of the last order that the table still has, and how many those are.
---@param t table
---@param last KeyOrder
---@param room integer
---@return any[], integer
local function remaining_keys(t, last, room)
  local keys = new_table(room, 0)
  local kept = 0
  local old_keys = last.keys
  local members = last.members
  for i = 1, last.count do
    local key = old_keys[i]
    if rawget(t, key) ~= nil then
      kept = kept + 1
      keys[kept] = key
    elseif key ~= nil then
      members[key] = nil
    end
  end
  return keys, kept
end

-- For a table of ids that only ever gains higher ones, which can be told from the old ones without looking each up.
---@param t table
---@param last KeyOrder
---@param highest number
---@return KeyOrder? order None if it has gained other keys.
local function extended_order(t, last, highest)
  local added = {}
  local count = 0
  for key in next, t do
    count = count + 1
    if type(key) == "number" and key > highest then added[#added + 1] = key end
  end
  local keys, kept = remaining_keys(t, last, count)
  if kept + #added < count then return nil end
  if kept == last.count and kept == count then return last end
  table.sort(added)
  for i = 1, #added do
    keys[kept + i] = added[i]
    last.members[added[i]] = true
  end
  return new_order(keys, count, last.members, true)
end

---@type KeyOrder
local NO_ORDER = new_order({}, 0, {}, false)
-- Until LuaJIT has seen three closures of `step`, it compiles a loop for one of them alone, and a table whose keys
-- change would then leave that loop at every step.
for _ = 1, 3 do new_order({}, 0, {}, false) end

-- Sorts only the keys that the last order lacks.
---@param t table
---@param last KeyOrder?
---@return KeyOrder
local function updated_order(t, last)
  local highest = last and last.keys[last.count]
  local extended = last and last.has_grown_at_end and type(highest) == "number" and extended_order(t, last, highest)
  if extended then return extended end
  local members = last and last.members or setmetatable({}, WEAK_KEYS)
  local added, new_keys, count = other_keys(t, members)
  if last and count == last.count and added[1] == nil and new_keys[1] == nil then return last end
  local has_grown_at_end = type(highest) == "number" and type(added[1]) == "number" and added[1] > highest
  assign_order(new_keys)
  table.move(new_keys, 1, #new_keys, #added + 1, added)

  local keys, kept = remaining_keys(t, last or NO_ORDER, count)
  -- Merged from the end, where new ids and new entities belong.
  for i = #added, 1, -1 do
    while kept > 0 and precedes(added[i], keys[kept]) do
      keys[kept + i] = keys[kept]
      kept = kept - 1
    end
    keys[kept + i] = added[i]
    members[added[i]] = true
  end
  return new_order(keys, count, members, has_grown_at_end)
end

---@param t table
---@return KeySet?
local function key_set_of(t)
  local node = key_sets
  local count = 0
  for key in next, t do
    count = count + 1
    if count > FEW or not RANKS[type(key)] then return nil end
    if not node.children[key] then
      node.children[key] = { children = {} }
      key_set_count = key_set_count + 1
    end
    node = node.children[key]
  end
  return node
end

---@param t table
---@return KeyOrder
function order_of(t)
  if key_set_count > MAX_KEY_SETS then
    key_sets = { children = {} }
    key_set_count = 0
  end
  local key_set = not remembered[t] and key_set_of(t)
  if key_set then
    key_set.order = key_set.order or updated_order(t)
    return key_set.order
  end
  local order = updated_order(t, remembered[t])
  remembered[t] = order
  return order
end

-- A new list of the keys, in order. Unlike `pairs`, it has no effect on any later order.
---@param t table
---@return any[]
function ordered.keys(t)
  local keys, new_keys = other_keys(t, {})
  contents.sort(new_keys, first_seen)
  return table.move(new_keys, 1, #new_keys, #keys + 1, keys)
end

-- Gives a key's place in every order to the one that a reload puts in its stead.
---@param old any
---@param new any
function ordered.transfer_rank(old, new)
  first_seen[new] = first_seen[old] or first_seen[new]
end

-- Whether the keys are the whole numbers from 1 to their count. The order that `next` has them in must not matter.
---@param t table
---@return boolean
local function is_sequence(t)
  local count = 0
  local is_in_order = true
  for key in next, t do
    count = count + 1
    if not rawequal(key, count) then is_in_order = false end
    if not is_in_order and (type(key) ~= "number" or rawget(t, count) == nil) then return false end
  end
  for index = 1, is_in_order and 0 or count do
    if rawget(t, index) == nil then return false end
  end
  return true
end

---@param key any
---@return boolean
local function is_index(key)
  return type(key) == "number" and key >= 1 and key % 1 == 0
end

-- The lowest index among the keys that is above a given one, and whether there are keys of other kinds.
---@param t table
---@param floor number
---@return number?, boolean
local function lowest_index_above(t, floor)
  local lowest = nil
  local has_other_keys = false
  for key in next, t do
    if not is_index(key) then
      has_other_keys = true
    elseif key > floor and not (lowest and lowest < key) then
      lowest = key
    end
  end
  return lowest, has_other_keys
end

-- A loop over a list also visits the items that are appended during it, and passes over those that are removed.
-- A script may use this function on any table, as in `local next = pairs {}`, so other keys follow the indices.
---@param t table
---@param key any
---@return any key
---@return any value
local function step_sequence(t, key)
  if key == nil or is_index(key) then
    local index = (key or 0) + 1
    local value = rawget(t, index)
    if value ~= nil then return index, value end
    local lowest, has_other_keys = lowest_index_above(t, index)
    if lowest then return lowest, rawget(t, lowest) end
    if not has_other_keys then return nil end
    key = nil
  end
  local step = order_of(t).step
  repeat
    key = step(t, key)
  until not is_index(key)
  if key == nil then return nil end
  return key, rawget(t, key)
end

---@param t table
---@return function, any, any
function ordered.pairs(t)
  local metatable = debug.getmetatable(t)
  if metatable and rawget(metatable, "__pairs") ~= nil then return pairs(t) end
  check.type("pairs", 1, t, "table")
  if is_sequence(t) then return step_sequence, t, nil end
  local step = order_of(t).step
  starting = t
  return step, t, nil
end

return ordered

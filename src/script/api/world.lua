-- `collide.pairs` and collision worlds. A world mirrors each of the script's items in a native bounding volume tree.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local hits = require "script.support.hits"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local shapes = require "script.support.shapes"
local targets = require "script.support.targets"

local new_table = require("script.vm.dialect").new_table

local Pair = native.Pair
local seal = buffers.seal
local release = buffers.release
local rawequal = rawequal
-- Offsets as locals, which the JIT takes for constants.
local PAIR_SIZE = Pair.size
local PAIR_ENTRY = Pair.entry
local PAIR_ID = Pair.id
local PAIR_OTHER_ENTRY = Pair.other_entry
local PAIR_OTHER_ID = Pair.other_id

local collide = {}

---@param walk { items: any[], at: integer }
---@return any, any
local function next_pair(walk)
  local at = walk.at + 2
  walk.at = at
  return walk.items[at - 1], walk.items[at]
end

-- Both items of each pair, one after the other.
---@param first Buffer
---@param second Buffer
---@param count number
---@return any[]
local function take_pairs(first, second, count)
  local numbers = buffers.take_results(first, count)
  local items = new_table(2 * count / PAIR_SIZE, 0)
  local length = 0
  for at = 0, count - PAIR_SIZE, PAIR_SIZE do
    local a = targets.item(first, numbers[at + PAIR_ENTRY], numbers[at + PAIR_ID])
    local b = targets.item(second, numbers[at + PAIR_OTHER_ENTRY], numbers[at + PAIR_OTHER_ID])
    if not rawequal(a, b) then
      items[length + 1] = a
      items[length + 2] = b
      length = length + 2
    end
  end
  return items
end

-- Two items that are in both targets are found both ways round, and count once.
---@param items any[]
---@param filter function?
---@return any[]
local function counting(items, filter)
  local is_second = {}
  local partners = {}
  local kept = {}
  for i = 2, #items, 2 do
    is_second[items[i]] = true
  end
  for i = 2, #items, 2 do
    local a = items[i - 1]
    local b = items[i]
    if not (partners[b] and partners[b][a]) and (not filter or filter(a, b)) then
      kept[#kept + 1] = a
      kept[#kept + 1] = b
      if is_second[a] then
        partners[a] = partners[a] or {}
        partners[a][b] = true
      end
    end
  end
  return kept
end

---For `for a, b in`: each overlapping pair once, within one target or between two, in the order of a double loop.
---The pairs are found before the loop starts, so it may remove items.
---@param target Target
---@param other Target?
---@param filter (fun(a: any, b: any): any)?
---@return fun(walk: any): any, any
---@return any
function collide.pairs(target, other, filter)
  local name = "collide.pairs"
  local first = buffers.borrow()
  local second = buffers.borrow()
  local is_among = other == nil or rawequal(target, other)
  targets.put(first, name, 1, target)
  if not is_among then targets.put(second, name, 2, other) end
  filter = hits.filter(name, 3, filter)
  local count = is_among and native.pairs_among(name, seal(first))
    or native.pairs_between(name, seal(first), seal(second))
  local items = take_pairs(first, is_among and first or second, count)
  release(second)
  release(first)
  return next_pair, { items = (filter or not is_among) and counting(items, filter) or items, at = 0 }
end

---A target with a native index, for thousands of items.
---@class World
local World = {}
local kind = objects.kind("world", World, true, { items = "values", slots = "keys" })
kind.is_world = true

---@param name string
---@param state State
---@param item any
---@param index integer?
local function add(name, state, item, index)
  if state.slots[item] then return targets.update(name, state, item) end
  local buffer = buffers.borrow()
  shapes.put(buffer, name, 1, index, item)
  local slot = objects.allocate(name, native.world_add, state.id, seal(buffer))
  state.slots[item] = slot
  state.items[slot] = item
  state.count = state.count + 1
  release(buffer)
end

---@param state State
---@param item any
---@return boolean
local function remove(state, item)
  local slot = state.slots[item]
  if not slot then return false end
  native.world_remove("world:remove", state.id, slot)
  state.slots[item] = nil
  state.items[slot] = nil
  state.count = state.count - 1
  return true
end

---@param state State
---@return any[]
local function items_of(state)
  local buffer = buffers.borrow()
  local items = new_table(state.count, 0)
  local numbers = buffers.take_results(buffer, native.world_slots("world:items", state.id))
  for i = 1, state.count do
    items[i] = state.items[numbers[i]]
  end
  release(buffer)
  return items
end

---@param name string
---@param state State
local function update_all(name, state)
  local buffer = buffers.borrow()
  for i, item in ipairs(items_of(state)) do
    local slot = state.slots[item]
    if slot then
      shapes.put(buffer, name, "the world", i, item)
      buffers.push(buffer, slot)
    end
  end
  native.world_set(name, state.id, seal(buffer))
  release(buffer)
end

---@param state State
---@param target any
---@param index integer?
---@param depth integer
local function add_all(state, target, index, depth)
  local name = "collide.world"
  if type(target) ~= "table" or shapes.read(name, 1, index, target) or #target == 0 and next(target) ~= nil then
    return add(name, state, target, index)
  end
  shapes.check_depth(name, 1, depth)
  for i = 1, check.list(name, 1, target) do
    add_all(state, target[i], i, depth + 1)
  end
end

---Makes a world, with the shapes of a list, or of lists within it.
---@param list table?
---@return World
function collide.world(list)
  local state = { id = objects.allocate("collide.world", native.world), slots = {}, items = {}, count = 0 }
  local world = objects.new(kind, state)
  if list ~= nil then add_all(state, list, nil, 0) end
  return world
end

---Adds a shape, and returns it.
---@generic T
---@param item T
---@return T
function World:add(item)
  add("world:add", objects.self("world:add", self, kind), item)
  return item
end

---Removes an item. Returns whether it was there.
---@param item Shape
---@return boolean
function World:remove(item)
  return remove(objects.self("world:remove", self, kind), check.type("world:remove", 1, item, "table"))
end

---Whether the item is in the world.
---@param item any
---@return boolean
function World:has(item)
  return objects.self("world:has", self, kind).slots[item] ~= nil
end

---A new list of the items, in the order of adding.
---@return any[]
function World:items()
  return items_of(objects.self("world:items", self, kind))
end

---How many items there are.
---@return integer
function World:count()
  return objects.self("world:count", self, kind).count
end

---Takes up the fields that you set by hand, of one item or of all.
---@param item Shape?
function World:update(item)
  local state = objects.self("world:update", self, kind)
  if item == nil then return update_all("world:update", state) end
  if not state.slots[item] then check.wrong("world:update", 1, "an item of this world", item) end
  targets.update("world:update", state, item)
end

function kind.index(state)
  return state
end

function kind.id_of(state, item)
  return state.slots[item]
end

function kind.item(state, id)
  return state.items[id]
end

kind.contents = items_of

function kind.merge(live, _, before, after, pairing)
  local removed, added = pairing:membership_edits(before, after)
  for _, item in ipairs(removed) do
    remove(live, item)
  end
  for _, item in ipairs(added) do
    add("world:add", live, pairing:live(item))
  end
end

function kind.settle(state)
  update_all("world:update", state)
end

return { globals = { collide = collide } }

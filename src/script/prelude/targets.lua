-- Flattens a target into a buffer, and finds the script's items again from the core's results.

local buffers = require "script.prelude.buffers"
local check = require "script.prelude.check"
local core = require "script.prelude.core"
local objects = require "script.prelude.objects"
local shapes = require "script.prelude.shapes"

local type, rawequal, states, try_put = type, rawequal, objects.states, shapes.try_put
-- Not constants, for the reason given in shapes.lua.
local X, Y
X, Y = "x", "y"

local COLLECTION = 5

local targets = {
  -- The items that stand for a map's tiles, which never move, with their ids.
  ---@type table<table, number>
  tiles = setmetatable({}, { __mode = "k" }),
}

---@param buffer Buffer
---@param source any
local function note_entry(buffer, source)
  local entry = buffer.entries + 1
  buffer.entries, buffer.items[entry] = entry, source
end

---@param buffer Buffer
---@param index State
---@param skip any
---@param skip_too any
local function put_collection(buffer, index, skip, skip_too)
  local id_of = index.kind.id_of
  local numbers, last = buffers.extend(buffer, 6)
  numbers[last + 1], numbers[last + 2] = COLLECTION, index.id
  numbers[last + 3], numbers[last + 4] = id_of(index, skip) or -1, id_of(index, skip_too) or -1
  note_entry(buffer, index)
  if index.slots then
    buffer.world_count = buffer.world_count + 1
    buffer.worlds[buffer.world_count] = index
  end
end

local put_list

---@param buffer Buffer
---@param name string
---@param place Place
---@param position integer?
---@param target any
---@param skip any
---@param skip_too any
---@param depth integer
local function put(buffer, name, place, position, target, skip, skip_too, depth)
  if type(target) == "table" then
    if rawequal(target, skip) or rawequal(target, skip_too) then return end
    if try_put(buffer, name, place, position, target) then return note_entry(buffer, target) end
    return put_list(buffer, name, place, position, target, skip, skip_too, depth)
  end
  local state = states[target]
  if state and state.kind.index then return put_collection(buffer, state.kind.index(state), skip, skip_too) end
  if state and state.kind.members then
    return put_list(buffer, name, place, position, state.kind.members(state), skip, skip_too, depth)
  end
  shapes.refuse(name, place, position, "must be a shape, a list, a world or a map, not " .. check.shown(target))
end

---@param buffer Buffer
---@param name string
---@param place Place
---@param position integer?
---@param list table
---@param skip any
---@param skip_too any
---@param depth integer
function put_list(buffer, name, place, position, list, skip, skip_too, depth)
  local length = check.list(name, place, list)
  if length == 0 and next(list) ~= nil then
    shapes.refuse(name, place, position, "is neither a shape nor a list: it has only named keys, and no x and y")
  end
  shapes.check_depth(name, place, depth)
  for i = 1, length do
    put(buffer, name, place, i, list[i], skip, skip_too, depth + 1)
  end
end

-- Appends a target, without the one or two items to skip.
---@param buffer Buffer
---@param name string
---@param place Place
---@param target any
---@param skip any
---@param skip_too any
function targets.put(buffer, name, place, target, skip, skip_too)
  put(buffer, name, place, nil, target, skip, skip_too, 0)
end

-- A borrowed buffer that holds the first argument's shape and then the target.
---@param name string
---@param shape any
---@param place integer
---@param target any
---@return Buffer
function targets.query(name, shape, place, target)
  local buffer = buffers.borrow()
  shapes.put(buffer, name, 1, nil, shape)
  put(buffer, name, place, nil, target, shape, nil, 0)
  return buffer
end

---@param buffer Buffer
---@param entry number
---@param id number
---@return any
local function item(buffer, entry, id)
  local source = buffer.items[entry]
  if id < 0 then return source end
  return source.kind.item(source, id)
end
targets.item = item

-- Takes a call's results, in records of `stride` numbers that start with an item, and lists the items.
---@param buffer Buffer
---@param count number
---@param stride integer
---@return any[]
function targets.take_items(buffer, count, stride)
  local numbers, items = buffers.take_results(buffer, count), {}
  for i = 1, count / stride do
    items[i] = item(buffer, numbers[(i - 1) * stride + 1], numbers[(i - 1) * stride + 2])
  end
  return items
end

-- Tells a world where one of its items now is.
---@param name string
---@param world State
---@param moved table
local function update(name, world, moved)
  local slot = world.slots[moved]
  if not slot then return end
  local buffer = buffers.borrow()
  shapes.put(buffer, name, 1, nil, moved)
  buffers.push(buffer, slot)
  check.done(name, core.world_set(core.host, world.id, buffers.seal(buffer)))
  buffers.release(buffer)
end
targets.update = update

-- Moves an item, in its table and in each world that the buffer's target had.
---@param buffer Buffer
---@param name string
---@param moved table
---@param dx number
---@param dy number
function targets.shift(buffer, name, moved, dx, dy)
  shapes.shift(moved, dx, dy)
  -- One world is by far the most common, and a loop here would end the caller's trace.
  if buffer.world_count == 1 then return update(name, buffer.worlds[1], moved) end
  for i = 1, buffer.world_count do
    update(name, buffer.worlds[i], moved)
  end
end

-- `shift` for the shape that a query began with, which is not read again. Runs no script code, and so returns false
-- unless that is a rect or a circle with an `x, y` of its own. Spoils the buffer's numbers.
---@param buffer Buffer
---@param moved table
---@param dx number
---@param dy number
---@return boolean
function targets.shift_plain(buffer, moved, dx, dy)
  local numbers = buffer.numbers
  local is_plain = numbers[1] <= shapes.CIRCLE and rawget(moved, X) == numbers[2] and rawget(moved, Y) == numbers[3]
  if not is_plain or buffer.world_count > 1 then return false end
  local x, y = core.tidy(numbers[2] + dx), core.tidy(numbers[3] + dy)
  moved[X], moved[Y] = x, y
  local slot = buffer.world_count == 1 and buffer.worlds[1].slots[moved]
  if slot then
    numbers[0], numbers[2], numbers[3], numbers[7] = 7, x, y, slot
    core.world_set(core.host, buffer.worlds[1].id, numbers)
  end
  return true
end

return targets

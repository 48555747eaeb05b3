-- Flattens a target into a buffer, and finds the script's items again from the core's results.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local dialect = require "script.vm.dialect"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local shapes = require "script.support.shapes"
local pickable = require "script.support.pickable"

local type = type
local rawequal = rawequal
local states = objects.states
local try_put = shapes.try_put
local abs = math.abs
local max = math.max
local FARTHEST = shapes.FARTHEST
-- Not constants, for the reason given in shapes.lua.
local X, Y
X = "x"
Y = "y"

local Collection = native.Collection
local Shape = native.Shape
local NONE = native.NONE
local RECT = shapes.RECT
local CIRCLE = shapes.CIRCLE
local COLLECTION = native.ShapeKind.collection
-- Offsets as locals, which the JIT takes for constants.
local SHAPE_KIND = Shape.kind
local SHAPE_A = Shape.a
local SHAPE_B = Shape.b
local SHAPE_SIZE = Shape.size
local COLLECTION_SIZE = Collection.size
local COLLECTION_KIND = Collection.kind
local COLLECTION_ID = Collection.id
local COLLECTION_SKIP = Collection.skip
local COLLECTION_SKIP_TOO = Collection.skip_too

local targets = {
  -- The items that stand for a map's tiles, which never move, with their ids.
  ---@type table<table, number>
  tiles = setmetatable({}, { __mode = "k" }),
}

---@param buffer Buffer
---@param source any
local function note_entry(buffer, source)
  local entry = buffer.entries + 1
  buffer.entries = entry
  buffer.items[entry] = source
end

---@param buffer Buffer
---@param index State
---@param skip any
---@param skip_too any
local function put_collection(buffer, index, skip, skip_too)
  local id_of = index.kind.id_of
  local numbers, last = buffers.extend(buffer, COLLECTION_SIZE)
  numbers[last + COLLECTION_KIND] = COLLECTION
  numbers[last + COLLECTION_ID] = index.id
  numbers[last + COLLECTION_SKIP] = id_of(index, skip) or NONE
  numbers[last + COLLECTION_SKIP_TOO] = id_of(index, skip_too) or NONE
  note_entry(buffer, index)
  if index.kind.is_world then
    if pickable.seen then pickable.note_world(index) end
    buffer.world_count = buffer.world_count + 1
    buffer.worlds[buffer.world_count] = index
  end
end

local put_list

---@param buffer Buffer
---@param name string
---@param arg Argument
---@param position integer?
---@param target any
---@param skip any
---@param skip_too any
---@param depth integer
local function put(buffer, name, arg, position, target, skip, skip_too, depth)
  if type(target) == "table" then
    if rawequal(target, skip) or rawequal(target, skip_too) then return end
    if try_put(buffer, name, arg, position, target) then return note_entry(buffer, target) end
    return put_list(buffer, name, arg, position, target, skip, skip_too, depth)
  end
  local state = states[target]
  if state and state.kind.index then return put_collection(buffer, state.kind.index(state), skip, skip_too) end
  if state and state.kind.members then
    return put_list(buffer, name, arg, position, state.kind.members(state), skip, skip_too, depth)
  end
  shapes.refuse(name, arg, position, "must be a shape, a list, a world or a map, not " .. check.shown(target))
end

---@param buffer Buffer
---@param name string
---@param arg Argument
---@param position integer?
---@param list table
---@param skip any
---@param skip_too any
---@param depth integer
function put_list(buffer, name, arg, position, list, skip, skip_too, depth)
  local length = check.list(name, arg, list)
  if length == 0 and next(list) ~= nil then
    shapes.refuse(name, arg, position, "is neither a shape nor a list: it has only named keys, and no x and y")
  end
  shapes.check_depth(name, arg, depth)
  for i = 1, length do
    put(buffer, name, arg, i, list[i], skip, skip_too, depth + 1)
  end
end

-- Appends a target, without the one or two items to skip.
---@param buffer Buffer
---@param name string
---@param arg Argument
---@param target any
---@param skip any
---@param skip_too any
function targets.put(buffer, name, arg, target, skip, skip_too)
  put(buffer, name, arg, nil, target, skip, skip_too, 0)
end

-- A borrowed buffer that holds the first argument's shape and then the target.
---@param name string
---@param shape any
---@param arg integer
---@param target any
---@return Buffer
function targets.query(name, shape, arg, target)
  local buffer = buffers.borrow()
  shapes.put(buffer, name, 1, nil, shape)
  put(buffer, name, arg, nil, target, shape, nil, 0)
  return buffer
end

-- A list is worth sifting if it is longer than this.
local FEW = 24
-- More than the core's tolerance.
local MARGIN = 1e-3
local bounds = native.Bounds.new()

-- Whether an item is a sound, upright rect or a sound circle that lies outside the edges. Any other is read as usual.
---@param t any
---@param left number
---@param top number
---@param right number
---@param bottom number
---@return boolean
local function is_clearly_outside(t, left, top, right, bottom)
  if type(t) ~= "table" then return false end
  local x = t.x
  local y = t.y
  local w = t.w
  local h = t.h
  local r = t.r
  if type(x) ~= "number" or type(y) ~= "number" then return false end
  if t.hitbox or t.vertices or t.x1 or t.y1 or t.x2 or t.y2 then return false end
  local reach
  if type(w) == "number" and type(h) == "number" and not (r or t.radius or t.angle) then
    reach = 0
  elseif type(r) == "number" and not (w or h or t.width or t.height) then
    w = r
    h = r
    reach = r
  else
    return false
  end
  local gap = max(x - reach - right, y - reach - bottom, left - (x + w), top - (y + h))
  return gap > 0 and w >= 0 and h >= 0 and abs(x) + abs(y) + w + h <= FARTHEST
end

-- As `query`, for one that is only about what the shape touches. Most of a long list never has to reach the core.
---@param name string
---@param shape any
---@param target any
---@return Buffer
function targets.query_near(name, shape, target)
  local is_long = dialect.HAS_JIT and type(target) == "table" and rawlen(target) > FEW and not pickable.seen
  if not is_long or debug.getmetatable(target) or rawequal(target, shape) or shapes.read(name, 2, nil, target) then
    return targets.query(name, shape, 2, target)
  end
  local buffer = buffers.borrow()
  shapes.put(buffer, name, 1, nil, shape)
  native.measure(name, bounds, buffers.seal(buffer))
  local left = bounds.left - MARGIN
  local top = bounds.top - MARGIN
  local right = bounds.right + MARGIN
  local bottom = bounds.bottom + MARGIN
  for i = 1, check.list(name, 2, target) do
    local t = target[i]
    if not is_clearly_outside(t, left, top, right, bottom) then put(buffer, name, 2, i, t, shape, nil, 1) end
  end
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

-- Takes a call's results, which are records with an `entry` and an `id`, and lists their items.
---@param buffer Buffer
---@param count number
---@param record { size: integer, entry: integer, id: integer }
---@return any[]
function targets.take_items(buffer, count, record)
  local numbers = buffers.take_results(buffer, count)
  local items = {}
  for i = 1, count / record.size do
    local at = (i - 1) * record.size
    items[i] = item(buffer, numbers[at + record.entry], numbers[at + record.id])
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
  native.world_set(name, world.id, buffers.seal(buffer))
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
---@param name string
---@param moved table
---@param dx number
---@param dy number
---@return boolean
function targets.shift_plain(buffer, name, moved, dx, dy)
  local numbers = buffer.numbers
  local kind = numbers[SHAPE_KIND]
  local x = numbers[SHAPE_A]
  local y = numbers[SHAPE_B]
  local is_plain = (kind == RECT or kind == CIRCLE) and rawget(moved, X) == x and rawget(moved, Y) == y
  if not is_plain or buffer.world_count > 1 then return false end
  x, y = native.snap(x + dx), native.snap(y + dy)
  moved[X] = x
  moved[Y] = y
  local slot = buffer.world_count == 1 and buffer.worlds[1].slots[moved]
  if slot then
    numbers[SHAPE_A] = x
    numbers[SHAPE_B] = y
    buffer.count = SHAPE_SIZE
    buffers.push(buffer, slot)
    native.world_set(name, buffer.worlds[1].id, buffers.seal(buffer))
  end
  return true
end

dialect.with_fast_path("targets.put", put)

return targets

-- The queries of `collide`. Each writes its shapes and its target into a buffer of numbers, makes one native call, and
-- turns the results back into the script's own tables.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local hits = require "script.support.hits"
local native = require "script.vm.native"
local runs = require "script.support.runs"
local shapes = require "script.support.shapes"
local targets = require "script.support.targets"
local vectors = require "script.support.vectors"

local type = type
local seal = buffers.seal
local release = buffers.release
local read = shapes.read
local query = targets.query
local new2 = vectors.new2
local POLYGON = shapes.POLYGON
local filter_of = hits.filter
local best = hits.best
local every = hits.every
local Hit = native.Hit
local Point = native.Point
local search = native.Search.new()
local area = native.Area.new()
local crossing = native.Crossing.new()

local collide = {}

---@param name string
---@param shape any
---@param target any
---@param filter any
---@param edges_count boolean
---@return any
local function first_match(name, shape, target, filter, edges_count)
  local buffer = targets.query_near(name, shape, target)
  filter = filter_of(name, 3, filter)
  local item = best(buffer, native.matching(name, seal(buffer), filter ~= nil, edges_count), filter)
  release(buffer)
  return item
end

-- Two simple shapes go to the core as arguments, with no buffer.
---@param name string
---@param test fun(...): boolean
---@param shape any
---@param target any
---@param filter any
---@param edges_count boolean
---@return boolean
local function meets(name, test, shape, target, filter, edges_count)
  if filter == nil and type(shape) == "table" and type(target) == "table" and not rawequal(shape, target) then
    local kind, a, b, c, d, e = read(name, 1, nil, shape)
    if kind and kind ~= POLYGON then
      local other, f, g, h, i, j = read(name, 2, nil, target)
      if other and other ~= POLYGON then return test(kind, a, b, c, d, e, other, f, g, h, i, j) end
    end
  end
  return first_match(name, shape, target, filter, edges_count) ~= nil
end

---Whether the shape is inside any item by more than 1e-6. A body and the floor that it rests on do not overlap.
---@param shape Shape
---@param target Target
---@param filter Filter?
---@return boolean
function collide.overlaps(shape, target, filter)
  return meets("collide.overlaps", native.pair_overlaps, shape, target, filter, false)
end

---Whether the shape overlaps any item, or is within 1e-6 of one. Edges count.
---@param shape Shape
---@param target Target
---@param filter Filter?
---@return boolean
function collide.touches(shape, target, filter)
  return meets("collide.touches", native.pair_touches, shape, target, filter, true)
end

---The first item that the shape overlaps, or `nil`.
---@param shape Shape
---@param target Target
---@param filter Filter?
---@return any
function collide.first(shape, target, filter)
  return first_match("collide.first", shape, target, filter, false)
end

---Every item that the shape overlaps, in the target's order.
---@param shape Shape
---@param target Target
---@param filter Filter?
---@return any[]
function collide.all(shape, target, filter)
  return hits.overlapping("collide.all", shape, target, filter)
end

---Tells when overlaps begin and end.
---@class Tracker
local Tracker = {}
local tracker_metatable = { __index = Tracker, __metatable = "tracker" }
runs.shared[tracker_metatable] = true

---Makes a tracker.
---@return Tracker
function collide.tracker()
  return setmetatable({}, tracker_metatable)
end

---@param list any[]
---@param others any[]
---@return any[]
local function without(list, others)
  local is_listed = {}
  local rest = {}
  for _, item in ipairs(others) do
    is_listed[item] = true
  end
  for _, item in ipairs(list) do
    if not is_listed[item] then
      rest[#rest + 1] = item
      is_listed[item] = true
    end
  end
  return rest
end

---The items that the shape began to overlap, and those that it ceased to, since the last update.
---@param shape Shape
---@param target Target
---@param filter Filter?
---@return any[] entered
---@return any[] exited
function Tracker:update(shape, target, filter)
  if debug.getmetatable(self) ~= tracker_metatable then
    check.fail("tracker:update", "must be called on a tracker with a colon, not on " .. check.shown(self))
  end
  local now = hits.overlapping("tracker:update", shape, target, filter)
  local before = rawget(self, "inside") or {}
  rawset(self, "inside", now)
  return without(now, before), without(before, now)
end
check.name_all("tracker:", Tracker, 1)

-- With a filter, each round of a search takes at least so many items.
local CANDIDATES = 8

-- With a filter, the search goes outward ring by ring, until it finds an item that counts.
---@param name string
---@param shape any
---@param target any
---@param filter any
---@return Hit?
local function nearest(name, shape, target, filter)
  local searched = -1
  local is_refused = {}
  local function counts(item)
    is_refused[item] = is_refused[item] or not filter(item)
    return not is_refused[item]
  end
  while true do
    local buffer = query(name, shape, 2, target)
    local wanted = filter_of(name, 3, filter) and CANDIDATES or 1
    local count = native.nearest(name, search, seal(buffer), searched, wanted)
    searched = search.range
    local item, numbers, at = best(buffer, count, filter and counts)
    local hit = item and hits.new(item, numbers, at)
    if hit then hit.distance = numbers[at + Hit.distance] end
    release(buffer)
    if hit or searched == math.huge then return hit end
  end
end

---The gap to the nearest item: 0 when touching, and `math.huge` if there is none.
---@param shape Shape
---@param target Target
---@param filter Filter?
---@return number
function collide.distance(shape, target, filter)
  local hit = nearest("collide.distance", shape, target, filter)
  return hit and hit.distance or math.huge
end

---The nearest item, with the nearest point of it.
---@param shape Shape
---@param target Target
---@param filter Filter?
---@return Hit?
function collide.closest(shape, target, filter)
  return nearest("collide.closest", shape, target, filter)
end

---The deepest overlap. Moving the shape by `normal * depth` ends it.
---@param shape Shape
---@param target Target
---@param filter Filter?
---@return Hit?
function collide.contact(shape, target, filter)
  return hits.deepest("collide.contact", shape, target, filter)
end

---The rect that the two shapes' bounds share, or `nil`.
---@param a Shape
---@param b Shape
---@return Rect?
function collide.overlap_rect(a, b)
  local name = "collide.overlap_rect"
  local buffer = buffers.borrow()
  shapes.put_area(buffer, name, 1, a)
  shapes.put_area(buffer, name, 2, b)
  local is_shared = native.overlap_rect(name, area, seal(buffer))
  release(buffer)
  return is_shared and { x = area.x, y = area.y, w = area.w, h = area.h } or nil
end

---Where the segment `a` first meets `b`, and how far along `a` that is; or `nil`.
---@param a Shape
---@param b Shape
---@return Vec2? point
---@return number? t
function collide.intersection(a, b)
  local name = "collide.intersection"
  local buffer = buffers.borrow()
  if shapes.put(buffer, name, 1, nil, a) ~= shapes.CAPSULE then
    shapes.refuse(name, 1, nil, "must be a segment, with x1, y1, x2 and y2")
  end
  shapes.put(buffer, name, 2, nil, b)
  local is_met = native.intersection(name, crossing, seal(buffer))
  release(buffer)
  if not is_met then return nil end
  return new2(crossing.x, crossing.y), crossing.t
end

-- Also returns the length at which `t` is 1.
---@param name string
---@param origin any
---@param direction any
---@param target any
---@param range any
---@param keep_all boolean
---@return Buffer buffer, number count, number length
local function cast(name, origin, direction, target, range, keep_all)
  local dx, dy = vectors.read_facing(name, 2, direction)
  local buffer = query(name, origin, 3, target)
  range = check.distance_limit(name, 4, range)
  local count = native.raycast(name, seal(buffer), keep_all, dx, dy, range)
  return buffer, count, range < math.huge and range or native.length(dx, dy, 0)
end

---The first item that a ray hits. `t` is the share of `range`, or without one of `direction`'s length.
---An origin that is a shape casts from its centre, and is skipped.
---@param origin Shape
---@param direction Facing
---@param target Target
---@param range number?
---@param filter Filter?
---@return Hit?
function collide.raycast(origin, direction, target, range, filter)
  local name = "collide.raycast"
  local buffer, count, length = cast(name, origin, direction, target, range, filter_of(name, 5, filter) ~= nil)
  local item, numbers, at = best(buffer, count, filter)
  local hit = item and hits.along(item, numbers, at, length)
  release(buffer)
  return hit
end

---Every item that a ray hits, nearest first.
---@param origin Shape
---@param direction Facing
---@param target Target
---@param range number?
---@param filter Filter?
---@return Hit[]
function collide.raycast_all(origin, direction, target, range, filter)
  local name = "collide.raycast_all"
  local buffer, count, length = cast(name, origin, direction, target, range, true)
  local found = every(buffer, count, filter_of(name, 5, filter), hits.along, length)
  release(buffer)
  return found
end

---Whether nothing in the target lies between the centres of two shapes.
---@param from Shape
---@param to Shape
---@param target Target
---@param filter Filter?
---@return boolean
function collide.sees(from, to, target, filter)
  local name = "collide.sees"
  local buffer = buffers.borrow()
  shapes.put(buffer, name, 1, nil, from)
  shapes.put(buffer, name, 2, nil, to)
  targets.put(buffer, name, 3, target, from, to)
  filter = filter_of(name, 4, filter)
  local blocker = best(buffer, native.between(name, seal(buffer), filter ~= nil), filter)
  release(buffer)
  return blocker == nil
end

local FARTHEST_SIGHT = 1e7

---The polygon that an eye can see, for vision cones and lights.
---@param eye Shape
---@param facing Facing
---@param half_angle number
---@param range number
---@param target Target
---@param filter Filter?
---@return { vertices: Vec2[] }
function collide.view(eye, facing, half_angle, range, target, filter)
  local name = "collide.view"
  local buffer = buffers.borrow()
  local vertices = {}
  local bounds = shapes.measure(name, 1, eye)
  local x, y = bounds.center_x, bounds.center_y
  local fx, fy = vectors.read_facing(name, 2, facing)
  half_angle = check.size_or_inf(name, 3, half_angle)
  range = math.min(check.size_or_inf(name, 4, range), FARTHEST_SIGHT)
  if fx == 0 and fy == 0 and half_angle < math.pi then range = 0 end
  shapes.put(buffer, name, 1, nil, { x = x, y = y, r = range })
  targets.put(buffer, name, 5, target, eye)
  local blockers = every(buffer, native.matching(name, seal(buffer), true, true), filter_of(name, 6, filter))
  release(buffer)

  buffer = query(name, eye, 5, blockers)
  local count = native.view(name, seal(buffer), native.angle(fx, fy), half_angle, range)
  local numbers = buffers.take_results(buffer, count)
  for at = 0, count - Point.size, Point.size do
    vertices[#vertices + 1] = new2(numbers[at + Point.x], numbers[at + Point.y])
  end
  release(buffer)
  return { vertices = vertices }
end

---The first hit along a move, at any speed. Sliding along a surface, or leaving one, is no hit.
---@param shape Shape
---@param dx number
---@param dy number
---@param target Target
---@param filter Filter?
---@return Hit?
function collide.sweep(shape, dx, dy, target, filter)
  local name = "collide.sweep"
  local buffer = query(name, shape, 4, target)
  dx = shapes.step(name, 2, dx)
  dy = shapes.step(name, 3, dy)
  filter = filter_of(name, 5, filter)
  local item, numbers, at = best(buffer, native.sweep(name, seal(buffer), filter ~= nil, dx, dy), filter)
  local hit = item and hits.along(item, numbers, at, native.length(dx, dy, 0))
  release(buffer)
  return hit
end

---The smallest upright rect around the shape.
---@param shape Shape|Map
---@return Rect
function collide.bounds(shape)
  local bounds = shapes.measure("collide.bounds", 1, shape)
  return { x = bounds.left, y = bounds.top, w = bounds.right - bounds.left, h = bounds.bottom - bounds.top }
end

---The shape's centre.
---@param shape Shape|Map
---@return Vec2
function collide.center(shape)
  local bounds = shapes.measure("collide.center", 1, shape)
  return new2(bounds.center_x, bounds.center_y)
end

return { globals = { collide = collide } }

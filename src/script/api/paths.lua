-- Paths and flows over a map's open cells.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local map_kind = require("script.api.tilemap").kind
local native = require "script.vm.native"
local objects = require "script.support.objects"
local shapes = require "script.support.shapes"
local tiles = require "script.api.tiles"
local vectors = require "script.support.vectors"

local out = native.Vector.new()
local Point = native.Point

---@class Map
local Map = {}

local HIGHEST_COST = 1e12
local PATH_OPTIONS = check.names "diagonal"
local FLOW_OPTIONS = check.names "diagonal range"

-- The map's layout, once the core has been told what its tiles cost.
---@param name string
---@param map any
---@return Layout
local function priced(name, map)
  local layout = objects.self(name, map, map_kind).layout
  if layout.has_costs then return layout end
  local numbers = { native.NONE }
  for number = 1, layout.kind_count do
    local properties = layout.properties[number] or {}
    local cost = properties.solid and math.huge or properties.cost
    if cost ~= nil and cost ~= math.huge then
      check.within(name, "the cost of tile " .. check.shown(tiles.name_of(layout, number)), cost, 0, HIGHEST_COST)
    end
    numbers[#numbers + 1] = cost or native.NONE
  end
  for _, layer in ipairs(layout.layers) do
    numbers[#numbers + 1] = layer.properties.solid and 1 or 0
  end
  objects.allocate(name, native.set_costs, layout.id, buffers.of(numbers))
  layout.has_costs = true
  return layout
end

-- A point, or a shape's centre.
---@param name string
---@param arg integer
---@param where any
---@return number x
---@return number y
local function center_of(name, arg, where)
  if type(where) == "table" and not (where.w or where.width or where.hitbox or where.vertices or where.x1) then
    return vectors.read2(name, arg, where)
  end
  local bounds = shapes.measure(name, arg, where)
  return bounds.center_x, bounds.center_y
end

---@param name string
---@param options table
---@return boolean
local function is_diagonal(name, options)
  return check.optional(check.type, name, 'option "diagonal"', options.diagonal, true, "boolean")
end

---The cheapest way between two points or shapes, over cells with no solid tile: the centres of the cells after
---`from`'s, up to `to`'s, and the total cost. `nil` if there is none. Entering a cell costs the distance times its
---tile's `cost`.
---@param from Point|Shape
---@param to Point|Shape
---@param options { diagonal: boolean? }?
---@return Vec2[]? points
---@return number? cost
function Map:path(from, to, options)
  local name = "map:path"
  objects.self(name, self, map_kind)
  local x, y = center_of(name, 1, from)
  local goal_x, goal_y = center_of(name, 2, to)
  local diagonal = is_diagonal(name, check.options(name, 3, options, PATH_OPTIONS))
  local count = native.path(name, out, priced(name, self).id, x, y, goal_x, goal_y, diagonal)
  if count < 0 then return nil end
  local buffer = buffers.borrow()
  local points = {}
  local numbers = buffers.take_results(buffer, count)
  for i = 1, count / Point.size do
    local at = (i - 1) * Point.size
    points[i] = vectors.new2(numbers[at + Point.x], numbers[at + Point.y])
  end
  buffers.release(buffer)
  return points, out.x
end

---The way to one goal from every cell of a map, as the map was when it was made.
---@class Flow
local Flow = {}
local flow_kind = objects.kind("flow", Flow, true)

---Finds the way to the goal from everywhere at once, for a crowd. `range` leaves out the ways that cost more.
---@param goal Point|Shape
---@param options { diagonal: boolean?, range: number? }?
---@return Flow
function Map:flow(goal, options)
  local name = "map:flow"
  objects.self(name, self, map_kind)
  local x, y = center_of(name, 1, goal)
  local given = check.options(name, 2, options, FLOW_OPTIONS)
  local diagonal = is_diagonal(name, given)
  local range = check.distance_limit(name, 'option "range"', given.range)
  local id = objects.allocate(name, native.flow, priced(name, self).id, x, y, diagonal, range)
  return objects.new(flow_kind, { id = id })
end

---The cost of the way from the cell of a point, or of a shape's centre. It is `math.huge` if there is none.
---@param point Point|Shape
---@return number
function Flow:distance(point)
  local name = "flow:distance"
  local state = objects.self(name, self, flow_kind)
  local x, y = center_of(name, 1, point)
  return native.flow_distance(name, state.id, x, y)
end

---The unit vector from a point, or a shape's centre, to the centre of the next cell. It is zero in the goal's cell, or
---with no way.
---@param point Point|Shape
---@return Vec2
function Flow:direction(point)
  local name = "flow:direction"
  local state = objects.self(name, self, flow_kind)
  local x, y = center_of(name, 1, point)
  native.flow_direction(name, out, state.id, x, y)
  return vectors.new2(out.x, out.y)
end

function flow_kind.fingerprint(state)
  return native.flow_checksum("reload", state.id)
end

objects.add_methods(map_kind, Map)

return {}

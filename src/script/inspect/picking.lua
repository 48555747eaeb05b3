-- The table that someone has clicked on: finding it, finding it again at another time, and where it has been.

local summary = require "script.support.summary"
local collide = require("script.api.collide").globals.collide
local eval = require "script.inspect.eval"
local shapes = require "script.support.shapes"
local pickable = require "script.support.pickable"

local picking = {}

-- A click may miss by this many of the game's pixels.
local REACH = 2
-- A search for routes gives up after this many tables.
local MOST_TABLES = 200000

-- The picked table, under the number that the tools know it by.
---@type table<number, table>
local picked = {}
-- For each shape, its centres as `x, y, x, y`.
---@type table<table, number[]>
local trails = {}

---@param shape table
---@return native.Bounds?
local function bounds_of(shape)
  local is_shape, bounds = pcall(shapes.measure, "picking", 1, shape)
  return is_shape and bounds or nil
end

-- The shortest expression for each of some tables, where fields with plain names or numbers lead to it.
---@param wanted table<table, any>
---@param count integer
---@return table<table, string>
local function routes_to(wanted, count)
  local root = eval.variables()
  local queue = { root }
  local owners = { [root] = root }
  local keys = {}
  local routes = {}
  local function route_of(node)
    local owner = owners[node]
    local key = keys[node]
    if rawequal(owner, root) then return key end
    return route_of(owner) .. string.format(type(key) == "number" and "[%.17g]" or ".%s", key)
  end
  for index = 1, MOST_TABLES do
    local node = queue[index]
    if not node or count == 0 then break end
    for key, value in next, node do
      local is_new = type(value) == "table" and not owners[value]
      if is_new and (type(key) == "number" and index > 1 or type(key) == "string" and key:find "^[%a_][%w_]*$") then
        owners[value] = node
        keys[value] = key
        queue[#queue + 1] = value
        if wanted[value] then routes[value], count = route_of(value), count - 1 end
      end
    end
  end
  return routes
end

---@param number number
---@param route string?
---@return table
local function find(number, route)
  if not picked[number] then
    picked = { [number] = assert(load("return " .. (route or "nil"), "=[picking]", "t", eval.scope))() }
  end
  assert(type(picked[number]) == "table")
  return picked[number]
end

-- Of the shapes at a point, takes the smallest that the game keeps in a variable, or else the smallest.
---@param number number
---@param x number
---@param y number
---@return boolean is_found
---@return string? route
function picking.pick(number, x, y)
  local under = {}
  local areas = {}
  local spot = { x = x, y = y, r = REACH }
  local seen = pickable.seen
  local list = seen and seen.list or {}
  -- The click itself is no shape of the game's.
  if seen then seen.set[spot] = true end
  for index = 1, #list do
    local bounds = bounds_of(list[index])
    if bounds and collide.overlaps(spot, list[index]) then
      under[#under + 1] = list[index]
      areas[list[index]] = (bounds.right - bounds.left) * (bounds.bottom - bounds.top) + index * 1e-9
    end
  end
  local routes = routes_to(areas, #under)
  table.sort(under, function(a, b)
    if (routes[a] == nil) ~= (routes[b] == nil) then return routes[a] ~= nil end
    return areas[a] < areas[b]
  end)
  picked = { [number] = under[1] }
  return under[1] ~= nil, routes[under[1]]
end

---@param number number
---@param route string?
---@return string?
function picking.route(number, route)
  local shape = find(number, route)
  return routes_to({ [shape] = true }, 1)[shape]
end

---@param number number
---@param route string?
---@param with_fields boolean
---@return number[] edges Left, top, right and bottom.
---@return string[] fields
function picking.look(number, route, with_fields)
  local shape = find(number, route)
  local bounds = assert(bounds_of(shape))
  return { bounds.left, bounds.top, bounds.right, bounds.bottom }, with_fields and summary.fields(shape) or {}
end

function picking.extend_trails()
  for _, shape in ipairs(pickable.seen and pickable.seen.list or {}) do
    local bounds = bounds_of(shape)
    local trail = trails[shape] or {}
    if bounds then
      trails[shape] = trail
      trail[#trail + 1] = (bounds.left + bounds.right) / 2
      trail[#trail + 1] = (bounds.top + bounds.bottom) / 2
    end
  end
end

-- The longest of the trails that end at a point.
---@param x number
---@param y number
---@return number[]
function picking.trail_to(x, y)
  local longest = {}
  for _, trail in next, trails do
    local is_there = math.abs(trail[#trail - 1] - x) + math.abs(trail[#trail] - y) < 1e-6
    if is_there and #trail > #longest then longest = trail end
  end
  return longest
end

return picking

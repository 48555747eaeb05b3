-- Picking: finds the table under a click, finds it again after a rewind, and records where it has been.

local summary = require "script.support.summary"
local collide = require("script.api.collide").globals.collide
local eval = require "script.inspect.eval"
local shapes = require "script.support.shapes"
local pickable = require "script.support.pickable"

local picking = {}

-- A click may miss by this many of the game's pixels.
local CLICK_RADIUS = 2
-- A search for paths gives up after this many tables.
local MAX_TABLES = 200000

-- The picked table, under the id that the tools know it by.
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

-- The shortest expression that leads to each of some tables, by a breadth-first search of named and numbered fields.
---@param wanted table<table, any>
---@param count integer
---@return table<table, string>
local function paths_to(wanted, count)
  local root = eval.variables()
  local queue = { root }
  local owners = { [root] = root }
  local keys = {}
  local paths = {}
  local function path_of(node)
    local owner = owners[node]
    local key = keys[node]
    if rawequal(owner, root) then return key end
    return path_of(owner) .. string.format(type(key) == "number" and "[%.17g]" or ".%s", key)
  end
  for index = 1, MAX_TABLES do
    local node = queue[index]
    if not node or count == 0 then break end
    for key, value in next, node do
      local is_new = type(value) == "table" and not owners[value]
      if is_new and (type(key) == "number" and index > 1 or type(key) == "string" and key:find "^[%a_][%w_]*$") then
        owners[value] = node
        keys[value] = key
        queue[#queue + 1] = value
        if wanted[value] then
          paths[value] = path_of(value)
          count = count - 1
        end
      end
    end
  end
  return paths
end

---@param id number
---@param path string?
---@return table
local function find(id, path)
  if not picked[id] then
    picked = { [id] = assert(load("return " .. (path or "nil"), "=[picking]", "t", eval.scope))() }
  end
  assert(type(picked[id]) == "table")
  return picked[id]
end

-- Of the shapes at a point, takes the smallest that the game keeps in a variable, or else the smallest.
---@param id number
---@param x number
---@param y number
---@return boolean is_found
---@return string? path
function picking.pick(id, x, y)
  local candidates = {}
  local areas = {}
  local click = { x = x, y = y, r = CLICK_RADIUS }
  local seen = pickable.seen
  local list = seen and seen.list or {}
  -- The click itself is no shape of the game's.
  if seen then seen.set[click] = true end
  for index = 1, #list do
    local bounds = bounds_of(list[index])
    if bounds and collide.overlaps(click, list[index]) then
      candidates[#candidates + 1] = list[index]
      areas[list[index]] = (bounds.right - bounds.left) * (bounds.bottom - bounds.top) + index * 1e-9
    end
  end
  local paths = paths_to(areas, #candidates)
  table.sort(candidates, function(a, b)
    if (paths[a] == nil) ~= (paths[b] == nil) then return paths[a] ~= nil end
    return areas[a] < areas[b]
  end)
  picked = { [id] = candidates[1] }
  return candidates[1] ~= nil, paths[candidates[1]]
end

---@param id number
---@param path string?
---@return string?
function picking.path(id, path)
  local shape = find(id, path)
  return paths_to({ [shape] = true }, 1)[shape]
end

---@param id number
---@param path string?
---@param with_fields boolean
---@return number[] edges Left, top, right and bottom.
---@return string[] fields
function picking.inspect(id, path, with_fields)
  local shape = find(id, path)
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

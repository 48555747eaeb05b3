-- Picking: finds the table under a click, finds it again after a rewind, and records where it has been.

local summary = require "script.support.summary"
local collide = require("script.api.collide").globals.collide
local eval = require "script.inspect.eval"
local shapes = require "script.support.shapes"
local pickable = require "script.support.pickable"
local printer = require "script.support.printer"

local picking = {}

-- A click may miss by this many of the game's pixels.
local CLICK_RADIUS = 2
local MAX_POINTER_SIZE = 4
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

-- Searches the game's named and numbered fields breadth-first, until it has found `count` of the wanted tables. Returns
-- a function that gives the shortest expression that leads to a table, if the search has reached that.
---@param wanted table<table, any>
---@param count number
---@return fun(node: table?): string?
local function search_paths(wanted, count)
  local root = eval.variables()
  local queue = { root }
  local owners = { [root] = root }
  local keys = {}
  for index = 1, MAX_TABLES do
    local node = queue[index]
    if not node or count == 0 then break end
    for key, value in next, node do
      local is_new = type(value) == "table" and not owners[value]
      if is_new and (type(key) == "number" and index > 1 or printer.is_name(key)) then
        owners[value] = node
        keys[value] = key
        queue[#queue + 1] = value
        if wanted[value] then count = count - 1 end
      end
    end
  end
  local function path_of(node)
    local owner = owners[node]
    local key = keys[node]
    if not owner or rawequal(owner, root) then return key end
    return path_of(owner) .. string.format(type(key) == "number" and "[%.17g]" or ".%s", key)
  end
  return path_of
end

-- Whether a shape only stands for the mouse.
---@param shape table
---@param bounds native.Bounds
---@param pointers number[][]
---@return boolean
local function is_pointer(shape, bounds, pointers)
  local size = math.max(bounds.right - bounds.left, bounds.bottom - bounds.top)
  for _, pointer in ipairs(size <= MAX_POINTER_SIZE and pointers or {}) do
    if rawget(shape, "x") == pointer[1] and rawget(shape, "y") == pointer[2] then return true end
  end
  return false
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
---@param pointers number[][] Where the mouse is, on the screen and in the world.
---@return boolean is_found
---@return string? path
function picking.pick(id, x, y, pointers)
  local candidates = {}
  local areas = {}
  local click = { x = x, y = y, r = CLICK_RADIUS }
  local seen = pickable.seen
  local list = seen and seen.list or {}
  -- The click itself is no shape of the game's.
  if seen then seen.set[click] = true end
  for index = 1, #list do
    local bounds = bounds_of(list[index])
    local area = bounds and (bounds.right - bounds.left) * (bounds.bottom - bounds.top)
    if bounds and not is_pointer(list[index], bounds, pointers) and collide.overlaps(click, list[index]) then
      candidates[#candidates + 1] = list[index]
      areas[list[index]] = area + index * 1e-9
    end
  end
  local path_of = search_paths(areas, #candidates)
  local paths = {}
  for _, candidate in ipairs(candidates) do
    paths[candidate] = path_of(candidate)
  end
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
  return search_paths({ [shape] = true }, 1)(shape)
end

---@type fun(node: table?): string?
local noted_path_of

function picking.note_paths()
  noted_path_of = search_paths({}, math.huge)
end

---@param id number
---@param path string?
---@return string?
function picking.noted_path(id, path)
  return noted_path_of(find(id, path))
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

-- Where a map's cells are, whatever their shape.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local map_kind = require("script.api.tilemap").kind
local native = require "script.vm.native"
local objects = require "script.support.objects"
local vectors = require "script.support.vectors"

local out = native.Vector.new()
local Point = native.Point

local FARTHEST = 1e15

---@class Map
local Map = {}

---The column and row, from 1, of the cell that a point is in.
---@param x number
---@param y number
---@return integer column
---@return integer row
function Map:cell(x, y)
  local name = "map:cell"
  local state = objects.self(name, self, map_kind)
  native.cell_of_point(name, out, state.id, check.number(name, 1, x), check.number(name, 2, y))
  return out.x --[[@as integer]], out.y --[[@as integer]]
end

---The centre of a cell.
---@param column integer
---@param row integer
---@return Vec2
function Map:center(column, row)
  local name = "map:center"
  local state = objects.self(name, self, map_kind)
  column = check.whole(name, 1, column, -FARTHEST, FARTHEST)
  row = check.whole(name, 2, row, -FARTHEST, FARTHEST)
  native.cell_center(name, out, state.id, column, row)
  return vectors.new2(out.x, out.y)
end

---The cells of the map that share an edge with a cell. Each is `{ column, row }`, and has those as fields too.
---@param column integer
---@param row integer
---@return { column: integer, row: integer }[]
function Map:neighbors(column, row)
  local name = "map:neighbors"
  local state = objects.self(name, self, map_kind)
  column = check.whole(name, 1, column, -FARTHEST, FARTHEST)
  row = check.whole(name, 2, row, -FARTHEST, FARTHEST)
  local count = native.cell_neighbors(name, state.id, column, row)
  local buffer = buffers.borrow()
  local numbers = buffers.take_results(buffer, count)
  local cells = {}
  for at = 0, count - 1, Point.size do
    local x = numbers[at + Point.x]
    local y = numbers[at + Point.y]
    cells[#cells + 1] = { x, y, column = x, row = y }
  end
  buffers.release(buffer)
  return cells
end

objects.add_methods(map_kind, Map)

return {}

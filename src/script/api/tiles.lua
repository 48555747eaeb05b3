-- A map's tiles as the items of a target.

local buffers = require "script.vm.buffers"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local shapes = require "script.support.shapes"
local targets = require "script.support.targets"

local states = objects.states
local tile = native.Tile.new()

---@class MapLayer
---@field name string
---@field groups string[]
---@field properties table
---@field has_tiles boolean

-- One loading of a map. A reload gives the map another.
---@class Layout
---@field id number
---@field cell_w number
---@field cell_h number
---@field kind_count integer
---@field properties table<integer, table> By tile number.
---@field characters string[]? By tile number, for a map from text. For LDtk, the names of the values.
---@field numbers table<string, integer>?
---@field homes integer[]? By tile number, the LDtk layer that has that value.
---@field layers MapLayer[] Those of objects come last.
---@field items table<number, table> Those made so far, by id, so that a tile is always the same table.
---@field selections table<string, userdata>
---@field has_costs boolean? Whether the core has been told what the tiles cost.
---@field version integer Counts changes.
---@field changed_cells table<integer, integer> An item of each cell that has changed lately, by version, in a ring.

local tiles = { REMEMBERED_CHANGES = 4096 }

-- Plain tables within are copied too, so that nothing a script does to one changes the map.
---@param target table
---@param source table
---@param copies table<table, table>?
---@return table
function tiles.copy_into(target, source, copies)
  for key, value in next, source do
    if type(value) == "table" and not debug.getmetatable(value) then
      copies = copies or { [source] = target }
      if not copies[value] then
        copies[value] = {}
        tiles.copy_into(copies[value], value, copies)
      end
      value = copies[value]
    end
    target[key] = value
  end
  return target
end

-- The shape goes in as a hitbox where a property, such as a light's `radius`, would make the table another shape.
---@param fields table
---@param shape table
---@return table
function tiles.with_shape(fields, shape)
  local clashes = false
  for key in next, shapes.FIELDS do
    clashes = clashes or fields[key] ~= nil
  end
  if not clashes then return tiles.copy_into(fields, shape) end
  for _, key in ipairs { "w", "h" } do
    if fields[key] == nil then fields[key] = shape[key] end
  end
  fields.x = shape.x or 0
  fields.y = shape.y or 0
  fields.hitbox = fields.hitbox or shape
  shape.x, shape.y = shape.x and 0, shape.y and 0
  return fields
end

---@param layout Layout
---@param number integer
---@return string|integer
function tiles.name_of(layout, number)
  return layout.characters and layout.characters[number] or number
end

---@param layout Layout
---@param id number
---@return table
local function new_item(layout, id)
  local buffer = buffers.borrow()
  local count = native.tile_item("collide", tile, layout.id, id)
  local numbers = buffers.take_results(buffer, count)
  local layer = layout.layers[tile.layer]
  local item = tiles.copy_into(tiles.copy_into({}, layer.properties), layout.properties[tile.number] or {})
  item.column = tile.column
  item.row = tile.row
  item.tile = tiles.name_of(layout, tile.number)
  if layout.homes or not layout.characters then item.layer = layer.name end
  tiles.with_shape(item, { x = tile.x, y = tile.y, w = layout.cell_w, h = layout.cell_h })
  if count > 0 then item.hitbox = shapes.from_numbers(numbers) end
  buffers.release(buffer)
  targets.tiles[item] = id
  return item
end

local selection_kind = objects.kind("selection", {}, true)

function selection_kind.item(state, id)
  local items = state.layout.items
  items[id] = items[id] or new_item(state.layout, id)
  return items[id]
end

function selection_kind.id_of(state, item)
  local id = targets.tiles[item]
  return id and rawequal(state.layout.items[id], item) and id or nil
end

-- The native index of the tiles that have a property, or whose layer has it.
---@param layout Layout
---@param property string
---@return State
function tiles.selection(layout, property)
  if not layout.selections[property] then
    local debug_shapes = { 0 }
    for number = 1, layout.kind_count do
      debug_shapes[#debug_shapes + 1] = layout.properties[number] and layout.properties[number][property] and 1 or 0
    end
    for _, layer in ipairs(layout.layers) do
      debug_shapes[#debug_shapes + 1] = layer.properties[property] and 1 or 0
    end
    local id = objects.allocate("map:tiles", native.select_tiles, layout.id, buffers.of(debug_shapes))
    layout.selections[property] = objects.new(selection_kind, { id = id, layout = layout })
  end
  return states[layout.selections[property]]
end

local view_kind = objects.kind("set of tiles", {}, false, { map = "declared", property = "declared" })

-- Follows its map through changes and reloads.
---@param map Map
---@param property string
---@return any
function tiles.view(map, property)
  return objects.new(view_kind, { map = map, property = property })
end

function view_kind.index(state)
  return tiles.selection(states[state.map].layout, state.property)
end

function view_kind.merge(live, fresh, _, _, pairing)
  live.map = pairing:live(fresh.map)
  live.property = fresh.property
end

return tiles

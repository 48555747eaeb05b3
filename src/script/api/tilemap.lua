-- A map's methods. The cells are native, and the properties are kept here. `map_loading.lua` makes maps.

local check = require "script.support.check"
local grid = require "script.support.grid"
local images = require "script.api.image"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local tiles = require "script.api.tiles"

local cell_items = native.CellItems.new()

---A grid of tiles. As a target, its items are its solid tiles, with `column`, `row`, `tile` and their properties.
---@class Map
---@field w number In pixels.
---@field h number
---@field columns integer
---@field rows integer
---@field properties table The map's own from Tiled, or its level's fields from LDtk.
---@field level string? The name of an LDtk level.
---@field levels { name: string, x: number, y: number, w: number, h: number, neighbors: string[] }[]? All of LDtk's.
---@field background number? An LDtk level's colour.
local Map = {}
local kind = objects.kind("map", Map, true, {
  legend = "declared",
  pictures = "value",
  things = "value",
  properties = "value",
  items = "value",
  fields = "value",
  tile_images = "values",
})

-- The indices, from 1, of the layers that a number, a name or a group's name stands for; or of all.
---@param name string
---@param arg integer
---@param layout Layout
---@param which any
---@return integer[]
local function layers_named(name, arg, layout, which)
  if type(which) == "number" then return { check.whole(name, arg, which, 1, #layout.layers) } end
  if which ~= nil and type(which) ~= "string" then check.wrong(name, arg, "a layer's name or number", which) end
  local found = {}
  local known = {}
  for index, layer in ipairs(layout.layers) do
    local is_wanted = which == nil or layer.name == which
    for _, group in ipairs(layer.groups) do
      known[group] = true
      is_wanted = is_wanted or group == which
    end
    known[layer.name] = true
    found[#found + 1] = is_wanted and index or nil
  end
  if which and not found[1] then
    check.fail(name, "no layer is named " .. check.shown(which) .. check.suggestion(which, known))
  end
  return found
end

-- For each layout, what `layers_named` gave for each name or number, or for `true` all its layers.
---@type table<Layout, table<any, integer[]>>
local known_layers = setmetatable({}, { __mode = "k" })

-- As `layers_named`, in a list that must not be changed.
---@param name string
---@param arg integer
---@param layout Layout
---@param which any
---@return integer[]
local function known_layers_named(name, arg, layout, which)
  local known = known_layers[layout]
  local key = which == nil or which ~= true and which
  if known and known[key] then return known[key] end
  local layers = layers_named(name, arg, layout, which)
  known_layers[layout] = known or {}
  known_layers[layout][key] = layers
  return layers
end

-- The cell's index if it is on the map, and the topmost of the layers that has a tile there, with the tile's number.
---@param name string
---@param layout Layout
---@param column any
---@param row any
---@param layers integer[]
---@return integer? cell, integer? layer, integer? number
local function find_tile(name, layout, column, row, layers)
  column = check.whole(name, 1, column, -1e15, 1e15)
  row = check.whole(name, 2, row, -1e15, 1e15)
  local cell = native.cell_at(name, layout.id, column, row)
  if cell < 0 then return nil end
  -- A loop would end the caller's trace.
  local top = layers[#layers] and native.get_tile(name, layout.id, layers[#layers] - 1, cell) or 0
  if top > 0 then return cell, layers[#layers], top end
  for i = #layers - 1, 1, -1 do
    local number = native.get_tile(name, layout.id, layers[i] - 1, cell)
    if number > 0 then return cell, layers[i], number end
  end
  return cell
end

---Draws the visible layers, or the one layer or group that is named. Only the tiles in view cost time.
---Objects that `map:objects` has given out are left for you to draw. A layer that you name is drawn whole, even if it
---is hidden. Layers are numbered from 1, from the bottom up.
---@param layer string|integer|nil
function Map:draw(layer)
  local layout = objects.self("map:draw", self, kind).layout
  for _, index in ipairs(layers_named("map:draw", 1, layout, layer)) do
    local is_named = layer == index or layer == layout.layers[index].name
    native.draw_layer("map:draw", layout.id, index - 1, is_named)
  end
end

---The tile in a cell, on the topmost layer that has one: its character, its number in Tiled, or its name in LDtk.
---`nil` if there is none.
---@param column integer
---@param row integer
---@param layer string|integer|nil
---@return string|integer|nil
function Map:get(column, row, layer)
  local layout = objects.self("map:get", self, kind).layout
  local _, _, number = find_tile("map:get", layout, column, row, known_layers_named("map:get", 3, layout, layer))
  return number and tiles.name_of(layout, number)
end

---Changes a cell; `nil` empties it. With no layer, the one that `get` would read, or else the first.
---@param column integer
---@param row integer
---@param tile string|integer|nil
---@param layer string|integer|nil
function Map:set(column, row, tile, layer)
  local name = "map:set"
  local state = objects.self(name, self, kind)
  local layout = state.layout
  local layers = layers_named(name, 4, layout, layer)
  local cell, index = find_tile(name, layout, column, row, layers)
  if not cell then return check.fail(name, string.format("column %d, row %d is outside the map", column, row)) end
  local number = 0
  if tile and layout.homes then
    number = check.choice(name, 3, tile, layout.numbers)
    index = layer == nil and layout.homes[number] or index
  elseif tile and layout.numbers then
    number = layout.numbers[grid.character(name, "a tile", check.type(name, 3, tile, "string"))] or 0
  elseif tile then
    number = check.whole(name, 3, tile, 0, layout.kind_count)
  end
  for _, candidate in ipairs(layers) do
    index = index or layout.layers[candidate].has_tiles and candidate or nil
  end
  if not index then check.fail(name, "there is no tile layer to change") end
  native.set_tile(name, cell_items, layout.id, index - 1, cell, number)
  for id = cell_items.first_id, cell_items.first_id + cell_items.count - 1 do
    layout.items[id] = nil
  end
  layout.version = layout.version + 1
  layout.changed_cells[layout.version % tiles.REMEMBERED_CHANGES] = cell_items.first_id
  if state.changes then state.changes[cell] = { column = column, row = row, tile = tile } end
end

---A tile's picture, by its character or its number in Tiled: the first, if it is animated. `nil` if it has none.
---@param tile string|integer
---@return Image?
function Map:image(tile)
  local name = "map:image"
  local state = objects.self(name, self, kind)
  local characters = state.layout.numbers
  if characters and not characters[check.type(name, 1, tile, "string")] then
    check.fail(name, "the legend has no tile " .. check.shown(tile))
  end
  local number = characters and characters[tile] or check.whole(name, 1, tile, 1, state.layout.kind_count)
  if state.pictures[number] or state.tile_images[tile] then return state.pictures[number] or state.tile_images[tile] end
  local picture_id = native.tile_picture(name, state.id, number)
  if picture_id < 0 then return nil end
  native.free(picture_id)
  state.tile_images[tile] = images.derive(name, self, "tile " .. tile, function(caller, map)
    local now = map.layout.numbers and map.layout.numbers[tile] or number
    local id = native.tile_picture(caller, map.id, now)
    if id < 0 then check.fail(caller, "the tile has no picture") end
    return id
  end)
  return state.tile_images[tile]
end

-- The objects with this name, class or layer, or with `true` all. The map stops drawing them.
---@param state State
---@param name string|true
---@return table[]
local function take_objects(state, name)
  local taken = {}
  for index, thing in ipairs(state.things) do
    local fields = thing.fields
    if name == true or fields.name == name or fields.object == name or fields.type == name or fields.layer == name then
      taken[#taken + 1] = thing
      native.take_object("map:objects", state.id, index - 1)
    end
  end
  state.requests[name] = true
  return taken
end

---Fresh shapes for the map's objects, with their properties: all, or those with this name, class or layer.
---@param name string?
---@return table[]
function Map:objects(name)
  local state = objects.self("map:objects", self, kind)
  local found = {}
  if name ~= nil then check.type("map:objects", 1, name, "string") end
  for i, thing in ipairs(take_objects(state, name or true)) do
    found[i] = tiles.with_shape(tiles.copy_into({}, thing.fields), tiles.copy_into({}, thing.shape))
  end
  return found
end

---A target of the tiles that have a property, such as `"spike"`.
---@param property string
---@return Target
function Map:tiles(property)
  objects.self("map:tiles", self, kind)
  return tiles.view(self, check.type("map:tiles", 1, property, "string"))
end

function kind.index(state)
  return tiles.selection(state.layout, "solid")
end

function kind.area(state)
  return state.area
end

return { kind = kind, take_objects = take_objects }

-- Makes maps, from text, Tiled and LDtk, and has their methods. The cells are native, and the properties are kept here.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local color = require "script.api.color"
local data = require "script.support.data"
local grid = require "script.support.grid"
local images = require "script.api.image"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local shapes = require "script.support.shapes"
local tiles = require "script.api.tiles"

local states = objects.states
local measured = native.Grid.new()
local center = native.Vector.new()
local cell_items = native.CellItems.new()

local image_kind = images.kind

local carom = {}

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

---@param state State
---@param layout table The part of a `Layout` that the core does not know.
---@param properties table
---@return Map
local function new_map(state, layout, properties)
  native.map_grid("carom.tilemap", measured, state.id)
  layout.id = state.id
  layout.cell_w = measured.cell_w
  layout.cell_h = measured.cell_h
  layout.kind_count = measured.kind_count
  layout.items = {}
  layout.selections = {}
  layout.version = 0
  layout.changed_cells = {}
  local w = measured.w
  local h = measured.h
  state.requests = {}
  state.tile_images = {}
  state.layout = layout
  state.properties = layout.properties
  state.items = layout.items
  state.area = { x = measured.x, y = measured.y, w = w, h = h }
  state.fields = { w = w, h = h, columns = measured.columns, rows = measured.rows, properties = properties }
  return objects.new(kind, state)
end

local FILE_OPTIONS = check.names "level solid"

-- The names of the properties that make a tile solid.
---@param name string
---@param solid any
---@return string[]
local function read_solid_names(name, solid)
  local arg = 'option "solid"'
  if type(solid) == "string" then return { solid } end
  local names = {}
  for i = 1, check.optional(check.list, name, arg, solid, 0) do
    local item = solid[i]
    names[i] = tostring(type(item) == "number" and item or check.type(name, "each of " .. arg, item, "string"))
  end
  return names
end

-- Marks the tiles that have one of these properties as solid.
---@param name string
---@param loaded State
---@param solid string[]
local function mark_solid_tiles(name, loaded, solid)
  local known = {}
  for _, tile in ipairs(loaded.tiles) do
    tiles.copy_into(known, tile.properties)
    for _, property in ipairs(solid) do
      tile.properties.solid = tile.properties[property] and true or tile.properties.solid
    end
  end
  for _, property in ipairs(solid) do
    if known[property] == nil then
      native.free(loaded.id)
      local hint = check.suggestion(property, known)
      check.fail(name, string.format('option "solid" has %s, which no tile is%s', check.shown(property), hint))
    end
  end
end

---@param name string
---@param path string
---@param options any
---@return Map
local function from_file(name, path, options)
  options = check.options(name, 2, options, FILE_OPTIONS)
  local level = type(options.level) == "number" and tostring(options.level) or options.level
  check.optional(check.type, name, 'option "level"', level, nil, "string")
  local solid = read_solid_names(name, options.solid)
  local loaded = objects.load_asset(name, native.load_map, path, level)
  mark_solid_tiles(name, loaded, solid)
  local layout = { properties = {}, layers = loaded.layers }
  if loaded.levels then tiles.copy_into(layout, { characters = {}, numbers = {}, homes = {} }) end
  for _, tile in ipairs(loaded.tiles) do
    layout.properties[tile.number] = tile.properties
    if tile.name then
      layout.characters[tile.number] = tile.name
      layout.numbers[tile.name] = tile.number
      layout.homes[tile.number] = tile.layer
    end
  end
  local state = { id = loaded.id, path = path, files = loaded.files, things = {}, pictures = {} }
  for i, object in ipairs(loaded.objects) do
    state.things[i] = { shape = shapes.from_numbers(object.shape), fields = object.fields }
  end
  state.options = { level = level, solid = solid }
  state.source_key = string.format("%s %s %s", loaded.digest, level, table.concat(solid, " "))
  local map = new_map(state, layout, loaded.properties)
  state.fields.level = loaded.level
  state.fields.levels = loaded.levels
  state.fields.background = loaded.background
  return map
end

-- Numbers the legend's tiles, and sets its objects apart.
---@param name string
---@param legend table
---@return table layout, table<string, table> markers, number[] looks, Image[] pictures
local function read_legend(name, legend)
  local layout = { properties = {}, characters = {}, numbers = {} }
  local markers = {}
  local styles = {}
  local pictures = {}
  for _, key in ipairs(ordered.keys(legend)) do
    local character = grid.character(name, "the legend", key)
    local arg = "the legend's " .. check.shown(key)
    local entry = tiles.copy_into({}, check.type(name, arg, legend[key], "table"))
    if entry.object ~= nil then
      markers[character] = entry
      entry.name = entry.name or check.type(name, "the object of " .. arg, entry.object, "string")
      entry.tile = character
    else
      local number = #layout.characters + 1
      layout.characters[number] = character
      layout.numbers[character] = number
      layout.properties[number] = entry
      local at = #styles
      local ink = entry.color ~= nil and color.read(name, "the color of " .. arg, entry.color)
      styles[at + native.TileStyle.color] = ink or native.NONE
      styles[at + native.TileStyle.is_one_way] = entry.platform and 1 or 0
      pictures[number] = entry.image
      if entry.image ~= nil then objects.check(name, "the image of " .. arg, entry.image, image_kind) end
    end
  end
  return layout, markers, styles, pictures
end

---@param state State
local function bind_tile_images(state)
  for number, image in next, state.pictures do
    image_kind.settle(states[image], {})
    native.set_tile_picture("carom.tilemap", state.id, number, states[image].id)
  end
end

local TEXT_OPTIONS = check.names "text legend size columns rows grid"
local LONGEST_SIDE = 1e6

local GRID_SHAPES = native.GridShape

-- One number is the width. The height is then that of a square, or of a diamond that is half as high.
---@param name string
---@param size any
---@param shape integer
---@return number w, number h
local function read_cell_size(name, size, shape)
  local arg = 'option "size"'
  if type(size) == "table" then
    local w = check.within(name, arg, size[1] or size.w, 0.001, 1e6)
    return w, check.within(name, arg, size[2] or size.h, 0.001, 1e6)
  end
  local w = check.optional(check.within, name, arg, size, 16, 0.001, 1e6)
  return w, shape == GRID_SHAPES.isometric and w / 2 or w
end

-- The rows of text, of which an empty map has none, and the numbers of columns and rows.
---@param name string
---@param options table
---@param legend table
---@return string[], integer, integer
local function read_rows(name, options, legend)
  if options.columns == nil and options.rows == nil then
    local rows, columns = grid.read(name, options.text, legend)
    return rows, columns, #rows
  end
  if options.text ~= nil then check.fail(name, "give either text, or columns and rows") end
  local columns = check.whole(name, 'option "columns"', options.columns, 1, LONGEST_SIDE)
  return {}, columns, check.whole(name, 'option "rows"', options.rows, 1, LONGEST_SIDE)
end

---@param name string
---@param options table
---@return Map
local function from_text(name, options)
  check.options(name, 1, options, TEXT_OPTIONS)
  local shape = check.optional(check.choice, name, 'option "grid"', options.grid, GRID_SHAPES.square, GRID_SHAPES)
  local w, h = read_cell_size(name, options.size, shape)
  local legend = check.type(name, 'option "legend"', options.legend, "table")
  local layout, markers, styles, pictures = read_legend(name, legend)
  local rows, columns, row_count = read_rows(name, options, legend)
  native.check_room_for_cells(name, columns * row_count)
  local buffer = buffers.borrow()
  local things = {}
  local cells = buffers.extend(buffer, columns * row_count)
  for i = 1, columns * row_count do
    cells[i] = 0
  end
  grid.each(rows, function(character, column, row)
    cells[(row - 1) * columns + column] = layout.numbers[character] or 0
    if not markers[character] then return end
    things[#things + 1] = { fields = tiles.copy_into({ column = column, row = row }, markers[character]) }
    things[#things].cell = { column, row }
  end)
  local looks = buffers.of(styles)
  local id = objects.allocate(name, native.typed_map, shape, w, h, columns, row_count, looks, buffers.seal(buffer))
  for _, thing in ipairs(things) do
    native.cell_center(name, center, id, thing.cell[1], thing.cell[2])
    thing.shape = { x = center.x - w / 2, y = center.y - h / 2, w = w, h = h }
  end
  layout.layers = { { name = "tiles", groups = {}, properties = {}, has_tiles = true } }
  local source_key = data.encode(name, "the legend", { shape, w, h, columns, rows, legend }, true)
  local state = { id = id, source_key = source_key, things = things, pictures = pictures, changes = {} }
  state.options = { text = options.text, columns = options.columns, rows = options.rows, size = { w, h } }
  state.options.grid = options.grid
  state.legend = legend
  local map = new_map(state, layout, {})
  bind_tile_images(state)
  return map
end

---@class TextMapOptions
---@field text string? A character for each cell.
---@field columns integer? With `rows`, makes an empty map.
---@field rows integer?
---@field legend table For each character, the tile's properties. `solid` and `platform` matter to `collide`.
---@field size number|number[]|nil A cell's width, 16 by default, or `{ w, h }`.
---@field grid "square"|"isometric"|"hex"|"hex_flat"|nil The shape of the cells.

---Loads a Tiled map (`.tmx` or `.tmj`) or a level of an LDtk project (`.ldtk`), or builds a map from text. A legend
---entry may give a `color`, an `image` or an `object` name.
---`level` is a level's name or number, and `solid` lists the names of the IntGrid values that collide.
---@param source string|TextMapOptions
---@param options { level: string|integer|nil, solid: string[]? }?
---@return Map
function carom.tilemap(source, options)
  if type(source) == "table" then return from_text("carom.tilemap", source) end
  if type(source) ~= "string" then
    check.wrong("carom.tilemap", 1, "a path, or a table with text and a legend", source)
  end
  return from_file("carom.tilemap", source --[[@as string]], options)
end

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

function kind.fingerprint(state)
  return string.format("%d ", native.map_checksum("reload", state.id)) .. state.source_key
end

function kind.area(state)
  return state.area
end

function kind.load_again(state)
  return carom.tilemap(state.path, state.options)
end

function kind.exchange(live, fresh)
  for name in next, live.requests do
    fresh.requests[name] = true
  end
  live.requests = fresh.requests
  fresh.tile_images = live.tile_images
end

-- Whether the table, or a plain one within it, is among those edited.
---@param t table
---@param edited table<table, boolean>
---@param seen table<table, boolean>
---@return boolean
local function holds_edit(t, edited, seen)
  if edited[t] then return true end
  seen[t] = true
  for _, value in next, t do
    local is_copied = type(value) == "table" and not debug.getmetatable(value)
    if is_copied and not seen[value] and holds_edit(value, edited, seen) then return true end
  end
  return false
end

-- Makes the map again from its text and its edited legend, with the cells that the game has set.
---@param state State
local function follow_legend(state)
  local map = from_text("carom.tilemap", tiles.copy_into({ legend = state.legend }, state.options))
  for _, change in next, state.changes do
    map:set(change.column, change.row, change.tile)
  end
  objects.adopt(state, states[map])
end

function kind.settle(state, edited)
  if state.legend and holds_edit(state.legend, edited, {}) then follow_legend(state) end
  bind_tile_images(state)
  for _, image in next, state.tile_images do
    image_kind.settle(states[image], edited)
  end
  for name in next, state.requests do
    take_objects(state, name)
  end
end

return { globals = { carom = carom }, kind = kind }

-- Makes maps, from text, Tiled and LDtk, and makes them again on a reload.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local color = require "script.api.color"
local data = require "script.support.data"
local grid = require "script.support.grid"
local image_kind = require("script.api.image").kind
local native = require "script.vm.native"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local shapes = require "script.support.shapes"
local tilemap = require "script.api.tilemap"
local tiles = require "script.api.tiles"

local kind = tilemap.kind
local states = objects.states
local measured = native.Grid.new()
local center = native.Vector.new()

local carom = {}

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

function kind.fingerprint(state)
  return string.format("%d ", native.map_checksum("reload", state.id)) .. state.source_key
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
    tilemap.take_objects(state, name)
  end
end

return { globals = { carom = carom } }

-- Images, canvases and sprites.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local color = require "script.api.color"
local grid = require "script.support.grid"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local readers = require "script.support.readers"
local shaders = require "script.api.shaders"
local vectors = require "script.support.vectors"

local out = native.Vector.new()
local states = objects.states
local number = check.number
local whole = check.whole
local optional = check.optional

local LARGEST = 1e9
local TRANSPARENT = 255 * 2 ^ 32

local gfx = {}

---An image, a canvas, or a part of one.
---@class Image
---@field w integer
---@field h integer
local Image = {}
local kind = objects.kind("image", Image, true, { whole = "declared", source = "declared" })

---@param state State
local function measure(state)
  native.image_size("gfx.image", out, state.id)
  state.fields = { w = out.x, h = out.y }
end

-- `pixels` stands for the texture, and tells a part when a reload has given its whole another.
---@param state State
---@return Image
local function new_image(state)
  measure(state)
  state.pixels = state.pixels or {}
  return objects.new(kind, state)
end

---@param name string
---@param options table
---@return Image
local function typed_image(name, options)
  check.options(name, 1, options, { text = true, palette = true, true, true })
  local palette = check.type(name, 'option "palette"', options.palette or options[2], "table")
  local inks = {}
  for _, key in ipairs(ordered.keys(palette)) do
    inks[grid.character(name, "the palette", key)] =
      color.read(name, "the colour of " .. check.shown(key), palette[key])
  end
  local rows, width = grid.read(name, options.text or options[1], inks)
  native.check_memory_for_image(name, width, #rows)
  local buffer = buffers.borrow()
  local numbers = buffers.extend(buffer, width * #rows)
  for i = 1, width * #rows do
    numbers[i] = TRANSPARENT
  end
  grid.each(rows, function(character, x, y) numbers[(y - 1) * width + x] = inks[character] or TRANSPARENT end)
  local id = objects.allocate(name, native.typed_image, width, #rows, buffers.seal(buffer))
  buffers.release(buffer)
  return new_image { id = id }
end

---Loads a PNG, JPEG, GIF or BMP, or an Aseprite file's first frame. Or makes pixel art from text, with a colour for
---each character that is not clear.
---@param source string|{ text: string, palette: table<string, Color> }
---@return Image
function gfx.image(source)
  if type(source) == "table" then return typed_image("gfx.image", source) end
  if type(source) ~= "string" then check.wrong("gfx.image", 1, "a path, or a table with text and a palette", source) end
  return new_image(objects.load_asset("gfx.image", native.load_image, source))
end

---Makes a clear image that can be drawn on.
---@param w integer
---@param h integer
---@return Image
function gfx.canvas(w, h)
  local name = "gfx.canvas"
  local id = objects.allocate(name, native.canvas, whole(name, 1, w, 1, LARGEST), whole(name, 2, h, 1, LARGEST))
  return new_image { id = id, is_canvas = true }
end

---Sends drawing to a canvas. With no argument, back to the screen.
---@param canvas Image?
function gfx.target(canvas)
  local state = optional(objects.check, "gfx.target", 1, canvas, nil, kind)
  if state and not state.is_canvas then check.wrong("gfx.target", 1, "a whole canvas, from gfx.canvas", canvas) end
  native.target("gfx.target", state and state.id or native.NONE)
end

---@param name string
---@param image Image
---@param x integer
---@param y integer
---@param w integer
---@param h integer
---@return Image
local function cut(name, image, x, y, w, h)
  local state = states[image]
  local id = objects.allocate(name, native.sub_image, state.id, x, y, w, h)
  x, y = x + (state.x or 0), y + (state.y or 0)
  return new_image { id = id, whole = state.whole or image, pixels = state.pixels, x = x, y = y }
end

---A part of the image, which shares its pixels.
---@param x integer
---@param y integer
---@param w integer
---@param h integer
---@return Image
function Image:sub(x, y, w, h)
  local name = "image:sub"
  objects.self(name, self, kind)
  x = whole(name, 1, x, 0, LARGEST)
  y = whole(name, 2, y, 0, LARGEST)
  return cut(name, self, x, y, whole(name, 3, w, 1, LARGEST), whole(name, 4, h, 1, LARGEST))
end

---The cells of a sprite sheet, row by row.
---@param w integer
---@param h integer
---@return Image[]
function Image:grid(w, h)
  local name = "image:grid"
  local cells = {}
  local size = objects.self(name, self, kind).fields
  w = whole(name, 1, w, 1, size.w)
  h = whole(name, 2, h, 1, size.h)
  for y = 0, size.h - h, h do
    for x = 0, size.w - w, w do
      cells[#cells + 1] = cut(name, self, x, y, w, h)
    end
  end
  return cells
end

-- What changes whenever a reload gives an image, an animation or a map new pictures.
---@param state State
---@return table
local function version_of(state)
  return state.pixels or state.layout
end

-- An image that is made from another object, and made again when a reload changes that.
---@param name string
---@param source any
---@param source_key string Equal for two that are made the same way.
---@param make fun(name: string, source: State): number Returns the native id.
---@return Image
local function derive(name, source, source_key, make)
  local id = objects.allocate(name, make, states[source])
  local version = version_of(states[source])
  return new_image { id = id, source = source, source_key = source_key, make = make, version = version }
end

---A new image with those exact colours swapped: `image:recolor { [0xff0000] = "blue" }`.
---@param swaps table<Color, Color>
---@return Image
function Image:recolor(swaps)
  local name = "image:recolor"
  local colors = {}
  objects.self(name, self, kind)
  for _, from in ipairs(ordered.keys(check.type(name, 1, swaps, "table"))) do
    colors[#colors + 1] = color.read(name, "each key of argument 1", from)
    colors[#colors + 1] = color.read(name, "the new colour for " .. check.shown(from), swaps[from])
  end
  return derive(name, self, table.concat(colors, " "), function(caller, state)
    return native.recolor(caller, state.id, buffers.of(colors))
  end)
end

---The colour of a pixel, or `nil` outside the image.
---@param x number
---@param y number
---@return number?
function Image:get_pixel(x, y)
  local name = "image:get_pixel"
  local colour = native.image_pixel(name, objects.self(name, self, kind).id, number(name, 1, x), number(name, 2, y))
  return colour >= 0 and colour or nil
end

---@class SpriteOptions
---@field angle number? Clockwise.
---@field scale number? How many times as large.
---@field scale_x number? Multiplies `scale`.
---@field scale_y number? Multiplies `scale`.
---@field flip_x boolean? Swaps left and right.
---@field flip_y boolean? Swaps top and bottom.
---@field origin "center"|Point|nil From 0 to 1 across the image. That point is at `x, y`, and is the pivot.
---@field tint Color? Multiplies the image's colours.
---@field alpha number? From 0, clear, to 1.
---@field fill Color? Moves each pixel's colour toward this one by its alpha, for a hit flash or a silhouette.
---@field shader Shader? Gives each pixel its colour. It gets the tint as `color`.
---@field uniforms table<string, any>? The values for the shader.

local read_sprite_options = check.options_reader("gfx.sprite", 4, {
  readers.with(check.NUMBER, { key = "angle", default = 0 }),
  readers.with(check.NUMBER, { key = "scale", default = 1 }),
  readers.with(check.NUMBER, { key = "scale_x", default = 1 }),
  readers.with(check.NUMBER, { key = "scale_y", default = 1 }),
  readers.with(check.BOOLEAN, { key = "flip_x", default = false }),
  readers.with(check.BOOLEAN, { key = "flip_y", default = false }),
  { key = "origin" },
  readers.with(color.RULE, { key = "tint" }),
  readers.with(check.NUMBER, { key = "alpha", default = 1 }),
  readers.with(color.RULE, { key = "fill", default = native.NONE }),
  { key = "shader" },
  { key = "uniforms" },
})
local NONE = native.NONE
local ORIGINS = { center = 0.5 }
local NO_SHADER = buffers.of {}

---@param name string
---@param origin any
---@return number, number
local function read_origin(name, origin)
  local arg = 'option "origin"'
  if type(origin) ~= "table" then return check.choice(name, arg, origin, ORIGINS), 0.5 end
  if origin[1] ~= nil then return number(name, arg, origin[1]), number(name, arg, origin[2]) end
  return vectors.read2(name, arg, origin)
end

---Draws an image. It is placed like a rect: its top-left corner at `x, y`, turning about its centre.
---@param image Image
---@param x number
---@param y number
---@param options SpriteOptions?
function gfx.sprite(image, x, y, options)
  local name = "gfx.sprite"
  local state = states[image]
  if not state or state.kind ~= kind then objects.check(name, 1, image, kind) end
  x, y = number(name, 2, x), number(name, 3, y)
  if options == nil then
    native.plain_sprite(name, state.id, x, y)
    return
  end
  local angle, scale, sx, sy, flip_x, flip_y, origin, tint, alpha, fill, shader, uniforms = read_sprite_options(options)
  local ox, oy = NONE, 0
  if origin ~= nil then
    ox, oy = read_origin(name, origin)
  end
  sx = number(name, "the scale", flip_x and -(scale * sx) or scale * sx)
  sy = number(name, "the scale", flip_y and -(scale * sy) or scale * sy)
  if shader == nil then
    if uniforms ~= nil then check.fail(name, 'option "uniforms" needs a shader') end
    native.sprite(name, state.id, x, y, angle, sx, sy, ox, oy, tint, alpha, fill, NO_SHADER)
    return
  end
  local buffer = shaders.read(name, 'option "shader"', shader, 'option "uniforms"', uniforms)
  native.sprite(name, state.id, x, y, angle, sx, sy, ox, oy, tint, alpha, fill, buffers.seal(buffer))
  buffers.release(buffer)
end

function kind.fingerprint(state)
  local origin_state = states[state.source]
  if origin_state and not origin_state.is_canvas then
    return state.source_key .. " of " .. origin_state.kind.fingerprint(origin_state)
  end
  if state.whole then
    local source = states[state.whole]
    local origin = source.is_canvas and "canvas" or kind.fingerprint(source)
    return table.concat({ state.x, state.y, state.fields.w, state.fields.h, origin }, " ")
  end
  return state.path or string.format("%d %s", native.image_checksum("reload", state.id), state.is_canvas)
end

function kind.load_again(state)
  return gfx.image(state.path)
end

-- An image that can no longer be made, such as a part that no longer fits its whole, keeps the pixels that it had.
function kind.settle(state, edited)
  local source = states[state.whole or state.source]
  if not source then return end
  if source.kind == kind then kind.settle(source, edited) end
  local is_made, id
  if state.whole and source.pixels ~= state.pixels then
    is_made, id = pcall(native.sub_image, "reload", source.id, state.x, state.y, state.fields.w, state.fields.h)
  elseif state.source and version_of(source) ~= state.version then
    is_made, id = pcall(state.make, "reload", source)
  end
  if not is_made then return end
  native.free(state.id)
  state.id = id
  state.version = version_of(source)
  state.pixels = state.whole and source.pixels or {}
  measure(state)
end

return { globals = { gfx = gfx }, kind = kind, derive = derive }

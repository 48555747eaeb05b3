-- Fonts and text.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local color = require "script.api.color"
local image_kind = require("script.api.image").kind
local native = require "script.vm.native"
local objects = require "script.support.objects"

local number = check.number
local optional = check.optional
local states = objects.states
local NONE = native.NONE
local Run = native.Run
local out = native.Vector.new()
local style = native.TextStyle.new()
local no_runs = buffers.of {}

local gfx = {}

---A typeface at one size.
---@class Font

local font_kind = objects.kind("font", {}, true, { image = "declared", chain = "values" })

local GRID_OPTIONS = check.names "image w h chars"
local FONT_OPTIONS = check.names "fallback"
local MOST_FALLBACKS = 16

---@param name string
---@param state State
---@return number id
local function cut_glyphs(name, state)
  local image = states[state.image]
  state.pixels = image.pixels
  return objects.allocate(name, native.grid_font, image.id, state.w, state.h, state.chars, #state.chars)
end

---@param name string
---@param options table
---@return Font
local function grid_font(name, options)
  check.options(name, 1, options, GRID_OPTIONS)
  local state = { image = options.image }
  local size = objects.check(name, 'option "image"', state.image, image_kind).fields
  state.w = check.whole(name, 'option "w"', options.w, 1, size.w)
  state.h = check.whole(name, 'option "h"', options.h, 1, size.h)
  state.chars = string.gsub(check.type(name, 'option "chars"', options.chars, "string"), "[\r\n]", "")
  state.id = cut_glyphs(name, state)
  return objects.new(font_kind, state)
end

---@param name string
---@param source any
---@param height any
---@return Font
local function single_font(name, source, height)
  if type(source) == "table" then return grid_font(name, source) end
  if type(source) ~= "string" then check.wrong(name, 1, "a path, or a table with an image", source) end
  if height == nil then return objects.new(font_kind, objects.load_asset(name, native.load_bmfont, source)) end
  local state = objects.load_asset(name, native.load_font, source, check.within(name, 2, height, 1, 2048))
  state.height = height
  return objects.new(font_kind, state)
end

---@param name string
---@param chain Font[]
---@return number id
local function join_fonts(name, chain)
  local ids = {}
  for i, font in ipairs(chain) do
    ids[i] = states[font].id
  end
  return objects.allocate(name, native.font_with_fallbacks, buffers.of(ids))
end

---Loads a TTF or OTF font, that many pixels high, or with no height a BMFont file. Or makes a font from an image with a
---grid of glyphs, which `chars` names row by row. Glyphs from pictures are tinted by the text's colour.
---`fallback` gives the characters that the font lacks: it is a font, a path, or a list of those.
---@param source string|{ image: Image, w: integer, h: integer, chars: string }
---@param height number?
---@param options { fallback: Font|string|(Font|string)[] }?
---@return Font
function gfx.font(source, height, options)
  local name = "gfx.font"
  local arg = 'option "fallback"'
  local fallback = check.options(name, 3, options, FONT_OPTIONS).fallback
  local chain = { single_font(name, source, height) }
  if fallback == nil then return chain[1] end
  if type(fallback) ~= "table" then fallback = { fallback } end
  for i = 1, check.whole(name, "the length of " .. arg, check.list(name, arg, fallback), 0, MOST_FALLBACKS) do
    local font = fallback[i]
    if type(font) == "string" then font = single_font(name, font, height) end
    objects.check(name, arg, font, font_kind)
    chain[i + 1] = font
  end
  return objects.new(font_kind, { id = join_fonts(name, chain), chain = chain })
end

function font_kind.fingerprint(state)
  if state.path then return tostring(state.height) .. " " .. state.path end
  if state.image then
    return table.concat({ state.w, state.h, state.chars, image_kind.fingerprint(states[state.image]) }, " ")
  end
  local parts = {}
  for i, font in ipairs(state.chain) do
    parts[i] = font_kind.fingerprint(states[font])
  end
  return table.concat(parts, ", ")
end

function font_kind.load_again(state)
  return gfx.font(state.path, state.height)
end

-- A chain follows its fonts. A grid follows its image, for as long as that has room for it.
function font_kind.settle(state)
  if state.chain then
    for _, font in ipairs(state.chain) do
      font_kind.settle(states[font], {})
    end
    local id = join_fonts("reload", state.chain)
    native.free(state.id)
    state.id = id
  end
  local image = states[state.image]
  if not image then return end
  image_kind.settle(image, {})
  if image.pixels == state.pixels then return end
  local fits, id = pcall(cut_glyphs, "reload", state)
  if not fits then return end
  native.free(state.id)
  state.id = id
end

---@class TextOptions
---@field font Font? By default a pixel font, about 8 high.
---@field scale number? How many times as large.
---@field align "left"|"center"|"right"|nil About `x`.
---@field valign "top"|"middle"|"bottom"|nil About `y`.
---@field wrap number? The width at which lines break.
---@field reveal number? Only the first so many characters are drawn, where they would be in the whole text.
---@field shadow Color? Is drawn one pixel down and right.
---@field outline Color? Is drawn one pixel all round.

local TEXT_OPTIONS = check.names "font scale align valign wrap reveal shadow outline"
local ALIGNS = { left = 0, center = 0.5, right = 1 }
local VALIGNS = { top = 0, middle = 0.5, bottom = 1 }

-- Fills in `style`. Reading an option may run script code that draws text, so that is done last.
---@param name string
---@param arg integer
---@param options any
local function read_style(name, arg, options)
  local font = nil
  local scale = 1
  local align = 0
  local valign = 0
  local wrap = NONE
  local reveal = NONE
  local shadow = NONE
  local outline = NONE
  if options ~= nil then
    check.options(name, arg, options, TEXT_OPTIONS)
    font = optional(objects.check, name, 'option "font"', options.font, nil, font_kind)
    scale = optional(check.size, name, 'option "scale"', options.scale, 1)
    align = optional(check.choice, name, 'option "align"', options.align, 0, ALIGNS)
    valign = optional(check.choice, name, 'option "valign"', options.valign, 0, VALIGNS)
    wrap = optional(check.distance_limit, name, 'option "wrap"', options.wrap, NONE)
    reveal = optional(check.number_or_inf, name, 'option "reveal"', options.reveal, NONE)
    shadow = optional(color.read, name, 'option "shadow"', options.shadow, NONE)
    outline = optional(color.read, name, 'option "outline"', options.outline, NONE)
  end
  style.font = font and font.id or NONE
  style.scale = scale
  style.align = align
  style.valign = valign
  style.wrap = wrap
  style.reveal = reveal
  style.shadow = shadow
  style.outline = outline
end

---@param name string
---@param value any
---@return string
local function plain_text_of(name, value)
  if type(value) == "string" then return value end
  return check.type(name, "the result of __tostring", tostring(value), "string")
end

---@param value any
---@return boolean
local function is_list(value)
  if type(value) ~= "table" or (debug.getmetatable(value) or {}).__tostring then return false end
  return value[1] ~= nil or next(value) == nil
end

-- The whole text, and for a list of runs the `Run` of each.
---@param name string
---@param value any
---@param ink number
---@return string
---@return Numbers
local function text_of(name, value, ink)
  if not is_list(value) then return plain_text_of(name, value), no_runs end
  local texts = {}
  local runs = {}
  local length = 0
  for i = 1, check.list(name, 1, value) do
    local run = value[i]
    local run_ink = ink
    if is_list(run) then
      run_ink = optional(color.read, name, "the colour of run " .. i, run[2], ink)
      run = run[1]
    end
    if run == nil or is_list(run) then check.wrong(name, "run " .. i, "a text, or a text and a colour", run) end
    texts[i] = plain_text_of(name, run)
    length = length + #texts[i]
    runs[(i - 1) * Run.size + Run.length] = length
    runs[(i - 1) * Run.size + Run.color] = run_ink
  end
  return table.concat(texts), buffers.of(runs)
end

---Draws any value as UTF-8 text, with its top at `y`. A list is runs of text, laid out as one, each a text or a text
---with its own colour: `{ "Find the ", { "key", "gold" } }`.
---@param value any
---@param x number
---@param y number
---@param colour Color?
---@param options TextOptions?
function gfx.text(value, x, y, colour, options)
  local name = "gfx.text"
  local ink = color.read(name, 4, colour)
  local text, runs = text_of(name, value, ink)
  read_style(name, 5, options)
  native.text(name, text, #text, number(name, 2, x), number(name, 3, y), ink, style, runs)
end

---The size that `gfx.text` would take.
---@param value any
---@param options TextOptions?
---@return number w
---@return number h
function gfx.text_size(value, options)
  local text = text_of("gfx.text_size", value, 0)
  read_style("gfx.text_size", 2, options)
  native.text_size("gfx.text_size", out, text, #text, style)
  return out.x, out.y
end

return { globals = { gfx = gfx } }

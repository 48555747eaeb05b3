-- The look of `carom.ui`: the script's theme over the default one, with sizes that suit the screen.
local check = require "script.support.check"
local color = require "script.api.color"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"
local text = require("script.api.text").globals.gfx

local themes = {}

---@class ThemeOptions
---@field text Color?
---@field muted Color? For what is disabled or less important.
---@field accent Color? For titles, the focus and values.
---@field panel Color?
---@field border Color?
---@field widget Color?
---@field hover Color?
---@field well Color? Behind a field's text and a slider's knob.
---@field font Font?
---@field scale number? Of the sizes below, and of the built-in font. By default it follows the screen's size.
---@field spacing number? Between widgets.
---@field padding number? Inside a panel.
---@field radius number? Of corners.
---@field image Image? Is drawn in nine slices in place of a panel.
---@field slice integer? The pixels at the image's corners that are not stretched.
---@field sounds { click: Sound?, move: Sound? }? For activating a widget, and for moving the focus.

local COLORS = {
  text = "#f1f3fb", muted = "#8a92b6", accent = "#ffc857", panel = "#1c2036", border = "#464e78", widget = "#313858",
  hover = "#434c78", well = "#11142b",
}
local SIZES = { spacing = 3, padding = 7, radius = 3 }
local OPTIONS = check.names [[text muted accent panel border widget hover well font scale spacing padding radius
  image slice sounds]]
local SOUNDS = check.names "click move"
-- The screen that a scale of 1 suits.
local SMALL_WIDTH = 320
local SMALL_HEIGHT = 180
local LARGEST_SIZE = 1000

-- A theme with every field filled in, and its sizes in pixels.
---@class Style: { [string]: any }

---@type Style?
local style = nil

---@param name string
---@param key string
---@param value any
---@return any
local function read_field(name, key, value)
  local arg = "option " .. check.shown(key)
  if COLORS[key] then return color.read(name, arg, value) end
  if key == "font" or key == "image" then return objects.check(name, arg, value, objects.kinds[key]) and value end
  if key == "scale" then return check.within(name, arg, value, 0.1, LARGEST_SIZE) end
  if key ~= "sounds" then return check.within(name, arg, value, 0, LARGEST_SIZE) end
  check.options(name, arg, value, SOUNDS)
  for sound in next, SOUNDS do
    check.optional(objects.check, name, "the sound " .. check.shown(sound), value[sound], nil, objects.kinds.sound)
  end
  return { click = value.click, move = value.move }
end

---@param name string
---@param options any
function themes.set(name, options)
  local fields = {}
  for _, key in ipairs(ordered.keys(check.options(name, 1, options, OPTIONS))) do
    fields[key] = read_field(name, key, options[key])
  end
  local theme = runs.current.theme
  for key in next, options and fields or theme do
    theme[key] = fields[key]
  end
  style = nil
end

-- Text grows more slowly than the screen, since a large screen can show more.
---@return integer
local function default_scale()
  local times = math.floor(math.min(native.width() / SMALL_WIDTH, native.height() / SMALL_HEIGHT))
  return times <= 2 and math.max(times, 1) or math.ceil(times * 0.75)
end

function themes.begin_frame()
  style = nil
end

---@return Style
function themes.current()
  if style then return style end
  local theme = runs.current.theme
  local unit = theme.scale or default_scale()
  style = { unit = unit, image = theme.image, slice = theme.slice, sounds = theme.sounds or {} }
  for key, default in next, COLORS do
    style[key] = theme[key] or color.read("ui", key, default)
  end
  for key, default in next, SIZES do
    style[key] = math.floor((theme[key] or default) * unit)
  end
  local scale = theme.font and 1 or unit
  style.font = { font = theme.font, scale = scale }
  style.wrapped_font = { font = theme.font, scale = scale }
  style.line_height = select(2, text.text_size("Ag", style.font))
  style.inset = math.floor(5 * unit)
  style.row_height = style.line_height + math.floor(6 * unit)
  style.control_width = math.floor(72 * unit)
  return style
end

return themes

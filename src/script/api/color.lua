-- Colours. One is a number: `0xRRGGBB`, plus its transparency from 0 to 255 times 2^32.

local check = require "script.support.check"
local native = require "script.vm.native"
local readers = require "script.support.readers"

local type = type
local floor = math.floor
local number = check.number
local optional = check.optional
local channels = native.Channels.new()

local gfx = {}
local color = { globals = { gfx = gfx } }

local WHITE = 0xffffff
local MAX_REMEMBERED = 4096
local parsed = {}
local parsed_count = 0

---@param name string
---@param arg Argument
---@param value any
---@return number
local function parse(name, arg, value)
  if type(value) == "number" and value > WHITE and value < 2 ^ 32 and value == floor(value) then
    local problem = 'the colour 0x%08x is ambiguous; write it as a string, "#rrggbbaa"'
    check.fail(name, string.format(problem, value))
  elseif type(value) ~= "string" then
    check.wrong(name, arg, "a colour", value)
  end
  local colour = check.succeeded(name, native.parse_color(value))
  if parsed_count == MAX_REMEMBERED then
    for text in next, parsed do
      parsed[text] = nil
    end
    parsed_count = 0
  end
  parsed[value] = colour
  parsed_count = parsed_count + 1
  return colour
end

---@type Rule
color.RULE = { default = WHITE, low = 0, high = 2 ^ 40 - 1, max_low_word = WHITE, known = parsed, otherwise = parse }
local read = readers.value(color.RULE)
color.read = read

---A colour from red, green and blue, 0 to 255, and alpha, 0 to 1.
---@param r number
---@param g number
---@param b number
---@param alpha number?
---@return Color
function gfx.rgb(r, g, b, alpha)
  local name = "gfx.rgb"
  return native.rgba(number(name, 1, r), number(name, 2, g), number(name, 3, b), optional(number, name, 4, alpha, 1))
end

---A colour from hue, saturation, value and alpha, all 0 to 1. The hue wraps.
---@param h number
---@param s number
---@param v number
---@param alpha number?
---@return Color
function gfx.hsv(h, s, v, alpha)
  local name = "gfx.hsv"
  return native.hsva(number(name, 1, h), number(name, 2, s), number(name, 3, v), optional(number, name, 4, alpha, 1))
end

---The colour with another alpha.
---@param colour Color
---@param alpha number
---@return Color
function gfx.alpha(colour, alpha)
  return native.with_alpha(read("gfx.alpha", 1, colour), number("gfx.alpha", 2, alpha))
end

---The colour that lies `t` of the way from `a` to `b`.
---@param a Color
---@param b Color
---@param t number
---@return Color
function gfx.mix(a, b, t)
  return native.mix(read("gfx.mix", 1, a), read("gfx.mix", 2, b), number("gfx.mix", 3, t))
end

---A colour's parts, as `gfx.rgb` takes them.
---@param colour Color
---@return integer r
---@return integer g
---@return integer b
---@return number alpha
function gfx.split(colour)
  native.split(channels, read("gfx.split", 1, colour))
  return channels.red, channels.green, channels.blue, channels.alpha
end

return color

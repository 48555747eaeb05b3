-- Gradients, glows, panels, the mask and effects.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local color = require "script.api.color"
local image_kind = require("script.api.image").kind
local native = require "script.vm.native"
local objects = require "script.support.objects"
local shaders = require "script.api.shaders"
local targets = require "script.support.targets"

local number = check.number
local size = check.size
local optional = check.optional

local gfx = {}

---Draws a rect whose colour runs from `top` to `bottom`.
---@param x number
---@param y number
---@param w number
---@param h number
---@param top Color
---@param bottom Color
function gfx.gradient(x, y, w, h, top, bottom)
  local name = "gfx.gradient"
  x = number(name, 1, x)
  y = number(name, 2, y)
  w = size(name, 3, w)
  h = size(name, 4, h)
  native.gradient(x, y, w, h, color.read(name, 5, top), color.read(name, 6, bottom))
end

---Draws a soft light: at a distance `d`, the colour's alpha times `(1 - d / r)²`.
---@param x number
---@param y number
---@param r number
---@param colour Color?
function gfx.glow(x, y, r, colour)
  local name = "gfx.glow"
  native.glow(number(name, 1, x), number(name, 2, y), size(name, 3, r), color.read(name, 4, colour))
end

---Fills a rect with an image in nine slices: its corners of `border` pixels as they are, and the rest stretched.
---@param image Image
---@param x number
---@param y number
---@param w number
---@param h number
---@param border integer
function gfx.panel(image, x, y, w, h, border)
  local name = "gfx.panel"
  local state = objects.check(name, 1, image, image_kind)
  x = number(name, 2, x)
  y = number(name, 3, y)
  w = size(name, 4, w)
  h = size(name, 5, h)
  local widest = math.floor((math.min(state.fields.w, state.fields.h) - 1) / 2)
  native.panel(name, state.id, x, y, w, h, check.whole(name, 6, border, 0, widest))
end

---Limits all drawing to the pixels that `gfx.shape(target)` would fill now, grown by `margin`. With no target, lifts
---the limit. It ends with the frame.
---@param target Target?
---@param margin number?
function gfx.mask(target, margin)
  if target == nil and margin == nil then return native.lift_mask() end
  local name = "gfx.mask"
  local buffer = buffers.borrow()
  targets.put(buffer, name, 1, target)
  native.mask(name, buffers.seal(buffer), optional(size, name, 2, margin, 0))
  buffers.release(buffer)
end

local FARTHEST = 1e6
local STRONGEST = 100
local MOST_COLORS = 256

-- Each effect's options in the order of its native call, with their defaults and ranges.
---@type table<string, [string, number, number, number][]>
local EFFECTS = {
  blur = { { "radius", 4, 0, FARTHEST } },
  bloom = { { "threshold", 0.6, 0, 1 }, { "radius", 12, 0, FARTHEST }, { "strength", 0.8, 0, STRONGEST } },
  vignette = { { "strength", 0.6, 0, 1 } },
  scanlines = { { "strength", 0.25, 0, 1 } },
  pixelate = { { "size", 4, 1, FARTHEST } },
  fringe = { { "distance", 1, -FARTHEST, FARTHEST } },
  grade = { { "saturation", 1, 0, STRONGEST }, { "contrast", 1, 0, STRONGEST }, { "brightness", 1, 0, STRONGEST } },
  palette = { { "dither", 0, 0, 1 } },
}
local OPTIONS = {}
for effect, options in next, EFFECTS do
  OPTIONS[effect] = { colors = effect == "palette" or nil }
  for _, option in ipairs(options) do
    OPTIONS[effect][option[1]] = true
  end
end
local DEFAULT_COLORS = { 0x14182e, 0x3f5468, 0x8fae8b, 0xf1f0c8 }

---@param name string
---@param colors any
---@return Numbers
local function read_colors(name, colors)
  local arg = 'option "colors"'
  local inks = {}
  local count = check.list(name, arg, colors)
  if not (count >= 1 and count <= MOST_COLORS) then
    check.fail(name, string.format("%s must have from 1 to %d colours, not %s", arg, MOST_COLORS, count))
  end
  for i = 1, count do
    inks[i] = color.read(name, "each of " .. arg, colors[i])
  end
  return buffers.of(inks)
end

---@class EffectOptions
---@field radius number? For `"blur"` and `"bloom"`: how far it reaches, in pixels; 4 and 12 by default.
---@field threshold number? For `"bloom"`: how bright a channel must be to shine, from 0 to 1; 0.6 by default.
---@field strength number? For `"bloom"`, 0.8 by default. From 0 to 1 for `"vignette"`, 0.6, and `"scanlines"`, 0.25.
---@field size number? For `"pixelate"`: the side of a block; 4 by default.
---@field distance number? For `"fringe"`: how far red goes left and blue right; 1 by default.
---@field saturation number? For `"grade"`: a ratio, as are the next two.
---@field contrast number?
---@field brightness number?
---@field colors Color[]? For `"palette"`: up to 256. By default, four from night blue to cream.
---@field dither number? For `"palette"`: from 0, the default, to 1.

---Changes the target's pixels now, within the clip and the mask. A shader's options are its uniforms.
---@param effect "blur"|"bloom"|"vignette"|"scanlines"|"pixelate"|"fringe"|"grade"|"palette"|Shader
---@param options EffectOptions|table<string, any>|nil
function gfx.effect(effect, options)
  local name = "gfx.effect"
  if type(effect) == "userdata" then
    local buffer = shaders.read(name, 1, effect, 2, options)
    native.shader_effect(name, buffers.seal(buffer))
    buffers.release(buffer)
    return
  end
  local values = {}
  local wanted = check.choice(name, 1, effect, EFFECTS)
  local given = check.options(name, 2, options, OPTIONS[effect])
  if effect == "palette" then values[1] = read_colors(name, given.colors == nil and DEFAULT_COLORS or given.colors) end
  for _, option in ipairs(wanted) do
    local key, default, low, high = unpack(option)
    values[#values + 1] = optional(check.within, name, 'option "' .. key .. '"', given[key], default, low, high)
  end
  native[effect](name, unpack(values))
end

return { globals = { gfx = gfx } }

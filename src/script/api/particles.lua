-- Particle emitters.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local color = require "script.api.color"
local image_kind = require("script.api.image").kind
local native = require "script.vm.native"
local objects = require "script.support.objects"
local runs = require "script.support.runs"

local gfx = {}

---Particles that the core moves, ages and draws.
---@class Emitter
local Emitter = {}
local kind = objects.kind("emitter", Emitter, true, { image = "declared" })

---@class ParticleOptions
---@field life Range? Seconds; 1 by default.
---@field speed Range? From 20 to 60 by default.
---@field angle Range? Every direction by default.
---@field gravity Range|Point|nil A number pulls down.
---@field drag Range? Per second.
---@field size Range? A square's side, or the image's scale; 1 by default.
---@field colors Color|Color[]|nil A particle fades through these as it ages.
---@field image Image? Is drawn for each particle, in place of a square.

local OPTIONS = check.names "life speed angle gravity drag size colors image"
local MOST = 1e9
local MAX_COLORS = 256
local Particles = native.Particles
local LEAST = { life = 0, speed = -MOST, angle = -MOST, drag = 0, size = 0 }
local RANGES = { "life", "speed", "angle", "drag", "size" }

---@alias Burst { ranges: native.Particles, colors: Numbers, image: Image? }

---@type Burst
local DEFAULTS = {
  colors = buffers.of { 0xffffff },
  ranges = Particles.new {
    life_low = 1,
    life_high = 1,
    speed_low = 20,
    speed_high = 60,
    angle_high = 2 * math.pi,
    size_low = 1,
    size_high = 1,
  },
}

---@param name string
---@param option string
---@param value any
---@param least number
---@return number, number
local function range(name, option, value, least)
  local arg = 'option "' .. option .. '"'
  local low = value
  local high = value
  if type(value) == "table" then
    low = value[1] or value.min
    high = value[2] or value.max
  end
  return check.within(name, arg, low, least, MOST), check.within(name, arg, high, least, MOST)
end

---@param name string
---@param arg integer
---@param options any
---@param base Burst
---@return Burst
local function read_burst(name, arg, options, base)
  options = check.options(name, arg, options, OPTIONS)
  local gravity = options.gravity
  local colors = options.colors
  local ranges = Particles.new(base.ranges)
  local burst = { ranges = ranges, colors = base.colors, image = base.image }
  for _, option in ipairs(RANGES) do
    if options[option] ~= nil then
      ranges[option .. "_low"], ranges[option .. "_high"] = range(name, option, options[option], LEAST[option])
    end
  end
  if gravity ~= nil then
    local is_vector = type(gravity) == "table" and (gravity.x or gravity.y) ~= nil
    local x = is_vector and gravity.x or 0
    local y = is_vector and (gravity.y or 0) or gravity
    ranges.gravity_x_low, ranges.gravity_x_high = range(name, "gravity", x, -MOST)
    ranges.gravity_y_low, ranges.gravity_y_high = range(name, "gravity", y, -MOST)
  end
  if colors ~= nil then
    local list = type(colors) == "table" and colors or { colors }
    local inks = {}
    for i = 1, check.whole(name, 'the length of option "colors"', #list, 1, MAX_COLORS) do
      inks[i] = color.read(name, 'option "colors"', list[i])
    end
    burst.colors = buffers.of(inks)
  end
  if options.image ~= nil then
    burst.image = options.image
    objects.check(name, 'option "image"', burst.image, image_kind)
  end
  return burst
end

---@param burst Burst
---@return number
local function digest_of(burst)
  local text = Particles.text(burst.ranges) .. " " .. native.digest(burst.colors)
  return native.text_digest(text, #text)
end

---Makes an emitter. Its particles age with game time, and need no call in `update`.
---@param options ParticleOptions?
---@return Emitter
function gfx.particles(options)
  local state = read_burst("gfx.particles", 1, options, DEFAULTS) --[[@as State]]
  state.id = objects.allocate("gfx.particles", native.emitter)
  state.history = 0
  return objects.new(kind, state)
end

---Adds particles at a point, with other options for this burst if any are given.
---@param x number
---@param y number
---@param count integer? One by default.
---@param overrides ParticleOptions?
function Emitter:emit(x, y, count, overrides)
  local name = "emitter:emit"
  local state = objects.self(name, self, kind)
  x = check.number(name, 1, x)
  y = check.number(name, 2, y)
  count = check.optional(check.size, name, 3, count, 1)
  local burst = overrides == nil and state or read_burst(name, 4, overrides, state)
  local image = burst.image and objects.states[burst.image].id or native.NONE
  native.emit(name, state.id, x, y, count, image, burst.ranges, burst.colors)
  if runs.current.is_starting then
    state.history = native.digest(buffers.of { state.history, x, y, count, digest_of(burst) })
  end
end

---Draws the particles.
function Emitter:draw()
  native.draw_particles("emitter:draw", objects.self("emitter:draw", self, kind).id)
end

---How many particles are alive.
---@return integer
function Emitter:count()
  return native.particle_count("emitter:count", objects.self("emitter:count", self, kind).id)
end

---Removes every particle.
function Emitter:clear()
  local state = objects.self("emitter:clear", self, kind)
  native.clear_particles("emitter:clear", state.id)
  state.history = 0
end

function kind.fingerprint(state)
  local picture = state.image and image_kind.fingerprint(objects.states[state.image]) or ""
  return string.format("%d %d %s", digest_of(state), state.history, picture)
end

return { globals = { gfx = gfx } }

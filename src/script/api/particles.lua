-- Particle emitters.

local buffers = require "script.prelude.buffers"
local check = require "script.prelude.check"
local color = require "script.api.color"
local core = require "script.prelude.core"
local gfx = require "script.api.gfx"
local image_kind = require "script.api.image"
local objects = require "script.prelude.objects"
local session = require "script.prelude.session"

local host = core.host

---Particles that the core moves, ages and draws.
---@class Emitter
local Emitter = {}
local kind = objects.kind("emitter", Emitter, true)

---@class ParticleOptions
---@field life Range? Seconds; 1 by default.
---@field speed Range? From 20 to 60 by default.
---@field angle Range? Every direction by default.
---@field gravity Range|Point|nil A number pulls down.
---@field drag Range? Per second.
---@field size Range? A square's side, or the image's scale; 1 by default.
---@field colors Color|Color[]|nil A particle fades through these as it ages.
---@field image Image?

local OPTIONS = check.names "life speed angle gravity drag size colors image"
local MOST, MAX_COLORS = 1e9, 256
-- In the core's order: each range as two numbers, and then the colours.
local DEFAULTS = { 1, 1, 20, 60, 0, 2 * math.pi, 0, 0, 0, 0, 0, 0, 1, 1, 0xffffff }
local RANGES = { { "life", 1, 0 }, { "speed", 3, -MOST }, { "angle", 5, -MOST }, { "drag", 11, 0 }, { "size", 13, 0 } }
local GRAVITY_X, GRAVITY_Y, LAST_RANGE = 7, 9, 14

---@param name string
---@param option string
---@param value any
---@param least number
---@return number, number
local function range(name, option, value, least)
  local place, low, high = 'option "' .. option .. '"', value, value
  if type(value) == "table" then
    low, high = value[1] or value.min, value[2] or value.max
  end
  return check.within(name, place, low, least, MOST), check.within(name, place, high, least, MOST)
end

---@param name string
---@param place integer
---@param options any
---@param base number[]
---@param image Image?
---@return number[] settings
---@return Image? image
local function read_settings(name, place, options, base, image)
  options = check.options(name, place, options, OPTIONS)
  local gravity, colors = options.gravity, options.colors
  local settings = table.move(base, 1, colors == nil and #base or LAST_RANGE, 1, {})
  for _, entry in ipairs(RANGES) do
    local option, at, least = entry[1], entry[2], entry[3]
    if options[option] ~= nil then
      settings[at], settings[at + 1] = range(name, option, options[option], least)
    end
  end
  if gravity ~= nil then
    local is_vector = type(gravity) == "table" and (gravity.x or gravity.y) ~= nil
    settings[GRAVITY_X], settings[GRAVITY_X + 1] = range(name, "gravity", is_vector and gravity.x or 0, -MOST)
    settings[GRAVITY_Y], settings[GRAVITY_Y + 1] =
      range(name, "gravity", is_vector and (gravity.y or 0) or gravity, -MOST)
  end
  if colors ~= nil then
    colors = type(colors) == "table" and colors or { colors }
    for i = 1, check.whole(name, 'the length of option "colors"', #colors, 1, MAX_COLORS) do
      settings[LAST_RANGE + i] = color.read(name, 'option "colors"', colors[i])
    end
  end
  if options.image ~= nil then
    image = options.image
    objects.check(name, 'option "image"', image, image_kind)
  end
  return settings, image
end

---Makes an emitter. Its particles age with game time, and need no call in `update`.
---@param options ParticleOptions?
---@return Emitter
function gfx.particles(options)
  local settings, image = read_settings("gfx.particles", 1, options, DEFAULTS)
  local id = objects.allocate("gfx.particles", core.emitter, host)
  return objects.new(kind, { id = id, settings = settings, numbers = buffers.of(settings), image = image, history = 0 })
end

---Adds particles at a point, with other options for this burst if any are given.
---@param x number
---@param y number
---@param count integer
---@param overrides ParticleOptions?
function Emitter:emit(x, y, count, overrides)
  local name = "emitter:emit"
  local state = objects.self(name, self, kind)
  x, y, count = check.number(name, 1, x), check.number(name, 2, y), check.optional(check.size, name, 3, count, 1)
  local numbers, image = state.numbers, state.image
  if overrides ~= nil then
    local settings
    settings, image = read_settings(name, 4, overrides, state.settings, image)
    numbers = buffers.of(settings)
  end
  check.done(name, core.emit(host, state.id, x, y, count, image and objects.states[image].id or -1, numbers))
  if session.run.is_starting then
    state.history = core.digest(buffers.of { state.history, x, y, count, core.digest(numbers) })
  end
end

---Draws the particles.
function Emitter:draw()
  check.done("emitter:draw", core.draw_particles(host, objects.self("emitter:draw", self, kind).id))
end

---How many particles are alive.
---@return integer
function Emitter:count()
  return core.particle_count(host, objects.self("emitter:count", self, kind).id)
end

---Removes every particle.
function Emitter:clear()
  local state = objects.self("emitter:clear", self, kind)
  core.clear_particles(host, state.id)
  state.history = 0
end

function kind.fingerprint(state)
  local picture = state.image and image_kind.fingerprint(objects.states[state.image]) or ""
  return string.format("%d %d %s", core.digest(state.numbers), state.history, picture)
end

function kind.parts(state)
  return { image = state.image }
end

function kind.swap(state, swap)
  state.image = swap(state.image)
end

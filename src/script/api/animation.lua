-- Animations: frames with their durations. They hold no clock.

local check = require "script.support.check"
local images = require "script.api.image"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"

local states = objects.states

local gfx = {}

---Frames with their durations, and tags that name stretches of them.
---@class Animation
---@field w integer
---@field h integer
local Animation = {}
local kind = objects.kind("animation", Animation, true, { frames = "values" })

-- Sixty steps of 1/60 do not quite add up to a second.
local SLACK = 1e-7
local MOST_FRAMES = 10000
local OPTIONS = check.names "frames fps tags"
local MODES = { once = true, loop = false }

-- One playing of a tag: its frames by number, the time at which each ends, and the frame that stays afterwards.
---@alias Sequence { frames: integer[], ends: number[], last: integer }

---@param frames integer[]
---@param durations number[]
---@param per_second number How many of the durations' units make a second.
---@return Sequence
local function sequence_of(frames, durations, per_second)
  local ends = {}
  local sum = 0
  for i, frame in ipairs(frames) do
    sum = sum + durations[frame]
    ends[i] = sum / per_second
  end
  return { frames = frames, ends = ends, last = frames[#frames] }
end

---@param first integer
---@param last integer
---@return integer[]
local function numbers_from(first, last)
  local numbers = {}
  for number = first, last, first <= last and 1 or -1 do
    numbers[#numbers + 1] = number
  end
  return numbers
end

---@param state State
---@param durations number[]
---@param per_second number
---@param tags table<string, { frames: integer[], last: integer }>
---@return Animation
local function new_animation(state, durations, per_second, tags)
  state.all = sequence_of(numbers_from(1, #durations), durations, per_second)
  state.tags = {}
  for name, tag in next, tags do
    state.tags[name] = sequence_of(tag.frames, durations, per_second)
    state.tags[name].last = tag.last
  end
  return objects.new(kind, state)
end

---@param name string
---@param options table
---@return Animation
local function from_images(name, options)
  check.options(name, 1, options, OPTIONS)
  local given = options.frames
  local frames = {}
  local durations = {}
  local tags = {}
  local count = check.whole(name, "the number of frames", check.list(name, 'option "frames"', given), 1, MOST_FRAMES)
  for i = 1, count do
    frames[i] = given[i]
    durations[i] = 1
    objects.check(name, "frame " .. i, frames[i], images.kind)
  end
  local fps = check.optional(check.within, name, 'option "fps"', options.fps, 10, 0.001, 1e6)
  local ranges = check.optional(check.type, name, 'option "tags"', options.tags, {}, "table")
  local source_key = { fps }
  for _, tag in ipairs(ordered.keys(ranges)) do
    local arg = "the tag " .. check.shown(check.type(name, "a tag's name", tag, "string"))
    local range = check.type(name, arg, ranges[tag], "table")
    local first = check.whole(name, "the first frame of " .. arg, range[1], 1, count)
    local last = check.optional(check.whole, name, "the last frame of " .. arg, range[2], first, 1, count)
    tags[tag] = { frames = numbers_from(first, last), last = last }
    source_key[#source_key + 1] = string.format("%q %d %d", tag, first, last)
  end
  local size = states[frames[1]].fields
  local state = { frames = frames, slices = {}, source_key = table.concat(source_key, " ") }
  state.fields = { w = size.w, h = size.h }
  return new_animation(state, durations, fps, tags)
end

---Loads an Aseprite file or a JSON sprite sheet, with its durations and tags, or an animated GIF. Or makes an animation
---from images, at 10 frames a second unless `fps` is given; each tag is then its first and its last frame, from 1.
---@param source string|{ frames: Image[], fps: number?, tags: table<string, integer[]>? }
---@return Animation
function gfx.animation(source)
  local name = "gfx.animation"
  if type(source) == "table" then return from_images(name, source) end
  if type(source) ~= "string" then check.wrong(name, 1, "a path, or a table with frames", source) end
  local loaded = objects.load_asset(name, native.load_animation, source)
  local state = { id = loaded.id, path = loaded.path, files = loaded.files, slices = loaded.slices, frames = {} }
  state.fields = { w = loaded.w, h = loaded.h }
  state.pixels = {}
  return new_animation(state, loaded.milliseconds, 1000, loaded.tags)
end

---@param name string
---@param arg integer
---@param what string
---@param key any
---@param known table<string, any>
---@return any
local function look_up(name, arg, what, key, known)
  local found = known[check.type(name, arg, key, "string")]
  return found or check.fail(name, "no " .. what .. " is named " .. check.shown(key) .. check.suggestion(key, known))
end

-- A file's frames lie in one picture, each under the one before.
---@param name string
---@param animation Animation
---@param number integer
---@return Image
local function cut_frame(name, animation, number)
  return images.derive(name, animation, "frame " .. number, function(caller, state)
    local w, h = state.fields.w, state.fields.h
    return native.sub_image(caller, state.id, 0, (number - 1) * h, w, h)
  end)
end

---The image at a time, of the whole animation or of a tag. It loops, or with `"once"` stays on the last.
---@param seconds number
---@param tag string?
---@param mode "once"|nil
---@return Image
function Animation:frame(seconds, tag, mode)
  local name = "animation:frame"
  local state = objects.self(name, self, kind)
  local time = check.number(name, 1, seconds) + SLACK
  local sequence = tag == nil and state.all or look_up(name, 2, "tag", tag, state.tags)
  local ends = sequence.ends
  if not check.optional(check.choice, name, 3, mode, false, MODES) then time = time % ends[#ends] end
  local low = 1
  local high = #ends
  while low < high do
    local middle = math.floor((low + high) / 2)
    if time < ends[middle] then
      high = middle
    else
      low = middle + 1
    end
  end
  local number = time < ends[#ends] and sequence.frames[low] or sequence.last
  state.frames[number] = state.frames[number] or cut_frame(name, self, number)
  return state.frames[number]
end

---The seconds that one playing takes, of the whole animation or of a tag.
---@param tag string?
---@return number
function Animation:length(tag)
  local state = objects.self("animation:length", self, kind)
  local sequence = tag == nil and state.all or look_up("animation:length", 1, "tag", tag, state.tags)
  return sequence.ends[#sequence.ends]
end

---An Aseprite slice, as it is on the first frame that has it.
---@param slice string
---@return Rect
function Animation:slice(slice)
  local state = objects.self("animation:slice", self, kind)
  local x, y, w, h = unpack(look_up("animation:slice", 1, "slice", slice, state.slices))
  return { x = x, y = y, w = w, h = h }
end

function kind.fingerprint(state)
  if state.path then return state.path end
  local parts = { state.source_key }
  for i, frame in ipairs(state.frames) do
    parts[i + 1] = images.kind.fingerprint(states[frame])
  end
  return table.concat(parts, "\n")
end

function kind.load_again(state)
  return gfx.animation(state.path)
end

-- A frame that the script holds stays the animation's, and follows the file.
function kind.exchange(live, fresh)
  if live.path and fresh.path then fresh.frames = live.frames end
end

return { globals = { gfx = gfx } }

-- Triangles with colours and an image.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local color = require "script.api.color"
local image_kind = require("script.api.image").kind
local native = require "script.vm.native"
local objects = require "script.support.objects"

local number = check.number
local optional = check.optional
local Vertex = native.Vertex

local gfx = {}

---@class Vertex
---@field x number
---@field y number
---@field u number? Where it is in the image, in pixels. The image repeats.
---@field v number?
---@field color Color? Multiplies the image's colours. It is mixed with those of the other two corners.
---@field z number? Its distance from the eye, 1 by default. The image follows the perspective of these.

---Draws a triangle for each three vertices, filled with an image if one is given.
---@param vertices Vertex[]
---@param image Image?
function gfx.triangles(vertices, image)
  local name = "gfx.triangles"
  local count = check.list(name, 1, vertices)
  local state = optional(objects.check, name, 2, image, nil, image_kind)
  if count % 3 ~= 0 then check.fail(name, "the number of vertices must be a multiple of 3, not " .. count) end
  local buffer = buffers.borrow()
  for i = 1, count do
    local vertex = check.type(name, "each vertex", vertices[i], "table")
    local numbers, last = buffers.extend(buffer, Vertex.size)
    numbers[last + Vertex.x] = number(name, "each vertex's x", vertex.x)
    numbers[last + Vertex.y] = number(name, "each vertex's y", vertex.y)
    numbers[last + Vertex.u] = optional(number, name, "each vertex's u", vertex.u, 0)
    numbers[last + Vertex.v] = optional(number, name, "each vertex's v", vertex.v, 0)
    numbers[last + Vertex.color] = color.read(name, "each vertex's color", vertex.color)
    numbers[last + Vertex.z] = optional(check.positive, name, "each vertex's z", vertex.z, 1)
  end
  native.triangles(name, buffers.seal(buffer), state and state.id or native.NONE)
  buffers.release(buffer)
end

return { globals = { gfx = gfx } }

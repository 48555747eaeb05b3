-- `gfx`: shapes, the camera, transforms and the rest of the drawing state. Each function checks its arguments, and
-- makes one native call.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local color = require "script.api.color"
local native = require "script.vm.native"
local readers = require "script.support.readers"
local shapes = require "script.support.shapes"
local targets = require "script.support.targets"
local vectors = require "script.support.vectors"

local out = native.Vector.new()
local ink_of = color.read
local number = check.number
local size = check.size
local optional = check.optional

local NONE = native.NONE

local gfx = {}

local NUMBER = check.NUMBER
local SIZE = check.SIZE
local COLOR = color.RULE
local OUTLINE = readers.with(SIZE, { default = NONE })
local LINE_WIDTH = readers.with(SIZE, { default = 1 })

local outline = readers.value(OUTLINE)
local read_pixel = readers.arguments("gfx.pixel", { NUMBER, NUMBER, COLOR })
local read_line = readers.arguments("gfx.line", { NUMBER, NUMBER, NUMBER, NUMBER, COLOR, LINE_WIDTH })
local read_rect = readers.arguments("gfx.rect", { NUMBER, NUMBER, SIZE, SIZE, COLOR, OUTLINE })
local read_rounded = readers.arguments("gfx.rounded", { NUMBER, NUMBER, SIZE, SIZE, SIZE, COLOR, OUTLINE })
local read_circle = readers.arguments("gfx.circle", { NUMBER, NUMBER, SIZE, COLOR, OUTLINE })
local read_ellipse = readers.arguments("gfx.ellipse", { NUMBER, NUMBER, SIZE, SIZE, COLOR, OUTLINE })
local read_sector = readers.arguments("gfx.sector", { NUMBER, NUMBER, SIZE, NUMBER, NUMBER, COLOR, OUTLINE })

---The screen's width.
---@return integer
function gfx.width()
  return native.width()
end

---The screen's height.
---@return integer
function gfx.height()
  return native.height()
end

---The screen as a rect.
---@return Rect
function gfx.screen()
  return { x = 0, y = 0, w = native.width(), h = native.height() }
end

---Fills the target, within the clip. Black by default.
---@param colour Color?
function gfx.clear(colour)
  native.clear(colour == nil and 0 or ink_of("gfx.clear", 1, colour))
end

---Draws one pixel.
---@param x number
---@param y number
---@param colour Color?
function gfx.pixel(x, y, colour)
  native.pixel(read_pixel(x, y, colour))
end

---The colour of one of the target's pixels, `0xRRGGBB` when opaque, or `nil` outside it.
---@param x number
---@param y number
---@return number?
function gfx.get_pixel(x, y)
  local colour = native.get_pixel(number("gfx.get_pixel", 1, x), number("gfx.get_pixel", 2, y))
  return colour >= 0 and colour or nil
end

---Draws a line centred on its path, 1 wide by default. One of no length is a dot.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param colour Color?
---@param width number?
function gfx.line(x1, y1, x2, y2, colour, width)
  native.line(read_line(x1, y1, x2, y2, colour, width))
end

---Fills a rect. With a `width`, this and the other shapes draw an outline that lies inside the edge.
---@param x number
---@param y number
---@param w number
---@param h number
---@param colour Color?
---@param width number?
function gfx.rect(x, y, w, h, colour, width)
  native.rect(read_rect(x, y, w, h, colour, width))
end

---Draws a rect with round corners.
---@param x number
---@param y number
---@param w number
---@param h number
---@param radius number
---@param colour Color?
---@param width number?
function gfx.rounded(x, y, w, h, radius, colour, width)
  native.rounded(read_rounded(x, y, w, h, radius, colour, width))
end

---Draws a circle about `x, y`.
---@param x number
---@param y number
---@param r number
---@param colour Color?
---@param width number?
function gfx.circle(x, y, r, colour, width)
  x, y, r, colour, width = read_circle(x, y, r, colour, width)
  native.ellipse(x, y, r, r, colour, width)
end

---Draws an ellipse about `x, y`.
---@param x number
---@param y number
---@param rx number
---@param ry number
---@param colour Color?
---@param width number?
function gfx.ellipse(x, y, rx, ry, colour, width)
  native.ellipse(read_ellipse(x, y, rx, ry, colour, width))
end

---Draws a pie slice or a vision cone, clockwise between two angles.
---@param x number
---@param y number
---@param r number
---@param from number
---@param to number
---@param colour Color?
---@param width number?
function gfx.sector(x, y, r, from, to, colour, width)
  native.sector(read_sector(x, y, r, from, to, colour, width))
end

---@param name string
---@param target any
---@param colour any
---@param width any
local function draw_target(name, target, colour, width)
  local buffer = buffers.borrow()
  targets.put(buffer, name, 1, target)
  native.shapes(name, buffers.seal(buffer), ink_of(name, 2, colour), outline(name, 3, width))
  buffers.release(buffer)
end

---Draws a polygon, concave or not, from `{ x = 1, y = 2 }` points, `{ 1, 2 }` pairs or a flat list of numbers.
---@param vertices table
---@param colour Color?
---@param width number?
function gfx.polygon(vertices, colour, width)
  local name = "gfx.polygon"
  if check.list(name, 1, vertices) == 0 and next(vertices) ~= nil then
    if type(vertices.vertices) ~= "table" then check.wrong(name, 1, "a list of points", vertices) end
    return draw_target(name, vertices, colour, width)
  end
  local buffer = buffers.borrow()
  shapes.put_vertices(buffer, name, 1, nil, vertices, 1.7976931348623157e308)
  native.polygon(buffers.seal(buffer), ink_of(name, 2, colour), outline(name, 3, width))
  buffers.release(buffer)
end

---Draws anything that `collide` takes, exactly where `collide` has it.
---@param target Target
---@param colour Color?
---@param width number?
function gfx.shape(target, colour, width)
  draw_target("gfx.shape", target, colour, width)
end

local CAMERA_OPTIONS = check.names "zoom angle bounds shake view"
local camera = native.CameraOptions.new()

---@param name string
---@param arg Argument
---@param shape any
---@return number x, number y, number w, number h
local function optional_area(name, arg, shape)
  if shape == nil then return 0, 0, NONE, NONE end
  local bounds = shapes.measure(name, arg, shape)
  return bounds.left, bounds.top, bounds.right - bounds.left, bounds.bottom - bounds.top
end

---Puts a world point at the screen's centre, keeping what shows inside `bounds`. With a `view`, only that rect of the
---screen is used, as in a split screen. With no arguments, goes back to the screen.
---@param x number?
---@param y number?
---@param options { zoom: number?, angle: number?, bounds: Rect|Map|nil, shake: number?, view: Rect? }?
function gfx.camera(x, y, options)
  local name = "gfx.camera"
  if x == nil and y == nil and options == nil then
    native.remove_camera()
    return
  end
  x, y = number(name, 1, x), number(name, 2, y)
  local given = check.options(name, 3, options, CAMERA_OPTIONS)
  local zoom = optional(check.within, name, 'option "zoom"', given.zoom, 1, 1e-9, 1e9)
  local angle = optional(number, name, 'option "angle"', given.angle, 0)
  local shake = optional(size, name, 'option "shake"', given.shake, 0)
  local left, top, w, h = optional_area(name, 'option "bounds"', given.bounds)
  camera.view_x, camera.view_y, camera.view_w, camera.view_h = optional_area(name, 'option "view"', given.view)
  camera.x, camera.y, camera.w, camera.h = left, top, w, h
  camera.zoom = zoom
  camera.angle = angle
  camera.shake = shake
  native.camera(name, x, y, camera)
end

---Remembers the transform.
function gfx.push()
  native.push("gfx.push")
end

---Goes back to the transform of the last `push`.
function gfx.pop()
  native.pop("gfx.pop")
end

---Moves all that is drawn next.
---@param x number
---@param y number
function gfx.translate(x, y)
  native.translate("gfx.translate", number("gfx.translate", 1, x), number("gfx.translate", 2, y))
end

---Turns all that is drawn next, clockwise.
---@param angle number
function gfx.rotate(angle)
  native.rotate("gfx.rotate", number("gfx.rotate", 1, angle))
end

---Scales all that is drawn next.
---@param sx number
---@param sy number?
function gfx.scale(sx, sy)
  native.scale("gfx.scale", number("gfx.scale", 1, sx), optional(number, "gfx.scale", 2, sy, sx))
end

---Where a screen point is in the world, by the last camera that was given a position.
---@param point Point
---@return Vec2
function gfx.to_world(point)
  local x, y = vectors.read2("gfx.to_world", 1, point)
  native.through_camera(out, x, y, true)
  return vectors.new2(out.x, out.y)
end

---Where a world point is on the screen.
---@param point Point
---@return Vec2
function gfx.to_screen(point)
  local x, y = vectors.read2("gfx.to_screen", 1, point)
  native.through_camera(out, x, y, false)
  return vectors.new2(out.x, out.y)
end

---Limits drawing to a rect of the target's own pixels. With no arguments, lifts the limit.
---@param x number?
---@param y number?
---@param w number?
---@param h number?
function gfx.clip(x, y, w, h)
  local name = "gfx.clip"
  if x == nil and y == nil and w == nil and h == nil then
    native.clip(0, 0, NONE, NONE)
  else
    native.clip(number(name, 1, x), number(name, 2, y), size(name, 3, w), size(name, 4, h))
  end
end

local BLENDS = native.Blend

---Sets how what is drawn combines with what is there.
---@param mode "normal"|"add"|"multiply"|"replace"|nil
function gfx.blend(mode)
  native.blend(optional(check.choice, "gfx.blend", 1, mode, BLENDS.normal, BLENDS))
end

---Turns anti-aliasing and filtered scaling on or off. Unlike the other settings, it lasts from frame to frame.
---@param on boolean
function gfx.smooth(on)
  native.smooth(check.type("gfx.smooth", 1, on, "boolean"))
end

return { globals = { gfx = gfx } }

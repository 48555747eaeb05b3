-- Vectors in two dimensions. A vec2 is a plain table with a metatable, and any table with `x` and `y` can stand for
-- one.

local check = require "script.support.check"
local native = require "script.vm.native"
local vectors = require "script.support.vectors"

local out = native.Vector.new()
local new = vectors.new2
local read = vectors.read2
local number = check.number
local type = type

---What `vec2(x, y)` makes: a table with `+ - * /`, unary minus, `==`, `tostring`, and each `vec2` function as a method.
---@class Vec2
---@field x number
---@field y number
---@operator add(Point): Vec2
---@operator sub(Point): Vec2
---@operator mul(Point|number): Vec2
---@operator div(Point|number): Vec2
---@operator unm: Vec2

local vec2 = setmetatable({}, {
  __call = function(_, x, y)
    if y == nil and type(x) == "table" then return new(read("vec2", 1, x)) end
    if x == nil and y == nil then return new(0, 0) end
    return new(number("vec2", 1, x), number("vec2", 2, y))
  end,
})

---@param name string
---@param value any
---@param takes_number boolean?
---@return number, number
local function operand(name, value, takes_number)
  if takes_number and type(value) == "number" then return value, value end
  if type(value) ~= "table" or type(value.x) ~= "number" or type(value.y) ~= "number" then
    check.wrong(name, "each side", takes_number and "a number or a table with x and y" or "a table with x and y", value)
  end
  return value.x, value.y
end

local operators = vectors.VEC2

function operators.__add(a, b)
  local x, y = operand("vec2 +", a)
  local i, j = operand("vec2 +", b)
  return new(x + i, y + j)
end

function operators.__sub(a, b)
  local x, y = operand("vec2 -", a)
  local i, j = operand("vec2 -", b)
  return new(x - i, y - j)
end

function operators.__mul(a, b)
  local x, y = operand("vec2 *", a, true)
  local i, j = operand("vec2 *", b, true)
  return new(x * i, y * j)
end

function operators.__div(a, b)
  local x, y = operand("vec2 /", a, true)
  local i, j = operand("vec2 /", b, true)
  return new(x / i, y / j)
end

function operators.__unm(v)
  local x, y = operand("vec2 -", v)
  return new(0 - x, 0 - y)
end

function operators.__eq(a, b)
  return a.x == b.x and a.y == b.y
end

function operators.__tostring(v)
  return string.format("(%s, %s)", v.x, v.y)
end

---@param name string
---@param a any
---@param b any
---@return number, number, number, number
local function read_both(name, a, b)
  local x, y = read(name, 1, a)
  return x, y, read(name, 2, b)
end

---The vector's length.
---@param v Point
---@return number
function vec2.length(v)
  local x, y = read("vec2.length", 1, v)
  return native.length(x, y, 0)
end

---The square of its length.
---@param v Point
---@return number
function vec2.length_squared(v)
  local x, y = read("vec2.length_squared", 1, v)
  return x * x + y * y
end

---How far apart two points are.
---@param a Point
---@param b Point
---@return number
function vec2.distance(a, b)
  local x, y, i, j = read_both("vec2.distance", a, b)
  return native.length(i - x, j - y, 0)
end

---The square of their distance.
---@param a Point
---@param b Point
---@return number
function vec2.distance_squared(a, b)
  local x, y, i, j = read_both("vec2.distance_squared", a, b)
  return (i - x) * (i - x) + (j - y) * (j - y)
end

---The dot product.
---@param a Point
---@param b Point
---@return number
function vec2.dot(a, b)
  local x, y, i, j = read_both("vec2.dot", a, b)
  return x * i + y * j
end

---The cross product: above zero when `b` is clockwise from `a` on the screen.
---@param a Point
---@param b Point
---@return number
function vec2.cross(a, b)
  local x, y, i, j = read_both("vec2.cross", a, b)
  return x * j - y * i
end

---The vector at length 1. Zero stays zero.
---@param v Point
---@return Vec2
function vec2.normalize(v)
  local x, y = read("vec2.normalize", 1, v)
  native.normalize(out, x, y, 0)
  return new(out.x, out.y)
end

---The vector's heading, from -pi to pi.
---@param v Point
---@return number
function vec2.angle(v)
  local x, y = read("vec2.angle", 1, v)
  return native.angle(x, y)
end

---The heading from one point to another.
---@param from Point
---@param to Point
---@return number
function vec2.angle_to(from, to)
  local x, y, i, j = read_both("vec2.angle_to", from, to)
  return native.angle(i - x, j - y)
end

---The vector with that heading, of length 1 by default.
---@param angle number
---@param length number?
---@return Vec2
function vec2.from_angle(angle, length)
  native.from_angle(out, number("vec2.from_angle", 1, angle))
  length = check.optional(number, "vec2.from_angle", 2, length, 1)
  return new(out.x * length, out.y * length)
end

---The vector of length 1 from one point toward another.
---@param from Point
---@param to Point
---@return Vec2
function vec2.direction(from, to)
  local x, y, i, j = read_both("vec2.direction", from, to)
  native.normalize(out, i - x, j - y, 0)
  return new(out.x, out.y)
end

---From 0 to pi, or `nil` if either vector is zero.
---@param a Point
---@param b Point
---@return number?
function vec2.angle_between(a, b)
  local x, y, i, j = read_both("vec2.angle_between", a, b)
  local angle = native.angle_between(x, y, 0, i, j, 0)
  return angle >= 0 and angle or nil
end

---The signed length of the vector along an axis.
---@param v Point
---@param axis Point
---@return number
function vec2.along(v, axis)
  local x, y, i, j = read_both("vec2.along", v, axis)
  return native.along(x, y, 0, i, j, 0)
end

-- The vector, and its part along the axis.
---@param name string
---@param v any
---@param axis any
---@return number, number, number, number
local function split(name, v, axis)
  local x, y, i, j = read_both(name, v, axis)
  native.project(out, x, y, 0, i, j, 0)
  return x, y, out.x + 0, out.y + 0
end

---The part of the vector that lies along an axis. A zero axis gives zero.
---@param v Point
---@param axis Point
---@return Vec2
function vec2.project(v, axis)
  local _, _, i, j = split("vec2.project", v, axis)
  return new(i, j)
end

---The part along an axis, and the rest.
---@param v Point
---@param axis Point
---@return Vec2 along
---@return Vec2 rest
function vec2.decompose(v, axis)
  local x, y, i, j = split("vec2.decompose", v, axis)
  return new(i, j), new(x - i, y - j)
end

---The part that runs along a surface with this normal.
---@param v Point
---@param normal Point
---@return Vec2
function vec2.slide(v, normal)
  local x, y, i, j = split("vec2.slide", v, normal)
  return new(x - i, y - j)
end

---The vector bounced off a surface with this normal.
---@param v Point
---@param normal Point
---@return Vec2
function vec2.reflect(v, normal)
  local x, y, i, j = split("vec2.reflect", v, normal)
  return new(x - 2 * i, y - 2 * j)
end

---The vector turned clockwise.
---@param v Point
---@param angle number
---@return Vec2
function vec2.rotate(v, angle)
  local x, y = read("vec2.rotate", 1, v)
  native.from_angle(out, number("vec2.rotate", 2, angle))
  return new(x * out.x - y * out.y, x * out.y + y * out.x)
end

---The vector given a quarter turn clockwise.
---@param v Point
---@return Vec2
function vec2.perp(v)
  local x, y = read("vec2.perp", 1, v)
  return new(0 - y, x)
end

---The point that lies `t` of the way from `a` to `b`.
---@param a Point
---@param b Point
---@param t number
---@return Vec2
function vec2.lerp(a, b, t)
  local x, y, i, j = read_both("vec2.lerp", a, b)
  number("vec2.lerp", 3, t)
  return new(native.lerp(x, i, t), native.lerp(y, j, t))
end

---The point `step` nearer to another, and never past it.
---@param from Point
---@param to Point
---@param step number
---@return Vec2
function vec2.approach(from, to, step)
  local x, y, i, j = read_both("vec2.approach", from, to)
  native.approach_point(out, x, y, 0, i, j, 0, check.size_or_inf("vec2.approach", 3, step))
  return new(out.x, out.y)
end

---The vector, shortened if it is longer than `max`.
---@param v Point
---@param max number
---@return Vec2
function vec2.limit(v, max)
  local x, y = read("vec2.limit", 1, v)
  native.limit(out, x, y, 0, check.size_or_inf("vec2.limit", 2, max))
  return new(out.x, out.y)
end

---The two numbers.
---@param v Point
---@return number x
---@return number y
function vec2.unpack(v)
  return read("vec2.unpack", 1, v)
end

-- The facing, and the way from the eye to the point.
---@param name string
---@param eye any
---@param facing any
---@param point any
---@return number, number, number, number
local function read_sight(name, eye, facing, point)
  local x, y = read(name, 1, eye)
  local fx, fy = vectors.read_facing(name, 2, facing)
  local i, j = read(name, 3, point)
  return fx, fy, i - x, j - y
end

---Whether the point is ahead of the eye.
---@param eye Point
---@param facing Facing
---@param point Point
---@return boolean
function vec2.in_front(eye, facing, point)
  local fx, fy, x, y = read_sight("vec2.in_front", eye, facing, point)
  return fx * x + fy * y > 0
end

---Whether the point is in the cone. Its edges count, and so does the eye itself.
---@param eye Point
---@param facing Facing
---@param point Point
---@param half_angle number
---@param range number?
---@return boolean
function vec2.in_cone(eye, facing, point, half_angle, range)
  local name = "vec2.in_cone"
  local fx, fy, x, y = read_sight(name, eye, facing, point)
  half_angle = check.size_or_inf(name, 4, half_angle)
  return native.in_cone(fx, fy, 0, x, y, 0, half_angle, check.distance_limit(name, 5, range))
end

---Aim assist: the item that is best lined up, and its dot product; or `nil`.
---@generic T
---@param eye Point
---@param facing Facing
---@param list T[]
---@param half_angle number?
---@param range number?
---@return T?
---@return number?
function vec2.aim(eye, facing, list, half_angle, range)
  return vectors.aim("vec2.aim", read, eye, { vectors.read_facing("vec2.aim", 2, facing) }, list, half_angle, range)
end

return { globals = { vec2 = vec2 } }

-- Vectors in three dimensions. A vec3 is a plain table with a metatable.

local check = require "script.support.check"
local native = require "script.vm.native"
local vectors = require "script.support.vectors"

local out = native.Vector.new()
local new = vectors.new3
local read = vectors.read3
local number = check.number
local type = type

---What `vec3(x, y, z)` makes. It has the same operators as a `Vec2`, and each `vec3` function as a method.
---@class Vec3
---@field x number
---@field y number
---@field z number
---@operator add(Point3): Vec3
---@operator sub(Point3): Vec3
---@operator mul(Point3|number): Vec3
---@operator div(Point3|number): Vec3
---@operator unm: Vec3

local vec3 = setmetatable({}, {
  __call = function(_, x, y, z)
    if y == nil and type(x) == "table" then return new(read("vec3", 1, x)) end
    if x == nil and y == nil and z == nil then return new(0, 0, 0) end
    return new(number("vec3", 1, x), number("vec3", 2, y), number("vec3", 3, z))
  end,
})

---@param name string
---@param value any
---@param takes_number boolean?
---@return number, number, number
local function operand(name, value, takes_number)
  if takes_number and type(value) == "number" then return value, value, value end
  if type(value) ~= "table" or type(value.x) ~= "number" or type(value.y) ~= "number" or type(value.z) ~= "number" then
    check.wrong(name, "each side", (takes_number and "a number or " or "") .. "a table with x, y and z", value)
  end
  return value.x, value.y, value.z
end

local operators = vectors.VEC3

function operators.__add(a, b)
  local x, y, z = operand("vec3 +", a)
  local i, j, k = operand("vec3 +", b)
  return new(x + i, y + j, z + k)
end

function operators.__sub(a, b)
  local x, y, z = operand("vec3 -", a)
  local i, j, k = operand("vec3 -", b)
  return new(x - i, y - j, z - k)
end

function operators.__mul(a, b)
  local x, y, z = operand("vec3 *", a, true)
  local i, j, k = operand("vec3 *", b, true)
  return new(x * i, y * j, z * k)
end

function operators.__div(a, b)
  local x, y, z = operand("vec3 /", a, true)
  local i, j, k = operand("vec3 /", b, true)
  return new(x / i, y / j, z / k)
end

function operators.__unm(v)
  local x, y, z = operand("vec3 -", v)
  return new(0 - x, 0 - y, 0 - z)
end

function operators.__eq(a, b)
  return a.x == b.x and a.y == b.y and a.z == b.z
end

function operators.__tostring(v)
  return string.format("(%s, %s, %s)", v.x, v.y, v.z)
end

---@param name string
---@param a any
---@param b any
---@return number, number, number, number, number, number
local function read_both(name, a, b)
  local x, y, z = read(name, 1, a)
  return x, y, z, read(name, 2, b)
end

---@return Vec3
local function result()
  return new(out.x, out.y, out.z)
end

---The vector's length.
---@param v Point3
---@return number
function vec3.length(v)
  local x, y, z = read("vec3.length", 1, v)
  return native.length(x, y, z)
end

---The square of its length.
---@param v Point3
---@return number
function vec3.length_squared(v)
  local x, y, z = read("vec3.length_squared", 1, v)
  return x * x + y * y + z * z
end

---How far apart two points are.
---@param a Point3
---@param b Point3
---@return number
function vec3.distance(a, b)
  local x, y, z, i, j, k = read_both("vec3.distance", a, b)
  return native.length(i - x, j - y, k - z)
end

---The square of their distance.
---@param a Point3
---@param b Point3
---@return number
function vec3.distance_squared(a, b)
  local x, y, z, i, j, k = read_both("vec3.distance_squared", a, b)
  return (i - x) * (i - x) + (j - y) * (j - y) + (k - z) * (k - z)
end

---The dot product.
---@param a Point3
---@param b Point3
---@return number
function vec3.dot(a, b)
  local x, y, z, i, j, k = read_both("vec3.dot", a, b)
  return x * i + y * j + z * k
end

---The cross product.
---@param a Point3
---@param b Point3
---@return Vec3
function vec3.cross(a, b)
  local x, y, z, i, j, k = read_both("vec3.cross", a, b)
  return new(y * k - z * j, z * i - x * k, x * j - y * i)
end

---The vector at length 1. Zero stays zero.
---@param v Point3
---@return Vec3
function vec3.normalize(v)
  native.normalize(out, read("vec3.normalize", 1, v))
  return result()
end

---The vector of length 1 from one point toward another.
---@param from Point3
---@param to Point3
---@return Vec3
function vec3.direction(from, to)
  local x, y, z, i, j, k = read_both("vec3.direction", from, to)
  native.normalize(out, i - x, j - y, k - z)
  return result()
end

---From 0 to pi, or `nil` if either vector is zero.
---@param a Point3
---@param b Point3
---@return number?
function vec3.angle_between(a, b)
  local angle = native.angle_between(read_both("vec3.angle_between", a, b))
  return angle >= 0 and angle or nil
end

---The signed length of the vector along an axis.
---@param v Point3
---@param axis Point3
---@return number
function vec3.along(v, axis)
  return native.along(read_both("vec3.along", v, axis))
end

-- Returns the vector, and leaves its part along the axis in `out`.
---@param name string
---@param v any
---@param axis any
---@return number, number, number
local function split(name, v, axis)
  local x, y, z, i, j, k = read_both(name, v, axis)
  native.project(out, x, y, z, i, j, k)
  return x, y, z
end

---The part of the vector that lies along an axis. A zero axis gives zero.
---@param v Point3
---@param axis Point3
---@return Vec3
function vec3.project(v, axis)
  split("vec3.project", v, axis)
  return result()
end

---The part along an axis, and the rest.
---@param v Point3
---@param axis Point3
---@return Vec3 along
---@return Vec3 rest
function vec3.decompose(v, axis)
  local x, y, z = split("vec3.decompose", v, axis)
  return result(), new(x - out.x, y - out.y, z - out.z)
end

---The part that runs along a surface with this normal.
---@param v Point3
---@param normal Point3
---@return Vec3
function vec3.slide(v, normal)
  local x, y, z = split("vec3.slide", v, normal)
  return new(x - out.x, y - out.y, z - out.z)
end

---The vector bounced off a surface with this normal.
---@param v Point3
---@param normal Point3
---@return Vec3
function vec3.reflect(v, normal)
  local x, y, z = split("vec3.reflect", v, normal)
  return new(x - 2 * out.x, y - 2 * out.y, z - 2 * out.z)
end

---The point that lies `t` of the way from `a` to `b`.
---@param a Point3
---@param b Point3
---@param t number
---@return Vec3
function vec3.lerp(a, b, t)
  local x, y, z, i, j, k = read_both("vec3.lerp", a, b)
  number("vec3.lerp", 3, t)
  return new(native.lerp(x, i, t), native.lerp(y, j, t), native.lerp(z, k, t))
end

---The point `step` nearer to another, and never past it.
---@param from Point3
---@param to Point3
---@param step number
---@return Vec3
function vec3.approach(from, to, step)
  local x, y, z, i, j, k = read_both("vec3.approach", from, to)
  native.approach_point(out, x, y, z, i, j, k, check.size_or_inf("vec3.approach", 3, step))
  return result()
end

---The vector, shortened if it is longer than `max`.
---@param v Point3
---@param max number
---@return Vec3
function vec3.limit(v, max)
  local x, y, z = read("vec3.limit", 1, v)
  native.limit(out, x, y, z, check.size_or_inf("vec3.limit", 2, max))
  return result()
end

---The three numbers.
---@param v Point3
---@return number x
---@return number y
---@return number z
function vec3.unpack(v)
  return read("vec3.unpack", 1, v)
end

---Whether the point is ahead of the eye.
---@param eye Point3
---@param facing Point3
---@param point Point3
---@return boolean
function vec3.in_front(eye, facing, point)
  local x, y, z, fx, fy, fz = read_both("vec3.in_front", eye, facing)
  local i, j, k = read("vec3.in_front", 3, point)
  return fx * (i - x) + fy * (j - y) + fz * (k - z) > 0
end

---Whether the point is in the cone. Its edges count, and so does the eye itself.
---@param eye Point3
---@param facing Point3
---@param point Point3
---@param half_angle number
---@param range number?
---@return boolean
function vec3.in_cone(eye, facing, point, half_angle, range)
  local name = "vec3.in_cone"
  local x, y, z, fx, fy, fz = read_both(name, eye, facing)
  local i, j, k = read(name, 3, point)
  half_angle = check.size_or_inf(name, 4, half_angle)
  range = check.distance_limit(name, 5, range)
  return native.in_cone(fx, fy, fz, i - x, j - y, k - z, half_angle, range)
end

---Aim assist: the item that is best lined up, and its dot product; or `nil`.
---@generic T
---@param eye Point3
---@param facing Point3
---@param list T[]
---@param half_angle number?
---@param range number?
---@return T?
---@return number?
function vec3.aim(eye, facing, list, half_angle, range)
  return vectors.aim("vec3.aim", read, eye, { read("vec3.aim", 2, facing) }, list, half_angle, range)
end

return { globals = { vec3 = vec3 } }

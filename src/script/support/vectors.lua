-- What makes a table a vec2 or a vec3, and reading any table as one.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local dialect = require "script.vm.dialect"
local native = require "script.vm.native"
local runs = require "script.support.runs"

local type = type
local setmetatable = setmetatable
local rawget = rawget

local out = native.Vector.new()
local best = native.Aim.new()

local vectors = {}

-- A method is whatever the script's own `vec2` holds, so scripts can add some.
local VEC2 = { __index = function(_, key) return rawget(runs.current.library.vec2, key) end }
local VEC3 = { __index = function(_, key) return rawget(runs.current.library.vec3, key) end }
vectors.VEC2 = VEC2
vectors.VEC3 = VEC3
runs.shared[VEC2] = true
runs.shared[VEC3] = true

---@param x number
---@param y number
---@return Vec2
function vectors.new2(x, y)
  return setmetatable({ x = x, y = y }, VEC2)
end

---@param x number
---@param y number
---@param z number
---@return Vec3
function vectors.new3(x, y, z)
  return setmetatable({ x = x, y = y, z = z }, VEC3)
end

---@param name string
---@param arg Argument
---@param field string
---@param value any
local function check_part(name, arg, field, value)
  if type(value) ~= "number" or value - value ~= 0 then
    local label = type(arg) == "number" and "argument " .. arg or arg
    check.fail(name, string.format("%s has %s = %s, not a finite number", label, field, check.shown(value)))
  end
end

---@param name string
---@param arg Argument
---@param v any
---@return number x
---@return number y
function vectors.read2(name, arg, v)
  if type(v) ~= "table" then check.wrong(name, arg, "a table with x and y", v) end
  local x, y = v.x, v.y
  check_part(name, arg, "x", x)
  check_part(name, arg, "y", y)
  return x, y
end

---@param name string
---@param arg Argument
---@param v any
---@return number x
---@return number y
---@return number z
function vectors.read3(name, arg, v)
  if type(v) ~= "table" then check.wrong(name, arg, "a table with x, y and z", v) end
  local x, y = vectors.read2(name, arg, v)
  local z = v.z
  check_part(name, arg, "z", z)
  return x, y, z
end

-- A vector, or an angle.
---@param name string
---@param arg Argument
---@param facing any
---@return number x
---@return number y
function vectors.read_facing(name, arg, facing)
  if type(facing) == "table" then return vectors.read2(name, arg, facing) end
  if type(facing) ~= "number" or facing - facing ~= 0 then check.wrong(name, arg, "a vector or an angle", facing) end
  native.from_angle(out, facing)
  return out.x, out.y
end

-- Aim assist in two or three dimensions. The eye itself is passed over.
---@param name string
---@param read fun(name: string, arg: Argument, v: any): number, number, number?
---@param eye any
---@param facing number[]
---@param list any
---@param half_angle any
---@param range any
---@return any item, number? dot
function vectors.aim(name, read, eye, facing, list, half_angle, range)
  local buffer = buffers.borrow()
  local items = {}
  local x, y, z = read(name, 1, eye)
  for index = 1, check.list(name, 3, list) do
    local item = list[index]
    if not rawequal(item, eye) then
      local i, j, k = read(name, "an item of argument 3", item)
      items[#items + 1] = item
      buffers.push_vector(buffer, i - x, j - y, (k or 0) - (z or 0))
    end
  end
  half_angle = check.distance_limit(name, 4, half_angle)
  range = check.distance_limit(name, 5, range)
  local is_found = native.aim(best, facing[1], facing[2], facing[3] or 0, buffers.seal(buffer), half_angle, range)
  buffers.release(buffer)
  if not is_found then return nil end
  return items[best.index], best.dot
end

dialect.with_fast_path("vectors.read2", vectors.read2)

return vectors

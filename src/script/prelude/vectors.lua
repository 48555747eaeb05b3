-- What makes a table a vec2 or a vec3, and reading any table as one.

local buffers = require "script.prelude.buffers"
local check = require "script.prelude.check"
local core = require "script.prelude.core"
local session = require "script.prelude.session"

local type, setmetatable, rawget = type, setmetatable, rawget

local vectors = {}

-- A method is whatever the script's own `vec2` holds, so scripts can add some.
local flat = { __index = function(_, key) return rawget(session.run.library.vec2, key) end }
local solid = { __index = function(_, key) return rawget(session.run.library.vec3, key) end }
vectors.flat, vectors.solid = flat, solid
session.shared[flat], session.shared[solid] = true, true

---@param x number
---@param y number
---@return Vec2
function vectors.new2(x, y)
  return setmetatable({ x = x, y = y }, flat)
end

---@param x number
---@param y number
---@param z number
---@return Vec3
function vectors.new3(x, y, z)
  return setmetatable({ x = x, y = y, z = z }, solid)
end

---@param name string
---@param place Place
---@param field string
---@param value any
local function check_part(name, place, field, value)
  if type(value) ~= "number" or value - value ~= 0 then
    local label = type(place) == "number" and "argument " .. place or place
    check.fail(name, string.format("%s has %s = %s, not a finite number", label, field, check.shown(value)))
  end
end

---@param name string
---@param place Place
---@param v any
---@return number x
---@return number y
function vectors.read2(name, place, v)
  if type(v) ~= "table" then check.wrong(name, place, "a table with x and y", v) end
  local x, y = v.x, v.y
  check_part(name, place, "x", x)
  check_part(name, place, "y", y)
  return x, y
end

---@param name string
---@param place Place
---@param v any
---@return number x
---@return number y
---@return number z
function vectors.read3(name, place, v)
  if type(v) ~= "table" then check.wrong(name, place, "a table with x, y and z", v) end
  local x, y = vectors.read2(name, place, v)
  local z = v.z
  check_part(name, place, "z", z)
  return x, y, z
end

-- A vector, or an angle.
---@param name string
---@param place Place
---@param facing any
---@return number x
---@return number y
function vectors.read_facing(name, place, facing)
  if type(facing) == "table" then return vectors.read2(name, place, facing) end
  if type(facing) ~= "number" or facing - facing ~= 0 then check.wrong(name, place, "a vector or an angle", facing) end
  core.from_angle(core.out, facing)
  return core.out[0], core.out[1]
end

-- Aim assist in two or three dimensions. The eye itself is passed over.
---@param name string
---@param read fun(name: string, place: Place, v: any): number, number, number?
---@param eye any
---@param facing number[]
---@param list any
---@param half_angle any
---@param range any
---@return any item, number? dot
function vectors.aim(name, read, eye, facing, list, half_angle, range)
  local buffer, items = buffers.borrow(), {}
  local x, y, z = read(name, 1, eye)
  for index = 1, check.list(name, 3, list) do
    local item = list[index]
    if not rawequal(item, eye) then
      local i, j, k = read(name, "an item of argument 3", item)
      local numbers, last = buffers.extend(buffer, 3)
      items[#items + 1], numbers[last + 1], numbers[last + 2], numbers[last + 3] =
        item, i - x, j - y, (k or 0) - (z or 0)
    end
  end
  half_angle, range = check.reach(name, 4, half_angle), check.reach(name, 5, range)
  local is_found = core.aim(core.out, facing[1], facing[2], facing[3] or 0, buffers.seal(buffer), half_angle, range)
    == 1
  buffers.release(buffer)
  if not is_found then return nil end
  return items[core.out[0] + 1], core.out[1]
end

return vectors

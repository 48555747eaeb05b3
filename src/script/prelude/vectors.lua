-- What makes a table a vec2 or a vec3, and reading any table as one.

local check = require "script.prelude.check"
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

return vectors

-- Replaces the library functions whose results differ between the two VMs, or between processors, for an unusual
-- number.
-- luacheck: ignore 122
---@diagnostic disable: duplicate-set-field, inject-field

local frexp = math.frexp
local ldexp = math.ldexp
local modf = math.modf
local move = table.move
local remove = table.remove
local format = string.format
local tobit = bit.tobit
local tonumber = tonumber
local type = type

local LOWEST_INTEGER = -2 ^ 31
-- No larger exponent changes the result of `ldexp`.
local MAX_EXPONENT = 4096

---@param value any
---@param name string
---@return number
local function number_of(value, name)
  return tonumber(value) or error(format("bad argument to '%s' (number expected, got %s)", name, type(value)), 3)
end

-- LuaJIT's `remove` and `move` count from a fraction in steps of one, which loses items. Its other functions cut it
-- off.
---@param position any
---@return any
local function whole(position)
  local number = type(position) == "string" and tonumber(position) or position
  if type(number) ~= "number" or number % 1 == 0 then return number end
  return number - number == 0 and modf(number) or LOWEST_INTEGER
end

---@param list table
---@param position integer?
---@return any
function table.remove(list, position)
  return remove(list, whole(position))
end

---@param from table
---@param first integer
---@param last integer
---@param at integer
---@param to table?
---@return table
function table.move(from, first, last, at, to)
  first = whole(number_of(first, "move"))
  last = whole(number_of(last, "move"))
  at = whole(number_of(at, "move"))
  return move(from, first, last, at, to)
end

---@param number number
---@return number, integer
function math.frexp(number)
  number = number_of(number, "frexp")
  if number - number ~= 0 then return number, 0 end
  return frexp(number)
end

---@param mantissa number
---@param exponent integer
---@return number
function math.ldexp(mantissa, exponent)
  exponent = number_of(exponent, "ldexp")
  if exponent ~= exponent then return exponent end
  exponent = modf(math.max(-MAX_EXPONENT, math.min(exponent, MAX_EXPONENT)))
  return ldexp(mantissa, exponent)
end

---@param later number
---@param earlier number?
---@return number
function os.difftime(later, earlier)
  return modf(number_of(later, "difftime")) - modf(number_of(earlier or 0, "difftime"))
end

local tohex = bit.tohex

---@param number integer
---@param digits integer?
---@return string
function bit.tohex(number, digits)
  -- With --trust, it may be one of the FFI's 64-bit integers.
  if type(number) == "cdata" then return tohex(number, digits or 16) end
  digits = tobit(digits or 8)
  local width = math.min(math.abs(digits), 254)
  local text = format(digits < 0 and "%08X" or "%08x", tobit(number) % 2 ^ 32)
  return string.rep("0", width - 8) .. string.sub(text, 9 - math.min(8, width))
end

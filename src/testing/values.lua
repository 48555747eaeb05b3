-- Comparing values, and showing them in a failure.

local check = require "script.prelude.check"
local ordered = require "script.prelude.ordered"

local values = {}

local MAX_DEPTH, MAX_ITEMS, MAX_TEXT = 4, 24, 2000

---@param key any
---@return string?
local function as_name(key)
  return type(key) == "string" and string.match(key, "^[%a_][%w_]*$") or nil
end

-- Numbers that differ never look the same.
---@param value any
---@param depth integer?
---@return string
function values.show(value, depth)
  depth = depth or 0
  if type(value) == "number" then
    local short = tostring(value)
    return (tonumber(short) == value or value ~= value) and short or string.format("%.17g", value)
  elseif type(value) == "string" then
    return (
      string.gsub(
        string.format("%q", #value > MAX_TEXT and string.sub(value, 1, MAX_TEXT) .. "..." or value),
        "\n",
        "n"
      )
    )
  elseif type(value) ~= "table" then
    return check.shown(value)
  end
  local parts = {}
  for i, key in ipairs(ordered.keys(value)) do
    if i > MAX_ITEMS or depth == MAX_DEPTH then
      parts[i] = "..."
      break
    end
    local label = rawequal(key, i) and "" or (as_name(key) or ("[" .. values.show(key, MAX_DEPTH) .. "]")) .. " = "
    parts[i] = label .. values.show(rawget(value, key), depth + 1)
  end
  return parts[1] and "{ " .. table.concat(parts, ", ") .. " }" or "{}"
end

-- Tests that stand for a value in `called_with`.
---@type table<table, fun(value: any): boolean>
values.matchers = setmetatable({}, { __mode = "k" })

-- Where two values first differ, such as ".pos.x", and what each has there; or nothing. Metatables play no part.
---@param expected any
---@param actual any
---@param compared table<table, table<table, boolean>>?
---@return string? path, any expected, any actual
function values.difference(expected, actual, compared)
  if rawequal(expected, actual) or values.matchers[expected] and values.matchers[expected](actual) then return nil end
  if type(expected) ~= "table" or type(actual) ~= "table" or values.matchers[expected] then
    return (type(expected) == "table" or expected ~= actual) and "" or nil, expected, actual
  end
  compared = compared or {}
  compared[expected] = compared[expected] or {}
  if compared[expected][actual] then return nil end
  compared[expected][actual] = true
  for _, side in ipairs { expected, actual } do
    for _, key in ipairs(ordered.keys(side)) do
      local path, a, b = values.difference(rawget(expected, key), rawget(actual, key), compared)
      if path then return (as_name(key) and "." .. key or "[" .. values.show(key, MAX_DEPTH) .. "]") .. path, a, b end
    end
  end
end

return values

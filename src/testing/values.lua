-- Comparing values, and showing them in a failure.

local check = require "script.support.check"
local ordered = require "script.support.ordered"
local printer = require "script.support.printer"

local values = {}

local MAX_DEPTH = 4
local MAX_ITEMS = 24
local MAX_TEXT = 2000

-- Numbers that differ never look the same.
---@param value any
---@return string?
local function leaf_text(value)
  if type(value) == "number" then
    local short = tostring(value)
    return (tonumber(short) == value or value ~= value) and short or string.format("%.17g", value)
  elseif type(value) == "string" then
    local start = #value > MAX_TEXT and string.sub(value, 1, MAX_TEXT) .. "..." or value
    return (string.gsub(string.format("%q", start), "\n", "n"))
  elseif type(value) ~= "table" then
    return check.shown(value)
  end
end

---@type PrintStyle
local STYLE = { leaf = leaf_text, max_items = MAX_ITEMS }

---@param value any
---@return string
function values.show(value)
  return printer.text(value, STYLE, MAX_DEPTH)
end

-- The tests of one value, which assertions and matchers share.
---@type table<string, { expected: string, test: fun(value: any): any }>
values.KINDS = {
  ["true"] = { expected = "true", test = function(value) return value == true end },
  ["false"] = { expected = "false", test = function(value) return value == false end },
  truthy = { expected = "anything but nil or false", test = function(value) return value end },
  falsy = { expected = "nil or false", test = function(value) return not value end },
}
for kind in next, check.names "nil boolean number string table function userdata thread" do
  local function test(value) return type(value) == kind end
  values.KINDS[kind] = { expected = kind == "nil" and kind or "a " .. kind, test = test }
end

local matcher_metatable = {
  __call = function(matcher, value) return matcher.test(value) end,
}

---@param name string
---@param test fun(value: any): boolean
---@return table
function values.matcher(name, test) return setmetatable({ name = name, test = test }, matcher_metatable) end

---@param value any
---@return boolean
function values.is_matcher(value) return debug.getmetatable(value) == matcher_metatable end

---@param name string
---@param needed integer
---@param given integer
function values.check_count(name, needed, given)
  if given < needed then check.fail(name, string.format("argument %d is missing", given + 1)) end
end

---@param expected number
---@param actual number?
---@param tolerance number
---@return boolean
function values.is_near(expected, actual, tolerance)
  if not actual then return false end
  return math.abs(actual - expected) <= tolerance or actual >= expected - tolerance and actual <= expected + tolerance
end

-- A string, or the text of a number or of an object with `__tostring`.
---@param value any
---@return string?
function values.as_text(value)
  local metatable = debug.getmetatable(value)
  local has_text = type(value) == "string" or type(value) == "number" or metatable and rawget(metatable, "__tostring")
  return has_text and tostring(value) or nil
end

-- What a pattern captures in a text, or nil if it does not match.
---@param text string?
---@param pattern string
---@param start any
---@param is_plain any
---@return any[]?
function values.captures(text, pattern, start, is_plain)
  start = tonumber(start) or 1
  if not (text and string.find(text, pattern, start, is_plain == true)) then return nil end
  return is_plain == true and { pattern } or { string.match(text, pattern, start) }
end

-- A field, or what `__index` gives for it. A class that raises an error for an unknown field has none.
---@param owner table
---@param key any
---@return any
local function field_of(owner, key)
  local own = rawget(owner, key)
  if own ~= nil or not debug.getmetatable(owner) then return own end
  local is_found, inherited = pcall(function() return owner[key] end)
  if is_found then return inherited end
end

-- Where two values first differ, such as ".pos.x", and what each has there; or nothing. Tables inside the two are also
-- the same if their `__eq` says so.
---@param expected any
---@param actual any
---@param compared table<table, table<table, boolean>>?
---@return string? path, any expected, any actual
function values.difference(expected, actual, compared)
  if rawequal(expected, actual) then return nil end
  if values.is_matcher(expected) then return not expected(actual) and "" or nil, expected, actual end
  if type(expected) ~= "table" or type(actual) ~= "table" then
    return (type(expected) == "table" or expected ~= actual) and "" or nil, expected, actual
  end
  local is_same_class = debug.getmetatable(expected) == debug.getmetatable(actual)
  if compared and is_same_class and expected == actual then return nil end
  compared = compared or {}
  compared[expected] = compared[expected] or {}
  if compared[expected][actual] then return nil end
  compared[expected][actual] = true
  for _, side in ipairs { expected, actual } do
    for _, key in ipairs(ordered.keys(side)) do
      local path, a, b = values.difference(field_of(expected, key), field_of(actual, key), compared)
      if path then
        local step = printer.is_name(key) and "." .. key or "[" .. printer.text(key, STYLE, 0) .. "]"
        return step .. path, a, b
      end
    end
  end
end

-- Whether a table holds a value twice, and that value.
---@param list table
---@param is_deep any
---@return boolean, any
function values.repeated(list, is_deep)
  local keys = ordered.keys(list)
  for index, key in ipairs(keys) do
    for earlier = 1, index - 1 do
      local a = list[keys[earlier]]
      local b = list[key]
      if a == b or is_deep == true and not values.difference(a, b) then return true, a end
    end
  end
  return false
end

return values

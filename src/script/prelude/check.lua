-- Argument checks, and errors at the script's line. The prelude never calls a string's methods, since a script
-- can replace those.

local core = require "script.prelude.core"

local type, next, floor, format = type, next, math.floor, string.format

-- An argument's number, or words such as `option "zoom"`.
---@alias Place integer|string

local check = {}

---@type table<string, { fn: function, skipped: integer }>
local named = {}

-- Lets errors from these functions give their parameters' names.
---@param prefix string
---@param functions table
---@param skipped integer 1 for methods.
function check.name_all(prefix, functions, skipped)
  for name, fn in next, functions do
    if type(fn) == "function" then named[prefix .. name] = { fn = fn, skipped = skipped } end
  end
end

---@param frame debuginfo
---@return boolean
function check.is_script_frame(frame)
  return frame.currentline > 0 and string.sub(frame.source, 1, 7) ~= "=[carom"
end

-- `file:line: ` of the script code that is running.
---@return string
function check.where()
  for level = 2, 4 * core.max_depth + 100 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if check.is_script_frame(frame) then return format("%s:%d: ", frame.short_src, frame.currentline) end
  end
  return ""
end

---@param name string
---@param message string
local function fail(name, message)
  error(format("%s%s: %s", check.where(), name, message), 0)
end
check.fail = fail

-- A value in a message. Runs no script code.
---@param value any
---@return string
local function shown(value)
  local kind = type(value)
  if kind == "string" then
    return (string.gsub(format("%q", #value > 60 and string.sub(value, 1, 57) .. "..." or value), "\n", "n"))
  elseif kind == "number" or kind == "boolean" or kind == "nil" then
    return tostring(value)
  end
  local metatable = kind == "userdata" and debug.getmetatable(value)
  local noun = metatable and metatable.__metatable or kind
  return (string.find(noun, "^[aeio]") and "an " or "a ") .. noun
end
check.shown = shown

---@param name string
---@param place Place
---@return string
local function label(name, place)
  if type(place) == "string" then return place end
  local known = named[name]
  local parameter = known and debug.getlocal(known.fn, place + known.skipped)
  return parameter and format("argument %d (%s)", place, parameter) or format("argument %d", place)
end

---@param name string
---@param place Place
---@param expected string
---@param value any
local function wrong(name, place, expected, value)
  fail(name, format("%s must be %s, not %s", label(name, place), expected, shown(value)))
end
check.wrong = wrong

---@param text any
---@param known table Its string keys are the right names.
---@return string
function check.suggestion(text, known)
  local names = {}
  for name in next, known do
    if type(name) == "string" then names[#names + 1] = name end
  end
  return type(text) == "string" and core.did_you_mean(text, names) or ""
end

---@param name string
---@param place Place
---@param value any
---@return number
function check.number(name, place, value)
  if type(value) ~= "number" or value - value ~= 0 then wrong(name, place, "a finite number", value) end
  return value
end

-- May be infinite.
---@param name string
---@param place Place
---@param value any
---@return number
function check.bound(name, place, value)
  if type(value) ~= "number" or value ~= value then wrong(name, place, "a number", value) end
  return value
end

---@param name string
---@param place Place
---@param value any
---@return number
function check.size(name, place, value)
  if type(value) ~= "number" or value - value ~= 0 or value < 0 then
    wrong(name, place, "a finite number, 0 or more", value)
  end
  return value
end

---@param name string
---@param place Place
---@param value any
---@return number
function check.positive(name, place, value)
  if type(value) ~= "number" or value - value ~= 0 or value <= 0 then
    wrong(name, place, "a finite number above 0", value)
  end
  return value
end

-- A size that may be infinite.
---@param name string
---@param place Place
---@param value any
---@return number
function check.extent(name, place, value)
  if type(value) ~= "number" or value ~= value or value < 0 then wrong(name, place, "a number, 0 or more", value) end
  return value
end

-- How far something reaches: endless unless given.
---@param name string
---@param place Place
---@param value any
---@return number
function check.reach(name, place, value)
  if value == nil then return math.huge end
  return check.extent(name, place, value)
end

---@param name string
---@param place Place
---@param value any
---@param low number
---@param high number
---@return number
function check.within(name, place, value, low, high)
  if type(value) ~= "number" or value ~= value or value < low or value > high then
    wrong(name, place, format("a number from %s to %s", low, high), value)
  end
  return value
end

---@param name string
---@param place Place
---@param value any
---@param low number
---@param high number
---@return integer
function check.whole(name, place, value, low, high)
  if type(value) ~= "number" or value ~= floor(value) or value < low or value > high then
    wrong(name, place, format("a whole number from %s to %s", low, high), value)
  end
  return value
end

---@generic T
---@param name string
---@param place Place
---@param value T
---@param kind type
---@return T
function check.type(name, place, value, kind)
  if type(value) ~= kind then wrong(name, place, "a " .. kind, value) end
  return value
end

-- `default` for nil; otherwise what `checker` makes of the value.
---@param checker fun(name: string, place: Place, value: any, a: any, b: any): any
---@param name string
---@param place Place
---@param value any
---@param default any
---@param a any
---@param b any
---@return any
function check.optional(checker, name, place, value, default, a, b)
  if value == nil then return default end
  return checker(name, place, value, a, b)
end

-- A function, or a table that can be called.
---@param name string
---@param place Place
---@param value any
---@return function
function check.callable(name, place, value)
  if type(value) ~= "function" then
    local metatable = type(value) == "table" and debug.getmetatable(value)
    if not (metatable and rawget(metatable, "__call")) then wrong(name, place, "a function", value) end
  end
  return value
end

-- Returns its length.
---@param name string
---@param place Place
---@param value any
---@return integer
function check.list(name, place, value)
  if type(value) ~= "table" then wrong(name, place, "a list", value) end
  local length = #value
  if type(length) ~= "number" then wrong(name, place, "a list with a length", value) end
  return length
end

-- What `choices` holds for the value.
---@param name string
---@param place Place
---@param value any
---@param choices table<string, any>
---@return any
function check.choice(name, place, value, choices)
  local chosen = choices[value]
  if chosen == nil then
    local names = {}
    for choice in next, choices do
      names[#names + 1] = format("%q", choice)
    end
    table.sort(names)
    local expected = #names > 8 and "a name such as " .. names[#names] or "one of " .. table.concat(names, ", ")
    local hint = check.suggestion(value, choices)
    fail(name, format("%s must be %s, not %s%s", label(name, place), expected, shown(value), hint))
  end
  return chosen
end

-- Each word, with its place from 0.
---@param words string|string[]
---@return table<string, integer>
function check.names(words)
  local places, count = {}, 0
  for word in
    string.gmatch(type(words) == "table" and table.concat(words, " ") or words --[[@as string]], "%S+")
  do
    places[word], count = count, count + 1
  end
  return places
end

local NO_OPTIONS = {}

---@param name string
---@param place Place
---@param options any
---@param known table<string, any>
---@return table<string, any>
function check.options(name, place, options, known)
  if options == nil then return NO_OPTIONS end
  if type(options) ~= "table" then wrong(name, place, "a table of options", options) end
  for key in next, options do
    if not known[key] then fail(name, format("no option is named %s%s", shown(key), check.suggestion(key, known))) end
  end
  return options
end

-- For the result of a native call, which is NaN on failure.
---@param name string
---@param result number
---@return number
function check.done(name, result)
  if result ~= result then fail(name, core.last_error()) end
  return result
end

-- For the results of a rare native call.
---@generic T
---@param name string
---@param result T
---@param message string?
---@return T
function check.given(name, result, message)
  if message then fail(name, message) end
  return result
end

return check

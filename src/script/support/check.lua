-- Argument checks, and errors at the script's line. Carom's Lua never calls a string's methods, since a script
-- can replace those.

local native = require "script.vm.native"
local readers = require "script.support.readers"
local stack = require "script.vm.stack"

local type = type
local next = next
local floor = math.floor
local format = string.format

-- An argument's number, or words such as `option "zoom"`.
---@alias Argument integer|string

local fail = stack.fail
local check = { fail = fail, where = stack.where, is_script_frame = stack.is_script_frame }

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

-- Returns a function to call before doing what differs from run to run. A replay that differs then names the line.
---@param reason string
---@return function
function check.unrepeatable(reason)
  local has_noted = false
  return function()
    if has_noted then return end
    has_noted = true
    native.note_unrepeatable(stack.where() .. reason)
  end
end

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
---@param arg Argument
---@return string
local function label(name, arg)
  if type(arg) == "string" then return arg end
  local known = named[name]
  local parameter = known and debug.getlocal(known.fn, arg + known.skipped)
  return parameter and format("argument %d (%s)", arg, parameter) or format("argument %d", arg)
end

---@param name string
---@param arg Argument
---@param expected string
---@param value any
local function wrong(name, arg, expected, value)
  fail(name, format("%s must be %s, not %s", label(name, arg), expected, shown(value)))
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
  return type(text) == "string" and native.did_you_mean(text, names) or ""
end

---@param expected string
---@param rule Rule
---@return Rule
local function expecting(expected, rule)
  function rule.otherwise(name, arg, value)
    wrong(name, arg, expected, value)
  end
  return rule
end

local LARGEST = 1.7976931348623157e308
local SMALLEST = 2 ^ -1074
check.NUMBER = expecting("a finite number", { low = -LARGEST, high = LARGEST })
check.NUMBER_OR_INF = expecting("a number", { low = -math.huge, high = math.huge })
check.SIZE = expecting("a finite number, 0 or more", { low = 0, high = LARGEST })
check.SIZE_OR_INF = expecting("a number, 0 or more", { low = 0, high = math.huge })
check.POSITIVE = expecting("a finite number above 0", { low = SMALLEST, high = LARGEST })
check.BOOLEAN = expecting("a boolean", { known = { [true] = true, [false] = false } })

check.number = readers.value(check.NUMBER)
check.number_or_inf = readers.value(check.NUMBER_OR_INF)
check.size = readers.value(check.SIZE)
check.size_or_inf = readers.value(check.SIZE_OR_INF)
check.positive = readers.value(check.POSITIVE)

-- How far something reaches: endless unless given.
---@param name string
---@param arg Argument
---@param value any
---@return number
function check.distance_limit(name, arg, value)
  if value == nil then return math.huge end
  return check.size_or_inf(name, arg, value)
end

---@param name string
---@param arg Argument
---@param value any
---@param low number
---@param high number
---@return number
function check.within(name, arg, value, low, high)
  if type(value) ~= "number" or value ~= value or value < low or value > high then
    wrong(name, arg, format("a number from %s to %s", low, high), value)
  end
  return value
end

---@param name string
---@param arg Argument
---@param value any
---@param low number
---@param high number
---@return integer
function check.whole(name, arg, value, low, high)
  if type(value) ~= "number" or value ~= floor(value) or value < low or value > high then
    wrong(name, arg, format("a whole number from %s to %s", low, high), value)
  end
  return value
end

---@generic T
---@param name string
---@param arg Argument
---@param value T
---@param kind type
---@return T
function check.type(name, arg, value, kind)
  if type(value) ~= kind then wrong(name, arg, "a " .. kind, value) end
  return value
end

-- `default` for nil; otherwise what `checker` makes of the value.
---@param checker fun(name: string, arg: Argument, value: any, a: any, b: any): any
---@param name string
---@param arg Argument
---@param value any
---@param default any
---@param a any
---@param b any
---@return any
function check.optional(checker, name, arg, value, default, a, b)
  if value == nil then return default end
  return checker(name, arg, value, a, b)
end

-- A function, or a table that can be called.
---@param name string
---@param arg Argument
---@param value any
---@return function
function check.callable(name, arg, value)
  if type(value) ~= "function" then
    local metatable = type(value) == "table" and debug.getmetatable(value)
    if not (metatable and rawget(metatable, "__call")) then wrong(name, arg, "a function", value) end
  end
  return value
end

-- Returns its length.
---@param name string
---@param arg Argument
---@param value any
---@return integer
function check.list(name, arg, value)
  if type(value) ~= "table" then wrong(name, arg, "a list", value) end
  local length = #value
  if type(length) ~= "number" or length ~= length then wrong(name, arg, "a list with a length", value) end
  return length
end

-- What `choices` holds for the value.
---@param name string
---@param arg Argument
---@param value any
---@param choices table<string, any>
---@return any
function check.choice(name, arg, value, choices)
  local chosen = choices[value]
  if chosen == nil then
    local names = {}
    for choice in next, choices do
      names[#names + 1] = format("%q", choice)
    end
    table.sort(names)
    local expected = #names > 8 and "a name such as " .. names[#names] or "one of " .. table.concat(names, ", ")
    local hint = check.suggestion(value, choices)
    fail(name, format("%s must be %s, not %s%s", label(name, arg), expected, shown(value), hint))
  end
  return chosen
end

-- Each word, with its index from 0.
---@param words string|string[]
---@return table<string, integer>
function check.names(words)
  local positions = {}
  local count = 0
  for word in
    string.gmatch(type(words) == "table" and table.concat(words, " ") or words --[[@as string]], "%S+")
  do
    positions[word] = count
    count = count + 1
  end
  return positions
end

local NO_OPTIONS = {}

---@param name string
---@param arg Argument
---@param options any
---@param known table<string, any>
---@return table<string, any>
function check.options(name, arg, options, known)
  if options == nil then return NO_OPTIONS end
  if type(options) ~= "table" then wrong(name, arg, "a table of options", options) end
  for key in next, options do
    if not known[key] then fail(name, format("no option is named %s%s", shown(key), check.suggestion(key, known))) end
  end
  return options
end

-- A reader of a hot call's options.
---@param name string
---@param arg Argument
---@param rules Rule[] Each has a `key`.
---@return function
function check.options_reader(name, arg, rules)
  local known = {}
  for _, rule in ipairs(rules) do
    known[rule.key] = true
  end
  return readers.options(name, rules, function(options) check.options(name, arg, options, known) end)
end

-- For the results of a native call that returns `nil` and a message on failure.
---@generic T
---@param name string
---@param result T
---@param message string?
---@return T
function check.succeeded(name, result, message)
  if message then stack.fail_native(name, message) end
  return result
end

return check

-- `assert`: runs the assertion at the end of a chain, and has luassert's methods for suites that add their own.

local check = require "script.support.check"
local say = require "testing.say"
local spies = require "testing.spy"
local values = require "testing.values"
local words = require "testing.words"

for kind, built_in in next, (require "testing.assertions") do
  for names, word in next, built_in do
    words.define(kind, names, word)
  end
end

local formatters = {}
local parameters = { TableFormatLevel = 3 }

---@param value any
---@return string
local function formatted(value)
  for index = #formatters, 1, -1 do
    local text = formatters[index](value)
    if text ~= nil then return text end
  end
  return values.show(value)
end

-- Turns a registered assertion's arguments into text, but for those that it has marked in `nofmt`.
---@param arguments table
---@return table arguments
local function format_arguments(arguments)
  for index = 1, arguments.n or #arguments do
    if not (arguments.nofmt and arguments.nofmt[index]) then arguments[index] = formatted(arguments[index]) end
  end
  return arguments
end

---@param name string
---@param own any The test's own message.
---@param details string?
local function fail(name, own, details)
  local headline = own ~= nil and (values.as_text(own) or values.show(own)) or name .. " failed"
  error(check.where() .. headline .. (details and "\n" .. details or ""), 0)
end

---@param word table
---@param name string
---@param state ChainState
---@param ... any
---@return table? results
local function run_built_in(word, name, state, ...)
  values.check_count(name, word.needs, select("#", ...))
  local holds, describe, results = word.judge(name, state, ...)
  if (not holds) ~= state.mod then return results end
  local own = state.failure_message
  for index = word.message_from, select("#", ...) do
    local argument = select(index, ...)
    if own == nil and type(argument) ~= "boolean" and not tonumber(argument) then own = argument end
  end
  local expected, actual = describe()
  fail(name, own, string.format("expected: %s%s\nactual:   %s", state.mod and "" or "not ", expected, actual))
end

---@param word table
---@param name string
---@param state ChainState
---@param ... any
---@return table? results
local function run_registered(word, name, state, ...)
  local arguments = table.pack(...)
  local holds, results = word.callback(state, arguments, 1)
  if (not holds) ~= state.mod then return results end
  local key = state.mod and word.positive_message or word.negative_message
  fail(name, state.failure_message, key and say(key, format_arguments(arguments)))
end

---@param word table? Without one, this is Lua's own `assert`.
---@param name string
---@param state ChainState
---@param ... any
---@return any ...
local function finish(word, name, state, ...)
  if not word then
    if ... then return ... end
    local message = select(2, ...) or "assertion failed!"
    error(type(message) == "string" and check.where() .. message or message, 0)
  end
  local results = (word.judge and run_built_in or run_registered)(word, name, state, ...)
  if type(results) == "table" then return unpack(results, 1, results.n or #results) end
  return ...
end

local luassert = words.chain("assertion", "assert", finish)

---@param kind string "assertion", "matcher" or "modifier".
---@param name string
---@param callback function
---@param positive string?
---@param negative string?
function luassert.register(_, kind, name, callback, positive, negative)
  check.type("assert:register", 1, kind, "string")
  check.type("assert:register", 2, name, "string")
  check.callable("assert:register", 3, callback)
  words.define(kind, name, { callback = callback, positive_message = positive, negative_message = negative })
end

function luassert.unregister(_, kind, name) words.define(kind, name) end
function luassert.format(_, arguments) return format_arguments(arguments) end
function luassert.add_formatter(_, formatter) table.insert(formatters, formatter) end
function luassert.set_parameter(_, name, value) parameters[name] = value end
function luassert.get_parameter(_, name) return parameters[name] end
-- A failure is always placed at the suite's own line, so a level changes nothing.
function luassert.level(_, level) return level end

function luassert.remove_formatter(_, formatter)
  for index = #formatters, 1, -1 do
    if formatters[index] == formatter then table.remove(formatters, index) end
  end
end

-- Reverting it takes back the spies, formatters and parameters that have been added since.
---@return { revert: fun() }
function luassert.snapshot()
  local revert_spies = spies.mark()
  local old_formatters = formatters
  local old_parameters = parameters
  formatters = { unpack(formatters) }
  parameters = setmetatable({}, { __index = parameters })
  local function revert()
    revert_spies()
    formatters = old_formatters
    parameters = old_parameters
  end
  return { revert = revert }
end

return luassert

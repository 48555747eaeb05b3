-- Matchers, which stand for a value in `called_with` and its like: `match._`, `match.is_number()`, `match.is_ref(t)`.

local check = require "script.support.check"
local values = require "testing.values"
local words = require "testing.words"

-- `test` is given the value and then the matcher's own arguments, of which it needs `needs`.
---@param names string
---@param needs integer
---@param test fun(value: any, ...): any
local function define(names, needs, test)
  local function callback(_, arguments)
    return function(value) return test(value, unpack(arguments, 1, arguments.n)) end
  end
  words.define("matcher", names, { callback = callback, needs = needs })
end

for name, kind in next, values.KINDS do
  define(name, 0, kind.test)
end
define("ref", 1, rawequal)
define("equal equals", 1, function(value, expected) return value == expected end)
define("same", 1, function(value, expected) return not values.difference(expected, value) end)
define("near", 2, function(value, expected, tolerance)
  return values.is_near(tonumber(expected) or expected, tonumber(value), tonumber(tolerance) or tolerance)
end)
define("matches match", 1, function(value, ...) return values.captures(values.as_text(value), ...) end)
define("unique", 0, function(value, is_deep) return not values.repeated(value, is_deep) end)

---@param value any
---@param ... table Matchers.
---@return integer
local function count_matches(value, ...)
  local count = 0
  for index, matcher in ipairs { ... } do
    if not values.is_matcher(matcher) then check.wrong("match", index, "a matcher", matcher) end
    if matcher(value) then count = count + 1 end
  end
  return count
end

define("any_of", 1, function(value, ...) return count_matches(value, ...) > 0 end)
define("none_of", 1, function(value, ...) return count_matches(value, ...) == 0 end)
define("all_of", 1, function(value, ...) return count_matches(value, ...) == select("#", ...) end)

---@param word table?
---@param name string
---@param state ChainState
---@param ... any
---@return table?
local function new_matcher(word, name, state, ...)
  if not word then return check.fail(name, "names no matcher") end
  values.check_count(name, word.needs or 0, select("#", ...))
  local test = check.callable(name, "what the matcher returns", word.callback(state, table.pack(...), 1))
  return values.matcher(word.name, function(value) return (not test(value)) ~= state.mod end)
end

local match = words.chain("matcher", "match", new_matcher)
match._ = values.matcher("_", function() return true end)
match.is_matcher = values.is_matcher
return match

-- The built-in assertions and modifiers, by kind and names.

local check = require "script.support.check"
local spies = require "testing.spy"
local values = require "testing.values"

local show = values.show
local format = string.format

local built_in = { assertion = {}, modifier = {} }

-- Returns whether the assertion holds; a function for what was expected and what there is; and its results, where
-- those are not its arguments.
---@alias Judge fun(name: string, state: ChainState, ...): any, (fun(): string, string), any[]?

-- The first `needs` arguments must be given, even if nil. From `message_from` on, text is the test's own message.
---@param names string
---@param needs integer
---@param message_from number
---@param judge Judge
local function define(names, needs, message_from, judge)
  built_in.assertion[names] = { needs = needs, message_from = message_from, judge = judge }
end

define("equal equals", 2, 3, function(_, _, expected, actual)
  return expected == actual,
    function()
      local is_copy = type(expected) == "table" and expected ~= actual and not values.difference(expected, actual)
      return show(expected), show(actual) .. (is_copy and ", another table; assert.same compares contents" or "")
    end
end)

define("same", 2, 3, function(_, _, expected, actual)
  local path, wanted, found = values.difference(expected, actual)
  return not path,
    function()
      local location = path and path ~= "" and format("\nat %s: expected %s, not %s", path, show(wanted), show(found))
        or ""
      return show(expected), show(actual) .. location
    end
end)

define("near", 3, 4, function(name, _, expected, actual, tolerance)
  expected = check.number_or_inf(name, 1, tonumber(expected) or expected)
  tolerance = check.size_or_inf(name, "argument 3 (tolerance)", tonumber(tolerance) or tolerance)
  actual = tonumber(actual) or check.wrong(name, 2, "a number", actual)
  return values.is_near(expected, actual, tolerance),
    function() return format("%s, within %s", show(expected), show(tolerance)), show(actual) end
end)

for word, kind in next, values.KINDS do
  -- As in busted, `is_nil(f())` and `is_not_true(f())` hold if `f` returns nothing.
  define(word, (word == "truthy" or word == "falsy") and 1 or 0, 2, function(_, _, actual)
    return kind.test(actual), function() return kind.expected, show(actual) end
  end)
end

define("unique", 1, 2, function(name, _, list, second, third)
  local is_repeated, value = values.repeated(check.type(name, 1, list, "table"), second == true or third)
  return not is_repeated,
    function() return "each value once", is_repeated and show(value) .. " twice" or show(list) end
end)

define("returned_arguments", 1, math.huge, function(_, _, count, ...)
  local given = select("#", ...)
  return tostring(count) == tostring(given), function() return show(count) .. " values", given .. " values" end
end)

-- The start and the plain flag of a search, among which the test's own message may stand.
---@param start any
---@param ... any
---@return any start, any is_plain
local function search_options(start, ...)
  if type(start) == "string" and not tonumber(start) then return ... end
  return start, ...
end

define("matches match", 2, 3, function(name, _, pattern, actual, ...)
  check.type(name, "the pattern", pattern, "string")
  local text = values.as_text(actual) or check.wrong(name, 2, "text", actual)
  local captures = values.captures(text, pattern, search_options(...))
  return captures, function() return "text that matches " .. show(pattern), show(actual) end, captures or {}
end)

-- Calls a function that should fail.
---@param name string
---@param fn any
---@return boolean has_failed, any problem, any bare The problem without its file and line.
local function call_protected(name, fn)
  local ok, problem = pcall(check.callable(name, 1, fn))
  return not ok, problem, type(problem) == "string" and string.gsub(problem, "^.-:%d+: ", "", 1) or problem
end

define("error errors", 1, 3, function(name, _, fn, expected, message)
  local has_failed, problem, bare = call_protected(name, fn)
  if type(expected) == "string" and type(bare) == "table" then bare = values.as_text(bare) or bare end
  local is_expected = expected == nil
    or not values.difference(expected, bare)
    or expected == problem
    or type(expected) == "number" and expected == tonumber(bare)
  local function describe()
    return expected == nil and "an error" or "the error " .. show(expected),
      has_failed and "the error " .. show(problem) or "no error"
  end
  return has_failed and is_expected, describe, table.pack(bare, expected, message)
end)

-- The pattern may fit the message with or without its file and line. Negated, it looks at the message alone.
define("error_matches error_match matches_error match_error", 2, 3, function(name, state, fn, pattern, ...)
  check.optional(check.type, name, "the pattern", pattern, nil, "string")
  local has_failed, problem, bare = call_protected(name, fn)
  local captures
  if has_failed and pattern == nil then
    captures = problem == nil and {} or nil
  elseif has_failed then
    local text = type(bare) == "boolean" and tostring(bare) or values.as_text(bare)
    captures = values.captures(text, pattern, search_options(...))
    local whole = state.mod and values.as_text(problem) or nil
    captures = captures or values.captures(whole, pattern, search_options(...))
  end
  local function describe()
    return "an error that matches " .. show(pattern), has_failed and "the error " .. show(problem) or "no error"
  end
  return captures, describe, captures or table.pack(bare, pattern)
end)

-- These name what the assertion that follows is about.
for word, expected in next, { spy = "a spy or a stub", stub = "a spy or a stub", array = "a table" } do
  local function callback(state, arguments)
    local is_right = word == "array" and type(arguments[1]) == "table" or spies.spy.is_spy(arguments[1])
    if not is_right then check.wrong("assert." .. word, 1, expected, arguments[1]) end
    state.payload = arguments[1]
    state.failure_message = arguments[2] or state.failure_message
  end
  built_in.modifier[word] = { callback = callback }
end

define("holes", 0, 2, function(name, state, length)
  local list = state.payload or check.fail(name, "needs a list, as in assert.array(t).has.no.holes()")
  local hole
  for index = length or table.maxn(list), 1, -1 do
    if list[index] == nil then hole = index end
  end
  return hole, function() return "a hole", hole and "one at " .. hole or "none" end, { hole }
end)

---@param name string
---@param state ChainState
---@return table
local function spy_of(name, state)
  if not spies.spy.is_spy(state.payload) then check.fail(name, "needs a spy, as in assert.spy(s).was.called()") end
  return state.payload
end

local COUNTS = {
  called = function(calls, count) return calls == count end,
  called_at_least = function(calls, count) return calls >= count end,
  called_at_most = function(calls, count) return calls <= count end,
  called_more_than = function(calls, count) return calls > count end,
  called_less_than = function(calls, count) return calls < count end,
}
for word, test in next, COUNTS do
  define(word, word == "called" and 0 or 1, 2, function(name, state, count)
    local calls = #spy_of(name, state).calls
    local phrase = string.gsub(word, "_", " ")
    local holds = count == nil and calls > 0 or count ~= nil and test(calls, check.size(name, 1, count))
    return holds,
      function() return count and format("%s %d times", phrase, count) or phrase, format("called %d times", calls) end
  end)
end

for word, log in next, { called_with = "calls", returned_with = "returnvals" } do
  define(word, 0, math.huge, function(name, state, ...)
    local expected = table.pack(...)
    local seen = {}
    local holds = false
    for i, call in ipairs(spy_of(name, state)[log]) do
      holds = holds or spies.fits(expected, call)
      seen[i] = { unpack(call.vals, 1, call.vals.n) }
    end
    return holds, function() return show { unpack(expected, 1, expected.n) }, "these: " .. show(seen) end
  end)
end

return built_in

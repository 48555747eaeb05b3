-- `assert`, with busted's chains of words: `assert.are_not.same`, `assert.is_true`, `assert.spy(s).was.called(2)`.

local check = require "script.prelude.check"
local spies = require "testing.spy"
local values = require "testing.values"

local show, format = values.show, string.format

-- `judge` returns whether the assertion holds, and a function for what was expected and what there is.
-- The argument after its `arity` is the test's own message.
---@alias Assertion { arity: integer, judge: fun(name: string, chain: table, ...): any, fun(): string, string }

---@type table<string, Assertion>
local assertions = {}

---@param names string
---@param arity integer
---@param judge function
local function define(names, arity, judge)
  for name in next, check.names(names) do
    assertions[name] = { arity = arity, judge = judge }
  end
end

define("equal equals", 2, function(_, _, expected, actual)
  return expected == actual,
    function()
      local is_copy = type(expected) == "table" and expected ~= actual and not values.difference(expected, actual)
      return show(expected), show(actual) .. (is_copy and ", another table; assert.same compares contents" or "")
    end
end)

define("same", 2, function(_, _, expected, actual)
  local path, wanted, found = values.difference(expected, actual)
  return not path,
    function()
      local place = path and path ~= "" and format("\nat %s: expected %s, not %s", path, show(wanted), show(found))
        or ""
      return show(expected), show(actual) .. place
    end
end)

define("near", 3, function(name, _, expected, actual, tolerance)
  check.bound(name, 1, expected)
  check.extent(name, "argument 3 (tolerance)", tolerance)
  local is_near = type(actual) == "number" and (actual == expected or math.abs(actual - expected) <= tolerance)
  return is_near, function() return format("%s, within %s", show(expected), show(tolerance)), show(actual) end
end)

---@param names string
---@param expected string
---@param test fun(value: any): any
local function define_test(names, expected, test)
  define(names, 1, function(_, _, actual)
    return test(actual), function() return expected, show(actual) end
  end)
end

define_test("true", "true", function(value) return value == true end)
define_test("false", "false", function(value) return value == false end)
define_test("truthy", "anything but nil or false", function(value) return value end)
define_test("falsy", "nil or false", function(value) return not value end)
for kind in next, check.names "nil boolean number string table function userdata thread" do
  define_test(kind, kind == "nil" and kind or "a " .. kind, function(value) return type(value) == kind end)
end

---@param name string
---@param pattern any
---@param text any
---@param start any
---@param is_plain any
---@return boolean
local function is_match(name, pattern, text, start, is_plain)
  check.type(name, "the pattern", pattern, "string")
  local metatable = debug.getmetatable(text)
  if type(text) == "number" or metatable and rawget(metatable, "__tostring") then text = tostring(text) end
  return type(text) == "string" and string.find(text, pattern, tonumber(start) or 1, is_plain == true) ~= nil
end

define("matches match", 4, function(name, _, pattern, actual, start, is_plain)
  return is_match(name, pattern, actual, start, is_plain),
    function() return "text that matches " .. show(pattern), show(actual) end
end)

-- The expected message may leave out the file and line.
define("error errors", 2, function(name, _, fn, expected)
  local is_fine, problem = pcall(check.callable(name, 1, fn))
  local bare = type(problem) == "string" and string.gsub(problem, "^.-:%d+: ", "", 1) or problem
  local is_expected = expected == nil
    or not values.difference(expected, bare)
    or expected == problem
    or type(expected) == "number" and tostring(expected) == bare
    or type(expected) == "string" and type(problem) == "table" and tostring(problem) == expected
  return not is_fine and is_expected,
    function()
      return expected == nil and "an error" or "the error " .. show(expected),
        is_fine and "no error" or "the error " .. show(problem)
    end
end)

define("error_matches error_match matches_error match_error", 4, function(name, _, fn, pattern, start, is_plain)
  local is_fine, problem = pcall(check.callable(name, 1, fn))
  return is_match(name, pattern, not is_fine and problem, start, is_plain),
    function()
      return "an error that matches " .. show(pattern), is_fine and "no error" or "the error " .. show(problem)
    end
end)

---@param name string
---@param chain table
---@return table
local function spy_of(name, chain)
  if not chain.subject then check.fail(name, "needs a spy, as in assert.spy(s).was.called()") end
  return chain.subject
end

local COUNTS = {
  called = function(calls, count) return calls == count end,
  called_at_least = function(calls, count) return calls >= count end,
  called_at_most = function(calls, count) return calls <= count end,
  called_more_than = function(calls, count) return calls > count end,
  called_less_than = function(calls, count) return calls < count end,
}
for word, test in next, COUNTS do
  define(word, 1, function(name, chain, count)
    local calls, words = #spy_of(name, chain).calls, string.gsub(word, "_", " ")
    local holds = count == nil and calls > 0 or count ~= nil and test(calls, check.size(name, 1, count))
    return holds,
      function() return count and format("%s %d times", words, count) or words, format("called %d times", calls) end
  end)
end

for word, log in next, { called_with = "calls", returned_with = "returnvals" } do
  define(word, 1000, function(name, chain, ...)
    local expected, seen, holds = table.pack(...), {}, false
    for i, call in ipairs(spy_of(name, chain)[log]) do
      holds, seen[i] = holds or not values.difference(expected, call.vals), { unpack(call.vals, 1, call.vals.n) }
    end
    return holds, function() return show { unpack(expected, 1, expected.n) }, "these: " .. show(seen) end
  end)
end

local FILLERS, NEGATIONS = check.names "is are was has does", check.names "not no"

---@param chain table
---@param assertion Assertion
---@param ... any
---@return any ...
local function run(chain, assertion, ...)
  local holds, describe = assertion.judge(chain.name, chain, ...)
  if (not holds) == chain.is_negated then return ... end
  local expected, actual = describe()
  local own = chain.message or select("#", ...) > assertion.arity and select(assertion.arity + 1, ...)
  if assertion == assertions.matches and type((select(3, ...))) == "string" then own = select(3, ...) end
  local lines = format("expected: %s%s\nactual:   %s", chain.is_negated and "not " or "", expected, actual)
  error(format("%s%s\n%s", check.where(), own and tostring(own) or chain.name .. " failed", lines), 0)
end

-- The words so far, ready for the next.
---@param chain { name: string, is_negated: boolean, subject: table?, message: any }
---@return table
local function link(chain)
  local function follow(links, key)
    local rest, next_chain =
      string.lower(tostring(key)), setmetatable({ name = chain.name .. "." .. tostring(key) }, { __index = chain })
    while true do
      local word, after = string.match(rest, "^(%a+)_?(.*)$")
      if not (FILLERS[word] or NEGATIONS[word]) then break end
      rest, next_chain.is_negated = after, next_chain.is_negated ~= (NEGATIONS[word] ~= nil)
    end
    rest = string.gsub(rest, "_$", "")
    if rest == "" then
      links[key] = link(next_chain)
    elseif rest == "spy" or rest == "stub" then
      links[key] = function(subject)
        if not spies.is_spy(subject) then check.wrong(next_chain.name, 1, "a spy or a stub", subject) end
        return link(setmetatable({ subject = subject }, { __index = next_chain }))
      end
    elseif rest == "message" then
      links[key] = function(message) return link(setmetatable({ message = message }, { __index = chain })) end
    elseif assertions[rest] then
      links[key] = function(...) return run(next_chain, assertions[rest], ...) end
    else
      check.fail(next_chain.name, "no such assertion" .. check.suggestion(rest, assertions))
    end
    return rawget(links, key)
  end
  local function plain(_, value, ...)
    if value then return value, ... end
    local message = ... or "assertion failed!"
    error(type(message) == "string" and check.where() .. message or message, 0)
  end
  return setmetatable({}, { __index = follow, __call = plain })
end

return link { name = "assert", is_negated = false }

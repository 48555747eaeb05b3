-- Evaluates the bot's checks, its goal and its tracked values after a frame. Each function returns a value, and then
-- the error that the expression raised, if any.

local eval = require "script.inspect.eval"
local objects = require "script.support.objects"

local expressions = {}

---@type table<string, function>
local compiled = setmetatable({}, {
  __index = function(known, text)
    known[text] = assert(load("return " .. text, "=[expression]", "t", eval.scope))
    return known[text]
  end,
})
-- The checks that have held so far. Before that, one may be about something that the game has yet to make.
---@type table<string, boolean>
local has_held = {}

---@param problem any
---@return string
local function without_location(problem)
  return (string.gsub(tostring(problem), "%[expression%]:1: ", ""))
end

-- Why the text is not an expression, or nil if it is one.
---@param text string
---@return string?
function expressions.syntax_error(text)
  if not string.find(text, "%S") then return "it is empty" end
  local _, problem = load("return " .. text, "=[expression]")
  return problem and without_location(problem)
end

---@param text string
---@return boolean is_true
---@return string? problem
function expressions.goal(text)
  local ok, result = pcall(compiled[text])
  if not ok then return false, without_location(result) end
  return result and true or false
end

---@param text string
---@return boolean has_failed
---@return string? problem
function expressions.check(text)
  local holds, problem = expressions.goal(text)
  has_held[text] = has_held[text] or holds
  return not holds and (has_held[text] or not problem), problem
end

-- A number, or for any other value a text. A table with an `x` and a `y` counts as those two.
---@param values (number|string)[]
---@param value any
local function add_tracked(values, value)
  local kind = type(value)
  if kind == "table" and type(value.x) == "number" and type(value.y) == "number" then
    values[#values + 1] = value.x
    values[#values + 1] = value.y
  elseif kind == "table" or kind == "function" or kind == "thread" or objects.states[value] then
    error(string.format("a %s cannot be tracked; name numbers, strings or booleans", kind), 0)
  else
    values[#values + 1] = kind == "number" and value or tostring(value)
  end
end

---@param text string
---@return (number|string)[]
local function tracked_values(text)
  local values = {}
  local results = table.pack(compiled[text]())
  for index = 1, results.n do
    add_tracked(values, results[index])
  end
  return values
end

---@param text string
---@return (number|string)[]? values
---@return string? problem
function expressions.track(text)
  local is_ok, result = pcall(tracked_values, text)
  if not is_ok then return nil, without_location(result) end
  return result
end

return expressions

-- What the bot asks of a game after each frame: its checks, its goal, and the values that it tracks.

local dialect = require "script.vm.dialect"
local eval = require "script.inspect.eval"
local objects = require "script.support.objects"

local questions = {}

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

-- Fails unless the text is an expression.
---@param text string
function questions.compile(text)
  local _ = compiled[text]
end

---@param text string
---@return boolean is_true
---@return string? problem
function questions.goal(text)
  local is_fine, result = pcall(compiled[text])
  if not is_fine then return false, tostring(result) end
  return result and true or false
end

---@param text string
---@return boolean has_failed
---@return string? problem
function questions.check(text)
  local holds, problem = questions.goal(text)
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
    error(string.format("[expression]:1: a %s cannot be tracked; name numbers, strings or booleans", kind), 0)
  else
    values[#values + 1] = kind == "number" and value or tostring(value)
  end
end

---@param text string
---@return (number|string)[]
local function track(text)
  local values = {}
  local results = table.pack(compiled[text]())
  for index = 1, results.n do
    add_tracked(values, results[index])
  end
  return values
end

-- The texts are the checks, and then the goal and what is tracked, which are empty if there are none.
-- Returns which check has failed, or 0; whether the goal is reached; the tracked values; and for each text that could
-- not be worked out, its number and why.
---@param ... string
---@return integer, boolean, (number|string)[]?, table<integer, string>?
function questions.answer(...)
  local texts = { ... }
  local failed = 0
  local is_reached = false
  local tracked = nil
  local problems = nil
  for index, text in ipairs(texts) do
    local is_so, problem
    if index < #texts - 1 then
      is_so, problem = questions.check(text)
      failed = failed == 0 and is_so and index or failed
    elseif text ~= "" and index < #texts then
      is_reached, problem = questions.goal(text)
    elseif text ~= "" then
      is_so, tracked = pcall(track, text)
      if not is_so then
        problem = tostring(tracked)
        tracked = nil
      end
    end
    if problem then
      problems = problems or {}
      problems[index] = problem
    end
  end
  return failed, is_reached, tracked, problems
end

questions.set_compiling = dialect.set_compiling

function questions.collect_garbage()
  collectgarbage()
end

return questions

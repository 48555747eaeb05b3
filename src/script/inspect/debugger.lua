-- What the debugger asks of a game. Each function takes strings, and returns a flat list of them. They run only in a
-- simulation that is thrown away, so they may leave traces.

local eval = require "script.inspect.eval"
local runs = require "script.support.runs"
local threads = require "script.inspect.threads"
local variables = require "script.inspect.variables"

local debugger = {}

---@param list string[]
---@param ... any
local function append(list, ...)
  for index = 1, select("#", ...) do
    list[#list + 1] = tostring((select(index, ...)))
  end
end

-- The number of the thread that is running, and then the name of each.
---@return string[]
function debugger.threads()
  local list = { tostring(threads.current()), "game" }
  for number = 2, #threads.all() do
    local frames = threads.frames(number)
    append(list, "task: " .. (frames[1] and frames[#frames].name or "?"))
  end
  return list
end

-- The name, the file and the line of each frame.
---@param thread string
---@return string[]
function debugger.stack(thread)
  local list = {}
  for _, frame in ipairs(threads.frames(tonumber(thread) or 1)) do
    append(list, frame.name, frame.file, frame.line)
  end
  return list
end

---@param thread string
---@param level string
---@return StackFrame?
local function frame_at(thread, level)
  return threads.frames(tonumber(thread) or 1)[tonumber(level)]
end

-- Follows a path of positions from a root, which is a scope's name, or `=` and an expression.
---@param frame StackFrame?
---@param root string
---@param path string
---@return Variable[] children
---@return any holder
local function follow(frame, root, path)
  local code = string.match(root, "^=(.*)")
  local holder = code and variables.evaluate(code, frame)
  local children = code and variables.children(holder) or variables.in_scope(assert(frame, "no such frame"), root)
  for position in string.gmatch(path, "%d+") do
    holder = children[tonumber(position)].value
    children = variables.children(holder)
  end
  return children, holder
end

---@param list string[]
---@param value any
local function append_value(list, value)
  append(list, variables.text(value), type(value), variables.has_children(value))
end

-- For each variable: its name, its value, its type, and whether it has variables within.
---@param thread string
---@param level string
---@param root string
---@param path string
---@return string[]
function debugger.variables(thread, level, root, path)
  local list = {}
  for _, variable in ipairs((follow(frame_at(thread, level), root, path))) do
    append(list, variable.name)
    append_value(list, variable.value)
  end
  return list
end

-- The value of some code, its type, and whether it has variables within. With no such frame, it sees what the console
-- sees.
---@param thread string
---@param level string
---@param code string
---@return string[]
function debugger.evaluate(thread, level, code)
  local list = {}
  local results = table.pack(variables.evaluate(code, frame_at(thread, level)))
  append_value(list, results[1])
  for index = 2, results.n do
    list[1] = list[1] .. ", " .. variables.text(results[index])
  end
  return list
end

-- An expression that means a variable at any time and in any function, if there is one.
---@param thread string
---@param level string
---@param root string
---@param path string
---@param name string
---@return string[]
function debugger.lasting_expression(thread, level, root, path, name)
  local children, holder = follow(frame_at(thread, level), root, path)
  for _, variable in ipairs(children) do
    if variable.name == name and holder == nil then
      return { root ~= "Locals" and rawequal(eval.variables()[name], variable.value) and name or nil }
    elseif variable.name == name then
      local owner = variables.expression_for(holder)
      local accessor = variables.accessor(variable.key)
      return { owner and accessor and owner .. accessor or nil }
    end
  end
  return {}
end

-- Has one item if the condition of a breakpoint holds.
---@param condition string
---@return string[]
function debugger.test(condition)
  return { variables.evaluate(condition, threads.top_frame(coroutine.running())) and "true" or nil }
end

-- The message of a log point, with each `{expression}` in it replaced.
---@param message string
---@return string[]
function debugger.format(message)
  local frame = threads.top_frame(coroutine.running())
  local function value_of(braces)
    local _, value = pcall(variables.evaluate, string.sub(braces, 2, -2), frame)
    return type(value) == "string" and value or variables.text(value)
  end
  return { (string.gsub(message, "%b{}", value_of)) }
end

---@type table<string, function>
local compiled = {}

---@param expression string
---@return function
local function compile_expression(expression)
  compiled[expression] = compiled[expression] or assert(load("return " .. expression, "=[debugger]", "t", eval.scope))
  return compiled[expression]
end

-- The value of each expression, as the console sees it. One that fails is `nil`, as when its table does not exist yet.
---@param ... string
---@return string[]
function debugger.values(...)
  local list = {}
  -- The console sees a file's locals only once its top level has ended.
  local frames = runs.current.is_starting and threads.frames(1) or {}
  local top_level = frames[#frames]
  for index, expression in ipairs { ... } do
    local evaluate = top_level and variables.evaluate or compile_expression(expression)
    local is_fine, value = pcall(evaluate, expression, top_level)
    list[index] = is_fine and variables.text(value) or "nil"
  end
  return list
end

-- A line for each timer and task.
---@return string[]
function debugger.timers()
  local lines = {}
  for index, state in ipairs(threads.live_timers()) do
    local frame = state.thread and threads.top_frame(state.thread)
    local callback = type(state.callback) == "function" and debug.getinfo(state.callback, "S")
    local place = frame and string.format(" at %s:%d", frame.file, frame.line)
      or callback and callback.linedefined > 0 and string.format(" for %s:%d", callback.short_src, callback.linedefined)
    local kind = state.advance and "task" or state.subject and "tween" or state.period and "repeating timer" or "timer"
    local wait = state.condition and "waits for a condition"
      or state.awaited and "waits for a timer"
      or string.format("%.2f s left", math.max(state.remaining, 0))
    lines[index] = string.format("%s%s: %s", kind, place or "", wait)
  end
  return lines
end

return debugger

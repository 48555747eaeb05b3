-- Runs script code under the time and memory limits, and turns its errors into faults.

local check = require "script.support.check"
local hints = require "script.support.hints"
local dialect = require "script.vm.dialect"
local native = require "script.vm.native"
local runs = require "script.support.runs"
local sources = require "script.support.sources"

local format = string.format
local is_memory_error = require("script.vm.stack").is_memory_error

---@class Fault
---@field message string
---@field stack string[]
---@field locals string[]? Those of the innermost script function, as `name = value`.
---@field kind integer A `native.FaultKind`.
---@field old_line string? The text of its line, if that is in code that a reload could not update.

local guard = {
  -- The coroutine that the script takes for its main thread.
  ---@type thread?
  thread = nil,
}

local MAX_FRAMES = 12
local MAX_QUOTED = 200
local MAX_LEVEL = require("script.vm.stack").MAX_LEVEL

---@param frame debuginfo
---@return string
local function frame_name(frame)
  if frame.linedefined <= 1 and frame.isvararg and frame.nparams == 0 then return "at the top level" end
  if frame.name then return format("in function '%s'", frame.name) end
  for name, value in next, runs.current.env do
    if rawequal(value, frame.func) and type(name) == "string" then return format("in function '%s'", name) end
  end
  return format("in the function at line %d", frame.linedefined)
end

---@param thread thread
---@param level integer
---@param problem any
---@return debuginfo?
local function frame_at(thread, level, problem)
  local frame = debug.getinfo(thread, level, "Slnfu")
  -- The frame that failed has lost its line. The message has it, unless memory ran out.
  if frame and frame.currentline <= 0 and frame.what ~= "C" then
    local line = level == 0 and type(problem) == "string" and string.match(problem, "^[^\n]-:(%d+): ")
    frame.currentline = tonumber(line) or frame.linedefined
  end
  return frame
end

---@param thread thread
---@param problem any
---@return string[] stack
---@return string[]? locals
local function stack_of(thread, problem)
  local stack = {}
  local locals = nil
  for level = 0, MAX_LEVEL do
    local frame = frame_at(thread, level, problem)
    if not frame then break end
    local line = check.is_script_frame(frame)
      and format("%s:%d: %s", frame.short_src, frame.currentline, frame_name(frame))
    if line and sources.outdated_version(frame.func) then line = line .. " (old code)" end
    if line and not stack[1] then
      locals = native.has_tools and require("script.support.summary").locals(thread, level, frame) or nil
    end
    if line and line ~= stack[#stack] then
      stack[#stack + 1] = #stack < MAX_FRAMES and line or "..."
      if #stack > MAX_FRAMES then break end
    end
  end
  return stack, locals
end

-- The text of the line that a message starts with, if the frame at that line runs old code.
---@param thread thread
---@param problem any
---@param message string
---@return string?
local function old_line_of(thread, problem, message)
  for level = 0, sources.outdated[1] and MAX_LEVEL or -1 do
    local frame = frame_at(thread, level, problem)
    if not frame then break end
    if string.find(message, format("%s:%d: ", frame.short_src, frame.currentline), 1, true) == 1 then
      local source = sources.outdated_version(frame.func)
      return source and string.match(sources.line_of(source.text, frame.currentline) or "", "^%s*(.*%S)")
    end
  end
end

---@param thread thread
---@param problem any
---@param entry function
---@param kind integer?
---@return Fault
local function fault_of(thread, problem, entry, kind)
  local is_out_of_memory = problem == dialect.ALLOCATION_FAILED
  local is_native_out_of_memory = is_memory_error(problem)
  local stack, locals = stack_of(thread, problem)
  if type(problem) ~= "string" then
    local fault, text = guard.run(tostring, problem)
    problem = not fault and type(text) == "string" and text or "the error is " .. check.shown(problem)
  end
  local message = is_out_of_memory and native.out_of_memory or string.gsub(problem, "^%[carom [^:]*:%d+: ", "")
  if not string.find(message, "^[^\n]-:%d+: ") then
    -- A tail call leaves no frame, and then the function that was entered is the best location there is.
    local entered = debug.getinfo(entry, "S")
    local start = runs.is_script(entry) and format("%s:%d: ", entered.short_src, entered.linedefined)
    message = (string.match(stack[1] or "", "^.-:%d+: ") or start or native.main .. ": ") .. message
  end
  if not kind then
    kind = (is_out_of_memory or is_native_out_of_memory) and native.FaultKind.out_of_memory or native.FaultKind.script
  end
  local hint = hints.for_nil(message, thread, frame_at(thread, 0, problem))
  local old_line = old_line_of(thread, problem, message)
  if old_line then hint = format("%s (in old code, whose line was: %s)", hint, string.sub(old_line, 1, MAX_QUOTED)) end
  return { message = message .. hint, stack = stack, locals = locals, kind = kind, old_line = old_line }
end

-- The script function that was last called through `guard.call`.
---@type function
local entry

-- The task whose error was last passed on.
---@type { thread: thread?, problem: any }
local inner = {}

-- Raises a task's error again. If nothing catches it, the fault has the task's own stack.
---@param thread thread
---@param problem any
function guard.raise_from(thread, problem)
  if not (inner.thread and rawequal(inner.problem, problem)) then inner = { thread = thread, problem = problem } end
  error(problem, 0)
end

---@param thread thread
---@param ok boolean
---@param ... any
---@return Fault?, any ...
local function finish(thread, ok, ...)
  native.disarm()
  if native.is_stopped() then
    local why = native.why_stopped()
    return why and fault_of(inner.thread or thread, why, entry, native.stop_kind())
  end
  if not ok then return fault_of(rawequal(inner.problem, (...)) and inner.thread or thread, (...), entry) end
  if coroutine.status(thread) ~= "dead" then
    return fault_of(thread, "attempt to yield from outside a coroutine", entry)
  end
  return nil, ...
end

-- Returns a fault, or nil and the function's results. The function gets a coroutine of its own, which keeps its
-- stack for us after an error, and which the watchdog can stop without stopping us.
---@param fn function
---@param ... any
---@return Fault?, any ...
function guard.run(fn, ...)
  local thread = coroutine.create(fn)
  guard.thread = thread
  entry = fn
  inner.thread = nil
  native.arm()
  return finish(thread, coroutine.resume(thread, ...))
end

-- Calls one of the script's global functions, if it has that one.
---@param name string
---@param ... any
function guard.call(name, ...)
  local fn = rawget(runs.current.env, name)
  if fn == nil then return end
  if type(fn) == "function" then entry = fn end
  check.callable(name, "the global " .. name, fn)(...)
end

return guard

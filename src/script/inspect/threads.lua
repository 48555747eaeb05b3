-- The game's coroutines and their stacks, as the debugger shows them. Thread 1 is the game, and the others are tasks.

local guard = require "script.support.guard"
local objects = require "script.support.objects"
local runs = require "script.support.runs"
local stack = require "script.vm.stack"

local threads = {}

---@class StackFrame
---@field name string
---@field file string
---@field line integer
---@field fn function
---@field locals Variable[] The later ones hide earlier ones of the same name.

---@alias Variable { name: string, value: any, key: any }

---@param info debuginfo
---@return string
local function function_name(info)
  if info.linedefined <= 1 and info.isvararg and info.nparams == 0 then return "top level" end
  for name, value in next, runs.current.env do
    if rawequal(value, info.func) and type(name) == "string" then return name end
  end
  return info.name or string.format("function at line %d", info.linedefined)
end

-- Adds the frames of the game's own functions, from the innermost.
---@param frames StackFrame[]
---@param thread thread
---@param limit integer
local function add_frames(frames, thread, limit)
  for level = 0, stack.MAX_LEVEL do
    local info = debug.getinfo(thread, level, "Slnfu")
    if not info or #frames >= limit then return end
    if string.sub(info.source, 1, 1) == "@" and info.currentline > 0 then
      local locals = {}
      for index = 1, math.huge do
        local name, value = debug.getlocal(thread, level, index)
        if not name then break end
        locals[#locals + 1] = string.find(name, "^[^(]") and { name = name, value = value } or nil
      end
      local file = string.sub(info.source, 2)
      frames[#frames + 1] =
        { name = function_name(info), file = file, line = info.currentline, fn = info.func, locals = locals }
    end
  end
end

-- The states of the timers and tasks that are not over.
---@return State[]
function threads.live_timers()
  local live = {}
  for _, timer in ipairs(runs.current.timers) do
    local state = objects.states[timer]
    live[#live + 1] = not state.is_over and state or nil
  end
  return live
end

-- By their numbers.
---@return thread[]
function threads.all()
  local all = { guard.thread }
  for _, state in ipairs(threads.live_timers()) do
    all[#all + 1] = state.thread
  end
  return all
end

-- The number of the thread that is running. A coroutine that is no task counts as part of the one that resumed it.
---@return integer
function threads.current()
  local current = 1
  for number, thread in ipairs(threads.all()) do
    if thread == coroutine.running() then return number end
    if coroutine.status(thread) == "normal" then current = number end
  end
  return current
end

---@param thread thread
---@return StackFrame?
function threads.top_frame(thread)
  local frames = {}
  add_frames(frames, thread, 1)
  return frames[1]
end

---@param number integer
---@return StackFrame[]
function threads.frames(number)
  local frames = {}
  local thread = threads.all()[number]
  local running = coroutine.running()
  if number == threads.current() and thread ~= running then add_frames(frames, running, stack.MAX_LEVEL) end
  if thread then add_frames(frames, thread, stack.MAX_LEVEL) end
  return frames
end

return threads

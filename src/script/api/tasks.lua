-- Tasks: functions that wait, on game time. Each is a timer with a coroutine.

local check = require "script.support.check"
local frames = require "script.support.frames"
local guard = require "script.support.guard"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local timers = require "script.api.timers"

local carom = {}

local MAX_NESTED = 100

-- The task of each coroutine that is one.
---@type table<thread, State>
local tasks = setmetatable({}, { __mode = "kv" })
local nested = 0

-- Runs a task up to its next wait, or from its top if it has no coroutine.
---@param state State
local function advance(state)
  local arguments = not state.thread and state.arguments or { n = 0 }
  if not state.thread then
    state.thread = coroutine.create(function(...) return state.callback(...) end)
    tasks[state.thread] = state
  end
  local thread = state.thread
  local outer = coroutine.running() == guard.thread and 0 or nested
  if outer >= MAX_NESTED or native.is_stack_deep() then
    state.is_over = true
    check.fail("carom.run", "stack overflow; does a task start itself before it waits?")
  end
  state.remaining = 0
  state.is_exact = false
  state.awaited = nil
  local lateness = timers.lateness
  nested = outer + 1
  local ok, problem = frames.resume(thread, unpack(arguments, 1, arguments.n))
  nested = outer
  native.hide_presses(false)
  state.lateness = lateness
  timers.lateness = ok and lateness or 0
  state.is_over = state.is_over or coroutine.status(thread) == "dead"
  if not ok then guard.raise_from(thread, problem) end
end

---Runs `fn(...)` at once, as a task, up to its first `carom.wait`. Tasks go on with the timers, before `update`.
---@param fn function
---@param ... any
---@return Timer
function carom.run(fn, ...)
  local state = { callback = check.callable("carom.run", 1, fn), arguments = table.pack(...), advance = advance }
  local timer = timers.start(state)
  advance(state)
  return timer
end

-- A press that has started the task, or has ended one of its waits, does not end another.
---@param state State
---@param condition fun(): any
local function wait_until(state, condition)
  -- A reload finds it there.
  state.condition = condition
  native.hide_presses(not state.may_see_presses)
  local result = state.condition()
  native.hide_presses(false)
  while not result do
    coroutine.yield()
    result = state.condition()
  end
  state.condition = nil
  state.may_see_presses = false
end

---Makes a task wait: for the next frame, for some seconds, until a timer is over, or until a function returns true.
---One key press ends only one of a task's waits.
---@param what number|Timer|(fun(): any)|nil
function carom.wait(what)
  local name = "carom.wait"
  local state = tasks[coroutine.running()]
  if not state then check.fail(name, "only a task can wait; start one with carom.run") end
  ---@diagnostic disable-next-line: deprecated
  if not coroutine.isyieldable() then check.fail(name, "a task cannot wait inside a call such as table.sort") end
  local awaited = objects.states[what]
  if what == nil or type(what) == "number" then
    timers.set_delay(state, check.size(name, 1, what or 0))
    coroutine.yield()
  elseif awaited and awaited.kind == state.kind then
    if awaited == state then check.fail(name, "a task cannot wait for itself") end
    if awaited.is_over then return end
    state.awaited = what
    coroutine.yield()
  elseif type(what) == "function" then
    wait_until(state, what)
  else
    check.wrong(name, 1, "seconds, a timer or a function", what)
  end
end

return { globals = { carom = carom } }

-- Timers and tweens, on game time.

local check = require "script.support.check"
local dialect = require "script.vm.dialect"
local guard = require "script.support.guard"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"

local states = objects.states

local carom = {}

-- Sixty steps of 1/60 do not quite add up to a second.
local SLACK = 1e-7
local MAX_LEVEL = require("script.vm.stack").MAX_LEVEL
local MAX_CALLS_A_FRAME = 1000

local timers = { globals = { carom = carom } }

---A timer, a tween or a task.
---@class Timer
local Timer = {}
local kind = objects.kind("timer", Timer, false, {
  identity = "declared",
  callback = "declared",
  is_over = "declared",
  subject = "value",
  ease = "value",
  moves = "value",
  ignores_freeze = "declared",
  thread = "value",
  arguments = "values",
  awaited = "value",
})

---Stops it for good.
function Timer:cancel()
  objects.self("timer:cancel", self, kind).is_over = true
end

---Whether it has ended, or was cancelled.
---@return boolean
function Timer:is_over()
  return objects.self("timer:is_over", self, kind).is_over == true
end

---Makes it run on under `carom.freeze`, as a pause menu's own fades must. Returns the timer.
---@return Timer
function Timer:ignore_freeze()
  objects.self("timer:ignore_freeze", self, kind).ignores_freeze = true
  return self
end

-- A task's state has `advance`, which runs it up to its next wait.
---@param state State
---@return Timer
local function start(state)
  local run, timer = runs.current, objects.new(kind, state)
  run.timers[#run.timers + 1] = timer
  if run.is_starting and not state.subject then
    local family = state.advance and "task"
      or string.format("%s %.17g", state.period and "every" or "after", state.remaining)
    run.timer_counts[family] = (run.timer_counts[family] or 0) + 1
    state.identity = family .. " #" .. run.timer_counts[family]
    run.declared_timers[state.identity] = timer
  end
  return timer
end

---Calls the function once, after that much game time. Timers run before `update`.
---@param seconds number
---@param fn function
---@return Timer
function carom.after(seconds, fn)
  return start { remaining = check.size("carom.after", 1, seconds), callback = check.callable("carom.after", 2, fn) }
end

---Calls the function again and again. If it returns a number, that is the wait until its next call.
---@param seconds number
---@param fn function
---@return Timer
function carom.every(seconds, fn)
  check.size("carom.every", 1, seconds)
  return start { remaining = seconds, period = seconds, callback = check.callable("carom.every", 2, fn) }
end

---Moves the table's fields to the goals over that time, and then calls `done`.
---@param subject table
---@param goals table<any, number>
---@param seconds number
---@param ease string|(fun(t: number): number)|nil One of `math.ease`'s names. The default is `"linear"`.
---@param done function?
---@return Timer
function carom.tween(subject, goals, seconds, ease, done)
  local name, moves = "carom.tween", {}
  check.type(name, 1, subject, "table")
  for i, key in ipairs(ordered.keys(check.type(name, 2, goals, "table"))) do
    local from = check.number(name, "the field " .. check.shown(key) .. " of argument 1", subject[key])
    moves[i] = { key = key, from = from, to = check.number(name, "the goal " .. check.shown(key), goals[key]) }
  end
  return start {
    subject = subject,
    moves = moves,
    seconds = check.size(name, 3, seconds),
    remaining = seconds,
    ease = type(ease) == "function" and ease or check.choice(name, 4, ease == nil and "linear" or ease, native.Ease),
    callback = check.optional(check.callable, name, 5, done),
  }
end

---While on, timers, tweens, tasks and particles stand still, as for a pause menu.
---@param on boolean
function carom.freeze(on)
  native.freeze(check.type("carom.freeze", 1, on, "boolean"))
end

---Ends every timer, tween and task.
function carom.cancel_all()
  for _, timer in ipairs(runs.current.timers) do
    states[timer].is_over = true
  end
end

---@param state State
local function move_fields(state)
  local share, ease = 1, state.ease
  if state.remaining > SLACK then
    share = 1 - state.remaining / state.seconds
    share = type(ease) == "number" and native.ease(ease, share)
      or check.number("carom.tween", "the result of its ease", ease(share))
  end
  for _, move in ipairs(state.moves) do
    state.subject[move.key] = native.lerp(move.from, move.to, share)
  end
end

-- A timer whose function fails stays due, so it is called again once the game goes on. No reload can mend the code of a
-- function that was made during play, so one that has failed twice in its own lines is passed over.
---@param state State
---@return any
local function call(state)
  local is_hopeless = (state.attempts or 0) >= 2 and rawequal(guard.culprit, state.callback)
  local result
  if state.callback and not is_hopeless then
    state.attempts = (state.attempts or 0) + 1
    result = state.callback()
  end
  state.attempts = 0
  return result
end

---@param state State
local function repeat_due(state)
  for _ = 1, MAX_CALLS_A_FRAME do
    local wait = call(state)
    wait = type(wait) == "number" and check.size("carom.every", "the period that was returned", wait) or state.period
    state.remaining = state.remaining + wait
    if state.is_over or state.remaining > SLACK then return end
    if wait == 0 then break end
  end
  state.remaining = 0
end

---@param list userdata[]
---@return integer count
local function drop_finished(list)
  local kept = 0
  for i = 1, #list do
    local timer = list[i]
    list[i] = nil
    if not states[timer].is_over then
      list[kept + 1] = timer
      kept = kept + 1
    end
  end
  return kept
end

---@param state State
---@return boolean
local function is_running(state)
  return not state.is_over and (state.ignores_freeze or not native.is_frozen())
end

-- A task that has failed starts again once a reload has come, as a timer's function is called again.
---@param state State
---@param dt number
local function step_task(state, dt)
  if state.has_failed then
    state.attempts = (state.attempts or 0) + 1
    state.is_over = not state.is_mended or state.attempts >= 2 and rawequal(guard.culprit, state.callback)
    state.is_mended = nil
    state.thread = nil
    if not state.is_over then state.advance(state) end
  elseif not state.awaited then
    state.remaining = state.remaining - dt
    if state.remaining <= SLACK then state.advance(state) end
  end
end

---@param state State
---@param dt number
local function step_timer(state, dt)
  if (state.attempts or 0) == 0 then state.remaining = state.remaining - dt end
  if state.subject then move_fields(state) end
  if state.remaining <= SLACK and state.period then
    repeat_due(state)
  elseif state.remaining <= SLACK then
    call(state)
    state.is_over = true
  end
end

---@param dt number
function timers.step(dt)
  local list, has_waiters = runs.current.timers, false
  local count = drop_finished(list)
  for i = 1, count do
    local state = states[list[i]]
    local step = state.advance and step_task or step_timer
    has_waiters = has_waiters or state.awaited ~= nil
    if is_running(state) then step(state, dt) end
  end
  -- A task goes on in the frame in which its timer ends. The latest come first: tasks wait for those they started.
  for i = has_waiters and count or 0, 1, -1 do
    local state = states[list[i]]
    if state.awaited and states[state.awaited].is_over and is_running(state) then state.advance(state) end
  end
end

-- Whether a task is in the middle of a function that a reload is about to change.
---@param live Run
---@param changed table<string, boolean>
---@param pairing Pairing
---@return boolean
function timers.has_task_on_old_code(live, changed, pairing)
  for _, timer in ipairs(live.timers) do
    local state = states[timer]
    for level = 0, state.thread and not (state.is_over or state.has_failed) and MAX_LEVEL or -1 do
      local frame = debug.getinfo(state.thread, level, "Sf")
      if not frame then break end
      local is_edited, new = changed[string.sub(frame.source, 2)], pairing.new_of[frame.func]
      if is_edited and not (new and dialect.code_of(new) == dialect.code_of(frame.func)) then return true end
    end
  end
  return false
end

-- On a reload: matched timers keep their countdown, other old ones stop, and other new ones start.
---@param live Run
---@param fresh Run
---@param pairing Pairing
function timers.take_over(live, fresh, pairing)
  for _, timer in next, live.declared_timers do
    if not pairing.new_of[timer] then states[timer].is_over = true end
  end
  drop_finished(live.timers)
  for _, timer in ipairs(live.timers) do
    states[timer].is_mended = states[timer].has_failed
  end
  for _, timer in ipairs(fresh.timers) do
    local state, old = states[timer], pairing.old_of[timer]
    if state.subject then
      state.is_over = true
    elseif not old then
      live.timers[#live.timers + 1] = timer
    else
      local kept, was_cancelled = states[old], pairing.old.copies[old].is_over
      kept.callback = state.callback
      kept.arguments = state.arguments
      local ignored_freeze = pairing.old.copies[old].ignores_freeze
      if state.ignores_freeze ~= ignored_freeze then kept.ignores_freeze = state.ignores_freeze end
      kept.is_over = state.is_over or kept.is_over and not was_cancelled
      if was_cancelled and not kept.is_over then live.timers[#live.timers + 1] = old end
    end
  end
  live.timer_counts = fresh.timer_counts
end

timers.start = start

return timers

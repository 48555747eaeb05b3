-- Timers and tweens, on game time, and the scheduler that also runs tasks.
--
-- Each run has one list of timers, in the order in which they were made. Before `update`, `timers.step` counts each
-- down and runs those that are due. A timer that ends between two frames passes its lateness on, so that chains do not
-- drift.

local check = require "script.support.check"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"

local states = objects.states

local carom = {}

-- Sixty steps of 1/60 do not quite add up to a second.
local SLACK = 1e-7
local MAX_CALLS_A_FRAME = 1000

local timers = {
  globals = { carom = carom },
  -- A timer ends between two frames, and is run in the second. This is how long ago the one that is being run ended. It
  -- counts toward whatever that one starts, so that a chain of timers keeps time.
  lateness = 0,
}

-- For each table that has been tweened, the move that last took each of its fields.
---@type table<table, table<any, table>>
local field_owners = setmetatable({}, { __mode = "k" })

---A timer, a tween or a task.
---@class Timer
local Timer = {}
local kind = objects.kind("timer", Timer, false, {
  family = "declared",
  callback = "declared",
  is_over = "declared",
  subject = "value",
  ease = "value",
  moves = "value",
  ignores_freeze = "declared",
  thread = "value",
  arguments = "values",
  awaited = "value",
  condition = "value",
})

-- A task's arguments tell it from others that run the same function.
function kind.contents(state)
  local copy = { argument_count = state.arguments and state.arguments.n }
  for index = 1, copy.argument_count or 0 do
    copy["argument " .. index] = state.arguments[index]
  end
  return copy
end

---Stops it for good.
function Timer:cancel()
  local state = objects.self("timer:cancel", self, kind)
  if not state.is_over then state.lateness = timers.lateness end
  state.is_over = true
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

-- Makes a timer or a task due that many seconds after the exact time of whatever is being run. 0 is the next frame.
---@param state State
---@param seconds number
function timers.set_delay(state, seconds)
  state.is_exact = seconds > 0
  state.remaining = state.is_exact and seconds - timers.lateness or 0
end

-- A task's state has `advance`, which runs it up to its next wait.
---@param state State
---@return Timer
local function start(state)
  local run = runs.current
  local timer = objects.new(kind, state)
  run.timers[#run.timers + 1] = timer
  if run.is_starting and not state.subject then
    state.family = state.advance and "task"
      or string.format("%s %.17g", state.period and "every" or "after", state.remaining)
    table.insert(run.declared_timers, timer)
  end
  if state.remaining then timers.set_delay(state, state.remaining) end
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

---Moves the table's fields to the goals over that time, and then calls `done`. It takes those fields over from any
---older tween, which goes on without them.
---@param subject table
---@param goals table<any, number>
---@param seconds number
---@param ease string|(fun(t: number): number)|nil One of `math.ease`'s names. The default is `"linear"`.
---@param done function?
---@return Timer
function carom.tween(subject, goals, seconds, ease, done)
  local name = "carom.tween"
  local moves = {}
  check.type(name, 1, subject, "table")
  for i, key in ipairs(ordered.keys(check.type(name, 2, goals, "table"))) do
    local from = check.number(name, "the field " .. check.shown(key) .. " of argument 1", subject[key])
    moves[i] = { key = key, from = from, to = check.number(name, "the goal " .. check.shown(key), goals[key]) }
  end
  local timer = start {
    subject = subject,
    moves = moves,
    seconds = check.size(name, 3, seconds),
    remaining = seconds,
    ease = type(ease) == "function" and ease or check.choice(name, 4, ease == nil and "linear" or ease, native.Ease),
    callback = check.optional(check.callable, name, 5, done),
  }
  local owners = field_owners[subject] or setmetatable({}, { __mode = "kv" })
  field_owners[subject] = owners
  for _, move in ipairs(moves) do
    if owners[move.key] then owners[move.key].is_taken_over = true end
    owners[move.key] = move
  end
  return timer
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
  local share = 1
  local ease = state.ease
  if state.remaining > SLACK then
    share = 1 - state.remaining / state.seconds
    share = type(ease) == "number" and native.ease(ease, share)
      or check.number("carom.tween", "the result of its ease", ease(share))
  end
  for _, move in ipairs(state.moves) do
    if not move.is_taken_over then state.subject[move.key] = native.lerp(move.from, move.to, share) end
  end
end

---@param state State
---@return any
local function call(state)
  timers.lateness = state.is_exact and math.max(0, -state.remaining) or 0
  state.lateness = timers.lateness
  local result = state.callback and state.callback()
  timers.lateness = 0
  return result
end

---@param state State
local function repeat_due(state)
  for _ = 1, MAX_CALLS_A_FRAME do
    local wait = call(state)
    wait = type(wait) == "number" and check.size("carom.every", "the period that was returned", wait) or state.period
    state.remaining = state.remaining + wait
    state.is_exact = wait > 0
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

-- Runs a task that has waited, until it waits for a time that is still to come.
---@param state State
---@param lateness number
---@param may_see_presses boolean Whether its next wait for a condition may end by a press in this frame.
local function resume_task(state, lateness, may_see_presses)
  for _ = 1, MAX_CALLS_A_FRAME do
    timers.lateness = lateness
    state.may_see_presses = may_see_presses
    state.advance(state)
    timers.lateness = 0
    if not (state.is_exact and state.remaining <= SLACK and is_running(state)) then return end
    lateness = math.max(0, -state.remaining)
    may_see_presses = state.may_see_presses
  end
  state.remaining = 0
end

---@param state State
---@param dt number
local function step_task(state, dt)
  if state.awaited then return end
  state.remaining = state.remaining - dt
  if state.remaining <= SLACK then resume_task(state, state.is_exact and math.max(0, -state.remaining) or 0, true) end
end

---@param state State
---@param dt number
local function step_timer(state, dt)
  state.remaining = state.remaining - dt
  if state.subject then move_fields(state) end
  if state.remaining <= SLACK and state.period then
    repeat_due(state)
  elseif state.remaining <= SLACK then
    call(state)
    state.is_over = true
  end
end

-- Runs the timers from a position on that were made in this frame, and are so short that they are over already.
---@param list userdata[]
---@param first integer
---@return integer first Of those that are made later.
local function catch_up(list, first)
  local count = #list
  for i = first, count do
    local state = states[list[i]]
    if state.is_exact and state.remaining <= SLACK and is_running(state) then
      local step = state.advance and step_task or step_timer
      step(state, 0)
    end
  end
  return count + 1
end

-- A task goes on in the frame in which its timer ends. The latest come first: tasks wait for those they started.
---@param list userdata[]
local function resume_waiters(list)
  for i = #list, 1, -1 do
    local state = states[list[i]]
    local awaited = states[state.awaited]
    if awaited and awaited.is_over and is_running(state) then
      resume_task(state, awaited.lateness or 0, not awaited.advance)
    end
  end
end

---@param dt number
function timers.step(dt)
  local list = runs.current.timers
  local has_waiters = false
  local count = drop_finished(list)
  timers.lateness = 0
  for i = 1, count do
    local state = states[list[i]]
    local step = state.advance and step_task or step_timer
    if is_running(state) then step(state, dt) end
    has_waiters = has_waiters or state.awaited ~= nil
  end
  local first_new = count + 1
  for _ = 1, MAX_CALLS_A_FRAME do
    if has_waiters then resume_waiters(list) end
    if list[first_new] == nil then return end
    first_new = catch_up(list, first_new)
    has_waiters = true
  end
  -- What cannot be caught up with is not owed to later frames.
  for i = first_new, #list do
    states[list[i]].remaining = math.max(0, states[list[i]].remaining)
  end
end

-- On a reload: matched timers keep their countdown, other old ones stop, and other new ones start.
---@param live Run
---@param fresh Run
---@param pairing Pairing
function timers.take_over(live, fresh, pairing)
  for _, timer in ipairs(live.declared_timers) do
    if not pairing.new_of[timer] then states[timer].is_over = true end
  end
  drop_finished(live.timers)
  for _, timer in ipairs(fresh.timers) do
    local state = states[timer]
    local old = pairing.old_of[timer]
    if state.subject then
      state.is_over = true
    elseif not old then
      live.timers[#live.timers + 1] = timer
    else
      local kept = states[old]
      local was_cancelled = pairing.old.copies[old].is_over
      kept.callback = state.callback
      kept.arguments = state.arguments
      local ignored_freeze = pairing.old.copies[old].ignores_freeze
      if state.ignores_freeze ~= ignored_freeze then kept.ignores_freeze = state.ignores_freeze end
      kept.is_over = state.is_over or kept.is_over and not was_cancelled
      if was_cancelled and not kept.is_over then live.timers[#live.timers + 1] = old end
    end
  end
end

timers.start = start

return timers

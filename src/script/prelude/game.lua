-- The life of a game: its start, and each frame.

local core = require "script.prelude.core"
local guard = require "script.prelude.guard"
local modules = require "script.prelude.modules"
local objects = require "script.prelude.objects"
local sandbox = require "script.prelude.sandbox"
local session = require "script.prelude.session"
local snapshot = require "script.reload.snapshot"
local timers = require "script.api.timers"

local host, clock = core.host, core.clock

local game = {}

---@return Fault?
function game.start()
  local run = sandbox.new_run()
  session.enter(run)
  local fault = guard.run(modules.run_main)
  if fault or core.is_stopped(host) == 1 then return fault end
  run.is_starting = false
  core.end_first_run(host)
  if core.is_reloadable then
    local too_large
    too_large, run.base = guard.run(snapshot.take, run)
    if too_large then collectgarbage() end
  end
  return (guard.run(guard.call, "init"))
end

---@return boolean
function game.has_frames()
  return rawget(session.run.env, "update") ~= nil or rawget(session.run.env, "draw") ~= nil
end

---@return number update_seconds
---@return number draw_seconds
local function play_frame()
  local start, dt = clock(core.host), core.dt(host)
  timers.step(dt)
  guard.call("update", dt)
  local updated = clock(core.host)
  core.begin_draw(host)
  guard.call "draw"
  return updated - start, clock(core.host) - updated
end

local pause = 200

-- A large heap may not double between collections, since LuaJIT does not collect when it meets the memory limit.
local function pace_collector()
  local share = collectgarbage "count" * 1024 / core.max_memory
  local wanted = share < 1 / 4 and 200 or 125
  if wanted ~= pause then collectgarbage("setpause", wanted) end
  pause = wanted
end

---@return Fault?, number? update_seconds, number? draw_seconds
function game.frame()
  local fault, update, draw = guard.run(play_frame)
  objects.free_dead()
  pace_collector()
  return fault, update or 0, draw or 0
end

-- A game with no `draw` keeps the picture that its `update` made.
---@return Fault?
function game.redraw()
  if rawget(session.run.env, "draw") == nil then return nil end
  core.begin_redraw(host)
  core.begin_draw(host)
  return (guard.run(guard.call, "draw"))
end

return game

-- The life of a game: its start, and each frame.

local globals = require "script.api.globals"
local guard = require "script.support.guard"
local modules = require "script.stdlib.modules"
local native = require "script.vm.native"
local notices = require "script.reload.notices"
local objects = require "script.support.objects"
local pause_menu = require "script.api.pause_menu"
local runs = require "script.support.runs"
local pickable = require "script.support.pickable"
local snapshot = require "script.reload.snapshot"
local timers = require "script.api.timers"
local ui = require "script.api.ui"

local clock = native.clock

local game = {}

---@return Fault?
function game.start()
  local run = globals.new_run()
  runs.enter(run)
  local fault = guard.run(modules.run_main)
  if fault or native.is_stopped() then return fault end
  run.is_starting = false
  native.end_first_run()
  if native.is_reloadable then
    local too_large
    too_large, run.base = guard.run(snapshot.take, run)
    if too_large then collectgarbage() end
    run.watch_definitions = run.base and snapshot.watch
  end
  return (guard.run(function()
    pause_menu.apply_settings()
    guard.call "init"
  end))
end

-- A game under the pause menu is still drawn, but sees no presses.
---@param is_paused boolean
local function draw(is_paused)
  native.begin_draw()
  native.hide_presses(is_paused)
  guard.call "draw"
  native.hide_presses(false)
  pause_menu.draw()
  ui.end_frame()
  native.flush()
end

---@return number update_seconds
---@return number draw_seconds
local function play_frame()
  local start = clock()
  local dt = native.dt()
  local is_paused = pause_menu.begin_frame()
  native.set_paused(is_paused)
  ui.begin_frame()
  if not is_paused then
    timers.step(dt)
    guard.call("update", dt)
  end
  local updated = clock()
  draw(is_paused)
  return updated - start, clock() - updated
end

local pause = 200

-- A large heap may not double between collections, since LuaJIT does not collect when it meets the memory limit.
local function pace_collector()
  local share = collectgarbage "count" * 1024 / native.max_memory
  local wanted = share < 1 / 4 and 200 or 125
  if wanted ~= pause then collectgarbage("setpause", wanted) end
  pause = wanted
end

---@return Fault?, number? update_seconds, number? draw_seconds
function game.frame()
  pickable.begin_frame(native.is_debug_drawing())
  local fault, update_seconds, draw_seconds = guard.run(play_frame)
  timers.lateness = 0
  notices.step()
  objects.free_dead()
  pace_collector()
  return fault, update_seconds or 0, draw_seconds or 0
end

-- A game with no `draw` keeps the picture that its `update` made.
---@return Fault?
function game.redraw()
  if rawget(runs.current.env, "draw") == nil then return nil end
  native.begin_redraw()
  return (guard.run(function()
    ui.begin_frame()
    draw(false)
  end))
end

local has_quit = false

---@return Fault?
function game.quit()
  if has_quit then return nil end
  has_quit = true
  for _, list in ipairs { runs.current.on_quit.declared, runs.current.on_quit.later } do
    for i = 1, #list do
      local fault = guard.run(function() list[i]() end)
      if fault then return fault end
    end
  end
end

return game

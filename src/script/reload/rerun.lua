-- A save: the top level runs again on fresh globals, out of the live game's reach, and only then is anything changed.

local core = require "script.prelude.core"
local game = require "script.prelude.game"
local guard = require "script.prelude.guard"
local likeness = require "script.reload.likeness"
local merge = require "script.reload.merge"
local modules = require "script.prelude.modules"
local objects = require "script.prelude.objects"
local pair = require "script.reload.pairing"
local sandbox = require "script.prelude.sandbox"
local session = require "script.prelude.session"
local snapshot = require "script.reload.snapshot"
local swap = require "script.reload.swap"
local timers = require "script.api.timers"

local host = core.host

-- A module that was first required during play may read globals that `init` made, so it is lent the live ones.
---@param live Run
---@param fresh Run
---@param lent table<any, boolean>
local function require_late_modules(live, fresh, lent)
  local metatable = debug.getmetatable(fresh.env)
  debug.setmetatable(fresh.env, {
    __index = function(_, name)
      local value = rawget(live.env, name)
      if
        value == nil or (live.base --[[@as Snapshot]]).copies[live.env][name] ~= nil
      then
        return nil
      end
      if value == value then lent[value] = true end
      return value
    end,
  })
  for _, module in ipairs(live.late_modules) do
    core.set_generator_state(host, -1, unpack(module.generator))
    modules.require(module.name)
  end
  debug.setmetatable(fresh.env, metatable)
end

-- Loads each changed asset again, to be swapped in once all has gone well.
---@param changed table<string, boolean>
---@return table<State, userdata>
local function load_changed_assets(changed)
  local assets, refreshed = {}, {}
  for _, state in next, objects.states do
    if state.kind.refreshed and state.id then assets[#assets + 1] = state end
  end
  for _, state in ipairs(assets) do
    refreshed[state] = state.kind.refreshed(state, changed)
  end
  return refreshed
end

---@param live Run
---@param fresh Run
---@param changed table<string, boolean>
---@param lent table<any, boolean>
---@return table<State, userdata>
local function run_again(live, fresh, changed, lent)
  local refreshed = load_changed_assets(changed)
  modules.run_main()
  if not game.has_frames() then error(core.main .. ":1: the file has neither update nor draw", 0) end
  require_late_modules(live, fresh, lent)
  return refreshed
end

---@param pairing Pairing
---@return boolean
local function has_init_changed(pairing)
  local function code(shot)
    local init = shot.copies[shot.root.env].init
    return shot.kinds[init] == "function" and likeness.code(init)
  end
  return code(pairing.old) ~= code(pairing.new)
end

---@param object_edits function[]
---@param states State[]
local function finish(object_edits, states)
  for _, edit in ipairs(object_edits) do
    edit()
  end
  for _, state in ipairs(states) do
    if state.kind.settle then state.kind.settle(state) end
  end
  guard.call "reloaded"
end

---@param changed table<string, boolean> The names of the files that were saved.
---@return Fault?, boolean? init_changed, Fault? later_fault
return function(changed)
  local live, fresh, lent = session.run, sandbox.new_run(), {}
  core.begin_rerun(host)
  session.enter(fresh)
  local fault, refreshed = guard.run(run_again, live, fresh, changed, lent)
  local shot = refreshed and snapshot.take(fresh, lent)
  session.enter(live)
  core.end_rerun(host, shot ~= nil)
  if not shot then
    return fault or { message = core.main .. ":1: the top level called os.exit", stack = {}, out_of_memory = false }
  end

  for state, asset in next, refreshed do
    if state.id then objects.adopt(state, objects.states[asset]) end
  end
  core.refresh_music()
  local pairing = pair(live.base --[[@as Snapshot]], shot)
  local init_changed = has_init_changed(pairing)
  timers.take_over(live, fresh, pairing)
  local joins, object_edits = merge(pairing)
  local states = swap.heap(pairing, joins, { pairing.old.root, live.timers, getmetatable "" })
  live.base = swap.snapshot(pairing)
  session.enter(live)
  jit.flush()
  return nil, init_changed, (guard.run(finish, object_edits, states))
end

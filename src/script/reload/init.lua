-- A reload. The top level runs again on fresh globals, out of the live game's reach, and the changes are planned. Both
-- are under the limits, and may fail. Only then is the game changed, by steps that cannot.

local globals = require "script.api.globals"
local guard = require "script.support.guard"
local dialect = require "script.vm.dialect"
local compare_files = require "script.reload.edits"
local merge = require "script.reload.merge"
local modules = require "script.stdlib.modules"
local native = require "script.vm.native"
local new_undo = require "script.reload.undo"
local notices = require "script.reload.notices"
local objects = require "script.support.objects"
local packages = require "script.stdlib.package"
local pair = require "script.reload.pairing"
local runs = require "script.support.runs"
local snapshot = require "script.reload.snapshot"
local swap = require "script.reload.swap"
local timers = require "script.api.timers"

local TOO_LARGE = "the top level makes too much data to reload; build it in init, or restart with F5"

-- What a reload could not change.
---@alias ReloadReport { init_changed: boolean }

-- One reload, filled in step by step.
---@class Reload
---@field live Run
---@field fresh Run
---@field changed table<string, boolean> The names of the files that were edited.
---@field undo Undo
---@field borrowed table<any, boolean> Values of the live game that the fresh run was given.
---@field assets table<State, userdata> For each asset whose file has changed, the new one.
---@field music userdata? The music that is playing, if its file has changed.
---@field edits Edits
---@field pairing Pairing
---@field merges Proposal[]
---@field swaps SwapPlan
---@field base Snapshot

-- A module that was first required during play may read globals that `init` made, so it is lent the live ones.
---@param reload Reload
local function require_late_modules(reload)
  local live = reload.live
  local fresh = reload.fresh
  local metatable = debug.getmetatable(fresh.env)
  local declared = assert(live.base).copies[live.env]
  debug.setmetatable(fresh.env, {
    __index = function(_, name)
      local value = rawget(live.env, name)
      if value == nil or declared[name] ~= nil then return nil end
      if value == value then reload.borrowed[value] = true end
      reload.undo:keep_all(value)
      return value
    end,
  })
  for _, module in ipairs(live.late_modules) do
    native.set_generator_state("require", native.NONE, module.generator)
    packages.require(module.name)
  end
  debug.setmetatable(fresh.env, metatable)
end

---@param state State
---@param changed table<string, boolean>
---@return boolean
local function has_changed(state, changed)
  for file in next, state.files or {} do
    if changed[file] then return true end
  end
  return false
end

---@param changed table<string, boolean>
---@return State[]
local function assets_of(changed)
  local assets = {}
  for _, state in next, objects.states do
    if state.id and has_changed(state, changed) then assets[#assets + 1] = state end
  end
  return assets
end

---@param reload Reload
---@param music_path string?
local function load_changed_assets(reload, music_path)
  -- Each reload leaves copies as garbage. To load those again too would double them with every save.
  local assets = assets_of(reload.changed)
  if #assets > 1 then
    assets = {} -- luacheck: ignore 311
    collectgarbage()
    assets = assets_of(reload.changed)
  end
  for _, state in ipairs(assets) do
    reload.assets[state] = state.kind.load_again(state)
  end
  if reload.changed[music_path] then
    reload.music = objects.new(objects.kinds.sound, objects.load_asset("audio.music", native.load_music, music_path))
  end
end

---@param reload Reload
---@param music_path string?
---@return boolean is_done
local function run_again(reload, music_path)
  load_changed_assets(reload, music_path)
  modules.run_main()
  if not runs.has_frames() then error(native.main .. ":1: the file has neither update nor draw", 0) end
  require_late_modules(reload)
  return true
end

-- All that the game holds is reached from these.
---@param reload Reload
---@return any[]
local function roots_of(reload)
  return { reload.live.base.root, reload.live.timers, debug.getmetatable "" }
end

---@param reload Reload
local function plan(reload)
  local base = assert(reload.live.base)
  reload.edits = compare_files(reload.live, reload.fresh, reload.changed)
  local pairing = pair(base, snapshot.take(reload.fresh, reload.borrowed), reload.edits.renames)
  reload.pairing = pairing
  reload.merges = merge.plan(pairing)
  local roots = roots_of(reload)
  roots[#roots + 1] = reload.fresh.timers
  reload.swaps = swap.plan(pairing, reload.edits, roots)
  for shared in next, runs.shared do
    reload.swaps.holders[shared] = true
  end
  reload.base = swap.snapshot(pairing)
end

---@param message string
---@return Fault
local function new_fault(message)
  return { message = native.main .. ":1: " .. message, stack = {}, kind = native.FaultKind.script }
end

---@param reload Reload
---@return Fault?
local function prepare(reload)
  if not reload.live.base then return new_fault(TOO_LARGE) end
  local music_path = native.music_path()
  native.begin_reload()
  notices.begin_reload()
  reload.fresh.earlier_sources = reload.live.sources
  runs.enter(reload.fresh)
  local fault, is_done = guard.run(run_again, reload, music_path)
  if is_done then
    fault = guard.run(plan, reload)
    local is_too_large = fault and fault.kind == native.FaultKind.out_of_memory
    if fault and (is_too_large or native.is_stopped()) then
      fault = new_fault(TOO_LARGE .. (is_too_large and " (--max-memory)" or " (--max-seconds)"))
    end
  end
  runs.enter(reload.live)
  native.end_reload_run()
  return fault or not is_done and new_fault "the top level called os.exit" or nil
end

---@param reload Reload
---@return Merged
local function commit(reload)
  local pairing = reload.pairing
  if reload.music then native.swap_music("audio.music", objects.states[reload.music].id) end
  native.commit_reload()
  for state, asset in next, reload.assets do
    if state.id then objects.adopt(state, objects.states[asset]) end
  end
  timers.take_over(reload.live, reload.fresh, pairing)
  local merged = merge.apply(pairing, reload.merges)
  swap.apply(reload.swaps, merged)
  swap.index_cells(reload.base, pairing.new)
  reload.live.base = reload.base
  reload.live.sources = reload.fresh.sources
  runs.enter(reload.live)
  dialect.forget_traces()

  local old_code = notices.find_old_code(reload.edits, roots_of(reload))
  reload.edits:keep_versions(old_code)
  notices.end_reload(reload.edits, reload.swaps, old_code)
  return merged
end

-- Lets each object catch up. One that fails, as a world does on an item that is no longer a shape, holds up no other.
---@param merged Merged
---@param states State[]
local function finish(merged, states)
  local first_problem
  local function attempt(...)
    local ok, problem = pcall(...)
    first_problem = first_problem or not ok and problem or nil
  end
  for _, edit in ipairs(merged.object_edits) do
    attempt(edit)
  end
  for _, state in ipairs(states) do
    if state.kind.settle then attempt(state.kind.settle, state, merged.tables) end
  end
  if first_problem then error(first_problem, 0) end
  guard.call "reloaded"
end

---@param version Snapshot
---@return function?
local function init_of(version)
  local init = version.copies[version.root.env].init
  return version.kinds[init] == "function" and init or nil
end

-- An edit of a function within `init` does not count, since that reaches the closures that `init` has made.
---@param reload Reload
---@return boolean
local function has_init_changed(reload)
  local old = init_of(reload.pairing.old)
  local new = init_of(reload.pairing.new)
  if not (old and new) then return old ~= new end
  local change = reload.edits.changes[dialect.prototype_id(old)]
  if change and change.new_code and dialect.prototype_id(change.new_code) == dialect.prototype_id(new) then
    return change.is_edited == true
  end
  return dialect.code_of(old) ~= dialect.code_of(new)
end

---@param changed table<string, boolean>
---@return Fault?, ReloadReport?, Fault? later_fault
local function attempt_reload(changed)
  ---@type any
  local reload = { live = runs.current, fresh = globals.new_run(), changed = changed, borrowed = {}, assets = {} }
  reload.undo = new_undo()
  local last_number = dialect.object_numbers[0]
  local fault = prepare(reload)
  if fault then
    reload.undo:restore()
    notices.cancel_reload()
    -- A refused reload is not in the timeline, and so must not change what `tostring` gives later.
    dialect.object_numbers[0] = last_number
    return fault
  end
  local report = { init_changed = has_init_changed(reload) }
  return nil, report, (guard.run(finish, commit(reload), reload.swaps.states))
end

---@param changed table<string, boolean> The names of the files that were edited.
---@return Fault?, ReloadReport?, Fault? later_fault
return function(changed)
  local fault, report, later_fault = attempt_reload(changed)
  -- What the reload made is garbage now, and must not count against the next frame.
  if collectgarbage "count" * 1024 > native.max_memory / 4 then
    guard.thread = nil
    collectgarbage()
  end
  return fault, report, later_fault
end

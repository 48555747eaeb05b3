-- The ways into a VM. Each returns a fault or nil, and then its results.

-- Shapes come in many table layouts, and each takes traces of its own. With the defaults the cache keeps flushing.
jit.opt.start("maxtrace=16000", "maxmcode=65536", "maxside=400", "maxsnap=2000", "maxrecord=12000", "maxirconst=2000")
-- Each tail call in a trace counts against this, and the argument checks make many.
jit.opt.start "loopunroll=60"

local game = require "script.prelude.game"
local guard = require "script.prelude.guard"
local session = require "script.prelude.session"

local entries = { start = game.start, frame = game.frame, redraw = game.redraw }

---@return nil, boolean
function entries.has_frames()
  return nil, game.has_frames()
end

---@return nil, number
function entries.state_digest()
  return nil, require "script.prelude.digest"()
end

---@param changed table<string, boolean>
---@return Fault?, boolean? init_changed, Fault? later_fault
function entries.reload(changed)
  return require "script.reload.rerun"(changed)
end

---@param code string
---@param argument string
---@return Fault?, string?
function entries.eval(code, argument)
  local fault, results = guard.run(require "script.prelude.eval", code, argument)
  return fault, results or ""
end

---@param action string
---@return nil, string?
function entries.first_bound(action)
  return nil, string.match(session.run.bindings[string.lower(action)] or "", "[^\n]+")
end

return entries

-- The functions that `Instance` calls. Each returns a fault or nil, and then its results.

-- First, since it completes the standard library.
local dialect = require "script.vm.dialect"

local game = require "script.entry.game"
local guard = require "script.support.guard"
local runs = require "script.support.runs"

local entries = { start = game.start, frame = game.frame, redraw = game.redraw, quit = game.quit }

---@return nil, boolean
function entries.has_frames()
  return nil, runs.has_frames()
end

---@return nil, number
function entries.state_hash()
  return nil, require("script.inspect.state_hash").hash()
end

---@return nil, string[]
function entries.state_listing()
  return nil, require("script.inspect.state_hash").listing()
end

---@param changed table<string, boolean>
---@return Fault?, ReloadReport?, Fault? later_fault
function entries.reload(changed)
  return require "script.reload.init"(changed)
end

---@param code string
---@param argument string
---@return Fault?, string?
function entries.eval(code, argument)
  local fault, results = guard.run(require("script.inspect.eval").run, code, argument)
  return fault, results or ""
end

-- Calls a function of one of the tools' modules.
---@param module string
---@param name string
---@param ... any
---@return Fault?, any ...
function entries.call_tool(module, name, ...)
  return guard.run(require(module)[name], ...)
end

---@param line string
---@return Fault?, string?
function entries.run_line(line)
  local fault, text = guard.run(require("script.inspect.eval").run_line, line)
  return fault, text or ""
end

entries.set_compiling = dialect.set_compiling

---@return Fault?
function entries.collect_garbage()
  -- A trusted script's finalizers may fail, or never end.
  return (guard.run(function() collectgarbage() end))
end

---@param action string
---@return nil, string?
function entries.first_bound(action)
  return nil, string.match(runs.current.bindings[string.lower(action)] or "", "[^\n]+")
end

return entries

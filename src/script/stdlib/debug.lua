-- `debug.getinfo` as LuaJIT has it. Carom's own Lua shows as C does there, and a file's top level as a main chunk.

local check = require "script.support.check"
local modules = require "script.stdlib.modules"
local native = require "script.vm.native"
local runs = require "script.support.runs"

local MAX_LEVEL = require("script.vm.stack").MAX_LEVEL

local script_debug = {}

local AS_C =
  { what = "C", source = "=[C]", short_src = "[C]", linedefined = -1, lastlinedefined = -1, currentline = -1 }
local AS_MAIN = { what = "main", linedefined = 0 }

-- The real level of a frame, counted from the caller of this function. A run of Carom's own frames is one call to the
-- script, and the outermost of them stands for it.
---@param thread thread
---@param wanted integer
---@return integer?
local function real_level(thread, wanted)
  local own_frames = thread == coroutine.running() and 1 or 0
  local level = -1
  for real = own_frames, MAX_LEVEL + wanted do
    local frame = debug.getinfo(thread, real, "f")
    if not frame then return nil end
    local caller = debug.getinfo(thread, real + 1, "f")
    local is_called_by_carom = caller and string.find(debug.getinfo(caller.func, "S").source, "^=%[carom")
    local is_inner = is_called_by_carom and not runs.is_script(frame.func)
    if not is_inner then level = level + 1 end
    if level == wanted then return real - own_frames end
  end
end

---@param thread any
---@param which any
---@param what any
---@return debuginfo?
function script_debug.getinfo(thread, which, what)
  if type(thread) ~= "thread" then
    thread, which, what = coroutine.running(), thread, which
  end
  what = string.gsub(check.type("debug.getinfo", 2, what or "flnSu", "string"), "[^flnSuL]", "")
  if type(which) ~= "function" then
    which = real_level(thread, check.whole("debug.getinfo", 1, which, 0, 1e6))
    if not which then return nil end
  end
  local frame = debug.getinfo(thread, which, what .. "f")
  local fn = frame.func
  local is_script = runs.is_script(fn)
  for field, value in next, not is_script and AS_C or modules.top_levels[fn] and AS_MAIN or {} do
    if frame[field] ~= nil then frame[field] = value end
  end
  if not is_script then frame.activelines = nil end
  -- One of Carom's own functions would be a way out of the sandbox.
  if not string.find(what, "f", 1, true) or not (is_script or native.trusted) then frame.func = nil end
  return frame
end

return script_debug

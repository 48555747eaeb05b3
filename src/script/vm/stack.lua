-- Finds the script's line on the stack, and raises errors there.

local native = require "script.registered"

local MAX_LEVEL = 4 * native.max_depth + 100
local format = string.format

local stack = {
  MAX_LEVEL = MAX_LEVEL,
  -- The error that was last raised for a native call that ran out of memory.
  ---@type string?
  memory_error = nil,
}

---@param frame debuginfo
---@return boolean
function stack.is_script_frame(frame)
  return frame.currentline > 0 and string.sub(frame.source, 1, 7) ~= "=[carom"
end

-- `file:line: ` of the script code that is running.
---@return string
function stack.where()
  for level = 2, MAX_LEVEL do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if stack.is_script_frame(frame) then return format("%s:%d: ", frame.short_src, frame.currentline) end
  end
  return ""
end

---@param name string
---@param message string
function stack.fail(name, message)
  error(format("%s%s: %s", stack.where(), name, message), 0)
end

-- As `fail`, with the message of the native call that has just failed.
---@param name string
---@param message string
function stack.fail_native(name, message)
  local problem = format("%s%s: %s", stack.where(), name, message)
  stack.memory_error = native.is_out_of_memory() and problem or nil
  error(problem, 0)
end

-- Whether a caught error is the one that a native call raised for lack of memory.
---@param problem any
---@return boolean
function stack.is_memory_error(problem)
  return problem ~= nil and rawequal(problem, stack.memory_error)
end

return stack

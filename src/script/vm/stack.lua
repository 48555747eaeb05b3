-- Finds the script's line on the stack, and raises errors there.

local MAX_LEVEL = 4 * require("script.registered").max_depth + 100

local format = string.format

local stack = { MAX_LEVEL = MAX_LEVEL }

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

return stack

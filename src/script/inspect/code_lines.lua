-- Takes the text of a script. Returns the line of each of its instructions, and the first line of each function.

local util = require "jit.util"

local lines = {}
local functions = {}

---@param code any A function, or the prototype of one.
local function add(code)
  local info = util.funcinfo(code)
  for instruction = 1, info.bytecodes - 1 do
    lines[#lines + 1] = util.funcinfo(code, instruction).currentline
  end
  if info.linedefined > 0 then functions[#functions + 1] = info.linedefined end
  for index = 1, info.gcconsts do
    local constant = util.funck(code, -index)
    if type(constant) == "proto" then add(constant) end
  end
end

add(assert(load(..., "=script", "t")))
return lines, functions

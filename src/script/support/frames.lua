-- Moves the frames of a waiting coroutine into the new versions of their functions. A frame that cannot move at its
-- present wait is tried again each time that the coroutine is about to be resumed.
local dialect = require "script.vm.dialect"

-- A call of the new function. Its list part has the slots whose upvalues have to be closed.
---@class MoveTarget: { [integer]: integer }
---@field call integer
---@field has_edited_loop boolean

-- What the frames of one closure move to.
---@class Move
---@field fn function
---@field targets table<integer, MoveTarget>? By the number of the old call. With none, the calls keep their numbers.
---@field has_edited_loop boolean? Whether a frame has moved into a loop whose range was edited.

local WEAK_KEYS = { __mode = "k" }
local NO_SLOTS = {}

local frames = {
  -- For each coroutine that has frames in old code, their moves by the old closure.
  ---@type table<thread, table<function, Move>>
  pending = setmetatable({}, WEAK_KEYS),
}

-- The coroutines that may be in a loop whose range is not the one in its code. The JIT takes a range from the code.
---@type table<thread, boolean>
local has_old_range = setmetatable({}, WEAK_KEYS)

---@param thread thread
---@param level integer
---@param move Move
---@return boolean? has_moved
---@return boolean? has_old_traces
local function move_frame(thread, level, move)
  local call = dialect.waiting_call(thread, level)
  local target = move.targets and move.targets[call]
  if not call or move.targets and not target then return false, false end
  local new_call = target and target.call or call
  local has_moved, has_old_traces = dialect.move_frame(thread, level, move.fn, new_call, target or NO_SLOTS)
  if has_moved and target and target.has_edited_loop then
    move.has_edited_loop = true
    has_old_range[thread] = true
  end
  if has_moved and has_old_range[thread] then dialect.never_compile(move.fn) end
  return has_moved, has_old_traces
end

-- Moves the frames that can move, and keeps the others' moves for later.
---@param thread thread
---@param moves table<function, Move>
---@return boolean has_old_traces Whether compiled code has to be dropped before the coroutine goes on.
function frames.move(thread, moves)
  local remaining = nil
  local has_old_traces = false
  for level = 0, math.huge do
    local frame = debug.getinfo(thread, level, "f")
    if not frame then break end
    local move = moves[frame.func]
    if move then
      local has_moved, is_stitched = move_frame(thread, level, move)
      has_old_traces = has_old_traces or is_stitched == true
      if not has_moved then
        remaining = remaining or {}
        remaining[frame.func] = move
      end
    end
  end
  frames.pending[thread] = remaining
  return has_old_traces
end

-- As `coroutine.resume`.
---@param thread thread
---@param ... any
---@return boolean, any ...
function frames.resume(thread, ...)
  local moves = frames.pending[thread]
  if moves and frames.move(thread, moves) then dialect.forget_traces() end
  return coroutine.resume(thread, ...)
end

return frames

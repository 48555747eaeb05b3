-- Tells the user of each edit that has not taken effect: code that a reload could not update, and edited functions that
-- have not run within a second.
local dialect = require "script.vm.dialect"
local frames = require "script.support.frames"
local heap = require "script.support.heap"
local native = require "script.vm.native"

local format = string.format

local notices = {}

local SECONDS_TO_RUN = 1
local MAX_LINES = 4
local ADVICE = "Shift+F5 plays your inputs again on the new code"

-- The edited functions that are being watched, and the game time that they have left to run.
---@type { code: function, label: string }[]
local watched = {}
local seconds_left = 0

-- As `game.lua:12: on_click`.
---@param change Change
---@return string
local function label_of(change)
  local line = debug.getinfo(change.new_code or change.old_code, "S").linedefined
  return format("%s:%d: %s", change.source.file, math.max(line, 1), change.name)
end

---@param lines string[]
local function notify(lines)
  if not lines[1] then return end
  local shown = table.move(lines, 1, math.min(#lines, MAX_LINES), 1, {})
  if #lines > MAX_LINES then shown[#shown + 1] = format("and %d more", #lines - MAX_LINES) end
  native.notify(table.concat(shown, "\n") .. "\n" .. ADVICE)
end

-- Why each function that is still in use keeps its old code.
---@param edits Edits
---@param roots any[]
---@return table<Change, string>
function notices.find_old_code(edits, roots)
  local reasons = {}
  for _, moves in next, frames.pending do
    for fn in next, moves do
      reasons[edits.changes[dialect.prototype_id(fn)]] = "goes on in its old code, until a wait that the new code has "
        .. "too, with the same locals"
    end
  end
  -- The edit may have dropped the last use of such a closure, which shows only now that it is applied.
  heap.walk(edits.has_old_code and roots or {}, function(node)
    local change = type(node) == "function" and edits.changes[dialect.prototype_id(node)]
    if change and change.missing then
      reasons[change] = format("keeps its old code, since the running one has no variable %q", change.missing)
    elseif change and not change.new_code then
      reasons[change] = "keeps its old code, since it was removed or cannot be told from others like it"
    end
    return true
  end)
  return reasons
end

-- Starts to note which functions run.
function notices.begin_reload()
  dialect.watch_calls(true)
end

function notices.cancel_reload()
  dialect.watch_calls(watched[1] ~= nil)
end

---@param edits Edits
---@param plan SwapPlan
---@param old_code table<Change, string>
function notices.end_reload(edits, plan, old_code)
  local lines = table.move(edits.problems, 1, #edits.problems, 1, {})
  local is_listed = {}
  local function add(change, text)
    local line = label_of(change) .. " " .. text
    if not is_listed[line] then lines[#lines + 1] = line end
    is_listed[line] = true
  end
  for change, reason in next, old_code do
    add(change, reason)
  end
  for _, moves in next, plan.moves do
    for fn, move in next, moves do
      if move.has_edited_loop then
        add(edits.changes[dialect.prototype_id(fn)], "is in a loop that keeps its old range")
      end
    end
  end
  table.sort(lines)
  notify(lines)

  -- A function from an earlier edit stays watched, in its new version if it has one.
  local was_watched = {}
  local still_watched = {}
  for _, entry in ipairs(watched) do
    local id = assert(dialect.prototype_id(entry.code))
    was_watched[id] = not dialect.has_run(entry.code)
    if not edits.changes[id] then still_watched[#still_watched + 1] = entry end
  end
  watched = still_watched
  for _, change in ipairs(edits.edited) do
    local is_edited = change.is_edited or was_watched[dialect.prototype_id(change.old_code)]
    if is_edited and change.new_code and not old_code[change] then
      watched[#watched + 1] = { code = change.new_code, label = label_of(change) }
    end
  end
  seconds_left = SECONDS_TO_RUN
  dialect.watch_calls(watched[1] ~= nil)
end

-- Follows a frame.
function notices.step()
  if not watched[1] then return end
  seconds_left = seconds_left - native.dt()
  for index = #watched, 1, -1 do
    if dialect.has_run(watched[index].code) then table.remove(watched, index) end
  end
  if seconds_left < native.dt() / 2 then
    local lines = {}
    for index, entry in ipairs(watched) do
      lines[index] = entry.label .. " has not run since it was edited"
    end
    notify(lines)
    watched = {}
  end
  if not watched[1] then dialect.watch_calls(false) end
end

return notices

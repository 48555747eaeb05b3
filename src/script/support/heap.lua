-- Walks all that a script can reach from some values, without running any of its code.

local objects = require "script.support.objects"
local runs = require "script.support.runs"

local type = type
local next = next

local heap = {
  -- The key that a metatable is listed under.
  METATABLE = function() end,
}

local IS_REFERENCE = { table = true, ["function"] = true, userdata = true, thread = true }
heap.IS_REFERENCE = IS_REFERENCE

-- Whether a coroutine has yet to be resumed for the first time.
---@param thread thread
---@return boolean
function heap.is_unstarted(thread)
  return coroutine.status(thread) == "suspended" and not debug.getinfo(thread, 0, "")
end

-- Visits the locals of a frame, and then the values of its `...`, which have negative indices.
---@param thread thread
---@param level integer
---@param visit fun(name: string, value: any, thread: thread, level: integer, index: integer)
function heap.each_local(thread, level, visit)
  for step = 1, -1, -2 do
    for index = step, step * math.huge, step do
      local name, value = debug.getlocal(thread, level, index)
      -- A temporary slot may hold leftovers, which differ between compiled code and the interpreter.
      if not name or name == "(*temporary)" then break end
      visit(name, value, thread, level, index)
    end
  end
end

---@param thread thread
---@param visit fun(key: any, value: any, node: any)
local function each_in_thread(thread, visit)
  if heap.is_unstarted(thread) then return visit("function", runs.coroutines[thread], thread) end
  for level = 0, math.huge do
    local frame = debug.getinfo(thread, level, "f")
    if not frame then break end
    if runs.is_script(frame.func) then
      visit(level, frame.func, thread)
      heap.each_local(thread, level, visit)
    end
  end
end

---@param state State
---@param visit fun(key: any, value: any, node: any)
---@param node userdata
local function each_held(state, visit, node)
  for field, holding in next, state.kind.holds do
    if holding == "values" or holding == "keys" then
      for key, value in next, state[field] or {} do
        visit(field, holding == "keys" and key or value, node)
      end
    else
      visit(field, state[field], node)
    end
  end
end

-- Visits the fields of a table, the upvalues of a function, the locals of a coroutine, or the values in an object.
---@param node any
---@param visit fun(key: any, value: any, node: any)
function heap.each_field(node, visit)
  local kind = type(node)
  local state = objects.states[node]
  if kind == "table" then
    for key, value in next, node do
      visit(key, value, node)
    end
  elseif kind == "thread" then
    return each_in_thread(node, visit)
  elseif kind == "function" and runs.is_script(node) then
    visit(0, getfenv(node), node)
    for index = 1, math.huge do
      local name, value = debug.getupvalue(node, index)
      if not name then break end
      visit(index, value, node)
    end
  elseif kind == "function" then
    visit("coroutine", runs.coroutines[node], node)
  elseif state then
    each_held(state, visit, node)
  end
  local metatable = not state and debug.getmetatable(node)
  if metatable then visit(heap.METATABLE, metatable, node) end
end

-- Calls `enter` once for each reference that the roots lead to. It returns whether to look inside that one.
---@param roots any[]
---@param enter fun(node: any): boolean
---@param visit fun(key: any, value: any, node: any)? Is shown each field of those that are looked inside.
function heap.walk(roots, enter, visit)
  local seen = {}
  local pending = {}
  local count = 0
  local function reach(value)
    if IS_REFERENCE[type(value)] and not seen[value] then
      count = count + 1
      seen[value] = true
      pending[count] = value
    end
  end
  local function follow(key, value, node)
    reach(key)
    reach(value)
    if visit then visit(key, value, node) end
  end
  for _, root in ipairs(roots) do
    reach(root)
  end
  while count > 0 do
    local node = pending[count]
    count = count - 1
    if enter(node) then heap.each_field(node, follow) end
  end
end

return heap

-- The variables that the debugger shows. Each is found again from a scope or an expression by a path of positions, so
-- none has to be held from one request to the next.

local eval = require "script.inspect.eval"
local globals = require "script.api.globals"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local summary = require "script.support.summary"

local variables = {}

local MAX_CHILDREN = 2000
local MAX_TEXT = 2000
local MAX_SEARCHED_TABLES = 200000

-- A value as text. A number is exact, so that any change shows.
---@param value any
---@return string
function variables.text(value)
  if type(value) == "string" and #value <= MAX_TEXT then return (string.gsub(string.format("%q", value), "\n", "n")) end
  if type(value) ~= "number" then return summary.text(value) end
  local text = string.format("%.14g", value)
  return tonumber(text) == value and text or string.format("%.17g", value)
end

-- What follows a table in an expression for one of its fields, if the key can be written.
---@param key any
---@return string?
function variables.accessor(key)
  if type(key) == "string" and string.find(key, "^[%a_][%w_]*$") and load("return " .. key .. ".x") then
    return "." .. key
  end
  local is_plain = type(key) == "string" or type(key) == "number" or type(key) == "boolean"
  return is_plain and "[" .. variables.text(key) .. "]" or nil
end

---@param value any
---@return table?
local function fields_of(value)
  if type(value) == "table" then return value end
  return objects.states[value] and objects.states[value].fields
end

---@param value any
---@return boolean
function variables.has_children(value)
  local fields = fields_of(value)
  return fields ~= nil and (next(fields) ~= nil or debug.getmetatable(fields) ~= nil)
end

---@param value any
---@return Variable[]
function variables.children(value)
  local children = {}
  local fields = fields_of(value) or {}
  local keys = ordered.keys(fields)
  for index = 1, math.min(#keys, MAX_CHILDREN) do
    local key = keys[index]
    local name = type(key) == "string" and key or "[" .. variables.text(key) .. "]"
    children[index] = { name = name, value = rawget(fields, key), key = key }
  end
  if #keys > MAX_CHILDREN then children[#children + 1] = { name = "(not shown)", value = #keys - MAX_CHILDREN } end
  if debug.getmetatable(fields) then
    children[#children + 1] = { name = "(metatable)", value = debug.getmetatable(fields) }
  end
  return children
end

---@param frame StackFrame
---@return Variable[]
local function upvalues_of(frame)
  local upvalues = {}
  for index = 1, debug.getinfo(frame.fn, "u").nups do
    local name, value = debug.getupvalue(frame.fn, index)
    upvalues[#upvalues + 1] = name ~= "__locals" and { name = name, value = value } or nil
  end
  return upvalues
end

-- The game's own globals, and the file-level locals.
---@return table
local function game_variables()
  local all = eval.variables()
  for name, value in next, globals.new_run().env do
    if type(all[name]) == type(value) then all[name] = nil end
  end
  return all
end

---@param frame StackFrame
---@param scope string
---@return Variable[]
function variables.in_scope(frame, scope)
  if scope == "Locals" then return frame.locals end
  return scope == "Upvalues" and upvalues_of(frame) or variables.children(game_variables())
end

-- Runs an expression or statements as if they were in a frame, or else as the console would.
---@param code string
---@param frame StackFrame?
---@return any ...
function variables.evaluate(code, frame)
  local scope = {}
  local is_declared = {}
  for _, list in ipairs(frame and { upvalues_of(frame), frame.locals } or {}) do
    for _, variable in ipairs(list) do
      scope[variable.name] = variable.value
      is_declared[variable.name] = true
    end
  end
  setmetatable(scope, {
    __index = function(_, name)
      if not is_declared[name] then return eval.scope[name] end
    end,
  })
  return eval.compile(code, "=[debugger]", scope)()
end

-- The shortest expression that leads to a table from the game's variables.
---@param wanted table
---@return string?
function variables.expression_for(wanted)
  local queue = { game_variables() }
  local paths = { [queue[1]] = "" }
  for position = 1, MAX_SEARCHED_TABLES do
    local holder = queue[position]
    if not holder then break end
    for _, key in ipairs(ordered.keys(holder)) do
      local value = rawget(holder, key)
      local accessor = type(value) == "table" and not paths[value] and variables.accessor(key)
      if accessor then
        paths[value] = paths[holder] .. accessor
        queue[#queue + 1] = value
      end
    end
    if paths[wanted] then return string.match(paths[wanted], "^%.(.*)") end
  end
end

return variables

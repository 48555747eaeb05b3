-- A value in a few words, for the tools' panels. It runs none of a script's code and leaves no trace, since a game must
-- play the same whether or not anyone is looking.

local native = require "script.vm.native"
local objects = require "script.support.objects"
local printer = require "script.support.printer"
local sources = require "script.support.sources"
local vectors = require "script.support.vectors"

local format = string.format

local summary = {}

local MAX_LENGTH = 56
local MAX_KEYS = 200
local MAX_CLASSES = 8
local VECTORS = { [vectors.VEC2] = { "x", "y" }, [vectors.VEC3] = { "x", "y", "z" } }

-- The first keys that are numbers or strings, in order, and whether there are others.
---@param t table
---@return (string|number)[], boolean
local function keys_of(t)
  local keys = {}
  local has_more = false
  for key in next, t do
    local is_plain = type(key) == "string" or type(key) == "number"
    keys[#keys + 1] = is_plain and key or nil
    has_more = has_more or not is_plain or #keys == MAX_KEYS
    if #keys == MAX_KEYS then break end
  end
  table.sort(keys, function(a, b) return type(a) < type(b) or type(a) == type(b) and a < b end)
  return keys, has_more
end

---@param value any
---@return string?
local function leaf_text(value)
  local kind = type(value)
  if kind == "number" then return format(value % 1 == 0 and "%.14g" or "%.5g", value) end
  if kind == "string" then
    local start = string.gsub(string.sub(value, 1, MAX_LENGTH), "%c", " ")
    return '"' .. start .. (#value > MAX_LENGTH and "..." or '"')
  end
  if kind == "boolean" or kind == "nil" then return tostring(value) end
  if kind ~= "table" then return "<" .. (objects.states[value] and objects.states[value].kind.name or kind) .. ">" end
  local axes = VECTORS[debug.getmetatable(value)]
  if not axes then return nil end
  local parts = {}
  for index, axis in ipairs(axes) do
    local part = rawget(value, axis)
    parts[index] = type(part) == "table" and "{...}" or leaf_text(part)
  end
  return "(" .. table.concat(parts, ", ") .. ")"
end

---@type PrintStyle
local STYLE = { leaf = leaf_text, keys = keys_of, max_items = MAX_KEYS, max_length = MAX_LENGTH }

---@param value any
---@return string
function summary.text(value)
  return printer.text(value, STYLE, 1)
end

-- A line for each field, and then for each default that it has from its classes.
---@param t table
---@return string[]
function summary.fields(t)
  local lines = {}
  local is_listed = {}
  local owner = t
  for depth = 1, MAX_CLASSES do
    for _, key in ipairs((keys_of(owner))) do
      local value = rawget(owner, key)
      local is_method = depth > 1 and (type(value) == "function" or string.find(key, "^__"))
      if not is_listed[key] and not is_method then lines[#lines + 1] = key .. " = " .. summary.text(value) end
      is_listed[key] = true
    end
    local metatable = not VECTORS[debug.getmetatable(owner)] and debug.getmetatable(owner)
    local class = metatable and rawget(metatable, "__index")
    if type(class) ~= "table" then break end
    owner = class
  end
  return lines
end

-- The names of a frame's locals, by slot, for one that has lost its place in the code.
---@param frame debuginfo
---@return string[]
local function names_from_text(frame)
  local names = native.locals_at(sources.text_of(frame), frame.currentline, frame.linedefined)
  for index = 1, frame.nparams do
    names[index] = debug.getlocal(frame.func, index)
  end
  return names
end

-- A line for each local of a function on a thread's stack.
---@param thread thread
---@param level integer
---@param frame debuginfo
---@return string[]
function summary.locals(thread, level, frame)
  local lines = {}
  local names = level == 0 and names_from_text(frame) or {}
  for index = 1, 255 do
    local name, value = debug.getlocal(thread, level, index)
    if not name then break end
    name = string.find(name, "^%(") and names[index] or name
    lines[#lines + 1] = string.find(name, "^[^(]") and name .. " = " .. summary.text(value) or nil
  end
  return lines
end

return summary

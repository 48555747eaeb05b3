-- A value in a few words, for the tools' panels. It runs none of a script's code and leaves no trace, since a game must
-- play the same whether or not anyone is looking.

local native = require "script.vm.native"
local objects = require "script.support.objects"
local vectors = require "script.support.vectors"

local format = string.format

local summary = {}

local LONGEST = 56
local MOST_KEYS = 200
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
    has_more = has_more or not is_plain or #keys == MOST_KEYS
    if #keys == MOST_KEYS then break end
  end
  table.sort(keys, function(a, b) return type(a) < type(b) or type(a) == type(b) and a < b end)
  return keys, has_more
end

---@param value any
---@param is_inner boolean? Whether to show nothing of a table's fields.
---@return string
function summary.text(value, is_inner)
  local kind = type(value)
  if kind == "number" then return format(value % 1 == 0 and "%.14g" or "%.5g", value) end
  if kind == "string" then
    local start = string.gsub(string.sub(value, 1, LONGEST), "%c", " ")
    return '"' .. start .. (#value > LONGEST and "..." or '"')
  end
  if kind == "boolean" or kind == "nil" then return tostring(value) end
  if kind ~= "table" then return "<" .. (objects.states[value] and objects.states[value].kind.name or kind) .. ">" end
  local parts = {}
  local axes = VECTORS[debug.getmetatable(value)]
  if axes then
    for index, axis in ipairs(axes) do
      parts[index] = summary.text(rawget(value, axis), true)
    end
    return "(" .. table.concat(parts, ", ") .. ")"
  end
  if next(value) == nil then return "{}" end
  if is_inner then return "{...}" end
  local keys, has_more = keys_of(value)
  local length = 0
  for index, key in ipairs(keys) do
    parts[index] = (key == index and "" or key .. " = ") .. summary.text(rawget(value, key), true)
    length = length + #parts[index] + 2
    if length > LONGEST and index > 1 then
      parts[index] = nil
      has_more = true
      break
    end
  end
  parts[#parts + 1] = has_more and "..." or nil
  return "{ " .. table.concat(parts, ", ") .. " }"
end

-- A line for each field.
---@param t table
---@return string[]
function summary.fields(t)
  local lines = {}
  for index, key in ipairs((keys_of(t))) do
    lines[index] = key .. " = " .. summary.text(rawget(t, key))
  end
  return lines
end

-- The names of a frame's locals, by slot, for one that has lost its place in the code.
---@param frame debuginfo
---@return string[]
local function names_from_text(frame)
  local text = native.read_file(string.sub(frame.source, 2))
  local names = native.locals_at(text and native.cleaned_source(text) or "", frame.currentline, frame.linedefined)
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

-- Sorts tables, functions and objects by what they hold, since their addresses differ from run to run.

local serial_number = require("script.vm.dialect").serial_number

local type = type
local next = next
local format = string.format

local contents = {
  -- The order in which objects and coroutines were made. They show no contents, so this stands for those.
  ---@type table<any, integer>
  creation_index = setmetatable({}, { __mode = "k" }),
  -- The name of each function of the library, which is written in C on one VM and in Lua on another.
  ---@type table<function, string>
  names = {},
}

local creation_index = contents.creation_index
local names = contents.names
local creation_count = 0

-- Values are first compared by their own fields, and only those that tie by what lies further down.
local DEPTHS = { 1, 2, 4 }
-- A table with more fields than this, such as a world that every entity refers to, counts only by its size.
local MAX_FIELDS = 200

---@generic T
---@param value T
---@return T
function contents.note_creation(value)
  creation_count = creation_count + 1
  creation_index[value] = creation_count
  return value
end

-- Text whose alphabetical order is the order of the numbers, for the whole numbers that serve as ids.
---@param number number
---@return string
local function describe_number(number)
  if number >= 0 and number < 1e15 and number % 1 == 0 then return format("%015d", number) end
  return format("%.17g", number)
end

-- Returns a function that gives equal text for values that are alike to some depth.
---@param known table<any, integer> Numbers for the values that already have a place in some order.
---@param copies table<any, table>
---@return fun(value: any, depth: integer): string
local function describer(known, copies)
  local described = {}
  local describe

  local function describe_table(t, depth)
    local fields = copies[t] or t
    local parts = {}
    local count = 0
    for _ in next, fields do
      count = count + 1
      if count > MAX_FIELDS then return "large table" end
    end
    for key, value in next, fields do
      parts[#parts + 1] = describe(key, depth - 1) .. "=" .. describe(value, depth - 1)
    end
    table.sort(parts)
    return "{" .. table.concat(parts, ",") .. "}" .. describe(debug.getmetatable(t), depth - 1)
  end

  local function describe_function(fn, depth)
    if names[fn] then return "library " .. names[fn] end
    local info = debug.getinfo(fn, "Su")
    local parts = { info.short_src, describe_number(info.linedefined) }
    if info.what == "C" or getfenv(fn) == _G then return table.concat(parts, " ") end
    for index = 1, info.nups do
      parts[#parts + 1] = describe(select(2, debug.getupvalue(fn, index)), depth - 1)
    end
    return table.concat(parts, " ")
  end

  function describe(value, depth)
    local kind = type(value)
    if kind == "number" then return describe_number(value) end
    if kind == "string" then return #value .. ":" .. value end
    if kind == "boolean" or kind == "nil" then return tostring(value) end
    if known[value] then return "known " .. describe_number(known[value]) end
    if creation_index[value] then return "born " .. describe_number(creation_index[value]) end
    if depth == 0 or kind ~= "table" and kind ~= "function" then return kind end
    described[depth] = described[depth] or {}
    local texts = described[depth]
    texts[value] = texts[value] or (kind == "table" and describe_table or describe_function)(value, depth)
    return texts[value]
  end

  return describe
end

---@param a table|function
---@param b table|function
---@return boolean
local function is_older(a, b)
  return serial_number(a) < serial_number(b)
end

---@param values any[]
---@param describe fun(value: any, depth: integer): string
---@param level integer
local function sort(values, describe, level)
  local texts = {}
  local groups = {}
  for _, value in ipairs(values) do
    local text = describe(value, DEPTHS[level])
    if not groups[text] then
      groups[text] = {}
      texts[#texts + 1] = text
    end
    table.insert(groups[text], value)
  end
  table.sort(texts)
  local count = 0
  for _, text in ipairs(texts) do
    local group = groups[text]
    if group[2] ~= nil and level == #DEPTHS then
      table.sort(group, is_older)
    elseif group[2] ~= nil then
      sort(group, describe, level + 1)
    end
    table.move(group, 1, #group, count + 1, values)
    count = count + #group
  end
end

-- Sorts in place, and runs no script code. Of values that are alike in every field, the oldest comes first. Age is only
-- the last resort, since compiled code may put off making a table until it is needed.
---@param values any[]
---@param known table<any, integer> Numbers for the values that already have a place in some order.
---@param copies table<any, table>? What to take some tables to hold, in place of what they hold now.
function contents.sort(values, known, copies)
  if values[2] ~= nil then sort(values, describer(known, copies or {}), 1) end
end

return contents

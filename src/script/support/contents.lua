-- Sorts tables, functions and objects by what they hold, since their addresses differ from run to run.

local dialect = require "script.vm.dialect"

local type, next, format = type, next, string.format

local contents = {
  -- The order in which objects and coroutines were made. They show no contents, so this stands for those.
  ---@type table<any, integer>
  births = setmetatable({}, { __mode = "k" }),
}

local births, birth_count = contents.births, 0

-- Values are first compared by their own fields, and only those that tie by what lies further down.
local DEPTHS = { 1, 2, 4 }
-- A table with more fields than this, such as a world that every entity refers to, counts only by its size.
local MAX_FIELDS = 200

---@generic T
---@param value T
---@return T
function contents.note_birth(value)
  birth_count = birth_count + 1
  births[value] = birth_count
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
    local fields, parts, count = copies[t] or t, {}, 0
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
    local info = debug.getinfo(fn, "Su")
    local parts = { info.short_src, describe_number(info.linedefined), string.match(tostring(fn), "builtin#%d+") or "" }
    if info.what == "C" or getfenv(fn) == _G then return table.concat(parts, " ") end
    parts[#parts + 1] = dialect.code_of(fn)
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
    if births[value] then return "born " .. describe_number(births[value]) end
    if depth == 0 or kind ~= "table" and kind ~= "function" then return kind end
    described[depth] = described[depth] or {}
    local texts = described[depth]
    texts[value] = texts[value] or (kind == "table" and describe_table or describe_function)(value, depth)
    return texts[value]
  end

  return describe
end

---@param values any[]
---@param describe fun(value: any, depth: integer): string
---@param level integer
---@return boolean has_ties
local function sort(values, describe, level)
  local texts, groups = {}, {}
  for _, value in ipairs(values) do
    local text = describe(value, DEPTHS[level])
    if not groups[text] then
      groups[text] = {}
      texts[#texts + 1] = text
    end
    table.insert(groups[text], value)
  end
  table.sort(texts)
  local count, has_ties = 0, false
  for _, text in ipairs(texts) do
    local group = groups[text]
    if #group > 1 and (level == #DEPTHS or sort(group, describe, level + 1)) then has_ties = true end
    table.move(group, 1, #group, count + 1, values)
    count = count + #group
  end
  return has_ties
end

-- Sorts in place, and runs no script code. Values that are alike in every field stay in no fixed order.
---@param values any[]
---@param known table<any, integer> Numbers for the values that already have a place in some order.
---@param copies table<any, table>? What to take some tables to hold, in place of what they hold now.
---@return boolean has_ties
function contents.sort(values, known, copies)
  return #values > 1 and sort(values, describer(known, copies or {}), 1)
end

return contents

-- Plain data as bytes, for saved data and for copying between a test and its game. A value is a tag, and then:
--   n, t, f   nil, true, false
--   d         a double, little-endian
--   s         a 32-bit length, and the bytes
--   {, 2, 3   a table, a vec2, a vec3: keys and values, and then }
--   r         the 32-bit number of a table that came earlier, counting from 1

local check = require "script.support.check"
local dialect = require "script.vm.dialect"
local native = require "script.vm.native"
local ordered = require "script.support.ordered"
local vectors = require "script.support.vectors"

local data = {}

local TAGS = { [vectors.VEC2] = "2", [vectors.VEC3] = "3" }
local METATABLES = { ["{"] = false, ["2"] = vectors.VEC2, ["3"] = vectors.VEC3 }

---@param count integer
---@return string
local function word(count)
  return string.char(count % 256, bit.rshift(count, 8) % 256, bit.rshift(count, 16) % 256, bit.rshift(count, 24))
end

---@param root string
---@param keys any[]
---@param depth integer
---@return string
function data.path_text(root, keys, depth)
  local parts = { root }
  for i = 1, math.min(depth, 12) do
    local is_name = type(keys[i]) == "string" and string.find(keys[i], "^[%a_][%w_]*$")
    parts[i + 1] = is_name and "." .. keys[i] or "[" .. check.shown(keys[i]) .. "]"
  end
  return table.concat(parts) .. (depth > 12 and "..." or "")
end

-- Unless `is_lenient`, refuses cycles and all that is not plain data. Otherwise a function becomes "a function".
---@param name string
---@param root string What messages call the value.
---@param whole any
---@param is_lenient boolean
---@return string
function data.encode(name, root, whole, is_lenient)
  local parts = {}
  local length = 0
  local numbers = {}
  local count = 0
  local is_open = {}
  local keys = {}

  local function add(bytes)
    length = length + 1
    parts[length] = bytes
  end

  local function put(value, depth)
    local kind = type(value)
    if kind == "number" then
      add "d"
      add(dialect.number_to_bytes(value))
    elseif kind == "string" then
      add("s" .. word(#value))
      add(value)
    elseif kind == "boolean" or kind == "nil" then
      add(value and "t" or value == nil and "n" or "f")
    elseif kind ~= "table" then
      if is_lenient then return put(check.shown(value), depth) end
      check.fail(
        name,
        string.format("%s is %s, which is not plain data", data.path_text(root, keys, depth), check.shown(value))
      )
    elseif is_open[value] and not is_lenient then
      local problem = " is a table that contains itself, and a cycle cannot be saved"
      check.fail(name, data.path_text(root, keys, depth) .. problem)
    elseif numbers[value] then
      add("r" .. word(numbers[value]))
    elseif depth >= native.max_depth then
      local problem = "%s is nested past the limit of %d tables (--max-depth)"
      check.fail(name, string.format(problem, data.path_text(root, keys, depth), native.max_depth))
    else
      count = count + 1
      numbers[value] = count
      is_open[value] = true
      add(TAGS[debug.getmetatable(value)] or "{")
      for _, key in ipairs(ordered.keys(value)) do
        keys[depth + 1] = key
        put(key, depth + 1)
        put(rawget(value, key), depth + 1)
      end
      add "}"
      is_open[value] = nil
    end
  end

  put(whole, 0)
  return table.concat(parts)
end

local DAMAGED = {}
-- The most that `--max-depth` allows, so that what was saved opens under any limit.
local DEEPEST = 2000

---@param bytes string
---@return boolean is_whole
---@return any value
function data.decode(bytes)
  local at = 1
  local tables = {}

  local function take(count)
    if count > #bytes - at + 1 then error(DAMAGED) end
    at = at + count
    return string.sub(bytes, at - count, at - 1)
  end

  local function take_word()
    local a, b, c, d = string.byte(take(4), 1, 4)
    return a + 256 * (b + 256 * (c + 256 * d))
  end

  local function get(tag, depth)
    if tag == "d" then return dialect.number_from_bytes(take(8)) end
    if tag == "s" then return take(take_word()) end
    if tag == "t" or tag == "f" then return tag == "t" end
    if tag == "n" then return nil end
    if tag == "r" then return tables[take_word()] or error(DAMAGED) end
    if METATABLES[tag] == nil or depth > DEEPEST then error(DAMAGED) end
    local result = {}
    tables[#tables + 1] = result
    for key_tag in take, 1 do
      if key_tag == "}" then break end
      local key = get(key_tag, depth + 1)
      if key == nil or key ~= key then error(DAMAGED) end
      result[key] = get(take(1), depth + 1)
    end
    return setmetatable(result, METATABLES[tag] or nil)
  end

  local is_whole, value = pcall(function() return get(take(1), 0) end)
  if not is_whole and not rawequal(value, DAMAGED) then error(value, 0) end
  return is_whole and at == #bytes + 1, value
end

return data

-- Values as text, for people and as JSON.

local check = require "script.support.check"
local data = require "script.support.data"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local ordered = require "script.support.ordered"
local printer = require "script.support.printer"
local vectors = require "script.support.vectors"

local format = string.format

local carom = {}

local VECTORS = { [vectors.VEC2] = "vec2", [vectors.VEC3] = "vec3" }
local ESCAPES = { ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }

-- It holds no address, so that it is the same in every run.
---@param value any
---@return string?
local function leaf_text(value)
  local kind = type(value)
  if kind == "table" then
    local vector = VECTORS[debug.getmetatable(value)]
    return vector and vector .. tostring(value)
  end
  if kind == "string" then
    return '"' .. string.gsub(value, '[%c"\\]', function(c) return ESCAPES[c] or format("\\%03d", c:byte()) end) .. '"'
  end
  if kind == "number" or kind == "boolean" or kind == "nil" then return tostring(value) end
  return "<" .. (kind == "userdata" and type(getmetatable(value)) == "string" and getmetatable(value) or kind) .. ">"
end

---@type PrintStyle
local INSPECT_STYLE = { leaf = leaf_text, line_width = 80 }

---A value as readable, Lua-like text, with sorted keys. A table inside itself shows as `<cycle>`, and one that is more
---than `depth` tables down as `{...}`.
---@param value any
---@param depth integer? 8 by default.
---@return string
function carom.inspect(value, depth)
  depth = check.optional(check.size_or_inf, "carom.inspect", 2, depth, 8)
  return printer.text(value, INSPECT_STYLE, math.min(depth, native.max_depth))
end

---Shows a value beside the game in the window, and a number with its graph of the last seconds. It does nothing in a
---packed or headless game.
---@param name string
---@param value any
function carom.watch(name, value)
  check.type("carom.watch", 1, name, "string")
  if not native.has_tools then return end
  local text = require("script.support.summary").text(value)
  native.watch(string.sub(name, 1, 40), text, type(value) == "number" and value or nil)
end

-- The length of a table that is a list. It may have holes, as long as it is at least half full.
---@param keys any[]
---@return integer?
local function list_length(keys)
  for _, key in ipairs(keys) do
    if type(key) ~= "number" or key < 1 or key % 1 ~= 0 then return nil end
  end
  local length = keys[#keys] or 0
  return length <= 2 * #keys + 8 and length or nil
end

---Plain data as JSON, with sorted keys. An empty table is `[]`. Numbers as keys become text, except in a list.
---@param value any
---@return string
function carom.to_json(value)
  local path = {}
  local is_open = {}

  local function refuse(depth, problem)
    check.fail("carom.to_json", data.path_text("value", path, depth) .. " " .. problem)
  end

  local function encode(item, depth)
    local kind = type(item)
    if kind == "nil" or kind == "boolean" then return item == nil and "null" or tostring(item) end
    if kind == "number" and item - item == 0 then return native.shortest(item) end
    if kind == "string" then return native.json_string(item) or refuse(depth, "is not UTF-8") end
    if kind ~= "table" then refuse(depth, format("is %s, which JSON cannot hold", check.shown(item))) end
    if is_open[item] then refuse(depth, "is a table that contains itself") end
    if depth >= native.max_depth then refuse(depth, format("is nested past the limit of %d (--max-depth)", depth)) end
    is_open[item] = true
    local keys = ordered.keys(item)
    local parts = {}
    local names = {}
    local length = list_length(keys)
    for index = 1, length or #keys do
      local key = length and index or keys[index]
      path[depth + 1] = key
      parts[index] = encode(rawget(item, key), depth + 1)
      if not length then
        local name = type(key) == "number" and key - key == 0 and native.shortest(key) or key
        if type(name) ~= "string" then refuse(depth, "has a key that is " .. check.shown(key)) end
        if names[name] then refuse(depth, format("has both %s and %q as keys", name, name)) end
        names[name] = true
        parts[index] = encode(name, depth + 1) .. ":" .. parts[index]
      end
    end
    is_open[item] = nil
    return (length and "[" or "{") .. table.concat(parts, ",") .. (length and "]" or "}")
  end

  return encode(value, 0)
end

---The value that a JSON text holds, with `null` as `nil`. Bad text gives `nil` and a message with its line.
---@param text string
---@return any value
---@return string? message
function carom.from_json(text)
  check.type("carom.from_json", 1, text, "string")
  local value, message = objects.call_with_retry(native.from_json, text)
  if message and native.is_out_of_memory() then check.succeeded("carom.from_json", nil, message) end
  if message then return nil, message end
  return value
end

return { globals = { carom = carom } }

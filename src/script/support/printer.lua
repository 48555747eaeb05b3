-- Writes a value as Lua-like text, for `carom.inspect`, the tools' panels and a test's failure. Each gives its own
-- style. It runs none of a script's metamethods.
local check = require "script.support.check"
local ordered = require "script.support.ordered"

---@class PrintStyle
---@field leaf fun(value: any): string? The text of a value that is not shown field by field, and nil for any other.
---@field keys (fun(t: table): any[], boolean?)? The keys to show, and whether there are more. By default all, in order.
---@field max_items integer? Of one table.
---@field max_length integer? The characters after which a table's fields are cut off.
---@field line_width integer? A table that is wider than this gets a line for each field.

local printer = {}

local KEYWORDS = check.names [[and break do else elseif end false for function goto if in local nil not or repeat
  return then true until while]]

-- Whether a key can be written after a dot.
---@param key any
---@return boolean
function printer.is_name(key)
  return type(key) == "string" and string.find(key, "^[%a_][%w_]*$") ~= nil and not KEYWORDS[key]
end

-- The keys to show, with the indices of the list part first, and how many those are.
---@param t table
---@param style PrintStyle
---@return any[] keys
---@return integer length
---@return boolean? has_more
local function keys_to_show(t, style)
  local keys = {}
  local length = 0
  while rawget(t, length + 1) ~= nil and length <= (style.max_items or math.huge) do
    length = length + 1
    keys[length] = length
  end
  local all_keys, has_more = (style.keys or ordered.keys)(t)
  for _, key in ipairs(all_keys) do
    local is_listed = type(key) == "number" and key >= 1 and key <= length and key % 1 == 0
    if not is_listed then keys[#keys + 1] = key end
  end
  return keys, length, has_more
end

---@param value any
---@param style PrintStyle
---@param depth number How many more levels of tables to show.
---@param indent string
---@param is_open table<table, boolean> The tables that are being written.
---@return string
local function write(value, style, depth, indent, is_open)
  local leaf = style.leaf(value)
  if leaf then return leaf end
  if is_open[value] then return "<cycle>" end
  if next(value) == nil then return "{}" end
  if depth <= 0 then return "{...}" end

  is_open[value] = true
  local keys, length, has_more = keys_to_show(value, style)
  local inner = indent .. "  "
  local parts = {}
  local characters = 0
  for index, key in ipairs(keys) do
    local part = write(rawget(value, key), style, depth - 1, inner, is_open)
    if index > length then
      local label = printer.is_name(key) and key or "[" .. write(key, style, depth - 1, inner, is_open) .. "]"
      part = label .. " = " .. part
    end
    characters = characters + #part + #", "
    if index > (style.max_items or math.huge) or index > 1 and characters > (style.max_length or math.huge) then
      has_more = true
      break
    end
    parts[index] = part
  end
  if has_more then parts[#parts + 1] = "..." end
  is_open[value] = nil

  local line = "{ " .. table.concat(parts, ", ") .. " }"
  local is_too_wide = style.line_width and (#indent + #line > style.line_width or string.find(line, "\n", 1, true))
  if not is_too_wide then return line end
  return "{\n" .. inner .. table.concat(parts, ",\n" .. inner) .. ",\n" .. indent .. "}"
end

---@param value any
---@param style PrintStyle
---@param depth number How many levels of tables to show.
---@return string
function printer.text(value, style, depth)
  return write(value, style, depth, "", {})
end

return printer

-- Edits the text of a field by characters. The caret counts the bytes before it.
local native = require "script.vm.native"
local state = require "script.api.ui_state"
local text = require("script.api.text").globals.gfx
local themes = require "script.api.ui_theme"

local fields = {}

local CHARACTER = "[^\128-\191][\128-\191]*"
local REPEATING_KEYS = { "backspace", "delete", "left", "right" }

---@param value string
---@param caret integer
---@return integer
local function before(value, caret)
  return (string.find(string.sub(value, 1, caret), CHARACTER .. "$") or 1) - 1
end

---@param value string
---@param caret integer
---@return integer
local function after(value, caret)
  return select(2, string.find(value, CHARACTER, caret + 1)) or #value
end

-- Each takes the text and the caret, and returns both.
---@type table<string, fun(value: string, caret: integer): string, integer>
local KEYS = {
  backspace = function(value, caret)
    local start = before(value, caret)
    return string.sub(value, 1, start) .. string.sub(value, caret + 1), start
  end,
  delete = function(value, caret)
    return string.sub(value, 1, caret) .. string.sub(value, after(value, caret) + 1), caret
  end,
  left = function(value, caret) return value, before(value, caret) end,
  right = function(value, caret) return value, after(value, caret) end,
  home = function(value) return value, 0 end,
  ["end"] = function(value) return value, #value end,
}

-- The caret that is nearest to the pointer. A click on the label puts it at the end.
---@param field Widget
---@param value string
---@return integer
function fields.caret_at_pointer(field, value)
  if not field.text_x or state.x < field.control_x then return #value end
  local font = themes.current().font
  local caret = 0
  local x = field.text_x
  for character in string.gmatch(value, CHARACTER) do
    local w = text.text_size(character, font)
    if state.x < x + w / 2 then return caret end
    caret = caret + #character
    x = x + w
  end
  return #value
end

-- Applies this frame's typing, in its order.
---@param value string
---@param caret integer
---@param most number Of characters.
---@return string, integer
function fields.edit(value, caret, most)
  local was_pressed = {}
  for line in string.gmatch(native.typed_in_order(), "[^\n]+") do
    local character = string.match(line, "^%+(%C+)$")
    if KEYS[line] then
      was_pressed[line] = true
      value, caret = KEYS[line](value, caret)
    elseif character and select(2, string.gsub(value, CHARACTER, "")) < most then
      value = string.sub(value, 1, caret) .. character .. string.sub(value, caret + 1)
      caret = caret + #character
    end
  end
  for _, key in ipairs(REPEATING_KEYS) do
    if state.repeats(key) and not was_pressed[key] then value, caret = KEYS[key](value, caret) end
  end
  return value, caret
end

return fields

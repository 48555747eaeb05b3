-- What can be told from the name of a key or a button: its device, and how to show it to a player.
local native = require "script.vm.native"
local runs = require "script.support.runs"

local keys = {}

local LABELS = {
  mouse_left = "Click", mouse_right = "Right Click", mouse_middle = "Middle Click", pageup = "Page Up",
  pagedown = "Page Down", left_shoulder = "LB", right_shoulder = "RB", left_trigger = "LT", right_trigger = "RT",
  left_stick = "LS", right_stick = "RS", any = "Any Key",
}

---@param key string
---@return "keyboard"|"mouse"|"pad"
function keys.device_of(key)
  if string.find(key, "^pad%d?_") then return "pad" end
  return string.find(key, "^mouse_") and "mouse" or "keyboard"
end

-- As "Left Shift" for `left_shift`, and "A" for `pad_a`.
---@param name string Of a key or an action.
---@return string
function keys.label_of(name)
  local bare = string.gsub(name, "^pad%d?_", "")
  return LABELS[bare] or (string.gsub(string.gsub(bare, "_", " "), "%f[%w]%l", string.upper))
end

-- The keys that an action is bound to, or else the key of that name.
---@param name string In lower case.
---@return string[]
function keys.of(name)
  local list = {}
  for key in string.gmatch(runs.current.bindings[name] or name, "[^\n]+") do
    list[#list + 1] = key
  end
  return list
end

-- The first of some keys that is on a device, and its position.
---@param list string[]
---@param device string
---@return string?, integer?
function keys.first_on(list, device)
  for position, key in ipairs(list) do
    if keys.device_of(key) == device then return key, position end
  end
end

-- Whether one name stands for all the buttons of the other, as `shift` does for `left_shift`.
---@param a string
---@param b string
---@return boolean
function keys.overlap(a, b)
  local both = native.button_set(a .. "\n" .. b)
  return both == native.button_set(a) or both == native.button_set(b)
end

return keys

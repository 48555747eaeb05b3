-- Works out which controls a page should show on a touch screen, from what the game has asked `input` about. The page
-- calls `describe` after its frames. Nothing here changes how the game plays.
local check = require "script.support.check"
local keys = require "script.api.keys"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"

local touch_controls = {
  -- The names that the game has asked about since the last `describe`. One that stands for a direction has that.
  ---@type table<string, true|string>
  asked = {},
  -- Whether it has asked for a direction or a stick in that time.
  wants_stick = false,
  -- What `input.typing` was given, and whether a text field is being edited.
  is_typing = false,
  has_open_field = false,
  is_menu_open = false,
}

local DIRECTIONS = {
  left = "left", right = "right", up = "up", down = "down",
  pad_left = "left", pad_right = "right", pad_up = "up", pad_down = "down",
}
-- Each of these letters is a direction only in a game that also asks about its opposite.
local LETTERS = { a = { "left", "d" }, d = { "right", "a" }, w = { "up", "s" }, s = { "down", "w" } }

local SETTING_OPTIONS = check.names "stick buttons"

-- Checks and copies the setting `touch` of `carom.config`.
---@param name string
---@param arg Argument
---@param setting any
---@return boolean|table
function touch_controls.read_setting(name, arg, setting)
  if type(setting) == "boolean" then return setting end
  check.options(name, arg, setting, SETTING_OPTIONS)
  local copy = { stick = check.optional(check.type, name, 'option "stick"', setting.stick, false, "boolean") }
  for index = 1, check.optional(check.list, name, 'option "buttons"', setting.buttons, 0) do
    copy[index] = string.lower(check.type(name, 'each of option "buttons"', setting.buttons[index], "string"))
  end
  return copy
end

-- The direction that a key usually means.
---@param key string?
---@return string?
function touch_controls.usual_direction(key)
  return DIRECTIONS[key] or LETTERS[key] and LETTERS[key][1]
end

---@param name string
---@param asked table<string, true|string>
---@param first_keys table<string, boolean> Of all the names that were asked about.
---@return string?
local function direction_of(name, asked, first_keys)
  if asked[name] ~= true then return asked[name] --[[@as string]] end
  local key = keys.of(name)[1]
  local letter = LETTERS[key]
  return DIRECTIONS[key] or letter and first_keys[letter[2]] and letter[1] or nil
end

---@param name string
---@return table?
local function button_for(name)
  local key = keys.of(name)[1]
  return key and { name = name, label = keys.label_of(name), key = key }
end

-- A tap on the picture is a click, and a pad's button by its own name is a second way to do what a key does.
---@param name string
---@param has_keys boolean
---@return boolean
local function needs_button(name, has_keys)
  local bound = keys.of(name)
  local is_clicked = keys.first_on(bound, "mouse") or bound[1] == "any"
  return not is_clicked and not (has_keys and keys.device_of(name) == "pad")
end

-- A guest at a pad can press only that pad's buttons.
---@param name string
---@param pad integer
---@return string?
local function key_on_pad(name, pad)
  for _, key in ipairs(keys.of(name)) do
    local number = string.match(key, "^pad(%d?)_")
    if key == "any" then return "pad_a" end
    if number == "" or tonumber(number) == pad then return key end
  end
end

-- Such a guest's stick presses the d-pad, as its arrow keys do.
---@param controls table
---@param names string[]
---@param pad integer
local function fit_to_pad(controls, names, pad)
  controls.stickKeys = { left = { "pad_left" }, right = { "pad_right" }, up = { "pad_up" }, down = { "pad_down" } }
  controls.buttons = {}
  for _, name in ipairs(names) do
    local key = key_on_pad(name, pad)
    if key and DIRECTIONS[string.gsub(key, "^pad%d?_", "")] then
      controls.stick = true
    elseif key then
      controls.buttons[#controls.buttons + 1] = { name = name, label = keys.label_of(name), key = key }
    end
  end
end

-- The controls that the game has use for now. `stickKeys` has the keys that the stick presses in each direction.
---@param pad integer? The one that a guest of a shared game is at.
---@return table
function touch_controls.describe(pad)
  local asked = {}
  local first_keys = {}
  local has_keys = false
  for name, role in next, touch_controls.asked do
    asked[string.lower(name)] = role
    first_keys[keys.of(string.lower(name))[1] or name] = true
    has_keys = has_keys or keys.device_of(name) == "keyboard"
  end
  local config = runs.current.config
  local stick_keys = { left = {}, right = {}, up = {}, down = {} }
  local controls = { stick = touch_controls.wants_stick, stickKeys = stick_keys, buttons = {} }
  touch_controls.asked = {}
  touch_controls.wants_stick = false

  for _, name in ipairs(ordered.keys(asked)) do
    local direction = direction_of(name, asked, first_keys)
    if direction then
      controls.stick = true
      stick_keys[direction][#stick_keys[direction] + 1] = keys.of(name)[1]
    elseif needs_button(name, has_keys) then
      controls.buttons[#controls.buttons + 1] = button_for(name)
    end
  end
  if type(config.touch) == "table" then
    controls.stick = config.touch.stick
    controls.buttons = {}
    for _, name in ipairs(config.touch) do
      controls.buttons[#controls.buttons + 1] = button_for(name)
    end
  end
  if pad then fit_to_pad(controls, type(config.touch) == "table" and config.touch or ordered.keys(asked), pad) end
  controls.isHidden = not pad and (config.touch == false or touch_controls.is_menu_open)
  controls.hasMenu = config.menu and true or false
  controls.isTyping = not pad and (touch_controls.is_typing or touch_controls.has_open_field)
  return controls
end

---@param pad integer?
---@return string
function touch_controls.describe_as_json(pad)
  return require("script.api.data").globals.carom.to_json(touch_controls.describe(pad))
end

return touch_controls

-- The pause menu of `carom.config { menu = true }`. It is made of the same `carom.ui` that games use.
local audio = require("script.api.audio").globals.audio
local carom = require("script.api.carom").globals.carom
local input = require("script.api.input").globals.input
local keys = require "script.api.keys"
local native = require "script.vm.native"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"
local touch_controls = require "script.api.touch_controls"
local ui = require("script.api.ui").globals.ui

local pause_menu = {}

local SAVE_NAME = "carom.menu"
local OPEN_KEYS = "escape\npad_start"
---@type ["music"|"sounds", string][]
local VOLUMES = { { "music", "Music" }, { "sounds", "Sounds" } }
-- Keys that the window, the browser or the system keeps.
local RESERVED = { "^f%d+$", "super$", "_guide$", "_start$", "^escape$" }

---@type "main"|"controls"|"listening"|nil
local page = nil
-- The action that is being given a key, and what there is to say about that.
local listening_for = ""
local message = ""
---@type number?
local open_keys = nil

-- What the player has chosen. `bindings` has the keys of only those actions that were changed.
---@type { music: number?, sounds: number?, fullscreen: boolean?, bindings: table<string, string> }?
local settings = nil
-- The game's own keys for those actions.
---@type table<string, string>
local defaults = {}

---@param value any
---@return table
local function as_table(value)
  return type(value) == "table" and value or {}
end

-- Saved data may come from another version of the game, so only what makes sense is kept.
---@return table
local function load_settings()
  local saved = as_table(carom.load(SAVE_NAME, nil))
  local loaded = { bindings = {}, fullscreen = saved.fullscreen == true }
  for _, volume in ipairs(VOLUMES) do
    local group = volume[1]
    if type(saved[group]) == "number" and saved[group] >= 0 and saved[group] <= 1 then
      loaded[group] = saved[group]
      audio.volume(saved[group], group)
    end
  end
  for action, bound in next, as_table(saved.bindings) do
    if type(action) == "string" and type(bound) == "string" and native.button_set(bound) then
      loaded.bindings[action] = bound
    end
  end
  if loaded.fullscreen then carom.fullscreen(true) end
  return loaded
end

-- The player's keys outweigh the game's, whenever it binds them.
function pause_menu.apply_settings()
  local run = runs.current
  if not run.config.menu then return end
  settings = settings or load_settings()
  for action, bound in next, settings.bindings do
    if run.bindings[action] and run.bindings[action] ~= bound then
      defaults[action] = defaults[action] or run.bindings[action]
      run.bindings[action] = bound
      run.buttons = {}
    end
  end
end

---@param key string
---@param value any
local function change_setting(key, value)
  assert(settings)[key] = value
  carom.save(SAVE_NAME, settings)
  pause_menu.apply_settings()
end

---@param list string[]
---@param key string
---@return integer?
local function position_in(list, key)
  for position, other in ipairs(list) do
    if keys.overlap(other, key) then return position end
  end
end

-- The keys of each other action that has this one.
---@param key string
---@param action string
---@return table<string, string[]>
local function other_users(key, action)
  local users = {}
  for other in next, runs.current.bindings do
    if other ~= action and position_in(keys.of(other), key) then users[other] = keys.of(other) end
  end
  return users
end

-- Gives an action a key in place of its first on that device. An action that had the key gets the old one in exchange.
---@param action string
---@param key string
---@return string? refusal
local function rebind(action, key)
  for _, pattern in ipairs(RESERVED) do
    if string.find(key, pattern) then return keys.label_of(key) .. " is kept by the system." end
  end
  local own = keys.of(action)
  local old_key, position = keys.first_on(own, keys.device_of(key))
  -- A pad's button is for any pad, unless the game has named one.
  if not (old_key and string.find(old_key, "^pad%d")) then key = string.gsub(key, "^pad%d", "pad") end
  if position_in(own, key) then return nil end

  local spare = old_key and next(other_users(old_key, action)) == nil and old_key or nil
  local changed = other_users(key, action)
  for _, other in ipairs(ordered.keys(changed)) do
    local list = changed[other]
    for index = #list, 1, -1 do
      if keys.overlap(list[index], key) then
        table.remove(list, index)
        if spare then table.insert(list, index, spare) end
        spare = nil
      end
    end
    if not list[1] then return string.format("%s is the only key for %s.", keys.label_of(key), keys.label_of(other)) end
  end
  own[position or #own + 1] = key
  changed[action] = own
  local bindings = assert(settings).bindings
  for name, list in next, changed do
    bindings[name] = table.concat(list, "\n")
  end
  change_setting("bindings", bindings)
end

local function draw_listening()
  ui.panel({ title = keys.label_of(listening_for), id = "carom listening", modal = true }, function()
    ui.label "Press a key or a pad's button."
    ui.label(message ~= "" and message or "Escape or a click cancels.", { enabled = message ~= "" })
  end)
  local key = input.last_pressed()
  if not key then return end
  local refusal = keys.device_of(key) ~= "mouse" and rebind(listening_for, key) or nil
  message = refusal or ""
  if not refusal then page = "controls" end
end

local function reset_keys()
  for action, bound in next, defaults do
    runs.current.bindings[action] = bound
  end
  runs.current.buttons = {}
  defaults = {}
  change_setting("bindings", {})
end

local function fill_controls()
  local device = input.device() == "pad" and "pad" or "keyboard"
  for _, action in ipairs(ordered.keys(runs.current.bindings)) do
    local key = keys.first_on(keys.of(action), device)
    if ui.button(keys.label_of(action) .. ": " .. (key and keys.label_of(key) or "none"), { id = action }) then
      page = "listening"
      listening_for = action
      message = ""
    end
  end
  ui.row(function()
    if ui.button "Reset" then reset_keys() end
    if ui.button "Back" then page = "main" end
  end)
end

local function fill_main()
  if ui.button "Resume" then page = nil end
  for _, volume in ipairs(VOLUMES) do
    local group = volume[1]
    local before = audio.volume(nil, group)
    local after = ui.slider(volume[2], before)
    if after ~= before then change_setting(group, audio.volume(after, group)) end
  end
  local is_fullscreen = ui.toggle("Fullscreen", carom.fullscreen())
  if is_fullscreen ~= carom.fullscreen() then change_setting("fullscreen", carom.fullscreen(is_fullscreen)) end
  local add_widgets = runs.current.config.menu
  if type(add_widgets) ~= "boolean" then add_widgets() end
  if next(runs.current.bindings) and ui.button "Controls" then page = "controls" end
  ui.row(function()
    if ui.button "Restart" then carom.restart() end
    if ui.button "Quit" then carom.quit() end
  end)
end

local PREVIOUS_PAGES = { controls = "main", listening = "controls" }

-- Opens or closes the menu. Returns whether the game stands still in this frame.
---@return boolean
function pause_menu.begin_frame()
  local was_open = page ~= nil
  if runs.current.config.menu then
    pause_menu.apply_settings()
    open_keys = open_keys or native.button_set(OPEN_KEYS)
    if native.is_pressed_unnoticed(open_keys) then page = not page and "main" or PREVIOUS_PAGES[page] end
  else
    page = nil
  end
  touch_controls.is_menu_open = page ~= nil
  return was_open or page ~= nil
end

function pause_menu.draw()
  if not (page and runs.current.config.menu) then return end
  native.target("menu", native.NONE)
  native.lift_mask()
  if page == "listening" then
    draw_listening()
  elseif page == "controls" then
    ui.panel({ title = "Controls", id = "carom controls", modal = true }, fill_controls)
  else
    ui.panel({ title = "Paused", id = "carom menu", modal = true }, fill_main)
  end
end

return pause_menu

-- The title and the pause menu: play, a volume slider, and a key for each action.
local art = require("art")

local ACTIONS = { "north", "south", "west", "east", "strike" }
local PAD = { north = "pad_up", south = "pad_down", west = "pad_left", east = "pad_right", strike = "pad_a" }
local PLAY, VOLUME, FIRST_ACTION, ROWS = 1, 2, 3, 2 + #ACTIONS

local click = audio.effect("click")
local keys = { north = "up", south = "down", west = "left", east = "right", strike = "space" }
local settings = carom.load("settings", { volume = 0.7, keys = keys })
local menu = { row = PLAY, is_listening = false }

local function apply_settings()
  audio.volume(settings.volume)
  for action, button in pairs(PAD) do
    input.bind { [action] = { settings.keys[action], button } }
  end
end
apply_settings()
input.bind { accept = { "enter", "pad_a" }, toggle_menu = { "escape", "pad_start" } }

local function keep_settings()
  apply_settings()
  carom.save("settings", settings)
  click:play()
end

local function nudge(less, more)
  local function is_on(name) return input.repeated(name) or input.repeated("pad_" .. name) end
  return (is_on(more) and 1 or 0) - (is_on(less) and 1 or 0)
end

-- Returns true when the player wants to play.
function menu.update()
  if menu.is_listening then
    local key = input.last_pressed()
    menu.is_listening = key == nil
    if key and not input.pressed("toggle_menu") then
      settings.keys[ACTIONS[menu.row - FIRST_ACTION + 1]] = key
      keep_settings()
    end
    return false
  end
  menu.row = (menu.row - 1 + nudge("up", "down")) % ROWS + 1
  local slide = menu.row == VOLUME and nudge("left", "right") or 0
  if slide ~= 0 then
    settings.volume = math.clamp(math.round(settings.volume * 10) + slide, 0, 10) / 10
    keep_settings()
  end
  menu.is_listening = menu.row >= FIRST_ACTION and input.pressed("accept") and not input.pressed("toggle_menu")
  return input.pressed("toggle_menu") or menu.row == PLAY and (input.pressed("accept") or input.pressed("strike"))
end

function menu.draw(heading)
  gfx.effect("blur", { radius = 3 })
  gfx.text(heading, 160, 22, "#ffb85c", { align = "center", scale = 3, outline = "#1a1426" })
  gfx.panel(art.frame, 90, 62, 140, 96, 2)
  for row = 1, ROWS do
    local action, y = ACTIONS[row - FIRST_ACTION + 1], 58 + row * 12
    local ink = row == menu.row and "#ffe066" or "#b4bfd4"
    if row == menu.row then gfx.text("→", 97, y, ink) end
    gfx.text(action or row == PLAY and "play" or "volume", 108, y, ink)
    if action then
      local key = row == menu.row and menu.is_listening and "press a key" or input.bindings(action)[1]
      gfx.text(key, 222, y, ink, { align = "right" })
    elseif row == VOLUME then
      gfx.rect(162, y + 3, 60, 2, "#38304c")
      gfx.rect(162, y + 3, 60 * settings.volume, 2, ink)
      gfx.rect(160 + 60 * settings.volume, y, 3, 8, ink)
    end
  end
end

return menu

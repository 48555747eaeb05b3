-- `input`: keys, the mouse, pads and actions. Each name is resolved once to a native set of buttons, and then cached.

local check = require "script.support.check"
local keys = require "script.api.keys"
local native = require "script.vm.native"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"
local touch_controls = require "script.api.touch_controls"
local vectors = require "script.support.vectors"

local out = native.Vector.new()

local finger = native.Finger.new()
local input = {}

local PADS = 4
local SIDES = { left = false, right = true }
local axes = {}
local AXIS_DIRECTIONS = {
  left = { "left", "right" }, right = { "right", "left" }, up = { "up", "down" }, down = { "down", "up" },
}
local DEVICES = {}
for device, number in next, native.Device do
  DEVICES[number] = device
end

-- The native number of the buttons that a name stands for, and their names.
---@param name string
---@param arg Argument
---@param key any
---@param is_binding boolean? In a binding, a key's own name comes before an action's.
---@return number, string
local function look_up(name, arg, key, is_binding)
  local lower = string.lower(check.type(name, arg, key, "string"))
  local bindings = runs.current.bindings
  local own = string.find(lower, "^[^\n]+$") and native.button_set(lower)
  if bindings[lower] and not (own and is_binding) then return native.button_set(bindings[lower]), bindings[lower] end
  if not own then
    local known = check.names(native.button_names())
    for action in next, bindings do
      known[action] = 0
    end
    check.fail(name, "no key or action is named " .. check.shown(key) .. check.suggestion(key, known))
  end
  return own or 0, lower
end

---@param name string
---@param arg Argument
---@param key any
---@param direction string? What the game takes the key for, if the call shows that.
---@return number
local function buttons(name, arg, key, direction)
  local known = runs.current.buttons
  if not known[key] then known[key] = look_up(name, arg, key) end
  touch_controls.asked[key] = direction or true
  return known[key]
end

---Whether a key, a button or an action is held. A tap shorter than a frame counts.
---@param name string
---@return boolean
function input.down(name)
  return native.is_down(buttons("input.down", 1, name))
end

---Whether it went down in this frame.
---@param name string
---@return boolean
function input.pressed(name)
  return native.is_pressed(buttons("input.pressed", 1, name))
end

---Whether it came up in this frame.
---@param name string
---@return boolean
function input.released(name)
  return native.is_released(buttons("input.released", 1, name))
end

---True when it is pressed, and then again and again while it is held: for menus.
---@param name string
---@param delay number? Seconds before it first repeats; 0.4 by default.
---@param every number? Seconds between repeats; 0.08 by default.
---@return boolean
function input.repeated(name, delay, every)
  local call = "input.repeated"
  local number = buttons(call, 1, name)
  delay = check.optional(check.within, call, 2, delay, 0.4, 0, 1e9)
  return native.is_repeated(number, delay, check.optional(check.within, call, 3, every, 0.08, 0, 1e9))
end

---The name of a key or a button that went down in this frame, or `nil`: for rebinding. A pad's is like `"pad1_a"`.
---@return string?
function input.last_pressed()
  return (native.last_pressed())
end

---The keys and buttons that an action is bound to.
---@param action string
---@return string[]
function input.bindings(action)
  local names = {}
  for name in string.gmatch(select(2, look_up("input.bindings", 1, action)), "[^\n]+") do
    names[#names + 1] = name
  end
  return names
end

---Every name of a key or a button.
---@return string[]
function input.names()
  local names = {}
  for _, name in ipairs(native.button_names()) do
    names[#names + 1] = name ~= "any" and name or nil
  end
  return names
end

-- Whether an action has a key's name, and yet that key does not set it off.
---@param action string
---@param bound string One on each line.
---@return boolean
local function hides_key(action, bound)
  local is_key = string.find(action, "^[^\n]+$") and native.button_set(action)
  return is_key ~= nil and native.button_set(bound .. "\n" .. action) ~= native.button_set(bound)
end

---Names actions: after `input.bind { jump = { "space", "pad_a" } }`, `"jump"` is a name.
---@param actions table<string, string|string[]>
function input.bind(actions)
  local name = "input.bind"
  local bound = {}
  local run = runs.current
  for _, action in ipairs(ordered.keys(check.type(name, 1, actions, "table"))) do
    local arg = "the keys of " .. check.shown(action)
    local given = actions[action]
    local names = {}
    given = type(given) == "string" and { given } or given
    for i = 1, check.list(name, arg, given) do
      names[i] = select(2, look_up(name, "each of " .. arg, given[i], true))
    end
    local lower = string.lower(check.type(name, "an action's name", action, "string"))
    local joined = table.concat(names, "\n")
    if hides_key(lower, joined) then
      local problem = "%sinput.bind: the action %q hides the key of that name; rename it, or add %q to its keys"
      native.warn(string.format(problem, check.where(), action, lower))
    end
    bound[lower] = joined
  end
  for action, names in next, bound do
    run.bindings[action] = names
  end
  run.buttons = {}
end

---Arrows, WASD, d-pad and left stick, as a vector no longer than 1.
---Player 1 is WASD and pad 1; player 2 the arrows and pad 2.
---@param player integer?
---@return Vec2
function input.direction(player)
  touch_controls.wants_stick = true
  native.direction(out, check.optional(check.whole, "input.direction", 1, player, 0, 1, PADS))
  return vectors.new2(out.x, out.y)
end

---@param name string
---@param arg Argument
---@param key any
---@param direction string
---@return number
local function amount(name, arg, key, direction)
  return native.is_down(buttons(name, arg, key, direction)) and 1 or 0
end

---As `input.direction`, from any four names.
---@param left string
---@param right string
---@param up string
---@param down string
---@return Vec2
function input.vector(left, right, up, down)
  local name = "input.vector"
  local x = -amount(name, 1, left, "left") + amount(name, 2, right, "right")
  local y = -amount(name, 3, up, "up") + amount(name, 4, down, "down")
  native.limit(out, x, y, 0, 1)
  return vectors.new2(out.x, out.y)
end

---Shows or hides the mouse's pointer over the game.
---@param visible boolean
function input.cursor(visible)
  native.show_cursor(check.type("input.cursor", 1, visible, "boolean"))
end

---Where the mouse is, in the game's pixels.
---@return Vec2
function input.mouse()
  native.mouse(out)
  return vectors.new2(out.x, out.y)
end

---The notches that the wheel turned in this frame. Up is positive.
---@return number
function input.wheel()
  return native.wheel()
end

---The characters typed in this frame.
---@return string
function input.text()
  return (native.typed())
end

---From -1 to 1: from two names of keys, or from one of an axis, such as `"pad_left_x"` or `"pad2_right_trigger"`.
---@param minus string
---@param plus string?
---@return number
function input.axis(minus, plus)
  local name = "input.axis"
  if plus ~= nil then
    local less = buttons(name, 1, minus)
    local more = buttons(name, 2, plus)
    -- Two actions such as "back" and "forward" lie along the axis that their keys suggest.
    local first_key = string.match(runs.current.bindings[minus] or minus, "[^\n]*")
    local along = AXIS_DIRECTIONS[touch_controls.usual_direction(first_key)]
    touch_controls.asked[minus] = along and along[1] or true
    touch_controls.asked[plus] = along and along[2] or true
    return (native.is_down(more) and 1 or 0) - (native.is_down(less) and 1 or 0)
  end
  axes[minus] = axes[minus] or check.succeeded(name, native.axis_number(check.type(name, 1, minus, "string")))
  touch_controls.wants_stick = touch_controls.wants_stick or axes[minus] % 8 < 2
  return native.axis(axes[minus])
end

---A stick's tilt, past a round dead zone.
---@param side "left"|"right"
---@param pad integer?
---@return Vec2
function input.stick(side, pad)
  local is_right = check.choice("input.stick", 1, side, SIDES)
  touch_controls.wants_stick = touch_controls.wants_stick or not is_right
  native.stick(out, is_right, check.optional(check.whole, "input.stick", 2, pad, 0, 1, PADS))
  return vectors.new2(out.x, out.y)
end

---The fingers on the picture, the oldest first. One that has lifted is listed for one last frame. The first finger is
---also the mouse.
---@return { id: integer, x: number, y: number, pressed: boolean, released: boolean }[]
function input.touches()
  local touches = {}
  while native.touch(finger, #touches) do
    local touch = { id = finger.id, x = finger.x, y = finger.y }
    touch.pressed = finger.is_pressed == 1
    touch.released = finger.is_released == 1
    touches[#touches + 1] = touch
  end
  return touches
end

---The device that the player used last.
---@return "keyboard"|"mouse"|"pad"|"touch"
function input.device()
  return DEVICES[native.device()]
end

---What to show in a prompt for an action or a key, on the device that was used last: such as `"Space"` or `"A"`.
---@param name string
---@return string
function input.label(name)
  look_up("input.label", 1, name)
  local bound = keys.of(string.lower(name))
  local device = input.device()
  if device == "touch" then return keys.first_on(bound, "mouse") and "Tap" or keys.label_of(string.lower(name)) end
  return keys.label_of(keys.first_on(bound, device) or keys.first_on(bound, "keyboard") or bound[1] or "")
end

---Whether a pad is plugged in: that one, from 1 to 4, or else any. In a test, a pad is once it has been used.
---@param pad integer?
---@return boolean
function input.connected(pad)
  check.optional(check.whole, "input.connected", 1, pad, nil, 1, PADS)
  for number = pad or 1, pad or PADS do
    if native.is_connected(number - 1) then return true end
  end
  return false
end

---Asks for a phone's keyboard, or puts it away. What is typed comes through `input.text`.
---@param on boolean
function input.typing(on)
  touch_controls.is_typing = check.type("input.typing", 1, on, "boolean")
end

return { globals = { input = input } }

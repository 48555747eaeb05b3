-- `input`: keys, the mouse, pads and actions. Each name is resolved once to a native set of buttons, and then cached.

local check = require "script.support.check"
local native = require "script.vm.native"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"
local vectors = require "script.support.vectors"

local out = native.Vector.new()

local input = {}

local PADS = 4
local SIDES = { left = false, right = true }
local axes = {}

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
---@return number
local function buttons(name, arg, key)
  local known = runs.current.buttons
  if not known[key] then known[key] = look_up(name, arg, key) end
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
---@param keys string One on each line.
---@return boolean
local function hides_key(action, keys)
  local is_key = string.find(action, "^[^\n]+$") and native.button_set(action)
  return is_key ~= nil and native.button_set(keys .. "\n" .. action) ~= native.button_set(keys)
end

---Names actions: after `input.bind { jump = { "space", "pad_a" } }`, `"jump"` is a name.
---@param actions table<string, string|string[]>
function input.bind(actions)
  local name = "input.bind"
  local bound = {}
  local run = runs.current
  for _, action in ipairs(ordered.keys(check.type(name, 1, actions, "table"))) do
    local arg = "the keys of " .. check.shown(action)
    local keys = actions[action]
    local names = {}
    keys = type(keys) == "string" and { keys } or keys
    for i = 1, check.list(name, arg, keys) do
      names[i] = select(2, look_up(name, "each of " .. arg, keys[i], true))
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
  native.direction(out, check.optional(check.whole, "input.direction", 1, player, 0, 1, PADS))
  return vectors.new2(out.x, out.y)
end

---As `input.direction`, from any four names.
---@param left string
---@param right string
---@param up string
---@param down string
---@return Vec2
function input.vector(left, right, up, down)
  local name = "input.vector"
  local x = (native.is_down(buttons(name, 1, left)) and -1 or 0) + (native.is_down(buttons(name, 2, right)) and 1 or 0)
  local y = (native.is_down(buttons(name, 3, up)) and -1 or 0) + (native.is_down(buttons(name, 4, down)) and 1 or 0)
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
    return (native.is_down(more) and 1 or 0) - (native.is_down(less) and 1 or 0)
  end
  axes[minus] = axes[minus] or check.succeeded(name, native.axis_number(check.type(name, 1, minus, "string")))
  return native.axis(axes[minus])
end

---A stick's tilt, past a round dead zone.
---@param side "left"|"right"
---@param pad integer?
---@return Vec2
function input.stick(side, pad)
  local is_right = check.choice("input.stick", 1, side, SIDES)
  native.stick(out, is_right, check.optional(check.whole, "input.stick", 2, pad, 0, 1, PADS))
  return vectors.new2(out.x, out.y)
end

return { globals = { input = input } }

-- `carom.ui`: an immediate-mode interface. Each function checks its arguments, works out its result from what
-- `ui_state` has made of the input, and hands its widget to `ui_layout`.
local check = require "script.support.check"
local fields = require "script.api.ui_field"
local kinds = require "script.api.ui_widgets"
local layout = require "script.api.ui_layout"
local native = require "script.vm.native"
local state = require "script.api.ui_state"
local themes = require "script.api.ui_theme"
local touch_controls = require "script.api.touch_controls"
local vectors = require "script.support.vectors"

local optional = check.optional

local ui = {}

---@class WidgetOptions
---@field box Rect? Places it by hand, in the screen's pixels.
---@field id any Tells it from another with the same label in its panel.
---@field tip string? Is shown when the pointer or the focus rests on it.
---@field enabled boolean? If false, it is dimmed and takes no input.

---@class PanelOptions
---@field title string?
---@field box Rect? By default it is centred, and as large as its widgets.
---@field modal boolean? If true, what lies under it is dimmed and takes no input.
---@field id any Tells it from another with the same title.

local COMMON = "box id tip enabled "
local WIDGET_OPTIONS = check.names(COMMON)
local SLIDER_OPTIONS = check.names(COMMON .. "min max step")
local FIELD_OPTIONS = check.names(COMMON .. "max")
local PANEL_OPTIONS = check.names "title box modal id"
local AREA_OPTIONS = check.names "tip enabled"
local SLIDER_STEPS = 10
local FARTHEST = 1e9

local point = native.Vector.new()

---@param name string
---@param arg Argument
---@param value any
---@return string
local function read_text(name, arg, value)
  if type(value) == "number" then return tostring(value) end
  return check.type(name, arg, value, "string")
end

---@param name string
---@param arg Argument
---@param box any
---@return Rect
local function read_box(name, arg, box)
  if type(box) ~= "table" or not (box.x and box.y and box.w and box.h) then
    check.wrong(name, arg, "a rect such as { x = 10, y = 10, w = 80, h = 20 }", box)
  end
  return {
    x = check.within(name, "the x of its box", box.x, -FARTHEST, FARTHEST),
    y = check.within(name, "the y of its box", box.y, -FARTHEST, FARTHEST),
    w = check.within(name, "the w of its box", box.w, 0, FARTHEST),
    h = check.within(name, "the h of its box", box.h, 0, FARTHEST),
  }
end

---@param name string
---@param arg Argument
---@param id any
---@return any
local function read_id(name, arg, id)
  if id == nil or id ~= id or id == false then check.wrong(name, arg, "a string, a number or a table", id) end
  return id
end

-- Checks the options that all widgets have, and then finds the widget. With no id, it remembers nothing.
---@param name string
---@param kind WidgetKind
---@param id any
---@param label string
---@param options table
---@return Widget
local function begin_widget(name, kind, id, label, options)
  local box = optional(read_box, name, 'option "box"', options.box)
  local tip = optional(read_text, name, 'option "tip"', options.tip)
  local is_enabled = optional(check.type, name, 'option "enabled"', options.enabled, true, "boolean")
  local panel = kind ~= layout.PANEL and layout.current_panel() or nil
  id = optional(read_id, name, 'option "id"', options.id, id)
  local widget = id == nil and { kind = kind } or state.widget(name, kind, panel, id)
  widget.label = label
  widget.panel = panel
  widget.box = box
  widget.tip = tip
  widget.is_enabled = is_enabled
  return widget
end

---@param which "click"|"move"
local function play_sound(which)
  local sound = themes.current().sounds[which]
  if sound then sound:play() end
end

---@param widget Widget
---@return boolean
local function is_activated(widget)
  local is_so = state.activated == widget and widget.is_enabled
  if is_so then play_sound "click" end
  return is_so
end

---@param widget Widget
---@return integer
local function nudge_of(widget)
  local nudge = state.focused == widget and widget.is_enabled and state.nudge or 0
  if nudge ~= 0 then play_sound "move" end
  return nudge
end

---Stacks the widgets that `fn` makes in rows. It hides what lies under it from the pointer, and scrolls if it is too
---tall.
---@param options PanelOptions
---@param fn function
function ui.panel(options, fn)
  local name = "ui.panel"
  check.options(name, 1, check.type(name, 1, options, "table"), PANEL_OPTIONS)
  check.callable(name, 2, fn)
  local title = optional(read_text, name, 'option "title"', options.title)
  local is_modal = optional(check.type, name, 'option "modal"', options.modal, false, "boolean")
  local id = options.id or title and "the panel " .. title or layout.untitled_id()
  local panel = begin_widget(name, layout.PANEL, id, title or "", options)
  panel.is_modal = is_modal
  layout.add_container(name, panel, fn)
end

---Puts the widgets that `fn` makes side by side.
---@param fn function
---@param options WidgetOptions?
function ui.row(fn, options)
  check.callable("ui.row", 1, fn)
  options = check.options("ui.row", 2, options, WIDGET_OPTIONS)
  layout.add_container("ui.row", begin_widget("ui.row", layout.ROW, nil, "", options), fn)
end

---A clipped list of the widgets that `fn` makes, which follows the wheel, a drag and the focus.
---@param id any
---@param height number
---@param fn function
---@param options WidgetOptions?
function ui.scroll(id, height, fn, options)
  local name = "ui.scroll"
  read_id(name, 1, id)
  check.within(name, 2, height, 0, FARTHEST)
  check.callable(name, 3, fn)
  local scroll = begin_widget(name, layout.SCROLL, id, "", check.options(name, 4, options, WIDGET_OPTIONS))
  scroll.height = height
  layout.add_container(name, scroll, fn)
end

---A text, which wraps if it is too wide.
---@param text string|number
---@param options WidgetOptions?
function ui.label(text, options)
  local name = "ui.label"
  text = read_text(name, 1, text)
  options = check.options(name, 2, options, WIDGET_OPTIONS)
  -- Only one with a tip has to be known again.
  layout.add(begin_widget(name, kinds.label, options.tip and text, text, options))
end

---Returns true once, when it is clicked or activated.
---@param label string
---@param options WidgetOptions?
---@return boolean
function ui.button(label, options)
  local name = "ui.button"
  label = read_text(name, 1, label)
  local button = begin_widget(name, kinds.button, label, label, check.options(name, 2, options, WIDGET_OPTIONS))
  layout.add(button)
  return is_activated(button)
end

---Returns the new value. By default it goes from 0 to 1, in ten steps. A `step` of 0 makes it smooth.
---@param label string
---@param value number
---@param options WidgetOptions|{ min: number?, max: number?, step: number? }|nil
---@return number
function ui.slider(label, value, options)
  local name = "ui.slider"
  label = read_text(name, 1, label)
  check.number(name, 2, value)
  options = check.options(name, 3, options, SLIDER_OPTIONS)
  local low = optional(check.within, name, 'option "min"', options.min, 0, -1e100, 1e100)
  local high = optional(check.within, name, 'option "max"', options.max, 1, -1e100, 1e100)
  if high <= low then check.fail(name, string.format("max (%s) must be above min (%s)", high, low)) end
  local step = optional(check.size, name, 'option "step"', options.step, (high - low) / SLIDER_STEPS)
  local slider = begin_widget(name, kinds.slider, label, label, options)

  local wanted = nil
  local nudge = nudge_of(slider)
  local is_held = state.active == slider and slider.is_enabled and slider.control_x
  if is_held and state.press_x >= slider.control_x - themes.current().inset then
    wanted = low + (high - low) * (state.x - slider.control_x) / slider.control_w
  elseif nudge ~= 0 then
    wanted = value + nudge * (step > 0 and step or (high - low) / SLIDER_STEPS)
  end
  if wanted and wanted >= high then
    value = high
  elseif wanted then
    local steps = (wanted - low) / step
    if steps - steps == 0 then wanted = low + math.floor(steps + 0.5) * step end
    -- Six steps of 0.1 are to be 0.6, and not 0.6000000000000001.
    value = math.min(math.max(tonumber(string.format("%.14g", wanted)) or low, low), high)
  end
  slider.share = math.min(math.max((value - low) / (high - low), 0), 1)
  layout.add(slider)
  return value
end

---A switch. Returns the new value.
---@param label string
---@param value boolean?
---@param options WidgetOptions?
---@return boolean
function ui.toggle(label, value, options)
  local name = "ui.toggle"
  label = read_text(name, 1, label)
  value = optional(check.type, name, 2, value, false, "boolean")
  local toggle = begin_widget(name, kinds.toggle, label, label, check.options(name, 3, options, WIDGET_OPTIONS))
  local nudge = nudge_of(toggle)
  if nudge ~= 0 then value = nudge > 0 end
  toggle.value = value ~= is_activated(toggle)
  layout.add(toggle)
  return toggle.value
end

---Goes round a list of values. Returns the one that is chosen.
---@param label string
---@param value any
---@param values any[]
---@param options WidgetOptions?
---@return any
function ui.choice(label, value, values, options)
  local name = "ui.choice"
  label = read_text(name, 1, label)
  local names = {}
  local position = nil
  for index = 1, check.list(name, 3, values) do
    if values[index] == nil then check.wrong(name, "each of its values", "a value", nil) end
    names[index] = tostring(values[index])
    if position == nil and values[index] == value then position = index end
  end
  if not position then check.wrong(name, 2, "one of the values in argument 3", value) end
  local choice = begin_widget(name, kinds.choice, label, label, check.options(name, 4, options, WIDGET_OPTIONS))

  local step = nudge_of(choice)
  if is_activated(choice) then
    local share = state.active == choice and choice.control_x and (state.x - choice.control_x) / choice.control_w
    step = share and share > -0.1 and share < 0.25 and -1 or 1
  end
  choice.names = names
  choice.position = (position - 1 + step) % #names + 1
  layout.add(choice)
  return values[choice.position]
end

---A line of text to type in. Returns the new text, of at most `max` characters.
---@param label string
---@param value string
---@param options WidgetOptions|{ max: integer? }|nil
---@return string
function ui.field(label, value, options)
  local name = "ui.field"
  label = read_text(name, 1, label)
  check.type(name, 2, value, "string")
  options = check.options(name, 3, options, FIELD_OPTIONS)
  local most = optional(check.whole, name, 'option "max"', options.max, math.huge, 0, FARTHEST)
  local field = begin_widget(name, kinds.field, label, label, options)

  if value ~= field.value then field.caret = #value end
  local is_pointed_at = state.active == field and not state.is_released or state.activated == field and state.active
  if is_pointed_at then field.caret = fields.caret_at_pointer(field, value) end
  -- A phone's keyboard comes with a tap, and goes with Enter or a tap elsewhere.
  if state.active and state.active ~= field or state.activated == field then field.is_open = false end
  if is_pointed_at then field.is_open = true end
  if state.focused == field and field.is_enabled then
    value, field.caret = fields.edit(value, field.caret, most)
    touch_controls.has_open_field = field.is_open
  end
  field.value = value
  layout.add(field)
  return value
end

-- A point through the present transform, or back through it.
---@param x number
---@param y number
---@param is_inverted boolean
---@return number, number
local function transformed(x, y, is_inverted)
  native.through_transform(point, x, y, is_inverted)
  return point.x, point.y
end

---What the pointer is doing to an area.
---@class AreaState
---@field hovered boolean
---@field held boolean
---@field clicked boolean It was pressed and released with no drag.
---@field dragged Vec2? The offset since the press, while it is held and as it is released.
---@field dropped boolean It was released after a drag.

---For things that you draw yourself, and for drag and drop. The box is where `gfx.rect` would draw it now. While one
---area is dragged, the one under it is `hovered`.
---@param id any
---@param box Rect
---@param options { tip: string?, enabled: boolean? }?
---@return AreaState
function ui.area(id, box, options)
  local name = "ui.area"
  read_id(name, 1, id)
  box = read_box(name, 2, box)
  local label = (type(id) == "string" or type(id) == "number") and tostring(id) or ""
  local area = begin_widget(name, kinds.area, id, label, check.options(name, 3, options, AREA_OPTIONS))
  local x1, y1 = transformed(box.x, box.y, false)
  local x2, y2 = transformed(box.x + box.w, box.y + box.h, false)
  area.box = { x = math.min(x1, x2), y = math.min(y1, y2), w = math.abs(x2 - x1), h = math.abs(y2 - y1) }
  layout.add(area)

  local is_active = state.active == area and area.is_enabled
  local result = { hovered = state.hovered == area and area.is_enabled, held = is_active and not state.is_released }
  result.clicked = is_active and state.activated == area and not state.has_dragged
  result.dropped = is_active and state.is_released and state.has_dragged
  if is_active then
    local x, y = transformed(state.x, state.y, true)
    local press_x, press_y = transformed(state.press_x, state.press_y, true)
    result.dragged = vectors.new2(x - press_x, y - press_y)
  end
  return result
end

---Changes the look of all that is drawn from now on. With no argument, goes back to the default.
---@param options ThemeOptions?
function ui.theme(options)
  themes.set("ui.theme", options)
end

---Whether the pointer is over the interface or dragging in it, so that the game should ignore a click.
---@return boolean
function ui.has_pointer()
  return state.hovered ~= nil or state.active ~= nil or state.modal ~= nil
end

local module = { globals = { ui = ui } }

function module.begin_frame()
  local focused = state.focused
  themes.begin_frame()
  layout.begin_frame()
  state.begin_frame()
  touch_controls.has_open_field = false
  if focused and state.focused and focused ~= state.focused and state.shows_focus then play_sound "move" end
end

module.end_frame = layout.draw_tip

return module

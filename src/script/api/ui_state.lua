-- What `carom.ui` remembers from frame to frame, and how it reads the player's input.
--
-- The script describes its widgets anew in every frame. Each is found again by its panel and its id, and keeps the rect
-- that it was last drawn in. As a frame begins, the input is tested against those rects, which gives the widget that is
-- hovered, held, focused or clicked. So a press that opens a menu never also activates something in it.
local check = require "script.support.check"
local native = require "script.vm.native"

---@class Widget
---@field kind WidgetKind
---@field id any
---@field label string
---@field panel Widget? The panel that it is in.
---@field scroller Widget? The innermost container that can scroll it.
---@field is_enabled boolean
---@field tip string?
---@field line integer Widgets that lie side by side have the same.
---@field x number
---@field y number
---@field w number
---@field h number
---@field left number With the next three, the part of it that shows.
---@field top number
---@field right number
---@field bottom number
---@field [string] any What its kind keeps besides.

local state = {
  -- Those of the last frame and of this one, from back to front.
  ---@type Widget[]
  shown = {},
  ---@type Widget[]
  drawn = {},
  ---@type Widget?
  hovered = nil,
  -- The widget that the pointer went down on, for as long as it stays down and in the frame in which it comes up.
  ---@type Widget?
  active = nil,
  is_released = false,
  has_dragged = false,
  -- Where the pointer is, and where it went down.
  x = 0,
  y = 0,
  press_x = 0,
  press_y = 0,
  ---@type Widget?
  focused = nil,
  -- The widget that was clicked or activated in this frame.
  ---@type Widget?
  activated = nil,
  -- -1 or 1 if left or right was pressed on the focused widget.
  nudge = 0,
  -- Whether the player last used keys or a pad, and so needs to see the focus.
  shows_focus = true,
  -- The widget whose tip is due.
  ---@type Widget?
  tipped = nil,
  ---@type Widget?
  modal = nil,
}

local DRAG_PIXELS = 4
local TIP_SECONDS = 0.4
local REPEAT_DELAY = 0.4
local REPEAT_PERIOD = 0.08
local WHEEL_SHARE = 0.3
local MAX_REMEMBERED_PANELS = 100
local NO_PANEL = {}

local BUTTONS = { pointer = "mouse_left", accept = "enter\nnumpad_enter\npad_a", space = "space" }
for _, direction in ipairs { "left", "right", "up", "down" } do
  BUTTONS[direction] = direction .. "\npad_" .. direction
end
---@type table<string, number>
local button_sets = setmetatable({}, {
  __index = function(sets, name)
    sets[name] = native.button_set(BUTTONS[name] or name)
    return sets[name]
  end,
})

-- The widgets of this frame and of the last, by their panel's id and then by their own.
---@type table<any, table<any, Widget>>, table<any, table<any, Widget>>
local widgets, earlier_widgets = {}, {}
-- The id of the widget that each panel last had in focus.
local last_focus = {}
local remembered_count = 0
---@type Widget?
local tip_candidate = nil
local tip_seconds = 0
local pointer = native.Vector.new()

-- Whether a key was pressed, or is repeating.
---@param name string
---@return boolean
function state.repeats(name)
  return native.is_repeated(button_sets[name], REPEAT_DELAY, REPEAT_PERIOD)
end

-- The widget that has this id, with what it remembers from the last frame.
---@param name string
---@param kind WidgetKind
---@param panel Widget?
---@param id any
---@return Widget
function state.widget(name, kind, panel, id)
  local scope = panel and panel.id or NO_PANEL
  widgets[scope] = widgets[scope] or {}
  if widgets[scope][id] then
    local problem = "two widgets are called %s; give each its own id, as in { id = 2 }"
    check.fail(name, string.format(problem, check.shown(id)))
  end
  local widget = earlier_widgets[scope] and earlier_widgets[scope][id]
  ---@diagnostic disable-next-line: missing-fields (the caller and the layout fill in the rest)
  if not widget or widget.kind ~= kind then widget = { kind = kind, id = id } end
  widgets[scope][id] = widget
  return widget
end

-- Lets a call that has failed be made again in the same frame.
---@param widget Widget
function state.forget(widget)
  local scope = widgets[widget.panel and widget.panel.id or NO_PANEL]
  if scope and widget.id ~= nil then scope[widget.id] = nil end
end

---@param widget Widget
---@return boolean
local function is_under_pointer(widget)
  return state.x >= widget.left and state.x < widget.right and state.y >= widget.top and state.y < widget.bottom
end

-- The widgets that take input: all, or those from the last modal panel on.
---@return Widget[]
local function usable_widgets()
  local first = 1
  for index, widget in ipairs(state.shown) do
    if widget.is_modal then first = index end
  end
  return table.move(state.shown, first, #state.shown, 1, {})
end

---@param widget Widget?
local function focus(widget)
  state.focused = widget
  if not (widget and widget.panel) then return end
  if last_focus[widget.panel.id] == nil then remembered_count = remembered_count + 1 end
  if remembered_count > MAX_REMEMBERED_PANELS then
    last_focus = {}
    remembered_count = 1
  end
  last_focus[widget.panel.id] = widget.id
end

---@param widget Widget
---@return boolean
local function can_focus(widget)
  return widget.kind.takes_focus == true and widget.is_enabled
end

-- A drag up or down on something in a list scrolls the list instead.
---@param active Widget
local function begin_drag(active)
  state.has_dragged = true
  local is_upright = math.abs(state.y - state.press_y) > math.abs(state.x - state.press_x)
  local scroller = active.overflow and active or active.scroller
  if scroller and scroller.overflow > 0 and (is_upright or active == scroller) then
    state.active = scroller
    scroller.offset_at_press = scroller.offset
  end
end

---@param usable Widget[]
local function read_pointer(usable)
  native.mouse(pointer)
  state.x = pointer.x
  state.y = pointer.y
  local is_pressed = native.is_pressed(button_sets.pointer)
  local is_held = native.is_mouse_held()
  if state.is_released then state.active = nil end

  -- What is dragged lies under the pointer itself, and must not hide where it may be dropped.
  local dragged = state.has_dragged and not is_pressed and state.active
  local has_pointer = is_held or is_pressed or state.active or native.device() ~= native.Device.touch
  state.hovered = nil
  for _, widget in ipairs(has_pointer and usable or {}) do
    if is_under_pointer(widget) and not (widget == dragged and widget.kind.is_draggable) then state.hovered = widget end
  end

  if is_pressed then
    state.active = state.hovered
    state.has_dragged = false
    state.press_x = state.x
    state.press_y = state.y
    if state.active and can_focus(state.active) then focus(state.active) end
  end
  local active = state.active
  local distance = math.max(math.abs(state.x - state.press_x), math.abs(state.y - state.press_y))
  if active and not state.has_dragged and distance >= DRAG_PIXELS then begin_drag(active) end
  active = state.active
  if active and active.offset_at_press and state.has_dragged then
    active.offset = active.offset_at_press - (state.y - state.press_y)
  end
  state.is_released = not is_held
  if active and active == state.hovered and not is_held then state.activated = active end

  local scroller = state.hovered and (state.hovered.overflow and state.hovered or state.hovered.scroller)
  if scroller then scroller.offset = scroller.offset - native.wheel() * WHEEL_SHARE * scroller.h end
end

-- The widget on the next line up or down that is nearest across, going round at the ends.
---@param list Widget[]
---@param position integer
---@param step integer
---@return Widget
local function on_next_line(list, position, step)
  local from = list[position]
  local function distance(widget) return math.abs(widget.x + widget.w / 2 - from.x - from.w / 2) end
  local best = from
  for offset = 1, #list - 1 do
    local widget = list[(position - 1 + offset * step) % #list + 1]
    if best ~= from and widget.line ~= best.line then break end
    if widget.line ~= from.line and (best == from or distance(widget) < distance(best)) then best = widget end
  end
  return best
end

---@param widget Widget
local function scroll_into_view(widget)
  local scroller = widget.scroller
  local y = widget.y
  while scroller do
    local shift = math.min(y - scroller.view_top, 0) + math.max(y + widget.h - scroller.view_bottom, 0)
    scroller.offset = scroller.offset + shift
    y = y - shift
    scroller = scroller.scroller
  end
end

-- Keeps the focus on a widget that can have it, and returns those that can, with its position among them.
---@param usable Widget[]
---@return Widget[], integer
local function find_focus(usable)
  local list = {}
  local current, remembered
  for _, widget in ipairs(usable) do
    if can_focus(widget) then
      list[#list + 1] = widget
      if widget == state.focused then current = #list end
      if widget.panel and last_focus[widget.panel.id] == widget.id then remembered = #list end
    end
  end
  local position = current or remembered or 1
  state.focused = list[position]
  return list, position
end

---@param usable Widget[]
local function read_keys(usable)
  local list, position = find_focus(usable)
  local focused = state.focused
  if not focused then return end
  local down = (state.repeats "down" and 1 or 0) - (state.repeats "up" and 1 or 0)
  local across = (state.repeats "right" and 1 or 0) - (state.repeats "left" and 1 or 0)
  local neighbour = list[position + across]
  local has_space = native.is_pressed(button_sets.space) and not focused.kind.takes_text
  if native.is_pressed(button_sets.accept) or has_space then
    state.activated = focused
  elseif down ~= 0 then
    focus(on_next_line(list, position, down))
  elseif focused.kind.takes_nudge then
    state.nudge = across
  elseif neighbour and (neighbour.line == focused.line or neighbour.box and focused.box) then
    focus(neighbour)
  end
  if state.focused ~= focused then scroll_into_view(state.focused) end
end

function state.begin_frame()
  if not (state.drawn[1] or state.shown[1] or next(widgets)) then return end
  -- A menu that is opened again starts from its first widget, but one that another has replaced keeps its place.
  if not state.drawn[1] then last_focus = {} end
  native.note_widgets()
  state.shown = state.drawn
  state.drawn = {}
  earlier_widgets = widgets
  widgets = {}
  state.activated = nil
  state.nudge = 0

  local usable = usable_widgets()
  state.modal = usable[1] and usable[1].is_modal and usable[1] or nil
  read_pointer(usable)
  read_keys(usable)
  local device = native.device()
  state.shows_focus = device == native.Device.keyboard or device == native.Device.pad

  local candidate = state.shows_focus and state.focused or not state.shows_focus and state.hovered or nil
  local is_dragging = state.has_dragged and not state.is_released
  tip_seconds = candidate == tip_candidate and not is_dragging and tip_seconds + native.dt() or 0
  tip_candidate = candidate
  state.tipped = tip_seconds >= TIP_SECONDS and candidate or nil
end

-- For tests and the bot: the label, and then the centre, of each widget that the pointer can reach.
---@return string[] labels
---@return number[] centers
function state.list_widgets()
  local labels = {}
  local centers = {}
  for _, widget in ipairs(state.drawn) do
    if widget.is_modal then
      labels = {}
      centers = {}
    end
    if widget.kind.takes_clicks and widget.right > widget.left and widget.bottom > widget.top then
      labels[#labels + 1] = widget.label
      centers[#centers + 1] = math.floor((widget.left + widget.right) / 2)
      centers[#centers + 1] = math.floor((widget.top + widget.bottom) / 2)
    end
  end
  return labels, centers
end

return state

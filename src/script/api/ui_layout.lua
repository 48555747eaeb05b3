-- Lays out and draws the widgets of `carom.ui`.
--
-- A container collects its children while the script's function runs. When the outermost one closes, one pass measures
-- each widget from the leaves up, and a second gives each its rect from the root down and draws it. So a panel is as
-- large as its contents from its first frame.
local check = require "script.support.check"
local color = require "script.api.color"
local effects = require("script.api.effects").globals.gfx
local gfx = require("script.api.gfx").globals.gfx
local guard = require "script.support.guard"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local state = require "script.api.ui_state"
local text = require("script.api.text").globals.gfx
local themes = require "script.api.ui_theme"

local floor = math.floor
local max = math.max
local min = math.min

---@class WidgetKind
---@field measure fun(widget: Widget, style: Style, room: number): number, number Its least width and its height.
---@field draw fun(widget: Widget, style: Style)
---@field takes_clicks boolean?
---@field takes_focus boolean?
---@field takes_nudge boolean? Whether left and right change its value.
---@field takes_text boolean?
---@field is_draggable boolean?

local layout = {}

local MAX_DEPTH = 32
local BACKDROP = color.read("ui", 1, "#080a18a0")
local SHADOW = color.read("ui", 1, "#00000060")

-- The containers that are open, the outermost first.
---@type Widget[]
local open = {}
-- Panels that were opened inside another, and are drawn over it.
---@type Widget[]
local inner_panels = {}
local line_count = 0
local untitled_count = 0
-- Where the next widget goes that is in no panel.
local next_y = 0
-- What drawing is limited to.
local clip = { left = 0, top = 0, right = 0, bottom = 0 }

function layout.begin_frame()
  if open[1] then open = {} end
  if inner_panels[1] then inner_panels = {} end
  line_count = 0
  untitled_count = 0
  next_y = 0
end

---@return Widget?
function layout.current_panel()
  for depth = #open, 1, -1 do
    if open[depth].kind == layout.PANEL then return open[depth] end
  end
end

-- An id for a panel that has neither an id nor a title.
---@return string
function layout.untitled_id()
  untitled_count = untitled_count + 1
  return "panel " .. untitled_count
end

---@param left number
---@param top number
---@param right number
---@param bottom number
local function set_clip(left, top, right, bottom)
  clip = { left = left, top = top, right = max(left, right), bottom = max(top, bottom) }
  native.clip(left, top, clip.right - left, clip.bottom - top)
end

-- Draws within a part of the present clip.
---@param x number
---@param y number
---@param w number
---@param h number
---@param draw fun(widget: Widget, style: Style)
---@param widget Widget
---@param style Style
function layout.clipped(x, y, w, h, draw, widget, style)
  local outer = clip
  set_clip(max(x, outer.left), max(y, outer.top), min(x + w, outer.right), min(y + h, outer.bottom))
  draw(widget, style)
  set_clip(outer.left, outer.top, outer.right, outer.bottom)
end

---@param widget Widget
---@param style Style
---@param room number
local function measure(widget, style, room)
  widget.least_w, widget.least_h = widget.kind.measure(widget, style, widget.box and widget.box.w or room)
end

-- Gives a widget its rect, and draws it.
---@param widget Widget
---@param style Style
---@param x number
---@param y number
---@param w number
---@param h number
local function place(widget, style, x, y, w, h)
  widget.x = x
  widget.y = y
  widget.w = w
  widget.h = h
  widget.left = max(x, clip.left)
  widget.top = max(y, clip.top)
  widget.right = min(x + w, clip.right)
  widget.bottom = min(y + h, clip.bottom)
  widget.line = line_count
  if widget.kind ~= layout.ROW then state.drawn[#state.drawn + 1] = widget end
  if widget.children or widget.bottom > widget.top then widget.kind.draw(widget, style) end
end

---@param container Widget
---@param child Widget
---@param style Style
---@param x number
---@param y number
---@param w number
---@param h number
local function place_child(container, child, style, x, y, w, h)
  child.scroller = container.overflow and container or container.scroller
  local box = child.box
  if box or container.kind ~= layout.ROW then line_count = line_count + 1 end
  if box then place(child, style, box.x, box.y, box.w, box.h) else place(child, style, x, y, w, h) end
end

-- Measures children that lie one under another.
---@param container Widget
---@param style Style
---@param room number
---@return number, number
local function measure_column(container, style, room)
  local w = 0
  local h = 0
  for _, child in ipairs(container.children) do
    measure(child, style, room)
    if not child.box then
      w = max(w, child.least_w)
      h = h + child.least_h + style.spacing
    end
  end
  container.content_h = max(h - style.spacing, 0)
  return w, container.content_h
end

---@param container Widget
---@param style Style
local function draw_children(container, style)
  local y = container.view_top - floor(container.offset)
  for _, child in ipairs(container.children) do
    place_child(container, child, style, container.view_left, y, container.view_w, child.least_h)
    if not child.box then y = y + child.least_h + style.spacing end
  end
end

-- Draws a container's children one under another. If they do not fit, they scroll, beside a bar.
---@param container Widget
---@param style Style
---@param x number
---@param y number
---@param w number
---@param h number
local function draw_column(container, style, x, y, w, h)
  container.overflow = max(container.content_h - h, 0)
  container.offset = min(max(container.offset or 0, 0), container.overflow)
  container.view_left = x
  container.view_top = y
  container.view_bottom = y + h
  container.view_w = w
  if container.overflow == 0 then return draw_children(container, style) end

  local bar_w = 2 * style.unit
  container.view_w = max(w - 2 * bar_w, 0)
  layout.clipped(x, y, w, h, draw_children, container, style)
  local thumb_h = min(max(h * h / container.content_h, 3 * bar_w), h)
  local thumb_y = y + (h - thumb_h) * container.offset / container.overflow
  native.rect(x + w - bar_w, y, bar_w, h, style.well, native.NONE)
  native.rect(x + w - bar_w, floor(thumb_y), bar_w, floor(thumb_h), style.muted, native.NONE)
end

---@type WidgetKind
layout.SCROLL = {
  measure = function(scroll, style, room)
    local bar_room = 4 * style.unit
    return measure_column(scroll, style, room - bar_room) + bar_room, scroll.height
  end,
  draw = function(scroll, style) draw_column(scroll, style, scroll.x, scroll.y, scroll.w, scroll.h) end,
}

---@type WidgetKind
layout.ROW = {
  measure = function(row, style, room)
    local w = -style.spacing
    local h = 0
    row.count = 0
    for _, child in ipairs(row.children) do
      measure(child, style, room)
      if not child.box then
        w = w + child.least_w + style.spacing
        h = max(h, child.least_h)
        row.count = row.count + 1
      end
    end
    return max(w, 0), h
  end,
  draw = function(row, style)
    local extra = (row.w - row.least_w) / row.count
    local x = row.x
    for _, child in ipairs(row.children) do
      local w = child.box and 0 or max(child.least_w + extra, 0)
      place_child(row, child, style, floor(x), row.y, floor(x + w) - floor(x), row.h)
      if not child.box then x = x + w + style.spacing end
    end
  end,
}

---@param panel Widget
---@param style Style
---@return number
local function title_height(panel, style)
  return panel.label == "" and 0 or style.line_height + style.spacing + 2 * style.unit
end

---@param style Style
---@param x number
---@param y number
---@param w number
---@param h number
local function draw_plate(style, x, y, w, h)
  if style.image then
    local size = objects.states[style.image].fields
    local widest = floor((min(size.w, size.h) - 1) / 2)
    gfx.push()
    gfx.translate(x, y)
    gfx.scale(style.unit)
    effects.panel(style.image, 0, 0, w / style.unit, h / style.unit, min(floor(style.slice or widest), widest))
    return gfx.pop()
  end
  local radius = style.radius * 1.5
  native.rounded(x, y + 2 * style.unit, w, h, radius, SHADOW, native.NONE)
  native.rounded(x, y, w, h, radius, style.panel, native.NONE)
  native.rounded(x, y, w, h, radius, style.border, style.unit)
end

---@type WidgetKind
layout.PANEL = {
  measure = function(panel, style, room)
    local w, h = measure_column(panel, style, room - 2 * style.padding)
    local title_w = text.text_size(panel.label, style.font)
    return max(w, title_w, style.control_width) + 2 * style.padding, h + title_height(panel, style) + 2 * style.padding
  end,
  draw = function(panel, style)
    local x, y, w, h = panel.x, panel.y, panel.w, panel.h
    local plate = panel.plate
    if not (plate and plate.x == x and plate.y == y and plate.w == w and plate.h == h) then
      draw_plate(style, x, y, w, h)
    end
    local title_x = floor(x + (w - text.text_size(panel.label, style.font)) / 2)
    text.text(panel.label, title_x, y + style.padding, style.accent, style.font)
    local top = style.padding + title_height(panel, style)
    local inner_w = max(w - 2 * style.padding, 0)
    draw_column(panel, style, x + style.padding, y + top, inner_w, max(h - top - style.padding, 0))
  end,
}

---@param panel Widget
local function draw_backdrop(panel)
  if panel.is_modal then native.rect(0, 0, native.width(), native.height(), BACKDROP, native.NONE) end
end

---@param widget Widget
---@param style Style
local function draw_root(widget, style)
  local room_w = max(native.width() - 2 * style.spacing, 0)
  local room_h = max(native.height() - 2 * style.spacing, 0)
  measure(widget, style, room_w)
  set_clip(0, 0, native.width(), native.height())
  widget.scroller = nil
  line_count = line_count + 1
  local box = widget.box
  local w = min(widget.least_w, room_w)
  local h = min(widget.least_h, room_h)
  if box then
    place(widget, style, box.x, box.y, box.w, box.h)
  elseif widget.kind == layout.PANEL then
    place(widget, style, floor((native.width() - w) / 2), floor((native.height() - h) / 2), w, h)
  else
    place(widget, style, style.spacing, next_y + style.spacing, w, h)
    next_y = next_y + style.spacing + h
  end
end

-- Puts a widget in the open container. With none, it is drawn at once.
---@param widget Widget
function layout.add(widget)
  if open[1] then
    table.insert(widget.kind == layout.PANEL and inner_panels or open[#open].children, widget)
    return
  end
  local style = themes.current()
  native.reset_view()
  draw_root(widget, style)
  for index, panel in ipairs(inner_panels) do
    draw_backdrop(panel)
    draw_root(panel, style)
    inner_panels[index] = nil
  end
  native.restore_view()
end

-- A panel's background goes where the panel last was, before its function runs, so that the script can draw on it.
---@param panel Widget
local function begin_panel(panel)
  panel.plate = nil
  if open[1] then return end
  panel.plate = panel.box or panel.x and { x = panel.x, y = panel.y, w = panel.w, h = panel.h }
  native.reset_view()
  draw_backdrop(panel)
  if panel.plate then draw_plate(themes.current(), panel.plate.x, panel.plate.y, panel.plate.w, panel.plate.h) end
  native.restore_view()
end

---@param widget Widget
local function forget_with_children(widget)
  state.forget(widget)
  for _, child in ipairs(widget.children or {}) do
    forget_with_children(child)
  end
end

-- Runs the script's function to fill a container. That has a coroutine of its own, so that after an error the container
-- can be closed while the error keeps its stack.
---@param name string
---@param container Widget
---@param fill function
function layout.add_container(name, container, fill)
  local depth = #open + 1
  if depth > MAX_DEPTH then check.fail(name, string.format("more than %d are open within each other", MAX_DEPTH)) end
  container.children = {}
  if container.kind == layout.PANEL then begin_panel(container) end
  open[depth] = container
  local thread = coroutine.create(function() return fill() end)
  local ok, problem = coroutine.resume(thread)
  open[depth] = nil
  if ok and coroutine.status(thread) == "dead" then return layout.add(container) end

  forget_with_children(container)
  if depth == 1 then inner_panels = {} end
  if ok then check.fail(name, "its function cannot wait or yield") end
  guard.raise_from(thread, problem)
end

-- Draws the tip that is due, over everything else.
function layout.draw_tip()
  local widget = state.tipped
  if not (widget and widget.tip) then return end
  local is_drawn = false
  for _, other in ipairs(state.drawn) do
    is_drawn = other == widget or is_drawn and not other.is_modal
  end
  if not is_drawn then return end

  local style = themes.current()
  local inset = 3 * style.unit
  style.wrapped_font.wrap = max(min(2 * style.control_width, native.width() - 2 * inset), 1)
  local w, h = text.text_size(widget.tip, style.wrapped_font)
  w = w + 2 * inset
  h = h + 2 * inset
  local x = floor(max(min((widget.left + widget.right - w) / 2, native.width() - w), 0))
  local above = widget.top - h - style.unit
  local y = floor(above >= 0 and above or min(widget.bottom + style.unit, native.height() - h))
  native.reset_view()
  native.rounded(x, y, w, h, style.radius, style.well, native.NONE)
  native.rounded(x, y, w, h, style.radius, style.muted, style.unit)
  text.text(widget.tip, x + inset, y + inset, style.text, style.wrapped_font)
  native.restore_view()
end

return layout

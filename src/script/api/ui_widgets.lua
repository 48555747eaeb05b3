-- How each kind of widget of `carom.ui` is measured and drawn. One that has a value shows its label on the left, and a
-- control of a fixed width on the right, so that the controls of a panel line up.
local layout = require "script.api.ui_layout"
local native = require "script.vm.native"
local state = require "script.api.ui_state"
local text = require("script.api.text").globals.gfx

local floor = math.floor
local NONE = native.NONE

---@type table<string, WidgetKind>
local kinds = {}

---@param words string
---@param style Style
---@return number
local function width_of(words, style)
  return (text.text_size(words, style.font))
end

---@param widget Widget
---@param style Style
---@param ink number
---@return number
local function if_enabled(widget, style, ink)
  return widget.is_enabled and ink or style.muted
end

-- Draws a line of text in the middle of a widget's height.
---@param widget Widget
---@param style Style
---@param words string
---@param x number
---@param ink number
local function draw_text(widget, style, words, x, ink)
  local y = widget.y + floor((widget.h - style.line_height + style.unit) / 2)
  text.text(words, floor(x), y, if_enabled(widget, style, ink), style.font)
end

---@param widget Widget
---@param style Style
local function draw_background(widget, style)
  local is_held = state.active == widget and not state.is_released
  local is_focused = state.focused == widget and state.shows_focus
  local is_hovered = state.hovered == widget and not state.shows_focus
  local ink = style.widget
  if widget.is_enabled and (is_focused or is_hovered) then ink = style.hover end
  if widget.is_enabled and is_held and widget.kind == kinds.button then ink = style.well end
  native.rounded(widget.x, widget.y, widget.w, widget.h, style.radius, ink, NONE)
  if is_focused then native.rounded(widget.x, widget.y, widget.w, widget.h, style.radius, style.accent, style.unit) end
end

-- Draws a widget's background and its label, and notes where its control goes.
---@param widget Widget
---@param style Style
local function draw_labelled(widget, style)
  draw_background(widget, style)
  draw_text(widget, style, widget.label, widget.x + style.inset, style.text)
  local room = widget.w - 2 * style.inset
  local beside_label = room - width_of(widget.label, style) - style.inset
  widget.control_w = math.max(widget.label == "" and room or math.min(widget.least_control_w, beside_label), 1)
  widget.control_x = widget.x + widget.w - style.inset - widget.control_w
end

---@param widget Widget
---@param style Style
---@param control_w number
---@return number, number
local function measure_labelled(widget, style, control_w)
  widget.least_control_w = control_w
  return width_of(widget.label, style) + control_w + 4 * style.inset, style.row_height
end

---@param widget Widget
---@param style Style
---@return number, number
local function measure_with_control(widget, style)
  return measure_labelled(widget, style, style.control_width)
end

kinds.label = {
  measure = function(label, style, room)
    label.wrap = math.max(room, 1)
    style.wrapped_font.wrap = label.wrap
    return text.text_size(label.label, style.wrapped_font)
  end,
  draw = function(label, style)
    style.wrapped_font.wrap = label.wrap
    local y = label.y + math.max(floor((label.h - label.least_h) / 2), 0)
    text.text(label.label, label.x, y, if_enabled(label, style, style.text), style.wrapped_font)
  end,
}

kinds.button = {
  takes_clicks = true,
  takes_focus = true,
  measure = function(button, style)
    button.label_w = width_of(button.label, style)
    return button.label_w + 4 * style.inset, style.row_height
  end,
  draw = function(button, style)
    draw_background(button, style)
    draw_text(button, style, button.label, button.x + (button.w - button.label_w) / 2, style.text)
  end,
}

kinds.slider = {
  takes_clicks = true,
  takes_focus = true,
  takes_nudge = true,
  measure = measure_with_control,
  draw = function(slider, style)
    draw_labelled(slider, style)
    local unit = style.unit
    local x = slider.control_x
    local middle = slider.y + floor(slider.h / 2)
    local filled = floor(slider.control_w * slider.share)
    native.rounded(x, middle - 2 * unit, slider.control_w, 4 * unit, 2 * unit, style.well, NONE)
    native.rounded(x, middle - 2 * unit, filled, 4 * unit, 2 * unit, if_enabled(slider, style, style.accent), NONE)
    native.ellipse(x + filled, middle, 4 * unit, 4 * unit, if_enabled(slider, style, style.text), NONE)
  end,
}

kinds.toggle = {
  takes_clicks = true,
  takes_focus = true,
  takes_nudge = true,
  measure = function(toggle, style) return measure_labelled(toggle, style, 18 * style.unit) end,
  draw = function(toggle, style)
    draw_labelled(toggle, style)
    local unit = style.unit
    local x = toggle.x + toggle.w - style.inset - 18 * unit
    local middle = toggle.y + floor(toggle.h / 2)
    local track = toggle.value and if_enabled(toggle, style, style.accent) or style.well
    native.rounded(x, middle - 5 * unit, 18 * unit, 10 * unit, 5 * unit, track, NONE)
    local knob = toggle.value and style.panel or style.muted
    native.ellipse(x + (toggle.value and 13 or 5) * unit, middle, 3.5 * unit, 3.5 * unit, knob, NONE)
  end,
}

kinds.choice = {
  takes_clicks = true,
  takes_focus = true,
  takes_nudge = true,
  measure = function(choice, style)
    local control_w = style.control_width
    for _, name in ipairs(choice.names) do
      control_w = math.max(control_w, width_of(name, style) + 4 * style.inset)
    end
    return measure_labelled(choice, style, control_w)
  end,
  draw = function(choice, style)
    draw_labelled(choice, style)
    local x = choice.control_x
    local name = choice.names[choice.position]
    draw_text(choice, style, "<", x, style.muted)
    draw_text(choice, style, name, x + (choice.control_w - width_of(name, style)) / 2, style.accent)
    draw_text(choice, style, ">", x + choice.control_w - width_of(">", style), style.muted)
  end,
}

---@param field Widget
---@param style Style
local function draw_field_text(field, style)
  local margin = 2 * style.unit
  local has_caret = state.focused == field
  local caret_x = has_caret and width_of(string.sub(field.value, 1, field.caret), style) or 0
  field.text_x = field.control_x + margin - math.max(caret_x + 3 * margin - field.control_w, 0)
  draw_text(field, style, field.value, field.text_x, style.text)
  if has_caret then
    local y = field.y + floor((field.h - style.line_height) / 2)
    native.rect(floor(field.text_x + caret_x), y, style.unit, style.line_height, style.accent, NONE)
  end
end

kinds.field = {
  takes_clicks = true,
  takes_focus = true,
  takes_nudge = true,
  takes_text = true,
  measure = measure_with_control,
  draw = function(field, style)
    draw_labelled(field, style)
    local y = field.y + 2 * style.unit
    local h = math.max(field.h - 4 * style.unit, 0)
    native.rounded(field.control_x, y, field.control_w, h, style.radius / 2, style.well, NONE)
    layout.clipped(field.control_x, y, field.control_w, h, draw_field_text, field, style)
  end,
}

kinds.area = {
  takes_clicks = true,
  is_draggable = true,
  measure = function() return 0, 0 end,
  draw = function() end,
}

return kinds

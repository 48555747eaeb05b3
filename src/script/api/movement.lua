-- The calls of `collide` that move shapes. The native move pauses whenever it needs the script's response to an item.
-- This file calls the response function, resumes the move, and writes the result into the shape.
--
-- Making the hits takes up to half of a move's time, so a call that is a statement makes none. One with a response
-- function always does, since a reload can change its caller while that function waits.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local dialect = require "script.vm.dialect"
local hits = require "script.support.hits"
local native = require "script.vm.native"
local shapes = require "script.support.shapes"
local targets = require "script.support.targets"

local is_result_used = dialect.is_result_used
local new_table = dialect.new_table

local type = type
local seal = buffers.seal
local release = buffers.release
local Hit = native.Hit
local Support = native.Support
local Shift = native.Shift
local NONE = native.NONE
-- Offsets as locals, which the JIT takes for constants.
local HIT_SIZE = Hit.size
local HIT_ENTRY = Hit.entry
local HIT_ID = Hit.id
local HIT_T = Hit.t
local HIT_DEPTH = Hit.depth
local SUPPORT_SIZE = Support.size
local SUPPORT_ENTRY = Support.entry
local SUPPORT_ID = Support.id
local SUPPORT_SIDE = Support.side
local move = native.Move.new()
local push = native.Vector.new()
local separation = native.Separation.new()

local RESPONSES = native.Response
local SIDE_NAMES = {}
for side, number in next, native.Side do
  SIDE_NAMES[number] = side
end
-- Not constants, for the reason given in shapes.lua.
local VX, VY
VX = "vx"
VY = "vy"

local collide = {}

---@param name string
---@param field string
---@param speed any
---@return number
local function read_speed(name, field, speed)
  if type(speed) ~= "number" then return 0 end
  if speed - speed ~= 0 then shapes.refuse(name, 1, nil, string.format("has %s = %s", field, speed)) end
  return speed
end

-- The response to the item that `move` names. The function is asked once about each.
---@param name string
---@param buffer Buffer
---@param respond function
---@param found table<number, table<number, any>> Gets the items by entry and id, since a response may remove one.
---@param answers table<any, number>
---@return number
local function response_for(name, buffer, respond, found, answers)
  local entry = move.entry
  local id = move.id
  local item = targets.item(buffer, entry, id)
  found[entry] = found[entry] or {}
  found[entry][id] = item
  if item ~= nil and not answers[item] then
    local response = respond(item)
    answers[item] = response and check.choice(name, "the response", response, RESPONSES) or NONE
  end
  return answers[item] or NONE
end

-- Resumes a paused move with each item's response, until it is over.
---@param name string
---@param buffer Buffer
---@param respond function
---@param found table<number, table<number, any>>
---@return number count
local function resume_until_done(name, buffer, respond, found)
  local answers = {}
  local count = -1
  while count < 0 do
    local move_id = move.move_id
    count = native.resume_move(name, move, move_id, response_for(name, buffer, respond, found, answers))
  end
  return count
end

---@param buffer Buffer
---@param found table<number, table<number, any>>?
---@param entry number
---@param id number
---@return any
local function item_at(buffer, found, entry, id)
  return found and found[entry] and found[entry][id] or targets.item(buffer, entry, id)
end

---@param buffer Buffer
---@param found table<number, table<number, any>>?
---@param count number
---@param hit_count number
---@return Hits
local function take_hits(buffer, found, count, hit_count)
  local numbers = buffers.take_results(buffer, count)
  local list = new_table(hit_count, 2)
  for i = 1, hit_count do
    local at = (i - 1) * HIT_SIZE
    local hit = hits.along(item_at(buffer, found, numbers[at + HIT_ENTRY], numbers[at + HIT_ID]), numbers, at, 0)
    hit.t = numbers[at + HIT_T]
    if numbers[at + HIT_DEPTH] > 0 then hit.depth = numbers[at + HIT_DEPTH] end
    list[i] = hit
  end
  for at = hit_count * HIT_SIZE, count - SUPPORT_SIZE, SUPPORT_SIZE do
    local solid = item_at(buffer, found, numbers[at + SUPPORT_ENTRY], numbers[at + SUPPORT_ID])
    list[SIDE_NAMES[numbers[at + SUPPORT_SIDE]]] = solid
  end
  return list
end

-- Writes where a move has ended into the shape, which had this velocity, and returns the hits.
---@param name string
---@param buffer Buffer
---@param shape any
---@param found table<number, table<number, any>>?
---@param count number Of the numbers in the results, or 0 to make no hits.
---@param vx number
---@param vy number
---@return Hits
local function finish(name, buffer, shape, found, count, vx, vy)
  local x, y, new_vx, new_vy = move.x, move.y, move.vx, move.vy
  local is_crushed = move.is_crushed == 1
  local hit_count = move.hit_count
  local is_placed = not found and targets.shift_plain(buffer, name, shape, x, y)
  local list = count == 0 and {} or take_hits(buffer, found, count, hit_count)
  if not is_placed then targets.shift(buffer, name, shape, x, y) end
  if is_crushed then list.crushed = true end
  -- A speed that the response function set, as for a stomp, is left as it is.
  if new_vx ~= vx and shape[VX] == vx then shape[VX] = new_vx end
  if new_vy ~= vy and shape[VY] == vy then shape[VY] = new_vy end
  release(buffer)
  return list
end

-- The number of the response for every item; or for a function, none and a table for the items that it is asked about.
---@param name string
---@param arg Argument
---@param response any
---@return number
---@return table?
local function read_response(name, arg, response)
  if response == nil then return RESPONSES.slide, nil end
  if type(response) == "function" or type(response) == "table" then
    check.callable(name, arg, response)
    return NONE, {}
  end
  return check.choice(name, arg, response, RESPONSES), nil
end

---Moves the shape through the target, and writes its new position and any `vx, vy` into its table.
---The response is `"slide"` by default. A function gives one for each item reached, or `nil` to ignore the item.
---@param shape Shape
---@param dx number
---@param dy number
---@param target Target
---@param response "slide"|"stop"|"bounce"|"cross"|"platform"|(fun(item: any): string?)|nil
---@return Hits
function collide.move(shape, dx, dy, target, response)
  local name = "collide.move"
  local wants_hits = is_result_used()
  local buffer = targets.query(name, shape, 4, target)
  dx, dy = shapes.step(name, 2, dx), shapes.step(name, 3, dy)
  local mode, found = read_response(name, 5, response)
  local vx = read_speed(name, "vx", shape[VX])
  local vy = read_speed(name, "vy", shape[VY])
  local count = native.move(name, move, seal(buffer), dx, dy, vx, vy, mode)
  if count < 0 then
    count = resume_until_done(name, buffer, response --[[@as function]], found --[[@as table]])
  end
  return finish(name, buffer, shape, found, (wants_hits or found) and count or 0, vx, vy)
end

local WALK_OPTIONS = check.names "slope step snap response"
local WALK_FIELDS = { "dx", "dy", "vx", "vy", "slope", "step", "snap", "response" }
local Answer = native.Answer
local walk_record = native.Walk.new()
local no_answers = buffers.of {}

-- Walks again with each answer that the core asks for, until it has all.
---@param name string
---@param buffer Buffer
---@param respond function
---@param found table<number, table<number, any>>
---@return number count
local function walk_by_answers(name, buffer, respond, found)
  -- The response function may walk other bodies.
  local own_record = native.Walk.new()
  local answers = {}
  local numbers = buffers.borrow()
  for _, field in ipairs(WALK_FIELDS) do
    own_record[field] = walk_record[field]
  end
  local count = native.walk(name, move, seal(buffer), own_record, seal(numbers))
  while count < 0 do
    local entry = move.entry
    local id = move.id
    local response = response_for(name, buffer, respond, found, answers)
    local list, last = buffers.extend(numbers, Answer.size)
    list[last + Answer.entry] = entry
    list[last + Answer.id] = id
    list[last + Answer.response] = response
    count = native.walk(name, move, seal(buffer), own_record, seal(numbers))
  end
  release(numbers)
  return count
end

---@class WalkOptions
---@field slope number? The steepest ground, in radians: `math.pi / 4` by default. Anything steeper is a wall.
---@field step number? The highest ledge that it steps up from the ground; 0 by default.
---@field snap number? How far the ground may fall away with the body staying on it; 4 by default.
---@field response string|(fun(item: any): string?)|nil As for `collide.move`.

---`collide.move` for a character under gravity. It stands still on a slope, and covers all of `dx` up or down one.
---Ground zeroes a downward `vy`, a ceiling an upward one, and a wall `vx`.
---@param shape Shape
---@param dx number
---@param dy number
---@param target Target
---@param options WalkOptions?
---@return Hits
function collide.walk(shape, dx, dy, target, options)
  local name = "collide.walk"
  local wants_hits = is_result_used()
  local buffer = targets.query(name, shape, 4, target)
  dx, dy = shapes.step(name, 2, dx), shapes.step(name, 3, dy)
  local given = check.options(name, 5, options, WALK_OPTIONS)
  local slope = check.optional(check.number, name, 'option "slope"', given.slope, math.pi / 4)
  if slope < 0 or slope >= math.pi / 2 then
    check.wrong(name, 'option "slope"', "in radians, from 0 to below a right angle, such as math.rad(50)", slope)
  end
  local step = check.optional(check.within, name, 'option "step"', given.step, 0, 0, 1e9)
  local snap = check.optional(check.within, name, 'option "snap"', given.snap, 4, 0, 1e9)
  local response = given.response
  local mode, found = read_response(name, 'option "response"', response)
  local vx = read_speed(name, "vx", shape[VX])
  local vy = read_speed(name, "vy", shape[VY])
  walk_record.dx, walk_record.dy, walk_record.vx, walk_record.vy = dx, dy, vx, vy
  walk_record.slope = slope
  walk_record.step = step
  walk_record.snap = snap
  walk_record.response = mode
  local count = found and walk_by_answers(name, buffer, response, found)
    or native.walk(name, move, seal(buffer), walk_record, no_answers)
  return finish(name, buffer, shape, found, (wants_hits or found) and count or 0, vx, vy)
end

---Moves a platform. It carries the bodies that stand on it and pushes those in its way, and `target` stops them.
---What stands on such a body goes with it. Returns the bodies that were crushed.
---@param solid Shape
---@param dx number
---@param dy number
---@param bodies Target
---@param target Target?
---@return any[]
function collide.carry(solid, dx, dy, bodies, target)
  local name = "collide.carry"
  local near = buffers.borrow()
  local walls = buffers.borrow()
  shapes.put(near, name, 1, nil, solid)
  dx, dy = shapes.step(name, 2, dx), shapes.step(name, 3, dy)
  targets.put(near, name, 4, bodies, solid)
  if target ~= nil then targets.put(walls, name, 5, target, solid) end
  local count = native.carry(name, seal(near), seal(walls), dx, dy)
  local loads = targets.take_items(near, count, Shift)
  local is_moved = {}
  local crushed = {}
  local function shift(item, x, y)
    is_moved[item] = true
    targets.shift(near, name, item, x, y)
    targets.shift(walls, name, item, 0, 0)
  end
  for i, body in ipairs(loads) do
    local numbers = near.numbers
    local at = (i - 1) * Shift.size
    if not (is_moved[body] or targets.tiles[body]) then
      if numbers[at + Shift.is_crushed] == 1 then crushed[#crushed + 1] = body end
      shift(body, numbers[at + Shift.x], numbers[at + Shift.y])
    end
  end
  shift(solid, dx, dy)
  release(walls)
  release(near)
  return crushed
end

-- Parts two shapes as they are now, if they overlap, and returns whether they did. `separation` has their moves.
---@param name string
---@param shape table
---@param item table
---@param share number
---@return boolean
local function part(name, shape, item, share)
  local buffer = targets.query(name, shape, 2, item)
  local overlaps = native.separate(name, separation, seal(buffer), share)
  release(buffer)
  return overlaps
end

---Pushes the shape and what it overlaps apart. The shape takes `share` of the push: all by default, half with 0.5.
---Returns the deepest hit, or `nil`.
---@param shape Shape
---@param target Target
---@param share number?
---@return Hit?
function collide.separate(shape, target, share)
  local name = "collide.separate"
  local deepest = hits.deepest(name, shape, target)
  share = check.optional(check.within, name, 3, share, 1, 0, 1)
  if not deepest then return nil end
  local buffer = targets.query(name, shape, 2, target)
  -- Among several items, the way out has to clear them all.
  if share == 1 and not rawequal(deepest.item, target) and native.push_out(name, push, seal(buffer)) then
    targets.shift(buffer, name, shape, push.x, push.y)
  elseif share == 1 then
    targets.shift(buffer, name, shape, deepest.normal.x * deepest.depth, deepest.normal.y * deepest.depth)
  else
    for _, item in ipairs(hits.every(buffer, native.contacts(name, seal(buffer), true))) do
      if part(name, shape, item, targets.tiles[item] and 1 or share) then
        local other_x, other_y = separation.other_x, separation.other_y
        targets.shift(buffer, name, shape, separation.x, separation.y)
        targets.shift(buffer, name, item, other_x, other_y)
      end
    end
  end
  release(buffer)
  return deepest
end

---One pass that pushes every overlapping pair apart, half each. A map's tiles stay where they are.
---@param target Target
function collide.separate_all(target)
  local name = "collide.separate_all"
  local buffer = buffers.borrow()
  targets.put(buffer, name, 1, target)
  local count = native.separate_all(name, seal(buffer))
  local numbers = buffers.take_results(buffer, count)
  for at = 0, count - Shift.size, Shift.size do
    local item = targets.item(buffer, numbers[at + Shift.entry], numbers[at + Shift.id])
    if item then targets.shift(buffer, name, item, numbers[at + Shift.x], numbers[at + Shift.y]) end
  end
  release(buffer)
end

local REBOUNDS = { stop = 0, bounce = -1 }

---@param shape table
---@param field string
---@param offset number
---@param rebound number
local function turn_inward(shape, field, offset, rebound)
  local speed = shape[field]
  if type(speed) == "number" and speed * offset < 0 then shape[field] = speed * rebound + 0 end
end

---Puts the shape back inside a rect. The outward part of its `vx, vy` is zeroed, or with `"bounce"` turned inward.
---Returns the side that it had crossed.
---@param shape Shape
---@param area Rect|Map
---@param response "bounce"|nil
---@return "left"|"right"|"top"|"bottom"|nil
function collide.keep_inside(shape, area, response)
  local name = "collide.keep_inside"
  local buffer = buffers.borrow()
  shapes.put(buffer, name, 1, nil, shape)
  local start = buffer.count
  local kind = shapes.put_area(buffer, name, 2, area)
  if kind ~= shapes.RECT or buffer.numbers[start + native.Shape.e] ~= 0 then
    shapes.refuse(name, 2, nil, "must be an upright rect")
  end
  local rebound = check.optional(check.choice, name, 3, response, 0, REBOUNDS)
  native.push_inside(name, push, seal(buffer))
  release(buffer)
  local dx, dy = push.x, push.y
  if dx == 0 and dy == 0 then return nil end
  shapes.shift(shape, dx, dy)
  turn_inward(shape, VX, dx, rebound)
  turn_inward(shape, VY, dy, rebound)
  return dx > 0 and "left" or dx < 0 and "right" or dy > 0 and "top" or "bottom"
end

return { globals = { collide = collide } }

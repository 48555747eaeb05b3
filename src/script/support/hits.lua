-- The results of a native query. It leaves a `Hit` record for each hit, best first.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local native = require "script.vm.native"
local targets = require "script.support.targets"
local vectors = require "script.support.vectors"

local Hit = native.Hit
local new2 = vectors.new2
-- Offsets as locals, which the JIT takes for constants.
local HIT_ENTRY = Hit.entry
local HIT_ID = Hit.id
local HIT_SIZE = Hit.size
local HIT_X = Hit.x
local HIT_Y = Hit.y
local HIT_NORMAL_X = Hit.normal_x
local HIT_NORMAL_Y = Hit.normal_y
local HIT_DISTANCE = Hit.distance
local HIT_DEPTH = Hit.depth

local hits = {}

---@param name string
---@param arg integer
---@param filter any
---@return function?
function hits.filter(name, arg, filter)
  if filter == nil then return nil end
  return check.callable(name, arg, filter)
end

-- The best item that counts, and where its numbers start. Every item is found before a filter can change a world.
---@param buffer Buffer
---@param count number
---@param filter function?
---@return any item, Numbers numbers, integer at
function hits.best(buffer, count, filter)
  if count > 0 and not filter then
    local numbers = buffers.take_results(buffer, count)
    return targets.item(buffer, numbers[HIT_ENTRY], numbers[HIT_ID]), numbers, 0
  elseif count > 0 and filter then
    for i, item in ipairs(targets.take_items(buffer, count, Hit)) do
      if filter(item) then return item, buffer.numbers, (i - 1) * HIT_SIZE end
    end
  end
  return nil, buffer.numbers, 0
end

-- Each item that counts, or what `describe` makes of it.
---@param buffer Buffer
---@param count number
---@param filter function?
---@param describe (fun(item: any, numbers: Numbers, at: integer, length: number): Hit)?
---@param length number?
---@return any[]
function hits.every(buffer, count, filter, describe, length)
  local items = targets.take_items(buffer, count, Hit)
  local found = {}
  if not (filter or describe) then return items end
  for i, item in ipairs(items) do
    if not filter or filter(item) then
      found[#found + 1] = describe and describe(item, buffer.numbers, (i - 1) * HIT_SIZE, length or 0) or item
    end
  end
  return found
end

---@param item any
---@param numbers Numbers
---@param at integer
---@return Hit
function hits.new(item, numbers, at)
  local point = new2(numbers[at + HIT_X], numbers[at + HIT_Y])
  local normal = new2(numbers[at + HIT_NORMAL_X], numbers[at + HIT_NORMAL_Y])
  return { item = item, point = point, normal = normal }
end

-- For a ray or a move of this length.
---@param item any
---@param numbers Numbers
---@param at integer
---@param length number
---@return Hit
function hits.along(item, numbers, at, length)
  local point = new2(numbers[at + HIT_X], numbers[at + HIT_Y])
  local normal = new2(numbers[at + HIT_NORMAL_X], numbers[at + HIT_NORMAL_Y])
  local distance = numbers[at + HIT_DISTANCE]
  return { item = item, point = point, normal = normal, distance = distance, t = length > 0 and distance / length or 0 }
end

---@param name string
---@param shape any
---@param target any
---@param filter any
---@return any[]
function hits.overlapping(name, shape, target, filter)
  local buffer = targets.query_near(name, shape, target)
  filter = hits.filter(name, 3, filter)
  local items = hits.every(buffer, native.matching(name, buffers.seal(buffer), true, false), filter)
  buffers.release(buffer)
  return items
end

---@param name string
---@param shape any
---@param target any
---@param filter any
---@return Hit?
function hits.deepest(name, shape, target, filter)
  local buffer = targets.query_near(name, shape, target)
  filter = hits.filter(name, 3, filter)
  local count = native.contacts(name, buffers.seal(buffer), filter ~= nil)
  local item, numbers, at = hits.best(buffer, count, filter)
  local hit = item and hits.new(item, numbers, at)
  if hit then hit.depth = numbers[at + HIT_DEPTH] end
  buffers.release(buffer)
  return hit
end

return hits

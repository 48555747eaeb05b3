-- The results of a native query. It leaves eight numbers for each hit, best first: the item's entry and id, the
-- point, the normal, the distance and the depth.

local buffers = require "script.prelude.buffers"
local check = require "script.prelude.check"
local core = require "script.prelude.core"
local targets = require "script.prelude.targets"
local vectors = require "script.prelude.vectors"

local host, new2, STRIDE = core.host, vectors.new2, 8

---@alias Numbers table<integer, number>

local hits = {}

---@param name string
---@param place integer
---@param filter any
---@return function?
function hits.filter(name, place, filter)
  if filter == nil then return nil end
  return check.callable(name, place, filter)
end

-- The best item that counts, and where its numbers start. Every item is found before a filter can change a world.
---@param buffer Buffer
---@param count number
---@param filter function?
---@return any item, Numbers numbers, integer at
function hits.best(buffer, count, filter)
  if count > 0 and not filter then
    local numbers = buffers.take_results(buffer, count)
    return targets.item(buffer, numbers[1], numbers[2]), numbers, 0
  elseif count > 0 and filter then
    for i, item in ipairs(targets.take_items(buffer, count, STRIDE)) do
      if filter(item) then return item, buffer.numbers, (i - 1) * STRIDE end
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
  local items, found = targets.take_items(buffer, count, STRIDE), {}
  if not (filter or describe) then return items end
  for i, item in ipairs(items) do
    if not filter or filter(item) then
      found[#found + 1] = describe and describe(item, buffer.numbers, (i - 1) * STRIDE, length or 0) or item
    end
  end
  return found
end

---@param item any
---@param numbers Numbers
---@param at integer
---@return Hit
function hits.new(item, numbers, at)
  local point, normal = new2(numbers[at + 3], numbers[at + 4]), new2(numbers[at + 5], numbers[at + 6])
  return { item = item, point = point, normal = normal }
end

-- For a ray or a move of this length.
---@param item any
---@param numbers Numbers
---@param at integer
---@param length number
---@return Hit
function hits.along(item, numbers, at, length)
  local point, normal = new2(numbers[at + 3], numbers[at + 4]), new2(numbers[at + 5], numbers[at + 6])
  local distance = numbers[at + 7]
  return { item = item, point = point, normal = normal, distance = distance, t = length > 0 and distance / length or 0 }
end

---@param name string
---@param shape any
---@param target any
---@param filter any
---@return any[]
function hits.overlapping(name, shape, target, filter)
  local buffer = targets.query(name, shape, 2, target)
  filter = hits.filter(name, 3, filter)
  local items = hits.every(buffer, check.done(name, core.matching(host, buffers.seal(buffer), true, false)), filter)
  buffers.release(buffer)
  return items
end

---@param name string
---@param shape any
---@param target any
---@param filter any
---@return Hit?
function hits.deepest(name, shape, target, filter)
  local buffer = targets.query(name, shape, 2, target)
  filter = hits.filter(name, 3, filter)
  local count = check.done(name, core.contacts(host, buffers.seal(buffer), filter ~= nil))
  local item, numbers, at = hits.best(buffer, count, filter)
  local hit = item and hits.new(item, numbers, at)
  if hit then hit.depth = numbers[at + 8] end
  buffers.release(buffer)
  return hit
end

return hits

-- Runs of numbers on their way to and from native code. Script code may run, and call the API, while one is being
-- filled or read, so each call borrows its own. One that an error abandons is simply collected.

local dialect = require "script.vm.dialect"
local native = require "script.vm.native"

---@alias Numbers table<integer, number>

---@class Buffer
---@field numbers Numbers From 1; `numbers[0]` tells the core how many there are.
---@field size integer
---@field count integer
---@field items any[] What each entry of a target came from.
---@field entries integer
---@field worlds table[]
---@field world_count integer
---@field next Buffer|false

local buffers = {}

local Vector = native.Vector
local Numbers = dialect.new_numbers
---@type Buffer|false
local spare = false

---@return Buffer
function buffers.borrow()
  local buffer = spare or { numbers = Numbers(257), size = 256, items = {}, worlds = {}, next = false }
  spare = buffer.next
  buffer.count = 0
  buffer.entries = 0
  buffer.world_count = 0
  return buffer
end

---@param buffer Buffer
function buffers.release(buffer)
  buffer.next = spare
  spare = buffer
end

---@param buffer Buffer
---@param size integer
local function grow(buffer, size)
  local numbers = Numbers(size + 1)
  dialect.copy_numbers(numbers, buffer.numbers, buffer.size + 1)
  buffer.numbers = numbers --[[@as any]]
  buffer.size = size
end

-- Makes room for more numbers, which go after the index returned.
---@param buffer Buffer
---@param added integer
---@return table<integer, number> numbers
---@return integer last
function buffers.extend(buffer, added)
  local last = buffer.count
  if last + added > buffer.size then grow(buffer, math.max(last + added, 2 * buffer.size)) end
  buffer.count = last + added
  return buffer.numbers, last
end

---@param buffer Buffer
---@param number number
function buffers.push(buffer, number)
  local numbers, last = buffers.extend(buffer, 1)
  numbers[last + 1] = number
end

---@param buffer Buffer
---@param x number
---@param y number
---@param z number
function buffers.push_vector(buffer, x, y, z)
  local numbers, last = buffers.extend(buffer, Vector.size)
  numbers[last + Vector.x] = x
  numbers[last + Vector.y] = y
  numbers[last + Vector.z] = z
end

-- The numbers, ready for a native call.
---@param buffer Buffer
---@return table<integer, number>
function buffers.seal(buffer)
  local numbers = buffer.numbers
  numbers[0] = buffer.count
  return numbers
end

-- A sealed copy that needs no release.
---@param list number[]
---@return table<integer, number>
function buffers.of(list)
  local numbers = Numbers(#list + 1) --[[@as any]]
  numbers[0] = #list
  for i = 1, #list do
    numbers[i] = list[i]
  end
  return numbers
end

-- Replaces the numbers with the results of the native call just made.
---@param buffer Buffer
---@param count number
---@return table<integer, number>
function buffers.take_results(buffer, count)
  buffer.count = 0
  buffers.extend(buffer, count)
  if count > 0 then native.take_results(buffers.seal(buffer)) end
  return buffer.numbers
end

return buffers

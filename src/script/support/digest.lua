-- A hash of a game's state that does not depend on addresses, to tell whether two runs of it have come out alike.

local buffers = require "script.vm.buffers"
local heap = require "script.support.heap"
local native = require "script.vm.native"
local runs = require "script.support.runs"

local IS_REFERENCE = heap.IS_REFERENCE
-- Sums of hashes stay exact, and so do not depend on their order.
local MODULUS = 2 ^ 52

local scratch = buffers.of { 0, 0 }

---@param a number
---@param b number
---@return number
local function mixed(a, b)
  scratch[1] = a
  scratch[2] = b
  return native.digest(scratch) % MODULUS
end

-- A reference counts only by its type.
---@param value any
---@return number
local function plain_hash(value)
  local kind = type(value)
  if kind == "number" and value == value then return mixed(0, value) end
  local text = kind == "string" and value or value == true and "true" or kind
  return native.text_digest(text, #text)
end

-- What a weak table holds depends on the collector, and matters only once it shows elsewhere.
---@param node any
---@return boolean
local function is_strong(node)
  local metatable = type(node) == "table" and debug.getmetatable(node)
  return not (metatable and rawget(metatable, "__mode"))
end

---@return number
return function()
  local run, shallow_hashes = runs.current, {}
  heap.walk({ run.env, run.loaded, run.locals, run.timers }, is_strong, function(key, value, node)
    shallow_hashes[node] = ((shallow_hashes[node] or 0) + mixed(plain_hash(key), plain_hash(value))) % MODULUS
  end)

  -- Each reference now counts by its own fields too, which shows such things as the order of a list of entities.
  local generator = native.GeneratorState.new()
  native.generator_state("rewind", generator, native.NONE)
  local total = mixed(generator.a, generator.d)
  local function hash(value)
    return IS_REFERENCE[type(value)] and shallow_hashes[value] or plain_hash(value)
  end
  local function add_field(key, value, node)
    total = (total + mixed(hash(node), mixed(hash(key), hash(value)))) % MODULUS
  end
  for node in next, shallow_hashes do
    heap.each_field(node, add_field)
  end
  return total
end

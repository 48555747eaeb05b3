-- Random numbers. The functions of `rng` itself are a generator's methods, on the game's own generator.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local vectors = require "script.support.vectors"

local out = native.Vector.new()
local number = check.number
local optional = check.optional

-- The id of the game's own generator.
local GAME = native.NONE
local GeneratorState = native.GeneratorState
local IS_SPLITMIX = { sfc32 = false, splitmix32 = true }

local rng = {}
-- Each run of the top level has its own `rng` table.
local modules = setmetatable({ [rng] = true }, { __mode = "k" })

---A stream of random numbers. `rng` itself has the same functions, with a dot or a colon, for the game's own stream.
---@class Generator
local Generator = {}
local kind = objects.kind("generator", Generator, true)

---@param name string
---@param generator any
---@return number
local function id_of(name, generator)
  if modules[generator] then return GAME end
  return objects.self(name, generator, kind).id
end

---@param name string
---@param seed any
---@return number
local function read_seed(name, seed)
  if type(seed) == "string" then return (native.seed_from_text(seed)) end
  if type(seed) ~= "number" or seed - seed ~= 0 then check.wrong(name, 1, "a finite number or a string", seed) end
  return native.seed_from_number(seed)
end

---@param name string
---@return Generator, number
local function new_generator(name)
  local id = objects.allocate(name, native.generator)
  return objects.new(kind, { id = id }), id
end

---@param name string
---@param id number
---@param lo number
---@param hi number
---@return integer
local function whole_between(name, id, lo, hi)
  local first = math.ceil(lo)
  local last = math.floor(hi)
  if first > last then check.fail(name, string.format("there is no whole number from lo (%s) to hi (%s)", lo, hi)) end
  if last - first == math.huge then check.fail(name, "the range is too wide") end
  return native.random_int(name, id, first, last)
end

---@param name string
---@param id number
---@return native.GeneratorState
local function state_of(name, id)
  local state = GeneratorState.new()
  native.generator_state(name, state, id)
  return state
end

---At least `lo` and below `hi`; by default from 0 to 1.
---@param lo number?
---@param hi number?
---@return number
function Generator:float(lo, hi)
  local id = id_of("rng.float", self)
  if lo == nil and hi == nil then return native.random_float("rng.float", id) end
  return native.random_between("rng.float", id, number("rng.float", 1, lo), number("rng.float", 2, hi))
end

---A whole number, with both ends included.
---@param lo integer
---@param hi integer
---@return integer
function Generator:int(lo, hi)
  return whole_between("rng.int", id_of("rng.int", self), number("rng.int", 1, lo), number("rng.int", 2, hi))
end

---True with the probability `p`.
---@param p number
---@return boolean
function Generator:chance(p)
  local id = id_of("rng.chance", self)
  return check.number_or_inf("rng.chance", 1, p) > native.random_float("rng.chance", id)
end

---One item of the list, or `nil` if it is empty.
---@generic T
---@param list T[]
---@return T
function Generator:pick(list)
  local id = id_of("rng.pick", self)
  local length = check.list("rng.pick", 1, list)
  if length < 1 then return nil end
  return list[native.random_int("rng.pick", id, 1, length)]
end

---One item of the list, each as likely as its weight.
---@generic T
---@param list T[]
---@param weights number[]
---@return T
function Generator:weighted(list, weights)
  local name = "rng.weighted"
  local buffer = buffers.borrow()
  local total = 0
  local id = id_of(name, self)
  local length = check.list(name, 1, list)
  if check.list(name, 2, weights) ~= length then
    check.fail(name, string.format("there are %d items but %d weights", length, #weights))
  end
  for i = 1, length do
    local weight = check.size(name, "each weight", weights[i])
    buffers.push(buffer, weight)
    total = total + weight
  end
  if length > 0 then check.positive(name, "the sum of the weights", total) end
  local index = native.random_weighted(name, id, buffers.seal(buffer))
  buffers.release(buffer)
  if index == 0 then return nil end
  return list[index]
end

---Shuffles the list in place, and returns it.
---@generic T
---@param list T[]
---@return T[]
function Generator:shuffle(list)
  local id = id_of("rng.shuffle", self)
  for i = check.list("rng.shuffle", 1, list), 2, -1 do
    local other = native.random_int("rng.shuffle", id, 1, i)
    list[i], list[other] = list[other], list[i]
  end
  return list
end

---A number from a bell curve, by default about 0 with a standard deviation of 1.
---@param mean number?
---@param sd number?
---@return number
function Generator:normal(mean, sd)
  local id = id_of("rng.normal", self)
  mean = optional(number, "rng.normal", 1, mean, 0)
  sd = optional(check.size, "rng.normal", 2, sd, 1)
  return mean + sd * native.random_normal("rng.normal", id)
end

---A vector of length 1.
---@return Vec2
function Generator:direction()
  native.from_angle(out, native.random_between("rng.direction", id_of("rng.direction", self), 0, 2 * math.pi))
  return vectors.new2(out.x, out.y)
end

---A generator that will give the same numbers as this one.
---@return Generator
function Generator:clone()
  local state = state_of("rng.clone", id_of("rng.clone", self))
  local clone, id = new_generator "rng.clone"
  native.set_generator_state("rng.clone", id, state)
  return clone
end

---Where the stream is, as plain data that `carom.save` takes.
---@return integer[]
function Generator:state()
  local state = state_of("rng.state", id_of("rng.state", self))
  return state.length == 1 and { state.a } or { state.a, state.b, state.c, state.d }
end

---Goes on from a state.
---@param state integer[]
function Generator:set_state(state)
  local name = "rng.set_state"
  local words = {}
  local id = id_of(name, self)
  local length = check.list(name, 1, state)
  if length ~= 1 and length ~= 4 then check.wrong(name, 1, "what :state() returned", state) end
  for i = 1, length do
    words[i] = check.whole(name, "each number of the state", state[i], 0, 2 ^ 32 - 1)
  end
  local a, b, c, d = unpack(words)
  native.set_generator_state(name, id, GeneratorState.new { length = length, a = a, b = b, c = c, d = d })
end

function kind.fingerprint(state)
  return GeneratorState.text(state_of("reload", state.id))
end

---Makes a generator. The same seed gives the same numbers on every machine.
---@param seed number|string
---@param algorithm "sfc32"|"splitmix32"|nil
---@return Generator
function rng.new(seed, algorithm)
  local word = read_seed("rng.new", seed)
  local is_splitmix = optional(check.choice, "rng.new", 2, algorithm, false, IS_SPLITMIX)
  local generator, id = new_generator "rng.new"
  native.seed("rng.new", id, word, is_splitmix)
  return generator
end

---Seeds the game's own generator, which `math.random` uses too.
---@param seed number|string
function rng.seed(seed)
  native.seed("rng.seed", GAME, read_seed("rng.seed", seed), false)
end

check.name_all("rng.", rng, 0)
check.name_all("rng.", Generator, 1)
for _, name in ipairs { "new", "seed" } do
  local plain = rng[name]
  rng[name] = function(a, b, c)
    if modules[a] then return plain(b, c) end
    return plain(a, b)
  end
end
for name, method in next, Generator do
  rng[name] = function(a, b, c)
    if modules[a] then return method(rng, b, c) end
    return method(rng, a, b)
  end
end

local standard = {}

---@param lo integer?
---@param hi integer?
---@return number
function standard.random(lo, hi)
  local name = "math.random"
  if hi ~= nil then return whole_between(name, GAME, number(name, 1, lo), number(name, 2, hi)) end
  if lo ~= nil then return whole_between(name, GAME, 1, number(name, 1, lo)) end
  return native.random_float(name, GAME)
end

---@param seed number|string
function standard.randomseed(seed)
  native.seed("math.randomseed", GAME, read_seed("math.randomseed", seed), false)
end

return { globals = { rng = rng, math = standard }, modules = modules }

-- Random numbers. The functions of `rng` itself are a generator's methods, on the game's own generator.

local buffers = require "script.prelude.buffers"
local check = require "script.prelude.check"
local core = require "script.prelude.core"
local objects = require "script.prelude.objects"
local vectors = require "script.prelude.vectors"

local host, out, number, optional = core.host, core.out, check.number, check.optional

local GAME = -1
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
  if type(seed) == "string" then return (core.seed_from_text(seed)) end
  if type(seed) ~= "number" or seed - seed ~= 0 then check.wrong(name, 1, "a finite number or a string", seed) end
  return core.seed_from_number(seed)
end

---@param name string
---@return Generator, number
local function new_generator(name)
  local id = objects.allocate(name, core.generator, host)
  return objects.new(kind, { id = id }), id
end

---@param name string
---@param id number
---@param lo number
---@param hi number
---@return integer
local function whole_between(name, id, lo, hi)
  local first, last = math.ceil(lo), math.floor(hi)
  if first > last then check.fail(name, string.format("there is no whole number from lo (%s) to hi (%s)", lo, hi)) end
  if last - first == math.huge then check.fail(name, "the range is too wide") end
  return core.random_int(host, id, first, last)
end

---@param id number
---@return integer[]
local function words_of(id)
  if core.generator_state(host, out, id) == 1 then return { out[0] } end
  return { out[0], out[1], out[2], out[3] }
end

---@param id number
---@param words integer[]
local function set_words(id, words)
  core.set_generator_state(host, id, #words, words[1], words[2] or 0, words[3] or 0, words[4] or 0)
end

---At least `lo` and below `hi`; by default from 0 to 1.
---@param lo number?
---@param hi number?
---@return number
function Generator:float(lo, hi)
  local id = id_of("rng.float", self)
  if lo == nil and hi == nil then return core.random_float(host, id) end
  return core.random_between(host, id, number("rng.float", 1, lo), number("rng.float", 2, hi))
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
  return check.bound("rng.chance", 1, p) > core.random_float(host, id)
end

---One item of the list, or `nil` if it is empty.
---@generic T
---@param list T[]
---@return T
function Generator:pick(list)
  local id, length = id_of("rng.pick", self), check.list("rng.pick", 1, list)
  if length < 1 then return nil end
  return list[core.random_int(host, id, 1, length)]
end

---One item of the list, each as likely as its weight.
---@generic T
---@param list T[]
---@param weights number[]
---@return T
function Generator:weighted(list, weights)
  local name, buffer, total = "rng.weighted", buffers.borrow(), 0
  local id, length = id_of(name, self), check.list(name, 1, list)
  if check.list(name, 2, weights) ~= length then
    check.fail(name, string.format("there are %d items but %d weights", length, #weights))
  end
  for i = 1, length do
    local weight = check.size(name, "each weight", weights[i])
    buffers.push(buffer, weight)
    total = total + weight
  end
  if length > 0 then check.positive(name, "the sum of the weights", total) end
  local index = core.random_weighted(host, id, buffers.seal(buffer))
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
    local other = core.random_int(host, id, 1, i)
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
  mean, sd = optional(number, "rng.normal", 1, mean, 0), optional(check.size, "rng.normal", 2, sd, 1)
  return mean + sd * core.random_normal(host, id)
end

---A vector of length 1.
---@return Vec2
function Generator:direction()
  core.from_angle(out, core.random_between(host, id_of("rng.direction", self), 0, 2 * math.pi))
  return vectors.new2(out[0], out[1])
end

---A generator that will give the same numbers as this one.
---@return Generator
function Generator:clone()
  local words = words_of(id_of("rng.clone", self))
  local clone, id = new_generator "rng.clone"
  set_words(id, words)
  return clone
end

---Where the stream is, as plain data that `carom.save` takes.
---@return integer[]
function Generator:state()
  return words_of(id_of("rng.state", self))
end

---Goes on from a state.
---@param state integer[]
function Generator:set_state(state)
  local name, words = "rng.set_state", {}
  local id, length = id_of(name, self), check.list(name, 1, state)
  if length ~= 1 and length ~= 4 then check.wrong(name, 1, "what :state() returned", state) end
  for i = 1, length do
    words[i] = check.whole(name, "each number of the state", state[i], 0, 2 ^ 32 - 1)
  end
  set_words(id, words)
end

function kind.fingerprint(state)
  return table.concat(words_of(state.id), " ")
end

---Makes a generator. The same seed gives the same numbers on every machine.
---@param seed number|string
---@param algorithm "sfc32"|"splitmix32"|nil
---@return Generator
function rng.new(seed, algorithm)
  local word = read_seed("rng.new", seed)
  local is_splitmix = optional(check.choice, "rng.new", 2, algorithm, false, IS_SPLITMIX)
  local generator, id = new_generator "rng.new"
  core.seed(host, id, word, is_splitmix)
  return generator
end

---Seeds the game's own generator, which `math.random` uses too.
---@param seed number|string
function rng.seed(seed)
  core.seed(host, GAME, read_seed("rng.seed", seed), false)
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
  return core.random_float(host, GAME)
end

---@param seed number|string
function standard.randomseed(seed)
  core.seed(host, GAME, read_seed("math.randomseed", seed), false)
end

return { rng = rng, math = standard, modules = modules }

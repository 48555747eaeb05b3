-- What Carom adds to `math` and `table`.

local check = require "script.support.check"
local native = require "script.vm.native"
local readers = require "script.support.readers"

local number = check.number
local number_or_inf = check.number_or_inf
local optional = check.optional
local min = math.min
local max = math.max
local sort = table.sort

local math = { tau = 2 * math.pi }
local table = {}

local EASES = native.Ease
local WAVES = native.Wave

local NUMBER = check.NUMBER
local NUMBER_OR_INF = check.NUMBER_OR_INF

local read_clamp = readers.arguments("math.clamp", { NUMBER_OR_INF, NUMBER_OR_INF, NUMBER_OR_INF })
local read_lerp = readers.arguments("math.lerp", { NUMBER, NUMBER, NUMBER })
local read_remap = readers.arguments("math.remap", { NUMBER, NUMBER, NUMBER, NUMBER, NUMBER })
local read_wrap = readers.arguments("math.wrap", { NUMBER, NUMBER, NUMBER })
local read_approach = readers.arguments("math.approach", { NUMBER, NUMBER_OR_INF, check.SIZE_OR_INF })
local read_damp = readers.arguments("math.damp", { NUMBER, NUMBER, check.SIZE, check.SIZE })

---@param name string
---@param lo number
---@param hi number
local function refuse_order(name, lo, hi)
  check.fail(name, string.format("lo (%s) is above hi (%s)", lo, hi))
end

---Keeps `x` from `lo` to `hi`.
---@param x number
---@param lo number
---@param hi number
---@return number
function math.clamp(x, lo, hi)
  x, lo, hi = read_clamp(x, lo, hi)
  if lo > hi then refuse_order("math.clamp", lo, hi) end
  return min(max(x, lo), hi)
end

---The number that lies `t` of the way from `a` to `b`.
---@param a number
---@param b number
---@param t number
---@return number
function math.lerp(a, b, t)
  return native.lerp(read_lerp(a, b, t))
end

---Takes `x` from the range `a` to `b` into the range `c` to `d`, without clamping.
---@param x number
---@param a number
---@param b number
---@param c number
---@param d number
---@return number
function math.remap(x, a, b, c, d)
  return native.remap(read_remap(x, a, b, c, d))
end

---The sign: -1, 0 or 1.
---@param x number
---@return integer
function math.sign(x)
  return native.sign(number_or_inf("math.sign", 1, x))
end

---The nearest whole number, or multiple of `step`. Halves round up.
---@param x number
---@param step number?
---@return number
function math.round(x, step)
  return native.round(number("math.round", 1, x), optional(check.positive, "math.round", 2, step, 1))
end

---Wraps `x` round, to at least `lo` and below `hi`.
---@param x number
---@param lo number
---@param hi number
---@return number
function math.wrap(x, lo, hi)
  x, lo, hi = read_wrap(x, lo, hi)
  if lo > hi then refuse_order("math.wrap", lo, hi) end
  return native.wrap(x, lo, hi)
end

---Moves `x` toward the goal by `step`, and never past it.
---@param x number
---@param goal number
---@param step number
---@return number
function math.approach(x, goal, step)
  return native.approach(read_approach(x, goal, step))
end

---Eases `x` toward the goal, the same at any frame rate. The gap shrinks by a factor of e every `1 / rate` seconds.
---@param x number
---@param goal number
---@param rate number
---@param dt number
---@return number
function math.damp(x, goal, rate, dt)
  return native.damp(read_damp(x, goal, rate, dt))
end

---The shortest turn between two angles: above -pi, and up to pi.
---@param from number
---@param to number
---@return number
function math.angle_diff(from, to)
  return native.angle_diff(number("math.angle_diff", 1, from), number("math.angle_diff", 2, to))
end

---Turns an angle toward another by `step`, the short way round.
---@param from number
---@param to number
---@param step number
---@return number
function math.approach_angle(from, to, step)
  local name = "math.approach_angle"
  return native.approach_angle(number(name, 1, from), number(name, 2, to), check.size_or_inf(name, 3, step))
end

---A wave's height at time `t`: by default from 0 to 1, once a second. All start low but the square.
---@param kind "sine"|"triangle"|"saw"|"square"
---@param t number
---@param period number?
---@param lo number?
---@param hi number?
---@return number
function math.wave(kind, t, period, lo, hi)
  local name = "math.wave"
  local wave = check.choice(name, 1, kind, WAVES)
  local height = native.wave(wave, number(name, 2, t) / optional(check.positive, name, 3, period, 1))
  return native.lerp(optional(number, name, 4, lo, 0), optional(number, name, 5, hi, 1), height)
end

---An easing curve at `t`, from 0 to 1: `"linear"`, or `"in_"`, `"out_"` or `"in_out_"` and then `quad`, `cubic`,
---`sine`, `expo`, `back`, `elastic` or `bounce`.
---@param name string
---@param t number
---@return number
function math.ease(name, t)
  return native.ease(check.choice("math.ease", 1, name, EASES), number("math.ease", 2, t))
end

---Perlin noise from -1 to 1, the same in every run.
---@param x number
---@param y number?
---@param z number?
---@return number
function math.noise(x, y, z)
  local name = "math.noise"
  if z ~= nil then return native.noise3(number(name, 1, x), number(name, 2, y), number(name, 3, z)) end
  if y ~= nil then return native.noise2(number(name, 1, x), number(name, 2, y)) end
  return native.noise1(number(name, 1, x))
end

---Layers of noise, from -1 to 1: four by default, each twice as fine as the last and `gain` (0.5) times as strong.
---@param x number
---@param y number
---@param octaves integer?
---@param gain number?
---@return number
function math.fractal(x, y, octaves, gain)
  local name = "math.fractal"
  x = number(name, 1, x)
  y = number(name, 2, y)
  octaves = optional(check.whole, name, 3, octaves, 4, 1, 32)
  return native.fractal(x, y, octaves, optional(check.within, name, 4, gain, 0.5, 0, 100))
end

---Removes the items for which the function returns true, in place and keeping the order. Returns the list.
---@generic T
---@param list T[]
---@param fn fun(item: T): any
---@return T[]
function table.remove_if(list, fn)
  local length = check.list("table.remove_if", 1, list)
  local kept = {}
  local count = 0
  check.callable("table.remove_if", 2, fn)
  -- The list changes only once every answer is in, so the function may read it, add to it, or fail.
  for i = 1, length do
    local item = list[i]
    if not fn(item) then
      kept[count + 1] = item
      count = count + 1
    end
  end
  if count == length then return list end
  local now = #list
  for i = length + 1, now do
    kept[count + 1] = list[i]
    count = count + 1
  end
  for i = 1, now do
    list[i] = kept[i]
  end
  return list
end

---Sorts a list in place by a field, or by what a function gives for each item. Items that tie keep their order.
---@generic T
---@param list T[]
---@param key string|integer|(fun(item: T): number|string)
---@return T[]
function table.sort_by(list, key)
  local name = "table.sort_by"
  local items = {}
  local keys = {}
  local order = {}
  local length = check.list(name, 1, list)
  local is_field = type(key) == "string" or type(key) == "number"
  if not is_field then check.callable(name, 2, key) end
  for i = 1, length do
    local item = list[i]
    local value = nil
    if is_field and type(item) ~= "table" and type(item) ~= "userdata" then
      check.wrong(name, "item " .. i, "a table", item)
    elseif is_field then
      value = item[key]
    else
      value = key(item)
    end
    local kind = type(i == 1 and value or keys[1])
    if type(value) ~= kind or value ~= value or kind ~= "number" and kind ~= "string" then
      check.wrong(name, "the key of item " .. i, i == 1 and "a number or a string" or "a " .. kind, value)
    end
    items[i] = item
    keys[i] = value
    order[i] = i
  end
  sort(order, function(a, b) return keys[a] < keys[b] or keys[a] == keys[b] and a < b end)
  for i, from in ipairs(order) do
    list[i] = items[from]
  end
  return list
end

return { globals = { math = math, table = table } }

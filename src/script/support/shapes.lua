-- Tells which shape a table is, and turns it into a `Shape` record.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local dialect = require "script.vm.dialect"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local pickable = require "script.support.pickable"

local type = type
local abs = math.abs
local format = string.format
local extend = buffers.extend
local snap = native.snap

local Shape = native.Shape
local Point = native.Point
local ShapeKind = native.ShapeKind
local RECT = ShapeKind.rect
local CIRCLE = ShapeKind.circle
local CAPSULE = ShapeKind.capsule
local POLYGON = ShapeKind.polygon
-- Every item of every target is written with these, and the JIT takes a local for a constant.
local SIZE = Shape.size
local KIND = Shape.kind
local A = Shape.a
local B = Shape.b
local C = Shape.c
local D = Shape.d
local E = Shape.e
local POINT_SIZE = Point.size
local POINT_X = Point.x
local POINT_Y = Point.y
local FARTHEST = 1e100

local shapes = { RECT = RECT, CIRCLE = CIRCLE, CAPSULE = CAPSULE, POLYGON = POLYGON, FARTHEST = FARTHEST }

shapes.FIELDS = check.names "x y w h width height r radius x1 y1 x2 y2 vertices hitbox angle"

-- A constant key that a table has makes the JIT compile a trace for each layout at each call site, and it runs out of
-- room. Locals that are assigned later are no constants. A key that is absent is faster as a constant, so the rare
-- fields stay so.
local X, Y, W, H, R, ANGLE, HITBOX
X, Y, W, H, R, ANGLE, HITBOX = "x", "y", "w", "h", "r", "angle", "hitbox"

---@param name string
---@param arg Argument
---@param index integer?
---@param problem string
local function refuse(name, arg, index, problem)
  local label = type(arg) == "number" and "argument " .. arg or arg
  check.fail(name, index and format("item %d of %s %s", index, label, problem) or format("%s %s", label, problem))
end
shapes.refuse = refuse

-- One coordinate of a move.
---@param name string
---@param arg Argument
---@param value any
---@return number
function shapes.step(name, arg, value)
  if abs(check.number(name, arg, value)) > FARTHEST then check.within(name, arg, value, -FARTHEST, FARTHEST) end
  return value
end

---@param name string
---@param arg Argument
---@param depth integer How many lists lie around this one.
function shapes.check_depth(name, arg, depth)
  if depth < native.max_depth then return end
  local problem = "is nested past the limit of %d lists (--max-depth); does a list contain itself?"
  refuse(name, arg, nil, format(problem, native.max_depth))
end

---@param value any
---@return number?
local function numeric(value)
  if type(value) == "number" then return value end
end

local SIZES = check.names "w h width height r radius"

---@param name string
---@param arg Argument
---@param index integer?
---@param fields string
---@param t table
local function refuse_numbers(name, arg, index, fields, t)
  for field in string.gmatch(fields, "%S+") do
    local value = numeric(t[field]) or 0
    local problem = format("has %s = %s", field, value)
    if value - value ~= 0 then refuse(name, arg, index, problem) end
    if abs(value) > FARTHEST then refuse(name, arg, index, format("%s, which is past %s", problem, FARTHEST)) end
    if SIZES[field] and value < 0 then refuse(name, arg, index, problem .. ", but a size cannot be negative") end
  end
  refuse(name, arg, index, format("reaches past %s", FARTHEST))
end

-- Why a table with some of the fields is no shape.
---@param t table
---@param is_hitbox boolean
---@return string
local function misfit(t, is_hitbox)
  local has = {}
  for field in next, shapes.FIELDS do
    has[field] = type(t[field]) == (field == "vertices" and "table" or "number")
  end
  local w = has.w or has.width
  local h = has.h or has.height
  local is_segment = has.x1 or has.y1 or has.x2 or has.y2
  local fits = {}
  fits[#fits + 1] = has.vertices and "a polygon (vertices)" or nil
  fits[#fits + 1] = is_segment and "a segment (x1, y1, x2, y2)" or nil
  fits[#fits + 1] = (w or h) and "a rect (w, h)" or nil
  fits[#fits + 1] = (has.r or has.radius) and not is_segment and "a circle (r)" or nil
  if #fits > 1 then return format("fits two shapes, %s and %s; give it a hitbox", fits[1], fits[2]) end
  has.w, has.h = w, h
  local needed = is_segment and "x1 y1 x2 y2" or (w or h) and (is_hitbox and "w h" or "w h x y") or "x y"
  for field in string.gmatch(needed, "%S+") do
    if not has[field] then
      local value = t[field]
      local lack = value == nil and "it has no " .. field or format("its %s is %s", field, check.shown(value))
      return format("is half of %s: %s", fits[1] or "a shape", lack)
    end
  end
  return "is not a shape"
end

-- A hitbox is read with its owner's position in `left, top`, and needs no `x, y` of its own.
---@param name string
---@param arg Argument
---@param index integer?
---@param t table
---@param left number
---@param top number
---@param depth integer
---@return integer?, any, any, any, any, any
local function read(name, arg, index, t, left, top, depth)
  local x, y, hitbox = numeric(t[X]), numeric(t[Y]), t[HITBOX]
  if type(hitbox) == "table" then
    if not (x and y) and depth == 0 then refuse(name, arg, index, "has a hitbox, but no x and y") end
    x, y = x or 0, y or 0
    if abs(x) + abs(y) <= FARTHEST and depth < 16 then
      return read(name, arg, index, hitbox, left + x, top + y, depth + 1)
    end
    if depth == 16 then refuse(name, arg, index, "has hitboxes nested more than 16 deep") end
    refuse_numbers(name, arg, index, "x y", t)
  end

  local w = numeric(t[W]) or numeric(t.width)
  local h = numeric(t[H]) or numeric(t.height)
  local r = numeric(t[R]) or numeric(t.radius)
  local vertices = t.vertices
  local x1 = numeric(t.x1)
  local y1 = numeric(t.y1)
  local x2 = numeric(t.x2)
  local y2 = numeric(t.y2)
  local is_polygon = type(vertices) == "table"
  if x1 or y1 or x2 or y2 then
    if x1 and y1 and x2 and y2 and not (w or h or is_polygon) then
      r = r or 0
      if abs(x1) + abs(y1) + abs(x2) + abs(y2) + r <= FARTHEST and r >= 0 then
        return CAPSULE, left + x1, top + y1, left + x2, top + y2, r
      end
      refuse_numbers(name, arg, index, "x1 y1 x2 y2 r radius", t)
    end
  elseif not (x or y or w or h or r or is_polygon) then
    if depth > 0 then refuse(name, arg, index, "has a hitbox that is not a shape") end
    return nil
  elseif x and y or depth > 0 or is_polygon and not (x or y) then
    x, y = x or 0, y or 0
    if w and h and not (r or is_polygon) then
      local angle = numeric(t[ANGLE]) or 0
      if abs(x) + abs(y) + w + h + abs(angle) <= FARTHEST and w >= 0 and h >= 0 then
        return RECT, left + x, top + y, w, h, angle
      end
      refuse_numbers(name, arg, index, "x y w h width height angle", t)
    elseif not (w or h or is_polygon) then
      r = r or 0
      if abs(x) + abs(y) + r <= FARTHEST and r >= 0 then return CIRCLE, left + x, top + y, r, 0, 0 end
      refuse_numbers(name, arg, index, "x y r radius", t)
    elseif not (w or h or r) then
      local angle = numeric(t[ANGLE]) or 0
      if abs(x) + abs(y) + abs(angle) <= FARTHEST then return POLYGON, left + x, top + y, angle, vertices, 0 end
      refuse_numbers(name, arg, index, "x y angle", t)
    end
  end
  refuse(name, arg, index, (depth > 0 and "has a hitbox that " or "") .. misfit(t, depth > 0))
end

-- The kind and five numbers, or nothing for a table with none of a shape's fields.
-- A polygon has its list of vertices instead of the fourth number.
---@param name string
---@param arg Argument
---@param index integer?
---@param t table
---@return integer?, any, any, any, any, any
function shapes.read(name, arg, index, t)
  if pickable.seen then pickable.note(t) end
  return read(name, arg, index, t, 0, 0, 0)
end

-- Appends the coordinates, and returns how many points there are.
---@param buffer Buffer
---@param name string
---@param arg Argument
---@param index integer?
---@param vertices table
---@param farthest number
---@return integer
function shapes.put_vertices(buffer, name, arg, index, vertices, farthest)
  local length = check.list(name, arg, vertices)
  local is_flat = type(vertices[1]) == "number"
  local count = is_flat and length / 2 or length
  if count % 1 ~= 0 or count < 0 then refuse(name, arg, index, "has an odd count of coordinates") end
  if count > native.max_points then
    refuse(name, arg, index, format("is past the limit of %d points (--max-points)", native.max_points))
  end
  local numbers, last = extend(buffer, POINT_SIZE * count)
  for i = 1, count do
    local x, y
    if is_flat then
      x, y = vertices[2 * i - 1], vertices[2 * i]
    else
      local vertex = vertices[i]
      if type(vertex) ~= "table" then
        refuse(name, arg, index, format("has vertex %d = %s", i, check.shown(vertex)))
      end
      x, y = vertex[X] or vertex[1], vertex[Y] or vertex[2]
    end
    if not (type(x) == "number" and type(y) == "number" and abs(x) <= farthest and abs(y) <= farthest) then
      refuse(
        name,
        arg,
        index,
        format("has x = %s, y = %s in its vertices, at point %d", check.shown(x), check.shown(y), i)
      )
    end
    local at = last + (i - 1) * POINT_SIZE
    numbers[at + POINT_X] = x
    numbers[at + POINT_Y] = y
  end
  return count
end

-- Appends the table's shape, and returns its kind; or nothing, as `read`.
---@param buffer Buffer
---@param name string
---@param arg Argument
---@param index integer?
---@param t table
---@return integer?
function shapes.try_put(buffer, name, arg, index, t)
  local kind, a, b, c, d, e = read(name, arg, index, t, 0, 0, 0)
  if not kind then return nil end
  if pickable.seen then pickable.note(t) end
  local numbers, last = extend(buffer, SIZE)
  if kind == POLYGON then
    d = shapes.put_vertices(buffer, name, arg, index, d, FARTHEST)
    if d == 0 then refuse(name, arg, index, "has no vertices") end
    numbers = buffer.numbers
  end
  numbers[last + KIND] = kind
  numbers[last + A] = a
  numbers[last + B] = b
  numbers[last + C] = c
  numbers[last + D] = d
  numbers[last + E] = e
  return kind
end

---@param buffer Buffer
---@param name string
---@param arg Argument
---@param index integer?
---@param t any
---@return integer kind
function shapes.put(buffer, name, arg, index, t)
  local kind = type(t) == "table" and shapes.try_put(buffer, name, arg, index, t)
  if not kind then
    local given = type(t) == "table" and "a table with none of a shape's fields" or check.shown(t)
    refuse(name, arg, index, "must be a shape, not " .. given)
  end
  return kind --[[@as integer]]
end

-- As `put`, but a map stands for its rect.
---@param buffer Buffer
---@param name string
---@param arg Argument
---@param shape any
---@return integer kind
function shapes.put_area(buffer, name, arg, shape)
  local state = objects.states[shape]
  return shapes.put(buffer, name, arg, nil, state and state.kind.area and state.kind.area(state) or shape)
end

local bounds = native.Bounds.new()

-- The bounds and the centre of a shape or a map, in a record that the next call writes over.
---@param name string
---@param arg Argument
---@param shape any
---@return native.Bounds
function shapes.measure(name, arg, shape)
  local buffer = buffers.borrow()
  shapes.put_area(buffer, name, arg, shape)
  native.measure(name, bounds, buffers.seal(buffer))
  buffers.release(buffer)
  return bounds
end

-- Whether moving the shape writes its ends instead of `x, y`.
---@param t table
---@return boolean
local function has_ends(t)
  return type(t.x1) == "number" and type(t[HITBOX]) ~= "table"
end
shapes.has_ends = has_ends

---@param t table
---@param dx number
---@param dy number
function shapes.shift(t, dx, dy)
  if dx == 0 and dy == 0 then return end
  if has_ends(t) then
    t.x1, t.y1, t.x2, t.y2 = snap(t.x1 + dx), snap(t.y1 + dy), snap(t.x2 + dx), snap(t.y2 + dy)
  else
    t[X], t[Y] = snap((numeric(t[X]) or 0) + dx), snap((numeric(t[Y]) or 0) + dy)
  end
end

-- The table for a shape that the core wrote.
---@param numbers table<integer, number>
---@return table
function shapes.from_numbers(numbers)
  local kind = numbers[KIND]
  local a = numbers[A]
  local b = numbers[B]
  local c = numbers[C]
  local d = numbers[D]
  local e = numbers[E]
  if kind == RECT then return { x = a, y = b, w = c, h = d, angle = e ~= 0 and e or nil } end
  if kind == CIRCLE then return { x = a, y = b, r = c > 0 and c or nil } end
  if kind == CAPSULE then return { x1 = a, y1 = b, x2 = c, y2 = d, r = e > 0 and e or nil } end
  local vertices = {}
  for i = 1, d do
    local at = SIZE + (i - 1) * POINT_SIZE
    vertices[i] = { x = numbers[at + POINT_X], y = numbers[at + POINT_Y] }
  end
  return { x = a, y = b, angle = c ~= 0 and c or nil, vertices = vertices }
end

dialect.describe_shapes(RECT, CIRCLE, SIZE, FARTHEST)
dialect.with_fast_path("shapes.try_put", shapes.try_put)

return shapes

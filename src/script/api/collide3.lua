-- Rays and overlaps in three dimensions.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local hits = require "script.support.hits"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local shapes = require "script.support.shapes"
local vectors = require "script.support.vectors"

local push = buffers.push
local seal = buffers.seal

local Solid = native.Solid
local Hit3 = native.Hit3
local KINDS = native.SolidKind
local VOLUME = KINDS.volume
local TRIANGLE = KINDS.triangle
local QUAD = KINDS.quad
local MESH = KINDS.mesh
local ZERO = { x = 0, y = 0, z = 0 }

local collide3 = {}

---Triangles with an index. `{ mesh = m, position = p, rotation = p, scale = n }` places one.
---@class Mesh

local mesh_kind = objects.kind("mesh", {}, true)

function mesh_kind.fingerprint(state)
  return state.digest
end

---@param buffer Buffer
---@param name string
---@param arg Argument
---@param point any
---@return number, number, number
local function put_point(buffer, name, arg, point)
  if type(point) == "table" and point[1] ~= nil then point = { x = point[1], y = point[2], z = point[3] } end
  local x, y, z = vectors.read3(name, arg, point)
  shapes.step(name, arg, math.abs(x) + math.abs(y) + math.abs(z))
  buffers.push_vector(buffer, x, y, z)
  return x, y, z
end

-- Appends the table's solid, and returns its kind; or nothing for a list.
---@param buffer Buffer
---@param name string
---@param arg integer
---@param t table
---@return integer?
local function put_solid(buffer, name, arg, t)
  local start = buffer.count
  local kind = VOLUME
  local of = " of argument " .. arg
  if not (t.mesh or t.vertices or t.min or t.max or t.x or t.y or t.z) then return nil end
  push(buffer, 0)
  if t.mesh then
    local scale = t.scale or 1
    put_point(buffer, name, "the position" .. of, t.position or ZERO)
    put_point(buffer, name, "the rotation" .. of, t.rotation or ZERO)
    put_point(buffer, name, "the scale" .. of, type(scale) == "number" and { scale, scale, scale } or scale)
    push(buffer, objects.check(name, "the mesh" .. of, t.mesh, mesh_kind).id)
    kind = MESH
  elseif t.vertices then
    local count =
      check.whole(name, "the count of vertices" .. of, check.list(name, "the vertices" .. of, t.vertices), 3, 4)
    for i = 1, count do
      put_point(buffer, name, "a vertex" .. of, t.vertices[i])
    end
    kind = count == 3 and TRIANGLE or QUAD
  elseif t.min or t.max then
    local x, y, z = put_point(buffer, name, "the min" .. of, t.min)
    local i, j, k = put_point(buffer, name, "the max" .. of, t.max)
    if i < x or j < y or k < z then shapes.refuse(name, arg, nil, "has a box whose min is above its max") end
  else
    put_point(buffer, name, arg, t)
    put_point(buffer, name, arg, t)
    push(buffer, check.within(name, "the r" .. of, t.r or t.radius or 0, 0, shapes.FARTHEST))
  end
  while buffer.count < start + Solid.size do
    push(buffer, 0)
  end
  buffer.numbers[start + Solid.kind] = kind
  return kind
end

---@param buffer Buffer
---@param name string
---@param arg integer
---@param target any
---@param walk { skip: any, only_volumes: boolean, items: any[] }
---@param depth integer
local function put_target(buffer, name, arg, target, walk, depth)
  if rawequal(target, walk.skip) then return end
  local state = objects.states[target]
  local solid = state and state.kind == mesh_kind and { mesh = target } or target
  if type(solid) ~= "table" then check.wrong(name, arg, "a solid or a list of them", target) end
  local kind = put_solid(buffer, name, arg, solid)
  if kind then
    if walk.only_volumes and kind ~= VOLUME then shapes.refuse(name, arg, nil, "must hold only spheres and boxes") end
    walk.items[#walk.items + 1] = target
    return
  end
  local length = check.list(name, arg, solid)
  if length == 0 and next(solid) ~= nil then shapes.refuse(name, arg, nil, "is neither a solid nor a list") end
  shapes.check_depth(name, arg, depth)
  for i = 1, length do
    put_target(buffer, name, arg, solid[i], walk, depth + 1)
  end
end

---@param name string
---@param first any
---@param arg integer
---@param target any
---@param only_volumes boolean
---@return Buffer buffer, any[] items
local function query(name, first, arg, target, only_volumes)
  local buffer = buffers.borrow()
  local walk = { skip = first, only_volumes = only_volumes, items = {} }
  local kind = type(first) == "table" and put_solid(buffer, name, 1, first)
  if not kind or only_volumes and kind ~= VOLUME then check.wrong(name, 1, "a point, a sphere or a box", first) end
  put_target(buffer, name, arg, target, walk, 0)
  return buffer, walk.items
end

---@param name string
---@param solid any
---@param target any
---@param filter any
---@param edges_count boolean
---@return boolean
local function meets(name, solid, target, filter, edges_count)
  local buffer, items = query(name, solid, 2, target, true)
  filter = hits.filter(name, 3, filter)
  local count = native.volumes_touching(name, seal(buffer), edges_count)
  local numbers = buffers.take_results(buffer, count)
  local is_met = false
  for i = 1, count do
    is_met = is_met or not filter or filter(items[numbers[i]]) and true or false
  end
  buffers.release(buffer)
  return is_met
end

---Whether a sphere `{ x, y, z, r }` or a box `{ min, max }` is inside another, or any in a list, by more than 1e-6.
---@param solid table
---@param target table
---@param filter Filter?
---@return boolean
function collide3.overlaps(solid, target, filter)
  return meets("collide3.overlaps", solid, target, filter, false)
end

---Whether they overlap, or are within 1e-6.
---@param solid table
---@param target table
---@param filter Filter?
---@return boolean
function collide3.touches(solid, target, filter)
  return meets("collide3.touches", solid, target, filter, true)
end

---The first sphere, box, triangle or quad `{ vertices }`, or placed mesh, that a ray hits, on either face.
---@param origin Point3
---@param direction Point3
---@param target table|Mesh
---@param range number?
---@param filter Filter?
---@return Hit3?
function collide3.raycast(origin, direction, target, range, filter)
  local name = "collide3.raycast"
  local hit = nil
  local x, y, z = vectors.read3(name, 2, direction)
  local buffer, items = query(name, origin, 3, target, false)
  range = check.distance_limit(name, 4, range)
  filter = hits.filter(name, 5, filter)
  local count = native.raycast3(name, seal(buffer), x, y, z, range)
  local numbers = buffers.take_results(buffer, count)
  local length = range < math.huge and range or native.length(x, y, z)
  for at = 0, count - Hit3.size, Hit3.size do
    local item = items[numbers[at + Hit3.index]]
    local distance = numbers[at + Hit3.distance]
    if not filter or filter(item) then
      local point = vectors.new3(numbers[at + Hit3.x], numbers[at + Hit3.y], numbers[at + Hit3.z])
      local normal = vectors.new3(numbers[at + Hit3.normal_x], numbers[at + Hit3.normal_y], numbers[at + Hit3.normal_z])
      hit =
        { item = item, point = point, normal = normal, distance = distance, t = length > 0 and distance / length or 0 }
      break
    end
  end
  buffers.release(buffer)
  return hit
end

---Makes a mesh from vertices, three to a triangle; or from indices into them, counted from 1.
---@param vertices Point3[]
---@param indices integer[]?
---@return Mesh
function collide3.mesh(vertices, indices)
  local name = "collide3.mesh"
  local buffer = buffers.borrow()
  local available = check.list(name, 1, vertices)
  local count = indices == nil and available or check.list(name, 2, indices)
  if count % 3 ~= 0 then check.fail(name, string.format("%s corners do not make whole triangles", count)) end
  for i = 1, count do
    local index = indices and check.whole(name, "each index", indices[i], 1, available) or i
    put_point(buffer, name, "each vertex", vertices[index])
  end
  local state = { id = objects.allocate(name, native.mesh, seal(buffer)), digest = native.digest(seal(buffer)) }
  return objects.new(mesh_kind, state)
end

return { globals = { collide3 = collide3 } }

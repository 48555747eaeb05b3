-- Rigid bodies. A body is the script's own table: each step reads it, and writes back what changed.

local buffers = require "script.prelude.buffers"
local check = require "script.prelude.check"
local core = require "script.prelude.core"
local objects = require "script.prelude.objects"
local shapes = require "script.prelude.shapes"
local vectors = require "script.prelude.vectors"
local tiles = require "script.api.tiles"

local host, out, states, done, optional = core.host, core.out, objects.states, check.done, check.optional
local MOST = core.max_magnitude

-- A map's record also has the `selection` and `version` that its colliders were made from.
---@alias Body { id: number, material: number[], selection: State?, version: integer? }

local physics = {}

---Bodies that fall, stack and tumble. It is a target too.
---@class PhysicsWorld
local PhysicsWorld = {}
local kind = objects.kind("physics world", PhysicsWorld, true)

local bodies = { physics = physics, PhysicsWorld = PhysicsWorld, kind = kind }

---@class BodyOptions
---@field type "dynamic"|"static"|"kinematic"|nil
---@field density number? Mass for each square pixel; 1 by default.
---@field friction number? 0.5 by default.
---@field bounce number? From 0 to 1.
---@field sensor boolean? Reports contacts, and blocks nothing.
---@field fixed_rotation boolean? Always so for a shape with a `hitbox`, which cannot turn.
---@field bullet boolean? Does not tunnel through moving bodies at any speed, unless they are bullets too.

local BODY_OPTIONS = check.names "type density friction bounce sensor fixed_rotation bullet"
local TYPES = check.names "dynamic static kinematic"

---@param name string
---@param place Place
---@param vector any
---@param most number
---@return number, number
function bodies.read_vector(name, place, vector, most)
  local x, y = vectors.read2(name, place, vector)
  return check.within(name, place, x, -most, most), check.within(name, place, y, -most, most)
end

---@param name string
---@param shape table
---@param field string
---@return number
local function motion_field(name, shape, field)
  local value = shape[field]
  if type(value) ~= "number" then return 0 end
  if value - value ~= 0 then check.fail(name, string.format("a body has %s = %s", field, value)) end
  return value
end

---@param shape table
---@return boolean
local function has_own_angle(shape)
  return type(shape.hitbox) ~= "table" and not shapes.has_ends(shape)
end

---@param buffer Buffer
---@param name string
---@param place Place
---@param shape table
---@param id number
local function put_state(buffer, name, place, shape, id)
  shapes.put(buffer, name, place, nil, shape)
  local angle = has_own_angle(shape) and motion_field(name, shape, "angle") or 0
  local vx, vy, spin =
    motion_field(name, shape, "vx"), motion_field(name, shape, "vy"), motion_field(name, shape, "spin")
  local numbers, last = buffers.extend(buffer, 5)
  numbers[last + 1], numbers[last + 2], numbers[last + 3], numbers[last + 4], numbers[last + 5] =
    id, angle, vx, vy, spin
end

---@param shape table
---@param turn number
local function turn_ends(shape, turn)
  core.from_angle(out, turn)
  local cos, sin = out[0], out[1]
  local x, y, i, j =
    (shape.x1 + shape.x2) / 2, (shape.y1 + shape.y2) / 2, (shape.x2 - shape.x1) / 2, (shape.y2 - shape.y1) / 2
  i, j = i * cos - j * sin, i * sin + j * cos
  shape.x1, shape.y1, shape.x2, shape.y2 = x - i, y - j, x + i, y + j
end

---@param state State
---@param buffer Buffer
---@param count number
local function write_back(state, buffer, count)
  local numbers = buffers.take_results(buffer, count)
  for at = 0, count - 7, 7 do
    local shape, turn = state.shapes[numbers[at + 1]], numbers[at + 4]
    shapes.shift(shape, numbers[at + 2], numbers[at + 3])
    if has_own_angle(shape) then
      shape.angle = (type(shape.angle) == "number" and shape.angle or 0) + turn
    elseif turn ~= 0 and shapes.has_ends(shape) then
      turn_ends(shape, turn)
    end
    shape.vx, shape.vy, shape.spin = numbers[at + 5], numbers[at + 6], numbers[at + 7]
  end
end

---@param name string
---@param state State
---@param map userdata
---@param body Body
local function follow_map(name, state, map, body)
  local selection = states[map].kind.index(states[map])
  local layout = selection.layout
  if body.selection ~= selection or layout.version - body.version > tiles.REMEMBERED_CHANGES then
    done(name, core.reset_ground(host, state.id, body.id, selection.id))
  else
    for version = body.version + 1, layout.version do
      local cell = layout.changed_cells[version % tiles.REMEMBERED_CHANGES]
      done(name, core.forget_tile(host, state.id, body.id, selection.id, cell))
    end
  end
  body.selection, body.version = selection, layout.version
end

-- Makes the native body. It is not yet one of the world's members.
---@param name string
---@param state State
---@param shape any
---@param material number[]
---@return Body
function bodies.create(name, state, shape, material)
  local body = { material = material }
  if type(shape) == "userdata" then
    body.id = done(name, core.add_ground(host, state.id, buffers.of(material)))
    follow_map(name, state, shape, body)
    return body
  end
  local buffer = buffers.borrow()
  put_state(buffer, name, 1, shape, 0)
  body.id = objects.allocate(name, core.add_body, host, state.id, buffers.seal(buffer), buffers.of(material))
  buffers.release(buffer)
  for _, field in
    ipairs(material[1] ~= TYPES.static and { "vx", "vy", "spin", has_own_angle(shape) and "angle" or nil } or {})
  do
    if shape[field] == nil then shape[field] = 0 end
  end
  return body
end

---@param state State
---@param shape any
---@param body Body
function bodies.enter(state, shape, body)
  if not state.bodies[shape] then state.members[#state.members + 1] = shape end
  state.bodies[shape], state.shapes[body.id] = body, shape
end

-- Takes up what the script has changed in one body, and returns its id.
---@param name string
---@param state State
---@param place integer
---@param shape any
---@return number
function bodies.synced(name, state, place, shape)
  local body = state.bodies[shape]
  if not body then shapes.refuse(name, place, nil, "is not a body of this world: it was removed, or never added") end
  if not body.selection then
    local buffer = buffers.borrow()
    put_state(buffer, name, place, shape, body.id)
    done(name, core.sync_bodies(host, state.id, buffers.seal(buffer), 0))
    buffers.release(buffer)
  end
  return body.id
end

---Two bodies that began to touch.
---@class Contact
---@field a any
---@field b any
---@field point Vec2
---@field normal Vec2 Points away from `b`.
---@field impulse number
---@field sensor boolean

---@param state State
---@return Contact[]
local function contacts_of(state)
  if state.contacts then return state.contacts end
  local buffer, contacts, count = buffers.borrow(), {}, core.begun_contacts(host, state.id)
  local numbers = buffers.take_results(buffer, count)
  for at = 0, count - 8, 8 do
    contacts[#contacts + 1] = {
      a = state.shapes[numbers[at + 1]],
      b = state.shapes[numbers[at + 2]],
      point = vectors.new2(numbers[at + 3], numbers[at + 4]),
      normal = vectors.new2(numbers[at + 5], numbers[at + 6]),
      impulse = numbers[at + 7],
      sensor = numbers[at + 8] == 1,
    }
  end
  buffers.release(buffer)
  state.contacts = contacts
  return contacts
end

-- The last step's contacts are read first, since they know bodies by ids that will be used again.
---@param state State
---@param body Body
function bodies.destroy(state, body)
  contacts_of(state)
  core.remove_body(host, state.id, body.id)
  state.shapes[body.id] = nil
end

---@param state State
---@param shape any
---@return boolean
function bodies.remove(state, shape)
  if not state.bodies[shape] then return false end
  for i = #state.joints, 1, -1 do
    local joint = states[state.joints[i]]
    if rawequal(joint.a, shape) or rawequal(joint.b, shape) then state.joints[i]:remove() end
  end
  bodies.destroy(state, state.bodies[shape])
  state.bodies[shape] = nil
  for i = #state.members, 1, -1 do
    if rawequal(state.members[i], shape) then return table.remove(state.members, i) ~= nil end
  end
  return true
end

---Makes a world, in pixels. Gravity is 600 downward by default.
---@param options { gravity: Point? }?
---@return PhysicsWorld
function physics.world(options)
  local name, x, y = "physics.world", 0, 600
  local gravity = check.options(name, 1, options, { gravity = true }).gravity
  if gravity ~= nil then
    x, y = bodies.read_vector(name, 'option "gravity"', gravity, MOST)
  end
  local id = objects.allocate(name, core.physics_world, host, x, y)
  return objects.new(
    kind,
    { id = id, gravity_x = x, gravity_y = y, members = {}, bodies = {}, shapes = {}, joints = {} }
  )
end

---Makes a shape a body, or a map static ground. Returns it.
---@generic T
---@param shape T
---@param options BodyOptions?
---@return T
function PhysicsWorld:add(shape, options)
  local name = "world:add"
  local state, given = objects.self(name, self, kind), check.options(name, 2, options, BODY_OPTIONS)
  local is_map = states[shape] and states[shape].kind.index and not states[shape].slots
  if not is_map and type(shape) ~= "table" then check.wrong(name, 1, "a shape or a map", shape) end
  if state.bodies[shape] then shapes.refuse(name, 1, nil, "is already a body of this world") end
  local function flag(option)
    return optional(check.type, name, 'option "' .. option .. '"', given[option], false, "boolean") and 1 or 0
  end
  local material = {
    optional(check.choice, name, 'option "type"', given.type, is_map and TYPES.static or TYPES.dynamic, TYPES),
    optional(check.within, name, 'option "density"', given.density, 1, 1e-6, 1e6),
    optional(check.within, name, 'option "friction"', given.friction, 0.5, 0, 1e6),
    optional(check.within, name, 'option "bounce"', given.bounce, 0, 0, 10),
    flag "sensor",
    math.max(flag "fixed_rotation", not is_map and type(shape.hitbox) == "table" and 1 or 0),
    flag "bullet",
  }
  if is_map and material[1] ~= TYPES.static then check.fail(name, "a map can only be static") end
  bodies.enter(state, shape, bodies.create(name, state, shape, material))
  return shape
end

---Removes a body and its joints. Returns whether it was there.
---@param shape Shape|Map
---@return boolean
function PhysicsWorld:remove(shape)
  local state = objects.self("world:remove", self, kind)
  if type(shape) ~= "table" and not states[shape] then check.wrong("world:remove", 1, "a body", shape) end
  return bodies.remove(state, shape)
end

---Takes up any `x, y, angle, vx, vy, spin` that you changed, moves time on, and writes the new ones to the same tables.
---@param dt number
function PhysicsWorld:step(dt)
  local name, buffer = "world:step", buffers.borrow()
  local state = objects.self(name, self, kind)
  if check.within(name, 1, dt, 0, 10) < 1e-7 then dt = 0 end
  local grounds = {}
  for _, shape in ipairs(state.members) do
    local body = state.bodies[shape]
    if body.selection then
      follow_map(name, state, shape, body)
      grounds[#grounds + 1] = body
    else
      put_state(buffer, name, "a body", shape, body.id)
    end
  end
  done(name, core.sync_bodies(host, state.id, buffers.seal(buffer), dt))
  for _, body in ipairs(grounds) do
    done(name, core.extend_ground(host, state.id, body.id, body.selection.id, dt))
  end
  local count = dt > 0 and done(name, core.step_world(host, state.id, dt)) or 0
  state.contacts = dt == 0 and {} or nil
  write_back(state, buffer, count)
  buffers.release(buffer)
end

---@param name string
---@param world any
---@param shape any
---@param vector any
---@param point any
---@param is_force boolean
local function push(name, world, shape, vector, point, is_force)
  local state, px, py = objects.self(name, world, kind), 0 / 0, 0
  local x, y = bodies.read_vector(name, 2, vector, MOST * MOST)
  if point ~= nil then
    px, py = bodies.read_vector(name, 3, point, MOST)
  end
  local id, buffer = bodies.synced(name, state, 1, shape), buffers.borrow()
  write_back(state, buffer, done(name, core.push_body(host, state.id, id, x, y, px, py, is_force)))
  buffers.release(buffer)
end

---Strikes a body, at its centre of mass or at a point. Its velocity changes by the vector over its mass.
---@param shape Shape
---@param vector Point
---@param point Point?
function PhysicsWorld:impulse(shape, vector, point)
  push("world:impulse", self, shape, vector, point, false)
end

---Pushes a body through the next step.
---@param shape Shape
---@param vector Point
---@param point Point?
function PhysicsWorld:force(shape, vector, point)
  push("world:force", self, shape, vector, point, true)
end

---A body's mass: its area times its density.
---@param shape Shape
---@return number
function PhysicsWorld:mass(shape)
  local state = objects.self("world:mass", self, kind)
  return core.body_mass(host, state.id, bodies.synced("world:mass", state, 1, shape))
end

---Whether a body has come to rest and is no longer simulated. A touch or a change wakes it.
---@param shape Shape
---@return boolean
function PhysicsWorld:sleeping(shape)
  local state = objects.self("world:sleeping", self, kind)
  return core.is_sleeping(host, state.id, bodies.synced("world:sleeping", state, 1, shape)) == 1
end

---The contacts that began in the last step.
---@return Contact[]
function PhysicsWorld:contacts()
  return contacts_of(objects.self("world:contacts", self, kind))
end

function kind.members(state)
  return state.members
end

return bodies

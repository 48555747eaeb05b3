-- `physics.world` and its methods. `bodies.lua` and `joints.lua` keep its bodies and joints.

local bodies = require "script.api.bodies"
local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local dialect = require "script.vm.dialect"
local joints = require "script.api.joints"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local shapes = require "script.support.shapes"

local states = objects.states
local optional = check.optional
local MOST = native.max_magnitude

local physics = {}

---Bodies that fall, stack and tumble. It is a target too.
---@class PhysicsWorld
local PhysicsWorld = {}
local kind = objects.kind("physics world", PhysicsWorld, true, {
  members = "values",
  shapes = "values",
  bodies = "keys",
  joints = "value",
  contacts = "value",
})

---@class BodyOptions
---@field type "dynamic"|"static"|"kinematic"|nil Moved by forces, never, or only by its own `vx, vy`.
---@field density number? Mass for each square pixel; 1 by default.
---@field friction number? 0.5 by default.
---@field bounce number? From 0 to 1.
---@field sensor boolean? Reports contacts, and blocks nothing.
---@field fixed_rotation boolean? Always so for a shape with a `hitbox`, which cannot turn.
---@field bullet boolean? Does not tunnel through moving bodies at any speed, unless they are bullets too.

local BODY_OPTIONS = check.names "type density friction bounce sensor fixed_rotation bullet"
local TYPES = native.BodyType

---Two bodies that began to touch.
---@class Contact
---@field a any
---@field b any
---@field point Vec2
---@field normal Vec2 Points away from `b`.
---@field impulse number
---@field sensor boolean

---Makes a world, in pixels. Gravity is 600 downward by default.
---@param options { gravity: Point? }?
---@return PhysicsWorld
function physics.world(options)
  local name = "physics.world"
  local x = 0
  local y = 600
  local gravity = check.options(name, 1, options, { gravity = true }).gravity
  if gravity ~= nil then
    x, y = bodies.read_vector(name, 'option "gravity"', gravity, MOST)
  end
  local id = objects.allocate(name, native.physics_world, x, y)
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
  local state = objects.self(name, self, kind)
  local given = check.options(name, 2, options, BODY_OPTIONS)
  local is_map = states[shape] and states[shape].kind.index and not states[shape].kind.is_world
  if not is_map and type(shape) ~= "table" then check.wrong(name, 1, "a shape or a map", shape) end
  if state.bodies[shape] then shapes.refuse(name, 1, nil, "is already a body of this world") end
  local function flag(option)
    return optional(check.type, name, 'option "' .. option .. '"', given[option], false, "boolean") and 1 or 0
  end
  local material = native.Material.new {
    kind = optional(check.choice, name, 'option "type"', given.type, is_map and TYPES.static or TYPES.dynamic, TYPES),
    density = optional(check.within, name, 'option "density"', given.density, 1, 1e-6, 1e6),
    friction = optional(check.within, name, 'option "friction"', given.friction, 0.5, 0, 1e6),
    bounce = optional(check.within, name, 'option "bounce"', given.bounce, 0, 0, 10),
    sensor = flag "sensor",
    fixed_rotation = math.max(flag "fixed_rotation", not is_map and type(shape.hitbox) == "table" and 1 or 0),
    bullet = flag "bullet",
  }
  if is_map and material.kind ~= TYPES.static then check.fail(name, "a map can only be static") end
  bodies.enter(state, shape, bodies.create(name, state, shape, material))
  return shape
end
-- A loop that adds many bodies would spend longer in the compiler than it could save.
dialect.never_compile(PhysicsWorld.add)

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
  local name = "world:step"
  local buffer = buffers.borrow()
  local state = objects.self(name, self, kind)
  if check.within(name, 1, dt, 0, 10) < 1e-7 then dt = 0 end
  local grounds = {}
  for _, shape in ipairs(state.members) do
    local body = state.bodies[shape]
    if body.is_ground then
      bodies.follow_map(name, state, shape, body)
      grounds[#grounds + 1] = body
    else
      bodies.put_state(buffer, name, "a body", shape, body.id)
    end
  end
  native.sync_bodies(name, state.id, buffers.seal(buffer), dt)
  for _, body in ipairs(grounds) do
    native.extend_ground(name, state.id, body.id, body.selection.id, dt)
  end
  local count = dt > 0 and native.step_world(name, state.id, dt) or 0
  state.contacts = dt == 0 and {} or nil
  bodies.write_back(state, buffer, count)
  buffers.release(buffer)
end

---@param name string
---@param world any
---@param shape any
---@param vector any
---@param point any
---@param is_force boolean
local function push(name, world, shape, vector, point, is_force)
  local state = objects.self(name, world, kind)
  local px = native.NONE
  local py = 0
  local x, y = bodies.read_vector(name, 2, vector, MOST * MOST)
  if point ~= nil then
    px, py = bodies.read_vector(name, 3, point, MOST)
  end
  local id = bodies.synced(name, state, 1, shape)
  local buffer = buffers.borrow()
  bodies.write_back(state, buffer, native.push_body(name, state.id, id, x, y, px, py, is_force))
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
  return native.body_mass("world:mass", state.id, bodies.synced("world:mass", state, 1, shape))
end

---Whether a body has come to rest and is no longer simulated. A touch or a change wakes it.
---@param shape Shape
---@return boolean
function PhysicsWorld:sleeping(shape)
  local state = objects.self("world:sleeping", self, kind)
  return native.is_sleeping("world:sleeping", state.id, bodies.synced("world:sleeping", state, 1, shape))
end

---The contacts that began in the last step.
---@return Contact[]
function PhysicsWorld:contacts()
  return bodies.contacts_of(objects.self("world:contacts", self, kind))
end

---Joins two bodies.
---@param sort "hinge"|"weld"|"slider"|"spring"|"rope"
---@param a Shape|Map
---@param b Shape|Map
---@param options JointOptions?
---@return Joint
function PhysicsWorld:joint(sort, a, b, options)
  objects.self("world:joint", self, kind)
  return joints.join(self, sort, a, b, options)
end
check.name_all("world:", { joint = PhysicsWorld.joint, step = PhysicsWorld.step }, 1)

function kind.members(state)
  return state.members
end

function kind.contents(state)
  local contents = { gravity_x = state.gravity_x, gravity_y = state.gravity_y }
  for i, shape in ipairs(state.members) do
    contents[i] = shape
    contents["material " .. i] = native.Material.text(state.bodies[shape].material)
  end
  contents.joints = table.move(state.joints, 1, #state.joints, 1, {})
  return contents
end

function kind.merge(live, fresh, before, after, pairing)
  if before.gravity_x ~= after.gravity_x or before.gravity_y ~= after.gravity_y then
    native.set_gravity("reload", live.id, after.gravity_x, after.gravity_y)
  end
  bodies.merge(live, fresh, before, after, pairing)
  joints.merge(live, fresh, before, after, pairing)
end

return { globals = { physics = physics } }

-- Joints, and how a physics world takes up an edit.

local bodies = require "script.api.physics"
local buffers = require "script.prelude.buffers"
local check = require "script.prelude.check"
local core = require "script.prelude.core"
local objects = require "script.prelude.objects"
local snapshot = require "script.reload.snapshot"

local host, states, world_kind, MOST = core.host, objects.states, bodies.kind, core.max_magnitude
local NONE = 0 / 0

---@class PhysicsWorld
local PhysicsWorld = bodies.PhysicsWorld

---A link between two bodies.
---@class Joint
local Joint = {}
local kind = objects.kind("joint", Joint, false)

---Points are in the world, as the bodies lie when they are joined.
---@class JointOptions
---@field anchor Point? Where a hinge, weld or slider holds both. By default the centre of a fixed body, or of `a`.
---@field anchor_a Point? Where it holds `a`. For a spring or a rope, the centre by default.
---@field anchor_b Point?
---@field axis Point? A slider's direction; along x by default.
---@field limits number[]? `{ min, max }`: a hinge's angle, or a slider's travel.
---@field motor number? The speed at which a hinge or a slider drives itself.
---@field max_force number? The most that the motor gives.
---@field length number? Of a spring or a rope; by default as it is now.
---@field stiffness number? A spring's force for each pixel. By default it swings twice a second.
---@field damping number?
---@field collide boolean? Whether the two bodies still block each other. Only so by default for a spring or a rope.

local KINDS = check.names "hinge weld slider spring rope"
local EXTRA_OPTIONS = {
  hinge = "anchor limits motor max_force",
  weld = "anchor",
  slider = "anchor axis limits motor max_force",
  spring = "length stiffness damping",
  rope = "length",
}

-- In the order of `physics.rs`.
---@param name string
---@param sort string
---@param options any
---@return number[]
local function read_settings(name, sort, options)
  local settings = { check.choice(name, 1, sort, KINDS) }
  local given = check.options(name, 4, options, check.names("anchor_a anchor_b collide " .. EXTRA_OPTIONS[sort]))
  local function put_point(option, point, default_x, default_y)
    local x, y = default_x, default_y
    if point ~= nil then
      x, y = bodies.read_vector(name, 'option "' .. option .. '"', point, MOST)
    end
    settings[#settings + 1], settings[#settings + 2] = x, y
  end
  local function put_number(option, value, least)
    settings[#settings + 1] =
      check.optional(check.within, name, 'option "' .. option .. '"', value, NONE, least, MOST * MOST)
  end
  put_point("anchor_a", given.anchor_a or given.anchor, NONE, NONE)
  put_point("anchor_b", given.anchor_b or given.anchor, NONE, NONE)
  put_point("axis", given.axis, 1, 0)
  if settings[6] == 0 and settings[7] == 0 then check.fail(name, 'option "axis" is zero') end
  for _, option in ipairs { "length", "stiffness", "damping" } do
    put_number(option, given[option], 0)
  end
  local limits = check.optional(check.type, name, 'option "limits"', given.limits, nil, "table")
  put_number("limits", limits and check.number(name, 'option "limits"', limits[1]), -MOST)
  put_number("limits", limits and check.number(name, 'option "limits"', limits[2]), limits and limits[1])
  put_number("motor", given.motor, -MOST)
  put_number("max_force", given.max_force, 0)
  local collides =
    check.optional(check.type, name, 'option "collide"', given.collide, settings[1] >= KINDS.spring, "boolean")
  settings[#settings + 1] = collides and 1 or 0
  return settings
end

---Joins two bodies.
---@param sort "hinge"|"weld"|"slider"|"spring"|"rope"
---@param a Shape|Map
---@param b Shape|Map
---@param options JointOptions?
---@return Joint
function PhysicsWorld:joint(sort, a, b, options)
  local name = "world:joint"
  local world, settings = objects.self(name, self, world_kind), read_settings(name, sort, options)
  local first, second = bodies.synced(name, world, 2, a), bodies.synced(name, world, 3, b)
  if first == second then check.fail(name, "a body cannot be joined to itself") end
  local id = check.done(name, core.join(host, world.id, first, second, buffers.of(settings)))
  local joint = objects.new(kind, { joint = id, world = self, a = a, b = b, settings = table.concat(settings, " ") })
  world.joints[#world.joints + 1] = joint
  return joint
end
check.name_all("world:", { joint = PhysicsWorld.joint, step = PhysicsWorld.step }, 1)

---Parts the two bodies.
function Joint:remove()
  local state = objects.self("joint:remove", self, kind)
  local world = states[state.world]
  for i = #world.joints, 1, -1 do
    if world.joints[i] == self then
      core.unjoin(host, world.id, state.joint)
      table.remove(world.joints, i)
    end
  end
end

function kind.parts(state)
  return { a = state.a, b = state.b, settings = state.settings }
end

function kind.swap(state, swap)
  state.world, state.a, state.b = swap(state.world), swap(state.a), swap(state.b)
end

function world_kind.parts(state)
  local parts =
    table.move(state.members, 1, #state.members, 1, { gravity_x = state.gravity_x, gravity_y = state.gravity_y })
  for i, shape in ipairs(state.members) do
    parts["material " .. i] = table.concat(state.bodies[shape].material, " ")
  end
  parts.joints = table.move(state.joints, 1, #state.joints, 1, {})
  return parts
end

function world_kind.swap(state, swap)
  local records = {}
  for i, shape in ipairs(state.members) do
    local body, now = state.bodies[shape], swap(shape)
    state.members[i], state.shapes[body.id], records[now] = now, now, body
  end
  state.bodies = records
  swap(state.joints)
  swap(state.contacts)
end

-- Gives a body another material, and keeps its joints.
---@param world State
---@param shape any
---@param material number[]
local function remake(world, shape, material)
  local old = world.bodies[shape]
  bodies.enter(world, shape, bodies.create("world:add", world, shape, material))
  for _, handle in ipairs(world.joints) do
    local joint = states[handle]
    if rawequal(joint.a, shape) or rawequal(joint.b, shape) then
      local id =
        core.copy_joint(host, world.id, joint.joint, world.id, world.bodies[joint.a].id, world.bodies[joint.b].id)
      core.unjoin(host, world.id, joint.joint)
      joint.joint = id
    end
  end
  bodies.destroy(world, old)
end

---@param live State
---@param fresh State
---@param before table
---@param after table
---@param pairing Pairing
local function merge_bodies(live, fresh, before, after, pairing)
  local removed, added = snapshot.membership_edits(before, after, pairing)
  for _, shape in ipairs(removed) do
    bodies.remove(live, shape)
  end
  local materials = {}
  for i, shape in ipairs(before) do
    materials[shape] = before["material " .. i]
  end
  for i, shape in ipairs(after) do
    local own = pairing:live(shape)
    if materials[own] and materials[own] ~= after["material " .. i] and live.bodies[own] then
      remake(live, own, fresh.bodies[shape].material)
    end
  end
  for _, shape in ipairs(added) do
    local own = pairing:live(shape)
    if not live.bodies[own] then
      bodies.enter(live, own, bodies.create("world:add", live, own, fresh.bodies[shape].material))
    end
  end
end

function world_kind.merge(live, fresh, before, after, pairing)
  if before.gravity_x ~= after.gravity_x or before.gravity_y ~= after.gravity_y then
    core.set_gravity(host, live.id, after.gravity_x, after.gravity_y)
  end
  merge_bodies(live, fresh, before, after, pairing)
  for _, handle in ipairs(pairing.old.copies[before.joints]) do
    if not pairing.new_of[handle] then handle:remove() end
  end
  for _, handle in ipairs(pairing.new.copies[after.joints]) do
    local old, new, own = pairing.old.copies[pairing.old_of[handle]], pairing.new.copies[handle], pairing:live(handle)
    local a, b = pairing:live(new.a), pairing:live(new.b)
    if not (old and old.settings == new.settings and rawequal(old.a, a) and rawequal(old.b, b)) then
      if old then own:remove() end
      if live.bodies[a] and live.bodies[b] then
        local joint = states[own]
        joint.joint =
          core.copy_joint(host, fresh.id, states[handle].joint, live.id, live.bodies[a].id, live.bodies[b].id)
        joint.a, joint.b, live.joints[#live.joints + 1] = a, b, own
      end
    end
  end
end

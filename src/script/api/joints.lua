-- The joints of a physics world.

local bodies = require "script.api.bodies"
local check = require "script.support.check"
local native = require "script.vm.native"
local objects = require "script.support.objects"

local states = objects.states
local MOST = native.max_magnitude
local NONE = native.NONE

local joints = {}

---A link between two bodies.
---@class Joint
local Joint = {}
local kind = objects.kind("joint", Joint, false, {
  a = "declared",
  b = "declared",
  settings = "declared",
  world = "value",
})

---Points are in the world, as the bodies lie when they are joined.
---@class JointOptions
---@field anchor Point? Where a hinge, weld or slider holds both. By default the centre of a fixed body, or of `a`.
---@field anchor_a Point? Where it holds `a`. For a spring or a rope, the centre by default.
---@field anchor_b Point? Where it holds `b`.
---@field axis Point? A slider's direction; along x by default.
---@field limits number[]? `{ min, max }`: a hinge's angle, or a slider's travel.
---@field motor number? The speed at which a hinge or a slider drives itself.
---@field max_force number? The most that the motor gives.
---@field length number? Of a spring or a rope; by default as it is now.
---@field stiffness number? A spring's force for each pixel. By default it swings twice a second.
---@field damping number? A spring's force for each pixel a second of stretching, which calms its swing.
---@field collide boolean? Whether the two bodies still block each other. Only so by default for a spring or a rope.

local KINDS = native.JointKind
local EXTRA_OPTIONS = {
  hinge = "anchor limits motor max_force",
  weld = "anchor",
  slider = "anchor axis limits motor max_force",
  spring = "length stiffness damping",
  rope = "length",
}

---@param name string
---@param sort string
---@param options any
---@return native.Joint
local function read_settings(name, sort, options)
  local settings = native.Joint.new { kind = check.choice(name, 1, sort, KINDS) }
  local given = check.options(name, 4, options, check.names("anchor_a anchor_b collide " .. EXTRA_OPTIONS[sort]))
  local function point(option, value, default_x, default_y)
    if value == nil then return default_x, default_y end
    return bodies.read_vector(name, 'option "' .. option .. '"', value, MOST)
  end
  local function number(option, value, least)
    return check.optional(check.within, name, 'option "' .. option .. '"', value, NONE, least, MOST * MOST)
  end
  settings.a_x, settings.a_y = point("anchor_a", given.anchor_a or given.anchor, NONE, NONE)
  settings.b_x, settings.b_y = point("anchor_b", given.anchor_b or given.anchor, NONE, NONE)
  settings.axis_x, settings.axis_y = point("axis", given.axis, 1, 0)
  if settings.axis_x == 0 and settings.axis_y == 0 then check.fail(name, 'option "axis" is zero') end
  for _, option in ipairs { "length", "stiffness", "damping" } do
    settings[option] = number(option, given[option], 0)
  end
  local limits = check.optional(check.type, name, 'option "limits"', given.limits, nil, "table")
  settings.low = number("limits", limits and check.number(name, 'option "limits"', limits[1]), -MOST)
  settings.high = number("limits", limits and check.number(name, 'option "limits"', limits[2]), limits and limits[1])
  settings.motor = number("motor", given.motor, -MOST)
  settings.max_force = number("max_force", given.max_force, 0)
  local is_flexible = sort == "spring" or sort == "rope"
  local collides = check.optional(check.type, name, 'option "collide"', given.collide, is_flexible, "boolean")
  settings.collide = collides and 1 or 0
  return settings
end

---@param owner PhysicsWorld
---@param sort string
---@param a any
---@param b any
---@param options any
---@return Joint
function joints.join(owner, sort, a, b, options)
  local name = "world:joint"
  local world = states[owner]
  local settings = read_settings(name, sort, options)
  local first = bodies.synced(name, world, 2, a)
  local second = bodies.synced(name, world, 3, b)
  if first == second then check.fail(name, "a body cannot be joined to itself") end
  local id = native.join(name, world.id, first, second, settings)
  local joint = objects.new(kind, { joint = id, world = owner, a = a, b = b, settings = native.Joint.text(settings) })
  world.joints[#world.joints + 1] = joint
  return joint
end

---Parts the two bodies.
function Joint:remove()
  local state = objects.self("joint:remove", self, kind)
  local world = states[state.world]
  for i = #world.joints, 1, -1 do
    if world.joints[i] == self then
      native.unjoin("joint:remove", world.id, state.joint)
      table.remove(world.joints, i)
    end
  end
end

-- Takes up the joints that an edit has added, removed or changed.
---@param live State
---@param fresh State
---@param before table
---@param after table
---@param pairing Pairing
function joints.merge(live, fresh, before, after, pairing)
  for _, handle in ipairs(pairing.old.copies[before.joints]) do
    if not pairing.new_of[handle] then handle:remove() end
  end
  for _, handle in ipairs(pairing.new.copies[after.joints]) do
    local old = pairing.old.copies[pairing.old_of[handle]]
    local new = pairing.new.copies[handle]
    local own = pairing:live(handle)
    local a = pairing:live(new.a)
    local b = pairing:live(new.b)
    if not (old and old.settings == new.settings and rawequal(old.a, a) and rawequal(old.b, b)) then
      if old then own:remove() end
      if live.bodies[a] and live.bodies[b] then
        local joint = states[own]
        joint.joint =
          native.copy_joint("reload", fresh.id, states[handle].joint, live.id, live.bodies[a].id, live.bodies[b].id)
        joint.a = a
        joint.b = b
        live.joints[#live.joints + 1] = own
      end
    end
  end
end

return joints

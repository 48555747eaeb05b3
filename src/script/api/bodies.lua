-- The bodies of a physics world. A body is the script's own table: each step reads it, and writes back what changed.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local shapes = require "script.support.shapes"
local tiles = require "script.api.tiles"
local vectors = require "script.support.vectors"

local states = objects.states
local BodyState = native.BodyState
local Motion = native.Motion
local Contact = native.Contact
local ends = native.Ends.new()

-- Ground is a map's tiles, and has the `selection` and `version` that its colliders were made from.
---@alias Body { id: number, material: native.Material, is_ground: boolean, selection: State?, version: integer? }

local bodies = {}

---@param name string
---@param arg Argument
---@param vector any
---@param most number
---@return number, number
function bodies.read_vector(name, arg, vector, most)
  local x, y = vectors.read2(name, arg, vector)
  return check.within(name, arg, x, -most, most), check.within(name, arg, y, -most, most)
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
---@param arg Argument
---@param shape table
---@param id number
function bodies.put_state(buffer, name, arg, shape, id)
  shapes.put(buffer, name, arg, nil, shape)
  local angle = has_own_angle(shape) and motion_field(name, shape, "angle") or 0
  local vx = motion_field(name, shape, "vx")
  local vy = motion_field(name, shape, "vy")
  local spin = motion_field(name, shape, "spin")
  local numbers, last = buffers.extend(buffer, BodyState.size)
  numbers[last + BodyState.id] = id
  numbers[last + BodyState.angle] = angle
  numbers[last + BodyState.vx] = vx
  numbers[last + BodyState.vy] = vy
  numbers[last + BodyState.spin] = spin
end

---@param shape table
---@param turn number
local function turn_ends(shape, turn)
  ends.x1 = shape.x1
  ends.y1 = shape.y1
  ends.x2 = shape.x2
  ends.y2 = shape.y2
  native.turn_ends(ends, turn)
  shape.x1 = ends.x1
  shape.y1 = ends.y1
  shape.x2 = ends.x2
  shape.y2 = ends.y2
end

---@param state State
---@param buffer Buffer
---@param count number
function bodies.write_back(state, buffer, count)
  local numbers = buffers.take_results(buffer, count)
  for at = 0, count - Motion.size, Motion.size do
    local shape = state.shapes[numbers[at + Motion.id]]
    local turn = numbers[at + Motion.turn]
    shapes.shift(shape, numbers[at + Motion.x], numbers[at + Motion.y])
    if has_own_angle(shape) then
      shape.angle = (type(shape.angle) == "number" and shape.angle or 0) + turn
    elseif turn ~= 0 and shapes.has_ends(shape) then
      turn_ends(shape, turn)
    end
    shape.vx = numbers[at + Motion.vx]
    shape.vy = numbers[at + Motion.vy]
    shape.spin = numbers[at + Motion.spin]
  end
end

---@param name string
---@param state State
---@param map userdata
---@param body Body
function bodies.follow_map(name, state, map, body)
  local selection = states[map].kind.index(states[map])
  local layout = selection.layout
  if body.selection ~= selection or layout.version - body.version > tiles.REMEMBERED_CHANGES then
    native.reset_ground(name, state.id, body.id, selection.id)
  else
    for version = body.version + 1, layout.version do
      local item = layout.changed_cells[version % tiles.REMEMBERED_CHANGES]
      native.forget_tile(name, state.id, body.id, selection.id, item)
    end
  end
  body.selection = selection
  body.version = layout.version
end

-- Makes the native body. It is not yet one of the world's members.
---@param name string
---@param state State
---@param shape any
---@param material native.Material
---@return Body
function bodies.create(name, state, shape, material)
  local body = { material = material, is_ground = type(shape) == "userdata" }
  if body.is_ground then
    body.id = native.add_ground(name, state.id, material)
    bodies.follow_map(name, state, shape, body)
    return body
  end
  local buffer = buffers.borrow()
  bodies.put_state(buffer, name, 1, shape, 0)
  body.id = objects.allocate(name, native.add_body, state.id, buffers.seal(buffer), material)
  buffers.release(buffer)
  if material.kind == native.BodyType.static then return body end
  for _, field in ipairs { "vx", "vy", "spin", has_own_angle(shape) and "angle" or nil } do
    if shape[field] == nil then shape[field] = 0 end
  end
  return body
end

---@param state State
---@param shape any
---@param body Body
function bodies.enter(state, shape, body)
  if not state.bodies[shape] then state.members[#state.members + 1] = shape end
  state.bodies[shape] = body
  state.shapes[body.id] = shape
end

-- Takes up what the script has changed in one body, and returns its id.
---@param name string
---@param state State
---@param arg integer
---@param shape any
---@return number
function bodies.synced(name, state, arg, shape)
  local body = state.bodies[shape]
  if not body then shapes.refuse(name, arg, nil, "is not a body of this world: it was removed, or never added") end
  if not body.is_ground then
    local buffer = buffers.borrow()
    bodies.put_state(buffer, name, arg, shape, body.id)
    native.sync_bodies(name, state.id, buffers.seal(buffer), 0)
    buffers.release(buffer)
  end
  return body.id
end

---@param state State
---@return Contact[]
function bodies.contacts_of(state)
  if state.contacts then return state.contacts end
  local buffer = buffers.borrow()
  local contacts = {}
  local count = native.begun_contacts("world:contacts", state.id)
  local numbers = buffers.take_results(buffer, count)
  for at = 0, count - Contact.size, Contact.size do
    contacts[#contacts + 1] = {
      a = state.shapes[numbers[at + Contact.a]],
      b = state.shapes[numbers[at + Contact.b]],
      point = vectors.new2(numbers[at + Contact.x], numbers[at + Contact.y]),
      normal = vectors.new2(numbers[at + Contact.normal_x], numbers[at + Contact.normal_y]),
      impulse = numbers[at + Contact.impulse],
      sensor = numbers[at + Contact.is_sensor] == 1,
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
  bodies.contacts_of(state)
  native.remove_body("world:remove", state.id, body.id)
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

-- Gives a body another material, and keeps its joints.
---@param world State
---@param shape any
---@param material native.Material
local function remake(world, shape, material)
  local old = world.bodies[shape]
  bodies.enter(world, shape, bodies.create("world:add", world, shape, material))
  for _, handle in ipairs(world.joints) do
    local joint = states[handle]
    if rawequal(joint.a, shape) or rawequal(joint.b, shape) then
      local id =
        native.copy_joint("reload", world.id, joint.joint, world.id, world.bodies[joint.a].id, world.bodies[joint.b].id)
      native.unjoin("reload", world.id, joint.joint)
      joint.joint = id
    end
  end
  bodies.destroy(world, old)
end

-- Takes up the bodies that an edit has added, removed or given another material.
---@param live State
---@param fresh State
---@param before table
---@param after table
---@param pairing Pairing
function bodies.merge(live, fresh, before, after, pairing)
  local removed, added = pairing:membership_edits(before, after)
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

return bodies

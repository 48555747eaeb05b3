-- Collects the tables that `collide` or `gfx.shape` was given in this frame, so that a click can pick one. It is on
-- only while F2 is.

local pickable = {
  -- In order, and as a set that also has the worlds. It is false while no one is looking.
  ---@type table|false
  seen = false,
}

---@param is_on boolean
function pickable.begin_frame(is_on)
  pickable.seen = is_on and { list = {}, set = {} }
end

---@param shape table
function pickable.note(shape)
  local seen = pickable.seen
  if not seen or seen.set[shape] then return end
  seen.set[shape] = true
  seen.list[#seen.list + 1] = shape
end

---@param world State
function pickable.note_world(world)
  local seen = pickable.seen
  if not seen or seen.set[world] then return end
  seen.set[world] = true
  for _, item in next, world.items do
    pickable.note(item)
  end
end

return pickable

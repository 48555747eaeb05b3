-- Makes an object of every kind from marked values, and lists each way in which a kind holds one that it has not
-- declared in `holds`. A reload would leave old code there.

local globals = require "script.api.globals"
local heap = require "script.support.heap"
local objects = require "script.support.objects"
local runs = require "script.support.runs"

local SAMPLES = [[
  local mark = ...
  local function box() return mark { x = 0, y = 0, w = 4, h = 4 } end
  local canvas, sound = mark(gfx.canvas(4, 4)), audio.tone()
  local legend = { ["#"] = { solid = true, image = canvas, hit = mark(function() end) } }
  legend["@"] = { object = "a", act = mark(function() end) }
  local map = mark(carom.tilemap { text = "#@", legend = mark(legend) })
  mark(collide.first(box(), map))
  local made = {
    canvas:sub(0, 0, 1, 1), gfx.particles { image = canvas }, gfx.font("square.ttf", 8), sound, sound:play(),
    rng.new(1), map, map:tiles "solid", collide.world { box() }, collide3.mesh {}, io.open "square.ttf",
    carom.tween(box(), { x = 1 }, 1, mark(function(t) return t end), mark(function() end)),
    map:flow(box()), gfx.animation { frames = { canvas } }, gfx.font { image = canvas, w = 1, h = 1, chars = "a" },
    gfx.shader "vec4 effect(vec4 c, Image t, vec2 u, vec2 s) { return c; }",
    gfx.font("square.ttf", 8, { fallback = mark(gfx.font("square.ttf", 9)) }),
    canvas:recolor {}, carom.run(mark(function() carom.wait(mark(carom.after(1, print))) end), box()),
  }
  if physics then
    local world = mark(physics.world())
    local a, b = world:add(box()), world:add(box())
    world:add(map)
    made[#made + 1] = mark(world:joint("rope", a, b))
    world:step(0.1)
    world:contacts()
  end
  return made
]]

-- The marked values that a state leads to through its own tables, each with the field that it was found under.
---@param state State
---@param marked table<any, boolean>
---@return table<any, string>
local function marks_within(state, marked)
  local found = {}
  local seen = { [state] = true }
  local function search(value, field)
    if marked[value] then
      found[value] = field
    elseif type(value) == "table" and not seen[value] and not value.kind then
      seen[value] = true
      for key, inner in next, value do
        search(key, field)
        search(inner, field)
      end
    end
  end
  for field, value in next, state do
    if field ~= "kind" then search(value, field) end
  end
  return found
end

---@return nil, string[] problems
local function main()
  local marked = {}
  local problems = {}
  local is_sampled = {}
  local function mark(value)
    marked[value] = true
    return value
  end
  runs.enter(globals.new_run())
  marked[assert(load(SAMPLES, "=samples", "t", runs.current.env))(mark)] = false
  for object, state in next, objects.states do
    local reached = {}
    heap.walk({ object }, function(node)
      reached[node] = true
      return node == object or not marked[node]
    end)
    is_sampled[state.kind] = true
    -- A selection is part of its map, and no script holds one.
    for value, field in next, state.kind.name ~= "selection" and marks_within(state, marked) or {} do
      if not reached[value] then problems[#problems + 1] = state.kind.name .. " does not list its " .. field end
    end
  end
  for name, kind in next, objects.kinds do
    if not is_sampled[kind] then problems[#problems + 1] = name .. " has no sample" end
  end
  return nil, problems
end

return { main = main }

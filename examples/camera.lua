-- A camera that follows, within bounds. The arrows move, the wheel zooms, Q and E turn, and Space shakes.
local WORLD = { x = 0, y = 0, w = 1600, h = 1000 }
local player, trees = { x = 400, y = 300, r = 10 }, {}
local zoom, angle, shake = 1, 0, 0
for i = 1, 120 do
  trees[i] = { x = rng.int(0, WORLD.w), y = rng.int(0, WORLD.h), r = rng.int(10, 26) }
end

function update(dt)
  local step = input.direction():rotate(angle) * 260 * dt
  collide.move(player, step.x, step.y, trees)
  collide.keep_inside(player, WORLD)
  zoom, angle = math.clamp(zoom * 1.1 ^ input.wheel(), 0.5, 4), angle + input.axis("q", "e") * dt
  shake = input.pressed("space") and 12 or math.approach(shake, 0, 30 * dt)
end

function draw()
  gfx.camera(player.x, player.y, { zoom = zoom, angle = angle, shake = shake, bounds = WORLD })
  gfx.shape(WORLD, "#1d3527")
  gfx.shape(trees, "#3ea05a")
  gfx.shape(player, "#ffe066")
  gfx.text("you", player.x, player.y - 24, "white", { align = "center" })
  local pointed = collide.first(gfx.to_world(input.mouse()), trees)
  if pointed then gfx.shape(pointed, "white", 2) end
  gfx.camera()
  gfx.text(("zoom %.2f"):format(zoom), 8, 8)
end

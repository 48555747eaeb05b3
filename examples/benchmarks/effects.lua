-- One effect on a busy 640 x 360 picture. The benchmark sets SCENE.
local picture, veil, colors, views, walls = gfx.canvas(640, 360), gfx.canvas(640, 360), {}, {}, {}
gfx.target(veil)
gfx.clear("#ff800080")
gfx.target(picture)
gfx.gradient(0, 0, 640, 360, "navy", "orange")
for i = 1, 256 do
  colors[i] = rng.int(0, 0xffffff)
  gfx.circle(rng.float(0, 640), rng.float(0, 360), 14, colors[i])
end
for i = 1, 60 do
  walls[i] = { x = rng.int(0, 39) * 16, y = rng.int(0, 21) * 16, w = 16, h = 16 }
end
while #views < 20 do
  local eye = { x = rng.float(80, 560), y = rng.float(80, 280) }
  if not collide.overlaps(eye, walls) then views[#views + 1] = { eye, collide.view(eye, 0, math.pi, 80, walls) } end
end

local scenes = {}
function scenes.bare() end
function scenes.wide_blur() gfx.effect("blur", { radius = 200 }) end
function scenes.wide_bloom() gfx.effect("bloom", { radius = 200 }) end
function scenes.large_palette() gfx.effect("palette", { colors = colors, dither = 1 }) end

function scenes.blends()
  for _ = 1, 20 do
    gfx.sprite(veil, 0, 0)
  end
end

function scenes.glows()
  gfx.blend("add")
  for _, view in ipairs(views) do
    gfx.mask(view[2])
    gfx.glow(view[1].x, view[1].y, 80, "orange")
  end
end

function draw()
  gfx.sprite(picture, 0, 0)
  local scene = scenes[SCENE] or gfx.effect
  scene(SCENE)
end

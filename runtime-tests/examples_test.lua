-- Each example, with the mouse at a place and some buttons held for half a second.
local SCENES = {
  aim = { 520, 90 },
  animation = { 0, 0, "space" },
  camera = { 300, 200, "right", "e" },
  canvas = { 420, 220, "mouse_left" },
  crt = { 0, 0 },
  cutscene = { 0, 0 },
  diagonal = { 0, 0, "right", "up" },
  dice = { 0, 0, "backspace" },
  dissolve = { 0, 0 },
  effects = { 0, 0, "right" },
  hexes = { 250, 90 },
  ldtk = { 0, 0, "right" },
  lights = { 300, 170 },
  mode7 = { 0, 0, "left" },
  noise = { 0, 0, "right" },
  paths = { 590, 60 },
  picking = { 160, 90 },
  projectiles = { 460, 160, "mouse_left" },
  rays = { 225, 75 },
  rebinding = { 0, 0, "enter" },
  shapes = { 90, 90, "mouse_left" },
  sliding = { 520, 250 },
  split_screen = { 0, 0, "w", "right" },
  sprites = { 300, 60 },
  text = { 400, 0 },
  tune = { 0, 0 },
  tweens = { 480, 0, "mouse_left" },
  vision = { 400, 190 },
  walking = { 0, 0, "right" },
  water = { 0, 0 },
  waves = { 200, 0 },
}

for name, scene in pairs(SCENES) do
  it(name .. " looks as it should", function()
    local game = sim.load("../examples/" .. name .. ".lua")
    game:mouse(scene[1], scene[2])
    for i = 3, #scene do
      game:press(scene[i])
    end
    game:step(30)
    game:snapshot(name)
  end)
end

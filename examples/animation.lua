-- An animation is a picture for each time. Space plays a tag once, with a flash.
local sheet = gfx.image {
  palette = { o = "orange", k = "black" },
  text = [[
    .ooo.......ooo..ooo.
    okoko.ooo.ooooookoko
    ooooookokooooooooooo
    .o.o.ooooo.o.o.o...o
  ]],
}
local crab = gfx.animation { frames = sheet:grid(5, 4), fps = 5, tags = { idle = { 1, 2 }, flinch = { 3, 4 } } }
local poked_at = -math.huge

function update()
  if input.pressed("space") then poked_at = carom.time() end
end

function draw()
  local since = carom.time() - poked_at
  local is_flinching = since < crab:length("flinch")
  local image = is_flinching and crab:frame(since, "flinch", "once") or crab:frame(carom.time(), "idle")
  gfx.sprite(image, 245, 120, { scale = 30, fill = gfx.alpha("white", math.max(1 - since * 4, 0)) })
end

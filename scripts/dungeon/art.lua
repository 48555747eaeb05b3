-- Every picture. The creatures are drawn in text, and the stone is painted from a seed.
local art = { TILE = 12 }

local PALETTE = {
  k = "#1a1426", w = "#f4f0e6", s = "#b4bfd4", d = "#66708c", f = "#f7c59a", b = "#3f74d6", n = "#27408b",
  r = "#e8445a", o = "#ff9838", y = "#ffe066", g = "#7ddc5a", e = "#35904a", t = "#8a5634",
}

local function strip(text, width, height)
  return gfx.image({ text = text, palette = PALETTE }):grid(width, height)
end

local knight = strip([[
  ...rr........rr........rr.....
  ..rssss.....rssss.....rssss...
  ..ssssss....ssssss....ssssss..
  ..sdfkfk....sdfkfk....sdfkfk..
  ..sdffff....sdffff....sdffff..
  ...dsss......dsss......dsss...
  .sbbbybbs..sbbbybbs..sbbbybbs.
  .fnbyyybf.f.nbyyyb.f..fbyyyf..
  ..nbbybb....nbbybb....nbbybb..
  ..tttytt....tttytt....tttytt..
  ..dd..dd...ddd..dd.....dddd...
  ..tt..tt...t.....tt.....tt....
]], 10, 12)
art.knight = gfx.animation { frames = knight, fps = 8, tags = { stand = { 1, 1 }, run = { 2, 3 } } }

local slime = strip([[
  ...gggg.............
  ..gwgggg............
  .gwgggggg...gggggg..
  .ggkggkgg..gwwggggg.
  .ggkggkgg.gggkggkggg
  .gggggggg.gggkggkggg
  .egggggge.egggggggge
  ..eeeeee...eeeeeeee.
]], 10, 8)
local function reddened(frame) return frame:recolor { [PALETTE.g] = "#ff7b9c", [PALETTE.e] = "#b03a6c" } end
art.slimes = {
  gfx.animation { frames = slime, fps = 4 },
  gfx.animation { frames = { reddened(slime[1]), reddened(slime[2]) }, fps = 7 },
}

art.torch = gfx.animation { fps = 9, frames = strip([[
  ..o....o.....o.
  .oo...ooo...oo.
  .oyo..oyo..oyo.
  .oyo..oyo..oyo.
  .ddd..ddd..ddd.
  ..t....t....t..
  ..t....t....t..
]], 5, 7) }

art.heart = strip(".rr.rr.\nrwrrrrr\nrrrrrrr\n.rrrrr.\n..rrr..\n...r...", 7, 6)[1]
art.key = strip("yyy.....\ny.yyyyyy\nyyy..o.o", 8, 3)[1]
art.frame = strip(".sss.\nskkkd\nskkkd\nskkkd\n.ddd.", 5, 5)[1]

local dice = rng.new(3)

-- A tile of blocks of one size, with mortar between them and a lit top edge. Every other row is shifted.
local function masonry(stone, width, height)
  local tile = gfx.canvas(art.TILE, art.TILE)
  gfx.target(tile)
  gfx.clear(gfx.mix(stone, "black", 0.4))
  for y = 0, art.TILE - 1, height do
    for x = -(y / height % 2) * width / 2, art.TILE - 1, width do
      local shade = gfx.mix(stone, "black", dice:float(0, 0.18))
      gfx.rect(x, y, width - 1, height - 1, shade)
      gfx.rect(x, y, width - 1, 1, gfx.mix(shade, "white", 0.12))
    end
  end
  for _ = 1, 5 do
    gfx.pixel(dice:int(0, art.TILE - 1), dice:int(0, art.TILE - 1), "#00000030")
  end
  gfx.target()
  return tile
end

art.legend = {
  ["#"] = { solid = true, image = masonry("#5a4c70", 12, 6) },
  ["="] = { solid = true, image = masonry("#d6a07c", 6, 4) },
  a = { image = masonry("#a89c98", 12, 12) },
  b = { image = masonry("#9f9494", 12, 12) },
  c = { image = masonry("#9f9494", 6, 6) },
  d = { image = masonry("#8b9c84", 6, 6) },
}

return art

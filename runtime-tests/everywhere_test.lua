-- Games that lean on what systems tend to disagree about. These checksums are the same on every platform.

local CHECKSUMS = {
  bodies = physics and "f3ad2f9647573725",
  coroutines = "05167e6cb1975a95",
  formatting = "de78aa781ba18643",
  language = "9ff7a9682c79cfb3",
  mathematics = "f3e84fbdfab46dfb",
  order = "2abe4cba80d82844",
  painting = "0b983120e9f11d9f",
  shading = "2227c3f808a9dd90",
  zeros = "2b5ccc17d75a4718",
}

for name, checksum in pairs(CHECKSUMS) do
  it("a game of " .. name .. " ends on the same picture everywhere", function()
    local game = sim.load("fixtures/everywhere/" .. name .. ".lua")
    game:step(120)
    assert.equal(checksum, game:checksum())
  end)
end

it("dates are written as C writes them, also before 1970", function()
  assert.equal("Sat Jan  1 12:00:00 2000", os.date("!%c", 946728000))
  assert.equal("1999-W52-6 01/01/00 12:00:00 PM", os.date("!%G-W%V-%u %x %r", 946728000))
  assert.equal("1/1 SAT   1 %q 100%", os.date("!%-d/%-m %^a %_3j %q 100%", 946728000))
  assert.equal("Sunday 20 July 1969 20:17", os.date("!%A %d %B %Y %R", -14182980))
  assert.same(1969, os.date("*t", os.time { year = 1969, month = 7, day = 20 }).year)
end)

it("a path in the wrong letter case is refused, whatever the disk", function()
  for _, path in ipairs { "fixtures/images/Flag.gif", "Fixtures/images/flag.gif" } do
    assert.error_matches(function() gfx.image(path) end, 'did you mean "fixtures/images/flag.gif"', 1, true)
  end
  assert.is_nil(io.open "SUPPORT.lua")
  assert.is_false(pcall(require, "Support"))
end)

it("a tile far into a large map is found where integers have 32 bits", function()
  local text = ("."):rep(2100) .. ("\n."):rep(2100) .. "#"
  local map = carom.tilemap { text = text, legend = { ["#"] = { solid = true } } }
  local tile = collide.first({ x = 20, y = 2100 * 16 + 4 }, map)
  assert.same({ 2, 2101 }, { tile.column, tile.row })
end)

it("a compiled loop over fractions can run no times", function()
  local count = 0
  for round = 1, 400 do
    for _ = 0.25, round % 50 == 0 and 0.125 or 5, 0.25 do
      count = count + 1
    end
  end
  assert.equal(392 * 20, count)
end)

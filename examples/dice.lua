-- The same seed always rolls the same dice. Type a seed.
local PIPS = { { 5 }, { 1, 9 }, { 1, 5, 9 }, { 1, 3, 7, 9 }, { 1, 3, 5, 7, 9 }, { 1, 3, 4, 6, 7, 9 } }
local seed = "dragon"

function update()
  seed = input.pressed("backspace") and seed:gsub("[^\128-\191][\128-\191]*$", "") or seed .. input.text()
end

function draw()
  local dice = rng.new(seed)
  gfx.text("seed: " .. seed .. "_", 40, 100, "white", { scale = 3 })
  for left = 40, 560, 72 do
    gfx.rect(left, 160, 56, 56, "white")
    for _, pip in ipairs(PIPS[dice:int(1, 6)]) do
      gfx.circle(left + 13 + (pip - 1) % 3 * 15, 173 + math.floor((pip - 1) / 3) * 15, 5, "#14162b")
    end
  end
end

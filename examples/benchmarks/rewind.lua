-- `carom test examples/benchmarks/rewind.lua --max-seconds 3600`: what a rewind costs after a long play, beside the
-- cost of playing.

local KEYS = { "left", "right", "up", "down", "space" }

local function measure(path, keep_alive)
  local game, random, frames, slowest_frame = sim.load(path), rng.new(1), 0, 0
  local function play(count)
    for _ = 1, count / 20 do
      local key = KEYS[random:int(1, #KEYS)]
      game:press(key)
      game:eval(keep_alive)
      for _ = 1, 20 do
        local began = carom.clock()
        game:step()
        slowest_frame = math.max(slowest_frame, carom.clock() - began)
      end
      game:release(key)
    end
    frames = frames + count
  end
  for _, minutes in ipairs { 1, 10, 30 } do
    play(minutes * 3600 - frames - 600)
    local began = carom.clock()
    play(600)
    local play_ms, slowest, total, gone = (carom.clock() - began) / 5 * 1000, 0, 0, 0
    for _ = 1, 20 do
      local back = 20 * random:int(1, 8)
      began = carom.clock()
      game:rewind(back)
      local ms = (carom.clock() - began) * 1000
      slowest, total, gone = math.max(slowest, ms), total + ms, gone + back
    end
    frames = frames - gone
    local line = "%s, %2d minutes: a rewind %.1f ms, at most %.1f; 120 frames of play %.1f ms, the slowest %.1f"
    print(line:format(path, minutes, total / 20, slowest, play_ms, slowest_frame * 1000))
    slowest_frame = 0
  end
end

it("the platformer", function() measure("../../scripts/platformer", "") end)
it("survivors", function() measure("../../scripts/survivors.lua", "player.health = 100") end)

-- Breakout. Steer with the arrows, A and D, or the mouse; serve with Space or a click.
carom.config { title = "Breakout", width = 320, height = 180 }

local PADDLE_SPEED = 240
local BALL_SPEED = 130
local SPEEDUP = 1.15 -- for each level
local STEEPEST = math.rad(62) -- how far from straight up the paddle's tip sends the ball
local ROWS = { "#ff5d73", "#ff9f43", "#ffe066", "#6bdf78", "#4dc3ff" }

input.bind { serve = { "space", "mouse_left", "pad_a" } }
local blip = audio.tone { freq = 330, length = 0.06, volume = 0.15 }
local miss = audio.tone { wave = "saw", freq = 220, slide = 55, length = 0.5, volume = 0.2 }
local sparks = gfx.particles { life = { 0.2, 0.6 }, speed = { 20, 90 }, gravity = 240, size = 2 }

local walls = {
  { x = 0, y = 12, w = 320, h = 2 },
  { x = 0, y = 14, w = 2, h = 400 },
  { x = 318, y = 14, w = 2, h = 400 },
}
local paddle = { x = 140, y = 168, w = 40, h = 4 }
local ball = { x = 160, y = 165, r = 3, vx = 0, vy = 0 }
local bricks = {}
local state, score, lives, level = "serve", 0, 3, 1
local mouse_x = 0

local function lay_bricks()
  for row, color in ipairs(ROWS) do
    for column = 0, 11 do
      table.insert(bricks, { x = 11 + column * 25, y = 22 + row * 9, w = 23, h = 7, row = row, color = color })
    end
  end
end

local function launch(lean)
  ball.vx, ball.vy = vec2.from_angle(lean * STEEPEST - math.pi / 2, BALL_SPEED * SPEEDUP ^ (level - 1)):unpack()
end

local function steer(dt)
  paddle.x = paddle.x + input.direction().x * PADDLE_SPEED * dt
  if input.mouse().x ~= mouse_x then
    mouse_x = input.mouse().x
    paddle.x = mouse_x - paddle.w / 2
  end
  collide.keep_inside(paddle, { x = 2, y = 0, w = 316, h = 180 })
end

local function smash(brick)
  brick.is_broken = true
  score = score + 10 * (#ROWS + 1 - brick.row)
  sparks:emit(brick.x + brick.w / 2, brick.y, 14, { colors = { brick.color, gfx.alpha(brick.color, 0) } })
  blip:play { pitch = 3 - brick.row / 4 }
end

-- The paddle blocks only from above, so it can never pin the ball against a wall.
local function response(item)
  if item == paddle then return ball.y < paddle.y and "stop" or nil end
  return "bounce"
end

local function fly(dt)
  for _, hit in ipairs(collide.move(ball, ball.vx * dt, ball.vy * dt, { walls, bricks, paddle }, response)) do
    if hit.item == paddle then
      launch(math.clamp((ball.x - paddle.x) / paddle.w * 2 - 1, -1, 1))
      blip:play()
    elseif hit.item.row and not hit.item.is_broken then
      smash(hit.item)
    end
  end
  table.remove_if(bricks, function(brick) return brick.is_broken end)
  -- A brick's corner can turn the ball level, and it would then cross the court for ever.
  if math.abs(ball.vy) < math.abs(ball.vx) / 4 then
    ball.vx, ball.vy = vec2(ball.vx, ball.vy):rotate(ball.vx * ball.vy < 0 and -0.2 or 0.2):unpack()
  end

  if #bricks == 0 then
    state, level = "serve", level + 1
    lay_bricks()
  elseif ball.y > gfx.height() + ball.r then
    lives = lives - 1
    state = lives > 0 and "serve" or "over"
    miss:play()
  end
end

function init()
  lay_bricks()
end

function update(dt)
  steer(dt)
  if state == "play" then
    fly(dt)
  elseif state == "serve" then
    ball.x, ball.y = paddle.x + paddle.w / 2, paddle.y - ball.r
    if input.pressed("serve") then
      state = "play"
      launch(rng.float(0.2, 0.5) * rng.pick { -1, 1 })
    end
  elseif input.pressed("serve") then
    carom.restart()
  end
end

function draw()
  gfx.clear("#14162b")
  gfx.shape(walls, "#3d4270")
  for _, brick in ipairs(bricks) do
    gfx.shape(brick, brick.color)
  end
  sparks:draw()
  gfx.shape(paddle, "white")
  gfx.shape(ball, "white")
  gfx.text("SCORE " .. score, 4, 2)
  gfx.text("LEVEL " .. level, 160, 2, "#8f96d6", { align = "center" })
  for life = 1, lives do
    gfx.circle(322 - life * 8, 6, 3, "#ff5d73")
  end
  if state == "over" then gfx.text("GAME OVER", 160, 92, "#ff5d73", { align = "center", scale = 2 }) end
  if state ~= "play" then gfx.text("Press Space or click", 160, 118, "#8f96d6", { align = "center" }) end
end

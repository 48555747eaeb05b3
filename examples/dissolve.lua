-- A shader on a sprite: pixels burn away as `amount` goes from 0 to 1.
carom.config { width = 320, height = 180 }
local dissolve = gfx.shader [[
  uniform float amount;
  uniform vec3 edge;

  vec4 effect(vec4 color, Image tex, vec2 uv, vec2 screen) {
    float noise = fract(sin(dot(floor(uv * 16.0), vec2(12.9898, 78.233))) * 43758.5453);
    if (noise < amount) discard;
    vec4 pixel = Texel(tex, uv) * color;
    return noise < amount * 1.3 ? vec4(edge, pixel.a) : pixel;
  }]]

local ghost = gfx.image {
  text = [[
    ..####..
    .######.
    ##o##o##
    ########
    ########
    ##.##.##]],
  palette = { ["#"] = "lavender", o = "navy" },
}

function draw()
  gfx.clear "#201838"
  for i = 0, 2 do
    local uniforms = { amount = (carom.time() * 0.2 + i * 0.25) % 1, edge = "orange" }
    gfx.sprite(ghost, 60 + i * 100, 90, { scale = 10, origin = "center", shader = dissolve, uniforms = uniforms })
  end
end

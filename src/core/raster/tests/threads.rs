//! Painting in bands on threads, against painting at once on one.

use glam::{DAffine2, DVec2};

use crate::core::{
    collide::{Aabb, tests::samples::Sampler},
    raster::{
        Bitmap, Blend, Color, Effect, Graphics, Image, Level, Placement, Texture,
        shader::{Shader, Shading},
    },
    util::threads::Threads,
};

const THREE: Threads = Threads {
    count: 3,
    run: |work| {
        std::thread::scope(|scope| {
            scope.spawn(work);
            scope.spawn(work);
            work();
        });
    },
};
const SHADER: &str = "vec4 effect(vec4 color, Image image, vec2 uv, vec2 at) {
    return Texel(image, uv.yx) * fract(at.x / 7.0) + dFdy(sin(at.y));
}";

fn color(sampler: &mut Sampler) -> Color {
    Color(sampler.index(1 << 32) as u32 | [0, 0, 0xff00_0000][sampler.index(3)])
}

fn change_state(graphics: &mut Graphics, sampler: &mut Sampler, canvas: &Image) {
    let turned =
        DAffine2::from_scale_angle_translation(sampler.point(2.0), sampler.between(0.0, 7.0), DVec2::splat(200.0));
    match sampler.index(6) {
        0 => graphics.pen.blend = [Blend::Normal, Blend::Add, Blend::Multiply, Blend::Replace][sampler.index(7) % 4],
        1 => graphics.pen.smooth = sampler.index(3) == 0,
        2 => graphics.pen.transform = [DAffine2::IDENTITY, turned][sampler.index(2)],
        3 => graphics.set_clip([None, Some(Aabb::new(33.0, 71.0, 400.0, 290.0))][sampler.index(2)]),
        4 => {
            graphics.set_target(Some(canvas.clone()));
            graphics.paint(|painter| painter.clear(color(sampler)));
            graphics.set_target(None);
        }
        _ => graphics.paint(|painter| painter.line(sampler.point(400.0), sampler.point(400.0), Color::WHITE, 3.0)),
    }
}

fn scene(seed: u32, threads: Threads) -> Bitmap {
    let mut sampler = Sampler::new(seed, false);
    let mut graphics = Graphics::new(500 + sampler.index(9), 410 + sampler.index(9), Level::choose(None), threads);
    let image = Image::from(Texture::from_colors(19, 11, (0..209).map(|_| color(&mut sampler))));
    let canvas = Image::from(Texture::canvas(40, 90));
    for _ in 0..1500 {
        if sampler.index(60) == 0 {
            change_state(&mut graphics, &mut sampler, &canvas);
        }
        let ink = color(&mut sampler);
        let position = sampler.point(280.0) + 220.0;
        let size = sampler.point(50.0).abs();
        let angle = sampler.index(2) as f64;
        let placement = Placement { position, angle, scale: sampler.point(4.0), origin: None, tint: ink };
        let width = [None, Some(4.0)][sampler.index(2)];
        graphics.paint(|painter| match sampler.index(5) {
            0 => painter.plain_sprite(&image, position, ink),
            1 => painter.plain_sprite(&canvas, position, Color::WHITE),
            2 => painter.sprite(&image, &placement),
            3 => painter.ellipse(position, size, ink, width),
            _ => painter.rect(&Aabb { min: position, max: position + size }, ink, width),
        });
    }
    let inks = [color(&mut sampler), color(&mut sampler), Color::WHITE];
    let effects = [
        Effect::Blur { radius: 3 },
        Effect::Vignette { strength: 0.5 },
        Effect::Fringe { distance: 2 },
        Effect::Grade { saturation: 0.5, contrast: 1.3, brightness: 0.9 },
        Effect::Palette { colors: &inks, dither: 1.0 },
    ];
    if let Some(effect) = effects.get(seed as usize % 8) {
        graphics.paint(|painter| painter.effect(effect));
    } else if seed % 8 == 5 {
        let shader = Shader::compile(SHADER).unwrap();
        let screen = graphics.target().clone();
        let shading = Shading::new(&shader, &screen, None, screen.size(), &|| false);
        assert!(graphics.paint(|painter| painter.shader_effect(&shading)).is_ok());
    }
    graphics.screen().clone()
}

#[test]
fn threads_change_no_pixel() {
    for seed in 0..16 {
        assert!(scene(seed, THREE) == scene(seed, Threads::ONE), "seed {seed}");
    }
}

#[test]
fn a_window_is_scaled_alike_on_any_number_of_threads() {
    let picture = scene(7, Threads::ONE);
    let [many, one] = [THREE, Threads::ONE].map(|threads| {
        let mut frames = [Bitmap::new(1600, 1300, 1), Bitmap::new(1600, 1300, 1)];
        frames[0].paste_enlarged(&picture, 3, 7, 9, threads);
        frames[1].paste_filtered(&picture, 2.7, 7, 9, threads);
        frames
    });
    assert!(many == one);
}

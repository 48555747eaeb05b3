//! Every SIMD level against the portable one, and that one against arithmetic.

use std::io::Write;

use glam::{DAffine2, DVec2};

use crate::core::{
    collide::{Aabb, tests::samples::Sampler},
    raster::{Bitmap, Blend, Color, Effect, Graphics, Image, Level, Placement, Texture},
    util::threads::Threads,
};

const BLENDS: [Blend; 4] = [Blend::Normal, Blend::Add, Blend::Multiply, Blend::Replace];

fn color(sampler: &mut Sampler) -> Color {
    Color(sampler.index(1 << 32) as u32 | [0, 0xff00_0000][sampler.index(2)])
}

fn scribble(seed: u32, level: Level) -> Bitmap {
    let mut sampler = Sampler::new(seed, false);
    let mut graphics = Graphics::new(1 + sampler.index(70), 1 + sampler.index(40), level, Threads::ONE);
    let image = Image::from(Texture::from_colors(19, 11, (0..209).map(|_| color(&mut sampler))));
    for _ in 0..40 {
        graphics.pen.blend = BLENDS[sampler.index(7) % 4];
        graphics.pen.smooth = sampler.index(2) == 0;
        let turned =
            DAffine2::from_scale_angle_translation(sampler.point(2.0), sampler.between(0.0, 7.0), sampler.point(20.0));
        graphics.pen.transform = [DAffine2::IDENTITY, DAffine2::IDENTITY, turned][sampler.index(3)];
        let ink = color(&mut sampler);
        let position = sampler.point(30.0) + 20.0;
        let shape = sampler.any(40.0, 30.0);
        let placement =
            Placement { position, angle: sampler.index(2) as f64, scale: sampler.point(3.0), origin: None, tint: ink };
        graphics.paint(|painter| match sampler.index(5) {
            0 => painter.plain_sprite(&image, position, [ink, Color::WHITE][sampler.index(2)]),
            1 => painter.sprite(&image, &placement),
            2 => painter.shape(&shape, ink, Some(3.0)),
            _ => painter.shape(&shape, ink, None),
        });
    }
    graphics.screen().clone()
}

#[test]
fn every_level_gives_the_same_bytes() {
    if cfg!(target_arch = "x86_64") {
        for name in ["avx2", "avx512"] {
            if Level::available().iter().all(|(available, _)| *available != name) {
                // Not `eprintln`, which the test harness would hide.
                _ = writeln!(std::io::stderr(), "skipped the {name} routines: this processor lacks them");
            }
        }
    }
    let mut checksum = 0_u64;
    for seed in 0..600 {
        let expected = scribble(seed, Level::choose(Some("portable")));
        for (name, level) in Level::available().into_iter().skip(1) {
            assert!(scribble(seed, level) == expected, "{name} {seed}");
        }
        checksum = checksum.rotate_left(7) ^ expected.checksum();
    }
    assert_eq!(checksum, 14_033_040_496_939_397_319, "a machine with other levels must get the same");
}

/// Gradients, glows and effects, some of them through a mask.
fn shade(seed: u32, level: Level) -> Bitmap {
    let mut sampler = Sampler::new(seed, false);
    let mut graphics = Graphics::new(1 + sampler.index(70), 1 + sampler.index(40), level, Threads::ONE);
    for _ in 0..12 {
        graphics.pen.blend = BLENDS[sampler.index(7) % 4];
        let inks = [color(&mut sampler), color(&mut sampler)];
        let center = sampler.point(30.0) + 20.0;
        let shape = sampler.any(40.0, 30.0);
        let radius = sampler.index(50);
        let share = sampler.between(0.0, 1.0) as f32;
        if sampler.index(6) == 0 {
            graphics.set_mask(sampler.between(0.0, 5.0), |painter| painter.shape(&shape, Color::WHITE, None));
        }
        let effects = [
            Effect::Blur { radius },
            Effect::Bloom { threshold: share, radius, strength: 1.5 },
            Effect::Vignette { strength: share },
            Effect::Scanlines { strength: share.into() },
            Effect::Pixelate { size: 1 + radius },
            Effect::Fringe { distance: radius as isize - 25 },
            Effect::Grade { saturation: 2.0 * share, contrast: 1.3, brightness: 0.9 },
            Effect::Palette { colors: &inks, dither: share },
        ];
        graphics.paint(|painter| {
            painter.gradient(&Aabb { min: center - 20.0, max: center + 9.0 }, inks);
            painter.glow(center, radius as f64, inks[0]);
            painter.effect(&effects[sampler.index(effects.len())]);
        });
    }
    graphics.screen().clone()
}

#[test]
fn every_level_shades_alike() {
    for seed in 0..400 {
        let expected = shade(seed, Level::choose(Some("portable")));
        for (name, level) in Level::available().into_iter().skip(1) {
            assert!(shade(seed, level) == expected, "{name} {seed}");
        }
    }
}

#[test]
fn each_blend_is_its_formula_rounded() {
    let mut sampler = Sampler::new(1, false);
    for (blend, _) in BLENDS.iter().flat_map(|&blend| [(blend, ()); 2000]) {
        let under = Color(color(&mut sampler).0 | 0xff00_0000);
        let over = color(&mut sampler);
        let mut graphics = Graphics::new(1, 1, Level::choose(None), Threads::ONE);
        graphics.paint(|painter| painter.clear(under));
        graphics.pen.blend = blend;
        graphics.paint(|painter| painter.rect(&Aabb { min: DVec2::ZERO, max: DVec2::ONE }, over, None));
        let [below, ..] = under.channels();
        let [above, _, _, alpha] = over.channels();
        let expected = match blend {
            Blend::Normal => above * alpha + below * (1.0 - alpha),
            Blend::Add => (below + above * alpha).min(255.0),
            Blend::Multiply => below * (above / 255.0 * alpha + 1.0 - alpha),
            Blend::Replace => above * alpha,
        };
        assert!(
            (f64::from(graphics.screen().pixels[0] >> 16 & 255) - expected).abs() <= 1.0,
            "{blend:?} {under:?} {over:?}"
        );
    }
}

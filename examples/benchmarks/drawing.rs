//! The rasterizer beside tiny-skia and vello_cpu on one thread, and beside plain copies of the same pixels.

use std::{f64::consts::TAU, hint::black_box, sync::Arc};

use glam::DVec2;
use tiny_skia::{FillRule, FilterQuality, Paint, PathBuilder, PixmapPaint, Transform};
use vello_cpu::{
    ImageSource, RasterizerSettings, RenderContext, RenderMode, RenderSettings, Resources,
    color::{AlphaColor, PremulRgba8},
    kurbo::{self, Affine, BezPath, Shape as _},
    peniko::{ImageQuality, ImageSampler},
};

use crate::{
    core::{
        raster::{Color, Graphics, Image, Level, Placement, Texture},
        util::threads::Threads,
    },
    race,
    samples::Sampler,
};

const WIDTH: usize = 640;
const HEIGHT: usize = 360;
const SIDE: usize = 16;
const ORANGE: Color = Color(0x80ff_8000);

/// A place and an angle.
type Thing = (DVec2, f64);

#[derive(Clone, Copy, Debug)]
enum Scene {
    TurnedSprites,
    FilteredTurnedSprites,
    SmoothCircles,
    SmoothStars,
}

fn things(count: usize) -> Vec<Thing> {
    let mut sampler = Sampler::new(1, false);
    (0..count)
        .map(|_| (DVec2::new(sampler.between(0.0, 624.0), sampler.between(0.0, 344.0)), sampler.between(0.0, TAU)))
        .collect()
}

/// A white ball with a soft edge, by its alpha.
fn ball() -> impl Iterator<Item = u8> {
    let reach = |place: usize| DVec2::new((place % SIDE) as f64, (place / SIDE) as f64).distance(DVec2::splat(7.5));
    (0..SIDE * SIDE).map(move |place| ((8.0 - reach(place)) * 128.0) as u8)
}

fn our_ball() -> Image {
    Texture::from_colors(SIDE, SIDE, ball().map(|alpha| Color(u32::from(alpha) << 24 | 0xff_ffff))).into()
}

fn star(&(center, angle): &Thing) -> [DVec2; 10] {
    std::array::from_fn(|tip| center + DVec2::from_angle(angle + tip as f64 * TAU / 10.0) * [12.0, 5.0][tip % 2])
}

fn ours(scene: Scene, things: &[Thing], stars: &[[DVec2; 10]]) -> impl FnMut() {
    let mut graphics = Graphics::new(WIDTH, HEIGHT, Level::choose(None), Threads::ONE);
    let image = our_ball();
    graphics.pen.smooth = !matches!(scene, Scene::TurnedSprites);
    move || {
        graphics.begin_frame();
        for (&(position, angle), star) in things.iter().zip(stars) {
            graphics.paint(|painter| match scene {
                Scene::SmoothCircles => painter.ellipse(position, DVec2::splat(8.0), ORANGE, None),
                Scene::SmoothStars => painter.polygon(star, ORANGE, None),
                _ => painter.sprite(
                    &image,
                    &Placement { position, angle, scale: DVec2::ONE, origin: None, tint: Color::WHITE },
                ),
            });
        }
    }
}

fn skia(scene: Scene, things: &[Thing], stars: &[[DVec2; 10]]) -> impl FnMut() {
    let mut screen = tiny_skia::Pixmap::new(WIDTH as u32, HEIGHT as u32).unwrap();
    let mut image = tiny_skia::Pixmap::new(16, 16).unwrap();
    for (pixel, alpha) in image.data_mut().chunks_mut(4).zip(ball()) {
        pixel.fill(alpha);
    }
    let mut paint = Paint::default();
    paint.set_color_rgba8(255, 128, 0, 128);
    let quality = if matches!(scene, Scene::TurnedSprites) { FilterQuality::Nearest } else { FilterQuality::Bilinear };
    move || {
        screen.fill(tiny_skia::Color::BLACK);
        for (&(position, angle), star) in things.iter().zip(stars) {
            let mut path = PathBuilder::new();
            let [x, y] = position.to_array().map(|at| at as f32);
            match scene {
                Scene::SmoothCircles => path.push_circle(x, y, 8.0),
                Scene::SmoothStars => {
                    path.move_to(star[0].x as f32, star[0].y as f32);
                    for point in star[1..].iter() {
                        path.line_to(point.x as f32, point.y as f32);
                    }
                }
                _ => {
                    let place = Transform::from_rotate_at(angle.to_degrees() as f32, 8.0, 8.0).post_translate(x, y);
                    screen.draw_pixmap(
                        0,
                        0,
                        image.as_ref(),
                        &PixmapPaint { quality, ..PixmapPaint::default() },
                        place,
                        None,
                    );
                    continue;
                }
            }
            screen.fill_path(&path.finish().unwrap(), &paint, FillRule::Winding, Transform::identity(), None);
        }
    }
}

fn vello(scene: Scene, things: &[Thing], stars: &[[DVec2; 10]]) -> impl FnMut() {
    let width = WIDTH as u16;
    let height = HEIGHT as u16;
    let mut context =
        RenderContext::new_with(width, height, RenderSettings { level: vello_cpu::Level::new(), num_threads: 0 });
    let mut screen = vello_cpu::Pixmap::new(width, height);
    let mut image = vello_cpu::Pixmap::new(16, 16);
    let mut resources = Resources::new();
    for (pixel, alpha) in image.data_mut().iter_mut().zip(ball()) {
        *pixel = PremulRgba8::from_u8_array([alpha; 4]);
    }
    let quality = if matches!(scene, Scene::TurnedSprites) { ImageQuality::Low } else { ImageQuality::Medium };
    let image = vello_cpu::Image {
        image: ImageSource::Pixmap(Arc::new(image)),
        sampler: ImageSampler { quality, ..ImageSampler::default() },
    };
    move || {
        context.reset();
        context.set_paint(AlphaColor::from_rgba8(255, 128, 0, 128));
        for (&(position, angle), star) in things.iter().zip(stars) {
            match scene {
                Scene::SmoothCircles => {
                    context.fill_path(&kurbo::Circle::new((position.x, position.y), 8.0).to_path(0.1))
                }
                Scene::SmoothStars => {
                    let mut path = BezPath::new();
                    path.move_to((star[0].x, star[0].y));
                    for point in star[1..].iter() {
                        path.line_to((point.x, point.y));
                    }
                    context.fill_path(&path);
                }
                _ => {
                    context.set_paint(image.clone());
                    context.set_transform(
                        Affine::rotate_about(angle, (8.0, 8.0)).then_translate((position.x, position.y).into()),
                    );
                    context.fill_rect(&kurbo::Rect::new(0.0, 0.0, 16.0, 16.0));
                }
            }
        }
        context.flush();
        let settings = RasterizerSettings { render_mode: RenderMode::OptimizeSpeed, ..RasterizerSettings::default() };
        context.render_with(&mut screen, &mut resources, settings);
    }
}

pub fn run() {
    let few = things(5000);
    let stars: Vec<_> = few.iter().map(star).collect();
    for scene in [Scene::TurnedSprites, Scene::FilteredTurnedSprites, Scene::SmoothCircles, Scene::SmoothStars] {
        let [ours, skia, vello] =
            race(12, [&mut ours(scene, &few, &stars), &mut skia(scene, &few, &stars), &mut vello(scene, &few, &stars)]);
        println!(
            "  5,000 {scene:?}: {:.2} ms, {:.1}x tiny-skia, {:.1}x vello_cpu",
            ours * 1e3,
            skia / ours,
            vello / ours
        );
    }
    against_copies(&things(20_000));
}

fn against_copies(things: &[Thing]) {
    let mut graphics = Graphics::new(WIDTH, HEIGHT, Level::choose(None), Threads::ONE);
    let image = our_ball();
    let mut screen = vec![0_u32; WIDTH * HEIGHT];
    let source = black_box([7_u32; SIDE * SIDE]);
    let mut blend = || {
        for &(at, _) in things.iter() {
            graphics.paint(|painter| painter.plain_sprite(&image, at, Color::WHITE));
        }
    };
    let mut copy = || {
        for (at, _) in things {
            let rows = black_box(&mut screen)[at.y as usize * WIDTH + at.x as usize..].chunks_mut(WIDTH);
            for (row, pixels) in rows.zip(source.chunks_exact(SIDE)) {
                row[..SIDE].copy_from_slice(pixels);
            }
        }
    };
    let [blend, copy] = race(60, [&mut blend, &mut copy]);
    println!("  20,000 blended sprites: {:.2} ms; plain copies of the same pixels: {:.2} ms", blend * 1e3, copy * 1e3);
}

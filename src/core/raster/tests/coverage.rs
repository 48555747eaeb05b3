//! Which pixels a shape covers: against `collide`, against tiny-skia, and against its neighbours.

use glam::{DAffine2, DVec2};
use tiny_skia::{FillRule, Mask, PathBuilder, Transform};

use super::painted;
use crate::core::{
    collide::{
        Aabb, Shape,
        narrow::{contact, overlaps, touches},
        tests::samples::{KINDS, Kind, Sampler},
    },
    math::vector::from_angle,
    raster::{Color, Graphics, Image, Level, Placement, Texture},
    util::threads::Threads,
};

const SIZE: usize = 64;
const HALF_WHITE: Color = Color(0x80ff_ffff);

fn center_of(place: usize) -> DVec2 {
    DVec2::new((place % SIZE) as f64, (place / SIZE) as f64) + 0.5 - SIZE as f64 / 2.0
}

#[test]
fn a_shape_is_drawn_where_collide_has_it_and_blends_once() {
    for seed in 0..900 {
        let mut sampler = Sampler::new(seed, seed % 4 == 0);
        let shape = sampler.shape(KINDS[2 + seed as usize % 6], 20.0, 24.0);
        let width = sampler.between(1.0, 6.0);
        if shape.thin_ends().is_some() {
            continue;
        }
        let [filled, outlined] =
            [None, Some(width)].map(|width| painted(SIZE, false, |painter| painter.shape(&shape, HALF_WHITE, width)));
        for (place, (fill, line)) in filled.pixels.iter().zip(&outlined.pixels).enumerate() {
            assert!([fill, line].iter().all(|pixel| [0, 128].contains(&(*pixel & 255))), "{seed}");
            // A capsule's curves are drawn as short straight pieces.
            let slack = if matches!(shape, Shape::Capsule { .. }) { 0.12 } else { 0.0 };
            let center = center_of(place);
            let is_lit = fill & 255 > 0;
            let depth = || contact(&Shape::point(center), &shape).map_or(0.0, |hit| hit.depth);
            assert!(
                if is_lit { touches(&Shape::point(center), &shape) } else { depth() <= slack },
                "{seed} {center} {shape:?}"
            );
            if line & 255 > 0 {
                assert!(touches(&Shape::Circle { center, radius: slack }, &shape), "{seed} {center} {shape:?}");
            } else if overlaps(&Shape::point(center), &shape) {
                assert!(depth() > width - 0.15 || depth() <= slack, "{seed} {center} {width} {shape:?}");
            }
        }
    }
}

fn skia_coverage(shape: &Shape) -> Mask {
    let points: Vec<DVec2> = match *shape {
        Shape::Circle { center, radius } => {
            (0..720).map(|step| center + from_angle(f64::from(step).to_radians() / 2.0) * radius).collect()
        }
        Shape::Polygon { ref outline, position, axis, .. } => {
            outline.vertices.iter().map(|&at| position + axis.rotate(at)).collect()
        }
        _ => shape.part(0).points.to_vec(),
    };
    let mut path = PathBuilder::new();
    path.move_to(points[0].x as f32, points[0].y as f32);
    for point in points[1..].iter() {
        path.line_to(point.x as f32, point.y as f32);
    }
    let mut mask = Mask::new(4 * SIZE as u32, 4 * SIZE as u32).unwrap();
    let middle = 2.0 * SIZE as f32;
    mask.fill_path(
        &path.finish().unwrap(),
        FillRule::Winding,
        true,
        Transform::from_row(4.0, 0.0, 0.0, 4.0, middle, middle),
    );
    mask
}

/// tiny-skia samples coarsely, so it draws four times as large.
#[test]
fn smooth_coverage_agrees_with_tiny_skia() {
    for seed in 0..500 {
        let kind = [Kind::Circle, Kind::Rect, Kind::Turned, Kind::Convex, Kind::Concave][seed as usize % 5];
        let shape = Sampler::new(seed, false).shape(kind, 24.0, 24.0);
        let ours = painted(SIZE, true, |painter| painter.shape(&shape, Color::WHITE, None));
        let theirs = skia_coverage(&shape);
        for (place, pixel) in ours.pixels.iter().enumerate() {
            let sample = |sub: usize| {
                u32::from(theirs.data()[(place / SIZE * 4 + sub / 4) * 4 * SIZE + place % SIZE * 4 + sub % 4])
            };
            let expected = (0..16).map(sample).sum::<u32>() / 16;
            assert!((pixel & 255).abs_diff(expected) <= 26, "{seed} {place}: {} against {expected}", pixel & 255);
        }
    }
}

#[test]
fn a_fan_of_triangles_neither_gaps_nor_blends_twice() {
    for seed in 0..300 {
        let mut sampler = Sampler::new(seed, seed % 2 == 0);
        let hub = sampler.point(20.0) + 0.5;
        let rim: Vec<DVec2> = (0..9)
            .map(|step| hub + (from_angle(f64::from(step) * 0.7) * 200.0).round() + sampler.point(20.0))
            .collect();
        let picture = painted(SIZE, false, |painter| {
            for at in 0..9 {
                painter.polygon(&[hub, rim[at], rim[(at + 1) % 9]], HALF_WHITE, None);
            }
        });
        assert!(picture.pixels.iter().all(|pixel| pixel & 255 == 128), "{seed}");
    }
}

#[test]
fn tiles_leave_no_seam_at_any_zoom_or_angle() {
    let tile = Image::from(Texture::from_colors(4, 4, [HALF_WHITE; 16].into_iter()));
    for seed in 0..200 {
        let mut sampler = Sampler::new(seed, false);
        let mut graphics = Graphics::new(24, 24, Level::choose(None), Threads::ONE);
        let zoom = sampler.between(0.6, 5.0);
        let angle = if seed % 2 == 0 { 0.0 } else { sampler.between(0.0, 7.0) };
        graphics.pen.transform =
            DAffine2::from_scale_angle_translation(DVec2::splat(zoom), angle, sampler.point(3.0) + 12.0);
        graphics.pen.smooth = seed % 3 == 0;
        for place in 0..400 {
            let corner = DVec2::new(f64::from(place % 20), f64::from(place / 20)) * 4.0 - 40.0;
            graphics.paint(|painter| painter.plain_sprite(&tile, corner, Color::WHITE));
        }
        assert!(graphics.screen().pixels.iter().all(|pixel| pixel & 255 == 128), "{seed}");
    }
}

#[test]
fn a_sprite_covers_what_a_rect_does_on_either_side_of_zero() {
    let image = Image::from(Texture::from_colors(3, 2, [Color::WHITE; 6].into_iter()));
    for (step, scale) in (-40..40).flat_map(|step| [(step, 1.0), (step, 2.0), (step, 1.5)]) {
        let position = DVec2::splat(f64::from(step) / 8.0 - 4.0);
        let placement =
            Placement { position, angle: 0.0, scale: DVec2::splat(scale), origin: None, tint: Color::WHITE };
        let area = Aabb { min: position, max: position + image.size() * scale };
        assert!(
            painted(8, false, |it| it.sprite(&image, &placement))
                == painted(8, false, |it| it.rect(&area, Color::WHITE, None)),
            "{step} {scale}"
        );
    }
}

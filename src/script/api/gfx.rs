//! Colours, shapes and the drawing state.

use glam::{DAffine2, DVec2};
use mlua::BString;

use super::{
    records::{CameraOptions, Channels, Point, Vector},
    shapes::Decoder,
};
use crate::{
    core::{
        collide::{Aabb, OutlineCache},
        math::vector::from_angle,
        raster::{Blend, Camera, Color, Image, Painter},
    },
    script::{
        host::{Host, Natives, objects::Objects},
        vm::{
            arguments::{Choice, Numbers, Optional, Pointer, Record},
            error::NativeResult,
        },
    },
};

const MAX_PUSHES: usize = 1024;

#[inline]
pub fn color(number: f64) -> Color {
    Color::from_number(number).unwrap_or(Color::WHITE)
}

impl Choice for Blend {
    const NAME: &str = "Blend";
    const OPTIONS: &[(&str, Blend)] =
        &[("normal", Blend::Normal), ("add", Blend::Add), ("multiply", Blend::Multiply), ("replace", Blend::Replace)];
}

/// A colour, or -1 for none.
pub fn pixel_number(color: Option<Color>) -> f64 {
    color.map_or(-1.0, Color::to_number)
}

pub fn register(natives: &mut Natives) {
    natives.fallible("parse_color", |_, _, text: BString| Ok(Color::parse(&text.to_string())?.to_number()));
    natives.ffi("rgba", |r: f64, g: f64, b: f64, a: f64| Color::rgba(r, g, b, a).to_number());
    natives.ffi("hsva", |h: f64, s: f64, v: f64, a: f64| Color::hsva(h, s, v, a).to_number());
    natives.ffi("with_alpha", |number: f64, alpha: f64| color(number).with_alpha(alpha).to_number());
    natives.ffi("mix", |a: f64, b: f64, t: f64| color(a).mix(color(b), t).to_number());
    natives.ffi("split", |out: Pointer<Channels>, number: f64| {
        let [red, green, blue, alpha] = color(number).channels();
        out.put(Channels { red, green, blue, alpha });
    });

    natives.ffi("width", |host: &mut Host| host.state.config.width);
    natives.ffi("height", |host: &mut Host| host.state.config.height);
    natives.ffi("get_pixel", |host: &mut Host, x: f64, y: f64| {
        host.settings.reads_screen.update(|reads| reads || host.state.graphics.is_target_screen());
        pixel_number(host.state.graphics.target().get(x, y))
    });
    natives.ffi("flush", |host: &mut Host| host.state.graphics.flush());
    natives.ffi("clear", |host: &mut Host, ink: f64| host.state.graphics.paint(|painter| painter.clear(color(ink))));
    natives.ffi("pixel", |host: &mut Host, x: f64, y: f64, ink: f64| {
        host.state.graphics.paint(|painter| painter.pixel(DVec2::new(x, y), color(ink)));
    });
    natives.ffi("line", |host: &mut Host, x1: f64, y1: f64, x2: f64, y2: f64, ink: f64, width: f64| {
        host.state.graphics.paint(|painter| painter.line(DVec2::new(x1, y1), DVec2::new(x2, y2), color(ink), width));
    });
    natives.ffi("rect", |host: &mut Host, x: f64, y: f64, w: f64, h: f64, ink: f64, width: Optional| {
        host.state.graphics.paint(|painter| painter.rect(&Aabb::new(x, y, w, h), color(ink), width.get()));
    });
    natives.ffi(
        "rounded",
        |host: &mut Host, x: f64, y: f64, w: f64, h: f64, radius: f64, ink: f64, width: Optional| {
            host.state
                .graphics
                .paint(|painter| painter.rounded(&Aabb::new(x, y, w, h), radius, color(ink), width.get()));
        },
    );
    natives.ffi("ellipse", |host: &mut Host, x: f64, y: f64, rx: f64, ry: f64, ink: f64, width: Optional| {
        host.state
            .graphics
            .paint(|painter| painter.ellipse(DVec2::new(x, y), DVec2::new(rx, ry), color(ink), width.get()));
    });
    natives.ffi("sector", |host: &mut Host, x: f64, y: f64, r: f64, from: f64, to: f64, ink: f64, width: Optional| {
        host.state.graphics.paint(|painter| painter.sector(DVec2::new(x, y), r, [from, to], color(ink), width.get()));
    });
    natives.ffi("polygon", |host: &mut Host, coordinates: Numbers, ink: f64, width: Optional| {
        let points: Vec<DVec2> = Point::all_in(coordinates.get()).iter().map(|it| DVec2::new(it.x, it.y)).collect();
        host.state.graphics.paint(|painter| painter.polygon(&points, color(ink), width.get()));
    });
    natives.ffi("shapes", |host: &mut Host, stream: Numbers, ink: f64, width: Optional| {
        let outlines = &mut host.scratch.outlines;
        let objects = &host.state.objects;
        host.state.graphics.paint(|painter| draw_shapes(painter, stream.get(), outlines, objects, ink, width.get()))
    });

    natives.ffi("camera", camera);
    natives.ffi("remove_camera", |host: &mut Host| host.state.graphics.remove_camera());
    natives.ffi("translate", |host: &mut Host, x: f64, y: f64| {
        transform(host, DAffine2::from_translation(DVec2::new(x, y)))
    });
    natives.ffi("scale", |host: &mut Host, x: f64, y: f64| transform(host, DAffine2::from_scale(DVec2::new(x, y))));
    natives.ffi("rotate", |host: &mut Host, angle: f64| {
        transform(host, DAffine2::from_cols(from_angle(angle), from_angle(angle).perp(), DVec2::ZERO))
    });
    natives.ffi("push", |host: &mut Host| -> NativeResult {
        let graphics = &mut host.state.graphics;
        if graphics.stack.len() == MAX_PUSHES {
            return Err(format!("more than {MAX_PUSHES} transforms are pushed; is a gfx.pop missing?").into());
        }
        graphics.stack.push(graphics.pen.transform);
        Ok(())
    });
    natives.ffi("pop", |host: &mut Host| -> NativeResult {
        host.state.graphics.pen.transform = host.state.graphics.stack.pop().ok_or("there is no gfx.push to undo")?;
        Ok(())
    });
    natives.ffi("through_camera", |host: &mut Host, out: Pointer<Vector>, x: f64, y: f64, inverted: bool| {
        let camera = host.state.graphics.camera;
        out.put(if inverted { camera.inverse() } else { camera }.transform_point2(DVec2::new(x, y)));
    });
    natives.ffi("through_transform", |host: &mut Host, out: Pointer<Vector>, x: f64, y: f64, inverted: bool| {
        let transform = host.state.graphics.pen.transform;
        out.put(if inverted { transform.inverse() } else { transform }.transform_point2(DVec2::new(x, y)));
    });
    natives.ffi("reset_view", |host: &mut Host| host.state.graphics.reset_view());
    natives.ffi("restore_view", |host: &mut Host| host.state.graphics.restore_view());
    natives.ffi("clip", |host: &mut Host, x: f64, y: f64, w: Optional, h: f64| {
        host.state.graphics.set_clip(w.get().map(|w| Aabb::new(x, y, w, h)));
    });
    natives.choice::<Blend>();
    natives.ffi("blend", |host: &mut Host, mode: f64| host.state.graphics.pen.blend = Blend::of(mode));
    natives.ffi("smooth", |host: &mut Host, on: bool| host.state.graphics.pen.smooth = on);
    natives.ffi("target", |host: &mut Host, canvas: Optional| -> NativeResult {
        host.state.graphics.set_target(host.state.objects.optional::<Image>(canvas)?.cloned());
        Ok(())
    });
}

pub fn draw_shapes(
    painter: &mut Painter,
    stream: &[f64],
    outlines: &mut OutlineCache,
    objects: &Objects,
    ink: f64,
    width: Option<f64>,
) -> NativeResult {
    let mut decoder = Decoder::new(stream, outlines, objects);
    while !decoder.is_done() {
        let Some((index, _)) = decoder.collection()? else {
            painter.shape(&decoder.shape()?, color(ink), width);
            continue;
        };
        let mut visible = Vec::new();
        let area = painter.visible_area().grown(width.unwrap_or(1.0).max(1.0));
        if area.size().is_finite() {
            index.borrow().within(&area, &mut |item, shape| visible.push((item.order, shape.clone())));
        }
        visible.sort_unstable_by_key(|(order, _)| *order);
        for (_, shape) in visible.iter() {
            painter.shape(shape, color(ink), width);
        }
    }
    Ok(())
}

fn check_transform(is_usable: bool) -> NativeResult {
    if is_usable { Ok(()) } else { Err("the transform would grow too large to work with".into()) }
}

fn transform(host: &mut Host, change: DAffine2) -> NativeResult {
    let graphics = &mut host.state.graphics;
    check_transform(graphics.set_transform(graphics.pen.transform * change))
}

fn camera(host: &mut Host, x: f64, y: f64, options: Pointer<CameraOptions>) -> NativeResult {
    let options = options.get();
    let CameraOptions { zoom, angle, shake, .. } = options;
    let state = &mut host.state;
    let shake = if shake > 0.0 {
        // Drawn once a frame, so that all the layers of a scene move together.
        let draw = || (state.effects.between(0.0, std::f64::consts::TAU), state.effects.float());
        let (direction, share) = *state.shake.get_or_insert_with(draw);
        from_angle(direction) * (share * shake)
    } else {
        DVec2::ZERO
    };
    let bounds = Optional(options.w).get().map(|w| Aabb::new(options.x, options.y, w, options.h));
    let view = Optional(options.view_w).get().map(|w| Aabb::new(options.view_x, options.view_y, w, options.view_h));
    let camera = Camera { position: DVec2::new(x, y), zoom, angle, bounds, shake, view };
    check_transform(host.state.graphics.set_camera(&camera))
}

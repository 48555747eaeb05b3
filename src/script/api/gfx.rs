//! Colours, shapes, text and the drawing state.

use glam::{DAffine2, DVec2};
use mlua::BString;

use super::shapes::Decoder;
use crate::{
    collide::Aabb,
    math::vector::from_angle,
    raster::{Blend, Camera, Color, Font, Image, text::Style},
    script::{
        Host,
        vm::native::{Natives, Numbers, Out, Outcome, Text},
    },
};

const MAX_PUSHES: usize = 1024;

#[inline]
pub fn color(number: f64) -> Color {
    Color::from_number(number).unwrap_or(Color::WHITE)
}

/// A negative width asks for a filled shape.
#[inline]
fn outline(width: f64) -> Option<f64> {
    (width >= 0.0).then_some(width)
}

/// A colour, or -1 for none.
pub fn pixel_number(color: Option<Color>) -> f64 {
    color.map_or(-1.0, Color::to_number)
}

pub fn register(natives: &mut Natives) {
    natives.rare("parse_color", |_, _, text: BString| Color::parse(&text.to_string()).map(Color::to_number));
    natives.pure("rgba", |r: f64, g: f64, b: f64, a: f64| Color::rgba(r, g, b, a).to_number());
    natives.pure("hsva", |h: f64, s: f64, v: f64, a: f64| Color::hsva(h, s, v, a).to_number());
    natives.pure("with_alpha", |number: f64, alpha: f64| color(number).with_alpha(alpha).to_number());
    natives.pure("mix", |a: f64, b: f64, t: f64| color(a).mix(color(b), t).to_number());
    natives.pure("split", |out: Out, number: f64| out.put(color(number).channels()));

    natives.hosted("width", |host: &mut Host| host.state.config.width);
    natives.hosted("height", |host: &mut Host| host.state.config.height);
    natives.hosted("get_pixel", |host: &mut Host, x: f64, y: f64| pixel_number(host.state.graphics.target().get(x, y)));
    natives.hosted("clear", |host: &mut Host, ink: f64| host.state.graphics.paint(|painter| painter.clear(color(ink))));
    natives.hosted("pixel", |host: &mut Host, x: f64, y: f64, ink: f64| {
        host.state.graphics.paint(|painter| painter.pixel(DVec2::new(x, y), color(ink)));
    });
    natives.hosted("line", |host: &mut Host, x1: f64, y1: f64, x2: f64, y2: f64, ink: f64, width: f64| {
        host.state.graphics.paint(|painter| painter.line(DVec2::new(x1, y1), DVec2::new(x2, y2), color(ink), width));
    });
    natives.hosted("rect", |host: &mut Host, x: f64, y: f64, w: f64, h: f64, ink: f64, width: f64| {
        host.state.graphics.paint(|painter| painter.rect(&Aabb::new(x, y, w, h), color(ink), outline(width)));
    });
    natives.hosted("ellipse", |host: &mut Host, x: f64, y: f64, rx: f64, ry: f64, ink: f64, width: f64| {
        host.state
            .graphics
            .paint(|painter| painter.ellipse(DVec2::new(x, y), DVec2::new(rx, ry), color(ink), outline(width)));
    });
    natives.hosted("sector", |host: &mut Host, x: f64, y: f64, r: f64, from: f64, to: f64, ink: f64, width: f64| {
        host.state
            .graphics
            .paint(|painter| painter.sector(DVec2::new(x, y), r, [from, to], color(ink), outline(width)));
    });
    natives.hosted("polygon", |host: &mut Host, coordinates: Numbers, ink: f64, width: f64| {
        let points: Vec<DVec2> = coordinates.get().chunks_exact(2).map(DVec2::from_slice).collect();
        host.state.graphics.paint(|painter| painter.polygon(&points, color(ink), outline(width)));
    });
    natives.hosted("shapes", shapes);
    natives.hosted("text", text);
    natives.hosted(
        "text_size",
        |host: &mut Host, out: Out, bytes: Text, length: u32, font: i32, scale: f64, wrap: f64| -> Outcome {
            let font = host.state.objects.optional::<Box<Font>>(font)?.map_or(&host.scratch.pixel_font, |font| font);
            out.put(Style { font, scale, align: 0.0, wrap: outline(wrap) }.measure(&bytes.get(length)).to_array());
            Ok(())
        },
    );

    natives.hosted("camera", camera);
    natives.hosted("reset_transform", |host: &mut Host| host.state.graphics.pen.transform = DAffine2::IDENTITY);
    natives.hosted("translate", |host: &mut Host, x: f64, y: f64| {
        transform(host, DAffine2::from_translation(DVec2::new(x, y)))
    });
    natives.hosted("scale", |host: &mut Host, x: f64, y: f64| transform(host, DAffine2::from_scale(DVec2::new(x, y))));
    natives.hosted("rotate", |host: &mut Host, angle: f64| {
        transform(host, DAffine2::from_cols(from_angle(angle), from_angle(angle).perp(), DVec2::ZERO))
    });
    natives.hosted("push", |host: &mut Host| {
        let graphics = &mut host.state.graphics;
        if graphics.stack.len() == MAX_PUSHES {
            return Err(format!("more than {MAX_PUSHES} transforms are pushed; is a gfx.pop missing?"));
        }
        graphics.stack.push(graphics.pen.transform);
        Ok(())
    });
    natives.hosted("pop", |host: &mut Host| -> Outcome {
        host.state.graphics.pen.transform = host.state.graphics.stack.pop().ok_or("there is no gfx.push to undo")?;
        Ok(())
    });
    natives.hosted("through_camera", |host: &mut Host, out: Out, x: f64, y: f64, inverted: bool| {
        let camera = host.state.graphics.camera;
        out.put(if inverted { camera.inverse() } else { camera }.transform_point2(DVec2::new(x, y)).to_array());
    });
    natives.hosted("clip", |host: &mut Host, x: f64, y: f64, w: f64, h: f64| {
        host.state.graphics.set_clip(outline(w).map(|w| Aabb::new(x, y, w, h)));
    });
    natives.hosted("blend", |host: &mut Host, mode: u32| {
        host.state.graphics.pen.blend = [Blend::Normal, Blend::Add, Blend::Multiply, Blend::Replace][mode as usize % 4];
    });
    natives.hosted("smooth", |host: &mut Host, on: bool| host.state.graphics.pen.smooth = on);
    natives.hosted("target", |host: &mut Host, canvas: i32| -> Outcome {
        host.state.graphics.set_target(host.state.objects.optional::<Image>(canvas)?.cloned());
        Ok(())
    });
}

fn shapes(host: &mut Host, stream: Numbers, ink: f64, width: f64) -> Outcome {
    let mut decoder = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects);
    host.state.graphics.paint(|painter| {
        while !decoder.is_done() {
            let Some((index, _)) = decoder.collection()? else {
                painter.shape(&decoder.shape()?, color(ink), outline(width));
                continue;
            };
            let mut visible = Vec::new();
            let area = painter.visible_area().grown(width.max(1.0));
            if area.size().is_finite() {
                index.borrow().within(&area, &mut |item, shape| visible.push((item.order, shape.clone())));
            }
            visible.sort_unstable_by_key(|(order, _)| *order);
            visible.iter().for_each(|(_, shape)| painter.shape(shape, color(ink), outline(width)));
        }
        Ok(())
    })
}

fn text(
    host: &mut Host,
    bytes: Text,
    length: u32,
    x: f64,
    y: f64,
    ink: f64,
    font: i32,
    scale: f64,
    align: f64,
    wrap: f64,
) -> Outcome {
    let font = host.state.objects.optional::<Box<Font>>(font)?.map_or(&host.scratch.pixel_font, |font| font);
    let style = Style { font, scale, align, wrap: outline(wrap) };
    host.state.graphics.paint(|painter| painter.text(&bytes.get(length), DVec2::new(x, y), color(ink), &style));
    Ok(())
}

fn sound_or_refused(is_sound: bool) -> Outcome {
    if is_sound { Ok(()) } else { Err("the transform would grow too large to work with".into()) }
}

fn transform(host: &mut Host, change: DAffine2) -> Outcome {
    let graphics = &mut host.state.graphics;
    sound_or_refused(graphics.set_transform(graphics.pen.transform * change))
}

fn camera(
    host: &mut Host,
    x: f64,
    y: f64,
    zoom: f64,
    angle: f64,
    shake: f64,
    left: f64,
    top: f64,
    w: f64,
    h: f64,
) -> Outcome {
    let live = &mut host.state;
    let shake = if shake > 0.0 {
        // Drawn once a frame, so that all the layers of a scene move together.
        let draw = || (live.effects.between(0.0, std::f64::consts::TAU), live.effects.float());
        let (direction, share) = *live.shake.get_or_insert_with(draw);
        from_angle(direction) * (share * shake)
    } else {
        DVec2::ZERO
    };
    let camera = Camera {
        position: DVec2::new(x, y),
        zoom,
        angle,
        bounds: outline(w).map(|w| Aabb::new(left, top, w, h)),
        shake,
    };
    sound_or_refused(host.state.graphics.look_through(&camera))
}

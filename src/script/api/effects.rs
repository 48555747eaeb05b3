//! Gradients, glows, panels, the mask and effects.

use glam::DVec2;

use super::gfx::{color, draw_shapes};
use crate::{
    core::{
        collide::Aabb,
        raster::{Effect, Image},
    },
    script::{
        host::{Host, Natives},
        vm::{arguments::Numbers, error::NativeResult},
    },
};

pub fn register(natives: &mut Natives) {
    natives.ffi("gradient", |host: &mut Host, x: f64, y: f64, w: f64, h: f64, top: f64, bottom: f64| {
        host.state.graphics.paint(|painter| painter.gradient(&Aabb::new(x, y, w, h), [top, bottom].map(color)));
    });
    natives.ffi("glow", |host: &mut Host, x: f64, y: f64, r: f64, ink: f64| {
        host.state.graphics.paint(|painter| painter.glow(DVec2::new(x, y), r, color(ink)));
    });
    natives.ffi("panel", |host: &mut Host, id: u32, x: f64, y: f64, w: f64, h: f64, border: u32| -> NativeResult {
        let image = host.state.objects.get::<Image>(id)?;
        let copy = host.state.graphics.copy_if_target(image);
        let image = copy.as_ref().unwrap_or(image);
        host.state.graphics.paint(|painter| painter.panel(image, &Aabb::new(x, y, w, h), border as usize));
        Ok(())
    });
    natives.ffi("mask", |host: &mut Host, stream: Numbers, margin: f64| {
        let outlines = &mut host.scratch.outlines;
        let objects = &host.state.objects;
        host.state.graphics.set_mask(margin, |painter| draw_shapes(painter, stream.get(), outlines, objects, 0.0, None))
    });
    natives.ffi("lift_mask", |host: &mut Host| host.state.graphics.lift_mask());

    natives.ffi("blur", |host: &mut Host, radius: f64| apply(host, Effect::Blur { radius: whole(radius) }));
    natives.ffi("bloom", |host: &mut Host, threshold: f64, radius: f64, strength: f64| {
        apply(host, Effect::Bloom { threshold: threshold as f32, radius: whole(radius), strength: strength as f32 })
    });
    natives
        .ffi("vignette", |host: &mut Host, strength: f64| apply(host, Effect::Vignette { strength: strength as f32 }));
    natives.ffi("scanlines", |host: &mut Host, strength: f64| apply(host, Effect::Scanlines { strength }));
    natives.ffi("pixelate", |host: &mut Host, size: f64| apply(host, Effect::Pixelate { size: whole(size).max(1) }));
    natives.ffi("fringe", |host: &mut Host, distance: f64| {
        apply(host, Effect::Fringe { distance: distance.round() as isize })
    });
    natives.ffi("grade", |host: &mut Host, saturation: f64, contrast: f64, brightness: f64| {
        let [saturation, contrast, brightness] = [saturation, contrast, brightness].map(|ratio| ratio as f32);
        apply(host, Effect::Grade { saturation, contrast, brightness })
    });
    natives.ffi("palette", |host: &mut Host, colors: Numbers, dither: f64| {
        let colors: Vec<_> = colors.get().iter().copied().map(color).collect();
        apply(host, Effect::Palette { colors: &colors, dither: dither as f32 })
    });
}

fn whole(pixels: f64) -> usize {
    pixels.round() as usize
}

/// An effect works on up to two copies of the target.
fn apply(host: &mut Host, effect: Effect) -> NativeResult {
    host.check_memory(8 * host.state.graphics.target().size().element_product() as usize)?;
    host.state.graphics.paint(|painter| painter.effect(&effect));
    Ok(())
}

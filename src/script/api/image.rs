//! Images, canvases, fonts and sprites.

use glam::DVec2;
use mlua::BString;

use super::{
    gfx::{color, pixel_number},
    records::Vector,
};
use crate::{
    raster::{Color, Font, Image, Placement, Texture},
    script::{
        assets,
        host::Host,
        vm::{
            arguments::{Numbers, Optional, Pointer},
            error::NativeResult,
            native::Natives,
        },
    },
};

pub fn register(natives: &mut Natives) {
    natives.attempt("load_image", |host, _, path: BString| {
        let texture = assets::load(host, &path.to_string(), |bytes, budget| {
            Texture::decode(&bytes, |width, height| budget.reserve_image(width, height))
        })?;
        Ok(add(host, texture))
    });
    natives.ffi("canvas", |host: &mut Host, width: f64, height: f64| -> NativeResult<usize> {
        host.check_room_for_image(width as usize, height as usize)?;
        Ok(add(host, Texture::canvas(width as usize, height as usize)))
    });
    natives.ffi("check_room_for_image", |host: &mut Host, width: f64, height: f64| {
        host.check_room_for_image(width as usize, height as usize)
    });
    natives.ffi("typed_image", |host: &mut Host, width: u32, height: u32, colors: Numbers| {
        NativeResult::Ok(add(
            host,
            Texture::from_colors(width as usize, height as usize, colors.get().iter().copied().map(color)),
        ))
    });
    natives.ffi("sub_image", |host: &mut Host, id: u32, x: f64, y: f64, w: f64, h: f64| -> NativeResult<usize> {
        let whole = host.state.objects.get::<Image>(id)?;
        let part = whole.sub(x as usize, y as usize, w as usize, h as usize);
        let outside =
            || format!("that part reaches outside the image, which is {} by {}", whole.size().x, whole.size().y);
        Ok(host.state.objects.add(part.ok_or_else(outside)?, 0))
    });
    natives.ffi("image_size", |host: &mut Host, out: Pointer<Vector>, id: u32| -> NativeResult {
        out.put(host.state.objects.get::<Image>(id)?.size());
        Ok(())
    });
    natives.ffi("image_pixel", |host: &mut Host, id: u32, x: f64, y: f64| -> NativeResult<f64> {
        Ok(pixel_number(host.state.objects.get::<Image>(id)?.get(x, y)))
    });
    natives.ffi("image_checksum", |host: &mut Host, id: u32| -> NativeResult<f64> {
        Ok((host.state.objects.get::<Image>(id)?.checksum() >> 11) as f64)
    });
    natives.attempt("load_font", |host, _, (path, size): (BString, f64)| {
        let (font, weight) = assets::load(host, &path.to_string(), |bytes, budget| {
            let weight = bytes.len() + 64 * (size * size) as usize;
            budget.reserve(weight)?;
            Ok((Font::decode(bytes.to_vec(), size)?, weight))
        })?;
        Ok(host.state.objects.add(Box::new(font), weight))
    });

    natives.ffi("plain_sprite", |host: &mut Host, id: u32, x: f64, y: f64| -> NativeResult {
        let image = host.state.objects.get::<Image>(id)?;
        let copy = host.state.graphics.copy_if_target(image);
        host.state
            .graphics
            .paint(|painter| painter.plain_sprite(copy.as_ref().unwrap_or(image), DVec2::new(x, y), Color::WHITE));
        Ok(())
    });
    natives.ffi("sprite", sprite);
}

fn add(host: &mut Host, texture: Texture) -> usize {
    let bytes = 4 * texture.bitmap.borrow().pixels.len();
    host.state.objects.add(Image::from(texture), bytes)
}

fn sprite(
    host: &mut Host,
    id: u32,
    x: f64,
    y: f64,
    angle: f64,
    sx: f64,
    sy: f64,
    ox: Optional,
    oy: f64,
    tint: f64,
    alpha: f64,
) -> NativeResult {
    let origin = ox.get().map(|ox| DVec2::new(ox, oy));
    let placement = Placement {
        position: DVec2::new(x, y),
        angle,
        scale: DVec2::new(sx, sy),
        origin,
        tint: color(tint).faded(alpha),
    };
    let image = host.state.objects.get::<Image>(id)?;
    let copy = host.state.graphics.copy_if_target(image);
    host.state.graphics.paint(|painter| painter.sprite(copy.as_ref().unwrap_or(image), &placement));
    Ok(())
}

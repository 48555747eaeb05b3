//! Images, canvases, animations and sprites.

use std::collections::BTreeMap;

use glam::DVec2;
use mlua::BString;
use serde_json::{Value, json};

use super::{
    data::to_lua,
    gfx::{color, pixel_number},
    records::Vector,
    shaders,
};
use crate::{
    core::{
        raster::{
            Color, Image, Placement, Texture,
            animation::{Animation, Tag},
            is_aseprite, sprite_sheet,
        },
        storage::plain_text,
        util::json,
    },
    script::{
        host::{
            Host, Natives,
            assets::{self, LinkedImages},
        },
        vm::{
            arguments::{Numbers, Optional, Pointer},
            error::NativeResult,
            values::ValueFactory,
        },
    },
};

const MAX_SHEET_DEPTH: usize = 32;

pub fn register(natives: &mut Natives) {
    natives.fallible("load_image", |host, _, path: BString| {
        let texture = assets::load(host, &path.to_string(), |bytes, budget| {
            Texture::decode(&bytes, |width, height| budget.reserve_image(width, height))
        })?;
        Ok(add(host, texture))
    });
    natives.ffi("canvas", |host: &mut Host, width: f64, height: f64| -> NativeResult<usize> {
        host.check_memory_for_image(width as usize, height as usize)?;
        Ok(add(host, Texture::canvas(width as usize, height as usize)))
    });
    natives.ffi("check_memory_for_image", |host: &mut Host, width: f64, height: f64| {
        host.check_memory_for_image(width as usize, height as usize)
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
    // Takes pairs of colours.
    natives.ffi("recolor", |host: &mut Host, id: u32, colors: Numbers| -> NativeResult<usize> {
        let image = host.state.objects.get::<Image>(id)?;
        host.check_memory_for_image(image.region.width(), image.region.height())?;
        let swaps: BTreeMap<u32, u32> = colors
            .get()
            .as_chunks()
            .0
            .iter()
            .map(|pair: &[f64; 2]| pair.map(|it| color(it).to_pixel()).into())
            .collect();
        let changed = image.mapped(|pixel| swaps.get(&pixel).copied().unwrap_or(pixel));
        let bytes = 4 * image.size().element_product() as usize;
        Ok(host.state.objects.add(changed, bytes))
    });
    natives.fallible("load_animation", load_animation);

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

/// Describes the animation, whose `id` is an image with each frame under the one before.
fn load_animation(host: &mut Host, lua: ValueFactory, path: BString) -> NativeResult<mlua::Value> {
    let name = path.to_string();
    let mut images = LinkedImages::new(host, &name);
    let animation = assets::load(host, &name, |bytes, budget| {
        let reserve = |width, height, count| {
            budget.reserve_image(width, height)?;
            budget.reserve((4 * width * height).saturating_mul(count))
        };
        let text = plain_text(&bytes);
        if is_aseprite(&bytes) || !text.trim_ascii_start().starts_with(b"{") {
            return Animation::decode(&bytes, &reserve);
        }
        let counts =
            json::count(&text, MAX_SHEET_DEPTH).map_err(|why| format!("the sprite sheet is damaged: {why}"))?;
        budget.reserve(counts.tree_bytes())?;
        sprite_sheet::decode(&String::from_utf8_lossy(&text), &reserve, &mut |path| images.load(path, budget))
    })?;
    let files = images.files;
    let describe = |tag: &Tag| {
        let frames: Value = tag.frames.iter().map(|frame| frame + 1).collect();
        (tag.name.clone(), json!({ "frames": frames, "last": tag.last + 1 }))
    };
    // Of two with one name, the first counts.
    let tags: Value = animation.tags.iter().rev().map(describe).collect();
    let slices: Value = animation.slices.iter().rev().map(|(name, area)| (name.clone(), json!(area))).collect();
    let milliseconds = json!(animation.milliseconds);
    let count = animation.milliseconds.len();
    let texture = animation.into_texture();
    let sheet = texture.bitmap.borrow().whole();
    let description = json!({
        "id": add(host, texture), "files": files, "w": sheet.width(), "h": sheet.height() / count,
        "milliseconds": milliseconds, "tags": tags, "slices": slices,
    });
    Ok(to_lua(lua, &description)?)
}

/// `shader` is empty, or is as `shaders::draw` takes it.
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
    fill: Optional,
    shader: Numbers,
) -> NativeResult {
    let origin = ox.get().map(|ox| DVec2::new(ox, oy));
    let mut placement = Placement {
        position: DVec2::new(x, y),
        angle,
        scale: DVec2::new(sx, sy),
        origin,
        tint: color(tint).faded(alpha),
    };
    let image = host.state.objects.get::<Image>(id)?;
    let copy = match fill.get() {
        Some(fill) => {
            placement.tint.0 |= 0xff_ffff;
            Some(image.filled(color(tint), color(fill), host.state.graphics.pen.level))
        }
        None => host.state.graphics.copy_if_target(image),
    };
    if !shader.get().is_empty() {
        let image = copy.unwrap_or_else(|| image.clone());
        return shaders::draw(host, shader.get(), &image, Some(&placement));
    }
    host.state.graphics.paint(|painter| painter.sprite(copy.as_ref().unwrap_or(image), &placement));
    Ok(())
}

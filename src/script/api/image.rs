//! Images, canvases, fonts, sprites and particles.

use glam::DVec2;
use mlua::BString;

use super::gfx::{color, pixel_number};
use crate::{
    raster::{
        Color, Font, Image, Placement, Texture,
        particles::{Burst, Emitter, Ranges},
    },
    script::{
        Host,
        vm::native::{Natives, Numbers, Out, Outcome},
    },
};

pub fn register(natives: &mut Natives) {
    natives.rare("load_image", |host, _, path: BString| {
        let decoded = Texture::decode(&host.read(&path.to_string())?, |width, height| host.admit_image(width, height));
        Ok(add(host, decoded.map_err(|why| format!("cannot load {path:?}: {why}"))?))
    });
    natives.hosted("canvas", |host: &mut Host, width: f64, height: f64| -> Outcome<usize> {
        host.admit_image(width as usize, height as usize)?;
        Ok(add(host, Texture::canvas(width as usize, height as usize)))
    });
    natives.hosted("admit_image", |host: &mut Host, width: f64, height: f64| {
        host.admit_image(width as usize, height as usize)
    });
    natives.hosted("typed_image", |host: &mut Host, width: u32, height: u32, colors: Numbers| {
        add(host, Texture::from_colors(width as usize, height as usize, colors.get().iter().copied().map(color)))
    });
    natives.hosted("sub_image", |host: &mut Host, id: u32, x: f64, y: f64, w: f64, h: f64| -> Outcome<usize> {
        let whole = host.state.objects.get::<Image>(id)?;
        let part = whole.sub(x as usize, y as usize, w as usize, h as usize);
        let outside =
            || format!("that part reaches outside the image, which is {} by {}", whole.size().x, whole.size().y);
        Ok(host.state.objects.add(part.ok_or_else(outside)?, 0))
    });
    natives.hosted("image_size", |host: &mut Host, out: Out, id: u32| -> Outcome {
        out.put(host.state.objects.get::<Image>(id)?.size().to_array());
        Ok(())
    });
    natives.hosted("image_pixel", |host: &mut Host, id: u32, x: f64, y: f64| -> Outcome<f64> {
        Ok(pixel_number(host.state.objects.get::<Image>(id)?.get(x, y)))
    });
    natives.hosted("image_checksum", |host: &mut Host, id: u32| -> Outcome<f64> {
        Ok((host.state.objects.get::<Image>(id)?.checksum() >> 11) as f64)
    });
    natives.rare("load_font", |host, _, (path, size): (BString, f64)| {
        let bytes = host.read(&path.to_string())?.to_vec();
        let weight = bytes.len() + 64 * (size * size) as usize;
        host.admit(weight)?;
        let font = Font::decode(bytes, size).map_err(|why| format!("cannot load {path:?}: {why}"))?;
        Ok(host.state.objects.add(Box::new(font), weight))
    });

    natives.hosted("plain_sprite", |host: &mut Host, id: u32, x: f64, y: f64| -> Outcome {
        let image = host.state.objects.get::<Image>(id)?;
        let copy = host.state.graphics.copy_if_target(image);
        host.state
            .graphics
            .paint(|painter| painter.plain_sprite(copy.as_ref().unwrap_or(image), DVec2::new(x, y), Color::WHITE));
        Ok(())
    });
    natives.hosted("sprite", sprite);

    natives.hosted("emitter", |host: &mut Host| host.state.objects.add(Emitter::default(), 0));
    natives.hosted("emit", emit);
    natives
        .hosted("particle_count", |host: &mut Host, id: u32| host.state.objects.get::<Emitter>(id).map(Emitter::count));
    natives.hosted("clear_particles", |host: &mut Host, id: u32| {
        host.state.objects.get_mut::<Emitter>(id).map(|emitter| *emitter = Emitter::default())
    });
    natives.hosted("draw_particles", |host: &mut Host, id: u32| -> Outcome {
        let (emitter, graphics) = (host.state.objects.get::<Emitter>(id)?, &mut host.state.graphics);
        let copy = emitter.uses(graphics.target()).then(|| emitter.detached());
        graphics.paint(|painter| copy.as_ref().unwrap_or(emitter).draw(painter));
        Ok(())
    });
}

fn add(host: &mut Host, texture: Texture) -> usize {
    let bytes = 4 * texture.bitmap.borrow().pixels.len();
    host.state.objects.add(Image::from(texture), bytes)
}

/// An origin of NaN is none.
fn sprite(
    host: &mut Host,
    id: u32,
    x: f64,
    y: f64,
    angle: f64,
    sx: f64,
    sy: f64,
    ox: f64,
    oy: f64,
    tint: f64,
    alpha: f64,
) -> Outcome {
    let (position, scale, origin) =
        (DVec2::new(x, y), DVec2::new(sx, sy), (!ox.is_nan()).then_some(DVec2::new(ox, oy)));
    let placement = Placement { position, angle, scale, origin, tint: color(tint).faded(alpha) };
    let image = host.state.objects.get::<Image>(id)?;
    let copy = host.state.graphics.copy_if_target(image);
    host.state.graphics.paint(|painter| painter.sprite(copy.as_ref().unwrap_or(image), &placement));
    Ok(())
}

/// `settings` holds the seven ranges, and then the colours.
fn emit(host: &mut Host, id: u32, x: f64, y: f64, count: f64, image: i32, settings: Numbers) -> Outcome {
    let (count, limit) = (count as usize, host.settings.limits.max_particles);
    if count.saturating_add(host.state.objects.get::<Emitter>(id)?.count()) > limit {
        return Err(format!("the emitter would be past the limit of {limit} particles (--max-particles)"));
    }
    host.admit(count * Emitter::BYTES_EACH)?;
    let (ranges, colors) = settings.get().split_at(14);
    let [life, speed, angle, gravity_x, gravity_y, drag, size] =
        std::array::from_fn(|at| [ranges[2 * at], ranges[2 * at + 1]]);
    let colors: smallvec::SmallVec<[Color; 8]> = colors.iter().copied().map(color).collect();
    let image = host.state.objects.optional::<Image>(image)?.cloned();
    let ranges = Ranges { life, speed, angle, gravity_x, gravity_y, drag, size };
    let burst = Burst { position: DVec2::new(x, y), count, ranges, colors: &colors, image: image.as_ref() };
    let emitter = host.state.objects.get_mut::<Emitter>(id)?;
    emitter.emit(&burst, 1.0 / host.state.config.rate, &mut host.state.effects);
    let bytes = emitter.bytes();
    host.state.objects.charge(id, bytes);
    Ok(())
}

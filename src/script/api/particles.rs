//! Particle emitters.

use glam::DVec2;

use super::{gfx::color, records::Particles};
use crate::{
    core::raster::{
        Color, Image,
        particles::{Burst, Emitter, Ranges},
    },
    script::{
        host::{Host, Natives},
        vm::{
            arguments::{Numbers, Optional, Pointer},
            error::NativeResult,
        },
    },
};

pub fn register(natives: &mut Natives) {
    natives.ffi("emitter", |host: &mut Host| NativeResult::Ok(host.state.objects.add(Emitter::default(), 0)));
    natives.ffi("emit", emit);
    natives.ffi("particle_count", |host: &mut Host, id: u32| host.state.objects.get::<Emitter>(id).map(Emitter::count));
    natives.ffi("clear_particles", |host: &mut Host, id: u32| {
        host.state.objects.get_mut::<Emitter>(id).map(|emitter| *emitter = Emitter::default())
    });
    natives.ffi("draw_particles", |host: &mut Host, id: u32| -> NativeResult {
        let emitter = host.state.objects.get::<Emitter>(id)?;
        let graphics = &mut host.state.graphics;
        let copy = emitter.uses(graphics.target()).then(|| emitter.detached());
        graphics.paint(|painter| copy.as_ref().unwrap_or(emitter).draw(painter));
        Ok(())
    });
}

fn emit(
    host: &mut Host,
    id: u32,
    x: f64,
    y: f64,
    count: f64,
    image: Optional,
    settings: Pointer<Particles>,
    colors: Numbers,
) -> NativeResult {
    let count = count as usize;
    let limit = host.settings.limits.max_particles;
    if count.saturating_add(host.state.objects.get::<Emitter>(id)?.count()) > limit {
        return Err(format!("the emitter would be past the limit of {limit} particles (--max-particles)").into());
    }
    host.check_memory(count * Emitter::BYTES_EACH)?;
    let given = settings.get();
    let colors: smallvec::SmallVec<[Color; 8]> = colors.get().iter().copied().map(color).collect();
    let image = host.state.objects.optional::<Image>(image)?.cloned();
    let ranges = Ranges {
        life: [given.life_low, given.life_high],
        speed: [given.speed_low, given.speed_high],
        angle: [given.angle_low, given.angle_high],
        gravity_x: [given.gravity_x_low, given.gravity_x_high],
        gravity_y: [given.gravity_y_low, given.gravity_y_high],
        drag: [given.drag_low, given.drag_high],
        size: [given.size_low, given.size_high],
    };
    let burst = Burst { position: DVec2::new(x, y), count, ranges, colors: &colors, image: image.as_ref() };
    let emitter = host.state.objects.get_mut::<Emitter>(id)?;
    emitter.emit(&burst, 1.0 / host.state.config.rate, &mut host.state.effects);
    let bytes = emitter.bytes();
    host.state.objects.set_size(id, bytes);
    Ok(())
}

//! Particle emitters. Each spawns, ages and draws its own particles, with no call into the script.

use glam::{DVec2, Vec2};

use super::{Color, Image, Painter, Placement, stencil::StencilUse};
use crate::core::{
    collide::Aabb,
    math::{rng::Generator, vector::from_angle},
};

/// The colours of a life are worked out for this many ages.
const SHADES: usize = 256;

/// Each is a least and a greatest value.
#[derive(Clone, Copy)]
pub struct Ranges {
    pub life: [f64; 2],
    pub speed: [f64; 2],
    pub angle: [f64; 2],
    pub gravity_x: [f64; 2],
    pub gravity_y: [f64; 2],
    pub drag: [f64; 2],
    pub size: [f64; 2],
}

#[derive(Clone)]
struct Particle {
    position: DVec2,
    velocity: Vec2,
    gravity: Vec2,
    /// The share of its speed that it keeps over a step.
    keep: f32,
    size: f32,
    /// In steps.
    age: f32,
    life: f32,
}

/// Particles that look alike.
#[derive(Clone)]
struct Batch {
    colors: Vec<Color>,
    shades: Vec<Color>,
    image: Option<Image>,
    particles: Vec<Particle>,
    /// Whether each has a size of 1 and no image.
    has_only_pixels: bool,
}

#[derive(Default, Clone)]
pub struct Emitter {
    batches: Vec<Batch>,
}

pub struct Burst<'a> {
    pub position: DVec2,
    pub count: usize,
    pub ranges: Ranges,
    /// At least one.
    pub colors: &'a [Color],
    pub image: Option<&'a Image>,
}

impl Batch {
    fn new(burst: &Burst) -> Batch {
        let colors = burst.colors.to_vec();
        let shade = |index: usize| {
            let position = index as f64 / (SHADES - 1) as f64 * (colors.len() - 1) as f64;
            colors[position as usize].mix(colors[(position as usize + 1).min(colors.len() - 1)], position.fract())
        };
        let shades = (0..SHADES).map(shade).collect();
        let image = burst.image.cloned();
        Batch { shades, colors, has_only_pixels: image.is_none(), image, particles: Vec::new() }
    }

    #[inline]
    fn color_of(&self, particle: &Particle) -> Color {
        self.shades[usize::from((particle.age / particle.life * SHADES as f32) as u8)]
    }

    fn has_same_style(&self, burst: &Burst) -> bool {
        let identity = |image: &Image| (std::rc::Rc::as_ptr(&image.texture), image.region);
        self.colors == burst.colors && self.image.as_ref().map(identity) == burst.image.map(identity)
    }
}

impl Emitter {
    pub const BYTES_EACH: usize = 2 * size_of::<Particle>();

    pub fn emit(&mut self, burst: &Burst, dt: f64, random: &mut Generator) {
        let known = self.batches.iter().rev().take(16).position(|batch| batch.has_same_style(burst));
        if known.is_none() {
            self.batches.push(Batch::new(burst));
        }
        let index = self.batches.len() - 1 - known.unwrap_or(0);
        let ranges = &burst.ranges;
        self.batches[index].has_only_pixels &= ranges.size == [1.0; 2];
        let mut pick = |[low, high]: [f64; 2]| if low == high { low } else { random.between(low, high) };
        let narrow = |v: DVec2| Vec2::new(v.x as f32, v.y as f32);
        self.batches[index].particles.extend((0..burst.count).map(|_| Particle {
            position: burst.position,
            velocity: narrow(from_angle(pick(ranges.angle)) * pick(ranges.speed)),
            gravity: narrow(DVec2::new(pick(ranges.gravity_x), pick(ranges.gravity_y))),
            keep: libm::exp(-pick(ranges.drag) * dt) as f32,
            size: pick(ranges.size) as f32,
            age: 0.0,
            life: (pick(ranges.life) / dt) as f32,
        }));
    }

    pub fn step(&mut self, dt: f64) {
        for batch in &mut self.batches {
            batch.particles.retain_mut(|particle| {
                particle.velocity = (particle.velocity + particle.gravity * dt as f32) * particle.keep;
                particle.position += DVec2::new(particle.velocity.x.into(), particle.velocity.y.into()) * dt;
                particle.age += 1.0;
                particle.age < particle.life
            });
        }
        self.batches.retain(|batch| !batch.particles.is_empty());
    }

    pub fn count(&self) -> usize {
        self.batches.iter().map(|batch| batch.particles.len()).sum()
    }

    pub fn bytes(&self) -> usize {
        self.count() * Emitter::BYTES_EACH + self.batches.len() * SHADES * 5
    }

    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.batches.iter().filter_map(|batch| batch.image.as_ref())
    }

    /// Whether drawing would read from this image's pixels.
    pub fn uses(&self, canvas: &Image) -> bool {
        self.images().any(|image| std::rc::Rc::ptr_eq(&image.texture, &canvas.texture))
    }

    /// A copy whose images have pixels of their own.
    pub fn detached(&self) -> Emitter {
        let detach = |batch: &Batch| Batch { image: batch.image.as_ref().map(Image::detached), ..batch.clone() };
        Emitter { batches: self.batches.iter().map(detach).collect() }
    }

    /// A size is a square's side in pixels, or an image's scale.
    pub fn draw(&self, painter: &mut Painter) {
        let is_plain = painter.pen.is_unscaled() && !painter.pen.smooth;
        for batch in &self.batches {
            if batch.has_only_pixels && is_plain && painter.pen.stencil == StencilUse::None {
                painter.plain_pixels(batch.particles.iter().map(|it| (it.position, batch.color_of(it))));
                continue;
            }
            for particle @ &Particle { position, size, .. } in &batch.particles {
                let tint = batch.color_of(particle);
                match &batch.image {
                    Some(image) => {
                        let scale = DVec2::splat(size.into());
                        let origin = Some(DVec2::splat(0.5));
                        painter.sprite(image, &Placement { position, angle: 0.0, scale, origin, tint });
                    }
                    None if size == 1.0 && is_plain => painter.pixel(position, tint),
                    None => painter.rect(&Aabb::point(position).grown(f64::from(size) / 2.0), tint, None),
                }
            }
        }
    }
}

//! Draws with a shader: over the target, or over a sprite.

use std::{
    cell::Ref,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use glam::{DAffine2, DVec2};

use super::{
    Shader,
    interpreter::{BATCH, Bindings, Interpreter, Memory, Stopped},
    program::Program,
    uniforms::Arguments,
};
use crate::core::raster::{
    Bitmap, Blend, Color, Image, Painter, Placement, Region, bitmap::Band, filter::Texels, pen::Pen, simd::Source,
    sprite::to_image, stencil::StencilUse,
};

/// What an image that was not given looks like.
const WHITE: Texels = Texels { pixels: &[u32::MAX], stride: 1, last: [0, 0] };

/// A shader, ready for one draw.
pub struct Shading<'a> {
    shader: &'a Shader,
    pub arguments: Arguments<'a>,
    must_stop: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Shading<'a> {
    /// `image` is the one that is drawn, with the tint if it is a sprite. `must_stop` is asked now and then.
    pub fn new(
        shader: &'a Shader,
        image: &Image,
        tint: Option<Color>,
        target_size: DVec2,
        must_stop: &'a (dyn Fn() -> bool + Sync),
    ) -> Shading<'a> {
        let mut arguments = shader.uniforms.defaults();
        let size = image.size();
        let [red, green, blue, alpha] = tint.unwrap_or(Color::WHITE).channels();
        arguments.set_named_numbers("VaryingColor", &[red / 255.0, green / 255.0, blue / 255.0, alpha]);
        arguments.set_named_numbers("love_ScreenSize", &[target_size.x, target_size.y, 1.0, 0.0]);
        arguments.set_named_numbers("carom_is_sprite", &[tint.is_some().into()]);
        arguments.set_named_numbers("carom_size", &[size.x, size.y]);
        arguments.set_named_numbers("iResolution", &[size.x, size.y, 1.0]);
        arguments.set_named_image("MainTex", image);
        arguments.set_named_image("iChannel0", image);
        Shading { shader, arguments, must_stop }
    }
}

impl Painter<'_> {
    /// Replaces the pixels within the clip and the mask.
    pub fn shader_effect(&mut self, shading: &Shading) -> Result<(), Stopped> {
        self.run_shader(shading, &[self.pen.clip], DAffine2::IDENTITY, Blend::Replace)
    }

    pub fn shader_sprite(&mut self, shading: &Shading, size: DVec2, placement: &Placement) -> Result<(), Stopped> {
        let corners = placement.corners(size);
        let to_image = to_image(corners.map(|corner| self.pen.to_pixels(corner)), size);
        if !to_image.is_finite() {
            return Ok(());
        }
        let mut rows = Vec::new();
        let path = &mut self.scratch.path;
        path.clear();
        path.polygon(self.pen, corners, 1);
        path.scan(self.pen.clip, |y, left, right| rows.push(Region { left, top: y, right, bottom: y + 1 }));
        self.run_shader(shading, &rows, to_image, self.pen.blend)
    }

    /// The rows of the regions, without what the mask hides.
    fn unmasked_rows(&self, regions: &[Region]) -> Vec<Region> {
        let mut parts = Vec::new();
        for &region in regions.iter().filter(|region| !region.is_empty()) {
            if self.pen.stencil == StencilUse::None {
                parts.extend((region.top..region.bottom).map(|top| Region { top, bottom: top + 1, ..region }));
            } else {
                self.scratch.stencil.for_parts(region, |part| parts.push(part));
            }
        }
        parts
    }

    /// Works out all the pixels before it writes any, since the shader may read the target.
    fn run_shader(
        &mut self,
        shading: &Shading,
        regions: &[Region],
        to_image: DAffine2,
        blend: Blend,
    ) -> Result<(), Stopped> {
        let regions = self.unmasked_rows(regions);
        if regions.is_empty() {
            return Ok(());
        }
        let mut pixels = std::mem::take(&mut self.scratch.effects.result);
        pixels.resize(regions.iter().map(Region::width).sum(), 0);
        let target = self.target.pixels();
        shade_rows(shading, target, &Pen { blend, ..*self.pen }, &regions, to_image, &mut pixels)?;
        let mut rest = &pixels[..];
        for region in regions {
            self.pen.level.blit(target, region, Source { pixels: rest, stride: region.width(), tint: u32::MAX }, blend);
            rest = &rest[region.width() * region.height()..];
        }
        self.scratch.effects.result = pixels;
        Ok(())
    }
}

/// Fills `out` with what leaves the target as it is, which is what a discarded pixel keeps.
fn fill_unchanged(target: &Band, blend: Blend, rows: &[Region], mut out: &mut [u32]) {
    if blend != Blend::Replace {
        return out.fill(0);
    }
    for row in rows {
        let pixels = &target.pixels[row.top * target.width..][row.left..row.right];
        out.split_off_mut(..pixels.len()).expect("there is room for each row").copy_from_slice(pixels);
    }
}

/// The rectangle that the rows make up, if they do and it is wide enough to fill most of each batch.
fn wide_rectangle(rows: &[Region]) -> Option<Region> {
    let first = *rows.first()?;
    let row_at = |index: usize| Region { top: first.top + index, bottom: first.top + index + 1, ..first };
    let is_rectangle = rows.iter().enumerate().all(|(index, row)| *row == row_at(index));
    (is_rectangle && first.width() >= BATCH / 2).then_some(Region { bottom: first.top + rows.len(), ..first })
}

fn shade_part(upright_program: &Program, bindings: Bindings, rows: &[Region], out: &mut [u32]) -> Result<(), Stopped> {
    let memory = &mut Memory::default();
    let matrix = bindings.to_image.matrix2;
    let is_upright = matrix.x_axis.y == 0.0 && matrix.y_axis.x == 0.0;
    match wide_rectangle(rows).filter(|_| is_upright && !bindings.program.has_derivatives) {
        Some(area) => {
            Interpreter::new(Bindings { program: upright_program, ..bindings }, memory)?.shade_upright(area, out)
        }
        None => Interpreter::new(bindings, memory)?.shade(rows, out),
    }
}

/// `out` has the pixels of each row in turn.
fn shade_rows(
    shading: &Shading,
    target: &Band,
    pen: &Pen,
    rows: &[Region],
    to_image: DAffine2,
    mut out: &mut [u32],
) -> Result<(), Stopped> {
    let images = &shading.arguments.images;
    // The painter has borrowed the target's pixels, and no others.
    let bitmaps: Vec<Option<Ref<Bitmap>>> =
        images.iter().map(|image| image.as_ref()?.texture.bitmap.try_borrow().ok()).collect();
    let mut texels = Vec::new();
    for (image, bitmap) in images.iter().zip(&bitmaps) {
        texels.push(match (image, bitmap) {
            (Some(image), Some(bitmap)) => Texels::new(bitmap, image.region),
            (Some(image), None) => Texels::of_rows(target.pixels, target.width, image.region),
            (None, _) => WHITE,
        });
    }
    let bindings = Bindings {
        program: &shading.shader.program,
        uniforms: &shading.arguments.words,
        images: &texels,
        to_image: to_image.as_affine2(),
        is_smooth: pen.smooth,
        level: pen.level,
        must_stop: shading.must_stop,
    };
    let threads = pen.threads.for_cost(out.len().saturating_mul(bindings.program.body.len().max(8)));
    let parts = rows.chunks(threads.part_size(rows.len())).map(|rows| {
        let length = rows.iter().map(Region::width).sum();
        (rows, out.split_off_mut(..length).expect("there is room for each pixel of the rows"))
    });
    let upright_program = &shading.shader.upright_program;
    let has_stopped = AtomicBool::new(false);
    threads.for_each(parts, |(rows, out)| {
        fill_unchanged(target, pen.blend, rows, out);
        if shade_part(upright_program, bindings, rows, out).is_err() {
            has_stopped.store(true, Relaxed);
        }
    });
    if has_stopped.into_inner() { Err(Stopped) } else { Ok(()) }
}

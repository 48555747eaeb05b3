//! Draws with a shader: over the target, or over a sprite.

use std::cell::Ref;

use glam::{DAffine2, DMat2, DVec2};

use super::{
    Shader,
    interpreter::{Bindings, Interpreter, Stopped},
    uniforms::Arguments,
};
use crate::core::raster::{
    Bitmap, Blend, Color, Image, Painter, Placement, Region, filter::Texels, simd::Source, stencil::StencilUse,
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
        let [origin, right, _, bottom] = corners.map(|corner| self.pen.to_pixels(corner));
        let to_target = DMat2::from_cols((right - origin) / size.x, (bottom - origin) / size.y);
        let to_image = DAffine2::from_mat2_translation(to_target, origin).inverse();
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

    /// The regions without what the mask hides.
    fn unmasked_parts(&self, regions: &[Region]) -> Vec<Region> {
        let mut parts = Vec::new();
        for &region in regions.iter().filter(|region| !region.is_empty()) {
            if self.pen.stencil == StencilUse::None {
                parts.push(region);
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
        let regions = self.unmasked_parts(regions);
        if regions.is_empty() {
            return Ok(());
        }
        // These start as what leaves the target unchanged, which is what a discarded pixel keeps.
        let mut pixels = std::mem::take(&mut self.scratch.effects.result);
        pixels.clear();
        for row in regions.iter().flat_map(|&region| self.target.rows(region)) {
            if blend == Blend::Replace {
                pixels.extend_from_slice(row);
            } else {
                pixels.resize(pixels.len() + row.len(), 0);
            }
        }
        self.shade_regions(shading, &regions, to_image, &mut pixels)?;
        let mut rest = &pixels[..];
        for region in regions {
            self.pen.level.blit(
                self.target,
                region,
                Source { pixels: rest, stride: region.width(), tint: u32::MAX },
                blend,
            );
            rest = &rest[region.width() * region.height()..];
        }
        self.scratch.effects.result = pixels;
        Ok(())
    }

    fn shade_regions(
        &self,
        shading: &Shading,
        regions: &[Region],
        to_image: DAffine2,
        out: &mut [u32],
    ) -> Result<(), Stopped> {
        let images = &shading.arguments.images;
        // The painter has borrowed the target's pixels, and no others.
        let bitmaps: Vec<Option<Ref<Bitmap>>> =
            images.iter().map(|image| image.as_ref()?.texture.bitmap.try_borrow().ok()).collect();
        let mut texels = Vec::new();
        for (image, bitmap) in images.iter().zip(&bitmaps) {
            let bitmap = bitmap.as_deref().unwrap_or(self.target);
            texels.push(image.as_ref().map_or(WHITE, |image| Texels::new(bitmap, image.region)));
        }
        let bindings = Bindings {
            program: &shading.shader.program,
            uniforms: &shading.arguments.words,
            images: &texels,
            to_image: to_image.as_affine2(),
            is_smooth: self.pen.smooth,
            level: self.pen.level,
            must_stop: shading.must_stop,
        };
        Interpreter::new(bindings)?.shade(regions, out)
    }
}

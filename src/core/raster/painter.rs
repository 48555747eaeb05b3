//! `Painter` is a bitmap with a pen and scratch buffers. The other files of `raster` add its drawing methods, which all
//! end in horizontal spans that `simd` fills.

use super::{
    Bitmap, Blend, Color, Level, Region,
    bitmap::Band,
    draw_list::{CommandKind, DrawList},
    filter::{Nearest, Upright},
    path::Path,
    pen::Pen,
    simd::{Source, Span},
    stencil::{Stencil, StencilUse, region_of},
};
use crate::core::collide::Aabb;

#[derive(Default)]
pub struct Scratch {
    pub(super) path: Path,
    pub(super) spans: Vec<Span>,
    pub(super) mask: Vec<u8>,
    pub(super) areas: Vec<f32>,
    pub(super) texels: Vec<u32>,
    pub(super) columns: Vec<u32>,
    pub(super) nearest: Nearest,
    pub(super) upright: Upright,
    pub(super) effects: EffectBuffers,
    pub(super) stencil: Stencil,
}

/// What a painter draws on. Its pixels can be reached only once its draw list has been painted.
pub(super) struct Surface<'a> {
    band: Band<'a>,
    list: Option<&'a mut DrawList>,
}

pub struct Painter<'a> {
    pub(super) target: Surface<'a>,
    pub(super) pen: &'a Pen,
    pub(super) scratch: &'a mut Scratch,
}

/// Pixels that effects work in, kept from one to the next.
#[derive(Default)]
pub(super) struct EffectBuffers {
    pub result: Vec<u32>,
    pub spare: Vec<u32>,
}

impl<'a> From<Band<'a>> for Surface<'a> {
    #[inline]
    fn from(band: Band<'a>) -> Surface<'a> {
        Surface { band, list: None }
    }
}

impl<'a> Surface<'a> {
    #[inline]
    pub fn new(band: Band<'a>, list: Option<&'a mut DrawList>) -> Surface<'a> {
        Surface { band, list }
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.band.width
    }

    #[inline]
    pub fn pixels(&mut self) -> &mut Band<'a> {
        if let Some(list) = self.list.as_mut().filter(|list| !list.is_empty()) {
            list.flush(&mut self.band);
        }
        &mut self.band
    }
}

impl Painter<'_> {
    /// The same painter, with another pen.
    #[inline]
    pub(super) fn with_pen<'b>(&'b mut self, pen: &'b Pen) -> Painter<'b> {
        let target = Surface::new(self.target.band.reborrow(), self.target.list.as_deref_mut());
        Painter { target, pen, scratch: self.scratch }
    }

    /// The list to record a command in, unless it is to be painted at once. `weight` is the cost of each pixel.
    #[inline(always)]
    pub(super) fn draw_list_for(&mut self, region: Region, weight: usize) -> Option<&mut DrawList> {
        let list = self.target.list.as_deref_mut()?;
        let is_recordable = self.pen.stencil == StencilUse::None && !region.is_empty();
        (is_recordable && list.accepts(weight * region.width() * region.height())).then_some(list)
    }

    /// Draws with another blend mode, if one is given.
    pub fn with_blend(&mut self, blend: Option<Blend>, draw: impl FnOnce(&mut Painter)) {
        let pen = Pen { blend: blend.unwrap_or(self.pen.blend), ..*self.pen };
        draw(&mut self.with_pen(&pen));
    }

    /// Paints on a bitmap that is no game's target.
    pub fn plain(target: &mut Bitmap, draw: impl FnOnce(&mut Painter)) {
        let pen = Pen::new(target.whole(), Level::choose(None));
        draw(&mut Painter { target: target.as_band().into(), pen: &pen, scratch: &mut Scratch::default() });
    }

    /// A box around all that can show, in the coordinates that drawing calls take.
    pub fn visible_area(&self) -> Aabb {
        let inverse = self.pen.transform.inverse();
        if !inverse.is_finite() {
            return Aabb::EMPTY;
        }
        Aabb::around(self.pen.clip.to_aabb().corners().map(|corner| inverse.transform_point2(corner)))
    }

    pub fn clear(&mut self, color: Color) {
        self.with_blend(Some(Blend::Replace), |painter| painter.fill_region(painter.pen.clip, color.to_pixel()));
    }

    #[inline(always)]
    pub(super) fn fill_region(&mut self, region: Region, pixel: u32) {
        if self.pen.stencil != StencilUse::None {
            return self.fill_region_by_stencil(region, pixel);
        }
        let Pen { level, blend, .. } = *self.pen;
        if let Some(list) = self.draw_list_for(region, 1) {
            list.add(region, CommandKind::Fill { pixel, blend });
        } else if !region.is_empty() {
            level.fill(self.target.pixels(), region, pixel, blend);
        }
    }

    #[inline(never)]
    fn fill_region_by_stencil(&mut self, region: Region, pixel: u32) {
        let Pen { level, blend, stencil: usage, .. } = *self.pen;
        let stencil = &mut self.scratch.stencil;
        if usage == StencilUse::Trace {
            for y in region.top..region.bottom {
                stencil.trace(y, region.left..region.right);
            }
        } else {
            stencil.for_parts(region, |part| level.fill(self.target.pixels(), part, pixel, blend));
        }
    }

    #[inline]
    pub(super) fn fill_spans(&mut self, pixel: u32) {
        if self.pen.stencil == StencilUse::None {
            return self.pen.level.fill_spans(self.target.pixels(), &self.scratch.spans, pixel, self.pen.blend);
        }
        for index in 0..self.scratch.spans.len() {
            self.fill_region_by_stencil(region_of(self.scratch.spans[index], self.target.width()), pixel);
        }
    }

    pub(super) fn fill_mask(&mut self, region: Region, stride: usize, pixel: u32) {
        let Pen { level, blend, .. } = *self.pen;
        let Scratch { mask, stencil, .. } = &mut *self.scratch;
        let start_of = |left: usize, top: usize| (top - region.top) * stride + left - region.left;
        match self.pen.stencil {
            StencilUse::None => level.fill_mask(self.target.pixels(), region, mask, stride, pixel, blend),
            StencilUse::Limit => stencil.for_parts(region, |part| {
                level.fill_mask(
                    self.target.pixels(),
                    part,
                    &mask[start_of(part.left, part.top)..],
                    part.width(),
                    pixel,
                    blend,
                );
            }),
            StencilUse::Trace => {
                let pixels = (region.top..region.bottom).flat_map(|y| (region.left..region.right).map(move |x| (x, y)));
                for (x, y) in pixels.filter(|&(x, y)| mask[start_of(x, y)] > 0) {
                    stencil.trace(y, x..x + 1);
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn blit(&mut self, region: Region, source: Source, blend: Blend) {
        self.pen.blit(self.target.pixels(), &self.scratch.stencil, region, source, blend);
    }

    /// Fills the path that `build` makes.
    pub(super) fn fill_path(&mut self, color: Color, build: impl FnOnce(&mut Path, &Pen)) {
        self.scratch.path.clear();
        build(&mut self.scratch.path, self.pen);
        if self.pen.smooth {
            return self.fill_smooth_path(color.to_pixel());
        }
        let Scratch { path, spans, .. } = &mut *self.scratch;
        let stride = self.target.width();
        spans.clear();
        path.scan(self.pen.clip, |y, left, right| spans.push([(y * stride + left) as u32, (right - left) as u32]));
        if !self.scratch.spans.is_empty() {
            self.fill_spans(color.to_pixel());
        }
    }
}

impl Pen {
    /// `Painter::blit`, for a source that lies in the painter's scratch space.
    #[inline]
    pub(super) fn blit(&self, target: &mut Band, stencil: &Stencil, region: Region, source: Source, blend: Blend) {
        if self.stencil == StencilUse::None {
            return self.level.blit(target, region, source, blend);
        }
        self.blit_by_stencil(target, stencil, region, source, blend);
    }

    #[inline(never)]
    fn blit_by_stencil(&self, target: &mut Band, stencil: &Stencil, region: Region, source: Source, blend: Blend) {
        stencil.for_parts(region, |part| {
            let pixels = &source.pixels[(part.top - region.top) * source.stride + part.left - region.left..];
            self.level.blit(target, part, Source { pixels, ..source }, blend);
        });
    }
}

//! A bitmap with the settings and scratch space for drawing on it.

use super::{Bitmap, Blend, Color, Level, Region, path::Path, pen::Pen, simd::Span};
use crate::collide::Aabb;

#[derive(Default)]
pub struct Scratch {
    pub(super) path: Path,
    pub(super) spans: Vec<Span>,
    pub(super) mask: Vec<u8>,
    pub(super) areas: Vec<f32>,
    pub(super) texels: Vec<u32>,
    pub(super) columns: Vec<u32>,
}

pub struct Painter<'a> {
    pub(super) target: &'a mut Bitmap,
    pub(super) pen: &'a Pen,
    pub(super) scratch: &'a mut Scratch,
}

impl Painter<'_> {
    /// Draws with another blend mode, if one is given.
    pub fn with_blend(&mut self, blend: Option<Blend>, draw: impl FnOnce(&mut Painter)) {
        let pen = Pen { blend: blend.unwrap_or(self.pen.blend), ..*self.pen };
        draw(&mut Painter { target: self.target, pen: &pen, scratch: self.scratch });
    }

    /// Paints on a bitmap that is no game's target.
    pub fn plain(target: &mut Bitmap, draw: impl FnOnce(&mut Painter)) {
        let pen = Pen::new(target.whole(), Level::choose(None));
        draw(&mut Painter { target, pen: &pen, scratch: &mut Scratch::default() });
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
        self.pen.level.fill(self.target, self.pen.clip, color.to_pixel(), Blend::Replace);
    }

    #[inline]
    pub(super) fn fill_region(&mut self, region: Region, pixel: u32) {
        self.pen.level.fill(self.target, region, pixel, self.pen.blend);
    }

    #[inline]
    pub(super) fn fill_spans(&mut self, pixel: u32) {
        self.pen.level.fill_spans(self.target, &self.scratch.spans, pixel, self.pen.blend);
    }

    pub(super) fn fill_mask(&mut self, region: Region, stride: usize, pixel: u32) {
        self.pen.level.fill_mask(self.target, region, &self.scratch.mask, stride, pixel, self.pen.blend);
    }

    /// Fills the path that `build` makes.
    pub(super) fn fill_path(&mut self, color: Color, build: impl FnOnce(&mut Path, &Pen)) {
        self.scratch.path.clear();
        build(&mut self.scratch.path, self.pen);
        if self.pen.smooth {
            return self.fill_smooth_path(color.to_pixel());
        }
        let (Scratch { path, spans, .. }, stride) = (&mut *self.scratch, self.target.width);
        spans.clear();
        path.scan(self.pen.clip, |y, left, right| spans.push([(y * stride + left) as u32, (right - left) as u32]));
        self.fill_spans(color.to_pixel());
    }
}

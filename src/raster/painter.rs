//! A bitmap with the settings and scratch space for drawing on it.

use glam::{DAffine2, DMat2, DVec2};

use super::{Bitmap, Blend, Color, Level, Region, path::Path, simd::Span};
use crate::collide::Aabb;

/// Coordinates are pulled in to this, so that their products stay finite.
pub const FAR: f64 = 1e100;

#[derive(Clone, Copy)]
pub struct Pen {
    pub transform: DAffine2,
    /// Always within the target.
    pub clip: Region,
    pub blend: Blend,
    pub smooth: bool,
    pub level: Level,
}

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

/// A point that is too far, brought nearer along the same line from the origin.
#[inline]
pub fn within_reach(point: DVec2) -> DVec2 {
    let largest = point.abs().max_element();
    if largest <= FAR { point } else { (point.clamp(DVec2::MIN, DVec2::MAX) / largest.min(f64::MAX)) * FAR }
}

impl Pen {
    pub fn new(clip: Region, level: Level) -> Pen {
        Pen { transform: DAffine2::IDENTITY, clip, blend: Blend::Normal, smooth: false, level }
    }

    #[inline]
    pub fn place(&self, point: DVec2) -> DVec2 {
        within_reach(self.transform.transform_point2(point))
    }

    /// Whether rects stay upright.
    #[inline]
    pub fn is_upright(&self) -> bool {
        self.transform.matrix2.x_axis.y == 0.0 && self.transform.matrix2.y_axis.x == 0.0
    }

    #[inline]
    pub fn is_unscaled(&self) -> bool {
        self.transform.matrix2 == DMat2::IDENTITY
    }

    /// The scale along each axis, for an upright transform.
    #[inline]
    pub fn scale(&self) -> DVec2 {
        DVec2::new(self.transform.matrix2.x_axis.x, self.transform.matrix2.y_axis.y)
    }

    /// About how many pixels one unit covers, at most.
    pub fn zoom(&self) -> f64 {
        self.transform.matrix2.x_axis.length().max(self.transform.matrix2.y_axis.length())
    }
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

//! Gradients, glows and panels.

use glam::DVec2;

use super::{
    Color, Image, Painter, Region,
    color::{saturate, to_byte},
    coverage::mask_for,
    pen::FAR,
    simd::Source,
};
use crate::core::collide::Aabb;

impl Painter<'_> {
    /// The colour runs from top to bottom, and is sampled at pixel centres.
    pub fn gradient(&mut self, area: &Aabb, [top, bottom]: [Color; 2]) {
        let area = area.shared(&Aabb::default().grown(FAR));
        let inverse = self.pen.transform.inverse();
        if area.size().min_element() <= 0.0 || !inverse.is_finite() {
            return;
        }
        let pixel_at = |x: usize, y: usize| {
            let local = inverse.transform_point2(DVec2::new(x as f64, y as f64) + 0.5);
            top.mix(bottom, (local.y - area.min.y) / area.size().y).to_pixel()
        };
        if self.pen.is_upright() {
            let region = self.pen.clip.covered_by(&Aabb::around([area.min, area.max].map(|at| self.pen.to_pixels(at))));
            for y in region.top..region.bottom {
                self.fill_region(Region { top: y, bottom: y + 1, ..region }, pixel_at(region.left, y));
            }
            return;
        }
        let mut rows = Vec::new();
        self.scratch.path.clear();
        self.scratch.path.polygon(self.pen, area.corners(), 1);
        self.scratch
            .path
            .scan(self.pen.clip, |y, left, right| rows.push(Region { left, top: y, right, bottom: y + 1 }));
        for row in rows {
            let pixels: Vec<u32> = (row.left..row.right).map(|x| pixel_at(x, row.top)).collect();
            self.blit(row, Source { pixels: &pixels, stride: 0, tint: u32::MAX }, self.pen.blend);
        }
    }

    /// A soft light: the colour's alpha times `(1 - d / r)²`.
    pub fn glow(&mut self, center: DVec2, radius: f64, color: Color) {
        let reach = Aabb::point(center).grown(radius.min(FAR)).corners().map(|corner| self.pen.to_pixels(corner));
        let region = self.pen.clip.covered_by(&Aabb::around(reach));
        let inverse = self.pen.transform.inverse();
        if region.is_empty() || radius == 0.0 || !inverse.is_finite() {
            return;
        }
        let corner = inverse.transform_point2(DVec2::new(region.left as f64, region.top as f64) + 0.5) - center;
        let [start, across, down] = [corner, inverse.matrix2.x_axis, inverse.matrix2.y_axis].map(|it| it / radius);
        self.shade(region, [start, across, down], color.to_pixel(), |squared| {
            let rest = saturate(1.0 - squared.sqrt());
            rest * rest
        });
    }

    /// Fills a region by a share that depends on the squared length of a vector. That is `start` at the region's first
    /// pixel, and changes by `across` and `down` from pixel to pixel.
    #[inline(always)]
    pub(super) fn shade(
        &mut self,
        region: Region,
        [start, across, down]: [DVec2; 3],
        pixel: u32,
        share: impl Fn(f32) -> f32 + Sync,
    ) {
        let mask = mask_for(&mut self.scratch.mask, region);
        let step = across.as_vec2();
        let level = self.pen.level;
        self.pen.threads.for_cost(2 * mask.len()).for_rows(mask, region.width(), |first_row, rows| {
            level.widen(
                #[inline(always)]
                || {
                    for (y, row) in (first_row..).zip(rows.chunks_exact_mut(region.width())) {
                        let first = (start + down * y as f64).as_vec2();
                        for (coverage, x) in row.iter_mut().zip(0_i32..i32::MAX) {
                            let u = first.x + step.x * x as f32;
                            let v = first.y + step.y * x as f32;
                            *coverage = to_byte(share(u * u + v * v));
                        }
                    }
                },
            );
        });
        self.fill_mask(region, region.width(), pixel);
    }

    /// Nine-slice: the corners as they are, and the rest stretched. In too small an area the corners shrink.
    pub fn panel(&mut self, image: &Image, area: &Aabb, border: usize) {
        let area = area.shared(&Aabb::default().grown(FAR));
        let corner = (area.size() / 2.0).min(DVec2::splat(border as f64));
        let edges = [area.min, area.min + corner, area.max - corner, area.max];
        let cuts = |side: usize| [0, border, side - border, side];
        let columns = cuts(image.region.width());
        let rows = cuts(image.region.height());
        for (i, j) in (0..9).map(|slice| (slice % 3, slice / 3)) {
            let local =
                Aabb { min: DVec2::new(edges[i].x, edges[j].y), max: DVec2::new(edges[i + 1].x, edges[j + 1].y) };
            let slice = image.sub(columns[i], rows[j], columns[i + 1] - columns[i], rows[j + 1] - rows[j]);
            if let Some(slice) = slice.filter(|it| !it.region.is_empty() && local.size().min_element() > 0.0) {
                self.quad(&slice, local.corners(), Color::WHITE, false);
            }
        }
    }
}

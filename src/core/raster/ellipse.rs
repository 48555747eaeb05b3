//! Circles and ellipses, filled or as rings. Each row's span comes from the ellipse's equation.

use std::f64::consts::TAU;

use glam::DVec2;

use super::{
    Color, Painter, Region,
    bitmap::first_pixel,
    color::{saturate, to_byte},
    coverage::mask_for,
    draw_list::Ellipse,
    pen::{FAR, Pen},
    simd::Span,
};
use crate::core::collide::Aabb;

/// The processor can be fetching this many rows of pixels at once.
const SMALL: usize = 16;

impl Painter<'_> {
    /// With a `width`, only the ring that far in from the edge.
    #[inline]
    pub fn ellipse(&mut self, center: DVec2, radii: DVec2, color: Color, width: Option<f64>) {
        let radii = radii.min(DVec2::splat(FAR));
        let hole = width.map(|width| radii - width).filter(|hole| hole.min_element() > 0.0);
        let scale = self.pen.scale().abs();
        let size = radii * scale;
        if !self.pen.is_upright() || self.pen.smooth && (size.x != size.y || !(2.0..=64.0).contains(&size.x)) {
            return self.fill_path(color, |path, pen| {
                for (radii, sense) in [(radii, 1)].into_iter().chain(hole.map(|hole| (hole, -1))) {
                    path.arc(pen, center, radii, 0.0, TAU);
                    path.close(sense);
                }
            });
        }
        let center = self.pen.to_pixels(center);
        let hole = hole.map(|hole| hole * scale);
        if self.pen.smooth {
            return self.smooth_circle(center, size.x, hole.map(|hole| hole.x), color.to_pixel());
        }
        let ellipse = Ellipse { center, radii: size, hole: hole.unwrap_or_default() };
        let Pen { clip, level, blend, .. } = *self.pen;
        let pixel = color.to_pixel();
        let region = clip.covered_by(&Aabb { min: center - size, max: center + size });
        let area = Region { top: region.top, bottom: region.bottom, ..clip };
        if let Some(list) = self.draw_list_for(region, 2) {
            list.add_ellipse(area, ellipse, pixel, blend);
        } else if !region.is_empty() {
            let target = self.target.pixels();
            if region.height() <= SMALL {
                // The pixels arrive while the square roots are worked out.
                target.prefetch_region(region);
            }
            let spans = &mut self.scratch.spans;
            spans.clear();
            level.widen(
                #[inline(always)]
                || ellipse.add_spans(area, target.width, spans),
            );
            self.fill_spans(pixel);
        }
    }

    /// Coverage by each pixel's distance from the edge, which is close to its area at these sizes.
    fn smooth_circle(&mut self, center: DVec2, radius: f64, hole: Option<f64>, pixel: u32) {
        const RUN: usize = 8;
        let region = self.pen.clip.touched_by(&Aabb::point(center).grown(radius));
        if region.is_empty() {
            return;
        }
        let start = [region.left as f64 + 0.5 - center.x, region.top as f64 + 0.5 - center.y].map(|at| at as f32);
        let outer = radius as f32 + 0.5;
        let inner = hole.map_or(0.0, |hole| hole as f32 + 0.5);
        mask_for(&mut self.scratch.mask, region);
        let mask = &mut self.scratch.mask;
        self.pen.level.widen(
            #[inline(always)]
            || {
                for y in 0..region.height() {
                    let rise = start[1] + y as i32 as f32;
                    for x in (0..region.width()).step_by(RUN) {
                        // The last run spills into the next row, which is written later, or into the padding.
                        let run: [u8; RUN] = std::array::from_fn(|lane| {
                            let across = start[0] + x as i32 as f32 + lane as f32;
                            let distance = (across * across + rise * rise).sqrt();
                            to_byte(saturate(outer - distance) - saturate(inner - distance))
                        });
                        mask[y * region.width() + x..][..RUN].copy_from_slice(&run);
                    }
                }
            },
        );
        self.fill_mask(region, region.width(), pixel);
    }
}

impl Ellipse {
    /// Adds its spans, for a bitmap of that width. `area` has the columns of the clip, and the ellipse's rows within it.
    #[inline(always)]
    pub(super) fn add_spans(&self, area: Region, width: usize, spans: &mut Vec<Span>) {
        let Ellipse { center, radii, hole } = *self;
        let stride = width as u32;
        let half_chord = |y: u32, radii: DVec2, aspect: f64| {
            let rise = f64::from(y as i32) + 0.5 - center.y;
            let squared = (radii.y - rise) * (radii.y + rise);
            squared.max(0.0).sqrt() * aspect
        };
        let column = |x: f64| first_pixel(x, area.left, area.right) as u32;
        let aspect = if radii.x == radii.y { 1.0 } else { radii.x / radii.y };
        let rows = area.top as u32..area.bottom as u32;
        if hole == DVec2::ZERO {
            let count = spans.len() + rows.len();
            // Rows go in fours, which compile to one vector square root.
            for first in rows.step_by(4) {
                let mut four = [[0; 2]; 4];
                for (span, lane) in four.iter_mut().zip(0..4) {
                    let y = first.wrapping_add(lane);
                    let half = half_chord(y, radii, aspect);
                    let left = column(center.x - half);
                    let right = column(center.x + half);
                    *span = [y.wrapping_mul(stride).wrapping_add(left), right.wrapping_sub(left)];
                }
                spans.extend_from_slice(&four);
            }
            return spans.truncate(count);
        }
        let chord = |y, radii, aspect| [-1.0, 1.0].map(|side| column(center.x + side * half_chord(y, radii, aspect)));
        for y in rows {
            let [left, right] = chord(y, radii, aspect);
            let [gap_left, gap_right] = chord(y, hole, hole.x / hole.y).map(|x| x.clamp(left, right));
            spans.extend([[y * stride + left, gap_left - left], [y * stride + gap_right, right - gap_right]]);
        }
    }
}

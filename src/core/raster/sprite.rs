//! Images on the target: copied, scaled or turned. Edges follow the same rule as a rect's, so tiles leave no seams.

use glam::{DAffine2, DMat2, DVec2};

use super::{
    Bitmap, Blend, Color, Image, Painter, Region,
    draw_list::{CommandKind, Quad},
    filter::{FRACTION_BITS, Nearest, RUN, Texels},
    painter::Scratch,
    pen::FAR,
    simd::Source,
    stencil::StencilUse,
};
use crate::core::{collide::Aabb, math::vector::from_angle};

/// So many pixels stay in the fastest cache.
const BATCH_PIXELS: usize = 2048;

pub struct Placement {
    pub position: DVec2,
    pub angle: f64,
    /// A negative scale flips.
    pub scale: DVec2,
    /// The point of the image, from 0 to 1, that is at the position. Without one, the image is placed like a rect.
    pub origin: Option<DVec2>,
    pub tint: Color,
}

impl Placement {
    /// Where the corners of an image of this size go, clockwise from its top left.
    #[inline]
    pub(super) fn corners(&self, image_size: DVec2) -> [DVec2; 4] {
        let &Placement { position, angle, scale, origin, .. } = self;
        let size = (image_size * scale.abs()).min(DVec2::splat(FAR));
        let pivot = origin.unwrap_or(DVec2::splat(0.5));
        let anchor = if origin.is_some() { position } else { position + size * 0.5 };
        let corners = if angle == 0.0 {
            let min = position - size * origin.unwrap_or_default();
            Aabb { min, max: min + size }.corners()
        } else {
            let axis = from_angle(angle);
            Aabb { min: -size * pivot, max: size * (1.0 - pivot) }.corners().map(|at| anchor + axis.rotate(at))
        };
        let flips = usize::from(scale.x < 0.0) ^ (3 * usize::from(scale.y < 0.0));
        std::array::from_fn(|corner| corners[corner ^ flips])
    }
}

impl Quad {
    fn outline(&self) -> [DVec2; 4] {
        self.soft_corners.as_deref().copied().unwrap_or(self.corners)
    }
}

/// From the parallelogram with these corners to an image of this size.
#[inline]
pub(super) fn to_image([origin, right, _, bottom]: [DVec2; 4], size: DVec2) -> DAffine2 {
    let to_target = DMat2::from_cols((right - origin) / size.x, (bottom - origin) / size.y);
    DAffine2::from_mat2_translation(to_target, origin).inverse()
}

fn pixels_per_texel(to_image: &DAffine2) -> DVec2 {
    DVec2::new(1.0 / to_image.matrix2.row(0).length(), 1.0 / to_image.matrix2.row(1).length())
}

/// Moves each edge out by half a pixel. `pixels` is how far apart the opposite edges are.
fn with_soft_edges(corners: [DVec2; 4], pixels: DVec2) -> [DVec2; 4] {
    let margin = 0.5 / pixels;
    let u = (corners[1] - corners[0]) * margin.x;
    let v = (corners[3] - corners[0]) * margin.y;
    [corners[0] - u - v, corners[1] + u - v, corners[2] + u + v, corners[3] - u + v]
}

impl Painter<'_> {
    #[inline]
    pub fn sprite(&mut self, image: &Image, placement: &Placement) {
        let &Placement { position, angle, scale, origin, tint } = placement;
        if angle == 0.0 && scale == DVec2::ONE {
            return self.plain_sprite(image, position - image.size() * origin.unwrap_or_default(), tint);
        }
        self.quad(image, placement.corners(image.size()), tint, true);
    }

    /// At its own size, with its top-left corner at `position`.
    #[inline]
    pub fn plain_sprite(&mut self, image: &Image, position: DVec2, tint: Color) {
        if !self.pen.is_unscaled() {
            return self.quad(image, Aabb { min: position, max: position + image.size() }.corners(), tint, false);
        }
        self.copy(image, position + self.pen.transform.translation, tint);
    }

    #[inline(always)]
    fn blend_for(&self, image: &Image, tint: Color) -> Blend {
        if image.is_opaque() { self.pen.blend.for_solid(tint.0) } else { self.pen.blend }
    }

    #[inline(always)]
    fn copy(&mut self, image: &Image, corner: DVec2, tint: Color) {
        // As in `first_pixel`, adding this rounds to a whole number in the low bits.
        const SHIFT: f64 = (3_u64 << 51) as f64;
        let whole_pixel = |edge: f64| {
            let position = (edge - 0.5).clamp(-1e9, 1e9);
            let shifted = position + SHIFT;
            (shifted.to_bits() as i32).wrapping_add(i32::from(shifted - SHIFT < position))
        };
        let x = whole_pixel(corner.x);
        let y = whole_pixel(corner.y);
        let clip = self.pen.clip;
        let within = |at: i32, low: usize, high: usize| at.max(low as i32).min(high as i32) as usize;
        let region = Region {
            left: within(x, clip.left, clip.right),
            top: within(y, clip.top, clip.bottom),
            right: within(x + image.region.width() as i32, clip.left, clip.right),
            bottom: within(y + image.region.height() as i32, clip.top, clip.bottom),
        };
        if region.is_empty() {
            return;
        }
        let blend = self.blend_for(image, tint);
        let bitmap = image.texture.bitmap.borrow();
        let row = image.region.top + (region.top as i32 - y) as usize;
        let start = row * bitmap.width + image.region.left + (region.left as i32 - x) as usize;
        let tint = tint.to_pixel();
        if let Some(list) = self.draw_list_for(region, 1) {
            let texture = list.hold(&image.texture);
            return list.add(region, CommandKind::Copy { texture, first_texel: start as u32, tint, blend });
        }
        self.blit(region, Source { pixels: &bitmap.pixels[start..], stride: bitmap.width, tint }, blend);
    }

    /// Stretches the image over a parallelogram, given where its corners go, clockwise from its top left.
    /// `soft` anti-aliases slanted edges under `smooth`, which tiles must not ask for.
    pub fn quad(&mut self, image: &Image, corners: [DVec2; 4], tint: Color, soft: bool) {
        let placed = corners.map(|corner| self.pen.to_pixels(corner));
        let size = image.size();
        let across = placed[1] - placed[0];
        let down = placed[3] - placed[0];
        if across == DVec2::new(size.x, 0.0) && down == DVec2::new(0.0, size.y) {
            return self.copy(image, placed[0], tint);
        }
        let pen = self.pen;
        if pen.clip.touched_by(&Aabb::around(placed)).is_empty() {
            return;
        }
        let mut quad = Quad {
            source: image.region,
            corners: placed,
            soft_corners: None,
            tint: tint.to_pixel(),
            blend: self.blend_for(image, tint),
            is_smooth: pen.smooth,
        };
        if soft && pen.smooth && (across.y != 0.0 || down.x != 0.0) {
            let outline = with_soft_edges(corners, pixels_per_texel(&to_image(placed, size)) * size);
            quad.soft_corners = Some(outline.map(|corner| pen.to_pixels(corner)).into());
            quad.blend = pen.blend;
        }
        let reach = pen.clip.touched_by(&Aabb::around(quad.outline()).grown(1.0));
        if let Some(list) = self.draw_list_for(reach, if pen.smooth { 16 } else { 4 }) {
            return list.add_quad(Region { top: reach.top, bottom: reach.bottom, ..pen.clip }, quad, &image.texture);
        }
        self.paint_quad(&image.texture.bitmap.borrow(), &quad);
    }

    /// Of the pen's settings, it uses only the clip and the stencil.
    pub(super) fn paint_quad(&mut self, bitmap: &Bitmap, quad: &Quad) {
        let [origin, right, _, bottom] = quad.corners;
        let to_image = to_image(quad.corners, quad.source.to_aabb().size());
        if !to_image.is_finite() {
            return;
        }
        let texels = Texels::new(bitmap, quad.source);
        if right.y == origin.y && bottom.x == origin.x && !quad.is_smooth {
            self.stretch(texels, &Aabb::around(quad.corners), &to_image, quad.tint, quad.blend);
        } else if !quad.is_smooth && self.pen.stencil == StencilUse::None && self.has_small_coordinates(quad, &to_image)
        {
            self.resample_nearest(texels, quad, &to_image);
        } else {
            self.resample(texels, quad, &to_image);
        }
    }

    /// Whether the pixels around the quad all map to places in the image that `Nearest` can hold.
    fn has_small_coordinates(&self, quad: &Quad, to_image: &DAffine2) -> bool {
        let area = Aabb::around(quad.corners).shared(&self.pen.clip.to_aabb()).grown(1.0);
        let is_small = |corner: &DVec2| to_image.transform_point2(*corner).abs().cmplt(Nearest::MAX_COORDINATE).all();
        area.corners().iter().all(is_small)
    }

    /// Upright and unfiltered.
    fn stretch(&mut self, texels: Texels, area: &Aabb, to_image: &DAffine2, tint: u32, blend: Blend) {
        let region = self.pen.clip.covered_by(area);
        let texel = |axis: usize, at: usize| {
            let position = (f64::from(at as i32) + 0.5) * to_image.matrix2.col(axis)[axis] + to_image.translation[axis];
            ((position + 1e-9) as i32).max(0).min(texels.last[axis]) as u32
        };
        let Scratch { columns, texels: rows, stencil, .. } = &mut *self.scratch;
        columns.clear();
        columns.extend((region.left..region.right).map(|x| texel(0, x)));
        // Some rows at a time, since pixels that have only just been written are slow to read back as vectors.
        let rows_at_once = (4096 / region.width().max(1)).max(1);
        for top in (region.top..region.bottom).step_by(rows_at_once) {
            let part = Region { top, bottom: (top + rows_at_once).min(region.bottom), ..region };
            rows.clear();
            for y in part.top..part.bottom {
                if y > top && texel(1, y) == texel(1, y - 1) {
                    rows.extend_from_within(rows.len() - columns.len()..);
                } else {
                    let source = &texels.pixels[texel(1, y) as usize * texels.stride..];
                    rows.extend(columns.iter().map(|&x| source[x as usize]));
                }
            }
            self.pen.blit(
                self.target.pixels(),
                stencil,
                part,
                Source { pixels: rows, stride: columns.len(), tint },
                blend,
            );
        }
    }

    /// Turned and unfiltered.
    fn resample_nearest(&mut self, texels: Texels, quad: &Quad, to_image: &DAffine2) {
        let Scratch { path, spans, nearest, .. } = &mut *self.scratch;
        let level = self.pen.level;
        let target = self.target.pixels();
        let width = target.width as u32;
        path.clear();
        path.polygon_in_pixels(&quad.outline());
        nearest.runs.clear();
        path.scan(
            self.pen.clip,
            #[inline(always)]
            |y, left, right| nearest.runs.push([y as u32, left as u32, right as u32]),
        );
        let mut first = 0;
        while first < nearest.runs.len() {
            spans.clear();
            let mut pixel_count = 0;
            for &[y, left, right] in &nearest.runs[first..] {
                let span = [y.wrapping_mul(width).wrapping_add(left), right.wrapping_sub(left)];
                target.prefetch(span);
                spans.push(span);
                pixel_count += span[1] as usize;
                if pixel_count > BATCH_PIXELS {
                    break;
                }
            }
            let runs = first..first + spans.len();
            first = runs.end;
            let pixels = level.widen(
                #[inline(always)]
                || nearest.read(runs, pixel_count, texels, to_image),
            );
            level.blit_spans(target, spans, Source { pixels, stride: 0, tint: quad.tint }, quad.blend);
        }
    }

    fn resample(&mut self, texels: Texels, quad: &Quad, to_image: &DAffine2) {
        let Scratch { path, texels: row, stencil, upright, .. } = &mut *self.scratch;
        let pen = self.pen;
        let target = self.target.pixels();
        let Quad { tint, blend, is_smooth, .. } = *quad;
        upright.begin();
        path.clear();
        path.polygon_in_pixels(&quad.outline());
        let fixed = |value: f64| (value * f64::from(1 << FRACTION_BITS)).clamp(-1e13, 1e13) as i64;
        let du = fixed(to_image.matrix2.x_axis.x);
        let dv = fixed(to_image.matrix2.x_axis.y);
        let fringe = quad.soft_corners.is_some().then(|| pixels_per_texel(to_image).as_vec2().to_array());
        path.scan(pen.clip, |y, left, right| {
            let start = to_image.transform_point2(DVec2::new(f64::from(left as i32) + 0.5, f64::from(y as i32) + 0.5));
            let u = fixed(start.x);
            let v = fixed(start.y);
            let coordinates = (0..(right - left) as i64).map(|step| (u + du * step, v + dv * step));
            row.clear();
            if is_smooth {
                pen.level.widen(
                    #[inline(always)]
                    || {
                        if dv == 0 && fringe.is_none() {
                            return upright.filter(&texels, [u, v], du, right - left, row);
                        }
                        for step in (0..(right - left) as i64).step_by(RUN) {
                            row.extend_from_slice(&texels.filtered([u + du * step, v + dv * step], [du, dv], fringe));
                        }
                    },
                );
            } else {
                row.extend(coordinates.map(|(u, v)| texels.at((u >> 16) as i32, (v >> 16) as i32)));
            }
            let region = Region { left, top: y, right, bottom: y + 1 };
            pen.blit(target, stencil, region, Source { pixels: row, stride: 0, tint }, blend);
        });
    }
}

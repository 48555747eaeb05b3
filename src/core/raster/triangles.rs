//! Triangles with a colour and a place in an image at each corner. Their edges follow the rule of every other polygon,
//! so two that share one neither overlap nor leave a gap.

use glam::{DMat2, DVec2};

use super::{
    Color, Image, Painter, Region,
    color::{saturate, scale_byte, to_byte},
    filter::{Texels, between},
    painter::Scratch,
    simd::Source,
};

/// A place that is meant to be on the edge of a pixel must not fall short of that by rounding.
const EDGE_BIAS: f64 = 1e-7;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: DVec2,
    /// In the image's pixels.
    pub texel: DVec2,
    pub color: Color,
    /// The distance from the eye, above zero.
    pub depth: f64,
}

/// A value that changes evenly across the target.
#[derive(Clone, Copy)]
struct Plane {
    at_origin: f64,
    slope: DVec2,
}

/// What varies over a triangle. For perspective, each value is divided by the depth, and again by `inverse_depth`.
struct Planes {
    origin: DVec2,
    inverse_depth: Plane,
    texel: [Plane; 2],
    /// The premultiplied channels, from 0 to 1 and in the order of a pixel's bytes.
    channels: [Plane; 4],
}

impl Plane {
    #[inline(always)]
    fn at(&self, offset: DVec2) -> f64 {
        self.at_origin + self.slope.dot(offset)
    }
}

impl Planes {
    /// `None` for a triangle with no area.
    fn new(vertices: &[Vertex; 3], corners: [DVec2; 3]) -> Option<Planes> {
        let to_slope = DMat2::from_cols(corners[1] - corners[0], corners[2] - corners[0]).transpose().inverse();
        let plane = |value_of: &dyn Fn(&Vertex) -> f64| {
            let [a, b, c] = vertices.each_ref().map(|vertex| value_of(vertex) / vertex.depth);
            Plane { at_origin: a, slope: to_slope * DVec2::new(b - a, c - a) }
        };
        let channel = |byte: usize| plane(&|vertex| f64::from(vertex.color.to_pixel().to_le_bytes()[byte]) / 255.0);
        to_slope.is_finite().then(|| Planes {
            origin: corners[0],
            inverse_depth: plane(&|_| 1.0),
            texel: [0, 1].map(|axis| plane(&|vertex| vertex.texel[axis])),
            channels: [0, 1, 2, 3].map(channel),
        })
    }

    /// Each pixel of a row: its offset from the origin, and its depth.
    #[inline(always)]
    fn along(&self, row: Region) -> impl Iterator<Item = (DVec2, f64)> {
        (row.left as i32..row.right as i32).map(move |x| {
            let offset = DVec2::new(x.into(), (row.top as i32).into()) + 0.5 - self.origin;
            (offset, 1.0 / self.inverse_depth.at(offset))
        })
    }

    #[inline(always)]
    fn sample_row(&self, texels: &Texels, row: Region, is_smooth: bool, out: &mut [u32]) {
        for (pixel, (offset, depth)) in out.iter_mut().zip(self.along(row)) {
            let place = DVec2::new(self.texel[0].at(offset), self.texel[1].at(offset)) * depth;
            *pixel = if is_smooth { bilinear(texels, place) } else { wrapped(texels, place + EDGE_BIAS) };
        }
    }

    #[inline(always)]
    fn tint_row(&self, row: Region, out: &mut [u32]) {
        for (pixel, (offset, depth)) in out.iter_mut().zip(self.along(row)) {
            let bytes = pixel.to_le_bytes();
            *pixel = u32::from_le_bytes(std::array::from_fn(|byte| {
                let tint = to_byte(saturate((self.channels[byte].at(offset) * depth) as f32));
                scale_byte(bytes[byte].into(), tint.into()) as u8
            }));
        }
    }
}

/// The pixel at a place, with the image repeated in both directions.
#[inline(always)]
fn wrapped(texels: &Texels, place: DVec2) -> u32 {
    let wrap = |axis: usize| {
        let size = f64::from(texels.last[axis] + 1);
        let whole = place[axis].floor();
        (whole - (whole / size).floor() * size) as i32
    };
    texels.at(wrap(0), wrap(1))
}

#[inline(always)]
fn bilinear(texels: &Texels, place: DVec2) -> u32 {
    let corner = (place - 0.5).floor();
    let [across, down] = ((place - 0.5 - corner) * 256.0 + 0.5).to_array().map(|share| (share as u32).min(256));
    let row = |start: DVec2| between(wrapped(texels, start), wrapped(texels, start + DVec2::X), across);
    between(row(corner), row(corner + DVec2::Y), down)
}

impl Painter<'_> {
    pub fn triangle(&mut self, vertices: &[Vertex; 3], image: Option<&Image>) {
        let pen = self.pen;
        let corners = vertices.map(|vertex| pen.to_pixels(vertex.position));
        let Some(planes) = Planes::new(vertices, corners) else { return };
        let has_one_color = vertices.iter().all(|vertex| vertex.color == vertices[0].color);
        let tint = if has_one_color { vertices[0].color.to_pixel() } else { u32::MAX };
        let bitmap = image.map(|image| (image.texture.bitmap.borrow(), image.region));
        let texels = bitmap.as_ref().map(|(bitmap, region)| Texels::new(bitmap, *region));
        let Scratch { path, texels: pixels, stencil, .. } = &mut *self.scratch;
        path.clear();
        path.polygon(pen, vertices.map(|vertex| vertex.position), 1);
        path.scan(pen.clip, |y, left, right| {
            let row = Region { left, top: y, right, bottom: y + 1 };
            pixels.clear();
            pixels.resize(row.width(), u32::MAX);
            pen.level.widen(
                #[inline(always)]
                || {
                    if let Some(texels) = &texels {
                        planes.sample_row(texels, row, pen.smooth, pixels);
                    }
                    if !has_one_color {
                        planes.tint_row(row, pixels);
                    }
                },
            );
            pen.blit(self.target.pixels(), stencil, row, Source { pixels, stride: 0, tint }, pen.blend);
        });
    }
}

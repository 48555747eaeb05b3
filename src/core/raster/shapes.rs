//! Pixels, lines, rects, polygons and sectors. A `width` asks for an outline, which lies inside the edge.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;

use super::{
    Color, Painter, Region,
    path::Path,
    pen::{FAR, Pen, within_reach},
    stencil::StencilUse,
};
use crate::core::{
    collide::{Aabb, Shape},
    math::vector::from_angle,
};

impl Painter<'_> {
    /// The pixel that holds the point. Under a scale it is a unit square.
    #[inline]
    pub fn pixel(&mut self, point: DVec2, color: Color) {
        if !self.pen.is_unscaled() {
            return self.rect(&Aabb { min: point.floor(), max: point.floor() + 1.0 }, color, None);
        }
        if self.pen.stencil != StencilUse::None {
            let min = (point + self.pen.transform.translation).floor();
            return self.fill_region(self.pen.clip.covered_by(&Aabb { min, max: min + 1.0 }), color.to_pixel());
        }
        self.plain_pixels([(point, color)]);
    }

    /// As `pixel` for each, where the pen has no scale and no stencil.
    #[inline]
    pub(super) fn plain_pixels(&mut self, points: impl IntoIterator<Item = (DVec2, Color)>) {
        let Pen { clip, blend, transform, .. } = *self.pen;
        let Aabb { min, max } = clip.to_aabb();
        let target = self.target.pixels();
        for (point, color) in points {
            let point = point + transform.translation;
            if (point.cmpge(min) & point.cmplt(max)).all() {
                let [x, y] = point.to_array().map(|coordinate| coordinate as i32 as usize);
                blend.onto(&mut target.pixels[y * target.width + x], color.to_pixel());
            }
        }
    }

    #[inline(always)]
    pub fn rect(&mut self, area: &Aabb, color: Color, width: Option<f64>) {
        if width.is_none() && self.pen.is_unscaled() && !self.pen.smooth {
            let region = self.pen.clip.covered_by(&area.moved(self.pen.transform.translation));
            return self.fill_region(region, color.to_pixel());
        }
        self.any_rect(area, color, width);
    }

    /// A rect that is never anti-aliased, so that neighbours leave no seam.
    pub fn aliased_shape(&mut self, shape: &Shape, color: Color) {
        let pen = Pen { smooth: false, ..*self.pen };
        self.with_pen(&pen).shape(shape, color, None);
    }

    /// The radius is at most half of the shorter side.
    pub fn rounded(&mut self, area: &Aabb, radius: f64, color: Color, width: Option<f64>) {
        let area = area.shared(&Aabb::default().grown(FAR));
        let radius = radius.min(area.size().min_element() / 2.0);
        if radius <= 0.0 {
            return self.rect(&area, color, width);
        }
        if width.is_none() && self.pen.is_unscaled() && !self.pen.smooth {
            return self.rounded_by_rows(&area.moved(self.pen.transform.translation), radius, color);
        }
        let contour = |path: &mut Path, pen: &Pen, area: Aabb, radius: f64, winding: i32| {
            let Aabb { min, max } = area.grown(-radius);
            let centers = [max, DVec2::new(min.x, max.y), min, DVec2::new(max.x, min.y)];
            for (quarter, center) in (0_u32..).zip(centers) {
                path.arc(pen, center, DVec2::splat(radius), f64::from(quarter) * FRAC_PI_2, FRAC_PI_2);
            }
            path.close(winding);
        };
        self.fill_path(color, |path, pen| {
            contour(path, pen, area, radius, 1);
            if let Some(width) = width.filter(|width| 2.0 * width < area.size().min_element()) {
                contour(path, pen, area.grown(-width), (radius - width).max(0.0), -1);
            }
        });
    }

    /// The area is in pixels. This is several times as fast as a path, and an interface draws little else.
    fn rounded_by_rows(&mut self, area: &Aabb, radius: f64, color: Color) {
        let whole = self.pen.clip.covered_by(area);
        let pixel = color.to_pixel();
        let middle = whole.covered_by(&Aabb { min: area.min + DVec2::Y * radius, max: area.max - DVec2::Y * radius });
        self.fill_region(middle, pixel);
        for row in (whole.top..whole.bottom).filter(|row| !(middle.top..middle.bottom).contains(row)) {
            let y = row as f64 + 0.5;
            let into_corner = (area.min.y + radius - y).max(y + radius - area.max.y).clamp(0.0, radius);
            let inset = DVec2::X * (radius - (radius * radius - into_corner * into_corner).sqrt());
            let span = whole.covered_by(&Aabb { min: area.min + inset, max: area.max - inset });
            self.fill_region(Region { top: row, bottom: row + 1, ..span }, pixel);
        }
    }

    fn any_rect(&mut self, area: &Aabb, color: Color, width: Option<f64>) {
        let area = area.shared(&Aabb::default().grown(FAR));
        let hole = width.map(|width| area.grown(-width)).filter(|hole| hole.size().min_element() > 0.0);
        if area.size().min_element() < 0.0 {
            return;
        }
        if !self.pen.is_upright() {
            return self.fill_path(color, |path, pen| {
                path.polygon(pen, area.corners(), 1);
                if let Some(hole) = hole {
                    path.polygon(pen, hole.corners(), -1);
                }
            });
        }
        let to_pixels =
            |area: Aabb| Aabb::around([area.min, area.max].map(|at| self.pen.transform.transform_point2(at)));
        let outer = to_pixels(area);
        let hole = hole.map(to_pixels);
        let pixel = color.to_pixel();
        if self.pen.smooth {
            return self.fill_smooth_rect(&outer, &hole.unwrap_or_default(), pixel);
        }
        let outer = self.pen.clip.covered_by(&outer);
        let Some(hole) = hole.map(|hole| outer.covered_by(&hole)) else { return self.fill_region(outer, pixel) };
        self.fill_region(Region { bottom: hole.top, ..outer }, pixel);
        self.fill_region(Region { top: hole.bottom, ..outer }, pixel);
        self.fill_region(Region { left: outer.left, right: hole.left, ..hole }, pixel);
        self.fill_region(Region { left: hole.right, right: outer.right, ..hole }, pixel);
    }

    /// Centred on its path, with flat ends. One of no length is a square dot.
    pub fn line(&mut self, a: DVec2, b: DVec2, color: Color, width: f64) {
        let a = within_reach(a);
        let b = within_reach(b);
        let half = width.min(FAR) / 2.0;
        let Some(direction) = (b - a).try_normalize() else {
            return self.rect(&Aabb::point(a).grown(half), color, None);
        };
        let (a, b) = self.shortened(a, b, direction, half);
        let side = direction.perp() * half;
        self.fill_path(color, |path, pen| path.polygon(pen, [a - side, b - side, b + side, a + side], 1));
    }

    /// Brings far ends in, where a line's width would otherwise be lost in rounding.
    fn shortened(&self, a: DVec2, b: DVec2, direction: DVec2, half_width: f64) -> (DVec2, DVec2) {
        if a.abs().max(b.abs()).max_element() < 1e6 {
            return (a, b);
        }
        let visible = self.visible_area();
        let middle = direction.dot(visible.center());
        let reach = visible.size().length() + half_width;
        // The rounding error of one product is added back, since the two may all but cancel.
        let product = a.y * b.x;
        let cross = libm::fma(a.x, b.y, -product) - libm::fma(a.y, b.x, -product);
        let foot = direction.perp() * (-cross / a.distance(b));
        let nearer = |end: DVec2| match direction.dot(end) - middle {
            along if along.abs() > reach => foot + direction * (middle + reach.copysign(along)),
            _ => end,
        };
        (nearer(a), nearer(b))
    }

    pub fn polygon(&mut self, points: &[DVec2], color: Color, width: Option<f64>) {
        self.fill_path(color, |path, pen| {
            path.polygon(pen, points.iter().copied(), 1);
            if let Some(width) = width {
                band_along(path, pen, points, width);
            }
        });
    }

    /// Clockwise from the angle `from` to `to`.
    pub fn sector(&mut self, center: DVec2, radius: f64, [from, to]: [f64; 2], color: Color, width: Option<f64>) {
        let radii = DVec2::splat(radius.min(FAR));
        if to - from >= TAU - 1e-12 {
            return self.ellipse(center, radii, color, width);
        }
        let (from, sweep) = (from % TAU, (to % TAU - from % TAU).rem_euclid(TAU));
        self.fill_path(color, |path, pen| {
            path.point(pen, center);
            path.arc(pen, center, radii, from, sweep);
            path.close(1);
            let Some(width) = width.filter(|&width| width < radius) else { return };
            path.begin_band();
            for (radii, sense) in [(radii + 1.0, 1), (radii - width, -1)] {
                path.arc(pen, center, radii, 0.0, TAU);
                path.close(sense);
            }
            for turn in [from, from + sweep] {
                path.capsule(pen, center, center + from_angle(turn) * radii, width.min(FAR), 1);
            }
        });
    }

    /// Exactly where collision has it. A point is a pixel, and a segment a line.
    pub fn shape(&mut self, shape: &Shape, color: Color, width: Option<f64>) {
        match *shape {
            Shape::Rect(area) => self.rect(&area, color, width),
            Shape::Circle { center, radius: 0.0 } => self.pixel(center, color),
            Shape::Circle { center, radius } => self.ellipse(center, DVec2::splat(radius), color, width),
            Shape::Capsule { a, b, radius: 0.0 } => self.line(a, b, color, width.unwrap_or(1.0)),
            Shape::Capsule { a, b, radius } => self.fill_path(color, |path, pen| {
                path.capsule(pen, a, b, radius, 1);
                if let Some(width) = width.filter(|&width| width < radius) {
                    path.capsule(pen, a, b, radius - width, -1);
                }
            }),
            Shape::Turned { center, half, axis } => self.fill_path(color, |path, pen| {
                let corners = |half: DVec2| Aabb { min: -half, max: half }.corners().map(|at| center + axis.rotate(at));
                path.polygon(pen, corners(half), 1);
                if let Some(width) = width.filter(|&width| width < half.min_element()) {
                    path.polygon(pen, corners(half - width), -1);
                }
            }),
            Shape::Polygon { ref outline, position, axis, .. } => {
                let points: Vec<DVec2> =
                    outline.vertices.iter().map(|&vertex| position + axis.rotate(vertex)).collect();
                self.polygon(&points, color, width);
            }
        }
    }
}

/// Limits a path to what lies within `width` of a closed chain of points.
fn band_along(path: &mut Path, pen: &Pen, points: &[DVec2], width: f64) {
    path.begin_band();
    for (&a, &b) in points.iter().zip(points.iter().cycle().skip(1)) {
        path.capsule(pen, within_reach(a), within_reach(b), width.min(FAR), 1);
    }
}

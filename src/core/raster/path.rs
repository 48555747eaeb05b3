//! Fills closed outlines with a scanline algorithm. A pixel is inside if its centre is, by the non-zero rule.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::DVec2;

use super::{Region, bitmap::first_pixel, pen::Pen};
use crate::core::{
    collide::Aabb,
    math::vector::{angle, from_angle},
};

/// How far a flattened curve may stray, in pixels.
const FLATNESS: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct Edge {
    pub top: DVec2,
    pub bottom: DVec2,
    pub winding: i32,
    /// 0 for the shape, 1 for the band.
    pub layer: usize,
}

impl Edge {
    /// A point of the edge and its slope. Both depend on the two ends alone, so shapes that share it agree.
    #[inline]
    pub fn line(&self) -> (DVec2, f64) {
        let nearer =
            if self.top.abs().max_element() <= self.bottom.abs().max_element() { self.top } else { self.bottom };
        (nearer, (self.bottom.x - self.top.x) / (self.bottom.y - self.top.y))
    }
}

struct Active {
    origin: DVec2,
    slope: f64,
    end: usize,
    x: usize,
    winding: i32,
    layer: usize,
}

/// A shape, and optionally a band: then only what lies in both is filled.
#[derive(Default)]
pub struct Path {
    pub edges: Vec<Edge>,
    pub layer: usize,
    contour: Vec<DVec2>,
    active: Vec<Active>,
}

impl Path {
    pub fn clear(&mut self) {
        self.edges.clear();
        self.contour.clear();
        self.layer = 0;
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.edges.iter().filter(|edge| edge.layer == 0).flat_map(|edge| [edge.top, edge.bottom]))
    }

    /// What follows is the band.
    pub fn begin_band(&mut self) {
        self.layer = 1;
    }

    pub fn point(&mut self, pen: &Pen, point: DVec2) {
        self.contour.push(pen.to_pixels(point));
    }

    /// Ends a contour; a `sense` of -1 makes it a hole in one that runs the same way.
    pub fn close(&mut self, sense: i32) {
        let mut previous = self.contour.last().copied().unwrap_or_default();
        for point in self.contour.drain(..) {
            if previous.y < point.y {
                self.edges.push(Edge { top: previous, bottom: point, winding: sense, layer: self.layer });
            } else if previous.y > point.y {
                self.edges.push(Edge { top: point, bottom: previous, winding: -sense, layer: self.layer });
            }
            previous = point;
        }
    }

    pub fn polygon(&mut self, pen: &Pen, points: impl IntoIterator<Item = DVec2>, sense: i32) {
        for point in points {
            self.point(pen, point);
        }
        self.close(sense);
    }

    pub fn polygon_in_pixels(&mut self, points: &[DVec2]) {
        self.contour.extend_from_slice(points);
        self.close(1);
    }

    /// Adds an arc of an ellipse. Only the part that can show is flattened finely, so size costs nothing.
    pub fn arc(&mut self, pen: &Pen, center: DVec2, radii: DVec2, from: f64, sweep: f64) {
        let at = |turn: f64| pen.to_pixels(center + from_angle(turn) * radii);
        let radius = radii.max_element() * pen.zoom();
        let visible = pen.clip.to_aabb();
        if radius <= 256.0 {
            let steps = (sweep.abs() * (radius / (8.0 * FLATNESS)).sqrt()).ceil().max(2.0);
            let mut direction = from_angle(from);
            let step = from_angle(sweep / steps);
            for _ in 0..steps as u32 {
                self.point(pen, center + direction * radii);
                direction = step.rotate(direction);
            }
            return self.contour.push(at(from + sweep));
        }
        let mut pieces = vec![(from + sweep, at(from + sweep))];
        let mut turn = from;
        let mut point = at(from);
        let mut budget = 20_000;
        self.contour.push(point);
        while let Some(&(next_turn, next)) = pieces.last() {
            let span = next_turn - turn;
            let middle = turn.midpoint(next_turn);
            let bulge = radius * span * span / 8.0;
            let shows = Aabb::around([point, next]).grown(bulge + 1.0).meets(&visible);
            if span.abs() > FRAC_PI_2 || bulge > FLATNESS && shows && span.abs() > 1e-14 && budget > 0 {
                pieces.push((middle, at(middle)));
                budget -= 1;
            } else {
                pieces.pop();
                self.contour.push(next);
                turn = next_turn;
                point = next;
            }
        }
    }

    /// All within `radius` of a segment.
    pub fn capsule(&mut self, pen: &Pen, a: DVec2, b: DVec2, radius: f64, sense: i32) {
        let heading = angle(b - a);
        self.arc(pen, b, DVec2::splat(radius), heading - FRAC_PI_2, PI);
        self.arc(pen, a, DVec2::splat(radius), heading + FRAC_PI_2, PI);
        self.close(sense);
    }

    /// Calls `visit` with the row, start and end of each run. Runs never overlap.
    pub fn scan(&mut self, clip: Region, mut visit: impl FnMut(usize, usize, usize)) {
        let row_of = |y: f64| first_pixel(y, clip.top, clip.bottom);
        self.edges.retain(|edge| row_of(edge.top.y) < row_of(edge.bottom.y));
        self.edges.sort_unstable_by(|a, b| b.top.y.total_cmp(&a.top.y));
        self.active.clear();
        while let Some(highest) = self.edges.last() {
            let mut y = row_of(highest.top.y);
            loop {
                while let Some(edge) = self.edges.pop_if(|edge| row_of(edge.top.y) <= y) {
                    let Edge { winding, layer, .. } = edge;
                    let (origin, slope) = edge.line();
                    self.active.push(Active { origin, slope, end: row_of(edge.bottom.y), x: 0, winding, layer });
                }
                let Some(first_end) = self.active.iter().map(|edge| edge.end).min() else { break };
                let until = self.edges.last().map_or(first_end, |edge| first_end.min(row_of(edge.top.y)));
                for y in y..until {
                    self.scan_row(clip, y, &mut visit);
                }
                y = until;
                self.active.retain(|edge| edge.end > y);
            }
        }
    }

    #[inline(always)]
    fn scan_row(&mut self, clip: Region, y: usize, visit: &mut impl FnMut(usize, usize, usize)) {
        let center = f64::from(y as i32) + 0.5;
        let crossing =
            |edge: &Active| first_pixel(edge.origin.x + (center - edge.origin.y) * edge.slope, clip.left, clip.right);
        if let ([a, b], 0) = (&self.active[..], self.layer) {
            let a = crossing(a);
            let b = crossing(b);
            if a != b {
                visit(y, a.min(b), a.max(b));
            }
            return;
        }
        for edge in &mut self.active {
            edge.x = crossing(edge);
        }
        self.active.sort_unstable_by_key(|edge| edge.x);
        let mut windings = [0, i32::from(self.layer == 0)];
        let mut start = None;
        for edge in &self.active {
            windings[edge.layer] += edge.winding;
            if windings[0] != 0 && windings[1] != 0 {
                start = start.or(Some(edge.x));
            } else if let Some(start) = start.take().filter(|&start| start < edge.x) {
                visit(y, start, edge.x);
            }
        }
    }
}

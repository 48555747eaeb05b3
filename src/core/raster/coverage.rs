//! Anti-aliasing by exact area: each edge adds the signed area to its right, and a running sum along each row
//! gives the coverage.

use glam::DVec2;

use super::{
    Painter, Region,
    color::{saturate, to_byte},
    painter::Scratch,
    path::Edge,
    simd::MASK_PADDING,
};
use crate::core::collide::Aabb;

/// Sizes the mask for a region and returns the part without the padding.
pub fn mask_for(mask: &mut Vec<u8>, region: Region) -> &mut [u8] {
    let length = region.width() * region.height();
    if mask.len() < length + MASK_PADDING {
        mask.resize(length + MASK_PADDING, 0);
    }
    &mut mask[..length]
}

impl Painter<'_> {
    pub(super) fn fill_smooth_path(&mut self, pixel: u32) {
        let Scratch { path, mask, areas, .. } = &mut *self.scratch;
        let region = self.pen.clip.touched_by(&path.bounds());
        if region.is_empty() {
            return;
        }
        // Rows have two cells to spare, for the edges on the right.
        let stride = region.width() + 2;
        let mask = mask_for(mask, Region { right: region.right + 2, ..region });
        for layer in 0..=path.layer {
            areas.clear();
            areas.resize(stride * region.height().next_multiple_of(4), 0.0);
            let edges = path.edges.iter().filter(|edge| edge.layer == layer);
            for edge in edges {
                accumulate(areas, region, edge);
            }
            sum_rows(areas, stride);
            self.pen.level.widen(
                #[inline(always)]
                || {
                    let opened = if layer == 0 { 255 } else { 0 };
                    for (sum, share) in areas.iter().zip(mask.iter_mut()) {
                        *share = to_byte(saturate(sum.abs())).min(*share | opened);
                    }
                },
            );
        }
        self.fill_mask(region, stride, pixel);
    }

    /// An upright rect less a hole, which may be empty.
    pub(super) fn fill_smooth_rect(&mut self, outer: &Aabb, hole: &Aabb, pixel: u32) {
        let region = self.pen.clip.touched_by(outer);
        if region.is_empty() {
            return;
        }
        let shares = |axis: usize, at: usize| {
            let at = f64::from(at as i32);
            [outer, hole].map(|area| saturate((area.max[axis].min(at + 1.0) - area.min[axis].max(at)) as f32))
        };
        let Scratch { mask, areas, .. } = &mut *self.scratch;
        areas.clear();
        areas.extend((region.left..region.right).flat_map(|x| shares(0, x)));
        for (y, row) in (region.top..).zip(mask_for(mask, region).chunks_exact_mut(region.width())) {
            let [of_outer, of_hole] = shares(1, y);
            for (share, across) in row.iter_mut().zip(areas.chunks_exact(2)) {
                *share = to_byte(saturate(across[0] * of_outer - across[1] * of_hole));
            }
        }
        self.fill_mask(region, region.width(), pixel);
    }
}

/// Four rows at once, since each sum has to wait for the one before it.
fn sum_rows(areas: &mut [f32], stride: usize) {
    for rows in areas.chunks_exact_mut(4 * stride) {
        let (upper, lower) = rows.split_at_mut(2 * stride);
        let (a, b) = upper.split_at_mut(stride);
        let (c, d) = lower.split_at_mut(stride);
        let mut sums = [0.0; 4];
        for ((a, b), (c, d)) in a.iter_mut().zip(b).zip(c.iter_mut().zip(d)) {
            sums = [sums[0] + *a, sums[1] + *b, sums[2] + *c, sums[3] + *d];
            [*a, *b, *c, *d] = sums;
        }
    }
}

fn accumulate(areas: &mut [f32], region: Region, edge: &Edge) {
    let corner = DVec2::new(region.left as f64, region.top as f64);
    let stride = region.width() + 2;
    let top = (edge.top.y - corner.y).max(0.0);
    let bottom = (edge.bottom.y - corner.y).min(region.height() as f64);
    let (origin, slope) = edge.line();
    let width = region.width() as f64;
    let x_at = |y: f64| origin.x - corner.x + (y + corner.y - origin.y) * slope;
    let mut y = top;
    let mut x = x_at(top);
    if slope.abs() <= 1.0 && [x, x + (bottom - top) * slope].iter().all(|end| (0.0..width).contains(end)) {
        return accumulate_steep(areas, stride, [top, bottom], x, slope, edge.winding as f32);
    }
    while y < bottom {
        let row = y as i32;
        let next_y = f64::from(row + 1).min(bottom);
        let next_x = x_at(next_y);
        let cells = &mut areas[row as usize * stride..][..stride];
        add_piece(cells, x.min(next_x), x.max(next_x), width, (next_y - y) * f64::from(edge.winding));
        y = next_y;
        x = next_x;
    }
}

/// An edge that stays in the region and meets at most two cells in a row, which needs no branches.
fn accumulate_steep(areas: &mut [f32], stride: usize, [top, bottom]: [f64; 2], start: f64, slope: f64, winding: f32) {
    let mut y = top;
    let half_rise = (0.5 / slope.abs().max(1e-9)) as f32 * winding;
    while y < bottom {
        let row = y as i32;
        let next_y = if f64::from(row + 1) < bottom { f64::from(row + 1) } else { bottom };
        let middle = start + ((y + next_y) * 0.5 - top) * slope;
        let height = next_y - y;
        let half_run = height * slope.abs() * 0.5;
        let cell = (middle - half_run) as i32;
        let beyond = (middle - f64::from(cell)) as f32;
        let height = height as f32 * winding;
        let spill = saturate((middle + half_run - f64::from(cell + 1)) as f32);
        let corner = spill * spill * half_rise;
        let cells = &mut areas[row as usize * stride + cell as usize..][..3];
        cells[0] += height * (1.0 - beyond) + corner;
        cells[1] += height * beyond - 2.0 * corner;
        cells[2] += corner;
        y = next_y;
    }
}

/// Adds the part of an edge within one row, where it runs from `left` to `right` and drops by `height`.
#[inline(always)]
fn add_piece(cells: &mut [f32], left: f64, right: f64, width: f64, height: f64) {
    let mut add = |from: f64, to: f64, height: f64| {
        let cell = from as i32;
        let beyond = (from + to) * 0.5 - f64::from(cell);
        cells[cell as usize] += (height * (1.0 - beyond)) as f32;
        cells[cell as usize + 1] += (height * beyond) as f32;
    };
    let start = left.max(0.0).min(width);
    let end = right.max(0.0).min(width);
    if right <= 0.0 || left >= width || right - left < 1e-9 || left >= 0.0 && right <= f64::from(start as i32 + 1) {
        return add(start, end, height);
    }
    let per_unit = height / (right - left);
    add(0.0, 0.0, (start - left) * per_unit);
    let mut from = start;
    while from < end {
        let to = f64::from(from as i32 + 1).min(end);
        add(from, to, (to - from) * per_unit);
        from = to;
    }
}

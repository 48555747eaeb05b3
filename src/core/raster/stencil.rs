//! The mask: the pixels that drawing is limited to, as runs in each row.

use std::ops::Range;

use super::{Region, simd::Span};

/// What a painter does with the stencil.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum StencilUse {
    #[default]
    None,
    /// It paints only within it.
    Limit,
    /// It paints nothing, and adds to it what it would have painted.
    Trace,
}

/// A row, and the columns at which a run in it starts and ends.
type Run = [u32; 3];

#[derive(Clone, Default)]
pub struct Stencil {
    pub bounds: Region,
    /// Sorted and apart, once `finish` has been called.
    runs: Vec<Run>,
    /// For each row of the bounds, and one more, the index of its first run.
    row_starts: Vec<u32>,
    spare: Vec<Run>,
}

/// Adds a run that sorts after all the others.
#[inline]
fn push_merged(runs: &mut Vec<Run>, run: Run) {
    match runs.last_mut() {
        Some(last) if last[0] == run[0] && run[1] <= last[2] => last[2] = last[2].max(run[2]),
        _ => runs.push(run),
    }
}

impl Stencil {
    pub fn clear(&mut self) {
        self.runs.clear();
    }

    #[inline]
    pub(super) fn trace(&mut self, y: usize, columns: Range<usize>) {
        if !columns.is_empty() {
            self.runs.push([y as u32, columns.start as u32, columns.end as u32]);
        }
    }

    /// Ends the tracing, and grows what was traced by `margin` all round. That was drawn with `border` more pixels on
    /// each side than the target has, so that what lies just outside can grow into it.
    pub fn finish(&mut self, margin: f64, border: usize, target: Region) {
        self.runs.sort_by_key(|&[y, left, _]| u64::from(y) << 32 | u64::from(left));
        self.spare.clear();
        for run in self.runs.drain(..) {
            push_merged(&mut self.spare, run);
        }
        std::mem::swap(&mut self.runs, &mut self.spare);
        self.index();
        if border > 0 {
            self.grow(margin, border, target);
            self.index();
        }
    }

    fn index(&mut self) {
        let least = |part: usize| self.runs.iter().map(|run| run[part] as usize).min().unwrap_or(0);
        let right = self.runs.iter().map(|run| run[2] as usize).max().unwrap_or(0);
        let bottom = self.runs.last().map_or(0, |run| run[0] as usize + 1);
        self.bounds = Region { left: least(1), top: least(0), right, bottom };
        self.row_starts.clear();
        for (index, run) in self.runs.iter().enumerate() {
            self.row_starts.resize(run[0] as usize - self.bounds.top + 1, index as u32);
        }
        self.row_starts.push(self.runs.len() as u32);
    }

    fn grow(&mut self, margin: f64, border: usize, target: Region) {
        let widths: Vec<usize> =
            (0..=border).map(|rows| (margin * margin - (rows * rows) as f64).sqrt() as usize).collect();
        let mut grown = std::mem::take(&mut self.spare);
        let mut row = Vec::<Run>::new();
        grown.clear();
        for y in self.bounds.top.saturating_sub(2 * border)..self.bounds.bottom.min(target.bottom) {
            let first_in =
                |source: usize| self.row_starts[source.clamp(self.bounds.top, self.bounds.bottom) - self.bounds.top];
            row.clear();
            for &[source, left, right] in &self.runs[first_in(y) as usize..first_in(y + 2 * border + 1) as usize] {
                let width = widths[(source as usize).abs_diff(y + border)];
                let left = (left as usize).saturating_sub(width + border) as u32;
                let right = (right as usize + width).saturating_sub(border).min(target.right) as u32;
                match row.iter_mut().rev().take(4).find(|run| left <= run[2] && run[1] <= right) {
                    Some(run) => *run = [run[0], run[1].min(left), run[2].max(right)],
                    None => row.push([y as u32, left, right]),
                }
            }
            row.sort_unstable();
            for &run in row.iter().filter(|run| run[1] < run[2]) {
                push_merged(&mut grown, run);
            }
        }
        self.spare = std::mem::replace(&mut self.runs, grown);
    }

    /// Visits each part of a row of a region that is within the stencil.
    #[inline]
    pub(super) fn for_parts(&self, region: Region, mut visit: impl FnMut(Region)) {
        let top = region.top.max(self.bounds.top);
        let bottom = region.bottom.min(self.bounds.bottom);
        if top >= bottom {
            return;
        }
        let [first, last] = [top, bottom].map(|y| self.row_starts[y - self.bounds.top] as usize);
        for [y, left, right] in self.runs[first..last].iter().map(|run| run.map(|part| part as usize)) {
            let part = Region { left: left.max(region.left), top: y, right: right.min(region.right), bottom: y + 1 };
            if !part.is_empty() {
                visit(part);
            }
        }
    }
}

/// A span as a region, in a bitmap of that width.
pub(super) fn region_of([offset, length]: Span, width: usize) -> Region {
    let left = offset as usize % width;
    let top = offset as usize / width;
    Region { left, top, right: left + length as usize, bottom: top + 1 }
}

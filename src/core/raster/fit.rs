//! Fits a game's picture into a window or a page.

use super::Bitmap;
use crate::core::util::threads::Threads;

/// `Auto` takes a whole scale if that gives at least this share of the width that filling would.
const MIN_WHOLE_SHARE: f64 = 0.85;

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub enum Fit {
    #[default]
    Auto,
    Whole,
    Fill,
}

impl Fit {
    /// How many times as large a picture is shown in that much room. One that does not fit is always shrunk.
    pub fn scale(self, picture: [usize; 2], room: [usize; 2]) -> f64 {
        let [across, down] = [0, 1].map(|axis| room[axis].max(1) as f64 / picture[axis] as f64);
        let filling = across.min(down);
        let whole = filling.floor();
        match self {
            Fit::Whole if whole >= 1.0 => whole,
            Fit::Auto if whole >= MIN_WHOLE_SHARE * filling => whole,
            _ => filling,
        }
    }
}

/// For each pixel of an enlarged side, the source pixel that it starts in, and the share of 256 that the next one has.
fn coverage(side: usize, factor: f64) -> impl Iterator<Item = (usize, u32)> {
    (0..(side as f64 * factor).round() as usize).map(move |at| {
        let source = ((at as f64 / factor) as usize).min(side - 1);
        let overhang = (at + 1) as f64 - (source + 1) as f64 * factor;
        (source, if source + 1 < side { (overhang.max(0.0) * 256.0) as u32 } else { 0 })
    })
}

/// Mixes two channels at a time.
fn mix(first: u32, second: u32, share: u32) -> u32 {
    const EVERY_OTHER: u32 = 0x00ff_00ff;
    let mixed = |shift: u32| (first >> shift & EVERY_OTHER) * (256 - share) + (second >> shift & EVERY_OTHER) * share;
    mixed(0) >> 8 & EVERY_OTHER | mixed(8) & !EVERY_OTHER
}

impl Bitmap {
    /// Enlarges by a factor above 1 that is not whole. It is a box filter, so each source pixel stays sharp and gets
    /// the same area, and only the pixels on its border are mixed.
    pub fn paste_filtered(&mut self, source: &Bitmap, factor: f64, left: usize, top: usize, threads: Threads) {
        let columns: Vec<_> = coverage(source.width, factor).take(self.width - left).collect();
        let widen = |y: usize, out: &mut Vec<u32>| {
            let row = &source.pixels[y.min(source.height - 1) * source.width..][..source.width];
            out.clear();
            out.extend(
                columns.iter().map(|&(x, share)| if share == 0 { row[x] } else { mix(row[x], row[x + 1], share) }),
            );
        };
        let stride = self.width.max(1);
        let rows = &mut self.pixels[top * self.width..];
        threads.for_cost(rows.len()).for_rows(rows, stride, |first_row, part| {
            let mut upper = Vec::new();
            let mut lower = Vec::new();
            let mut upper_row = None;
            for (row, (y, share)) in part.chunks_exact_mut(stride).zip(coverage(source.height, factor).skip(first_row))
            {
                if upper_row.is_none() {
                    widen(y, &mut lower);
                }
                if upper_row.replace(y) != Some(y) {
                    std::mem::swap(&mut upper, &mut lower);
                    widen(y + 1, &mut lower);
                }
                let out = &mut row[left..left + columns.len()];
                if share == 0 {
                    out.copy_from_slice(&upper);
                    continue;
                }
                for (pixel, (&above, &below)) in out.iter_mut().zip(upper.iter().zip(&lower)) {
                    *pixel = mix(above, below, share);
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_is_whole_unless_that_wastes_much_of_the_room() {
        let scales = |room| [Fit::Auto, Fit::Whole, Fit::Fill].map(|fit| fit.scale([100, 50], [room, 1000]));
        assert_eq!([scales(230), scales(250), scales(50)], [[2.0, 2.0, 2.3], [2.5, 2.0, 2.5], [0.5; 3]]);
    }

    #[test]
    fn only_the_borders_of_enlarged_pixels_are_mixed() {
        let mut frame = Bitmap::new(5, 5, 1);
        frame.paste_filtered(&Bitmap { width: 2, height: 2, pixels: vec![0, 200, 100, 200] }, 2.5, 0, 0, Threads::ONE);
        assert_eq!(frame.pixels[..5], [0, 0, 100, 200, 200]);
        assert_eq!(frame.pixels[10..15], [50, 50, 125, 200, 200]);
        assert_eq!(frame.pixels[20..], [100, 100, 150, 200, 200]);
    }
}

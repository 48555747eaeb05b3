//! Where things are in the window, for drawing them and for telling what the pointer is over.

use glam::DVec2;

use crate::core::{
    collide::Aabb,
    raster::{Bitmap, Fit, Font},
};

/// Of the built-in font.
const LETTER_WIDTH: f64 = 6.0;
/// The tools are enlarged only as far as leaves them this much room, in their own pixels.
const MIN_TOOL_AREA: DVec2 = DVec2::new(560.0, 320.0);
const MAX_TOOL_SCALE: f64 = 3.0;

/// The game's picture in the window: scaled and centred.
#[derive(Clone, Copy, PartialEq)]
pub struct Letterbox {
    pub(super) window: [usize; 2],
    pub(super) corner: [usize; 2],
    pub(super) factor: f64,
}

impl Default for Letterbox {
    fn default() -> Letterbox {
        Letterbox { window: [0; 2], corner: [0; 2], factor: 1.0 }
    }
}

impl Letterbox {
    pub fn new(picture: &Bitmap, fit: Fit, width: usize, height: usize) -> Letterbox {
        let factor = fit.scale([picture.width, picture.height], [width, height]);
        let margin = |room: usize, side: usize| room.saturating_sub((side as f64 * factor).round() as usize) / 2;
        let corner = [margin(width, picture.width), margin(height, picture.height)];
        Letterbox { window: [width, height], corner, factor }
    }

    pub fn to_game(self, x: f64, y: f64) -> [f64; 2] {
        [(x, self.corner[0]), (y, self.corner[1])].map(|(at, edge)| ((at - edge as f64) / self.factor).floor())
    }

    pub fn to_window(self, point: DVec2) -> DVec2 {
        point * self.factor + DVec2::from_array(self.corner.map(|edge| edge as f64))
    }

    pub(super) fn size(&self) -> DVec2 {
        DVec2::from_array(self.window.map(|side| side as f64))
    }

    /// How many times the tools are enlarged. It follows the window's size, and not the game's.
    pub(super) fn scale(&self) -> f64 {
        (self.size() / MIN_TOOL_AREA).min_element().floor().clamp(1.0, MAX_TOOL_SCALE)
    }

    /// The space around a panel's text.
    pub(super) fn padding(&self) -> f64 {
        4.0 * self.scale()
    }

    pub(super) fn line_height(&self) -> f64 {
        (Font::default().line_height() + 2.0) * self.scale()
    }

    /// How many rows of the list of numbers fit between the status and the notice.
    pub(super) fn row_count(&self) -> usize {
        ((self.size().y / self.line_height()) as usize).saturating_sub(5)
    }

    /// A row of the list of numbers, which is that many characters wide.
    pub(super) fn row(&self, index: usize, width: usize) -> Aabb {
        let width = width as f64 * LETTER_WIDTH * self.scale() + 2.0 * self.padding();
        Aabb::new(self.size().x - width, (index + 2) as f64 * self.line_height(), width, self.line_height())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_that_does_not_fit_is_shrunk() {
        let picture = Bitmap { width: 4, height: 2, pixels: (1..=8).collect() };
        let letterbox = Letterbox::new(&picture, Fit::Auto, 2, 3);
        assert_eq!(letterbox.to_game(1.5, 1.5), [3.0, 1.0]);
        let mut frame = Bitmap::new(2, 3, 0);
        frame.paste_shrunk(&picture, letterbox.factor, letterbox.corner[0], letterbox.corner[1]);
        assert_eq!(frame.pixels, [0, 0, 6, 8, 0, 0]);
    }
}

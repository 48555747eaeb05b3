//! Where things are in the window, for drawing them and for telling what the pointer is over.

use glam::DVec2;

use crate::{
    collide::Aabb,
    raster::{Bitmap, Font},
};

/// Of the built-in font.
const LETTER_WIDTH: f64 = 6.0;

/// The game's picture in the window: enlarged by a whole number, and centred.
#[derive(Clone, Copy, PartialEq)]
pub struct Letterbox {
    pub(super) window: [usize; 2],
    pub(super) corner: [usize; 2],
    pub(super) factor: usize,
}

impl Default for Letterbox {
    fn default() -> Letterbox {
        Letterbox { window: [0; 2], corner: [0; 2], factor: 1 }
    }
}

impl Letterbox {
    pub fn new(picture: &Bitmap, width: usize, height: usize) -> Letterbox {
        let factor = (width / picture.width).min(height / picture.height).max(1);
        let corner =
            [width.saturating_sub(picture.width * factor) / 2, height.saturating_sub(picture.height * factor) / 2];
        Letterbox { window: [width, height], corner, factor }
    }

    pub fn to_game(self, x: f64, y: f64) -> [f64; 2] {
        [(x, self.corner[0]), (y, self.corner[1])].map(|(at, edge)| ((at - edge as f64) / self.factor as f64).floor())
    }

    pub fn to_window(self, point: DVec2) -> DVec2 {
        point * self.factor as f64 + DVec2::from_array(self.corner.map(|edge| edge as f64))
    }

    pub(super) fn size(&self) -> DVec2 {
        DVec2::from_array(self.window.map(|side| side as f64))
    }

    /// How many times the tools are enlarged. It follows the window's size, and not the game's.
    pub(super) fn scale(&self) -> f64 {
        (self.size() / DVec2::new(560.0, 320.0)).min_element().floor().clamp(1.0, 3.0)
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

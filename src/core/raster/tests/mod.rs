//! Seeded property tests.

mod coverage;
mod files;
mod levels;
mod threads;

use super::{Bitmap, Graphics, Level, Painter};
use crate::core::util::threads::Threads;

fn painted(size: usize, smooth: bool, draw: impl FnOnce(&mut Painter)) -> Bitmap {
    let mut graphics = Graphics::new(size, size, Level::choose(None), Threads::ONE);
    graphics.pen.smooth = smooth;
    graphics.translate_to_middle();
    graphics.paint(draw);
    graphics.screen().clone()
}

impl Graphics {
    fn translate_to_middle(&mut self) {
        self.pen.transform.translation = self.target().size() / 2.0;
    }
}

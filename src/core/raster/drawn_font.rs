//! Fonts whose glyphs are drawn in pictures: a grid, or the pages of a BMFont file.

use std::{collections::HashMap, rc::Rc};

use glam::DVec2;

use super::{Image, glyph::Glyph};
use crate::core::util::decode::DecodeError;

#[derive(Default)]
pub struct DrawnFont {
    pub(super) glyphs: HashMap<char, Rc<Glyph>>,
    pub(super) kernings: HashMap<[char; 2], f64>,
    pub(super) line_height: f64,
}

impl DrawnFont {
    /// The characters name the cells, row by row.
    pub fn of_grid(image: &Image, [width, height]: [usize; 2], characters: &str) -> Result<DrawnFont, DecodeError> {
        let sheet = image.detached();
        let columns = image.region.width() / width;
        let count = characters.chars().count();
        let room = columns * (image.region.height() / height);
        if count > room {
            return Err(
                format!("there are {count} characters, but the image has {room} cells of {width} by {height}").into()
            );
        }
        let mut font = DrawnFont { line_height: height as f64, ..DrawnFont::default() };
        for (cell, character) in characters.chars().enumerate() {
            let image = sheet.sub(cell % columns * width, cell / columns * height, width, height);
            font.glyphs.entry(character).or_insert(Glyph { image, offset: DVec2::ZERO, advance: width as f64 }.into());
        }
        font.glyphs.entry(' ').or_insert(Glyph { image: None, offset: DVec2::ZERO, advance: width as f64 }.into());
        Ok(font)
    }
}

//! A glyph: the picture of one character, and the key that a font finds it by.

use glam::DVec2;

use super::Image;

pub struct Glyph {
    pub image: Option<Image>,
    /// From the pen, at the top of the line.
    pub offset: DVec2,
    pub advance: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum GlyphKey {
    /// Of the built-in font, or a drawn one.
    Character(char),
    /// A glyph's number in a TTF or OTF file.
    Outline(u16),
    /// For a character that such a file lacks.
    Missing { is_blank: bool },
}

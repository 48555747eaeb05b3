//! The built-in font: the public-domain 6 by 9 X11 face in several alphabets, and some symbols of our own.

use embedded_graphics::{
    image::GetPixel,
    mono_font::{MonoFont, iso_8859_1, iso_8859_2, iso_8859_5, iso_8859_7, iso_8859_9, iso_8859_13, iso_8859_15},
    pixelcolor::BinaryColor,
    prelude::{OriginDimensions, Point},
};

pub const WIDTH: usize = 6;
pub const HEIGHT: usize = 9;

/// A glyph's rows from the top, each with its leftmost pixel in the highest of six bits.
pub type Rows = [u8; HEIGHT];

/// Latin-1 comes first.
const ALPHABETS: [&MonoFont; 7] = [
    &iso_8859_1::FONT_6X9,
    &iso_8859_15::FONT_6X9,
    &iso_8859_2::FONT_6X9,
    &iso_8859_9::FONT_6X9,
    &iso_8859_13::FONT_6X9,
    &iso_8859_5::FONT_6X9,
    &iso_8859_7::FONT_6X9,
];

/// The characters that the alphabets lack. Those in one text share a glyph.
const SYMBOLS: [(&str, Rows); 14] = [
    ("\u{2010}\u{2011}\u{2012}–−", [0, 0, 0, 0, 0b111110, 0, 0, 0, 0]),
    ("—", [0, 0, 0, 0, 0b111111, 0, 0, 0, 0]),
    ("…", [0, 0, 0, 0, 0, 0, 0b101010, 0, 0]),
    ("•", [0, 0, 0, 0b011100, 0b011100, 0b011100, 0, 0, 0]),
    ("♥❤", [0, 0, 0b010100, 0b111110, 0b111110, 0b011100, 0b001000, 0, 0]),
    ("←", [0, 0, 0b001000, 0b010000, 0b111110, 0b010000, 0b001000, 0, 0]),
    ("→", [0, 0, 0b001000, 0b000100, 0b111110, 0b000100, 0b001000, 0, 0]),
    ("↑", [0, 0b001000, 0b011100, 0b101010, 0b001000, 0b001000, 0b001000, 0, 0]),
    ("↓", [0, 0b001000, 0b001000, 0b001000, 0b101010, 0b011100, 0b001000, 0, 0]),
    ("‚", [0, 0, 0, 0, 0, 0b001100, 0b000100, 0b001000, 0]),
    ("‹", [0, 0, 0, 0b000100, 0b001000, 0b000100, 0, 0, 0]),
    ("›", [0, 0, 0, 0b001000, 0b000100, 0b001000, 0, 0, 0]),
    ("′", [0, 0b000100, 0b001000, 0, 0, 0, 0, 0, 0]),
    ("″", [0, 0b001010, 0b010100, 0, 0, 0, 0, 0, 0]),
];

fn from_alphabet(font: &MonoFont, character: char) -> Option<Rows> {
    let index = font.glyph_mapping.index(character);
    if character != '?' && index == font.glyph_mapping.index('?') {
        return None;
    }
    let per_row = font.image.size().width as usize / WIDTH;
    let is_set = |x: usize, y: usize| {
        let point = Point::new((index % per_row * WIDTH + x) as i32, (index / per_row * HEIGHT + y) as i32);
        font.image.pixel(point) == Some(BinaryColor::On)
    };
    Some(std::array::from_fn(|y| (0..WIDTH).fold(0, |row, x| row << 1 | u8::from(is_set(x, y)))))
}

pub fn rows(character: char) -> Option<Rows> {
    let symbol = || SYMBOLS.iter().find(|(characters, _)| characters.contains(character)).map(|(_, rows)| *rows);
    let letter = ALPHABETS.iter().find_map(|font| from_alphabet(font, character));
    letter.or_else(symbol).filter(|_| !character.is_control())
}

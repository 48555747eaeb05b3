//! Glyphs as images: from the built-in pixel font, a TTF or OTF file, or pictures.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use ab_glyph::{Font as _, GlyphId, PxScale, ScaleFont};
use glam::DVec2;

use super::{
    Color, DrawnFont, Image, Texture,
    glyph::{Glyph, GlyphKey},
    pixel_font,
    shaping::{PlacedGlyph, Shaper, TAB_SPACES, directional_runs, font_runs, is_invisible, may_need_reordering},
    typeface::Typeface,
};
use crate::core::util::decode::DecodeError;

/// The cache is emptied when its glyphs hold this many pixels.
const CACHED_PIXELS: usize = 1 << 22;
/// The shaped lines are forgotten when they take this much.
const CACHED_LINE_BYTES: usize = 1 << 22;
/// A glyph is kept enlarged only up to this many pixels. A larger one is stretched about as fast as it is copied.
const ENLARGED_PIXELS: f64 = 4096.0;

struct Outlines {
    typeface: Typeface,
    scale: PxScale,
    shaper: RefCell<Shaper>,
}

/// The default is the built-in font.
#[derive(Default)]
pub struct Font {
    outlines: Option<Outlines>,
    drawn: Option<DrawnFont>,
    /// If there are any, each character comes from the first of these that has it.
    chain: Vec<Rc<Font>>,
    cache: RefCell<Cache>,
    shaped: RefCell<ShapedLines>,
}

#[derive(Default)]
struct Cache {
    glyphs: HashMap<GlyphKey, Rc<Glyph>>,
    /// By the glyph, and how many times larger it is.
    enlarged: HashMap<(GlyphKey, u8), Image>,
    pixels: usize,
}

#[derive(Default)]
struct ShapedLines {
    /// In paragraphs from left to right, and from right to left.
    by_text: [HashMap<Box<str>, Rc<[PlacedGlyph]>>; 2],
    bytes: usize,
}

fn white_image(width: usize, height: usize, coverage: impl Fn(usize, usize) -> f32) -> Option<Image> {
    let colors = (0..width * height).map(|at| Color::WHITE.with_alpha(coverage(at % width, at / width).into()));
    Some(Texture::from_colors(width, height, colors).into())
}

/// What stands for a character that the font lacks.
fn missing_glyph(advance: usize, height: usize) -> Glyph {
    let width = advance.max(4) - 1;
    let height = height.max(3);
    let image = white_image(width, height, |x, y| f32::from(x % (width - 1) == 0 || y % (height - 1) == 0));
    Glyph { image, offset: DVec2::new(0.0, (height / 6) as f64), advance: width as f64 + 1.0 }
}

fn pixel_glyph(character: char) -> Glyph {
    let character = if character.is_whitespace() { ' ' } else { character };
    let Some(rows) = pixel_font::rows(character) else { return missing_glyph(pixel_font::WIDTH, 6) };
    let coverage = |x: usize, y: usize| f32::from(rows[y] >> (pixel_font::WIDTH - 1 - x) & 1);
    let image = white_image(pixel_font::WIDTH, pixel_font::HEIGHT, coverage).filter(|_| !character.is_whitespace());
    Glyph { image, offset: DVec2::ZERO, advance: pixel_font::WIDTH as f64 }
}

/// Text that runs from right to left has its brackets turned round.
fn mirrored(character: char) -> char {
    let pairs = [['(', ')'], ['[', ']'], ['{', '}'], ['<', '>'], ['«', '»']];
    let pair = pairs.into_iter().find(|pair| pair.contains(&character));
    pair.map_or(character, |[left, right]| if character == left { right } else { left })
}

impl Outlines {
    fn missing_glyph(&self, is_blank: bool) -> Glyph {
        let missing = missing_glyph((self.scale.x * 0.5) as usize, (self.scale.y * 0.7) as usize);
        Glyph { image: missing.image.filter(|_| !is_blank), ..missing }
    }
}

fn outline_glyph(typeface: &Typeface, scale: PxScale, id: GlyphId) -> Glyph {
    let font = typeface.outlines.as_scaled(scale);
    let mut glyph = Glyph { image: None, offset: DVec2::ZERO, advance: font.h_advance(id).into() };
    let outlined = font.outline_glyph(id.with_scale_and_position(scale, (0.0, font.ascent().round())));
    // A damaged font can claim a glyph of any size.
    let is_sane = |bounds: ab_glyph::Rect| bounds.width().max(bounds.height()) <= 8.0 * scale.y + 8.0;
    if let Some(outlined) = outlined.filter(|outlined| is_sane(outlined.px_bounds())) {
        let bounds = outlined.px_bounds();
        let width = bounds.width() as usize;
        let height = bounds.height() as usize;
        let mut coverage = vec![0.0; width * height];
        outlined.draw(|x, y, share| coverage[y as usize * width + x as usize] = share);
        glyph.image = white_image(width, height, |x, y| coverage[y * width + x]);
        glyph.offset = DVec2::new(bounds.min.x.into(), bounds.min.y.into());
    }
    glyph
}

fn drawn_glyph(font: &DrawnFont, character: char) -> Rc<Glyph> {
    let space = || font.glyphs.get(&' ').filter(|_| character.is_whitespace());
    font.glyphs.get(&character).or_else(space).cloned().unwrap_or_else(|| {
        let height = font.line_height.min(256.0) as usize;
        let missing = missing_glyph(height / 2, height * 7 / 10);
        Glyph { image: missing.image.filter(|_| !character.is_whitespace()), ..missing }.into()
    })
}

impl From<DrawnFont> for Font {
    fn from(drawn: DrawnFont) -> Font {
        Font { drawn: Some(drawn), ..Font::default() }
    }
}

impl Font {
    /// `size` is the em square in pixels, as in CSS.
    pub fn decode(bytes: Vec<u8>, size: f64) -> Result<Font, DecodeError> {
        let typeface = Typeface::decode(bytes.clone())?;
        let shaper = Shaper::new(bytes).ok_or("the font is damaged")?.into();
        let font = &typeface.outlines;
        let ems = font.units_per_em().map_or(1.0, |em| font.height_unscaled() / em);
        if !(0.1..=10.0).contains(&ems) {
            return Err("the font is damaged".into());
        }
        let scale = PxScale::from(size as f32 * ems);
        Ok(Font { outlines: Some(Outlines { typeface, scale, shaper }), ..Font::default() })
    }

    /// The first font, with the others for the characters that it lacks.
    pub fn with_fallbacks(fonts: &[Rc<Font>]) -> Font {
        let parts_of = |font: &Rc<Font>| if font.chain.is_empty() { vec![font.clone()] } else { font.chain.clone() };
        Font { chain: fonts.iter().flat_map(parts_of).take(u8::MAX.into()).collect(), ..Font::default() }
    }

    /// The font that a glyph's key is for.
    #[inline]
    pub fn source_of(&self, glyph: &PlacedGlyph) -> &Font {
        self.chain.get(usize::from(glyph.font)).map_or(self, |font| font)
    }

    fn has_character(&self, character: char) -> bool {
        match (&self.outlines, &self.drawn) {
            (Some(outlines), _) => outlines.typeface.glyph_of(character).is_some(),
            (_, Some(drawn)) => drawn.glyphs.contains_key(&character),
            _ => pixel_font::rows(character).is_some(),
        }
    }

    /// From the top of a line. A font of pictures does not say, and is taken to have the usual proportions.
    fn baseline(&self) -> f64 {
        let ascent = |it: &Outlines| f64::from(it.typeface.outlines.as_scaled(it.scale).ascent());
        self.outlines.as_ref().map_or(0.8 * self.line_height(), ascent).round()
    }

    /// Shapes each piece of a line in the font of the chain that has it, on the first font's baseline.
    fn shape_with_fallbacks(&self, line: &str, is_paragraph_rtl: bool) -> Rc<[PlacedGlyph]> {
        let has_character = |font: usize, character| self.chain[font].has_character(character);
        let mut glyphs: Vec<PlacedGlyph> = Vec::new();
        for (run, is_rtl) in directional_runs(line, is_paragraph_rtl) {
            let mut pieces = font_runs(line, run, self.chain.len(), has_character);
            if is_rtl {
                pieces.reverse();
            }
            for (range, index) in pieces {
                let font = &self.chain[index];
                let x = glyphs.last().map_or(0.0, |last| last.end);
                let shift = DVec2::new(x, self.chain[0].baseline() - font.baseline());
                glyphs.extend(font.shape(&line[range.clone()], is_rtl).iter().map(|glyph| PlacedGlyph {
                    key: glyph.key,
                    font: index as u8,
                    offset: range.start + glyph.offset,
                    pen_position: glyph.pen_position + shift,
                    end: glyph.end + x,
                }));
            }
        }
        glyphs.into()
    }

    pub fn has_outlines(bytes: &[u8]) -> bool {
        matches!(bytes.get(..4), Some(b"\0\x01\0\0" | b"OTTO" | b"true" | b"ttcf"))
    }

    pub fn line_height(&self) -> f64 {
        if let Some(first) = self.chain.first() {
            return first.line_height();
        }
        let of_outlines = |Outlines { typeface, scale, .. }: &Outlines| {
            f64::from(scale.y + typeface.outlines.as_scaled(*scale).line_gap().max(0.0)).ceil()
        };
        let otherwise = self.drawn.as_ref().map_or(pixel_font::HEIGHT as f64, |drawn| drawn.line_height);
        self.outlines.as_ref().map_or(otherwise, of_outlines)
    }

    /// Visits each glyph of a line from left to right, until `visit` returns false.
    pub fn walk(&self, line: &str, is_paragraph_rtl: bool, mut visit: impl FnMut(&PlacedGlyph) -> bool) {
        if self.outlines.is_some() || !self.chain.is_empty() || is_paragraph_rtl || may_need_reordering(line) {
            self.shaped_line(line, is_paragraph_rtl).iter().all(visit);
        } else {
            self.place_characters(line.char_indices()).all(|glyph| visit(&glyph));
        }
    }

    /// For a font with one glyph for each character.
    fn place_characters(&self, characters: impl Iterator<Item = (usize, char)>) -> impl Iterator<Item = PlacedGlyph> {
        let mut end = 0.0;
        let mut previous = None;
        characters.filter(|&(_, character)| !is_invisible(character)).map(move |(offset, character)| {
            let (shown, widths) = if character == '\t' { (' ', TAB_SPACES) } else { (character, 1.0) };
            let mut x = end;
            let mut advance = pixel_font::WIDTH as f64;
            if let Some(drawn) = &self.drawn {
                x += previous.replace(character).and_then(|it| drawn.kernings.get(&[it, character])).unwrap_or(&0.0);
                advance = drawn_glyph(drawn, shown).advance;
            }
            end = x + advance * widths;
            PlacedGlyph { key: GlyphKey::Character(shown), font: 0, offset, pen_position: DVec2::new(x, 0.0), end }
        })
    }

    fn shape(&self, line: &str, is_paragraph_rtl: bool) -> Rc<[PlacedGlyph]> {
        if !self.chain.is_empty() {
            return self.shape_with_fallbacks(line, is_paragraph_rtl);
        }
        if let Some(Outlines { typeface, scale, shaper }) = &self.outlines {
            let factor = typeface.outlines.as_scaled(*scale).h_scale_factor();
            let missing_advance = self.glyph(GlyphKey::Missing { is_blank: true }).advance;
            return shaper.borrow_mut().shape(typeface, factor, missing_advance, line, is_paragraph_rtl).into();
        }
        let mut characters = Vec::new();
        for (range, is_rtl) in directional_runs(line, is_paragraph_rtl) {
            let run = line[range.clone()].char_indices().map(|(offset, character)| (range.start + offset, character));
            if is_rtl {
                characters.extend(run.rev().map(|(offset, character)| (offset, mirrored(character))));
            } else {
                characters.extend(run);
            }
        }
        self.place_characters(characters.into_iter()).collect()
    }

    fn shaped_line(&self, line: &str, is_paragraph_rtl: bool) -> Rc<[PlacedGlyph]> {
        let shaped = &mut *self.shaped.borrow_mut();
        if let Some(known) = shaped.by_text[usize::from(is_paragraph_rtl)].get(line) {
            return known.clone();
        }
        if shaped.bytes > CACHED_LINE_BYTES {
            *shaped = ShapedLines::default();
        }
        let glyphs = self.shape(line, is_paragraph_rtl);
        shaped.bytes += 100 + line.len() + size_of_val(&*glyphs);
        shaped.by_text[usize::from(is_paragraph_rtl)].insert(line.into(), glyphs.clone());
        glyphs
    }

    pub fn glyph(&self, key: GlyphKey) -> Rc<Glyph> {
        if let (Some(drawn), GlyphKey::Character(character)) = (&self.drawn, key) {
            return drawn_glyph(drawn, character);
        }
        let cache = &mut *self.cache.borrow_mut();
        if cache.pixels > CACHED_PIXELS {
            *cache = Cache::default();
        }
        let Cache { glyphs, pixels, .. } = cache;
        let make = || {
            let glyph = match (key, &self.outlines) {
                (GlyphKey::Character(character), _) => pixel_glyph(character),
                (GlyphKey::Outline(id), Some(it)) => outline_glyph(&it.typeface, it.scale, GlyphId(id)),
                (GlyphKey::Missing { is_blank }, Some(outlines)) => outlines.missing_glyph(is_blank),
                (_, None) => pixel_glyph(char::REPLACEMENT_CHARACTER),
            };
            *pixels += 64 + glyph.image.as_ref().map_or(0, |image| image.region.width() * image.region.height());
            Rc::new(glyph)
        };
        glyphs.entry(key).or_insert_with(make).clone()
    }

    /// A glyph's image with each pixel repeated, which is faster to draw than to stretch the image each time.
    /// There is none for a scale that is not whole, nor in a drawn font, whose pictures may change.
    pub fn enlarged(&self, key: GlyphKey, image: &Image, scale: f64) -> Option<Image> {
        let times = scale as u8;
        let area = (image.size() * scale).element_product();
        if times < 2 || f64::from(times) != scale || area > ENLARGED_PIXELS || self.drawn.is_some() {
            return None;
        }
        let Cache { enlarged, pixels, .. } = &mut *self.cache.borrow_mut();
        let make = || {
            *pixels += 64 + area as usize;
            image.enlarged(times.into())
        };
        Some(enlarged.entry((key, times)).or_insert_with(make).clone())
    }
}

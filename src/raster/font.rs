//! Glyphs as images: from the built-in pixel font, a TTF or OTF file, or pictures.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use ab_glyph::{Font as _, PxScale, ScaleFont};
use glam::DVec2;

use super::{Color, DrawnFont, Image, Texture, pixel_font, typeface::Typeface};

/// The cache is emptied when its glyphs hold this many pixels.
const CACHED_PIXELS: usize = 1 << 22;
/// A glyph is kept enlarged only up to this many pixels. A larger one is stretched about as fast as it is copied.
const ENLARGED_PIXELS: f64 = 4096.0;

pub struct Glyph {
    pub image: Option<Image>,
    /// From the pen, at the top of the line.
    pub offset: DVec2,
    pub advance: f64,
}

/// The default is the built-in font.
#[derive(Default)]
pub struct Font {
    outlines: Option<(Typeface, PxScale)>,
    drawn: Option<DrawnFont>,
    kerned_pairs: RefCell<HashMap<[char; 2], f64>>,
    cache: RefCell<Cache>,
}

#[derive(Default)]
struct Cache {
    glyphs: HashMap<char, Rc<Glyph>>,
    /// By the character, and how many times larger it is.
    enlarged: HashMap<(char, u8), Image>,
    pixels: usize,
}

fn white_image(width: usize, height: usize, coverage: impl Fn(usize, usize) -> f32) -> Option<Image> {
    let colors = (0..width * height).map(|at| Color::WHITE.with_alpha(coverage(at % width, at / width).into()));
    Some(Texture::from_colors(width, height, colors).into())
}

/// What stands for a character that the font lacks.
fn missing_glyph(advance: usize, height: usize) -> Glyph {
    let (width, height) = (advance.max(4) - 1, height.max(3));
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

fn outline_glyph(typeface: &Typeface, scale: PxScale, character: char) -> Glyph {
    let font = typeface.outlines.as_scaled(scale);
    let space = || typeface.glyph_of(' ').filter(|_| character.is_whitespace());
    let Some(id) = typeface.glyph_of(character).or_else(space).filter(|_| character != char::REPLACEMENT_CHARACTER)
    else {
        let missing = missing_glyph((scale.x * 0.5) as usize, (scale.y * 0.7) as usize);
        return Glyph { image: missing.image.filter(|_| !character.is_whitespace()), ..missing };
    };
    let mut glyph = Glyph { image: None, offset: DVec2::ZERO, advance: font.h_advance(id).into() };
    let outlined = font.outline_glyph(id.with_scale_and_position(scale, (0.0, font.ascent().round())));
    // A damaged font can claim a glyph of any size.
    let is_sane = |bounds: ab_glyph::Rect| bounds.width().max(bounds.height()) <= 8.0 * scale.y + 8.0;
    if let Some(outlined) = outlined.filter(|outlined| is_sane(outlined.px_bounds())) {
        let bounds = outlined.px_bounds();
        let (width, height) = (bounds.width() as usize, bounds.height() as usize);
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
    pub fn decode(bytes: Vec<u8>, size: f64) -> Result<Font, String> {
        let typeface = Typeface::decode(bytes)?;
        let font = &typeface.outlines;
        let ems = font.units_per_em().map_or(1.0, |em| font.height_unscaled() / em);
        if !(0.1..=10.0).contains(&ems) {
            return Err("the font is damaged".into());
        }
        Ok(Font { outlines: Some((typeface, PxScale::from(size as f32 * ems))), ..Font::default() })
    }

    pub fn line_height(&self) -> f64 {
        let of_outlines = |(typeface, scale): &(Typeface, PxScale)| {
            f64::from(scale.y + typeface.outlines.as_scaled(*scale).line_gap().max(0.0)).ceil()
        };
        let otherwise = self.drawn.as_ref().map_or(pixel_font::HEIGHT as f64, |drawn| drawn.line_height);
        self.outlines.as_ref().map_or(otherwise, of_outlines)
    }

    pub fn kerning(&self, first: char, second: char) -> f64 {
        const MAX_PAIRS: usize = 1 << 16;
        let Some((typeface, scale)) = &self.outlines else {
            return self.drawn.as_ref().and_then(|drawn| drawn.kernings.get(&[first, second]).copied()).unwrap_or(0.0);
        };
        let mut pairs = self.kerned_pairs.borrow_mut();
        if pairs.len() > MAX_PAIRS {
            pairs.clear();
        }
        let look_up = || typeface.kerning(first, second) * typeface.outlines.as_scaled(*scale).h_scale_factor();
        *pairs.entry([first, second]).or_insert_with(|| look_up().into())
    }

    pub fn glyph(&self, character: char) -> Rc<Glyph> {
        if let Some(drawn) = &self.drawn {
            return drawn_glyph(drawn, character);
        }
        let cache = &mut *self.cache.borrow_mut();
        if cache.pixels > CACHED_PIXELS {
            *cache = Cache::default();
        }
        let Cache { glyphs, pixels, .. } = cache;
        let make = || {
            let glyph = match &self.outlines {
                Some((font, scale)) => outline_glyph(font, *scale, character),
                None => pixel_glyph(character),
            };
            *pixels += 64 + glyph.image.as_ref().map_or(0, |image| image.region.width() * image.region.height());
            Rc::new(glyph)
        };
        glyphs.entry(character).or_insert_with(make).clone()
    }

    /// A character's image with each pixel repeated, which is faster to draw than to stretch the image each time.
    /// There is none for a scale that is not whole, nor in a drawn font, whose pictures may change.
    pub fn enlarged(&self, character: char, image: &Image, scale: f64) -> Option<Image> {
        let (times, area) = (scale as u8, (image.size() * scale).element_product());
        if times < 2 || f64::from(times) != scale || area > ENLARGED_PIXELS || self.drawn.is_some() {
            return None;
        }
        let Cache { enlarged, pixels, .. } = &mut *self.cache.borrow_mut();
        let make = || {
            *pixels += 64 + area as usize;
            image.enlarged(times.into())
        };
        Some(enlarged.entry((character, times)).or_insert_with(make).clone())
    }
}

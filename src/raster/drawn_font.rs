//! Fonts whose glyphs are drawn in pictures: a grid, or a BMFont text file with its pages.

use std::{collections::HashMap, rc::Rc};

use glam::DVec2;

use super::{Color, Image, font::Glyph};

/// No size or offset in a BMFont file may be larger.
const LARGEST: i32 = 1 << 16;

#[derive(Default)]
pub struct DrawnFont {
    pub(super) glyphs: HashMap<char, Rc<Glyph>>,
    pub(super) kernings: HashMap<[char; 2], f64>,
    pub(super) line_height: f64,
}

/// One line of a BMFont file, after its first word: `id=65 x=0 file="a b.png"`.
struct Fields<'a>(&'a str);

impl<'a> Fields<'a> {
    fn text(&self, name: &str) -> Result<&'a str, String> {
        let mut rest = self.0;
        while let Some((key, after)) = rest.split_once('=') {
            // Some tools write `letter="""`, so a text ends only at a quote before a space.
            let quoted =
                after.strip_prefix('"').map(|it| it.split_once("\" ").unwrap_or((it.trim_end_matches('"'), "")));
            let value;
            (value, rest) = quoted.or(after.split_once([' ', '\t'])).unwrap_or((after, ""));
            if key.trim() == name {
                return Ok(value);
            }
        }
        Err(format!("it has no {name}"))
    }

    fn number(&self, name: &str) -> Result<i32, String> {
        let text = self.text(name)?;
        let largest = if ["id", "first", "second"].contains(&name) { i32::MAX } else { LARGEST };
        let number = text.parse().ok().filter(|number| (-LARGEST..=largest).contains(number));
        number.ok_or_else(|| format!("its {name} is {text:?}, which is no whole number up to {LARGEST}"))
    }

    fn count(&self, name: &str) -> Result<usize, String> {
        self.number(name)?.try_into().map_err(|_| format!("its {name} is negative"))
    }

    /// `None` for an id that is no character, such as the -1 of a stand-in glyph.
    fn character(&self, name: &str) -> Result<Option<char>, String> {
        Ok(char::from_u32(self.number(name)? as u32))
    }
}

/// BMFont's 8-bit pages have no alpha, and hold the glyphs' coverage as grey.
fn with_alpha(page: Image) -> Image {
    let is_grey = |pixel: &u32| *pixel == 0xff00_0000 | ((pixel & 255) * 0x01_0101);
    let is_coverage = page.texture.bitmap.borrow().pixels.iter().all(is_grey);
    if is_coverage { page.mapped(|pixel| Color(pixel << 24 | 0xff_ffff).to_pixel()) } else { page }
}

impl DrawnFont {
    /// The characters name the cells, row by row.
    pub fn of_grid(image: &Image, [width, height]: [usize; 2], characters: &str) -> Result<DrawnFont, String> {
        let (sheet, columns) = (image.detached(), image.region.width() / width);
        let (count, room) = (characters.chars().count(), columns * (image.region.height() / height));
        if count > room {
            return Err(format!("there are {count} characters, but the image has {room} cells of {width} by {height}"));
        }
        let mut font = DrawnFont { line_height: height as f64, ..DrawnFont::default() };
        for (cell, character) in characters.chars().enumerate() {
            let image = sheet.sub(cell % columns * width, cell / columns * height, width, height);
            font.glyphs.entry(character).or_insert(Glyph { image, offset: DVec2::ZERO, advance: width as f64 }.into());
        }
        font.glyphs.entry(' ').or_insert(Glyph { image: None, offset: DVec2::ZERO, advance: width as f64 }.into());
        Ok(font)
    }

    /// `load_page` takes a path from the font's folder.
    pub fn of_bmfont(
        text: &str,
        mut load_page: impl FnMut(&str) -> Result<Image, String>,
    ) -> Result<DrawnFont, String> {
        if text.starts_with("BMF") || text.trim_start().starts_with(['<', '{']) {
            return Err("it is a BMFont file in the binary, XML or JSON format; export it as text".into());
        }
        let (mut font, mut pages) = (DrawnFont::default(), HashMap::new());
        for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            let (tag, fields) = line.trim().split_once([' ', '\t']).unwrap_or_default();
            font.take_line(tag, &Fields(fields), &mut pages, &mut load_page)
                .map_err(|why| format!("line {number}: {why}"))?;
        }
        if font.line_height == 0.0 || font.glyphs.is_empty() {
            return Err("it is not a whole BMFont file: it has no line height, or no characters".into());
        }
        Ok(font)
    }

    fn take_line(
        &mut self,
        tag: &str,
        fields: &Fields,
        pages: &mut HashMap<i32, Image>,
        load_page: &mut dyn FnMut(&str) -> Result<Image, String>,
    ) -> Result<(), String> {
        match tag {
            "common" if fields.number("packed") == Ok(1) => {
                return Err("its glyphs are packed into colour channels; export it without that".into());
            }
            "common" => self.line_height = fields.count("lineHeight")? as f64,
            "page" => _ = pages.insert(fields.number("id")?, with_alpha(load_page(fields.text("file")?)?)),
            "char" => {
                let page = pages.get(&fields.number("page").unwrap_or(0)).ok_or("its page has not been listed")?;
                let part =
                    page.sub(fields.count("x")?, fields.count("y")?, fields.count("width")?, fields.count("height")?);
                let image = Some(part.ok_or("the glyph reaches outside its page")?).filter(|it| !it.region.is_empty());
                let offset = DVec2::new(fields.number("xoffset")?.into(), fields.number("yoffset")?.into());
                let glyph = Rc::new(Glyph { image, offset, advance: fields.number("xadvance")?.into() });
                self.glyphs.extend(fields.character("id")?.map(|character| (character, glyph)));
            }
            "kerning" => {
                let (pair, amount) =
                    (fields.character("first")?.zip(fields.character("second")?), fields.number("amount")?);
                self.kernings.extend(pair.map(|pair| (<[char; 2]>::from(pair), f64::from(amount))));
            }
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{math::rng::Generator, raster::Texture};

    #[test]
    fn a_damaged_bmfont_file_loads_or_is_refused() {
        let text = "info face=\"A b=c\" size=8\r\ncommon lineHeight=9 packed=0\npage id=0 file=\"a b.png\"\n\
            char id=34 x=1 y=0 width=3 height=4 xoffset=-1 yoffset=2 xadvance=5 page=0 letter=\"\"\"\n\
            kerning first=34 second=34 amount=-2\n";
        let load = |text: &str| {
            DrawnFont::of_bmfont(text, |name| {
                (name == "a b.png").then(|| Texture::canvas(4, 4).into()).ok_or("gone".into())
            })
        };
        let font = load(text).unwrap();
        assert_eq!((font.line_height, font.glyphs[&'"'].offset.x, font.kernings[&['"'; 2]]), (9.0, -1.0, -2.0));
        let (mut random, mut loaded) = (Generator::sfc32(1), 0);
        for _ in 0..20_000 {
            let mut damaged = text.to_owned();
            for _ in 0..2 {
                let at = random.int(0.0, damaged.len() as f64 - 1.0) as usize;
                let pieces = ["", "=", "\"", " ", "\n", "-", "0", "99999999999", "2147483647", "char "];
                damaged.replace_range(at..=at, pieces[random.int(0.0, 9.0) as usize]);
            }
            loaded += usize::from(load(&damaged).is_ok());
        }
        assert!((1000..19_000).contains(&loaded), "{loaded}");
    }
}

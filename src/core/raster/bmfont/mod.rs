//! Loads a BMFont file, as text, XML or binary, with its pages.

mod records;

use std::{collections::HashMap, rc::Rc};

use encoding_rs::Encoding;
use glam::DVec2;
use records::Record;

use super::{Color, DrawnFont, Image, animation::LoadImage, glyph::Glyph};
use crate::core::util::decode::DecodeError;

/// Windows' character sets, by BMFont's name and by number.
const CHARSETS: [(&str, &str, &Encoding); 14] = [
    ("ANSI", "0", encoding_rs::WINDOWS_1252),
    ("SHIFTJIS", "128", encoding_rs::SHIFT_JIS),
    ("HANGUL", "129", encoding_rs::EUC_KR),
    ("GB2312", "134", encoding_rs::GBK),
    ("CHINESEBIG5", "136", encoding_rs::BIG5),
    ("GREEK", "161", encoding_rs::WINDOWS_1253),
    ("TURKISH", "162", encoding_rs::WINDOWS_1254),
    ("VIETNAMESE", "163", encoding_rs::WINDOWS_1258),
    ("HEBREW", "177", encoding_rs::WINDOWS_1255),
    ("ARABIC", "178", encoding_rs::WINDOWS_1256),
    ("BALTIC", "186", encoding_rs::WINDOWS_1257),
    ("RUSSIAN", "204", encoding_rs::WINDOWS_1251),
    ("THAI", "222", encoding_rs::WINDOWS_874),
    ("EASTEUROPE", "238", encoding_rs::WINDOWS_1250),
];

#[derive(Default)]
struct Loader {
    font: DrawnFont,
    pages: HashMap<i32, Image>,
    /// Of the ids, if they are not Unicode.
    encoding: Option<&'static Encoding>,
}

/// BMFont's 8-bit pages have no alpha, and hold the glyphs' coverage as grey.
fn with_alpha(page: Image) -> Image {
    let is_grey = |pixel: &u32| *pixel == 0xff00_0000 | ((pixel & 255) * 0x01_0101);
    let is_coverage = page.texture.bitmap.borrow().pixels.iter().all(is_grey);
    if is_coverage { page.mapped(|pixel| Color(pixel << 24 | 0xff_ffff).to_pixel()) } else { page }
}

impl Loader {
    /// `None` for an id that is no character, such as the -1 of a stand-in glyph.
    fn character(&self, record: &Record, name: &str) -> Result<Option<char>, DecodeError> {
        let id = record.number(name)?;
        Ok(match self.encoding.zip(u8::try_from(id).ok()) {
            Some((encoding, byte)) => encoding.decode_without_bom_handling(&[byte]).0.chars().next(),
            None => char::from_u32(id as u32),
        })
    }

    fn add_glyph(&mut self, record: &Record) -> Result<(), DecodeError> {
        let page = self.pages.get(&record.number("page").unwrap_or(0)).ok_or("its page has not been listed")?;
        let part = page.sub(record.count("x")?, record.count("y")?, record.count("width")?, record.count("height")?);
        let image = Some(part.ok_or("the glyph reaches outside its page")?).filter(|it| !it.region.is_empty());
        let offset = DVec2::new(record.number("xoffset")?.into(), record.number("yoffset")?.into());
        let glyph = Rc::new(Glyph { image, offset, advance: record.number("xadvance")?.into() });
        self.font.glyphs.extend(self.character(record, "id")?.map(|character| (character, glyph)));
        Ok(())
    }

    fn add(&mut self, record: &Record, load_page: LoadImage) -> Result<(), DecodeError> {
        match record.tag.as_str() {
            "info" if record.number("unicode") == Ok(0) => {
                let charset = record.text("charset").unwrap_or_default();
                let found = CHARSETS.iter().find(|(name, number, _)| [*name, *number].contains(&charset));
                self.encoding = found.map(|(_, _, encoding)| *encoding);
            }
            "common" if record.number("packed") == Ok(1) => {
                return Err("its glyphs are packed into colour channels; export it without that".into());
            }
            "common" => self.font.line_height = record.count("lineHeight")? as f64,
            "page" => _ = self.pages.insert(record.number("id")?, with_alpha(load_page(record.text("file")?)?)),
            "char" => self.add_glyph(record)?,
            "kerning" => {
                let pair = self.character(record, "first")?.zip(self.character(record, "second")?);
                let amount = f64::from(record.number("amount")?);
                self.font.kernings.extend(pair.map(|pair| (<[char; 2]>::from(pair), amount)));
            }
            _ => {}
        }
        Ok(())
    }
}

/// `text` is the file's bytes as text.
pub fn is_bmfont(text: &str) -> bool {
    text.starts_with("BMF") || text.contains("lineHeight=")
}

pub fn decode(bytes: &[u8], text: &str, load_page: LoadImage) -> Result<DrawnFont, DecodeError> {
    let mut loader = Loader::default();
    let visit = &mut |record: &Record| loader.add(record, load_page);
    match text.trim_start().chars().next() {
        _ if bytes.starts_with(b"BMF") => records::read_binary(bytes, visit)?,
        Some('<') => records::read_xml(text, visit)?,
        Some('{') => return Err("it is JSON; export a BMFont as text, XML or binary".into()),
        _ => records::read_text(text, visit)?,
    }
    if loader.font.line_height == 0.0 || loader.font.glyphs.is_empty() {
        return Err("it is not a whole BMFont file: it has no line height, or no characters".into());
    }
    Ok(loader.font)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::{math::rng::Generator, raster::Texture};

    /// One font in each form. Its only glyph is the Russian character set's 198.
    const FORMS: [&[u8]; 3] = [
        b"info face=\"A b=c\" charset=\"RUSSIAN\" unicode=0\r\ncommon lineHeight=9 packed=0\npage id=0 file=\"a b.png\"\n\
          char id=198 x=1 y=0 width=3 height=4 xoffset=-1 yoffset=2 xadvance=5 page=0 letter=\"\"\"\n\
          kerning first=198 second=198 amount=-2\n",
        b"<font><info charset='RUSSIAN' unicode='0'/><common lineHeight='9'/><pages><page id='0' file='a b.png'/></pages>\
          <char id='198' x='1' y='0' width='3' height='4' xoffset='-1' yoffset='2' xadvance='5' letter='&'/>\
          <kerning first='198' second='198' amount='-2'/></font>",
        b"BMF\x03\x01\x04\0\0\0\x08\0\0\xcc\x02\x0b\0\0\0\x09\0\0\0\0\0\0\0\0\0\0\x03\x08\0\0\0a b.png\0\
          \x04\x14\0\0\0\xc6\0\0\0\x01\0\0\0\x03\0\x04\0\xff\xff\x02\0\x05\0\0\x0f\
          \x05\x0a\0\0\0\xc6\0\0\0\xc6\0\0\0\xfe\xff",
    ];

    fn load(bytes: &[u8]) -> Result<DrawnFont, DecodeError> {
        decode(bytes, &String::from_utf8_lossy(bytes), &mut |name| {
            (name == "a b.png").then(|| Texture::canvas(4, 4).into()).ok_or("gone".into())
        })
    }

    #[test]
    fn each_form_gives_the_same_font() {
        for font in FORMS.map(|bytes| load(bytes).unwrap()) {
            assert_eq!((font.line_height, font.glyphs[&'Ж'].offset.x, font.kernings[&['Ж'; 2]]), (9.0, -1.0, -2.0));
        }
    }

    #[test]
    fn a_damaged_file_loads_or_is_refused() {
        let pieces: [&[u8]; 10] = [b"", b"=", b"\"", b" ", b"\n", b"-", b"\0", b"\xff", b"99999999999", b"2147483647"];
        let mut random = Generator::sfc32(1);
        for whole in FORMS {
            let mut loaded = 0;
            for _ in 0..5000 {
                let mut damaged = whole.to_vec();
                let at = random.int(0.0, damaged.len() as f64 - 1.0) as usize;
                damaged.splice(at..=at, pieces[random.int(0.0, 9.0) as usize].iter().copied());
                loaded += usize::from(load(&damaged).is_ok());
            }
            assert!((100..4900).contains(&loaded), "{loaded}");
        }
    }
}

//! A TTF or OTF file: its outlines, and which glyph a character has.

use ab_glyph::{Font as _, FontVec, GlyphId};
use ttf_parser::{Face, Tag};

use crate::core::util::decode::DecodeError;

pub struct Typeface {
    pub outlines: FontVec,
}

impl Typeface {
    pub fn decode(bytes: Vec<u8>) -> Result<Typeface, DecodeError> {
        let problem = match bytes.get(..4) {
            Some(b"wOFF" | b"wOF2") => "it is a WOFF font, which is not supported; use its TTF or OTF",
            Some(b"\0\x01\0\0" | b"OTTO" | b"true" | b"ttcf") => "the font is damaged",
            _ => "it is not a TTF or OTF font",
        };
        let has_table = |tag: &&[u8; 4]| {
            ttf_parser::RawFace::parse(&bytes, 0).is_ok_and(|face| face.table(Tag::from_bytes(tag)).is_some())
        };
        let has_bitmaps = [b"EBDT", b"CBDT", b"bdat", b"sbix"].iter().any(has_table);
        let lack = if has_bitmaps { "the font has only bitmaps" } else { "the font has no outlines" };
        let undrawable = || format!("{lack}, and Carom draws outlines");
        let outlines =
            FontVec::try_from_vec(bytes).map_err(|_| if has_bitmaps { undrawable() } else { problem.into() })?;
        if !(1..outlines.glyph_count()).any(|id| outlines.outline(GlyphId(id as u16)).is_some()) {
            return Err(undrawable().into());
        }
        let typeface = Typeface { outlines };
        let has_characters =
            typeface.face().and_then(|face| face.tables().cmap).is_some_and(|it| !it.subtables.is_empty());
        if has_characters { Ok(typeface) } else { Err("the font does not say which characters its glyphs are".into()) }
    }

    fn face(&self) -> Option<Face<'_>> {
        Face::parse(self.outlines.as_slice(), 0).ok()
    }

    /// A symbol font keeps its glyphs from U+F000, and an old Mac font agrees with Unicode only on ASCII.
    pub fn glyph_of(&self, character: char) -> Option<GlyphId> {
        let in_older_tables = || {
            let mut subtables = self.face()?.tables().cmap?.subtables.into_iter().filter(|it| !it.is_unicode());
            let code = u32::from(character);
            let as_symbol = (code < 0x100).then_some(0xf000 + code);
            let codes = [as_symbol, (code < 0x80 || code >> 8 == 0xf0).then_some(code)].into_iter().flatten();
            subtables.find_map(|it| codes.clone().find_map(|code| it.glyph_index(code))).map(|glyph| GlyphId(glyph.0))
        };
        let is_real = |glyph: &GlyphId| glyph.0 != 0;
        Some(self.outlines.glyph_id(character)).filter(is_real).or_else(in_older_tables).filter(is_real)
    }

    /// In font units.
    pub fn advance_of(&self, id: u16) -> f32 {
        self.outlines.h_advance_unscaled(GlyphId(id))
    }
}

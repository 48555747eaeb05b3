//! A TTF or OTF file: which glyph a character has, and how two glyphs are kerned.

use ab_glyph::{Font as _, FontVec, GlyphId};
use ttf_parser::{
    Face, Tag,
    gpos::{PairAdjustment, PositioningSubtable, ValueRecord},
};

pub struct Typeface {
    pub outlines: FontVec,
}

/// What a pair of glyphs adds to the distance between them, in font units, if this subtable has the pair.
fn pair_adjustment(subtable: &PairAdjustment, first: ttf_parser::GlyphId, second: ttf_parser::GlyphId) -> Option<f32> {
    let index = subtable.coverage().get(first)?;
    let (left, right): (ValueRecord, ValueRecord) = match subtable {
        PairAdjustment::Format1 { sets, .. } => sets.get(index)?.get(second)?,
        PairAdjustment::Format2 { classes, matrix, .. } => matrix.get((classes.0.get(first), classes.1.get(second)))?,
    };
    Some(f32::from(left.x_advance) + f32::from(right.x_placement))
}

/// The kerning of the GPOS table for the character's script, if the table has any.
fn positioned_kerning(face: &Face, character: char, pair: [GlyphId; 2]) -> Option<f32> {
    let table = face.tables().gpos?;
    let own_script = match character {
        '\u{370}'..='\u{3ff}' => b"grek",
        '\u{400}'..='\u{52f}' => b"cyrl",
        _ => b"latn",
    };
    let script = [own_script, b"DFLT", b"latn"].into_iter().find_map(|tag| table.scripts.find(Tag::from_bytes(tag)))?;
    let features = script.default_language?.feature_indices.into_iter().filter_map(|index| table.features.get(index));
    let kerning_features = features.filter(|feature| feature.tag == Tag::from_bytes(b"kern"));
    let lookups: std::collections::BTreeSet<u16> = kerning_features.flat_map(|it| it.lookup_indices).collect();
    let [first, second] = pair.map(|glyph| ttf_parser::GlyphId(glyph.0));
    let adjustment = |index: &u16| {
        table.lookups.get(*index)?.subtables.into_iter().find_map(|subtable| match subtable {
            PositioningSubtable::Pair(subtable) => pair_adjustment(&subtable, first, second),
            _ => None,
        })
    };
    (!lookups.is_empty()).then(|| lookups.iter().filter_map(adjustment).sum())
}

impl Typeface {
    pub fn decode(bytes: Vec<u8>) -> Result<Typeface, String> {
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
            return Err(undrawable());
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

    /// What a pair adds to the advance, in font units.
    pub fn kerning(&self, first: char, second: char) -> f32 {
        let (Some(left), Some(right)) = (self.glyph_of(first), self.glyph_of(second)) else { return 0.0 };
        let letter = if first.is_alphabetic() { first } else { second };
        let positioned = self.face().and_then(|face| positioned_kerning(&face, letter, [left, right]));
        positioned.unwrap_or_else(|| self.outlines.kern_unscaled(left, right))
    }
}

//! Turns a line of text into glyphs with their places: `unicode-bidi` orders its runs, and `harfrust` shapes each.

use std::{collections::HashMap, ops::Range};

use glam::DVec2;
use harfrust::{
    Buffer, BufferFlags, Direction, Feature, FontFuncs, GlyphId, Script, ShapeOptions, ShapePlan, ShaperFont, Tag,
};
use unicode_bidi::{Level, ParagraphBidiInfo};

use super::{glyph::GlyphKey, typeface::Typeface};

pub const TAB_SPACES: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct PlacedGlyph {
    pub key: GlyphKey,
    /// Which of a font's fallbacks it is from, or 0.
    pub font: u8,
    /// The byte offset of the first character of its cluster.
    pub offset: usize,
    /// From the left end of the line.
    pub pen_position: DVec2,
    /// How wide the line is up to here.
    pub end: f64,
}

/// Whether a character only guides the layout, or picks a variant of its neighbour: Unicode's "default ignorable".
pub fn is_invisible(character: char) -> bool {
    affects_shaping(character)
        || matches!(
            u32::from(character),
            0xad | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f
                | 0x3164 | 0xfeff | 0xffa0 | 0x1d173..=0x1d17a
        )
}

/// The joiners and the variation selectors.
fn affects_shaping(character: char) -> bool {
    matches!(u32::from(character), 0x34f | 0x180b..=0x180f | 0x200c..=0x200d | 0xfe00..=0xfe0f | 0xe0000..=0xe0fff)
}

/// A quick test. Hebrew is the first script in Unicode that runs from right to left.
pub fn may_need_reordering(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|it| matches!(u32::from(it), 0x590..=0x8ff | 0x200f | 0x202b | 0x202e | 0x2067 | 0xfb1d..=0xfefc | 0x10800..=0x10fff | 0x1e800..=0x1efff))
}

/// A paragraph takes its direction from its first letter.
pub fn is_right_to_left(paragraph: &str) -> bool {
    may_need_reordering(paragraph) && unicode_bidi::get_base_direction(paragraph) == unicode_bidi::Direction::Rtl
}

/// The parts of a line from left to right, each with whether it runs from right to left.
pub fn directional_runs(line: &str, is_paragraph_rtl: bool) -> Vec<(Range<usize>, bool)> {
    if line.is_empty() || !is_paragraph_rtl && !may_need_reordering(line) {
        return vec![(0..line.len(), false)];
    }
    let level = if is_paragraph_rtl { Level::rtl() } else { Level::ltr() };
    let (levels, runs) = ParagraphBidiInfo::new(line, Some(level)).visual_runs(0..line.len());
    runs.into_iter().map(|run| (run.clone(), levels[run.start].is_rtl())).collect()
}

/// Splits a range where the script changes. Spaces, digits and punctuation go with the letters before them.
fn script_runs(line: &str, range: Range<usize>) -> Vec<(Range<usize>, Option<Script>)> {
    let mut runs = Vec::new();
    let mut start = range.start;
    let mut current = None;
    for (offset, character) in line[range.clone()].char_indices() {
        let script = harfrust::unicode::script(character.into());
        if [Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(&script) {
            continue;
        }
        if current.is_some_and(|current| current != script) {
            runs.push((start..range.start + offset, current));
            start = range.start + offset;
        }
        current = Some(script);
    }
    runs.push((start..range.end, current));
    runs
}

/// Splits a range by the first of some fonts that has each character. A mark or a joiner stays with its letter.
pub fn font_runs(
    line: &str,
    range: Range<usize>,
    font_count: usize,
    has_character: impl Fn(usize, char) -> bool,
) -> Vec<(Range<usize>, usize)> {
    let mut runs: Vec<(Range<usize>, usize)> = Vec::new();
    for (offset, character) in line[range.clone()].char_indices() {
        let start = range.start + offset;
        let end = start + character.len_utf8();
        let font = (0..font_count).find(|&font| has_character(font, character)).unwrap_or(0);
        let is_mark = harfrust::unicode::script(character.into()) == Script::INHERITED;
        match runs.last_mut() {
            Some((run, current))
                if *current == font || is_invisible(character) || is_mark && has_character(*current, character) =>
            {
                run.end = end;
            }
            _ => runs.push((start..end, font)),
        }
    }
    runs
}

/// Optional ligatures are off. So are contextual alternates, in the scripts that can be read without them.
fn features_for(script: Script) -> Vec<Feature> {
    let is_simple = [Script::LATIN, Script::GREEK, Script::CYRILLIC].contains(&script);
    let tags = [b"liga", b"clig"].into_iter().chain(is_simple.then_some(b"calt"));
    tags.map(|tag| Feature::new(Tag::new(tag), 0, ..)).collect()
}

impl FontFuncs for Typeface {
    fn nominal_glyph(&self, _: &ShaperFont, code: u32) -> Option<GlyphId> {
        let character = char::from_u32(code).filter(|&it| it != char::REPLACEMENT_CHARACTER)?;
        let space = || self.glyph_of(' ').filter(|_| character.is_whitespace());
        self.glyph_of(character).or_else(space).map(|glyph| glyph.0.into())
    }
}

pub struct Shaper {
    font: harfrust::Font,
    plans: HashMap<(Script, bool), ShapePlan>,
    buffer: Buffer,
}

impl Shaper {
    pub fn new(bytes: Vec<u8>) -> Option<Shaper> {
        Some(Shaper { font: harfrust::Font::new(bytes, 0)?, plans: HashMap::new(), buffer: Buffer::new() })
    }

    /// Leaves the glyphs in the buffer, from left to right and in font units.
    fn shape_run(&mut self, typeface: &Typeface, line: &str, range: Range<usize>, script: Script, is_rtl: bool) {
        let Shaper { font, plans, buffer } = self;
        let direction = if is_rtl { Direction::RightToLeft } else { Direction::LeftToRight };
        buffer.clear();
        for (offset, character) in line[range.clone()].char_indices() {
            if affects_shaping(character) || !is_invisible(character) {
                buffer.push(if character == '\t' { ' ' } else { character }.into(), (range.start + offset) as u32);
            }
        }
        buffer.set_direction(direction);
        buffer.set_script(Some(script));
        buffer.set_flags(BufferFlags::REMOVE_DEFAULT_IGNORABLES);
        let features = features_for(script);
        let make_plan = || ShapePlan::new(font, direction, Some(script), None, &features);
        let options = ShapeOptions::new().plan(Some(plans.entry((script, is_rtl)).or_insert_with(make_plan)));
        let shaper_font = ShaperFont::new(font).with_font_funcs(Some(typeface));
        if harfrust::shape(&shaper_font, buffer, options.features(&features)).is_err() {
            buffer.clear();
        }
    }

    /// `scale` is the pixels in a font unit. A character that the font lacks is `missing_advance` pixels wide.
    pub fn shape(
        &mut self,
        typeface: &Typeface,
        scale: f32,
        missing_advance: f64,
        line: &str,
        is_paragraph_rtl: bool,
    ) -> Vec<PlacedGlyph> {
        let to_pixels = |units: f32| f64::from(units * scale);
        let mut glyphs = Vec::with_capacity(line.len());
        // Each glyph is placed from where the last would end with no adjustment. `adjustment` is the rest of the way to
        // the pen.
        let mut x = 0.0;
        let mut adjustment = 0.0;
        for (range, is_rtl) in directional_runs(line, is_paragraph_rtl) {
            let mut runs = script_runs(line, range);
            if is_rtl {
                runs.reverse();
            }
            for (range, script) in runs {
                self.shape_run(typeface, line, range, script.unwrap_or(Script::LATIN), is_rtl);
                for (info, position) in self.buffer.glyph_infos().iter().zip(self.buffer.glyph_positions()) {
                    let id = info.glyph_id as u16;
                    let offset = info.cluster as usize;
                    let character = line[offset..].chars().next().unwrap_or_default();
                    let start = x + to_pixels(adjustment + position.x_offset as f32);
                    let (key, width) = match id {
                        0 => (GlyphKey::Missing { is_blank: character.is_whitespace() }, missing_advance),
                        _ => (GlyphKey::Outline(id), to_pixels(typeface.advance_of(id))),
                    };
                    // A mark takes no room.
                    if id == 0 || position.x_advance != 0 {
                        x = start + width * if character == '\t' { TAB_SPACES } else { 1.0 };
                        let moved = position.x_advance as f32 - position.x_offset as f32;
                        adjustment = if id == 0 { 0.0 } else { moved - typeface.advance_of(id) };
                    }
                    let pen_position = DVec2::new(start, -to_pixels(position.y_offset as f32));
                    glyphs.push(PlacedGlyph { key, font: 0, offset, pen_position, end: x });
                }
            }
        }
        if let Some(last) = glyphs.last_mut() {
            last.end += to_pixels(adjustment);
        }
        glyphs
    }
}

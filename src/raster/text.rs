//! Text broken into lines, measured and drawn.

use std::borrow::Cow;

use glam::DVec2;
use unicode_linebreak::linebreaks;

use super::{Blend, Color, Font, Image, Painter, Placement, font::Glyph, pen::Pen};

const TAB_SPACES: f64 = 4.0;

pub struct Style<'a> {
    pub font: &'a Font,
    pub scale: f64,
    /// The share of each line that lies left of `x`.
    pub align: f64,
    pub wrap: Option<f64>,
}

/// The colours that a text is drawn in.
pub struct Inks<'a> {
    /// Each run's colour, with the byte offset at which it ends.
    pub runs: &'a [(usize, Color)],
    /// Of what follows the runs.
    pub rest: Color,
    /// Nothing is drawn from this offset on.
    pub shown: usize,
    pub shadow: Option<Color>,
    pub outline: Option<Color>,
}

const SOFT_HYPHEN: char = '\u{ad}';

/// Whether a character only guides the layout, or picks a variant of its neighbour: Unicode's "default ignorable".
fn is_invisible(character: char) -> bool {
    matches!(
        u32::from(character),
        0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f | 0x202a..=0x202e
            | 0x2060..=0x206f | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
    )
}

/// The first paragraph of a text, and the rest if a line ending follows that.
fn split_paragraph(text: &str) -> (&str, Option<&str>) {
    let ends_line =
        |character| matches!(character, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let Some((paragraph, rest)) = text.split_once(ends_line) else { return (text, None) };
    match &text[paragraph.len()..] {
        "\r" => (paragraph, None),
        ending => (paragraph, Some(ending.strip_prefix("\r\n").unwrap_or(rest))),
    }
}

/// Visits each glyph with its byte offset and character, its place and where it ends, until `visit` returns false.
fn walk(font: &Font, line: &str, mut visit: impl FnMut((usize, char), &Glyph, f64, f64) -> bool) {
    let (mut x, mut previous) = (0.0, None);
    for (offset, character) in line.char_indices().filter(|&(_, character)| !is_invisible(character)) {
        let glyph = font.glyph(if character == '\t' { ' ' } else { character });
        x += previous.replace(character).map_or(0.0, |previous| font.kerning(previous, character));
        let end = x + glyph.advance * if character == '\t' { TAB_SPACES } else { 1.0 };
        if !visit((offset, character), &glyph, x, end) {
            return;
        }
        x = end;
    }
}

impl Style<'_> {
    fn width_of(&self, line: &str) -> f64 {
        let mut width = 0.0;
        walk(self.font, line, |_, _, _, end| {
            width = end;
            true
        });
        width.ceil()
    }

    fn fits(&self, width: f64) -> bool {
        self.wrap.is_none_or(|wrap| width.ceil() * self.scale <= wrap + 1e-9)
    }

    /// The first line of a paragraph, and the rest if there is any. It breaks where Unicode's rules allow, or else
    /// between characters. Spaces at a break belong to neither line.
    fn break_line<'t>(&self, paragraph: &'t str) -> (Cow<'t, str>, Option<&'t str>) {
        let mut overflow = None;
        if self.wrap.is_some() {
            walk(self.font, paragraph, |(offset, _), _, _, end| {
                overflow = (offset > 0 && !self.fits(end)).then_some(offset);
                overflow.is_none()
            });
        }
        let Some(overflow) = overflow else { return (paragraph.into(), None) };
        let is_blank = |character: char| character == ' ' || character == '\t';
        let limit = paragraph.len() - paragraph[overflow..].trim_start_matches(is_blank).len();
        let line_to = |cut: usize| match paragraph[..cut].trim_end_matches(is_blank) {
            line if line.ends_with(SOFT_HYPHEN) => Cow::Owned(format!("{line}-")),
            line => Cow::Borrowed(line),
        };
        // The rules look one character ahead, and must not run on through a long word.
        let end = paragraph[limit..].chars().next().map_or(limit, |next| limit + next.len_utf8());
        let allowed: Vec<usize> =
            linebreaks(&paragraph[..end]).map(|(cut, _)| cut).filter(|&cut| cut <= limit).collect();
        let is_good = |line: Cow<str>| !line.trim_start().is_empty() && self.fits(self.width_of(&line));
        let cut = allowed.into_iter().rfind(|&cut| is_good(line_to(cut)));
        let line = cut.map_or(paragraph[..overflow].trim_end_matches(is_blank).into(), line_to);
        (line, Some(&paragraph[cut.unwrap_or(limit)..]).filter(|rest| !rest.is_empty()))
    }

    /// Each with its byte offset.
    fn lines<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, Cow<'t, str>)> {
        let (mut paragraph, mut later) = (None, Some(text));
        std::iter::from_fn(move || {
            if paragraph.is_none() {
                let (first, rest) = split_paragraph(later?);
                paragraph = Some(first);
                later = rest;
            }
            let offset = paragraph?.as_ptr() as usize - text.as_ptr() as usize;
            let (line, rest) = self.break_line(paragraph?);
            paragraph = rest;
            Some((offset, line))
        })
    }

    pub fn measure(&self, text: &str) -> DVec2 {
        let line_height = self.font.line_height();
        let grow = |size: DVec2, (_, line): (usize, Cow<str>)| {
            DVec2::new(size.x.max(self.width_of(&line)), size.y + line_height)
        };
        self.lines(text).fold(DVec2::ZERO, grow) * self.scale
    }
}

impl Painter<'_> {
    pub fn text(&mut self, text: &str, position: DVec2, color: Color, style: &Style) {
        self.text_layer(text, position, usize::MAX, style, &|_| color);
    }

    pub fn inked_text(&mut self, text: &str, position: DVec2, inks: &Inks, style: &Style) {
        if let Some(shadow) = inks.shadow {
            // It falls from the outline, if there is one.
            let offset = if inks.outline.is_some() { 2.0 } else { 1.0 };
            self.text_layer(text, position + offset, inks.shown, style, &|_| shadow);
        }
        if let Some(outline) = inks.outline {
            for place in (0..9).filter(|&place| place != 4) {
                let offset = DVec2::new((place % 3 - 1).into(), (place / 3 - 1).into());
                self.text_layer(text, position + offset, inks.shown, style, &|_| outline);
            }
        }
        let run_at = |offset: usize| inks.runs.get(inks.runs.partition_point(|(end, _)| *end <= offset));
        self.text_layer(text, position, inks.shown, style, &|offset| run_at(offset).map_or(inks.rest, |run| run.1));
    }

    /// Draws the characters before a byte offset, each in the colour for its own offset.
    fn text_layer(
        &mut self,
        text: &str,
        position: DVec2,
        shown: usize,
        style: &Style,
        color_at: &dyn Fn(usize) -> Color,
    ) {
        // Replacing would also wipe out what lies between the strokes.
        let blend = if self.pen.blend == Blend::Replace { Blend::Normal } else { self.pen.blend };
        let mut painter = Painter { target: self.target, pen: &Pen { blend, ..*self.pen }, scratch: self.scratch };
        let line_height = style.font.line_height() * style.scale;
        let visible = painter.visible_area().grown(2.0 * line_height);
        for (row, (start, line)) in style.lines(text).enumerate() {
            let top = position.y + row as f64 * line_height;
            if top > visible.max.y || start >= shown {
                return;
            } else if top < visible.min.y {
                continue;
            }
            let shift =
                if style.align > 0.0 { (style.width_of(&line) * style.scale * style.align).floor() } else { 0.0 };
            walk(style.font, &line, |(offset, character), glyph, x, _| {
                let position =
                    DVec2::new(position.x - shift, top) + (glyph.offset + DVec2::X * x.round()) * style.scale;
                if let Some(image) = glyph.image.as_ref().filter(|_| start + offset < shown) {
                    painter.glyph(character, image, position, style, color_at(start + offset));
                }
                position.x <= visible.max.x
            });
        }
    }

    #[inline]
    fn glyph(&mut self, character: char, image: &Image, position: DVec2, style: &Style, tint: Color) {
        // At half a pixel, a copy and a stretch may round different ways.
        let is_clear_of_halves = |corner: DVec2| (corner - corner.round()).abs().max_element() < 0.499;
        if style.scale > 1.0
            && self.pen.is_unscaled()
            && !self.pen.smooth
            && is_clear_of_halves(self.pen.place(position))
            && let Some(enlarged) = style.font.enlarged(character, image, style.scale)
        {
            return self.plain_sprite(&enlarged, position, tint);
        }
        self.sprite(image, &Placement { position, angle: 0.0, scale: DVec2::splat(style.scale), origin: None, tint });
    }
}

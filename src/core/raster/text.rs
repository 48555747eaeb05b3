//! Text layout and drawing. It breaks paragraphs into lines, aligns them, and draws each glyph as a small image.

use std::borrow::Cow;

use glam::{DAffine2, DVec2};
use unicode_linebreak::linebreaks;

use super::{
    Bitmap, Blend, Color, Font, Image, Painter, Placement, Texture,
    pen::Pen,
    shaping::{PlacedGlyph, is_right_to_left, may_need_reordering},
};
use crate::core::collide::Aabb;

const FIRST_SHAPED_BYTES: usize = 128;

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

/// One line of a text.
struct Line<'t> {
    /// Its byte offset in the text.
    start: usize,
    text: Cow<'t, str>,
    is_paragraph_rtl: bool,
}

impl Style<'_> {
    fn width_of(&self, line: &str, is_paragraph_rtl: bool) -> f64 {
        let mut width = 0.0;
        self.font.walk(line, is_paragraph_rtl, |glyph| {
            width = glyph.end;
            true
        });
        width.ceil()
    }

    /// The offset of the first cluster that does not fit, in the order of reading. The very first always fits.
    fn overflow_in(&self, text: &str, is_paragraph_rtl: bool) -> Option<usize> {
        let overflows = |offset: usize, end: f64| offset > 0 && !self.fits(end);
        if !is_paragraph_rtl && !may_need_reordering(text) {
            let mut overflow = None;
            self.font.walk(text, false, |glyph| {
                overflow = overflows(glyph.offset, glyph.end).then_some(glyph.offset);
                overflow.is_none()
            });
            return overflow;
        }
        let mut widths = Vec::new();
        let mut previous_end = 0.0;
        self.font.walk(text, is_paragraph_rtl, |glyph| {
            widths.push((glyph.offset, glyph.end - previous_end));
            previous_end = glyph.end;
            true
        });
        widths.sort_by_key(|(offset, _)| *offset);
        let mut end = 0.0;
        widths.into_iter().find_map(|(offset, width)| {
            end += width;
            overflows(offset, end).then_some(offset)
        })
    }

    /// Shapes longer and longer starts of the paragraph, so that a long one is not shaped whole for each of its lines.
    fn first_overflow(&self, paragraph: &str, is_paragraph_rtl: bool) -> Option<usize> {
        let mut length = FIRST_SHAPED_BYTES;
        loop {
            let start = &paragraph[..paragraph.ceil_char_boundary(length)];
            let overflow = self.overflow_in(start, is_paragraph_rtl);
            if overflow.is_some() || start.len() == paragraph.len() {
                return overflow;
            }
            length *= 2;
        }
    }

    fn fits(&self, width: f64) -> bool {
        self.wrap.is_none_or(|wrap| width.ceil() * self.scale <= wrap + 1e-9)
    }

    /// The first line of a paragraph, and the rest if there is any. It breaks where Unicode's rules allow, or else
    /// between characters. Spaces at a break belong to neither line.
    fn break_line<'t>(&self, paragraph: &'t str, is_rtl: bool) -> (Cow<'t, str>, Option<&'t str>) {
        let overflow = self.wrap.and_then(|_| self.first_overflow(paragraph, is_rtl));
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
        let is_good = |line: Cow<str>| !line.trim_start().is_empty() && self.fits(self.width_of(&line, is_rtl));
        let cut = allowed.into_iter().rfind(|&cut| is_good(line_to(cut)));
        let line = cut.map_or(paragraph[..overflow].trim_end_matches(is_blank).into(), line_to);
        (line, Some(&paragraph[cut.unwrap_or(limit)..]).filter(|rest| !rest.is_empty()))
    }

    fn lines<'t>(&self, text: &'t str) -> impl Iterator<Item = Line<'t>> {
        let mut paragraph = None;
        let mut later = Some(text);
        let mut is_paragraph_rtl = false;
        std::iter::from_fn(move || {
            if paragraph.is_none() {
                let (first, rest) = split_paragraph(later?);
                paragraph = Some(first);
                later = rest;
                is_paragraph_rtl = is_right_to_left(first);
            }
            let start = paragraph?.as_ptr() as usize - text.as_ptr() as usize;
            let (line, rest) = self.break_line(paragraph?, is_paragraph_rtl);
            paragraph = rest;
            Some(Line { start, text: line, is_paragraph_rtl })
        })
    }

    pub fn measure(&self, text: &str) -> DVec2 {
        let line_height = self.font.line_height();
        let grow = |size: DVec2, line: Line| {
            DVec2::new(size.x.max(self.width_of(&line.text, line.is_paragraph_rtl)), size.y + line_height)
        };
        self.lines(text).fold(DVec2::ZERO, grow) * self.scale
    }
}

impl Painter<'_> {
    pub fn text(&mut self, text: &str, position: DVec2, color: Color, style: &Style) {
        self.text_layer(text, position, usize::MAX, style, &|_| color);
    }

    pub fn styled_text(&mut self, text: &str, position: DVec2, inks: &Inks, style: &Style) {
        if let Some(shadow) = inks.shadow {
            // It falls from the outline, if there is one.
            let offset = if inks.outline.is_some() { 2.0 } else { 1.0 };
            self.text_layer(text, position + offset, inks.shown, style, &|_| shadow);
        }
        if let Some(outline) = inks.outline {
            self.text_outline(text, position, inks.shown, style, outline);
        }
        let run_at = |offset: usize| inks.runs.get(inks.runs.partition_point(|(end, _)| *end <= offset));
        self.text_layer(text, position, inks.shown, style, &|offset| run_at(offset).map_or(inks.rest, |run| run.1));
    }

    /// Draws the text once in each of the eight directions.
    fn text_around(&mut self, text: &str, position: DVec2, shown: usize, style: &Style, color: Color) {
        for (x, y) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
            self.text_layer(text, position + DVec2::new(x.into(), y.into()), shown, style, &|_| color);
        }
    }

    /// The copies overlap. Where that would show, they are drawn on a layer of their own, which is then blended once.
    fn text_outline(&mut self, text: &str, position: DVec2, shown: usize, style: &Style, color: Color) {
        let opaque = color.with_alpha(1.0);
        if color == opaque && matches!(self.pen.blend, Blend::Normal | Blend::Replace) {
            return self.text_around(text, position, shown, style, color);
        }
        let size = style.measure(text);
        let corner = position - DVec2::X * size.x * style.align;
        // Glyphs may reach out of their lines.
        let area = Aabb { min: corner, max: corner + size }.grown(style.font.line_height() * style.scale + 1.0);
        let region = self.pen.clip.touched_by(&Aabb::around(area.corners().map(|corner| self.pen.to_pixels(corner))));
        if region.is_empty() {
            return;
        }
        let origin = DVec2::new(region.left as f64, region.top as f64);
        let mut layer = Bitmap::new(region.width(), region.height(), 0);
        let transform = DAffine2::from_translation(-origin) * self.pen.transform;
        let pen = Pen { transform, smooth: self.pen.smooth, ..Pen::new(layer.whole(), self.pen.level) };
        Painter { target: layer.as_band().into(), pen: &pen, scratch: self.scratch }
            .text_around(text, position, shown, style, opaque);

        let blend = if self.pen.blend == Blend::Replace { Blend::Normal } else { self.pen.blend };
        let pen = Pen { transform: DAffine2::IDENTITY, blend, ..*self.pen };
        let tint = Color::WHITE.with_alpha(color.channels()[3]);
        self.with_pen(&pen).plain_sprite(&Texture::new(layer, false).into(), origin, tint);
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
        let pen = Pen { blend, ..*self.pen };
        let mut painter = self.with_pen(&pen);
        let line_height = style.font.line_height() * style.scale;
        let visible = painter.visible_area().grown(2.0 * line_height);
        for (row, Line { start, text: line, is_paragraph_rtl }) in style.lines(text).enumerate() {
            let top = position.y + row as f64 * line_height;
            if top > visible.max.y || start >= shown {
                return;
            } else if top < visible.min.y {
                continue;
            }
            let shift = if style.align > 0.0 {
                (style.width_of(&line, is_paragraph_rtl) * style.scale * style.align).floor()
            } else {
                0.0
            };
            style.font.walk(&line, is_paragraph_rtl, |placed| {
                let glyph = style.font.source_of(placed).glyph(placed.key);
                let offset = start + placed.offset;
                let position =
                    DVec2::new(position.x - shift, top) + (glyph.offset + placed.pen_position.round()) * style.scale;
                if let Some(image) = glyph.image.as_ref().filter(|_| offset < shown) {
                    painter.glyph(placed, image, position, style, color_at(offset));
                }
                position.x <= visible.max.x
            });
        }
    }

    #[inline]
    fn glyph(&mut self, placed: &PlacedGlyph, image: &Image, position: DVec2, style: &Style, tint: Color) {
        // At half a pixel, a copy and a stretch may round different ways.
        let is_clear_of_halves = |corner: DVec2| (corner - corner.round()).abs().max_element() < 0.499;
        if style.scale > 1.0
            && self.pen.is_unscaled()
            && !self.pen.smooth
            && is_clear_of_halves(self.pen.to_pixels(position))
            && let Some(enlarged) = style.font.source_of(placed).enlarged(placed.key, image, style.scale)
        {
            return self.plain_sprite(&enlarged, position, tint);
        }
        self.sprite(image, &Placement { position, angle: 0.0, scale: DVec2::splat(style.scale), origin: None, tint });
    }
}

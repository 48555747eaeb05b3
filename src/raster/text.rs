//! Text broken into lines, measured and drawn.

use glam::DVec2;

use super::{Blend, Color, Font, Painter, Placement, font::Glyph, painter::Pen};

const TAB_SPACES: f64 = 4.0;

pub struct Style<'a> {
    pub font: &'a Font,
    pub scale: f64,
    /// The share of each line that lies left of `x`.
    pub align: f64,
    pub wrap: Option<f64>,
}

/// Visits each glyph with its byte offset, its place and where it ends, until `visit` returns false.
fn walk(font: &Font, line: &str, mut visit: impl FnMut(usize, &Glyph, f64, f64) -> bool) {
    let (mut x, mut previous) = (0.0, None);
    for (offset, character) in line.char_indices().filter(|&(_, character)| character != '\u{feff}') {
        let glyph = font.glyph(if character == '\t' { ' ' } else { character });
        x += previous.replace(character).map_or(0.0, |previous| font.kerning(previous, character));
        let end = x + glyph.advance * if character == '\t' { TAB_SPACES } else { 1.0 };
        if !visit(offset, &glyph, x, end) {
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

    /// The first line of a paragraph, and the rest if there is any.
    fn break_line<'t>(&self, paragraph: &'t str) -> (&'t str, Option<&'t str>) {
        let Some(wrap) = self.wrap else { return (paragraph, None) };
        let mut overflow = None;
        walk(self.font, paragraph, |offset, _, _, end| {
            overflow = (offset > 0 && end.ceil() * self.scale > wrap + 1e-9).then_some(offset);
            overflow.is_none()
        });
        let Some(overflow) = overflow else { return (paragraph, None) };
        let last_space = paragraph.as_bytes()[..=overflow].iter().rposition(|&byte| byte == b' ');
        let cut = last_space.filter(|&space| !paragraph[..space].trim_start().is_empty()).unwrap_or(overflow);
        let rest = paragraph[cut..].trim_start_matches(' ');
        (paragraph[..cut].trim_end_matches(' '), Some(rest).filter(|rest| !rest.is_empty()))
    }

    fn lines<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        text.split('\n').flat_map(move |paragraph| {
            let mut rest = Some(paragraph.strip_suffix('\r').unwrap_or(paragraph));
            std::iter::from_fn(move || {
                let line;
                (line, rest) = self.break_line(rest?);
                Some(line)
            })
        })
    }

    pub fn measure(&self, text: &str) -> DVec2 {
        let line_height = self.font.line_height();
        let grow = |size: DVec2, line| DVec2::new(size.x.max(self.width_of(line)), size.y + line_height);
        self.lines(text).fold(DVec2::ZERO, grow) * self.scale
    }
}

impl Painter<'_> {
    pub fn text(&mut self, text: &str, position: DVec2, color: Color, style: &Style) {
        // Replacing would also wipe out what lies between the strokes.
        let blend = if self.pen.blend == Blend::Replace { Blend::Normal } else { self.pen.blend };
        let mut painter = Painter { target: self.target, pen: &Pen { blend, ..*self.pen }, scratch: self.scratch };
        let line_height = style.font.line_height() * style.scale;
        let visible = painter.visible_area().grown(2.0 * line_height);
        for (row, line) in style.lines(text).enumerate() {
            let top = position.y + row as f64 * line_height;
            if top > visible.max.y {
                return;
            } else if top < visible.min.y {
                continue;
            }
            let shift =
                if style.align > 0.0 { (style.width_of(line) * style.scale * style.align).floor() } else { 0.0 };
            walk(style.font, line, |_, glyph, x, _| {
                let position =
                    DVec2::new(position.x - shift, top) + (glyph.offset + DVec2::X * x.round()) * style.scale;
                if let Some(image) = &glyph.image {
                    let scale = DVec2::splat(style.scale);
                    painter.sprite(image, &Placement { position, angle: 0.0, scale, origin: None, tint: color });
                }
                position.x <= visible.max.x
            });
        }
    }
}

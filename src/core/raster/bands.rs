//! Paints a draw list. Each thread takes a band of rows at a time, and runs that band's commands in order.

use std::{cell::Ref, collections::VecDeque, ops::Range};

use super::{
    Bitmap, Level, Painter, Region,
    bitmap::Band,
    draw_list::{BandCommands, Command, DrawList, Ellipse, Quad, SmallRegion},
    painter::{Scratch, Surface},
    pen::Pen,
    simd::{Source, Span},
};

/// What commands refer to, in a form that threads can share.
struct Resources<'a> {
    level: Level,
    bitmaps: Vec<&'a Bitmap>,
    quads: &'a [Quad],
}

/// Gives the spans of a band's ellipses in turn. It works out several at a time, so that their square roots overlap.
#[derive(Default)]
struct EllipseSpans<'a> {
    /// Those that have yet to be worked out.
    ellipses: &'a [(Ellipse, SmallRegion)],
    spans: Vec<Span>,
    ranges: VecDeque<Range<usize>>,
}

impl EllipseSpans<'_> {
    const BATCH: usize = 16;

    #[inline]
    fn next(&mut self, band: Region, level: Level) -> &[Span] {
        if self.ranges.is_empty() {
            level.widen(
                #[inline(always)]
                || self.refill(band),
            );
        }
        &self.spans[self.ranges.pop_front().expect("each such command has an ellipse")]
    }

    #[inline(always)]
    fn refill(&mut self, band: Region) {
        let (batch, rest) = self.ellipses.split_at(self.ellipses.len().min(Self::BATCH));
        self.ellipses = rest;
        self.spans.clear();
        for (ellipse, area) in batch {
            let start = self.spans.len();
            ellipse.add_spans(area.in_rows_of(band), band.width(), &mut self.spans);
            self.ranges.push_back(start..self.spans.len());
        }
    }
}

impl DrawList {
    /// Paints all that it holds, and empties it.
    #[inline(never)]
    pub fn flush(&mut self, screen: &mut Band) {
        let borrowed: Vec<Ref<Bitmap>> = self.textures.iter().map(|texture| texture.bitmap.borrow()).collect();
        let bitmaps = borrowed.iter().map(|bitmap| &**bitmap).collect();
        let resources = Resources { level: self.level, bitmaps, quads: &self.quads };
        let width = screen.width;
        let tops = (0..).step_by(self.band_rows);
        let bands = screen.pixels.chunks_mut(self.band_rows * width).zip(tops).zip(&self.bands);
        self.threads.for_cost(self.cost).for_each(bands, |((pixels, top), commands)| {
            resources.paint(Band { pixels, width, top }, commands);
        });
        drop(borrowed);
        self.clear();
    }
}

impl Resources<'_> {
    fn paint(&self, mut band: Band, BandCommands { commands, ellipses }: &BandCommands) {
        let level = self.level;
        let rows = band.region();
        let scratch = &mut Scratch::default();
        let mut ellipse_spans = EllipseSpans { ellipses, ..EllipseSpans::default() };
        for command in commands {
            match *command {
                Command::Fill { region, pixel, blend } => level.fill(&mut band, region.in_rows_of(rows), pixel, blend),
                Command::Copy { region, texture, first_texel, tint, blend } => {
                    let bitmap = self.bitmaps[texture as usize];
                    let part = region.in_rows_of(rows);
                    let pixels = &bitmap.pixels[first_texel as usize + (part.top - region.top()) * bitmap.width..];
                    level.blit(&mut band, part, Source { pixels, stride: bitmap.width, tint }, blend);
                }
                Command::Ellipse { pixel, blend } => {
                    level.fill_spans(&mut band, ellipse_spans.next(rows, level), pixel, blend)
                }
                Command::Quad { clip, texture, index } => {
                    let pen = &Pen::new(clip.in_rows_of(rows), level);
                    let mut painter = Painter { target: Surface::from(band.reborrow()), pen, scratch };
                    painter.paint_quad(self.bitmaps[texture as usize], &self.quads[index as usize]);
                }
            }
        }
    }
}

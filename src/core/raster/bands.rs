//! Paints a draw list. Each thread takes a band of rows at a time, and runs the commands that reach into it, in order.

use std::cell::Ref;

use super::{
    Bitmap, Level, Painter, Region,
    bitmap::Band,
    draw_list::{Command, CommandKind, DrawList, Ellipse, Quad},
    painter::{Scratch, Surface},
    pen::Pen,
    simd::{Source, Span},
};

/// A band of this many pixels stays in a core's own cache.
const MAX_BAND_PIXELS: usize = 128 << 10;
const MIN_BAND_ROWS: usize = 16;
/// A band selects its commands from this many at a time.
const BATCH: usize = 128;

/// A draw list, in a form that threads can share.
struct SharedList<'a> {
    level: Level,
    commands: &'a [Command],
    bitmaps: Vec<&'a Bitmap>,
    ellipses: &'a [Ellipse],
    quads: &'a [Quad],
}

/// The spans of some commands' ellipses. To work out several before painting any lets their square roots overlap.
#[derive(Default)]
struct EllipseSpans {
    spans: Vec<Span>,
    /// Where each command's spans start, and then where the last one's end.
    starts: Vec<usize>,
}

impl EllipseSpans {
    #[inline(always)]
    fn compute(&mut self, commands: &[&Command], ellipses: &[Ellipse], band: Region) {
        self.spans.clear();
        self.starts.clear();
        self.starts.push(0);
        for command in commands {
            if let CommandKind::Ellipse { index, .. } = command.kind {
                ellipses[index as usize].add_spans(command.region.in_rows_of(band), band.width(), &mut self.spans);
            }
            self.starts.push(self.spans.len());
        }
    }

    #[inline]
    fn of_command(&self, position: usize) -> &[Span] {
        &self.spans[self.starts[position]..self.starts[position + 1]]
    }
}

impl DrawList {
    /// Paints all that it holds, and empties it.
    #[inline(never)]
    pub fn flush(&mut self, screen: &mut Band) {
        let borrowed: Vec<Ref<Bitmap>> = self.textures.iter().map(|texture| texture.bitmap.borrow()).collect();
        let bitmaps = borrowed.iter().map(|bitmap| &**bitmap).collect();
        let DrawList { level, commands, ellipses, quads, .. } = &*self;
        let list = SharedList { level: *level, commands, bitmaps, ellipses, quads };
        let threads = self.threads.for_cost(self.cost);
        let width = screen.width;
        let band_count = screen.pixels.len().div_ceil(MAX_BAND_PIXELS).next_multiple_of(2 * threads.count);
        let band_rows = (screen.pixels.len() / width).div_ceil(band_count).max(MIN_BAND_ROWS);
        let bands = screen.pixels.chunks_mut(band_rows * width).zip((0..).step_by(band_rows));
        threads.for_each(bands, |(pixels, top)| list.paint(Band { pixels, width, top }));
        drop(borrowed);
        self.clear();
    }
}

impl SharedList<'_> {
    fn paint(&self, mut band: Band) {
        let level = self.level;
        let rows = band.region();
        let scratch = &mut Scratch::default();
        let mut ellipse_spans = EllipseSpans::default();
        for batch in self.commands.chunks(BATCH) {
            // The processor cannot guess which commands reach into the band. So each is written, and only those count.
            let mut selected = [&batch[0]; BATCH];
            let mut count = 0;
            for command in batch {
                selected[count] = command;
                count += usize::from(command.region.reaches_rows_of(rows));
            }
            let selected = &selected[..count];
            if !self.ellipses.is_empty() {
                level.widen(
                    #[inline(always)]
                    || ellipse_spans.compute(selected, self.ellipses, rows),
                );
            }
            for (position, command) in selected.iter().enumerate() {
                let part = command.region.in_rows_of(rows);
                match command.kind {
                    CommandKind::Fill { pixel, blend } => level.fill(&mut band, part, pixel, blend),
                    CommandKind::Copy { texture, first_texel, tint, blend } => {
                        let bitmap = self.bitmaps[texture as usize];
                        let start = first_texel as usize + (part.top - command.region.top()) * bitmap.width;
                        let source = Source { pixels: &bitmap.pixels[start..], stride: bitmap.width, tint };
                        level.blit(&mut band, part, source, blend);
                    }
                    CommandKind::Ellipse { pixel, blend, .. } => {
                        level.fill_spans(&mut band, ellipse_spans.of_command(position), pixel, blend);
                    }
                    CommandKind::Quad { index, texture } => {
                        let pen = &Pen::new(part, level);
                        let mut painter = Painter { target: Surface::from(band.reborrow()), pen, scratch };
                        painter.paint_quad(self.bitmaps[texture as usize], &self.quads[index as usize]);
                    }
                }
            }
        }
    }
}

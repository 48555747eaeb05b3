//! Lays the game's picture into the window, and draws over it there, so that the game's own pixels never change.

use glam::DVec2;

use super::{
    layout::Letterbox,
    scene::{NumberList, Picked, Scene},
};
use crate::{
    core::{
        collide::Aabb,
        raster::{Bitmap, Color, Font, Painter, text::Style},
        util::threads::Threads,
    },
    runtime::player::ErrorScreen,
    script::{
        DebugShape,
        watches::{GRAPH_FRAMES, Watch},
    },
};

const PANEL: Color = Color(0xd810_1018);
const ACTIVE_ROW: Color = Color(0xf038_3858);
const ERROR_PANEL: Color = Color(0xff1c_1020);
const RED: Color = Color(0xffff_7b72);
const YELLOW: Color = Color(0xffff_d866);
const GREEN: Color = Color(0xff5a_f78e);
const GREY: Color = Color(0xffa8_a8b8);
const PAST: Color = Color(0xff57_d7ff);
pub const FUTURE: Color = Color(0xffff_4fd8);
/// The error screen has room for this many.
const MAX_LOCALS: usize = 12;
const MAX_MESSAGE_CHARACTERS: usize = 800;

#[derive(Default)]
pub struct Overlay {
    font: Font,
}

/// Draws in the window.
struct OverlayPainter<'a, 'b> {
    painter: &'a mut Painter<'b>,
    letterbox: &'a Letterbox,
    style: Style<'a>,
}

impl Overlay {
    pub fn compose(&mut self, scene: &Scene, letterbox: &Letterbox, frame: &mut Bitmap, threads: Threads) {
        let view = &scene.view;
        let [width, height] = letterbox.window;
        let [left, top] = letterbox.corner;
        frame.width = width;
        frame.height = height;
        let factor = letterbox.factor as usize;
        if view.picture.pixels.len() * factor.pow(2) != width * height || left + top > 0 {
            frame.pixels.clear();
        }
        frame.pixels.resize(width * height, 0);
        if factor > 0 && letterbox.factor.fract() > 0.0 {
            frame.paste_filtered(&view.picture, letterbox.factor, left, top, threads);
        } else if factor > 0 {
            frame.paste_enlarged(&view.picture, factor, left, top, threads);
        } else {
            frame.paste_shrunk(&view.picture, letterbox.factor, left, top);
        }

        let wrap = Some((letterbox.size().x - 4.0 * letterbox.padding()).max(1.0));
        let style = Style { font: &self.font, scale: letterbox.scale(), align: 0.0, wrap };
        Painter::plain(frame, |painter| OverlayPainter { painter, letterbox, style }.scene(scene));
    }
}

impl OverlayPainter<'_, '_> {
    fn scene(&mut self, scene: &Scene) {
        let view = &scene.view;
        for debug_shape in &view.debug_shapes {
            self.debug_shape(debug_shape);
        }
        if let Some(picked) = &scene.picked {
            self.paths(picked);
        }
        if let Some(text) = &view.status {
            self.label(text, DVec2::X);
        }
        if let Some(text) = &view.notice {
            self.label(text, DVec2::Y);
        }
        let mut top = view.error.as_ref().map_or(0.0, |error| self.error(error));
        if let Some(timings) = &view.timings {
            top = self.lines(&timings.lines().map(|line| (line, Color::WHITE)).collect::<Vec<_>>(), top);
        }
        for watch in &scene.watches {
            top = self.watch(watch, top);
        }
        if let Some(Picked { name, fields, corners, .. }) = &scene.picked {
            let lines =
                std::iter::once((&name[..], YELLOW)).chain(fields.iter().map(|field| (&field[..], Color::WHITE)));
            let lines: Vec<_> = lines.collect();
            let shape = Aabb::around(corners.iter().map(|&corner| self.letterbox.to_window(corner)));
            let mut panel = self.panel_for(&lines, top);
            if panel.meets(&shape) {
                panel =
                    panel.moved(DVec2::new(self.letterbox.size().x - panel.max.x, self.letterbox.line_height() * 2.0));
            }
            self.panel(&lines, panel);
        }
        if let Some(list) = &scene.numbers {
            self.numbers(list);
        }
    }

    /// A line between two points of the game's picture.
    fn line(&mut self, a: DVec2, b: DVec2, color: Color, width: f64) {
        self.painter.line(self.letterbox.to_window(a), self.letterbox.to_window(b), color, width);
    }

    fn outline(&mut self, points: &[DVec2], color: Color, width: f64) {
        for (&a, &b) in points.iter().zip(points.iter().cycle().skip(1)) {
            self.line(a, b, color, width);
        }
    }

    fn debug_shape(&mut self, debug_shape: &DebugShape) {
        match *debug_shape {
            DebugShape::Outline(ref points) => self.outline(points, GREEN, 1.0),
            DebugShape::Ray([from, to]) => self.line(from, to, YELLOW, 1.0),
            DebugShape::Contact([point, tip]) => {
                self.line(point, tip, RED, 1.0);
                self.line(point, point, RED, 5.0);
            }
        }
    }

    /// A dot for each frame, so that speed shows. They are joined, except across a teleport such as a respawn.
    fn path(&mut self, points: &[DVec2], color: Color) {
        /// In the game's pixels.
        const TELEPORT_DISTANCE: f64 = 48.0;
        let scale = self.style.scale;
        for (color, width) in [(PANEL, 5.0 * scale), (color, 3.0 * scale)] {
            for &point in points.iter() {
                self.line(point, point, color, width);
            }
        }
        let steps = points.windows(2).filter(|step| step[0].distance(step[1]) < TELEPORT_DISTANCE);
        for step in steps {
            self.line(step[0], step[1], color, scale);
        }
    }

    fn paths(&mut self, Picked { paths, corners, .. }: &Picked) {
        if paths.first_future != paths.future {
            for &point in &paths.first_future {
                self.line(point, point, Color::WHITE, 2.0 * self.style.scale);
            }
        }
        self.path(&paths.past, PAST);
        self.path(&paths.future, FUTURE);
        self.outline(corners, YELLOW, 2.0 * self.style.scale);
    }

    /// A text in a corner of the window, given as shares of its sides.
    fn label(&mut self, text: &str, corner: DVec2) {
        let padding = self.letterbox.padding();
        let extent = self.style.measure(text) + 2.0 * padding;
        let min = (self.letterbox.size() - extent) * corner;
        self.painter.rect(&Aabb { min, max: min + extent }, PANEL, None);
        self.painter.text(text, min + padding, Color::WHITE, &self.style);
    }

    /// The room that some lines take at the left edge.
    fn panel_for(&self, lines: &[(&str, Color)], top: f64) -> Aabb {
        let padding = self.letterbox.padding();
        let style = Style { wrap: None, ..self.style };
        let width = lines.iter().map(|(text, _)| style.measure(text).x).fold(0.0, f64::max);
        Aabb::new(0.0, top, width + 2.0 * padding, lines.len() as f64 * self.letterbox.line_height() + padding)
    }

    fn panel(&mut self, lines: &[(&str, Color)], area: Aabb) {
        let padding = self.letterbox.padding();
        let style = Style { wrap: None, ..self.style };
        self.painter.rect(&area, PANEL, None);
        for (row, (text, color)) in (0_u32..).zip(lines) {
            let offset = DVec2::new(padding, 0.75 * padding + f64::from(row) * self.letterbox.line_height());
            self.painter.text(text, area.min + offset, *color, &style);
        }
    }

    /// A panel at the left edge. Returns its bottom.
    fn lines(&mut self, lines: &[(&str, Color)], top: f64) -> f64 {
        let area = self.panel_for(lines, top);
        self.panel(lines, area);
        area.max.y
    }

    /// Returns its bottom.
    fn watch(&mut self, watch: &Watch, top: f64) -> f64 {
        let top = self.lines(&[(&format!("{} = {}", watch.name, watch.text), Color::WHITE)], top);
        if watch.history.is_empty() {
            return top;
        }
        let scale = self.style.scale;
        let padding = self.letterbox.padding();
        let graph = Aabb::new(padding, top + padding / 2.0, GRAPH_FRAMES as f64 / 2.0 * scale, 20.0 * scale);
        self.painter.rect(&Aabb { min: DVec2::new(0.0, top), max: graph.max + padding }, PANEL, None);
        let finite = || watch.history.iter().copied().filter(|value| value.is_finite());
        let low = finite().fold(f64::MAX, f64::min);
        let high = finite().fold(f64::MIN, f64::max);
        let point = |(age, value): (usize, &f64)| {
            let share = if high > low { (value - low) / (high - low) } else { 0.5 };
            graph.max - graph.size() * DVec2::new(age as f64 / GRAPH_FRAMES as f64, share)
        };
        let points: Vec<DVec2> =
            watch.history.iter().rev().enumerate().map(point).filter(|it| it.is_finite()).collect();
        for step in points.windows(2) {
            self.painter.line(step[0], step[1], GREEN, scale);
        }
        graph.max.y + padding
    }

    fn numbers(&mut self, list: &NumberList) {
        let inset = DVec2::new(self.letterbox.padding(), self.style.scale);
        let room = self.letterbox.row_count();
        let left = Style { wrap: None, ..self.style };
        let right = Style { wrap: None, align: 1.0, ..self.style };
        for (index, row) in list.rows.iter().enumerate().take(room) {
            let area = self.letterbox.row(index, list.width);
            let is_active = list.active == Some(index);
            self.painter.rect(&area, if is_active && row.value.is_some() { ACTIVE_ROW } else { PANEL }, None);
            self.painter.text(
                &row.name,
                area.min + inset,
                if row.value.is_some() { Color::WHITE } else { GREY },
                &left,
            );
            let end = DVec2::new(area.max.x - inset.x, area.min.y + inset.y);
            if let Some(value) = &row.value {
                self.painter.text(value, end, YELLOW, &right);
            }
        }
        if list.rows.len() > room {
            let area = self.letterbox.row(room, list.width);
            self.painter.rect(&area, PANEL, None);
            self.painter.text("scroll for more", area.min + inset, GREY, &left);
        }
    }

    /// From the top if the game has stopped, and along the bottom if it plays on. Returns where the room for other
    /// panels starts.
    fn error(&mut self, error: &ErrorScreen) -> f64 {
        let mut paragraphs = vec![(error.message.chars().take(MAX_MESSAGE_CHARACTERS).collect::<String>(), RED)];
        if let Some((number, text)) = &error.line {
            paragraphs.push((format!("{number} | {text}"), YELLOW));
        }
        if error.is_stopped {
            let locals = &error.locals[error.locals.len().saturating_sub(MAX_LOCALS)..];
            let lists = [(locals.join("\n"), PAST), (error.stack.join("\n"), GREY)];
            paragraphs.extend(lists.into_iter().filter(|(text, _)| !text.is_empty()));
        }
        if let Some(note) = error.note {
            paragraphs.push((note.into(), YELLOW));
        }
        paragraphs.push((error.hint.clone(), Color::WHITE));
        let gap = 2.0 * self.letterbox.padding();
        let size = self.letterbox.size();
        let height = paragraphs.iter().fold(gap, |height, (text, _)| height + self.style.measure(text).y + gap);
        let mut top = if error.is_stopped { 0.0 } else { (size.y - height).max(0.0) };
        let bottom = if error.keeps_picture { top + height } else { size.y };
        self.painter.rect(&Aabb { min: DVec2::new(0.0, bottom), max: size }, ERROR_PANEL.with_alpha(0.55), None);
        self.painter.rect(&Aabb { min: DVec2::new(0.0, top), max: DVec2::new(size.x, bottom) }, ERROR_PANEL, None);
        for (text, color) in &paragraphs {
            self.painter.text(text, DVec2::new(gap, top + gap), *color, &self.style);
            top += self.style.measure(text).y + gap;
        }
        if error.is_stopped { bottom } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{core::raster::Fit, runtime::player::View};

    #[test]
    fn the_picture_is_scaled_by_a_whole_number_and_centred() {
        let view = View { picture: Bitmap::new(4, 2, 7).into(), ..View::default() };
        let mut frame = Bitmap::default();
        let letterbox = Letterbox::new(&view.picture, Fit::Whole, 14, 10);
        Overlay::default().compose(&Scene { view, ..Scene::default() }, &letterbox, &mut frame, Threads::ONE);
        let lit: Vec<usize> = (0..140).filter(|&index| frame.pixels[index] == 7).collect();
        assert_eq!((lit.len(), lit[0], lit[71]), (12 * 6, 2 * 14 + 1, 7 * 14 + 12));
        assert_eq!([letterbox.to_game(1.0, 2.0), letterbox.to_game(12.0, 0.0)], [[0.0, 0.0], [3.0, -1.0]]);
    }
}

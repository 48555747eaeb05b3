//! Lays the game's picture into the window, and draws over it there, so that the game's own pixels never change.

use glam::DVec2;

use crate::{
    collide::Aabb,
    raster::{Bitmap, Color, Font, Painter, text::Style},
    runtime::player::View,
    script::{Fault, Mark},
};

const PANEL: Color = Color(0xd810_1018);
const ERROR_PANEL: Color = Color(0xff1c_1020);
const RED: Color = Color(0xffff_7b72);
const YELLOW: Color = Color(0xffff_d866);
const GREEN: Color = Color(0xff5a_f78e);
const GREY: Color = Color(0xffa8_a8b8);

pub struct Letterbox {
    window: [usize; 2],
    corner: [usize; 2],
    factor: usize,
}

impl Letterbox {
    pub fn new(picture: &Bitmap, width: usize, height: usize) -> Letterbox {
        let factor = (width / picture.width).min(height / picture.height).max(1);
        let corner =
            [width.saturating_sub(picture.width * factor) / 2, height.saturating_sub(picture.height * factor) / 2];
        Letterbox { window: [width, height], corner, factor }
    }

    pub fn to_game(&self, x: f64, y: f64) -> [f64; 2] {
        [(x, self.corner[0]), (y, self.corner[1])].map(|(at, edge)| ((at - edge as f64) / self.factor as f64).floor())
    }

    fn to_window(&self, point: DVec2) -> DVec2 {
        point * self.factor as f64 + DVec2::from_array(self.corner.map(|edge| edge as f64))
    }
}

#[derive(Default)]
pub struct Overlay {
    font: Font,
}

impl Overlay {
    pub fn compose(&mut self, view: &View, letterbox: &Letterbox, frame: &mut Bitmap) {
        let ([width, height], [left, top]) = (letterbox.window, letterbox.corner);
        frame.width = width;
        frame.height = height;
        frame.pixels.clear();
        frame.pixels.resize(width * height, 0);
        frame.paste_enlarged(&view.picture, letterbox.factor, left, top);

        let size = DVec2::new(width as f64, height as f64);
        let scale = (size / DVec2::new(560.0, 320.0)).min_element().floor().clamp(1.0, 3.0);
        let style = Style { font: &self.font, scale, align: 0.0, wrap: Some((size.x - 16.0 * scale).max(1.0)) };
        Painter::plain(frame, |painter| {
            view.marks.iter().for_each(|mark| draw_mark(painter, mark, letterbox));
            for (text, corner) in [(&view.timings, DVec2::ZERO), (&view.status, DVec2::X), (&view.notice, DVec2::Y)] {
                let Some(text) = text else { continue };
                let extent = style.measure(text) + 8.0 * scale;
                let min = (size - extent) * corner;
                painter.rect(&Aabb { min, max: min + extent }, PANEL, None);
                painter.text(text, min + 4.0 * scale, Color::WHITE, &style);
            }
            if let Some((fault, advice)) = &view.fault {
                draw_fault(painter, &style, size, fault, advice, view.is_stopped);
            }
        });
    }
}

fn draw_mark(painter: &mut Painter, mark: &Mark, letterbox: &Letterbox) {
    let mut line =
        |a: DVec2, b: DVec2, color, width| painter.line(letterbox.to_window(a), letterbox.to_window(b), color, width);
    match *mark {
        Mark::Outline(ref points) => {
            points.iter().zip(points.iter().cycle().skip(1)).for_each(|(&a, &b)| line(a, b, GREEN, 1.0))
        }
        Mark::Ray([from, to]) => line(from, to, YELLOW, 1.0),
        Mark::Contact([point, tip]) => {
            line(point, tip, RED, 1.0);
            line(point, point, RED, 5.0);
        }
    }
}

/// Over the whole window if the game has stopped, and along the bottom if it plays on.
fn draw_fault(painter: &mut Painter, style: &Style, size: DVec2, fault: &Fault, advice: &str, is_stopped: bool) {
    let mut paragraphs = vec![(fault.message.chars().take(800).collect::<String>(), RED)];
    paragraphs
        .extend(fault.line().zip(fault.source_line()).map(|(number, text)| (format!("{number} | {text}"), YELLOW)));
    paragraphs.extend((is_stopped && !fault.stack.is_empty()).then(|| (fault.stack.join("\n"), GREY)));
    paragraphs.extend(fault.note.map(|note| (note.into(), YELLOW)));
    paragraphs.push((advice.into(), Color::WHITE));
    let gap = 8.0 * style.scale;
    let height = paragraphs.iter().fold(gap, |height, (text, _)| height + style.measure(text).y + gap);
    let mut top = if is_stopped { 0.0 } else { (size.y - height).max(0.0) };
    painter.rect(&Aabb { min: DVec2::new(0.0, top), max: size }, ERROR_PANEL, None);
    for (text, color) in &paragraphs {
        painter.text(text, DVec2::new(gap, top + gap), *color, style);
        top += style.measure(text).y + gap;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_is_scaled_by_a_whole_number_and_centred() {
        let (view, mut frame) = (View { picture: Bitmap::new(4, 2, 7), ..View::default() }, Bitmap::default());
        let letterbox = Letterbox::new(&view.picture, 14, 10);
        Overlay::default().compose(&view, &letterbox, &mut frame);
        let lit: Vec<usize> = (0..140).filter(|&index| frame.pixels[index] == 7).collect();
        assert_eq!((lit.len(), lit[0], lit[71]), (12 * 6, 2 * 14 + 1, 7 * 14 + 12));
        assert_eq!([letterbox.to_game(1.0, 2.0), letterbox.to_game(12.0, 0.0)], [[0.0, 0.0], [3.0, -1.0]]);
    }
}

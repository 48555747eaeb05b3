//! Draws the part of a map that shows.

use glam::DVec2;

use super::{Kind, Layer, Map, flipped_corners};
use crate::core::raster::{Image, Painter};

/// A repeating picture that would take more copies than this along an axis is too small to see.
const MAX_REPEATS: f64 = 2048.0;
/// Tiled rounds an object at half a pixel up, where a sprite rounds down.
const HALF_UP: f64 = 1.0 / 1024.0;

impl Kind {
    fn picture_at(&self, time: f64) -> Option<&Image> {
        let mut rest = if self.frames.len() > 1 {
            (time + 1e-9) % self.frames.iter().map(|frame| frame.1).sum::<f64>()
        } else {
            0.0
        };
        let showing = self.frames.iter().find(|(_, seconds)| {
            rest -= seconds;
            rest < 0.0
        });
        showing.or(self.frames.first()).map(|(image, _)| image)
    }
}

impl Map {
    /// The pictures of its tiles.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.kinds.iter().flat_map(|kind| &kind.frames).map(|(image, _)| image)
    }

    /// Whether drawing would read from this image's pixels.
    pub fn uses(&self, canvas: &Image) -> bool {
        self.images().any(|image| std::rc::Rc::ptr_eq(&image.texture, &canvas.texture))
    }

    /// Leaves out the objects that the script has taken, unless `with_taken`.
    pub fn draw(&self, painter: &mut Painter, layer: &Layer, time: f64, with_taken: bool) {
        painter.with_blend_mode(layer.blend_mode, |painter| self.draw_contents(painter, layer, time, with_taken));
    }

    fn draw_contents(&self, painter: &mut Painter, layer: &Layer, time: f64, with_taken: bool) {
        let visible = painter.visible_area();
        if !visible.size().is_finite() {
            return;
        }
        // Tiled's editor adds the origin, although its manual subtracts it.
        let drift = (visible.center() + self.parallax_origin) * (1.0 - layer.parallax);
        if let Some((image, repeats)) = &layer.picture {
            let local = visible.moved(-layer.offset - drift);
            let copies = |axis: usize| {
                let first = (local.min[axis] / image.size()[axis]).floor();
                let last = local.max[axis] / image.size()[axis];
                if repeats[axis] { first as i64..=last.min(first + MAX_REPEATS) as i64 } else { 0..=0 }
            };
            for (x, y) in copies(1).flat_map(|y| copies(0).map(move |x| (x, y))) {
                painter.plain_sprite(
                    image,
                    layer.offset + drift + DVec2::new(x as f64, y as f64) * image.size(),
                    layer.tint,
                );
            }
        }
        self.cells_within(
            layer,
            &visible.moved(-drift).grown(self.overhang[0]),
            self.is_reversed,
            |_, value, corner| {
                let kind = self.kind(value);
                if let Some(image) = kind.picture_at(time) {
                    let corners = self.tile_corners(value, corner).map(|corner| corner + drift);
                    painter.quad(image, corners, layer.tint, false);
                } else if let Some(color) = kind.color {
                    painter.aliased_shape(&self.cell_shape(corner + drift), color.times(layer.tint));
                }
            },
        );
        for tile in layer.loose_tiles.within(&visible.moved(-drift)) {
            let corners = flipped_corners(tile.area().moved(drift).corners(), tile.flips);
            painter.quad(&tile.image, corners, layer.tint.faded(tile.opacity), false);
        }
        for object in layer.objects.iter().filter(|object| with_taken || !self.taken.contains(&object.index)) {
            if let Some(image) = self.kind(object.value).picture_at(time) {
                let corners = flipped_corners(object.corners.map(|corner| corner + drift + HALF_UP), object.value);
                painter.quad(image, corners, layer.tint.faded(object.opacity), false);
            }
        }
    }
}

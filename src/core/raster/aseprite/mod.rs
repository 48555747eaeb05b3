//! Draws the frames of an Aseprite file as Aseprite exports them.

mod file;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, collections::HashMap, io::Read, rc::Rc};

use file::{Cel, File, Layer, TileFormat};
use flate2::read::ZlibDecoder;

use super::{
    Color,
    animation::{Animation, Reserve},
    color::scale_byte,
};
use crate::core::util::decode::DecodeError;

/// A small file can ask for any amount of work, through linked cels. This many pixels take a few seconds.
const MAX_PIXELS_DRAWN: usize = 1 << 29;

pub fn is_aseprite(bytes: &[u8]) -> bool {
    bytes.get(4..6) == Some(&[0xe0, 0xa5])
}

struct Renderer<'a> {
    file: &'a File<'a>,
    reserve: Reserve<'a>,
    palette: [Color; 256],
    /// The decompressed pixels of each tileset that has been used.
    tiles: HashMap<u32, Rc<[u8]>>,
    pixels_drawn: usize,
}

fn damaged(why: impl std::fmt::Display) -> String {
    format!("the Aseprite file is damaged: {why}")
}

fn decompress(data: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    ZlibDecoder::new(data).take(length as u64).read_to_end(&mut bytes).ok()?;
    (bytes.len() == length).then_some(bytes)
}

impl Renderer<'_> {
    fn count_work(&mut self, pixels: usize) -> Result<(), DecodeError> {
        self.pixels_drawn = self.pixels_drawn.saturating_add(pixels);
        if self.pixels_drawn > MAX_PIXELS_DRAWN {
            return Err(format!("its layers and frames are past the limit of {MAX_PIXELS_DRAWN} pixels in all").into());
        }
        Ok(())
    }

    fn color_at(&self, pixels: &[u8], index: usize, layer: &Layer) -> Color {
        match pixels[index * self.file.bytes_per_pixel..][..self.file.bytes_per_pixel] {
            [red, green, blue, alpha] => Color(u32::from_be_bytes([alpha, red, green, blue])),
            [grey, alpha] => Color(u32::from_be_bytes([alpha, grey, grey, grey])),
            [entry] if entry != self.file.transparent_index || layer.is_background => self.palette[usize::from(entry)],
            _ => Color(0),
        }
    }

    /// Draws the layers of a group, or of the whole sprite. `depth` counts the canvases that are in use.
    fn draw_group(&mut self, frame: usize, group: Option<usize>, depth: usize) -> Result<Vec<Color>, DecodeError> {
        let file = self.file;
        let [width, height] = file.size;
        let cels = &file.frames[frame].cels;
        (self.reserve)(width, height, depth)?;
        self.count_work(width * height + file.layers.len())?;
        let is_member = |layer: &Layer| if file.composes_groups { layer.parent == group } else { !layer.is_group };
        let mut members: Vec<_> =
            file.layers.iter().enumerate().filter(|(_, it)| it.is_shown && is_member(it)).collect();
        members.sort_by_key(|(index, _)| {
            let z_index = cels.get(index).map_or(0, |cel| i64::from(cel.z_index));
            (*index as i64 + z_index, z_index)
        });

        let mut canvas = vec![Color(0); width * height];
        for (index, layer) in members {
            if layer.is_group {
                for (pixel, color) in canvas.iter_mut().zip(self.draw_group(frame, Some(index), depth + 1)?) {
                    *pixel = layer.blend_mode.composite(*pixel, color, layer.opacity);
                }
            } else if let Some(cel) = cels.get(&index) {
                self.draw_cel(&mut canvas, cel, layer, frame)?;
            }
        }
        Ok(canvas)
    }

    fn draw_cel(&mut self, canvas: &mut [Color], cel: &Cel, layer: &Layer, frame: usize) -> Result<(), DecodeError> {
        let [width, height] = cel.size;
        (self.reserve)(width, height, 1)?;
        self.count_work(width * height)?;
        let length = width * height * cel.tile_format.map_or(self.file.bytes_per_pixel, |format| format.bytes);
        let data = if cel.is_compressed {
            decompress(cel.data, length).map(Cow::Owned)
        } else {
            cel.data.get(..length).map(Cow::Borrowed)
        };
        let data =
            data.ok_or_else(|| damaged(format!("in frame {}, the cel of {:?} lacks pixels", frame + 1, layer.name)))?;
        match cel.tile_format {
            Some(format) => self.draw_tiles(canvas, cel, layer, format, &data)?,
            None => self.paint(canvas, cel, layer, cel.size, |x, y| self.color_at(&data, y * width + x, layer)),
        }
        Ok(())
    }

    fn draw_tiles(
        &mut self,
        canvas: &mut [Color],
        cel: &Cel,
        layer: &Layer,
        format: TileFormat,
        cells: &[u8],
    ) -> Result<(), DecodeError> {
        let file = self.file;
        let name = &layer.name;
        let found = layer.tileset.and_then(|id| file.tilesets.get_key_value(&id));
        let (&id, tileset) = found.ok_or_else(|| damaged(format!("the layer {name:?} has no tileset")))?;
        let [width, height] = tileset.tile_size;
        if !self.tiles.contains_key(&id) {
            let data = tileset.data.ok_or_else(|| format!("the tiles of its layer {name:?} are in another file"))?;
            (self.reserve)(width, height, tileset.count)?;
            self.count_work((width * height).saturating_mul(tileset.count))?;
            let pixels = decompress(data, width * height * tileset.count * file.bytes_per_pixel);
            let pixels = pixels.ok_or_else(|| damaged(format!("the tileset of {name:?} lacks pixels")))?;
            self.tiles.insert(id, pixels.into());
        }
        self.count_work(canvas.len())?;
        let pixels = &self.tiles[&id];
        self.paint(canvas, cel, layer, [cel.size[0] * width, cel.size[1] * height], |x, y| {
            let bytes = &cells[(y / height * cel.size[0] + x / width) * format.bytes..][..format.bytes];
            let cell = bytes.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte));
            let tile = (cell & format.id) as usize;
            let x = if cell & format.flip_x == 0 { x % width } else { width - 1 - x % width };
            let y = if cell & format.flip_y == 0 { y % height } else { height - 1 - y % height };
            let (x, y) = if cell & format.flip_diagonal == 0 { (x, y) } else { (y, x) };
            let is_empty = tile >= tileset.count || tile == 0 && tileset.is_first_empty || x >= width || y >= height;
            if is_empty { Color(0) } else { self.color_at(pixels, (tile * height + y) * width + x, layer) }
        });
        Ok(())
    }

    /// Blends the part of a cel that lies on the canvas. `color_at` takes a place in the cel, which has that size in
    /// pixels.
    fn paint(
        &self,
        canvas: &mut [Color],
        cel: &Cel,
        layer: &Layer,
        size: [usize; 2],
        color_at: impl Fn(usize, usize) -> Color,
    ) {
        let opacity = scale_byte(layer.opacity.into(), cel.opacity.into()) as u8;
        let [left, top] = cel.position.map(i64::from);
        let overlap =
            |start: i64, axis: usize| start.max(0)..(start + size[axis] as i64).min(self.file.size[axis] as i64);
        for y in overlap(top, 1) {
            for x in overlap(left, 0) {
                let pixel = &mut canvas[y as usize * self.file.size[0] + x as usize];
                *pixel = layer.blend_mode.composite(*pixel, color_at((x - left) as usize, (y - top) as usize), opacity);
            }
        }
    }
}

/// Takes at most `max_frames` frames. A pixel that is not square becomes several.
pub fn decode(bytes: &[u8], max_frames: usize, reserve: Reserve) -> Result<Animation, DecodeError> {
    let file = File::parse(bytes, max_frames).map_err(damaged)?;
    let [pixel_width, pixel_height] = file.pixel_size;
    let width = file.size[0] * pixel_width;
    let height = file.size[1] * pixel_height;
    reserve(width, height, file.frames.len())?;

    let mut animation = Animation::default();
    let mut renderer =
        Renderer { file: &file, reserve, palette: [Color(0); 256], tiles: HashMap::new(), pixels_drawn: 0 };
    for (index, frame) in file.frames.iter().enumerate() {
        for &(entry, color) in &frame.palette_changes {
            renderer.palette[usize::from(entry)] = color;
        }
        let canvas = renderer.draw_group(index, None, 1)?;
        let pixel_at = |x: usize, y: usize| canvas[y / pixel_height * file.size[0] + x / pixel_width].to_pixel();
        animation.add_frame([width, height], frame.milliseconds.max(1).into(), pixel_at)?;
    }
    for tag in &file.tags {
        animation.add_tag(tag)?;
    }
    for (name, area) in &file.slices {
        let area = std::array::from_fn(|index| area[index] * file.pixel_size[index % 2] as f64);
        animation.slices.push((name.clone(), area));
    }
    Ok(animation)
}

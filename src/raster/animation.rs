//! Animations from Aseprite files and GIFs.

use std::io::Cursor;

use aseprite_loader::{
    binary::{
        blend_mode::BlendMode,
        chunks::{layer::LayerType, tags::AnimationDirection},
        color_depth::ColorDepth,
    },
    loader::{AsepriteFile, LayerSelection},
};
use image::{AnimationDecoder, ImageDecoder, codecs::gif::GifDecoder};

use super::{Bitmap, Color, Texture};

const MAX_FRAMES: usize = 10_000;

/// Is asked before that many frames of a width and a height are allocated, and may refuse.
pub type Reserve<'a> = &'a dyn Fn(usize, usize, usize) -> Result<(), String>;

#[derive(Default)]
pub struct Animation {
    /// The frames, each under the one before.
    sheet: Bitmap,
    pub milliseconds: Vec<f64>,
    /// Each with its frames in the order of one playing.
    pub tags: Vec<(String, Vec<usize>)>,
    /// Each with its x, y, width and height.
    pub slices: Vec<(String, [f64; 4])>,
}

pub fn is_aseprite(bytes: &[u8]) -> bool {
    bytes.get(4..6) == Some(&[0xe0, 0xa5])
}

impl Animation {
    pub fn decode(bytes: &[u8], reserve: Reserve) -> Result<Animation, String> {
        match bytes {
            _ if is_aseprite(bytes) => Animation::of_aseprite(bytes, MAX_FRAMES + 1, reserve),
            [b'G', b'I', b'F', ..] => Animation::of_gif(bytes, reserve),
            _ => {
                Err("it is not an Aseprite file or a GIF; for a sheet, use gfx.animation { frames = image:grid(w, h) }"
                    .into())
            }
        }
    }

    pub fn into_texture(self) -> Texture {
        Texture::new(self.sheet, false)
    }

    fn add_frame(&mut self, rgba: &[u8], width: usize, milliseconds: f64) -> Result<(), String> {
        if self.milliseconds.len() == MAX_FRAMES {
            return Err(format!("it is past the limit of {MAX_FRAMES} frames"));
        }
        let to_pixel = |&bytes: &[u8; 4]| Color(u32::from_be_bytes(bytes).rotate_right(8)).to_pixel();
        self.sheet.pixels.extend(rgba.as_chunks().0.iter().map(to_pixel));
        self.sheet.width = width;
        self.sheet.height = self.sheet.pixels.len() / width;
        self.milliseconds.push(milliseconds);
        Ok(())
    }

    fn of_gif(bytes: &[u8], reserve: Reserve) -> Result<Animation, String> {
        let broken = |error: image::ImageError| format!("the GIF is damaged ({error})");
        let decoder = GifDecoder::new(Cursor::new(bytes)).map_err(broken)?;
        let (width, height) = (decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
        let mut animation = Animation::default();
        reserve(width, height, 1)?;
        for frame in decoder.into_frames().take_while(|_| width * height > 0) {
            let frame = frame.map_err(broken)?;
            reserve(width, height, animation.milliseconds.len() + 1)?;
            let delay = std::time::Duration::from(frame.delay()).as_millis() as f64;
            // As in a browser, a frame with next to no delay lasts a tenth of a second.
            animation.add_frame(frame.buffer(), width, if delay <= 10.0 { 100.0 } else { delay })?;
        }
        if animation.milliseconds.is_empty() { Err("the GIF has no frames".into()) } else { Ok(animation) }
    }

    /// Takes at most `most` frames.
    pub fn of_aseprite(bytes: &[u8], most: usize, reserve: Reserve) -> Result<Animation, String> {
        let parsed = aseprite_loader::binary::file::parse_file(bytes);
        let layers = parsed.map_err(|_| "the Aseprite file is damaged or cut short")?.layers;
        if let Some(layer) = layers.iter().find(|layer| layer.layer_type == LayerType::Tilemap) {
            return Err(format!(
                "its layer {:?} is a tilemap; in Aseprite, convert it to an ordinary layer",
                layer.name
            ));
        }
        if let Some(layer) = layers.iter().find(|layer| matches!(layer.blend_mode, BlendMode::Unknown(_))) {
            return Err(format!("its layer {:?} has a blend mode that is not known", layer.name));
        }
        let mut file = AsepriteFile::load(bytes).map_err(|error| format!("the Aseprite file is damaged ({error})"))?;
        let (width, height, count) = (file.size().0.into(), file.size().1.into(), file.frames.len().min(most));
        if width * height * count == 0 || file.layers.len() != layers.len() {
            return Err("the Aseprite file is damaged".into());
        }
        reserve(width, height, count)?;
        check_cels(&file, reserve)?;

        let (mut animation, mut rgba) = (Animation::default(), vec![0; 4 * width * height]);
        let shown = LayerSelection::Mask(shown_layers(&file));
        for index in 0..count {
            arrange_cels(&mut file, index);
            rgba.fill(0);
            file.render_frame(index, &mut rgba, &shown)
                .map_err(|error| format!("the Aseprite file is damaged ({error})"))?;
            animation.add_frame(&rgba, width, file.frames[index].duration.max(1).into())?;
        }
        for tag in file.tags.iter().filter(|tag| usize::from(*tag.range.start()) < count) {
            let frames = usize::from(*tag.range.start())..count.min(usize::from(*tag.range.end()) + 1);
            animation.tags.push((tag.name.clone(), in_direction(frames.collect(), tag.direction)));
        }
        for (slice, key) in file.slices().iter().filter_map(|slice| Some((slice, slice.slice_keys.first()?))) {
            animation
                .slices
                .push((slice.name.into(), [key.x.into(), key.y.into(), key.width.into(), key.height.into()]));
        }
        Ok(animation)
    }
}

/// The crate would panic on a cel that does not decode.
fn check_cels(file: &AsepriteFile, reserve: Reserve) -> Result<(), String> {
    for (index, image) in file.images.iter().enumerate() {
        let (width, height) = (usize::from(image.width), usize::from(image.height));
        reserve(width, height, 1)?;
        let is_raw = !image.compressed && file.file.header.color_depth == ColorDepth::Rgba;
        if is_raw && image.data.len() != 4 * width * height
            || file.load_image(index, &mut vec![0; 4 * width * height]).is_err()
        {
            return Err("the Aseprite file has a damaged cel".into());
        }
    }
    Ok(())
}

/// A layer is exported if it and all its groups are visible, and it is no reference.
fn shown_layers(file: &AsepriteFile) -> Vec<bool> {
    use aseprite_loader::binary::chunks::layer::LayerFlags;
    let mut hidden_level = None;
    let layers = file.file.layers.iter().map(|layer| {
        let is_hidden = !layer.flags.contains(LayerFlags::VISIBLE) || layer.flags.contains(LayerFlags::REFERENCE);
        hidden_level =
            hidden_level.filter(|&level| layer.child_level > level).or(is_hidden.then_some(layer.child_level));
        hidden_level.is_none()
    });
    layers.collect()
}

/// The crate passes over a cel's own opacity and depth, so for each frame those are given to it as its layer's and as an order.
fn arrange_cels(file: &mut AsepriteFile, frame: usize) {
    let cels = &file.file.frames[frame].cels;
    for ((layer, original), cel) in file.layers.iter_mut().zip(&file.file.layers).zip(cels) {
        layer.opacity =
            super::color::scale_byte(original.opacity.into(), cel.as_ref().map_or(255, |cel| cel.opacity.into())) as u8;
    }
    let depth = |layer: usize| cels.get(layer).and_then(Option::as_ref).map_or(0, |cel| isize::from(cel.z_index));
    file.frames[frame]
        .cels
        .sort_by_key(|cel| (cel.layer_index as isize + depth(cel.layer_index), depth(cel.layer_index)));
}

fn in_direction(mut frames: Vec<usize>, direction: AnimationDirection) -> Vec<usize> {
    if matches!(direction, AnimationDirection::Reverse | AnimationDirection::PingPongReverse) {
        frames.reverse();
    }
    if matches!(direction, AnimationDirection::PingPong | AnimationDirection::PingPongReverse) {
        let way_back: Vec<usize> = frames.iter().skip(1).rev().skip(1).copied().collect();
        frames.extend(way_back);
    }
    frames
}

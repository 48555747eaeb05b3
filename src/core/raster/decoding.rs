//! Tells an image file's format by its first bytes, and decodes it as a texture or as an animation.

use std::{cell::RefCell, io::Cursor};

use image::{AnimationDecoder, ImageDecoder, ImageFormat, ImageReader, codecs::gif::GifDecoder};

use super::{
    Color, Texture,
    animation::{Animation, MAX_FRAMES, Reserve},
    aseprite::{self, is_aseprite},
};
use crate::core::util::decode::DecodeError;

impl Texture {
    /// `reserve` may refuse a width and height before any pixel is allocated.
    pub fn decode(
        bytes: &[u8],
        reserve: impl FnMut(usize, usize) -> Result<(), DecodeError>,
    ) -> Result<Texture, DecodeError> {
        let reserve = RefCell::new(reserve);
        if is_aseprite(bytes) {
            return aseprite::decode(bytes, 1, &|width, height, _| reserve.borrow_mut()(width, height))
                .map(Animation::into_texture);
        }
        let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
        let mut reader = ImageReader::with_format(
            Cursor::new(bytes),
            format.ok_or("it is not a PNG, JPEG, GIF or BMP, or an Aseprite file")?,
        );
        reader.no_limits();
        let broken = |error: image::ImageError| format!("the image is damaged ({error})");
        let mut decoder = reader.into_decoder().map_err(broken)?;
        reserve.borrow_mut()(decoder.dimensions().0 as usize, decoder.dimensions().1 as usize)?;
        let orientation = decoder.orientation().map_err(broken)?;
        let mut decoded = image::DynamicImage::from_decoder(decoder).map_err(broken)?;
        decoded.apply_orientation(orientation);
        let rgba = decoded.into_rgba8();
        let colors = rgba.pixels().map(|pixel| Color(u32::from_be_bytes(pixel.0).rotate_right(8)));
        Ok(Texture::from_colors(rgba.width() as usize, rgba.height() as usize, colors))
    }
}

impl Animation {
    pub fn decode(bytes: &[u8], reserve: Reserve) -> Result<Animation, DecodeError> {
        match bytes {
            _ if is_aseprite(bytes) => aseprite::decode(bytes, MAX_FRAMES + 1, reserve),
            [b'G', b'I', b'F', ..] => Animation::of_gif(bytes, reserve),
            _ => Err("it is not an Aseprite file, a JSON sprite sheet or a GIF; \
                for a plain sheet, use gfx.animation { frames = image:grid(w, h) }"
                .into()),
        }
    }

    fn of_gif(bytes: &[u8], reserve: Reserve) -> Result<Animation, DecodeError> {
        let broken = |error: image::ImageError| format!("the GIF is damaged ({error})");
        let decoder = GifDecoder::new(Cursor::new(bytes)).map_err(broken)?;
        let width = decoder.dimensions().0 as usize;
        let height = decoder.dimensions().1 as usize;
        let mut animation = Animation::default();
        reserve(width, height, 1)?;
        for frame in decoder.into_frames().take_while(|_| width * height > 0) {
            let frame = frame.map_err(broken)?;
            reserve(width, height, animation.milliseconds.len() + 1)?;
            let delay = std::time::Duration::from(frame.delay()).as_millis() as f64;
            let rgba = frame.buffer().as_chunks().0;
            let pixel_at = |x, y| Color(u32::from_be_bytes(rgba[y * width + x]).rotate_right(8)).to_pixel();
            // As in a browser, a frame with next to no delay lasts a tenth of a second.
            animation.add_frame([width, height], if delay <= 10.0 { 100.0 } else { delay }, pixel_at)?;
        }
        if animation.milliseconds.is_empty() { Err("the GIF has no frames".into()) } else { Ok(animation) }
    }
}

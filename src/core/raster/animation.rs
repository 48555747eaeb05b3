//! Frames with their durations and tags, from an Aseprite file, a JSON sprite sheet or a GIF.

use std::io::Cursor;

use image::{AnimationDecoder, ImageDecoder, codecs::gif::GifDecoder};

use super::{Bitmap, Color, Image, Texture, aseprite};
use crate::core::util::decode::DecodeError;

const MAX_FRAMES: usize = 10_000;
/// In all of an animation's tags, with their repeats.
const MAX_TAGGED_FRAMES: usize = 1_000_000;

/// Is asked before that many frames of a width and a height are allocated, and may refuse.
pub type Reserve<'a> = &'a dyn Fn(usize, usize, usize) -> Result<(), DecodeError>;
/// Takes a path from the folder of the file that names it.
pub type LoadImage<'a, 'b> = &'a mut (dyn FnMut(&str) -> Result<Image, DecodeError> + 'b);

#[derive(Default)]
pub struct Animation {
    /// The frames, each under the one before.
    sheet: Bitmap,
    pub milliseconds: Vec<f64>,
    pub tags: Vec<Tag>,
    /// Each with its x, y, width and height.
    pub slices: Vec<(String, [f64; 4])>,
    tagged_frames: usize,
}

pub struct Tag {
    pub name: String,
    /// In the order of one playing.
    pub frames: Vec<usize>,
    /// The frame that stays when it has played once.
    pub last: usize,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Reverse,
    PingPong,
    PingPongReverse,
}

/// A tag as Aseprite has it.
pub struct TagRange {
    pub name: String,
    pub first: usize,
    pub last: usize,
    pub direction: Direction,
    /// How many times it goes from one end to the other, or 0 for no end.
    pub repeat: usize,
}

impl Animation {
    pub fn decode(bytes: &[u8], reserve: Reserve) -> Result<Animation, DecodeError> {
        match bytes {
            _ if aseprite::is_aseprite(bytes) => aseprite::decode(bytes, MAX_FRAMES + 1, reserve),
            [b'G', b'I', b'F', ..] => Animation::of_gif(bytes, reserve),
            _ => Err("it is not an Aseprite file, a JSON sprite sheet or a GIF; \
                for a plain sheet, use gfx.animation { frames = image:grid(w, h) }"
                .into()),
        }
    }

    pub fn into_texture(self) -> Texture {
        Texture::new(self.sheet, false)
    }

    /// `pixel_at` gives premultiplied pixels.
    pub(super) fn add_frame(
        &mut self,
        [width, height]: [usize; 2],
        milliseconds: f64,
        pixel_at: impl Fn(usize, usize) -> u32,
    ) -> Result<(), DecodeError> {
        if self.milliseconds.len() == MAX_FRAMES {
            return Err(format!("it is past the limit of {MAX_FRAMES} frames").into());
        }
        for y in 0..height {
            self.sheet.pixels.extend((0..width).map(|x| pixel_at(x, y)));
        }
        self.sheet.width = width;
        self.sheet.height += height;
        self.milliseconds.push(milliseconds);
        Ok(())
    }

    /// A tag that lies past the frames is left out.
    pub(super) fn add_tag(&mut self, range: &TagRange) -> Result<(), DecodeError> {
        let mut pass: Vec<usize> = (range.first..self.milliseconds.len().min(range.last + 1)).collect();
        if pass.is_empty() {
            return Ok(());
        }
        self.tagged_frames += pass.len() * range.repeat.max(1);
        if self.tagged_frames > MAX_TAGGED_FRAMES {
            return Err(format!(
                "with its tag {:?}, it is past the limit of {MAX_TAGGED_FRAMES} tagged frames",
                range.name
            )
            .into());
        }
        if matches!(range.direction, Direction::Reverse | Direction::PingPongReverse) {
            pass.reverse();
        }
        let turns_round = matches!(range.direction, Direction::PingPong | Direction::PingPongReverse) && pass.len() > 1;
        let is_endless_ping_pong = turns_round && range.repeat == 0;
        let mut frames = pass.clone();
        for _ in 1..if is_endless_ping_pong { 2 } else { range.repeat } {
            if turns_round {
                pass.reverse();
            }
            // The frame at which it turns is shown once.
            frames.extend(&pass[usize::from(turns_round)..]);
        }
        let last = frames[frames.len() - 1];
        if is_endless_ping_pong {
            frames.pop();
        }
        self.tags.push(Tag { name: range.name.clone(), frames, last });
        Ok(())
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

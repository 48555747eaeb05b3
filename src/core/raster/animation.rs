//! Frames with their durations and tags, from an Aseprite file, a JSON sprite sheet or a GIF.

use super::{Bitmap, Image, Texture};
use crate::core::util::decode::DecodeError;

pub(super) const MAX_FRAMES: usize = 10_000;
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
}

//! The JSON sprite sheets that Aseprite and TexturePacker export, as an array or as a hash.

use std::collections::BTreeMap;

use serde_json::{Value, value::RawValue};

use super::{
    Image,
    animation::{Animation, Direction, LoadImage, Reserve, Tag, TagRange},
};
use crate::core::{storage::is_absolute, util::decode::DecodeError};

const DEFAULT_MILLISECONDS: f64 = 100.0;

type Fields<'a> = BTreeMap<String, &'a RawValue>;

struct Frame {
    name: String,
    milliseconds: f64,
    /// As it lies in the sheet.
    image: Image,
    /// Whether it was turned clockwise to fit there.
    is_rotated: bool,
    /// Where the image goes in the frame, which is larger if it was trimmed.
    corner: [usize; 2],
    size: [usize; 2],
}

fn parse<'a, T: serde_core::Deserialize<'a>>(text: &'a str) -> Result<T, DecodeError> {
    serde_json::from_str(text).map_err(|error| format!("the sprite sheet is damaged: {error}").into())
}

fn field(fields: &Fields, name: &str) -> Result<Value, DecodeError> {
    fields.get(name).map_or(Ok(Value::Null), |raw| parse(raw.get()))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Aseprite writes some numbers as text.
fn count(value: &Value) -> Option<usize> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    (0.0..=f64::from(u16::MAX)).contains(&number).then_some(number as usize)
}

fn pair(object: &Value, keys: [&str; 2]) -> Option<[usize; 2]> {
    Some([count(&object[keys[0]])?, count(&object[keys[1]])?])
}

/// Each with its name, in the order of the file.
fn frame_entries(frames: &RawValue) -> Result<Vec<(String, Value)>, DecodeError> {
    if frames.get().starts_with('[') {
        let named = |frame: Value| (frame["filename"].as_str().unwrap_or_default().to_owned(), frame);
        return Ok(parse::<Vec<Value>>(frames.get())?.into_iter().map(named).collect());
    }
    let mut entries: Vec<_> = parse::<Fields>(frames.get())?.into_iter().collect();
    // A map sorts its keys, but each raw value is a slice of the file.
    entries.sort_by_key(|(_, raw)| raw.get().as_ptr());
    entries.into_iter().map(|(name, raw)| Ok((name, parse(raw.get())?))).collect()
}

impl Frame {
    fn read(name: String, entry: &Value, sheet: &Image) -> Result<Frame, DecodeError> {
        let area = pair(&entry["frame"], ["x", "y"]).zip(pair(&entry["frame"], ["w", "h"]));
        let ([x, y], [width, height]) = area.ok_or_else(|| format!("its frame {name:?} has no place or no size"))?;
        let is_rotated = entry["rotated"] == true;
        let image = if is_rotated { sheet.sub(x, y, height, width) } else { sheet.sub(x, y, width, height) };
        let corner = pair(&entry["spriteSourceSize"], ["x", "y"]).unwrap_or_default();
        Ok(Frame {
            image: image.ok_or_else(|| format!("its frame {name:?} reaches outside the image"))?,
            name,
            milliseconds: entry["duration"].as_f64().unwrap_or(DEFAULT_MILLISECONDS).clamp(1.0, 1e9),
            is_rotated,
            corner,
            size: pair(&entry["sourceSize"], ["w", "h"]).unwrap_or([corner[0] + width, corner[1] + height]),
        })
    }

    fn pixel_at(&self, x: usize, y: usize) -> Option<u32> {
        let x = x.checked_sub(self.corner[0])?;
        let y = y.checked_sub(self.corner[1])?;
        let region = self.image.region;
        let (x, y) = if self.is_rotated { (region.width().checked_sub(y + 1)?, x) } else { (x, y) };
        let bitmap = self.image.texture.bitmap.borrow();
        (x < region.width() && y < region.height())
            .then(|| bitmap.pixels[(region.top + y) * bitmap.width + region.left + x])
    }
}

/// The frames of one image.
fn read_page(page: &Fields, load_image: LoadImage) -> Result<Vec<Frame>, DecodeError> {
    let entries = frame_entries(page.get("frames").ok_or("it is not a sprite sheet: it has no \"frames\"")?)?;
    let meta = field(page, "meta")?;
    let own_image = field(page, "image")?;
    let path = own_image.as_str().or(meta["image"].as_str()).ok_or("the sprite sheet does not name its image")?;
    // Aseprite may write the whole path that the image had on the artist's machine.
    let sheet = load_image(path.rsplit(['/', '\\']).next().filter(|_| is_absolute(path)).unwrap_or(path))?;
    entries.into_iter().map(|(name, entry)| Frame::read(name, &entry, &sheet)).collect()
}

fn read_tag(tag: &Value) -> Result<TagRange, DecodeError> {
    let name = tag["name"].as_str().unwrap_or_default().to_owned();
    let [first, last] = pair(tag, ["from", "to"]).ok_or_else(|| format!("its tag {name:?} has no frames"))?;
    let direction = match tag["direction"].as_str() {
        Some("reverse") => Direction::Reverse,
        Some("pingpong") => Direction::PingPong,
        Some("pingpong_reverse") => Direction::PingPongReverse,
        _ => Direction::Forward,
    };
    Ok(TagRange { name, first, last, direction, repeat: count(&tag["repeat"]).unwrap_or(0) })
}

/// TexturePacker's animations are lists of frames' names. Each frame's own name is a tag too.
fn add_named_tags(animation: &mut Animation, frames: &[Frame], lists: &Value) -> Result<(), DecodeError> {
    let indices: BTreeMap<&str, usize> = frames.iter().map(|frame| frame.name.as_str()).zip(0..).collect();
    for (name, list) in lists.as_object().into_iter().flatten() {
        let index_of = |frame: &Value| {
            let index = frame.as_str().and_then(|frame| indices.get(frame));
            index.copied().ok_or_else(|| format!("its animation {name:?} has the frame {frame}, which is not there"))
        };
        let frames: Vec<usize> = items(list).map(index_of).collect::<Result<_, _>>()?;
        animation.tags.extend(frames.last().copied().map(|last| Tag { name: name.clone(), frames, last }));
    }
    animation.tags.extend(indices.into_iter().map(|(name, last)| Tag { name: name.into(), frames: vec![last], last }));
    Ok(())
}

pub fn decode(text: &str, reserve: Reserve, load_image: LoadImage) -> Result<Animation, DecodeError> {
    let root: Fields = parse(text)?;
    let mut frames = Vec::new();
    // A sheet for Phaser lists several images.
    for page in
        root.get("textures").map_or_else(|| Ok(vec![root.clone()]), |pages| parse::<Vec<Fields>>(pages.get()))?
    {
        frames.extend(read_page(&page, load_image)?);
    }
    let size = [0, 1].map(|axis| frames.iter().map(|frame| frame.size[axis]).max().unwrap_or(0));
    if size.contains(&0) {
        return Err("the sprite sheet has no frames".into());
    }
    reserve(size[0], size[1], frames.len())?;

    let mut animation = Animation::default();
    for frame in &frames {
        animation.add_frame(size, frame.milliseconds, |x, y| frame.pixel_at(x, y).unwrap_or(0))?;
    }
    let meta = field(&root, "meta")?;
    for tag in items(&meta["frameTags"]) {
        animation.add_tag(&read_tag(tag)?)?;
    }
    add_named_tags(&mut animation, &frames, &field(&root, "animations")?)?;
    for slice in items(&meta["slices"]) {
        let area = ["x", "y", "w", "h"].map(|key| slice["keys"][0]["bounds"][key].as_f64().unwrap_or(0.0));
        animation.slices.push((slice["name"].as_str().unwrap_or_default().into(), area));
    }
    Ok(animation)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::{
        math::rng::Generator,
        raster::{Color, Texture},
    };

    const SHEET: &str = r#"{ "frames": {
        "run 9": { "frame": { "x": 0, "y": 0, "w": 1, "h": 2 }, "rotated": true, "duration": 50 },
        "run 10": { "frame": { "x": 2, "y": 0, "w": 1, "h": 1 }, "spriteSourceSize": { "x": 1, "y": 1 },
                    "sourceSize": { "w": 2, "h": 2 } } },
        "animations": { "back": ["run 10", "run 9"] },
        "meta": { "image": "C:\\art\\run.png", "frameTags": [{ "name": "twice", "from": 0, "to": 1, "repeat": "2" }] } }"#;

    fn load(text: &str) -> Result<Animation, DecodeError> {
        let sheet = || Texture::from_colors(3, 1, (1..).map(|blue| Color(0xff00_0000 | blue))).into();
        let reserve = |width, height, _| if width * height < 10_000 { Ok(()) } else { Err("too large".into()) };
        decode(text, &reserve, &mut |name| (name == "run.png").then(sheet).ok_or("gone".into()))
    }

    #[test]
    fn frames_keep_their_order_and_are_turned_back_and_untrimmed() {
        let animation = load(SHEET).unwrap();
        assert_eq!(animation.milliseconds, [50.0, 100.0]);
        assert_eq!((&animation.tags[0].frames, &animation.tags[1].frames), (&vec![0, 1, 0, 1], &vec![1, 0]));
        let pixels = animation.into_texture().bitmap.into_inner().pixels;
        assert_eq!(pixels.iter().map(|pixel| pixel & 255).collect::<Vec<_>>(), [2, 0, 1, 0, 0, 0, 0, 3]);
    }

    #[test]
    fn a_damaged_sheet_loads_or_is_refused() {
        let mut random = Generator::sfc32(1);
        let mut loaded = 0;
        for _ in 0..10_000 {
            let mut damaged = SHEET.to_owned();
            let at = random.int(0.0, damaged.len() as f64 - 1.0) as usize;
            let pieces = ["", "0", "3", "-1", "65535", "1e99", "[]", "\"", "null"];
            damaged.replace_range(at..=at, pieces[random.int(0.0, 8.0) as usize]);
            loaded += usize::from(load(&damaged).is_ok());
        }
        assert!((500..9500).contains(&loaded), "{loaded}");
    }
}

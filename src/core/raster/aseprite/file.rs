//! Reads the chunks of an Aseprite file, as `docs/ase-file-specs.md` in Aseprite's repository describes them. Pixels
//! stay compressed until a frame is drawn.

use std::collections::{BTreeMap, HashMap};

use crate::core::{
    raster::{
        BlendMode, Color,
        animation::{Direction, TagRange},
        byte_reader::ByteReader,
    },
    util::decode::DecodeError,
};

const FRAME_MAGIC: u16 = 0xf1fa;
const MAX_GROUP_DEPTH: usize = 64;

#[derive(Default)]
pub struct File<'a> {
    pub size: [usize; 2],
    /// 1 for an indexed sprite, 2 for a grey one and 4 for RGBA.
    pub bytes_per_pixel: usize,
    pub transparent_index: u8,
    /// The width and height of a pixel.
    pub pixel_size: [usize; 2],
    /// Whether a group is drawn by itself first, and then with its own opacity and blend mode.
    pub composes_groups: bool,
    pub layers: Vec<Layer>,
    pub frames: Vec<Frame<'a>>,
    pub tilesets: HashMap<u32, Tileset<'a>>,
    pub tags: Vec<TagRange>,
    pub slices: Vec<(String, [f64; 4])>,
    has_layer_opacity: bool,
    has_new_palette: bool,
    /// The index of the last layer at each depth.
    open_groups: Vec<usize>,
}

pub struct Layer {
    pub name: String,
    pub parent: Option<usize>,
    pub is_group: bool,
    /// It and all its groups are visible, and it is no reference.
    pub is_shown: bool,
    pub is_background: bool,
    pub blend_mode: BlendMode,
    pub opacity: u8,
    pub tileset: Option<u32>,
}

#[derive(Default)]
pub struct Frame<'a> {
    pub milliseconds: u16,
    /// By the layer's index.
    pub cels: BTreeMap<usize, Cel<'a>>,
    pub palette_changes: Vec<(u8, Color)>,
}

#[derive(Clone, Copy)]
pub struct Cel<'a> {
    pub position: [i16; 2],
    pub opacity: u8,
    pub z_index: i16,
    /// In pixels, or in tiles if it has `tile_format`.
    pub size: [usize; 2],
    pub tile_format: Option<TileFormat>,
    pub is_compressed: bool,
    pub data: &'a [u8],
}

/// The size of a tile's number, and the masks of its parts.
#[derive(Clone, Copy)]
pub struct TileFormat {
    pub bytes: usize,
    pub id: u32,
    pub flip_x: u32,
    pub flip_y: u32,
    pub flip_diagonal: u32,
}

pub struct Tileset<'a> {
    pub count: usize,
    pub tile_size: [usize; 2],
    pub is_first_empty: bool,
    /// Compressed, with each tile under the one before. There is none if the tiles are in another file.
    pub data: Option<&'a [u8]>,
}

fn read_size(reader: &mut ByteReader) -> Result<[usize; 2], DecodeError> {
    Ok([reader.u16()?.into(), reader.u16()?.into()])
}

fn read_text(reader: &mut ByteReader) -> Result<String, DecodeError> {
    let length = reader.u16()?;
    Ok(String::from_utf8_lossy(reader.take(length.into())?).into())
}

/// A frame or a chunk, whose length includes itself.
fn read_block<'a>(reader: &mut ByteReader<'a>) -> Result<ByteReader<'a>, DecodeError> {
    let length = reader.u32()? as usize;
    Ok(ByteReader(reader.take(length.saturating_sub(4))?))
}

fn read_palette(mut chunk: ByteReader, frame: &mut Frame) -> Result<(), DecodeError> {
    let _size = chunk.u32()?;
    let first = chunk.u32()?;
    let last = chunk.u32()?;
    chunk.take(8)?;
    // No pixel can name an entry past 255.
    for index in (first..=last).map_while(|index| u8::try_from(index).ok()) {
        let has_name = chunk.u16()? & 1 != 0;
        frame.palette_changes.push((index, Color(u32::from_be_bytes(chunk.array()?).rotate_right(8))));
        if has_name {
            read_text(&mut chunk)?;
        }
    }
    Ok(())
}

/// `widen` makes a byte of a channel.
fn read_old_palette(mut chunk: ByteReader, frame: &mut Frame, widen: fn(u8) -> u8) -> Result<(), DecodeError> {
    let mut index = 0u8;
    for _ in 0..chunk.u16()? {
        index = index.wrapping_add(chunk.u8()?);
        // A count of 0 stands for 256.
        for _ in 0..=chunk.u8()?.wrapping_sub(1) {
            let [red, green, blue] = chunk.array()?.map(widen);
            frame.palette_changes.push((index, Color(u32::from_be_bytes([255, red, green, blue]))));
            index = index.wrapping_add(1);
        }
    }
    Ok(())
}

impl<'a> File<'a> {
    /// Reads at most `max_frames` frames.
    pub fn parse(bytes: &'a [u8], max_frames: usize) -> Result<File<'a>, DecodeError> {
        let mut reader = ByteReader(bytes);
        let mut header = ByteReader(reader.take(128)?);
        header.take(6)?;
        let frame_count = usize::from(header.u16()?);
        let size = read_size(&mut header)?;
        let depth = header.u16()?;
        let flags = header.u32()?;
        let default_milliseconds = header.u16()?;
        header.take(8)?;
        let transparent_index = header.u8()?;
        header.take(5)?;
        let pixel_size = header.array()?.map(usize::from);
        if ![8, 16, 32].contains(&depth) {
            return Err(format!("it has {depth} bits for a pixel").into());
        }
        if frame_count == 0 || size.contains(&0) {
            return Err("it has no frames or no size".into());
        }
        let mut file = File {
            size,
            bytes_per_pixel: usize::from(depth / 8),
            transparent_index,
            pixel_size: if pixel_size.contains(&0) || pixel_size[0] == pixel_size[1] { [1, 1] } else { pixel_size },
            has_layer_opacity: flags & 1 != 0,
            composes_groups: flags & 2 != 0,
            ..File::default()
        };
        for number in 1..=frame_count.min(max_frames) {
            file.read_frame(&mut reader, default_milliseconds)
                .map_err(|error| error.map_message(|why| format!("in frame {number}, {why}")))?;
        }
        Ok(file)
    }

    fn read_frame(&mut self, reader: &mut ByteReader<'a>, default_milliseconds: u16) -> Result<(), DecodeError> {
        let mut block = read_block(reader)?;
        if block.u16()? != FRAME_MAGIC {
            return Err("the header is wrong".into());
        }
        let old_count = block.u16()?;
        let milliseconds = block.u16()?;
        let _ = block.u16()?;
        let count = block.u32()?;
        let milliseconds = if milliseconds == 0 { default_milliseconds } else { milliseconds };
        let mut frame = Frame { milliseconds, ..Frame::default() };
        for _ in 0..if count == 0 { old_count.into() } else { count } {
            let mut chunk = read_block(&mut block)?;
            match chunk.u16()? {
                0x0004 if !self.has_new_palette => read_old_palette(chunk, &mut frame, |channel| channel)?,
                0x0011 if !self.has_new_palette => read_old_palette(chunk, &mut frame, |it| it << 2 | it >> 4)?,
                0x2004 => self.read_layer(chunk)?,
                0x2005 => self.read_cel(chunk, &mut frame)?,
                0x2018 => self.read_tags(chunk)?,
                0x2019 => {
                    self.has_new_palette = true;
                    read_palette(chunk, &mut frame)?;
                }
                0x2022 => self.read_slice(chunk)?,
                0x2023 => self.read_tileset(chunk)?,
                _ => {}
            }
        }
        self.frames.push(frame);
        Ok(())
    }

    fn read_layer(&mut self, mut chunk: ByteReader) -> Result<(), DecodeError> {
        const VISIBLE: u16 = 1;
        const BACKGROUND: u16 = 8;
        const REFERENCE: u16 = 64;
        let flags = chunk.u16()?;
        let kind = chunk.u16()?;
        let depth = usize::from(chunk.u16()?);
        chunk.take(4)?;
        let mode = chunk.u16()?;
        let opacity = chunk.u8()?;
        chunk.take(3)?;
        let name = read_text(&mut chunk)?;
        if depth > MAX_GROUP_DEPTH {
            return Err(format!("the layer {name:?} is more than {MAX_GROUP_DEPTH} groups deep").into());
        }
        self.open_groups.truncate(depth);
        let parent = self.open_groups.last().copied();
        let is_group = kind == 1;
        let is_background = flags & BACKGROUND != 0;
        let is_plain = is_background || is_group && !self.composes_groups;
        let blend_mode = BlendMode::from_number(if is_plain { 0 } else { mode })
            .ok_or_else(|| format!("the layer {name:?} has a blend mode that is not known"))?;
        if is_group {
            self.open_groups.push(self.layers.len());
        }
        self.layers.push(Layer {
            name,
            parent,
            is_group,
            is_shown: flags & (VISIBLE | REFERENCE) == VISIBLE && parent.is_none_or(|it| self.layers[it].is_shown),
            is_background,
            blend_mode,
            opacity: if !is_plain && (is_group || self.has_layer_opacity) { opacity } else { 255 },
            tileset: if kind == 2 { Some(chunk.u32()?) } else { None },
        });
        Ok(())
    }

    fn read_cel(&self, mut chunk: ByteReader<'a>, frame: &mut Frame<'a>) -> Result<(), DecodeError> {
        let layer = usize::from(chunk.u16()?);
        let position = [chunk.i16()?, chunk.i16()?];
        let opacity = chunk.u8()?;
        let kind = chunk.u16()?;
        let z_index = chunk.i16()?;
        chunk.take(5)?;
        if layer >= self.layers.len() {
            return Err(format!("a cel is in layer {}, of {}", layer + 1, self.layers.len()).into());
        }
        let cel = match kind {
            0 | 2 | 3 => {
                let size = read_size(&mut chunk)?;
                let tile_format = if kind == 3 { Some(TileFormat::read(&mut chunk)?) } else { None };
                Cel { position, opacity, z_index, size, tile_format, is_compressed: kind != 0, data: chunk.0 }
            }
            1 => {
                let linked = self.frames.get(usize::from(chunk.u16()?)).and_then(|frame| frame.cels.get(&layer));
                Cel { position, opacity, z_index, ..*linked.ok_or("a cel is linked to one that is not there")? }
            }
            _ => return Err("a cel is of a kind that is not known".into()),
        };
        frame.cels.insert(layer, cel);
        Ok(())
    }

    fn read_tags(&mut self, mut chunk: ByteReader) -> Result<(), DecodeError> {
        let count = chunk.u16()?;
        chunk.take(8)?;
        for _ in 0..count {
            let [first, last] = read_size(&mut chunk)?;
            let direction = match chunk.u8()? {
                1 => Direction::Reverse,
                2 => Direction::PingPong,
                3 => Direction::PingPongReverse,
                _ => Direction::Forward,
            };
            let repeat = chunk.u16()?.into();
            chunk.take(10)?;
            self.tags.push(TagRange { name: read_text(&mut chunk)?, first, last, direction, repeat });
        }
        Ok(())
    }

    fn read_slice(&mut self, mut chunk: ByteReader) -> Result<(), DecodeError> {
        let key_count = chunk.u32()?;
        chunk.take(8)?;
        let name = read_text(&mut chunk)?;
        if key_count > 0 {
            chunk.take(4)?;
            let area = [chunk.i32()?, chunk.i32()?, chunk.i32()?, chunk.i32()?];
            self.slices.push((name, area.map(f64::from)));
        }
        Ok(())
    }

    fn read_tileset(&mut self, mut chunk: ByteReader<'a>) -> Result<(), DecodeError> {
        const LINKED: u32 = 1;
        const EMBEDDED: u32 = 2;
        const FIRST_IS_EMPTY: u32 = 4;
        let id = chunk.u32()?;
        let flags = chunk.u32()?;
        let count = chunk.u32()? as usize;
        let tile_size = read_size(&mut chunk)?;
        chunk.take(16)?;
        read_text(&mut chunk)?;
        if flags & LINKED != 0 {
            chunk.take(8)?;
        }
        let data = if flags & EMBEDDED != 0 { chunk.u32().map(|_length| Some(chunk.0))? } else { None };
        self.tilesets.insert(id, Tileset { count, tile_size, is_first_empty: flags & FIRST_IS_EMPTY != 0, data });
        Ok(())
    }
}

impl TileFormat {
    fn read(chunk: &mut ByteReader) -> Result<TileFormat, DecodeError> {
        let bits = chunk.u16()?;
        if ![8, 16, 32].contains(&bits) {
            return Err(format!("a tilemap has {bits} bits for a tile").into());
        }
        let id = chunk.u32()?;
        let flip_x = chunk.u32()?;
        let flip_y = chunk.u32()?;
        let flip_diagonal = chunk.u32()?;
        chunk.take(10)?;
        Ok(TileFormat { bytes: usize::from(bits / 8), id, flip_x, flip_y, flip_diagonal })
    }
}

//! The cells of a tile layer, in each of the ways that Tiled writes them.

use std::io::Read;

use base64::{
    Engine,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use serde_json::Value;

use super::node::Node;
use crate::core::util::decode::{Budget, DecodeError};

/// A rectangle of cells: a whole layer, or a piece of an infinite one.
pub struct Chunk {
    /// Its first column and row.
    pub corner: [i64; 2],
    pub width: usize,
    /// Each is a tile's global id with its flips, or 0.
    pub cells: Vec<u32>,
}

pub fn decode_base64(text: &str) -> Result<Vec<u8>, DecodeError> {
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let letters: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(letters);
    decoded.map_err(|_| "its base64 is damaged".into())
}

/// Reads no more than one cell past `count`.
fn unpack(text: &str, compression: &str, count: usize) -> Result<Vec<u32>, DecodeError> {
    let packed = decode_base64(text)?;
    let damaged = |_| format!("its {compression} data is damaged");
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "gzip" | "zlib" if packed.starts_with(&[0x1f, 0x8b]) => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        "gzip" | "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        "zstd" => {
            let decoder = ruzstd::decoding::StreamingDecoder::new(&packed[..]);
            Box::new(decoder.map_err(std::io::Error::other).map_err(damaged)?)
        }
        other => return Err(format!("the compression {other:?} is not supported").into()),
    };
    let mut bytes = Vec::new();
    reader.take(4 * count as u64 + 4).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes.as_chunks().0.iter().map(|&cell| u32::from_le_bytes(cell)).collect())
}

fn read_chunk(layer: Node, chunk: Node, budget: &dyn Budget) -> Result<Chunk, DecodeError> {
    let width = chunk.count("width");
    let height = chunk.count("height");
    let count = width.saturating_mul(height);
    budget.reserve(count.saturating_mul(12))?;
    let not_a_tile = |cell: &dyn std::fmt::Display| format!("it is damaged: {cell} is not a tile's number");
    let cells: Vec<u32> = match (chunk.get("data").0, layer.text("encoding")) {
        (Value::Array(cells), _) => {
            let cell_of =
                |cell: &Value| Node(cell).as_number().or(cell.is_null().then_some(0.0)).ok_or(not_a_tile(cell));
            cells.iter().map(|cell| cell_of(cell).map(|number| number as i64 as u32)).collect::<Result<_, _>>()?
        }
        (Value::String(text), _) if text.trim().is_empty() => Vec::new(),
        (Value::String(text), "base64") => unpack(text, layer.text("compression"), count)?,
        (Value::String(text), "csv") => (text.trim_end().trim_end_matches(',').split(','))
            .map(|cell| cell.trim().parse::<i64>().map(|number| number as u32))
            .map(|cell| cell.map_err(|_| "it is damaged: a cell is not a tile's number"))
            .collect::<Result<_, _>>()?,
        (Value::String(_), other) => return Err(format!("the encoding {other:?} is not supported").into()),
        _ => Vec::new(),
    };
    // A list of elements may stop early.
    let may_be_short = cells.is_empty() || chunk.get("data").0.is_array() && !chunk.get("width").0.is_number();
    if cells.len() > count || cells.len() < count && !may_be_short {
        return Err(format!("it is damaged: it is {width} by {height}, and has {} cells", cells.len()).into());
    }
    Ok(Chunk { corner: ["x", "y"].map(|key| chunk.number(key) as i64), width, cells })
}

pub fn chunks(layer: Node, budget: &dyn Budget) -> Result<Vec<Chunk>, DecodeError> {
    let read = |chunk| read_chunk(layer, chunk, budget);
    let chunks =
        if layer.has("chunks") { layer.list("chunks").map(read).collect() } else { read(layer).map(|it| vec![it]) };
    chunks.map_err(|error| error.map_message(|why| format!("layer {:?}: {why}", layer.text("name"))))
}

impl Chunk {
    /// The cells that are not empty, with their columns and rows.
    pub fn filled(&self) -> impl Iterator<Item = ([i64; 2], u32)> {
        let position_of =
            |index: usize| [self.corner[0] + (index % self.width) as i64, self.corner[1] + (index / self.width) as i64];
        self.cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| **cell != 0)
            .map(move |(index, &cell)| (position_of(index), cell))
    }
}

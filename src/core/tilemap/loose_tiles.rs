//! Pictures that lie anywhere on a layer, and on top of each other. They are sorted into buckets, so that drawing
//! looks only at those near the view.

use std::collections::BTreeMap;

use glam::DVec2;

use crate::core::{collide::Aabb, raster::Image};

/// The side of a bucket, in pixels.
const BUCKET: f64 = 128.0;

pub struct LooseTile {
    pub image: Image,
    /// Of its top-left corner.
    pub position: DVec2,
    /// As a cell would hold them.
    pub flips: u32,
    pub opacity: f64,
}

#[derive(Default)]
pub struct LooseTiles {
    /// In the order of drawing.
    tiles: Vec<LooseTile>,
    /// The tiles' indices, by the row and then the column of the bucket that each one's corner is in.
    rows: BTreeMap<i64, BTreeMap<i64, Vec<u32>>>,
    largest_side: f64,
}

fn bucket_of(point: DVec2) -> [i64; 2] {
    (point / BUCKET).floor().to_array().map(|index| index as i64)
}

impl LooseTile {
    pub fn area(&self) -> Aabb {
        Aabb { min: self.position, max: self.position + self.image.size() }
    }
}

impl LooseTiles {
    pub fn push(&mut self, tile: LooseTile) {
        let [column, row] = bucket_of(tile.position);
        self.rows.entry(row).or_default().entry(column).or_default().push(self.tiles.len() as u32);
        self.largest_side = self.largest_side.max(tile.image.size().max_element());
        self.tiles.push(tile);
    }

    /// Those that may reach into an area, in the order of drawing.
    pub fn within(&self, area: &Aabb) -> impl Iterator<Item = &LooseTile> {
        let [left, top] = bucket_of(area.min - self.largest_side);
        let [right, bottom] = bucket_of(area.max);
        let rows = self.rows.range(top..=bottom.max(top));
        let buckets = rows.flat_map(|(_, row)| row.range(left..=right.max(left)));
        let mut indices: Vec<u32> = buckets.flat_map(|(_, indices)| indices).copied().collect();
        indices.sort_unstable();
        indices.into_iter().map(|index| &self.tiles[index as usize])
    }

    /// With the pixels of the first one's sheet, which is the sheet of all.
    pub fn bytes(&self) -> usize {
        let sheet = self.tiles.first().map_or(0, |tile| 4 * tile.image.texture.bitmap.borrow().pixels.len());
        sheet + self.tiles.len() * size_of::<LooseTile>()
    }
}

//! Grids of tiles, from text or from Tiled. The grid is its own index, so only tiles that are near cost anything.
//! Depends on `collide`, `raster` and `storage`.

#[cfg(test)]
pub mod cave;
mod draw;
pub mod paths;
mod solids;
mod terrain;
pub mod tiled;

use std::{collections::BTreeSet, rc::Rc};

use glam::DVec2;
pub use solids::{Selection, Tiles};
use xxhash_rust::xxh3::Xxh3;

use crate::core::{
    collide::{Aabb, Shape},
    raster::{BlendMode, Color, Image},
    util::snapshot_cache::SnapshotCache,
};

/// A cell holds the index of its tile in `Map::kinds`, 0 for none, under these bits.
pub const FLIP_X: u32 = 1 << 31;
pub const FLIP_Y: u32 = 1 << 30;
/// Applied before the other two.
pub const FLIP_DIAGONAL: u32 = 1 << 29;
pub const FLIP_BITS: u32 = FLIP_X | FLIP_Y | FLIP_DIAGONAL;
pub const KIND_BITS: u32 = FLIP_DIAGONAL - 1;

#[derive(Clone, Default)]
pub struct Kind {
    /// Each picture, with the seconds that it shows for.
    pub frames: Vec<(Image, f64)>,
    pub color: Option<Color>,
    /// The size of its picture, before any scaling.
    pub own_size: DVec2,
    /// A tile stands on its cell's bottom-left corner, moved by `offset`.
    pub size: DVec2,
    pub offset: DVec2,
    /// From the tile's top-left corner. With none, the cell is the shape.
    pub shapes: Vec<Shape>,
    pub one_way: bool,
}

/// A tile that is placed freely, and is only a picture.
#[derive(Clone)]
pub struct TileObject {
    /// As a cell would hold it.
    pub value: u32,
    /// Clockwise from its top left.
    pub corners: [DVec2; 4],
    pub opacity: f64,
    /// Its number among all the map's objects.
    pub index: usize,
}

#[derive(Clone)]
pub struct Layer {
    pub cells: Vec<u32>,
    pub offset: DVec2,
    pub parallax: DVec2,
    pub tint: Color,
    /// In place of the painter's own.
    pub blend_mode: BlendMode,
    pub visible: bool,
    pub one_way: bool,
    /// An image layer has this and no cells: its picture, and whether that repeats along each axis.
    pub picture: Option<(Image, [bool; 2])>,
    /// An object layer has these and no cells, in the order of drawing.
    pub objects: Vec<TileObject>,
}

#[derive(Clone)]
pub struct Map {
    pub cell: DVec2,
    /// The column and row, from 0, of the first cell. An infinite map's may be negative.
    pub first: [i64; 2],
    pub counts: [usize; 2],
    pub kinds: Vec<Kind>,
    pub layers: Vec<Layer>,
    /// The point of the map at which parallax layers line up.
    pub parallax_origin: DVec2,
    /// Whether tiles are drawn from the right, and whether from the bottom.
    pub is_reversed: [bool; 2],
    /// The objects that the script has taken, and draws itself.
    pub taken: BTreeSet<usize>,
    /// Once a path has been asked for.
    pub costs: Option<terrain::Costs>,
    pub snapshot_cache: SnapshotCache<Map>,
    /// How far a picture, and a shape, may reach out of its cell.
    overhang: [f64; 2],
}

impl Layer {
    pub fn of_cells(cells: Vec<u32>) -> Layer {
        let offset = DVec2::ZERO;
        let parallax = DVec2::ONE;
        Layer {
            cells,
            offset,
            parallax,
            tint: Color::WHITE,
            blend_mode: BlendMode::Normal,
            visible: true,
            one_way: false,
            picture: None,
            objects: Vec::new(),
        }
    }
}

impl Map {
    /// `kinds[0]` stands for no tile.
    pub fn new(cell: DVec2, first: [i64; 2], counts: [usize; 2], kinds: Vec<Kind>, layers: Vec<Layer>) -> Map {
        let mut map = Map {
            cell,
            first,
            counts,
            kinds,
            layers,
            parallax_origin: DVec2::ZERO,
            is_reversed: [false; 2],
            taken: BTreeSet::new(),
            costs: None,
            snapshot_cache: SnapshotCache::default(),
            overhang: [0.0; 2],
        };
        let beyond = |bounds: Aabb| (-bounds.min).max(bounds.max - cell).max_element();
        for kind in 1..map.kinds.len() as u32 {
            for value in (0..8).map(|flips| kind | flips << 29) {
                let shapes = (0..map.kinds[kind as usize].shapes.len()).map(|part| map.shape(value, part, DVec2::ZERO));
                map.overhang[1] = shapes.map(|shape| beyond(shape.bounds())).fold(map.overhang[1], f64::max);
                map.overhang[0] = map.overhang[0].max(beyond(map.tile_area(value, DVec2::ZERO)));
            }
        }
        map
    }

    pub fn bounds(&self) -> Aabb {
        let min = DVec2::from_array(self.first.map(|first| first as f64)) * self.cell;
        Aabb { min, max: min + DVec2::from_array(self.counts.map(|count| count as f64)) * self.cell }
    }

    pub fn bytes(&self) -> usize {
        let mut textures: Vec<_> = self.images().map(|image| &image.texture).collect();
        textures.extend(self.layers.iter().flat_map(|layer| &layer.picture).map(|picture| &picture.0.texture));
        textures.sort_by_key(|texture| Rc::as_ptr(texture));
        textures.dedup_by_key(|texture| Rc::as_ptr(texture));
        let pixels: usize = textures.iter().map(|texture| texture.bitmap.borrow().pixels.len()).sum();
        4 * (pixels + self.layers.iter().map(|layer| layer.cells.len()).sum::<usize>())
    }

    /// Covers the cells and their pictures.
    pub fn checksum(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for layer in &self.layers {
            hasher.update(bytemuck::cast_slice(&layer.cells));
        }
        for image in self.images() {
            hasher.update(&image.checksum().to_le_bytes());
        }
        hasher.digest()
    }

    /// The top-left corner of a cell.
    fn corner(&self, layer: &Layer, column: usize, row: usize) -> DVec2 {
        DVec2::new((self.first[0] + column as i64) as f64, (self.first[1] + row as i64) as f64) * self.cell
            + layer.offset
    }

    /// Visits the filled cells of a layer that the area touches, row by row, with their places, values and corners.
    /// `is_reversed` tells whether the columns, and the rows, are gone through backward.
    #[inline]
    fn cells_within(
        &self,
        layer: &Layer,
        area: &Aabb,
        is_reversed: [bool; 2],
        mut visit: impl FnMut(usize, u32, DVec2),
    ) {
        let local = area.moved(-layer.offset - self.bounds().min);
        let range = |axis: usize| {
            let low = local.min[axis] / self.cell[axis];
            let high = local.max[axis] / self.cell[axis] + 1.0;
            low as usize..(high as usize).min(if layer.cells.is_empty() { 0 } else { self.counts[axis] })
        };
        let in_order = |range: std::ops::Range<usize>, axis: usize| {
            range.clone().map(move |at| if is_reversed[axis] { range.start + range.end - 1 - at } else { at })
        };
        let columns = range(0);
        for row in in_order(range(1), 1) {
            for column in in_order(columns.clone(), 0) {
                let cell_index = row * self.counts[0] + column;
                if layer.cells[cell_index] != 0 {
                    visit(cell_index, layer.cells[cell_index], self.corner(layer, column, row));
                }
            }
        }
    }

    fn kind(&self, value: u32) -> &Kind {
        &self.kinds[(value & KIND_BITS) as usize]
    }

    /// Where a tile's picture goes, given its cell's corner.
    fn tile_area(&self, value: u32, corner: DVec2) -> Aabb {
        let kind = self.kind(value);
        let size = if value & FLIP_DIAGONAL == 0 { kind.size } else { DVec2::new(kind.size.y, kind.size.x) };
        let min = corner + kind.offset + DVec2::new(0.0, self.cell.y - size.y);
        Aabb { min, max: min + size }
    }
}

/// Where a point of a tile, from its top-left corner, lands once the tile is flipped into the area.
fn flipped(point: DVec2, value: u32, area: &Aabb) -> DVec2 {
    let point = if value & FLIP_DIAGONAL == 0 { point } else { DVec2::new(point.y, point.x) };
    DVec2::new(
        if value & FLIP_X == 0 { area.min.x + point.x } else { area.max.x - point.x },
        if value & FLIP_Y == 0 { area.min.y + point.y } else { area.max.y - point.y },
    )
}

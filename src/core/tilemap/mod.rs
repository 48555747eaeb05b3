//! Grids of tiles, from text, Tiled or LDtk. The grid is its own index, so only tiles that are near cost anything.
//! Depends on `collide`, `raster` and `storage`.

#[cfg(test)]
pub mod cave;
mod draw;
pub mod grid;
pub mod ldtk;
mod loose_tiles;
pub mod paths;
mod solids;
mod terrain;
pub mod tiled;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use glam::DVec2;
use grid::Grid;
use loose_tiles::LooseTiles;
pub use solids::{Selection, Tiles};
use xxhash_rust::xxh3::Xxh3;

use crate::core::{
    collide::{Aabb, Outline, Shape},
    math::vector::from_angle,
    raster::{BlendMode, Color, Image},
    storage::Contents,
    util::snapshot_cache::SnapshotCache,
};

/// A cell holds the index of its tile in `Map::kinds`, 0 for none, under these bits.
pub const FLIP_X: u32 = 1 << 31;
pub const FLIP_Y: u32 = 1 << 30;
/// Applied before the other two. On a hexagonal map it is instead a turn by 60 degrees, after them.
pub const FLIP_DIAGONAL: u32 = 1 << 29;
/// Means something only on a hexagonal map.
pub const TURN_120: u32 = 1 << 28;
pub const FLIP_BITS: u32 = FLIP_X | FLIP_Y | FLIP_DIAGONAL | TURN_120;
pub const KIND_BITS: u32 = !FLIP_BITS;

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
    /// LDtk's pictures, which are drawn over the cells.
    pub loose_tiles: Rc<LooseTiles>,
}

#[derive(Clone)]
pub struct Map {
    pub grid: Grid,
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
    /// The shape of a cell that is not a rect.
    cell_outline: Option<Rc<Outline>>,
}

/// One of a map's objects, as a script is told of it.
pub struct Object {
    pub shape: Shape,
    pub fields: serde_json::Map<String, serde_json::Value>,
}

/// A map from an editor's file, and what a script is told about it.
pub struct Loaded {
    pub map: Map,
    /// The map's properties, each tile's that has any by its number, and each layer's name and properties.
    pub description: serde_json::Value,
    pub objects: Vec<Object>,
    pub files: BTreeMap<String, Contents>,
    pub warnings: Vec<String>,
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
            loose_tiles: Rc::default(),
        }
    }
}

impl Map {
    /// `kinds[0]` stands for no tile.
    pub fn new(grid: Grid, first: [i64; 2], counts: [usize; 2], kinds: Vec<Kind>, layers: Vec<Layer>) -> Map {
        let mut map = Map {
            grid,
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
            cell_outline: (!grid.is_orthogonal()).then(|| Rc::new(Outline::new(grid.outline()))),
        };
        for kind in 1..map.kinds.len() as u32 {
            map.add_overhang_of(kind);
        }
        map
    }

    fn add_overhang_of(&mut self, kind: u32) {
        let size = self.grid.size;
        let beyond = |bounds: Aabb| (-bounds.min).max(bounds.max - size).max_element();
        for value in (0..16).map(|flips| kind | flips << TURN_120.trailing_zeros()) {
            let shapes = (0..self.kind(kind).shapes.len()).map(|part| self.shape(value, part, DVec2::ZERO));
            self.overhang[1] = shapes.map(|shape| beyond(shape.bounds())).fold(self.overhang[1], f64::max);
            self.overhang[0] = self.overhang[0].max(beyond(Aabb::around(self.tile_corners(value, DVec2::ZERO))));
        }
    }

    /// For a map from text. The picture fills a square cell. On other cells it keeps its proportions, so it may be tall.
    pub fn set_picture(&mut self, number: u32, image: Image) {
        let Some(kind) = self.kinds.get_mut(number as usize) else { return };
        if !self.grid.is_orthogonal() {
            kind.size = image.size() * self.grid.size.x / image.size().x;
        }
        kind.frames = vec![(image, 1.0)];
        self.add_overhang_of(number);
    }

    /// Of the cells, without their layers' offsets.
    pub fn bounds(&self) -> Aabb {
        self.grid.bounds(self.first, self.counts)
    }

    pub fn bytes(&self) -> usize {
        let mut textures: Vec<_> = self.images().map(|image| &image.texture).collect();
        textures.extend(self.layers.iter().flat_map(|layer| &layer.picture).map(|picture| &picture.0.texture));
        textures.sort_by_key(|texture| Rc::as_ptr(texture));
        textures.dedup_by_key(|texture| Rc::as_ptr(texture));
        let pixels: usize = textures.iter().map(|texture| texture.bitmap.borrow().pixels.len()).sum();
        let layers: usize = self.layers.iter().map(|layer| 4 * layer.cells.len() + layer.loose_tiles.bytes()).sum();
        4 * pixels + layers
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

    /// Visits the filled cells of a layer that the area touches, with their indices, values and corners.
    #[inline]
    fn cells_within(
        &self,
        layer: &Layer,
        area: &Aabb,
        is_reversed: [bool; 2],
        mut visit: impl FnMut(usize, u32, DVec2),
    ) {
        if layer.cells.is_empty() {
            return;
        }
        self.grid.visit_cells(self.first, self.counts, &area.moved(-layer.offset), is_reversed, |cell| {
            let index = (cell[1] - self.first[1]) as usize * self.counts[0] + (cell[0] - self.first[0]) as usize;
            if layer.cells[index] != 0 {
                visit(index, layer.cells[index], self.grid.corner(cell) + layer.offset);
            }
        });
    }

    fn kind(&self, value: u32) -> &Kind {
        &self.kinds[(value & KIND_BITS) as usize]
    }

    /// A cell's value without its turn, and the angle of that.
    #[inline]
    fn split_turn(&self, value: u32) -> (u32, f64) {
        if !self.grid.is_hexagonal() {
            return (value, 0.0);
        }
        let sixths = u32::from(value & FLIP_DIAGONAL != 0) + 2 * u32::from(value & TURN_120 != 0);
        (value & !(FLIP_DIAGONAL | TURN_120), f64::from(sixths) * std::f64::consts::FRAC_PI_3)
    }

    /// Where a tile's picture goes before any turn, given its cell's corner.
    fn tile_area(&self, value: u32, corner: DVec2) -> Aabb {
        let kind = self.kind(value);
        let size = if value & FLIP_DIAGONAL == 0 { kind.size } else { DVec2::new(kind.size.y, kind.size.x) };
        let min = corner + kind.offset + DVec2::new(0.0, self.grid.size.y - size.y);
        Aabb { min, max: min + size }
    }

    /// Where the corners of a tile's picture go, clockwise from its top left.
    #[inline]
    fn tile_corners(&self, value: u32, corner: DVec2) -> [DVec2; 4] {
        let (value, angle) = self.split_turn(value);
        let area = self.tile_area(value, corner);
        flipped_corners(area.corners(), value).map(|point| turned(point, angle, &area))
    }
}

/// Where a picture's corners go, clockwise from its top left.
#[inline]
fn flipped_corners(corners: [DVec2; 4], value: u32) -> [DVec2; 4] {
    let mirror = usize::from(value & FLIP_X != 0) ^ (3 * usize::from(value & FLIP_Y != 0));
    let order = if value & FLIP_DIAGONAL == 0 { [0, 1, 2, 3] } else { [0, 3, 2, 1] };
    order.map(|corner| corners[corner ^ mirror])
}

/// About the area's centre.
#[inline]
fn turned(point: DVec2, angle: f64, area: &Aabb) -> DVec2 {
    if angle == 0.0 { point } else { area.center() + from_angle(angle).rotate(point - area.center()) }
}

/// Where a point of a tile, from its top-left corner, lands once the tile is flipped into the area.
fn flipped(point: DVec2, value: u32, area: &Aabb) -> DVec2 {
    let point = if value & FLIP_DIAGONAL == 0 { point } else { DVec2::new(point.y, point.x) };
    DVec2::new(
        if value & FLIP_X == 0 { area.min.x + point.x } else { area.max.x - point.x },
        if value & FLIP_Y == 0 { area.min.y + point.y } else { area.max.y - point.y },
    )
}

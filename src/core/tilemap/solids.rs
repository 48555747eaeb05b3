//! A map's tiles as a collision target.

use std::{cell::RefCell, rc::Rc};

use std::ops::Range;

use glam::DVec2;

use super::{FLIP_DIAGONAL, KIND_BITS, Map, flipped, turned};
use crate::core::collide::{Aabb, Index, Item, Outline, Shape};

/// A tile counts if its kind or its layer is marked.
pub struct Selection {
    pub kinds: Vec<bool>,
    pub layers: Vec<bool>,
}

/// An item's id counts through the layers, their cells, and `PARTS` shapes for each cell.
pub struct Tiles {
    pub map: Rc<RefCell<Map>>,
    pub selection: Selection,
}

/// What an item's id stands for.
pub struct TileItem {
    pub layer: usize,
    /// Its column and row, from 0 at the origin.
    pub cell: [i64; 2],
    pub kind: u32,
    pub corner: DVec2,
    /// `None` if it is the rect of its cell.
    pub shape: Option<Shape>,
}

impl Map {
    pub const PARTS: u64 = 1024;

    /// The shape of the cell with this corner.
    #[inline]
    pub(super) fn cell_shape(&self, corner: DVec2) -> Shape {
        match &self.cell_outline {
            Some(outline) => Shape::polygon(outline.clone(), corner, 0.0),
            None => Shape::Rect(Aabb { min: corner, max: corner + self.grid.size }),
        }
    }

    /// One shape of the tile whose cell has this corner.
    pub(super) fn shape(&self, value: u32, part: usize, corner: DVec2) -> Shape {
        let Some(shape) = self.kind(value).shapes.get(part) else { return self.cell_shape(corner) };
        let (value, angle) = self.split_turn(value);
        let area = self.tile_area(value, corner);
        if value < FLIP_DIAGONAL && angle == 0.0 {
            return shape.moved(area.min);
        }
        let to_world = |point: DVec2| turned(flipped(point, value, &area), angle, &area);
        let polygon = |points: Vec<DVec2>| {
            let outline = Outline::new(points.into_iter().map(|point| to_world(point) - corner).collect());
            Shape::polygon(Rc::new(outline), corner, 0.0)
        };
        match *shape {
            Shape::Rect(bounds) if angle != 0.0 => polygon(bounds.corners().into()),
            Shape::Rect(bounds) => Shape::Rect(Aabb::around([to_world(bounds.min), to_world(bounds.max)])),
            Shape::Circle { center, radius } => Shape::Circle { center: to_world(center), radius },
            Shape::Capsule { a, b, radius } => Shape::Capsule { a: to_world(a), b: to_world(b), radius },
            Shape::Turned { .. } => polygon(shape.part(0).points.to_vec()),
            Shape::Polygon { ref outline, position, axis, .. } => {
                polygon(outline.vertices.iter().map(|&vertex| position + axis.rotate(vertex)).collect())
            }
        }
    }

    /// The index of a cell in each layer, if it is on the map.
    pub fn cell_at(&self, cell: [i64; 2]) -> Option<usize> {
        let inside =
            |axis: usize| usize::try_from(cell[axis] - self.first[axis]).ok().filter(|it| *it < self.counts[axis]);
        Some(inside(1)? * self.counts[0] + inside(0)?)
    }

    /// The cells of the map that share an edge with a cell.
    pub fn neighbors(&self, cell: [i64; 2]) -> impl Iterator<Item = [i64; 2]> {
        let across_edges = self.grid.steps(self.grid.parity(cell)).into_iter().filter(|step| step.beside.is_none());
        let cells = across_edges.map(move |step| [cell[0] + step.offset[0], cell[1] + step.offset[1]]);
        cells.filter(|cell| self.cell_at(*cell).is_some())
    }

    /// Returns the ids that the cell's items had.
    pub fn set_tile(&mut self, layer: usize, cell: usize, kind: u32) -> Option<Range<u64>> {
        self.kinds.get(kind as usize)?;
        let old = std::mem::replace(self.layers.get_mut(layer)?.cells.get_mut(cell)?, kind);
        self.update_cost(cell);
        let first = (layer * self.counts[0] * self.counts[1] + cell) as u64 * Map::PARTS;
        Some(first..first + self.kind(old).shapes.len().max(1) as u64)
    }

    pub fn item(&self, id: u64) -> Option<TileItem> {
        let cell = (id / Map::PARTS) as usize;
        let part = (id % Map::PARTS) as usize;
        let layer = cell.checked_div(self.counts[0] * self.counts[1])?;
        let index = cell % (self.counts[0] * self.counts[1]);
        let column = index % self.counts[0];
        let row = index / self.counts[0];
        let value = *self.layers.get(layer)?.cells.get(index)?;
        let cell = [column as i64 + self.first[0], row as i64 + self.first[1]];
        let corner = self.grid.corner(cell) + self.layers[layer].offset;
        let is_plain_rect = self.kind(value).shapes.is_empty() && self.grid.is_orthogonal();
        let shape = (!is_plain_rect).then(|| self.shape(value, part, corner));
        Some(TileItem { layer, cell, kind: value & KIND_BITS, corner, shape })
    }
}

#[cfg(feature = "physics")]
impl Tiles {
    /// How far a tile's shape may reach from its own centre.
    pub fn reach(&self) -> f64 {
        let map = self.map.borrow();
        map.grid.size.max_element() / 2.0 + map.overhang[1]
    }

    /// Where the shapes of an item's cell may be.
    pub fn area_of(&self, id: u64) -> Option<Aabb> {
        let map = self.map.borrow();
        let corner = map.item(id)?.corner;
        Some(Aabb { min: corner, max: corner + map.grid.size }.grown(map.overhang[1]))
    }
}

impl Index for Tiles {
    fn bounds(&self) -> Aabb {
        let map = self.map.borrow();
        let layers = map.layers.iter().map(|layer| map.bounds().moved(layer.offset));
        layers.fold(map.bounds(), |total, bounds| total.union(&bounds)).grown(map.overhang[1])
    }

    fn within(&self, area: &Aabb, visit: &mut dyn FnMut(Item, &Shape)) {
        let map = self.map.borrow();
        for (index, (layer, &whole_layer)) in map.layers.iter().zip(&self.selection.layers).enumerate() {
            map.cells_within(layer, &area.grown(map.overhang[1]), [false; 2], |cell, value, corner| {
                if !whole_layer && self.selection.kinds.get((value & KIND_BITS) as usize) != Some(&true) {
                    return;
                }
                for part in 0..map.kind(value).shapes.len().max(1) {
                    let id = (index * layer.cells.len() + cell) as u64 * Map::PARTS + part as u64;
                    let item =
                        Item { order: id + 1, id, one_way: layer.one_way || map.kind(value).one_way, fixed: true };
                    visit(item, &map.shape(value, part, corner));
                }
            });
        }
    }

    /// Looks a few cells ahead at a time. A tile belongs to the stretch in which `start` first meets its bounds.
    fn along(&self, start: &Aabb, direction: DVec2, mut reach: f64, visit: &mut dyn FnMut(Item, &Shape) -> f64) {
        let Some((enter, exit)) = start.passage(direction, reach, &self.bounds().grown(1.0)) else { return };
        // Far away, a step of a few cells would be lost in rounding.
        let stride =
            (3.0 * self.map.borrow().grid.size.max_element()).max(start.size().max_element()).max(enter * 1e-12);
        let mut from = enter;
        while from <= reach.min(exit) {
            let area = start.moved(direction * from).swept(direction * stride).grown(1.0);
            let to = from + stride;
            self.within(&area, &mut |item, shape| {
                if start.passage(direction, reach, &shape.bounds()).is_some_and(|(met, _)| (from..to).contains(&met)) {
                    reach = reach.min(visit(item, shape));
                }
            });
            from = if direction == DVec2::ZERO { f64::INFINITY } else { to };
        }
    }
}

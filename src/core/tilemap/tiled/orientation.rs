//! The grid of each of Tiled's orientations.

use glam::{DAffine2, DVec2};

use super::node::Node;
use crate::core::{
    tilemap::grid::{Grid, Orientation, Stagger},
    util::decode::DecodeError,
};

pub fn grid_of(map: Node) -> Result<Grid, DecodeError> {
    let size = map.point("tilewidth", "tileheight").floor();
    let grid = match map.text("orientation") {
        "" | "orthogonal" => Grid::orthogonal(size),
        "isometric" => {
            let left = (map.count("height") as f64 - 1.0) * size.x / 2.0;
            Grid { size, orientation: Orientation::Isometric, origin: DVec2::new(left, 0.0) }
        }
        name @ ("staggered" | "hexagonal") => {
            let axis = usize::from(map.text("staggeraxis") != "x");
            let side = if name == "hexagonal" { (map.count("hexsidelength") as f64).min(size[axis]) } else { 0.0 };
            // Tiled keeps a cell's corners on whole pixels.
            let sides = DVec2::AXES[axis] * side;
            let size = ((size - sides) / 2.0).floor() * 2.0 + sides;
            let stagger = Stagger { axis, moves_even: map.text("staggerindex") == "even", side };
            Grid { size, orientation: Orientation::Staggered(stagger), origin: DVec2::ZERO }
        }
        other => return Err(format!("{other} maps are not supported").into()),
    };
    if grid.size.min_element() < 1.0 { Err("its tiles have no size".into()) } else { Ok(grid) }
}

/// On an isometric map, an object's coordinates go along the columns and the rows, and a cell is as wide as it is high.
/// This takes them to the picture.
pub fn projection(grid: &Grid) -> Option<DAffine2> {
    let along_column = DVec2::new(grid.size.x / grid.size.y, 1.0) / 2.0;
    let along_row = DVec2::new(-along_column.x, along_column.y);
    let top = grid.origin + DVec2::X * grid.size.x / 2.0;
    (grid.orientation == Orientation::Isometric).then_some(DAffine2::from_cols(along_column, along_row, top))
}

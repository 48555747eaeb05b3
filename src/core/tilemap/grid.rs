//! The geometry of a map's cells: squares, diamonds or hexagons, laid out as in Tiled.

use glam::DVec2;

use crate::core::collide::Aabb;

/// A column and a row, from 0.
pub type Cell = [i64; 2];

#[derive(Clone, Copy, PartialEq)]
pub enum Orientation {
    Orthogonal,
    /// Columns run down to the right, and rows down to the left.
    Isometric,
    Staggered(Stagger),
}

/// Every other row, or column, is moved along by half a cell.
#[derive(Clone, Copy, PartialEq)]
pub struct Stagger {
    /// 1 if it is rows that take turns, and 0 if it is columns.
    pub axis: usize,
    pub moves_even: bool,
    /// The length of a hexagon's two sides along that axis. With none, the cell is a diamond.
    pub side: f64,
}

#[derive(Clone, Copy)]
pub struct Grid {
    /// Of the box around a cell.
    pub size: DVec2,
    pub orientation: Orientation,
    /// The top-left corner of that box for the cell 0, 0, before any staggering.
    pub origin: DVec2,
}

/// The grids of maps that are made from text.
#[derive(Clone, Copy, PartialEq)]
pub enum GridShape {
    Square,
    Isometric,
    /// With a point at the top. The second row is moved to the right.
    Hex,
    /// The second column is moved down.
    FlatHex,
}

/// A way from a cell to a neighbour. A step across a corner names the two steps that lie beside it.
#[derive(Clone, Copy)]
pub struct Step {
    pub offset: Cell,
    pub opposite: usize,
    pub beside: Option<[usize; 2]>,
}

impl GridShape {
    /// The grid of a map with so many rows, whose top left is at 0, 0.
    pub fn grid(self, size: DVec2, rows: usize) -> Grid {
        let hexagons =
            |axis: usize| Orientation::Staggered(Stagger { axis, moves_even: false, side: size[axis] / 2.0 });
        let (orientation, left) = match self {
            GridShape::Square => (Orientation::Orthogonal, 0.0),
            GridShape::Isometric => (Orientation::Isometric, (rows as f64 - 1.0) * size.x / 2.0),
            GridShape::Hex => (hexagons(1), 0.0),
            GridShape::FlatHex => (hexagons(0), 0.0),
        };
        Grid { size, orientation, origin: DVec2::new(left, 0.0) }
    }
}

impl Stagger {
    fn is_moved(&self, line: i64) -> bool {
        (line % 2 == 0) == self.moves_even
    }

    /// A pair whose first part is along the lines that take turns, and whose second goes from line to line.
    fn pair<T>(&self, along: T, across: T) -> [T; 2] {
        if self.axis == 1 { [along, across] } else { [across, along] }
    }

    /// From one line to the next.
    fn spacing(&self, size: DVec2) -> f64 {
        (size[self.axis] + self.side) / 2.0
    }
}

impl Grid {
    pub fn orthogonal(size: DVec2) -> Grid {
        Grid { size, orientation: Orientation::Orthogonal, origin: DVec2::ZERO }
    }

    pub fn is_orthogonal(&self) -> bool {
        self.orientation == Orientation::Orthogonal
    }

    pub fn is_hexagonal(&self) -> bool {
        matches!(self.orientation, Orientation::Staggered(stagger) if stagger.side > 0.0)
    }

    /// The top-left corner of the box around a cell.
    #[inline]
    pub fn corner(&self, cell: Cell) -> DVec2 {
        let [column, row] = cell.map(|index| index as f64);
        let offset = match self.orientation {
            Orientation::Orthogonal => DVec2::new(column, row) * self.size,
            Orientation::Isometric => DVec2::new(column - row, column + row) * self.size / 2.0,
            Orientation::Staggered(stagger) => {
                let line = cell[stagger.axis];
                let along = cell[1 - stagger.axis] as f64 + if stagger.is_moved(line) { 0.5 } else { 0.0 };
                stagger.pair(along * self.size[1 - stagger.axis], line as f64 * stagger.spacing(self.size)).into()
            }
        };
        self.origin + offset
    }

    #[inline]
    pub fn center(&self, cell: Cell) -> DVec2 {
        self.corner(cell) + self.size / 2.0
    }

    /// The cell that a point is in, as whole numbers of any size.
    #[inline]
    pub fn cell_at(&self, point: DVec2) -> DVec2 {
        let local = point - self.origin;
        let share = local / self.size;
        match self.orientation {
            Orientation::Orthogonal => share.floor(),
            Orientation::Isometric => DVec2::new(share.y + share.x - 0.5, share.y - share.x + 0.5).floor(),
            Orientation::Staggered(stagger) => {
                let along_in =
                    |line: f64| share[1 - stagger.axis] - if stagger.is_moved(line as i64) { 0.5 } else { 0.0 };
                let spacing = stagger.spacing(self.size);
                let line = (local[stagger.axis] / spacing).floor();
                // Beside the pointed start of a cell lie two of the line before.
                let from_middle = (along_in(line) - along_in(line).floor() - 0.5).abs();
                let is_beside =
                    local[stagger.axis] - line * spacing < from_middle * (self.size[stagger.axis] - stagger.side);
                let line = if is_beside { line - 1.0 } else { line };
                stagger.pair(along_in(line).floor(), line).into()
            }
        }
    }

    /// The corners of a cell, from the corner of its box.
    pub fn outline(&self) -> Vec<DVec2> {
        let stagger = match self.orientation {
            Orientation::Orthogonal => return Aabb { min: DVec2::ZERO, max: self.size }.corners().into(),
            Orientation::Isometric => Stagger { axis: 1, moves_even: false, side: 0.0 },
            Orientation::Staggered(stagger) => stagger,
        };
        let width = self.size[1 - stagger.axis];
        let length = self.size[stagger.axis];
        let tip = (length - stagger.side) / 2.0;
        let corners = [
            (width / 2.0, 0.0),
            (width, tip),
            (width, length - tip),
            (width / 2.0, length),
            (0.0, length - tip),
            (0.0, tip),
        ];
        let mut outline: Vec<DVec2> =
            corners.iter().map(|&(along, across)| stagger.pair(along, across).into()).collect();
        outline.dedup();
        outline
    }

    /// The box around a block of cells.
    pub fn bounds(&self, first: Cell, counts: [usize; 2]) -> Aabb {
        if counts.contains(&0) {
            return Aabb::point(self.corner(first));
        }
        // The two at each end, since one of those is staggered.
        let ends = |axis: usize| {
            let last = first[axis] + counts[axis] as i64 - 1;
            [first[axis], last.min(first[axis] + 1), last]
        };
        let corners = ends(0).into_iter().flat_map(|column| ends(1).map(|row| self.corner([column, row])));
        Aabb::around(corners.flat_map(|corner| [corner, corner + self.size]))
    }

    /// Which list of `steps` a cell has.
    #[inline]
    pub fn parity(&self, cell: Cell) -> usize {
        match self.orientation {
            Orientation::Staggered(stagger) => stagger.is_moved(cell[stagger.axis]).into(),
            _ => 0,
        }
    }

    /// The steps from a cell: first those across its edges, in order round it, and then those across its corners.
    pub fn steps(&self, parity: usize) -> Vec<Step> {
        let offsets: Vec<Cell> = match self.orientation {
            Orientation::Staggered(stagger) => {
                let after = parity as i64;
                let before = after - 1;
                let offsets = if self.is_hexagonal() {
                    &[(1, 0), (after, 1), (before, 1), (-1, 0), (before, -1), (after, -1)][..]
                } else {
                    &[(after, 1), (before, 1), (before, -1), (after, -1), (0, 2), (-1, 0), (0, -2), (1, 0)]
                };
                offsets.iter().map(|&(along, across)| stagger.pair(along, across)).collect()
            }
            _ => vec![[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]],
        };
        let edges = if self.is_hexagonal() { 6 } else { 4 };
        let step = |(index, offset): (usize, Cell)| Step {
            offset,
            opposite: index / edges * edges + (index + edges / 2) % edges,
            beside: (index >= edges).then(|| [index % edges, (index + 1) % edges]),
        };
        offsets.into_iter().enumerate().map(step).collect()
    }

    /// Visits the cells of a block whose boxes an area touches, in the order in which Tiled draws them. On an orthogonal
    /// grid, `is_reversed` tells whether the columns, and the rows, are gone through backward.
    #[inline]
    pub fn visit_cells(
        &self,
        first: Cell,
        counts: [usize; 2],
        area: &Aabb,
        is_reversed: [bool; 2],
        mut visit: impl FnMut(Cell),
    ) {
        let local = area.moved(-self.origin);
        let last = [0, 1].map(|axis| first[axis] + counts[axis] as i64 - 1);
        // The multiples of a spacing at which a box would reach into the area.
        let touched = |axis: usize, spacing: f64, low: i64, high: i64| {
            let start = ((local.min[axis] - self.size[axis]) / spacing).floor() + 1.0;
            (start as i64).max(low)..((local.max[axis] / spacing).floor() as i64).min(high) + 1
        };
        match self.orientation {
            Orientation::Orthogonal => {
                let in_order = |axis: usize| {
                    // A cast rounds down as `floor` does, since what lies before the first cell is cut off.
                    let start = first[axis] as f64 * self.size[axis];
                    let low = ((local.min[axis] - start) / self.size[axis]) as usize;
                    let high = (((local.max[axis] - start) / self.size[axis] + 1.0) as usize).min(counts[axis]);
                    (low..high)
                        .map(move |at| first[axis] + if is_reversed[axis] { low + high - 1 - at } else { at } as i64)
                };
                let columns = in_order(0);
                for row in in_order(1) {
                    for column in columns.clone() {
                        visit([column, row]);
                    }
                }
            }
            Orientation::Isometric => {
                let differences = touched(0, self.size.x / 2.0, first[0] - last[1], last[0] - first[1]);
                if differences.is_empty() {
                    return;
                }
                for sum in touched(1, self.size.y / 2.0, first[0] + first[1], last[0] + last[1]) {
                    let low = (sum + differences.start + 1).div_euclid(2).max(first[0]).max(sum - last[1]);
                    let high = (sum + differences.end - 1).div_euclid(2).min(last[0]).min(sum - first[1]);
                    for column in low..=high {
                        visit([column, sum - column]);
                    }
                }
            }
            Orientation::Staggered(stagger) => {
                let along_axis = 1 - stagger.axis;
                let lines = touched(stagger.axis, stagger.spacing(self.size), first[stagger.axis], last[stagger.axis]);
                let halves =
                    touched(along_axis, self.size[along_axis] / 2.0, 2 * first[along_axis], 2 * last[along_axis] + 1);
                let [columns, rows] = stagger.pair(halves, lines);
                for row in rows {
                    for column in columns.clone() {
                        let [half, line] = stagger.pair(column, row);
                        if (half % 2 != 0) == stagger.is_moved(line) {
                            visit(stagger.pair(half.div_euclid(2), line));
                        }
                    }
                }
            }
        }
    }
}

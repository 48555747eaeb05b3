//! Pathfinding on a grid of costs. One path is found by A*, whose heuristic on squares is the octile distance. A flow
//! field, which leads from every cell to one goal, is found by Dijkstra's algorithm.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::DVec2;

use super::grid::{Cell, Grid};

/// The closed cells all round a grid, so that no step leaves it.
const BORDER: usize = 2;
/// In place of a step: the cell is where the search began, or was not reached.
const NO_STEP: u8 = 8;
/// Costs whose ratio is within this differ only by rounding.
const ROUNDING_MARGIN: f64 = 1.0 + 1e-13;

/// A step to a neighbour, ready for a search.
#[derive(Clone, Copy, Default)]
struct Move {
    /// From index to index.
    offset: isize,
    length: f64,
    /// The index of the move that leads back.
    opposite: u8,
    /// A bit for each move that has to be open too, so that no corner is cut.
    needs: u8,
}

/// Where a grid's cells lie, and how they connect.
#[derive(Clone, Copy)]
pub struct Layout {
    grid: Grid,
    first: Cell,
    counts: [usize; 2],
    /// For each parity of a cell.
    moves: [[Move; 8]; 2],
    /// How many of those there are without the diagonal ones, and with them.
    move_counts: [usize; 2],
}

#[derive(Clone)]
pub struct Terrain {
    layout: Layout,
    /// What entering each cell costs for each pixel of the way. It is infinite for a closed one.
    costs: Vec<f64>,
    /// No cell has ever cost less.
    least_cost: f64,
    /// What the last path's search left, and the cells that it has to be cleared from.
    search: Flow,
    touched: Vec<u32>,
}

/// For each cell, the cost of the way between it and where a search began, and the step that leads toward there.
#[derive(Clone)]
pub struct Flow {
    layout: Layout,
    distances: Vec<f64>,
    steps: Vec<u8>,
}

impl Layout {
    pub fn new(grid: Grid, first: Cell, counts: [usize; 2]) -> Layout {
        let steps = [0, 1].map(|parity| grid.steps(parity));
        let edge_count = steps[0].iter().filter(|step| step.beside.is_none()).count();
        let mut layout =
            Layout { grid, first, counts, moves: Default::default(), move_counts: [edge_count, steps[0].len()] };
        // One of these two cells has each parity that there is.
        for cell in [[1, 1], [0, 0]] {
            let parity = grid.parity(cell);
            for (index, step) in steps[parity].iter().enumerate() {
                let neighbour = [cell[0] + step.offset[0], cell[1] + step.offset[1]];
                layout.moves[parity][index] = Move {
                    offset: step.offset[1] as isize * layout.stride() as isize + step.offset[0] as isize,
                    length: grid.corner(cell).distance(grid.corner(neighbour)),
                    opposite: step.opposite as u8,
                    needs: step.beside.map_or(0, |[a, b]| 1 << a | 1 << b),
                };
            }
        }
        layout
    }

    fn stride(&self) -> usize {
        self.counts[0] + 2 * BORDER
    }

    fn length(&self) -> usize {
        self.stride() * (self.counts[1] + 2 * BORDER)
    }

    /// A point off the grid is in the border.
    #[inline]
    fn index_at(&self, point: DVec2) -> usize {
        let cell = self.grid.cell_at(point);
        let along = |axis: usize| {
            ((cell[axis] - self.first[axis] as f64 + BORDER as f64) as usize).min(self.counts[axis] + BORDER)
        };
        along(1) * self.stride() + along(0)
    }

    #[inline]
    fn cell_of(&self, index: usize) -> Cell {
        let index = index as u32;
        let stride = self.stride() as u32;
        [
            self.first[0] + i64::from(index % stride) - BORDER as i64,
            self.first[1] + i64::from(index / stride) - BORDER as i64,
        ]
    }

    #[inline]
    fn center_of(&self, index: usize) -> DVec2 {
        self.grid.center(self.cell_of(index))
    }

    #[inline]
    fn moves_from(&self, index: usize) -> &[Move; 8] {
        &self.moves[if self.grid.is_orthogonal() { 0 } else { self.grid.parity(self.cell_of(index)) }]
    }

    #[inline]
    fn after_move(&self, index: usize, step: u8) -> usize {
        index.wrapping_add_signed(self.moves_from(index)[usize::from(step)].offset)
    }

    /// No way between two cells is shorter.
    #[inline]
    fn least_distance(&self, from: usize, to: Cell, diagonal: bool) -> f64 {
        let from = self.cell_of(from);
        if !self.grid.is_orthogonal() {
            return self.grid.corner(from).distance(self.grid.corner(to));
        }
        let [right, below, _, _, corner, ..] = self.moves[0].map(|it| it.length);
        let saved_by_diagonal = if diagonal { right + below - corner } else { 0.0 };
        let across = (from[0] - to[0]).abs() as f64;
        let down = (from[1] - to[1]).abs() as f64;
        across * right + down * below - across.min(down) * saved_by_diagonal
    }
}

/// Orders the cells that wait: by a cost, whose bits sort as it does, and then by index.
fn priority(cost: f64, index: usize) -> Reverse<u128> {
    Reverse(u128::from(cost.to_bits()) << 32 | index as u128)
}

impl Terrain {
    /// What it takes for each cell.
    pub const BYTES_PER_CELL: usize = 21;

    /// Every cell is closed at first.
    pub fn new(layout: Layout) -> Terrain {
        let costs = vec![f64::INFINITY; layout.length()];
        Terrain { layout, costs, least_cost: f64::MAX, search: Flow::unreached(layout), touched: Vec::new() }
    }

    /// `cell` counts row by row.
    pub fn set_cost(&mut self, cell: usize, cost: f64) {
        let column = cell % self.layout.counts[0];
        let row = cell / self.layout.counts[0];
        self.costs[(row + BORDER) * self.layout.stride() + column + BORDER] = cost;
        self.least_cost = self.least_cost.min(cost);
    }

    /// Visits the open neighbours of a cell, each with the step that leads back and its length.
    #[inline(always)]
    fn for_neighbours(&self, index: usize, diagonal: bool, mut visit: impl FnMut(usize, u8, f64)) {
        let moves = &self.layout.moves_from(index)[..self.layout.move_counts[usize::from(diagonal)]];
        let mut open = 0;
        for (step, next) in moves.iter().enumerate() {
            let neighbour = index.wrapping_add_signed(next.offset);
            if open & next.needs == next.needs && self.costs[neighbour].is_finite() {
                open |= 1 << step;
                visit(neighbour, next.opposite, next.length);
            }
        }
    }

    /// The centres of the cells after `from`'s, up to `to`'s, and the total cost.
    pub fn path(&mut self, from: DVec2, to: DVec2, diagonal: bool) -> Option<(Vec<DVec2>, f64)> {
        let layout = self.layout;
        let start = layout.index_at(from);
        let goal = layout.index_at(to);
        if !self.costs[start].is_finite() || !self.costs[goal].is_finite() {
            return None;
        }
        let mut distances = std::mem::take(&mut self.search.distances);
        let mut steps = std::mem::take(&mut self.search.steps);
        let mut touched = std::mem::take(&mut self.touched);
        let goal_cell = layout.cell_of(goal);
        let estimate = |index: usize| layout.least_distance(index, goal_cell, diagonal) * self.least_cost;
        let mut open_set = BinaryHeap::from([priority(estimate(start), start)]);
        distances[start] = 0.0;
        touched.push(start as u32);
        while let Some(next) = open_set.pop() {
            let index = next.0 as u32 as usize;
            let distance = distances[index];
            if index == goal {
                break;
            } else if next != priority(distance + estimate(index), index) {
                continue;
            }
            self.for_neighbours(index, diagonal, |neighbour, step, length| {
                let total = distance + length * self.costs[neighbour];
                // The same steps in another order differ by rounding, which is no better way.
                if total * ROUNDING_MARGIN < distances[neighbour] {
                    touched.push(neighbour as u32);
                    distances[neighbour] = total;
                    steps[neighbour] = step;
                    open_set.push(priority(total + estimate(neighbour), neighbour));
                }
            });
        }
        let found = distances[goal].is_finite().then(|| {
            let before = |&index: &usize| (index != start).then(|| layout.after_move(index, steps[index]));
            let mut centers: Vec<_> =
                std::iter::successors(Some(goal), before).map(|it| layout.center_of(it)).collect();
            centers.pop();
            centers.reverse();
            (centers, distances[goal])
        });
        for index in touched.drain(..) {
            distances[index as usize] = f64::INFINITY;
        }
        self.search = Flow { layout, distances, steps };
        self.touched = touched;
        found
    }

    /// Cells from which the way costs more than `range` have none.
    pub fn flow(&self, goal: DVec2, diagonal: bool, range: f64) -> Flow {
        let mut flow = Flow::unreached(self.layout);
        let goal = self.layout.index_at(goal);
        let mut open_set = BinaryHeap::new();
        if self.costs[goal].is_finite() {
            flow.distances[goal] = 0.0;
            open_set.push(priority(0.0, goal));
        }
        while let Some(next) = open_set.pop() {
            let index = next.0 as u32 as usize;
            let distance = flow.distances[index];
            if next != priority(distance, index) {
                continue;
            }
            self.for_neighbours(index, diagonal, |neighbour, step, length| {
                let total = distance + length * self.costs[index];
                if total * ROUNDING_MARGIN < flow.distances[neighbour] && total <= range * ROUNDING_MARGIN {
                    flow.distances[neighbour] = total;
                    flow.steps[neighbour] = step;
                    open_set.push(priority(total, neighbour));
                }
            });
        }
        flow
    }
}

impl Flow {
    pub const BYTES_PER_CELL: usize = 9;

    fn unreached(layout: Layout) -> Flow {
        Flow { layout, distances: vec![f64::INFINITY; layout.length()], steps: vec![NO_STEP; layout.length()] }
    }

    #[inline]
    pub fn distance(&self, point: DVec2) -> f64 {
        self.distances[self.layout.index_at(point)]
    }

    /// The unit vector to the centre of the next cell, or zero if there is none.
    #[inline]
    pub fn direction(&self, point: DVec2) -> DVec2 {
        let index = self.layout.index_at(point);
        if self.steps[index] == NO_STEP {
            return DVec2::ZERO;
        }
        let offset = self.layout.center_of(self.layout.after_move(index, self.steps[index])) - point;
        offset / offset.length() + 0.0
    }

    pub fn checksum(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::cast_slice(&self.distances), self.layout.stride() as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::math::rng::Generator;

    #[test]
    fn paths_and_flows_cost_what_the_pathfinding_crate_finds() {
        const UNIT: f64 = 1e9;
        let mut random = Generator::sfc32(1);
        let mut found = 0;
        for round in 0..300 {
            let cell = DVec2::new(10.0, [10.0, 6.0][round % 2]);
            let diagonal = round % 3 > 0;
            let costs: Vec<f64> =
                (0..12 * 9).map(|_| [1.0, 1.0, 1.0, 0.5, 7.0, f64::INFINITY][random.int(0.0, 5.0) as usize]).collect();
            let mut terrain = Terrain::new(Layout::new(
                Grid { origin: DVec2::splat(-30.0), ..Grid::orthogonal(cell) },
                [0, 0],
                [12, 9],
            ));
            for (index, &cost) in costs.iter().enumerate() {
                terrain.set_cost(index, cost);
            }
            let cost_at = |(x, y): (i32, i32)| {
                ((0..12).contains(&x) && (0..9).contains(&y))
                    .then(|| costs[(y * 12 + x) as usize])
                    .filter(|it| it.is_finite())
            };
            let neighbours = |&(x, y): &(i32, i32)| {
                let steps =
                    (-1..=1).flat_map(|i| (-1..=1).map(move |j| (i, j))).filter(|&(i, j)| diagonal || i * j == 0);
                let with_costs = steps.filter_map(|(i, j)| {
                    let cost = cost_at((x + i, y)).and(cost_at((x, y + j))).and(cost_at((x + i, y + j)))?;
                    Some(((x + i, y + j), ((DVec2::new(i.into(), j.into()) * cell).length() * cost * UNIT) as u64))
                });
                with_costs.collect::<Vec<_>>()
            };
            for _ in 0..3 {
                let [from, to] = [(); 2].map(|()| (random.int(0.0, 11.0) as i32, random.int(0.0, 8.0) as i32));
                let [a, b] = [from, to].map(|(x, y)| (DVec2::new(x.into(), y.into()) + 0.5) * cell - 30.0);
                let expected = cost_at(from).and(pathfinding::prelude::dijkstra(&from, neighbours, |at| *at == to));
                let path = terrain.path(a, b, diagonal);
                let flow = terrain.flow(b, diagonal, f64::INFINITY);
                assert_eq!([path.is_some(), flow.distance(a).is_finite()], [expected.is_some(); 2]);
                let Some(((centers, cost), (_, expected))) = path.zip(expected) else { continue };
                assert!((cost - expected as f64 / UNIT).abs() < 1e-6 && (cost - flow.distance(a)).abs() < 1e-9);
                let cost_to = |at: DVec2| cost_at((((at.x + 30.0) / cell.x) as i32, ((at.y + 30.0) / cell.y) as i32));
                let (end, walked) = centers
                    .iter()
                    .fold((a, 0.0), |(at, sum), &next| (next, sum + at.distance(next) * cost_to(next).unwrap()));
                assert!(end == b && (walked - cost).abs() < 1e-9);
                found += 1;
            }
        }
        assert!(found > 400);
    }
}

//! Pathfinding on a grid of costs. One path is found by A* with the octile distance as its heuristic. A flow field,
//! which leads from every cell to one goal, is found by Dijkstra's algorithm.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::DVec2;

/// The steps to a cell's neighbours. Each diagonal one lies between the straight one four places before it and the
/// next.
const STEPS: [[isize; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
/// In place of a step: the cell is where the search began, or was not reached.
const NO_STEP: u8 = 8;
/// Costs whose ratio is within this differ only by rounding.
const ROUNDING_MARGIN: f64 = 1.0 + 1e-13;

/// Where a grid lies. It has a border of closed cells, so that no step leaves it.
#[derive(Clone, Copy)]
pub struct Layout {
    pub origin: DVec2,
    pub cell: DVec2,
    pub counts: [usize; 2],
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

/// For each cell, the cost of the way between it and where a search began, and the step by which the search came.
#[derive(Clone)]
pub struct Flow {
    layout: Layout,
    distances: Vec<f64>,
    steps: Vec<u8>,
}

impl Layout {
    fn stride(&self) -> usize {
        self.counts[0] + 2
    }

    fn length(&self) -> usize {
        self.stride() * (self.counts[1] + 2)
    }

    /// A point off the grid is in the border.
    #[inline]
    fn index_at(&self, point: DVec2) -> usize {
        let coordinates = (point - self.origin) / self.cell;
        let along = |axis: usize| {
            if coordinates[axis] < 0.0 { 0 } else { (coordinates[axis] as usize).min(self.counts[axis]) + 1 }
        };
        along(1) * self.stride() + along(0)
    }

    #[inline]
    fn center_of(&self, index: usize) -> DVec2 {
        let index = index as u32;
        let stride = self.stride() as u32;
        self.origin + (DVec2::new((index % stride).into(), (index / stride).into()) - 0.5) * self.cell
    }

    #[inline]
    fn offset_of(&self, step: usize) -> isize {
        STEPS[step][1] * self.stride() as isize + STEPS[step][0]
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
        self.costs[(row + 1) * self.layout.stride() + column + 1] = cost;
        self.least_cost = self.least_cost.min(cost);
    }

    /// Visits the open neighbours of a cell, each with its step and that step's length.
    #[inline(always)]
    fn for_neighbours(&self, index: usize, diagonal: bool, lengths: &[f64; 8], mut visit: impl FnMut(usize, u8, f64)) {
        let mut is_open = [false; 8];
        for step in 0..if diagonal { 8 } else { 4 } {
            let neighbour = index.wrapping_add_signed(self.layout.offset_of(step));
            let cuts_no_corner = step < 4 || is_open[step - 4] && is_open[(step - 3) % 4];
            is_open[step] = cuts_no_corner && self.costs[neighbour].is_finite();
            if is_open[step] {
                visit(neighbour, step as u8, lengths[step]);
            }
        }
    }

    fn step_lengths(&self) -> [f64; 8] {
        STEPS.map(|[x, y]| (DVec2::new(x as f64, y as f64) * self.layout.cell).length())
    }

    /// The centres of the cells after `from`'s, up to `to`'s, and the total cost.
    pub fn path(&mut self, from: DVec2, to: DVec2, diagonal: bool) -> Option<(Vec<DVec2>, f64)> {
        let layout = self.layout;
        let lengths = self.step_lengths();
        let start = layout.index_at(from);
        let goal = layout.index_at(to);
        if !self.costs[start].is_finite() || !self.costs[goal].is_finite() {
            return None;
        }
        let mut distances = std::mem::take(&mut self.search.distances);
        let mut steps = std::mem::take(&mut self.search.steps);
        let mut touched = std::mem::take(&mut self.touched);
        let stride = layout.stride() as u32;
        let saved_by_diagonal = if diagonal { lengths[0] + lengths[1] - lengths[4] } else { 0.0 };
        let estimate = |index: usize| {
            let across = f64::from((index as u32 % stride).abs_diff(goal as u32 % stride));
            let down = f64::from((index as u32 / stride).abs_diff(goal as u32 / stride));
            (across * lengths[0] + down * lengths[1] - across.min(down) * saved_by_diagonal) * self.least_cost
        };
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
            self.for_neighbours(index, diagonal, &lengths, |neighbour, step, length| {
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
            let before = |&index: &usize| {
                (index != start).then(|| index.wrapping_add_signed(-layout.offset_of(steps[index].into())))
            };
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
        let lengths = self.step_lengths();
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
            self.for_neighbours(index, diagonal, &lengths, |neighbour, step, length| {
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
        let offset =
            self.layout.center_of(index.wrapping_add_signed(-self.layout.offset_of(self.steps[index].into()))) - point;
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
            let mut terrain = Terrain::new(Layout { origin: DVec2::splat(-30.0), cell, counts: [12, 9] });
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

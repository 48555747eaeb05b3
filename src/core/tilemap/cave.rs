//! A random cave, searched by us and by the `pathfinding` crate: for the tests and the benchmark.

use glam::DVec2;
use pathfinding::prelude::astar;

use crate::core::tilemap::{
    grid::Grid,
    paths::{Layout, Terrain},
};

/// The crate's costs are whole numbers, of this many to a cell.
const UNIT: f64 = 1e6;

pub struct Cave {
    side: i32,
    /// Row by row. It is infinite for a wall.
    costs: Vec<f64>,
}

impl Cave {
    /// Noise, smoothed into caverns. Each open cell costs one of `cell_costs`, of which none is under 1.
    /// `roll` gives a random number below its argument.
    pub fn new(mut roll: impl FnMut(usize) -> usize, side: i32, cell_costs: &[f64]) -> Cave {
        let costs = (0..side * side).map(|_| if roll(100) < 42 { f64::INFINITY } else { 1.0 }).collect();
        let mut cave = Cave { side, costs };
        for _ in 0..2 {
            let walls_around = |cell: i32| {
                (0..9).filter(|near| !cave.is_open([cell % side + near % 3 - 1, cell / side + near / 3 - 1])).count()
            };
            let cost = |cell| if walls_around(cell) >= 5 { f64::INFINITY } else { cell_costs[roll(cell_costs.len())] };
            cave.costs = (0..side * side).map(cost).collect();
        }
        cave
    }

    pub fn cost(&self, [x, y]: [i32; 2]) -> f64 {
        let is_inside = (0..self.side).contains(&x) && (0..self.side).contains(&y);
        if is_inside { self.costs[(y * self.side + x) as usize] } else { f64::INFINITY }
    }

    pub fn is_open(&self, cell: [i32; 2]) -> bool {
        self.cost(cell).is_finite()
    }

    pub fn center([x, y]: [i32; 2]) -> DVec2 {
        DVec2::new(x.into(), y.into()) + 0.5
    }

    pub fn terrain(&self) -> Terrain {
        let mut terrain = Terrain::new(Layout::new(Grid::orthogonal(DVec2::ONE), [0, 0], [self.side as usize; 2]));
        for (cell, &cost) in self.costs.iter().enumerate() {
            terrain.set_cost(cell, cost);
        }
        terrain
    }

    /// The cost of the crate's cheapest path.
    pub fn peer_cost(&self, from: [i32; 2], to: [i32; 2], diagonal: bool) -> Option<f64> {
        const STEPS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
        let slant = (std::f64::consts::SQRT_2 * UNIT) as u64;
        let neighbours = |&[x, y]: &[i32; 2]| {
            STEPS[..if diagonal { 8 } else { 4 }].iter().filter_map(move |&[dx, dy]| {
                let next = [x + dx, y + dy];
                let is_straight = dx * dy == 0;
                let fits =
                    self.is_open(next) && (is_straight || self.is_open([x + dx, y]) && self.is_open([x, y + dy]));
                fits.then(|| (next, self.cost(next) as u64 * if is_straight { UNIT as u64 } else { slant }))
            })
        };
        let estimate = |&[x, y]: &[i32; 2]| {
            let dx = u64::from(x.abs_diff(to[0]));
            let dy = u64::from(y.abs_diff(to[1]));
            dx.abs_diff(dy) * UNIT as u64 + dx.min(dy) * slant
        };
        astar(&from, neighbours, estimate, |&cell| cell == to).map(|(_, cost)| cost as f64 / UNIT)
    }
}

#[test]
fn paths_and_flows_cost_what_the_crate_s_paths_do() {
    let mut found = 0;
    for seed in 0..150 {
        let mut sampler = crate::core::collide::tests::samples::Sampler::new(seed, false);
        let cave = Cave::new(|count| sampler.index(count), 24, [&[1.0][..], &[1.0, 2.0, 7.0]][seed as usize % 2]);
        let mut terrain = cave.terrain();
        for _ in 0..12 {
            let [from, to] = [(); 2].map(|_| [(); 2].map(|_| sampler.index(24) as i32));
            if !cave.is_open(from) || !cave.is_open(to) {
                continue;
            }
            let diagonal = sampler.index(3) > 0;
            let path = terrain.path(Cave::center(from), Cave::center(to), diagonal);
            let distance = terrain.flow(Cave::center(to), diagonal, f64::INFINITY).distance(Cave::center(from));
            let Some(expected) = cave.peer_cost(from, to, diagonal) else {
                assert!(path.is_none() && distance.is_infinite(), "{seed}");
                continue;
            };
            let (points, cost) = path.unwrap();
            let mut position = Cave::center(from);
            let mut walked = 0.0;
            for point in points {
                assert!(point.distance(position) < 1.5, "{seed}");
                walked += point.distance(position) * cave.cost([point.x as i32, point.y as i32]);
                position = point;
            }
            assert_eq!(position, Cave::center(to));
            assert!([cost, walked, distance].iter().all(|ours| (ours - expected).abs() < 1e-3), "{seed}");
            found += 1;
        }
    }
    assert!(found > 200, "{found}");
}

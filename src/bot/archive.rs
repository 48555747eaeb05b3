//! The states that the bot has reached, one for each *cell* of the tracked values, as in Go-Explore.
//!
//! A number's bins are as wide as it usually changes in a few frames. So a position gets bins of some pixels, whatever
//! its units, and a level or a count of keys, which seldom changes, gets one for each value.

use std::collections::BTreeMap;

use super::expressions::Tracked;
use crate::core::math::rng::Generator;

const MAX_CELLS: usize = 6000;
/// A cell with this many times the visits of the attempt's origin is not worth exploring further.
const OVERVISITED_FACTOR: u32 = 8;
/// Starting an attempt at a cell counts as this many visits.
const START_WEIGHT: u32 = 3;
/// The bins are fitted again after this many attempts.
const REFIT_ATTEMPTS: u64 = 256;
const FRAMES_IN_BIN: f64 = 10.0;
/// Whole numbers that span no more than this each have a bin.
const MAX_EXACT_RANGE: f64 = 64.0;

/// What is known of one tracked value.
#[derive(Clone, Default)]
struct Dimension {
    /// How often it has changed in a frame by about each power of two.
    changes: BTreeMap<i32, u64>,
    frames: u64,
    range: Option<[f64; 2]>,
    has_fractions: bool,
    /// How many times its bins have been doubled, to keep the archive small.
    doublings: i32,
    /// With none, each value has a bin.
    width: Option<f64>,
}

impl Dimension {
    fn observe(&mut self, before: f64, now: f64) {
        self.frames += 1;
        self.has_fractions |= now.fract() != 0.0;
        self.range = Some(self.range.map_or([now; 2], |[low, high]| [low.min(now), high.max(now)]));
        if now != before {
            *self.changes.entry(libm::ilogb(now - before)).or_default() += 1;
        }
    }

    /// The median is taken, since a respawn is a far larger change than any step.
    fn fitting_width(&self) -> Option<f64> {
        let count = self.changes.values().sum::<u64>();
        let mut passed = 0;
        let (&usual, _) = self.changes.iter().find(|(_, times)| {
            passed += **times;
            2 * passed > count
        })?;
        let is_few = !self.has_fractions && self.range.is_some_and(|[low, high]| high - low <= MAX_EXACT_RANGE);
        // A value that moves only half the time is still binned by its speed.
        let share = (2.0 * count as f64 / self.frames as f64).min(1.0);
        let exponent = if is_few { 0 } else { libm::ilogb(libm::scalbn(1.5 * FRAMES_IN_BIN * share, usual)) };
        Some(libm::scalbn(1.0, if self.has_fractions { exponent } else { exponent.max(0) } + self.doublings))
    }
}

pub struct Cell<Trajectory> {
    values: Vec<Tracked>,
    /// The shortest that is known, and its frames.
    trajectory: Trajectory,
    frames: u64,
    /// How many attempts have started here, and how many have come through.
    starts: u32,
    visits: u32,
    last_attempt: u64,
}

pub struct Archive<Trajectory> {
    dimensions: Vec<Dimension>,
    cells: BTreeMap<Vec<u64>, Cell<Trajectory>>,
    attempts: u64,
    origin_visits: u32,
    last: Vec<Tracked>,
}

impl<Trajectory: Clone> Archive<Trajectory> {
    pub fn new() -> Archive<Trajectory> {
        Archive { dimensions: Vec::new(), cells: BTreeMap::new(), attempts: 0, origin_visits: 1, last: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn trajectories(&self) -> impl Iterator<Item = (&[Tracked], &Trajectory)> {
        self.cells.values().map(|cell| (&cell.values[..], &cell.trajectory))
    }

    fn key(&self, values: &[Tracked]) -> Vec<u64> {
        let bin = |(value, dimension): (&Tracked, &Dimension)| match *value {
            Tracked::Number(number) if number.is_nan() => u64::MAX,
            Tracked::Number(number) => {
                (dimension.width.map_or(number, |width| (number / width).floor()) + 0.0).to_bits()
            }
            Tracked::Other(hash) => hash,
        };
        values.iter().zip(&self.dimensions).map(bin).collect()
    }

    /// Notes the values after a frame, which that many frames lead to. Returns whether the cell has far more visits
    /// than the one that the attempt began at.
    pub fn visit(&mut self, values: Vec<Tracked>, frames: u64, trajectory: impl FnOnce() -> Trajectory) -> bool {
        self.dimensions.resize(self.dimensions.len().max(values.len()), Dimension::default());
        for (dimension, pair) in self.dimensions.iter_mut().zip(self.last.iter().zip(&values)) {
            if let (&Tracked::Number(before), &Tracked::Number(now)) = pair
                && (now - before).is_finite()
            {
                dimension.observe(before, now);
            }
        }
        let key = self.key(&values);
        let is_full = self.cells.len() >= 2 * MAX_CELLS;
        let is_overvisited =
            self.cells.get(&key).is_some_and(|cell| cell.visits > OVERVISITED_FACTOR * self.origin_visits);
        match self.cells.get_mut(&key) {
            Some(cell) => {
                if cell.last_attempt != self.attempts {
                    cell.last_attempt = self.attempts;
                    cell.visits += 1;
                }
                if frames < cell.frames {
                    cell.values = values.clone();
                    cell.trajectory = trajectory();
                    cell.frames = frames;
                }
            }
            None if is_full => {}
            None => {
                let cell = Cell {
                    values: values.clone(),
                    trajectory: trajectory(),
                    frames,
                    starts: 0,
                    visits: 1,
                    last_attempt: self.attempts,
                };
                self.cells.insert(key, cell);
            }
        }
        self.last = values;
        is_overvisited
    }

    /// The trajectory to one of the cells that have been seen least.
    pub fn choose(&mut self, random: &mut Generator) -> Option<Trajectory> {
        self.attempts += 1;
        self.last.clear();
        if self.attempts.is_power_of_two() || self.attempts.is_multiple_of(REFIT_ATTEMPTS) {
            self.fit_bins();
        }
        while self.cells.len() > MAX_CELLS {
            self.coarsen();
        }
        let score =
            |cell: &Cell<Trajectory>| f64::from(cell.visits + START_WEIGHT * cell.starts) * random.between(1.0, 2.0);
        let scores: Vec<f64> = self.cells.values().map(score).collect();
        let (_, cell) = scores.iter().zip(self.cells.values_mut()).min_by(|a, b| a.0.total_cmp(b.0))?;
        cell.starts += 1;
        self.origin_visits = cell.visits + cell.starts;
        Some(cell.trajectory.clone())
    }

    fn fit_bins(&mut self) {
        let mut has_changed = false;
        for dimension in &mut self.dimensions {
            let width = dimension.fitting_width();
            has_changed |= dimension.width != width;
            dimension.width = width;
        }
        if !has_changed {
            return;
        }
        for mut cell in std::mem::take(&mut self.cells).into_values() {
            let key = self.key(&cell.values);
            if let Some(other) = self.cells.remove(&key) {
                let starts = cell.starts + other.starts;
                let visits = cell.visits.max(other.visits);
                cell = Cell { starts, visits, ..if other.frames < cell.frames { other } else { cell } };
            }
            self.cells.insert(key, cell);
        }
    }

    /// Widens the bins of the value that has the most. Where that does not help, as with texts, the most visited cells
    /// are dropped.
    fn coarsen(&mut self) {
        let bin_count = |index: &usize| {
            self.cells.keys().filter_map(|key| key.get(*index)).collect::<std::collections::BTreeSet<_>>().len()
        };
        let finest = (0..self.dimensions.len()).max_by_key(bin_count).unwrap_or(0);
        let before = self.cells.len();
        self.dimensions[finest].doublings += 1;
        self.fit_bins();
        if self.cells.len() == before {
            let mut cells: Vec<_> = std::mem::take(&mut self.cells).into_iter().collect();
            cells.sort_by_key(|(_, cell)| cell.visits + cell.starts);
            self.cells = cells.into_iter().take(MAX_CELLS * 3 / 4).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many cells there are after 20,000 frames with these values.
    fn cells_of(value: impl Fn(u64) -> Tracked) -> usize {
        let mut archive = Archive::new();
        let mut random = Generator::sfc32(1);
        for frame in 0..20_000 {
            archive.visit(vec![value(frame)], frame, || ());
            if frame % 100 == 99 {
                archive.choose(&mut random);
            }
        }
        archive.len()
    }

    #[test]
    fn bins_follow_how_fast_a_value_changes_and_not_its_units() {
        let walks = [1.0 / 1024.0, 1.0, 1024.0]
            .map(|unit| cells_of(|frame| Tracked::Number((frame % 1000) as f64 * 1.3 * unit)));
        assert!(walks.iter().all(|count| (80..=170).contains(count)), "{walks:?}");
        assert_eq!(cells_of(|frame| Tracked::Number((frame / 100) as f64)), 200);
    }

    #[test]
    fn the_archive_stays_bounded_whatever_is_tracked() {
        assert!((1000..=MAX_CELLS).contains(&cells_of(Tracked::Other)));
        assert_eq!(cells_of(|_| Tracked::Number(f64::NAN)), 1);
    }
}

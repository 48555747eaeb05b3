//! What a map's cells cost to enter, kept up as its tiles change.

use super::{
    KIND_BITS, Map,
    paths::{Layout, Terrain},
};

#[derive(Clone)]
pub struct Costs {
    /// For each kind of tile. It is infinite for a solid one, and NaN for one that gives none.
    of_kinds: Vec<f64>,
    is_layer_solid: Vec<bool>,
    pub terrain: Terrain,
}

impl Map {
    pub fn cell_count(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    pub fn set_costs(&mut self, of_kinds: Vec<f64>, is_layer_solid: Vec<bool>) {
        let terrain = Terrain::new(Layout::new(self.grid, self.first, self.counts));
        self.costs = Some(Costs { of_kinds, is_layer_solid, terrain });
        for cell in 0..self.cell_count() {
            self.update_cost(cell);
        }
    }

    /// A cell costs the most that any of its tiles gives, or else 1.
    pub(super) fn update_cost(&mut self, cell: usize) {
        let Some(Costs { of_kinds, is_layer_solid, terrain }) = &mut self.costs else { return };
        let tiles = self.layers.iter().zip(&*is_layer_solid).filter_map(|(layer, &is_solid)| {
            let kind = layer.cells.get(cell).map(|value| value & KIND_BITS).filter(|&kind| kind != 0)?;
            Some(if is_solid { f64::INFINITY } else { of_kinds[kind as usize] })
        });
        terrain.set_cost(cell, tiles.filter(|cost| !cost.is_nan()).reduce(f64::max).unwrap_or(1.0));
    }
}

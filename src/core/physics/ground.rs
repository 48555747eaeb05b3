//! Keeps a world's ground up to date with its map.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;

use super::{
    body::to_f64,
    error::PhysicsError,
    patches::{Ground, PATCH_CELLS},
    world::World,
};
use crate::core::collide::{Aabb, Index};

impl World {
    /// Starts a map's body afresh, for tiles of this size.
    pub fn reset_ground(&mut self, id: usize, cell: DVec2) -> Result<(), PhysicsError> {
        self.body(id)?;
        self.set_colliders(id, Vec::new());
        self.bodies[id].ground = Some(Ground { patch_size: cell * PATCH_CELLS, patches: BTreeMap::new() });
        self.inner.wake_up_all(true);
        Ok(())
    }

    /// Drops the patches that have a part in the area, and wakes the bodies there.
    pub fn forget_ground(&mut self, id: usize, area: &Aabb) {
        let Some(ground) = self.bodies.get_mut(id).and_then(|body| body.ground.as_mut()) else { return };
        let outdated: Vec<_> = ground.patches_in(area).filter_map(|patch| ground.patches.remove(&patch)).collect();
        if outdated.is_empty() {
            return;
        }
        for handle in outdated.into_iter().flatten() {
            self.remove_collider(handle);
        }
        let near: Vec<_> = self.paths(0.0).filter(|(_, path)| path.meets(area)).map(|(id, _)| id).collect();
        for id in near {
            self.inner.wake_up(self.bodies[id].handle, true);
        }
    }

    /// For each body that can move, a box that it will stay within for the next `dt`.
    fn paths(&self, dt: f64) -> impl Iterator<Item = (usize, Aabb)> {
        let movers = || self.bodies.iter().filter(|(_, body)| !self.inner.bodies[body.handle].is_fixed());
        let speed_of = move |body: &super::world::Body| {
            let inner = &self.inner.bodies[body.handle];
            let push = to_f64(self.inner.gravity) + to_f64(inner.user_force()) / f64::from(inner.mass()).max(1e-9);
            to_f64(inner.linvel()).length() + push.length() * dt + f64::from(inner.angvel().abs()) * body.reach
        };
        // A body that is struck can leave at twice the speed of the one that struck it. With a cap, one that has fallen
        // off the map does not bring in all of it.
        const MAX_STRIKE: f64 = 256.0;
        let strike = (2.0 * movers().map(|(_, body)| speed_of(body)).fold(0.0, f64::max) * dt).min(MAX_STRIKE);
        movers().map(move |(id, body)| {
            let center = to_f64(self.inner.bodies[body.handle].translation());
            (id, Aabb::point(center).grown(body.reach + speed_of(body) * dt + strike + 1.0))
        })
    }

    /// Makes the patches that a body could reach in the next `dt`. A tile's shape lies within `overhang` of its centre.
    pub fn extend_ground(&mut self, id: usize, tiles: &dyn Index, overhang: f64, dt: f64) {
        let Some(ground) = self.bodies.get(id).and_then(|body| body.ground.as_ref()) else { return };
        let whole = tiles.bounds();
        let mut wanted = BTreeSet::new();
        for (_, path) in self.paths(dt) {
            let path = path.grown(overhang);
            if path.meets(&whole) {
                let area = Aabb { min: path.min.max(whole.min), max: path.max.min(whole.max) };
                wanted.extend(ground.patches_in(&area).filter(|patch| !ground.patches.contains_key(patch)));
            }
        }
        let made: Vec<_> = wanted.into_iter().map(|patch| (patch, ground.colliders_of(patch, tiles))).collect();
        for (patch, colliders) in made {
            let handles = colliders.into_iter().map(|collider| self.insert_collider(id, collider)).collect();
            if let Some(ground) = &mut self.bodies[id].ground {
                ground.patches.insert(patch, handles);
            }
        }
    }
}

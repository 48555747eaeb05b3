//! A map's tiles as colliders. They are made in square patches, and only where a body comes near, so neither the size of
//! the map nor a change to a far tile costs anything.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use rapier2d::prelude::{ActiveHooks, ColliderBuilder, ColliderHandle};

use super::{State, World, contacts::ONE_WAY, form::split, widen};
use crate::collide::{Aabb, Index, Shape};

/// A patch is this many cells wide and high.
const PATCH_CELLS: f64 = 32.0;

type Patch = [i64; 2];

/// The patches of one map. A tile's shape belongs to the patch that its centre is in.
pub struct Ground {
    patch_size: DVec2,
    patches: BTreeMap<Patch, Vec<ColliderHandle>>,
}

impl Ground {
    fn patch_at(&self, point: DVec2) -> Patch {
        (point / self.patch_size).floor().to_array().map(|index| index as i64)
    }

    fn patches_in(&self, area: &Aabb) -> impl Iterator<Item = Patch> + use<> {
        let ([left, top], [right, bottom]) = (self.patch_at(area.min), self.patch_at(area.max));
        (top..=bottom).flat_map(move |row| (left..=right).map(move |column| [column, row]))
    }

    fn area_of(&self, patch: Patch) -> Aabb {
        let min = DVec2::from_array(patch.map(|index| index as f64)) * self.patch_size;
        Aabb { min, max: min + self.patch_size }
    }

    fn colliders_of(&self, patch: Patch, tiles: &dyn Index) -> Vec<ColliderBuilder> {
        let mut shapes = Vec::new();
        tiles.within(&self.area_of(patch), &mut |item, shape| {
            if self.patch_at(shape.bounds().center()) == patch {
                shapes.push((shape.clone(), item.one_way));
            }
        });
        joined(shapes)
    }
}

/// Flush rects are joined, along rows and then down columns. Each shape comes with whether it blocks only from above.
fn joined(shapes: Vec<(Shape, bool)>) -> Vec<ColliderBuilder> {
    let (mut rects, mut others) = (Vec::new(), Vec::new());
    for (shape, one_way) in shapes {
        if let Shape::Rect(bounds) = shape { rects.push((bounds, one_way)) } else { others.push((shape, one_way)) }
    }
    for (along, across) in [(0, 1), (1, 0)] {
        let key = |(bounds, one_way): &(Aabb, bool)| {
            [f64::from(*one_way), bounds.min[across], bounds.max[across], bounds.min[along]]
        };
        rects.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        rects.dedup_by(|next, kept| {
            let joins =
                key(next)[..3] == key(kept)[..3] && next.0.min[along] <= kept.0.max[along] && !(kept.1 && along == 1);
            if joins {
                kept.0 = kept.0.union(&next.0);
            }
            joins
        });
    }
    let all = rects.into_iter().map(|(bounds, one_way)| (Shape::Rect(bounds), one_way)).chain(others);
    let placed = |(shape, one_way): (Shape, bool)| {
        let (pose, form) = split(&State { shape, angle: 0.0, velocity: DVec2::ZERO, spin: 0.0 });
        let (hooks, mark) = if one_way { (ActiveHooks::MODIFY_SOLVER_CONTACTS, ONE_WAY) } else { Default::default() };
        form.colliders()
            .into_iter()
            .map(move |collider| collider.position(pose.narrow()).active_hooks(hooks).user_data(mark))
    };
    all.flat_map(placed).collect()
}

impl World {
    /// Starts a map's body afresh, for tiles of this size.
    pub fn reset_ground(&mut self, id: usize, cell: DVec2) -> Result<(), String> {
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
        let speed_of = move |body: &super::Body| {
            let inner = &self.inner.bodies[body.handle];
            let push = widen(self.inner.gravity) + widen(inner.user_force()) / f64::from(inner.mass()).max(1e-9);
            widen(inner.linvel()).length() + push.length() * dt + f64::from(inner.angvel().abs()) * body.reach
        };
        // A body that is struck can leave at twice the speed of the one that struck it. With a cap, one that has fallen
        // off the map does not bring in all of it.
        const MAX_STRIKE: f64 = 256.0;
        let strike = (2.0 * movers().map(|(_, body)| speed_of(body)).fold(0.0, f64::max) * dt).min(MAX_STRIKE);
        movers().map(move |(id, body)| {
            let center = widen(self.inner.bodies[body.handle].translation());
            (id, Aabb::point(center).grown(body.reach + speed_of(body) * dt + strike + 1.0))
        })
    }

    /// Makes the patches that a body could reach in the next `dt`. A tile's shape lies within `overhang` of its centre.
    pub fn extend_ground(&mut self, id: usize, tiles: &dyn Index, overhang: f64, dt: f64) {
        let Some(ground) = self.bodies.get(id).and_then(|body| body.ground.as_ref()) else { return };
        let (whole, mut wanted) = (tiles.bounds(), BTreeSet::new());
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

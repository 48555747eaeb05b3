//! A map's tiles as colliders. They are made in square patches, and only where a body comes near, so neither the size
//! of the map nor a change to a far tile costs anything.

use std::collections::BTreeMap;

use glam::DVec2;
use rapier2d::prelude::{ActiveHooks, ColliderBuilder, ColliderHandle};

use super::{body::State, contacts::ONE_WAY, geometry::split};
use crate::core::collide::{Aabb, Index, Shape};

/// A patch is this many cells wide and high.
pub const PATCH_CELLS: f64 = 32.0;

pub type Patch = [i64; 2];

/// The patches of one map. A tile's shape belongs to the patch that its centre is in.
#[derive(Clone)]
pub struct Ground {
    pub(super) patch_size: DVec2,
    pub(super) patches: BTreeMap<Patch, Vec<ColliderHandle>>,
}

impl Ground {
    pub(super) fn patch_at(&self, point: DVec2) -> Patch {
        (point / self.patch_size).floor().to_array().map(|index| index as i64)
    }

    pub(super) fn patches_in(&self, area: &Aabb) -> impl Iterator<Item = Patch> + use<> {
        let [left, top] = self.patch_at(area.min);
        let [right, bottom] = self.patch_at(area.max);
        (top..=bottom).flat_map(move |row| (left..=right).map(move |column| [column, row]))
    }

    pub(super) fn area_of(&self, patch: Patch) -> Aabb {
        let min = DVec2::from_array(patch.map(|index| index as f64)) * self.patch_size;
        Aabb { min, max: min + self.patch_size }
    }

    pub(super) fn colliders_of(&self, patch: Patch, tiles: &dyn Index) -> Vec<ColliderBuilder> {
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
    let mut rects = Vec::new();
    let mut others = Vec::new();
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
        let (pose, geometry) = split(&State { shape, angle: 0.0, velocity: DVec2::ZERO, spin: 0.0 });
        let (hooks, mark) = if one_way { (ActiveHooks::MODIFY_SOLVER_CONTACTS, ONE_WAY) } else { Default::default() };
        geometry
            .colliders()
            .into_iter()
            .map(move |collider| collider.position(pose.to_f32()).active_hooks(hooks).user_data(mark))
    };
    all.flat_map(placed).collect()
}

//! What a moving solid does to the bodies around it: carries them, pushes them, or crushes them. A body that it moves
//! carries in turn what stands on that body.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use glam::DVec2;

use super::{Aabb, Index, Item, Key, Shape, TOLERANCE, Target, movement, narrow, surface};

const MAX_PUSHES: usize = 16;
/// A body that moves by less than this share of a push is stuck.
const MIN_PROGRESS: f64 = 0.01;

#[derive(Clone, Copy, Default)]
pub struct Carried {
    pub offset: DVec2,
    pub crushed: bool,
}

/// A body that the solid moves.
struct Load {
    key: Key,
    shape: Shape,
    /// The load that it stands on, unless the solid itself moves it.
    support: Option<usize>,
    /// The items of the walls that are this body.
    wall_keys: Vec<Key>,
}

/// The walls as one load meets them: without the loads, but for those ahead of it, which are in their new places.
struct Rearranged {
    walls: Target,
    hidden: BTreeSet<Key>,
    moved: Vec<(Key, Shape)>,
}

/// An item that sorts as the key does.
fn item_of(key: Key) -> Item {
    Item { order: key.entry.into(), id: key.item.order, ..key.item }
}

impl Index for Rearranged {
    fn bounds(&self) -> Aabb {
        self.moved.iter().fold(self.walls.bounds(), |total, (_, shape)| total.union(&shape.bounds()))
    }

    fn within(&self, area: &Aabb, visit: &mut dyn FnMut(Item, &Shape)) {
        for (key, shape) in &self.moved {
            visit(item_of(*key), shape);
        }
        self.walls.within(area, |key, shape| {
            if !self.hidden.contains(&key) {
                visit(item_of(key), shape);
            }
        });
    }

    fn along(&self, start: &Aabb, direction: DVec2, reach: f64, visit: &mut dyn FnMut(Item, &Shape) -> f64) {
        for (key, shape) in &self.moved {
            _ = visit(item_of(*key), shape);
        }
        let offer = |key, shape: &Shape| if self.hidden.contains(&key) { reach } else { visit(item_of(key), shape) };
        self.walls.along(start, direction, reach, offer);
    }
}

/// Moves `solid`, which is where it starts, and returns what becomes of each body that it affects, in their order.
pub fn carry(solid: &Shape, delta: DVec2, bodies: &Target, walls: Target) -> Vec<(Key, Carried)> {
    let loads = find_loads(solid, delta, bodies, &walls);
    let hidden = loads.iter().flat_map(|load| load.wall_keys.iter().copied()).collect();
    let rearranged = Rc::new(RefCell::new(Rearranged { walls, hidden, moved: Vec::new() }));
    let mut walls = Target::default();
    walls.push_index(rearranged.clone(), [None; 2]);

    let mut results = vec![Carried::default(); loads.len()];
    let mut moved: Vec<usize> = Vec::new();
    for index in moving_order(&loads, delta) {
        let load = &loads[index];
        let (mover, step) = load.support.map_or((solid, delta), |it| (&loads[it].shape, results[it].offset));
        // A load that has come from behind is no wall, although it may now be where this one has yet to leave.
        let ahead = moved.iter().filter(|&&other| is_in_the_way(&loads[other].shape, &load.shape, step));
        let placed = |&other: &usize| {
            let shape = loads[other].shape.moved(results[other].offset);
            loads[other].wall_keys.iter().map(move |&key| (key, shape.clone()))
        };
        rearranged.borrow_mut().moved = ahead.flat_map(placed).collect();
        results[index] = carry_one(mover, step, &load.shape, &walls);
        moved.push(index);
    }
    let by_key: BTreeMap<Key, Carried> = loads.iter().map(|load| load.key).zip(results).collect();
    by_key.into_iter().collect()
}

/// A body that is already inside the solid, such as one jumping up through a one-way platform, is left alone.
fn find_loads(solid: &Shape, delta: DVec2, bodies: &Target, walls: &Target) -> Vec<Load> {
    let mut seen = BTreeSet::new();
    let mut pick = |mover: &Shape, reach: DVec2, support: Option<usize>, is_moved: &dyn Fn(&Shape) -> bool| {
        let mut found = BTreeMap::new();
        bodies.within(&mover.bounds().swept(reach), |key, body| {
            if !key.item.fixed && !narrow::overlaps(body, mover) && is_moved(body) && seen.insert(key) {
                found.insert(key, body.clone());
            }
        });
        let load = |(key, shape): (Key, Shape)| {
            let mut wall_keys = Vec::new();
            walls.within(&shape.bounds(), |key, wall| {
                if wall.is_same(&shape) {
                    wall_keys.push(key);
                }
            });
            Load { key, shape, support, wall_keys }
        };
        found.into_iter().map(load).collect::<Vec<_>>()
    };
    // Riders and their stacks come first, since the solid's path may reach those too.
    let mut loads = Vec::new();
    for is_riding in [true, false] {
        let mut index = loads.len();
        let is_moved =
            |body: &Shape| if is_riding { stands_on(body, solid) } else { is_in_the_way(body, solid, delta) };
        loads.extend(pick(solid, delta, None, &is_moved));
        while let Some(Load { shape, .. }) = loads.get(index) {
            let stacked = pick(shape, DVec2::ZERO, Some(index), &|body| stands_on(body, shape));
            loads.extend(stacked);
            index += 1;
        }
    }
    loads
}

fn is_in_the_way(ahead: &Shape, behind: &Shape, delta: DVec2) -> bool {
    behind.bounds().swept(delta).grown(TOLERANCE).meets(&ahead.bounds())
        && narrow::sweep(behind, delta, ahead).is_some()
}

/// A topological sort, by depth-first search. Each load comes after the one that it stands on, and otherwise after
/// those that are in its way.
fn moving_order(loads: &[Load], delta: DVec2) -> Vec<usize> {
    let supports = |index: usize| std::iter::successors(loads[index].support, |&lower| loads[lower].support);
    let must_precede = |first: usize, second: usize| {
        loads[second].support == Some(first) || is_in_the_way(&loads[first].shape, &loads[second].shape, delta)
    };
    let mut order = Vec::new();
    let mut is_reached = vec![false; loads.len()];
    let mut is_placed = vec![false; loads.len()];
    for start in 0..loads.len() {
        if is_reached[start] {
            continue;
        }
        let mut waiting = vec![start];
        while let Some(&index) = waiting.last() {
            is_reached[index] = true;
            // A load that stands on one that is waiting cannot go before it.
            let can_go =
                |other: usize| !is_reached[other] && supports(other).all(|it| is_placed[it] || !is_reached[it]);
            match (0..loads.len()).find(|&other| must_precede(other, index) && can_go(other)) {
                Some(other) => waiting.push(other),
                None => {
                    is_placed[index] = true;
                    order.extend(waiting.pop());
                }
            }
        }
    }
    order
}

fn carry_one(solid: &Shape, delta: DVec2, body: &Shape, walls: &Target) -> Carried {
    let mut offset = DVec2::ZERO;
    // How far the body has yet to go to be clear of the solid's whole path.
    let shortfall = |offset: DVec2| {
        let hit = narrow::sweep(solid, delta, &body.moved(offset))?;
        let depth = hit.depth - (delta - delta.normalize_or_zero() * hit.distance).dot(hit.normal);
        (depth > TOLERANCE).then(|| -hit.normal * depth)
    };
    let rides = stands_on(body, solid);
    if rides {
        offset = movement::slide(body, delta, walls).offset;
    }
    let arrived = solid.moved(delta);
    let needed = |offset: DVec2| match narrow::contact(&body.moved(offset), &arrived) {
        // A rider that followed the solid down is in its path, but behind it.
        contact if rides && delta.y >= 0.0 => contact.map(|hit| hit.normal * hit.depth),
        _ => shortfall(offset),
    };
    for _ in 0..MAX_PUSHES {
        let Some(push) = needed(offset) else { return Carried { offset, crushed: false } };
        let moved = movement::slide(&body.moved(offset), push, walls).offset;
        let gained = moved.dot(push) / push.length_squared();
        if gained < MIN_PROGRESS {
            break;
        }
        offset += moved;
        if gained < 1.0 - TOLERANCE && moved.perp_dot(push).abs() > TOLERANCE * push.length() {
            // A slope turned part of the push aside; going on along it makes up the rest.
            offset += movement::slide(&body.moved(offset), moved * (1.0 / gained - 1.0), walls).offset;
        }
    }
    Carried { offset, crushed: needed(offset).is_some() }
}

fn stands_on(body: &Shape, solid: &Shape) -> bool {
    let mut touches = surface::Touches::new();
    surface::find_touches(body, 0, solid, TOLERANCE, &mut touches);
    touches.iter().any(|touch| !touch.is_corner() && -touch.normal.y >= touch.normal.x.abs() - TOLERANCE)
}

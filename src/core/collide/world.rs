//! A changing collection of shapes with an index.

use glam::DVec2;
use slab::Slab;

use super::{Aabb, Index, Item, Shape, tree::Tree};

#[derive(Clone, Default)]
pub struct World {
    /// Each shape with its place in the order of adding.
    slots: Slab<(u64, Shape)>,
    tree: Tree,
    added: u64,
}

impl World {
    /// Returns the item's slot. Slots of removed items are used again.
    pub fn add(&mut self, shape: Shape) -> usize {
        let bounds = shape.bounds();
        self.added += 1;
        let slot = self.slots.insert((self.added, shape));
        self.tree.insert(slot as u32, &bounds);
        slot
    }

    pub fn remove(&mut self, slot: usize) {
        if self.slots.try_remove(slot).is_some() {
            self.tree.remove(slot as u32);
        }
    }

    pub fn set(&mut self, slot: usize, shape: Shape) {
        let Some((_, held)) = self.slots.get_mut(slot) else { return };
        let before = held.bounds();
        let after = shape.bounds();
        *held = shape;
        if before != after {
            // Room for a few more steps like this one, unless it was a jump.
            let room = DVec2::splat(after.size().max_element().max(2.0));
            let ahead = ((after.min - before.min) * 4.0).max(-room).min(room);
            self.tree.update(slot as u32, &after, &after.swept(ahead));
        }
    }

    /// The slots in the order of adding.
    pub fn slots(&self) -> Vec<usize> {
        let mut slots: Vec<usize> = self.slots.iter().map(|(slot, _)| slot).collect();
        slots.sort_unstable_by_key(|&slot| self.slots[slot].0);
        slots
    }

    /// Roughly what the world holds, for the memory limit.
    pub fn bytes(&self) -> usize {
        size_of::<World>() + self.slots.capacity() * (size_of::<(u64, Shape)>() + 64)
    }

    fn item(&self, slot: u32) -> (Item, &Shape) {
        let (order, shape) = &self.slots[slot as usize];
        (Item { order: *order, id: slot.into(), ..Item::default() }, shape)
    }
}

impl Index for World {
    fn bounds(&self) -> Aabb {
        self.tree.bounds()
    }

    fn within(&self, area: &Aabb, visit: &mut dyn FnMut(Item, &Shape)) {
        let mut offer = |slot| {
            let (item, shape) = self.item(slot);
            visit(item, shape);
        };
        if area.min.is_finite() {
            self.tree.within(area, offer);
        } else {
            // Slot order is nearly the order of adding, which makes the sort that follows cheap.
            for (slot, _) in &self.slots {
                offer(slot as u32);
            }
        }
    }

    fn along(&self, start: &Aabb, direction: DVec2, reach: f64, visit: &mut dyn FnMut(Item, &Shape) -> f64) {
        self.tree.along(start, direction, reach, |slot| {
            let (item, shape) = self.item(slot);
            visit(item, shape)
        });
    }
}

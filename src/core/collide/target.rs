//! What a query runs against: single shapes, and collections that have a spatial index, in one fixed order.

use std::{cell::RefCell, rc::Rc};

use glam::DVec2;

use super::{Aabb, Shape, TOLERANCE, tree::Tree};

/// Names one item of a target. Keys sort in the target's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub struct Key {
    /// The index in the target of the loose shape, or of the collection.
    pub entry: u32,
    pub item: Item,
}

/// Names one item of a collection.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub struct Item {
    pub order: u64,
    /// The collection's own number for the item.
    pub id: u64,
    /// Blocks only from above.
    pub one_way: bool,
    /// Is never pushed.
    pub fixed: bool,
}

/// A collection that finds the items in a region without looking at them all. It may offer more than asked.
pub trait Index {
    fn bounds(&self) -> Aabb;

    fn within(&self, area: &Aabb, visit: &mut dyn FnMut(Item, &Shape));

    /// Each visit returns how far along `direction` is still of interest.
    fn along(&self, start: &Aabb, direction: DVec2, reach: f64, visit: &mut dyn FnMut(Item, &Shape) -> f64);
}

#[derive(Clone)]
struct Collection {
    entry: u32,
    index: Rc<RefCell<dyn Index>>,
    skipped: [Option<u64>; 2],
}

impl Collection {
    fn key(&self, item: Item) -> Option<Key> {
        (!self.skipped.contains(&Some(item.id))).then_some(Key { entry: self.entry, item })
    }
}

#[derive(Clone, Default)]
pub struct Target {
    shapes: Vec<(u32, Shape)>,
    collections: Vec<Collection>,
    tree: Option<Tree>,
}

impl FromIterator<Shape> for Target {
    fn from_iter<Shapes: IntoIterator<Item = Shape>>(shapes: Shapes) -> Target {
        Target { shapes: (0..).zip(shapes).collect(), ..Target::default() }
    }
}

impl Target {
    pub fn clear(&mut self) {
        self.shapes.clear();
        self.collections.clear();
        self.tree = None;
    }

    fn next_entry(&self) -> u32 {
        (self.shapes.len() + self.collections.len()) as u32
    }

    #[inline]
    pub fn push_shape(&mut self, shape: Shape) {
        self.shapes.push((self.next_entry(), shape));
    }

    #[inline(always)]
    pub fn push_shapes(&mut self, shapes: impl ExactSizeIterator<Item = Shape>) {
        let first = self.next_entry();
        self.shapes.extend(shapes.enumerate().map(|(index, shape)| (first.wrapping_add(index as u32), shape)));
    }

    /// `skipped` names items that queries pass over, such as the shape that is asking.
    pub fn push_index(&mut self, index: Rc<RefCell<dyn Index>>, skipped: [Option<u64>; 2]) {
        self.collections.push(Collection { entry: self.next_entry(), index, skipped });
    }

    /// Tells apart the targets that are only collections, which many queries share.
    pub fn identity(&self) -> Option<u64> {
        let addresses = self.collections.iter().map(|collection| Rc::as_ptr(&collection.index).addr() as u64);
        self.shapes.is_empty().then(|| addresses.fold(0, |hash: u64, address| hash.rotate_left(17) ^ address))
    }

    /// Indexes the loose shapes if that pays off over this many queries.
    pub fn prepare_for(&mut self, queries: usize) {
        if queries.min(self.shapes.len()) > 16 {
            self.tree = Some(Tree::build((0..).zip(self.shapes.iter().map(|(_, shape)| shape.bounds()))));
        }
    }

    pub fn bounds(&self) -> Aabb {
        let loose = self.shapes.iter().map(|(_, shape)| shape.bounds());
        let indexed = self.collections.iter().map(|collection| collection.index.borrow().bounds());
        loose.chain(indexed).fold(Aabb::EMPTY, |total, bounds| total.union(&bounds))
    }

    /// Each entry with its shape, if there is no collection among them.
    pub fn as_plain_list(&self) -> Option<&[(u32, Shape)]> {
        self.collections.is_empty().then_some(&self.shapes)
    }

    /// Every item, in order. The target is left without its loose shapes.
    pub fn take_items(&mut self) -> Vec<(Key, Shape)> {
        self.take_items_near(&Aabb::EVERYTHING)
    }

    /// As `take_items`, but a collection's items outside the area may be left out.
    pub fn take_items_near(&mut self, area: &Aabb) -> Vec<(Key, Shape)> {
        let loose = self.shapes.drain(..).map(|(entry, shape)| (Key { entry, ..Key::default() }, shape));
        let mut items: Vec<_> = loose.collect();
        self.tree = None;
        if !self.collections.is_empty() {
            self.within(area, |key, shape| items.push((key, shape.clone())));
            items.sort_unstable_by_key(|(key, _)| *key);
        }
        items
    }

    /// Visits the items whose bounds touch the area, in no set order.
    #[inline]
    pub fn within(&self, area: &Aabb, mut visit: impl FnMut(Key, &Shape)) {
        let area = area.grown(TOLERANCE);
        let mut offer = |key, shape: &Shape| {
            if shape.bounds().meets(&area) {
                visit(key, shape);
            }
        };
        let mut offer_loose = |(entry, shape): &(u32, Shape)| offer(Key { entry: *entry, ..Key::default() }, shape);
        match &self.tree {
            Some(tree) => tree.within(&area, |index| offer_loose(&self.shapes[index as usize])),
            None => {
                for loose in &self.shapes {
                    offer_loose(loose);
                }
            }
        }
        for collection in &self.collections {
            collection.index.borrow().within(&area, &mut |item, shape| {
                if let Some(key) = collection.key(item) {
                    offer(key, shape);
                }
            });
        }
    }

    /// Visits the items that `start` may touch within `reach` along the unit `direction`, in no set order.
    /// Each visit returns how far is still of interest.
    pub fn along(&self, start: &Aabb, direction: DVec2, mut reach: f64, mut visit: impl FnMut(Key, &Shape) -> f64) {
        let start = start.grown(2.0 * TOLERANCE);
        let full_reach = reach;
        let mut offer = |key: Option<Key>, shape: &Shape| {
            if let Some(key) = key.filter(|_| start.passage(direction, reach, &shape.bounds()).is_some()) {
                reach = reach.min(visit(key, shape));
            }
            reach
        };
        let mut offer_loose =
            |(entry, shape): &(u32, Shape)| offer(Some(Key { entry: *entry, ..Key::default() }), shape);
        match &self.tree {
            Some(tree) => tree.along(&start, direction, full_reach, |index| offer_loose(&self.shapes[index as usize])),
            None => {
                for loose in &self.shapes {
                    offer_loose(loose);
                }
            }
        }
        for collection in &self.collections {
            let index = collection.index.borrow();
            index.along(&start, direction, full_reach, &mut |item, shape| offer(collection.key(item), shape));
        }
    }
}

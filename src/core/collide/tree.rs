//! An R-tree of boxes. Nodes are wide and hold f32 bounds, rounded outward, so that one vector compare
//! tests every child; callers make the exact test.

use glam::{DVec2, Vec4};
use smallvec::SmallVec;

use super::Aabb;

const FANOUT: usize = 8;
const NONE: u32 = u32::MAX;

/// Left, top, and the negated right and bottom, so that a union is a minimum of each.
#[derive(Clone, Copy, PartialEq)]
struct Bounds([f32; 4]);

impl Bounds {
    const EMPTY: Bounds = Bounds([f32::INFINITY; 4]);

    fn around(exact: &Aabb) -> Bounds {
        Bounds([exact.min.x, exact.min.y, -exact.max.x, -exact.max.y].map(round_down))
    }

    fn to_aabb(self) -> Aabb {
        let [left, top, right, bottom] = self.0.map(f64::from);
        Aabb { min: DVec2::new(left, top), max: DVec2::new(-right, -bottom) }
    }

    fn union(self, other: Bounds) -> Bounds {
        Bounds(std::array::from_fn(|side| if other.0[side] < self.0[side] { other.0[side] } else { self.0[side] }))
    }

    fn contains(self, other: Bounds) -> bool {
        self.union(other) == self
    }

    fn girth(self) -> f32 {
        -self.0.iter().sum::<f32>()
    }

    fn middle(self, axis: usize) -> f32 {
        self.0[axis] - self.0[axis + 2]
    }
}

fn round_down(exact: f64) -> f32 {
    let rounded = (exact as f32).min(f32::MAX);
    rounded - rounded.abs().min(f32::MAX) * f32::EPSILON - f32::MIN_POSITIVE
}

type Entry = (Bounds, u32);

#[derive(Clone)]
struct Node {
    sides: [[f32; FANOUT]; 4],
    /// Items in a leaf; nodes elsewhere.
    children: [u32; FANOUT],
    count: usize,
    parent: u32,
    is_leaf: bool,
}

impl Node {
    fn new(is_leaf: bool) -> Node {
        Node { sides: [[f32::INFINITY; FANOUT]; 4], children: [NONE; FANOUT], count: 0, parent: NONE, is_leaf }
    }

    fn bounds(&self, branch: usize) -> Bounds {
        Bounds(std::array::from_fn(|side| self.sides[side][branch]))
    }

    fn set(&mut self, branch: usize, (bounds, child): Entry) {
        for side in 0..4 {
            self.sides[side][branch] = bounds.0[side];
        }
        self.children[branch] = child;
    }

    fn entries(&self) -> impl Iterator<Item = Entry> + '_ {
        (0..self.count).map(|branch| (self.bounds(branch), self.children[branch]))
    }

    fn total(&self) -> Bounds {
        self.entries().fold(Bounds::EMPTY, |total, (bounds, _)| total.union(bounds))
    }

    fn branch_of(&self, child: u32) -> usize {
        self.children.iter().position(|&held| held == child).expect("a child is listed in its parent")
    }

    /// A bit for each child that meets the area.
    #[inline]
    fn meeting(&self, area: Bounds) -> u32 {
        let four_from = |first: usize| {
            let reaches =
                |side: usize| Vec4::from_slice(&self.sides[side][first..]).cmple(Vec4::splat(-area.0[side ^ 2]));
            (reaches(0) & reaches(1) & reaches(2) & reaches(3)).bitmask() << first
        };
        let bits = four_from(0) | four_from(4);
        bits & ((1 << self.count) - 1)
    }
}

/// Items are small whole numbers, chosen by the caller.
#[derive(Clone)]
pub struct Tree {
    nodes: slab::Slab<Node>,
    root: u32,
    leaf_of: Vec<u32>,
    len: usize,
    inserts_since_build: usize,
}

impl Default for Tree {
    fn default() -> Tree {
        Tree::build([])
    }
}

impl Tree {
    pub fn build(items: impl IntoIterator<Item = (u32, Aabb)>) -> Tree {
        Tree::from_entries(items.into_iter().map(|(item, bounds)| (Bounds::around(&bounds), item)).collect())
    }

    fn from_entries(mut entries: Vec<Entry>) -> Tree {
        let leaf_of = vec![NONE; entries.iter().map(|entry| entry.1 as usize + 1).max().unwrap_or(0)];
        let mut tree =
            Tree { nodes: slab::Slab::new(), root: NONE, leaf_of, len: entries.len(), inserts_since_build: 0 };
        tree.root = tree.build_node(&mut entries);
        tree
    }

    fn build_node(&mut self, entries: &mut [Entry]) -> u32 {
        // Leaves start with room to spare, so that the first moves do not split them.
        const LEAF_FILL: usize = FANOUT - 2;
        if entries.len() <= LEAF_FILL {
            return self.new_node(true, entries);
        }
        let mut per_child = LEAF_FILL;
        while per_child * FANOUT < entries.len() {
            per_child *= FANOUT;
        }
        let mut children = Vec::new();
        let mut groups = vec![entries];
        while let Some(group) = groups.pop() {
            if group.len() <= per_child {
                let child = self.build_node(group);
                children.push((self.node(child).total(), child));
            } else {
                let (first, second) = split(group, group.len().div_ceil(per_child) / 2 * per_child);
                groups.extend([second, first]);
            }
        }
        self.new_node(false, &children)
    }

    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    fn new_node(&mut self, is_leaf: bool, entries: &[Entry]) -> u32 {
        let index = self.nodes.insert(Node::new(is_leaf)) as u32;
        for &entry in entries.iter() {
            self.append(index, entry);
        }
        index
    }

    fn append(&mut self, index: u32, entry: Entry) {
        let node = self.node_mut(index);
        node.set(node.count, entry);
        node.count += 1;
        if node.is_leaf {
            self.leaf_of[entry.1 as usize] = index;
        } else {
            self.node_mut(entry.1).parent = index;
        }
    }

    pub fn bounds(&self) -> Aabb {
        self.node(self.root).total().to_aabb()
    }

    pub fn insert(&mut self, item: u32, bounds: &Aabb) {
        if self.leaf_of.len() <= item as usize {
            self.leaf_of.resize(item as usize + 1, NONE);
        }
        let bounds = Bounds::around(bounds);
        let mut index = self.root;
        while !self.node(index).is_leaf {
            let node = self.node_mut(index);
            // Least growth first, then the smallest.
            let cost = |branch| node.bounds(branch).union(bounds).girth() - node.bounds(branch).girth() * 0.95;
            let costs = (0..node.count).map(|branch| (branch, cost(branch)));
            let branch = costs.fold((0, f32::MAX), |best, next| if next.1 < best.1 { next } else { best }).0;
            index = node.children[branch];
            node.set(branch, (node.bounds(branch).union(bounds), index));
        }
        self.add_entry(index, (bounds, item));
        self.len += 1;
        // Greedy inserts let the nodes drift into each other; an occasional rebuild undoes that.
        self.inserts_since_build += 1;
        if self.inserts_since_build > 64 + self.len - self.len / 4 {
            let leaves = self.nodes.iter().filter(|(_, node)| node.is_leaf);
            *self = Tree::from_entries(leaves.flat_map(|(_, leaf)| leaf.entries()).collect());
        }
    }

    fn add_entry(&mut self, index: u32, entry: Entry) {
        let node = self.node(index);
        if node.count < FANOUT {
            return self.append(index, entry);
        }
        let is_leaf = node.is_leaf;
        let parent = node.parent;
        let mut entries: SmallVec<[Entry; FANOUT + 1]> = node.entries().chain([entry]).collect();
        let (kept, moved) = split(&mut entries, FANOUT / 2);
        *self.node_mut(index) = Node { parent, ..Node::new(is_leaf) };
        for &entry in kept.iter() {
            self.append(index, entry);
        }
        let sibling = self.new_node(is_leaf, moved);
        let halves = [index, sibling].map(|half| (self.node(half).total(), half));
        if parent == NONE {
            self.root = self.new_node(false, &halves);
        } else {
            let branch = self.node(parent).branch_of(index);
            self.node_mut(parent).set(branch, halves[0]);
            self.add_entry(parent, halves[1]);
        }
    }

    pub fn remove(&mut self, item: u32) {
        self.len -= 1;
        let mut index = self.leaf_of[item as usize];
        let mut child = item;
        let mut left = None;
        while index != NONE {
            let node = self.node_mut(index);
            let branch = node.branch_of(child);
            match left {
                Some(bounds) if bounds == node.bounds(branch) => return,
                Some(bounds) => node.set(branch, (bounds, child)),
                None => {
                    node.count -= 1;
                    node.set(branch, (node.bounds(node.count), node.children[node.count]));
                    node.set(node.count, (Bounds::EMPTY, NONE));
                }
            }
            let parent = node.parent;
            left = (node.count > 0).then(|| node.total());
            if left.is_none() && parent == NONE {
                node.is_leaf = true;
            } else if left.is_none() {
                self.nodes.remove(index as usize);
            }
            child = index;
            index = parent;
        }
    }

    /// Moves an item. If it has to change leaves it takes `loose`, to put off the next time.
    pub fn update(&mut self, item: u32, bounds: &Aabb, loose: &Aabb) {
        let index = self.leaf_of[item as usize];
        let bounds = Bounds::around(bounds);
        let leaf = self.node(index);
        let branch = leaf.branch_of(item);
        let held = leaf.bounds(branch);
        if held.contains(bounds) && held.girth() <= 4.0 * bounds.girth() + 16.0 {
            return;
        }
        let fits = |parent: &Node| parent.bounds(parent.branch_of(index)).contains(bounds);
        if leaf.parent == NONE || fits(self.node(leaf.parent)) {
            self.node_mut(index).set(branch, (bounds, item));
        } else {
            self.remove(item);
            self.insert(item, loose);
        }
    }

    /// Visits every item that may meet the area.
    #[inline]
    pub fn within(&self, area: &Aabb, mut visit: impl FnMut(u32)) {
        let area = Bounds::around(area);
        self.descend(self.root, area, &mut visit);
    }

    fn descend(&self, index: u32, area: Bounds, visit: &mut impl FnMut(u32)) {
        let node = self.node(index);
        let mut bits = node.meeting(area);
        while bits != 0 {
            let child = node.children[bits.trailing_zeros() as usize % FANOUT];
            bits &= bits - 1;
            if node.is_leaf { visit(child) } else { self.descend(child, area, visit) }
        }
    }

    /// Visits the items that `start` may meet within `reach` along `direction`, near ones mostly first.
    /// Each visit returns how far is still of interest.
    pub fn along(&self, start: &Aabb, direction: DVec2, mut reach: f64, mut visit: impl FnMut(u32) -> f64) {
        let mut stack: SmallVec<[(f64, u32); 64]> = SmallVec::from_slice(&[(0.0, self.root)]);
        while let Some((enter, index)) = stack.pop() {
            if enter > reach {
                continue;
            }
            let node = self.node(index);
            let base = stack.len();
            // This is far quicker than the exact test, and leaves few children for that.
            let path = start.swept(direction * reach);
            let near = if reach.is_finite() { node.meeting(Bounds::around(&path)) } else { u32::MAX };
            for (_, (bounds, child)) in node.entries().enumerate().filter(|(branch, _)| near >> branch & 1 == 1) {
                match start.passage(direction, reach, &bounds.to_aabb()) {
                    Some(_) if node.is_leaf => reach = reach.min(visit(child)),
                    Some((enter, _)) => stack.push((enter, child)),
                    None => {}
                }
            }
            stack[base..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
    }
}

/// Parts the entries across the axis on which they spread most, with `first` of them on one side.
fn split(entries: &mut [Entry], first: usize) -> (&mut [Entry], &mut [Entry]) {
    let spread = |axis| {
        let middles = entries.iter().map(|entry| entry.0.middle(axis));
        let (low, high) = middles.fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at), high.max(at)));
        high - low
    };
    let axis = usize::from(spread(1) > spread(0));
    entries.select_nth_unstable_by(first, |a, b| a.0.middle(axis).total_cmp(&b.0.middle(axis)));
    entries.split_at_mut(first)
}

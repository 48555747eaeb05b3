//! Triangles in a bounding-volume hierarchy.

use glam::DVec3;
use smallvec::SmallVec;

use super::{Ray, RayHit, TOLERANCE, enter_box, triangle};

const LEAF_SIZE: usize = 4;

struct Node {
    min: DVec3,
    max: DVec3,
    triangles: std::ops::Range<usize>,
    /// The second child; the first is the next node. Zero in a leaf.
    second: usize,
}

pub struct Mesh {
    triangles: Vec<[DVec3; 3]>,
    nodes: Vec<Node>,
}

impl Mesh {
    pub fn new(triangles: Vec<[DVec3; 3]>) -> Mesh {
        let mut mesh = Mesh { triangles, nodes: Vec::new() };
        mesh.build(0..mesh.triangles.len());
        mesh
    }

    pub fn bytes_for(triangles: usize) -> usize {
        triangles * (size_of::<[DVec3; 3]>() + size_of::<Node>())
    }

    fn build(&mut self, range: std::ops::Range<usize>) {
        let triangles = &mut self.triangles[range.clone()];
        let corners = triangles.iter().flatten();
        let (min, max) =
            corners.fold((DVec3::MAX, DVec3::MIN), |(min, max), &corner| (min.min(corner), max.max(corner)));
        let index = self.nodes.len();
        self.nodes.push(Node { min: min - TOLERANCE, max: max + TOLERANCE, triangles: range.clone(), second: 0 });
        if triangles.len() > LEAF_SIZE {
            let axis = (max - min).max_position();
            let half = triangles.len() / 2;
            let middle = |[a, b, c]: &[DVec3; 3]| a[axis] + b[axis] + c[axis];
            triangles.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
            self.build(range.start..range.start + half);
            self.nodes[index].second = self.nodes.len();
            self.build(range.start + half..range.end);
        }
    }

    pub fn raycast(&self, ray: Ray, mut reach: f64) -> Option<RayHit> {
        let enter =
            |index: usize, reach| Some((enter_box(ray, self.nodes[index].min, self.nodes[index].max, reach)?.0, index));
        let mut stack: SmallVec<[(f64, usize); 64]> = enter(0, reach).into_iter().collect();
        let mut best = None;
        while let Some((distance, index)) = stack.pop() {
            let node = &self.nodes[index];
            if distance > reach {
                continue;
            }
            if node.second > 0 {
                let first = enter(index + 1, reach);
                let second = enter(node.second, reach);
                stack.extend(if first < second { [second, first] } else { [first, second] }.into_iter().flatten());
                continue;
            }
            for &corners in &self.triangles[node.triangles.clone()] {
                if let Some(hit) = triangle::raycast(ray, corners).filter(|hit| hit.distance < reach) {
                    reach = hit.distance;
                    best = Some(hit);
                }
            }
        }
        best
    }
}

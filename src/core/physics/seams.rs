//! Seams between static colliders. The solver takes each collider alone, so a body that slides over two flush ones
//! would catch on the second's corner. Contacts at such a corner are dropped, unless the joint surface really faces
//! that way.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::DVec2;
use rapier2d::prelude::*;

use super::body::{to_f32, to_f64};
use crate::core::collide::{Aabb, Index, Shape, World};

/// Colliders this close are flush. It allows for the rounding of f32.
const FLUSH: f64 = 0.02;
/// A body at rest sinks less than this, so only contacts this near to a corner, and this shallow, can be a seam's.
const GRAZE: f64 = 0.6;

/// A corner of a collider that another one touches.
#[derive(Clone)]
pub struct Seam {
    corner: DVec2,
    /// The other collider's corners, from this one.
    neighbor: Vec<DVec2>,
    /// The faces at this corner that the other collider does not cover.
    open_faces: Vec<Face>,
}

#[derive(Clone, Copy)]
struct Face {
    normal: DVec2,
    /// The direction from the corner along it.
    along: DVec2,
}

pub type SeamsByCollider = HashMap<ColliderHandle, Vec<Seam>>;

#[derive(Clone, Default)]
pub struct Seams {
    index: World,
    slots: HashMap<ColliderHandle, usize>,
    /// By slot in the index: each collider with its corners, clockwise on screen.
    outlines: BTreeMap<usize, (ColliderHandle, Vec<DVec2>)>,
    /// The slots whose seams are out of date.
    stale: BTreeSet<usize>,
    pub by_collider: SeamsByCollider,
}

/// A round collider has no corners.
fn corners_of(collider: &Collider, pose: Pose) -> Option<Vec<DVec2>> {
    let shape = collider.shape();
    let of_box = |half: Vector| vec![-half, Vector::new(half.x, -half.y), half, Vector::new(-half.x, half.y)];
    let local = (shape.as_cuboid().map(|cuboid| of_box(cuboid.half_extents)))
        .or_else(|| shape.as_convex_polygon().map(|polygon| polygon.points().to_vec()))
        .or_else(|| shape.as_segment().map(|segment| vec![segment.a, segment.b]))?;
    Some(local.into_iter().map(|corner| to_f64(pose * corner)).collect())
}

fn outward(edge: DVec2) -> DVec2 {
    -edge.perp().normalize_or_zero()
}

/// Whether the point is no farther than `margin` outside a convex outline.
fn reaches(outline: &[DVec2], point: DVec2, margin: f64) -> bool {
    let mut edges = outline.iter().zip(outline.iter().cycle().skip(1));
    Aabb::around(outline.iter().copied()).grown(margin).meets(&Aabb::point(point))
        && edges.all(|(&a, &b)| (point - a).dot(outward(b - a)) <= margin)
}

fn seams_between<'a>(outline: &'a [DVec2], neighbor: &'a [DVec2]) -> impl Iterator<Item = Seam> + 'a {
    (0..outline.len()).filter(|&index| reaches(neighbor, outline[index], FLUSH)).map(|index| {
        let corner = outline[index];
        let previous = outline[(index + outline.len() - 1) % outline.len()];
        let next = outline[(index + 1) % outline.len()];
        let faces = [(previous, outward(corner - previous)), (next, outward(next - corner))];
        let is_open = |(end, normal): &(DVec2, DVec2)| {
            let along = (*end - corner).normalize_or_zero();
            let is_before_face =
                |point: &DVec2| (*point - corner).dot(along).min((*point - corner).dot(*normal)) > FLUSH;
            !neighbor.iter().any(is_before_face)
                && !reaches(neighbor, corner + along * GRAZE + *normal * 2.0 * FLUSH, 0.0)
        };
        Seam {
            corner,
            neighbor: neighbor.iter().map(|&point| point - corner).collect(),
            open_faces: (faces.into_iter().filter(is_open))
                .map(|(end, normal)| Face { normal, along: (end - corner).normalize_or_zero() })
                .collect(),
        }
    })
}

impl Seam {
    /// Whether a contact lies at this seam, with a normal that points into the neighbour.
    fn hides(&self, point: DVec2, normal: DVec2) -> bool {
        point.distance(self.corner) < GRAZE
            && self.neighbor.iter().any(|reach| reach.dot(normal) > FLUSH)
            && self.open_faces.iter().all(|face| face.normal.dot(normal) < 1.0 - 1e-6)
    }
}

/// Whether a body that moves by `step` is sliding up to one of the seams, level with the face beyond it. The solver's
/// sweep for fast bodies would stop it there.
pub fn is_gliding_toward(seams: &[Seam], body: &Collider, step: DVec2) -> bool {
    let Some(shape) = body.shape().as_support_map() else { return false };
    seams.iter().any(|seam| {
        let [Face { normal, along }] = seam.open_faces[..] else { return false };
        let reach =
            |toward: DVec2| (to_f64(shape.support_point(body.position(), to_f32(toward))) - seam.corner).dot(toward);
        reach(-normal).abs() < GRAZE && step.dot(normal) > -GRAZE && reach(along) <= FLUSH
    })
}

/// Mends a manifold whose contacts all lie at one of a collider's seams. `is_first` tells which of the pair that is.
pub fn smooth_over(seams: &[Seam], manifold: &mut ModifiableManifold, is_first: bool) {
    let sign = if is_first { 1.0 } else { -1.0 };
    let own_point = |contact: &SolverContact| to_f64(if is_first { contact.anchor1 } else { contact.anchor2 });
    let normal = to_f64(*manifold.normal * sign);
    let hides_all = |seam: &&Seam| manifold.solver_contacts.iter().all(|it| seam.hides(own_point(it), normal));
    let Some(seam) = seams.iter().find(hides_all) else { return };
    let depth = manifold.solver_contacts.iter().map(|contact| -f64::from(contact.dist)).fold(0.0, f64::max);
    if depth < GRAZE {
        manifold.solver_contacts.clear();
    } else if let [Face { normal: face, .. }] = seam.open_faces[..] {
        // The solver keeps a manifold for as long as the body moves along its normal, so no other will take its place.
        *manifold.normal = to_f32(face) * sign;
        for SolverContact { anchor1, anchor2, dist, .. } in manifold.solver_contacts.iter_mut() {
            let (own, other) = if is_first { (anchor1, anchor2) } else { (anchor2, anchor1) };
            *dist = (to_f64(*other) - seam.corner).dot(face) as f32;
            *own = *other - to_f32(face) * *dist;
        }
    }
}

impl Seams {
    fn slots_near(&self, outline: &[DVec2]) -> Vec<usize> {
        let mut slots = Vec::new();
        let area = Aabb::around(outline.iter().copied()).grown(FLUSH);
        self.index.within(&area, &mut |item, _| slots.push(item.id as usize));
        slots.sort_unstable();
        slots
    }

    /// Adds a static collider, or takes up its new place.
    pub fn insert(&mut self, world: &PhysicsWorld, handle: ColliderHandle) {
        self.remove(handle);
        let collider = &world.colliders[handle];
        let (Some(body), Some(offset)) = (collider.parent(), collider.position_wrt_parent()) else { return };
        let corners = corners_of(collider, world.bodies[body].position() * offset);
        let Some(outline) = corners.filter(|_| !collider.is_sensor()) else { return };
        let slot = self.index.add(Shape::Rect(Aabb::around(outline.iter().copied())));
        self.stale.extend(self.slots_near(&outline));
        self.slots.insert(handle, slot);
        self.outlines.insert(slot, (handle, outline));
    }

    pub fn remove(&mut self, handle: ColliderHandle) {
        let Some(slot) = self.slots.remove(&handle) else { return };
        self.index.remove(slot);
        self.by_collider.remove(&handle);
        if let Some((_, outline)) = self.outlines.remove(&slot) {
            self.stale.extend(self.slots_near(&outline));
        }
    }

    /// Finds the seams of what has changed, and has the solver show us the contacts of those colliders.
    pub fn refresh(&mut self, world: &mut PhysicsWorld) {
        /// A collider with more seams than this lies in a heap, not in a surface.
        const MAX_SEAMS: usize = 64;
        for slot in std::mem::take(&mut self.stale) {
            let Some((handle, outline)) = self.outlines.get(&slot) else { continue };
            let neighbors = self.slots_near(outline).into_iter().filter(|&other| other != slot);
            let seams: Vec<Seam> =
                neighbors.flat_map(|other| seams_between(outline, &self.outlines[&other].1)).take(MAX_SEAMS).collect();
            let hooks = ActiveHooks::MODIFY_SOLVER_CONTACTS | ActiveHooks::FILTER_CONTACT_PAIRS;
            if !seams.is_empty() && world.colliders[*handle].active_hooks() != hooks {
                world.colliders[*handle].set_active_hooks(hooks);
            }
            self.by_collider.insert(*handle, seams);
        }
    }
}

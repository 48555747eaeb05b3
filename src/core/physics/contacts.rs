//! Collects the contacts that began in a step, and filters out those that the solver must ignore.

use std::{collections::BTreeMap, sync::Mutex};

use glam::DVec2;
use rapier2d::prelude::*;

use super::{
    body::to_f64,
    seams::{Seam, SeamsByCollider, is_gliding_toward, smooth_over},
};

/// A collider's user data is its body's id, with this bit set if it blocks only from above.
pub const ONE_WAY: u128 = 1 << 64;

fn body_id(collider: &Collider) -> usize {
    (collider.user_data & !ONE_WAY) as usize
}

#[derive(Clone)]
pub struct Contact {
    /// The bodies' ids, the lower first.
    pub bodies: [usize; 2],
    pub point: DVec2,
    /// Away from the second body.
    pub normal: DVec2,
    pub impulse: f64,
    pub is_sensor: bool,
}

#[derive(Default)]
pub struct Collector(Mutex<Vec<[ColliderHandle; 2]>>);

impl EventHandler for Collector {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        _: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        if let (CollisionEvent::Started(a, b, _), Ok(mut begun)) = (event, self.0.lock()) {
            begun.push([a, b]);
        }
    }

    fn handle_contact_force_event(&self, _: Real, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: Real) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

impl Collector {
    /// Keeps one contact for each pair of bodies, however many of their parts met. One that only goes on from
    /// `status`, on another collider of the same map, is no news.
    pub fn finish(self, world: &PhysicsWorld, status: &Status, contacts: &mut BTreeMap<[usize; 2], Contact>) {
        for contact in self.0.into_inner().unwrap_or_default().into_iter().filter_map(|pair| describe(world, pair)) {
            let is_same_contact = |normal: &DVec2| contact.is_sensor || normal.dot(contact.normal) > 0.99;
            if status.get(&contact.bodies).is_some_and(|normals| normals.iter().any(is_same_contact)) {
                continue;
            }
            let impulse = contact.impulse;
            contacts.entry(contact.bodies).and_modify(|known| known.impulse += impulse).or_insert(contact);
        }
    }
}

/// The normals along which pairs of bodies touch.
pub type Status = BTreeMap<[usize; 2], Vec<DVec2>>;

/// What touches the bodies that `is_ground` picks.
pub fn status(world: &PhysicsWorld, is_ground: impl Fn(usize) -> bool) -> Status {
    let solid =
        world.contact_pairs().filter(|pair| pair.has_any_active_contact()).map(|it| [it.collider1, it.collider2]);
    let sensed = world.narrow_phase.intersection_pairs().filter(|pair| pair.2).map(|(a, b, _)| [a, b]);
    let has_ground =
        |pair: &[ColliderHandle; 2]| pair.iter().any(|&handle| is_ground(body_id(&world.colliders[handle])));
    let mut status = Status::new();
    for contact in solid.chain(sensed).filter(has_ground).filter_map(|pair| describe(world, pair)) {
        status.entry(contact.bodies).or_default().push(contact.normal);
    }
    status
}

fn describe(world: &PhysicsWorld, handles: [ColliderHandle; 2]) -> Option<Contact> {
    let mut pair = [(handles[0], world.colliders.get(handles[0])?), (handles[1], world.colliders.get(handles[1])?)];
    pair.sort_by_key(|(_, collider)| body_id(collider));
    let [(first, a), (second, b)] = pair;
    let solved = world.contact_pair(first, second);
    let deepest = solved.and_then(|solved| {
        let (manifold, contact) = solved.find_deepest_contact()?;
        let (owner, sign) = if solved.collider1 == first { (a, -1.0) } else { (b, 1.0) };
        Some((owner.position() * contact.local_p1, manifold.data.normal * sign))
    });
    // A sensor has no manifold, so its contact is worked out here.
    let (point, normal) = deepest.unwrap_or_else(|| {
        let contact = rapier2d::parry::query::contact(a.position(), a.shape(), b.position(), b.shape(), f32::MAX);
        contact.ok().flatten().map_or((a.translation(), Vector::X), |contact| (contact.point2, contact.normal2))
    });
    Some(Contact {
        bodies: [body_id(a), body_id(b)],
        point: to_f64(point),
        normal: to_f64(normal) + 0.0,
        impulse: solved.map_or(0.0, |solved| solved.total_impulse_magnitude().into()),
        is_sensor: a.is_sensor() || b.is_sensor(),
    })
}

/// Drops the contacts at seams, and those with one-way ground from below.
pub struct Filter<'a> {
    pub seams: &'a SeamsByCollider,
    pub dt: f64,
}

impl Filter<'_> {
    fn seams_of(&self, collider: ColliderHandle) -> &[Seam] {
        self.seams.get(&collider).map_or(&[], Vec::as_slice)
    }
}

impl PhysicsHooks for Filter<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let glides = |ground: ColliderHandle, other: ColliderHandle| {
            let other = &context.colliders[other];
            let velocity = other.parent().map_or(Vector::ZERO, |body| context.bodies[body].linvel());
            is_gliding_toward(self.seams_of(ground), other, to_f64(velocity) * self.dt)
        };
        let first = context.collider1;
        let second = context.collider2;
        (!glides(first, second) && !glides(second, first)).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let handles = [context.collider1, context.collider2];
        let [first, second] = handles.map(|handle| &context.colliders[handle]);
        let Some(manifold) = context.rigid_mut() else { return };
        for (handle, is_first) in handles.into_iter().zip([true, false]) {
            smooth_over(self.seams_of(handle), manifold, is_first);
        }
        if (first.user_data | second.user_data) & ONE_WAY != 0 {
            let up = if first.user_data & ONE_WAY == 0 { Vector::Y } else { -Vector::Y };
            context.update_as_oneway_platform(first.rotation().inverse() * up, 0.9);
        }
    }
}

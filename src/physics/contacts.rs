//! The contacts that began in a step, and one-way ground.

use std::{collections::BTreeMap, sync::Mutex};

use glam::DVec2;
use rapier2d::prelude::*;

use super::widen;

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
    /// One contact for each pair of bodies, however many of their parts met.
    pub fn finish(self, world: &PhysicsWorld) -> Vec<Contact> {
        let mut contacts: BTreeMap<[usize; 2], Contact> = BTreeMap::new();
        for contact in self.0.into_inner().unwrap_or_default().into_iter().filter_map(|pair| describe(world, pair)) {
            let impulse = contact.impulse;
            contacts.entry(contact.bodies).and_modify(|known| known.impulse += impulse).or_insert(contact);
        }
        contacts.into_values().collect()
    }
}

fn describe(world: &PhysicsWorld, handles: [ColliderHandle; 2]) -> Option<Contact> {
    let mut pair = [(handles[0], world.colliders.get(handles[0])?), (handles[1], world.colliders.get(handles[1])?)];
    pair.sort_by_key(|(_, collider)| collider.user_data);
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
        bodies: [a.user_data as usize, b.user_data as usize],
        point: widen(point),
        normal: widen(normal) + 0.0,
        impulse: solved.map_or(0.0, |solved| solved.total_impulse_magnitude().into()),
        is_sensor: a.is_sensor() || b.is_sensor(),
    })
}

pub struct OneWay;

impl PhysicsHooks for OneWay {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let first = &context.colliders[context.collider1];
        let up = if first.active_hooks().is_empty() { Vector::Y } else { -Vector::Y };
        let local_up = first.rotation().inverse() * up;
        context.update_as_oneway_platform(local_up, 0.9);
    }
}

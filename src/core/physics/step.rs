//! One step of a world: runs Rapier's solver, collects the new contacts, and applies Carom's limits.

use std::{collections::BTreeMap, f64::consts::FRAC_PI_4};

use glam::DVec2;
use rapier2d::prelude::{Pose, RigidBody, Rotation, Vector};

use super::{
    body::{to_f32, to_f64},
    contacts::{Collector, Contact, Filter, status},
    error::PhysicsError,
    world::World,
};
use crate::core::{
    collide::{Aabb, Shape, pairs},
    math::vector::from_angle,
};

/// Where a body that falls or drifts forever stops, so that a step never leaves one that the next step refuses.
const EDGE: f32 = 9e8;
/// The speed, in pixels a second, below which a body is at rest.
const SLOWEST_DRIFT: f64 = 0.01;

impl World {
    /// Fails if more than `limit` pairs of colliders overlap, beyond the few that each has in an ordinary pile. The
    /// solver cannot be interrupted, and would take minutes. Only bodies that the script has placed can be so crowded.
    pub fn check_crowding(&mut self, limit: usize) -> Result<(), PhysicsError> {
        const PAIRS_IN_A_PILE: usize = 8;
        if !self.has_placed_bodies || self.inner.colliders.len().saturating_pow(2) / 2 <= limit {
            return Ok(());
        }
        let mut boxes = Vec::new();
        for body in self.inner.bodies.iter().map(|(_, body)| body).filter(|body| body.is_dynamic()) {
            for &handle in body.colliders() {
                let bounds = self.inner.colliders[handle].shape().compute_aabb(body.position());
                boxes.push(((), Shape::Rect(Aabb { min: to_f64(bounds.mins), max: to_f64(bounds.maxs) })));
            }
        }
        let limit = limit + PAIRS_IN_A_PILE * boxes.len();
        pairs::among(&boxes, limit).map_err(|_| PhysicsError::Crowded { limit })?;
        self.has_placed_bodies = false;
        Ok(())
    }

    pub fn step(&mut self, dt: f64) {
        self.seams.refresh(&mut self.inner);
        let parts = self.parts_needed(dt);
        let mut contacts = BTreeMap::new();
        for _ in 0..parts {
            self.solve(dt / f64::from(parts), &mut contacts);
        }
        self.contacts = contacts.into_values().collect();
        self.keep_slow_bodies_awake();
        self.stop_at_edge();
        for handle in self.pushed.drain(..) {
            if let Some(body) = self.inner.bodies.get_mut(handle) {
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
    }

    fn is_touching(&self, body: &RigidBody) -> bool {
        let mut pairs = body.colliders().iter().flat_map(|&handle| self.inner.contact_pairs_with(handle));
        pairs.any(|pair| pair.has_any_active_contact())
    }

    /// Into how many parts a step is cut. A contact turns with its body during one, so a fast wheel would sink and
    /// slow.
    fn parts_needed(&self, dt: f64) -> u32 {
        const MAX_PARTS: f64 = 8.0;
        let turn_of = |body: &RigidBody| f64::from(body.angvel().abs()) * dt;
        let bodies = self.inner.active_bodies().map(|(_, body)| body);
        let fast = bodies.filter(|body| turn_of(body) > FRAC_PI_4 && self.is_touching(body));
        (fast.map(turn_of).fold(0.0, f64::max) * 2.0 / FRAC_PI_4).ceil().clamp(1.0, MAX_PARTS) as u32
    }

    fn solve(&mut self, dt: f64, contacts: &mut BTreeMap<[usize; 2], Contact>) {
        self.wind_hinges();
        let collector = Collector::default();
        self.inner.integration_parameters.dt = dt as f32;
        self.inner.step_with_events(&Filter { seams: &self.seams.by_collider, dt }, &collector);
        collector.finish(&self.inner, &self.status, contacts);
        if self.bodies.iter().any(|(_, body)| body.ground.is_some()) {
            self.status = status(&self.inner, |id| self.bodies[id].ground.is_some());
        }
        self.finish_fast_turns(dt);
    }

    /// In each of its substeps the solver turns a body by the arctangent of the angle, which falls short when that is
    /// large. A body that no joint holds is given the rest.
    fn finish_fast_turns(&mut self, dt: f64) {
        let substeps = self.inner.integration_parameters.num_solver_iterations as f64;
        for (_, body) in &self.bodies {
            let turn = f64::from(self.inner.bodies[body.handle].angvel()) * dt;
            if turn.abs() > FRAC_PI_4 && self.inner.impulse_joints_with(body.handle).next().is_none() {
                let rest = to_f32(from_angle(turn - substeps * libm::atan(turn / substeps)));
                let rest = Rotation::from_cos_sin_unchecked(rest.x, rest.y);
                let inner = &mut self.inner.bodies[body.handle];
                let center = inner.center_of_mass();
                let translation = center + rest * (inner.translation() - center);
                inner.set_position(Pose::from_parts(translation, rest * *inner.rotation()), false);
            }
        }
    }

    /// The solver puts to sleep whatever is slow. A body that touches nothing, or that keeps its speed, is not
    /// settling.
    fn keep_slow_bodies_awake(&mut self) {
        let mut slow_bodies = Vec::new();
        for (_, body) in &self.bodies {
            let inner = &self.inner.bodies[body.handle];
            if inner.is_dynamic() && !inner.is_sleeping() && inner.activation().time_since_can_sleep > 0.0 {
                let motion = |velocity: DVec2, spin: f64| velocity.extend(spin * body.reach);
                let now = motion(to_f64(inner.linvel()), inner.angvel().into());
                let is_steady = now.distance(motion(body.velocity.0, body.velocity.1)) < 0.001 * now.length();
                if now.length() > SLOWEST_DRIFT && (is_steady || !self.is_touching(inner)) {
                    slow_bodies.push(body.handle);
                }
            }
        }
        for handle in slow_bodies {
            self.inner.bodies[handle].activation_mut().time_since_can_sleep = 0.0;
        }
    }

    fn stop_at_edge(&mut self) {
        for (_, body) in &self.bodies {
            let position = self.inner.bodies[body.handle].translation();
            let edge = to_f32(body.pose.center).abs().max(Vector::splat(EDGE));
            let is_past = position.abs().cmpgt(edge);
            if is_past.any() {
                let inner = &mut self.inner.bodies[body.handle];
                inner.set_translation(position.clamp(-edge, edge), false);
                inner.set_linvel(Vector::select(is_past, Vector::ZERO, inner.linvel()), false);
            }
        }
    }
}

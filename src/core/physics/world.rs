//! A physics world. It keeps a Rapier body and its colliders in step with each of the script's shapes.

use std::f64::consts::TAU;

use glam::DVec2;
use rapier2d::prelude::*;

use super::{
    body::{BodyType, Material, Motion, State, to_f32, to_f64},
    contacts::{Contact, Status},
    error::{MAX_MAGNITUDE, PhysicsError},
    geometry::{self, Geometry, Pose},
    joint::Attached,
    patches::Ground,
    seams::Seams,
};

/// What the solver takes as a metre, which sets how much overlap it allows and when bodies sleep.
const LENGTH_UNIT: f32 = 20.0;

#[derive(Clone)]
pub(super) struct Body {
    pub(super) handle: RigidBodyHandle,
    pub(super) material: Material,
    /// `None` for a map's tiles.
    pub(super) geometry: Option<Geometry>,
    pub(super) ground: Option<Ground>,
    /// How far its geometry reaches from its centre.
    pub(super) reach: f64,
    /// As the script last saw them, to tell what it changed.
    pub(super) pose: Pose,
    pub(super) velocity: (DVec2, f64),
    /// Set when the script moved a kinematic body by hand, which gives it a speed for one step.
    pub(super) is_steered: bool,
}

pub struct World {
    pub(super) inner: Box<PhysicsWorld>,
    pub(super) bodies: slab::Slab<Body>,
    pub(super) joints: slab::Slab<Attached>,
    pub(super) seams: Seams,
    /// What touched a map after the last step.
    pub(super) status: Status,
    /// Whether the script has added or moved a dynamic body since crowding was last checked.
    pub(super) has_placed_bodies: bool,
    pub(super) pushed: Vec<RigidBodyHandle>,
    pub contacts: Vec<Contact>,
}

/// The pipelines hold only scratch space, so the clone gets new ones.
impl Clone for World {
    fn clone(&self) -> World {
        let inner = &self.inner;
        let inner = PhysicsWorld {
            gravity: inner.gravity,
            integration_parameters: inner.integration_parameters,
            physics_pipeline: PhysicsPipeline::new(),
            collision_pipeline: CollisionPipeline::new(),
            islands: inner.islands.clone(),
            broad_phase: inner.broad_phase.clone(),
            narrow_phase: inner.narrow_phase.clone(),
            bodies: inner.bodies.clone(),
            colliders: inner.colliders.clone(),
            impulse_joints: inner.impulse_joints.clone(),
            multibody_joints: inner.multibody_joints.clone(),
            soft_bodies: inner.soft_bodies.clone(),
            ccd_solver: inner.ccd_solver.clone(),
        };
        World {
            inner: inner.into(),
            bodies: self.bodies.clone(),
            joints: self.joints.clone(),
            seams: self.seams.clone(),
            status: self.status.clone(),
            has_placed_bodies: self.has_placed_bodies,
            pushed: self.pushed.clone(),
            contacts: self.contacts.clone(),
        }
    }
}

impl World {
    pub const BYTES_PER_COLLIDER: usize = 2048;

    pub fn new(gravity: DVec2) -> World {
        let mut inner = Box::new(PhysicsWorld::new());
        inner.gravity = to_f32(gravity);
        inner.integration_parameters.length_unit = LENGTH_UNIT;
        inner.integration_parameters.normalized_max_linear_velocity = 1e6 / LENGTH_UNIT;
        World {
            inner,
            bodies: Default::default(),
            joints: Default::default(),
            seams: Seams::default(),
            status: Status::new(),
            has_placed_bodies: false,
            pushed: Vec::new(),
            contacts: Vec::new(),
        }
    }

    pub fn set_gravity(&mut self, gravity: DVec2) {
        self.inner.gravity = to_f32(gravity);
        self.inner.wake_up_all(true);
    }

    pub fn bytes(&self) -> usize {
        (self.inner.colliders.len() + 8) * World::BYTES_PER_COLLIDER
    }

    pub(super) fn body(&self, id: usize) -> Result<&Body, PhysicsError> {
        self.bodies.get(id).ok_or(PhysicsError::NoSuchBody)
    }

    /// Refuses a state that the solver cannot take. `id` names the body that it is for, if there is one yet.
    pub fn check(&self, id: Option<usize>, state: &State) -> Result<(), PhysicsError> {
        let bounds = state.shape.bounds();
        if bounds.min.abs().max(bounds.max.abs()).max(state.velocity.abs()).max_element().max(state.spin.abs())
            > MAX_MAGNITUDE
        {
            return Err(PhysicsError::OutOfRange);
        }
        id.map_or(Ok(()), |id| World::check_area(&self.body(id)?.material, state))
    }

    pub(super) fn check_area(material: &Material, state: &State) -> Result<(), PhysicsError> {
        if material.body_type == BodyType::Dynamic && !geometry::has_area(&state.shape) {
            return Err(PhysicsError::NoArea);
        }
        Ok(())
    }

    pub fn add(&mut self, state: &State, material: Material) -> Result<usize, PhysicsError> {
        self.check(None, state)?;
        World::check_area(&material, state)?;
        let (pose, geometry) = geometry::split(state);
        let id = self.insert(material, pose, (state.velocity, state.spin));
        self.bodies[id].geometry = Some(geometry);
        self.rebuild(id);
        Ok(id)
    }

    /// A static body for a map's tiles.
    pub fn add_ground(&mut self, material: Material) -> usize {
        self.insert(Material { body_type: BodyType::Static, ..material }, Pose::ORIGIN, (DVec2::ZERO, 0.0))
    }

    pub(super) fn insert(&mut self, material: Material, pose: Pose, velocity: (DVec2, f64)) -> usize {
        let builder = RigidBodyBuilder::new(match material.body_type {
            BodyType::Dynamic => RigidBodyType::Dynamic,
            BodyType::Static => RigidBodyType::Fixed,
            BodyType::Kinematic => RigidBodyType::KinematicVelocityBased,
        });
        let spin = if material.fixed_rotation { 0.0 } else { velocity.1 as f32 };
        let builder = builder.pose(pose.to_f32()).linvel(to_f32(velocity.0)).angvel(spin).ccd_enabled(material.bullet);
        let builder = builder.allow_fast_rotation(true);
        let handle = self.inner.insert_body(if material.fixed_rotation { builder.lock_rotations() } else { builder });
        self.bodies.insert(Body {
            handle,
            material,
            geometry: None,
            ground: None,
            reach: 0.0,
            pose,
            velocity,
            is_steered: false,
        })
    }

    pub(super) fn insert_collider(&mut self, id: usize, collider: ColliderBuilder) -> ColliderHandle {
        let Body { handle: body, material, .. } = self.bodies[id];
        let handle = self.inner.insert_collider(material.apply(collider, id), Some(body));
        match material.body_type {
            BodyType::Static => self.seams.insert(&self.inner, handle),
            BodyType::Dynamic => self.has_placed_bodies = true,
            BodyType::Kinematic => {}
        }
        handle
    }

    pub(super) fn remove_collider(&mut self, handle: ColliderHandle) {
        self.seams.remove(handle);
        self.inner.remove_collider(handle);
    }

    pub(super) fn set_colliders(&mut self, id: usize, colliders: Vec<ColliderBuilder>) {
        let handle = self.bodies[id].handle;
        for old in self.inner.bodies[handle].colliders().to_vec() {
            self.remove_collider(old);
        }
        for collider in colliders {
            self.insert_collider(id, collider);
        }
        let PhysicsWorld { bodies, colliders, .. } = &mut *self.inner;
        bodies[handle].recompute_mass_properties_from_colliders(colliders);
    }

    pub(super) fn rebuild(&mut self, id: usize) {
        self.bodies[id].reach = self.bodies[id].geometry.as_ref().map_or(0.0, Geometry::reach);
        self.set_colliders(id, self.bodies[id].geometry.iter().flat_map(Geometry::colliders).collect());
    }

    pub fn remove(&mut self, id: usize) {
        if let Some(body) = self.bodies.try_remove(id) {
            for &handle in self.inner.bodies[body.handle].colliders().iter() {
                self.seams.remove(handle);
            }
            self.status.retain(|pair, _| !pair.contains(&id));
            self.inner.remove_body(body.handle);
        }
    }

    /// Takes up what the script changed since the last step. The state must have passed `check`.
    /// Applies what the script has changed. With a `dt`, a kinematic body moves over that time, and so carries its
    /// load.
    pub fn take_up(&mut self, id: usize, state: &State, dt: Option<f64>) {
        let (pose, geometry) = geometry::split(state);
        let body = &mut self.bodies[id];
        let spin = if body.material.fixed_rotation { 0.0 } else { state.spin };
        let has_moved = !body.pose.is_near(&pose);
        let is_reshaped = body.geometry.as_ref().is_some_and(|held| !held.is_near(&geometry));
        let is_kinematic = body.material.body_type == BodyType::Kinematic;
        if !has_moved && !is_reshaped && !body.is_steered && body.velocity == (state.velocity, state.spin) {
            return;
        }
        let inner = &mut self.inner.bodies[body.handle];
        let is_a_step = body.pose.center.distance(pose.center) <= state.shape.bounds().size().max_element();
        let steering = dt.filter(|_| {
            has_moved && is_kinematic && is_a_step && !is_reshaped && state.velocity == DVec2::ZERO && spin == 0.0
        });
        body.is_steered = steering.is_some();
        body.velocity = (state.velocity, state.spin);
        let (velocity, spin) = steering.map_or((state.velocity, spin), |dt| {
            let now = Pose::of(inner);
            ((pose.center - now.center) / dt, now.turn_to(&pose) / dt)
        });
        inner.set_linvel(to_f32(velocity), true);
        inner.set_angvel(spin as f32, true);
        if has_moved && steering.is_none() {
            inner.set_position(pose.to_f32(), true);
            self.has_placed_bodies |= inner.is_dynamic();
        }
        let wakes_others = body.material.body_type == BodyType::Static && (has_moved || is_reshaped);
        body.pose = pose;
        body.geometry = Some(geometry);
        if is_reshaped {
            self.rebuild(id);
        }
        if wakes_others {
            for &handle in self.inner.bodies[self.bodies[id].handle].colliders() {
                self.seams.insert(&self.inner, handle);
            }
            self.inner.wake_up_all(true);
        }
    }

    /// An impulse acts at once; a force acts through the next step. Without a point, at the centre of mass.
    pub fn push(&mut self, id: usize, vector: DVec2, point: Option<DVec2>, is_force: bool) -> Result<(), PhysicsError> {
        let handle = self.body(id)?.handle;
        let inner = &mut self.inner.bodies[handle];
        let point = point.map_or(inner.center_of_mass(), to_f32);
        if is_force {
            inner.add_force_at_point(to_f32(vector), point, true);
            self.pushed.push(handle);
        } else {
            inner.apply_impulse_at_point(to_f32(vector), point, true);
        }
        Ok(())
    }

    pub fn body_ids(&self) -> Vec<usize> {
        self.bodies.iter().map(|(id, _)| id).collect()
    }

    pub fn mass(&self, id: usize) -> Result<f64, PhysicsError> {
        Ok(self.inner.bodies[self.body(id)?.handle].mass().into())
    }

    pub fn is_sleeping(&self, id: usize) -> Result<bool, PhysicsError> {
        Ok(self.inner.bodies[self.body(id)?.handle].is_sleeping())
    }

    /// What the script has yet to see of a body, if anything, after `dt` has passed.
    pub fn motion(&mut self, id: usize, dt: f64) -> Option<Motion> {
        let body =
            self.bodies.get_mut(id).filter(|body| body.material.body_type != BodyType::Static && !body.is_steered)?;
        let inner = &self.inner.bodies[body.handle];
        let pose = Pose::of(inner);
        let velocity = (to_f64(inner.linvel()), f64::from(inner.angvel()));
        // Measured in f32, so that a body that has not moved keeps the exact place that the script gave it.
        let before = body.pose.to_f32();
        let center =
            DVec2::select(narrow_equal(before.translation, inner.translation()), body.pose.center, pose.center);
        let keeps_angle = body.material.fixed_rotation || before.rotation == *inner.rotation();
        let pose = Pose { center, axis: if keeps_angle { body.pose.axis } else { pose.axis } };
        // The pose cannot tell how many whole turns a fast spin has made.
        let turn = body.pose.turn_to(&pose);
        let whole_turns = if keeps_angle { 0.0 } else { ((velocity.1 * dt - turn) / TAU).round() };
        let motion = Motion {
            offset: pose.center - body.pose.center,
            turn: turn + whole_turns * TAU,
            velocity: velocity.0,
            spin: velocity.1,
        };
        let is_sound =
            motion.offset.is_finite() && motion.velocity.is_finite() && (motion.turn + motion.spin).is_finite();
        (is_sound && (pose != body.pose || velocity != body.velocity)).then(|| {
            body.pose = pose;
            body.velocity = velocity;
            motion
        })
    }
}

fn narrow_equal(a: Vector, b: Vector) -> glam::BVec2 {
    glam::BVec2::new(a.x == b.x, a.y == b.y)
}

//! The five joints. Their points are given in world coordinates, as the bodies now lie.

use std::f64::consts::TAU;

use glam::DVec2;
use rapier2d::prelude::{
    GenericJoint, GenericJointBuilder, JointAxesMask, JointAxis, MotorModel, RopeJointBuilder, SpringJointBuilder,
};

use super::{Pose, World, narrow, widen};

#[derive(Clone, Copy, PartialEq)]
pub enum JointKind {
    Hinge,
    Weld,
    Slider,
    Spring,
    Rope,
}

pub struct Joint {
    pub kind: JointKind,
    /// Where it holds each body.
    pub anchors: [Option<DVec2>; 2],
    pub axis: DVec2,
    pub length: Option<f64>,
    /// Force for each pixel of stretch. Without it the spring swings twice a second.
    pub stiffness: Option<f64>,
    pub damping: Option<f64>,
    pub limits: Option<[f64; 2]>,
    pub motor: Option<f64>,
    pub max_force: Option<f64>,
    pub collide: bool,
}

impl World {
    pub fn join(&mut self, ids: [usize; 2], joint: &Joint) -> Result<usize, String> {
        let bodies = [&self.inner.bodies[self.body(ids[0])?.handle], &self.inner.bodies[self.body(ids[1])?.handle]];
        let centers = bodies.map(|body| widen(body.center_of_mass()));
        let is_spanning = matches!(joint.kind, JointKind::Spring | JointKind::Rope);
        // Without a point, a hinge turns about the body that holds still, or else about the first.
        let pivot = joint.anchors[0]
            .or(joint.anchors[1])
            .unwrap_or(centers[usize::from(bodies[0].is_dynamic() && !bodies[1].is_dynamic())]);
        let anchors = [0, 1].map(|end| joint.anchors[end].unwrap_or(if is_spanning { centers[end] } else { pivot }));
        let length = joint.length.unwrap_or(anchors[0].distance(anchors[1])) as f32;
        let mut built: GenericJoint = match joint.kind {
            JointKind::Hinge => GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES).build(),
            JointKind::Weld => GenericJointBuilder::new(JointAxesMask::LOCKED_FIXED_AXES).build(),
            JointKind::Slider => GenericJointBuilder::new(JointAxesMask::LOCKED_PRISMATIC_AXES).build(),
            JointKind::Rope => RopeJointBuilder::new(length.max(1e-3)).build().into(),
            JointKind::Spring => {
                let inverse_mass: f64 =
                    bodies.iter().filter(|body| body.is_dynamic()).map(|body| 1.0 / f64::from(body.mass())).sum();
                let mass = if inverse_mass > 0.0 { 1.0 / inverse_mass } else { 1.0 };
                let stiffness = joint.stiffness.unwrap_or(mass * (2.0 * TAU) * (2.0 * TAU));
                let damping = joint.damping.unwrap_or(0.2 * (stiffness * mass).sqrt());
                SpringJointBuilder::new(length, stiffness as f32, damping as f32)
                    .spring_model(MotorModel::ForceBased)
                    .build()
                    .into()
            }
        };
        let frame =
            |end: usize| bodies[end].position().inverse() * Pose { center: anchors[end], axis: joint.axis }.narrow();
        built.set_local_frame1(frame(0)).set_local_frame2(frame(1)).set_contacts_enabled(joint.collide);
        let free_axis = if joint.kind == JointKind::Slider { JointAxis::LinX } else { JointAxis::AngX };
        if let Some([low, high]) = joint.limits {
            built.set_limits(free_axis, narrow(DVec2::new(low, high)).to_array());
        }
        if let Some(speed) = joint.motor {
            built.set_motor_velocity(free_axis, speed as f32, 1e4);
            built.set_motor_max_force(free_axis, joint.max_force.map_or(f32::MAX, |force| force as f32));
        }
        self.attach(ids, built)
    }

    /// A joint of this world, to be made again in another by `attach`.
    pub fn blueprint(&self, joint: usize) -> Option<GenericJoint> {
        Some(self.inner.impulse_joints.get(*self.joints.get(joint)?)?.data)
    }

    pub fn attach(&mut self, ids: [usize; 2], joint: GenericJoint) -> Result<usize, String> {
        let bodies = [self.body(ids[0])?.handle, self.body(ids[1])?.handle];
        // With the usual few iterations, a motor stalls under a load that is far from its hinge.
        if !joint.motor_axes.is_empty() && !joint.locked_axes.is_empty() {
            bodies.iter().for_each(|&body| self.inner.bodies[body].set_additional_solver_iterations(60));
        }
        let handle = self.inner.insert_impulse_joint(bodies[0], bodies[1], joint);
        Ok(self.joints.insert(handle))
    }

    pub fn unjoin(&mut self, joint: usize) {
        self.joints.try_remove(joint).and_then(|handle| self.inner.remove_impulse_joint(handle));
    }
}

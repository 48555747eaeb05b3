//! Adds joints to a world, and removes them.

use std::f64::consts::TAU;

use glam::DVec2;
use rapier2d::prelude::{
    GenericJoint, GenericJointBuilder, JointAxesMask, JointAxis, MotorModel, RopeJointBuilder, SpringJointBuilder,
};

use super::{
    body::{to_f32, to_f64},
    error::PhysicsError,
    geometry::Pose,
    joint::{Attached, Joint, JointDef, JointKind, STRETCH, Winding},
    world::World,
};
use crate::core::math::vector::angle;

impl World {
    pub fn join(&mut self, ids: [usize; 2], joint: &Joint) -> Result<usize, PhysicsError> {
        let bodies = [&self.inner.bodies[self.body(ids[0])?.handle], &self.inner.bodies[self.body(ids[1])?.handle]];
        let centers = bodies.map(|body| to_f64(body.center_of_mass()));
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
            |end: usize| bodies[end].position().inverse() * Pose { center: anchors[end], axis: joint.axis }.to_f32();
        built.set_local_frame1(frame(0)).set_local_frame2(frame(1)).set_contacts_enabled(joint.collide);
        let free_axis = if joint.kind == JointKind::Slider { JointAxis::LinX } else { JointAxis::AngX };
        if let Some([low, high]) = joint.limits {
            built.set_limits(free_axis, to_f32(DVec2::new(low, high)).to_array());
        }
        if let Some(speed) = joint.motor {
            built.set_motor_velocity(free_axis, speed as f32, 1e4);
            built.set_motor_max_force(free_axis, joint.max_force.map_or(f32::MAX, |force| force as f32));
        }
        let wide_limits =
            joint.limits.filter(|[low, high]| joint.kind == JointKind::Hinge && high - low > 2.0 * STRETCH);
        self.attach(ids, JointDef { joint: built, winding: wide_limits.map(|limits| Winding { limits, angle: 0.0 }) })
    }

    /// Counts the turns of the hinges with wide limits, and gives the solver the stretch that each is in.
    pub(super) fn wind_hinges(&mut self) {
        for (_, Attached { handle, winding }) in &mut self.joints {
            let (Some(winding), Some(joint)) = (winding, self.inner.impulse_joints.get_mut(*handle, false)) else {
                continue;
            };
            let first = self.inner.bodies[joint.body1()].rotation() * joint.data.local_frame1.rotation;
            let second = self.inner.bodies[joint.body2()].rotation() * joint.data.local_frame2.rotation;
            let relative = first.inverse() * second;
            let turn = angle(DVec2::new(relative.re.into(), relative.im.into())) - winding.angle;
            winding.angle += turn - TAU * (turn / TAU).round();
            let [low, high] = winding.limits;
            let middle = winding.angle.clamp(low, high);
            let stretch = DVec2::new(low.max(middle - STRETCH), high.min(middle + STRETCH));
            joint.data.set_limits(JointAxis::AngX, to_f32(stretch - TAU * (middle / TAU).round()).to_array());
        }
    }

    /// A joint of this world, to be made again in another by `attach`.
    pub fn definition(&self, joint: usize) -> Option<JointDef> {
        let Attached { handle, winding } = *self.joints.get(joint)?;
        Some(JointDef { joint: self.inner.impulse_joints.get(handle)?.data, winding })
    }

    pub fn attach(&mut self, ids: [usize; 2], JointDef { joint, winding }: JointDef) -> Result<usize, PhysicsError> {
        let bodies = [self.body(ids[0])?.handle, self.body(ids[1])?.handle];
        // With the usual few iterations, a motor stalls under a load that is far from its hinge.
        if !joint.motor_axes.is_empty() && !joint.locked_axes.is_empty() {
            for &body in bodies.iter() {
                self.inner.bodies[body].set_additional_solver_iterations(60);
            }
        }
        let handle = self.inner.insert_impulse_joint(bodies[0], bodies[1], joint);
        Ok(self.joints.insert(Attached { handle, winding }))
    }

    pub fn unjoin(&mut self, joint: usize) {
        self.joints.try_remove(joint).and_then(|joint| self.inner.remove_impulse_joint(joint.handle));
    }
}

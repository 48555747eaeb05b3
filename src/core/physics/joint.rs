//! The five joints. Their points are given in world coordinates, as the bodies now lie.

use glam::DVec2;
use rapier2d::prelude::{GenericJoint, ImpulseJointHandle};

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

/// The solver knows a hinge's angle only within one turn, so a wider range is given to it a stretch at a time. This is
/// how far that stretch reaches on each side of the present angle.
pub const STRETCH: f64 = 2.5;

/// The turns of a hinge whose limits are far apart.
#[derive(Clone, Copy)]
pub struct Winding {
    pub(super) limits: [f64; 2],
    pub(super) angle: f64,
}

/// All that it takes to make a joint, in any world.
#[derive(Clone, Copy)]
pub struct JointDef {
    pub(super) joint: GenericJoint,
    pub(super) winding: Option<Winding>,
}

#[derive(Clone)]
pub(super) struct Attached {
    pub(super) handle: ImpulseJointHandle,
    pub(super) winding: Option<Winding>,
}

//! What a script says of a body, and is told of it.

use glam::DVec2;
use rapier2d::prelude::*;

use crate::core::collide::Shape;

#[derive(Clone, Copy, PartialEq)]
pub enum BodyType {
    Dynamic,
    Static,
    Kinematic,
}

#[derive(Clone, Copy)]
pub struct Material {
    pub body_type: BodyType,
    pub density: f64,
    pub friction: f64,
    pub bounce: f64,
    pub sensor: bool,
    pub fixed_rotation: bool,
    pub bullet: bool,
}

/// A body as its table has it.
pub struct State {
    pub shape: Shape,
    /// Only a circle needs it; other shapes carry their own.
    pub angle: f64,
    pub velocity: DVec2,
    pub spin: f64,
}

/// How a step changed a body.
pub struct Motion {
    pub offset: DVec2,
    pub turn: f64,
    pub velocity: DVec2,
    pub spin: f64,
}

pub fn to_f32(v: DVec2) -> Vector {
    Vector::new(v.x as f32, v.y as f32)
}

pub fn to_f64(v: Vector) -> DVec2 {
    DVec2::new(v.x.into(), v.y.into())
}

impl Material {
    pub(super) fn apply(&self, collider: ColliderBuilder, id: usize) -> ColliderBuilder {
        let reports_static = if self.sensor {
            ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED
        } else {
            ActiveCollisionTypes::default()
        };
        let user_data = collider.user_data | id as u128;
        collider
            .density(self.density as f32)
            .friction(self.friction as f32)
            .friction_combine_rule(CoefficientCombineRule::GeometricMean)
            .restitution(self.bounce as f32)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .sensor(self.sensor)
            .active_collision_types(reports_static)
            .active_events(ActiveEvents::COLLISION_EVENTS)
            .user_data(user_data)
    }
}

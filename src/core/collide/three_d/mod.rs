//! Three dimensions: rays against spheres, boxes, triangles and placed meshes; sphere and box overlaps.

mod mesh;
mod ray;
mod triangle;

use std::rc::Rc;

use glam::{DMat3, DVec3};
pub use mesh::Mesh;
use ray::enter_box;
pub use ray::{Ray, RayHit};

use super::TOLERANCE;

/// A box grown by a radius, which is both a sphere and a plain box.
#[derive(Clone, Copy)]
pub struct Volume {
    pub min: DVec3,
    pub max: DVec3,
    pub radius: f64,
}

pub enum Solid {
    Volume(Volume),
    Triangle([DVec3; 3]),
    Quad([DVec3; 4]),
    /// No scale is zero.
    Mesh {
        mesh: Rc<Mesh>,
        position: DVec3,
        rotation: DVec3,
        scale: DVec3,
    },
}

impl Volume {
    /// Negative by the depth when they overlap.
    pub fn distance(&self, other: &Volume) -> f64 {
        let gaps = (self.min - other.max).max(other.min - self.max);
        gaps.max(DVec3::ZERO).length() + gaps.max_element().min(0.0) - self.radius - other.radius
    }

    fn raycast(&self, ray: Ray) -> Option<RayHit> {
        if self.distance(&Volume { min: ray.origin, max: ray.origin, radius: 0.0 }) <= TOLERANCE {
            return Some(RayHit { distance: 0.0, normal: -ray.direction });
        }
        if self.min != self.max {
            let (distance, axis) = enter_box(ray, self.min, self.max, f64::INFINITY)
                .or_else(|| enter_box(ray, self.min - TOLERANCE, self.max + TOLERANCE, f64::INFINITY))?;
            return Some(RayHit { distance, normal: DVec3::AXES[axis] * -ray.direction[axis].signum() + 0.0 });
        }
        // Measured from the closest approach, which keeps its precision for far, small spheres.
        let approach = (self.min - ray.origin).dot(ray.direction);
        let miss = ray.origin - self.min + ray.direction * approach;
        (approach >= 0.0 && miss.length() <= self.radius + TOLERANCE).then(|| {
            let half_chord = (self.radius * self.radius - miss.length_squared()).max(0.0).sqrt();
            let normal = (miss - ray.direction * half_chord).normalize_or(-ray.direction);
            RayHit { distance: approach - half_chord, normal }
        })
    }
}

impl Solid {
    pub fn center(&self) -> DVec3 {
        match self {
            Solid::Volume(volume) => volume.min.midpoint(volume.max),
            Solid::Triangle(corners) => corners.iter().sum::<DVec3>() / 3.0,
            Solid::Quad(corners) => corners.iter().sum::<DVec3>() / 4.0,
            Solid::Mesh { position, .. } => *position,
        }
    }

    /// The normal faces the ray, whichever side was hit.
    pub fn raycast(&self, ray: Ray, range: f64) -> Option<RayHit> {
        let hit = match *self {
            Solid::Volume(volume) => volume.raycast(ray),
            Solid::Triangle(corners) => triangle::raycast(ray, corners),
            Solid::Quad([a, b, c, d]) => {
                // A concave quad must be cut along the diagonal that lies inside it.
                let cut_is_inside = (b - a).cross(c - a).dot((c - a).cross(d - a)) >= 0.0;
                let halves = if cut_is_inside { [[a, b, c], [a, c, d]] } else { [[b, c, d], [b, d, a]] };
                let hits = halves.into_iter().filter_map(|half| triangle::raycast(ray, half));
                hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
            }
            Solid::Mesh { ref mesh, position, rotation, scale } => {
                let turn = DMat3::from_rotation_z(rotation.z)
                    * DMat3::from_rotation_y(rotation.y)
                    * DMat3::from_rotation_x(rotation.x);
                let inward = |v: DVec3| turn.transpose() * v / scale;
                let local = Ray { origin: inward(ray.origin - position), direction: inward(ray.direction) };
                let hit = mesh.raycast(local, range + TOLERANCE)?;
                Some(RayHit { normal: (turn * (hit.normal / scale)).normalize_or(-ray.direction), ..hit })
            }
        };
        hit.filter(|hit| hit.distance <= range + TOLERANCE)
            .map(|hit| RayHit { distance: hit.distance.min(range), ..hit })
    }
}

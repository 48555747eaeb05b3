//! Meshes against their own triangles.

use std::rc::Rc;

use glam::{DQuat, DVec3};

use super::samples::Sampler;
use crate::core::collide::three_d::{Mesh, Ray, Solid};

#[test]
fn a_placed_mesh_is_hit_where_its_nearest_triangle_is() {
    let mut sampler = Sampler::new(3, false);
    let mut point = |reach: f64| DVec3::from_array([0; 3].map(|_| sampler.between(-reach, reach)));
    let triangles: Vec<[DVec3; 3]> = (0..400).map(|_| [point(10.0); 3].map(|center| center + point(2.0))).collect();
    let mesh = Rc::new(Mesh::new(triangles.clone()));
    let mut hits = 0;
    for _ in 0..1500 {
        let position = point(3.0);
        let rotation = point(3.0);
        let scale = point(2.0);
        let turn = DQuat::from_rotation_z(rotation.z)
            * DQuat::from_rotation_y(rotation.y)
            * DQuat::from_rotation_x(rotation.x);
        let ray = Ray { origin: point(6.0), direction: point(1.0).normalize() };
        let each = triangles
            .iter()
            .filter_map(|corners| Solid::Triangle(corners.map(|it| turn * (it * scale) + position)).raycast(ray, 99.0));
        let expected = each.min_by(|a, b| a.distance.total_cmp(&b.distance));
        let actual = Solid::Mesh { mesh: mesh.clone(), position, rotation, scale }.raycast(ray, 99.0);
        assert_eq!(actual.is_some(), expected.is_some());
        for (actual, expected) in actual.iter().zip(expected) {
            assert!(
                (actual.distance - expected.distance).abs() < 1e-6 && actual.normal.abs_diff_eq(expected.normal, 1e-6)
            );
            hits += 1;
        }
    }
    assert!(hits > 300);
}

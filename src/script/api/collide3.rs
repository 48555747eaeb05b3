//! Solids in three dimensions.

use std::rc::Rc;

use glam::DVec3;

use super::records::{self, Hit3};
use crate::{
    core::{
        collide::{
            TOLERANCE,
            three_d::{Mesh, Ray, Solid, Volume},
        },
        math::vector::normalize,
    },
    script::{
        host::{Host, Natives},
        vm::{
            arguments::{Numbers, Record},
            error::NativeResult,
        },
    },
};

const VOLUME: f64 = 1.0;
const TRIANGLE: f64 = 2.0;
const QUAD: f64 = 3.0;
const MESH: f64 = 4.0;

fn solids<'a>(host: &'a Host, stream: &'a Numbers) -> impl Iterator<Item = NativeResult<Solid>> + 'a {
    records::Solid::all_in(stream.get()).iter().map(|it| {
        let points = [[it.ax, it.ay, it.az], [it.bx, it.by, it.bz], [it.cx, it.cy, it.cz], [it.dx, it.dy, it.dz]];
        let [a, b, c, d] = points.map(DVec3::from_array);
        Ok(match it.kind {
            VOLUME => Solid::Volume(Volume { min: a, max: b, radius: c.x }),
            TRIANGLE => Solid::Triangle([a, b, c]),
            QUAD => Solid::Quad([a, b, c, d]),
            _ => {
                Solid::Mesh { mesh: Rc::clone(host.state.objects.get(d.x as u32)?), position: a, rotation: b, scale: c }
            }
        })
    })
}

pub fn register(natives: &mut Natives) {
    natives.constants("SolidKind", [("volume", VOLUME), ("triangle", TRIANGLE), ("quad", QUAD), ("mesh", MESH)]);
    natives.ffi("mesh", |host: &mut Host, corners: Numbers| -> NativeResult<usize> {
        let bytes = Mesh::bytes_for(corners.get().len() / 9);
        host.check_memory(bytes)?;
        let triangle = |numbers: &[f64]| std::array::from_fn(|corner| DVec3::from_slice(&numbers[3 * corner..]));
        Ok(host.state.objects.add(Rc::new(Mesh::new(corners.get().chunks_exact(9).map(triangle).collect())), bytes))
    });
    natives.ffi("volumes_touching", volumes_touching);
    natives.ffi("raycast3", raycast);
}

/// The indices, from 1, of the volumes that the first one meets.
fn volumes_touching(host: &mut Host, stream: Numbers, edges_count: bool) -> NativeResult<usize> {
    let solids = solids(host, &stream).collect::<NativeResult<Vec<Solid>>>()?;
    let meets = |&index: &usize| match (&solids[0], &solids[index]) {
        (Solid::Volume(a), Solid::Volume(b)) if edges_count => a.distance(b) <= TOLERANCE,
        (Solid::Volume(a), Solid::Volume(b)) => a.distance(b) < -TOLERANCE,
        _ => false,
    };
    host.scratch.results.0 = (1..solids.len()).filter(meets).map(|index| index as f64).collect();
    Ok(host.scratch.results.0.len())
}

/// The hits of a ray from the centre of the first solid, nearest first.
fn raycast(host: &mut Host, stream: Numbers, x: f64, y: f64, z: f64, range: f64) -> NativeResult<usize> {
    let mut hits = Vec::new();
    {
        let mut solids = solids(host, &stream);
        let direction = normalize(DVec3::new(x, y, z));
        let Some(origin) = solids.next().transpose()?.filter(|_| direction != DVec3::ZERO) else { return Ok(0) };
        let ray = Ray { origin: origin.center(), direction };
        for (solid, index) in solids.zip(1_u32..) {
            hits.extend(solid?.raycast(ray, range).map(|hit| {
                let point = ray.origin + direction * hit.distance;
                let normal = hit.normal + 0.0;
                let DVec3 { x, y, z } = point;
                Hit3 {
                    index: index.into(),
                    x,
                    y,
                    z,
                    normal_x: normal.x,
                    normal_y: normal.y,
                    normal_z: normal.z,
                    distance: hit.distance,
                }
            }));
        }
    }
    hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    Ok(host.scratch.results.set(hits))
}

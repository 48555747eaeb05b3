//! Solids in three dimensions. Each crosses as thirteen numbers: a kind and twelve more.

use std::rc::Rc;

use glam::DVec3;

use crate::{
    collide::{
        TOLERANCE,
        space::{Mesh, Ray, Solid, Volume},
    },
    math::vector::normalize,
    script::{
        Host,
        vm::native::{Natives, Numbers, Outcome},
    },
};

fn solids<'a>(host: &'a Host, stream: &'a Numbers) -> impl Iterator<Item = Outcome<Solid>> + 'a {
    stream.get().chunks_exact(13).map(|numbers| {
        let [a, b, c, d] = std::array::from_fn(|index| DVec3::from_slice(&numbers[1 + 3 * index..]));
        Ok(match numbers[0] as u8 {
            1 => Solid::Volume(Volume { min: a, max: b, radius: c.x }),
            2 => Solid::Triangle([a, b, c]),
            3 => Solid::Quad([a, b, c, d]),
            _ => {
                Solid::Mesh { mesh: Rc::clone(host.state.objects.get(d.x as u32)?), position: a, rotation: b, scale: c }
            }
        })
    })
}

pub fn register(natives: &mut Natives) {
    natives.hosted("mesh", |host: &mut Host, corners: Numbers| -> Outcome<usize> {
        let bytes = Mesh::bytes_for(corners.get().len() / 9);
        host.admit(bytes)?;
        let triangle = |numbers: &[f64]| std::array::from_fn(|corner| DVec3::from_slice(&numbers[3 * corner..]));
        Ok(host.state.objects.add(Rc::new(Mesh::new(corners.get().chunks_exact(9).map(triangle).collect())), bytes))
    });
    natives.hosted("volumes_meeting", volumes_meeting);
    natives.hosted("raycast3", raycast);
}

/// The places, from 1, of the volumes that the first one meets.
fn volumes_meeting(host: &mut Host, stream: Numbers, edges_count: bool) -> Outcome<usize> {
    let solids = solids(host, &stream).collect::<Outcome<Vec<Solid>>>()?;
    let meets = |&index: &usize| match (&solids[0], &solids[index]) {
        (Solid::Volume(a), Solid::Volume(b)) if edges_count => a.distance(b) <= TOLERANCE,
        (Solid::Volume(a), Solid::Volume(b)) => a.distance(b) < -TOLERANCE,
        _ => false,
    };
    host.scratch.results = (1..solids.len()).filter(meets).map(|index| index as f64).collect();
    Ok(host.scratch.results.len())
}

/// From the centre of the first solid. Each hit is its place from 1, its point, its normal and its distance.
fn raycast(host: &mut Host, stream: Numbers, x: f64, y: f64, z: f64, range: f64) -> Outcome<usize> {
    let mut hits = Vec::new();
    {
        let (mut solids, direction) = (solids(host, &stream), normalize(DVec3::new(x, y, z)));
        let Some(origin) = solids.next().transpose()?.filter(|_| direction != DVec3::ZERO) else { return Ok(0) };
        let ray = Ray { origin: origin.center(), direction };
        for (solid, place) in solids.zip(1_u32..) {
            hits.extend(solid?.raycast(ray, range).map(|hit| {
                let (point, normal) = (ray.origin + direction * hit.distance, hit.normal + 0.0);
                [place.into(), point.x, point.y, point.z, normal.x, normal.y, normal.z, hit.distance]
            }));
        }
    }
    hits.sort_by(|a, b| a[7].total_cmp(&b[7]));
    host.scratch.results = hits.into_flattened();
    Ok(host.scratch.results.len())
}

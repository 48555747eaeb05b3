//! Paths and flows over a map.

use std::rc::Rc;

use glam::DVec2;

use super::records::{Point, Vector};
use crate::{
    core::tilemap::{
        Map,
        paths::{Flow, Terrain},
    },
    script::{
        host::{Host, Natives, objects::SharedCell},
        vm::{
            arguments::{Numbers, Pointer},
            error::NativeResult,
        },
    },
};

const NO_COSTS: &str = "internal error: the map has no costs";

pub fn register(natives: &mut Natives) {
    // Takes a cost for each kind of tile, and then whether each layer is solid.
    natives.ffi("set_costs", |host: &mut Host, id: u32, numbers: Numbers| -> NativeResult {
        let map = host.state.objects.get::<SharedCell<Map>>(id)?.clone();
        let mut map = map.borrow_mut();
        let bytes = map.cell_count() * Terrain::BYTES_PER_CELL;
        host.check_memory(bytes)?;
        map.snapshot_cache.invalidate();
        let (of_kinds, layers) = numbers.get().split_at(map.kinds.len());
        map.set_costs(of_kinds.to_vec(), layers.iter().map(|&is_solid| is_solid != 0.0).collect());
        host.state.objects.set_size(id, map.bytes() + bytes);
        Ok(())
    });
    // Leaves the centres in the results and the cost in `out.x`. Returns -1 if there is no way.
    natives.ffi(
        "path",
        |host: &mut Host, out: Pointer<Vector>, id: u32, x: f64, y: f64, i: f64, j: f64, diagonal: bool| {
            let mut map = host.state.objects.get::<SharedCell<Map>>(id)?.borrow_mut();
            let terrain = &mut map.costs.as_mut().ok_or(NO_COSTS)?.terrain;
            let Some((centers, cost)) = terrain.path(DVec2::new(x, y), DVec2::new(i, j), diagonal) else {
                return Ok(-1.0);
            };
            out.put(DVec2::new(cost, 0.0));
            NativeResult::Ok(host.scratch.results.set(centers.into_iter().map(|DVec2 { x, y }| Point { x, y })) as f64)
        },
    );
    natives.ffi("flow", |host: &mut Host, id: u32, x: f64, y: f64, diagonal: bool, range: f64| {
        let map = host.state.objects.get::<SharedCell<Map>>(id)?.clone();
        let bytes = map.borrow().cell_count() * Flow::BYTES_PER_CELL;
        host.check_memory(bytes)?;
        let flow = map.borrow().costs.as_ref().ok_or(NO_COSTS)?.terrain.flow(DVec2::new(x, y), diagonal, range);
        NativeResult::Ok(host.state.objects.add(Rc::new(flow), bytes))
    });
    natives.ffi("flow_distance", |host: &mut Host, id: u32, x: f64, y: f64| {
        host.state.objects.get::<Rc<Flow>>(id).map(|flow| flow.distance(DVec2::new(x, y)))
    });
    natives.ffi("flow_direction", |host: &mut Host, out: Pointer<Vector>, id: u32, x: f64, y: f64| {
        host.state.objects.get::<Rc<Flow>>(id).map(|flow| out.put(flow.direction(DVec2::new(x, y))))
    });
    natives.ffi("flow_checksum", |host: &mut Host, id: u32| {
        host.state.objects.get::<Rc<Flow>>(id).map(|flow| (flow.checksum() >> 11) as f64)
    });
}

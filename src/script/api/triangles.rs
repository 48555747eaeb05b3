//! Triangles with colours and an image.

use glam::DVec2;

use super::{gfx::color, records};
use crate::{
    core::raster::{Image, triangles::Vertex},
    script::{
        host::{Host, Natives},
        vm::{
            arguments::{Numbers, Optional, Record},
            error::NativeResult,
        },
    },
};

pub fn register(natives: &mut Natives) {
    natives.ffi("triangles", |host: &mut Host, vertices: Numbers, image: Optional| -> NativeResult {
        let image = host.state.objects.optional::<Image>(image)?;
        let copy = image.and_then(|image| host.state.graphics.copy_if_target(image));
        let must_stop = host.watchdog.stop_check();
        host.state.graphics.paint(|painter| {
            for corners in
                records::Vertex::all_in(vertices.get()).as_chunks::<3>().0.iter().take_while(|_| !must_stop())
            {
                painter.triangle(&corners.map(vertex_of), copy.as_ref().or(image));
            }
        });
        Ok(())
    });
}

fn vertex_of(record: records::Vertex) -> Vertex {
    Vertex {
        position: DVec2::new(record.x, record.y),
        texel: DVec2::new(record.u, record.v),
        color: color(record.color),
        depth: record.z,
    }
}

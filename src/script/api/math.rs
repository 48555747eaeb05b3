//! Numbers and vectors. Two-dimensional vectors come with `z = 0`.

use glam::{DVec2, DVec3};

use super::records::{Aim, Vector};
use crate::{
    core::math::{
        curves::{self, WAVES, Wave},
        noise, scalar, vector,
    },
    script::{
        host::Natives,
        vm::arguments::{Choice, Numbers, Pointer, Record},
    },
};

impl Choice for Wave {
    const NAME: &str = "Wave";
    const OPTIONS: &[(&str, Wave)] = &WAVES;
}

pub fn register(natives: &mut Natives) {
    natives.ffi("log2", libm::log2);
    natives.ffi("lerp", scalar::lerp);
    natives.ffi("remap", scalar::remap);
    natives.ffi("sign", scalar::sign);
    natives.ffi("round", scalar::round);
    natives.ffi("wrap", scalar::wrap);
    natives.ffi("approach", scalar::approach);
    natives.ffi("damp", scalar::damp);
    natives.ffi("angle_diff", scalar::angle_diff);
    natives.ffi("approach_angle", scalar::approach_angle);
    natives.choice::<Wave>();
    natives.ffi("wave", |wave: f64, time: f64| Wave::of(wave).at(time));
    natives.numbered("Ease", curves::ease_names());
    natives.ffi("ease", |curve: u32, t: f64| curves::ease(curve as usize, t));
    natives.ffi("noise1", noise::noise1);
    natives.ffi("noise2", |x: f64, y: f64| noise::noise2(DVec2::new(x, y)));
    natives.ffi("noise3", |x: f64, y: f64, z: f64| noise::noise3(DVec3::new(x, y, z)));
    natives.ffi("fractal", |x: f64, y: f64, octaves: u32, gain: f64| noise::fractal(DVec2::new(x, y), octaves, gain));

    let v = DVec3::new;
    natives.ffi("length", move |x: f64, y: f64, z: f64| vector::length(v(x, y, z)));
    natives.ffi("angle", |x: f64, y: f64| vector::angle(DVec2::new(x, y)));
    natives.ffi("from_angle", |out: Pointer<Vector>, angle: f64| out.put(vector::from_angle(angle)));
    natives
        .ffi("normalize", move |out: Pointer<Vector>, x: f64, y: f64, z: f64| out.put(vector::normalize(v(x, y, z))));
    natives.ffi("limit", move |out: Pointer<Vector>, x: f64, y: f64, z: f64, max: f64| {
        out.put(vector::limit(v(x, y, z), max))
    });
    natives.ffi("angle_between", move |x: f64, y: f64, z: f64, i: f64, j: f64, k: f64| {
        vector::angle_between(v(x, y, z), v(i, j, k)).unwrap_or(-1.0)
    });
    natives.ffi("along", move |x: f64, y: f64, z: f64, i: f64, j: f64, k: f64| vector::along(v(x, y, z), v(i, j, k)));
    natives.ffi("project", move |out: Pointer<Vector>, x: f64, y: f64, z: f64, i: f64, j: f64, k: f64| {
        out.put(vector::project(v(x, y, z), v(i, j, k)));
    });
    natives.ffi(
        "approach_point",
        move |out: Pointer<Vector>, x: f64, y: f64, z: f64, i: f64, j: f64, k: f64, step: f64| {
            out.put(vector::approach(v(x, y, z), v(i, j, k), step));
        },
    );
    natives.ffi("in_cone", move |x: f64, y: f64, z: f64, i: f64, j: f64, k: f64, half_angle: f64, range: f64| {
        vector::in_cone(v(x, y, z), v(i, j, k), half_angle, range)
    });
    natives.ffi(
        "aim",
        move |out: Pointer<Aim>, x: f64, y: f64, z: f64, offsets: Numbers, half_angle: f64, range: f64| {
            let best = vector::aim(
                v(x, y, z),
                Vector::all_in(offsets.get()).iter().map(|it| v(it.x, it.y, it.z)),
                half_angle,
                range,
            );
            best.inspect(|&(index, dot)| out.put(Aim { index: (index + 1) as f64, dot })).is_some()
        },
    );
}

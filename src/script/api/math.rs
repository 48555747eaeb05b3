//! Numbers and vectors. Two-dimensional vectors come with `z = 0`.

use glam::{DVec2, DVec3};

use crate::{
    math::{
        curves::{self, WAVES},
        noise, scalar, vector,
    },
    script::vm::native::{Natives, Numbers, Out},
};

pub fn register(natives: &mut Natives) {
    natives.pure("lerp", scalar::lerp);
    natives.pure("remap", scalar::remap);
    natives.pure("sign", scalar::sign);
    natives.pure("round", scalar::round);
    natives.pure("wrap", scalar::wrap);
    natives.pure("approach", scalar::approach);
    natives.pure("damp", scalar::damp);
    natives.pure("angle_diff", scalar::angle_diff);
    natives.pure("approach_angle", scalar::approach_angle);
    natives.rare("wave_names", |_, _, ()| Ok(WAVES.map(|(name, _)| name)));
    natives.pure("wave", |kind: u32, time: f64| WAVES[kind as usize].1.at(time));
    natives.rare("ease_names", |_, _, ()| Ok(curves::ease_names()));
    natives.pure("ease", |curve: u32, t: f64| curves::ease(curve as usize, t));
    natives.pure("noise1", noise::noise1);
    natives.pure("noise2", |x: f64, y: f64| noise::noise2(DVec2::new(x, y)));
    natives.pure("noise3", |x: f64, y: f64, z: f64| noise::noise3(DVec3::new(x, y, z)));
    natives.pure("fractal", |x: f64, y: f64, octaves: u32, gain: f64| noise::fractal(DVec2::new(x, y), octaves, gain));

    let v = DVec3::new;
    natives.pure("length", move |x: f64, y: f64, z: f64| vector::length(v(x, y, z)));
    natives.pure("angle", |x: f64, y: f64| vector::angle(DVec2::new(x, y)));
    natives.pure("from_angle", |out: Out, angle: f64| out.put(vector::from_angle(angle).to_array()));
    natives
        .pure("normalize", move |out: Out, x: f64, y: f64, z: f64| out.put(vector::normalize(v(x, y, z)).to_array()));
    natives.pure("limit", move |out: Out, x: f64, y: f64, z: f64, max: f64| {
        out.put(vector::limit(v(x, y, z), max).to_array())
    });
    natives.pure("angle_between", move |x: f64, y: f64, z: f64, i: f64, j: f64, k: f64| {
        vector::angle_between(v(x, y, z), v(i, j, k)).unwrap_or(-1.0)
    });
    natives.pure("along", move |x: f64, y: f64, z: f64, i: f64, j: f64, k: f64| vector::along(v(x, y, z), v(i, j, k)));
    natives.pure("project", move |out: Out, x: f64, y: f64, z: f64, i: f64, j: f64, k: f64| {
        out.put(vector::project(v(x, y, z), v(i, j, k)).to_array());
    });
    natives.pure("approach_point", move |out: Out, x: f64, y: f64, z: f64, i: f64, j: f64, k: f64, step: f64| {
        out.put(vector::approach(v(x, y, z), v(i, j, k), step).to_array());
    });
    natives.pure("in_cone", move |x: f64, y: f64, z: f64, i: f64, j: f64, k: f64, half_angle: f64, range: f64| {
        vector::in_cone(v(x, y, z), v(i, j, k), half_angle, range)
    });
    natives.pure("aim", move |out: Out, x: f64, y: f64, z: f64, offsets: Numbers, half_angle: f64, range: f64| {
        let best = vector::aim(v(x, y, z), offsets.get().chunks_exact(3).map(DVec3::from_slice), half_angle, range);
        best.inspect(|&(index, dot)| out.put([index as f64, dot])).is_some()
    });
}

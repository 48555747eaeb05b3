//! Shaders, and the values of their uniforms.

use std::rc::Rc;

use mlua::BString;
use serde_json::json;

use super::{data::to_lua, records::UniformValue};
use crate::{
    core::{
        raster::{
            Image, Placement,
            shader::{Shader, Shading, Stopped},
        },
        storage::{normalized, plain_text},
    },
    script::{
        host::{Host, Natives},
        vm::{
            arguments::{Numbers, Record},
            error::NativeResult,
            values::ValueFactory,
        },
    },
};

pub fn register(natives: &mut Natives) {
    natives.fallible("load_shader", |host, lua, path: BString| {
        let name = normalized(&path.to_string());
        let bytes = host.read(&name)?;
        compile(host, lua, &name, &bytes)
    });
    natives.fallible("typed_shader", |host, lua, text: BString| compile(host, lua, "shader", &text));
    natives.ffi("shader_effect", |host: &mut Host, values: Numbers| {
        let target = host.state.graphics.target().clone();
        draw(host, values.get(), &target, None)
    });
}

fn compile(host: &mut Host, lua: ValueFactory, name: &str, bytes: &[u8]) -> NativeResult<mlua::Value> {
    let text = plain_text(bytes);
    let shader = Shader::compile(&String::from_utf8_lossy(&text)).map_err(|error| format!("{name}:{error}"))?;
    let bytes = shader.bytes();
    host.check_memory(bytes)?;
    let uniforms = shader.uniforms.describe();
    let id = host.state.objects.add(Rc::new(shader), bytes);
    Ok(to_lua(lua, &json!({ "id": id, "uniforms": uniforms }))?)
}

/// Draws an image with a shader: as a sprite if there is a placement, and otherwise as an effect. `values` has the
/// shader's id, and then a `UniformValue` for each scalar that the script has set.
pub fn draw(host: &mut Host, values: &[f64], image: &Image, placement: Option<&Placement>) -> NativeResult {
    let target_size = host.state.graphics.target().size();
    host.check_memory(4 * target_size.element_product() as usize)?;
    let state = &mut host.state;
    let (&id, values) = values.split_first().ok_or("internal error: there is no shader")?;
    let shader = state.objects.get::<Rc<Shader>>(id as u32)?;
    let must_stop = host.watchdog.stop_check();
    let mut shading = Shading::new(shader, image, placement.map(|placement| placement.tint), target_size, &must_stop);
    shading.arguments.set_named_numbers("iTime", &[state.time()]);
    shading.arguments.set_named_numbers("iTimeDelta", &[1.0 / state.config.rate]);
    shading.arguments.set_named_numbers("iFrameRate", &[state.config.rate]);
    shading.arguments.set_named_numbers("iFrame", &[state.frame as f64]);
    for &UniformValue { index, value } in UniformValue::all_in(values) {
        if shader.uniforms.image_index(index as usize).is_some() {
            shading.arguments.set_image(index as usize, state.objects.get::<Image>(value as u32)?);
        } else {
            shading.arguments.set_number(index as usize, value);
        }
    }
    let outcome = state.graphics.paint(|painter| match placement {
        Some(placement) => painter.shader_sprite(&shading, image.size(), placement),
        None => painter.shader_effect(&shading),
    });
    outcome.map_err(|Stopped| "the shader was stopped".into())
}

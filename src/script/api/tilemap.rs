//! Maps. Properties live in Lua; the cells, pictures and shapes live here.

use std::rc::Rc;

use glam::DVec2;
use mlua::{BString, IntoLua, Lua};
use serde_json::{Value, json};

use super::{gfx::color, shapes::encode};
use crate::{
    raster::Image,
    script::{
        Host,
        objects::Shared,
        vm::native::{Natives, Numbers, Out, Outcome, message},
    },
    tilemap::{
        KIND_BITS, Kind, Layer, Map, Selection, Tiles,
        tiled::{self, Admit, Object},
    },
};

pub fn register(natives: &mut Natives) {
    natives.set("parts_per_cell", Map::PARTS);
    natives.rare("load_map", load);
    natives.hosted("admit_cells", |host: &mut Host, cells: f64| host.admit((cells * 12.0) as usize));
    natives.hosted("typed_map", typed);
    natives.hosted("set_tile_picture", |host: &mut Host, id: u32, kind: u32, image: u32| -> Outcome {
        let image = host.state.objects.get::<Image>(image)?.clone();
        let mut map = host.state.objects.get::<Shared<Map>>(id)?.borrow_mut();
        map.kinds.get_mut(kind as usize).into_iter().for_each(|kind| kind.frames = vec![(image.clone(), 1.0)]);
        Ok(())
    });
    natives.hosted("map_layout", |host: &mut Host, out: Out, id: u32| -> Outcome {
        let map = host.state.objects.get::<Shared<Map>>(id)?.borrow();
        let ([left, top], [columns, rows]) = (map.first.map(|at| at as f64), map.counts.map(|count| count as f64));
        out.put([map.cell.x, map.cell.y, left, top, columns, rows, (map.kinds.len() - 1) as f64]);
        Ok(())
    });
    natives.hosted("map_checksum", |host: &mut Host, id: u32| {
        host.state.objects.get::<Shared<Map>>(id).map(|map| (map.borrow().checksum() >> 11) as f64)
    });
    natives.hosted("get_tile", |host: &mut Host, id: u32, layer: u32, place: f64| -> Outcome<f64> {
        let map = host.state.objects.get::<Shared<Map>>(id)?.borrow();
        let cell = map.layers.get(layer as usize).and_then(|layer| layer.cells.get(place as usize));
        Ok(cell.map_or(0, |value| value & KIND_BITS).into())
    });
    natives.hosted("set_tile", |host: &mut Host, id: u32, layer: u32, place: f64, kind: u32| -> Outcome {
        let mut map = host.state.objects.get::<Shared<Map>>(id)?.borrow_mut();
        let exists = (kind as usize) < map.kinds.len();
        let cell = map.layers.get_mut(layer as usize).and_then(|layer| layer.cells.get_mut(place as usize));
        *cell.filter(|_| exists).ok_or("there is no such cell or tile")? = kind;
        Ok(())
    });
    natives.hosted(
        "draw_layer",
        |host: &mut Host, id: u32, layer: u32, even_if_hidden: bool, with_taken: bool| -> Outcome {
            let (map, time) = (host.state.objects.get::<Shared<Map>>(id)?.borrow(), host.state.time());
            if map.uses(host.state.graphics.target()) {
                return Err("a map cannot be drawn onto a canvas that is one of its own tiles".into());
            }
            if let Some(layer) = map.layers.get(layer as usize).filter(|layer| layer.visible || even_if_hidden) {
                host.state.graphics.paint(|painter| map.draw(painter, layer, time, with_taken));
            }
            Ok(())
        },
    );
    natives.hosted("take_object", |host: &mut Host, id: u32, index: u32| {
        host.state.objects.get::<Shared<Map>>(id).map(|map| map.borrow_mut().taken.insert(index as usize))
    });
    natives.hosted("select_tiles", |host: &mut Host, id: u32, marks: Numbers| -> Outcome<usize> {
        let map = Rc::clone(host.state.objects.get::<Shared<Map>>(id)?);
        let mut kinds: Vec<bool> = marks.get().iter().map(|&mark| mark != 0.0).collect();
        let layers = kinds.split_off(map.borrow().kinds.len());
        Ok(host
            .state
            .objects
            .add(Shared::new(Tiles { map, selection: Selection { kinds, layers } }.into()), marks.get().len()))
    });
    natives.hosted("tile_item", |host: &mut Host, id: u32, item: f64| -> Outcome<usize> {
        let (corner, shape) =
            host.state.objects.get::<Shared<Map>>(id)?.borrow().item(item as u64).ok_or("there is no such tile")?;
        host.scratch.results.clear();
        host.scratch.results.extend(corner.to_array());
        shape.into_iter().for_each(|shape| encode(&shape.moved(-corner), &mut host.scratch.results));
        Ok(host.scratch.results.len())
    });
}

fn add(host: &mut Host, map: Map) -> usize {
    let bytes = map.bytes();
    host.state.objects.add(Shared::new(map.into()), bytes)
}

/// Each kind is a colour or -1, and whether it is one-way.
fn typed(host: &mut Host, size: f64, columns: u32, rows: u32, kinds: Numbers, cells: Numbers) -> Outcome<usize> {
    let size = DVec2::splat(size);
    let kind = |numbers: &[f64]| Kind {
        color: (numbers[0] >= 0.0).then(|| color(numbers[0])),
        one_way: numbers[1] != 0.0,
        size,
        ..Kind::default()
    };
    let kinds: Vec<Kind> = std::iter::once(Kind::default()).chain(kinds.get().chunks_exact(2).map(kind)).collect();
    let cells: Vec<u32> = cells.get().iter().map(|&cell| (cell as u32).min(kinds.len() as u32 - 1)).collect();
    if cells.len() != columns as usize * rows as usize {
        return Err("internal error: the map's cells do not fill it".into());
    }
    Ok(add(host, Map::new(size, [0, 0], [columns as usize, rows as usize], kinds, vec![Layer::of_cells(cells)])))
}

fn load(host: &mut Host, lua: &Lua, path: BString) -> Outcome<mlua::Value> {
    host.read(&path.to_string())?;
    let admit = Admit { image: &|width, height| host.admit_image(width, height), bytes: &|bytes| host.admit(bytes) };
    let loaded = tiled::load(&path.to_string(), &host.state.files, admit)
        .map_err(|why| format!("cannot load {path:?}: {why}"))?;
    for warning in &loaded.warnings {
        host.warn(format!("{path}: {warning}"));
    }
    let object = |Object { shape, fields }: &Object| {
        let mut numbers = Vec::new();
        encode(shape, &mut numbers);
        json!({ "shape": numbers, "fields": fields })
    };
    let mut description = loaded.description;
    description["objects"] = loaded.objects.iter().map(object).collect();
    description["files"] = loaded.files.keys().map(|name| (name.clone(), Value::Bool(true))).collect();
    let digest = loaded.files.values().fold(0, |digest, bytes| xxhash_rust::xxh3::xxh3_64_with_seed(bytes, digest));
    description["digest"] = digest.to_string().into();
    description["id"] = add(host, loaded.map).into();
    to_lua(lua, &description).map_err(message)
}

fn to_lua(lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
    match value {
        Value::Null => Ok(mlua::Nil),
        Value::Bool(flag) => flag.into_lua(lua),
        Value::Number(number) => number.as_f64().into_lua(lua),
        Value::String(text) => text.as_str().into_lua(lua),
        Value::Array(items) => {
            let table = lua.create_table()?;
            items.iter().try_for_each(|item| table.raw_push(to_lua(lua, item)?))?;
            table.into_lua(lua)
        }
        Value::Object(fields) => {
            let table = lua.create_table()?;
            fields.iter().try_for_each(|(name, field)| table.raw_set(name.as_str(), to_lua(lua, field)?))?;
            table.into_lua(lua)
        }
    }
}

//! Maps. Properties live in Lua; the cells, pictures and shapes live here.

use std::rc::Rc;

use glam::DVec2;
use mlua::BString;
use serde_json::{Value, json};

use super::{
    data::to_lua,
    gfx::color,
    records::{CellItems, Grid, Point, Tile, TileStyle, Vector},
    shapes::encode,
};
use crate::{
    core::{
        raster::{Image, Texture},
        tilemap::{KIND_BITS, Kind, Layer, Map, Object, Selection, Tiles, grid::GridShape, ldtk, tiled},
    },
    script::{
        host::{Host, Natives, assets, objects::SharedCell, scratch::Results},
        vm::{
            arguments::{Choice, Numbers, Optional, Pointer, Record},
            error::NativeResult,
            values::ValueFactory,
        },
    },
};

pub fn register(natives: &mut Natives) {
    natives.fallible("load_map", load);
    natives.ffi("check_room_for_cells", |host: &mut Host, cells: f64| host.check_memory((cells * 12.0) as usize));
    natives.choice::<GridShape>();
    natives.ffi("typed_map", typed);
    natives.ffi("cell_of_point", |host: &mut Host, out: Pointer<Vector>, id: u32, x: f64, y: f64| {
        host.state
            .objects
            .get::<SharedCell<Map>>(id)
            .map(|map| out.put(map.borrow().grid.cell_at(DVec2::new(x, y)) + 1.0))
    });
    natives.ffi("cell_center", |host: &mut Host, out: Pointer<Vector>, id: u32, column: f64, row: f64| {
        let cell = [column as i64 - 1, row as i64 - 1];
        host.state.objects.get::<SharedCell<Map>>(id).map(|map| out.put(map.borrow().grid.center(cell)))
    });
    // Leaves their columns and rows in the results.
    natives.ffi("cell_neighbors", |host: &mut Host, id: u32, column: f64, row: f64| -> NativeResult<usize> {
        let map = host.state.objects.get::<SharedCell<Map>>(id)?.borrow();
        let cells = map.neighbors([column as i64 - 1, row as i64 - 1]);
        Ok(host.scratch.results.set(cells.map(|[column, row]| Point { x: column as f64 + 1.0, y: row as f64 + 1.0 })))
    });
    natives.ffi("set_tile_picture", |host: &mut Host, id: u32, kind: u32, image: u32| -> NativeResult {
        let image = host.state.objects.get::<Image>(image)?.clone();
        host.state.objects.map_mut(id)?.set_picture(kind, image);
        Ok(())
    });
    // A tile that has only a colour gives a picture of that. Returns -1 for one that has neither.
    natives.ffi("tile_picture", |host: &mut Host, id: u32, kind: u32| -> NativeResult<f64> {
        let map = host.state.objects.get::<SharedCell<Map>>(id)?.clone();
        let map = map.borrow();
        let kind = map.kinds.get(kind as usize).ok_or("there is no such tile")?;
        if let Some((image, _)) = kind.frames.first() {
            return Ok(host.state.objects.add(image.clone(), 0) as f64);
        }
        let (Some(color), [width, height]) = (kind.color, kind.size.to_array().map(|side| side.ceil() as usize)) else {
            return Ok(-1.0);
        };
        host.check_memory_for_image(width, height)?;
        let image = Image::from(Texture::from_colors(width, height, std::iter::repeat(color)));
        Ok(host.state.objects.add(image, 4 * width * height) as f64)
    });
    natives.ffi("map_grid", |host: &mut Host, out: Pointer<Grid>, id: u32| -> NativeResult {
        let map = host.state.objects.get::<SharedCell<Map>>(id)?.borrow();
        let [columns, rows] = map.counts.map(|count| count as f64);
        let [cell_w, cell_h] = map.grid.size.to_array();
        let mut bounds = map.bounds();
        if !map.grid.is_orthogonal() {
            bounds = map
                .layers
                .iter()
                .filter(|layer| !layer.cells.is_empty())
                .fold(bounds, |all, layer| all.union(&map.bounds().moved(layer.offset)));
        }
        let [x, y] = bounds.min.to_array();
        let [w, h] = bounds.size().to_array();
        out.put(Grid { cell_w, cell_h, x, y, w, h, columns, rows, kind_count: (map.kinds.len() - 1) as f64 });
        Ok(())
    });
    natives.ffi("map_checksum", |host: &mut Host, id: u32| {
        host.state.objects.get::<SharedCell<Map>>(id).map(|map| (map.borrow().checksum() >> 11) as f64)
    });
    // Returns -1 for a cell that is off the map.
    natives.ffi("cell_at", |host: &mut Host, id: u32, column: f64, row: f64| -> NativeResult<f64> {
        let cell = host.state.objects.get::<SharedCell<Map>>(id)?.borrow().cell_at([column as i64 - 1, row as i64 - 1]);
        Ok(cell.map_or(-1.0, |cell| cell as f64))
    });
    natives.ffi("get_tile", |host: &mut Host, id: u32, layer: u32, cell: f64| -> NativeResult<f64> {
        let map = host.state.objects.get::<SharedCell<Map>>(id)?.borrow();
        let cell = map.layers.get(layer as usize).and_then(|layer| layer.cells.get(cell as usize));
        Ok(cell.map_or(0, |value| value & KIND_BITS).into())
    });
    natives.ffi("set_tile", |host: &mut Host, out: Pointer<CellItems>, id: u32, layer: u32, cell: f64, kind: u32| {
        let mut map = host.state.objects.map_mut(id)?;
        let ids = map.set_tile(layer as usize, cell as usize, kind).ok_or("there is no such cell or tile")?;
        out.put(CellItems { first_id: ids.start as f64, count: (ids.end - ids.start) as f64 });
        NativeResult::Ok(())
    });
    natives.ffi("draw_layer", |host: &mut Host, id: u32, layer: u32, is_named: bool| -> NativeResult {
        let map = host.state.objects.get::<SharedCell<Map>>(id)?.borrow();
        let time = host.state.time();
        if map.uses(host.state.graphics.target()) {
            return Err("a map cannot be drawn onto a canvas that is one of its own tiles".into());
        }
        if let Some(layer) = map.layers.get(layer as usize).filter(|layer| layer.visible || is_named) {
            host.state.graphics.paint(|painter| map.draw(painter, layer, time, is_named));
        }
        Ok(())
    });
    natives.ffi("take_object", |host: &mut Host, id: u32, index: u32| {
        host.state.objects.map_mut(id).map(|mut map| map.taken.insert(index as usize))
    });
    natives.ffi("select_tiles", |host: &mut Host, id: u32, debug_shapes: Numbers| -> NativeResult<usize> {
        let map = Rc::clone(host.state.objects.get::<SharedCell<Map>>(id)?);
        let mut kinds: Vec<bool> = debug_shapes.get().iter().map(|&mark| mark != 0.0).collect();
        let layers = kinds.split_off(map.borrow().kinds.len());
        Ok(host.state.objects.add(
            SharedCell::new(Tiles { map, selection: Selection { kinds, layers } }.into()),
            debug_shapes.get().len(),
        ))
    });
    // Leaves the item's shape in the results, if the tile has shapes of its own.
    natives.ffi("tile_item", |host: &mut Host, out: Pointer<Tile>, id: u32, item: f64| -> NativeResult<usize> {
        let item =
            host.state.objects.get::<SharedCell<Map>>(id)?.borrow().item(item as u64).ok_or("there is no such tile")?;
        let [column, row] = item.cell.map(|index| (index + 1) as f64);
        let DVec2 { x, y } = item.corner;
        out.put(Tile { layer: (item.layer + 1) as f64, column, row, number: item.kind.into(), x, y });
        host.scratch.results.0.clear();
        if let Some(shape) = item.shape {
            encode(&shape.moved(-item.corner), &mut host.scratch.results);
        }
        Ok(host.scratch.results.0.len())
    });
}

fn add(host: &mut Host, map: Map) -> usize {
    let bytes = map.bytes();
    host.state.objects.add(SharedCell::new(map.into()), bytes)
}

impl Choice for GridShape {
    const NAME: &str = "GridShape";
    const OPTIONS: &[(&str, GridShape)] = &[
        ("square", GridShape::Square),
        ("isometric", GridShape::Isometric),
        ("hex", GridShape::Hex),
        ("hex_flat", GridShape::FlatHex),
    ];
}

fn typed(
    host: &mut Host,
    shape: f64,
    width: f64,
    height: f64,
    columns: u32,
    rows: u32,
    kinds: Numbers,
    cells: Numbers,
) -> NativeResult<usize> {
    let size = DVec2::new(width, height);
    let grid = GridShape::of(shape).grid(size, rows as usize);
    let kind = |style: &TileStyle| Kind {
        color: Optional(style.color).get().map(color),
        one_way: style.is_one_way != 0.0,
        size,
        ..Kind::default()
    };
    let kinds: Vec<Kind> =
        std::iter::once(Kind::default()).chain(TileStyle::all_in(kinds.get()).iter().map(kind)).collect();
    let cells: Vec<u32> = cells.get().iter().map(|&cell| (cell as u32).min(kinds.len() as u32 - 1)).collect();
    if cells.len() != columns as usize * rows as usize {
        return Err("internal error: the map's cells do not fill it".into());
    }
    Ok(add(host, Map::new(grid, [0, 0], [columns as usize, rows as usize], kinds, vec![Layer::of_cells(cells)])))
}

fn load(host: &mut Host, lua: ValueFactory, (path, level): (BString, Option<BString>)) -> NativeResult<mlua::Value> {
    let name = path.to_string();
    let level = level.map(|level| level.to_string());
    let files = &host.state.files;
    let loaded = assets::load(host, &name, |_, budget| {
        if name.to_lowercase().ends_with(".ldtk") {
            return ldtk::load(&name, level.as_deref(), files, budget);
        }
        if level.is_some() { Err("only an LDtk project has levels".into()) } else { tiled::load(&name, files, budget) }
    })?;
    for warning in &loaded.warnings {
        host.warn(format!("{path}: {warning}"));
    }
    let object = |Object { shape, fields }: &Object| {
        let mut numbers = Results::default();
        encode(shape, &mut numbers);
        json!({ "shape": numbers.0, "fields": fields })
    };
    let mut description = loaded.description;
    description["objects"] = loaded.objects.iter().map(object).collect();
    description["files"] = loaded.files.keys().map(|name| (name.clone(), Value::Bool(true))).collect();
    let digest = loaded.files.values().fold(0, |digest, bytes| xxhash_rust::xxh3::xxh3_64_with_seed(bytes, digest));
    description["digest"] = digest.to_string().into();
    description["id"] = add(host, loaded.map).into();
    Ok(to_lua(lua, &description)?)
}

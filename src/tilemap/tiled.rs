//! Maps made in Tiled.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    io::{self, Cursor},
    path::Path,
};

use glam::DVec2;
use serde_json::{Value, json};
use tiled::{ChunkData, LayerTileData, LayerType, ObjectShape, Orientation, TileLayer};

use super::{
    FLIP_DIAGONAL, FLIP_X, FLIP_Y, KIND_BITS, Kind, Layer, Map,
    objects::{self, Table, point, properties},
    sources::{Admit, Sources, attribute_values, is_set},
};
use crate::{
    collide::Shape,
    raster::Color,
    storage::{Contents, Files, normalized},
};

/// A map, and what a script is told about it.
pub struct Loaded {
    pub map: Map,
    /// The map's properties, each tile's that has any by its number, and each layer's name and properties.
    pub description: Value,
    /// Each object's shape and other fields.
    pub objects: Vec<(Shape, Table)>,
    pub files: BTreeMap<String, Contents>,
}

/// A layer with what its groups pass down to it.
struct Placed<'m> {
    source: tiled::Layer<'m>,
    layer: Layer,
    groups: Vec<String>,
    properties: Table,
}

fn flatten<'m>(
    layers: Vec<tiled::Layer<'m>>,
    parent: Option<&Placed>,
    flat: &mut Vec<Placed<'m>>,
) -> Result<(), String> {
    for source in layers {
        if !["", "normal"].contains(&source.blend_mode.as_str()) {
            return Err(format!(
                "layer {:?} has the blend mode {:?}, which is not supported",
                source.name, source.blend_mode
            ));
        }
        let plain = Layer::of_cells(Vec::new());
        let outer = parent.map_or(&plain, |parent| &parent.layer);
        let mut inherited = parent.map(|parent| parent.properties.clone()).unwrap_or_default();
        inherited.extend(properties(&source.properties));
        let tint = source.tint_color.map_or(Color::WHITE, objects::color).faded(source.opacity.into());
        let layer = Layer {
            offset: outer.offset + point(source.offset_x, source.offset_y),
            parallax: outer.parallax * point(source.parallax_x, source.parallax_y),
            tint: outer.tint.times(tint),
            visible: outer.visible && source.visible,
            one_way: is_set(&inherited, "platform"),
            ..Layer::of_cells(Vec::new())
        };
        let groups =
            parent.into_iter().flat_map(|parent| parent.groups.iter().chain([&parent.source.name])).cloned().collect();
        let placed = Placed { source, layer, groups, properties: inherited };
        match source.layer_type() {
            LayerType::Group(group) => flatten(group.layers().collect(), Some(&placed), flat)?,
            _ => flat.push(placed),
        }
    }
    Ok(())
}

fn each_tile(layer: tiled::Layer, mut visit: impl FnMut([i64; 2], &LayerTileData)) {
    let grid = |width: u32, height: u32| (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| (x, y)));
    match layer.as_tile_layer() {
        Some(TileLayer::Finite(tiles)) => grid(tiles.width(), tiles.height()).for_each(|(x, y)| {
            tiles.get_tile_data(x, y).into_iter().for_each(|tile| visit([x.into(), y.into()], tile))
        }),
        Some(TileLayer::Infinite(tiles)) => {
            for ((across, down), chunk) in tiles.chunk_data() {
                let corner =
                    [i64::from(across) * i64::from(ChunkData::WIDTH), i64::from(down) * i64::from(ChunkData::HEIGHT)];
                for (x, y) in grid(ChunkData::WIDTH, ChunkData::HEIGHT) {
                    let place = [corner[0] + i64::from(x), corner[1] + i64::from(y)];
                    chunk.get_tile_data(x, y).into_iter().for_each(|tile| visit(place, tile));
                }
            }
        }
        None => {}
    }
}

fn describe_objects(placed: &Placed, first_numbers: &[usize], found: &mut Vec<(Shape, Table)>) {
    for object in placed.source.as_object_layer().iter().flat_map(|layer| layer.objects()) {
        let tile = object.get_tile();
        let own_tile = tile.and_then(|tile| tile.get_tile());
        let mut fields = own_tile.as_ref().map(|tile| properties(&tile.properties)).unwrap_or_default();
        let class = own_tile
            .filter(|_| object.user_type.is_empty())
            .map_or(object.user_type.clone(), |tile| tile.user_type.clone());
        let number = object.tile_data().and_then(|data| match data.tileset_location() {
            tiled::TilesetLocation::Map(index) => Some(first_numbers.get(*index)? + data.id() as usize),
            tiled::TilesetLocation::Template(_) => None,
        });
        let text = if let ObjectShape::Text { text, .. } = &object.shape { Some(text) } else { None };
        let own = json!({ "id": object.id(), "name": object.name, "type": class, "layer": placed.source.name, "tile": number, "text": text });
        fields.extend(
            own.as_object()
                .into_iter()
                .flatten()
                .filter(|(_, value)| !value.is_null())
                .map(|(key, value)| (key.clone(), value.clone())),
        );
        fields.extend(properties(&object.properties));
        let anchor = tile.map_or(DVec2::ZERO, |tile| objects::anchor(tile.get_tileset().object_alignment));
        found.extend(
            objects::shapes(&object, placed.layer.offset, anchor).into_iter().map(|shape| (shape, fields.clone())),
        );
    }
}

pub fn load(path: &str, files: &Files, admit: Admit) -> Result<Loaded, String> {
    let sources = Sources { files, admit, read: RefCell::default(), images: RefCell::default() };
    let xml = sources.xml(Path::new(path))?;
    let reader = |path: &Path| sources.xml(path).map(Cursor::new).map_err(io::Error::other);
    let source = tiled::Loader::with_reader(reader).load_tmx_map(normalized(path)).map_err(|error| match error {
        tiled::Error::ResourceLoadingError { path, err } => format!("{}: {err}", normalized(&path.to_string_lossy())),
        _ => format!("the map is damaged ({error})"),
    })?;
    if source.orientation != Orientation::Orthogonal {
        return Err(format!("{} maps are not supported, only orthogonal ones", source.orientation));
    }
    let cell = DVec2::new(source.tile_width.into(), source.tile_height.into());
    if cell.min_element() == 0.0 {
        return Err("its tiles have no size".into());
    }

    // A tile's number is its global id in the file, which the crate does not keep.
    let first_numbers: Vec<usize> = attribute_values(&xml, "tileset", "firstgid").collect();
    let (mut kinds, mut tiles) = (vec![Kind::default()], Vec::new());
    for (tileset, first) in source.tilesets().iter().zip(&first_numbers) {
        for (id, tile) in tileset.tiles() {
            let number = first.saturating_add(id as usize).min(KIND_BITS as usize);
            (sources.admit.bytes)(number * size_of::<Kind>())?;
            kinds.resize_with(kinds.len().max(number + 1), Kind::default);
            kinds[number] = sources.kind(tileset, id, &tile, cell)?;
            let mut fields = properties(&tile.properties);
            fields.extend((!kinds[number].shapes.is_empty()).then(|| ("solid".to_owned(), true.into())));
            fields.extend((!tile.user_type.is_empty()).then(|| ("type".to_owned(), tile.user_type.as_str().into())));
            tiles.extend((!fields.is_empty()).then(|| json!({ "number": number, "properties": fields })));
        }
    }

    let mut flat = Vec::new();
    flatten(source.layers().collect(), None, &mut flat)?;
    let (mut first, mut end) =
        ([0, 0], if source.infinite() { [0, 0] } else { [source.width.into(), source.height.into()] });
    for placed in &flat {
        each_tile(placed.source, |place, _| {
            (first, end) =
                ([0, 1].map(|axis| place[axis].min(first[axis])), [0, 1].map(|axis| (place[axis] + 1).max(end[axis])));
        });
    }
    let counts = [0, 1].map(|axis| (end[axis] - first[axis]) as usize);
    (sources.admit.bytes)(counts[0].saturating_mul(counts[1]).saturating_mul(4 * flat.len()))?;

    let (mut layers, mut described, mut objects) = (Vec::new(), Vec::new(), Vec::new());
    for mut placed in flat {
        describe_objects(&placed, &first_numbers, &mut objects);
        match placed.source.layer_type() {
            LayerType::Tiles(_) => placed.layer.cells = vec![0; counts[0] * counts[1]],
            LayerType::Image(layer) => {
                let image = layer.image.as_ref().map(|image| sources.image(image)).transpose()?;
                placed.layer.picture = image.map(|image| (image, [layer.repeat_x, layer.repeat_y]));
            }
            _ => continue,
        }
        let mut unknown = None;
        each_tile(placed.source, |[x, y], tile| {
            let number = first_numbers.get(tile.tileset_index()).map_or(usize::MAX, |first| first + tile.id() as usize);
            unknown = unknown.or((number >= kinds.len()).then_some(number));
            let flips = (FLIP_X * u32::from(tile.flip_h))
                | (FLIP_Y * u32::from(tile.flip_v))
                | (FLIP_DIAGONAL * u32::from(tile.flip_d));
            placed.layer.cells[(y - first[1]) as usize * counts[0] + (x - first[0]) as usize] = number as u32 | flips;
        });
        if let Some(number) = unknown {
            return Err(format!("layer {:?} uses tile {number}, which is in no tileset", placed.source.name));
        }
        let has_tiles = placed.source.as_tile_layer().is_some();
        described.push(json!({ "name": placed.source.name, "groups": placed.groups, "properties": placed.properties, "has_tiles": has_tiles }));
        layers.push(placed.layer);
    }
    let description = json!({ "properties": properties(&source.properties), "tiles": tiles, "layers": described });
    let map = Map {
        parallax_origin: point(source.parallax_origin_x, source.parallax_origin_y),
        ..Map::new(cell, first, counts, kinds, layers)
    };
    Ok(Loaded { map, description, objects, files: sources.read.take() })
}

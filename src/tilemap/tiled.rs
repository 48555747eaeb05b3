//! Maps made in Tiled.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    io::{self, Cursor},
    path::Path,
};

use glam::DVec2;
use serde_json::{Value, json};
use tiled::{ChunkData, LayerTileData, LayerType, ObjectShape, Orientation, TileLayer, TileRenderSize, Tileset};

use super::{
    FLIP_DIAGONAL, FLIP_X, FLIP_Y, KIND_BITS, Kind, Layer, Map, json,
    objects::{self, Table, point, properties},
};
use crate::{
    collide::Shape,
    raster::{Color, Image, Texture},
    storage::{Contents, Files, normalized, plain_text},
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

/// May refuse an image's width and height, or a layer's, before they are allocated.
pub struct Admit<'a> {
    pub image: &'a dyn Fn(usize, usize) -> Result<(), String>,
    pub bytes: &'a dyn Fn(usize) -> Result<(), String>,
}

struct Sources<'a> {
    files: &'a Files,
    admit: Admit<'a>,
    read: RefCell<BTreeMap<String, Contents>>,
    images: RefCell<HashMap<String, Image>>,
}

/// The values of an attribute on every element of one name.
fn attribute_values<'x>(xml: &'x str, element: &'x str, attribute: &'x str) -> impl Iterator<Item = usize> + 'x {
    xml.split('<').filter_map(move |tag| {
        let tag = tag.strip_prefix(element).filter(|rest| rest.starts_with(char::is_whitespace))?.split('>').next()?;
        let value = tag.split_whitespace().find_map(|word| word.strip_prefix(attribute)?.strip_prefix('='))?;
        value.trim_matches(['"', '\'', '/']).parse().ok()
    })
}

/// `<a></a>` as `<a/>`. The crate takes the end tag of an external tileset for the end of the map.
fn without_empty_end_tags(xml: &str) -> String {
    let (mut tidied, mut open_end) = (String::with_capacity(xml.len()), None);
    for tag in xml.split('<').skip(1) {
        match open_end.take().filter(|_| tag.starts_with('/')) {
            Some(end) => tidied.replace_range(end.., "/>"),
            None => {
                let (is_opening, own) = (!tag.starts_with(['/', '?', '!']), tag.trim_end());
                let is_bare = is_opening && !own.ends_with("/>") && own.find('>') == Some(own.len().wrapping_sub(1));
                open_end = is_bare.then_some(tidied.len() + own.len());
                tidied.extend(["<", tag]);
            }
        }
    }
    tidied
}

impl Sources<'_> {
    fn bytes(&self, path: &Path) -> Result<Contents, String> {
        let name = normalized(&path.to_string_lossy());
        let contents = self.files.read(&name).map_err(|missing| missing.to_string())?;
        self.read.borrow_mut().insert(name, contents.clone());
        Ok(contents)
    }

    /// A map, tileset or template, checked for the sizes that the `tiled` crate would allocate or recurse on unasked.
    fn xml(&self, path: &Path) -> Result<String, String> {
        let bytes = self.bytes(path)?;
        let text = plain_text(&bytes);
        let xml = match text.trim_ascii_start() {
            [b'{', ..] => json::to_xml(&text)?,
            [b'<', ..] => {
                String::from_utf8(text.to_vec()).unwrap_or_else(|_| text.iter().map(|&byte| char::from(byte)).collect())
            }
            _ => return Err("it is not a Tiled file in XML or JSON".into()),
        };
        for element in ["layer", "chunk"] {
            let sizes = attribute_values(&xml, element, "width").zip(attribute_values(&xml, element, "height"));
            let cells = sizes.fold(0_usize, |sum, (width, height)| sum.saturating_add(width.saturating_mul(height)));
            (self.admit.bytes)(cells.saturating_mul(32))?;
        }
        (self.admit.bytes)(
            attribute_values(&xml, "tileset", "tilecount").fold(0, usize::saturating_add).saturating_mul(1024),
        )?;
        let step = |tag: &str| {
            i32::from(!tag.starts_with(['/', '?', '!']) && !tag.contains("/>")) - i32::from(tag.starts_with('/'))
        };
        let mut depths = xml.split('<').skip(1).scan(0, |depth, tag| {
            *depth += step(tag);
            Some(*depth)
        });
        if depths.any(|depth| depth > 100) {
            return Err("its elements are nested more than 100 deep".into());
        }
        if xml.contains("<template") && xml.contains(" template=") {
            return Err("a template that uses a template is not supported".into());
        }
        Ok(without_empty_end_tags(&xml))
    }

    fn image(&self, image: &tiled::Image) -> Result<Image, String> {
        let name = normalized(&image.source.to_string_lossy());
        if let Some(known) = self.images.borrow().get(&name) {
            return Ok(known.clone());
        }
        let decoded = Texture::decode(&self.bytes(&image.source)?, self.admit.image);
        let texture = decoded.map_err(|why| format!("cannot load {name:?}: {why}"))?;
        if let Some(key) = image.transparent_colour.map(|key| objects::color(key).to_pixel()) {
            texture.bitmap.borrow_mut().pixels.iter_mut().filter(|pixel| **pixel == key).for_each(|pixel| *pixel = 0);
        }
        Ok(self.images.borrow_mut().entry(name).or_insert(texture.into()).clone())
    }

    fn picture(&self, tileset: &Tileset, id: u32) -> Result<Option<Image>, String> {
        if let Some(sheet) = &tileset.image {
            let [width, height, margin, spacing, columns, id] =
                [tileset.tile_width, tileset.tile_height, tileset.margin, tileset.spacing, tileset.columns.max(1), id]
                    .map(|n| n as usize);
            let (x, y) = (margin + id % columns * (width + spacing), margin + id / columns * (height + spacing));
            return Ok(self.image(sheet)?.sub(x, y, width, height));
        }
        let Some((tile, whole)) = tileset.get_tile(id).and_then(|tile| tile.image.clone().map(|image| (tile, image)))
        else {
            return Ok(None);
        };
        let whole = self.image(&whole)?;
        let part = tile.image_rect.as_ref().filter(|part| part.width > 0 && part.height > 0);
        Ok(part
            .and_then(|part| whole.sub(part.x as usize, part.y as usize, part.width as usize, part.height as usize))
            .or(Some(whole)))
    }

    fn kind(&self, tileset: &Tileset, id: u32, tile: &tiled::TileData, cell: DVec2) -> Result<Kind, String> {
        let timed =
            tile.animation.iter().flatten().map(|frame| (frame.tile_id, f64::from(frame.duration.max(1)) / 1000.0));
        let mut frames = Vec::new();
        for (id, seconds) in timed.chain(tile.animation.as_ref().is_none_or(Vec::is_empty).then_some((id, 1.0))) {
            frames.extend(self.picture(tileset, id)?.map(|image| (image, seconds)));
        }
        let outlines = tile.collision.iter().flat_map(|group| group.object_data());
        let shapes: Vec<Shape> =
            outlines.flat_map(|object| objects::shapes(object, DVec2::ZERO, DVec2::ZERO)).collect();
        if shapes.len() > Map::PARTS {
            return Err(format!("tile {id} of {:?} has more than {} collision shapes", tileset.name, Map::PARTS));
        }
        let own_size =
            frames.first().filter(|_| tileset.tile_render_size == TileRenderSize::Tile).map(|frame| frame.0.size());
        let offset = DVec2::new(tileset.offset_x.into(), tileset.offset_y.into());
        let one_way = is_set(&properties(&tile.properties), "platform");
        Ok(Kind { frames, color: None, size: own_size.unwrap_or(cell), offset, shapes, one_way })
    }
}

fn is_set(properties: &Table, name: &str) -> bool {
    properties.get(name).is_some_and(|value| *value != false)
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

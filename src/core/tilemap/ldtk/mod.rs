//! Levels made in LDtk. An IntGrid layer gives the map's cells, and every layer may have loose tiles as its picture.
//!
//! LDtk saves the tiles that its rules have chosen, so the rules are never read. The crates for its schema each take
//! only one version of the format, so the few fields that matter are read as Tiled's are.

mod entities;

use std::{collections::HashMap, rc::Rc};

use glam::DVec2;
use serde_json::{Value, json};

use super::{
    FLIP_X, FLIP_Y, Kind, Layer, Loaded, Map, Object, TileObject,
    grid::Grid,
    loose_tiles::{LooseTile, LooseTiles},
    tiled::{document::Document, node::Node, sources::Sources},
};
use crate::core::{
    collide::Aabb,
    raster::Color,
    storage::{Files, normalized},
    util::{
        decode::{Budget, DecodeError},
        suggest::did_you_mean,
    },
};

struct Loader<'a> {
    sources: Sources<'a>,
    project: Rc<Document>,
    /// The side of the map's cells, and their numbers across and down.
    cell: f64,
    counts: [usize; 2],
    kinds: Vec<Kind>,
    /// What a script is told of each tile, and of each layer.
    tiles: Vec<Value>,
    layer_descriptions: Vec<Value>,
    layers: Vec<Layer>,
    objects: Vec<Object>,
    warnings: Vec<String>,
}

/// Those of all the project's worlds.
fn levels_of(project: Node) -> Vec<Node> {
    project.list("levels").chain(project.list("worlds").flat_map(|world| world.list("levels"))).collect()
}

fn describe_level(level: Node, levels: &[Node]) -> Value {
    let is_named = |other: &Node, neighbour: Node| {
        if neighbour.has("levelIid") {
            other.get("iid").0 == neighbour.get("levelIid").0
        } else {
            other.get("uid").0 == neighbour.get("levelUid").0
        }
    };
    let neighbours =
        level.list("__neighbours").filter_map(|neighbour| levels.iter().find(|other| is_named(other, neighbour)));
    json!({
        "name": level.text("identifier"),
        "x": level.number("worldX"),
        "y": level.number("worldY"),
        "w": level.number("pxWid"),
        "h": level.number("pxHei"),
        "depth": level.number("worldDepth"),
        "neighbors": neighbours.map(|other| other.text("identifier")).collect::<Value>(),
    })
}

/// `wanted` is a level's name, or its number from 1.
fn find_level<'a>(levels: &[Node<'a>], wanted: Option<&str>) -> Result<Node<'a>, DecodeError> {
    let wanted = wanted.unwrap_or("1");
    let by_number = || levels.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let found = levels.iter().find(|level| level.text("identifier") == wanted).or_else(by_number);
    let hint = || did_you_mean(wanted, levels.iter().map(|level| level.text("identifier")));
    found.copied().ok_or_else(|| format!("it has no level {wanted:?}{}", hint()).into())
}

/// The finest grid of the IntGrid layers, or else of any layer.
fn cell_size(level: Node) -> f64 {
    let sizes =
        level.list("layerInstances").map(|layer| (layer.text("__type") != "IntGrid", layer.count("__gridSize")));
    sizes.min().map_or(16, |(_, size)| size.max(1)) as f64
}

fn definition<'a>(project: &'a Document, kind: &str, uid: Node) -> Node<'a> {
    let found = project.root().get("defs").list(kind).find(|definition| definition.get("uid").0 == uid.0);
    found.unwrap_or(Node(&Value::Null))
}

impl Loader<'_> {
    fn add_layer(&mut self, source: Node) -> Result<(), DecodeError> {
        let project = self.project.clone();
        let settings = definition(&project, "layers", source.get("layerDefUid"));
        let mut layer = Layer {
            offset: source.point("__pxTotalOffsetX", "__pxTotalOffsetY"),
            parallax: 1.0 - settings.point("parallaxFactorX", "parallaxFactorY"),
            tint: Color::WHITE.faded(source.number_or("__opacity", 1.0)),
            visible: source.flag_or("visible", true),
            ..Layer::of_cells(Vec::new())
        };
        if source.text("__type") == "IntGrid" {
            layer.cells = self.read_cells(source, settings)?;
        }
        layer.loose_tiles = self.read_tiles(source, settings, layer.offset)?.into();
        self.objects.extend(source.list("entityInstances").map(|entity| entities::object(entity, source, &project)));
        self.push_layer(source.text("__identifier"), layer);
        Ok(())
    }

    fn push_layer(&mut self, name: &str, layer: Layer) {
        let has_tiles = !layer.cells.is_empty();
        self.layer_descriptions.push(json!({ "name": name, "groups": [], "properties": {}, "has_tiles": has_tiles }));
        self.layers.push(layer);
    }

    /// Adds a kind of tile for each of the layer's values. As in the editor, those show as colours unless the layer
    /// has a tileset.
    fn read_cells(&mut self, source: Node, settings: Node) -> Result<Vec<u32>, DecodeError> {
        let mut kinds = HashMap::new();
        for (index, value) in settings.list("intGridValues").enumerate() {
            let number = value.number_or("value", index as f64 + 1.0) as u64;
            let name = value.get("identifier").0.as_str().map_or(number.to_string(), String::from);
            let group =
                settings.list("intGridValuesGroups").find(|group| group.get("uid").0 == value.get("groupUid").0);
            let mut properties = json!({ &name: true, "value": number });
            if let Some(group) = group.and_then(|group| group.get("identifier").0.as_str()) {
                properties[group] = true.into();
            }
            kinds.insert(number, self.kinds.len() as u32);
            self.tiles.push(json!({ "number": self.kinds.len(), "name": name, "layer": self.layers.len() + 1, "properties": properties }));
            let color = value.color("color").filter(|_| !source.has("__tilesetDefUid"));
            self.kinds.push(Kind { color, size: DVec2::splat(self.cell), ..Kind::default() });
        }
        let [columns, rows] = ["__cWid", "__cHei"].map(|key| source.count(key));
        let values =
            source.get("intGridCsv").0.as_array().filter(|values| Some(values.len()) == columns.checked_mul(rows));
        let values = values.ok_or("its cells are damaged, or are from before LDtk 0.8")?;
        let count = self.counts[0].saturating_mul(self.counts[1]);
        self.sources.budget.reserve(count.saturating_mul(4 * (self.layers.len() + 1)))?;
        let scale = self.cell / source.number("__gridSize").max(1.0);
        let kind_at = |index: usize| {
            let [column, row] =
                [index % self.counts[0], index / self.counts[0]].map(|at| ((at as f64 + 0.5) * scale) as usize);
            let value = values.get(row * columns + column).filter(|_| column < columns)?;
            kinds.get(&value.as_u64()?).copied()
        };
        Ok((0..count).map(|index| kind_at(index).unwrap_or(0)).collect())
    }

    fn read_tiles(&mut self, source: Node, settings: Node, offset: DVec2) -> Result<LooseTiles, DecodeError> {
        let mut loose_tiles = LooseTiles::default();
        let mut tiles = source.list("autoLayerTiles").chain(source.list("gridTiles")).peekable();
        if tiles.peek().is_none() {
            return Ok(loose_tiles);
        }
        let project = self.project.clone();
        let tileset = definition(&project, "tilesets", source.get("__tilesetDefUid"));
        if tileset.text("relPath").is_empty() {
            let name = source.text("__identifier");
            self.warnings.push(format!("layer {name:?} is not drawn, since its tileset is not an image file"));
            return Ok(loose_tiles);
        }
        let sheet = self.sources.image_file(project.resolve(tileset.text("relPath")), None)?;
        let side = tileset.count("tileGridSize").max(1);
        let pivot = settings.point("tilePivotX", "tilePivotY");
        let offset = offset + pivot * (source.number("__gridSize") - side as f64);
        for tile in tiles {
            let corner = entities::pair(tile, "src");
            // The last tiles of a sheet may be cut short.
            let [x, y] = corner.to_array().map(|at| at as usize);
            let width = side.min(sheet.region.width().saturating_sub(x));
            let height = side.min(sheet.region.height().saturating_sub(y));
            let Some(image) = sheet.sub(x, y, width, height).filter(|_| width.min(height) > 0) else { continue };
            let flips =
                [(1, FLIP_X), (2, FLIP_Y)].iter().filter(|(bit, _)| tile.count("f") & bit != 0).map(|it| it.1).sum();
            let position = entities::pair(tile, "px") + offset;
            loose_tiles.push(LooseTile { image, position, flips, opacity: tile.number_or("a", 1.0) });
        }
        Ok(loose_tiles)
    }

    /// The level's own picture, as a layer under the others.
    fn add_background(&mut self, level: Node) -> Result<(), DecodeError> {
        let placement = level.get("__bgPos");
        if level.text("bgRelPath").is_empty() || placement.0.is_null() {
            return Ok(());
        }
        let whole = self.sources.image_file(self.project.resolve(level.text("bgRelPath")), None)?;
        let [x, y, width, height] =
            [0, 1, 2, 3].map(|index| placement.0["cropRect"][index].as_f64().unwrap_or(0.0) as usize);
        let image = whole.sub(x, y, width.max(1), height.max(1)).unwrap_or(whole);
        let min = entities::pair(placement, "topLeftPx");
        let corners = Aabb { min, max: min + image.size() * entities::pair(placement, "scale") }.corners();
        let picture = TileObject { value: self.kinds.len() as u32, corners, opacity: 1.0, index: usize::MAX };
        self.kinds.push(Kind { frames: vec![(image, 1.0)], ..Kind::default() });
        self.push_layer("background", Layer { objects: vec![picture], ..Layer::of_cells(Vec::new()) });
        Ok(())
    }
}

pub fn load(path: &str, level: Option<&str>, files: &Files, budget: &dyn Budget) -> Result<Loaded, DecodeError> {
    let mut sources = Sources::new(files, budget);
    let project = sources.parse_file(&normalized(path))?;
    if !project.root().has("defs") {
        return Err("it is not an LDtk project".into());
    }
    let levels = levels_of(project.root());
    let mut level = find_level(&levels, level)?;
    let own_file;
    if !level.has("layerInstances") && level.has("externalRelPath") {
        let path = project.resolve(level.text("externalRelPath"));
        own_file = sources.parse_file(&path).map_err(|error| error.map_message(|why| format!("{path}: {why}")))?;
        level = own_file.root();
    }
    let size = level.point("pxWid", "pxHei");
    let cell = cell_size(level);
    let mut loader = Loader {
        sources,
        project: project.clone(),
        cell,
        counts: (size / cell).ceil().to_array().map(|count| (count as u32) as usize),
        kinds: vec![Kind::default()],
        tiles: Vec::new(),
        layer_descriptions: Vec::new(),
        layers: Vec::new(),
        objects: Vec::new(),
        warnings: Vec::new(),
    };
    loader.add_background(level)?;
    // LDtk lists them from the top down.
    for layer in level.list("layerInstances").collect::<Vec<_>>().into_iter().rev() {
        let name = layer.text("__identifier");
        loader.add_layer(layer).map_err(|error| error.map_message(|why| format!("layer {name:?}: {why}")))?;
    }
    let description = json!({
        "properties": entities::fields(level, cell, &project),
        "tiles": loader.tiles,
        "layers": loader.layer_descriptions,
        "levels": levels.iter().map(|level| describe_level(*level, &levels)).collect::<Value>(),
        "level": level.text("identifier"),
        "background": level.color("__bgColor").map(Color::to_number),
    });
    let mut map = Map::new(Grid::orthogonal(DVec2::splat(cell)), [0, 0], loader.counts, loader.kinds, loader.layers);
    map.parallax_origin = -size / 2.0;
    Ok(Loaded { map, description, objects: loader.objects, files: loader.sources.read, warnings: loader.warnings })
}

//! Maps made in Tiled. The reader is our own because it has to be as forgiving as Tiled's, which the crates are not.

mod cells;
pub(super) mod document;
pub(super) mod node;
mod objects;
mod orientation;
mod project;
mod properties;
mod shapes;
pub(super) mod sources;
mod tilesets;
mod xml;

use std::rc::Rc;

use cells::Chunk;
use document::Document;
use glam::DVec2;
use node::Node;
use objects::ObjectReader;
pub use project::find_project;
use properties::{Table, is_set};
use serde_json::{Value, json};
use sources::Sources;
use tilesets::Tilesets;

use super::{KIND_BITS, Layer, Loaded, Map, Object, grid::Grid};
use crate::core::{
    raster::{BlendMode, Color},
    storage::{Files, normalized},
    util::decode::{Budget, DecodeError},
};

/// A layer or a group, with what its groups pass down to it.
struct Placed {
    layer: Layer,
    name: String,
    kind: String,
    groups: Vec<String>,
    properties: Table,
    chunks: Vec<Chunk>,
}

struct Loader<'a> {
    sources: Sources<'a>,
    tilesets: Tilesets,
    /// In the order of drawing.
    layers: Vec<Placed>,
    objects: Vec<Object>,
    grid: Grid,
}

fn blend_mode_of(layer: Node, inherited: BlendMode) -> Result<BlendMode, DecodeError> {
    match layer.text("mode") {
        "" | "normal" => Ok(inherited),
        mode => BlendMode::from_name(mode).ok_or_else(|| {
            format!("layer {:?} has the blend mode {mode:?}, which is not known", layer.text("name")).into()
        }),
    }
}

impl Loader<'_> {
    fn add_layers(&mut self, parent: Node, group: Option<&Placed>, map: &Rc<Document>) -> Result<(), DecodeError> {
        let plain = Layer::of_cells(Vec::new());
        let outer = group.map_or(&plain, |group| &group.layer);
        for source in parent.list("layers") {
            let kind = source.text("type");
            let mut fields = group.map(|group| group.properties.clone()).unwrap_or_default();
            fields.extend(self.sources.classes.properties(source, source.text("class"), map));
            // Image layers had `x, y` before there were offsets.
            let is_placed_by_xy = kind == "imagelayer" && !source.has("offsetx") && !source.has("offsety");
            let offset = if is_placed_by_xy { source.point("x", "y") } else { source.point("offsetx", "offsety") };
            let tint = source.color("tintcolor").unwrap_or(Color::WHITE).faded(source.number_or("opacity", 1.0));
            let layer = Layer {
                offset: outer.offset + offset,
                parallax: outer.parallax
                    * DVec2::from(["parallaxx", "parallaxy"].map(|key| source.number_or(key, 1.0))),
                tint: outer.tint.times(tint),
                blend_mode: blend_mode_of(source, outer.blend_mode)?,
                visible: outer.visible && source.flag_or("visible", true),
                one_way: is_set(&fields, "platform"),
                ..Layer::of_cells(Vec::new())
            };
            let groups = group.iter().flat_map(|group| group.groups.iter().chain([&group.name])).cloned().collect();
            let name = source.text("name").into();
            let mut placed = Placed { layer, name, kind: kind.into(), groups, properties: fields, chunks: Vec::new() };
            match kind {
                "tilelayer" => placed.chunks = cells::chunks(source, self.sources.budget)?,
                "objectgroup" => {
                    let Loader { sources, tilesets, objects, grid, .. } = self;
                    let projection = orientation::projection(grid);
                    ObjectReader { sources, tilesets, objects, projection }.add_objects(
                        source,
                        map,
                        &mut placed.layer,
                    )?;
                }
                "imagelayer" => {
                    let repeats = [source.flag("repeatx"), source.flag("repeaty")];
                    placed.layer.picture = self.sources.image(source, map)?.map(|image| (image, repeats));
                }
                _ => {
                    self.add_layers(source, Some(&placed), map)?;
                    continue;
                }
            }
            self.layers.push(placed);
        }
        Ok(())
    }

    /// Moves everything, so that the picture that Tiled would export has its top left at 0, 0.
    fn move_picture_to_origin(&mut self, map: Node) {
        /// The picture of an infinite map is made of whole blocks with this many cells on a side.
        const BLOCK: i64 = 16;
        let mut bounds = self.grid.bounds([0, 0], ["width", "height"].map(|key| map.count(key)));
        if map.flag("infinite") {
            let cells = self.layers.iter().flat_map(|placed| &placed.chunks).flat_map(Chunk::filled);
            let blocks = cells.map(|(cell, _)| cell.map(|index| index.div_euclid(BLOCK) * BLOCK));
            let extend = |[low, high]: [[i64; 2]; 2], block: [i64; 2]| {
                [[0, 1].map(|axis| low[axis].min(block[axis])), [0, 1].map(|axis| high[axis].max(block[axis]))]
            };
            let [low, high] = blocks.fold([[i64::MAX; 2], [i64::MIN; 2]], extend);
            if low <= high {
                bounds = self.grid.bounds(low, [0, 1].map(|axis| (high[axis] - low[axis] + BLOCK) as usize));
            }
        }
        let least_offset = self.layers.iter().fold(DVec2::ZERO, |least, placed| least.min(placed.layer.offset));
        let shift = -bounds.min - least_offset.floor();
        self.grid.origin += shift;
        for object in &mut self.objects {
            object.shape.shift(shift);
        }
        for Placed { layer, .. } in &mut self.layers {
            if layer.picture.is_some() {
                layer.offset += shift;
            }
            for object in &mut layer.objects {
                object.corners = object.corners.map(|corner| corner + shift);
            }
        }
    }

    /// Gives every tile layer one grid, which holds all their tiles. Returns its first cell and its size.
    fn fill_cells(&mut self, map: Node) -> Result<([i64; 2], [usize; 2]), DecodeError> {
        let mut first = [0, 0];
        let mut end = ["width", "height"].map(|key| if map.flag("infinite") { 0 } else { map.count(key) as i64 });
        for (position, _) in self.layers.iter().flat_map(|placed| &placed.chunks).flat_map(Chunk::filled) {
            first = [0, 1].map(|axis| first[axis].min(position[axis]));
            end = [0, 1].map(|axis| end[axis].max(position[axis] + 1));
        }
        let counts = [0, 1].map(|axis| (end[axis] - first[axis]) as usize);
        let grids = self.layers.iter().filter(|placed| placed.kind == "tilelayer").count();
        self.sources.budget.reserve(counts[0].saturating_mul(counts[1]).saturating_mul(4 * grids))?;
        for placed in self.layers.iter_mut().filter(|placed| placed.kind == "tilelayer") {
            placed.layer.cells = vec![0; counts[0] * counts[1]];
            for ([x, y], cell) in placed.chunks.iter().flat_map(Chunk::filled).filter(|(_, cell)| cell & KIND_BITS != 0)
            {
                let tileset = self.tilesets.tileset_of((cell & KIND_BITS) as usize, &self.sources);
                tileset.map_err(|error| error.map_message(|why| format!("layer {:?}: {why}", placed.name)))?;
                let index = (y - first[1]) as usize * counts[0] + (x - first[0]) as usize;
                placed.layer.cells[index] = cell;
            }
        }
        Ok((first, counts))
    }
}

pub fn load(path: &str, files: &Files, budget: &dyn Budget) -> Result<Loaded, DecodeError> {
    let mut sources = Sources::new(files, budget);
    let document = sources.document(&normalized(path), "map")?;
    if let Some(project) = find_project(&document.path, files) {
        let classes = sources.parse_file(&project).and_then(|document| project::read_classes(&document));
        sources.classes = classes.map_err(|error| error.map_message(|why| format!("{project}: {why}")))?;
    }
    let root = document.root();
    let grid = orientation::grid_of(root)?;
    let tilesets = Tilesets::load(&document, &mut sources, root.point("tilewidth", "tileheight").floor())?;
    let mut loader = Loader { sources, tilesets, layers: Vec::new(), objects: Vec::new(), grid };
    loader.add_layers(root, None, &document)?;
    let (first, counts) = loader.fill_cells(root)?;
    if !grid.is_orthogonal() {
        loader.move_picture_to_origin(root);
    }
    let Loader { sources, tilesets, layers, objects, grid } = loader;
    let stray = tilesets.stray_id.map(|id| format!("tile {id} is beyond the end of its tileset, and has no picture"));

    let describe = |placed: &Placed| {
        json!({
            "name": placed.name,
            "groups": placed.groups,
            "properties": placed.properties,
            "has_tiles": placed.kind == "tilelayer",
        })
    };
    let description = json!({
        "properties": sources.classes.properties(root, root.text("class"), &document),
        "tiles": tilesets.fields().map(|(id, fields)| json!({ "number": id, "properties": fields })).collect::<Value>(),
        "layers": layers.iter().map(describe).collect::<Value>(),
    });
    let mut map =
        Map::new(grid, first, counts, tilesets.kinds, layers.into_iter().map(|placed| placed.layer).collect());
    map.parallax_origin = root.point("parallaxoriginx", "parallaxoriginy");
    map.is_reversed = [root.text("renderorder").starts_with("left"), root.text("renderorder").ends_with("up")];
    Ok(Loaded { map, description, objects, files: sources.read, warnings: stray.into_iter().collect() })
}

//! A map's tilesets, as one list of tiles by their global ids.

use std::{collections::BTreeMap, rc::Rc};

use glam::DVec2;
use serde_json::{Value, json};

use super::{
    document::Document,
    node::Node,
    properties::{Table, is_set},
    shapes::shapes,
    sources::Sources,
};
use crate::core::{
    collide::Aabb,
    raster::Image,
    tilemap::{KIND_BITS, Kind, Map},
    util::decode::DecodeError,
};

pub struct Tileset {
    first_id: usize,
    /// Empty for one that is within the map.
    path: String,
    /// What kept it from loading. That matters only if the map uses it.
    problem: Option<DecodeError>,
    /// The point of a tile object, from 0 to 1 across it, that its position names, if the tileset says.
    pub anchor: Option<DVec2>,
    offset: DVec2,
    keeps_aspect: bool,
}

#[derive(Default)]
pub struct Tilesets {
    list: Vec<Tileset>,
    pub cell: DVec2,
    pub kinds: Vec<Kind>,
    /// By global id: the tile's class and its properties.
    pub details: BTreeMap<usize, (String, Table)>,
    /// By global id: why a tile's own picture is missing.
    problems: BTreeMap<usize, DecodeError>,
    /// The first tile that is used and that its tileset does not have.
    pub stray_id: Option<usize>,
}

fn anchor_of(alignment: &str) -> Option<DVec2> {
    let share = |low: bool, high: bool| if low { 0.0 } else { 0.5 + 0.5 * f64::from(high) };
    if ["", "unspecified"].contains(&alignment) {
        return None;
    }
    Some(DVec2::new(
        share(alignment.ends_with("left"), alignment.ends_with("right")),
        share(alignment.starts_with("top"), alignment.starts_with("bottom")),
    ))
}

/// The pictures of a sheet, by its real size. Whatever the file says of its size and counts may be out of date.
fn cut(sheet: &Image, tileset: Node) -> Result<Vec<Image>, DecodeError> {
    let [width, height, margin, spacing] =
        ["tilewidth", "tileheight", "margin", "spacing"].map(|key| tileset.count(key));
    if width.min(height) == 0 {
        return Err(format!("the tiles of the tileset {:?} have no size", tileset.text("name")).into());
    }
    let row = |y| (margin..).step_by(width + spacing).map_while(move |x| sheet.sub(x, y, width, height));
    Ok((margin..sheet.region.height()).step_by(height + spacing).flat_map(row).collect())
}

/// The tiles that the file says more about, by id. Before version 1.2, JSON kept them and their properties in two
/// tables.
fn described_tiles(tileset: Node) -> BTreeMap<usize, Value> {
    let by_id = |key| {
        let entries = tileset.get(key).0.as_object().into_iter().flatten();
        entries
            .filter(|(_, value)| value.is_object())
            .filter_map(|(id, value)| Some((id.parse::<usize>().ok()?, value)))
    };
    let listed = tileset.list("tiles").filter(|tile| tile.0.is_object()).map(|tile| (tile.count("id"), tile.0));
    let mut tiles: BTreeMap<_, _> = listed.chain(by_id("tiles")).map(|(id, tile)| (id, tile.clone())).collect();
    for (key, own_key) in [("tileproperties", "properties"), ("tilepropertytypes", "propertytypes")] {
        for (id, value) in by_id(key) {
            tiles.entry(id).or_insert_with(|| json!({}))[own_key] = value.clone();
        }
    }
    tiles
}

impl Tileset {
    /// Where a picture goes within a frame of this size, and how it is scaled for that.
    pub fn fit(&self, picture: DVec2, frame: DVec2) -> (Aabb, DVec2) {
        let stretch = frame / picture;
        let scale = if self.keeps_aspect { DVec2::splat(stretch.min_element()) } else { stretch };
        let size = if self.keeps_aspect { picture * scale } else { frame };
        let min = (frame - size) / 2.0 + self.offset * scale;
        (Aabb { min, max: min + size }, scale)
    }
}

impl Tilesets {
    pub fn load(map: &Rc<Document>, sources: &mut Sources, cell: DVec2) -> Result<Tilesets, DecodeError> {
        let mut tilesets = Tilesets { cell, kinds: vec![Kind::default()], ..Tilesets::default() };
        let mut references: Vec<Node> = map.root().list("tilesets").collect();
        references.sort_by_key(|reference| reference.count("firstgid"));
        for reference in references {
            tilesets.add(reference.count("firstgid").max(1), reference, map, sources)?;
        }
        Ok(tilesets)
    }

    /// The first global id of the tileset that a template names, which is added if the map does not list it.
    pub fn first_id_of(
        &mut self,
        reference: Node,
        template: &Rc<Document>,
        sources: &mut Sources,
    ) -> Result<usize, DecodeError> {
        let path = template.resolve(reference.text("source"));
        if let Some(known) = self.list.iter().find(|known| known.path == path) {
            return Ok(known.first_id);
        }
        let first_id = self.kinds.len().max(self.list.last().map_or(0, |last| last.first_id + 1));
        self.add(first_id, reference, template, sources)?;
        Ok(first_id)
    }

    fn add(
        &mut self,
        first_id: usize,
        reference: Node,
        owner: &Rc<Document>,
        sources: &mut Sources,
    ) -> Result<(), DecodeError> {
        // A sheet that has grown does not reach into the next tileset's ids.
        sources.budget.reserve(first_id.saturating_mul(size_of::<Kind>()))?;
        self.kinds.truncate(first_id);
        self.details.retain(|id, _| *id < first_id);
        self.problems.retain(|id, _| *id < first_id);
        let is_external = !reference.text("source").is_empty();
        let path = if is_external { owner.resolve(reference.text("source")) } else { String::new() };
        let document = if is_external { sources.document(&path, "tileset") } else { Ok(owner.clone()) };
        let node = document.as_ref().ok().filter(|_| is_external).map_or(reference, |document| document.root());
        let mut tileset = Tileset {
            first_id,
            path,
            problem: None,
            anchor: anchor_of(node.text("objectalignment")),
            offset: node.get("tileoffset").point("x", "y"),
            keeps_aspect: node.text("fillmode") == "preserve-aspect-fit",
        };
        let added = document.clone().and_then(|document| self.add_tiles(&tileset, node, &document, sources));
        tileset.problem = added.err();
        self.list.push(tileset);
        Ok(())
    }

    fn add_tiles(
        &mut self,
        tileset: &Tileset,
        node: Node,
        document: &Document,
        sources: &mut Sources,
    ) -> Result<(), DecodeError> {
        let tiles = described_tiles(node);
        let mut pictures = BTreeMap::new();
        if let Some(sheet) = sources.image(node, document)? {
            let most_tiles =
                sheet.size().element_product() / node.point("tilewidth", "tileheight").element_product().max(1.0);
            sources.budget.reserve(most_tiles as usize * 4 * size_of::<Kind>())?;
            pictures.extend(cut(&sheet, node)?.into_iter().enumerate());
        }
        for (&id, tile) in &tiles {
            let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| Node(tile).count(key));
            let part_of =
                |whole: Image| whole.sub(x, y, width, height).filter(|_| width.min(height) > 0).unwrap_or(whole);
            match sources.image(Node(tile), document) {
                Ok(picture) => pictures.extend(picture.map(|picture| (id, part_of(picture)))),
                Err(problem) => _ = self.problems.insert(tileset.first_id.saturating_add(id), problem),
            }
        }
        for &id in pictures.keys().chain(tiles.keys().filter(|id| !pictures.contains_key(id))) {
            let tile = Node(tiles.get(&id).unwrap_or(&Value::Null));
            let fields = sources.classes.properties(tile, tile.class(), document);
            let mut kind = self.kind_of(id, tile, tileset, &pictures, node.text("tilerendersize") == "grid");
            kind.one_way = is_set(&fields, "platform");
            if kind.shapes.len() as u64 > Map::PARTS {
                return Err(format!(
                    "tile {id} of {:?} has more than {} collision shapes",
                    node.text("name"),
                    Map::PARTS
                )
                .into());
            }
            let global_id = tileset.first_id.saturating_add(id).min(KIND_BITS as usize);
            *self.kind_mut(global_id, sources)? = kind;
            if tile.0.is_object() {
                self.details.insert(global_id, (tile.class().to_owned(), fields));
            }
        }
        Ok(())
    }

    fn kind_of(
        &self,
        id: usize,
        tile: Node,
        tileset: &Tileset,
        pictures: &BTreeMap<usize, Image>,
        fills_cell: bool,
    ) -> Kind {
        let timed = |frame: Node| {
            Some((pictures.get(&frame.count("tileid"))?.clone(), frame.number("duration").max(1.0) / 1000.0))
        };
        let mut frames: Vec<_> = tile.list("animation").filter_map(timed).collect();
        if frames.is_empty() {
            frames.extend(pictures.get(&id).map(|picture| (picture.clone(), 1.0)));
        }
        let own_size = pictures.get(&id).map_or(self.cell, Image::size);
        let frame = if fills_cell { self.cell } else { own_size };
        let (area, scale) = tileset.fit(own_size, frame);
        let outlines = tile.get("objectgroup").list("objects");
        Kind {
            frames,
            own_size,
            size: area.size(),
            offset: area.min + DVec2::Y * (area.size().y - frame.y),
            shapes: outlines.flat_map(|object| shapes(object, DVec2::ZERO, scale)).collect(),
            ..Kind::default()
        }
    }

    fn kind_mut(&mut self, id: usize, sources: &Sources) -> Result<&mut Kind, DecodeError> {
        if id >= self.kinds.len() {
            sources.budget.reserve(id * size_of::<Kind>())?;
            self.kinds.resize_with(id + 1, Kind::default);
        }
        Ok(&mut self.kinds[id])
    }

    /// The tileset of a tile that the map uses. As in Tiled, the tile may lie beyond the end of that, and has no
    /// picture.
    pub fn tileset_of(&mut self, id: usize, sources: &Sources) -> Result<&Tileset, DecodeError> {
        let index = self.list.partition_point(|tileset| tileset.first_id <= id).checked_sub(1);
        let index = index.ok_or_else(|| format!("it uses tile {id}, which is in no tileset"))?;
        if let Some(problem) = self.list[index].problem.as_ref().or(self.problems.get(&id)) {
            return Err(problem.clone());
        }
        if self.kind_mut(id, sources)?.own_size == DVec2::ZERO {
            self.stray_id.get_or_insert(id);
        }
        Ok(&self.list[index])
    }

    /// For each tile that has any, the fields that its items get.
    pub fn fields(&self) -> impl Iterator<Item = (usize, Table)> {
        self.details.iter().map(|(&id, (class, properties))| {
            let mut fields = properties.clone();
            if !self.kinds[id].shapes.is_empty() {
                fields.entry("solid").or_insert(true.into());
            }
            if !class.is_empty() {
                fields.insert("type".to_owned(), class.as_str().into());
            }
            (id, fields)
        })
    }
}

//! The objects of a layer: what a script is told of each, and how one that is a tile is drawn.

use std::rc::Rc;

use glam::{DAffine2, DVec2};
use serde_json::{Value, json};

use super::{
    document::Document,
    node::Node,
    properties::Table,
    shapes::{projected_shapes, shapes, turned_rect},
    sources::Sources,
    tilesets::Tilesets,
};
use crate::core::{
    collide::{Aabb, Shape},
    math::vector::from_angle,
    tilemap::{FLIP_BITS, FLIP_X, FLIP_Y, KIND_BITS, Layer, Object, TileObject},
    util::decode::DecodeError,
};

/// Roughly. A class gives every object a copy of its members.
const BYTES_PER_FIELD: usize = 100;
const SHAPE_KEYS: [&str; 6] = ["ellipse", "capsule", "point", "polygon", "polyline", "text"];

pub struct ObjectReader<'a, 'b> {
    pub sources: &'a mut Sources<'b>,
    pub tilesets: &'a mut Tilesets,
    pub objects: &'a mut Vec<Object>,
    /// For an isometric map.
    pub projection: Option<DAffine2>,
}

impl ObjectReader<'_, '_> {
    /// An object's attributes and properties, over those of its template.
    fn with_template(&mut self, object: Node, map: &Rc<Document>) -> Result<(Value, Table), DecodeError> {
        let mut attributes = Table::new();
        let mut fields = Table::new();
        if !object.text("template").is_empty() {
            let template = self.sources.document(&map.resolve(object.text("template")), "template")?;
            let model = template.root().get("object");
            let tileset = template.root().get("tileset");
            attributes = model.0.as_object().cloned().unwrap_or_default();
            fields = self.sources.classes.properties(model, "", &template);
            let cell = model.count("gid") as u32;
            if cell != 0 {
                let local_id = ((cell & KIND_BITS) as usize).saturating_sub(tileset.count("firstgid").max(1));
                let id = self.tilesets.first_id_of(tileset, &template, self.sources)? + local_id;
                attributes.insert("gid".into(), (cell & FLIP_BITS | id as u32 & KIND_BITS).into());
            }
            if SHAPE_KEYS.iter().any(|key| object.has(key)) {
                attributes.retain(|key, _| !SHAPE_KEYS.contains(&key.as_str()));
            }
        }
        attributes.extend(object.0.as_object().cloned().unwrap_or_default());
        fields.extend(self.sources.classes.properties(object, "", map));
        Ok((attributes.into(), fields))
    }

    /// The shape of an object that is a tile, and its picture.
    fn place_tile(&mut self, object: Node, offset: DVec2) -> Result<(Shape, TileObject), DecodeError> {
        let cell = object.count("gid") as u32;
        let id = (cell & KIND_BITS) as usize;
        let natural = self.tilesets.kinds.get(id).map(|kind| kind.own_size).filter(|size| *size != DVec2::ZERO);
        let natural = natural.unwrap_or(self.tilesets.cell);
        let given = object.point("width", "height").abs();
        let frame = DVec2::select(given.cmpeq(DVec2::ZERO), natural, given);
        let tileset = self.tilesets.tileset_of(id, self.sources)?;
        let usual_anchor = DVec2::new(if self.projection.is_some() { 0.5 } else { 0.0 }, 1.0);
        let area: Aabb = tileset.fit(natural, frame).0.moved(-frame * tileset.anchor.unwrap_or(usual_anchor));
        let origin = self.projection.unwrap_or_default().transform_point2(object.point("x", "y")) + offset;
        let angle = object.number("rotation").to_radians();
        let picture = TileObject {
            value: cell,
            corners: area.corners().map(|corner| origin + from_angle(angle).rotate(corner)),
            opacity: object.number_or("opacity", 1.0),
            index: self.objects.len(),
        };
        Ok((turned_rect(origin, area.min, area.size(), angle), picture))
    }

    pub(super) fn add_objects(
        &mut self,
        source: Node,
        map: &Rc<Document>,
        layer: &mut Layer,
    ) -> Result<(), DecodeError> {
        let mut pictures = Vec::new();
        for object in source.list("objects") {
            let (attributes, own_fields) = self.with_template(object, map)?;
            let object = Node(&attributes);
            let cell = object.count("gid") as u32;
            let id = (cell & KIND_BITS) as usize;
            let is_visible = object.flag_or("visible", true);
            let outlines = if id == 0 {
                match self.projection {
                    Some(projection) => projected_shapes(object, layer.offset, &projection),
                    None => shapes(object, layer.offset, DVec2::ONE),
                }
            } else {
                let (shape, picture) = self.place_tile(object, layer.offset)?;
                if is_visible {
                    pictures.push((object.number("y"), picture));
                }
                vec![shape]
            };
            let (tile_class, tile_fields) = self.tilesets.details.get(&id).cloned().unwrap_or_default();
            let mut fields = self.sources.classes.defaults(object.class());
            fields.extend(tile_fields);
            self.sources.budget.reserve(BYTES_PER_FIELD.saturating_mul(fields.len() * self.objects.len()))?;
            let standard = json!({
                "id": object.count("id"),
                "name": object.text("name"),
                "type": if object.class().is_empty() { &tile_class } else { object.class() },
                "layer": source.text("name"),
                "tile": (id != 0).then_some(id),
                "text": object.has("text").then(|| object.get("text").text("text")),
                "visible": (!is_visible).then_some(false),
                "flip_x": (cell & FLIP_X != 0).then_some(true),
                "flip_y": (cell & FLIP_Y != 0).then_some(true),
            });
            let standard = standard.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
            fields.extend(standard.map(|(key, value)| (key.clone(), value.clone())));
            fields.extend(own_fields);
            self.objects.extend(outlines.into_iter().map(|shape| Object { shape, fields: fields.clone() }));
        }
        if source.text("draworder") != "index" {
            pictures.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        layer.objects = pictures.into_iter().map(|(_, picture)| picture).collect();
        Ok(())
    }
}

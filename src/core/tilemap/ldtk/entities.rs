//! LDtk's entities as objects, and the fields that they and levels have.

use glam::DVec2;
use serde_json::{Map, Value, json};

use crate::core::{
    collide::Shape,
    tilemap::{
        Object,
        tiled::{document::Document, node::Node},
    },
};

/// Two numbers in a list.
pub fn pair(node: Node, key: &str) -> DVec2 {
    [0, 1].map(|index| Node(&node.0[key][index]).as_number().unwrap_or(0.0).clamp(-1e12, 1e12)).into()
}

/// A point becomes its cell and that cell's centre, a reference the other entity's `id`, and a path one from the game's
/// folder.
fn field_value(value: Node, type_name: &str, cell: f64, project: &Document) -> Value {
    match value.0 {
        Value::Array(items) => items.iter().map(|item| field_value(Node(item), type_name, cell, project)).collect(),
        Value::Object(_) if type_name.contains("Point") => {
            let [column, row] = value.point("cx", "cy").to_array();
            json!({ "x": (column + 0.5) * cell, "y": (row + 0.5) * cell, "column": column + 1.0, "row": row + 1.0 })
        }
        Value::Object(_) if type_name.contains("EntityRef") => value.text("entityIid").into(),
        Value::String(path) if type_name.contains("FilePath") => project.resolve(path).into(),
        other => other.clone(),
    }
}

pub fn fields(owner: Node, cell: f64, project: &Document) -> Map<String, Value> {
    let set = owner.list("fieldInstances").filter(|field| field.has("__value"));
    let entry = |field: Node| {
        (field.text("__identifier").to_owned(), field_value(field.get("__value"), field.text("__type"), cell, project))
    };
    set.map(entry).collect()
}

pub fn object(entity: Node, layer: Node, project: &Document) -> Object {
    let size = entity.point("width", "height").abs();
    let corner =
        pair(entity, "px") - pair(entity, "__pivot") * size + layer.point("__pxTotalOffsetX", "__pxTotalOffsetY");
    let mut all_fields = Map::new();
    all_fields.insert("id".into(), entity.text("iid").into());
    all_fields.insert("name".into(), entity.text("__identifier").into());
    all_fields.insert("type".into(), entity.text("__identifier").into());
    all_fields.insert("layer".into(), layer.text("__identifier").into());
    all_fields.insert("tags".into(), entity.list("__tags").map(|tag| tag.0.clone()).collect());
    all_fields.extend(fields(entity, layer.number("__gridSize"), project));
    // A field of the entity's own may have taken the place of `name` and of `type`.
    all_fields.insert("object".into(), entity.text("__identifier").into());
    Object { shape: Shape::rect(corner.x, corner.y, size.x, size.y, 0.0), fields: all_fields }
}

//! Tiled's custom properties as plain data.

use serde_json::{Value, json};

use super::{node::Node, sources::Document};

pub type Table = serde_json::Map<String, Value>;

/// An unset colour is nothing, and a file is its path from the game's folder.
fn value_of(property: Node, document: &Document) -> Value {
    let value = property.get("value");
    match property.text("type") {
        "bool" => property.flag("value").into(),
        "int" | "float" | "object" => value.as_number().unwrap_or_default().into(),
        "color" => json!(property.color("value").map(|color| color.to_number())),
        "file" if !property.text("value").is_empty() && !property.text("value").contains("://") => {
            document.resolve(property.text("value")).into()
        }
        "class" if !value.0.is_object() => properties(property, document).into(),
        "list" => property.list("items").chain(property.list("value")).map(|item| value_of(item, document)).collect(),
        _ => value.0.clone(),
    }
}

pub fn properties(node: Node, document: &Document) -> Table {
    // Before version 1.2, JSON had the values by name, and their types beside them.
    if let Some(values) = node.get("properties").0.as_object() {
        let typed = |name: &str, value| json!({ "type": node.get("propertytypes").text(name), "value": value });
        return values
            .iter()
            .map(|(name, value)| (name.clone(), value_of(Node(&typed(name, value)), document)))
            .collect();
    }
    node.list("properties").map(|property| (property.text("name").into(), value_of(property, document))).collect()
}

pub fn is_set(properties: &Table, name: &str) -> bool {
    properties.get(name).is_some_and(|value| *value != false && !value.is_null())
}

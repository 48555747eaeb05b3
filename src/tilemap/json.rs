//! Tiled's JSON files as the XML that the `tiled` crate reads. The two formats hold the same tree, so most
//! fields become attributes of the same name.

use std::fmt::Write;

use serde_json::Value;

use crate::xml::escaped;

pub fn to_xml(bytes: &[u8]) -> Result<String, String> {
    let root: Value = serde_json::from_slice(bytes).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let name = match root["type"].as_str() {
        Some(name @ ("map" | "tileset" | "template")) => name,
        _ if root["layers"].is_array() => "map",
        _ if root["tilewidth"].is_number() => "tileset",
        _ => return Err("it is not a Tiled map or tileset".into()),
    };
    let mut xml = String::new();
    element(&mut xml, name, &root);
    Ok(xml)
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn open(xml: &mut String, name: &str, attributes: impl IntoIterator<Item = (impl AsRef<str>, String)>) {
    _ = write!(xml, "<{name}");
    for (key, value) in attributes {
        _ = write!(xml, " {}=\"{}\"", key.as_ref(), escaped(&value));
    }
    xml.push('>');
}

fn leaf<const N: usize>(xml: &mut String, name: &str, attributes: [(&str, &Value); N], content: &str) {
    open(
        xml,
        name,
        attributes.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, text_of(value))),
    );
    _ = write!(xml, "{content}</{name}>");
}

fn element(xml: &mut String, name: &str, node: &Value) {
    let keeps_type = matches!(name, "object" | "tile");
    let attribute = |(key, value): (&String, &Value)| {
        let is_plain = key.bytes().all(|byte| byte.is_ascii_lowercase()) && !key.is_empty();
        let text = match value {
            Value::Bool(flag) => u8::from(*flag).to_string(),
            Value::Number(_) | Value::String(_) => text_of(value),
            _ => return None,
        };
        (is_plain && key != "data" && (key != "type" || keeps_type)).then(|| (key.clone(), text))
    };
    open(xml, name, node.as_object().into_iter().flatten().filter_map(attribute));
    properties(xml, items(&node["properties"]).map(|it| (&it["name"], &it["type"], &it["propertytype"], &it["value"])));
    if node["image"].as_str().is_some_and(|path| !path.is_empty()) {
        let size = |key: &str| node.get(key).cloned().unwrap_or(0.into());
        let (width, height) = (size("imagewidth"), size("imageheight"));
        let attributes =
            [("source", &node["image"]), ("width", &width), ("height", &height), ("trans", &node["transparentcolor"])];
        leaf(xml, "image", attributes, "");
    }
    for (key, child) in
        [("tileoffset", "tileoffset"), ("tileset", "tileset"), ("objectgroup", "objectgroup"), ("object", "object")]
    {
        node.get(key).into_iter().for_each(|inner| element(xml, child, inner));
    }
    for (key, child) in [("tilesets", "tileset"), ("tiles", "tile"), ("objects", "object")] {
        items(&node[key]).for_each(|inner| element(xml, child, inner));
    }
    for layer in items(&node["layers"]) {
        let kind = layer["type"].as_str().filter(|kind| ["objectgroup", "imagelayer", "group"].contains(kind));
        element(xml, kind.unwrap_or("layer"), layer);
    }
    if node["animation"].is_array() {
        xml.push_str("<animation>");
        items(&node["animation"]).for_each(|frame| element(xml, "frame", frame));
        xml.push_str("</animation>");
    }
    match name {
        "layer" => tile_data(xml, node),
        "object" => object_shape(xml, node),
        _ => {}
    }
    _ = write!(xml, "</{name}>");
}

/// Each is a name, a type, a custom type's name and a value. A class's members come without types.
fn properties<'a>(xml: &mut String, list: impl Iterator<Item = (&'a Value, &'a Value, &'a Value, &'a Value)>) {
    let mut inner = String::new();
    for (name, kind, class, value) in list {
        let guessed = Value::from(match value {
            Value::Bool(_) => "bool",
            Value::Number(number) if number.as_i64().is_some_and(|whole| i32::try_from(whole).is_ok()) => "int",
            Value::Number(_) => "float",
            Value::Object(_) => "class",
            _ => "string",
        });
        let (kind, mut members) = (if kind.is_null() { &guessed } else { kind }, String::new());
        if let Some(fields) = value.as_object() {
            let names: Vec<Value> = fields.keys().map(|name| name.as_str().into()).collect();
            let untyped =
                names.iter().zip(fields.values()).map(|(name, value)| (name, &Value::Null, &Value::Null, value));
            properties(&mut members, untyped.collect::<Vec<_>>().into_iter());
        }
        let (value, class) =
            if value.is_object() { (&Value::Null, if class.is_null() { kind } else { class }) } else { (value, class) };
        leaf(
            &mut inner,
            "property",
            [("name", name), ("type", kind), ("propertytype", class), ("value", value)],
            &members,
        );
    }
    if !inner.is_empty() {
        leaf(xml, "properties", [], &inner);
    }
}

fn tile_data(xml: &mut String, layer: &Value) {
    let cells = |data: &Value| match data {
        Value::String(base64) => escaped(base64),
        _ => items(data).map(|cell| escaped(&cell.to_string())).collect::<Vec<_>>().join(","),
    };
    let mut content = cells(&layer["data"]);
    for chunk in items(&layer["chunks"]) {
        leaf(
            &mut content,
            "chunk",
            ["x", "y", "width", "height"].map(|key| (key, &chunk[key])),
            &cells(&chunk["data"]),
        );
    }
    let encoding = layer.get("encoding").cloned().unwrap_or("csv".into());
    let compression = if layer["compression"] == "" { &Value::Null } else { &layer["compression"] };
    leaf(xml, "data", [("encoding", &encoding), ("compression", compression)], &content);
}

fn object_shape(xml: &mut String, object: &Value) {
    for name in ["ellipse", "capsule", "point"].into_iter().filter(|name| object[name] == true) {
        leaf(xml, name, [], "");
    }
    for name in ["polygon", "polyline"].into_iter().filter(|name| object[name].is_array()) {
        let points: Vec<String> = items(&object[name]).map(|point| format!("{},{}", point["x"], point["y"])).collect();
        leaf(xml, name, [("points", &points.join(" ").into())], "");
    }
    if let Some(text) = object["text"]["text"].as_str() {
        leaf(xml, "text", [], &escaped(text));
    }
}

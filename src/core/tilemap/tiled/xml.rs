//! Tiled's XML as the tree that its JSON holds, so that one loader reads both.

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};
use serde_json::{Map, Value, json};

use crate::core::util::decode::DecodeError;

const MAX_DEPTH: usize = 100;

struct Element {
    name: String,
    fields: Map<String, Value>,
    text: String,
}

impl Element {
    fn open(tag: &BytesStart) -> Result<Element, quick_xml::Error> {
        let text_of = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut fields = Map::new();
        for attribute in tag.attributes() {
            let attribute = attribute?;
            fields.insert(text_of(attribute.key.as_ref()), attribute.unescape_value()?.into());
        }
        Ok(Element { name: text_of(tag.local_name().as_ref()), fields, text: String::new() })
    }

    fn take(&mut self, key: &str) -> Value {
        self.fields.remove(key).unwrap_or_default()
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.into(), value.into());
    }

    fn push(&mut self, key: &str, value: impl Into<Value>) {
        if let Value::Array(list) = self.fields.entry(key).or_insert_with(|| json!([])) {
            list.push(value.into());
        }
    }

    /// Takes a finished child, under the key that JSON has for it.
    fn adopt(&mut self, mut child: Element) {
        let name = std::mem::take(&mut child.name);
        let text = std::mem::take(&mut child.text).replace("\r\n", "\n");
        match (self.name.as_str(), name.as_str()) {
            ("template", "tileset" | "object") | ("tile", "objectgroup") | (_, "tileoffset") => {
                self.set(&name, child.fields);
            }
            ("data" | "chunk", "tile") => self.push("data", child.take("gid")),
            (_, "data" | "chunk") => {
                child.fields.entry("data").or_insert(text.into());
                if name == "chunk" { self.push("chunks", child.fields) } else { self.fields.extend(child.fields) }
            }
            (_, "layer" | "objectgroup" | "imagelayer" | "group") => {
                child.set("type", if name == "layer" { "tilelayer" } else { &name });
                self.push("layers", child.fields);
            }
            (_, "property" | "item") => {
                child.fields.entry("value").or_insert(text.into());
                self.push(if name == "item" { "items" } else { "properties" }, child.fields);
            }
            (_, "tileset" | "tile" | "object") => self.push(&format!("{name}s"), child.fields),
            (_, "frame") => self.push("animation", child.fields),
            (_, "properties" | "animation") => self.set(&name, child.take(&name)),
            (_, "image") => {
                self.set("image", child.take("source"));
                self.set("transparentcolor", child.take("trans"));
                self.set("imagedata", child.take("data"));
            }
            (_, "ellipse" | "capsule" | "point") => self.set(&name, true),
            (_, "polygon" | "polyline") => {
                let points = child.take("points");
                let pairs = points.as_str().unwrap_or_default().split_whitespace().filter_map(|it| it.split_once(','));
                self.set(&name, pairs.map(|(x, y)| json!({ "x": x, "y": y })).collect::<Value>());
            }
            (_, "text") => self.set("text", json!({ "text": text })),
            _ => {}
        }
    }
}

/// The encoding that the XML declaration names, if there is one.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(bytes).read_event() else { return None };
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    encoding_rs::Encoding::for_label(&declaration.encoding()?.ok()?).map(|encoding| encoding.output_encoding())
}

/// The root element, with its name as its `type`.
pub fn parse(text: &str) -> Result<Value, DecodeError> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Element> = Vec::new();
    let mut read = || loop {
        match (reader.read_event().map_err(|error| error.to_string())?, open.last_mut()) {
            (Event::Start(tag), _) => open.push(Element::open(&tag).map_err(|error| error.to_string())?),
            (Event::Text(text), Some(element)) => {
                element.text += &text.unescape().map_err(|error| error.to_string())?
            }
            (Event::CData(text), Some(element)) => element.text += &String::from_utf8_lossy(&text),
            (Event::End(_), _) => match (open.pop(), open.last_mut()) {
                (Some(child), Some(parent)) => parent.adopt(child),
                (Some(mut root), None) => {
                    root.set("type", root.name.clone());
                    return Ok(Some(Value::Object(root.fields)));
                }
                (None, _) => {}
            },
            (Event::Eof, _) => return Err("it ends too soon".to_owned()),
            _ => {}
        }
        if open.len() > MAX_DEPTH {
            return Ok(None);
        }
    };
    let root = read().map_err(|why| {
        let before = &text.as_bytes()[..text.len().min(reader.buffer_position() as usize)];
        format!("the file is damaged at line {}: {why}", 1 + before.iter().filter(|&&byte| byte == b'\n').count())
    })?;
    root.ok_or_else(|| format!("its elements are nested more than {MAX_DEPTH} deep").into())
}

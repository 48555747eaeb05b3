//! The files behind a map: the map itself, its tilesets and templates, and their pictures.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use serde_json::Value;

use super::{cells::decode_base64, document::Document, node::Node, properties::Classes, xml};
use crate::core::{
    raster::{Image, Texture},
    storage::{Contents, Files, plain_text},
    util::{
        decode::{Budget, DecodeError},
        json,
    },
};

/// The deepest that `serde_json` reads by itself.
const MAX_JSON_DEPTH: usize = 128;

pub struct Sources<'a> {
    files: &'a Files,
    pub budget: &'a dyn Budget,
    /// Every file that was asked for. One that is missing is empty.
    pub read: BTreeMap<String, Contents>,
    pub classes: Classes,
    documents: HashMap<String, Rc<Document>>,
    /// By path and by the colour that is made clear.
    images: HashMap<(String, Option<u32>), Image>,
}

fn parse(bytes: &[u8], budget: &dyn Budget) -> Result<Value, DecodeError> {
    let converted = xml::declared_encoding(bytes).filter(|encoding| *encoding != encoding_rs::UTF_8);
    let text = converted.map_or_else(|| plain_text(bytes), |encoding| encoding.decode(bytes).0.as_bytes().to_vec());
    let text = String::from_utf8(text).map_err(|error| {
        let line = 1 + error.as_bytes()[..error.utf8_error().valid_up_to()].iter().filter(|&&it| it == b'\n').count();
        format!("line {line} is not UTF-8; save the file as that")
    })?;
    match text.trim_start().chars().next() {
        Some('{') => {
            let damaged = |error| format!("the file is damaged: {error}");
            let counts = json::count(text.as_bytes(), MAX_JSON_DEPTH).map_err(damaged)?;
            budget.reserve(counts.tree_bytes().saturating_add(text.len()))?;
            Ok(serde_json::from_str(&text).map_err(damaged)?)
        }
        Some('<') => {
            // Each element becomes an object, and each attribute a field.
            let count = |mark| memchr::memchr_iter(mark, text.as_bytes()).count();
            let counts =
                json::Counts { objects: count(b'<'), fields: count(b'='), items: count(b','), ..Default::default() };
            budget.reserve(counts.tree_bytes().saturating_add(text.len()))?;
            xml::parse(&text)
        }
        _ => Err("it is not a Tiled file in XML or JSON, nor one of LDtk's".into()),
    }
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a Files, budget: &'a dyn Budget) -> Sources<'a> {
        Sources {
            files,
            budget,
            read: BTreeMap::new(),
            classes: Classes::default(),
            documents: HashMap::new(),
            images: HashMap::new(),
        }
    }

    fn bytes(&mut self, path: &str) -> Result<Contents, DecodeError> {
        let contents = self.files.read(path).map_err(|missing| missing.to_string());
        self.read.insert(path.into(), contents.clone().unwrap_or_default());
        Ok(contents?)
    }

    pub fn parse_file(&mut self, path: &str) -> Result<Rc<Document>, DecodeError> {
        let bytes = self.bytes(path)?;
        self.budget.reserve(bytes.len())?;
        Ok(Rc::new(Document { path: path.into(), root: parse(&bytes, self.budget)? }))
    }

    /// `kind` is `"map"`, `"tileset"` or `"template"`.
    pub fn document(&mut self, path: &str, kind: &str) -> Result<Rc<Document>, DecodeError> {
        if !self.documents.contains_key(path) {
            let bytes = self.bytes(path)?;
            self.budget.reserve(bytes.len())?;
            let root = parse(&bytes, self.budget).map_err(|error| {
                if kind == "map" { error } else { error.map_message(|why| format!("{path}: {why}")) }
            })?;
            self.documents.insert(path.into(), Rc::new(Document { path: path.into(), root }));
        }
        let document = self.documents[path].clone();
        let root = document.root();
        // Early versions of Tiled wrote JSON with no type.
        let marks = [("layers", "map"), ("tilewidth", "tileset")];
        let unmarked = marks.iter().find(|(key, _)| root.has(key)).map_or("", |(_, kind)| kind);
        match if root.has("type") { root.text("type") } else { unmarked } {
            found if found == kind => Ok(document),
            found @ ("map" | "tileset" | "template") => Err(format!("{path} is a {found}, not a {kind}").into()),
            _ => Err(format!("{path} is not a Tiled {kind}").into()),
        }
    }

    fn decode(&self, name: &str, bytes: &[u8], clear: Option<u32>) -> Result<Image, DecodeError> {
        let texture = Texture::decode(bytes, |width, height| self.budget.reserve_image(width, height))
            .map_err(|error| error.map_message(|why| format!("cannot load {name}: {why}")))?;
        for pixel in texture.bitmap.borrow_mut().pixels.iter_mut().filter(|pixel| Some(**pixel) == clear) {
            *pixel = 0;
        }
        Ok(texture.into())
    }

    /// `clear` is a pixel that is made transparent.
    pub fn image_file(&mut self, path: String, clear: Option<u32>) -> Result<Image, DecodeError> {
        let key = (path, clear);
        if let Some(known) = self.images.get(&key) {
            return Ok(known.clone());
        }
        let bytes = self.bytes(&key.0)?;
        let image = self.decode(&format!("{:?}", key.0), &bytes, clear)?;
        self.images.insert(key, image.clone());
        Ok(image)
    }

    /// The picture of a tileset, a tile or an image layer, if it has one.
    pub fn image(&mut self, node: Node, document: &Document) -> Result<Option<Image>, DecodeError> {
        let clear = node.color("transparentcolor").map(|color| color.to_pixel());
        if !node.text("image").is_empty() {
            return self.image_file(document.resolve(node.text("image")), clear).map(Some);
        }
        if node.text("imagedata").is_empty() {
            return Ok(None);
        }
        let bytes = decode_base64(node.text("imagedata"))?;
        self.decode(&format!("the image within {:?}", document.path), &bytes, clear).map(Some)
    }
}

//! The files behind a Tiled map: its XML, checked before the `tiled` crate sees it, and its tilesets' pictures.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    path::Path,
};

use glam::DVec2;
use tiled::{TileRenderSize, Tileset};

use super::{
    Kind, Map, json,
    objects::{self, Table, properties},
};
use crate::{
    collide::Shape,
    raster::{Image, Texture},
    storage::{Contents, Files, normalized, plain_text},
};

/// May refuse an image's width and height, or a layer's, before they are allocated.
pub struct Admit<'a> {
    pub image: &'a dyn Fn(usize, usize) -> Result<(), String>,
    pub bytes: &'a dyn Fn(usize) -> Result<(), String>,
}

pub struct Sources<'a> {
    pub files: &'a Files,
    pub admit: Admit<'a>,
    pub read: RefCell<BTreeMap<String, Contents>>,
    pub images: RefCell<HashMap<String, Image>>,
}

/// The values of an attribute on every element of one name.
pub fn attribute_values<'x>(xml: &'x str, element: &'x str, attribute: &'x str) -> impl Iterator<Item = usize> + 'x {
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
    pub fn xml(&self, path: &Path) -> Result<String, String> {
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

    pub fn image(&self, image: &tiled::Image) -> Result<Image, String> {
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

    pub fn kind(&self, tileset: &Tileset, id: u32, tile: &tiled::TileData, cell: DVec2) -> Result<Kind, String> {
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

pub fn is_set(properties: &Table, name: &str) -> bool {
    properties.get(name).is_some_and(|value| *value != false)
}

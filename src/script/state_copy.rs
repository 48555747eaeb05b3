//! A copy of a script's native state. Objects refer to each other, so each keeps its identity and gets its contents back.

use std::rc::Rc;

use super::{
    objects::{Object, Shared},
    state::State,
};
use crate::{
    collide::World,
    raster::{Bitmap, Image, Texture},
    tilemap::Map,
};

pub struct StateCopy {
    state: State,
    canvases: Vec<(Rc<Texture>, Rc<Bitmap>)>,
    maps: Vec<(Shared<Map>, Rc<Map>)>,
    worlds: Vec<(Shared<World>, World)>,
    /// What the screen showed. A frame begins by clearing it, so most copies go without.
    pub picture: Option<Bitmap>,
    /// Roughly what it takes. What it shares with others counts by its share.
    pub bytes: usize,
}

/// A holder's share of something that takes that many bytes.
fn share<T>(of: &Rc<T>, bytes: usize) -> usize {
    bytes / Rc::strong_count(of)
}

impl StateCopy {
    pub fn of(state: &State, with_picture: bool) -> StateCopy {
        let picture = with_picture.then(|| state.graphics.screen().clone());
        let bytes = picture.as_ref().map_or(0, |picture| 4 * picture.pixels.len()) + 100 * state.audio.played.len();
        let (canvases, maps, worlds) = Default::default();
        let mut copy = StateCopy { state: state.clone(), canvases, maps, worlds, picture, bytes };
        for (object, bytes) in state.objects.all() {
            match object {
                Object::Image(image) => copy.add_image(image),
                Object::Emitter(emitter) => emitter.images().for_each(|image| copy.add_image(image)),
                Object::Map(map) => copy.add_map(map),
                Object::Tiles(tiles) => copy.add_map(&tiles.borrow().map),
                Object::World(world) => copy.worlds.push((world.clone(), world.borrow().clone())),
                _ => {}
            }
            copy.bytes += match object {
                Object::Image(image) => share(&image.texture, *bytes),
                Object::Map(map) => share(map, *bytes),
                Object::Font(font) => share(font, *bytes),
                Object::Mesh(mesh) => share(mesh, *bytes),
                Object::Sound(sound) => share(sound, *bytes),
                Object::Flow(flow) => share(flow, *bytes),
                _ => *bytes,
            };
        }
        // The target can be painted on without being chosen again.
        state.graphics.target().texture.last_copy.forget();
        copy
    }

    fn add_image(&mut self, Image { texture, .. }: &Image) {
        if texture.is_canvas {
            let pixels = texture.last_copy.get_or_make(|| texture.bitmap.borrow().clone());
            self.bytes += share(&pixels, 4 * pixels.pixels.len());
            self.canvases.push((texture.clone(), pixels));
        }
    }

    fn add_map(&mut self, shared: &Shared<Map>) {
        let map = shared.borrow();
        let contents = map.last_copy.get_or_make(|| map.clone());
        self.bytes += share(&contents, 4 * map.cell_count() * map.layers.len());
        self.maps.push((shared.clone(), contents));
        map.images().for_each(|image| self.add_image(image));
    }

    pub fn put_back(&self, state: &mut State) {
        state.clone_from(&self.state);
        for (texture, pixels) in self.canvases.iter().filter(|(texture, pixels)| !texture.last_copy.is(pixels)) {
            texture.bitmap.borrow_mut().pixels.clone_from(&pixels.pixels);
            texture.last_copy.set(pixels);
        }
        for (map, contents) in self.maps.iter().filter(|(map, contents)| !map.borrow().last_copy.is(contents)) {
            map.replace(Map::clone(contents));
            map.borrow().last_copy.set(contents);
        }
        self.worlds.iter().for_each(|(world, contents)| world.borrow_mut().clone_from(contents));
        self.picture.iter().for_each(|picture| state.graphics.show(picture));
        state.graphics.target().texture.last_copy.forget();
    }
}

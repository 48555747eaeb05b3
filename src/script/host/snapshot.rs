//! A snapshot of a script's native state. Canvases, maps and worlds refer to each other, so a restore keeps each one's
//! identity and writes its old contents back into it.

use std::rc::Rc;

use super::{
    objects::{Object, SharedCell},
    state::State,
};
use crate::core::{
    collide::World,
    raster::{Bitmap, Image, Texture},
    tilemap::Map,
    util::footprint::Footprint,
};

pub struct StateSnapshot {
    state: State,
    canvases: Vec<(Rc<Texture>, Rc<Bitmap>)>,
    maps: Vec<(SharedCell<Map>, Rc<Map>)>,
    worlds: Vec<(SharedCell<World>, World)>,
    /// What the screen showed. A frame begins by clearing it, so most copies go without.
    pub picture: Option<Bitmap>,
    pub footprint: Footprint,
}

/// Roughly what an entry of `Audio::played` takes.
const PLAYED_BYTES: usize = 100;

impl StateSnapshot {
    pub fn of(state: &State, with_picture: bool) -> StateSnapshot {
        let mut snapshot = StateSnapshot {
            state: state.clone(),
            canvases: Vec::new(),
            maps: Vec::new(),
            worlds: Vec::new(),
            picture: with_picture.then(|| state.graphics.screen().clone()),
            footprint: Footprint::default(),
        };
        snapshot.footprint.add(snapshot.picture.as_ref().map_or(0, |picture| 4 * picture.pixels.len()));
        snapshot.footprint.add(PLAYED_BYTES * state.audio.played.len());
        state.store.add_to(&mut snapshot.footprint);
        for (object, bytes) in state.objects.all() {
            snapshot.add_object(object, *bytes);
        }
        // The target can be painted on without being chosen again.
        state.graphics.target().texture.snapshot_cache.invalidate();
        snapshot
    }

    fn add_object(&mut self, object: &Object, bytes: usize) {
        self.footprint.add(size_of::<Object>());
        match object {
            Object::Image(image) => self.add_image(image),
            Object::Font(font) => self.footprint.add_shared(font, bytes),
            Object::Shader(shader) => self.footprint.add_shared(shader, bytes),
            Object::Mesh(mesh) => self.footprint.add_shared(mesh, bytes),
            Object::Sound(sound) => self.footprint.add_shared(sound, bytes),
            Object::Flow(flow) => self.footprint.add_shared(flow, bytes),
            Object::Map(map) => {
                self.footprint.add_shared(map, bytes);
                self.add_map(map);
            }
            Object::Tiles(tiles) => {
                self.footprint.add(bytes);
                self.add_map(&tiles.borrow().map);
            }
            Object::Emitter(emitter) => {
                self.footprint.add(bytes);
                for image in emitter.images() {
                    self.add_image(image);
                }
            }
            Object::World(world) => {
                self.footprint.add(bytes);
                self.footprint.add_shared(world, bytes);
                self.worlds.push((world.clone(), world.borrow().clone()));
            }
            _ => self.footprint.add(bytes),
        }
    }

    fn add_image(&mut self, Image { texture, .. }: &Image) {
        let bytes = 4 * texture.bitmap.borrow().pixels.len();
        self.footprint.add_shared(texture, bytes);
        if texture.is_canvas {
            let pixels = texture.snapshot_cache.get_or_insert_with(|| texture.bitmap.borrow().clone());
            self.footprint.add_shared(&pixels, bytes);
            self.canvases.push((texture.clone(), pixels));
        }
    }

    fn add_map(&mut self, shared: &SharedCell<Map>) {
        let map = shared.borrow();
        let contents = map.snapshot_cache.get_or_insert_with(|| map.clone());
        self.footprint.add_shared(&contents, 4 * map.cell_count() * map.layers.len());
        self.maps.push((shared.clone(), contents));
        for image in map.images() {
            self.add_image(image);
        }
    }

    pub fn restore(&self, state: &mut State) {
        state.clone_from(&self.state);
        for (texture, pixels) in self.canvases.iter().filter(|(texture, pixels)| !texture.snapshot_cache.is(pixels)) {
            texture.bitmap.borrow_mut().pixels.clone_from(&pixels.pixels);
            texture.snapshot_cache.set(pixels);
        }
        for (map, contents) in self.maps.iter().filter(|(map, contents)| !map.borrow().snapshot_cache.is(contents)) {
            map.replace(Map::clone(contents));
            map.borrow().snapshot_cache.set(contents);
        }
        for (world, contents) in &self.worlds {
            world.borrow_mut().clone_from(contents);
        }
        if let Some(picture) = &self.picture {
            state.graphics.show(picture);
        }
        state.graphics.target().texture.snapshot_cache.invalidate();
    }
}

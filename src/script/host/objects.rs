//! The native objects that scripts hold by id, and the memory that they take.

use std::{
    cell::{RefCell, RefMut},
    collections::BTreeSet,
    rc::Rc,
};

use slab::Slab;

use crate::{
    core::{
        audio::Sound,
        collide::{Index, World, three_d::Mesh},
        math::rng::Generator,
        raster::{Font, Image, particles::Emitter, shader::Shader},
        tilemap::{Map, Tiles, paths::Flow},
    },
    script::vm::{
        arguments::Optional,
        error::{NativeError, NativeResult},
    },
};

pub trait Kind: Sized {
    fn wrap(self) -> Object;
    fn downcast(object: &Object) -> Option<&Self>;
    fn downcast_mut(object: &mut Object) -> Option<&mut Self>;
}

macro_rules! kinds {
    ($($(#[$condition:meta])? $name:ident($held:ty)),*) => {
        #[derive(Clone)]
        pub enum Object { $($(#[$condition])? $name($held)),* }

        $($(#[$condition])? impl Kind for $held {
            fn wrap(self) -> Object {
                Object::$name(self)
            }

            #[inline]
            fn downcast(object: &Object) -> Option<&Self> {
                if let Object::$name(held) = object { Some(held) } else { None }
            }

            #[inline]
            fn downcast_mut(object: &mut Object) -> Option<&mut Self> {
                if let Object::$name(held) = object { Some(held) } else { None }
            }
        })*
    };
}

pub type SharedCell<T> = Rc<RefCell<T>>;

kinds!(
    Image(Image),
    Font(Rc<Font>),
    Shader(Rc<Shader>),
    Emitter(Emitter),
    Generator(Generator),
    World(SharedCell<World>),
    Mesh(Rc<Mesh>),
    Sound(Rc<Sound>),
    Map(SharedCell<Map>),
    Tiles(SharedCell<Tiles>),
    Flow(Rc<Flow>),
    #[cfg(feature = "physics")]
    Physics(Box<crate::core::physics::World>)
);

/// A clone shares the contents of canvases, maps and worlds.
#[derive(Clone, Default)]
pub struct Objects {
    /// Each with its size in bytes.
    slots: Slab<(Object, usize)>,
    emitters: BTreeSet<u32>,
    pub bytes: usize,
}

#[cold]
fn no_such_object() -> NativeError {
    "the object no longer exists".into()
}

impl Objects {
    pub fn add(&mut self, object: impl Kind, bytes: usize) -> usize {
        let id = self.slots.insert((object.wrap(), 0));
        if let Object::Emitter(_) = self.slots[id].0 {
            self.emitters.insert(id as u32);
        }
        self.set_size(id as u32, bytes);
        id
    }

    pub fn remove(&mut self, id: u32) {
        let Some((object, bytes)) = self.slots.try_remove(id as usize) else { return };
        self.bytes -= bytes;
        if let Object::Emitter(_) = object {
            self.emitters.remove(&id);
        }
    }

    /// Sets what an object takes, beyond its slot.
    pub fn set_size(&mut self, id: u32, bytes: usize) {
        if let Some((_, size)) = self.slots.get_mut(id as usize) {
            self.bytes -= *size;
            *size = bytes + size_of::<(Object, usize)>();
            self.bytes += *size;
        }
    }

    #[inline]
    pub fn get<T: Kind>(&self, id: u32) -> NativeResult<&T> {
        self.slots.get(id as usize).and_then(|(object, _)| T::downcast(object)).ok_or_else(no_such_object)
    }

    #[inline]
    pub fn get_mut<T: Kind>(&mut self, id: u32) -> NativeResult<&mut T> {
        self.slots.get_mut(id as usize).and_then(|(object, _)| T::downcast_mut(object)).ok_or_else(no_such_object)
    }

    pub fn map_mut(&self, id: u32) -> NativeResult<RefMut<'_, Map>> {
        let map = self.get::<SharedCell<Map>>(id)?.borrow_mut();
        map.snapshot_cache.invalidate();
        Ok(map)
    }

    /// Each with its size in bytes.
    pub fn all(&self) -> impl Iterator<Item = &(Object, usize)> {
        self.slots.iter().map(|(_, slot)| slot)
    }

    pub fn optional<T: Kind>(&self, id: Optional) -> NativeResult<Option<&T>> {
        id.get().map(|id| self.get(id as u32)).transpose()
    }

    #[inline]
    pub fn index(&self, id: u32) -> NativeResult<Rc<RefCell<dyn Index>>> {
        match self.slots.get(id as usize) {
            Some((Object::World(world), _)) => Ok(world.clone()),
            Some((Object::Tiles(tiles), _)) => Ok(tiles.clone()),
            _ => Err(no_such_object()),
        }
    }

    pub fn step_emitters(&mut self, dt: f64) {
        let emitters = std::mem::take(&mut self.emitters);
        for &id in &emitters {
            if let Ok(emitter) = self.get_mut::<Emitter>(id) {
                emitter.step(dt);
                let bytes = emitter.bytes();
                self.set_size(id, bytes);
            }
        }
        self.emitters = emitters;
    }
}

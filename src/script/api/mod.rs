//! The API. Each `.rs` is the native half of the `.lua` of its name, which has checked the arguments.

// A drawing call takes its numbers one by one, since passing a struct by value through the FFI is far slower.
#![allow(clippy::too_many_arguments)]

mod audio;
mod carom;
mod collide;
mod collide3;
mod data;
mod edits;
mod effects;
mod gfx;
mod image;
mod input;
mod math;
mod movement;
mod particles;
mod paths;
#[cfg(feature = "physics")]
mod physics;
#[cfg_attr(not(feature = "physics"), allow(dead_code))]
mod records;
mod rng;
mod runtime;
mod shaders;
mod shapes;
mod text;
mod tilemap;
mod triangles;
mod world;

use super::{
    host::Natives,
    lua_modules::{Source, sources},
};

/// A global of the API.
pub struct Module {
    pub name: &'static str,
    /// Each returns a table, whose `globals` are added to the script's.
    pub lua: &'static [Source],
    /// `None` if it is left out of this build.
    pub natives: Option<&'static [fn(&mut Natives)]>,
}

macro_rules! module {
    ($name:literal: $($file:literal)*; $($native:ident)*) => {
        Module { name: $name, lua: sources!(["script" "api"] $($file)*), natives: Some(&[$($native::register),*]) }
    };
}

/// The one list of the API's modules, in the order of the reference. The globals, the reference, the editor's stubs and
/// `.luacheckrc` all follow it.
pub const MANIFEST: &[Module] = &[
    module!("carom": "types" "carom" "data" "timers" "tasks" "map_loading" "tilemap" "cells" "tiles" "paths"; records runtime edits carom data tilemap paths),
    module!("gfx": "color" "gfx" "text" "image" "animation" "shaders" "effects" "triangles" "particles"; gfx text image shaders effects triangles particles),
    module!("input": "input" "keys" "touch_controls"; input),
    module!("ui": "ui" "ui_state" "ui_layout" "ui_theme" "ui_widgets" "ui_field" "pause_menu";),
    module!("collide": "collide" "movement" "world"; shapes collide movement world),
    module!("collide3": "collide3"; collide3),
    module!("vec2": "vec2";),
    module!("vec3": "vec3";),
    module!("math": "math"; math),
    module!("table":;),
    module!("rng": "rng"; rng),
    module!("audio": "audio"; audio),
    #[cfg(feature = "physics")]
    module!("physics": "physics" "bodies" "joints"; physics),
    #[cfg(not(feature = "physics"))]
    Module { natives: None, ..module!("physics": "physics" "bodies" "joints";) },
];

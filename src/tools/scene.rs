//! All that a window shows.

use glam::DVec2;

use crate::{runtime::player::View, script::watches::Watch};

#[derive(Clone, Default, PartialEq)]
pub struct Scene {
    pub view: View,
    pub watches: Vec<Watch>,
    pub picked: Option<Picked>,
    pub numbers: Option<NumberList>,
}

/// The picked table. Its points are in the game's pixels.
#[derive(Clone, PartialEq)]
pub struct Picked {
    pub name: String,
    pub fields: Vec<String>,
    /// The corners of its bounds, unless it is gone.
    pub corners: Vec<DVec2>,
    pub paths: Paths,
}

/// A table's centre in each of some frames.
#[derive(Clone, Default, PartialEq)]
pub struct Paths {
    pub past: Vec<DVec2>,
    pub future: Vec<DVec2>,
    /// The future before any save, to compare with.
    pub first_future: Vec<DVec2>,
}

#[derive(Clone, PartialEq)]
pub struct NumberList {
    /// Those from the first that is in view.
    pub rows: Vec<Row>,
    /// The one that is dragged, or that the pointer is over.
    pub active: Option<usize>,
    /// In characters.
    pub width: usize,
}

/// A number, or with no value a heading.
#[derive(Clone, PartialEq)]
pub struct Row {
    pub name: String,
    pub value: Option<String>,
}

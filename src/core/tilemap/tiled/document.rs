//! One parsed file of Tiled's.

use serde_json::Value;

use super::node::Node;
use crate::core::storage::{is_absolute, normalized};

/// A map, a tileset or a template.
pub struct Document {
    /// From the game's folder.
    pub path: String,
    pub root: Value,
}

impl Document {
    pub fn root(&self) -> Node<'_> {
        Node(&self.root)
    }

    /// The path from the game's folder of a file that this one names.
    pub fn resolve(&self, relative: &str) -> String {
        let folder = self.path.rsplit_once('/').filter(|_| !is_absolute(relative));
        normalized(&folder.map_or_else(|| relative.into(), |(folder, _)| format!("{folder}/{relative}")))
    }
}

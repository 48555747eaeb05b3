//! One element of a Tiled file. Tiled takes a missing or odd attribute as its default, and so does this.

use glam::DVec2;
use serde_json::Value;

use crate::core::raster::Color;

/// An element in the shape that Tiled's JSON gives it. One that came from XML has text for its numbers and flags.
#[derive(Clone, Copy)]
pub struct Node<'a>(pub &'a Value);

impl<'a> Node<'a> {
    pub fn get(self, key: &str) -> Node<'a> {
        Node(&self.0[key])
    }

    pub fn has(self, key: &str) -> bool {
        !self.0[key].is_null()
    }

    pub fn text(self, key: &str) -> &'a str {
        self.0[key].as_str().unwrap_or_default()
    }

    pub fn as_number(self) -> Option<f64> {
        let number = self.0.as_f64().or_else(|| self.0.as_str()?.trim().parse().ok());
        number.filter(|number| number.is_finite())
    }

    /// No larger than a coordinate can usefully be.
    pub fn number_or(self, key: &str, default: f64) -> f64 {
        self.get(key).as_number().map_or(default, |number| number.clamp(-1e12, 1e12))
    }

    pub fn number(self, key: &str) -> f64 {
        self.number_or(key, 0.0)
    }

    pub fn count(self, key: &str) -> usize {
        (self.number(key) as u32) as usize
    }

    pub fn point(self, x: &str, y: &str) -> DVec2 {
        DVec2::new(self.number(x), self.number(y))
    }

    pub fn flag_or(self, key: &str, default: bool) -> bool {
        match &self.0[key] {
            Value::Null => default,
            Value::Bool(flag) => *flag,
            other => other != "false" && other != "" && self.get(key).as_number() != Some(0.0),
        }
    }

    pub fn flag(self, key: &str) -> bool {
        self.flag_or(key, false)
    }

    /// Written as `RRGGBB` or `AARRGGBB`, with or without a `#`.
    pub fn color(self, key: &str) -> Option<Color> {
        let digits = self.text(key).trim_start_matches('#');
        let number = u32::from_str_radix(digits, 16).ok()?;
        match digits.len() {
            6 => Some(Color(0xff00_0000 | number)),
            8 => Some(Color(number)),
            _ => None,
        }
    }

    /// Tiled has called this both `type` and `class`.
    pub fn class(self) -> &'a str {
        if self.text("class").is_empty() { self.text("type") } else { self.text("class") }
    }

    pub fn list(self, key: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.0[key].as_array().into_iter().flatten().map(Node)
    }
}

//! Tiled's objects as shapes, and its properties as plain data.

use std::{f64::consts::TAU, rc::Rc};

use glam::DVec2;
use serde_json::{Value, json};
use tiled::{ObjectAlignment, ObjectData, ObjectShape, Properties, PropertyValue};

use crate::{
    collide::{Outline, Shape},
    math::vector::from_angle,
    raster::Color,
};

const ELLIPSE_POINTS: u32 = 24;

/// The number that was written in the file: 0.1, and not the 0.10000000149 that its f32 holds.
pub fn written(number: f32) -> f64 {
    if number.is_finite() { number.to_string().parse().unwrap_or_default() } else { 0.0 }
}

pub fn point(x: f32, y: f32) -> DVec2 {
    DVec2::new(written(x), written(y))
}

pub fn color(color: tiled::Color) -> Color {
    Color(u32::from_be_bytes([color.alpha, color.red, color.green, color.blue]))
}

fn value(property: &PropertyValue) -> Value {
    match property {
        PropertyValue::BoolValue(flag) => json!(flag),
        PropertyValue::FloatValue(number) => json!(written(*number)),
        PropertyValue::IntValue(number) => json!(number),
        PropertyValue::ColorValue(tint) => json!(color(*tint).to_number()),
        PropertyValue::StringValue(text) | PropertyValue::FileValue(text) => json!(text),
        PropertyValue::ObjectValue(id) => json!(id),
        PropertyValue::ListValue(items) => items.iter().map(value).collect(),
        PropertyValue::ClassValue { properties: members, .. } => properties(members).into(),
    }
}

pub type Table = serde_json::Map<String, Value>;

pub fn properties(properties: &Properties) -> Table {
    properties.iter().map(|(name, property)| (name.clone(), value(property))).collect()
}

/// The point of a tile object, from 0 to 1 across it, that its position names.
pub fn anchor(alignment: ObjectAlignment) -> DVec2 {
    use ObjectAlignment::*;
    let x = match alignment {
        Top | Center | Bottom => 0.5,
        TopRight | Right | BottomRight => 1.0,
        _ => 0.0,
    };
    let y = match alignment {
        TopLeft | Top | TopRight => 0.0,
        Left | Center | Right => 0.5,
        _ => 1.0,
    };
    DVec2::new(x, y)
}

/// A polyline gives a segment for each stretch, and anything else one shape. Tiled turns an object about its position.
pub fn shapes(object: &ObjectData, offset: DVec2, anchor: DVec2) -> Vec<Shape> {
    let (origin, angle) = (point(object.x, object.y) + offset, written(object.rotation).to_radians());
    let place = |local: DVec2| origin + from_angle(angle).rotate(local);
    let polygon = |points: Vec<DVec2>| Shape::polygon(Rc::new(Outline::new(points)), origin, angle);
    let shape = match object.shape {
        ObjectShape::Rect { width, height } | ObjectShape::Text { width, height, .. } => {
            let size = point(width, height).abs();
            let corner = if angle == 0.0 { origin - size * anchor } else { place(size * (0.5 - anchor)) - size / 2.0 };
            Shape::rect(corner.x, corner.y, size.x, size.y, angle)
        }
        ObjectShape::Ellipse { width, height } => {
            let radii = point(width, height).abs() / 2.0;
            let rim = |step| radii + from_angle(f64::from(step) * TAU / f64::from(ELLIPSE_POINTS)) * radii;
            if width == height {
                Shape::Circle { center: place(radii), radius: radii.x }
            } else {
                polygon((0..ELLIPSE_POINTS).map(rim).collect())
            }
        }
        ObjectShape::Capsule { width, height } => {
            let size = point(width, height).abs();
            let radius = size.min_element() / 2.0;
            Shape::Capsule { a: place(DVec2::splat(radius)), b: place(size - radius), radius }
        }
        ObjectShape::Polyline { ref points } if points.len() > 1 => {
            let at = |(x, y)| place(point(x, y));
            return points
                .windows(2)
                .map(|ends| Shape::Capsule { a: at(ends[0]), b: at(ends[1]), radius: 0.0 })
                .collect();
        }
        ObjectShape::Polygon { ref points } if !points.is_empty() => {
            polygon(points.iter().map(|&(x, y)| point(x, y)).collect())
        }
        _ => Shape::point(origin),
    };
    vec![shape]
}

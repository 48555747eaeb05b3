//! Tiled's objects as shapes.

use std::{f64::consts::TAU, rc::Rc};

use glam::{DAffine2, DVec2};

use super::node::Node;
use crate::core::{
    collide::{Aabb, Outline, Shape},
    math::vector::from_angle,
};

const ELLIPSE_POINTS: u32 = 24;

fn rim_directions() -> impl Iterator<Item = DVec2> {
    (0..ELLIPSE_POINTS).map(|step| from_angle(f64::from(step) * TAU / f64::from(ELLIPSE_POINTS)))
}

/// A rect that is turned about `origin`, given by its corner from there.
pub fn turned_rect(origin: DVec2, corner: DVec2, size: DVec2, angle: f64) -> Shape {
    let turned_corner = from_angle(angle).rotate(corner + size / 2.0) - size / 2.0;
    let corner = origin + if angle == 0.0 { corner } else { turned_corner };
    Shape::rect(corner.x, corner.y, size.x, size.y, angle)
}

/// A polyline gives a segment for each stretch, and anything else one shape. Tiled turns an object about its position.
/// The object is scaled about the point (0, 0), and then moved by `offset`.
pub fn shapes(object: Node, offset: DVec2, scale: DVec2) -> Vec<Shape> {
    let origin = object.point("x", "y") * scale + offset;
    let size = object.point("width", "height").abs() * scale;
    let angle = object.number("rotation").to_radians();
    let to_world = |local: DVec2| origin + from_angle(angle).rotate(local);
    let polygon = |points: Vec<DVec2>| Shape::polygon(Rc::new(Outline::new(points)), origin, angle);
    let points = |key| object.list(key).map(|point| point.point("x", "y") * scale).collect::<Vec<_>>();
    let corners = points("polygon");
    let path = points("polyline");
    let radii = size / 2.0;
    if path.len() > 1 {
        return path
            .windows(2)
            .map(|ends| Shape::Capsule { a: to_world(ends[0]), b: to_world(ends[1]), radius: 0.0 })
            .collect();
    }
    let shape = if !corners.is_empty() {
        polygon(corners)
    } else if object.flag("point") || object.has("polygon") || object.has("polyline") {
        Shape::point(origin)
    } else if object.flag("ellipse") && size.x == size.y {
        Shape::Circle { center: to_world(radii), radius: radii.x }
    } else if object.flag("ellipse") {
        polygon(rim_directions().map(|direction| radii + direction * radii).collect())
    } else if object.flag("capsule") {
        let radius = radii.min_element();
        Shape::Capsule { a: to_world(DVec2::splat(radius)), b: to_world(size - radius), radius }
    } else {
        turned_rect(origin, DVec2::ZERO, size, angle)
    };
    vec![shape]
}

/// As `shapes`, on an isometric map. All but a point and a text lie flat on the ground there, and so become polygons.
pub fn projected_shapes(object: Node, offset: DVec2, projection: &DAffine2) -> Vec<Shape> {
    let position = object.point("x", "y");
    let origin = projection.transform_point2(position) + offset;
    let size = object.point("width", "height").abs();
    let radii = size / 2.0;
    let angle = object.number("rotation").to_radians();
    let points = |key| object.list(key).map(|point| point.point("x", "y")).collect::<Vec<_>>();
    let path = points("polyline");
    if path.len() > 1 {
        let to_world = |local: DVec2| origin + from_angle(angle).rotate(projection.transform_vector2(local));
        return path
            .windows(2)
            .map(|ends| Shape::Capsule { a: to_world(ends[0]), b: to_world(ends[1]), radius: 0.0 })
            .collect();
    }
    let mut corners = points("polygon");
    if corners.is_empty() && (size == DVec2::ZERO || object.flag("point") || object.has("text")) {
        return shapes(object, origin - position, DVec2::ONE);
    } else if object.flag("ellipse") {
        corners.extend(rim_directions().map(|direction| radii + direction * radii));
    } else if object.flag("capsule") {
        let radius = radii.min_element();
        corners.extend(
            rim_directions().map(|direction| radii + direction.signum() * (radii - radius) + direction * radius),
        );
    } else if corners.is_empty() {
        corners.extend(Aabb { min: DVec2::ZERO, max: size }.corners());
    }
    let outline = Outline::new(corners.into_iter().map(|corner| projection.transform_vector2(corner)).collect());
    vec![Shape::polygon(Rc::new(outline), origin, angle)]
}

//! Every record that crosses the FFI. A truth value is 0 or 1, and a number that was not given is NaN.
//!
//! An item of a target is its `entry`, from 1, and its `id` in that entry's collection, or -1 if the entry is the item.

use glam::{DVec2, DVec3};

use crate::script::{
    host::Natives,
    vm::arguments::{Record, records},
};

records! {
    Vector { x, y, z }
    Point { x, y }
    Area { x, y, w, h }
    Bounds { left, top, right, bottom, center_x, center_y }
    Channels { red, green, blue, alpha }
    /// `x, y, w, h` are the bounds.
    CameraOptions { zoom, angle, shake, x, y, w, h, view_x, view_y, view_w, view_h }
    Vertex { x, y, u, v, color, z }
    /// One scalar of a shader's uniforms. The value of an image is its id.
    UniformValue { index, value }
    /// The best of a list of items, from 1.
    Aim { index, dot }
    /// `length` counts the words that are in use.
    GeneratorState { length, a, b, c, d }

    /// A rect is `x, y, w, h, angle`; a circle `x, y, r`; a capsule `x1, y1, x2, y2, r`; and a polygon `x, y, angle`
    /// and the count of the `Point`s that follow.
    Shape { kind, a, b, c, d, e }
    /// A world or a set of tiles in a target, with the ids of two items to pass over.
    Collection { kind, id, skip, skip_too }
    Hit { entry, id, x, y, normal_x, normal_y, distance, depth, t }
    Pair { entry, id, other_entry, other_id }
    /// How far an item is to be moved.
    Shift { entry, id, x, y, is_crushed }
    /// How far each of two shapes is to be moved.
    Separation { x, y, other_x, other_y }
    Crossing { x, y, t }
    /// How far a search for the nearest has looked: infinitely far once it has seen the whole target.
    Search { range }
    /// The end of a move; or, while it waits for a response, its `move_id` and the item.
    Move { x, y, vx, vy, is_crushed, hit_count, move_id, entry, id }
    /// What a walk is given. With no `response`, each item has an `Answer`.
    Walk { dx, dy, vx, vy, slope, step, snap, response }
    /// What a response function gave for an item.
    Answer { entry, id, response }
    /// A solid that a move has ended against.
    Support { entry, id, side }
    /// A volume has its corners in `a` and `b` and its radius in `cx`. A triangle or a quad has its vertices. A mesh
    /// has its position, rotation and scale, and its id in `dx`.
    Solid { kind, ax, ay, az, bx, by, bz, cx, cy, cz, dx, dy, dz }
    Hit3 { index, x, y, z, normal_x, normal_y, normal_z, distance }

    TextStyle { font, scale, align, valign, wrap, reveal, shadow, outline }
    /// The colour of a text, up to a length in bytes.
    Run { length, color }

    Particles {
        life_low, life_high, speed_low, speed_high, angle_low, angle_high, gravity_x_low, gravity_x_high,
        gravity_y_low, gravity_y_high, drag_low, drag_high, size_low, size_high
    }

    /// `x, y, w, h` are the map's bounds.
    Grid { cell_w, cell_h, x, y, w, h, columns, rows, kind_count }
    /// One note of a tune. `start` and `length` are in seconds.
    Note { start, wave, frequency, slide, length, attack, decay, volume }
    Finger { id, x, y, is_pressed, is_released }
    /// How a legend's tile is drawn, and whether it is a platform.
    TileStyle { color, is_one_way }
    /// A tile's item. `layer` counts from 1, and `x, y` is the corner of its cell.
    Tile { layer, column, row, number, x, y }
    /// The ids that the items of a cell have had.
    CellItems { first_id, count }

    /// Follows a body's shape.
    BodyState { id, angle, vx, vy, spin }
    Motion { id, x, y, turn, vx, vy, spin }
    Ends { x1, y1, x2, y2 }
    Contact { a, b, x, y, normal_x, normal_y, impulse, is_sensor }
    Material { kind, density, friction, bounce, sensor, fixed_rotation, bullet }
    Joint { kind, a_x, a_y, b_x, b_y, axis_x, axis_y, length, stiffness, damping, low, high, motor, max_force, collide }
}

impl From<DVec3> for Vector {
    #[inline]
    fn from(DVec3 { x, y, z }: DVec3) -> Vector {
        Vector { x, y, z }
    }
}

impl From<DVec2> for Vector {
    #[inline]
    fn from(DVec2 { x, y }: DVec2) -> Vector {
        Vector { x, y, z: 0.0 }
    }
}

//! A ray, and where it enters a box.

use glam::DVec3;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    /// Of unit length, except inside a placed mesh.
    pub direction: DVec3,
}

#[derive(Clone, Copy)]
pub struct RayHit {
    pub distance: f64,
    pub normal: DVec3,
}

/// How far along the ray the box starts, within `reach`, and the axis of the face that it enters by.
#[inline]
pub fn enter_box(ray: Ray, min: DVec3, max: DVec3, reach: f64) -> Option<(f64, usize)> {
    let mut enter = 0.0;
    let mut exit = reach;
    let mut face = 0;
    for axis in 0..3 {
        let low = min[axis] - ray.origin[axis];
        let high = max[axis] - ray.origin[axis];
        let step = ray.direction[axis];
        if step != 0.0 {
            let (near, far) = if step > 0.0 { (low / step, high / step) } else { (high / step, low / step) };
            if near > enter {
                enter = near;
                face = axis;
            }
            exit = exit.min(far);
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (enter <= exit).then_some((enter, face))
}

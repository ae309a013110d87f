//! The clock on a floor, after saharan's Clock: blocks bounce and slide between two walls, stand
//! for an instant as the time, and topple.

mod digits;
mod layer;

use kuzure_core::math::{Aabb, Vec3};

use super::ClockCamera;
use crate::tuning::clock::{FLOOR_CAMERA, STAGE, WALL_THICKNESS};
pub(super) use layer::Search;

/// The space between the walls.
pub(super) const BOUNDS: Aabb = Aabb {
    min: Vec3::new(-STAGE[0], 0.0, -STAGE[2]),
    max: Vec3::new(STAGE[0], STAGE[1], STAGE[2]),
};

/// The floor and the two walls of a layer.
pub(super) fn tray() -> [Aabb; 3] {
    let Aabb { min, max } = BOUNDS;
    let (left, right) = (min.x - WALL_THICKNESS, max.x + WALL_THICKNESS);
    let slab = |[left, right]: [f32; 2], [bottom, top]: [f32; 2]| Aabb {
        min: Vec3::new(left, bottom, min.z),
        max: Vec3::new(right, top, max.z),
    };
    [
        slab([left, right], [-WALL_THICKNESS, 0.0]),
        slab([left, min.x], [0.0, max.y]),
        slab([max.x, right], [0.0, max.y]),
    ]
}

/// The camera that shows the present layer from wall to wall, and from a little above.
pub(super) fn camera(aspect: f32) -> ClockCamera {
    let [azimuth, elevation, fov] = FLOOR_CAMERA;
    let ((x, z), (y, level)) = (libm::sincosf(azimuth), libm::sincosf(elevation));
    let (target, back) = (BOUNDS.centre(), Vec3::new(x * level, y, z * level));
    let slope = libm::tanf(0.5 * fov) / aspect.min(1.0);
    let camera = ClockCamera { eye: target + back, target, fov: 2.0 * libm::atanf(slope) };
    let axes = camera.axes();
    let needed = tray().into_iter().flat_map(Aabb::corners).map(|corner| {
        let Vec3 { x, y, z } = axes.transpose_mul(corner - target);
        1.04 * (x.abs() / aspect).max(y.abs()) / slope - z
    });
    ClockCamera { eye: target + back * needed.fold(0.0, f32::max), ..camera }
}

//! Built-in scenes in which things move.

use std::f32::consts::TAU;

use kuzure_core::frames::Surface;
use kuzure_core::math::{Quat, Vec3};
use kuzure_core::shape::Shape;
use kuzure_files::scene::{BodySpec, SceneSpec};

use super::{block, gradient, scene, static_block};

/// Boxes of mixed sizes, randomly rotated, fall from a lattice about twice as tall as it is wide.
pub(super) fn pile(count: usize, seed: u64) -> SceneSpec {
    /// More than the longest diagonal of a box, so that none starts within another.
    const PITCH: f32 = 1.8;
    let side = (1..).find(|side| 3 * side * side * side >= count).unwrap_or(1);
    let mut random = fastrand::Rng::with_seed(seed);
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
    let falling_box = |index: usize| {
        let centred = |column: usize| (column % side) as f32 - (side - 1) as f32 / 2.0;
        let cell = [centred(index), 0.6 + (index / (side * side)) as f32, centred(index / side)];
        let half = [0; 3].map(|_| between(0.3, 0.5));
        let rotation = Quat::from_rotation_vector([0; 3].map(|_| between(-2.0, 2.0)).into());
        let body = block(half, cell.map(|coordinate| coordinate * PITCH), gradient(index, count));
        BodySpec { rotation: rotation.into(), ..body }
    };
    scene(6.0, (0..count).map(falling_box))
}

/// Dominoes 1 m tall on a spiral, which fall from the middle outward.
pub(super) fn dominoes(count: usize, _: u64) -> SceneSpec {
    const HALF: [f32; 3] = [0.25, 0.5, 0.07];
    const SPACING: f32 = 0.55;
    const FIRST_RADIUS: f32 = 1.6;
    /// Metres between the turns of the spiral.
    const TURN_SPACING: f32 = 1.3;
    let mut angle = 0.0;
    let domino = |index: usize| {
        let radius = FIRST_RADIUS + TURN_SPACING * angle / TAU;
        let rotation = Quat::from_rotation_vector(Vec3::new(0.0, angle, 0.0));
        angle += SPACING / radius;
        let position = rotation.rotate(Vec3::new(radius, HALF[1], 0.0));
        let mut body = block(HALF, position.into(), gradient(index, count));
        (body.rotation, body.surface.friction) = (rotation.into(), 0.3);
        if index == 0 {
            // The first domino tips about its front edge, at 2 rad/s.
            let spin = Vec3::new(-2.0, 0.0, 0.0);
            body.angular_velocity = rotation.rotate(spin).into();
            body.velocity = rotation.rotate(spin.cross(Vec3::new(0.0, HALF[1], HALF[2]))).into();
        }
        body
    };
    scene(2.0 + count as f32 / 6.0, (0..count).map(domino))
}

/// Newton's cradle, with a rail in place of strings, and a bumper at each end. The first ball strikes.
pub(super) fn cradle(count: usize, _: u64) -> SceneSpec {
    const RADIUS: f32 = 0.25;
    const PITCH: f32 = 2.0 * RADIUS;
    /// Metres of free rail at each end of the row.
    const FREE_RAIL: f32 = 1.2;
    const RAIL_HEIGHT: f32 = 0.2;
    const ELASTIC: Surface = Surface::new(0.0, 1.0);
    let half_row = (count - 1) as f32 * PITCH / 2.0;
    let ball = |index: usize| {
        let (lead, speed) = if index == 0 { (0.9 * FREE_RAIL, 2.5) } else { (0.0, 0.0) };
        let position = [index as f32 * PITCH - half_row - lead, RAIL_HEIGHT + RADIUS, 0.0];
        BodySpec {
            velocity: [speed, 0.0, 0.0],
            color: Some(gradient(index, count)),
            ..BodySpec::new(Shape::sphere(RADIUS), position)
        }
    };
    let end = half_row + RADIUS + FREE_RAIL;
    let bumper = |side: f32| static_block([0.15, 0.4, 0.4], [side * (end + 0.15), 0.4, 0.0]);
    let frame = [
        static_block([end, RAIL_HEIGHT / 2.0, 0.2], [0.0, RAIL_HEIGHT / 2.0, 0.0]),
        bumper(-1.0),
        bumper(1.0),
    ];
    scene(8.0, (0..count).map(ball).chain(frame).map(|body| BodySpec { surface: ELASTIC, ..body }))
}

//! The scenes that are timed.

use std::f32::consts::TAU;

use bench_harness::{Body, Kind};
use fastrand::Rng;

use super::cube;

type Recipe = fn() -> Vec<Body>;

pub const ALL: [(&str, Recipe); 3] = [("pyramid", pyramid), ("pyramids", pyramids), ("pile", pile)];

/// One large island at rest.
fn pyramid() -> Vec<Body> {
    triangle(100, 0.0, 0.0).collect()
}

/// Many small islands at rest.
fn pyramids() -> Vec<Body> {
    let sites = (0..10u8).flat_map(|i| (0..10u8).map(move |k| (f32::from(i), f32::from(k))));
    sites.flat_map(|(i, k)| triangle(10, 12.0 * i - 54.0, 4.0 * k - 18.0)).collect()
}

/// Cubes that fall into a bin, so that contacts keep changing.
fn pile() -> Vec<Body> {
    /// In m: just over a cube's diagonal, so that none overlap however they are turned.
    const PITCH: f32 = 1.8;

    let mut rng = Rng::with_seed(1);
    let mut bodies = Vec::new();
    for layer in 0..20u8 {
        for i in 0..20u8 {
            for k in 0..20u8 {
                let [x, z] = [i, k].map(|index| PITCH * (f32::from(index) - 9.5));
                let position = [x, 1.0 + PITCH * f32::from(layer), z];
                bodies.push(Body { rotation: uniform_rotation(&mut rng), ..cube(position) });
            }
        }
    }
    let wall = |half, position| Body { kind: Kind::Static, ..Body::cuboid(half, position) };
    bodies.extend([-19.5, 19.5].map(|x| wall([1.0, 25.0, 20.5], [x, 25.0, 0.0])));
    bodies.extend([-19.5, 19.5].map(|z| wall([20.5, 25.0, 1.0], [0.0, 25.0, z])));
    bodies
}

/// A wall one cube thick, each row one cube shorter than the row below.
fn triangle(base: u8, x: f32, z: f32) -> impl Iterator<Item = Body> {
    (0..base).flat_map(move |row| {
        let left = x - f32::from(base - row - 1) / 2.0;
        (0..base - row).map(move |i| cube([left + f32::from(i), 0.5 + f32::from(row), z]))
    })
}

/// A point on each of two circles whose squared radii sum to 1 is uniform over rotations.
fn uniform_rotation(rng: &mut Rng) -> [f32; 4] {
    let share = rng.f32();
    let [(x, y), (z, w)] = [share, 1.0 - share].map(|square| {
        let (sin, cos) = (TAU * rng.f32()).sin_cos();
        (square.sqrt() * sin, square.sqrt() * cos)
    });
    [x, y, z, w]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::{overlap, starts_stacked};
    use crate::scenes::on_the_ground;

    #[test]
    fn the_scenes_start_without_overlap_and_only_the_pile_falls() {
        for ((name, recipe), count) in ALL.into_iter().zip([5050, 5500, 8004]) {
            let scene = on_the_ground(recipe());
            let poses: Vec<_> = scene.bodies.iter().map(Body::pose).collect();
            assert_eq!(poses.len(), count, "{name}");
            assert!(overlap(&scene, &poses).deepest < 1e-6, "{name}");
            assert_eq!(starts_stacked(&scene), name != "pile", "{name}");
        }
    }
}

//! Laws that hold in every seeded, random crowd of bodies.

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, Shape};

use crate::scenes::{Scene, earth, space};

/// 27 bodies of all shapes that do not touch, and fly toward their middle.
fn crowd(seed: u64) -> Vec<Body> {
    let mut chance = fastrand::Rng::with_seed(seed);
    let mut between = move |least: f32, most: f32| least + (most - least) * chance.f32();
    let body = |index: usize| {
        let out = Vec3::from([index % 3, index / 3 % 3, index / 9].map(|at| at as f32 - 1.0));
        let [x, y, z] = [0; 3].map(|_| between(0.2, 0.5));
        let shape = match between(0.0, 4.0) as u32 {
            0 => Shape::sphere(x),
            1 => Shape::capsule(y, 0.8 * x),
            2 => Shape::cylinder(y, x),
            _ => Shape::cuboid([x, y, z]),
        };
        Body::new(shape)
            .at(out * 2.0 + Vec3::new(0.0, 3.0, 0.0))
            .rotated([0; 4].map(|_| between(-1.0, 1.0)))
            .velocity(out * -between(1.0, 4.0))
            .angular_velocity([0; 3].map(|_| between(-3.0, 3.0)))
            .mass(between(1.0, 20.0))
            .friction(between(0.0, 1.0))
            .restitution(between(0.0, 0.8))
    };
    (0..27).map(body).collect()
}

#[test]
fn momentum_is_kept() {
    let momentum = |scene: &Scene| {
        let each = scene.world.bodies().map(|body| Vec3::from(body.velocity()) * body.mass());
        each.fold(Vec3::ZERO, |sum, momentum| sum + momentum)
    };
    for seed in 0..20 {
        let mut scene = Scene::new(space(), crowd(seed));
        let (before, energy) = (momentum(&scene), scene.energy());
        scene.run(2.0);
        assert!((momentum(&scene) - before).length() < 0.01, "seed {seed}");
        assert!(scene.energy() < 0.9 * energy, "seed {seed}: they never met");
    }
}

#[test]
fn energy_never_grows_and_threads_change_nothing() {
    for seed in 0..20 {
        let [mut one, mut three] = [1, 3].map(|n| Scene::new(earth().threads(n), crowd(seed)));
        let (start, mut least) = (one.energy(), f64::INFINITY);
        for _ in 0..30 {
            least = least.min(one.energy());
            let rise = one.run(0.1).energy() - least;
            assert!(rise < 0.002 * start, "seed {seed}: {rise} J of {start} J");
        }
        assert_eq!(one.world.state_hash(), three.run(3.0).world.state_hash(), "seed {seed}");
    }
}

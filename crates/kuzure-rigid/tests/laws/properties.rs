//! Laws that hold in every seeded, random crowd of bodies.

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, Shape};

use crate::pool::CountingPool;
use crate::scenes::{DT, Scene, earth, space};

/// 27 bodies of all shapes that do not touch, and fly toward their middle.
fn crowd(seed: u64) -> Vec<Body> {
    crowd_at(seed, 0.0)
}

/// A crowd whose middle is `offset` metres along x.
fn crowd_at(seed: u64, offset: f32) -> Vec<Body> {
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
            .at(out * 2.0 + Vec3::new(offset, 3.0, 0.0))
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
fn energy_never_grows() {
    for seed in 0..20 {
        let mut scene = Scene::new(earth(), crowd(seed));
        let (start, mut least) = (scene.energy(), f64::INFINITY);
        for _ in 0..30 {
            least = least.min(scene.energy());
            let rise = scene.run(0.1).energy() - least;
            assert!(rise < 0.002 * start, "seed {seed}: {rise} J of {start} J");
        }
    }
}

#[test]
fn threads_change_nothing() {
    // Ten crowds side by side are enough bodies to use threads.
    let hash = |settings, first_seed: u8| {
        let crowds = (first_seed..first_seed + 10)
            .flat_map(|seed| crowd_at(seed.into(), 8.0 * f32::from(seed)));
        Scene::new(settings, crowds).run(3.0).world.state_hash()
    };
    for first_seed in [0, 10] {
        let pool = CountingPool::new();
        let expected = hash(earth().threads(1), first_seed);
        assert_eq!(hash(earth().threads(3), first_seed), expected, "seeds from {first_seed}");
        assert_eq!(hash(earth().pool(pool.clone()), first_seed), expected);
        assert_eq!(pool.calls(), (3.0 / DT).round() as usize, "every step uses threads");
    }
}

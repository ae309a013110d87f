//! A step whose length varies, as a game's frame time does.

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, Joint, Settings, Solver, World};

use crate::scenes::*;

/// The length of each step, by its number.
type Schedule = fn(u64) -> f32;

fn hundredfold(step: u64) -> f32 {
    0.01_f32.powf(fastrand::Rng::with_seed(step).f32())
}

const SCHEDULES: [(&str, Schedule); 5] = [
    ("one short step", |step| if step == 5 { 0.001 } else { DT }),
    ("alternating", |step| if step % 2 == 0 { DT } else { DT / 100.0 }),
    ("runs of short steps", |step| if step / 100 % 2 == 0 { DT / 100.0 } else { DT }),
    ("random, to 1/60 s", |step| DT * hundredfold(step)),
    ("random, to 0.1 s", |step| 0.1 * hundredfold(step)),
];

/// Lets a scene settle, and asserts that no schedule then moves a body by `bound` metres.
fn assert_stays(bound: f32, build: impl Fn(Settings) -> Scene) {
    let mut cases = Vec::new();
    for solver in [Solver::Soft, Solver::default()] {
        for (name, schedule) in SCHEDULES {
            let mut scene = build(earth().solver(solver));
            scene.run(10.0);
            let starts: Vec<Vec3> = (0..scene.ids.len()).map(|it| scene.position(it)).collect();
            let mut largest = 0.0_f32;
            for step in 0..400 {
                scene.world.step(schedule(step)).unwrap();
                for (index, &start) in starts.iter().enumerate() {
                    largest = largest.max((scene.position(index) - start).length());
                }
            }
            cases.push((format!("{solver:?}, {name}"), largest));
        }
    }
    assert_all_at_most(bound, cases);
}

#[test]
fn a_tower_stays_still() {
    assert_stays(0.002, |settings| Scene::new(settings, tower(10, 0.0, 0.0)));
}

#[test]
fn a_pyramid_stays_still() {
    assert_stays(0.001, |settings| Scene::new(settings, pyramid(8)));
}

#[test]
fn towers_of_small_and_of_large_cubes_stay_still() {
    for (size, count) in [(0.05, 3_u8), (100.0, 10)] {
        let cube = |level: u8| {
            Body::cuboid([0.5 * size; 3]).at([0.0, (0.5 + f32::from(level)) * size, 0.0])
        };
        assert_stays(0.002 * size, |settings| Scene::new(settings, (0..count).map(cube)));
    }
}

#[test]
fn a_loaded_chain_stays_still() {
    assert_stays(0.001, |settings| chain(settings, 10, 0.3, 10.0));
}

#[test]
fn ropes_and_limits_stay_still() {
    assert_stays(0.001, |settings| {
        let beads = (0..8_u8).map(|index| ball(0.0, 20.0 - 2.0 * f32::from(index), 0.0));
        let mut scene = Scene::new(settings, beads.chain([cube(5.0, 5.0, 0.0)]));
        for index in 0..8_usize {
            let (above, at) = (index.checked_sub(1).map(|it| scene.ids[it]), scene.position(index));
            let rope = Joint::rope(above, scene.ids[index], at + Vec3::new(0.0, 2.0, 0.0), at, 2.0);
            scene.world.add_joint(rope).unwrap();
        }
        let shelf = Joint::hinge(None, scene.ids[8], [4.0, 5.0, 0.0], [0.0, 0.0, 1.0]);
        scene.world.add_joint(shelf.limits(0.0, 1.0)).unwrap();
        scene
    });
}

#[test]
fn an_impact_in_a_short_step_throws_nothing_in_the_next() {
    let cases = [0.1, 0.01, 0.001].map(|fraction| {
        let mut scene = Scene::new(earth().solver(Solver::Soft), tower(5, 0.0, 0.0));
        scene.run(2.0).edit(4).set_velocity([0.0, -0.9, 0.0]).unwrap();
        scene.world.step(fraction * DT).unwrap();
        let speeds = (0..30).map(|_| scene.run(DT).top_speed());
        (format!("{fraction} of a step"), speeds.fold(0.0, f32::max))
    });
    assert_all_at_most(0.45, cases);
}

#[test]
fn a_long_step_after_short_ones_stops_at_the_floor() {
    let mut scene = Scene::new(earth(), [cube(0.0, 0.6, 0.0).velocity([0.0, -2.0, 0.0])]);
    for dt in [0.001, 0.001, 0.001, 0.1] {
        scene.world.step(dt).unwrap();
    }
    assert_near(scene.position(0).y, 0.5, 0.002);
}

#[test]
fn reported_impulses_add_up_to_the_change_of_momentum() {
    let falling = cube(0.0, 0.6, 0.0).mass(2.0).report_contacts(true);
    let mut scene = Scene::new(earth().solver(Solver::Soft), [falling]);
    for step in 0..200 {
        let (before, dt) = (scene.velocity(0).y, DT * hundredfold(step));
        scene.world.step(dt).unwrap();
        let reported: f32 = scene.world.impulses().map(|it| it.impulse()[1].abs()).sum();
        assert_near(reported, 2.0 * (scene.velocity(0).y - before + G * dt), 1e-4);
    }
}

#[test]
fn a_snapshot_goes_on_with_the_same_bits() {
    let mut scene = Scene::new(earth().sleep(true), heap(12, 2, 3));
    let mut copy = World::restore(&scene.run(1.5).world.snapshot(), earth()).unwrap();
    for step in 0..600 {
        let dt = DT * hundredfold(step);
        scene.world.step(dt).and(copy.step(dt)).unwrap();
    }
    assert_eq!(scene.world.state_hash(), copy.state_hash());
}

//! With default settings, a stack stands if statics says so, and falls if not.

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, BodyKind, Settings, Solver};

use crate::scenes::*;

/// Planks 2 m long, each jutting out by `share` of the most that statics allows.
fn overhang(count: u8, share: f32) -> Vec<Body> {
    let mut x = 0.0;
    let plank = |level: u8| {
        x += if level == 0 { 0.0 } else { share / f32::from(count - level) };
        Body::cuboid([1.0, 0.1, 0.5]).at([x, 0.1 + 0.2 * f32::from(level), 0.0])
    };
    (0..count).map(plank).collect()
}

/// Blocks of 75 × 15 × 25 mm, three to a level. The middle one of level 4 is a little thinner.
fn jenga() -> Vec<Body> {
    let block = |index: u8| {
        let (level, across) = (f32::from(index / 3), 0.025 * (f32::from(index % 3) - 1.0));
        let height = if index == 13 { 0.0074 } else { 0.0075 };
        let y = 0.015 * level + height;
        let (half, place) = match index / 3 % 2 {
            0 => ([0.0375, height, 0.0123], [0.0, y, across]),
            _ => ([0.0123, height, 0.0375], [across, y, 0.0]),
        };
        Body::cuboid(half).at(place).density(650.0).friction(0.4)
    };
    (0..54).map(block).collect()
}

/// Whether the top body is under 70% of its height within this time.
fn falls(settings: Settings, bodies: Vec<Body>, seconds: u8) -> bool {
    let mut scene = Scene::new(settings, bodies);
    let top = scene.ids.len() - 1;
    let height = scene.position(top).y;
    (0..seconds).any(|_| scene.run(1.0).position(top).y < 0.7 * height)
}

#[test]
fn tall_towers_stand_still() {
    for (count, limit) in [(20, 2e-4), (100, 5e-4)] {
        assert!(Scene::new(earth(), tower(count, 0.01, 0.0)).run(60.0).largest_move() < limit);
    }
}

#[test]
fn a_tower_falls_once_the_weight_on_its_first_cube_leans_past_that_cube() {
    // The cubes above the first have their centre count / 2 leans from it, and it is 1 wide.
    for count in [4, 8, 30, 100] {
        let limit = 1.0 / f32::from(count);
        assert!(
            Scene::new(earth(), tower(count, 0.0, 0.95 * limit)).run(15.0).largest_move() < 0.005
        );
        assert!(falls(earth().sleep(true), tower(count, 0.0, 1.05 * limit), 40), "{count}");
    }
}

#[test]
fn the_harmonic_overhang_stands_at_99_percent_and_falls_at_101() {
    for planar in [false, true] {
        let settings = earth().planar(planar);
        assert!(Scene::new(settings.clone(), overhang(10, 0.99)).run(30.0).largest_move() < 0.001);
        assert!(falls(settings.sleep(true), overhang(10, 1.01), 15));
    }
}

#[test]
fn a_light_cube_carries_one_ten_thousand_times_as_heavy() {
    for (height, limit) in [(1.5, 1e-4), (4.0, 0.005)] {
        let mut scene =
            Scene::new(earth(), [cube(0.0, 0.5, 0.0), cube(0.0, height, 0.0).density(1e7)]);
        assert_near_vector(scene.run(10.0).position(1), [0.0, 1.5, 0.0], limit);
        assert!(scene.moved(0) < limit);
    }
}

#[test]
fn a_smooth_tower_and_a_column_of_balls_stand_too() {
    let smooth = tower(30, 0.0, 0.0).into_iter().map(|cube| cube.friction(0.0));
    assert!(Scene::new(earth(), smooth).run(10.0).largest_move() < 0.001);
    let balls = (0..20_u8).map(|level| ball(0.0, 0.5 + f32::from(level), 0.0));
    assert!(Scene::new(earth(), balls).run(2.0).largest_move() < 0.001);
}

#[test]
fn a_ladder_slips_once_it_needs_more_friction_than_the_floor_has() {
    // Against a smooth wall, a thin ladder at θ from upright needs μ = tan(θ) / 2.
    for (share, slips) in [(0.97_f32, false), (1.03, true)] {
        let (sin, cos) = (1.2 * share).atan().sin_cos();
        let centre = [sin * 2.0 + cos * 0.002, cos * 2.0 + sin * 0.002, 0.0];
        let ladder = Body::cuboid([0.002, 2.0, 0.3]).rotated(turn(0.0, 0.0, sin.asin())).at(centre);
        let wall =
            Body::cuboid([1.0, 5.0, 5.0]).at([-1.0, 5.0, 0.0]).kind(BodyKind::Static).friction(0.0);
        let moved = Scene::new(earth().solver(Solver::Exact), [ladder, wall]).run(4.0).moved(0);
        assert!(if slips { moved > 0.5 } else { moved < 0.001 }, "{share}: {moved}");
    }
}

#[test]
fn jenga_stands_for_a_minute_and_outlasts_a_loose_block() {
    let mut scene = Scene::new(earth(), jenga());
    assert!(scene.run(60.0).largest_move() < 2e-5);
    let finger =
        Body::cuboid([0.05, 0.004, 0.004]).at([-0.09, 0.0675, 0.0]).kind(BodyKind::Kinematic);
    scene.world.add(finger.velocity([0.02, 0.0, 0.0])).unwrap();
    scene.run(5.0);
    assert!(scene.position(13).y < 0.04, "the block is still in");
    assert!((0..54).filter(|&index| index != 13).all(|index| scene.moved(index) < 0.001));
}

#[test]
fn a_tower_that_is_hit_falls_gains_no_energy_and_comes_to_rest() {
    for (solver, count) in [(Solver::default(), 40), (Solver::Exact, 15)] {
        let hammer =
            Body::cuboid([0.7; 3]).at([-4.0, 3.0, 0.1]).velocity([15.0, 0.0, 0.0]).density(3000.0);
        let mut scene = Scene::new(
            earth().sleep(true).solver(solver),
            tower(count, 0.01, 0.0).into_iter().chain([hammer]),
        );
        let (start, mut least) = (scene.energy(), scene.energy());
        for _ in 0..1500 {
            let gain = (scene.run(DT).energy() - least) / start;
            assert!(gain < 0.002, "{solver:?} gained {gain}");
            least = least.min(scene.energy());
        }
        assert!(scene.all_asleep() && scene.position(usize::from(count) - 1).y < 3.0);
    }
}

#[test]
fn the_columns_of_a_falling_tower_do_not_rebound() {
    for take in 0..12 {
        let at = [-4.0, 3.0 + 0.2 * f32::from(take), 0.1];
        let hammer = Body::cuboid([0.7; 3]).at(at).velocity([15.0, 0.0, 0.0]).density(3000.0);
        let bodies = tower(14 + 4 * take, 0.005, 0.0).into_iter().chain([hammer]);
        let mut scene = Scene::new(earth(), bodies);
        let (start, mut least) = (scene.energy(), scene.energy());
        for _ in 0..300 {
            let gain = (scene.run(DT).energy() - least) / start;
            assert!(gain < 0.02, "take {take} gained {gain}");
            least = least.min(scene.energy());
        }
    }
}

#[test]
fn a_solve_that_runs_out_of_iterations_adds_no_energy() {
    // Walls wedge light bodies under heavy ones, which takes more iterations than a step has.
    let mut rng = fastrand::Rng::with_seed(0);
    let weigh = |body: Body| body.mass(10_f32.powf(4.5 * rng.f32())).angular_damping(1.0);
    let walls = [-1.35, 2.85].into_iter().flat_map(|side| {
        [
            Body::cuboid([0.5, 20.0, 3.0]).at([side, 20.0, 0.75]),
            Body::cuboid([3.0, 20.0, 0.5]).at([0.75, 20.0, side]),
        ]
    });
    let bodies =
        heap(40, 2, 0).into_iter().map(weigh).chain(walls.map(|wall| wall.kind(BodyKind::Static)));
    let mut scene = Scene::new(earth().sleep(true), bodies);
    let start = scene.energy();
    for _ in 0..1800 {
        let before = scene.energy();
        assert!(scene.run(DT).energy() < before + 1e-3 * start);
    }
    assert!(scene.all_asleep() && scene.world.contacts().all(|contact| contact.depth() < 0.01));
}

#[test]
fn heaps_of_wildly_mixed_masses_fall_asleep_on_the_floor() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        // Balls would roll for ever without damping.
        let weigh = |body: Body| body.mass(10_f32.powf(4.5 * rng.f32())).angular_damping(1.0);
        let mut scene = Scene::new(earth().sleep(true), heap(40, 2, seed).into_iter().map(weigh));
        assert!((0..40).any(|_| scene.run(1.0).all_asleep()), "seed {seed}");
        assert!(scene.world.bodies().all(|body| Vec3::from(body.center_of_mass()).y > 0.1));
        assert!(scene.world.contacts().all(|contact| contact.depth() < 0.03), "seed {seed}");
    }
}

//! Bodies that touch nothing.

use kuzure_core::math::{Quat, Vec3};
use kuzure_rigid::{Body, Part, Shape};

use crate::scenes::*;

#[test]
fn a_thrown_body_follows_its_parabola() {
    with_each_solver(earth(), |settings| {
        let mut scene = Scene::new(settings, [ball(0.0, 20.0, 0.0).velocity([3.0, 4.0, -1.0])]);
        assert_near_vector(
            scene.run(2.0).position(0),
            [6.0, 20.0 + 8.0 - 0.5 * G * 4.0, -2.0],
            1e-3,
        );
    });
}

#[test]
fn a_steady_spin_turns_a_body_by_its_rate_times_the_time() {
    for rate in [0.1, 5.0, 100.0] {
        let mut scene =
            Scene::new(space(), [cube(0.0, 0.0, 0.0).angular_velocity([0.0, rate, 0.0])]);
        let rotation = Quat::from(scene.run(1.0).body(0).rotation());
        assert_near(rotation.dot(turn(0.0, rate, 0.0)).abs(), 1.0, 1e-5);
    }
}

#[test]
fn a_book_spun_about_its_middle_axis_flips_and_keeps_its_momentum_and_energy() {
    let book = Body::cuboid([0.1, 0.4, 0.7]).angular_velocity([0.01, 8.0, 0.01]);
    let mut scene = Scene::new(space(), [book]);
    let (momentum, energy) = (Vec3::from(scene.body(0).angular_momentum()), scene.body(0).energy());
    let mut lowest = 1.0_f32;
    for _ in 0..600 {
        let body = scene.run(DT).body(0);
        lowest = lowest.min(Quat::from(body.rotation()).rotate(Vec3::new(0.0, 1.0, 0.0)).y);
        assert_near_vector(body.angular_momentum(), momentum, 2e-3 * momentum.length());
        assert_near(body.energy(), energy, 2e-3 * energy);
    }
    assert!(lowest < -0.99, "it never flipped: {lowest}");
}

#[test]
fn a_free_top_precesses_at_its_momentum_over_its_transverse_inertia() {
    let mut scene = Scene::new(
        space(),
        [Body::cuboid([1.0, 0.2, 1.0]).mass(3.0).angular_velocity([2.0, 10.0, 0.0])],
    );
    let (momentum, transverse) = (Vec3::from(scene.body(0).angular_momentum()), 1.0 + 0.04);
    let axis = Quat::from(scene.run(1.0).body(0).rotation()).rotate(Vec3::new(0.0, 1.0, 0.0));
    let expected =
        Quat::from_rotation_vector(momentum * (1.0 / transverse)).rotate(Vec3::new(0.0, 1.0, 0.0));
    assert_near_vector(axis, expected, 5e-3);
}

#[test]
fn a_needle_at_a_wild_spin_gains_no_energy() {
    let mut scene = Scene::new(
        space(),
        [Body::cuboid([0.01, 1.0, 0.02]).angular_velocity([300.0, 2000.0, 150.0])],
    );
    let energy = scene.energy();
    assert!(scene.run(5.0).energy() <= energy * 1.0001);
}

#[test]
fn forces_and_impulses_follow_newton_and_euler() {
    let mut scene =
        Scene::new(space(), [cube(0.0, 0.0, 0.0).mass(6.0), cube(9.0, 0.0, 0.0).mass(6.0)]);
    // The cube's inertia is m a² / 6 = 1.
    scene.edit(0).apply_impulse_at([0.0, 0.0, 3.0], [0.5, 0.0, 0.0]).unwrap();
    for _ in 0..60 {
        scene.edit(1).apply_force([12.0, 0.0, 0.0]).unwrap();
        scene.edit(1).apply_torque([0.0, 0.0, 2.0]).unwrap();
        scene.run(DT);
    }
    scene.run(1.0);
    assert_near_vector(scene.velocity(0), [0.0, 0.0, 0.5], 1e-5);
    assert_near_vector(scene.body(0).angular_velocity(), [0.0, -1.5, 0.0], 1e-4);
    assert_near_vector(scene.position(1), [9.0 + 1.0 + 2.0, 0.0, 0.0], 1e-3);
    assert_near_vector(scene.body(1).angular_velocity(), [0.0, 0.0, 2.0], 1e-4);
}

#[test]
fn damping_decays_speed_exponentially() {
    let moving = cube(0.0, 0.0, 0.0).velocity([1.0, 0.0, 0.0]).angular_velocity([0.0, 1.0, 0.0]);
    let mut scene = Scene::new(space(), [moving.linear_damping(1.0).angular_damping(0.5)]);
    assert_near(scene.run(1.0).velocity(0).x, (-1.0_f32).exp(), 5e-3);
    assert_near(scene.body(0).angular_velocity()[1], (-0.5_f32).exp(), 5e-3);
}

#[test]
fn a_compound_moves_as_the_solid_that_its_parts_make_up() {
    let quarter_turn = turn(0.0, 0.0, std::f32::consts::FRAC_PI_2);
    let halves = Shape::compound([
        Part::new(Shape::cuboid([0.25, 0.2, 0.3])).at([2.25, 0.0, 0.0]),
        Part::new(Shape::cuboid([0.2, 0.75, 0.3])).at([3.25, 0.0, 0.0]).rotated(quarter_turn),
    ]);
    let [mut parts, mut whole] =
        [Body::new(halves), Body::cuboid([1.0, 0.2, 0.3]).at([3.0, 0.0, 0.0])]
            .map(|body| Scene::new(space(), [body.angular_velocity([1.0, 2.0, 3.0])]));
    let (parts, whole) = (parts.run(1.0).body(0), whole.run(1.0).body(0));
    assert_near(parts.mass(), whole.mass(), 1e-3);
    assert_near_vector(parts.center_of_mass(), whole.position(), 1e-5);
    assert_near_vector(parts.angular_velocity(), whole.angular_velocity(), 1e-3);
}

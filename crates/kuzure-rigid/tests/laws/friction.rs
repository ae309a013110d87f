//! Coulomb's law, rolling, and gliding over seams.

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, BodyKind, Settings, Surface};

use crate::scenes::*;

/// A body on a ramp, with friction 0.6.
fn on_slope(settings: Settings, body: fn(f32, f32, f32) -> Body, angle: f32) -> Scene {
    let (tilt, up) = (turn(0.0, 0.0, angle), Vec3::new(-angle.sin(), angle.cos(), 0.0));
    let ramp = Body::cuboid([50.0, 1.0, 50.0]).at(-up).rotated(tilt).kind(BodyKind::Static);
    Scene::new(settings.ground(None), [body(0.5 * up.x, 0.5 * up.y, 0.0).rotated(tilt), ramp])
}

#[test]
fn a_cube_holds_just_under_the_friction_angle() {
    with_each_solver(earth(), |settings| {
        assert!(
            on_slope(settings, cube, 0.6_f32.atan() - 0.5_f32.to_radians()).run(10.0).moved(0)
                < 0.002
        );
    });
}

#[test]
fn a_cube_slides_just_over_the_friction_angle_as_far_as_coulomb_says() {
    // With sleep on, since so slow a start must not be taken for rest.
    with_each_solver(earth().sleep(true), |settings| {
        for (degrees, tolerance) in [(0.1, 0.1), (0.5, 0.02), (5.0, 0.01)] {
            let angle = 0.6_f32.atan() + f32::to_radians(degrees);
            let expected = 0.5 * G * (angle.sin() - 0.6 * angle.cos()) * 25.0;
            assert_near(
                on_slope(settings.clone(), cube, angle).run(5.0).moved(0) / expected,
                1.0,
                tolerance,
            );
        }
    });
}

#[test]
fn a_ball_rolls_down_a_slope_at_five_sevenths_of_the_acceleration() {
    with_each_solver(earth(), |settings| {
        let expected = 0.5 * 5.0 / 7.0 * G * 0.3_f32.sin() * 9.0;
        assert_near(on_slope(settings, ball, 0.3).run(3.0).moved(0) / expected, 1.0, 0.01);
    });
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    with_each_solver(earth(), |settings| {
        let mut scene = Scene::new(settings, [ball(0.0, 0.5, 0.0).velocity([7.0, 0.0, 0.0])]);
        assert_near(scene.run(3.0).velocity(0).x, 5.0, 0.02);
        assert_near(scene.body(0).angular_velocity()[2], -10.0, 0.04);
    });
}

#[test]
fn a_slab_stops_in_a_straight_line_after_v_squared_over_two_mu_g() {
    with_each_solver(earth().ground(Some(Surface::new(0.8, 0.0))), |settings| {
        let slab = Body::cuboid([1.0, 0.1, 0.4])
            .at([0.0, 0.1, 0.0])
            .velocity([3.0, 0.0, 4.0])
            .friction(0.2);
        // The pair's coefficient is the geometric mean, 0.4.
        let expected =
            Vec3::new(0.6, 0.0, 0.8) * (25.0 / (2.0 * 0.4 * G)) + Vec3::new(0.0, 0.1, 0.0);
        assert_near_vector(Scene::new(settings, [slab]).run(3.0).position(0), expected, 0.05);
    });
}

#[test]
fn friction_stops_a_spinning_cube() {
    with_each_solver(earth(), |settings| {
        let mut scene =
            Scene::new(settings, [cube(0.0, 0.5, 0.0).angular_velocity([0.0, 5.0, 0.0])]);
        assert_near_vector(scene.run(1.0).body(0).angular_velocity(), Vec3::ZERO, 1e-3);
        assert!(scene.moved(0) < 0.01);
    });
}

#[test]
fn nothing_catches_on_the_seams_of_a_tiled_floor() {
    with_each_solver(earth().ground(None), |settings| {
        for body in [cube, ball] {
            for (speed, side) in [(10.0, 0.2), (10.0, 0.0), (0.3, 0.5)] {
                let tile = |(x, z): (i8, i8)| cube(x.into(), -0.5, z.into()).kind(BodyKind::Static);
                let tiles = (-2..45).flat_map(|x| [(x, -1), (x, 0), (x, 1)]).map(tile);
                let glider = body(0.0, 0.5, side).friction(0.0).velocity([speed, 0.0, 0.0]);
                let mut scene = Scene::new(settings.clone(), [glider].into_iter().chain(tiles));
                assert_near_vector(scene.run(4.0).position(0), [4.0 * speed, 0.5, side], 0.01);
            }
        }
    });
}

#[test]
fn a_kinematic_platform_carries_a_cube_and_is_not_moved_by_it() {
    with_each_solver(earth().sleep(true), |settings| {
        let platform = Body::cuboid([3.0, 0.5, 3.0]).at([0.0, 1.0, 0.0]).kind(BodyKind::Kinematic);
        let mut scene =
            Scene::new(settings, [platform.velocity([1.0, 0.1, 0.0]), cube(0.0, 2.0, 0.0)]);
        assert_near_vector(scene.run(4.0).position(0), [4.0, 1.4, 0.0], 1e-3);
        assert_near_vector(scene.velocity(1), [1.0, 0.1, 0.0], 1e-3);
        assert_near(scene.position(1).y, 2.4, 2e-3);
    });
}

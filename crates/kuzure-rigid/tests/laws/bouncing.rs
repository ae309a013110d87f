//! Impacts.

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, BodyKind};

use crate::scenes::*;

/// How high a body's bottom will rise above `floor`.
fn apex(scene: &Scene, index: usize, floor: f32) -> f32 {
    scene.position(index).y - 0.5 - floor + scene.velocity(index).y.powi(2) / (2.0 * G)
}

#[test]
fn a_dropped_body_rises_to_e_squared_of_its_drop() {
    with_each_solver(earth(), |settings| {
        for (e, drop) in [(0.3, 4.0), (0.5, 5.0), (0.9, 4.3)] {
            for body in [ball, cube] {
                let mut scene =
                    Scene::new(settings.clone(), [body(0.0, 0.5 + drop, 0.0).restitution(e)]);
                assert_near(apex(scene.run(1.2), 0, 0.0) / (e * e * drop), 1.0, 2e-3);
                assert_near_vector(scene.body(0).angular_velocity(), Vec3::ZERO, 1e-3);
            }
        }
    });
}

#[test]
fn a_perfect_ball_keeps_its_height_and_its_beat_for_ten_bounces() {
    with_each_solver(earth(), |settings| {
        let mut scene = Scene::new(settings, [ball(0.0, 5.5, 0.0).restitution(1.0)]);
        assert_near(scene.run(20.0).position(0).y, 5.5, 0.02);
    });
}

#[test]
fn a_ball_bounces_off_a_crate_on_the_floor_as_off_the_floor() {
    with_each_solver(earth(), |settings| {
        let mut scene = Scene::new(
            settings,
            [cube(0.0, 0.5, 0.0).mass(500.0), ball(0.0, 5.5, 0.0).restitution(0.8)],
        );
        assert_near(apex(scene.run(1.2), 1, 1.0), 0.64 * 4.0, 0.03);
        assert!(scene.moved(0) < 2e-3);
    });
}

#[test]
fn as_many_balls_leave_a_row_as_struck_it() {
    with_each_solver(space(), |settings| {
        for (strikers, gap) in [(1, 0.0), (2, 0.0), (1, 0.002), (1, 0.005), (1, 0.013), (2, 0.011)]
        {
            let row = (0..5_u8).map(|place| {
                let (back, speed) = if place < strikers { (1.03, 3.0) } else { (0.0, 0.0) };
                ball(f32::from(place) * (1.0 + gap) - back, 0.0, 0.0)
                    .velocity([speed, 0.0, 0.0])
                    .restitution(1.0)
            });
            let mut scene = Scene::new(settings.clone(), row);
            scene.run(1.0);
            for place in 0..5 {
                assert_near(
                    scene.velocity(place.into()).x,
                    if place >= 5 - strikers { 3.0 } else { 0.0 },
                    0.01,
                );
            }
        }
    });
}

#[test]
fn equal_smooth_balls_part_at_right_angles_along_their_line_of_centres() {
    let smooth = |body: Body| body.restitution(1.0).friction(0.0);
    let balls =
        [smooth(ball(-3.0, 0.0, 0.0)).velocity([20.0, 0.0, 0.0]), smooth(ball(0.0, 0.0, 0.6))];
    let mut scene = Scene::new(space(), balls);
    assert_near_vector(scene.run(1.0).velocity(1), Vec3::new(0.8, 0.0, 0.6) * 16.0, 0.05);
    assert_near_vector(scene.velocity(0) + scene.velocity(1), [20.0, 0.0, 0.0], 1e-3);
}

#[test]
fn a_collision_keeps_momentum_and_angular_momentum_and_adds_no_energy() {
    with_each_solver(space(), |settings| {
        for e in [0.0, 0.5, 1.0] {
            let bar =
                Body::cuboid([1.0, 0.2, 0.3]).rotated(turn(0.3, 0.5, 0.7)).at([-3.0, 0.3, 0.1]);
            let bodies = [
                bar.velocity([4.0, 0.0, 0.0]).restitution(e),
                cube(0.0, 0.0, 0.0).angular_velocity([0.0, 1.0, 0.0]),
            ];
            let totals = |scene: &Scene| {
                (0..2).fold([Vec3::ZERO; 2], |[linear, angular], index| {
                    let (body, momentum) =
                        (scene.body(index), scene.velocity(index) * scene.body(index).mass());
                    [
                        linear + momentum,
                        angular
                            + scene.position(index).cross(momentum)
                            + body.angular_momentum().into(),
                    ]
                })
            };
            let mut scene = Scene::new(settings.clone(), bodies);
            let ([linear, angular], energy) = (totals(&scene), scene.energy());
            assert!(scene.run(2.0).velocity(1).x > 0.3, "they missed");
            assert_near_vector(totals(&scene)[0], linear, 1e-4 * linear.length());
            assert_near_vector(totals(&scene)[1], angular, 0.03 * linear.length());
            assert!(scene.energy() <= energy * 1.001);
        }
    });
}

#[test]
fn a_bouncy_heap_gains_no_energy() {
    with_each_solver(earth(), |settings| {
        let mut scene =
            Scene::new(settings, heap(40, 2, 3).into_iter().map(|body| body.restitution(0.9)));
        let mut least = scene.energy();
        let start = least;
        for _ in 0..300 {
            assert!(scene.run(DT).energy() < least + 0.005 * start);
            least = least.min(scene.energy());
        }
    });
}

#[test]
fn a_fast_pellet_does_not_pass_through_a_thin_wall() {
    with_each_solver(earth(), |settings| {
        let wall = Body::cuboid([0.01, 5.0, 5.0]).at([0.0, 5.0, 0.0]).kind(BodyKind::Static);
        for pellet in [Body::sphere(0.02), Body::cuboid([0.02; 3])] {
            let mut scene = Scene::new(
                settings.clone(),
                [pellet.at([-7.0, 5.0, 0.0]).velocity([300.0, 0.0, 0.0]), wall.clone()],
            );
            assert!(scene.run(0.5).position(0).x < 0.0);
        }
    });
}

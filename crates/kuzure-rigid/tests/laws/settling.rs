//! What must fall asleep, and what must not.

use std::f32::consts::FRAC_PI_2;

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, BodyKind, Joint, Shape};

use crate::scenes::*;

#[test]
fn a_ball_that_rolls_up_a_gentle_slope_rolls_back() {
    for (radius, degrees) in [(0.5, 0.5_f32), (0.5, 0.2), (0.02, 0.1), (20.0, 0.5)] {
        // Each speed puts the top of the run at another moment of a sleep window.
        for speed in (0..12_u8).map(|index| 0.1 + 0.0013 * f32::from(index)) {
            let (tilt, slope) = (turn(0.0, 0.0, degrees.to_radians()), degrees.to_radians().sin());
            let ramp = Body::cuboid([30.0, 0.5, 2.0]).kind(BodyKind::Static).rotated(tilt);
            let ball = Body::sphere(radius)
                .at(tilt.rotate(Vec3::new(0.0, 0.5 + radius, 0.0)))
                .velocity(tilt.rotate(Vec3::new(speed, 0.0, 0.0)))
                .angular_velocity([0.0, 0.0, -speed / radius]);
            let mut scene = Scene::new(earth().ground(None).sleep(true), [ball, ramp]);
            let (start, deceleration) = (scene.position(0).x, G * slope / 1.4);
            let expected = speed * 12.0 - 0.5 * deceleration * 144.0;
            assert!(!scene.run(12.0).body(0).is_asleep(), "{radius} m, {degrees}°, {speed} m/s");
            assert_near(scene.position(0).x - start, expected, 0.05 * deceleration * 72.0);
        }
    }
}

#[test]
fn a_pendulum_that_barely_swings_falls_asleep() {
    let mut scene = chain(earth().sleep(true), 1, 4.0, 1.0);
    scene.edit(0).set_velocity([0.01, 0.0, 0.0]).unwrap();
    assert!(scene.run(6.0).all_asleep());
}

/// A figure of eleven parts and 1.7 m times `size`, thrown from a height.
fn ragdoll(size: f32, lift: f32, velocity: [f32; 3]) -> Scene {
    let at = |x: f32, y: f32| Vec3::new(x, y + lift, 0.0) * size;
    let limb = |half: f32, radius: f32| Body::new(Shape::capsule(half * size, radius * size));
    let mut bodies = vec![
        Body::cuboid(Vec3::new(0.15, 0.08, 0.1) * size).at(at(0.0, 0.0)),
        Body::cuboid(Vec3::new(0.17, 0.18, 0.1) * size).at(at(0.0, 0.28)),
        Body::sphere(0.1 * size).at(at(0.0, 0.6)),
    ];
    for side in [-1.0, 1.0] {
        let level = turn(0.0, 0.0, FRAC_PI_2);
        bodies.extend([
            limb(0.1, 0.045).at(at(0.33 * side, 0.4)).rotated(level),
            limb(0.1, 0.04).at(at(0.62 * side, 0.4)).rotated(level),
            limb(0.15, 0.065).at(at(0.09 * side, -0.3)),
            limb(0.16, 0.05).at(at(0.09 * side, -0.74)),
        ]);
    }
    let velocity = Vec3::from(velocity) * size.sqrt();
    let mut scene =
        Scene::new(earth().sleep(true), bodies.into_iter().map(|body| body.velocity(velocity)));
    let id = scene.ids.clone();
    let mut joints = vec![
        Joint::ball(id[0], id[1], at(0.0, 0.09)).cone(0.5).limits(-0.4, 0.4),
        Joint::ball(id[1], id[2], at(0.0, 0.48)).cone(0.6).limits(-0.8, 0.8),
    ];
    for (side, limbs) in [(-1.0, &id[3..7]), (1.0, &id[7..])] {
        let shoulder = Joint::ball(id[1], limbs[0], at(0.18 * side, 0.4)).axis([side, 0.0, 0.0]);
        let hip = Joint::ball(id[0], limbs[2], at(0.09 * side, -0.08)).axis([0.0, -1.0, 0.0]);
        let elbow = Joint::hinge(limbs[0], limbs[1], at(0.475 * side, 0.4), [0.0, -side, 0.0]);
        let knee = Joint::hinge(limbs[2], limbs[3], at(0.09 * side, -0.52), [1.0, 0.0, 0.0]);
        joints.extend([
            shoulder.cone(1.5).limits(-0.8, 0.8),
            elbow.limits(0.0, 2.4),
            hip.cone(1.1).limits(-0.4, 0.4),
            knee.limits(0.0, 2.4),
        ]);
    }
    for joint in joints {
        scene.world.add_joint(joint).unwrap();
    }
    scene
}

#[test]
fn thrown_ragdolls_fall_asleep() {
    let mut rng = fastrand::Rng::with_seed(1);
    let random = [1.0, 1.0, 1.0, 0.3, 5.0]
        .repeat(16)
        .into_iter()
        .map(|size| (size, 1.2 + rng.f32(), [8.0 * rng.f32() - 4.0, 0.0, 8.0 * rng.f32() - 4.0]));
    let seconds_awake = |(size, lift, velocity): (f32, f32, [f32; 3])| {
        let mut scene = ragdoll(size, lift, velocity);
        let seconds = (1..60_u8).find(|_| scene.run(1.0).all_asleep()).unwrap_or(60);
        (format!("size {size} from {lift}"), f32::from(seconds))
    };
    assert_all_at_most(20.0, [seconds_awake((1.0, 1.9714983, [-3.4915082, 0.0, 1.5093447]))]);
    // One that lands sitting has an arm that swings freely for a while.
    assert_all_at_most(40.0, random.map(seconds_awake));
}

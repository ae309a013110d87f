//! Joints that are pulled apart, turned past ±π, or left to swing.

use std::f32::consts::PI;

use kuzure_core::math::{Quat, Vec3};
use kuzure_rigid::{Body, Joint, Solver};

use crate::scenes::*;

const Z: [f32; 3] = [0.0, 0.0, 1.0];

fn widest_gap(scene: &Scene) -> f32 {
    let anchors = scene.world.joints().map(|joint| joint.anchors().map(Vec3::from));
    anchors.map(|[a, b]| (a - b).length()).max_by(f32::total_cmp).unwrap()
}

#[test]
fn a_teleported_link_is_pulled_back_at_a_bounded_speed() {
    let (mut speeds, mut gaps) = (Vec::new(), Vec::new());
    for solver in [Solver::Soft, Solver::default()] {
        for (size, load) in [(0.1, 1.0), (0.2, 1.0), (1.0, 1.0), (1.0, 20.0), (30.0, 1.0)] {
            for (link, direction) in [(2, [1.0, 0.0, 0.0]), (4, [0.0, -0.6, 0.8])] {
                let mut scene = chain(earth().solver(solver), 5, size, load);
                let target = scene.run(0.5).position(link) + Vec3::from(direction) * (50.0 * size);
                scene.edit(link).set_pose(target, turn(1.0, 0.0, 1.0)).unwrap();
                let fastest = (0..600).map(|_| scene.run(DT).top_speed()).fold(0.0, f32::max);
                // That of a fall from as far as it was moved.
                let free_fall = (2.0 * G * 50.0 * size).sqrt();
                let case = format!("{solver:?}, link {link} of {size} m, {load} kg");
                speeds.push((case.clone(), fastest / free_fall));
                // The chain still whips about.
                let gap = (0..60).map(|_| widest_gap(scene.run(DT))).fold(f32::MAX, f32::min);
                gaps.push((case, gap / size));
            }
        }
    }
    assert_all_at_most(1.0, speeds);
    assert_all_at_most(0.02, gaps);
}

#[test]
fn every_kind_of_joint_takes_back_a_teleported_body_without_throwing_it() {
    let (pivot, near) = ([0.0; 3], [0.5, 0.0, 0.0]);
    let cases = (0..6).map(|kind| {
        let mut scene = Scene::new(space(), [cube(1.0, 0.0, 0.0)]);
        let id = scene.ids[0];
        let joint = [
            Joint::fixed(None, id, pivot),
            Joint::hinge(None, id, pivot, Z).limits(-0.1, 0.1),
            Joint::ball(None, id, pivot).cone(0.2),
            Joint::slider(None, id, pivot, Z).limits(-0.1, 0.1),
            Joint::distance(None, id, pivot, near),
            Joint::rope(None, id, pivot, near, 0.5),
        ][kind];
        scene.world.add_joint(joint).unwrap();
        scene.edit(0).set_pose([30.0, 30.0, 30.0], turn(2.0, 1.0, 0.0)).unwrap();
        let fastest = (0..600).map(|_| scene.run(DT).top_speed()).fold(0.0, f32::max);
        assert!(scene.position(0).length() < 1.4, "{joint:?}: {:?}", scene.position(0));
        (format!("kind {kind}"), fastest)
    });
    assert_all_at_most(5.0, cases);
}

/// A rod of 1 m and 10 kg times `size` cubed, hinged at its end in empty space.
fn hinged_rod(size: f32, terms: impl Fn(Joint) -> Joint) -> Scene {
    let rod = Body::cuboid([0.5 * size, 0.05 * size, 0.05 * size]).at([0.5 * size, 0.0, 0.0]);
    let mut scene = Scene::new(space(), [rod]);
    scene.world.add_joint(terms(Joint::hinge(None, scene.ids[0], [0.0; 3], Z))).unwrap();
    scene
}

fn angle(scene: &Scene) -> f32 {
    scene.world.joints().next().unwrap().position()
}

#[test]
fn a_spring_that_overshoots_half_a_turn_settles_at_its_rest() {
    for size in [0.02_f32, 1.0, 50.0] {
        for rest in [2.356, -2.356, 3.1, -3.1] {
            let scale = size.powi(5);
            let mut scene = hinged_rod(size, |it| it.spring(rest, 100.0 * scale, 10.0 * scale));
            assert_near(angle(scene.run(10.0)), rest, 0.002);
            assert_near(scene.body(0).angular_velocity()[2], 0.0, 0.002);
        }
    }
}

#[test]
fn limits_at_half_a_turn_hold_against_a_motor_and_a_spring_goes_round_between_them() {
    for [low, high] in [[-PI, PI], [-3.13, 3.13], [0.0, PI], [-PI, 0.5]] {
        let mut scene = hinged_rod(1.0, |it| it.limits(low, high));
        let id = scene.world.joints().next().unwrap().id();
        let mut turned = 0.0;
        for (speed, stop) in [(20.0, high), (-20.0, low), (20.0, high)] {
            scene.world.redefine_joint(id, |it| it.motor(speed, 500.0)).unwrap();
            for _ in 0..120 {
                let (before, after) = (angle(&scene), angle(scene.run(DT)));
                turned += (after - before + PI).rem_euclid(2.0 * PI) - PI;
            }
            assert_near(turned, stop, 0.02);
        }
    }
    let mut scene = hinged_rod(1.0, |it| it.limits(-3.0, 3.0).spring(2.9, 100.0, 30.0));
    assert_near(angle(scene.run(5.0)), 2.9, 0.002);
    let rotation: Quat = turn(0.0, 0.0, -2.9);
    scene.edit(0).set_pose(rotation.rotate(Vec3::new(0.5, 0.0, 0.0)), rotation).unwrap();
    assert!((-2.9..0.0).contains(&angle(scene.run(0.1))));
    assert_near(angle(scene.run(5.0)), 2.9, 0.002);
}

#[test]
fn a_pendulum_released_level_keeps_its_height_for_twenty_seconds() {
    let mut cases = Vec::new();
    for length in [0.2, 1.0, 20.0] {
        for kind in ["hinge", "ball", "rod", "rope"] {
            let (pivot, bob) = ([0.0; 3], [length, 0.0, 0.0]);
            let mut scene = Scene::new(earth().ground(None), [Body::sphere(0.05 * length).at(bob)]);
            let id = scene.ids[0];
            let joint = match kind {
                "hinge" => Joint::hinge(None, id, pivot, Z),
                "ball" => Joint::ball(id, None, pivot),
                "rod" => Joint::distance(None, id, pivot, bob),
                _ => Joint::rope(None, id, pivot, bob, length),
            };
            scene.world.add_joint(joint).unwrap();
            scene.run(20.0);
            let heights = (0..400).map(|_| scene.run(DT).position(0).y);
            let lost = -heights.fold(f32::MIN, f32::max) / length;
            cases.push((format!("{kind} of {length} m"), lost.abs()));
        }
    }
    assert_all_at_most(0.05, cases);
}

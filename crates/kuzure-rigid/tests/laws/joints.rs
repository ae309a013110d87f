//! Joints.

use std::f32::consts::{FRAC_PI_2, PI};

use kuzure_core::math::Vec3;
use kuzure_rigid::{Backward, Body, BodyKind, Error, Event, Joint, Shape};

use crate::scenes::*;

const X: [f32; 3] = [1.0, 0.0, 0.0];
const Y: [f32; 3] = [0.0, 1.0, 0.0];
const Z: [f32; 3] = [0.0, 0.0, 1.0];

/// The mean time between the moments at which a measure rises through 0.
fn period(scene: &mut Scene, measure: impl Fn(&Scene) -> f32) -> f32 {
    let mut crossings = Vec::new();
    for step in 0..900_u16 {
        let (before, after) = (measure(scene), measure(scene.run(DT)));
        if before < 0.0 && after >= 0.0 {
            crossings.push(DT * (f32::from(step) + before / (before - after)));
        }
    }
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32
}

#[test]
fn a_pendulum_has_the_period_of_theory_and_keeps_its_swing() {
    let (length, angle, pivot) = (2.0, 0.2_f32, [0.0, 5.0, 0.0]);
    let bob = [length * angle.sin(), 5.0 - length * angle.cos(), 0.0];
    for planar in [false, true] {
        for kind in 0..4 {
            let mut scene = Scene::new(earth().planar(planar), [Body::sphere(0.5).at(bob)]);
            let id = scene.ids[0];
            // A rigid joint turns the bob as it swings.
            let (joint, turning) = [
                (Joint::hinge(None, id, pivot, Z), 0.1),
                (Joint::ball(id, None, pivot), 0.1),
                (Joint::distance(None, id, pivot, bob), 0.0),
                (Joint::rope(None, id, pivot, bob, length), 0.0),
            ][kind];
            scene.world.add_joint(joint).unwrap();
            let small = 2.0 * PI * ((length * length + turning) / (G * length)).sqrt();
            let found = period(&mut scene, |scene| scene.position(0).x);
            assert_near(found / (small * (1.0 + angle * angle / 16.0)), 1.0, 0.002);
            let widest = (0..200).map(|_| scene.run(DT).position(0).x).fold(0.0, f32::max);
            assert_near(widest / bob[0], 1.0, 0.03);
        }
    }
}

#[test]
fn a_chain_of_thirty_holds_a_hundred_times_a_link_hanging_or_swinging() {
    for (size, angle) in [(0.05, 0.0), (1.0, 0.0), (0.2, FRAC_PI_2)] {
        let (tilt, top) = (turn(0.0, 0.0, angle), Vec3::new(0.0, 40.0, 0.0));
        let at = |links: f32| top + tilt.rotate(Vec3::new(0.0, -links * size, 0.0));
        let link = |index: u8| {
            Body::new(Shape::capsule(0.35 * size, 0.15 * size))
                .at(at(f32::from(index) + 0.5))
                .rotated(tilt)
                .mass(1.0)
        };
        let mut scene = Scene::new(
            earth(),
            (0..30).map(link).chain([Body::sphere(size).at(at(31.0)).mass(100.0)]),
        );
        for index in 0..31 {
            let above = scene.ids.get(usize::wrapping_sub(index, 1)).copied();
            scene.world.add_joint(Joint::ball(above, scene.ids[index], at(index as f32))).unwrap();
        }
        let start = scene.energy();
        for _ in 0..300 {
            let gaps = scene.run(DT).world.joints().map(|joint| joint.anchors().map(Vec3::from));
            let stretch = gaps.map(|[a, b]| (a - b).length()).sum::<f32>() / (30.0 * size);
            assert!(stretch < 0.01, "links of {size} m stretch by {stretch}");
            assert!(
                scene.energy() < start + 1.0,
                "links of {size} m gain {}",
                scene.energy() - start
            );
        }
    }
}

#[test]
fn a_fixed_joint_bears_the_weight_and_its_moment_until_they_break_it() {
    let mut scene = Scene::new(earth().sleep(true), [cube(2.0, 5.0, 0.0).mass(3.0)]);
    let joint = scene
        .world
        .add_joint(Joint::fixed(None, scene.ids[0], [0.0, 5.0, 0.0]).user_data(7))
        .unwrap();
    assert!(scene.run(3.0).all_asleep() && scene.moved(0) < 0.002);
    assert_near_vector(scene.world.joint(joint).unwrap().force(), [0.0, 3.0 * G, 0.0], 0.05);
    assert_near_vector(scene.world.joint(joint).unwrap().torque(), [0.0, 0.0, 6.0 * G], 0.1);

    scene
        .world
        .redefine_joint(joint, |joint| joint.breaking_force(31.0).breaking_torque(61.0))
        .unwrap();
    assert!(scene.run(1.0).world.joint(joint).is_ok());
    scene.world.redefine_joint(joint, |joint| joint.breaking_torque(59.0)).unwrap();
    assert!(matches!(scene.run(DT).world.events(), [Event::JointBroke { user_data: 7, .. }]));
    assert_eq!(scene.world.remove_joint(joint), Err(Error::NoSuchJoint));
    assert_near(scene.run(2.0).position(0).y, 0.5, 0.01);
}

#[test]
fn a_motor_accelerates_at_its_strength_up_to_its_speed_and_stops_at_a_limit() {
    let mut scene =
        Scene::new(space(), [cube(0.0, 0.0, 0.0).mass(6.0), cube(5.0, 0.0, 0.0).mass(2.0)]);
    let hinge = Joint::hinge(None, scene.ids[0], [0.0; 3], [1.0, 1.0, 0.0]).motor(2.0, 2.0);
    let slider =
        Joint::slider(None, scene.ids[1], [5.0, 1.0, 0.0], Z).motor(-2.0, 4.0).limits(-4.0, 1.0);
    let [hinge, slider] = [hinge, slider].map(|joint| scene.world.add_joint(joint).unwrap());
    scene.run(0.5);
    assert_near(scene.world.joint(hinge).unwrap().position(), 0.25, 0.005);
    assert_near_vector(scene.velocity(1), [0.0, 0.0, -1.0], 0.005);
    assert_near(Vec3::from(scene.run(4.0).body(0).angular_velocity()).length(), 2.0, 0.001);
    assert_near(scene.world.joint(slider).unwrap().position(), -4.0, 0.002);
    assert_near_vector(scene.position(1), [5.0, 0.0, -4.0], 0.002);
}

#[test]
fn a_spring_has_the_period_and_the_sag_of_hookes_law() {
    let mut scene = Scene::new(earth(), [ball(0.0, 5.0, 0.0).mass(2.0)]);
    let spring = Joint::distance(None, scene.ids[0], [0.0, 7.0, 0.0], [0.0, 5.0, 0.0])
        .spring(2.0, 50.0, 0.0);
    let spring = scene.world.add_joint(spring).unwrap();
    assert_near(period(&mut scene, |scene| scene.velocity(0).y), 2.0 * PI / 5.0, 0.005);
    scene.world.redefine_joint(spring, |joint| joint.spring(2.0, 50.0, 20.0)).unwrap();
    assert_near(scene.run(4.0).position(0).y, 5.0 - 2.0 * G / 50.0, 0.001);
}

#[test]
fn a_rope_is_slack_until_it_is_taut() {
    let mut scene = Scene::new(earth(), [ball(0.0, 9.0, 0.0)]);
    scene
        .world
        .add_joint(Joint::rope(None, scene.ids[0], [0.0, 8.0, 0.0], [0.0, 9.0, 0.0], 4.0))
        .unwrap();
    assert_near(scene.run(0.9).velocity(0).y, -0.9 * G, 0.001);
    assert_near(scene.run(1.0).position(0).y, 4.0, 0.002);
}

#[test]
fn a_ball_joint_stays_within_its_cone_and_twist() {
    let arm = Body::cuboid([1.0, 0.1, 0.1]).at([1.0, 5.0, 0.0]).angular_velocity([5.0, 0.0, 0.0]);
    let mut scene = Scene::new(earth(), [arm]);
    let joint =
        Joint::ball(None, scene.ids[0], [0.0, 5.0, 0.0]).axis(X).cone(0.5).limits(-0.2, 0.3);
    let joint = scene.world.add_joint(joint).unwrap();
    for _ in 0..120 {
        assert!((-0.21..0.31).contains(&scene.run(DT).world.joint(joint).unwrap().position()));
    }
    assert_near(scene.position(0).x, 0.5_f32.cos(), 0.003);
}

#[test]
fn joints_keep_the_momentum_of_a_free_tumbling_figure() {
    let bodies = [0.0, 1.0, 2.0, 3.0, 4.0]
        .map(|x| cube(x, 0.0, 0.0).velocity([0.0, x - 1.0, x * x / 4.0]).mass(1.0 + x));
    let mut scene = Scene::new(space(), bodies);
    let id = scene.ids.clone();
    for joint in [
        Joint::hinge(id[0], id[1], [0.5, 0.0, 0.0], Y).motor(1.0, 3.0),
        Joint::slider(id[1], id[2], [1.5, 0.0, 0.0], X).limits(0.0, 0.5),
        Joint::fixed(id[2], id[3], [2.5, 0.0, 0.0]),
        Joint::ball(id[3], id[4], [3.5, 0.0, 0.0]),
    ] {
        scene.world.add_joint(joint).unwrap();
    }
    let momenta = |scene: &Scene| {
        (0..5).fold([Vec3::ZERO; 2], |[linear, angular], index| {
            let own = scene.velocity(index) * scene.body(index).mass();
            [
                linear + own,
                angular
                    + scene.position(index).cross(own)
                    + scene.body(index).angular_momentum().into(),
            ]
        })
    };
    let (before, after) = (momenta(&scene), momenta(scene.run(3.0)));
    assert_near_vector(after[0], before[0], 1e-4 * before[0].length());
    assert_near_vector(after[1], before[1], 0.005 * before[1].length());
}

#[test]
fn joined_bodies_collide_only_when_asked_or_parted() {
    let mut scene = Scene::new(
        earth().sleep(true),
        [cube(0.0, 2.0, 0.0).kind(BodyKind::Static), cube(0.0, 3.0, 0.0)],
    );
    let rail = Joint::slider(scene.ids[0], scene.ids[1], [0.0; 3], Y).limits(-0.3, 1.0);
    let rail = scene.run(1.0).world.add_joint(rail).unwrap();
    assert_near(scene.run(2.0).position(1).y, 2.7, 0.005);
    scene.world.redefine_joint(rail, |joint| joint.collide(true)).unwrap();
    assert_near(scene.run(2.0).position(1).y, 3.0, 0.005);
    scene.world.redefine_joint(rail, |joint| joint.collide(false)).unwrap();
    scene.run(2.0).world.remove_joint(rail).unwrap();
    assert_near(scene.run(2.0).position(1).y, 3.0, 0.005);
}

#[test]
fn what_hangs_from_a_body_follows_it_out_of_sleep_and_falls_without_it() {
    let mut scene = Scene::new(
        earth().sleep(true),
        [cube(0.0, 9.0, 0.0).kind(BodyKind::Kinematic), cube(0.0, 7.0, 0.0)],
    );
    let joint =
        scene.world.add_joint(Joint::ball(scene.ids[0], scene.ids[1], [0.0, 8.0, 0.0])).unwrap();
    assert!(scene.run(2.0).all_asleep());
    scene.edit(0).set_velocity([0.0, 0.005, 0.0]).unwrap();
    assert_near(scene.run(10.0).position(1).y, 7.05, 0.002);
    scene.edit(0).redefine(|body| body.kind(BodyKind::Static)).unwrap();
    assert!(scene.run(2.0).all_asleep());
    scene.world.remove(scene.ids[0]).unwrap();
    assert!(scene.world.joint(joint).is_err());
    assert_near(scene.run(3.0).position(1).y, 0.5, 0.01);
}

#[test]
fn joints_that_make_no_sense_are_refused_by_name() {
    let mut scene = Scene::new(earth(), [cube(0.0, 2.0, 0.0)]);
    let hinge = Joint::hinge(None, scene.ids[0], X, Y);
    for (joint, name) in [
        (hinge.axis([0.0; 3]), "axis"),
        (hinge.limits(1.0, 0.5), "limits"),
        (hinge.cone(1.0), "cone"),
        (hinge.motor(1.0, -1.0), "strength"),
        (Joint::fixed(None, None, X), "bodies"),
    ] {
        let error = scene.world.add_joint(joint).unwrap_err().to_string();
        assert!(error.starts_with(&format!("`{name}`")), "{error}");
    }
    scene.world.add_joint(hinge).unwrap();
    assert!(
        scene
            .world
            .step_backward(DT, Backward::default())
            .unwrap_err()
            .to_string()
            .contains("joints")
    );
}

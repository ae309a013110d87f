//! Islands that sleep and wake.

use kuzure_core::math::Quat;
use kuzure_rigid::{Body, BodyKind, Joint};

use crate::scenes::*;

fn asleep(bodies: impl IntoIterator<Item = Body>) -> Scene {
    let mut scene = Scene::new(earth().sleep(true), bodies);
    assert!(scene.run(2.0).all_asleep());
    scene
}

#[test]
fn sleepers_do_not_change_a_bit() {
    let mut scene = asleep(pyramid(6));
    assert_eq!(scene.world.state_hash(), scene.run(1.0).world.state_hash());
}

#[test]
fn a_sleeper_falls_when_its_support_is_removed_or_moved() {
    for kind in [BodyKind::Dynamic, BodyKind::Static, BodyKind::Kinematic] {
        for remove in [true, false] {
            let mut scene =
                asleep([cube(0.0, 0.5, 0.0).kind(kind), cube(0.0, 1.5, 0.0), cube(0.0, 2.5, 0.0)]);
            if remove {
                scene.world.remove(scene.ids[0]).unwrap();
            } else {
                scene.edit(0).set_pose([5.0, 0.5, 0.0], Quat::IDENTITY).unwrap();
            }
            assert_near(scene.run(2.0).position(2).y, 1.5, 0.01);
        }
    }
}

#[test]
fn a_hit_wakes_its_island_and_no_other() {
    let mut scene = asleep([cube(0.0, 0.5, 0.0), cube(0.0, 1.5, 0.0), cube(0.0, 0.5, 5.0)]);
    scene.world.add(ball(-2.0, 0.5, 0.0).velocity([10.0, 0.0, 0.0])).unwrap();
    scene.run(0.3);
    assert_eq!([0, 1, 2].map(|index| scene.body(index).is_asleep()), [false, false, true]);
    assert!(scene.moved(0) > 0.05);
}

#[test]
fn a_kinematic_body_that_starts_to_move_wakes_what_it_carries() {
    let mut scene = asleep([cube(0.0, 2.0, 0.0).kind(BodyKind::Kinematic), cube(0.0, 3.0, 0.0)]);
    scene.edit(0).set_velocity([0.0, -0.005, 0.0]).unwrap();
    assert_near(scene.run(10.0).position(1).y, 2.95, 0.002);
}

#[test]
fn a_static_body_put_into_a_sleeper_wakes_it_and_pushes_it_out() {
    let mut scene = asleep([cube(0.0, 0.5, 0.0)]);
    scene.world.add(cube(0.0, -0.3, 0.0).kind(BodyKind::Static)).unwrap();
    assert_near(scene.run(3.0).position(0).y, 0.7, 0.005);
}

#[test]
fn a_heap_comes_to_rest() {
    let boxes = heap(120, 4, 1).into_iter().map(|body| body.angular_damping(1.0));
    assert!(Scene::new(earth().sleep(true), boxes).run(30.0).all_asleep());
}

#[test]
fn a_body_that_only_trembles_sleeps_and_one_that_swings_does_not() {
    for (speed, sleeps) in [(0.01, true), (0.1, false)] {
        let bob = Body::cuboid([0.05; 3]).at([0.0, 1.0, 0.0]).velocity([speed, 0.0, 0.0]);
        let mut scene = Scene::new(earth().sleep(true), [bob]);
        scene.world.add_joint(Joint::ball(None, scene.ids[0], [0.0, 1.1, 0.0])).unwrap();
        assert!(!scene.run(3.0).all_asleep());
        assert_eq!(scene.run(3.0).all_asleep(), sleeps);
    }
}

//! Fast bodies, layers, events, and changes to a running world.

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, BodyKind, Event, Joint, Mesh, Settings, Shape, Simd, World};

use crate::scenes::*;

fn wall(x: f32) -> Body {
    Body::cuboid([0.01, 50.0, 50.0]).at([x, 0.0, 0.0]).kind(BodyKind::Static)
}

fn pellets() -> [Body; 4] {
    [
        Shape::sphere(0.02),
        Shape::cuboid([0.02; 3]),
        Shape::capsule(0.03, 0.01),
        Shape::cylinder(0.02, 0.02),
    ]
    .map(Body::new)
}

#[test]
fn a_pellet_passes_through_no_thin_wall_however_it_bounces() {
    let sheet = Mesh::new([[0.0, -90.0, -90.0], [0.0, 90.0, -90.0], [0.0, 0.0, 90.0]], [[0, 1, 2]]);
    let sheet = Body::new(Shape::Mesh(sheet)).at([-1.0, 0.0, 0.0]).kind(BodyKind::Static);
    for (pellet, restitution) in
        pellets().into_iter().flat_map(|pellet| [(pellet.clone(), 0.0), (pellet, 0.9)])
    {
        let pellet = pellet
            .velocity([300.0, 2.0, 0.0])
            .rotated(turn(0.2, 0.4, 0.1))
            .restitution(restitution);
        let mut scene = Scene::new(space(), [pellet.clone(), wall(1.0), sheet.clone()]);
        // A spinning one may glance off, and leave by the side.
        let mut path =
            (0..20).map(|_| scene.run(DT).position(0)).take_while(|place| place.length() < 30.0);
        assert_eq!(path.find(|place| place.x.abs() > 1.0), None, "{pellet:?}");
    }
}

#[test]
fn a_pellet_that_is_struck_towards_a_wall_stops_there() {
    let bat = Body::sphere(0.1).at([-1.0, 0.0, 0.0]).velocity([200.0, 0.0, 0.0]);
    for pellet in pellets() {
        let mut scene = Scene::new(space(), [pellet, bat.clone(), wall(1.0)]);
        assert!((0..20).all(|_| scene.run(DT).position(0).x < 1.0 && scene.position(1).x < 1.0));
    }
}

#[test]
fn fast_bodies_that_meet_head_on_stop_and_those_that_miss_fly_on() {
    for (shape, miss) in [Shape::cuboid([0.1; 3]), Shape::cylinder(0.1, 0.1), Shape::sphere(0.1)]
        .into_iter()
        .flat_map(|shape| [(shape.clone(), 0.0), (shape, 0.23)])
    {
        let body = |side: f32| {
            Body::new(shape.clone()).at([-5.3 * side, 0.0, 0.5 * miss * side]).velocity([
                100.0 * side,
                0.0,
                0.0,
            ])
        };
        let mut scene = Scene::new(space(), [body(1.0), body(-1.0)]);
        assert_near_vector(
            scene.run(0.2).velocity(0),
            [if miss > 0.0 { 100.0 } else { 0.0 }, 0.0, 0.0],
            0.2,
        );
    }
}

#[test]
fn bodies_collide_only_if_each_is_in_the_mask_of_the_other() {
    let shelf =
        Body::cuboid([9.0, 0.5, 1.0]).at([0.0, 2.0, 0.0]).kind(BodyKind::Static).layers(2).mask(!4);
    let bodies =
        [cube(0.0, 3.0, 0.0), cube(2.0, 3.0, 0.0).mask(1), cube(4.0, 3.0, 0.0).layers(4), shelf];
    let mut scene = Scene::new(earth().sleep(true), bodies);
    scene.run(2.0);
    assert_near_vector([0, 1, 2].map(|index| scene.position(index).y), [3.0, 0.5, 0.5], 0.01);
    scene.edit(3).redefine(|body| body.mask(0)).unwrap();
    assert_near(scene.run(2.0).position(0).y, 0.5, 0.01);
}

#[test]
fn events_tell_of_a_fall_through_a_sensor_and_of_each_bounce() {
    let gate =
        Body::cuboid([2.0, 0.2, 2.0]).at([0.0, 3.5, 0.0]).kind(BodyKind::Static).sensor(true);
    let mut scene = Scene::new(
        earth().sleep(true),
        [ball(0.0, 5.5, 0.0).restitution(0.2).report_contacts(true), gate, ball(9.0, 2.0, 0.0)],
    );
    let (ids, mut story) = (scene.ids.clone(), String::new());
    let mut listen = |scene: &mut Scene| {
        story.extend(scene.run(DT).world.events().iter().map(|event| match *event {
            Event::SensorEntered { sensor, body, .. } if [body, sensor] == ids[..2] => '(',
            Event::SensorLeft { .. } => ')',
            Event::ContactBegan([None, body]) if body == Some(ids[0]) => '[',
            Event::ContactEnded(_) => ']',
            _ => '?',
        }));
    };
    (0..300).for_each(|_| listen(&mut scene));
    scene.world.remove(ids[0]).unwrap();
    listen(&mut scene);
    // It lands at 10, 2 and 0.4 m/s.
    assert_eq!(story, "()[][][]");
}

#[test]
fn the_forces_at_the_points_of_a_contact_hold_the_body_on_a_slope() {
    let mut scene = Scene::new(earth().gravity([3.0, -G, 0.0]), [cube(0.0, 0.5, 0.0).mass(2.0)]);
    let contact = scene.run(1.0).world.contacts().next().unwrap();
    let (force, torque) =
        contact.points().iter().fold((Vec3::ZERO, Vec3::ZERO), |(force, torque), point| {
            let (arm, push) =
                (Vec3::from(point.position()) - scene.position(0), Vec3::from(point.force()));
            (force + push, torque + arm.cross(push))
        });
    assert_near_vector(force, [-6.0, 2.0 * G, 0.0], 0.01);
    assert_near_vector(torque, Vec3::ZERO, 0.01);
}

#[test]
fn gravity_is_scaled_for_a_body_and_can_be_changed_for_all() {
    let bodies = [0.0, -0.5, 2.0].map(|scale| ball(3.0 * scale, 50.0, 0.0).gravity_scale(scale));
    let mut scene =
        Scene::new(earth().sleep(true), bodies.into_iter().chain([ball(20.0, 0.5, 0.0)]));
    scene.run(2.0);
    assert_near_vector([0, 1, 2].map(|index| scene.position(index).y), [50.0, 60.0, 10.0], 1e-3);
    scene.world.set_gravity([0.0, G, 0.0]).unwrap();
    assert_near(scene.run(1.0).position(3).y, 5.5, 0.05);
}

#[test]
fn bodies_that_start_asleep_hang_in_the_air_until_one_is_struck() {
    let bodies = [0.0, 1.0, 9.0].map(|x| cube(x, 5.0, 0.0).asleep(true));
    let mut scene =
        Scene::new(earth().sleep(true), bodies.into_iter().chain([ball(0.0, 12.0, 0.0)]));
    assert!((0..3).all(|index| scene.run(0.3).moved(index) == 0.0));
    scene.run(3.0);
    assert!(scene.position(0).y < 2.0 && scene.position(1).y < 2.0 && scene.moved(2) == 0.0);
}

#[test]
fn shifting_the_origin_changes_nothing_but_the_numbers() {
    let mut scene = Scene::new(
        earth().sleep(true),
        pyramid(3).into_iter().chain([ball(-9.0, 4.0, 0.0), ball(0.0, 30.0, 0.0)]),
    );
    scene.world.add_joint(Joint::ball(None, scene.ids[6], [-7.0, 4.0, 0.0])).unwrap();
    let mut shifted = scene.run(1.5).world.clone();
    let origin = Vec3::new(64.0, 0.0, -32.0);
    shifted.shift_origin(origin).unwrap();
    assert!(
        shifted.body(scene.ids[0]).unwrap().is_asleep()
            && shifted.shift_origin([0.0, 1.0, 0.0]).is_err()
    );
    (0..70).for_each(|_| shifted.step(DT).unwrap());
    for (body, other) in scene.run(70.0 * DT).world.bodies().zip(shifted.bodies()) {
        assert_near_vector(origin + other.position().into(), body.position(), 0.02);
    }
}

#[test]
fn a_body_whose_motion_overflows_is_set_aside_and_the_rest_go_on() {
    let mut scene = Scene::new(
        earth().ground(None),
        [ball(0.0, 0.0, 0.0), ball(9.0, 0.0, 0.0).gravity_scale(1e3)],
    );
    scene.world.set_gravity([0.0, -1e9, 0.0]).unwrap();
    let step =
        (0..9000).find(|_| scene.world.step(1.0).is_ok() && !scene.world.events().is_empty());
    assert!(step.is_some() && scene.world.events() == [Event::SetAside(scene.ids[1])]);
    let before = [0, 1].map(|index| scene.position(index));
    scene.world.step(1.0).unwrap();
    assert!(
        scene.position(0).y < before[0].y
            && scene.position(1) == before[1]
            && before[1].is_finite()
    );
}

/// Sleepers, a tower under `exact`, a chain, a voxel floor and a heap, with some of each edited.
fn busy_world() -> Scene {
    let floor = voxels(block([-9, 0, -9], [9, 0, 9])).kind(BodyKind::Static).report_contacts(true);
    let column = (0..25_u8).map(|level| cube(30.0, 0.5 + f32::from(level), 0.0));
    let links = (0..8_u8).map(|link| Body::sphere(0.2).at([-0.5 * f32::from(link), 9.0, 0.0]));
    let others = [
        cube(20.0, 0.5, 0.0),
        cube(20.0, 1.5, 0.0),
        cube(0.0, 3.0, 0.0).sensor(true).kind(BodyKind::Static),
    ];
    let heap = medley(260, 5).into_iter().map(|body| body.velocity([0.0, 8.0, 0.0]));
    let mut scene = Scene::new(
        earth().sleep(true),
        [floor].into_iter().chain(links).chain(column).chain(others).chain(heap),
    );
    for link in 1..9 {
        let (above, anchor) = (
            (link > 1).then(|| scene.ids[link - 1]),
            scene.position(link) + Vec3::new(0.25, 0.0, 0.0),
        );
        scene
            .world
            .add_joint(Joint::ball(above, scene.ids[link], anchor).breaking_force(4e4))
            .unwrap();
    }
    scene
        .run(1.5)
        .edit(0)
        .set_voxels(block([-2, 0, -2], [0, 0, 2]).map(|cell| (cell, 0.0)))
        .unwrap();
    scene.world.remove(scene.ids[50]).unwrap();
    scene.run(0.6).edit(33).apply_force([500.0, 0.0, 0.0]).unwrap();
    scene.world.remove(scene.ids[40]).unwrap();
    scene.edit(0).set_voxels([([3, 0, 3], 0.0)]).unwrap();
    scene
}

#[test]
fn a_snapshot_in_mid_collapse_goes_on_with_the_same_bits_on_any_path() {
    let scene = busy_world();
    assert!(scene.body(34).is_asleep() && scene.world.joints().count() > 0);
    let bytes = scene.world.snapshot();
    let future = |mut world: World| {
        let mut events = Vec::new();
        for step in 0..90 {
            if step == 30 {
                world.add(ball(20.0, 4.0, 0.1)).unwrap();
            }
            world.step(DT).unwrap();
            events.extend_from_slice(world.events());
        }
        (world.state_hash(), events, world.snapshot())
    };
    let expected = future(scene.world.clone());
    for (simd, threads) in [(Simd::Auto, 1), (Simd::Scalar, 3)] {
        let copy = World::restore(&bytes, Settings::default().simd(simd).threads(threads)).unwrap();
        assert!(copy.snapshot() == bytes);
        assert!(future(copy) == expected);
    }
    assert!(
        (0..bytes.len())
            .step_by(9973)
            .all(|length| World::restore(&bytes[..length], earth()).is_err())
    );
}

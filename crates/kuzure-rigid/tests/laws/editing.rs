//! Bad input is refused by name, and changes nothing.

use kuzure_rigid::{Body, Classic, Error, Part, Settings, Shape, Solver, World};

use crate::scenes::*;

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, start: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.starts_with(start), "{message}");
}

#[test]
fn a_bad_body_is_refused_with_its_cause() {
    let (mut world, good) = (World::default(), || cube(0.0, 0.5, 0.0));
    let deep = (0..20).fold(Shape::sphere(1.0), |inner, _| Shape::compound([Part::new(inner)]));
    for (body, start) in [
        (Body::cuboid([1.0, 0.0, 1.0]), "`half_extents` must be positive"),
        (Body::sphere(f32::NAN), "`radius` must be finite"),
        (Body::new(Shape::compound([])), "`parts` must hold"),
        (Body::new(deep), "`parts` must not nest"),
        (Body::new(Shape::compound([Part::new(Shape::sphere(-1.0))])), "`radius` must be positive"),
        (good().mass(-1.0), "`mass` must be positive"),
        (good().density(0.0), "`density` must be positive"),
        (good().at([0.0, f32::INFINITY, 0.0]), "`position` must be finite"),
        (good().velocity([1e30, 0.0, 0.0]), "`velocity` must be at most"),
        (good().rotated([0.0; 4]), "`rotation` must be a finite quaternion"),
        (good().friction(-0.1), "`friction` must be at least 0"),
        (good().restitution(1.5), "`restitution` must be at most 1"),
    ] {
        assert_refused(world.add(body), start);
    }
    assert_eq!(world.bodies().count(), 0);
}

#[test]
fn bad_settings_are_refused() {
    assert_refused(World::new(Settings::default().gravity([f32::NAN; 3])), "`gravity`");
    assert_refused(World::new(Settings::default().threads(0)), "`threads`");
    assert_refused(
        World::new(earth().solver(Solver::Classic(Classic::default().percent(2.0)))),
        "`percent`",
    );
}

#[test]
fn a_step_of_zero_or_a_refused_call_changes_nothing() {
    let [mut plain, mut pestered] = [0; 2].map(|_| Scene::new(earth(), heap(20, 2, 5)));
    for _ in 0..90 {
        pestered.world.step(0.0).unwrap();
        for dt in [-0.01, f32::NAN, f32::INFINITY] {
            assert_refused(pestered.world.step(dt), "`dt`");
        }
        assert_refused(pestered.edit(0).apply_force([f32::NAN; 3]), "`force`");
        assert_refused(pestered.edit(0).apply_impulse([1e30; 3]), "`velocity`");
        assert_eq!(pestered.run(DT).world.state_hash(), plain.run(DT).world.state_hash());
    }
}

#[test]
fn a_stale_id_never_names_a_later_body() {
    let mut world = World::default();
    let old = world.add(cube(0.0, 0.5, 0.0)).unwrap();
    world.remove(old).unwrap();
    let new = world.add(ball(0.0, 0.5, 0.0)).unwrap();
    assert_eq!(
        (world.body(old).err(), world.remove(old)),
        (Some(Error::NoSuchBody), Err(Error::NoSuchBody))
    );
    assert_eq!(world.body(new).unwrap().id(), new);
}

#[test]
fn bodies_that_come_and_go_at_random_leave_the_rest_above_the_floor() {
    use kuzure_rigid::BodyKind::{Dynamic, Kinematic, Static};
    let (mut rng, mut scene) = (fastrand::Rng::with_seed(2), Scene::new(earth().sleep(true), []));
    for body in heap(600, 3, 9) {
        let place = [0; 3].map(|_| 1.0 + 5.0 * rng.f32());
        let kind = [Dynamic, Dynamic, Dynamic, Static, Kinematic][rng.usize(..5)];
        scene.ids.push(scene.world.add(body.at(place).kind(kind)).unwrap());
        if scene.ids.len() > 30 {
            scene.world.remove(scene.ids.swap_remove(rng.usize(..=30))).unwrap();
            scene
                .edit(rng.usize(..30))
                .set_pose(place.map(|x| 7.5 - x), [0.0, 1.0, 0.0, 1.0])
                .unwrap();
        }
        scene.run(DT * f32::from(rng.u8(..4)));
        assert!(scene.world.bodies().all(|body| body.center_of_mass()[1] > -0.2));
    }
}

#[test]
fn extreme_but_valid_values_leave_every_body_finite() {
    with_each_solver(earth(), |settings| {
        let bodies = [
            Body::cuboid([1e-5; 3]).at([0.0, 1e-5, 0.0]),
            Body::cuboid([1e4; 3]).at([0.0, 1e4, 0.0]).restitution(1.0),
            cube(0.0, 0.5, 0.0).mass(1e-12).velocity([1e9, -1e9, 0.0]).angular_velocity([1e9; 3]),
            ball(1e9, 1e9, -1e9).friction(1e9),
        ];
        let mut scene = Scene::new(settings, bodies);
        for dt in [1e-7, 1.0, DT, DT, 1e-7, DT] {
            scene.world.step(dt).unwrap();
        }
        assert!((0..4).all(|index| scene.position(index).is_finite()));
    });
}

#[test]
fn thousands_of_bodies_in_one_place_are_refused_and_the_world_goes_on_without_them() {
    let floor = Body::cuboid([9.0, 1.0, 9.0]).kind(kuzure_rigid::BodyKind::Static);
    let mut scene =
        Scene::new(earth(), [floor].into_iter().chain((0..10_000).map(|_| cube(0.0, 2.0, 0.0))));
    let refusal = scene.world.step(DT).unwrap_err().to_string();
    assert!(refusal.contains("in one place"), "{refusal}");
    assert_eq!(scene.moved(1), 0.0);
    for id in scene.ids.split_off(2) {
        scene.world.remove(id).unwrap();
    }
    assert_near(scene.run(2.0).position(1).y, 1.5, 0.01);
}

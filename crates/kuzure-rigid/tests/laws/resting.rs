//! Bodies at rest, and planar worlds.

use kuzure_rigid::{Body, Classic, Solver};

use crate::scenes::*;

#[test]
fn soft_contacts_hold_low_stacks() {
    let soft = || earth().solver(Solver::Soft);
    assert!(Scene::new(soft(), tower(5, 0.01, 0.0)).run(60.0).largest_move() < 0.01);
    assert!(Scene::new(soft(), pyramid(20)).run(10.0).largest_move() < 0.03);
    let loaded = [cube(0.0, 0.5, 0.0), cube(0.0, 1.5, 0.0).density(1e5)];
    assert!(Scene::new(soft(), loaded).run(10.0).largest_move() < 0.05);
}

#[test]
fn dropped_crates_that_cannot_turn_come_to_rest() {
    for (count, solver) in
        [8, 10, 12, 16].into_iter().flat_map(|it| [(it, Solver::Soft), (it, Solver::default())])
    {
        let crates =
            (0..count).map(|level| cube(0.0, 0.6 + 1.1 * level as f32, 0.0).lock_rotation(true));
        let mut scene = Scene::new(earth().sleep(false).solver(solver), crates);
        scene.run(10.0);
        for _ in 0..20 {
            assert_near(scene.run(1.0 / 60.0).velocity(count - 1).y, 0.0, 1e-3);
        }
    }
}

#[test]
fn the_floor_carries_the_weight_of_what_stands_on_it() {
    with_each_solver(earth(), |settings| {
        let mut scene =
            Scene::new(settings, [Body::new(table()), cube(0.3, 1.5, 0.0), ball(0.3, 2.5, 0.0)]);
        assert!(scene.run(3.0).largest_move() < 0.01);
        let on_floor = scene.world.contacts().filter(|contact| contact.bodies()[0].is_none());
        let weight: f32 = scene.world.bodies().map(|body| G * body.mass()).sum();
        assert_near(on_floor.map(|contact| contact.force()).sum(), weight, 1e-3 * weight);
    });
}

#[test]
fn a_tray_holds_more_bodies_than_there_are_colours() {
    with_each_solver(earth(), |settings| {
        let tray = Body::cuboid([6.0, 0.25, 6.0]).at([0.0, 0.25, 0.0]);
        let load = (0..64_u8)
            .map(|n| cube(1.4 * f32::from(n % 8) - 5.0, 1.0, 1.4 * f32::from(n / 8) - 5.0));
        assert!(Scene::new(settings, load.chain([tray])).run(3.0).largest_move() < 0.005);
    });
}

#[test]
fn coincident_bodies_part_gently() {
    with_each_solver(earth(), |settings| {
        let mut scene = Scene::new(settings.clone(), [cube(0.0, 0.5, 0.0), cube(0.0, 0.5, 0.0)]);
        assert_near((scene.run(5.0).position(0) - scene.position(1)).length(), 1.25, 0.3);
        let mut scene =
            Scene::new(settings, [ball(0.0, 0.5, 0.0), ball(0.0, 0.5, 0.0), cube(5.0, -1.0, 0.0)]);
        assert!((scene.run(8.0).position(0) - scene.position(1)).length() > 0.95);
        assert_near(scene.position(2).y, 0.5, 0.01);
    });
}

#[test]
fn a_locked_body_balances_on_an_edge() {
    with_each_solver(earth(), |settings| {
        let mut scene = Scene::new(
            settings,
            [cube(0.0, 1.0, 0.0).rotated(turn(0.0, 0.0, 0.3)).lock_rotation(true)],
        );
        assert_near(scene.run(2.0).position(0).y, 0.5 * (0.3_f32.sin() + 0.3_f32.cos()), 1e-3);
    });
}

#[test]
fn a_planar_world_keeps_its_bodies_in_their_plane() {
    with_each_solver(earth().planar(true), |settings| {
        let card = |level: u8| {
            let (level, wild) = (f32::from(level), [1.0, 2.0, 3.0]);
            let shape =
                if level % 3.0 == 0.0 { Body::sphere(0.4) } else { Body::cuboid([0.6, 0.3, 0.01]) };
            shape
                .at([0.1 * level, 1.0 + 0.5 * level, 0.0])
                .rotated(turn(0.0, 0.0, level))
                .velocity(wild)
                .angular_velocity(wild)
        };
        let mut scene = Scene::new(settings, (0..12).map(card));
        for body in scene.run(8.0).world.bodies() {
            assert_eq!([body.position()[2], body.rotation()[0], body.rotation()[1]], [0.0; 3]);
        }
        assert!(scene.world.contacts().all(|contact| contact.depth() < 0.01));
    });
}

#[test]
fn the_classic_solver_leaves_a_box_sunk_by_its_slop() {
    for slop in [0.005, 0.01] {
        let settings = earth().solver(Solver::Classic(Classic::default().slop(slop)));
        let mut scene = Scene::new(settings, [cube(0.0, 1.5, 0.0).lock_rotation(true)]);
        assert_near(scene.run(10.0).position(0).y, 0.5 - slop, 1e-4);
    }
}

#[test]
fn the_classic_solver_has_friction_rotation_and_restitution() {
    let settings = earth().solver(Solver::Classic(Classic::default()));
    let bodies =
        [ball(0.0, 0.5, 0.0).velocity([7.0, 0.0, 0.0]), ball(0.0, 5.5, 9.0).restitution(0.5)];
    let mut scene = Scene::new(settings, bodies);
    assert_near(scene.run(1.5).position(1).y, 0.5 + 1.25, 0.15);
    assert_near(scene.velocity(0).x, 5.0, 0.05);
}

#[test]
fn the_classic_solver_reports_the_weight_that_it_carries() {
    let settings = earth().sleep(false).solver(Solver::Classic(Classic::default().iterations(60)));
    let boxes = [0.5, 1.5].map(|y| cube(0.0, y, 0.0).mass(2.0).lock_rotation(true));
    let mut scene = Scene::new(settings, boxes);
    scene.run(2.0);
    assert_eq!(scene.world.contacts().count(), 2);
    for contact in scene.world.contacts() {
        let weight = G * if contact.bodies()[0].is_none() { 4.0 } else { 2.0 };
        assert_near(contact.force(), weight, 1e-3 * weight);
    }
}

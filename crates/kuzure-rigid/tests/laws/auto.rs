//! How `auto` spends its budget.

use kuzure_rigid::{Auto, Body, IslandSolver, Settings, Solver};

use crate::scenes::*;

fn with_budget(budget: u32) -> Settings {
    earth().solver(Solver::Auto(Auto::default().budget(budget)))
}

/// The substeps of a body's island, or `None` for `exact`.
fn substeps(scene: &Scene, index: usize) -> Option<u16> {
    match scene.body(index).solver().unwrap() {
        IslandSolver::Soft { substeps, .. } => Some(substeps),
        _ => None,
    }
}

fn column(count: u8, z: f32) -> impl Iterator<Item = Body> {
    (0..count).map(move |level| cube(0.0, 0.5 + f32::from(level), z))
}

#[test]
fn only_the_islands_that_need_it_get_exact() {
    let mut scene = Scene::new(earth(), column(3, 0.0).chain(column(30, 5.0)));
    scene.run(DT);
    assert_eq!([substeps(&scene, 0), substeps(&scene, 3)], [Some(4), None]);
}

#[test]
fn with_no_budget_auto_is_soft() {
    let [mut none, mut soft] = [with_budget(0), earth().solver(Solver::Soft)]
        .map(|settings| Scene::new(settings, tower(30, 0.01, 0.0)));
    assert_eq!(none.run(1.0).world.state_hash(), soft.run(1.0).world.state_hash());
}

#[test]
fn a_tipping_tower_gets_exact_or_with_a_smaller_budget_substeps() {
    let top = |settings| substeps(Scene::new(settings, tower(30, 0.0, 0.04)).run(0.2), 29);
    assert_eq!(top(earth()), None);
    assert!(top(with_budget(3000)).is_some_and(|count| count > 4));
}

#[test]
fn stacks_at_rest_need_no_budget() {
    let mut scene = Scene::new(
        with_budget(1),
        (0..12_u8).flat_map(|place| column(100, 3.0 * f32::from(place))),
    );
    assert_eq!(scene.run(4.0).largest_move(), 0.0);
}

#[test]
fn a_distant_island_changes_nothing_while_there_is_budget() {
    let near = || tower(20, 0.0, 0.06);
    let far = tower(25, 0.0, 0.05)
        .into_iter()
        .zip(0_u8..)
        .map(|(cube, level)| cube.at([0.05 * f32::from(level), 0.5 + f32::from(level), 500.0]));
    let (mut alone, mut both) =
        (Scene::new(earth(), near()), Scene::new(earth(), near().into_iter().chain(far)));
    alone.run(5.0);
    both.run(5.0);
    assert!(alone.moved(19) > 5.0 && both.moved(44) > 5.0);
    assert!((0..20).all(|index| alone.position(index) == both.position(index)));
}

#[test]
fn a_violent_hit_is_left_to_soft() {
    let mut scene = Scene::new(
        earth(),
        column(20, 0.0).chain([ball(-6.0, 5.0, 0.0).velocity([30.0, 0.0, 0.0])]),
    );
    assert_eq!(substeps(scene.run(0.1), 0), None);
    let mut solvers = (0..12).map(|_| (scene.run(DT).velocity(20).x < 29.0, substeps(&scene, 5)));
    assert!(solvers.find(|&(has_hit, _)| has_hit).unwrap().1.is_some());
}

#[test]
fn changing_solver_makes_no_body_jump() {
    // A heavy cube is set down on a soft stack, and later taken away with two more.
    let mut scene = Scene::new(earth(), column(8, 0.0));
    let watch = |scene: &mut Scene, is_exact: bool| {
        for _ in 0..150 {
            let before: Vec<_> = (0..8).map(|index| scene.position(index)).collect();
            scene.run(DT);
            assert!((0..8).all(|index| (scene.position(index) - before[index]).length() < 0.002));
        }
        assert_eq!(substeps(scene, 0).is_none(), is_exact);
    };
    watch(scene.run(1.0), false);
    let heavy = scene.world.add(cube(0.0, scene.position(7).y + 1.0, 0.0).density(1e5)).unwrap();
    watch(&mut scene, true);
    scene.world.remove(heavy).unwrap();
    scene.edit(7).set_pose([5.0, 0.5, 0.0], [0.0, 0.0, 0.0, 1.0]).unwrap();
    scene.edit(6).set_pose([7.0, 0.5, 0.0], [0.0, 0.0, 0.0, 1.0]).unwrap();
    watch(&mut scene, true);
}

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
fn a_smaller_budget_buys_substeps_and_none_leaves_soft() {
    let bodies = || tower(30, 0.01, 0.0);
    assert!(
        substeps(Scene::new(with_budget(3000), bodies()).run(1.0), 0)
            .is_some_and(|count| count > 4)
    );
    let [mut none, mut soft] = [with_budget(0), earth().solver(Solver::Soft)]
        .map(|settings| Scene::new(settings, bodies()));
    assert_eq!(none.run(1.0).world.state_hash(), soft.run(1.0).world.state_hash());
}

#[test]
fn islands_share_one_budget_and_those_at_rest_leave_it_to_the_others() {
    let mut scene =
        Scene::new(earth(), (0..12_u8).flat_map(|place| column(100, 3.0 * f32::from(place))));
    let exact =
        |scene: &Scene| (0..12).filter(|place| substeps(scene, 100 * place).is_none()).count();
    assert!((1..12).contains(&exact(scene.run(DT))));
    assert_eq!(exact(scene.run(4.0)), 12);
    assert!(scene.largest_move() < 0.05);
}

#[test]
fn a_violent_hit_is_left_to_soft() {
    let mut scene = Scene::new(
        earth(),
        column(20, 0.0).chain([ball(-6.0, 5.0, 0.0).velocity([30.0, 0.0, 0.0])]),
    );
    assert_eq!(substeps(scene.run(0.1), 0), None);
    let mut solvers = (0..12).map(|_| (scene.run(DT).velocity(20).x < 29.0, substeps(&scene, 0)));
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
    watch(&mut scene, false);
}

//! Each solver, in three dimensions and in the plane.

use kuzure_rigid::{Body, Classic, IslandSolver, Settings, Shape, Solver};

use crate::simulation::{Simulation, assert_scene, cube, grid, pile, towers};

fn with(solver: Solver) -> Settings {
    Settings::default().solver(solver)
}

fn box_pile(simulation: &mut Simulation<'_>) {
    simulation.add_all(pile([8, 5, 8], &[cube(), Shape::cuboid([0.5, 0.3, 0.4])]));
    simulation.run(40);
}

fn planar_pile(simulation: &mut Simulation<'_>) {
    let shapes = [cube(), Shape::sphere(0.5), Shape::cuboid([0.5, 0.3, 0.5])];
    let body = |([x, y, _], shape): ([f32; 3], &Shape)| {
        let position = [1.1 * x + 0.3 * y, 0.6 + 1.1 * y, 0.0];
        Body::new(shape.clone()).at(position).velocity([0.0, -3.0, 0.0]).restitution(0.05 * y)
    };
    simulation.add_all(grid([34, 8, 1]).zip(shapes.iter().cycle()).map(body));
    simulation.run(40);
}

#[test]
fn soft() {
    assert_scene("soft", with(Solver::Soft), box_pile);
    assert_scene("soft-planar", with(Solver::Soft).planar(true), planar_pile);
}

#[test]
fn classic() {
    let settings = with(Solver::Classic(Classic::default()));
    assert_scene("classic", settings.clone(), box_pile);
    assert_scene("classic-planar", settings.planar(true), planar_pile);
}

#[test]
fn exact() {
    assert_scene("exact", with(Solver::Exact), |simulation| {
        for (index, body) in towers().enumerate() {
            simulation.add(body.velocity([0.3 * (index % 7) as f32, 0.0, 0.0]));
        }
        simulation.run(10);
    });
}

#[test]
fn auto() {
    assert_scene("auto-planar", Settings::default().planar(true), planar_pile);
    assert_scene("auto", Settings::default().sleep(false), |simulation| {
        // A mass ratio of 1,000 calls for the exact solver.
        simulation.add(Body::new(cube()).at([20.0, 0.5, 0.0]).mass(1.0));
        let heavy = simulation.add(Body::new(cube()).at([20.2, 1.5, 0.0]).mass(1000.0));
        simulation
            .add_all(grid([1, 20, 1]).map(|[_, y, _]| Body::new(cube()).at([30.0, 0.5 + y, 0.0])));
        box_pile(simulation);
        assert_eq!(simulation.world.body(heavy).unwrap().solver(), Some(IslandSolver::Exact));
    });
}

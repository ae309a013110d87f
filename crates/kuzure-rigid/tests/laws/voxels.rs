//! Bodies made of voxels, and the impulses that they report.

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, BodyKind, Shape, Solver, Voxels};

use crate::scenes::*;

fn terrain(cells: impl IntoIterator<Item = [i32; 3]>) -> Body {
    voxels(cells).kind(BodyKind::Static)
}

#[test]
fn nothing_catches_on_the_seams_of_a_voxel_floor_however_deep_it_starts() {
    // Ribs underneath cut the floor into many boxes.
    let ribs = block([-3, -2, -3], [60, -2, 3]).filter(|[x, _, z]| (x + z) % 3 == 0);
    let floor = terrain(block([-3, -1, -3], [60, -1, 3]).chain(ribs)).friction(0.0);
    let piece = voxels([[0, 0, 0], [1, 0, 0], [1, 0, 1], [1, 1, 1]]);
    for (slider, height) in [(cube(0.0, 0.0, 0.0), 0.5), (ball(0.0, 0.0, 0.0), 0.5), (piece, 0.0)] {
        let slider = slider.at([0.3, height - 0.05, 0.2]).velocity([10.0, 0.0, 0.3]).friction(0.0);
        let mut scene = Scene::new(earth().ground(None), [slider, floor.clone()]);
        assert_near_vector(scene.run(4.0).position(0), [40.3, height, 1.4], 0.1);
    }
}

#[test]
fn voxels_have_the_mass_and_inertia_of_their_cells() {
    let spin = [1.0, 2.0, 3.0];
    let solid = Body::cuboid([6.0, 5.0, 9.5]).angular_velocity(spin);
    let mut uneven = Voxels::new(0.5);
    uneven.set([0, 0, 0], 1.0);
    uneven.set([1, 0, 0], 3.0);
    let cells = voxels(block([-3, 0, 0], [8, 9, 18])).angular_velocity(spin);
    let scene = Scene::new(space(), [solid, cells, Body::new(Shape::Voxels(uneven))]);
    let momentum = Vec3::from(scene.body(0).angular_momentum());
    assert_near_vector(scene.body(1).angular_momentum(), momentum, 1e-5 * momentum.length());
    assert_near_vector(scene.body(1).center_of_mass(), [3.0, 5.0, 9.5], 1e-5);
    assert_near(scene.body(2).mass(), 500.0, 1e-3);
    assert_near_vector(scene.body(2).center_of_mass(), [0.625, 0.25, 0.25], 1e-6);
}

#[test]
fn digging_wakes_only_what_rested_there() {
    let bodies =
        [ball(0.5, 5.5, 0.5), ball(30.5, 5.5, 0.5), terrain(block([-2, 2, -2], [32, 4, 2]))];
    let mut scene = Scene::new(earth().sleep(true), bodies.map(|body| body.lock_rotation(true)));
    assert!(scene.run(2.0).all_asleep());
    scene.edit(2).set_voxels(block([-1, 3, -1], [1, 4, 1]).map(|cell| (cell, 0.0))).unwrap();
    assert!(scene.run(DT).body(1).is_asleep());
    assert_near(scene.run(2.0).position(0).y, 3.5, 0.01);
}

#[test]
fn a_moving_body_keeps_its_cells_in_place_when_it_loses_some() {
    let bar = voxels(block([0, 0, 0], [9, 0, 0])).angular_velocity([0.0, 0.0, 1.0]);
    let mut scene = Scene::new(space(), [bar]);
    scene.edit(0).set_voxels(block([4, 0, 0], [9, 0, 0]).map(|cell| (cell, 0.0))).unwrap();
    assert_near(scene.body(0).mass(), 4000.0, 0.01);
    assert_near_vector(scene.position(0), Vec3::ZERO, 1e-6);
    assert_near_vector(scene.velocity(0), [0.0, -3.0, 0.0], 1e-6);

    let before = scene.body(0).shape().clone();
    assert!(scene.edit(0).set_voxels(block([0, 0, 0], [3, 0, 0]).map(|cell| (cell, 0.0))).is_err());
    assert!(scene.edit(0).set_voxels([([0, 0, 0], 0.0), ([1, 0, 0], f32::NAN)]).is_err());
    assert_eq!(scene.body(0).shape(), &before);
}

#[test]
fn an_edited_shape_collides_as_one_that_was_built_so() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut scene = Scene::new(earth().ground(None), [terrain(block([-9, -12, -9], [9, -1, 9]))]);
    let mut heights = [[0; 19]; 19];
    for _ in 0..600 {
        let [x, z] = [0; 2].map(|_| rng.usize(..19));
        heights[x][z] -= 1;
        scene.edit(0).set_voxels([([x as i32 - 9, heights[x][z], z as i32 - 9], 0.0)]).unwrap();
    }
    let probes: Vec<_> = (0..19 * 19_u16)
        .map(|index| {
            let place = [f32::from(index / 19) - 8.5, 0.5, f32::from(index % 19) - 8.5];
            scene.world.add(Body::sphere(0.3).at(place)).unwrap()
        })
        .collect();
    scene.run(2.0);
    for (&probe, &height) in probes.iter().zip(heights.iter().flatten()) {
        assert_near(scene.world.body(probe).unwrap().position()[1], height as f32 + 0.3, 0.01);
    }
}

#[test]
fn reported_impulses_add_up_to_the_change_of_momentum() {
    for (solver, restitution) in [(Solver::Soft, 0.0), (Solver::Exact, 0.0), (Solver::Soft, 0.6)] {
        let thrown = Body::cuboid([0.3; 3]).at([2.5, 2.0, 3.5]).velocity([0.5, -3.0, 0.0]);
        let floor = terrain(block([-9, -1, -9], [9, -1, 9])).report_contacts(true);
        let settings = earth().ground(None).sleep(true).solver(solver);
        let mut scene = Scene::new(settings, [thrown.mass(2.0).restitution(restitution), floor]);
        let mut sum = Vec3::ZERO;
        for _ in 0..300 {
            scene.run(DT);
            for hit in scene.world.impulses() {
                let side = usize::from(hit.bodies()[1] == Some(scene.ids[0]));
                sum += Vec3::from(hit.impulse()) * [-1.0, 1.0][side];
                let [x, _, z] = hit.point().map(|part| part.floor() as i32);
                assert_eq!([hit.cells()[side], hit.cells()[1 - side]], [None, Some([x, -1, z])]);
            }
        }
        assert!(scene.all_asleep());
        assert_near_vector(sum, [-1.0, 2.0 * (3.0 + 5.0 * G), 0.0], 0.1);
    }
}

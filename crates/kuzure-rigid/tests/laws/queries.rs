//! Casts and overlaps, against brute force.

use kuzure_core::math::{Quat, Vec3};
use kuzure_rigid::{Body, BodyKind, Filter, HeightField, Shape, World};

use crate::scenes::*;

fn random(rng: &mut fastrand::Rng, size: f32) -> Vec3 {
    Vec3::from([0; 3].map(|_| size * (2.0 * rng.f32() - 1.0)))
}

/// The signed distance from a point to a body, worked out from its definition.
fn distance(body: &kuzure_rigid::BodyRef<'_>, point: Vec3) -> f32 {
    let p = Quat::from(body.rotation()).inverse().rotate(point - body.position().into());
    let outside = |q: Vec3| q.max(Vec3::ZERO).length() + q.max_element().min(0.0);
    match body.shape() {
        Shape::Sphere { radius } => p.length() - radius,
        Shape::Capsule { half_height, radius } => {
            Vec3 { y: (p.y.abs() - half_height).max(0.0), ..p }.length() - radius
        }
        Shape::Cylinder { half_height, radius } => {
            outside(Vec3::new(p.x.hypot(p.z) - radius, p.y.abs() - half_height, -1.0))
        }
        Shape::Cuboid { half_extents } => outside(p.abs() - (*half_extents).into()),
        // The hulls of `medley` are boxes.
        Shape::Hull(corners) => outside(p.abs() - Vec3::from(corners[0]).abs()),
        _ => unreachable!(),
    }
}

/// A tumbling heap in which some bodies sleep, and some have been moved or added since the last step.
fn disturbed_heap(seed: u64) -> Scene {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut scene = Scene::new(earth().sleep(true), medley(60, seed));
    scene.run(0.5 + seed as f32);
    for index in 0..5 {
        scene
            .edit(index)
            .set_pose(random(&mut rng, 3.0) + Vec3::new(0.0, 4.0, 0.0), turn(1.0, 2.0, 0.3))
            .unwrap();
        scene
            .world
            .add(Body::sphere(0.3).at(random(&mut rng, 3.0)).kind(BodyKind::Static))
            .unwrap();
    }
    scene
}

fn clearance(world: &World, point: Vec3) -> f32 {
    world.bodies().map(|body| distance(&body, point)).fold(point.y, f32::min)
}

#[test]
fn casts_stop_where_brute_force_first_finds_a_surface() {
    for seed in 0..12 {
        let (scene, mut rng) = (disturbed_heap(seed), fastrand::Rng::with_seed(seed));
        let (world, mut bodies_met) = (&scene.world, 0);
        for take in 0..200 {
            let origin = random(&mut rng, 5.0) + Vec3::new(0.0, 5.5, 0.0);
            let (direction, radius) =
                ((random(&mut rng, 2.0) - origin).normalized(), [0.0, 0.3][take % 2]);
            let hit = match take % 2 {
                0 => world.cast_ray(origin, direction * 3.0, 8.0, Filter::default()),
                _ => world.cast_shape(
                    &Shape::sphere(radius),
                    (origin, Quat::IDENTITY),
                    direction,
                    8.0,
                    Filter::default(),
                ),
            };
            let (hit, gap) =
                (hit.unwrap(), |along: f32| clearance(world, origin + direction * along) - radius);
            let end = hit.map_or(8.0, |hit| hit.distance());
            assert!(
                end == 0.0 || (0..=100_u8).all(|part| gap(end * f32::from(part) / 100.0) > -2e-3)
            );
            if let Some(hit) = hit.filter(|hit| hit.distance() > 0.0) {
                let (point, normal) = (Vec3::from(hit.point()), Vec3::from(hit.normal()));
                let from_body = |point: Vec3| {
                    hit.body().map_or(point.y, |id| distance(&world.body(id).unwrap(), point))
                };
                assert_near(gap(end), 0.0, 2e-3);
                assert_near(from_body(point), 0.0, 2e-3);
                assert_near(from_body(point + normal * 0.1), 0.1, 0.01);
                bodies_met += usize::from(hit.body().is_some());
            } else {
                assert_eq!(hit.is_some(), gap(0.0) < 0.0);
            }
        }
        assert!(bodies_met > 30);
    }
}

#[test]
fn overlaps_are_those_of_brute_force() {
    for seed in 0..4 {
        let (scene, mut rng) = (disturbed_heap(seed), fastrand::Rng::with_seed(seed));
        for _ in 0..100 {
            let (centre, radius) = (random(&mut rng, 3.0), 0.1 + rng.f32());
            let found = scene
                .world
                .overlaps(&Shape::sphere(radius), (centre, Quat::IDENTITY), Filter::default())
                .unwrap();
            let gaps = scene
                .world
                .bodies()
                .map(|body| (Some(body.id()), distance(&body, centre) - radius));
            for (id, gap) in
                gaps.chain([(None, centre.y - radius)]).filter(|(_, gap)| gap.abs() > 2e-3)
            {
                assert_eq!(found.contains(&id), gap < 0.0);
            }
        }
    }
}

#[test]
fn rays_find_the_height_of_terrain_and_the_cell_of_voxels() {
    let heights: Vec<f32> =
        (0..81_u8).map(|at| 0.5 * f32::from(at % 9) - 0.25 * f32::from(at / 9)).collect();
    let slope = Body::new(Shape::HeightField(HeightField::new(heights, 9, [1.0, 1.0])));
    let bodies =
        [slope, voxels(block([20, 0, 0], [29, 3, 9]))].map(|body| body.kind(BodyKind::Static));
    let scene = Scene::new(space(), bodies);
    let down = |x: f32, z: f32| {
        scene
            .world
            .cast_ray([x, 1e3, z], [0.0, -1.0, 0.0], f32::INFINITY, Filter::default())
            .unwrap()
    };
    // These pass through the corners and edges of the triangles.
    for [x, _, z] in block([-7, 0, -7], [7, 0, 7]).map(|cell| cell.map(|part| 0.5 * part as f32)) {
        assert_near(down(x, z).unwrap().point()[1], 0.5 * (x + 4.0) - 0.25 * (z + 4.0), 1e-3);
    }
    assert_eq!(down(27.5, 8.2).unwrap().cell(), Some([27, 3, 8]));
    assert_eq!(down(10.0, 0.0), None);
}

#[test]
fn a_filter_hides_layers_sensors_and_one_body() {
    let scene = Scene::new(
        earth(),
        [cube(0.0, 6.0, 0.0).sensor(true), cube(0.0, 4.0, 0.0).layers(2), cube(0.0, 2.0, 0.0)],
    );
    let first = |filter| {
        scene
            .world
            .cast_ray([0.0, 9.0, 0.0], [0.0, -1.0, 0.0], 20.0, filter)
            .unwrap()
            .unwrap()
            .body()
    };
    let all = Filter::default();
    let found =
        [all.sensors(true), all, all.layers(1), all.layers(1).except(scene.ids[2])].map(first);
    assert_eq!(found, [Some(scene.ids[0]), Some(scene.ids[1]), Some(scene.ids[2]), None]);
}

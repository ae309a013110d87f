//! Shapes of millimetres and centimetres, and floors made of several pieces.

use fastrand::Rng;
use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, BodyKind, Filter, Mesh, Shape};

use crate::scenes::*;

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn square(from: f32, to: f32, half_width: f32) -> Shape {
    let corners = [[from, -half_width], [from, half_width], [to, half_width], [to, -half_width]];
    Shape::Mesh(Mesh::new(corners.map(|[x, z]| [x, 0.0, z]), [[0, 1, 2], [0, 2, 3]]))
}

fn slab(from: f32, to: f32) -> Shape {
    Shape::hull(
        block([0; 3], [1; 3])
            .map(|[x, y, z]| [[from, to][x as usize], y as f32 - 1.0, 10.0 * z as f32 - 5.0]),
    )
}

fn pebble(rng: &mut Rng, size: f32) -> Shape {
    Shape::hull((0..12).map(|_| [0; 3].map(|_| size * (rng.f32() - 0.5))))
}

fn coin() -> Shape {
    Shape::cylinder(0.001, 0.012)
}

#[test]
fn small_hulls_and_cylinders_land_on_large_triangles_and_fall_asleep() {
    let mut rng = Rng::with_seed(3);
    for size in [0.01, 0.03, 0.1].repeat(4) {
        let dropped = (0..100_u8).map(|index| {
            let shape = if index % 4 == 0 {
                Shape::cylinder(0.2 * size, 0.5 * size)
            } else {
                pebble(&mut rng, size)
            };
            let place = [index / 10, index % 10].map(|it| 3.0 * f32::from(it) - 15.0);
            let body = Body::new(shape).at([place[0], 0.1 + 2.0 * rng.f32(), place[1]]);
            // A cylinder on its side would roll for ever.
            body.rotated([0; 4].map(|_| rng.f32() - 0.5)).angular_damping(if index % 4 == 0 {
                3.0
            } else {
                0.0
            })
        });
        let floor = Body::new(square(-100.0, 100.0, 100.0)).kind(BodyKind::Static);
        let mut scene = Scene::new(earth().ground(None).sleep(true), dropped.chain([floor]));
        assert!((0..20).any(|_| scene.run(1.0).all_asleep()), "{size} m");
        let heights = (0..100).map(|index| scene.body(index).center_of_mass()[1]);
        assert!(heights.into_iter().all(|height| (0.0..size).contains(&height)), "{size} m");
    }
}

#[test]
fn a_body_keeps_its_speed_across_the_seam_of_two_meshes_or_hulls() {
    let halves =
        [[square(-10.0, 0.0, 5.0), square(0.0, 10.0, 5.0)], [slab(-10.0, 0.0), slab(0.0, 10.0)]];
    for floor in halves {
        for shape in [Shape::cuboid([0.25; 3]), Shape::cylinder(0.25, 0.25), Shape::sphere(0.25)] {
            let slider = Body::new(shape.clone())
                .at([-2.0, 0.25, 0.3])
                .velocity([3.0, 0.0, 0.0])
                .friction(0.0);
            let tiles = floor.clone().map(|tile| Body::new(tile).kind(BodyKind::Static));
            let mut scene = Scene::new(earth().ground(None), [slider].into_iter().chain(tiles));
            let top = (0..90).map(|_| scene.run(DT).position(0).y).fold(0.0, f32::max);
            assert!(
                top < 0.252 && (scene.velocity(0).x - 3.0).abs() < 0.01,
                "{shape:?}: {top}, {:?}",
                scene.velocity(0)
            );
        }
    }
}

#[test]
fn a_stack_of_coins_keeps_its_height() {
    let coins =
        (0..20_u8).map(|level| Body::new(coin()).at([0.0, 0.001 + 0.002 * f32::from(level), 0.0]));
    assert_near(Scene::new(earth(), coins).run(5.0).position(19).y, 0.039, 3e-4);
}

#[test]
fn rays_from_afar_hit_the_face_of_a_coin() {
    let rim = (0..24_u8).map(|step| f32::from(step * 10).to_radians() * 1.5);
    let prism =
        Shape::hull(rim.flat_map(|angle| {
            [-0.001, 0.001].map(|y| [0.012 * angle.cos(), y, 0.012 * angle.sin()])
        }));
    let mut rng = Rng::with_seed(1);
    for shape in [coin(), prism] {
        let scene = Scene::new(space(), [Body::new(shape)]);
        for _ in 0..200 {
            let target = Vec3::new(0.016 * rng.f32() - 0.008, 0.001, 0.016 * rng.f32() - 0.008);
            let away = Vec3::new(rng.f32() - 0.5, 1.0, rng.f32() - 0.5).normalized();
            let hit = scene.world.cast_ray(target + away * 3.0, -away, 10.0, Filter::default());
            assert_near_vector(hit.unwrap().unwrap().point(), target, 1e-5);
        }
    }
}

#[test]
fn a_cast_from_contact_hits_only_what_it_moves_into() {
    for floor in [None, Some(slab(-5.0, 5.0)), Some(square(-5.0, 5.0, 5.0))] {
        let settings = if floor.is_some() { space() } else { earth() };
        let scene =
            Scene::new(settings, floor.map(|shape| Body::new(shape).kind(BodyKind::Static)));
        for shape in [Shape::cuboid([0.5; 3]), Shape::capsule(0.25, 0.25), Shape::sphere(0.5)] {
            let cast = |direction: [f32; 3]| {
                let hit = scene.world.cast_shape(
                    &shape,
                    ([0.0, 0.5, 0.0], UPRIGHT),
                    direction,
                    1.0,
                    Filter::default(),
                );
                hit.unwrap().map(|hit| hit.distance())
            };
            assert_eq!(
                [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [1.0, -1.0, 0.0]].map(cast),
                [None, None, Some(0.0)]
            );
        }
    }
}

#[test]
fn a_chip_between_two_boulders_gives_them_no_energy() {
    let mut rng = Rng::with_seed(5);
    let gain = |round: usize| {
        let mut tilt = |scale: f32| {
            [0, 1, 2, 3].map(|at| if at == 3 { 1.0 } else { scale * (rng.f32() - 0.5) })
        };
        let chip = [0.005, 0.02, 0.1][round % 3];
        let bodies = [
            Body::cuboid([4.0, 3.0, 8.0]).at([0.0, 10.0, 0.0]).rotated(tilt(0.6)).density(7000.0),
            Body::cuboid([chip, chip, 0.5 * chip])
                .at([0.0, 21.0, 0.0])
                .rotated(tilt(4.0))
                .density(150.0),
            Body::cuboid([0.7, 1.5, 0.6]).at([0.0, 23.0, 0.0]).rotated(tilt(4.0)).density(4000.0),
        ];
        let mut scene = Scene::new(earth(), bodies);
        let start = scene.energy();
        let (mut most, mut fastest) = (0.0_f32, 0.0_f32);
        for _ in 0..300 {
            most = most.max((scene.run(1.0 / 60.0).energy() / start) as f32);
            fastest = fastest.max(Vec3::from(scene.body(1).velocity()).length());
        }
        assert!(fastest < 150.0, "round {round}: {fastest} m/s");
        (format!("round {round}"), most)
    };
    assert_all_at_most(1.001, (0..60).map(gain));
}

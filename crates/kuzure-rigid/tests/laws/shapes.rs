//! Each shape on each kind of ground.

use std::f32::consts::{FRAC_PI_2, PI};

use kuzure_core::math::{Quat, Vec3};
use kuzure_rigid::{Body, BodyKind, HeightField, Mesh, Part, Settings, Shape, World};

use crate::scenes::*;

/// Level floors at y = 0, from −4 to 44 in x.
fn floors() -> Vec<(&'static str, Settings, Vec<Body>)> {
    let corner = |index: u32| [(index % 49) as f32 - 4.0, 0.0, (index / 49) as f32 - 4.0];
    // Half of the triangles are wound the other way, and none shares a vertex.
    let squares = (0..8).flat_map(|row| (0..48).map(move |column| 49 * row + column));
    let soup: Vec<_> =
        squares.flat_map(|at| [at, at + 1, at + 50, at, at + 49, at + 50]).map(corner).collect();
    let indices: Vec<_> =
        (0..soup.len() as u32 / 3).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    let field = HeightField::new(vec![0.0; 61 * 11], 61, [0.8, 0.8]);
    let ribs = block([-4, -2, -4], [44, -2, 4]).filter(|[x, _, z]| (x + z) % 3 == 0);
    let bodies = [
        ("slab", vec![Body::cuboid([500.0, 1.0, 500.0]).at([0.0, -1.0, 0.0])]),
        (
            "tiles",
            block([-4, 0, -4], [44, 0, 4])
                .map(|[x, _, z]| cube(x as f32, -0.5, z as f32))
                .collect(),
        ),
        ("mesh", vec![Body::new(Shape::Mesh(Mesh::new(soup, indices)))]),
        ("height field", vec![Body::new(Shape::HeightField(field)).at([20.0, 0.0, 0.0])]),
        ("voxels", vec![voxels(block([-4, -1, -4], [44, -1, 4]).chain(ribs))]),
    ];
    let fixed =
        |bodies: Vec<Body>| bodies.into_iter().map(|body| body.kind(BodyKind::Static)).collect();
    let others = bodies.map(|(name, bodies)| (name, earth().ground(None), fixed(bodies)));
    [("ground", earth(), Vec::new())].into_iter().chain(others).collect()
}

fn on_each_floor(bodies: &[Body], test: impl Fn(&mut Scene)) {
    for (name, settings, floor) in floors() {
        println!("{name}: {:?}", bodies[0]);
        test(&mut Scene::new(settings.sleep(true), bodies.iter().cloned().chain(floor)));
    }
}

/// A prism along y, 1 m high, whose corners are 0.5 m from its axis.
fn prism(sides: u8) -> Shape {
    let corner = |index: u8| {
        let angle = 2.0 * PI * f32::from(index / 2) / f32::from(sides);
        [0.5 * angle.cos(), f32::from(index % 2) - 0.5, 0.5 * angle.sin()]
    };
    Shape::hull((0..2 * sides).map(corner))
}

fn lying(shape: Shape) -> Body {
    Body::new(shape).rotated(turn(FRAC_PI_2, 0.0, 0.0))
}

/// Two capsules side by side, 1 m high.
fn raft(turned: f32) -> Body {
    let log = |x| {
        Part::new(Shape::capsule(0.8, 0.5)).at([x, 0.0, 0.0]).rotated(turn(FRAC_PI_2, 0.0, 0.0))
    };
    Body::new(Shape::compound([log(-0.6), log(0.6)])).rotated(turn(0.0, turned, 0.0))
}

#[test]
fn each_shape_lands_and_comes_to_rest_on_each_floor() {
    let flat = [Shape::cuboid([0.5; 3]), Shape::cylinder(0.5, 0.7), prism(7)].map(Body::new);
    let round =
        [Shape::sphere(0.5), Shape::capsule(0.6, 0.5), Shape::cylinder(0.6, 0.5)].map(lying);
    for body in flat.into_iter().chain(round).chain([raft(0.3)]) {
        on_each_floor(&[body.at([0.3, 1.5, 0.1])], |scene| {
            assert!(scene.run(4.0).body(0).is_asleep());
            assert_near_vector(scene.position(0), [0.3, 0.5, 0.1], 0.05);
            assert_near(scene.position(0).y, 0.5, 0.002);
        });
    }
}

#[test]
fn round_shapes_roll_across_each_floor_at_the_speed_that_their_inertia_leaves() {
    // A capsule is a cylinder and a ball, here of volumes 3 to 2.
    let capsule = (3.0 * 0.5 + 2.0 * 0.4) / 5.0;
    for (shape, inertia) in [
        (Shape::sphere(0.5), 0.4),
        (Shape::cylinder(0.5, 0.5), 0.5),
        (Shape::capsule(0.5, 0.5), capsule),
    ] {
        on_each_floor(&[lying(shape).at([0.0, 0.5, 0.2]).velocity([7.0, 0.0, 0.0])], |scene| {
            for _ in 0..360 {
                assert_near(scene.run(DT).position(0).y, 0.5, 0.003);
            }
            assert_near_vector(scene.velocity(0), [7.0 / (1.0 + inertia), 0.0, 0.0], 0.05);
        });
    }
}

#[test]
fn a_long_prism_rolls_over_its_edges_on_each_floor_without_sinking_in() {
    let corners = [-3.0, 3.0].into_iter().flat_map(|z| {
        (0..6_u8).map(move |side| {
            turn(0.0, 0.0, PI / 3.0 * f32::from(side)).rotate(Vec3::new(0.5, 0.0, z))
        })
    });
    for speed in [1.0, 2.0, 5.0] {
        let log =
            Body::new(Shape::hull(corners.clone().map(<[f32; 3]>::from))).at([0.0, 0.44, 0.1]);
        let log = log.velocity([speed, 0.0, 0.0]).angular_velocity([0.0, 0.0, -2.0 * speed]);
        on_each_floor(&[log], |scene| {
            for _ in 0..480 {
                let rotation = Quat::from(scene.run(DT).body(0).rotation());
                let lowest = corners.clone().map(|it| rotation.rotate(it).y).fold(0.0, f32::min);
                assert!(scene.position(0).y + lowest > -0.005, "{}", scene.position(0).y + lowest);
            }
            assert!(scene.all_asleep());
        });
    }
}

#[test]
fn flat_shapes_glide_across_each_floor_without_catching() {
    for shape in [Shape::cuboid([0.5; 3]), Shape::cylinder(0.5, 0.7), prism(5)] {
        let glider = Body::new(shape).at([0.0, 0.5, 0.2]).velocity([10.0, 0.0, 0.4]).friction(0.0);
        on_each_floor(&[glider], |scene| {
            assert_near_vector(scene.run(4.0).position(0), [40.0, 0.5, 1.8], 0.05)
        });
    }
}

#[test]
fn each_shape_stacks_on_each_floor() {
    let kinds: [fn(f32) -> Body; 4] = [
        |level| Body::cuboid([0.5; 3]).rotated(turn(0.0, level, 0.0)),
        |_| Body::new(Shape::cylinder(0.5, 0.5)),
        |level| Body::new(prism(9)).rotated(turn(0.0, level, 0.0)),
        |level| raft(FRAC_PI_2 * level),
    ];
    for kind in kinds {
        let stack =
            [0.0, 1.0, 2.0, 3.0].map(|level| kind(level).at([0.02 * level, 0.5 + level, 0.1]));
        on_each_floor(&stack, |scene| {
            assert!(scene.run(5.0).all_asleep());
            assert!(scene.largest_move() < 0.01, "{}", scene.largest_move());
        });
    }
}

#[test]
fn a_heap_of_every_shape_settles_in_a_bowl_without_sinking_in() {
    let heights: Vec<f32> = (0..21 * 21)
        .map(|at| 0.02 * ((at % 21 - 10_i32).pow(2) + (at / 21 - 10_i32).pow(2)) as f32)
        .collect();
    let bowl = Body::new(Shape::HeightField(HeightField::new(heights, 21, [0.6, 0.6])))
        .kind(BodyKind::Static);
    let mut scene =
        Scene::new(earth().sleep(true).ground(None), medley(48, 3).into_iter().chain([bowl]));
    let start = scene.energy();
    assert!((0..40).any(|_| {
        assert!(scene.run(1.0).energy() < start);
        scene.all_asleep()
    }));
    assert!((0..48).all(|index| scene.position(index).y > 0.1));
    assert!(scene.world.contacts().all(|contact| contact.depth() < 0.02));
}

#[test]
fn long_and_flat_shapes_stay_on_top_of_hills() {
    let height = |x: f32, z: f32| 5.0 * (x / 6.0).sin() * (z / 6.0).cos();
    let board =
        block([0; 3], [1; 3]).map(|[x, y, z]| [4.0 * x as f32 - 2.0, 0.1 * y as f32, z as f32]);
    let shapes = [
        Shape::cuboid([3.0, 0.2, 3.0]),
        Shape::cuboid([2.0, 0.05, 0.3]),
        Shape::capsule(3.0, 0.08),
        Shape::cylinder(0.1, 2.5),
        Shape::hull(board),
    ];
    for (pitch, side) in [(3.0, 61_u32), (1.0, 181)] {
        let at = |index: u32| (index as f32 - (side / 2) as f32) * pitch;
        let corner = |index: u32| {
            let (x, z) = (at(index % side), at(index / side));
            [x, height(x, z), z]
        };
        let corners: Vec<_> = (0..side * side).map(corner).collect();
        let squares = (0..side * (side - 1)).filter(|index| index % side + 1 < side);
        let triangles: Vec<_> = squares
            .flat_map(|it| [[it, it + side, it + 1], [it + 1, it + side, it + side + 1]])
            .collect();
        let field =
            HeightField::new(Vec::from_iter(corners.iter().map(|it| it[1])), side as _, [pitch; 2]);
        for hills in [Shape::Mesh(Mesh::new(corners, triangles)), Shape::HeightField(field)] {
            for (seed, shape) in (0..).zip(&shapes) {
                let mut rng = fastrand::Rng::with_seed(seed);
                let body = |[x, _, z]: [i32; 3]| {
                    Body::new(shape.clone())
                        .at([9.0 * x as f32, 11.0, 9.0 * z as f32])
                        .rotated([0; 4].map(|_| rng.f32() - 0.5))
                        .angular_velocity([0; 3].map(|_| 10.0 * rng.f32() - 5.0))
                };
                let hills = Body::new(hills.clone()).kind(BodyKind::Static);
                let bodies = block([-4, 0, -4], [3, 0, 3]).map(body).chain([hills]);
                let mut scene = Scene::new(earth().ground(None).sleep(true), bodies);
                scene.run(7.0);
                let places = (0..64).map(|body| scene.position(body));
                let under = places.filter(|it| it.y < height(it.x, it.z) - 1.0).count();
                assert_eq!(under, 0, "{shape:?} at a pitch of {pitch} m");
            }
        }
    }
}

#[test]
fn a_hull_has_the_mass_and_inertia_of_the_solid_that_it_encloses() {
    let tilt = turn(0.3, -0.8, 0.5);
    let corners = block([0; 3], [1; 3]).map(|cell| Vec3::from(cell.map(|part| part as f32 - 0.5)));
    let place = |corner: Vec3| {
        tilt.rotate(corner.component_mul([0.02, 0.04, 0.1].into())) + Vec3::splat(0.1)
    };
    let pairs = [
        (
            Body::new(Shape::hull(corners.chain([Vec3::ZERO]).map(place))),
            Body::cuboid([0.01, 0.02, 0.05]).rotated(tilt),
        ),
        (Body::new(prism(120)), Body::new(Shape::cylinder(0.5, 0.5))),
    ];
    for pair in pairs {
        let scene = Scene::new(
            space(),
            <[Body; 2]>::from(pair).map(|body| body.angular_velocity([1.0, 2.0, 3.0])),
        );
        let momentum = Vec3::from(scene.body(1).angular_momentum());
        assert_near(scene.body(0).mass() / scene.body(1).mass(), 1.0, 1e-3);
        assert_near_vector(scene.body(0).angular_momentum(), momentum, 2e-3 * momentum.length());
    }
}

#[test]
fn shapes_that_make_no_solid_are_refused_by_name() {
    let triangle =
        |last| Shape::Mesh(Mesh::new([[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]], [[0, 1, last]]));
    let tilted_square = [[0.0; 3], [1.0, 1.0, 0.0], [0.0, 1.0, 1.0], [1.0, 2.0, 1.0]];
    for (shape, name) in [
        (Shape::hull(tilted_square), "points"),
        (Shape::hull([[1.0; 3]; 9]), "points"),
        (Shape::capsule(1.0, 0.0), "radius"),
        (triangle(3), "triangles"),
        (triangle(2), "kind"),
        (Shape::HeightField(HeightField::new([0.0; 5], 2, [1.0; 2])), "heights"),
    ] {
        let error = World::default().add(Body::new(shape)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("`{name}`")), "{error}");
    }
}

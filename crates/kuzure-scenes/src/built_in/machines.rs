//! Built-in scenes with joints.

use std::f32::consts::FRAC_PI_2;

use kuzure_core::math::{Quat, Vec3};
use kuzure_core::shape::{BodyKind, HeightField, Part, Shape};
use kuzure_files::scene::{BodySpec, JointSpec, JointType, SceneSpec, SpringSpec, Weight};

use super::{block, gradient, scene, static_block, vary_brightness};

const IRON: [u8; 3] = [58, 62, 72];
const STEEL: [u8; 3] = [150, 156, 168];
const WOOD: [u8; 3] = [196, 148, 96];
const Z_AXIS: [f32; 3] = [0.0, 0.0, 1.0];

fn body(shape: Shape, position: impl Into<[f32; 3]>, mass: f32, color: [u8; 3]) -> BodySpec {
    BodySpec {
        weight: Weight::Mass(mass),
        color: Some(color),
        ..BodySpec::new(shape, position.into())
    }
}

fn named(name: &str, body: BodySpec) -> BodySpec {
    BodySpec { name: Some(name.into()), ..body }
}

fn joint(kind: JointType, bodies: [usize; 2], anchors: [Vec3; 2]) -> JointSpec {
    JointSpec {
        anchors: anchors.map(|anchor| Some(anchor.into())),
        axis: Z_AXIS,
        ..JointSpec::new(kind, bodies.map(Some))
    }
}

fn rotation_vector(x: f32, y: f32, z: f32) -> Quat {
    Quat::from_rotation_vector(Vec3::new(x, y, z))
}

/// A ball on a chain swings from a gantry into a tower of about `count` bricks.
pub(super) fn wrecker(count: usize, seed: u64) -> SceneSpec {
    const LINKS: usize = 14;
    const LINK_LENGTH: f32 = 0.45;
    const RADIUS: f32 = 0.9;
    let (pivot, raised) = (Vec3::new(0.0, 9.0, 0.0), rotation_vector(0.0, 0.0, -1.3));
    let along = |metres: f32| pivot + raised.rotate(Vec3::new(0.0, -metres, 0.0));
    let mut bodies = vec![
        static_block([0.2, 0.2, 2.1], [0.0, 9.2, -1.7]),
        static_block([0.25, 4.5, 0.25], [0.0, 4.5, -3.55]),
    ];
    let mut joints = Vec::new();
    for index in 0..=LINKS {
        let top = index as f32 * LINK_LENGTH;
        let link = body(
            Shape::capsule(0.36 * LINK_LENGTH, 0.08),
            along(top + 0.5 * LINK_LENGTH),
            30.0,
            STEEL,
        );
        let ball = named("wrecker", body(Shape::sphere(RADIUS), along(top + RADIUS), 3000.0, IRON));
        joints.push(joint(
            JointType::Ball,
            [if index == 0 { 0 } else { bodies.len() - 1 }, bodies.len()],
            [along(top); 2],
        ));
        bodies
            .push(BodySpec { rotation: raised.into(), ..if index < LINKS { link } else { ball } });
    }

    // Each course is a ring of eight bricks, which winds the other way from the one below.
    let (courses, first) = (count.div_ceil(8), bodies.len());
    bodies.extend((0..count).map(|index| {
        let (course, side) = (index / 8, rotation_vector(0.0, FRAC_PI_2 * (index % 4) as f32, 0.0));
        let across = [-0.75, 0.25][index % 8 / 4] * [1.0, -1.0][course % 2];
        let position = side.rotate(Vec3::new(across, 0.2 + 0.4 * course as f32, 1.0))
            + Vec3::new(2.6, 0.0, 0.0);
        let brick = block([0.49, 0.2, 0.24], position.into(), gradient(course, courses));
        BodySpec { rotation: side.into(), weight: Weight::Density(160.0), ..brick }
    }));
    vary_brightness(&mut bodies[first..], seed);
    SceneSpec { joints, ..scene(7.0, bodies) }
}

/// A rope bridge of `count` planks takes a load of barrels, and breaks under a boulder.
pub(super) fn bridge(count: usize, seed: u64) -> SceneSpec {
    const PITCH: f32 = 0.5;
    const HEIGHT: f32 = 4.0;
    let end = 0.5 * PITCH * count as f32;
    let pier =
        |side: f32| static_block([1.0, 0.5 * HEIGHT, 1.5], [side * (end + 1.0), 0.5 * HEIGHT, 0.0]);
    let plank_x = |plank: usize| (plank as f32 + 0.5) * PITCH - end;
    let plank =
        |index| body(Shape::cuboid([0.19, 0.04, 1.0]), [plank_x(index), HEIGHT, 0.0], 15.0, WOOD);
    let mut bodies: Vec<_> =
        [pier(-1.0)].into_iter().chain((0..count).map(plank)).chain([pier(1.0)]).collect();
    vary_brightness(&mut bodies[1..=count], seed);
    let ropes = (0..=count).flat_map(|gap| [-0.9, 0.9].map(|z| (gap, z))).map(|(gap, z)| {
        let at = |shift: f32| Vec3::new(plank_x(gap) - 0.5 * PITCH + shift, HEIGHT, z);
        let rope = joint(JointType::Rope, [gap, gap + 1], [at(-0.1), at(0.1)]);
        JointSpec { length: Some(0.207), breaking_force: Some(6e4), ..rope }
    });

    let barrel = |index: usize| {
        let position =
            [0.45 * end.max(4.0) * (index as f32 - 1.5), HEIGHT + 0.8 + 0.4 * index as f32, 0.0];
        BodySpec {
            rotation: rotation_vector(FRAC_PI_2, 0.0, 0.0).into(),
            ..body(Shape::cylinder(0.5, 0.36), position, 50.0, gradient(index, 4))
        }
    };
    // The boulder hangs from a hook, which is removed when the barrels have settled.
    let (hook, stone) = (Vec3::new(0.2, HEIGHT + 4.4, 0.0), Vec3::new(0.2, HEIGHT + 2.8, 0.0));
    let boulder = named("boulder", body(rock(0.85, seed), stone, 6000.0, [120, 118, 116]));
    bodies.extend((0..4).map(barrel).chain([
        BodySpec { remove_at: Some(3.5), ..static_block([0.12; 3], hook.into()) },
        boulder,
    ]));
    let hook = joint(JointType::Rope, [bodies.len() - 2, bodies.len() - 1], [hook, stone]);
    SceneSpec { joints: ropes.chain([hook]).collect(), ..scene(8.0, bodies) }
}

/// The convex hull of random points on a sphere.
fn rock(radius: f32, seed: u64) -> Shape {
    let mut random = fastrand::Rng::with_seed(seed);
    Shape::hull(
        (0..28).map(|_| Vec3::from([0; 3].map(|_| random.f32() - 0.5)).normalized() * radius),
    )
}

/// A cart with sprung, driven wheels takes `count` stones over hills.
pub(super) fn cart(count: usize, seed: u64) -> SceneSpec {
    const COLUMNS: usize = 45;
    let height = |index: usize| {
        let (x, z) = ((index % COLUMNS) as f32 * 0.5 - 11.0, (index / COLUMNS) as f32 * 0.5 - 4.0);
        let hills = 0.45 * (1.0 - libm::cosf(0.8 * (x + 7.0).max(0.0)))
            + 0.05 * libm::sinf(2.3 * x) * libm::sinf(1.7 * z);
        0.1 + hills + 0.03 * z * z
    };
    let field =
        HeightField::new((0..COLUMNS * 17).map(height).collect::<Vec<_>>(), COLUMNS, [0.5, 0.5]);
    let mut hills = BodySpec {
        kind: BodyKind::Static,
        ..body(Shape::HeightField(field), [0.0; 3], 1.0, [132, 184, 112])
    };
    hills.surface.friction = 1.0;

    let centre = Vec3::new(-9.0, 0.95, 0.0);
    let board = |half: [f32; 3], at: [f32; 3]| Part::new(Shape::cuboid(half)).at(at);
    let sides = [-1.0, 1.0].into_iter().flat_map(|side| {
        [
            board([1.2, 0.2, 0.04], [0.0, 0.25, 0.61 * side]),
            board([0.04, 0.2, 0.57], [1.16 * side, 0.25, 0.0]),
        ]
    });
    let tray = Shape::compound(sides.chain([board([1.2, 0.05, 0.65], [0.0; 3])]));
    let (mut bodies, mut joints) =
        (vec![hills, named("cart", body(tray, centre, 120.0, [232, 96, 84]))], Vec::new());
    for [x, z] in [[-0.85, -0.85], [-0.85, 0.85], [0.85, -0.85], [0.85, 0.85]] {
        let (at, hub) = (centre + Vec3::new(x, -0.3, z), bodies.len());
        let mut wheel = BodySpec {
            rotation: rotation_vector(FRAC_PI_2, 0.0, 0.0).into(),
            ..body(Shape::cylinder(0.12, 0.45), at, 20.0, IRON)
        };
        wheel.surface.friction = 1.2;
        bodies.extend([body(Shape::cuboid([0.1, 0.1, 0.16]), at, 20.0, STEEL), wheel]);
        let spring = Some(SpringSpec { rest: Some(-0.06), stiffness: 6000.0, damping: 500.0 });
        let strut = joint(JointType::Slider, [1, hub], [at; 2]);
        joints.push(JointSpec {
            axis: [0.0, 1.0, 0.0],
            limits: Some([-0.2, 0.2]),
            spring,
            ..strut
        });
        let axle = joint(JointType::Hinge, [hub, hub + 1], [at; 2]);
        joints.push(JointSpec { motor: Some([-5.2, 250.0]), name: Some("axle".into()), ..axle });
    }
    bodies.extend((0..count).map(|index| {
        let cell = [index % 4, index / 8, index / 4 % 2].map(|step| step as f32);
        let at = centre
            + Vec3::new(0.52 * (cell[0] - 1.5), 0.35 + 0.5 * cell[1], 0.52 * (cell[2] - 0.5));
        body(rock(0.25, seed.wrapping_add(index as u64)), at, 8.0, gradient(index, count))
    }));
    SceneSpec { joints, ..scene(8.0, bodies) }
}

//! Scenes and measures that the tests share.

use kuzure_core::math::{Quat, Vec3};
use kuzure_rigid::{Body, BodyId, BodyKind, Joint, Part, Settings, Shape, Solver, Voxels, World};

pub const G: f32 = 10.0;
pub const DT: f32 = 1.0 / 60.0;

/// A round value of gravity, and no sleep to hide a slow failure.
pub fn earth() -> Settings {
    Settings::default().gravity([0.0, -G, 0.0]).sleep(false).threads(1)
}

pub fn space() -> Settings {
    earth().gravity([0.0; 3]).ground(None)
}

/// Runs a test under each solver that claims to follow the laws.
pub fn with_each_solver(settings: Settings, test: impl Fn(Settings)) {
    for solver in [Solver::Soft, Solver::Exact, Solver::default()] {
        println!("{solver:?}");
        test(settings.clone().solver(solver));
    }
}

pub struct Scene {
    pub world: World,
    pub ids: Vec<BodyId>,
    starts: Vec<Vec3>,
}

impl Scene {
    pub fn new(settings: Settings, bodies: impl IntoIterator<Item = Body>) -> Self {
        let mut world = World::new(settings).unwrap();
        let ids = bodies.into_iter().map(|body| world.add(body).unwrap()).collect();
        let starts = world.bodies().map(|body| body.position().into()).collect();
        Self { world, ids, starts }
    }

    pub fn run(&mut self, seconds: f32) -> &mut Self {
        for _ in 0..(seconds / DT).round() as u32 {
            self.world.step(DT).unwrap();
        }
        self
    }

    pub fn body(&self, index: usize) -> kuzure_rigid::BodyRef<'_> {
        self.world.body(self.ids[index]).unwrap()
    }

    pub fn edit(&mut self, index: usize) -> kuzure_rigid::BodyMut<'_> {
        self.world.body_mut(self.ids[index]).unwrap()
    }

    pub fn position(&self, index: usize) -> Vec3 {
        self.body(index).position().into()
    }

    pub fn velocity(&self, index: usize) -> Vec3 {
        self.body(index).velocity().into()
    }

    pub fn moved(&self, index: usize) -> f32 {
        (self.position(index) - self.starts[index]).length()
    }

    pub fn largest_move(&self) -> f32 {
        (0..self.ids.len()).map(|index| self.moved(index)).max_by(f32::total_cmp).unwrap()
    }

    pub fn top_speed(&self) -> f32 {
        let speeds = (0..self.ids.len()).map(|index| self.velocity(index).length());
        speeds.max_by(f32::total_cmp).unwrap()
    }

    pub fn energy(&self) -> f64 {
        self.world.bodies().map(|body| f64::from(body.energy())).sum()
    }

    pub fn all_asleep(&self) -> bool {
        self.world.bodies().all(|body| body.is_asleep() || body.kind() == BodyKind::Static)
    }
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn assert_near_vector(value: impl Into<Vec3>, expected: impl Into<Vec3>, tolerance: f32) {
    let (value, expected) = (value.into(), expected.into());
    assert!(
        (value - expected).length() <= tolerance,
        "{value:?} is not {expected:?} ± {tolerance}"
    );
}

pub fn cube(x: f32, y: f32, z: f32) -> Body {
    Body::cuboid([0.5; 3]).at([x, y, z])
}

pub fn ball(x: f32, y: f32, z: f32) -> Body {
    Body::sphere(0.5).at([x, y, z])
}

pub fn turn(x: f32, y: f32, z: f32) -> Quat {
    Quat::from_rotation_vector(Vec3::new(x, y, z))
}

/// A table 1 m high, as a compound whose origin is on the floor.
pub fn table() -> Shape {
    let leg = |(x, z)| Part::new(Shape::cuboid([0.1, 0.4, 0.1])).at([x, 0.4, z]);
    let top = Part::new(Shape::cuboid([1.0, 0.1, 1.0])).at([0.0, 0.9, 0.0]);
    Shape::compound(
        [(-0.8, -0.8), (-0.8, 0.8), (0.8, -0.8), (0.8, 0.8)].map(leg).into_iter().chain([top]),
    )
}

/// Unit cubes, each up to `jitter` off the line and `lean` further along x than the one below.
pub fn tower(count: u16, jitter: f32, lean: f32) -> Vec<Body> {
    let mut rng = fastrand::Rng::with_seed(count.into());
    let mut shift = move || jitter * (2.0 * rng.f32() - 1.0);
    (0..count)
        .map(f32::from)
        .map(|level| cube(shift() + lean * level, 0.5 + level, shift()))
        .collect()
}

pub fn pyramid(base: u16) -> Vec<Body> {
    let row = |level: u16| {
        let left = -0.5 * f32::from(base - level - 1);
        (0..base - level)
            .map(move |place| cube(left + f32::from(place), 0.5 + f32::from(level), 0.0))
    };
    (0..base).flat_map(row).collect()
}

/// Boxes, balls and compounds in the air, turned at random, `side` by `side` in each layer.
pub fn heap(count: u16, side: u16, seed: u64) -> Vec<Body> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut body = |index: u16| {
        let half = [0; 3].map(|_| 0.2 + 0.3 * rng.f32());
        let shape = match rng.u8(..8) {
            0 => Shape::sphere(half[0]),
            1 => Shape::compound([
                Part::new(Shape::cuboid([0.5, 0.15, 0.2])),
                Part::new(Shape::cuboid([0.15, 0.2, 0.2])).at([0.35, 0.35, 0.0]),
            ]),
            _ => Shape::cuboid(half),
        };
        let cell = [index % side, index / (side * side), index / side % side].map(f32::from);
        let place = [1.5 * cell[0], 1.0 + 1.5 * cell[1], 1.5 * cell[2]];
        Body::new(shape).at(place).rotated([0; 4].map(|_| rng.f32() - 0.5))
    };
    (0..count).map(&mut body).collect()
}

/// The cells from one corner to another, both included.
pub fn block(from: [i32; 3], to: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    let range = move |axis: usize| from[axis]..=to[axis];
    range(0).flat_map(move |x| range(1).flat_map(move |y| range(2).map(move |z| [x, y, z])))
}

pub fn voxels(cells: impl IntoIterator<Item = [i32; 3]>) -> Body {
    let mut voxels = Voxels::new(1.0);
    cells.into_iter().for_each(|cell| voxels.set(cell, 1.0));
    Body::new(Shape::Voxels(voxels))
}

/// Convex shapes of every kind in the air around the y axis, damped so that the round ones stop rolling.
pub fn medley(count: u16, seed: u64) -> Vec<Body> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut body = |index: u16| {
        let half @ [a, b, _] = [0; 3].map(|_| 0.15 + 0.2 * rng.f32());
        let corner =
            |cell: [i32; 3]| [0, 1, 2].map(|axis| half[axis] * (2 * cell[axis] - 1) as f32);
        let shape = match index % 5 {
            0 => Shape::sphere(a),
            1 => Shape::capsule(a, 0.8 * b),
            2 => Shape::cylinder(a, b),
            3 => Shape::hull(block([0; 3], [1; 3]).map(corner)),
            _ => Shape::cuboid(half),
        };
        let cell = [index % 4, index / 16, index / 4 % 4].map(f32::from);
        let place = [1.3 * cell[0] - 2.0, 2.0 + 1.3 * cell[1], 1.3 * cell[2] - 2.0];
        Body::new(shape).at(place).rotated([0; 4].map(|_| rng.f32() - 0.5)).angular_damping(1.0)
    };
    (0..count).map(&mut body).collect()
}

/// Asserts that every case's figure is at most `bound`, and lists those that are not.
#[track_caller]
pub fn assert_all_at_most(bound: f32, cases: impl IntoIterator<Item = (String, f32)>) {
    let cases: Vec<_> = cases.into_iter().inspect(|(case, it)| println!("{case}: {it}")).collect();
    let over: Vec<_> = cases.iter().filter(|(_, it)| it.is_nan() || *it > bound).collect();
    assert!(!cases.is_empty() && over.is_empty(), "over {bound}: {over:?}");
}

/// Links of 1 kg and `size` metres that hang from the world by ball joints, and a `load` in kg as the
/// last.
pub fn chain(settings: Settings, links: u8, size: f32, load: f32) -> Scene {
    let at = |index: f32| [0.0, -index * size, 0.0];
    let link = |index: u8| {
        let mass = if index + 1 == links { load } else { 1.0 };
        Body::cuboid([0.1 * size, 0.45 * size, 0.1 * size])
            .at(at(f32::from(index) + 0.5))
            .mass(mass)
    };
    let mut scene = Scene::new(settings.ground(None), (0..links).map(link));
    for index in 0..usize::from(links) {
        let above = index.checked_sub(1).map(|above| scene.ids[above]);
        scene.world.add_joint(Joint::ball(above, scene.ids[index], at(index as f32))).unwrap();
    }
    scene
}

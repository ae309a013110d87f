//! Targets, and their pasts as recordings.

use kuzure_core::frames::Recording;
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::shape::{Part, Shape};
use kuzure_rewind::{Ending, History, Options, Piece, View, solve};
use kuzure_rigid::Settings;

pub const VIEW: Aabb = Aabb { min: Vec3::new(-5.0, -1.0, -5.0), max: Vec3::new(5.0, 5.0, 5.0) };

/// A box of whole cells of 25 cm, from its lowest corner.
pub fn brick(corner: [f32; 3], cells: [f32; 3]) -> Piece {
    let half = Vec3::from(cells) * 0.125;
    Piece::new(Shape::cuboid(half), Vec3::from(corner) * 0.25 + half)
}

/// Cubes in a box whose bottom is `lift` cells up.
pub fn cubes([width, height, depth]: [usize; 3], lift: f32) -> Vec<Piece> {
    let cell = |index: usize| [index % width, index / width / depth, index / width % depth];
    let cube = |[x, y, z]: [f32; 3]| brick([x - 0.5 * width as f32, y + lift, z], [1.0; 3]);
    (0..width * height * depth).map(|index| cube(cell(index).map(|at| at as f32))).collect()
}

/// Courses of bricks in a running bond, which stand in no columns.
pub fn running_bond(courses: usize, lift: f32) -> Vec<Piece> {
    let rows = (0..courses).flat_map(|y| (0..courses - y).map(move |x| (x as f32, y as f32)));
    let pair =
        |(x, y)| [0.0, 1.0].map(|z| brick([2.0 * x + y - 6.0, y + lift, z], [2.0, 1.0, 1.0]));
    rows.flat_map(pair).collect()
}

/// Two posts and a heavy lintel with a ball on it, beside a stool that is one compound.
pub fn gate(lift: f32) -> Vec<Piece> {
    let leg = |x| Part::new(Shape::cuboid([0.1, 0.2, 0.3])).at([x, 0.2, 0.0]);
    let top = Part::new(Shape::cuboid([0.4, 0.1, 0.3])).at([0.0, 0.5, 0.0]);
    let mut pieces = vec![
        brick([-4.0, 0.0, -0.5], [1.0, 3.0, 1.0]),
        brick([3.0, 0.0, -0.5], [1.0, 3.0, 1.0]),
        Piece { mass: Some(300.0), ..brick([-4.0, 3.0, -0.5], [8.0, 1.0, 1.0]) },
        Piece::new(Shape::sphere(0.15), [0.3, 1.15, 0.0]),
        Piece::new(Shape::compound([leg(-0.3), leg(0.3), top]), [2.0, 0.0, 0.0]),
    ];
    pieces.iter_mut().for_each(|piece| piece.pose.position.y += 0.25 * lift);
    pieces
}

pub fn options(ending: Ending) -> Options {
    let forward = Settings::default().threads(1);
    Options { hold: 0.5, forward, ..Options::new(ending, View::within(VIEW)) }
}

pub struct Take {
    pub name: String,
    pub pieces: Vec<Piece>,
    pub options: Options,
    pub history: History,
    pub recording: Recording,
}

impl Take {
    pub fn new(name: &str, pieces: Vec<Piece>, options: Options) -> Self {
        let name = format!("{name}, {:?}, planar {}", options.ending, options.planar);
        let history =
            solve(&pieces, &options, &()).unwrap_or_else(|error| panic!("{name}: {error}"));
        let mut recording = Recording::default();
        history.play(&mut recording, &()).unwrap();
        Self { name, pieces, options, history, recording }
    }

    pub fn formed(&self) -> usize {
        self.history.report().formed_frame
    }
}

/// A take for each way of solving, and for each kind of shape.
pub fn takes() -> &'static [Take] {
    static TAKES: std::sync::OnceLock<Vec<Take>> = std::sync::OnceLock::new();
    TAKES.get_or_init(|| {
        let [instant, rest] = [Ending::Instant, Ending::Rest].map(options);
        let planar = |options: &Options| Options { planar: true, ..options.clone() };
        vec![
            Take::new("wall", cubes([10, 5, 1], 0.0), rest.clone()),
            Take::new("wall", cubes([10, 5, 1], 0.0), planar(&rest)),
            Take::new("mosaic", cubes([6, 1, 6], 0.0), rest.clone()),
            Take::new("bond", running_bond(6, 0.0), rest.clone()),
            Take::new("gate", gate(0.0), rest.clone()),
            Take::new("gate", gate(0.0), planar(&rest)),
            Take::new("sign", cubes([10, 5, 1], 6.0), instant.clone()),
            Take::new("sign", cubes([10, 5, 1], 4.0), planar(&instant)),
            Take::new("wall", cubes([10, 5, 1], 0.0), instant.clone()),
            Take::new("bond", running_bond(6, 2.0), instant.clone()),
            Take::new("gate", gate(2.0), instant),
            Take::new("sign", cubes([8, 2, 1], 12.0), planar(&options(Ending::Passing))),
        ]
    })
}

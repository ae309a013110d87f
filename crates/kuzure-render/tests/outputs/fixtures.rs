//! Recordings that are scripted, and ways to look at their pictures.

use std::io::Cursor;

use kuzure_core::executor::Executor;
use kuzure_core::frames::{Actor, FrameSink, Motion, Recording, StreamHeader, Surface};
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::{BodyKind, Shape};
use kuzure_render::{Error, Options, Output, Report, View, render};

pub const RED: [u8; 3] = [220, 40, 40];
pub const BACKDROP: [u8; 4] = [214, 219, 227, 255];
const SURFACE: Surface = Surface::new(0.6, 0.0);

/// An actor and its pose as a function of seconds, if it is present then.
pub struct Scripted {
    pub actor: Actor,
    path: Box<dyn Fn(f32) -> Option<Pose>>,
}

pub fn scripted(shape: Shape, path: impl Fn(f32) -> Option<Pose> + 'static) -> Scripted {
    let kind = BodyKind::Dynamic;
    let actor =
        Actor { shape, kind, mass: 1.0, surface: SURFACE, color: RED, name: None, skin: None };
    Scripted { actor, path: Box::new(path) }
}

pub fn pose(position: [f32; 3], rotation: [f32; 3]) -> Option<Pose> {
    Some(Pose { position: position.into(), rotation: Quat::from_rotation_vector(rotation.into()) })
}

/// A box that stays where it is.
pub fn cuboid_at(half: [f32; 3], position: [f32; 3]) -> Scripted {
    scripted(Shape::cuboid(half), move |_| pose(position, [0.0; 3]))
}

/// A static box in blue.
pub fn wall(half: [f32; 3], position: [f32; 3]) -> Scripted {
    let mut wall = cuboid_at(half, position);
    (wall.actor.kind, wall.actor.color) = (BodyKind::Static, [40, 40, 220]);
    wall
}

/// Records scripted actors over a ground, at 60 frames a second.
pub fn record(seconds: f32, actors: &[Scripted]) -> Recording {
    record_on(&header(), seconds, actors)
}

pub fn header() -> StreamHeader {
    StreamHeader { dt: 1.0 / 60.0, gravity: Vec3::ZERO, planar: false, ground: Some(SURFACE) }
}

pub fn record_on(header: &StreamHeader, seconds: f32, actors: &[Scripted]) -> Recording {
    let mut recording = Recording::default();
    recording.begin(header).unwrap();
    let mut numbers = vec![None; actors.len()];
    for frame in 0..=(seconds / header.dt).round() as usize {
        for (scripted, number) in actors.iter().zip(&mut numbers) {
            let still = Vec3::ZERO;
            let motion =
                |pose| Motion { pose, velocity: still, angular_velocity: still, energy: 0.0 };
            match ((scripted.path)(frame as f32 * header.dt).map(motion), *number) {
                (Some(motion), Some(number)) => recording.moved(number, &motion).unwrap(),
                (Some(motion), None) => {
                    *number = Some(recording.tracks().len());
                    recording.spawn(&scripted.actor, &motion).unwrap();
                }
                (None, Some(_)) => recording.despawn(number.take().unwrap()).unwrap(),
                (None, None) => {}
            }
        }
        recording.end_frame().unwrap();
    }
    recording
}

pub fn small(camera: &str) -> Options {
    Options { size: [160, 120], camera: camera.parse().unwrap(), ..Options::default() }
}

pub fn run(recording: &Recording, options: &Options, output: Output) -> Report {
    try_run(recording, options, output).unwrap()
}

pub fn try_run(recording: &Recording, options: &Options, output: Output) -> Result<Report, Error> {
    render(recording, options, [output], &Executor::new(1), &())
}

/// The last frame of a recording.
pub struct Picture {
    pub pixels: Vec<[u8; 4]>,
    pub view: View,
    size: [u32; 2],
}

impl Picture {
    pub fn of(recording: &Recording, options: &Options) -> Self {
        let mut bytes = Vec::new();
        let view = run(recording, options, Output::Png(&mut bytes)).view;
        let (size, pixels) = decode_png(&bytes);
        assert_eq!(size, options.size);
        Self { pixels, view, size }
    }

    /// The pixel in which a point of the world appears.
    pub fn at(&self, point: [f32; 3]) -> [u8; 4] {
        let ([x, y], [width, height]) = (self.view.project(point).unwrap(), self.size);
        self.pixels[(y * height as f32) as usize * width as usize + (x * width as f32) as usize]
    }
}

pub fn is_red([r, g, b, _]: [u8; 4]) -> bool {
    r / 3 * 2 > g.max(b)
}

pub fn decode_png(bytes: &[u8]) -> ([u32; 2], Vec<[u8; 4]>) {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut raw = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut raw).unwrap();
    let rgba = |it: &[u8]| [it[0], it[1], it[2], it.get(3).copied().unwrap_or(255)];
    ([info.width, info.height], raw.chunks(info.color_type.samples()).map(rgba).collect())
}

/// A box that tumbles past a ball and a translucent wall, and another that is there only in the middle.
pub fn mixed_scene(seconds: f32) -> Recording {
    let brief = |t| pose([0.0, 2.0, -1.0], [0.0; 3]).filter(|_| (0.29..0.59).contains(&t));
    let mut actors = [
        scripted(Shape::cuboid([0.5; 3]), |t| pose([3.0 * t - 2.0, 1.0, 0.0], [0.0, t, -5.0 * t])),
        scripted(Shape::sphere(0.5), |_| pose([1.0, 0.5, -1.0], [0.0; 3])),
        wall([1.0, 3.0, 0.1], [-1.0, 3.0, 1.0]),
        scripted(Shape::cuboid([0.3; 3]), brief),
    ];
    actors[3].actor.color = [30, 200, 60];
    record(seconds, &actors)
}

/// The mean difference of two pictures, in levels.
pub fn difference(a: &[[u8; 4]], b: &[[u8; 4]]) -> f32 {
    let levels = a.as_flattened().iter().zip(b.as_flattened());
    levels.map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / (3 * a.len()) as f32
}

//! Built-in scenes that stand still, as statics says they must.

use std::f32::consts::PI;

use kuzure_core::math::{Quat, Vec3};
use kuzure_files::scene::{BodySpec, SceneSpec, Weight};

use super::{block, fixture, scene, spectrum, weather};
use crate::{Part, Shape};

const SECONDS: f32 = 5.0;

pub(super) fn tower(count: usize, _: u64) -> SceneSpec {
    let cube = |level| block([0.5; 3], [0.0, 0.5 + level as f32, 0.0], spectrum(level, count));
    scene(SECONDS, (0..count).map(cube))
}

pub(super) fn pyramid(count: usize, _: u64) -> SceneSpec {
    let base = ((8 * count + 1).isqrt() - 1) / 2;
    let row = |level: usize| {
        let (length, color) = (base - level, spectrum(level, base));
        let x = move |index| index as f32 - (length - 1) as f32 / 2.0;
        (0..length).map(move |index| block([0.5; 3], [x(index), 0.5 + level as f32, 0.0], color))
    };
    scene(SECONDS, (0..base).flat_map(row))
}

/// Blocks of 75 × 25 × 15 mm in crossed layers of three. The middle one of each layer comes first.
pub(super) fn jenga(count: usize, seed: u64) -> SceneSpec {
    const HALF: [f32; 3] = [0.0375, 0.0075, 0.0125];
    /// Between the middles of neighbours, which leaves the play of a real tower.
    const PITCH: f32 = 0.0255;
    let wood = |index: usize| {
        let (level, aside) = (index / 3, [0.0, -PITCH, PITCH][index % 3]);
        let (mut half, mut position) = (HALF, [0.0, (2 * level + 1) as f32 * HALF[1], aside]);
        if level % 2 == 1 {
            half.reverse();
            position.reverse();
        }
        let mut body = block(half, position, [226, 184, 128]);
        (body.weight, body.surface.friction) = (Weight::Density(640.0), 0.4);
        body
    };
    let mut jenga = scene(SECONDS, (0..count).map(wood));
    weather(&mut jenga.bodies, seed);
    jenga
}

/// A half circle of wedges on piers of two stones each. Only their weight holds them.
pub(super) fn arch(count: usize, seed: u64) -> SceneSpec {
    const INNER: f32 = 3.0;
    const OUTER: f32 = 3.9;
    const HALF_DEPTH: f32 = 0.7;
    const SPRINGING: f32 = 2.0;
    const DENSITY: f32 = 2400.0;
    const SANDSTONE: [u8; 3] = [218, 190, 146];
    // An odd number gives a keystone. With under 7, two boxes no longer pass for a wedge.
    let wedges = (count.saturating_sub(5) | 1).clamp(7, 99);
    let angle = PI / wedges as f32;
    let about_z = |angle| Quat::from_rotation_vector(Vec3::new(0.0, 0.0, angle));

    // A wedge is two boxes, each flush with one radial joint, whose outer corners meet. It is
    // built as the keystone, around the middle of the ring.
    let middle = Vec3::new(0.0, (INNER + OUTER) / 2.0, 0.0);
    let half = [OUTER * libm::tanf(angle / 2.0) / 2.0, (OUTER - INNER) / 2.0, HALF_DEPTH];
    let wedge = Shape::compound([-1.0, 1.0].map(|side| {
        let turn = about_z(side * angle / 2.0);
        let centre = turn.rotate(Vec3 { x: side * half[0], ..middle }) - middle;
        Part::new(Shape::cuboid(half)).at(centre).rotated(turn)
    }));
    let stone = |index: usize| {
        let turn = about_z((index as f32 + 0.5) * angle - PI / 2.0);
        let position = turn.rotate(middle) + Vec3::new(0.0, SPRINGING, 0.0);
        BodySpec {
            rotation: turn.into(),
            weight: Weight::Mass(DENSITY * angle * (OUTER * OUTER - INNER * INNER) * HALF_DEPTH),
            name: (index == wedges / 2).then(|| "keystone".into()),
            color: Some(if index == wedges / 2 { [196, 112, 84] } else { SANDSTONE }),
            ..BodySpec::new(wedge.clone(), position.into())
        }
    };
    let pier = |(side, level): (f32, f32)| {
        let half = [0.95 - 0.2 * level, SPRINGING / 4.0, 1.0 - 0.15 * level];
        let position = [side * (INNER - 0.1 + half[0]), (2.0 * level + 1.0) * half[1], 0.0];
        BodySpec { weight: Weight::Density(DENSITY), ..block(half, position, SANDSTONE) }
    };
    let piers = [(-1.0, 0.0), (1.0, 0.0), (-1.0, 1.0), (1.0, 1.0)].map(pier);
    let mut arch = scene(SECONDS, piers.into_iter().chain((0..wedges).map(stone)));
    weather(&mut arch.bodies, seed);
    arch
}

/// Planks 2 m long on a table. The nth from the top may jut 1/n m beyond what is under it.
pub(super) fn overhang(count: usize, _: u64) -> SceneSpec {
    /// How near each plank comes to the most that statics allows.
    const SHARE: f32 = 0.98;
    const TABLE: f32 = 1.5;
    let mut x = -1.0;
    let plank = |level: usize| {
        x += SHARE / (count - level) as f32;
        block([1.0, 0.1, 0.5], [x, TABLE + 0.1 + 0.2 * level as f32, 0.0], spectrum(level, count))
    };
    let table = fixture([1.25, TABLE / 2.0, 0.9], [-1.25, TABLE / 2.0, 0.0]);
    scene(SECONDS, (0..count).map(plank).chain([table]))
}

//! Built-in scenes that are in static equilibrium.

use std::f32::consts::PI;

use kuzure_core::math::{Quat, Vec3};
use kuzure_core::shape::{Part, Shape};
use kuzure_files::scene::{BodySpec, SceneSpec, Weight};

use super::{block, gradient, scene, static_block, vary_brightness};

const SECONDS: f32 = 5.0;

pub(super) fn tower(count: usize, _: u64) -> SceneSpec {
    let cube = |level| block([0.5; 3], [0.0, 0.5 + level as f32, 0.0], gradient(level, count));
    scene(SECONDS, (0..count).map(cube))
}

pub(super) fn pyramid(count: usize, _: u64) -> SceneSpec {
    let base = ((8 * count + 1).isqrt() - 1) / 2;
    let row = |level: usize| {
        let (length, color) = (base - level, gradient(level, base));
        let x = move |index| index as f32 - (length - 1) as f32 / 2.0;
        (0..length).map(move |index| block([0.5; 3], [x(index), 0.5 + level as f32, 0.0], color))
    };
    scene(SECONDS, (0..base).flat_map(row))
}

/// Blocks of 75 × 25 × 15 mm in crossed layers of three. The middle one of each layer comes first.
pub(super) fn jenga(count: usize, seed: u64) -> SceneSpec {
    const HALF: [f32; 3] = [0.0375, 0.0075, 0.0125];
    /// Metres between the centres of neighbours, which leaves the gaps of a real tower.
    const PITCH: f32 = 0.0255;
    let wood = |index: usize| {
        let (level, offset) = (index / 3, [0.0, -PITCH, PITCH][index % 3]);
        let (mut half, mut position) = (HALF, [0.0, (2 * level + 1) as f32 * HALF[1], offset]);
        if level % 2 == 1 {
            half.reverse();
            position.reverse();
        }
        let mut body = block(half, position, [226, 184, 128]);
        (body.weight, body.surface.friction) = (Weight::Density(640.0), 0.4);
        body
    };
    let mut jenga = scene(SECONDS, (0..count).map(wood));
    vary_brightness(&mut jenga.bodies, seed);
    jenga
}

/// A half circle of wedges on piers of two stones each. Only their weight holds them.
pub(super) fn arch(count: usize, seed: u64) -> SceneSpec {
    const INNER_RADIUS: f32 = 3.0;
    const OUTER_RADIUS: f32 = 3.9;
    const HALF_DEPTH: f32 = 0.7;
    /// The height of the piers, in metres.
    const PIER_HEIGHT: f32 = 2.0;
    const DENSITY: f32 = 2400.0;
    const SANDSTONE: [u8; 3] = [218, 190, 146];
    // An odd number gives a keystone. With under 7, two boxes approximate a wedge too poorly.
    let wedges = (count.saturating_sub(5) | 1).clamp(7, 99);
    let angle = PI / wedges as f32;
    let about_z = |angle| Quat::from_rotation_vector(Vec3::new(0.0, 0.0, angle));

    // A wedge is two boxes, each flush with one radial joint, whose outer corners meet. It is
    // built as the keystone, around the middle of the ring.
    let middle = Vec3::new(0.0, (INNER_RADIUS + OUTER_RADIUS) / 2.0, 0.0);
    let half = [
        OUTER_RADIUS * libm::tanf(angle / 2.0) / 2.0,
        (OUTER_RADIUS - INNER_RADIUS) / 2.0,
        HALF_DEPTH,
    ];
    let wedge = Shape::compound([-1.0, 1.0].map(|side| {
        let rotation = about_z(side * angle / 2.0);
        let centre = rotation.rotate(Vec3 { x: side * half[0], ..middle }) - middle;
        Part::new(Shape::cuboid(half)).at(centre).rotated(rotation)
    }));
    let stone = |index: usize| {
        let rotation = about_z((index as f32 + 0.5) * angle - PI / 2.0);
        let position = rotation.rotate(middle) + Vec3::new(0.0, PIER_HEIGHT, 0.0);
        BodySpec {
            rotation: rotation.into(),
            weight: Weight::Mass(
                DENSITY
                    * angle
                    * (OUTER_RADIUS * OUTER_RADIUS - INNER_RADIUS * INNER_RADIUS)
                    * HALF_DEPTH,
            ),
            name: (index == wedges / 2).then(|| "keystone".into()),
            color: Some(if index == wedges / 2 { [196, 112, 84] } else { SANDSTONE }),
            ..BodySpec::new(wedge.clone(), position.into())
        }
    };
    let pier = |(side, level): (f32, f32)| {
        let half = [0.95 - 0.2 * level, PIER_HEIGHT / 4.0, 1.0 - 0.15 * level];
        let position = [side * (INNER_RADIUS - 0.1 + half[0]), (2.0 * level + 1.0) * half[1], 0.0];
        BodySpec { weight: Weight::Density(DENSITY), ..block(half, position, SANDSTONE) }
    };
    let piers = [(-1.0, 0.0), (1.0, 0.0), (-1.0, 1.0), (1.0, 1.0)].map(pier);
    let mut arch = scene(SECONDS, piers.into_iter().chain((0..wedges).map(stone)));
    vary_brightness(&mut arch.bodies, seed);
    arch
}

/// Planks 2 m long on a table. The nth from the top may jut 1/n m beyond what is under it.
pub(super) fn overhang(count: usize, _: u64) -> SceneSpec {
    /// Each plank's overhang, as a fraction of the largest that is stable.
    const FRACTION: f32 = 0.98;
    const TABLE_HEIGHT: f32 = 1.5;
    let mut x = -1.0;
    let plank = |level: usize| {
        x += FRACTION / (count - level) as f32;
        block(
            [1.0, 0.1, 0.5],
            [x, TABLE_HEIGHT + 0.1 + 0.2 * level as f32, 0.0],
            gradient(level, count),
        )
    };
    let table = static_block([1.25, TABLE_HEIGHT / 2.0, 0.9], [-1.25, TABLE_HEIGHT / 2.0, 0.0]);
    scene(SECONDS, (0..count).map(plank).chain([table]))
}

//! Kuzure's own timed scenes.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use bench_harness::{Body, Joint, Kind, Scene, Shape};
use fastrand::Rng;

use super::{Recipe, cube, on_the_ground};

pub const ALL: [Recipe; 10] = [
    ("pyramid", 100, pyramid),
    ("pyramids", 10, pyramids),
    ("pile", 20, pile),
    ("mixed", 5000, mixed),
    ("chains", 200, chains),
    ("columns", 256, columns),
    ("small_heap", 60, small_heap),
    ("five", 5, heap),
    ("fifty", 50, heap),
    ("sleepers", 25_000, sleepers),
];

/// In m: just over a cube's diagonal, so that none overlap however they are turned.
const PITCH: f32 = 1.8;

/// One large island at rest.
fn pyramid(base: u16) -> Scene {
    on_the_ground(triangle(base, 0.0, 0.0).collect())
}

/// Many small islands at rest.
fn pyramids(base: u16) -> Scene {
    let sites = (0..10u8).flat_map(|i| (0..10u8).map(move |k| (f32::from(i), f32::from(k))));
    let bodies =
        sites.flat_map(|(i, k)| triangle(base, f32::from(base + 2) * (i - 4.5), 4.0 * k - 18.0));
    on_the_ground(bodies.collect())
}

/// A cube of cubes that falls into a bin, so that contacts keep changing.
fn pile(side: u16) -> Scene {
    in_a_bin(rain(u32::from(side).pow(3), side), side)
}

/// Balls, capsules and hulls of 12 corners, each its own, that fall into a bin.
fn mixed(count: u16) -> Scene {
    let (mut bodies, mut rng) = (rain(count.into(), 16), Rng::with_seed(2));
    for (index, body) in bodies.iter_mut().enumerate() {
        body.shape = match index % 3 {
            0 => Shape::Sphere { radius: 0.4 + 0.2 * rng.f32() },
            1 => Shape::Capsule { half_height: 0.3 + 0.2 * rng.f32(), radius: 0.35 },
            _ => Shape::Hull { points: rock(&mut rng) },
        };
    }
    in_a_bin(bodies, 16)
}

/// Chains of 20 capsules, which start level and swing down from static balls.
fn chains(count: u16) -> Scene {
    const LINK: f32 = 0.5;

    let mut scene = on_the_ground(Vec::new());
    for chain in 0..count {
        let [x, z] = [22.0 * (f32::from(chain % 4) - 1.5), f32::from(chain / 4) - 24.5];
        let shape = Shape::Sphere { radius: 0.01 };
        scene.bodies.push(Body { shape, kind: Kind::Static, ..cube([x, 12.0, z]) });
        for link in 0..20u8 {
            let (start, last) = (x + LINK * f32::from(link), scene.bodies.len() - 1);
            scene.joints.push(Joint::ball([last, last + 1], [start, 12.0, z]));
            scene.bodies.push(Body {
                shape: Shape::Capsule { half_height: 0.15, radius: 0.08 },
                rotation: [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2],
                ..cube([start + 0.5 * LINK, 12.0, z])
            });
        }
    }
    scene
}

/// Columns of 16 loose boxes of mixed sizes, which fall into separate heaps.
fn columns(count: u16) -> Scene {
    let (side, mut rng) = (count.isqrt(), Rng::with_seed(3));
    let body = |index: u32| {
        let [x, z] = [index / 16 % u32::from(side), index / 16 / u32::from(side)];
        loose_box([6.0 * x as f32, 1.0 + PITCH * (index % 16) as f32, 6.0 * z as f32], &mut rng)
    };
    on_the_ground((0..16 * u32::from(count)).map(body).collect())
}

/// Boxes of mixed sizes that fall into a narrow bin, and fall asleep.
fn small_heap(count: u16) -> Scene {
    let mut rng = Rng::with_seed(4);
    let bodies = rain(count.into(), 2).into_iter().map(|it| loose_box(it.position, &mut rng));
    Scene { sleep: true, seconds: Some(10.0), ..in_a_bin(bodies.collect(), 2) }
}

/// Its edges are from 0.2 to 1 m.
fn loose_box(position: [f32; 3], rng: &mut Rng) -> Body {
    let half_extents = [0; 3].map(|_| 0.1 + 0.4 * rng.f32());
    Body { rotation: uniform_rotation(rng), ..Body::cuboid(half_extents, position) }
}

/// A few cubes that fall on each other and settle, as in a learning agent's world.
fn heap(count: u16) -> Scene {
    on_the_ground(rain(count.into(), if count < 10 { 1 } else { 3 }))
}

/// Stacks of four cubes asleep, and 100 cubes that bounce between them.
fn sleepers(stacks: u16) -> Scene {
    let site = |index: u16| [index % 250, index / 250].map(|it| 4.0 * f32::from(it) - 200.0);
    let stack = |[x, z]: [f32; 2]| [0.5, 1.5, 2.5, 3.5].map(|y| cube([x, y, z]));
    let asleep = (0..stacks).map(site).flat_map(stack).map(|body| Body { asleep: true, ..body });
    let awake = (0..100).map(|index| {
        let [x, z] = site(247 * index);
        Body { restitution: 0.9, ..cube([x + 2.0, 5.0 + 0.05 * f32::from(index), z + 2.0]) }
    });
    Scene { sleep: true, ..on_the_ground(asleep.chain(awake).collect()) }
}

/// Cubes that are turned at random, in square layers.
fn rain(count: u32, side: u16) -> Vec<Body> {
    let (mut rng, side) = (Rng::with_seed(1), u32::from(side));
    let body = |index: u32| {
        let across = |it: u32| PITCH * ((it % side) as f32 - 0.5 * (side - 1) as f32);
        let height = 1.0 + PITCH * (index / side / side) as f32;
        let position = [across(index / side), height, across(index)];
        Body { rotation: uniform_rotation(&mut rng), ..cube(position) }
    };
    (0..count).map(body).collect()
}

fn in_a_bin(mut bodies: Vec<Body>, side: u16) -> Scene {
    let out = 0.5 * PITCH * f32::from(side) + 1.5;
    let wall = |half, position| Body { kind: Kind::Static, ..Body::cuboid(half, position) };
    bodies.extend([-out, out].map(|x| wall([1.0, 25.0, out + 1.0], [x, 25.0, 0.0])));
    bodies.extend([-out, out].map(|z| wall([out + 1.0, 25.0, 1.0], [0.0, 25.0, z])));
    on_the_ground(bodies)
}

/// The corners of an icosahedron, each moved a little.
fn rock(rng: &mut Rng) -> Vec<[f32; 3]> {
    let corners = [[0.35, 0.56], [0.35, -0.56], [-0.35, 0.56], [-0.35, -0.56]];
    let corners = corners.into_iter().flat_map(|[a, b]| [[0.0, a, b], [a, b, 0.0], [b, 0.0, a]]);
    corners.map(|corner| corner.map(|it| it + 0.2 * (rng.f32() - 0.5))).collect()
}

/// A wall one cube thick, each row one cube shorter than the row below.
pub fn triangle(base: u16, x: f32, z: f32) -> impl Iterator<Item = Body> {
    (0..base).flat_map(move |row| {
        let left = x - f32::from(base - row - 1) / 2.0;
        (0..base - row).map(move |i| cube([left + f32::from(i), 0.5 + f32::from(row), z]))
    })
}

/// A point on each of two circles whose squared radii sum to 1 is uniform over rotations.
pub fn uniform_rotation(rng: &mut Rng) -> [f32; 4] {
    let share = rng.f32();
    let [(x, y), (z, w)] = [share, 1.0 - share].map(|square| {
        let (sin, cos) = (TAU * rng.f32()).sin_cos();
        (square.sqrt() * sin, square.sqrt() * cos)
    });
    [x, y, z, w]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::{overlap, starts_stacked};

    #[test]
    fn the_scenes_start_without_overlap_and_only_the_pyramids_are_at_rest() {
        let counts = [5050, 5500, 8004, 5004, 4200, 4096, 64, 5, 50, 100_100];
        for ((name, size, make), count) in ALL.into_iter().zip(counts) {
            let scene = make(size);
            let poses: Vec<_> = scene.bodies.iter().map(Body::pose).collect();
            assert_eq!(poses.len(), count, "{name}");
            assert!(overlap(&scene, &poses).deepest < 1e-6, "{name}");
            assert_eq!(starts_stacked(&scene), name.starts_with("pyramid"), "{name}");
        }
    }
}

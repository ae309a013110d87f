//! Scenes with the sizes, counts and lengths of those in Box3D's benchmark (Erin Catto) and Jolt's
//! PerformanceTest (Jorrit Rouwe). As there, sleep is on in all but `joint_grid`.

use std::f32::consts::{PI, TAU};

use bench_harness::{Body, Ground, Joint, Kind, Part, Scene, Shape};
use fastrand::Rng;
use glam::{Quat, Vec3};

use super::large::uniform_rotation;
use super::ragdolls::ragdolls;
use super::{Recipe, on_the_ground};

pub const ALL: [Recipe; 7] = [
    ("joint_grid", 100, joint_grid),
    ("trees", 50, trees),
    ("convex_pile", 80, convex_pile),
    ("convex_vs_mesh", 21, convex_vs_mesh),
    ("junkyard", 24, junkyard),
    ("washer", 20, washer),
    ("ragdolls", 300, ragdolls),
];

/// A square net of balls that hangs from its top row. Nothing collides.
fn joint_grid(side: u16) -> Scene {
    let mut scene =
        Scene { sleep: false, ground: Ground::Present(false), ..lasting(100, Vec::new()) };
    for [column, row, _] in lattice([side, side, 1]) {
        let (index, kind) =
            (scene.bodies.len(), if row > 0.0 { Kind::Dynamic } else { Kind::Static });
        let ball = Body::new(Shape::Sphere { radius: 0.4 }, [column, -row, 0.0]);
        scene.bodies.push(Body { kind, mask: 0, ..ball });
        if row > 0.0 {
            scene.joints.push(Joint::ball([index - 1, index], [column, 0.5 - row, 0.0]));
        }
        if row > 0.0 && column > 0.0 {
            let left = index - usize::from(side);
            scene.joints.push(Joint::ball([left, index], [column - 0.5, -row, 0.0]));
        }
    }
    scene
}

/// Trunks of 22 hexagonal prisms that topple onto a mesh of 240,000 triangles.
fn trees(count: u16) -> Scene {
    let segments = (0..22).scan(0.0, |top, level| {
        let (radius, bottom) = (0.75 * 0.95_f32.powi(level), *top);
        *top += 1.5 + 2.0 * radius;
        Some(prism(6, radius, [bottom, *top]))
    });
    let trunk = compound(segments);
    let tree = |index: u16| {
        let sign = if index.is_multiple_of(2) { 0.25 } else { -0.25 };
        let spin = sign * (1.0 + f32::from(index) / f32::from(count));
        Body {
            friction: 0.9,
            velocity: [-13.0 * spin, 0.0, 0.0],
            angular_velocity: [0.0, 0.0, spin],
            ..Body::new(trunk.clone(), [0.0, 1.0, 3.0 * f32::from(index) - 70.0])
        }
    };
    let ripples =
        terrain([300, 400], 0.5, |i, k| 0.4 * (0.1 * PI * i).sin() * (0.05 * PI * k).sin());
    on_terrain((0..count).map(tree).collect(), ripples)
}

/// 64 columns of one boulder of 32 vertices, which collapse.
fn convex_pile(layers: u16) -> Scene {
    let mut rng = Rng::with_seed(42);
    let boulder =
        hull((0..32).map(|_| Quat::from_array(uniform_rotation(&mut rng)) * Vec3::X * 2.0));
    let body = |[y, x, z]: [f32; 3]| {
        Body::new(boulder.clone(), [4.0 * x - 16.0, 4.0 * y + 2.0, 4.0 * z - 16.0])
    };
    lasting(500, lattice([layers, 8, 8]).map(body).collect())
}

/// A square of boxes, balls, capsules and hulls that bounce on hills.
fn convex_vs_mesh(side: u16) -> Scene {
    let shapes = [
        Shape::Box { half_extents: [0.5, 0.75, 1.0] },
        Shape::Sphere { radius: 0.5 },
        Shape::Capsule { half_height: 0.75, radius: 0.5 },
        hull([Vec3::Y, Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z]),
    ];
    let bouncy = |body: Body| Body { friction: 0.5, restitution: 0.6, ..body };
    let body = |[x, z, y]: [f32; 3]| {
        let [x, z] = [x, z].map(|it| 7.5 * (it - f32::from(side / 2)));
        bouncy(Body::new(shapes[y as usize].clone(), [x, 15.0 + 2.0 * y, z]))
    };
    let hills = terrain([100, 100], 3.0, |i, k| 5.0 + 5.0 * (i / 2.0).sin() * (k / 2.0).cos());
    on_terrain(lattice([side, side, 4]).map(body).collect(), bouncy(hills))
}

/// Layers of 441 rocks that fall into a yard, through which a post circles.
fn junkyard(layers: u16) -> Scene {
    let rock = hull((0..10u8).map(f32::from).map(|index| {
        let (z, turn) = (0.9 - 0.2 * index, PI * (5f32.sqrt() - 1.0) * index);
        1.5 * (Quat::from_rotation_z(turn) * Vec3::new((1.0 - z * z).sqrt(), 0.0, z))
    }));
    let body = |[y, x, z]: [f32; 3]| {
        Body::new(rock.clone(), [4.0 * x - 40.0, 4.0 * y + 25.0, 4.0 * z - 40.0])
    };
    let mut bodies: Vec<_> = lattice([layers, 21, 21]).map(body).collect();
    for side in [-50.0, 50.0] {
        let walls = [
            Body::cuboid([1.0, 8.0, 50.0], [side, 7.0, 0.0]),
            Body::cuboid([50.0, 8.0, 1.0], [0.0, 7.0, side]),
        ];
        bodies.extend(walls.map(|wall| Body { kind: Kind::Static, ..wall }));
    }
    // A second post under the ground puts the centre of mass on the axis of the yard.
    let post = |[x, y]: [f32; 2]| {
        prism(16, 4.0, [y, y + 24.0]).into_iter().map(move |point| point + x * Vec3::X)
    };
    let posts = Body::new(compound([[35.0, 0.0], [-35.0, -60.0]].map(post)), [0.0; 3]);
    bodies.push(Body { kind: Kind::Kinematic, angular_velocity: [0.0, TAU / 60.0, 0.0], ..posts });
    lasting(500, bodies)
}

/// A cube of small cubes that tumbles in a turning drum with four paddles. The drum's ends are open.
fn washer(side: u16) -> Scene {
    let sector = |degrees: [f32; 2], radii: [f32; 2]| {
        lattice([2; 3]).map(move |[angle, radius, end]| {
            let point = Vec3::new(radii[radius as usize], 0.0, 20.0 * end - 10.0);
            Quat::from_rotation_z(degrees[angle as usize].to_radians()) * point
        })
    };
    let starts = |step: usize| (0..360u16).step_by(step).map(f32::from);
    let wall = starts(10).map(|start| sector([start - 1.0, start + 11.0], [16.0, 18.0]));
    let paddles = starts(90).map(|start| sector([start, start + 10.0], [14.0, 16.0]));
    let drum = Body {
        kind: Kind::Kinematic,
        angular_velocity: [0.0, 0.0, 25f32.to_radians()],
        ..Body::new(compound(wall.chain(paddles)), [0.0, 21.0, 0.0])
    };
    let cube = |cell: [f32; 3]| {
        let [x, y, z] = cell.map(|it| 0.8 * it - 0.4 * f32::from(side));
        Body::cuboid([0.2; 3], [x, y + 21.0, z])
    };
    lasting(1000, lattice([side; 3]).map(cube).chain([drum]).collect())
}

fn lasting(steps: u16, bodies: Vec<Body>) -> Scene {
    Scene { sleep: true, seconds: Some(f32::from(steps) / 60.0), ..on_the_ground(bodies) }
}

/// 500 steps, with a mesh in place of the ground.
pub fn on_terrain(mut bodies: Vec<Body>, terrain: Body) -> Scene {
    bodies.push(terrain);
    Scene { ground: Ground::Present(false), ..lasting(500, bodies) }
}

/// A grid of cells around the origin. `height` takes the indices of a vertex.
pub fn terrain([nx, nz]: [u16; 2], pitch: f32, height: fn(f32, f32) -> f32) -> Body {
    let vertex = |[i, k, _]: [f32; 3]| {
        [pitch * (i - 0.5 * f32::from(nx)), height(i, k), pitch * (k - 0.5 * f32::from(nz))]
    };
    let stride = u32::from(nz) + 1;
    let corners = lattice([nx, nz, 1]).map(|[i, k, _]| i as u32 * stride + k as u32);
    let triangles =
        corners.flat_map(|a| [[a, a + 1, a + stride + 1], [a, a + stride + 1, a + stride]]);
    let vertices = lattice([nx + 1, nz + 1, 1]).map(vertex).collect();
    let mesh = Shape::Mesh { vertices, triangles: triangles.collect() };
    Body { kind: Kind::Static, ..Body::new(mesh, [0.0; 3]) }
}

/// The whole-numbered points of a box. The last coordinate changes fastest.
fn lattice([a, b, c]: [u16; 3]) -> impl Iterator<Item = [f32; 3]> {
    (0..a)
        .flat_map(move |i| (0..b).flat_map(move |j| (0..c).map(move |k| [i, j, k].map(f32::from))))
}

fn prism(sides: u16, radius: f32, heights: [f32; 2]) -> Vec<Vec3> {
    let corner = |[side, end, _]: [f32; 3]| {
        let (sin, cos) = (TAU * side / f32::from(sides)).sin_cos();
        Vec3::new(radius * cos, heights[end as usize], radius * sin)
    };
    lattice([sides, 2, 1]).map(corner).collect()
}

fn hull(points: impl IntoIterator<Item = Vec3>) -> Shape {
    Shape::Hull { points: points.into_iter().map(Vec3::into).collect() }
}

fn compound(hulls: impl IntoIterator<Item = impl IntoIterator<Item = Vec3>>) -> Shape {
    Shape::Compound {
        parts: hulls.into_iter().map(|points| Part { shape: hull(points) }).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scenes_have_the_peers_counts_and_are_valid_files() {
        let counts =
            [(10_000, 19_701), (51, 0), (5120, 0), (1765, 0), (10_589, 0), (8001, 0), (3301, 3000)];
        for ((name, size, make), count) in ALL.into_iter().zip(counts) {
            let scene = Scene::from_json(&serde_json::to_string(&make(size)).unwrap()).unwrap();
            assert_eq!((scene.bodies.len(), scene.joints.len()), count, "{name}");
        }
    }
}

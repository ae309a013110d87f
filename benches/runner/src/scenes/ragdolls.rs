//! Ragdolls of 11 capsules, with limits and friction in their 10 joints, that fall on a mesh.

use bench_harness::{Body, Joint, JointKind, Motor, Scene, Shape};
use fastrand::Rng;
use glam::{Quat, Vec3};

use super::large::uniform_rotation;
use super::peers::{on_terrain, terrain};

/// The friction of every joint, in N·m.
const FRICTION: f32 = 2.0;

/// A capsule of a figure that stands with its arms out.
#[derive(Clone, Copy)]
struct Bone {
    /// The centres of its ends, in m. Its joint is just before the first.
    ends: [[f32; 2]; 2],
    radius: f32,
    parent: usize,
    rotation: Freedom,
}

#[derive(Clone, Copy)]
enum Freedom {
    Root,
    /// The angle of its cone, in radians.
    Ball(f32),
    /// Its axis. It bends one way, by up to 2.3 rad.
    Hinge(Vec3),
}

fn skeleton() -> Vec<Bone> {
    let bone = |ends, radius, parent, rotation| Bone { ends, radius, parent, rotation };
    let mut bones = vec![
        bone([[0.0, 0.0], [0.0, 0.08]], 0.13, 0, Freedom::Root),
        bone([[0.0, 0.3], [0.0, 0.45]], 0.14, 0, Freedom::Ball(0.5)),
        bone([[0.0, 0.7], [0.0, 0.75]], 0.1, 1, Freedom::Ball(0.7)),
    ];
    for side in [-1.0, 1.0] {
        let (next, hip) = (bones.len(), 0.11 * side);
        bones.extend([
            bone([[hip, -0.18], [hip, -0.44]], 0.08, 0, Freedom::Ball(1.1)),
            bone([[hip, -0.58], [hip, -0.9]], 0.06, next, Freedom::Hinge(Vec3::X)),
            bone([[0.22 * side, 0.48], [0.42 * side, 0.48]], 0.05, 1, Freedom::Ball(1.4)),
            bone(
                [[0.52 * side, 0.48], [0.76 * side, 0.48]],
                0.045,
                next + 2,
                Freedom::Hinge(-side * Vec3::Y),
            ),
        ]);
    }
    bones
}

/// They fall in columns of five, turned at random, so that they pile up.
pub fn ragdolls(count: u16) -> Scene {
    let (mut rng, side) = (Rng::with_seed(5), count.div_ceil(5).isqrt() + 1);
    let (mut bodies, mut joints) = (Vec::new(), Vec::new());
    for index in 0..count {
        let [x, z] = [index / 5 % side, index / 5 / side]
            .map(|it| 4.0 * f32::from(it) - 2.0 * f32::from(side));
        let origin = Vec3::new(x, 3.0 + 2.2 * f32::from(index % 5), z);
        let (turn, first) = (Quat::from_array(uniform_rotation(&mut rng)), bodies.len());
        for Bone { ends, radius, parent, rotation } in skeleton() {
            let [start, end] = ends.map(|[x, y]| origin + turn * Vec3::new(x, y, 0.0));
            let along = (end - start).normalize();
            let joint = Joint {
                motor: Some(Motor { speed: 0.0, strength: FRICTION }),
                ..Joint::ball([first + parent, bodies.len()], (start - radius * along).into())
            };
            joints.extend(match rotation {
                Freedom::Root => None,
                Freedom::Ball(cone) => Some(Joint {
                    axis: along.into(),
                    cone: Some(cone),
                    limits: Some([-0.5, 0.5]),
                    ..joint
                }),
                Freedom::Hinge(axis) => {
                    let (kind, axis) = (JointKind::Hinge, (turn * axis).into());
                    Some(Joint { kind, axis, limits: Some([0.0, 2.3]), ..joint })
                }
            });
            let capsule = Shape::Capsule { half_height: 0.5 * start.distance(end), radius };
            let rotation = Quat::from_rotation_arc(Vec3::Y, along).into();
            bodies.push(Body { rotation, ..Body::new(capsule, start.midpoint(end).into()) });
        }
    }
    let dunes = terrain([4 * side + 20; 2], 1.0, |i, k| 0.5 * (0.7 * i).sin() * (0.5 * k).cos());
    Scene { joints, ..on_terrain(bodies, dunes) }
}

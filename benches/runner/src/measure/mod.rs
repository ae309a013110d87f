//! Figures of quality. They come from poses alone, so every engine is judged the same way.

mod solid;

use bench_harness::{Body, Joint, Kind, Pose, Scene};
use glam::{Quat, Vec3};

pub use solid::Solid;

/// How far bodies reach into each other or the ground, in m.
pub struct Overlap {
    pub deepest: f64,
    /// Over the pairs that overlap. It is steadier than the deepest, which one pair decides.
    pub mean: f64,
}

/// The furthest that any body has dropped, in m.
pub fn sag(scene: &Scene, poses: &[Pose]) -> f64 {
    moves(scene, poses).map(|step| -step.y).fold(0.0, f32::max).abs().into()
}

/// The furthest that any body is from where it began, in m.
pub fn largest_move(scene: &Scene, poses: &[Pose]) -> f64 {
    moves(scene, poses).map(Vec3::length).fold(0.0, f32::max).into()
}

/// The furthest that the two ends of any joint have come apart, in m.
pub fn joint_gap(scene: &Scene, poses: &[Pose]) -> f64 {
    let gap = |&Joint { bodies, anchor, .. }: &Joint| {
        let [a, b] = bodies.map(|index| {
            let (start, end) = (&scene.bodies[index], poses[index]);
            let turn = Quat::from_array(end.rotation) * Quat::from_array(start.rotation).inverse();
            Vec3::from(end.position) + turn * (Vec3::from(anchor) - Vec3::from(start.position))
        });
        a.distance(b)
    };
    scene.joints.iter().map(gap).fold(0.0, f32::max).into()
}

/// Whether the last body, the top of a stack, has kept 70% of its height.
pub fn stands(scene: &Scene, poses: &[Pose]) -> bool {
    let mut tops = scene.bodies.last().into_iter().zip(poses.last());
    tops.all(|(start, end)| end.position[1] >= 0.7 * start.position[1])
}

pub fn overlap(scene: &Scene, poses: &[Pose]) -> Overlap {
    let depths: Vec<_> = touches(scene, poses, 0.0).into_iter().map(|touch| touch.depth).collect();
    let sum = depths.iter().fold(0.0, |sum, depth| sum + depth);
    let mean = sum / depths.len().max(1) as f64;
    Overlap { deepest: depths.into_iter().fold(0.0, f64::max), mean }
}

/// Whether every dynamic body starts still and against something.
pub fn starts_stacked(scene: &Scene) -> bool {
    /// In m: far more than the rounding of a position.
    const GAP: f64 = 1e-3;

    let poses: Vec<_> = scene.bodies.iter().map(Body::pose).collect();
    let mut held: Vec<_> = scene.bodies.iter().map(|body| body.kind != Kind::Dynamic).collect();
    for Touch { body, other, .. } in touches(scene, &poses, GAP) {
        held[body] = true;
        held[other.unwrap_or(body)] = true;
    }
    let still = |body: &Body| [body.velocity, body.angular_velocity] == [[0.0; 3]; 2];
    !held.contains(&false) && scene.bodies.iter().all(still)
}

fn moves(scene: &Scene, poses: &[Pose]) -> impl Iterator<Item = Vec3> {
    let step = |(body, end): (&Body, &Pose)| Vec3::from(end.position) - Vec3::from(body.position);
    scene.bodies.iter().zip(poses).map(step)
}

struct Touch {
    body: usize,
    /// `None` is the ground.
    other: Option<usize>,
    depth: f64,
}

/// The pairs with a dynamic body that are less than `gap` apart, by a sweep along x.
fn touches(scene: &Scene, poses: &[Pose], gap: f64) -> Vec<Touch> {
    let place = |(index, (body, pose)): (usize, (&Body, &Pose))| {
        let solid = Solid::new(&body.shape, pose);
        let bounds = solid.bounds();
        (index, solid, bounds)
    };
    let mut placed: Vec<_> = scene.bodies.iter().zip(poses).enumerate().map(place).collect();
    placed.sort_by(|(_, _, [a, _]), (_, _, [b, _])| a.x.total_cmp(&b.x));

    let dynamic = |index: usize| scene.bodies[index].kind == Kind::Dynamic;
    let mut found = Vec::new();
    for (rank, &(body, ref solid, [low, high])) in placed.iter().enumerate() {
        if scene.surface().is_some() && dynamic(body) {
            found.push(Touch { body, other: None, depth: -low.y });
        }
        let ahead = placed[rank + 1..].iter().take_while(|(_, _, [next, _])| next.x < high.x + gap);
        for &(other, ref other_solid, [other_low, other_high]) in ahead {
            let near = (low - other_high).max(other_low - high).max_element() < gap;
            if near && (dynamic(body) || dynamic(other)) {
                found.push(Touch { body, other: Some(other), depth: solid.depth(other_solid) });
            }
        }
    }
    found.retain(|touch| touch.depth > -gap);
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenes::on_the_ground;

    #[test]
    fn a_squashed_pair_shows_as_sag_and_as_overlap_with_each_other_and_the_ground() {
        let cubes = |heights: [f32; 2]| heights.map(|y| Body::cuboid([0.5; 3], [0.0, y, 0.0]));
        let scene = on_the_ground(cubes([0.5, 1.5]).into());
        let poses = cubes([0.375, 1.125]).map(|body| body.pose());
        let Overlap { deepest, mean } = overlap(&scene, &poses);
        assert_eq!((sag(&scene, &poses), deepest, mean), (0.375, 0.25, 0.1875));
        assert!(stands(&scene, &poses));
        assert!(!stands(&scene, &cubes([0.5, 0.5]).map(|body| body.pose())));
    }
}

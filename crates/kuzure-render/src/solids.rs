//! The boxes and balls that are present at one moment.

use kuzure_core::frames::{Recording, Track};
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape::{Primitive, Shape, for_each_primitive};

/// Metres from the origin beyond which nothing is shown, so that squared lengths stay finite.
const WORLD_LIMIT: f32 = 1e9;

/// An actor, and the place of one primitive among those of its shape.
pub type PartId = (usize, usize);

/// One primitive of an actor, in the world.
#[derive(Clone, Copy, Debug)]
pub struct Solid {
    pub id: PartId,
    pub primitive: Primitive,
    pub pose: Pose,
    /// In sRGB.
    pub color: [u8; 3],
}

impl Solid {
    pub fn bounds(&self) -> Aabb {
        self.primitive.bounds(&self.pose)
    }
}

/// Half of a primitive's length along each of its own axes.
pub fn half_extents(primitive: Primitive) -> Vec3 {
    match primitive {
        Primitive::Cuboid(half) => half,
        Primitive::Sphere(radius) => Vec3::splat(radius),
    }
}

/// Whether a pose is one that can be shown.
pub fn is_sound(pose: &Pose) -> bool {
    pose.position.length() < WORLD_LIMIT && (pose.rotation.dot(pose.rotation) - 1.0).abs() < 0.1
}

/// Whether a primitive at a pose is one that can be shown.
fn can_show(primitive: Primitive, pose: &Pose) -> bool {
    let half = half_extents(primitive);
    is_sound(pose) && half.smallest() > 0.0 && half.length() < WORLD_LIMIT
}

/// The solids at a moment that is counted in frames of the recording.
pub fn at(recording: &Recording, moment: f64) -> Vec<Solid> {
    let mut solids = Vec::with_capacity(recording.tracks().len());
    for (actor, track) in recording.tracks().iter().enumerate() {
        if let Some(pose) = track.pose_at(moment) {
            add(&mut solids, actor, track, &pose);
        }
    }
    solids
}

/// The solids of one actor, in its own frame.
pub fn parts(actor: usize, track: &Track) -> Vec<Solid> {
    let mut solids = Vec::new();
    add(&mut solids, actor, track, &Pose::IDENTITY);
    solids
}

fn add(solids: &mut Vec<Solid>, actor: usize, track: &Track, pose: &Pose) {
    let (shape, own, mut part) = (&track.actor().shape, track.actor().color, 0);
    let mut colors = Vec::new();
    if let Shape::Compound(_) = shape {
        paint(shape, own, &mut colors);
    }
    for_each_primitive(shape, pose, &mut |primitive, pose| {
        if can_show(primitive, &pose) {
            let color = colors.get(part).copied().unwrap_or(own);
            solids.push(Solid { id: (actor, part), primitive, pose, color });
        }
        part += 1;
    });
}

/// Lists the colour of each primitive: that of the nearest part around it that has one.
fn paint(shape: &Shape, color: [u8; 3], colors: &mut Vec<[u8; 3]>) {
    match shape {
        Shape::Compound(parts) => {
            parts
                .iter()
                .for_each(|part| paint(part.shape(), part.color().unwrap_or(color), colors));
        }
        Shape::Cuboid { .. } => colors.push(color),
        _ => for_each_primitive(shape, &Pose::IDENTITY, &mut |_, _| colors.push(color)),
    }
}

/// The eight corners of a box.
pub fn corners(Aabb { min, max }: Aabb) -> [Vec3; 8] {
    std::array::from_fn(|corner| {
        let pick = |bit: usize, low, high| if corner & bit == 0 { low } else { high };
        Vec3::new(pick(1, min.x, max.x), pick(2, min.y, max.y), pick(4, min.z, max.z))
    })
}

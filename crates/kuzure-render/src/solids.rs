//! The simple solids that actors are drawn as.

use std::collections::HashMap;
use std::sync::Arc;

use kuzure_core::frames::{Actor, Recording};
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape::{
    Primitive, Shape, for_each_bounding_primitive, for_each_leaf, for_each_triangle,
};
use parry3d::math::Vector;

/// Metres from the origin beyond which nothing is shown, so that squared lengths stay finite.
const WORLD_LIMIT: f32 = 1e9;

/// An actor, and the place of one solid among those of its shape.
pub type PartId = (usize, usize);

/// What fills a solid's primitive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// The box or the ball itself.
    Whole,
    /// A rod along y with flat ends.
    Cylinder,
    /// A rod along y with round ends.
    Capsule,
    /// A triangle with two sides, from the middle of the box.
    Triangle([Vec3; 3]),
}

/// One piece of an actor.
#[derive(Clone, Copy, Debug)]
pub struct Solid {
    pub id: PartId,
    pub primitive: Primitive,
    pub form: Form,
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

/// The solids of each actor of a recording, in the actor's own frame.
pub struct Parts<'a> {
    pub recording: &'a Recording,
    of_actors: Vec<Arc<[Solid]>>,
}

impl<'a> Parts<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        let mut shared = HashMap::new();
        let of = |actor: &Actor| match &actor.shape {
            Shape::Compound(parts) => Arc::clone(
                shared.entry((parts.as_ptr(), actor.color)).or_insert_with(|| take_apart(actor)),
            ),
            _ => take_apart(actor),
        };
        let of_actors = recording.tracks().iter().map(|track| track.actor()).map(of).collect();
        Self { recording, of_actors }
    }

    /// The solids of one actor, in its own frame.
    pub fn of(&self, actor: usize) -> impl Iterator<Item = Solid> {
        self.of_actors[actor].iter().map(move |part| Solid { id: (actor, part.id.1), ..*part })
    }

    /// The solids in the world, at a moment that is counted in frames of the recording.
    pub fn at(&self, moment: f64) -> Vec<Solid> {
        let mut solids = Vec::new();
        for (actor, track) in self.recording.tracks().iter().enumerate() {
            if let Some(pose) = track.pose_at(moment).filter(is_sound) {
                let placed = |part: Solid| Solid { pose: pose.compose(&part.pose), ..part };
                solids.extend(self.of(actor).map(placed));
            }
        }
        solids
    }
}

fn take_apart(actor: &Actor) -> Arc<[Solid]> {
    let (mut colors, mut solids) = (Vec::new(), Vec::new());
    paint(&actor.shape, actor.color, &mut colors);
    let mut colors = colors.into_iter();
    for_each_leaf(&actor.shape, &Pose::IDENTITY, &mut |leaf, pose| {
        let color = colors.next().unwrap_or(actor.color);
        let mut add = |primitive, form, pose| {
            let half = half_extents(primitive);
            let has_size = half.min_element() > 0.0 || matches!(form, Form::Triangle(_));
            if is_sound(&pose) && has_size && half.length() < WORLD_LIMIT {
                solids.push(Solid { id: (0, solids.len()), primitive, form, pose, color });
            }
        };
        let triangle = |corners: [Vec3; 3]| {
            let [a, b, c] = corners;
            let around = Aabb { min: a.min(b).min(c), max: a.max(b).max(c) };
            if (b - a).cross(c - a).length() > 0.0 {
                let form = Form::Triangle(corners.map(|corner| corner - around.centre()));
                let pose = Pose { position: pose.transform(around.centre()), ..pose };
                add(Primitive::Cuboid(around.size() * 0.5), form, pose);
            }
        };
        match leaf {
            Shape::Hull(points) => hull(points).into_iter().for_each(triangle),
            Shape::Mesh(_) | Shape::HeightField(_) => for_each_triangle(leaf, triangle),
            _ => {
                let form = match leaf {
                    Shape::Capsule { .. } => Form::Capsule,
                    Shape::Cylinder { .. } => Form::Cylinder,
                    _ => Form::Whole,
                };
                for_each_bounding_primitive(leaf, &pose, &mut |primitive, pose| {
                    add(primitive, form, pose)
                });
            }
        }
    });
    solids.into()
}

/// Lists the colour of each leaf: that of the nearest part around it that has one.
fn paint(shape: &Shape, color: [u8; 3], colors: &mut Vec<[u8; 3]>) {
    let Shape::Compound(parts) = shape else { return colors.push(color) };
    parts.iter().for_each(|part| paint(part.shape(), part.color().unwrap_or(color), colors));
}

/// The triangles of the hull of some points, or none if they hold no solid.
fn hull(points: &[[f32; 3]]) -> Vec<[Vec3; 3]> {
    let points: Vec<_> = points.iter().map(|&point| Vector::from_array(point)).collect();
    let (corners, triangles) =
        parry3d::transformation::try_convex_hull(&points).unwrap_or_default();
    let corner = |index: u32| Vec3::from(corners[index as usize].to_array());
    triangles.into_iter().map(|triangle| triangle.map(corner)).collect()
}

/// The eight corners of a box.
pub fn corners(Aabb { min, max }: Aabb) -> [Vec3; 8] {
    std::array::from_fn(|corner| {
        let pick = |bit: usize, low, high| if corner & bit == 0 { low } else { high };
        Vec3::new(pick(1, min.x, max.x), pick(2, min.y, max.y), pick(4, min.z, max.z))
    })
}

//! The primitives that actors are drawn as.

use std::collections::HashMap;
use std::sync::Arc;

use kuzure_core::frames::{Actor, Recording, Skin};
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape::{
    Primitive, Shape, for_each_bounding_primitive, for_each_leaf, for_each_triangle,
};
use kuzure_geometry::shape::ConvexHull;

/// Metres from the origin beyond which nothing is shown, so that squared lengths stay finite.
const WORLD_LIMIT: f32 = 1e9;

/// An actor's index, and the index of one of its drawables.
pub type DrawableId = (usize, usize);

/// The geometry within a drawable's bounding primitive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Geometry {
    /// The box or the sphere itself.
    Primitive,
    /// A cylinder along y.
    Cylinder,
    /// A capsule along y.
    Capsule,
    /// A two-sided triangle, with vertices relative to the centre of the box.
    Triangle([Vec3; 3]),
    /// The actor's skin, which the box is around.
    Skin,
}

/// One primitive of an actor's shape.
#[derive(Clone, Copy, Debug)]
pub struct Drawable {
    pub id: DrawableId,
    pub primitive: Primitive,
    pub geometry: Geometry,
    pub pose: Pose,
    /// In sRGB.
    pub color: [u8; 3],
}

impl Drawable {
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

/// Whether a pose is finite, within range and nearly normalised.
pub fn is_valid_pose(pose: &Pose) -> bool {
    pose.position.length() < WORLD_LIMIT && (pose.rotation.dot(pose.rotation) - 1.0).abs() < 0.1
}

/// The drawables of each actor of a recording, in the actor's local frame.
pub struct Drawables<'a> {
    pub recording: &'a Recording,
    by_actor: Vec<Arc<[Drawable]>>,
}

impl<'a> Drawables<'a> {
    /// The skin that a drawable stands for, if it does.
    pub fn skin(&self, drawable: &Drawable) -> Option<&'a Skin> {
        let skin = || self.recording.tracks()[drawable.id.0].actor().skin.as_deref();
        (drawable.geometry == Geometry::Skin).then(skin).flatten()
    }

    pub fn new(recording: &'a Recording) -> Self {
        let mut shared = HashMap::new();
        let of = |actor: &Actor| match &actor.shape {
            Shape::Compound(parts) if actor.skin.is_none() => Arc::clone(
                shared.entry((parts.as_ptr(), actor.color)).or_insert_with(|| decompose(actor)),
            ),
            _ => decompose(actor),
        };
        let by_actor = recording.tracks().iter().map(|track| track.actor()).map(of).collect();
        Self { recording, by_actor }
    }

    /// The drawables of one actor, in its local frame.
    pub fn of(&self, actor: usize) -> impl Iterator<Item = Drawable> {
        self.by_actor[actor].iter().map(move |part| Drawable { id: (actor, part.id.1), ..*part })
    }

    /// The drawables in world space, at a time in frames of the recording.
    pub fn at(&self, source_frame: f64) -> Vec<Drawable> {
        let mut drawables = Vec::new();
        for (actor, track) in self.recording.tracks().iter().enumerate() {
            if let Some(pose) = track.pose_at(source_frame).filter(is_valid_pose) {
                let placed = |part: Drawable| Drawable { pose: pose.compose(&part.pose), ..part };
                drawables.extend(self.of(actor).map(placed));
            }
        }
        drawables
    }
}

fn decompose(actor: &Actor) -> Arc<[Drawable]> {
    if let Some(bounds) = actor.skin.as_ref().map(|skin| skin.bounds()) {
        let (primitive, color) = (Primitive::Cuboid(bounds.size() * 0.5), actor.color);
        let pose = Pose { position: bounds.centre(), ..Pose::IDENTITY };
        return [Drawable { id: (0, 0), primitive, geometry: Geometry::Skin, pose, color }].into();
    }
    let (mut colors, mut drawables) = (Vec::new(), Vec::new());
    leaf_colors(&actor.shape, actor.color, &mut colors);
    let mut colors = colors.into_iter();
    for_each_leaf(&actor.shape, &Pose::IDENTITY, &mut |leaf, pose| {
        let color = colors.next().unwrap_or(actor.color);
        let mut add = |primitive, geometry, pose| {
            let half = half_extents(primitive);
            let has_size = half.min_element() > 0.0 || matches!(geometry, Geometry::Triangle(_));
            if is_valid_pose(&pose) && has_size && half.length() < WORLD_LIMIT {
                drawables.push(Drawable {
                    id: (0, drawables.len()),
                    primitive,
                    geometry,
                    pose,
                    color,
                });
            }
        };
        let triangle = |corners: [Vec3; 3]| {
            let [a, b, c] = corners;
            let aabb = Aabb { min: a.min(b).min(c), max: a.max(b).max(c) };
            if (b - a).cross(c - a).length() > 0.0 {
                let geometry = Geometry::Triangle(corners.map(|corner| corner - aabb.centre()));
                let pose = Pose { position: pose.transform(aabb.centre()), ..pose };
                add(Primitive::Cuboid(aabb.size() * 0.5), geometry, pose);
            }
        };
        match leaf {
            Shape::Hull(points) => ConvexHull::triangles(points).into_iter().for_each(triangle),
            Shape::Mesh(_) | Shape::HeightField(_) => for_each_triangle(leaf, triangle),
            _ => {
                let geometry = match leaf {
                    Shape::Capsule { .. } => Geometry::Capsule,
                    Shape::Cylinder { .. } => Geometry::Cylinder,
                    _ => Geometry::Primitive,
                };
                for_each_bounding_primitive(leaf, &pose, &mut |primitive, pose| {
                    add(primitive, geometry, pose)
                });
            }
        }
    });
    drawables.into()
}

/// Lists the colour of each leaf shape: that of the innermost enclosing part that has one.
fn leaf_colors(shape: &Shape, color: [u8; 3], colors: &mut Vec<[u8; 3]>) {
    let Shape::Compound(parts) = shape else { return colors.push(color) };
    parts.iter().for_each(|part| leaf_colors(part.shape(), part.color().unwrap_or(color), colors));
}

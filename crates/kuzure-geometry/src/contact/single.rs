//! The contact of one pair of shapes at rest.

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::{Pose, Vec3};

use super::{
    ConvexPair, MeshContacts, OpenFaces, PackedPose, RelativePair, ShapeClass, SweptBox, box_box,
    pair_order, sphere,
};
use crate::query::{DistanceQuery, SimplexCache};
use crate::shape::{ColliderShape, Core};
use crate::tuning;

/// Where two shapes touch: one normal and up to four points.
#[derive(Clone, Copy, Debug)]
pub struct ShapeContact {
    /// The unit vector from the first shape to the second.
    pub normal: Vec3,
    points: [ShapeContactPoint; 4],
    count: usize,
}

/// One point of a [`ShapeContact`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ShapeContactPoint {
    /// Halfway between the two surfaces.
    pub position: Vec3,
    /// The distance between the surfaces along the normal, in metres. Negative is overlap.
    pub gap: f32,
}

impl ShapeContact {
    /// The points, of which there is at least one.
    pub fn points(&self) -> &[ShapeContactPoint] {
        &self.points[..self.count]
    }
}

/// One side of a pair.
#[derive(Clone, Debug)]
pub struct PosedShape {
    /// The shape. Negative half extents stand for the ground plane.
    pub shape: ColliderShape,
    /// Its pose.
    pub pose: Pose,
    /// See [`tuning::slop`].
    pub slop: f32,
    /// See [`VoxelBox::covered`](kuzure_core::shape::VoxelBox::covered).
    pub covered: u8,
}

impl PosedShape {
    /// A shape on its own, with no face covered.
    pub fn new(shape: impl Into<ColliderShape>, pose: &Pose) -> Self {
        let shape = shape.into();
        Self { slop: tuning::slop(shape.thickness()), shape, pose: *pose, covered: 0 }
    }
}

/// Where two shapes are within `margin` metres of each other. Boxes that only graze edge to edge
/// make no contact.
pub fn collide(a: PosedShape, b: PosedShape, margin: f32, planar: bool) -> Option<ShapeContact> {
    if pair_order(&a.shape) < pair_order(&b.shape) {
        let contact = collide_ordered([b, a], margin, planar, None)?;
        return Some(ShapeContact { normal: -contact.normal, ..contact });
    }
    collide_ordered([a, b], margin, planar, None)
}

/// As [`collide`], for shapes that are already in [pair order](pair_order). Of a mesh's contacts
/// it gives the one whose normal is nearest to `preferred`, or else the deepest.
pub fn collide_ordered(
    sides: [PosedShape; 2],
    margin: f32,
    planar: bool,
    preferred: Option<Vec3>,
) -> Option<ShapeContact> {
    let covered = sides.each_ref().map(|side| side.covered);
    let open_faces = (covered != [0; 2]).then(|| covered.map(OpenFaces::new));
    let poses = sides.each_ref().map(|side| PackedPose::new(&side.pose, side.shape.radius));
    let boxes =
        sides.each_ref().map(|side| SweptBox { half: side.shape.half, ..SweptBox::default() });
    let pair = RelativePair { margin, ..RelativePair::new(poses, boxes) };
    let slop = sides[0].slop.min(sides[1].slop);
    let mut shapes = sides.map(|side| side.shape);
    shapes[0].half = pair.half_a;
    let found = match shapes.each_ref().map(ShapeClass::of) {
        [ShapeClass::Box, ShapeClass::Box] if !box_box::may_touch(&pair) => return None,
        [ShapeClass::Box, ShapeClass::Box] => {
            box_box::collide(&pair, slop, open_faces.as_ref(), planar)
        }
        [ShapeClass::Box | ShapeClass::Ball | ShapeClass::Capsule, ShapeClass::Ball] => {
            sphere::collide(&pair, slop, open_faces.as_ref(), planar)
        }
        _ => {
            let pose = Pose { position: pair.offset, rotation: pair.rotation };
            let query = DistanceQuery::new(
                shapes.each_ref().map(ColliderShape::convex),
                &pose,
                SimdLevel::default(),
            );
            let convex = ConvexPair { query, pair: &pair, slop, open_faces, has_seams: false };
            let along = pair.frame.inverse().rotate(preferred.unwrap_or_default());
            match &shapes[0].core {
                Core::Mesh(mesh) => {
                    *MeshContacts::default().collide(mesh, &convex, Vec3::ZERO).iter().min_by(
                        |a, b| (1.0 - a.normal.dot(along)).total_cmp(&(1.0 - b.normal.dot(along))),
                    )?
                }
                _ => convex.collide(&mut SimplexCache::default())?,
            }
        }
    };

    let normal = pair.frame.rotate(found.normal);
    let mut contact = ShapeContact { normal, points: Default::default(), count: 0 };
    for point in (0..4).filter(|&point| found.exists(point)) {
        let gap = found.gaps[point];
        let halfway = found.points[point] - found.normal * (0.5 * gap);
        let position = poses[1].position + pair.frame.rotate(halfway - pair.offset);
        contact.points[contact.count] = ShapeContactPoint { position, gap };
        contact.count += 1;
    }
    (contact.count > 0).then_some(contact)
}

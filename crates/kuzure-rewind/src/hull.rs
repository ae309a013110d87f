//! A piece that is a convex hull.

use std::array::from_fn;
use std::sync::Arc;

use kuzure_core::math::{Aabb, Pose, Quat, Vec3};
use kuzure_geometry::contact::PosedShape;
use kuzure_geometry::shape::{ColliderShape, ConvexHull, Core};

/// The vertices that are projected at once.
const LANES: usize = 4;

/// A convex hull about its centre of mass.
#[derive(Clone, Debug)]
pub(crate) struct PieceHull {
    collider: ColliderShape,
    /// Where the collider's own origin is.
    origin: Vec3,
    pub vertices: Vec<Vec3>,
    /// The same in groups, axis by axis. The last group repeats some.
    lanes: Vec<[[f32; LANES]; 3]>,
    /// The outward normal of each face, and its distance along that.
    planes: Vec<(Vec3, f32)>,
}

impl PieceHull {
    /// `None` if the points enclose no volume.
    pub fn new(points: &Arc<[[f32; 3]]>, centre_of_mass: Vec3) -> Option<Self> {
        let (collider, origin) = ConvexHull::shape(points).ok()?;
        let (Core::Hull(hull), origin) = (&collider.core, origin - centre_of_mass) else {
            return None;
        };
        let vertices: Vec<Vec3> = hull.vertices().map(|vertex| vertex + origin).collect();
        let transposed = |group: &[Vec3]| {
            [0, 1, 2].map(|axis| from_fn(|lane| group[lane % group.len()].to_array()[axis]))
        };
        let lanes = vertices.chunks(LANES).map(transposed).collect();
        let planes = hull.planes().map(|(normal, offset)| (normal, offset + normal.dot(origin)));
        Some(Self { vertices, lanes, planes: planes.collect(), origin, collider })
    }

    pub fn thickness(&self) -> f32 {
        self.collider.thickness()
    }

    pub fn posed(&self, pose: Pose) -> PosedShape {
        let pose = Pose { position: pose.transform(self.origin), ..pose };
        PosedShape::new(self.collider.clone(), &pose)
    }

    pub fn bounds(&self, pose: Pose) -> Aabb {
        let axes = pose.rotation.matrix();
        let Aabb { min, max } = Aabb::of_points(self.vertices.iter().map(|&it| axes * it));
        Aabb { min: min + pose.position, max: max + pose.position }
    }

    /// How far it reaches along a direction in its own frame.
    pub fn reach(&self, direction: Vec3) -> f32 {
        let further = |most: f32, along: f32| if along > most { along } else { most };
        let most = self.lanes.iter().fold([f32::MIN; LANES], |most, [x, y, z]| {
            let along = |lane: usize| Vec3::new(x[lane], y[lane], z[lane]).dot(direction);
            from_fn(|lane| further(most[lane], along(lane)))
        });
        most.into_iter().fold(f32::MIN, further)
    }

    /// The widest gap along a normal of its own to a hull that is turned by `rotation` at `offset`,
    /// and that normal. Faces that look away from the other hull are not tried.
    pub fn face_gap(&self, other: &Self, rotation: Quat, offset: Vec3) -> (f32, Vec3) {
        let (axes, mut best) = (rotation.matrix(), (f32::MIN, Vec3::ZERO));
        for &(normal, distance) in &self.planes {
            let to_centre = normal.dot(offset) - distance;
            if to_centre > best.0.max(0.0) {
                let gap = to_centre - other.reach(-axes.transpose_mul(normal));
                best = if gap > best.0 { (gap, normal) } else { best };
            }
        }
        best
    }
}

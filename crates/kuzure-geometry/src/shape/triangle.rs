//! One triangle of a mesh, with what it needs to ignore internal edges.

use kuzure_core::math::{Aabb, Real, Vec3};

use super::{Convex, ConvexCore};
use crate::tuning::{INTERNAL_EDGE_TOLERANCE, SMOOTH_BEND};

/// The angle by which a mesh bends across an edge, towards a triangle's normal. It is kept as the way
/// round a diamond, which needs no trigonometry, to within 10⁻⁴ rad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bend(i16);

/// One triangle of a mesh or height field.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub(crate) corners: [Vec3; 3],
    pub(crate) normal: Vec3,
    /// For the edge from each corner to the next.
    pub(super) bends: [Bend; 3],
    /// Whether what is behind it is pushed out to the front.
    pub(crate) is_one_sided: bool,
}

impl Bend {
    /// Of an edge that has no neighbour.
    pub const BOUNDARY: Self = Self(i16::MIN);
    const RIGHT_ANGLE: f32 = 16_000.0;

    /// From the unit vector across an edge into the neighbouring triangle: its parts out of this
    /// triangle, and along this triangle's normal.
    pub fn new(outward: f32, rise: f32) -> Self {
        let part = rise / (outward.abs() + rise.abs());
        let turns = if outward < 0.0 { 2.0 * rise.sign() - part } else { part };
        Self((turns * Self::RIGHT_ANGLE).round() as i16)
    }

    /// Those two parts, with a sum of magnitudes of 1.
    fn parts(self) -> (f32, f32) {
        let turns = f32::from(self.0) / Self::RIGHT_ANGLE;
        let outward = 1.0 - turns.abs();
        (outward, (1.0 - outward.abs()) * turns.sign())
    }
}

impl Triangle {
    /// It as a convex shape.
    #[inline]
    pub fn convex(&self) -> Convex<'_> {
        let half = Aabb::of_points(self.corners).size() * 0.5;
        Convex { core: ConvexCore::Triangle(self), half, radius: 0.0 }
    }

    /// Whether a point projects into it.
    #[inline]
    pub(crate) fn is_under(&self, point: Vec3) -> bool {
        let beyond = |edge: usize| self.outward(edge).dot(point - self.corners[edge]);
        beyond(0).simd_max(beyond(1)).simd_max(beyond(2)) <= 0.0
    }

    /// The side of it, 1 or −1, to which a shape around this point is pushed.
    #[inline]
    pub(crate) fn side_of(&self, centre: Vec3) -> f32 {
        if self.is_one_sided { 1.0 } else { (centre - self.corners[0]).dot(self.normal).sign() }
    }

    /// Whether the mesh goes on over each of its edges, and on this side falls away gently at most.
    #[inline]
    pub(crate) fn is_smooth(&self, side: f32) -> bool {
        let least = -SMOOTH_BEND * Bend::RIGHT_ANGLE;
        self.bends.iter().all(|&bend| bend != Bend::BOUNDARY && f32::from(bend.0) * side > least)
    }

    /// Whether the mesh rises to this side over an internal edge.
    #[inline]
    pub(crate) fn is_concave(&self, edge: usize, side: f32) -> bool {
        f32::from(self.bends[edge].0) * side > 0.0
    }

    /// Whether a contact normal is valid for the whole mesh here, on the `side` of its own normal
    /// that is 1 or −1. One that tilts over a flat or concave internal edge is not.
    pub(crate) fn admits_normal(&self, normal: Vec3, side: f32) -> bool {
        (0..3).filter(|&edge| self.bends[edge] != Bend::BOUNDARY).all(|edge| {
            let (outward, rise) = self.bends[edge].parts();
            let over = normal.dot(self.outward(edge).normalized());
            let tilt = if rise * side > 0.0 {
                over
            } else {
                over * outward + normal.dot(self.normal) * rise
            };
            tilt < INTERNAL_EDGE_TOLERANCE
        })
    }

    /// Whether a contact normal tilts over an edge at which the mesh ends.
    pub(crate) fn leaves_boundary(&self, normal: Vec3) -> bool {
        (0..3).any(|edge| {
            self.bends[edge] == Bend::BOUNDARY
                && normal.dot(self.outward(edge).normalized()) > INTERNAL_EDGE_TOLERANCE
        })
    }

    /// A vector in its plane that points out across an edge.
    #[inline]
    pub(crate) fn outward(&self, edge: usize) -> Vec3 {
        self.edge(edge).cross(self.normal)
    }

    /// The vector from a corner to the next.
    #[inline]
    pub(crate) fn edge(&self, edge: usize) -> Vec3 {
        self.corners[(edge + 1) % 3] - self.corners[edge]
    }
}

/// The unit normal of three corners, or zero if they have no area.
#[inline]
pub(super) fn normal_of(corners: [Vec3; 3]) -> Vec3 {
    let [a, b, c] = corners.map(Vec3::to_f64);
    (b - a).cross(c - a).normalized().to_f32()
}

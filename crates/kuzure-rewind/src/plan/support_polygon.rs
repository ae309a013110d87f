//! A support polygon in the horizontal plane, for points in space whose heights are ignored.

use kuzure_core::math::Vec3;
use kuzure_geometry::polygon::{Point, Polygon};

use crate::tuning::{SKIN, SUPPORT_LATTICE};

/// A convex area in x and z, which may be empty.
#[derive(Clone, Debug, Default)]
pub(super) struct SupportPolygon(Polygon);

impl SupportPolygon {
    /// The area that some contact points span. Each counts as a small square, so that the contact
    /// of a sphere has an interior too. In a planar scene the area is unbounded in z.
    pub fn of_contacts(points: impl Iterator<Item = Vec3>, planar: bool) -> Self {
        let square = |point: Vec3| {
            let (z, depth) = if planar { (0.0, 1e3) } else { (point.z, SKIN) };
            [(-SKIN, -depth), (-SKIN, depth), (SKIN, -depth), (SKIN, depth)]
                .map(|(dx, dz)| [point.x + dx, z + dz].map(f64::from))
        };
        Self::hull(points.flat_map(square))
    }

    /// Snaps to a lattice first, so that rounding adds no vertices along an edge.
    fn hull(points: impl Iterator<Item = Point>) -> Self {
        let snap = |metres: f64| {
            f64::from((metres as f32 * SUPPORT_LATTICE) as i32 as f32 / SUPPORT_LATTICE)
        };
        Self(Polygon::hull(points.map(|point| point.map(snap))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Grows to the convex hull of both areas.
    pub fn merge(&mut self, other: Self) {
        *self = Self::hull(self.0.vertices().iter().chain(other.0.vertices()).copied());
    }

    pub fn intersection(self, other: &Self) -> Self {
        Self(self.0.intersection(&other.0))
    }

    /// How far a point is inside the nearest edge, in metres. It is negative outside.
    pub fn depth(&self, point: Vec3) -> f32 {
        self.0.depth([point.x, point.z].map(f64::from)) as f32
    }

    /// The mean of the vertices, at y = 0.
    pub fn centre(&self) -> Vec3 {
        let [x, z] = self.0.centre();
        Vec3::new(x as f32, 0.0, z as f32)
    }
}

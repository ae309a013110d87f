//! Convex hulls.

use std::sync::Arc;

use kuzure_core::math::{Aabb, Sym3, Vec3};
use parry3d::mass_properties::MassProperties;
use parry3d::math::Vector;
use parry3d::shape::{ConvexPolyhedron, SupportMap};

use super::{ConvexShape, Core, VolumeMoments};
use crate::parry::{from_parry, to_parry};
use crate::tuning::MIN_SIZE;

/// Points that enclose no volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be at least four, and not all in one plane")]
pub struct FlatHull;

/// A convex polyhedron, centred on its bounding box.
#[derive(Debug)]
pub struct ConvexHull {
    pub(crate) polyhedron: ConvexPolyhedron,
    pub(super) moments: VolumeMoments,
    pub(super) thickness: f32,
}

impl ConvexHull {
    /// The convex hull of some points, and the position of its origin in their frame.
    pub fn shape(points: &[[f32; 3]]) -> Result<(ConvexShape, Vec3), FlatHull> {
        let dots = points.iter().map(|&point| Aabb::from_half_extents(point.into(), Vec3::ZERO));
        let bounds = dots.fold(Aabb::EMPTY, Aabb::union);
        let (centre, half) = (bounds.centre(), bounds.size() * 0.5);
        if points.len() < 4 || half.min_element() < MIN_SIZE {
            return Err(FlatHull);
        }

        // parry's tolerances suit a hull of about unit size.
        let scale = half.max_element();
        let unit: Vec<_> =
            points.iter().map(|&point| to_parry(Vec3::from(point) - centre) / scale).collect();
        let (corners, triangles) =
            parry3d::transformation::try_convex_hull(&unit).map_err(|_| FlatHull)?;
        let mass = MassProperties::from_convex_polyhedron(1.0, &corners, &triangles);
        let polyhedron = ConvexPolyhedron::from_convex_mesh(corners, &triangles);
        let polyhedron =
            polyhedron.and_then(|unit| unit.scaled(Vector::splat(scale))).ok_or(FlatHull)?;
        let width = |normal: Vector| {
            (polyhedron.local_support_point(normal) - polyhedron.local_support_point(-normal))
                .dot(normal)
        };
        let thickness = polyhedron
            .faces()
            .iter()
            .map(|face| width(face.normal))
            .fold(2.0 * half.min_element(), f32::min);
        if mass.mass() < 1e-6 || thickness < 2.0 * MIN_SIZE {
            return Err(FlatHull);
        }
        let hull = Self { polyhedron, moments: moments(&mass, scale), thickness };
        Ok((ConvexShape { core: Core::Hull(Arc::new(hull)), half, radius: 0.0 }, centre))
    }

    /// The triangles of the hull of some points, for drawing: in the points' own frame, and with no
    /// minimum size. There are none if the hull cannot be built.
    pub fn triangles(points: &[[f32; 3]]) -> Vec<[Vec3; 3]> {
        let points: Vec<_> = points.iter().map(|&point| to_parry(point.into())).collect();
        let (vertices, triangles) =
            parry3d::transformation::try_convex_hull(&points).unwrap_or_default();
        let vertex = |index: u32| from_parry(vertices[index as usize]);
        triangles.into_iter().map(|triangle| triangle.map(vertex)).collect()
    }

    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        from_parry(self.polyhedron.local_support_point(to_parry(direction)))
    }

    /// The face whose normal is nearest to a direction: its normal, and its corners in order.
    pub(crate) fn face(&self, direction: Vec3) -> (Vec3, impl ExactSizeIterator<Item = Vec3>) {
        let (faces, direction) = (self.polyhedron.faces(), to_parry(direction));
        let alignment = |face: usize| faces[face].normal.dot(direction);
        self.polygon(
            (0..faces.len()).max_by(|&a, &b| alignment(a).total_cmp(&alignment(b))).unwrap_or(0),
        )
    }

    /// Each face: its outward normal, and its corners, anticlockwise from outside.
    pub fn faces(&self) -> impl Iterator<Item = (Vec3, impl ExactSizeIterator<Item = Vec3>)> {
        (0..self.polyhedron.faces().len()).map(|face| self.polygon(face))
    }

    /// The corners, each once.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.polyhedron.points().iter().map(|&point| from_parry(point))
    }

    fn polygon(&self, face: usize) -> (Vec3, impl ExactSizeIterator<Item = Vec3>) {
        let face = &self.polyhedron.faces()[face];
        let corners = &self.polyhedron.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
        let corners = corners[..face.num_vertices_or_edges as usize].iter();
        (
            from_parry(face.normal),
            corners.map(|&corner| from_parry(self.polyhedron.points()[corner as usize])),
        )
    }
}

/// From parry's mass properties, at a density of 1, of the hull scaled to unit size.
fn moments(mass: &MassProperties, scale: f32) -> VolumeMoments {
    let [x, y, z] = mass.reconstruct_inertia_matrix().to_cols_array_2d();
    let inertia =
        Sym3 { diagonal: Vec3::new(x[0], y[1], z[2]), off_diagonal: Vec3::new(y[2], x[2], x[1]) }
            .to_f64();
    let (volume, size) = (f64::from(mass.mass()), f64::from(scale));
    let half_trace = 0.5 * inertia.diagonal.dot(Vec3::splat(1.0));
    let covariance = Sym3 {
        diagonal: Vec3::splat(half_trace) - inertia.diagonal,
        off_diagonal: -inertia.off_diagonal,
    };
    VolumeMoments {
        volume: volume * size * size * size,
        centre: from_parry(mass.local_com) * scale,
        covariance: covariance.scaled(size * size / volume),
    }
}

//! Convex hulls.

use std::sync::Arc;

use kuzure_core::math::{Aabb, Sym3, Vec3};
use parry3d::mass_properties::MassProperties;
use parry3d::math::Vector;
use parry3d::shape::{ConvexPolyhedron, SupportMap};

use super::solid::{Bulk, Form, Solid};
use super::{from_parry, to_parry};
use crate::error::{self, Error};
use crate::tuning::MIN_SIZE;

#[derive(Debug)]
pub(crate) struct Hull {
    pub(super) polyhedron: ConvexPolyhedron,
    pub(super) bulk: Bulk,
    pub(super) thickness: f32,
}

impl Hull {
    /// The hull of some points, and the place of its origin among them.
    pub(super) fn solid(points: &[[f32; 3]]) -> Result<(Solid, Vec3), Error> {
        let flat = || error::invalid("points", "must be at least four, and not all in one plane");
        let dots = points.iter().map(|&point| Aabb::from_half_extents(point.into(), Vec3::ZERO));
        let bounds = dots.fold(Aabb::EMPTY, Aabb::union);
        let (centre, half) = (bounds.centre(), bounds.size() * 0.5);
        if points.len() < 4 || half.min_element() < MIN_SIZE {
            return Err(flat());
        }

        // parry's tolerances suit a hull of about unit size.
        let scale = half.max_element();
        let unit: Vec<_> =
            points.iter().map(|&point| to_parry(Vec3::from(point) - centre) / scale).collect();
        let (corners, triangles) =
            parry3d::transformation::try_convex_hull(&unit).map_err(|_| flat())?;
        let mass = MassProperties::from_convex_polyhedron(1.0, &corners, &triangles);
        let polyhedron = ConvexPolyhedron::from_convex_mesh(corners, &triangles);
        let polyhedron =
            polyhedron.and_then(|unit| unit.scaled(Vector::splat(scale))).ok_or_else(flat)?;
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
            return Err(flat());
        }
        let hull = Self { polyhedron, bulk: bulk(&mass, scale), thickness };
        Ok((Solid { form: Form::Hull(Arc::new(hull)), half, radius: 0.0 }, centre))
    }

    pub(super) fn support(&self, direction: Vec3) -> Vec3 {
        from_parry(self.polyhedron.local_support_point(to_parry(direction)))
    }

    /// The face that looks most in a direction: its normal, and its corners in order.
    pub(super) fn face(&self, direction: Vec3) -> (Vec3, impl ExactSizeIterator<Item = Vec3>) {
        let (faces, direction) = (self.polyhedron.faces(), to_parry(direction));
        let best =
            faces.iter().max_by(|a, b| a.normal.dot(direction).total_cmp(&b.normal.dot(direction)));
        let face = best.unwrap_or(&faces[0]);
        let corners = &self.polyhedron.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
        let corners = corners[..face.num_vertices_or_edges as usize].iter();
        (
            from_parry(face.normal),
            corners.map(|&corner| from_parry(self.polyhedron.points()[corner as usize])),
        )
    }
}

/// From the mass properties at a density of 1, before they are scaled.
fn bulk(mass: &MassProperties, scale: f32) -> Bulk {
    let [x, y, z] = mass.reconstruct_inertia_matrix().to_cols_array_2d();
    let inertia =
        Sym3 { diagonal: Vec3::new(x[0], y[1], z[2]), off_diagonal: Vec3::new(y[2], x[2], x[1]) }
            .to_f64();
    let (volume, size) = (f64::from(mass.mass()), f64::from(scale));
    let half_trace = 0.5 * inertia.diagonal.dot(Vec3::splat(1.0));
    let spread = Sym3 {
        diagonal: Vec3::splat(half_trace) - inertia.diagonal,
        off_diagonal: -inertia.off_diagonal,
    };
    Bulk {
        volume: volume * size * size * size,
        centre: from_parry(mass.local_com) * scale,
        spread: spread.scaled(size * size / volume),
    }
}

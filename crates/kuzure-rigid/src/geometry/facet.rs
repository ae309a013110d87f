//! The triangles of meshes and height fields, each of which knows how the surface goes on past it.

use std::collections::BTreeMap;
use std::sync::Arc;

use kuzure_core::math::{Aabb, Pose, Quat, Vec3};
use kuzure_core::shape::{self, Shape};
use parry3d::math::{Matrix, Rotation};

use super::solid::{Form, Solid};
use super::to_parry;

/// How far a normal may lean over an inner edge, to allow for rounding.
const LEAN: f32 = 1e-3;

#[derive(Debug)]
pub(crate) struct Facet {
    pub corners: [Vec3; 3],
    pub normal: Vec3,
    /// For the edge from each corner to the next, the unit vector across it into the neighbouring
    /// triangle, or zero if there is none.
    beyond: [Vec3; 3],
    /// Whether what is behind it is pushed out to the front.
    pub is_one_sided: bool,
}

impl Facet {
    /// Whether a contact's normal could leave the whole surface here, on the side that `face` points to.
    /// One that leans over a flat or hollow edge could not.
    pub fn allows(&self, normal: Vec3, face: Vec3) -> bool {
        (0..3).all(|edge| {
            let (beyond, along) =
                (self.beyond[edge], self.corners[(edge + 1) % 3] - self.corners[edge]);
            let limit =
                if beyond.dot(face) > 0.0 { along.cross(self.normal).normalized() } else { beyond };
            normal.dot(limit) < LEAN
        })
    }
}

/// Calls `visit` with each triangle of a mesh or height field that has an area.
pub(super) fn for_each(leaf: &Shape, mut visit: impl FnMut(Solid, Pose)) {
    let mut triangles = Vec::new();
    shape::for_each_triangle(leaf, |corners| {
        if normal_of(corners).length() > 0.5 {
            triangles.push(corners);
        }
    });
    // Edges are matched by where they are. Adding 0 makes −0 the same place as 0.
    let key = |point: Vec3| point.to_array().map(|part| (part + 0.0).to_bits());
    let (mut unmatched, mut beyond) = (BTreeMap::new(), vec![[Vec3::ZERO; 3]; triangles.len()]);
    for (index, corners) in triangles.iter().enumerate() {
        for edge in 0..3 {
            let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
            let name = (key(from).min(key(to)), key(from).max(key(to)));
            let inward = normal_of(*corners).cross(to - from).normalized();
            if let Some((other, other_edge, other_inward)) = unmatched.remove(&name) {
                beyond[index][edge] = other_inward;
                let other: &mut [Vec3; 3] = &mut beyond[other];
                other[other_edge] = inward;
            } else {
                unmatched.insert(name, (index, edge, inward));
            }
        }
    }
    let is_one_sided = matches!(leaf, Shape::HeightField(_));
    for (corners, beyond) in triangles.into_iter().zip(beyond) {
        let (solid, pose) = in_own_frame(corners, beyond, is_one_sided);
        visit(solid, pose);
    }
}

fn normal_of([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).to_f64().cross((c - a).to_f64()).normalized().to_f32()
}

/// The triangle in a frame in which its box is flat.
fn in_own_frame(corners: [Vec3; 3], beyond: [Vec3; 3], is_one_sided: bool) -> (Solid, Pose) {
    let (x, z) = ((corners[1] - corners[0]).normalized(), normal_of(corners));
    let axes = Matrix::from_cols(to_parry(x), to_parry(z.cross(x)), to_parry(z));
    let rotation = Quat::from(Rotation::from_mat3(&axes).to_array()).normalized();
    let local = corners.map(|corner| rotation.inverse().rotate(corner - corners[0]));
    let bounds = local
        .map(|corner| Aabb::from_half_extents(corner, Vec3::ZERO))
        .into_iter()
        .fold(Aabb::EMPTY, Aabb::union);
    let facet = Facet {
        corners: local.map(|corner| corner - bounds.centre()),
        normal: rotation.inverse().rotate(z),
        beyond: beyond.map(|direction| rotation.inverse().rotate(direction)),
        is_one_sided,
    };
    let solid =
        Solid { form: Form::Facet(Arc::new(facet)), half: bounds.size() * 0.5, radius: 0.0 };
    (solid, Pose { position: corners[0] + rotation.rotate(bounds.centre()), rotation })
}

//! The triangles of meshes and height fields, with their adjacency.

use std::collections::BTreeMap;
use std::sync::Arc;

use kuzure_core::math::{Aabb, Pose, Quat, Vec3};
use kuzure_core::shape::{self, Shape};
use parry3d::math::{Matrix, Rotation};

use super::{ConvexShape, Core};
use crate::parry::to_parry;
use crate::tuning::INTERNAL_EDGE_TOLERANCE;

/// One triangle of a mesh or height field, with what it needs to ignore internal edges.
#[derive(Debug)]
pub struct Triangle {
    pub(crate) corners: [Vec3; 3],
    pub(crate) normal: Vec3,
    /// For the edge from each corner to the next, the unit vector across it into the neighbouring
    /// triangle, or zero if there is none.
    neighbour_directions: [Vec3; 3],
    /// Whether what is behind it is pushed out to the front.
    pub(crate) is_one_sided: bool,
}

impl Triangle {
    /// Whether a contact normal is valid for the whole mesh here, on the side that `face` points
    /// to. One that tilts over a flat or concave internal edge is not.
    pub fn admits_normal(&self, normal: Vec3, face: Vec3) -> bool {
        (0..3).all(|edge| {
            let (neighbour_directions, along) = (
                self.neighbour_directions[edge],
                self.corners[(edge + 1) % 3] - self.corners[edge],
            );
            let limit = if neighbour_directions.dot(face) > 0.0 {
                along.cross(self.normal).normalized()
            } else {
                neighbour_directions
            };
            normal.dot(limit) < INTERNAL_EDGE_TOLERANCE
        })
    }
}

/// Calls `visit` with each triangle of a mesh or height field that has an area.
pub(super) fn for_each(leaf: &Shape, mut visit: impl FnMut(ConvexShape, Pose)) {
    let mut triangles = Vec::new();
    shape::for_each_triangle(leaf, |corners| {
        if normal_of(corners).length() > 0.5 {
            triangles.push(corners);
        }
    });
    // Edges are matched by position. Adding 0 turns −0 into 0.
    let key = |point: Vec3| point.to_array().map(|part| (part + 0.0).to_bits());
    let (mut unmatched, mut neighbour_directions) =
        (BTreeMap::new(), vec![[Vec3::ZERO; 3]; triangles.len()]);
    for (index, corners) in triangles.iter().enumerate() {
        for edge in 0..3 {
            let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
            let edge_key = (key(from).min(key(to)), key(from).max(key(to)));
            let inward = normal_of(*corners).cross(to - from).normalized();
            if let Some((other, other_edge, other_inward)) = unmatched.remove(&edge_key) {
                neighbour_directions[index][edge] = other_inward;
                let other: &mut [Vec3; 3] = &mut neighbour_directions[other];
                other[other_edge] = inward;
            } else {
                unmatched.insert(edge_key, (index, edge, inward));
            }
        }
    }
    let is_one_sided = matches!(leaf, Shape::HeightField(_));
    for (corners, neighbour_directions) in triangles.into_iter().zip(neighbour_directions) {
        let (part, pose) = in_own_frame(corners, neighbour_directions, is_one_sided);
        visit(part, pose);
    }
}

fn normal_of([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).to_f64().cross((c - a).to_f64()).normalized().to_f32()
}

/// The triangle in a frame in which its bounding box is flat.
fn in_own_frame(
    corners: [Vec3; 3],
    neighbour_directions: [Vec3; 3],
    is_one_sided: bool,
) -> (ConvexShape, Pose) {
    let (x, z) = ((corners[1] - corners[0]).normalized(), normal_of(corners));
    let axes = Matrix::from_cols(to_parry(x), to_parry(z.cross(x)), to_parry(z));
    let rotation = Quat::from(Rotation::from_mat3(&axes).to_array()).normalized();
    let local = corners.map(|corner| rotation.inverse().rotate(corner - corners[0]));
    let bounds = local
        .map(|corner| Aabb::from_half_extents(corner, Vec3::ZERO))
        .into_iter()
        .fold(Aabb::EMPTY, Aabb::union);
    let triangle = Triangle {
        corners: local.map(|corner| corner - bounds.centre()),
        normal: rotation.inverse().rotate(z),
        neighbour_directions: neighbour_directions
            .map(|direction| rotation.inverse().rotate(direction)),
        is_one_sided,
    };
    let shape = ConvexShape {
        core: Core::Triangle(Arc::new(triangle)),
        half: bounds.size() * 0.5,
        radius: 0.0,
    };
    (shape, Pose { position: corners[0] + rotation.rotate(bounds.centre()), rotation })
}

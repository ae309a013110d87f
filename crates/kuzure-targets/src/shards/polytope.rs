//! Convex polygons and polytopes, made by clipping.

use kuzure_core::math::{Aabb, Vec3};

/// Points that are closer than this are one. The target is one unit across.
pub(super) const EPSILON: f32 = 2e-6;

/// The boundary of a half-space, whose normal points out of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

impl Plane {
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// How far outside a point is. One that is nearly on the plane counts as on it.
    pub fn height(&self, point: Vec3) -> f32 {
        let height = self.normal.dot(point) - self.offset;
        if height.abs() < EPSILON { 0.0 } else { height }
    }

    /// What is left of a polygon inside the half-space (Sutherland and Hodgman, 1974).
    pub fn clip<T: Copy>(
        &self,
        polygon: &[T],
        position: impl Fn(&T) -> Vec3,
        lerp: impl Fn(&T, &T, f32) -> T,
    ) -> Vec<T> {
        let mut kept = Vec::with_capacity(polygon.len() + 1);
        for (from, to) in edges(polygon) {
            let [start, end] = [from, to].map(|corner| self.height(position(corner)));
            if start <= 0.0 {
                kept.push(*from);
            }
            if start * end < 0.0 {
                kept.push(lerp(from, to, start / (start - end)));
            }
        }
        kept
    }

    pub fn clip_points(&self, polygon: &[Vec3]) -> Vec<Vec3> {
        self.clip(polygon, |&point| point, |&from, &to, share| from + (to - from) * share)
    }
}

/// Each corner of a closed polygon, with the next.
pub(super) fn edges<T>(polygon: &[T]) -> impl Iterator<Item = (&T, &T)> {
    polygon.iter().zip(polygon.iter().skip(1).chain(polygon.first()))
}

pub(super) fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().fold(Vec3::ZERO, |sum, &point| sum + point) * (1.0 / points.len() as f32)
}

/// The least and the greatest distance of some points along a direction.
pub(super) fn span(points: impl IntoIterator<Item = Vec3>, direction: Vec3) -> [f32; 2] {
    let along = points.into_iter().map(|point| point.dot(direction));
    along.fold([f32::MAX, f32::MIN], |[min, max], along| [min.min(along), max.max(along)])
}

#[derive(Clone, Debug)]
pub(super) struct Face {
    pub plane: Plane,
    /// Anticlockwise from outside.
    pub corners: Vec<Vec3>,
}

/// A convex solid. It is empty if it has no faces.
#[derive(Clone, Debug)]
pub(super) struct Polytope {
    pub faces: Vec<Face>,
}

impl Polytope {
    pub fn of_box(bounds: Aabb) -> Self {
        let face = |axis: usize, sign: f32| {
            let half = |axis: usize| Vec3::unit(axis % 3).component_mul(bounds.size() * 0.5);
            let (centre, u, v) =
                (bounds.centre() + half(axis) * sign, half(axis + 1) * sign, half(axis + 2));
            let corners = vec![centre - u - v, centre + u - v, centre + u + v, centre - u + v];
            Face { plane: Plane::through(centre, Vec3::unit(axis) * sign), corners }
        };
        Self { faces: (0..3).flat_map(|axis| [face(axis, -1.0), face(axis, 1.0)]).collect() }
    }

    /// Each corner, once for every face that meets there.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.faces.iter().flat_map(|face| face.corners.iter().copied())
    }

    pub fn vertices(&self) -> Vec<Vec3> {
        distinct(self.corners())
    }

    /// Keeps what is inside a half-space, and says whether that is less than all.
    pub fn clip(&mut self, plane: Plane) -> bool {
        let (mut rim, mut is_cut) = (Vec::new(), false);
        self.faces.retain_mut(|face| {
            if face.corners.iter().any(|&corner| plane.height(corner) > 0.0) {
                (face.corners, is_cut) = (plane.clip_points(&face.corners), true);
                rim.extend(face.corners.iter().filter(|&&corner| plane.height(corner) >= 0.0));
            }
            face.corners.len() >= 3
        });
        let mut corners = distinct(rim);
        if corners.len() >= 3 && !self.faces.is_empty() {
            let centre = mean(&corners);
            let across = (corners[0] - centre).normalized();
            let up = plane.normal.cross(across);
            // This grows with the angle, and is cheaper.
            let turn = |corner: &Vec3| {
                let (x, y) = ((*corner - centre).dot(across), (*corner - centre).dot(up));
                (1.0 - x / (x.abs() + y.abs())).copysign(y)
            };
            corners.sort_by(|a, b| turn(a).total_cmp(&turn(b)));
            self.faces.push(Face { plane, corners });
        }
        is_cut
    }

    /// Its least width along the normal of a face.
    pub fn thickness(&self) -> f32 {
        let vertices = self.vertices();
        let spans = self.faces.iter().map(|it| span(vertices.iter().copied(), it.plane.normal));
        spans.map(|[min, max]| max - min).reduce(f32::min).unwrap_or(0.0)
    }

    /// Whether a face of either has all of the other outside it.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let shuts_out = |a: &Self, b: &Self| {
            a.faces.iter().any(|face| b.corners().all(|corner| face.plane.height(corner) > 0.0))
        };
        shuts_out(self, other) || shuts_out(other, self)
    }
}

fn distinct(points: impl IntoIterator<Item = Vec3>) -> Vec<Vec3> {
    let mut kept: Vec<Vec3> = Vec::new();
    for point in points {
        if kept.iter().all(|&other| (other - point).abs().max_element() > 4.0 * EPSILON) {
            kept.push(point);
        }
    }
    kept
}

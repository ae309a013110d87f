//! Convex hulls.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock, Weak};

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::{Aabb, Sym3, Vec3};
use parry3d::mass_properties::MassProperties;
use parry3d::math::Vector;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::point_set::PointSet;
use super::wireframe::Wireframe;
use super::{ColliderShape, Core, VolumeMoments};
use crate::parry::{from_parry, to_parry};
use crate::polygon::Polygon;
use crate::tuning::{COPLANAR_FRACTION, MIN_SIZE};

/// How far a vertex may lie outside a triangle of a hull of unit radius, times twice its area.
const CONVEX_TOLERANCE: f32 = 1e-4;

/// The fractions of a hull's radius within which points are welded, until it is convex.
const WELD_FRACTIONS: [f32; 4] = [1e-4, 1e-3, 4e-3, 2e-2];

/// A normal, and the distance of the plane from the origin.
pub(crate) type Plane = (Vec3, f32);

/// The plane that a point is furthest in front of, or least behind, and its index.
#[inline]
pub(crate) fn nearest_plane(planes: impl Iterator<Item = Plane>, point: Vec3) -> (usize, Plane) {
    let mut best = (f32::MIN, (0, Plane::default()));
    for (index, (normal, offset)) in planes.enumerate() {
        if normal.dot(point) - offset > best.0 {
            best = (normal.dot(point) - offset, (index, (normal, offset)));
        }
    }
    best.1
}

/// Points that enclose no volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be at least four, and not all in one plane")]
pub struct FlatHull;

/// A convex polyhedron, centred on its bounding box.
#[derive(Debug)]
pub struct ConvexHull {
    pub(crate) vertices: PointSet,
    normals: PointSet,
    faces: Box<[Face]>,
    /// The vertices of each face in turn, anticlockwise from outside.
    corners: Box<[Vec3]>,
    pub(super) thickness: f32,
    pub(crate) moments: VolumeMoments,
    /// The points that it was built from, and their bounds.
    source: Arc<[[f32; 3]]>,
    bounds: Aabb,
    /// Made when it first meets a mesh.
    pub(super) wireframe: OnceLock<Wireframe>,
}

#[derive(Debug)]
struct Face {
    /// The distance of its plane from the origin.
    offset: f32,
    corners: std::ops::Range<u32>,
}

thread_local! {
    /// The hulls that are in use, by a hash of their points.
    static SHARED: RefCell<FxHashMap<u64, Weak<ConvexHull>>> = RefCell::default();
}

impl ConvexHull {
    /// The convex hull of some points, and the position of its origin in their frame. Hulls of equal
    /// points are built once, and shared for as long as one is in use.
    pub fn shape(points: &Arc<[[f32; 3]]>) -> Result<(ColliderShape, Vec3), FlatHull> {
        let bits: &[u32] = kuzure_core::lanes::bytemuck::cast_slice(points);
        let key = FxBuildHasher.hash_one(bits);
        let hull = SHARED.with_borrow_mut(|shared| {
            if let Some(hull) =
                shared.get(&key).and_then(Weak::upgrade).filter(|it| it.source == *points)
            {
                return Ok(hull);
            }
            if shared.len() == shared.capacity() {
                shared.retain(|_, hull| hull.strong_count() > 0);
                shared.reserve(shared.len());
            }
            let hull = Arc::new(Self::new(points)?);
            shared.insert(key, Arc::downgrade(&hull));
            Ok(hull)
        })?;
        let (centre, half) = (hull.bounds.centre(), hull.bounds.size() * 0.5);
        Ok((ColliderShape { core: Core::Hull(hull), half, radius: 0.0 }, centre))
    }

    pub(super) fn new(source: &Arc<[[f32; 3]]>) -> Result<Self, FlatHull> {
        let bounds = Aabb::of_points(source.iter().map(|&point| point.into()));
        let (centre, half) = (bounds.centre(), bounds.size() * 0.5);
        if source.len() < 4 || half.min_element() < MIN_SIZE {
            return Err(FlatHull);
        }

        // parry's tolerances suit a hull of about unit size.
        let scale = half.max_element();
        let unit: Vec<_> =
            source.iter().map(|&point| to_parry(Vec3::from(point) - centre) / scale).collect();
        let (unit, triangles) = triangulate(&unit, 1.0).ok_or(FlatHull)?;
        let mass = MassProperties::from_convex_polyhedron(1.0, &unit, &triangles);
        if mass.mass() < 1e-6 {
            return Err(FlatHull);
        }
        let points: Vec<_> = unit.into_iter().map(|point| from_parry(point) * scale).collect();
        let (vertices, simd_level) = (PointSet::new(&points), SimdLevel::default());
        let reach =
            |direction: Vec3| vertices.get(vertices.furthest(direction, simd_level)).dot(direction);

        let (mut normals, mut faces, mut corners) = (Vec::new(), Vec::new(), Vec::new());
        let mut thickness = 2.0 * half.min_element();
        for (normal, polygon) in merge_coplanar(&points, triangles, COPLANAR_FRACTION * scale) {
            let (offset, start) = (reach(normal), corners.len() as u32);
            thickness = thickness.min(offset + reach(-normal));
            corners.extend(polygon);
            normals.push(normal);
            faces.push(Face { offset, corners: start..corners.len() as u32 });
        }
        if faces.is_empty() || thickness < 2.0 * MIN_SIZE {
            return Err(FlatHull);
        }
        Ok(Self {
            vertices,
            normals: PointSet::new(&normals),
            faces: faces.into(),
            corners: corners.into(),
            thickness,
            moments: moments(&mass, scale),
            source: source.clone(),
            wireframe: OnceLock::new(),
            bounds,
        })
    }

    /// The triangles of the hull of some points, for drawing: in the points' own frame, and with no
    /// minimum size. There are none if the hull cannot be built.
    pub fn triangles(points: &[[f32; 3]]) -> Vec<[Vec3; 3]> {
        let size = Aabb::of_points(points.iter().map(|&point| point.into())).size().max_element();
        let points: Vec<_> = points.iter().map(|&point| to_parry(point.into())).collect();
        let (vertices, triangles) = triangulate(&points, 0.5 * size).unwrap_or_default();
        let vertex = |index: u32| from_parry(vertices[index as usize]);
        triangles.into_iter().map(|triangle| triangle.map(vertex)).collect()
    }

    /// The face whose normal is nearest to a direction: its normal, and its corners in order.
    #[inline]
    pub(crate) fn face(&self, direction: Vec3, simd_level: SimdLevel) -> (Vec3, &[Vec3]) {
        self.polygon(self.normals.furthest(direction, simd_level))
    }

    /// Each face: its outward normal, and its corners, anticlockwise from outside.
    pub fn faces(&self) -> impl Iterator<Item = (Vec3, &[Vec3])> {
        (0..self.faces.len()).map(|face| self.polygon(face))
    }

    /// Each face's outward normal, and the distance of its plane from the origin.
    pub fn planes(&self) -> impl ExactSizeIterator<Item = (Vec3, f32)> {
        self.normals.iter().zip(self.faces.iter().map(|face| face.offset))
    }

    /// The sides of all its faces, in which each edge comes twice.
    pub(super) fn sides(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.faces.iter().flat_map(|face| {
            let corners = &self.corners[face.corners.start as usize..face.corners.end as usize];
            (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]])
        })
    }

    /// The corners, each once.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.vertices.iter()
    }

    #[inline]
    fn polygon(&self, face: usize) -> (Vec3, &[Vec3]) {
        let corners = &self.faces[face].corners;
        (self.normals.get(face), &self.corners[corners.start as usize..corners.end as usize])
    }
}

/// The vertices and triangles of the hull of points that are about `radius` from their middle.
///
/// Points that nearly coincide can lead parry to a surface that is not convex. Then they are welded.
fn triangulate(points: &[Vector], radius: f32) -> Option<(Vec<Vector>, Vec<[u32; 3]>)> {
    let welded = |distance: f32| {
        let mut kept: Vec<Vector> = Vec::new();
        for &point in points {
            if distance == 0.0 || kept.iter().all(|other| other.distance(point) > distance) {
                kept.push(point);
            }
        }
        parry3d::transformation::try_convex_hull(&kept).ok()
    };
    let is_convex = |(vertices, triangles): &(Vec<Vector>, Vec<[u32; 3]>)| {
        let set = PointSet::new(&Vec::from_iter(vertices.iter().map(|&it| from_parry(it))));
        triangles.iter().all(|triangle| {
            let [a, b, c] = triangle.map(|index| set.get(index as usize));
            let area = (b - a).cross(c - a);
            let beyond = set.get(set.furthest(area, SimdLevel::default())) - a;
            beyond.dot(area) <= CONVEX_TOLERANCE * radius * radius * radius
        })
    };
    let first = welded(0.0).filter(|(vertices, _)| !vertices.is_empty())?;
    if is_convex(&first) {
        return Some(first);
    }
    let mut others = WELD_FRACTIONS.into_iter().filter_map(|fraction| welded(fraction * radius));
    others.find(is_convex).or(Some(first))
}

/// The faces of a triangulated hull, each as its normal and its corners. From the largest triangle down,
/// each that is not yet in a face makes one of all vertices within `tolerance` of its plane.
fn merge_coplanar(
    points: &[Vec3],
    mut triangles: Vec<[u32; 3]>,
    tolerance: f32,
) -> Vec<(Vec3, Vec<Vec3>)> {
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| points[index as usize].to_f64());
        (b - a).cross(c - a)
    };
    triangles.sort_by(|a, b| area(b).length().total_cmp(&area(a).length()));
    let (mut faces, mut faces_of) = (Vec::new(), vec![Vec::new(); points.len()]);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| &faces_of[index as usize]);
        if a.iter().any(|face| b.contains(face) && c.contains(face)) {
            continue;
        }
        let (normal, origin) =
            (area(&triangle).normalized().to_f32(), points[triangle[0] as usize]);
        let (first, second) = normal.tangents();
        let project = |index: usize| [first, second].map(|axis| f64::from(points[index].dot(axis)));
        let near: Vec<_> = (0..points.len())
            .filter(|&index| (points[index] - origin).dot(normal).abs() <= tolerance)
            .collect();
        let polygon = Polygon::hull(near.iter().copied().map(project));
        if normal != Vec3::ZERO && !polygon.is_empty() {
            let source = |corner: &[f64; 2]| near.iter().find(|&&index| project(index) == *corner);
            let corners = polygon.vertices().iter().filter_map(source).map(|&index| points[index]);
            near.iter().for_each(|&index| faces_of[index].push(faces.len()));
            faces.push((normal, corners.collect()));
        }
    }
    faces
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_that_nearly_coincide_give_the_whole_hull() {
        let mut rng = kuzure_core::random::Rng::new(1);
        for _ in 0..1000 {
            let mut random = |size: f32| Vec3::from([(); 3].map(|()| rng.between(-size, size)));
            let on_slab = |point: Vec3| Vec3 { y: 0.1_f32.copysign(point.y), ..point };
            let mut points: Vec<_> = (0..14).map(|_| on_slab(random(0.5))).collect();
            let volume = |points: &[Vec3]| {
                let hull = ConvexHull::new(&points.iter().map(|it| it.to_array()).collect());
                hull.map_or(0.0, |hull| hull.moments.volume)
            };
            let clean = volume(&points);
            for index in 0..12 {
                let nudge = random(2e-4);
                points.push(points[index / 2] + Vec3 { y: nudge.y * (index % 2) as f32, ..nudge });
            }
            assert!((volume(&points) - clean).abs() <= 0.01 * clean, "{points:?}");
        }
    }
}

//! Ray intersections with spheres, cylinders, capsules and triangles.

use kuzure_core::lanes::{Lanes, splat_vec3};
use kuzure_core::math::{Real, Vec3};

use super::projection::ViewDrawable;
use crate::drawable::{Geometry, half_extents};

/// A shape that is rendered by casting a ray for each sample.
pub trait RayCast {
    /// The inverse depth at which each ray, whose z is 1, hits the shape, or 0 or less for a miss;
    /// and the face id, which is the second one on a cylinder's cap and otherwise the first.
    fn intersect<L: Lanes>(&self, lanes: L, ray: Vec3<L::F>, face_ids: [L::F; 2]) -> (L::F, L::F);
}

pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

impl RayCast for Sphere {
    #[inline(always)]
    fn intersect<L: Lanes>(&self, lanes: L, ray: Vec3<L::F>, face_ids: [L::F; 2]) -> (L::F, L::F) {
        (intersect_sphere(lanes, ray, splat_vec3(lanes, self.centre), self.radius), face_ids[0])
    }
}

#[inline(always)]
fn intersect_sphere<L: Lanes>(lanes: L, ray: Vec3<L::F>, centre: Vec3<L::F>, radius: f32) -> L::F {
    let (zero, length_squared, moment) = (lanes.splat(0.0), ray.dot(ray), ray.cross(centre));
    let discriminant = length_squared.times(radius * radius) - moment.dot(moment);
    let distance = ray.dot(centre) - discriminant.simd_max(zero).sqrt();
    L::F::select(
        discriminant.simd_gt(zero) & distance.simd_gt(zero),
        length_squared / distance,
        zero,
    )
}

/// A cylinder or a capsule.
pub struct Cylinder {
    axes: [Vec3; 3],
    /// Relative to the eye, in the shape's own axes.
    centre: Vec3,
    radius: f32,
    /// Half of the length of the cylindrical part.
    half: f32,
    is_capsule: bool,
}

impl Cylinder {
    pub fn new(shape: &ViewDrawable) -> Self {
        let (half, is_capsule) =
            (half_extents(shape.primitive), shape.geometry == Geometry::Capsule);
        let centre = shape.axes.map(|axis| axis.dot(shape.centre)).into();
        let half_height = if is_capsule { half.y - half.x } else { half.y };
        Self { axes: shape.axes, centre, radius: half.x, half: half_height, is_capsule }
    }
}

impl RayCast for Cylinder {
    #[inline(always)]
    fn intersect<L: Lanes>(&self, lanes: L, ray: Vec3<L::F>, face_ids: [L::F; 2]) -> (L::F, L::F) {
        let [x, y, z] = self.axes;
        let ray = Vec3::new(
            ray.dot(splat_vec3(lanes, x)),
            ray.dot(splat_vec3(lanes, y)),
            ray.dot(splat_vec3(lanes, z)),
        );
        let (zero, one, centre) =
            (lanes.splat(0.0), lanes.splat(1.0), splat_vec3(lanes, self.centre));
        let length_squared = (ray.x * ray.x + ray.z * ray.z).simd_max(one.times(1e-12));
        let moment = centre.x * ray.z - centre.z * ray.x;
        let discriminant = length_squared.times(self.radius * self.radius) - moment * moment;
        let (middle, root) =
            (centre.x * ray.x + centre.z * ray.z, discriminant.simd_max(zero).sqrt());
        let (enter, exit) = ((middle - root) / length_squared, (middle + root) / length_squared);
        let half = lanes.splat(self.half);
        if self.is_capsule {
            // The ray enters the swept sphere that is nearest to where it enters the infinite
            // cylinder.
            let along = (enter * ray.y - centre.y).simd_max(-half).simd_min(half);
            return (
                intersect_sphere(lanes, ray, Vec3 { y: centre.y + along, ..centre }, self.radius),
                face_ids[0],
            );
        }
        let (low, high) = ((centre.y - half) / ray.y, (centre.y + half) / ray.y);
        let (first, last) = (enter.simd_max(low.simd_min(high)), exit.simd_min(low.simd_max(high)));
        let hit = discriminant.simd_gt(zero) & first.simd_gt(zero) & first.simd_lt(last);
        (
            L::F::select(hit, one / first, zero),
            L::F::select(first.simd_gt(enter), face_ids[1], face_ids[0]),
        )
    }
}

pub struct Triangle {
    /// The inward normals of the planes through the eye and each edge.
    edge_normals: [Vec3; 3],
    /// The normal, divided by the plane's distance from the eye.
    plane: Vec3,
}

impl Triangle {
    pub fn new([a, b, c]: [Vec3; 3], normal: Vec3) -> Self {
        let offset = normal.dot(a);
        let side = |from: Vec3, to: Vec3| from.cross(to - from) * offset;
        Self { edge_normals: [side(a, b), side(b, c), side(c, a)], plane: normal * (1.0 / offset) }
    }
}

impl RayCast for Triangle {
    #[inline(always)]
    fn intersect<L: Lanes>(&self, lanes: L, ray: Vec3<L::F>, face_ids: [L::F; 2]) -> (L::F, L::F) {
        let ([a, b, c], zero) = (self.edge_normals, lanes.splat(0.0));
        let nearest_edge = ray.dot(splat_vec3(lanes, a)).simd_min(ray.dot(splat_vec3(lanes, b)));
        let inside = nearest_edge.simd_min(ray.dot(splat_vec3(lanes, c))).simd_gt(zero);
        (L::F::select(inside, ray.dot(splat_vec3(lanes, self.plane)), zero), face_ids[0])
    }
}

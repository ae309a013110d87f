//! Closest points, shape casts and ray casts.

use std::cell::RefCell;

use kuzure_core::math::{Pose, Vec3};
use parry3d::math::{Pose as ParryPose, Rotation, Vector};
use parry3d::query::epa::EPA;
use parry3d::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Ball, Capsule, Cuboid, Cylinder, SupportMap};

use crate::convex::{ConvexShape, Core};
use crate::parry::{from_parry, to_parry};
use crate::tuning::{CAST_ITERATIONS, CAST_TOLERANCE};

/// The closest points of two shapes, or the deepest, in the frame of the first.
#[derive(Clone, Copy, Debug)]
pub struct ClosestPoints {
    /// The unit vector from the first shape to the second.
    pub normal: Vec3,
    /// The point on the second shape's surface.
    pub point: Vec3,
    /// Negative is overlap.
    pub gap: f32,
}

impl SupportMap for ConvexShape {
    fn local_support_point(&self, direction: Vector) -> Vector {
        to_parry(self.support(from_parry(direction)))
    }
}

/// `None` if the gap to `b`, which is at `pose` in the frame of `a`, is over `limit`.
pub fn closest_points(
    a: &ConvexShape,
    b: &ConvexShape,
    pose: &Pose,
    limit: f32,
) -> Option<ClosestPoints> {
    // Only the near part of a large box matters, and the rest would cost precision.
    let reach = Vec3::splat(2.0 * (b.half.length() + b.radius + limit));
    if a.is_box() && a.half.max_element() > reach.x {
        let crop = |corner: Vec3| corner.min(a.half).max(-a.half);
        let (low, high) = (crop(pose.position - reach), crop(pose.position + reach));
        let (part, centre) = (
            ConvexShape { half: (high - low) * 0.5, ..ConvexShape::default() },
            (low + high) * 0.5,
        );
        let closest = closest_points_uncropped(
            &part,
            b,
            &Pose { position: pose.position - centre, ..*pose },
            limit,
        )?;
        return Some(ClosestPoints { point: closest.point + centre, ..closest });
    }
    closest_points_uncropped(a, b, pose, limit)
}

fn closest_points_uncropped(
    a: &ConvexShape,
    b: &ConvexShape,
    pose: &Pose,
    limit: f32,
) -> Option<ClosestPoints> {
    let parry_pose =
        ParryPose::from_parts(to_parry(pose.position), Rotation::from_array(pose.rotation.into()));
    let radii = a.radius + b.radius;
    let (on_a, on_b, normal) = match gjk_or_epa(&parry_pose, a, b, limit + radii) {
        GJKResult::ClosestPoints(on_a, on_b, normal) if normal.is_normalized() => {
            (from_parry(on_a), from_parry(on_b), from_parry(normal))
        }
        // parry also reports this for cores that cross but are flat, where EPA fails.
        other => {
            let normal =
                if let GJKResult::NoIntersection(apart) = other { apart } else { Vector::Y };
            let normal = from_parry(normal);
            (a.support(normal), b.support_at(pose, -normal), normal)
        }
    };
    let gap = (on_b - on_a).dot(normal) - radii;
    (gap <= limit).then(|| ClosestPoints { normal, point: on_b - normal * b.radius, gap })
}

/// The closest points of two cores, or the deepest if they overlap.
fn gjk_or_epa(parry_pose: &ParryPose, a: &ConvexShape, b: &ConvexShape, limit: f32) -> GJKResult {
    thread_local! {
        /// Only its memory is kept from call to call.
        static POLYTOPE: RefCell<EPA> = RefCell::new(EPA::new());
    }
    let (mut simplex, toward) =
        (VoronoiSimplex::new(), parry_pose.translation.normalize_or(Vector::X));
    simplex.reset(CsoPoint::from_shapes(parry_pose, a, b, toward));
    match gjk::closest_points(parry_pose, a, b, limit, true, &mut simplex) {
        GJKResult::Intersection => POLYTOPE
            .with_borrow_mut(|polytope| polytope.closest_points(parry_pose, a, b, &simplex))
            .map_or(GJKResult::NoIntersection(Vector::X), |(on_a, on_b, normal)| {
                GJKResult::ClosestPoints(on_a, on_b, normal)
            }),
        apart => apart,
    }
}

/// The distance that `b` can move along a unit vector before it hits `a`, if that is under
/// `length`, and the closest points there. The method is conservative advancement.
pub fn cast_shape(
    a: &ConvexShape,
    b: &ConvexShape,
    pose: &Pose,
    direction: Vec3,
    length: f32,
) -> Option<(f32, ClosestPoints)> {
    let (mut travelled, mut last_normal, mut retreats) = (0.0, None, 0);
    for _ in 0..CAST_ITERATIONS {
        let now = Pose { position: pose.position + direction * travelled, ..*pose };
        let mut closest = closest_points(a, b, &now, length - travelled + CAST_TOLERANCE)?;
        // Cores that all but touch give no reliable normal.
        if closest.gap + a.radius + b.radius < 10.0 * CAST_TOLERANCE {
            closest.normal = last_normal.unwrap_or(closest.normal);
        }
        let closing = -direction.dot(closest.normal);
        let tolerance = CAST_TOLERANCE.max(1e-6 * (travelled + now.position.length()));
        // An inexact normal made the last advance overshoot.
        if closest.gap < -tolerance && last_normal.is_some() && closing > 0.01 && retreats < 3 {
            (travelled, retreats) = ((travelled + closest.gap / closing).max(0.0), retreats + 1);
            continue;
        } else if closest.gap <= tolerance {
            return Some((travelled, closest));
        } else if closest.gap - tolerance > closing * (length - travelled) {
            return None;
        }
        travelled = (travelled + (closest.gap - 0.5 * tolerance) / closing).min(length);
        last_normal = Some(closest.normal);
    }
    None
}

/// The distance at which a ray hits a shape, and the normal there. From inside, the distance is 0.
pub fn cast_ray(
    shape: &ConvexShape,
    origin: Vec3,
    direction: Vec3,
    length: f32,
) -> Option<(f32, Vec3)> {
    // Starting near the shape keeps the precision that a long ray would lose.
    let skipped = (-origin.dot(direction) - 1.01 * (shape.half.length() + shape.radius)).max(0.0);
    let ray = Ray::new(to_parry(origin + direction * skipped), to_parry(direction));
    let hit_of =
        |shape: &dyn RayCast| shape.cast_local_ray_and_get_normal(&ray, length - skipped, true);
    let hit = match &shape.core {
        _ if skipped > length => None,
        Core::Box if shape.radius == 0.0 => hit_of(&Cuboid::new(to_parry(shape.half))),
        Core::Box if shape.half.y == 0.0 => hit_of(&Ball::new(shape.radius)),
        Core::Box => hit_of(&Capsule::new_y(shape.half.y, shape.radius)),
        Core::Cylinder => hit_of(&Cylinder::new(shape.half.y, shape.half.x)),
        Core::Hull(hull) => hit_of(&hull.polyhedron),
        Core::Triangle(triangle) => {
            let [a, b, c] = triangle.corners.map(to_parry);
            // Slightly enlarged, so that no ray slips between two triangles.
            let padding = 1e-5 + 1e-6 * origin.length() / shape.half.length();
            let grown = |corner: Vector| corner + (3.0 * corner - (a + b + c)) * padding;
            hit_of(&parry3d::shape::Triangle::new(grown(a), grown(b), grown(c)))
        }
    }?;
    let distance = skipped + hit.time_of_impact;
    Some((distance, if distance > 0.0 { from_parry(hit.normal).normalized() } else { -direction }))
}

//! How near two solids are, and where a moving solid or a ray first meets another.

use std::cell::RefCell;

use kuzure_core::math::{Pose, Vec3};
use parry3d::math::{Pose as ParryPose, Rotation, Vector};
use parry3d::query::epa::EPA;
use parry3d::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Ball, Capsule, Cuboid, Cylinder, SupportMap, Triangle};

use super::solid::{Form, Solid};
use super::{from_parry, to_parry};

/// Steps of a cast, at most. One that passes a curved edge closely takes about ten.
const ADVANCES: usize = 40;

/// The gap in metres at which a cast has arrived.
const ARRIVED: f32 = 5e-5;

/// Where two solids are nearest, or overlap most, in the frame of the first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Near {
    /// From the first to the second.
    pub normal: Vec3,
    /// On the second one's surface.
    pub point: Vec3,
    /// Negative is overlap.
    pub gap: f32,
}

impl SupportMap for Solid {
    fn local_support_point(&self, direction: Vector) -> Vector {
        to_parry(self.support(from_parry(direction)))
    }
}

/// `None` if the gap to `b`, which is at `pose` in the frame of `a`, is over `limit`.
pub(crate) fn nearest(a: &Solid, b: &Solid, pose: &Pose, limit: f32) -> Option<Near> {
    // Only the near part of a large box matters, and the rest would cost precision.
    let reach = Vec3::splat(2.0 * (b.half.length() + b.radius + limit));
    if a.is_box() && a.half.max_element() > reach.x {
        let crop = |corner: Vec3| corner.min(a.half).max(-a.half);
        let (low, high) = (crop(pose.position - reach), crop(pose.position + reach));
        let (part, centre) =
            (Solid { half: (high - low) * 0.5, ..Solid::default() }, (low + high) * 0.5);
        let near = between(&part, b, &Pose { position: pose.position - centre, ..*pose }, limit)?;
        return Some(Near { point: near.point + centre, ..near });
    }
    between(a, b, pose, limit)
}

fn between(a: &Solid, b: &Solid, pose: &Pose, limit: f32) -> Option<Near> {
    let placed =
        ParryPose::from_parts(to_parry(pose.position), Rotation::from_array(pose.rotation.into()));
    let radii = a.radius + b.radius;
    let (on_a, on_b, normal) = match closest(&placed, a, b, limit + radii) {
        GJKResult::ClosestPoints(on_a, on_b, normal) if normal.is_normalized() => {
            (from_parry(on_a), from_parry(on_b), from_parry(normal))
        }
        // parry also says this of cores that cross, but are too thin to have an inside.
        other => {
            let normal =
                if let GJKResult::NoIntersection(apart) = other { apart } else { Vector::Y };
            let normal = from_parry(normal);
            (a.support(normal), b.support_at(pose, -normal), normal)
        }
    };
    let gap = (on_b - on_a).dot(normal) - radii;
    (gap <= limit).then(|| Near { normal, point: on_b - normal * b.radius, gap })
}

/// The nearest points of two cores, or the deepest.
fn closest(placed: &ParryPose, a: &Solid, b: &Solid, limit: f32) -> GJKResult {
    thread_local! {
        /// Only its memory is kept from call to call.
        static POLYTOPE: RefCell<EPA> = RefCell::new(EPA::new());
    }
    let (mut simplex, toward) = (VoronoiSimplex::new(), placed.translation.normalize_or(Vector::X));
    simplex.reset(CsoPoint::from_shapes(placed, a, b, toward));
    match gjk::closest_points(placed, a, b, limit, true, &mut simplex) {
        GJKResult::Intersection => POLYTOPE
            .with_borrow_mut(|polytope| polytope.closest_points(placed, a, b, &simplex))
            .map_or(GJKResult::NoIntersection(Vector::X), |(on_a, on_b, normal)| {
                GJKResult::ClosestPoints(on_a, on_b, normal)
            }),
        apart => apart,
    }
}

/// How far `b` can go along a unit vector before it meets `a`, if that is under `length`.
pub(crate) fn cast(
    a: &Solid,
    b: &Solid,
    pose: &Pose,
    (direction, length): (Vec3, f32),
) -> Option<(f32, Near)> {
    let (mut travelled, mut earlier, mut retreats) = (0.0, None, 0);
    for _ in 0..ADVANCES {
        let now = Pose { position: pose.position + direction * travelled, ..*pose };
        let mut near = nearest(a, b, &now, length - travelled + ARRIVED)?;
        // Cores that all but touch give no reliable normal.
        if near.gap + a.radius + b.radius < 10.0 * ARRIVED {
            near.normal = earlier.unwrap_or(near.normal);
        }
        let closing = -direction.dot(near.normal);
        let arrived = ARRIVED.max(1e-6 * (travelled + now.position.length()));
        // A normal that was a little off has let it go too far.
        if near.gap < -arrived && earlier.is_some() && closing > 0.01 && retreats < 3 {
            (travelled, retreats) = ((travelled + near.gap / closing).max(0.0), retreats + 1);
            continue;
        } else if near.gap <= arrived {
            return Some((travelled, near));
        } else if near.gap - arrived > closing * (length - travelled) {
            return None;
        }
        travelled = (travelled + (near.gap - 0.5 * arrived) / closing).min(length);
        earlier = Some(near.normal);
    }
    None
}

/// The distance at which a ray meets a solid, and the normal there. From inside, the distance is 0.
pub(crate) fn cast_ray(
    solid: &Solid,
    origin: Vec3,
    (direction, length): (Vec3, f32),
) -> Option<(f32, Vec3)> {
    // Starting near the solid keeps the precision that a long ray would lose.
    let skipped = (-origin.dot(direction) - 1.01 * (solid.half.length() + solid.radius)).max(0.0);
    let ray = Ray::new(to_parry(origin + direction * skipped), to_parry(direction));
    let meet =
        |shape: &dyn RayCast| shape.cast_local_ray_and_get_normal(&ray, length - skipped, true);
    let hit = match &solid.form {
        _ if skipped > length => None,
        Form::Box if solid.radius == 0.0 => meet(&Cuboid::new(to_parry(solid.half))),
        Form::Box if solid.half.y == 0.0 => meet(&Ball::new(solid.radius)),
        Form::Box => meet(&Capsule::new_y(solid.half.y, solid.radius)),
        Form::Cylinder => meet(&Cylinder::new(solid.half.y, solid.half.x)),
        Form::Hull(hull) => meet(&hull.polyhedron),
        Form::Facet(facet) => {
            let [a, b, c] = facet.corners.map(to_parry);
            // A hair larger, so that no ray slips between two triangles.
            let hair = 1e-5 + 1e-6 * origin.length() / solid.half.length();
            let grown = |corner: Vector| corner + (3.0 * corner - (a + b + c)) * hair;
            meet(&Triangle::new(grown(a), grown(b), grown(c)))
        }
    }?;
    let distance = skipped + hit.time_of_impact;
    Some((distance, if distance > 0.0 { from_parry(hit.normal).normalized() } else { -direction }))
}

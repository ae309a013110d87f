//! Lower bounds on the time until pieces touch, for conservative advancement, and their contacts.

use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::Primitive;
use kuzure_geometry::contact::{PosedShape, ShapeContact, collide};
use kuzure_geometry::separation::separation;

use crate::body::PieceBody;
use crate::flight::FlightState;
use crate::hull::PieceHull;

pub(crate) const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

/// A piece and its state.
#[derive(Clone, Copy)]
pub(crate) struct MovingBody<'a> {
    pub body: &'a PieceBody,
    pub state: &'a FlightState,
}

/// A piece with its centre of mass at a pose.
#[derive(Clone, Copy)]
pub(crate) struct PosedBody<'a> {
    pub body: &'a PieceBody,
    pub pose: Pose,
}

impl<'a> MovingBody<'a> {
    pub fn new(body: &'a PieceBody, state: &'a FlightState) -> Self {
        Self { body, state }
    }

    pub fn posed(self) -> PosedBody<'a> {
        PosedBody { body: self.body, pose: self.state.pose }
    }
}

/// The seconds for which two pieces certainly stay `margin` apart; 0 if they may be nearer already.
/// This only decides when to test again.
pub(crate) fn time_apart(a: MovingBody, b: MovingBody, margin: f32) -> f32 {
    let (velocity, acceleration) =
        (a.state.velocity - b.state.velocity, a.state.acceleration - b.state.acceleration);
    let along = |gap: f32, axis: Vec3, rotation_speed: f32| {
        time_to_close(gap - margin, velocity.dot(axis) + rotation_speed, acceleration.dot(axis))
    };
    let mut min = f32::INFINITY;
    for_each_separation(a.posed(), b.posed(), margin, |gap, axis| {
        min = min.min(along(gap, axis, max_rotation_speed(a, axis) + max_rotation_speed(b, axis)));
    });
    min
}

/// For each pair of convex parts, a gap that is not more than their distance, and the axis from
/// `a` to `b` along which it lies. A gap over `enough` need not be the widest.
pub(crate) fn for_each_separation(
    a: PosedBody,
    b: PosedBody,
    enough: f32,
    mut visit: impl FnMut(f32, Vec3),
) {
    match (&a.body.hull, &b.body.hull) {
        (None, None) => a.body.posed(a.pose).for_each(|part_a| {
            let gaps = b.body.posed(b.pose).map(|part_b| separation(part_a, part_b, enough));
            gaps.for_each(|(gap, axis)| visit(gap, axis));
        }),
        (Some(hull_a), Some(hull_b)) => {
            let (gap, axis) = hull_separation([hull_a, hull_b], [a.pose, b.pose], enough);
            visit(gap, axis);
        }
        _ => {
            let anywhere = (b.pose.position - a.pose.position).length();
            for_each_contact(Some(a), b, anywhere, false, |contact| {
                let gaps = contact.points().iter().map(|point| point.gap);
                visit(gaps.fold(f32::MAX, f32::min), contact.normal);
            });
        }
    }
}

fn hull_separation([a, b]: [&PieceHull; 2], poses: [Pose; 2], enough: f32) -> (f32, Vec3) {
    let b_in_a = poses[0].inverse().compose(&poses[1]);
    let (gap, normal) = a.face_gap(b, b_in_a.rotation, b_in_a.position);
    let mut best = (gap, poses[0].rotation.rotate(normal));
    let mut offer = |gap: f32, axis: Vec3| {
        best = if gap > best.0 { (gap, axis) } else { best };
        best
    };
    let a_in_b = b_in_a.inverse();
    let (gap, normal) = b.face_gap(a, a_in_b.rotation, a_in_b.position);
    let by_faces = offer(gap, -poses[1].rotation.rotate(normal));
    if by_faces.0 > enough {
        return by_faces;
    }
    let offset = poses[1].position - poses[0].position;
    let contact = collide(a.posed(poses[0]), b.posed(poses[1]), offset.length(), false);
    let axis = contact.map_or(offset.normalized(), |contact| contact.normal);
    let [in_a, in_b] = poses.map(|pose| pose.rotation.inverse().rotate(axis));
    offer(offset.dot(axis) - a.reach(in_a) - b.reach(-in_b), axis)
}

/// As [`time_apart`] from `time` on, for the bounding spheres. `None` if those nearly touch.
pub(crate) fn time_spheres_apart(a: MovingBody, b: MovingBody, time: f64) -> Option<f32> {
    let offset = b.state.position_at(time) - a.state.position_at(time);
    let gap = offset.length() - a.body.radius - b.body.radius;
    (gap > 0.1 * a.body.radius).then(|| {
        let (axis, velocity) =
            (offset.normalized(), a.state.velocity_at(time) - b.state.velocity_at(time));
        time_to_close(
            gap,
            velocity.dot(axis),
            (a.state.acceleration - b.state.acceleration).dot(axis),
        )
    })
}

/// As [`time_apart`], for a piece and the floor.
pub(crate) fn time_above_floor(piece: MovingBody, margin: f32) -> f32 {
    let MovingBody { body, state } = piece;
    let (sinking, acceleration) = (-state.velocity.y, -state.acceleration.y);
    let as_sphere =
        time_to_close(state.pose.position.y - body.radius - margin, sinking, acceleration);
    let lowest = body.bounds(state.pose).min.y;
    as_sphere.max(time_to_close(
        lowest - margin,
        sinking + max_rotation_speed(piece, UP),
        acceleration,
    ))
}

/// An upper bound on the speed along `axis` that rotation gives any point of a piece.
fn max_rotation_speed(MovingBody { body, state }: MovingBody, axis: Vec3) -> f32 {
    // With anisotropic inertia the axis of rotation precesses, so any part of the spin may come to
    // count.
    let precession =
        if body.max_keyframe_angle.is_finite() { 0.3 * state.spin.length() } else { 0.0 };
    (state.spin.cross(axis).length() + precession) * body.radius
}

/// The time at which a gap closes, from a closing speed and acceleration.
fn time_to_close(gap: f32, speed: f32, acceleration: f32) -> f32 {
    if gap <= 0.0 {
        return 0.0;
    }
    let rate = speed + (speed * speed + 2.0 * acceleration * gap).sqrt();
    if rate > 0.0 { 2.0 * gap / rate } else { f32::INFINITY }
}

/// Calls `visit` with each contact within `margin` of `b`. Normals point from `a`, which is the
/// floor if it is `None`.
pub(crate) fn for_each_contact(
    a: Option<PosedBody>,
    b: PosedBody,
    margin: f32,
    planar: bool,
    mut visit: impl FnMut(ShapeContact),
) {
    let mut against = |part_a: PosedShape| {
        let parts_b = b.body.colliders(b.pose);
        parts_b
            .filter_map(|part_b| collide(part_a.clone(), part_b, margin, planar))
            .for_each(&mut visit);
    };
    match a {
        Some(a) => a.body.colliders(a.pose).for_each(against),
        None => {
            // A box under the piece stands in for the floor, and keeps the coordinates small.
            let half = 4.0 * b.body.radius;
            let pose =
                Pose { position: Vec3 { y: -half, ..b.pose.position }, rotation: Quat::IDENTITY };
            against(PosedShape::new(Primitive::Cuboid(Vec3::splat(half)), &pose));
        }
    }
}

//! How near two pieces are, how long they stay apart, and where they touch.

use kuzure_core::math::{Mat3, Pose, Quat, Vec3};
use kuzure_core::shape::Primitive;
use kuzure_rigid::{Touch, collide};

use crate::flight::State;
use crate::solid::Solid;

pub(crate) const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

/// A piece in some state.
pub(crate) type Placed<'a> = (&'a Solid, &'a State);

/// The seconds for which two pieces certainly stay `margin` apart; 0 if they may not be now.
/// This only decides when to look again. Contacts come from the engine.
pub(crate) fn time_apart((a, at_a): Placed, (b, at_b): Placed, margin: f32) -> f32 {
    let (velocity, pull) = (at_a.velocity - at_b.velocity, at_a.acceleration - at_b.acceleration);
    let along = |gap: f32, axis: Vec3, whirl: f32| {
        time_to_close(gap - margin, velocity.dot(axis) + whirl, pull.dot(axis))
    };
    let mut least = f32::INFINITY;
    for part_a in a.posed(at_a.pose) {
        for part_b in b.posed(at_b.pose) {
            let (gap, axis) = separation(part_a, part_b, margin);
            least = least.min(along(gap, axis, whirl((a, at_a), axis) + whirl((b, at_b), axis)));
        }
    }
    least
}

/// The same from a time on, for the balls around two pieces. Gives nothing if those are near.
pub(crate) fn time_balls_apart((a, key_a): Placed, (b, key_b): Placed, time: f64) -> Option<f32> {
    let offset = key_b.position_at(time) - key_a.position_at(time);
    let gap = offset.length() - a.radius - b.radius;
    (gap > 0.1 * a.radius).then(|| {
        let (axis, velocity) =
            (offset.normalized(), key_a.velocity_at(time) - key_b.velocity_at(time));
        time_to_close(gap, velocity.dot(axis), (key_a.acceleration - key_b.acceleration).dot(axis))
    })
}

/// The same for a piece and the floor.
pub(crate) fn time_aloft((solid, state): Placed, margin: f32) -> f32 {
    let (sinking, pull) = (-state.velocity.y, -state.acceleration.y);
    let as_ball = time_to_close(state.pose.position.y - solid.radius - margin, sinking, pull);
    let lowest = solid.bounds(state.pose).min.y;
    as_ball.max(time_to_close(lowest - margin, sinking + whirl((solid, state), UP), pull))
}

/// The most speed along `axis` that turning gives any point of a piece.
fn whirl((solid, state): Placed, axis: Vec3) -> f32 {
    // The axis of an uneven piece wanders, so all of its spin may come to count.
    let wander = if solid.stride.is_finite() { 0.3 * state.spin.length() } else { 0.0 };
    (state.spin.cross(axis).length() + wander) * solid.radius
}

/// The time at which a gap closes, from a closing speed and acceleration.
fn time_to_close(gap: f32, speed: f32, pull: f32) -> f32 {
    if gap <= 0.0 {
        return 0.0;
    }
    let rate = speed + (speed * speed + 2.0 * pull * gap).sqrt();
    if rate > 0.0 { 2.0 * gap / rate } else { f32::INFINITY }
}

/// A lower bound on the distance between two parts, and its direction from the first.
/// The search ends with the faces if they show a gap above `enough`.
pub(crate) fn separation(a: (Primitive, Pose), b: (Primitive, Pose), enough: f32) -> (f32, Vec3) {
    let core = |part| match part {
        Primitive::Cuboid(half) => (half, 0.0),
        Primitive::Sphere(radius) => (Vec3::ZERO, radius),
    };
    let ((half_a, round_a), (half_b, round_b)) = (core(a.0), core(b.0));
    if round_a > 0.0 && round_b == 0.0 {
        let (gap, axis) = separation(b, a, enough);
        return (gap, -axis);
    }
    let back = a.1.rotation.inverse();
    let offset = back.rotate(b.1.position - a.1.position);
    let (gap, axis) = if round_b > 0.0 {
        let outside = offset - offset.max(-half_a).min(half_a);
        (outside.length() - round_a - round_b, outside.normalized())
    } else {
        between_boxes(half_a, half_b, offset, (back * b.1.rotation).matrix(), enough)
    };
    (gap, a.1.rotation.rotate(if axis.dot(offset) < 0.0 { -axis } else { axis }))
}

/// The widest gap along any separating axis, in the frame of the first box.
fn between_boxes(half_a: Vec3, half_b: Vec3, offset: Vec3, axes: Mat3, enough: f32) -> (f32, Vec3) {
    let own = [Vec3::new(1.0, 0.0, 0.0), UP, Vec3::new(0.0, 0.0, 1.0)];
    let (other, spread) = ([axes.x, axes.y, axes.z], axes.abs());
    let gaps_a = (offset.abs() - half_a - spread * half_b).to_array();
    let gaps_b =
        (axes.transpose_mul(offset).abs() - half_b - spread.transpose_mul(half_a)).to_array();
    let mut best = (f32::NEG_INFINITY, UP);
    for face in 0..3 {
        for candidate in [(gaps_a[face], own[face]), (gaps_b[face], other[face])] {
            best = if candidate.0 > best.0 { candidate } else { best };
        }
    }
    if best.0 > enough {
        return best;
    }
    for edge in own {
        for axis in other.map(|other| edge.cross(other)) {
            let width = axis.abs().dot(half_a) + axes.transpose_mul(axis).abs().dot(half_b);
            let (gap, length) = (axis.dot(offset).abs() - width, axis.length());
            if length > 0.03 && gap > best.0 * length {
                best = (gap / length, axis * (1.0 / length));
            }
        }
    }
    best
}

/// Calls `visit` with each contact within `margin` of `b`. Normals point from `a`, which is the
/// floor if it is `None`.
pub(crate) fn for_each_touch(
    a: Option<(&Solid, Pose)>,
    (b, pose): (&Solid, Pose),
    margin: f32,
    planar: bool,
    mut visit: impl FnMut(Touch),
) {
    let mut against = |(part, at): (Primitive, Pose)| {
        let touches = b.posed(pose).map(|b| collide((part, &at), (b.0, &b.1), margin, planar));
        touches.flatten().for_each(&mut visit);
    };
    match a {
        Some((a, pose)) => a.posed(pose).for_each(against),
        None => {
            // A slab under the piece stands for the floor, and keeps the numbers small.
            let (side, rotation) = (4.0 * b.radius, Quat::IDENTITY);
            let position = Vec3 { y: -side, ..pose.position };
            against((Primitive::Cuboid(Vec3::splat(side)), Pose { position, rotation }));
        }
    }
}

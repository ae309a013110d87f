//! The end of a step: a solved set becomes each body's new state.

use std::ops::Range;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use kuzure_core::executor::ParallelScope;
use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Quat, Real, Vec3};
use kuzure_core::with_lanes;

use super::set::{SolverContext, SolverSet, damping_factor, lane_indices};
use crate::dynamics::body::{Activity, MassMatrix, SpatialVec};
use crate::tuning::{
    CONTINUOUS_SPIN, CONTINUOUS_THRESHOLD, JITTER_FACTOR, NEGLIGIBLE, sleep_speed,
};
use kuzure_geometry::contact::PackedPose;

/// Substeps of the gyroscopic integration. With two, a top at 20 rad/s keeps its axis to 0.1%.
const ROTATION_SUBSTEPS: usize = 2;

/// `position_dt` is the time step with which the solver integrated positions.
pub(super) fn store(
    set: &SolverSet,
    position_dt: f32,
    context: SolverContext<'_>,
    scope: &ParallelScope<'_>,
) {
    scope.for_ranges(set.bodies.len() - set.first_dynamic, MAX_WIDTH, |_, range| {
        let slots = set.first_dynamic + range.start..set.first_dynamic + range.end;
        with_lanes!(context.step.simd_level, lanes => store_range(lanes, set, slots, position_dt, context));
    });
}

#[inline(always)]
fn store_range<L: Lanes>(
    lanes: L,
    set: &SolverSet,
    slots: Range<usize>,
    position_dt: f32,
    context: SolverContext<'_>,
) {
    for first in slots.clone().step_by(L::WIDTH) {
        store_batch(lanes, set, first..slots.end.min(first + L::WIDTH), position_dt, context);
    }
}

#[inline(always)]
fn store_batch<L: Lanes>(
    lanes: L,
    set: &SolverSet,
    slots: Range<usize>,
    position_dt: f32,
    context: SolverContext<'_>,
) {
    let (states, step, ids) =
        (context.states, context.step, lane_indices::<L>(&set.bodies[slots.clone()]));
    let slot = |lane: usize| (slots.start + lane).min(slots.end - 1);
    let pose = lanes.gather(|lane| states.get(ids[lane]).pose);
    let activity = lanes.gather(|lane| states.get(ids[lane]).activity);
    let inverse = lanes.gather(|lane| states.get(ids[lane]).inv_mass);
    let mass = lanes.gather(|lane| states.get(ids[lane]).mass);
    let old_velocity = lanes.gather(|lane| states.get(ids[lane]).velocity);
    let old_drift = lanes.gather(|lane| states.get(ids[lane]).delta);
    let mut velocity = lanes.gather(|lane| set.velocity[slot(lane)]);
    let mut delta = lanes.gather(|lane| set.delta[slot(lane)]);
    let (zero, one, dt) = (lanes.splat(0.0), lanes.splat(1.0), lanes.splat(step.dt));

    // Semi-implicit Euler is right for contact, but leads a parabola by half of its time step. A
    // body with no contact impulse is put back on its parabola.
    let free_change = lanes.gather(|lane| set.acceleration[slot(lane)]).linear * dt;
    let contact_change = velocity.linear
        - old_velocity.linear * damping_factor(inverse.damping, step.dt)
        - free_change;
    let rounding = free_change.dot(free_change).times(1e-6)
        + velocity.linear.dot(velocity.linear).times(1e-12);
    delta.linear -= free_change
        * L::F::select(
            contact_change.dot(contact_change).simd_lt(rounding),
            lanes.splat(0.5 * position_dt),
            zero,
        );

    let mean_spin = flush(delta.angular - old_drift.angular) * (one / dt);
    let rotation = if step.planar {
        (cayley_rotation(mean_spin, dt * angle_correction(mean_spin, dt)) * pose.rotation)
            .normalized()
    } else {
        integrate_rotation(pose.rotation, mean_spin, &mut velocity.angular, inverse, mass, dt)
    };
    let velocity = SpatialVec::new(flush(velocity.linear), flush(velocity.angular));
    let position = activity.reference_position + delta.linear;

    let displacement = delta.linear - old_drift.linear;
    let (least, turn) =
        (activity.recycle_distance.times(CONTINUOUS_THRESHOLD), velocity.angular * dt);
    let is_spinning = turn.dot(turn).simd_gt(dt.splat(CONTINUOUS_SPIN * CONTINUOUS_SPIN));
    if L::F::bitmask(displacement.dot(displacement).simd_gt(least * least) | is_spinning) != 0 {
        context.flags.has_fast_body.store(true, Ordering::Relaxed);
    }
    let extent = lanes.gather(|lane| states.get(ids[lane]).extent);
    let speed = velocity.max_body_motion(pose, extent);
    let fast = (speed * dt).simd_gt(activity.recycle_distance);
    let stale = (delta.max_body_motion(pose, extent) + speed * dt)
        .simd_gt(activity.recycle_distance)
        | activity.fast.simd_gt(zero);
    // A body that really travels above the sleep speed is stale at least once in each window. One
    // that is never stale only jitters.
    let sleep_limit = sleep_speed(activity.recycle_distance).times(0.99);
    let speed = L::F::select(
        stale | speed.simd_gt(sleep_limit.times(JITTER_FACTOR)),
        speed,
        speed.simd_min(sleep_limit),
    );
    let activity = Activity {
        reference_position: Vec3::select(stale, position, activity.reference_position),
        stale: L::F::select(stale, one, zero),
        fast: L::F::select(fast, one, zero),
        max_speed: speed.simd_max(activity.max_speed),
        ..activity
    };
    let none = Vec3::splat(zero);
    let delta = SpatialVec::new(
        Vec3::select(stale, none, delta.linear),
        Vec3::select(stale, none, delta.angular),
    );
    let pose = PackedPose { position, rotation: Quat { v: flush(rotation.v), ..rotation }, ..pose };

    // NaN fails the comparison too.
    let size = position.dot(position) + rotation.dot(rotation) + velocity.dot(velocity);
    let overflowed = L::F::bitmask(!size.simd_lt(lanes.splat(f32::MAX))) & ((1 << slots.len()) - 1);
    let keep = |lane: usize| (states.get(ids[lane]).pose, states.get(ids[lane]).velocity);
    let last_poses = (overflowed != 0)
        .then(|| std::array::from_fn::<_, MAX_WIDTH, _>(|lane| keep(lane.min(slots.len() - 1))));

    lanes.scatter(pose, |lane, row| context.update_state(ids[lane], |state| state.pose = row));
    lanes.scatter(velocity, |lane, row| {
        context.update_state(ids[lane], |state| state.velocity = row)
    });
    lanes.scatter(delta, |lane, row| context.update_state(ids[lane], |state| state.delta = row));
    lanes.scatter(activity, |lane, row| {
        context.update_state(ids[lane], |state| {
            (state.activity, state.external) = (row, state.external.cleared())
        });
    });
    for (lane, last) in last_poses.iter().flatten().enumerate() {
        if overflowed >> lane & 1 == 1 {
            stop_diverged(ids[lane], last, context);
        }
    }
}

/// Stops a body whose motion has overflowed where it last was, so that the fault cannot spread.
#[cold]
fn stop_diverged(
    body: usize,
    (last, velocity): &(PackedPose, SpatialVec),
    context: SolverContext<'_>,
) {
    let mut diverged = context.flags.diverged.lock().unwrap_or_else(PoisonError::into_inner);
    diverged.push((body as u32, velocity.max_point_motion(last.radius)));
    context.update_state(body, |state| {
        state.teleport(last.position, last.rotation);
        state.velocity = SpatialVec::default();
    });
}

/// Rotates a body through a step at a mean angular velocity, and adds the gyroscopic change to
/// `spin`. The implicit midpoint rule conserves angular momentum and energy.
#[inline(always)]
fn integrate_rotation<F: Real>(
    rotation: Quat<F>,
    mean_spin: Vec3<F>,
    spin: &mut Vec3<F>,
    inverse: MassMatrix<F>,
    mass: MassMatrix<F>,
    dt: F,
) -> Quat<F> {
    let into_body = rotation.inverse();
    let (start, solved) = (into_body.rotate(mean_spin), into_body.rotate(*spin));
    let part = dt.times(1.0 / ROTATION_SUBSTEPS as f32);
    let time = part * angle_correction(start, part);
    // Past a radian a substep the iteration would diverge, so the precession is slowed instead.
    let half = (time / (time * start.length()).simd_max(dt.splat(1.0))).times(0.5);

    let (mut now, mut turn) = (start, Quat { v: Vec3::splat(dt.splat(0.0)), w: dt.splat(1.0) });
    for _ in 0..ROTATION_SUBSTEPS {
        let mut middle = now;
        for _ in 0..3 {
            middle = now + inverse.inertia * (mass.inertia * middle).cross(middle) * half;
        }
        turn = turn * cayley_rotation(middle, time);
        now = middle + middle - now;
    }
    let turn = turn.normalized();
    let rotation = (rotation * turn).normalized();

    let end = now + turn.inverse().rotate(solved - start);
    let (before, after) = (solved.dot(mass.inertia * solved), end.dot(mass.inertia * end));
    let end = end * F::select(after.simd_gt(before), (before / after).sqrt(), dt.splat(1.0));
    // A body without inertia is kinematic or locked, and keeps the spin that it was given.
    *spin =
        Vec3::select(mass.inertia.diagonal.x.simd_gt(dt.splat(0.0)), rotation.rotate(end), *spin);
    rotation
}

/// The rotation of a rotation vector, by the same approximation that a step uses.
#[inline(always)]
pub(super) fn rotation_from<F: Real>(angle: Vec3<F>) -> Quat<F> {
    cayley_rotation(angle, angle_correction(angle, angle.x.splat(1.0))).normalized()
}

/// The Cayley rotation, not normalised, by twice the arctangent of half of `spin * time`.
#[inline(always)]
fn cayley_rotation<F: Real>(spin: Vec3<F>, time: F) -> Quat<F> {
    Quat { v: spin * time.times(0.5), w: time.splat(1.0) }
}

/// `tan(x) / x` for half the angle x, which makes the angle of [`cayley_rotation`] the true one.
#[inline(always)]
fn angle_correction<F: Real>(spin: Vec3<F>, time: F) -> F {
    let square = (spin.dot(spin) * time * time).times(0.25).simd_min(time.splat(2.0));
    (time.splat(15.0) - square) / (time.splat(15.0) - square.times(6.0))
}

#[inline(always)]
fn flush<F: Real>(v: Vec3<F>) -> Vec3<F> {
    Vec3::new(flushed(v.x), flushed(v.y), flushed(v.z))
}

/// 0 in place of a value that is on its way to becoming subnormal.
#[inline(always)]
fn flushed<F: Real>(value: F) -> F {
    F::select(value.abs().simd_lt(value.splat(NEGLIGIBLE)), value.splat(0.0), value)
}

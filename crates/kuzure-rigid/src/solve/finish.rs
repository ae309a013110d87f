//! The end of a step: a solved sheet becomes each body's new state.

use std::ops::Range;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use kuzure_core::executor::ParallelScope;
use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Quat, Real, Vec3};
use kuzure_core::with_lanes;

use super::sheet::{Shared, Sheet, kept, spread};
use crate::body::{Mass, PackedPose, Rest, Twist};
use crate::tuning::{LEAP_DRIFTS, NEGLIGIBLE, SHIVER, sleep_speed};

/// Parts into which a step's turn is cut. With two, a top at 20 rad/s keeps its axis to 0.1%.
const TURN_PARTS: usize = 2;

/// `stride` is the time step with which the solver integrated positions.
pub(super) fn store(sheet: &Sheet, stride: f32, shared: Shared<'_>, scope: &ParallelScope<'_>) {
    scope.for_ranges(sheet.bodies.len() - sheet.fixed, MAX_WIDTH, |_, range| {
        let slots = sheet.fixed + range.start..sheet.fixed + range.end;
        with_lanes!(shared.step.path, lanes => store_range(lanes, sheet, slots, stride, shared));
    });
}

#[inline(always)]
fn store_range<L: Lanes>(
    lanes: L,
    sheet: &Sheet,
    slots: Range<usize>,
    stride: f32,
    shared: Shared<'_>,
) {
    for first in slots.clone().step_by(L::WIDTH) {
        store_batch(lanes, sheet, first..slots.end.min(first + L::WIDTH), stride, shared);
    }
}

#[inline(always)]
fn store_batch<L: Lanes>(
    lanes: L,
    sheet: &Sheet,
    slots: Range<usize>,
    stride: f32,
    shared: Shared<'_>,
) {
    let (states, step, ids) =
        (shared.states, shared.step, spread::<L>(&sheet.bodies[slots.clone()]));
    let slot = |lane: usize| (slots.start + lane).min(slots.end - 1);
    let place = lanes.gather(|lane| states.read(ids[lane], |state| state.place));
    let rest = lanes.gather(|lane| states.read(ids[lane], |state| state.rest));
    let inverse = lanes.gather(|lane| states.read(ids[lane], |state| state.inverse));
    let direct = lanes.gather(|lane| states.read(ids[lane], |state| state.direct));
    let old_velocity = lanes.gather(|lane| states.read(ids[lane], |state| state.velocity));
    let old_drift = lanes.gather(|lane| states.read(ids[lane], |state| state.drift));
    let mut velocity = lanes.gather(|lane| sheet.velocity[slot(lane)]);
    let mut drift = lanes.gather(|lane| sheet.drift[slot(lane)]);
    let (zero, one, dt) = (lanes.splat(0.0), lanes.splat(1.0), lanes.splat(step.dt));

    // Solvers move a body at its velocity after each kick, which is right for contact but leads a
    // parabola by half a stride. A body that felt no contact is put back on its parabola.
    let kick = lanes.gather(|lane| sheet.acceleration[slot(lane)]).linear * dt;
    let felt = velocity.linear - old_velocity.linear * kept(inverse.damping, step.dt) - kick;
    let rounding = kick.dot(kick).times(1e-6) + velocity.linear.dot(velocity.linear).times(1e-12);
    drift.linear -=
        kick * L::F::select(felt.dot(felt).simd_lt(rounding), lanes.splat(0.5 * stride), zero);

    let mean_spin = flush(drift.angular - old_drift.angular) * (one / dt);
    let rotation = if step.planar {
        (turn_by(mean_spin, dt * stretch(mean_spin, dt)) * place.rotation).normalized()
    } else {
        tumble(place.rotation, mean_spin, &mut velocity.angular, (inverse, direct), dt)
    };
    let velocity = Twist::new(flush(velocity.linear), flush(velocity.angular));
    let position = rest.anchor + drift.linear;

    let leap = drift.linear - old_drift.linear;
    if L::F::bitmask(
        leap.dot(leap).simd_gt((rest.tolerance * rest.tolerance).times(LEAP_DRIFTS * LEAP_DRIFTS)),
    ) != 0
    {
        shared.alarms.has_leapt.store(true, Ordering::Relaxed);
    }
    let pace = velocity.reach(place.radius);
    let fast = (pace * dt).simd_gt(rest.tolerance);
    let stale =
        (drift.reach(place.radius) + pace * dt).simd_gt(rest.tolerance) | rest.fast.simd_gt(zero);
    // One that goes anywhere faster than a sleeper is stale at least once in each window.
    let drowsy = sleep_speed(rest.tolerance).times(0.99);
    let pace =
        L::F::select(stale | pace.simd_gt(drowsy.times(SHIVER)), pace, pace.simd_min(drowsy));
    let rest = Rest {
        anchor: Vec3::select(stale, position, rest.anchor),
        stale: L::F::select(stale, one, zero),
        fast: L::F::select(fast, one, zero),
        pace: pace.simd_max(rest.pace),
        ..rest
    };
    let none = Vec3::splat(zero);
    let drift = Twist::new(
        Vec3::select(stale, none, drift.linear),
        Vec3::select(stale, none, drift.angular),
    );
    let place =
        PackedPose { position, rotation: Quat { v: flush(rotation.v), ..rotation }, ..place };

    // NaN fails the comparison too.
    let size = position.dot(position) + rotation.dot(rotation) + velocity.dot(velocity);
    let overflowed = L::F::bitmask(!size.simd_lt(lanes.splat(f32::MAX))) & ((1 << slots.len()) - 1);
    let keep = |lane: usize| states.read(ids[lane], |state| (state.place, state.velocity));
    let last_places = (overflowed != 0)
        .then(|| std::array::from_fn::<_, MAX_WIDTH, _>(|lane| keep(lane.min(slots.len() - 1))));

    lanes.scatter(place, |lane, row| states.update(ids[lane], |state| state.place = row));
    lanes.scatter(velocity, |lane, row| states.update(ids[lane], |state| state.velocity = row));
    lanes.scatter(drift, |lane, row| states.update(ids[lane], |state| state.drift = row));
    lanes.scatter(rest, |lane, row| {
        states.update(ids[lane], |state| (state.rest, state.load) = (row, state.load.spent()));
    });
    for (lane, last) in last_places.iter().flatten().enumerate() {
        if overflowed >> lane & 1 == 1 {
            halt(ids[lane], last, shared);
        }
    }
}

/// Stops a body whose motion has overflowed where it last was, so that the fault cannot spread.
#[cold]
fn halt(body: usize, (last, velocity): &(PackedPose, Twist), shared: Shared<'_>) {
    let mut diverged = shared.alarms.diverged.lock().unwrap_or_else(PoisonError::into_inner);
    diverged.push((body as u32, velocity.reach(last.radius)));
    shared.states.update(body, |state| {
        state.relocate(last.position, last.rotation);
        state.velocity = Twist::default();
    });
}

/// Turns a body through a step at a mean spin, as a free body would turn, and gives `spin` the
/// gyroscopic change that this makes. The implicit midpoint rule keeps angular momentum and energy.
#[inline(always)]
fn tumble<F: Real>(
    rotation: Quat<F>,
    mean_spin: Vec3<F>,
    spin: &mut Vec3<F>,
    (inverse, direct): (Mass<F>, Mass<F>),
    dt: F,
) -> Quat<F> {
    let into_body = rotation.inverse();
    let (start, solved) = (into_body.rotate(mean_spin), into_body.rotate(*spin));
    let part = dt.times(1.0 / TURN_PARTS as f32);
    let time = part * stretch(start, part);
    // Past a radian a part the iteration would diverge, so the wobble is slowed instead.
    let half = (time / (time * start.length()).simd_max(dt.splat(1.0))).times(0.5);

    let (mut now, mut turn) = (start, Quat { v: Vec3::splat(dt.splat(0.0)), w: dt.splat(1.0) });
    for _ in 0..TURN_PARTS {
        let mut middle = now;
        for _ in 0..3 {
            middle = now + inverse.inertia * (direct.inertia * middle).cross(middle) * half;
        }
        turn = turn * turn_by(middle, time);
        now = middle + middle - now;
    }
    let turn = turn.normalized();
    let rotation = (rotation * turn).normalized();

    let end = now + turn.inverse().rotate(solved - start);
    let (before, after) = (solved.dot(direct.inertia * solved), end.dot(direct.inertia * end));
    let end = end * F::select(after.simd_gt(before), (before / after).sqrt(), dt.splat(1.0));
    // A body without inertia is kinematic or locked, and keeps the spin that it was given.
    *spin =
        Vec3::select(direct.inertia.diagonal.x.simd_gt(dt.splat(0.0)), rotation.rotate(end), *spin);
    rotation
}

/// The turn by a rotation vector, as a step takes it.
#[inline(always)]
pub(super) fn turned<F: Real>(angle: Vec3<F>) -> Quat<F> {
    turn_by(angle, stretch(angle, angle.x.splat(1.0))).normalized()
}

/// The turn, not yet of unit length, by twice the arctangent of half of `spin * time`.
#[inline(always)]
fn turn_by<F: Real>(spin: Vec3<F>, time: F) -> Quat<F> {
    Quat { v: spin * time.times(0.5), w: time.splat(1.0) }
}

/// `tan(x) / x` for half the angle x, which makes the angle of [`turn_by`] the true one.
#[inline(always)]
fn stretch<F: Real>(spin: Vec3<F>, time: F) -> F {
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

//! The rows of a joint that are no locks: its motor, spring and limits, which share its free axis,
//! and its cone.

use std::f32::consts::{PI, TAU};

use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes, Scalar};
use kuzure_core::math::{Real, Vec3};

use super::locks::LockBlock;
use super::matrix::{SpatialArray, zero_vector};
use crate::dynamics::body::SpatialVec;
use crate::dynamics::joint::{Drive, JointFrames, JointKind, JointRows, JointState, Reaction};

/// One direction that is driven. See [`DrivenAxis`](super::locks::DrivenAxis).
#[derive(Debug, Default)]
struct Axis {
    direction: Vec3<LaneArray>,
    wrench: SpatialArray,
    response: SpatialArray,
    mass: LaneArray,
    /// The joint's position along it, or for a cone, the angle that is left.
    position: LaneArray,
    /// The speed along it that comes from the curving of the anchors' paths.
    drift: LaneArray,
}

#[derive(Debug, Default)]
pub(super) struct Drives {
    /// By [`Drive`]. That of the upper limit acts against the free axis.
    pub impulses: [LaneArray; 5],
    /// The free axis and the cone's.
    axes: [Axis; 2],
    limits: [LaneArray; 2],
    /// The last angle within the limits, or else the spring's rest. The next is taken within π of it.
    reference_angle: LaneArray,
    cone: LaneArray,
    /// Speed and strength.
    motor: [LaneArray; 2],
    /// Rest, stiffness and damping.
    spring: [LaneArray; 3],
}

/// What one pass over the drives aims for.
#[derive(Clone, Copy)]
pub(super) struct DrivePass<T> {
    pub rows: JointRows,
    /// The substep in seconds.
    pub h: f32,
    /// In the biased pass, the fraction of an error to correct a second, and of an impulse to keep.
    pub softness: Option<[f32; 2]>,
    /// The largest error that the bias acts on.
    pub max_error: T,
}

impl Drives {
    pub fn load(&mut self, lane: usize, JointState { joint, reaction, .. }: &JointState, h: f32) {
        let parameters = &joint.parameters;
        let set = |arrays: &mut [LaneArray], values: &[f32]| {
            arrays.iter_mut().zip(values).for_each(|(array, &value)| array.0[lane] = value);
        };
        if let Some(motor) = parameters.motor {
            set(&mut self.motor, &[motor.speed, motor.strength]);
        }
        if let Some(spring) = parameters.spring {
            set(&mut self.spring, &[spring.rest, spring.stiffness, spring.damping]);
        }
        let [low, high] =
            parameters.limits.unwrap_or([parameters.spring.map_or(0.0, |it| it.rest); 2]);
        set(&mut self.limits, &[low, high]);
        self.reference_angle.0[lane] =
            (0.5 * (low + high) + reaction.angle_offset).clamp(low, high);
        self.cone.0[lane] = parameters.cone.unwrap_or(0.0);
        set(&mut self.impulses, &reaction.drive_forces.map(|force| force * h));
    }

    pub fn store(&self, at: LaneSlice<Scalar>, per_substep: f32, reaction: &mut Reaction) {
        let middle = 0.5 * (at.get(&self.limits[0]) + at.get(&self.limits[1]));
        reaction.angle_offset = at.get(&self.reference_angle) - middle;
        reaction.drive_forces =
            self.impulses.each_ref().map(|impulse| at.get(impulse) * per_substep);
    }

    /// The part of the joint's impulse that is theirs.
    #[inline(always)]
    pub fn impulse<L: Lanes>(&self, at: LaneSlice<L>, rows: JointRows) -> SpatialVec<L::F> {
        let [lower, upper, cone, motor, spring] = &self.impulses;
        let along = (at.get(lower) - at.get(upper)) + (at.get(motor) + at.get(spring));
        let (mut sum, none) = (at.get(&self.axes[0].direction) * along, zero_vector(at).linear);
        if rows.has(Drive::Cone) {
            sum += at.get(&self.axes[1].direction) * at.get(cone);
        }
        if rows.is_pivot() { SpatialVec::new(none, sum) } else { SpatialVec::new(sum, none) }
    }

    /// Finds their axes and positions now. `free_axis` is the joint's own, as a unit vector.
    #[inline(always)]
    pub fn update<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        rows: JointRows,
        (frames, free_axis): (&JointFrames<L::F>, Vec3<L::F>),
        block: &LockBlock<L::F>,
        drift: Vec3<L::F>,
    ) {
        let (zero, one) = (at.lanes.splat(0.0), at.lanes.splat(1.0));
        let mut directions = [free_axis; 2];
        if rows.kind() == JointKind::Ball {
            let rate = one / (one + free_axis.dot(frames.axis)).simd_max(one.times(0.1));
            directions =
                [(free_axis + frames.axis) * rate, frames.axis.cross(free_axis).normalized()];
        }
        let mut is_possible = [zero.simd_gt(one); 2];
        for index in 0..1 + usize::from(rows.has(Drive::Cone)) {
            let (axis, driven) = (&mut self.axes[index], block.drive(directions[index]));
            at.set(&mut axis.direction, directions[index]);
            at.set(&mut axis.wrench, driven.wrench);
            at.set(&mut axis.response, driven.response);
            at.set(&mut axis.mass, driven.mass);
            at.set(&mut axis.drift, driven.wrench.linear.dot(drift));
            is_possible[index] = driven.mass.simd_gt(zero);
        }
        for drive in
            [Drive::LowerLimit, Drive::UpperLimit, Drive::Cone, Drive::Motor, Drive::Spring]
        {
            let impulse =
                if rows.has(drive) { at.get(&self.impulses[drive as usize]) } else { zero };
            let kept = L::F::select(is_possible[usize::from(drive == Drive::Cone)], impulse, zero);
            at.set(&mut self.impulses[drive as usize], kept);
        }
        if rows.has(Drive::UpperLimit) || rows.has(Drive::Spring) {
            let position = frames.position(rows.kind());
            let position = if rows.is_pivot() { self.unwrap_angle(at, position) } else { position };
            at.set(&mut self.axes[0].position, position);
        }
        if rows.has(Drive::Cone) {
            at.set(&mut self.axes[1].position, at.get(&self.cone) - frames.swing());
        }
    }

    /// The same angle, without a jump at ±π.
    #[inline(always)]
    fn unwrap_angle<L: Lanes>(&mut self, at: LaneSlice<L>, angle: L::F) -> L::F {
        let offset = angle - at.get(&self.reference_angle);
        let angle = L::F::select(
            offset.abs().simd_gt(offset.splat(PI)),
            angle - offset.sign().times(TAU),
            angle,
        );
        let within = angle.simd_max(at.get(&self.limits[0])).simd_min(at.get(&self.limits[1]));
        at.set(&mut self.reference_angle, within);
        angle
    }

    /// One Gauss-Seidel pass from a relative velocity. Returns the impulse that it adds.
    #[inline(always)]
    pub fn solve<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        pass: DrivePass<L::F>,
        velocity: SpatialVec<L::F>,
    ) -> SpatialVec<L::F> {
        let (DrivePass { rows, h, softness, .. }, [free, cone]) = (pass, &self.axes);
        let (mass, position, zero) =
            (at.get(&free.mass), at.get(&free.position), at.lanes.splat(0.0));
        let (start, mut added) = (free.speed(at, velocity, softness.is_some()), zero);
        let inv_mass = mass.inverse_or_zero();
        for drive in [Drive::Motor, Drive::Spring, Drive::LowerLimit, Drive::UpperLimit] {
            if !rows.has(drive) || drive == Drive::Spring && softness.is_none() {
                continue;
            }
            let (old, speed) = (at.get(&self.impulses[drive as usize]), start + added * inv_mass);
            let new = match drive {
                Drive::Motor => (old + (at.get(&self.motor[0]) - speed) * mass)
                    .clamp_abs(at.get(&self.motor[1]).times(h)),
                Drive::Spring => {
                    // Implicit, so that no stiffness is too high for the substep.
                    let stiffness = at.get(&self.spring[1]).times(h);
                    let drag = (at.get(&self.spring[2]) + stiffness).times(h);
                    let pull = stiffness * (at.get(&self.spring[0]) - position) - drag * speed;
                    old + (pull - old) * mass * (mass + drag).inverse_or_zero()
                }
                Drive::LowerLimit => {
                    pass.limit(old, position - at.get(&self.limits[0]), speed, mass)
                }
                _ => pass.limit(old, at.get(&self.limits[1]) - position, -speed, mass),
            };
            at.set(&mut self.impulses[drive as usize], new);
            added = added + if drive == Drive::UpperLimit { old - new } else { new - old };
        }
        let mut impulse = at.get(&free.wrench) * added;
        if rows.has(Drive::Cone) {
            let speed =
                cone.speed(at, velocity + at.get(&free.response) * added, softness.is_some());
            let old = at.get(&self.impulses[Drive::Cone as usize]);
            let new = pass.limit(old, at.get(&cone.position), speed, at.get(&cone.mass));
            at.set(&mut self.impulses[Drive::Cone as usize], new);
            impulse = impulse + at.get(&cone.wrench) * (new - old);
        }
        impulse
    }
}

impl Axis {
    /// The speed along it, once the locks have acted.
    #[inline(always)]
    fn speed<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        velocity: SpatialVec<L::F>,
        with_drift: bool,
    ) -> L::F {
        let speed = at.get(&self.wrench).dot(velocity);
        if with_drift { speed + at.get(&self.drift) } else { speed }
    }
}

impl<T: Real> DrivePass<T> {
    /// The new impulse of a row that keeps `gap` from going under 0.
    #[inline(always)]
    fn limit(&self, old: T, gap: T, speed: T, mass: T) -> T {
        let ([rate, retained], zero) = (self.softness.unwrap_or([0.0, 1.0]), old.splat(0.0));
        let speculative = old - (gap.times(1.0 / self.h) + speed) * mass;
        let biased =
            (old - (gap.simd_max(-self.max_error).times(rate) + speed) * mass).times(retained);
        T::select(gap.simd_gt(zero), speculative, biased).simd_max(zero)
    }
}

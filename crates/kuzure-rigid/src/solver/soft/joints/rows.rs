//! A joint as rows. Every row is made orthogonal to the joint's locks, so one pass over them solves
//! the joint.

use kuzure_core::lanes::{LaneSlice, Lanes};
use kuzure_core::math::{Real, Vec3};

use super::batch::{JointBatch, JointRow, RowKind, SpatialArray};
use crate::dynamics::body::{MassMatrix, SpatialVec};
use crate::dynamics::joint::{JointFrames, JointKind};
use crate::solver::integrate::rotation_from;
use crate::solver::soft::bodies::SolverBodies;

/// The two bodies of a joint, at one moment.
struct JointBodies<T> {
    kind: JointKind,
    frames: JointFrames<T>,
    /// From each centre of mass to where the joint's force acts on it.
    arms: [Vec3<T>; 2],
    inv_mass: [MassMatrix<T>; 2],
    planar: bool,
}

#[inline(always)]
pub(super) fn dot<T: Real>([a, b]: [SpatialVec<T>; 2], [c, d]: [SpatialVec<T>; 2]) -> T {
    a.dot(c) + b.dot(d)
}

#[inline(always)]
pub(super) fn get<L: Lanes>(at: LaneSlice<L>, [a, b]: &[SpatialArray; 2]) -> [SpatialVec<L::F>; 2] {
    [at.get(a), at.get(b)]
}

#[inline(always)]
pub(super) fn zero_vector<L: Lanes>(at: LaneSlice<L>) -> SpatialVec<L::F> {
    let zero = Vec3::splat(at.lanes.splat(0.0));
    SpatialVec::new(zero, zero)
}

impl JointBatch {
    /// Records the impulses that its rows have now, and returns their sum at the second anchor.
    #[inline(always)]
    pub fn sum_impulses<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        rows: &[JointRow],
    ) -> SpatialVec<L::F> {
        let mut sum = zero_vector(at);
        for row in rows {
            sum = sum + at.get(&row.jacobian[1]) * at.get(&row.impulse);
            if let Some(drive_index) = row.kind.drive_index() {
                at.set(&mut self.drive_impulses[drive_index], at.get(&row.impulse));
            }
        }
        let last = sum.at_arm(-at.get(&self.arm));
        at.set(&mut self.last, last);
        last
    }

    /// Builds the rows at the bodies' current poses, with the joint's last impulses.
    #[inline(always)]
    pub fn make_rows<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        rows: &mut [JointRow],
        bodies: &SolverBodies<'_>,
        is_first: bool,
    ) {
        let (mut pending_velocity, zero) = ([zero_vector(at); 2], at.lanes.splat(0.0));
        if !is_first {
            self.sum_impulses(at, rows);
            for row in &*rows {
                for side in 0..2 {
                    pending_velocity[side] = pending_velocity[side]
                        - at.get(&row.responses[side]) * at.get(&row.impulse);
                }
            }
        }
        let ends = self.bodies_now(at, bodies);
        let last_impulse = ends.jacobian(at.get(&self.last));
        let has_position = rows.last().is_some_and(|row| row.kind.drive_index().is_some());
        let position = if has_position { ends.frames.position(at.lanes, ends.kind) } else { zero };
        for index in 0..rows.len() {
            let (earlier, [row, ..]) = rows.split_at_mut(index) else { break };
            let (wrench, error) = self.row_wrench(at, row.kind, &ends, position);
            let (responses, mass) = ends.fill_row(at, row, ends.jacobian(wrench), error, earlier);
            let impulse = match row.kind.drive_index() {
                Some(drive_index) => L::F::select(
                    mass.simd_gt(zero),
                    at.get(&self.drive_impulses[drive_index]),
                    zero,
                ),
                None => dot(last_impulse, responses) * mass,
            };
            at.set(&mut row.impulse, impulse);
            pending_velocity = [
                pending_velocity[0] + responses[0] * impulse,
                pending_velocity[1] + responses[1] * impulse,
            ];
        }
        at.set(&mut self.pending_velocity[0], pending_velocity[0]);
        at.set(&mut self.pending_velocity[1], pending_velocity[1]);
        at.set(&mut self.arm, ends.arms[1]);
    }

    #[inline(always)]
    fn bodies_now<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        bodies: &SolverBodies<'_>,
    ) -> JointBodies<L::F> {
        let ([a, b], deltas) = (&self.anchors, SolverBodies::gather(at, &self.slots, bodies.delta));
        let turn_a = rotation_from(deltas[0].angular - at.get(&a.delta));
        let turn_b = rotation_from(deltas[1].angular - at.get(&b.delta));
        let mut arms = [turn_a.rotate(at.get(&a.arm)), turn_b.rotate(at.get(&b.arm))];
        let gap = (at.get(&self.centre_offset) + (arms[1] - arms[0]))
            + (deltas[1].linear - deltas[0].linear);
        let kind = self.kind.unwrap_or(JointKind::Fixed);
        if kind == JointKind::Slider {
            arms[0] += gap;
        }
        JointBodies {
            kind,
            frames: JointFrames::new(gap, [turn_a * at.get(&a.frame), turn_b * at.get(&b.frame)]),
            arms,
            inv_mass: bodies.inv_masses(at, &self.slots),
            planar: bodies.context.step.planar,
        }
    }

    /// The force and couple of a row's unit impulse, and its error.
    #[inline(always)]
    fn row_wrench<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        kind: RowKind,
        ends: &JointBodies<L::F>,
        position: L::F,
    ) -> (SpatialVec<L::F>, L::F) {
        let JointFrames { gap, axes, axis, relative_rotation: turn } = ends.frames;
        let (frame, none) = ([axes.x, axes.y, axes.z], zero_vector(at).linear);
        match kind {
            RowKind::Linear(unit) => (SpatialVec::new(frame[unit], none), gap.dot(frame[unit])),
            RowKind::Angular(unit) => {
                let is_hinge = ends.kind == JointKind::Hinge;
                let tilt = if is_hinge { axes.x.cross(axis) } else { axes * (turn.v + turn.v) };
                (SpatialVec::new(none, frame[unit]), tilt.dot(frame[unit]))
            }
            RowKind::Cone => {
                let error = at.get(&self.cone) - ends.frames.swing(at.lanes);
                (SpatialVec::new(none, axis.cross(axes.x).normalized()), error)
            }
            _ => {
                let (sign, error) = match kind {
                    RowKind::Length => (1.0, gap.length() - at.get(&self.rest)),
                    RowKind::Spring => (1.0, position - at.get(&self.rest)),
                    RowKind::LowerLimit => (1.0, position - at.get(&self.limits[0])),
                    RowKind::UpperLimit => (-1.0, at.get(&self.limits[1]) - position),
                    _ => (1.0, none.x),
                };
                (ends.free_axis(none) * at.lanes.splat(sign), error)
            }
        }
    }
}

impl<T: Real> JointBodies<T> {
    /// A force at the second anchor and a couple, as a wrench on each body.
    #[inline(always)]
    fn jacobian(&self, wrench: SpatialVec<T>) -> [SpatialVec<T>; 2] {
        let on_first = wrench.at_arm(self.arms[0]);
        [SpatialVec::new(-on_first.linear, -on_first.angular), wrench.at_arm(self.arms[1])]
    }

    /// The motion that changes the joint's position.
    #[inline(always)]
    fn free_axis(&self, none: Vec3<T>) -> SpatialVec<T> {
        let (JointFrames { gap, axes, axis, .. }, one) = (self.frames, none.x.splat(1.0));
        match self.kind {
            JointKind::Fixed => SpatialVec::new(none, none),
            JointKind::Hinge => SpatialVec::new(none, axes.x),
            JointKind::Ball => {
                let rate = one / (one + axes.x.dot(axis)).simd_max(one.times(0.1));
                SpatialVec::new(none, (axes.x + axis) * rate)
            }
            JointKind::Slider => SpatialVec::new(axes.x, none),
            JointKind::Distance => SpatialVec::new(
                Vec3::select(gap.length().simd_gt(one.times(1e-6)), gap.normalized(), axes.x),
                none,
            ),
        }
    }

    /// Fills a row, and returns its responses and effective mass.
    #[inline(always)]
    fn fill_row<L: Lanes<F = T>>(
        &self,
        at: LaneSlice<L>,
        row: &mut JointRow,
        jacobian: [SpatialVec<T>; 2],
        error: T,
        earlier: &[JointRow],
    ) -> ([SpatialVec<T>; 2], T) {
        let [a, b] = self.inv_mass;
        let responses =
            [a.response(jacobian[0], self.planar), b.response(jacobian[1], self.planar)];
        let (mut full_inv_mass, zero) = (dot(jacobian, responses), error.splat(0.0));
        if self.planar {
            // A row that points out of the plane moves the bodies only by rounding.
            let SpatialVec { linear, angular, .. } = jacobian[1];
            let slides = linear.abs().max_element().simd_gt(zero);
            let free = T::select(slides, linear.x.abs() + linear.y.abs(), angular.z.abs());
            full_inv_mass =
                T::select(free.simd_gt(zero.splat(1e-3)), full_inv_mass, zero.splat(f32::MAX));
        }
        row.orthogonalise(at, jacobian, responses, error, full_inv_mass, earlier)
    }
}

impl JointRow {
    /// Gram-Schmidt orthogonalisation against the earlier locks, in the metric of the inverse mass.
    /// A row that keeps almost none of `full_inv_mass` is redundant, and gets an effective mass of
    /// 0.
    #[inline(always)]
    pub fn orthogonalise<L: Lanes<F = T>, T: Real>(
        &mut self,
        at: LaneSlice<L>,
        mut jacobian: [SpatialVec<T>; 2],
        mut responses: [SpatialVec<T>; 2],
        mut error: T,
        full_inv_mass: T,
        earlier: &[JointRow],
    ) -> ([SpatialVec<T>; 2], T) {
        for lock in earlier {
            if lock.kind.drive_index().is_some() {
                break;
            }
            let locked = get(at, &lock.responses);
            let fraction = dot(jacobian, locked) * at.get(&lock.mass);
            for side in 0..2 {
                jacobian[side] = jacobian[side] - at.get(&lock.jacobian[side]) * fraction;
                responses[side] = responses[side] - locked[side] * fraction;
            }
            error = error - at.get(&lock.error) * fraction;
        }
        let inv_mass = dot(jacobian, responses);
        let mass = T::select(
            inv_mass.simd_gt(full_inv_mass.times(1e-6)),
            inv_mass.inverse_or_zero(),
            inv_mass.splat(0.0),
        );
        for side in 0..2 {
            at.set(&mut self.jacobian[side], jacobian[side]);
            at.set(&mut self.responses[side], responses[side]);
        }
        at.set(&mut self.mass, mass);
        at.set(&mut self.error, error);
        (responses, mass)
    }
}

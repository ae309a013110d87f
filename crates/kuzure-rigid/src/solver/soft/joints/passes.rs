//! What a substep does to one batch of joints, apart from the solve of their tree.

use kuzure_core::lanes::{LaneSlice, Lanes};
use kuzure_core::math::{Mat3, Real, Vec3};

use super::batch::JointBatch;
use super::drives::DrivePass;
use super::locks::LockBlock;
use super::matrix::{SpatialMatrix, zero_vector};
use crate::dynamics::body::SpatialVec;
use crate::dynamics::joint::{JointFrames, JointKind};
use crate::solver::integrate::rotation_from;
use crate::solver::soft::bodies::SolverBodies;
use crate::tuning::WIDE_TREE_GAP;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum JointPass {
    /// Only applies the warm start.
    WarmStart,
    /// With the bias that corrects errors.
    Biased {
        is_first: bool,
    },
    Relax,
}

impl JointBatch {
    /// Rebuilds the rows at the bodies' current poses. The warm start repeats each body's last
    /// impulses, so the pending velocity is what corrects those for the new rows.
    #[inline(always)]
    pub fn update_rows<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        bodies: &SolverBodies<'_>,
        is_first: bool,
    ) {
        let (rows, planar, old) = (self.rows, bodies.context.step.planar, at.get(&self.impulse));
        let old_arms = [at.get(&self.arms[0]), at.get(&self.arms[1])];
        let ([a, b], deltas) = (&self.anchors, SolverBodies::gather(at, &self.slots, bodies.delta));
        let turns = [
            rotation_from(deltas[0].angular - at.get(&a.delta)),
            rotation_from(deltas[1].angular - at.get(&b.delta)),
        ];
        let mut arms = [turns[0].rotate(at.get(&a.arm)), turns[1].rotate(at.get(&b.arm))];
        let gap = (at.get(&self.centre_offset) + (arms[1] - arms[0]))
            + (deltas[1].linear - deltas[0].linear);
        if rows.kind() == JointKind::Slider {
            arms[0] += gap;
        }
        at.set(&mut self.arms[0], arms[0]);
        at.set(&mut self.arms[1], arms[1]);
        let drift = self.drift(at, gap, bodies, is_first);

        let inverse = [self.mass_matrix(at, 0), self.mass_matrix(at, 1)];
        let (mut impulse, mut error) = (old, zero_vector(at));
        if !rows.has_frames() {
            if self.child.is_none() {
                let of_a = SpatialMatrix::of_body(inverse[0], arms[0], planar).linear;
                self.lock_mass.set_point(
                    at,
                    of_a + SpatialMatrix::of_body(inverse[1], arms[1], planar).linear,
                );
            }
            (impulse.angular, error.linear) = (error.angular, gap);
        } else {
            let frames = JointFrames::new(
                gap,
                [
                    turns[0] * at.get(&self.anchors[0].frame),
                    turns[1] * at.get(&self.anchors[1].frame),
                ],
            );
            (impulse, error) = self.update_framed_rows(at, &frames, drift, (planar, is_first));
        }
        let [max_gap, max_angle] = &self.max_errors;
        let (width, max_gap) = (error.linear.length(), at.get(max_gap));
        at.set(&mut self.excess_gap, width - max_gap);
        let excess = (width - max_gap.times(WIDE_TREE_GAP)).simd_max(width.splat(0.0));
        let corrected = if self.child.is_some() { width + excess } else { width };
        let share = corrected.simd_min(max_gap) * width.inverse_or_zero();
        let rate = at.lanes.splat(self.bias_rate(bodies) / bodies.h);
        at.set(&mut self.bias.linear, error.linear * (share * rate) + drift);
        at.set(
            &mut self.bias.angular,
            if rows.locks_rotation() {
                shortened(error.angular, at.get(max_angle)) * rate
            } else {
                error.angular
            },
        );
        at.set(&mut self.impulse, impulse);
        for side in 0..2 {
            let mut change = impulse.at_arm(arms[side]);
            if !is_first {
                change = change - old.at_arm(old_arms[side]);
            }
            at.set(&mut self.pending_velocity[side], inverse[side].response(change, planar));
        }
    }

    /// The part of [`JointBatch::update_rows`] that a plain ball joint does without. Returns the
    /// impulse along the new rows, and the error of the locks.
    #[inline(always)]
    fn update_framed_rows<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        frames: &JointFrames<L::F>,
        drift: Vec3<L::F>,
        (planar, is_first): (bool, bool),
    ) -> (SpatialVec<L::F>, SpatialVec<L::F>) {
        let (JointFrames { gap, mut axes, axis, relative_rotation: turn }, rows) =
            (*frames, self.rows);
        if rows.kind() == JointKind::Distance {
            axes.x =
                Vec3::select(gap.length().simd_gt(at.lanes.splat(1e-6)), gap.normalized(), axes.x);
        }
        if let Some(tree) = &mut self.tree
            && self.child.is_some()
        {
            at.set(&mut tree.axes, axes);
        }
        let (mut locked, mut driven) = (at.get(&self.impulse), zero_vector(at));
        if self.child.is_none() || rows.has_drives() {
            let of_a =
                SpatialMatrix::of_body(self.mass_matrix(at, 0), at.get(&self.arms[0]), planar);
            let of_b =
                SpatialMatrix::of_body(self.mass_matrix(at, 1), at.get(&self.arms[1]), planar);
            let block = LockBlock::new(&of_a.plus(&of_b), rows, axes, planar);
            if self.child.is_none() {
                self.lock_mass.set(at, &block);
            }
            if let Some(drives) = &mut self.drives
                && rows.has_drives()
            {
                let before = if is_first { None } else { Some(drives.impulse(at, rows)) };
                drives.update(at, rows, (frames, axes.x), &block, drift);
                driven = drives.impulse(at, rows);
                locked = locked - before.unwrap_or(driven);
            }
        }

        let (SpatialVec { linear: force, angular: couple, .. }, none) =
            (locked, zero_vector(at).linear);
        let (Mat3 { x, .. }, tilt) = (axes, axes * (turn.v + turn.v));
        let [force, couple, gap, tilt] = match rows.kind() {
            JointKind::Fixed => [force, couple, gap, tilt],
            JointKind::Hinge => [force, couple - x * x.dot(couple), gap, x.cross(axis)],
            JointKind::Ball => [force, none, gap, none],
            JointKind::Slider => [force - x * x.dot(force), couple, gap - x * x.dot(gap), tilt],
            JointKind::Distance if rows.has_locks() => {
                [x * x.dot(force), none, gap - x * at.get(&self.length), none]
            }
            JointKind::Distance => [none; 4],
        };
        (SpatialVec::new(force, couple) + driven, SpatialVec::new(gap, tilt))
    }

    /// The mean velocity over a substep at which the anchors part because their paths curve. With it
    /// the biased pass ends on the constraint, as in RATTLE, and a swing keeps its energy.
    #[inline(always)]
    fn drift<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        gap: Vec3<L::F>,
        bodies: &SolverBodies<'_>,
        is_first: bool,
    ) -> Vec3<L::F> {
        // It needs spins that the joints allow, and part of a warm start leaves a small body far from them.
        let [a, b] = SolverBodies::gather(
            at,
            &self.slots,
            if is_first { bodies.free_velocity } else { bodies.velocity },
        );
        let (arms, h) = ([at.get(&self.arms[0]), at.get(&self.arms[1])], bodies.h);
        let mut acceleration =
            centripetal(b.angular, arms[1], h) - centripetal(a.angular, arms[0], h);
        if !self.rows.is_pivot() {
            let relative = self.relative(at, [a, b]).linear;
            acceleration -= if self.rows.kind() == JointKind::Slider {
                // The Coriolis term.
                a.angular.cross(relative + relative)
            } else {
                let per_square = gap.dot(gap).simd_max(gap.x.splat(1e-12)).inverse_or_zero();
                centripetal(gap.cross(relative) * per_square, gap, h)
            };
        }
        acceleration * at.lanes.splat(0.5 * h)
    }

    /// Whether a relax pass has anything to do.
    pub fn has_iterated_rows(&self) -> bool {
        self.child.is_none() || self.rows.has_drives()
    }

    /// One Gauss-Seidel pass over the drives, and over the locks unless they are in a tree.
    #[inline(always)]
    pub fn solve<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        bodies: &SolverBodies<'_>,
        pass: JointPass,
    ) {
        let mut velocities: [SpatialVec<L::F>; 2] =
            SolverBodies::gather(at, &self.slots, bodies.velocity);
        if matches!(pass, JointPass::WarmStart | JointPass::Biased { is_first: false }) {
            velocities[0] = velocities[0] - at.get(&self.pending_velocity[0]);
            velocities[1] = velocities[1] + at.get(&self.pending_velocity[1]);
        }
        if pass == (JointPass::Biased { is_first: false }) {
            let sum = at.get(&self.sum) + at.get(&self.impulse);
            at.set(&mut self.sum, sum);
        }
        if pass == JointPass::WarmStart || !self.has_iterated_rows() {
            return bodies.scatter(at, &self.slots, velocities);
        }
        let (rows, spring, relative) =
            (self.rows, self.spring(bodies), self.relative(at, velocities));
        let (mut drives, mut added) =
            (self.drives.as_mut().filter(|_| rows.has_drives()), zero_vector(at));
        if self.child.is_none() && rows.has_locks() {
            if pass == JointPass::Relax {
                added = added - self.lock_mass.times(at, rows, relative);
            } else {
                let mut locked = at.get(&self.impulse);
                if let Some(drives) = &drives {
                    locked = locked - drives.impulse(at, rows);
                }
                let rigid = self.lock_mass.times(at, rows, relative + at.get(&self.bias));
                added = (rigid - locked) * at.lanes.splat(spring.impulse_scale) - rigid;
            }
        }
        if let Some(drives) = &mut drives {
            let softness = (pass != JointPass::Relax)
                .then_some([spring.bias_rate / bodies.h, 1.0 - spring.impulse_scale]);
            let max_error = at.get(&self.max_errors[usize::from(rows.is_pivot())]);
            added = added
                + drives.solve(at, DrivePass { rows, h: bodies.h, softness, max_error }, relative);
        }
        self.apply(at, added, velocities, bodies);
    }
}

/// The centripetal acceleration that keeps the end of an arm on its circle over a substep of `h`
/// seconds. It fades from a radian a substep, where it would overshoot.
#[inline(always)]
fn centripetal<T: Real>(spin: Vec3<T>, arm: Vec3<T>, h: f32) -> Vec3<T> {
    let (one, square) = (arm.x.splat(1.0), spin.dot(spin).times(h * h));
    spin.cross(spin.cross(arm)) * ((one + square.times(0.25)) / (one + square * square))
}

/// A vector, scaled down to at most this length.
#[inline(always)]
fn shortened<T: Real>(vector: Vec3<T>, length: T) -> Vec3<T> {
    vector * (length / vector.length().simd_max(length))
}

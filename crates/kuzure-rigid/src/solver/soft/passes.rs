//! The passes that a substep makes over the contacts.

use kuzure_core::lanes::{LaneSlice, Lanes, Scalar, SimdLevel};
use kuzure_core::math::{Real, Sym3, Vec3};
use kuzure_core::with_lanes;

use super::batch::ContactBatch;
use super::bodies::SolverBodies;
use crate::dynamics::body::SpatialVec;
use crate::dynamics::contact::ContactFrame;
use crate::step::StepContext;
use crate::tuning::{
    BLOCK_SOLVE_SPEED, BRAKING_GAP, CONTACT_DAMPING, CONTACT_OMEGA_H, FAR, FLAT_CONTACT_SWEEPS,
    JOINT_DAMPING, JOINT_OMEGA_H, MAX_DEPENETRATION_SPEED, NET_OMEGA_H, STATIC_STIFFENING,
    TREE_BIAS,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Prepare,
    /// Normal impulses, with the soft bias that pushes overlap out.
    Biased,
    /// Normal impulses without bias, and friction.
    Relax,
    RelaxAndStore,
    Store,
    /// Adds this multiple of the substep's impulses to each contact's extra impulses.
    Accumulate(f32),
}

/// What the normal solve aims for at each of a contact's points.
#[derive(Clone, Copy)]
struct Targets<T> {
    /// The fastest that the point may close, in m/s. Where it is negative, the point must open.
    max_closing: [T; 4],
    /// See [`Spring::impulse_scale`]. `None` in a rigid pass.
    impulse_scales: Option<[T; 4]>,
}

/// The running totals of one contact's normal solve.
struct NormalState<T> {
    /// See [`ContactFrame::normal_motion`].
    normal_motion: Vec3<T>,
    /// The normal impulse that has been added, and its two moments.
    sum: Vec3<T>,
}

/// The softness of a constraint: an implicit spring, as the coefficients of one Gauss-Seidel
/// update.
#[derive(Clone, Copy)]
pub(super) struct Spring {
    /// The fraction of an overlap that it corrects in a substep.
    pub bias_rate: f32,
    /// The fraction of the accumulated impulse that an update removes.
    pub impulse_scale: f32,
}

impl Spring {
    pub fn new(omega_h: f32, damping: f32) -> Self {
        let drag = 2.0 * damping + omega_h;
        Self { bias_rate: omega_h / drag, impulse_scale: 1.0 / (1.0 + omega_h * drag) }
    }
}

/// The springs of one step.
#[derive(Clone, Copy)]
pub(super) struct Springs {
    /// Of a contact between two dynamic bodies.
    pub moving: Spring,
    /// Of a contact with a static or kinematic body.
    pub fixed: Spring,
    /// Of joints that close loops, and of limits.
    pub joint: Spring,
    /// Of the joints of a net.
    pub net: Spring,
    /// The fraction of its error that a joint in a tree corrects in a substep.
    pub tree_bias: f32,
}

impl Springs {
    /// Their frequencies are the same in a short step as in the longest.
    pub fn new(step: &StepContext) -> Self {
        let fraction = step.substep_fraction();
        Self {
            moving: Spring::new(CONTACT_OMEGA_H * fraction, CONTACT_DAMPING),
            fixed: Spring::new(CONTACT_OMEGA_H * STATIC_STIFFENING * fraction, CONTACT_DAMPING),
            joint: Spring::new(JOINT_OMEGA_H * fraction, JOINT_DAMPING),
            net: Spring::new(NET_OMEGA_H * fraction, JOINT_DAMPING),
            tree_bias: TREE_BIAS * fraction,
        }
    }
}

impl SolverBodies<'_> {
    pub fn run(&self, pass: Pass, batches: &mut [ContactBatch]) {
        // Serial batches come last. One lane at a time gives them the order that they need.
        let wide = batches.len() - batches.iter().rev().take_while(|batch| batch.is_serial).count();
        let (wide, serial) = batches.split_at_mut(wide);
        self.run_on(self.context.step.simd_level, pass, wide);
        if !serial.is_empty() {
            self.run_on(SimdLevel::Scalar, pass, serial);
        }
    }

    fn run_on(&self, simd_level: SimdLevel, pass: Pass, batches: &mut [ContactBatch]) {
        // Each pass is a function of its own, with a copy of `self` that stays in registers.
        macro_rules! each {
            ($kernel:ident $(, $argument:expr)?) => {
                with_lanes!(simd_level, lanes => {
                    let bodies = *self;
                    for batch in batches {
                        for at in LaneSlice::each(lanes, batch.count) {
                            bodies.$kernel(at, batch $(, $argument)?);
                        }
                    }
                })
            };
        }
        match pass {
            Pass::Prepare => each!(prepare),
            Pass::Biased => each!(solve_biased),
            Pass::Relax | Pass::RelaxAndStore => each!(relax, pass == Pass::RelaxAndStore),
            Pass::Store => batches.iter().for_each(|batch| {
                LaneSlice::each(Scalar, batch.count).for_each(|at| self.store(at, batch));
            }),
            Pass::Accumulate(factor) => {
                batches.iter().for_each(|batch| self.accumulate_impulses(batch, factor))
            }
        }
    }

    #[inline(always)]
    fn solve_biased<L: Lanes>(&self, at: LaneSlice<L>, batch: &mut ContactBatch) {
        let (lanes, axes) = (at.lanes, batch.frame(at));
        let (zero, per_h) = (lanes.splat(0.0), 1.0 / self.h);
        let (rate, impulse_scale) = (at.get(&batch.push_rate), at.get(&batch.impulse_scale));

        let (mut max_closing, mut impulse_scales) = ([zero; 4], [zero; 4]);
        for point in 0..4 {
            let gap = at.get(&batch.points[point].gap);
            let pushed = (gap * rate).simd_max(lanes.splat(-MAX_DEPENETRATION_SPEED));
            max_closing[point] = L::F::select(gap.simd_gt(zero), gap.times(per_h), pushed);
            impulse_scales[point] = L::F::select(gap.simd_gt(zero), zero, impulse_scale);
        }
        let mut velocities = Self::gather(at, &batch.slots, self.velocity);
        self.solve_normal(
            at,
            batch,
            &axes,
            Targets { max_closing, impulse_scales: Some(impulse_scales) },
            &mut velocities,
        );
        self.scatter(at, &batch.slots, velocities);
    }

    #[inline(always)]
    fn relax<L: Lanes>(&self, at: LaneSlice<L>, batch: &mut ContactBatch, is_last: bool) {
        let (axes, zero) = (batch.frame(at), at.lanes.splat(0.0));
        let [delta_a, delta_b] = Self::gather(at, &batch.slots, self.delta);
        let (delta_gap, mut max_closing) = (axes.normal_motion(delta_a, delta_b), [zero; 4]);
        for index in 0..4 {
            let point = &mut batch.points[index];
            let tilt = at.get(&point.u) * delta_gap.y + at.get(&point.v) * delta_gap.z;
            let gap = at.get(&batch.base_gaps[index]) + (delta_gap.x + tilt);
            at.set(&mut point.gap, gap);
            max_closing[index] = gap.simd_max(zero).times(1.0 / self.h);
            if is_last {
                max_closing[index] = L::F::select(
                    gap.simd_gt(gap.splat(BRAKING_GAP)),
                    gap.splat(FAR),
                    max_closing[index],
                );
            }
        }
        let mut velocities = Self::gather(at, &batch.slots, self.velocity);
        self.solve_normal(
            at,
            batch,
            &axes,
            Targets { max_closing, impulse_scales: None },
            &mut velocities,
        );
        self.solve_friction(at, batch, &axes, &mut velocities);
        self.scatter(at, &batch.slots, velocities);
        if is_last {
            self.store(at, batch);
        }
    }

    /// Solves the normal impulses of one batch's contacts.
    #[inline(always)]
    fn solve_normal<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        batch: &mut ContactBatch,
        axes: &ContactFrame<L::F>,
        targets: Targets<L::F>,
        velocities: &mut [SpatialVec<L::F>; 2],
    ) {
        let (zero, all) = (at.lanes.splat(0.0), at.lanes.splat(0.0).simd_lt(at.lanes.splat(1.0)));
        let state = &mut NormalState {
            normal_motion: axes.normal_motion(velocities[0], velocities[1]),
            sum: Vec3::splat(zero),
        };
        sweep::<L, false>(at, batch, targets, all, state);
        // One sweep would leave a flat landing with a spin, which friction turns into a sideways hop.
        let speed_change = state.sum.x.abs() * at.get(&batch.response.diagonal.x);
        let is_hard = speed_change.simd_gt(zero.splat(BLOCK_SOLVE_SPEED));
        let [a, b, c, d] = targets.max_closing;
        let spread = a.simd_max(b).simd_max(c.simd_max(d)) - a.simd_min(b).simd_min(c.simd_min(d));
        let is_level =
            is_hard & spread.simd_lt(zero.splat(BLOCK_SOLVE_SPEED)) & d.simd_lt(zero.splat(FAR));
        let mut is_flat = is_hard & at.get(&batch.points[2].impulse).simd_gt(zero);
        if L::F::bitmask(is_level) != 0 {
            is_flat = is_flat & !block_solve(at, batch, targets, is_level, state);
        }
        if L::F::bitmask(is_flat) != 0 {
            for _ in 0..FLAT_CONTACT_SWEEPS {
                sweep::<L, true>(at, batch, targets, is_flat, state);
            }
        }
        batch.apply(at, axes, axes.normal_wrench(state.sum), velocities, self.context.step.planar);
    }

    /// Solves sliding friction at the contact's centre, and twist friction about the normal.
    #[inline(always)]
    fn solve_friction<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        batch: &mut ContactBatch,
        axes: &ContactFrame<L::F>,
        velocities: &mut [SpatialVec<L::F>; 2],
    ) {
        let (zero, one) = (at.lanes.splat(0.0), at.lanes.splat(1.0));
        let (mut load, mut spread) = (zero, zero);
        for point in &batch.points {
            let (u, v, impulse) = (at.get(&point.u), at.get(&point.v), at.get(&point.impulse));
            (load, spread) = (load + impulse, spread + impulse * (u * u + v * v));
        }
        let (friction, old) = (at.get(&batch.friction), at.get(&batch.friction_impulse));
        let (slip, mass) = (axes.slip(velocities[0], velocities[1]), at.get(&batch.slip_mass));
        let (x, y, limit) = (old.x - slip.x * mass, old.y - slip.y * mass, friction * load);
        let size = (x * x + y * y).sqrt();
        let fraction = L::F::select(size.simd_gt(limit), limit / size, one);
        let (x, y, [by_x, by_y]) = (x * fraction, y * fraction, &batch.twist_coupling);
        // Solved from the same velocities, the two would overshoot on a thin body, and keep it shaking.
        let spin = slip.z + (at.get(by_x) * (x - old.x) + at.get(by_y) * (y - old.y));
        let twist =
            (old.z - spin * at.get(&batch.twist_mass)).clamp_abs(friction * (load * spread).sqrt());
        let new = Vec3::new(x, y, twist);
        at.set(&mut batch.friction_impulse, new);
        batch.apply(
            at,
            axes,
            axes.friction_wrench(new - old),
            velocities,
            self.context.step.planar,
        );
    }
}

/// Block solver: solves the four points of each contact in `mask` at once, and returns the lanes in
/// which all four impulses are positive. Only those are changed.
#[inline(always)]
fn block_solve<L: Lanes>(
    at: LaneSlice<L>,
    batch: &mut ContactBatch,
    targets: Targets<L::F>,
    mut mask: <L::F as Real>::Mask,
    state: &mut NormalState<L::F>,
) -> <L::F as Real>::Mask {
    let (Targets { max_closing, impulse_scales }, NormalState { normal_motion, sum }) =
        (targets, state);
    let (response, zero, one) = (at.get(&batch.response), at.lanes.splat(0.0), at.lanes.splat(1.0));
    let (mut levers, mut impulses) = ([Vec3::splat(zero); 4], [zero; 4]);
    let (mut spread, mut wanted, mut old) = (Sym3::outer(levers[0]), levers[0], levers[0]);
    for (index, point) in batch.points.iter().enumerate() {
        let lever = Vec3::new(one, at.get(&point.u), at.get(&point.v));
        (levers[index], spread) = (lever, spread + Sym3::outer(lever));
        (wanted, old) = (wanted + lever * max_closing[index], old + lever * at.get(&point.impulse));
    }
    // Bodies that cannot tilt one way, or at all, would leave the response without an inverse.
    let regularisation =
        (response.diagonal.x + response.diagonal.y + response.diagonal.z).times(1e-5);
    let (fit, regularised) = (
        spread.inverse(),
        response + Sym3::from_diagonal(Vec3::new(zero, regularisation, regularisation)),
    );
    let needed = regularised.inverse() * (*normal_motion + fit * wanted);
    let fractions = fit * (old - needed);
    for index in 0..4 {
        impulses[index] = levers[index].dot(fractions);
        if let Some(impulse_scales) = impulse_scales {
            impulses[index] = impulses[index] * (one - impulse_scales[index]);
        }
        mask = mask & impulses[index].simd_gt(zero);
    }
    let mut change = -old;
    for (index, point) in batch.points.iter_mut().enumerate() {
        change += levers[index] * impulses[index];
        let impulse = L::F::select(mask, impulses[index], at.get(&point.impulse));
        at.set(&mut point.impulse, impulse);
    }
    *normal_motion = Vec3::select(mask, *normal_motion + response * change, *normal_motion);
    *sum = Vec3::select(mask, *sum + change, *sum);
    mask
}

/// One Gauss-Seidel sweep over a contact's points, which keeps `state` up to date. If `MASKED`, it
/// changes only the lanes of `mask`.
#[inline(always)]
fn sweep<L: Lanes, const MASKED: bool>(
    at: LaneSlice<L>,
    batch: &mut ContactBatch,
    targets: Targets<L::F>,
    mask: <L::F as Real>::Mask,
    state: &mut NormalState<L::F>,
) {
    let (Targets { max_closing, impulse_scales }, NormalState { normal_motion, sum }) =
        (targets, state);
    let (response, zero) = (at.get(&batch.response), at.lanes.splat(0.0));
    for index in 0..4 {
        let point = &mut batch.points[index];
        let (u, v, old) = (at.get(&point.u), at.get(&point.v), at.get(&point.impulse));
        let excess =
            (normal_motion.x + max_closing[index]) + (u * normal_motion.y + v * normal_motion.z);
        let mut new = (old - excess * at.get(&point.mass)).simd_max(zero);
        if let Some(impulse_scales) = impulse_scales {
            new = new - new * impulse_scales[index];
        }
        if MASKED {
            new = L::F::select(mask, new, old);
        }
        at.set(&mut point.impulse, new);
        let change = Vec3::new(new - old, (new - old) * u, (new - old) * v);
        *normal_motion += response * change;
        *sum = if MASKED { Vec3::select(mask, *sum + change, *sum) } else { *sum + change };
    }
}

//! The passes that a substep makes over the contacts.

use kuzure_core::executor::DisjointSlice;
use kuzure_core::lanes::{LaneSlice, Lanes, MAX_WIDTH, Scalar, SimdLevel};
use kuzure_core::math::{Real, Sym3, Vec3};
use kuzure_core::with_lanes;

use super::block::Block;
use crate::body::{Mass, Twist};
use crate::contact::Axes;
use crate::solve::sheet::Shared;
use crate::tuning::{
    BRAKING_GAP, CONTACT_DAMPING, CONTACT_PHASE, FAR, FIXED_STIFFENING, FLAT_LANDING,
    LANDING_SWEEPS, MAX_PUSH_SPEED,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Prepare,
    /// Normal impulses, with springs that push overlap out.
    Push,
    /// Normal impulses without springs, and friction.
    Relax,
    RelaxAndStore,
    Store,
    /// Adds this multiple of the substep's impulses to each contact's surplus.
    Tally(f32),
}

/// The two bodies of each lane of a block.
type Slots = [[u32; MAX_WIDTH]; 2];

/// The bodies, as the passes see them.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub velocity: DisjointSlice<'a, Twist>,
    pub drift: DisjointSlice<'a, Twist>,
    pub mobility: &'a [Mass],
    /// Slots below this are shared among blocks, and are never written.
    pub fixed: usize,
    /// The substep in seconds.
    pub h: f32,
    pub shared: Shared<'a>,
}

/// An implicit spring, as the terms of one Gauss-Seidel update.
#[derive(Clone, Copy)]
pub(super) struct Spring {
    /// The share of an overlap that it asks to remove in a substep.
    pub recovery: f32,
    /// The share of its impulse that it forgets in an update.
    pub leak: f32,
}

impl Spring {
    const MOVING: Self = Self::new(CONTACT_PHASE, CONTACT_DAMPING);
    const FIXED: Self = Self::new(CONTACT_PHASE * FIXED_STIFFENING, CONTACT_DAMPING);

    pub const fn new(phase: f32, damping: f32) -> Self {
        let drag = 2.0 * damping + phase;
        Self { recovery: phase / drag, leak: 1.0 / (1.0 + phase * drag) }
    }
}

impl Rows<'_> {
    pub fn run(&self, pass: Pass, blocks: &mut [Block]) {
        // Serial blocks come last. One lane at a time gives them the order that they need.
        let wide = blocks.len() - blocks.iter().rev().take_while(|block| block.is_serial).count();
        let (wide, serial) = blocks.split_at_mut(wide);
        self.run_on(self.shared.step.path, pass, wide);
        if !serial.is_empty() {
            self.run_on(SimdLevel::Scalar, pass, serial);
        }
    }

    fn run_on(&self, path: SimdLevel, pass: Pass, blocks: &mut [Block]) {
        // Each pass is a function of its own, with a copy of `self` that stays in registers.
        macro_rules! each {
            ($kernel:ident $(, $argument:expr)?) => {
                with_lanes!(path, lanes => {
                    let rows = *self;
                    for block in blocks {
                        for at in LaneSlice::each(lanes, block.count) {
                            rows.$kernel(at, block $(, $argument)?);
                        }
                    }
                })
            };
        }
        match pass {
            Pass::Prepare => each!(prepare),
            Pass::Push => each!(push),
            Pass::Relax | Pass::RelaxAndStore => each!(relax, pass == Pass::RelaxAndStore),
            Pass::Store => blocks.iter().for_each(|block| {
                LaneSlice::each(Scalar, block.count).for_each(|at| self.store(at, block));
            }),
            Pass::Tally(factor) => blocks.iter().for_each(|block| self.tally(block, factor)),
        }
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(
        at: LaneSlice<L>,
        slots: &Slots,
        column: DisjointSlice<'_, Twist>,
    ) -> [Twist<L::F>; 2] {
        let row = |side: usize, lane| column.read(slots[side][at.item(lane)] as usize, |row| *row);
        [at.lanes.gather(|lane| row(0, lane)), at.lanes.gather(|lane| row(1, lane))]
    }

    #[inline(always)]
    pub fn mobilities<L: Lanes>(&self, at: LaneSlice<L>, [a, b]: &Slots) -> [Mass<L::F>; 2] {
        [
            at.lanes.gather(|lane| self.mobility[a[at.item(lane)] as usize]),
            at.lanes.gather(|lane| self.mobility[b[at.item(lane)] as usize]),
        ]
    }

    #[inline(always)]
    pub fn scatter<L: Lanes>(&self, at: LaneSlice<L>, slots: &Slots, [a, b]: [Twist<L::F>; 2]) {
        let put = |side: usize, lane, row: Twist| {
            let slot = slots[side][at.item(lane)] as usize;
            if slot >= self.fixed {
                self.velocity.update(slot, |old| *old = row);
            }
        };
        at.lanes.scatter(a, |lane, row| put(0, lane, row));
        at.lanes.scatter(b, |lane, row| put(1, lane, row));
    }

    #[inline(always)]
    fn push<L: Lanes>(&self, at: LaneSlice<L>, block: &mut Block) {
        let (lanes, axes) = (at.lanes, block.axes(at));
        let (zero, per_h) = (lanes.splat(0.0), 1.0 / self.h);
        let moving =
            at.get(&block.inverse_mass[0]).simd_min(at.get(&block.inverse_mass[1])).simd_gt(zero);
        let (soft, stiff) = (Spring::MOVING, Spring::FIXED);
        let rate = L::F::select(
            moving,
            lanes.splat(soft.recovery * per_h),
            lanes.splat(stiff.recovery * per_h),
        );
        let leak = L::F::select(moving, lanes.splat(soft.leak), lanes.splat(stiff.leak));

        let (mut allowed, mut leaks) = ([zero; 4], [zero; 4]);
        for point in 0..4 {
            let gap = at.get(&block.points[point].gap);
            let pushed = (gap * rate).simd_max(lanes.splat(-MAX_PUSH_SPEED));
            allowed[point] = L::F::select(gap.simd_gt(zero), gap.times(per_h), pushed);
            leaks[point] = L::F::select(gap.simd_gt(zero), zero, leak);
        }
        let mut velocities = Self::gather(at, &block.slots, self.velocity);
        self.press(at, block, &axes, (allowed, Some(leaks)), &mut velocities);
        self.scatter(at, &block.slots, velocities);
    }

    #[inline(always)]
    fn relax<L: Lanes>(&self, at: LaneSlice<L>, block: &mut Block, is_last: bool) {
        let (axes, zero) = (block.axes(at), at.lanes.splat(0.0));
        let [drift_a, drift_b] = Self::gather(at, &block.slots, self.drift);
        let (drifted, mut allowed) = (axes.opening(drift_a, drift_b), [zero; 4]);
        for index in 0..4 {
            let point = &mut block.points[index];
            let tilt = at.get(&point.u) * drifted.y + at.get(&point.v) * drifted.z;
            let gap = at.get(&block.base_gaps[index]) + (drifted.x + tilt);
            at.set(&mut point.gap, gap);
            allowed[index] = gap.simd_max(zero).times(1.0 / self.h);
            if is_last {
                allowed[index] = L::F::select(
                    gap.simd_gt(gap.splat(BRAKING_GAP)),
                    gap.splat(FAR),
                    allowed[index],
                );
            }
        }
        let mut velocities = Self::gather(at, &block.slots, self.velocity);
        self.press(at, block, &axes, (allowed, None), &mut velocities);
        self.rub(at, block, &axes, &mut velocities);
        self.scatter(at, &block.slots, velocities);
        if is_last {
            self.store(at, block);
        }
    }

    /// Keeps each point from closing faster than it is `allowed` to.
    #[inline(always)]
    fn press<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        block: &mut Block,
        axes: &Axes<L::F>,
        (allowed, leaks): ([L::F; 4], Option<[L::F; 4]>),
        velocities: &mut [Twist<L::F>; 2],
    ) {
        let (zero, all) = (at.lanes.splat(0.0), at.lanes.splat(0.0).simd_lt(at.lanes.splat(1.0)));
        let (mut opening, mut sum) =
            (axes.opening(velocities[0], velocities[1]), Vec3::splat(zero));
        sweep::<L, false>(at, block, (allowed, leaks), all, (&mut opening, &mut sum));
        // One sweep would leave a flat landing with a spin, which friction turns into a sideways hop.
        let blow = sum.x.abs() * at.get(&block.response.diagonal.x);
        let is_hard = blow.simd_gt(zero.splat(FLAT_LANDING));
        let [a, b, c, d] = allowed;
        let spread = a.simd_max(b).simd_max(c.simd_max(d)) - a.simd_min(b).simd_min(c.simd_min(d));
        let is_level =
            is_hard & spread.simd_lt(zero.splat(FLAT_LANDING)) & d.simd_lt(zero.splat(FAR));
        let mut is_flat = is_hard & at.get(&block.points[2].impulse).simd_gt(zero);
        if L::F::bitmask(is_level) != 0 {
            let state = (&mut opening, &mut sum);
            is_flat = is_flat & !land(at, block, (allowed, leaks), is_level, state);
        }
        if L::F::bitmask(is_flat) != 0 {
            for _ in 0..LANDING_SWEEPS {
                sweep::<L, true>(at, block, (allowed, leaks), is_flat, (&mut opening, &mut sum));
            }
        }
        block.apply(at, axes, axes.pressing(sum), velocities, self.shared.step.planar);
    }

    /// Friction at the contact's middle, and against twisting about it.
    #[inline(always)]
    fn rub<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        block: &mut Block,
        axes: &Axes<L::F>,
        velocities: &mut [Twist<L::F>; 2],
    ) {
        let (zero, one) = (at.lanes.splat(0.0), at.lanes.splat(1.0));
        let (mut load, mut spread) = (zero, zero);
        for point in &block.points {
            let (u, v, impulse) = (at.get(&point.u), at.get(&point.v), at.get(&point.impulse));
            (load, spread) = (load + impulse, spread + impulse * (u * u + v * v));
        }
        let (friction, old) = (at.get(&block.friction), at.get(&block.grip));
        let (slip, mass) = (axes.slip(velocities[0], velocities[1]), at.get(&block.slip_mass));
        let (x, y, limit) = (old.x - slip.x * mass, old.y - slip.y * mass, friction * load);
        let size = (x * x + y * y).sqrt();
        let share = L::F::select(size.simd_gt(limit), limit / size, one);
        let twist = (old.z - slip.z * at.get(&block.twist_mass))
            .clamp_abs(friction * (load * spread).sqrt());
        let new = Vec3::new(x * share, y * share, twist);
        at.set(&mut block.grip, new);
        block.apply(at, axes, axes.gripping(new - old), velocities, self.shared.step.planar);
    }
}

/// Solves all four points of the contacts in `mask` at once, and returns those in which all then push.
#[inline(always)]
fn land<L: Lanes>(
    at: LaneSlice<L>,
    block: &mut Block,
    (allowed, leaks): ([L::F; 4], Option<[L::F; 4]>),
    mut mask: <L::F as Real>::Mask,
    (opening, sum): (&mut Vec3<L::F>, &mut Vec3<L::F>),
) -> <L::F as Real>::Mask {
    let (response, zero, one) = (at.get(&block.response), at.lanes.splat(0.0), at.lanes.splat(1.0));
    let (mut levers, mut impulses) = ([Vec3::splat(zero); 4], [zero; 4]);
    let (mut spread, mut wanted, mut old) = (Sym3::outer(levers[0]), levers[0], levers[0]);
    for (index, point) in block.points.iter().enumerate() {
        let lever = Vec3::new(one, at.get(&point.u), at.get(&point.v));
        (levers[index], spread) = (lever, spread + Sym3::outer(lever));
        (wanted, old) = (wanted + lever * allowed[index], old + lever * at.get(&point.impulse));
    }
    // Bodies that cannot tilt one way, or at all, would leave the response without an inverse.
    let hair = (response.diagonal.x + response.diagonal.y + response.diagonal.z).times(1e-5);
    let (fit, firm) =
        (spread.inverse(), response + Sym3::from_diagonal(Vec3::new(zero, hair, hair)));
    let needed = firm.inverse() * (*opening + fit * wanted);
    let shares = fit * (old - needed);
    for index in 0..4 {
        impulses[index] = levers[index].dot(shares);
        if let Some(leaks) = leaks {
            impulses[index] = impulses[index] * (one - leaks[index]);
        }
        mask = mask & impulses[index].simd_gt(zero);
    }
    let mut change = -old;
    for (index, point) in block.points.iter_mut().enumerate() {
        change += levers[index] * impulses[index];
        let impulse = L::F::select(mask, impulses[index], at.get(&point.impulse));
        at.set(&mut point.impulse, impulse);
    }
    *opening = Vec3::select(mask, *opening + response * change, *opening);
    *sum = Vec3::select(mask, *sum + change, *sum);
    mask
}

/// One Gauss-Seidel sweep over a contact's points, which keeps its opening and its summed impulse up to
/// date. If `MASKED`, it changes only the lanes of `mask`.
#[inline(always)]
fn sweep<L: Lanes, const MASKED: bool>(
    at: LaneSlice<L>,
    block: &mut Block,
    (allowed, leaks): ([L::F; 4], Option<[L::F; 4]>),
    mask: <L::F as Real>::Mask,
    (opening, sum): (&mut Vec3<L::F>, &mut Vec3<L::F>),
) {
    let (response, zero) = (at.get(&block.response), at.lanes.splat(0.0));
    for index in 0..4 {
        let point = &mut block.points[index];
        let (u, v, old) = (at.get(&point.u), at.get(&point.v), at.get(&point.impulse));
        let excess = (opening.x + allowed[index]) + (u * opening.y + v * opening.z);
        let mut new = (old - excess * at.get(&point.mass)).simd_max(zero);
        if let Some(leaks) = leaks {
            new = new - new * leaks[index];
        }
        if MASKED {
            new = L::F::select(mask, new, old);
        }
        at.set(&mut point.impulse, new);
        let change = Vec3::new(new - old, (new - old) * u, (new - old) * v);
        *opening += response * change;
        *sum = if MASKED { Vec3::select(mask, *sum + change, *sum) } else { *sum + change };
    }
}

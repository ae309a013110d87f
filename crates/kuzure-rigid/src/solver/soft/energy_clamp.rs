//! The energy clamp, which keeps joints and stiff columns from gaining energy.
//!
//! A substep is warm-started with the last one's impulses. After a rope has snapped taut, or a
//! column has landed, one pass cannot remove them, and they would throw the bodies. So where an
//! island's impulses have added kinetic energy, they are all scaled by the factor that minimises
//! it.

use std::ops::Range;

use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes, MAX_WIDTH};
use kuzure_core::math::{Real, Sym3, Vec3};
use kuzure_core::with_lanes;

use super::bodies::SolverBodies;
use crate::dynamics::body::MassMatrix;
use crate::dynamics::island::{IslandJoint, IslandRange, KINEMATIC};
use crate::dynamics::joint::Drive;
use crate::solver::set::{SolverContext, SolverSet};
use crate::tuning::{MAX_ASSISTED_BODIES, SETTLING_SPEED};

#[derive(Debug, Default)]
pub(super) struct EnergyClamp {
    /// The slots of each island that is clamped, and twice the kinetic energy that it may gain.
    islands: Vec<(Range<usize>, f32)>,
    /// For each slot of those: its mass and inertia, and the fraction of its impulses that is kept.
    masses: Vec<MassMatrix>,
    fractions: Vec<f32>,
    /// The work of each slot's impulse on its velocity before it, and on the change that it made.
    work: Vec<[LaneArray; 2]>,
}

impl EnergyClamp {
    /// Selects the islands whose joints are not solved exactly, and those whose contacts needed
    /// more substeps, unless something drives them. A net has no joint that is solved exactly, and
    /// loses its impulses as fast as contacts do.
    pub fn select_islands(&mut self, set: &SolverSet, substeps: u32, context: SolverContext<'_>) {
        self.islands.clear();
        let has_more = substeps > context.step.base_substeps().into();
        if set.joints.is_empty() && !has_more {
            return;
        }
        let (all, Range { start, end }) = (context.islands, set.range.bodies.clone());
        let is_selected = |island: &&IslandRange| {
            let (contacts, joints) =
                (&all.contacts[island.contacts.clone()], &all.joints[island.joints.clone()]);
            // A motor of no speed is a brake.
            let is_powered = |it: &IslandJoint| {
                let motor = || context.joints.get(it.joint as usize).joint.parameters.motor;
                it.rows.has(Drive::Motor) && motor().is_some_and(|motor| motor.speed != 0.0)
            };
            let is_inexact = || {
                !contacts.is_empty()
                    || joints.first().is_some_and(|it| it.child.is_none())
                    || joints.iter().any(|it| {
                        it.rows.has_drives()
                            || context.joints.get(it.joint as usize).reaction.is_torn
                    })
            };
            (has_more && island.bodies.len() <= MAX_ASSISTED_BODIES || !joints.is_empty())
                && is_inexact()
                && joints
                    .iter()
                    .all(|it| it.colour.is_none() && !is_powered(it) && !it.rows.has(Drive::Spring))
                && contacts.iter().all(|entry| !entry.slots.contains(&KINEMATIC))
                && joints.iter().all(|entry| !entry.slots.contains(&KINEMATIC))
        };
        let own = all.list[all.list.partition_point(|it| it.bodies.start < start)..].iter();
        let slot = |body: usize| (body - start + set.first_dynamic).min(set.bodies.len());
        let selected = own.take_while(|it| it.bodies.end <= end).filter(is_selected);
        let tolerance = |it: &IslandRange| {
            if it.joints.is_empty() { SETTLING_SPEED * SETTLING_SPEED } else { 0.0 }
        };
        let entry = |it: &IslandRange| (slot(it.bodies.start)..slot(it.bodies.end), tolerance(it));
        self.islands.extend(selected.map(entry));
        self.masses.resize(set.bodies.len(), MassMatrix::default());
        for (slots, tolerance) in &mut self.islands {
            for slot in slots.clone() {
                let MassMatrix { inertia, mass, damping } = set.inv_mass[slot];
                let about_z = Vec3::new(0.0, 0.0, inertia.diagonal.z.inverse_or_zero());
                let inertia = if context.step.planar {
                    Sym3::from_diagonal(about_z)
                } else {
                    inertia.inverse()
                };
                self.masses[slot] = MassMatrix { inertia, mass: mass.inverse_or_zero(), damping };
            }
            *tolerance *= self.masses[slots.clone()].iter().map(|it| it.mass).sum::<f32>();
        }
    }

    /// Clamps the selected islands. If it scales any impulses, it returns each slot's factor.
    pub fn apply(&mut self, bodies: &SolverBodies<'_>) -> Option<&[f32]> {
        self.fractions.clear();
        let read = |slot| (*bodies.free_velocity.get(slot), *bodies.velocity.get(slot));
        let span = self.islands.first()?.0.start..self.islands.last()?.0.end;
        with_lanes!(bodies.context.step.simd_level, lanes => self.find_work(lanes, span.clone(), bodies));
        for (slots, tolerance) in &self.islands {
            let (mut taken, mut square) = (0.0, 0.0);
            for index in slots.start - span.start..slots.end - span.start {
                let [on_before, on_change] = &self.work[index / MAX_WIDTH];
                taken -= on_before.0[index % MAX_WIDTH];
                square += on_change.0[index % MAX_WIDTH];
            }
            if square > 2.0 * taken + tolerance {
                let fraction = (taken * square.inverse_or_zero()).simd_max(0.0);
                self.fractions.resize(self.masses.len(), 1.0);
                for slot in slots.clone() {
                    let (before, after) = read(slot);
                    bodies.set_velocity(slot, before + (after - before) * fraction);
                    self.fractions[slot] = fraction;
                }
            }
        }
        (!self.fractions.is_empty()).then_some(&self.fractions)
    }

    /// Fills `work`, from the first of some slots.
    #[inline(always)]
    fn find_work<L: Lanes>(&mut self, lanes: L, slots: Range<usize>, bodies: &SolverBodies<'_>) {
        self.work.resize(slots.len().div_ceil(MAX_WIDTH), Default::default());
        for (first, work) in slots.clone().step_by(MAX_WIDTH).zip(&mut self.work) {
            for at in LaneSlice::each(lanes, MAX_WIDTH.min(slots.end - first)) {
                let slot = |lane: usize| (first + at.item(lane)).min(slots.end - 1);
                let before = lanes.gather(|lane| *bodies.free_velocity.get(slot(lane)));
                let change = lanes.gather(|lane| *bodies.velocity.get(slot(lane))) - before;
                let impulse = lanes.gather(|lane| self.masses[slot(lane)]).response(change, false);
                at.set(&mut work[0], impulse.dot(before));
                at.set(&mut work[1], impulse.dot(change));
            }
        }
    }
}
